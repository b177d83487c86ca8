//! Works out how much of each pixel one draw covers, in one row of tiles. `coverage.wgsl` does the same.
//!
//! A vector is a column of 16 pixels. A line adds to each column how the area to its right differs from that in the
//! column before, so a running sum from the left gives the winding number, averaged over each pixel.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{Simd, f32x16};

use super::batch::{Batch, Crossing};
use super::overlaps::Overlaps;
use super::subpixels::Subpixels;
use crate::outline::flag;
use crate::tile::TILE;

/// Coverage this close to 0 or to 1 is rounding error. It is a quarter of an 8-bit level.
const NOISE: f32 = 1.0 / 1024.0;

pub(super) const ROWS: [f32; TILE] =
    [0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.];

/// A value for each pixel of a tile, column by column.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Mask(pub(super) [[f32; TILE]; TILE]);

/// How a draw covers one tile.
#[derive(Clone)]
pub(super) enum Cover {
    Empty,
    Full,
    /// These columns of the mask hold it, and it is zero in the others.
    Partial(Range<usize>),
}

impl Cover {
    /// That of a tile whose columns all have this coverage.
    #[inline(always)]
    pub(super) fn of<S: Simd>(column: f32x16<S>) -> Self {
        if column.simd_lt(NOISE).all_true() {
            Self::Empty
        } else if column.simd_gt(1.0 - NOISE).all_true() {
            Self::Full
        } else {
            Self::Partial(0..TILE)
        }
    }
}

/// The sums of one draw's lines. They are all zero again once every tile of [`Sums::extent`] has been resolved.
#[derive(Default)]
pub(super) struct Sums {
    tiles: Vec<Mask>,
    /// 1 for each column that is not zero.
    touched: Vec<[u8; TILE]>,
    /// In place of the two above, for a draw that is shaded in subpixels.
    subpixels: Subpixels,
    /// The tiles in which the subpixels hold a draw too, and overrule the sums.
    overlaps: Overlaps,
}

/// The draw whose lines are being summed.
pub(super) struct Shape {
    /// The columns that matter: whole tiles.
    pub(super) columns: Range<usize>,
    pub(super) top: f32,
    pub(super) flags: u32,
    /// For a polyline that is shaded by distance.
    pub(super) radius: Option<f32>,
    /// The first and the last column that a line has touched.
    pub(super) touched: [usize; 2],
}

impl Shape {
    #[inline(always)]
    fn in_subpixels(&self) -> bool {
        self.radius.is_some() | (self.flags & flag::CROWDED != 0)
    }

    /// The tiles that the draw may cover.
    pub(super) fn extent(&self) -> Range<usize> {
        self.touched[0] / TILE..self.touched[1].min(self.columns.end - 1) / TILE + 1
    }
}

impl Sums {
    pub(super) fn resize(&mut self, tiles: usize) {
        // Lines past the last column that matters fall in the tile after it.
        self.tiles.resize(tiles + 1, Mask::zeroed());
        self.touched.resize(tiles + 1, [0; TILE]);
    }

    pub(super) fn held_bytes(&self) -> usize {
        size_of_val(&self.tiles[..]) + self.subpixels.held_bytes()
    }

    /// Adds `lines`, all that a draw has in the row, to the subpixels of the tiles where it overlaps itself.
    /// Returns false, with nothing added, if subpixels everywhere take less time than finding those tiles would.
    #[inline(always)]
    pub(super) fn add_overlaps<S: Simd>(
        &mut self,
        simd: S,
        shape: &Shape,
        batch: &Batch,
        lines: Range<usize>,
    ) -> bool {
        let tiles = shape.columns.start / TILE..shape.columns.end / TILE;
        let found = self.overlaps.find(simd, batch, lines.clone(), tiles);
        for run in &self.overlaps.runs {
            self.subpixels.add_within(simd, batch, lines.clone(), run.clone());
        }
        found
    }

