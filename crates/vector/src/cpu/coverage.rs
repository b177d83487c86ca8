//! Works out how much of each pixel one draw covers, in one row of tiles. `coverage.wgsl` does the same.
//!
//! A vector is a column of 16 pixels. A line adds to each column how the area to its right differs from that in the
//! column before, so a running sum from the left gives the winding number, averaged over each pixel.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{Simd, f32x16};

use super::batch::Crossing;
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
    pub(super) fn in_subpixels(&self) -> bool {
        self.radius.is_some() | (self.flags & flag::CROWDED != 0)
    }

    /// The tiles that the draw may cover.
    pub(super) fn extent(&self) -> Range<usize> {
        self.touched[0] / TILE..self.touched[1].min(self.columns.end - 1) / TILE + 1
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
pub(super) fn add_steps<S: Simd>(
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

/// Applies the fill rule to mean winding numbers.
#[inline(always)]
pub(super) fn fill_rule<S: Simd>(winding: f32x16<S>, flags: u32) -> f32x16<S> {
    if flags & flag::EVEN_ODD == 0 {
        winding.abs().min(1.0)
    } else {
        (winding * 0.5).round_ties_even().mul_add(-2.0, winding).abs()
    }
}
