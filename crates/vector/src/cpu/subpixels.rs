//! Coverage on a grid of 4x4 subpixels, for draws whose edges crowd into a pixel. `subpixels.wgsl` does the same.
//!
//! A vector is a column of 16 subpixels, so a row of tiles is four strips, and a short line visits only its own.

use std::ops::Range;

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use fearless_simd::{Simd, f32x16, i32x16};

use super::batch::Batch;
use super::coverage::{Cover, Mask, ROWS, Shape, add_line, fill_rule};
use super::flatten::Line;
use super::tiling::{floor_within, tiles};
use super::vector::ordered;
use crate::tile::TILE;

/// Subpixels along a pixel's side.
const SIDE: usize = 4;
const SCALE: f32 = SIDE as f32;

/// A quarter of a row of tiles. It is all zero again once a draw is resolved.
#[derive(Default)]
struct Strip {
    /// For an outline, the sums of its lines. For a polyline, how far the square of each subpixel's least distance is
    /// below that of the reach.
    values: Vec<[Mask; SIDE]>,
    /// A word for each column of pixels, with a byte of 1 for each of its columns of subpixels that is not zero.
    touched: Vec<[u32; TILE]>,
    /// The winding numbers at the right of the tiles resolved so far.
    winding: [f32; TILE],
}

#[derive(Default)]
pub(super) struct Subpixels {
    strips: [Strip; SIDE],
}

impl Subpixels {
    pub(super) fn held_bytes(&self) -> usize {
        SIDE * size_of_val(&self.strips[0].values[..])
    }

    /// Adds the batch's next lines, as far as they are tagged `draw`.
    #[inline(never)]
    pub(super) fn add_lines<S: Simd>(
        &mut self,
        simd: S,
        shape: &mut Shape,
        draw: u32,
        batch: &mut Batch,
    ) {
        simd.vectorize(
            #[inline(always)]
            || self.add_to_strips(simd, shape, draw, batch),
        )
    }

    #[inline(always)]
    fn add_to_strips<S: Simd>(&mut self, simd: S, shape: &mut Shape, draw: u32, batch: &mut Batch) {
        self.make_room(shape.columns.end / TILE);
        let limits = [shape.columns.start, shape.columns.end].map(|x| (SIDE * x) as i32);
        let mut touched = shape.touched;
        let (top, radius) = (shape.top * SCALE, shape.radius.map(|radius| radius * SCALE));
        let margin = radius.unwrap_or(0.0);
        batch.take(
            draw,
            #[inline(always)]
            |batch, at| {
                let line = batch.line(at);
                let line = Line { from: line.from * SCALE, to: line.to * SCALE, draw };
                let (low, high) = ordered(line.from.y - top, line.to.y - top);
                for index in tiles(low - margin, high + margin, SIDE as u32) {
                    let (strip, top) =
                        (&mut self.strips[index as usize], top + 16.0 * index as f32);
                    let values = bytemuck::cast_slice_mut(&mut strip.values);
                    let marks = bytemuck::cast_slice_mut(&mut strip.touched);
                    let [first, last] = match radius {
                        None => {
                            let crossing = batch.crossing(at).enlarged(SCALE, 16.0 * index as f32);
                            add_line(simd, crossing, limits, values, marks)
                        }
                        Some(radius) => {
                            add_segment(simd, &line, radius, top, limits, values, marks)
                        }
                    };
                    touched = [touched[0].min(first / SIDE), touched[1].max(last / SIDE)];
                }
            },
        );
        shape.touched = touched;
    }