    /// Adds the batch's next lines, as far as they are tagged `draw`.
    #[inline(always)]
    pub(super) fn add_lines<S: Simd>(
        &mut self,
        simd: S,
        shape: &mut Shape,
        draw: u32,
        batch: &mut Batch,
    ) {
        if shape.in_subpixels() {
            return self.subpixels.add_lines(simd, shape, draw, batch);
        }
        let mut touched = shape.touched;
        let limits = [shape.columns.start as i32, shape.columns.end as i32];
        let sums: &mut [[f32; TILE]] = bytemuck::cast_slice_mut(&mut self.tiles);
        let marks = self.touched.as_flattened_mut();
        let aliased = shape.flags & flag::ALIASED != 0;
        batch.take(
            draw,
            #[inline(always)]
            |batch, at| {
                let [first, last] = if aliased {
                    add_steps(simd, batch.crossing(at), limits, sums, marks)
                } else {
                    add_line(simd, batch.crossing(at), limits, sums, marks)
                };
                touched = [touched[0].min(first), touched[1].max(last)];
            },
        );
        shape.touched = touched;
    }

    /// Turns a tile's sums into coverage and clears them. Tiles are taken from left to right, with one `carry`.
    #[inline(always)]
    pub(super) fn resolve<S: Simd>(
        &mut self,
        shape: &Shape,
        tile: usize,
        carry: &mut Carry<S>,
        mask: &mut Mask,
    ) -> Cover {
        let simd = carry.simd;
        if shape.in_subpixels() {
            return self.subpixels.resolve(simd, shape, tile, mask);
        }
        let cover = self.resolve_sums(shape, tile, carry, mask);
        if self.overlaps.runs.last().is_none_or(|run| tile < run.start) {
            return cover;
        }
        let cover = self.subpixels.resolve(simd, shape, tile, mask);
        if self.overlaps.runs.pop_if(|run| tile + 1 == run.end).is_some() {
            self.subpixels.clear_winding();
        }
        cover
    }

    #[inline(always)]
    fn resolve_sums<S: Simd>(
        &mut self,
        shape: &Shape,
        tile: usize,
        carry: &mut Carry<S>,
        mask: &mut Mask,
    ) -> Cover {
        let simd = carry.simd;
        let touched = u128::from_le_bytes(self.touched[tile]);
        if touched == 0 {
            if let Cover::Partial(_) = carry.cover {
                mask.0.fill(fill_rule(carry.winding, shape.flags).to_array());
            }
            return carry.cover.clone();
        }
        self.touched[tile] = [0; TILE];
        let (sums, zero) = (&mut self.tiles[tile].0, f32x16::splat(simd, 0.0));
        let first =
            if let Cover::Empty = carry.cover { touched.trailing_zeros() as usize / 8 } else { 0 };
        let end = TILE - touched.leading_zeros() as usize / 8;
        for (sum, out) in sums[first..end].iter_mut().zip(&mut mask.0[first..end]) {
            carry.winding += f32x16::from_slice(simd, sum);
            fill_rule(carry.winding, shape.flags).store_slice(out);
            zero.store_slice(sum);
        }
        let last = fill_rule(carry.winding, shape.flags);
        carry.cover = Cover::of(last);
        if let Cover::Empty = carry.cover {
            // The last column that was touched is the one where the coverage ended.
            return if first + 1 < end { Cover::Partial(first..end - 1) } else { Cover::Empty };
        }
        if let (Cover::Full, 1) = (&carry.cover, end) {
            return Cover::Full;
        }
        mask.0[end..].fill(last.to_array());
        Cover::Partial(first..TILE)
    }

    /// Clears what fell past the columns that matter.
    #[inline(always)]
    pub(super) fn clear_overflow(&mut self, shape: &Shape) {
        if shape.in_subpixels() {
            self.subpixels.end_draw(shape);
        } else if shape.touched[1] >= shape.columns.end {
            let tile = shape.columns.end / TILE;
            self.tiles[tile].0[..2].fill([0.0; TILE]);
            self.touched[tile] = [0; TILE];
        }
    }
}

