//! Works out how much of each pixel one draw covers, in one row of tiles. `coverage.wgsl` does the same.
//!
//! A vector is a column of 16 pixels. A line adds to each column how the area to its right differs from that in the
//! column before, so a running sum from the left gives the winding number, averaged over each pixel.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{Simd, f32x16};

use super::flatten::Line;
use super::tiling::{floor_within, ordered};
use crate::outline::flag;
use crate::tile::TILE;

/// Coverage this close to 0 or to 1 is rounding error. It is a quarter of an 8-bit level.
const NOISE: f32 = 1.0 / 1024.0;

/// A polyline is shaded by distance at four points of a pixel, this far from its centre along each
/// axis. One distance would miss that lines on either side of the centre cover the pixel together.
const QUARTER: f32 = 0.25;

const ROWS: [f32; TILE] = [0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.];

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

/// The sums of one draw's lines. They are all zero again once every tile of [`Sums::extent`] has been resolved.
#[derive(Default)]
pub(super) struct Sums {
    tiles: Vec<Mask>,
    /// In place of `tiles` for a polyline: four masks a tile, which hold an upper and a lower
    /// sample for each half column.
    depths: Vec<Mask>,
    /// 1 for each column that is not zero.
    touched: Vec<[u8; TILE]>,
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
    /// The tiles that the draw may cover.
    pub(super) fn extent(&self) -> Range<usize> {
        self.touched[0] / TILE..self.touched[1].min(self.columns.end - 1) / TILE + 1
    }
}

impl Sums {
    pub(super) fn resize(&mut self, tiles: usize) {
        // Lines past the last column that matters fall in the tile after it.
        self.tiles.resize(tiles + 1, Mask::zeroed());
        self.depths.resize(4 * (tiles + 1), Mask::zeroed());
        self.touched.resize(tiles + 1, [0; TILE]);
    }

    /// Adds the lines that `lines` starts with, as far as they are tagged `draw`, and counts them.
    #[inline(always)]
    pub(super) fn add_lines<S: Simd>(
        &mut self,
        simd: S,
        shape: &mut Shape,
        draw: u32,
        lines: &[Line],
    ) -> usize {
        let (mut count, mut touched) = (0, shape.touched);
        let limits = [shape.columns.start, shape.columns.end].map(|column| column as u32 as f32);
        let sums: &mut [[f32; TILE]] = bytemuck::cast_slice_mut(&mut self.tiles);
        let depths: &mut [[[f32; TILE]; 2]] = bytemuck::cast_slice_mut(&mut self.depths);
        let marks = self.touched.as_flattened_mut();
        while let Some(line) = lines.get(count).filter(|line| line.draw == draw) {
            let [first, last] = match shape.radius {
                None => add_line(simd, line, shape.top, limits, sums, marks),
                Some(radius) => add_segment(simd, line, radius, shape.top, limits, depths, marks),
            };
            touched = [touched[0].min(first), touched[1].max(last)];
            count += 1;
        }
        shape.touched = touched;
        count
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
        let touched = u128::from_le_bytes(self.touched[tile]);
        if touched == 0 {
            if let Cover::Partial(_) = carry.cover {
                mask.0.fill(coverage(carry.winding, shape.flags).to_array());
            }
            return carry.cover.clone();
        }
        self.touched[tile] = [0; TILE];
        let (sums, zero) = (&mut self.tiles[tile].0, f32x16::splat(simd, 0.0));
        let first =
            if let Cover::Empty = carry.cover { touched.trailing_zeros() as usize / 8 } else { 0 };
        let end = TILE - touched.leading_zeros() as usize / 8;
        if let Some(radius) = shape.radius {
            let reach = f32x16::splat(simd, radius + QUARTER);
            let depths: &mut [[[f32; TILE]; 4]] =
                bytemuck::cast_slice_mut(&mut self.depths[4 * tile..]);
            for (samples, out) in depths[first..end].iter_mut().zip(&mut mask.0[first..end]) {
                let mut covered = zero;
                for depth in samples {
                    let square = reach.mul_sub(reach, f32x16::from_slice(simd, depth));
                    covered += (reach - square.max(0.0).sqrt()).min(2.0 * QUARTER);
                    zero.store_slice(depth);
                }
                coverage(covered * 0.5, shape.flags).store_slice(out);
            }
            return Cover::Partial(first..end);
        }
        for (sum, out) in sums[first..end].iter_mut().zip(&mut mask.0[first..end]) {
            carry.winding += f32x16::from_slice(simd, sum);
            coverage(carry.winding, shape.flags).store_slice(out);
            zero.store_slice(sum);
        }
        let last = coverage(carry.winding, shape.flags);
        if last.simd_lt(NOISE).all_true() {
            carry.cover = Cover::Empty;
            // The last column that was touched is the one where the coverage ended.
            return if first + 1 < end { Cover::Partial(first..end - 1) } else { Cover::Empty };
        }
        carry.cover = if last.simd_gt(1.0 - NOISE).all_true() {
            Cover::Full
        } else {
            Cover::Partial(0..TILE)
        };
        if let (Cover::Full, 1) = (&carry.cover, end) {
            return Cover::Full;
        }
        mask.0[end..].fill(last.to_array());
        Cover::Partial(first..TILE)
    }