    /// Adds what `lines` do to a run of tiles, whose winding numbers start from zero. The tile after it must be unused.
    #[inline(never)]
    pub(super) fn add_within<S: Simd>(
        &mut self,
        simd: S,
        batch: &Batch,
        lines: Range<usize>,
        run: Range<usize>,
    ) {
        self.make_room(run.end);
        simd.vectorize(
            #[inline(always)]
            || {
                let columns = [run.start, run.end].map(|tile| (tile * TILE) as i32);
                let limits = columns.map(|column| column * SIDE as i32);
                let rows = f32x16::from_slice(simd, &ROWS);
                let mut windings = [f32x16::splat(simd, 0.0); SIDE];
                for crossing in lines.map(|at| batch.crossing(at)) {
                    if crossing.columns[1] < columns[0] {
                        for (index, winding) in windings.iter_mut().enumerate() {
                            let rows = rows + (TILE * index) as f32;
                            let inside = (rows + 1.0).min(crossing.lower * SCALE)
                                - rows.max(crossing.upper * SCALE);
                            *winding = inside
                                .max(0.0)
                                .mul_add(1.0_f32.copysign(crossing.weight), *winding);
                        }
                    } else if crossing.columns[0] < columns[1] {
                        for index in
                            tiles(crossing.upper * SCALE, crossing.lower * SCALE, SIDE as u32)
                        {
                            let Strip { values, touched, .. } = &mut self.strips[index as usize];
                            let (values, marks) = (
                                bytemuck::cast_slice_mut(values),
                                bytemuck::cast_slice_mut(touched),
                            );
                            add_line(
                                simd,
                                crossing.enlarged(SCALE, 16.0 * index as f32),
                                limits,
                                values,
                                marks,
                            );
                        }
                    }
                }
                for (strip, winding) in self.strips.iter_mut().zip(windings) {
                    let first = &mut strip.values[run.start][0].0[0];
                    (f32x16::from_slice(simd, first) + winding).store_slice(first);
                    strip.touched[run.start][0] |= 1;
                    strip.clear_overflow(run.end);
                }
            },
        );
    }

    /// Lines past the last tile that matters fall in the one after it.
    #[inline(always)]
    fn make_room(&mut self, tiles: usize) {
        for strip in self.strips.iter_mut().filter(|strip| strip.values.len() <= tiles) {
            strip.values.resize(tiles + 1, Zeroable::zeroed());
            strip.touched.resize(tiles + 1, Zeroable::zeroed());
        }
    }

    /// Turns a tile's values into coverage and clears them. Tiles are taken from left to right.
    #[inline(never)]
    pub(super) fn resolve<S: Simd>(
        &mut self,
        simd: S,
        shape: &Shape,
        tile: usize,
        mask: &mut Mask,
    ) -> Cover {
        simd.vectorize(
            #[inline(always)]
            || self.average(simd, shape, tile, mask),
        )
    }

    #[inline(always)]
    fn average<S: Simd>(&mut self, simd: S, shape: &Shape, tile: usize, mask: &mut Mask) -> Cover {
        let zero = f32x16::splat(simd, 0.0);
        // A bit for each column of pixels that holds a value, strip by strip.
        let (mut touched, mut windings) = ([0; SIDE], [zero; SIDE]);
        for (index, strip) in self.strips.iter_mut().enumerate() {
            let marks = strip.touched.get_mut(tile).map(std::mem::take).unwrap_or_default();
            let marks = i32x16::from_slice(simd, bytemuck::cast_slice(&marks));
            touched[index] = !marks.simd_eq(0).to_bitmask() as u16;
            windings[index] = f32x16::from_slice(simd, &strip.winding);
        }
        let mut left = touched.iter().fold(0, |all, columns| all | columns);
        let mut between = steady(windings, shape.flags);
        let first = match Cover::of(between) {
            cover @ (Cover::Empty | Cover::Full) if left == 0 => return cover,
            Cover::Empty => left.trailing_zeros() as usize,
            _ => 0,
        };
        let mut end = first;
        while left != 0 {
            let x = left.trailing_zeros() as usize % TILE;
            left &= left - 1;
            if end < x {
                between = steady(windings, shape.flags);
                mask.0[end..x].iter_mut().for_each(|out| between.store_slice(out));
            }
            let mut totals = [zero; SIDE];
            for (index, strip) in self.strips.iter_mut().enumerate() {
                if touched[index] >> x & 1 == 0 {
                    totals[index] = fill_rule(windings[index], shape.flags) * SCALE;
                    continue;
                }
                let columns: &mut [[[f32; TILE]; SIDE]; TILE] =
                    bytemuck::cast_mut(&mut strip.values[tile]);
                for column in &mut columns[x] {
                    let value = f32x16::from_slice(simd, column);
                    zero.store_slice(column);
                    totals[index] += if let Some(radius) = shape.radius {
                        let reach = f32x16::splat(simd, radius * SCALE + 0.5);
                        (reach - reach.mul_sub(reach, value).max(0.0).sqrt()).min(1.0)
                    } else {
                        windings[index] += value;
                        fill_rule(windings[index], shape.flags)
                    };
                }
            }
            mean(totals).store_slice(&mut mask.0[x]);
            end = x + 1;
        }
        for (strip, winding) in self.strips.iter_mut().zip(windings) {
            winding.store_slice(&mut strip.winding);
        }
        between = steady(windings, shape.flags);
        if let Cover::Empty = Cover::of(between) {
            return Cover::Partial(first..end);
        }
        mask.0[end..].iter_mut().for_each(|out| between.store_slice(out));
        Cover::Partial(first..TILE)
    }