/// Adds a line of an outline. Returns the first and last column touched.
///
/// What lies beyond `limits` falls in the column at that limit.
#[inline(always)]
pub(super) fn add_line<S: Simd>(
    simd: S,
    Crossing { upper, lower, x, slope, weight, columns }: Crossing,
    limits: [i32; 2],
    sums: &mut [[f32; TILE]],
    marks: &mut [u8],
) -> [usize; 2] {
    let [first, last] = columns.map(|column| column.max(limits[0]).min(limits[1]));

    // Each lane takes the part of the line in its own row of pixels.
    let rows = f32x16::from_slice(simd, &ROWS);
    let enter = rows.max(upper).min(lower);
    let run = ((rows + 1.0).max(upper).min(lower) - enter) * slope;
    let width = run.abs();
    // How far a side of a column lies to the right of the part's left end.
    let mut side =
        (f32x16::splat(simd, upper) - enter).mul_add(slope, first as f32 - x) - run.min(0.0);
    // The area between the part and that side, over `weight`. Its difference across a pixel is the pixel's area.
    let lead = |side: f32x16<S>| {
        let within = side.max(0.0).min(width);
        within * side.mul_sub(2.0, within)
    };

    let (first, last) = (first as usize, last as usize);
    let (sums, touched) = (&mut sums[first..last + 2], &mut marks[first..last + 2]);
    let (mut before, mut area) = (lead(side), f32x16::splat(simd, 0.0));
    let (sums, closing) = sums.split_at_mut(last + 1 - first);
    let closing = &mut closing[0];
    for (sum, touched) in sums.iter_mut().zip(&mut *touched) {
        side += 1.0;
        let after = lead(side);
        let next = after - before;
        (next - area).mul_add(weight, f32x16::from_slice(simd, sum)).store_slice(sum);
        (before, area, *touched) = (after, next, 1);
    }
    let rest = width.mul_sub(2.0, area);
    rest.mul_add(weight, f32x16::from_slice(simd, closing)).store_slice(closing);
    touched[last + 1 - first] = 1;
    [first, last + 1]
}

/// As [`add_line`], for the winding number at each pixel's centre. A centre on an edge belongs to what lies to its right
/// and below it.
#[inline(always)]
fn add_steps<S: Simd>(
    simd: S,
    Crossing { upper, lower, x, slope, weight, columns }: Crossing,
    limits: [i32; 2],
    sums: &mut [[f32; TILE]],
    marks: &mut [u8],
) -> [usize; 2] {
    let [first, last] = columns.map(|column| column.max(limits[0]).min(limits[1]) as usize);
    let (zero, centres) = (f32x16::splat(simd, 0.0), f32x16::from_slice(simd, &ROWS) + 0.5);
    let crosses = centres.simd_ge(upper) & centres.simd_lt(lower);
    let step = crosses.select(f32x16::splat(simd, weight.signum()), zero);
    let crossing = (centres - upper).mul_add(slope, x);
    let mut before = zero;
    for column in first..last + 2 {
        let centre = if column > last { f32::INFINITY } else { column as f32 + 0.5 };
        let after = crossing.simd_gt(centre).select(zero, step);
        (f32x16::from_slice(simd, &sums[column]) + (after - before)).store_slice(&mut sums[column]);
        (before, marks[column]) = (after, 1);
    }
    [first, last + 1]
}

/// The winding numbers at the right of the tiles resolved so far.
pub(super) struct Carry<S: Simd> {
    simd: S,
    winding: f32x16<S>,
    /// How they cover a tile that no line touches.
    cover: Cover,
}

impl<S: Simd> Carry<S> {
    #[inline(always)]
    pub(super) fn new(simd: S) -> Self {
        Self { simd, winding: f32x16::splat(simd, 0.0), cover: Cover::Empty }
    }
}

/// Applies the fill rule to mean winding numbers.
#[inline(always)]
pub(super) fn fill_rule<S: Simd>(winding: f32x16<S>, flags: u32) -> f32x16<S> {
    if flags & flag::EVEN_ODD == 0 {
        winding.abs().min(1.0)
    } else {
        (winding * 0.5).round_ties_even().mul_add(-2.0, winding).abs()
    }
}