    /// Clears what fell past the columns that matter.
    #[inline(always)]
    pub(super) fn clear_overflow(&mut self, shape: &Shape) {
        if shape.touched[1] >= shape.columns.end {
            let tile = shape.columns.end / TILE;
            self.tiles[tile].0[..2].fill([0.0; TILE]);
            self.depths[4 * tile].0[..2].fill([0.0; TILE]);
            self.touched[tile] = [0; TILE];
        }
    }
}

/// Adds a line of an outline, which is not horizontal. Returns the first and last column touched.
///
/// What lies beyond `limits` falls in the column at that limit.
#[inline(always)]
fn add_line<S: Simd>(
    simd: S,
    line: &Line,
    top: f32,
    limits: [f32; 2],
    sums: &mut [[f32; TILE]],
    marks: &mut [u8],
) -> [usize; 2] {
    let (from_y, to_y) = (line.from.y - top, line.to.y - top);
    let slope = ((line.to.x - line.from.x) / (line.to.y - line.from.y)).clamp(-1e12, 1e12);
    let x_at = |y: f32| (y.clamp(0.0, TILE as f32) - from_y) * slope + line.from.x;
    let (low, high) = ordered(x_at(from_y), x_at(to_y));
    let column = |x: f32| floor_within(x, limits[0], limits[1]) as usize;
    let (first, last) = (column(low), column(high));

    // Each lane takes the part of the line in its own row of pixels, with x measured from the first column.
    let rows = f32x16::from_slice(simd, &ROWS);
    let (upper, lower) = ordered(from_y, to_y);
    let (enter, leave) = (rows.max(upper).min(lower), (rows + 1.0).max(upper).min(lower));
    let origin = line.from.x - first as u32 as f32;
    let (enter_x, leave_x) =
        ((enter - from_y).mul_add(slope, origin), (leave - from_y).mul_add(slope, origin));
    let height = (leave - enter).copysign(to_y - from_y);
    let (left, right) = (enter_x.min(leave_x), enter_x.max(leave_x));
    let ramp = f32x16::splat(simd, 0.5) / (right - left).max(1e-6);
    // The mean over the part of its distance to the left of `x`. Its difference across a pixel is the pixel's area.
    let lead = |x: f32x16<S>| {
        let within = x.min(right).max(left) - left;
        (within * within).mul_add(ramp, (x - right).max(0.0))
    };

    let (sums, touched) = (&mut sums[first..last + 2], &mut marks[first..last + 2]);
    let mut x = f32x16::splat(simd, 0.0);
    let (mut before, mut area) = (lead(x), x);
    let (sums, closing) = sums.split_at_mut(last + 1 - first);
    let closing = &mut closing[0];
    for (sum, touched) in sums.iter_mut().zip(&mut *touched) {
        x += 1.0;
        let after = lead(x);
        let next = (after - before) * height;
        (f32x16::from_slice(simd, sum) + (next - area)).store_slice(sum);
        (before, area, *touched) = (after, next, 1);
    }
    (f32x16::from_slice(simd, closing) + (height - area)).store_slice(closing);
    touched[last + 1 - first] = 1;
    [first, last + 1]
}

/// Adds a polyline's segment. A sample keeps how far the square of its least distance is below that of the reach.
#[inline(always)]
fn add_segment<S: Simd>(
    simd: S,
    line: &Line,
    radius: f32,
    top: f32,
    limits: [f32; 2],
    halves: &mut [[[f32; TILE]; 2]],
    marks: &mut [u8],
) -> [usize; 2] {
    let (reach, along) = (radius + QUARTER, line.to - line.from);
    let from_y = line.from.y - top;
    let (mut start, mut end) = (line.from.x, line.to.x);
    if along.x.abs() > 2.0 && along.y != 0.0 {
        let x_at = |y: f32| line.from.x + along.x * ((y - from_y) / along.y).clamp(0.0, 1.0);
        (start, end) = (x_at(-radius), x_at(TILE as f32 + radius));
    }
    let (low, high) = ordered(start, end);
    let half_column = |x: f32| floor_within(2.0 * x, 2.0 * limits[0], 2.0 * limits[1]) as usize;
    let (first, last) = (half_column(low - radius), half_column(high + radius));

    let toward = along * along.dot(along).max(1e-12).recip();
    let upper = f32x16::from_slice(simd, &ROWS) + (QUARTER - from_y);
    let lower = upper + 2.0 * QUARTER;
    let rows = [(upper, upper * toward.y), (lower, lower * toward.y)];
    let mut x = f32x16::splat(simd, 0.5 * first as u32 as f32 + QUARTER - line.from.x);
    for (half, depths) in (first..).zip(&mut halves[first..=last]) {
        for (kept, (y, share_y)) in depths.iter_mut().zip(rows) {
            let share = x.mul_add(toward.x, share_y).max(0.0).min(1.0);
            let (dx, dy) = (share.mul_sub(along.x, x), share.mul_sub(along.y, y));
            let depth = -dx.mul_add(dx, dy.mul_sub(dy, reach * reach));
            f32x16::from_slice(simd, kept).max(depth).store_slice(kept);
        }
        marks[half / 2] = 1;
        x += 0.5;
    }
    [first / 2, last / 2]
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
fn coverage<S: Simd>(winding: f32x16<S>, flags: u32) -> f32x16<S> {
    let covered = if flags & flag::EVEN_ODD == 0 {
        winding.abs().min(1.0)
    } else {
        (winding * 0.5).round_ties_even().mul_add(-2.0, winding).abs()
    };
    if flags & flag::ALIASED == 0 { covered } else { (covered + 0.5).floor() }
}