    /// Clears the winding numbers, and what fell past the columns that matter.
    pub(super) fn end_draw(&mut self, shape: &Shape) {
        self.clear_winding();
        if shape.touched[1] >= shape.columns.end {
            self.strips.iter_mut().for_each(|strip| strip.clear_overflow(shape.columns.end / TILE));
        }
    }

    pub(super) fn clear_winding(&mut self) {
        self.strips.iter_mut().for_each(|strip| strip.winding = [0.0; TILE]);
    }
}

impl Strip {
    #[inline(always)]
    fn clear_overflow(&mut self, tile: usize) {
        self.values[tile][0].0[..2].fill([0.0; TILE]);
        self.touched[tile] = Zeroable::zeroed();
    }
}

/// The coverage of a column of pixels that no line crosses, from each strip's winding numbers.
#[inline(always)]
fn steady<S: Simd>(mut windings: [f32x16<S>; SIDE], flags: u32) -> f32x16<S> {
    for winding in &mut windings {
        *winding = fill_rule(*winding, flags) * SCALE;
    }
    mean(windings)
}

/// The coverage of a column of pixels, from each strip's sums along its rows of subpixels.
#[inline(always)]
fn mean<S: Simd>([a, b, c, d]: [f32x16<S>; SIDE]) -> f32x16<S> {
    add_pairs(add_pairs(a, b), add_pairs(c, d)) * (SCALE * SCALE).recip()
}

/// The sums of neighbouring lanes, those of `upper` first.
#[inline(always)]
fn add_pairs<S: Simd>(upper: f32x16<S>, lower: f32x16<S>) -> f32x16<S> {
    let (even, odd) = upper.deinterleave(lower);
    even + odd
}

/// Adds a polyline's segment to a strip, all in subpixels. Returns the first and last column touched.
#[inline(always)]
fn add_segment<S: Simd>(
    simd: S,
    line: &Line,
    radius: f32,
    top: f32,
    limits: [i32; 2],
    depths: &mut [[f32; TILE]],
    marks: &mut [u8],
) -> [usize; 2] {
    let (reach, along) = (radius + 0.5, line.to - line.from);
    let from_y = line.from.y - top;
    let (mut start, mut end) = (line.from.x, line.to.x);
    if along.x.abs() > SCALE && along.y != 0.0 {
        let x_at = |y: f32| line.from.x + along.x * ((y - from_y) / along.y).clamp(0.0, 1.0);
        (start, end) = (x_at(-radius), x_at(TILE as f32 + radius));
    }
    let (low, high) = ordered(start, end);
    let column = |x: f32| floor_within(x, limits[0] as f32, limits[1] as f32) as usize;
    let (first, last) = (column(low - radius), column(high + radius));

    let toward = along * along.dot(along).max(1e-12).recip();
    let y = f32x16::from_slice(simd, &ROWS) + (0.5 - from_y);
    let share_y = y * toward.y;
    let mut x = f32x16::splat(simd, first as u32 as f32 + 0.5 - line.from.x);
    for (kept, mark) in depths[first..=last].iter_mut().zip(&mut marks[first..=last]) {
        let share = x.mul_add(toward.x, share_y).max(0.0).min(1.0);
        let (dx, dy) = (share.mul_sub(along.x, x), share.mul_sub(along.y, y));
        let depth = -dx.mul_add(dx, dy.mul_sub(dy, reach * reach));
        f32x16::from_slice(simd, kept).max(depth).store_slice(kept);
        *mark = 1;
        x += 1.0;
    }
    [first, last]
}
