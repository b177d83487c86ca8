//! A run of one row's lines, measured 16 at a time.
//!
//! Measuring a line takes two divisions and decides how many columns it crosses. Doing that ahead, in vectors, keeps
//! the loop over those columns from waiting on it.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Simd, f32x16, i32x16};

use super::flatten::Line;
use super::tiling::{Rows, floor_within};
use super::vector::{ordered, vector};
use crate::tile::TILE;

/// The most lines in a batch.
const CAPACITY: usize = 256;
const LANES: usize = 16;
/// A vector can be read from any line on.
const PADDED: usize = CAPACITY + LANES;

/// Up to this many lines of a draw in one row, testing them for overlaps takes less time than subpixels do.
const MAX_TESTED: usize = 64;
/// An overlap that is thinner than this, in pixels, is rounding error.
const OVERLAP_NOISE: f32 = 1.0 / 512.0;

/// A line that is steeper, in pixels across for each one down, is taken to lean this much, so that its inverse is
/// finite. As a power of two it keeps vertical lines exact.
const LEAST_SLOPE: f32 = 1.0 / (1_u64 << 32) as f32;
const MOST_SLOPE: f32 = 1e12;
/// Past every column of subpixels, and within what `floor_within` can round.
const MAX_COLUMN: f32 = (1 << 20) as f32;

/// A line as one strip of 16 rows sees it. Heights count from the strip's top.
#[derive(Clone, Copy)]
pub(super) struct Crossing<T = f32, I = i32> {
    pub(super) upper: T,
    pub(super) lower: T,
    /// Where it is at the height `upper`, and how that changes for each row down.
    pub(super) x: T,
    pub(super) slope: T,
    /// Half the rows that it takes to cross a column, negative if it runs upward.
    pub(super) weight: T,
    /// The first and the last column that it crosses in the strip.
    pub(super) columns: [I; 2],
}

impl Crossing {
    /// The line in a picture `scale` times as large, as the strip sees it that starts `top` rows down.
    #[inline(always)]
    pub(super) fn enlarged(self, scale: f32, top: f32) -> Self {
        let (upper, lower, x) =
            (self.upper * scale - top, self.lower * scale - top, self.x * scale);
        let column = |y: f32| floor_within((y - upper) * self.slope + x, 0.0, MAX_COLUMN) as i32;
        let (a, b) = (column(ordered(upper, 0.0).1), column(ordered(lower, TILE as f32).0));
        Self { upper, lower, x, columns: [a.min(b), a.max(b)], ..self }
    }
}

/// Reads a row's lines in paint order.
pub(super) struct Batch {
    /// The x and y of each line's start, and of its end.
    ends: [[f32; PADDED]; 4],
    draws: [u32; CAPACITY],
    crossings: Crossing<[f32; PADDED], [i32; CAPACITY]>,
    len: usize,
    /// The next line's place.
    at: usize,
    row: usize,
    /// The first part that has more lines in the row, and how many of them have been taken.
    part: usize,
    taken: usize,
}

impl Batch {
    pub(super) fn new() -> Self {
        let zeros = [0.0; PADDED];
        let columns = [[0; CAPACITY]; 2];
        Self {
            ends: [zeros; 4],
            draws: [0; CAPACITY],
            crossings: Crossing {
                upper: zeros,
                lower: zeros,
                x: zeros,
                slope: zeros,
                weight: zeros,
                columns,
            },
            len: 0,
            at: 0,
            row: 0,
            part: 0,
            taken: 0,
        }
    }

    pub(super) fn start(&mut self, row: usize) {
        (self.row, self.len, self.at, self.part, self.taken) = (row, 0, 0, 0, 0);
    }

    /// The next line's draw, or `None` at the row's end.
    #[inline(always)]
    pub(super) fn peek<S: Simd>(&mut self, simd: S, parts: &[Rows]) -> Option<u32> {
        if self.at == self.len {
            self.refill(simd, parts);
        }
        (self.at < self.len).then(|| self.draws[self.at % CAPACITY])
    }

    #[inline(always)]
    pub(super) fn skip(&mut self) {
        self.at += 1;
    }

    /// Takes the places of the next lines, as far as they are tagged `draw` and in this batch.
    #[inline(always)]
    pub(super) fn take(&mut self, draw: u32, mut each: impl FnMut(&Self, usize)) {
        let (mut at, len) = (self.at, self.len.min(CAPACITY));
        while at < len && self.draws[at] == draw {
            each(self, at);
            at += 1;
        }
        self.at = at;
    }

    /// Whether the next lines, which are tagged `draw`, are known to make one winding number besides zero in this row.
    ///
    /// Their areas then give the exact coverage. If so, none of them crosses another, and the winding number on each is
    /// a half, with the same sign for all.
    #[inline(never)]
    pub(super) fn is_plain<S: Simd>(&mut self, simd: S, parts: &[Rows], draw: u32) -> bool {
        let count = |batch: &Self| {
            let next = batch.draws[batch.at..batch.len].iter().take(MAX_TESTED + 1);
            next.take_while(|&&next| next == draw).count()
        };
        let mut lines = count(self);
        if self.at + lines == CAPACITY && lines <= MAX_TESTED {
            self.refill(simd, parts);
            lines = count(self);
        }
        lines <= MAX_TESTED
            && simd.vectorize(
                #[inline(always)]
                || self.are_plain(simd, self.at..self.at + lines),
            )
    }

    #[inline(always)]
    fn are_plain<S: Simd>(&self, simd: S, lines: Range<usize>) -> bool {
        let Crossing { upper, lower, x, slope, weight, .. } = &self.crossings;
        let (zero, one) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0));
        let (mut positive, mut negative) = (true, true);
        for start in lines.clone().step_by(LANES) {
            let lanes = start..start + LANES;
            let used =
                f32x16::from_fn(simd, |lane| lane as f32).simd_lt((lines.end - start) as f32);
            let own_upper = f32x16::from_slice(simd, &upper[lanes.clone()]);
            let own_x = f32x16::from_slice(simd, &x[lanes.clone()]);
            let own_slope = f32x16::from_slice(simd, &slope[lanes.clone()]);
            let own_top = own_upper.max(0.0);
            let own_bottom = f32x16::from_slice(simd, &lower[lanes]).min(TILE as f32);
            let own_bottom = used.select(own_bottom, own_top);
            // The integral of twice the winding number down each line, and how deep another crosses it.
            let (mut winding, mut crossed) = (zero, zero);
            for other in lines.clone() {
                let top = own_top.max(upper[other]);
                let height = (own_bottom.min(lower[other]) - top).max(0.0);
                let beside = (top - own_upper).mul_add(own_slope, own_x - x[other]);
                let above = beside - (top - upper[other]) * slope[other];
                let below = (own_slope - slope[other]).mul_add(height, above);
                let sum = above + below;
                // A line has itself, and any other that coincides with it, on neither side.
                let side = sum.simd_eq(0.0).select(zero, one.copysign(sum));
                winding = (side * height).mul_add(weight[other].signum(), winding);
                crossed = crossed.max(above.max(below).min(-above.min(below)));
            }
            let height = (own_bottom - own_top).max(0.0);
            positive &= (winding - height).abs().simd_lt(OVERLAP_NOISE).all_true();
            negative &= (winding + height).abs().simd_lt(OVERLAP_NOISE).all_true();
            if !(positive || negative) || !crossed.simd_lt(OVERLAP_NOISE).all_true() {
                return false;
            }
        }
        true
    }

    #[inline(always)]
    pub(super) fn line(&self, at: usize) -> Line {
        let [from_x, from_y, to_x, to_y] = &self.ends;
        let (from, to) = (vector(from_x[at], from_y[at]), vector(to_x[at], to_y[at]));
        Line { from, to, draw: self.draws[at] }
    }

    #[inline(always)]
    pub(super) fn crossing(&self, at: usize) -> Crossing {
        let Crossing { upper, lower, x, slope, weight, columns: [first, last] } = &self.crossings;
        Crossing {
            upper: upper[at],
            lower: lower[at],
            x: x[at],
            slope: slope[at],
            weight: weight[at],
            columns: [first[at], last[at]],
        }
    }

    /// Copies lines out of their parts, after those that are left. Fetching them together lets their cache misses overlap.
    #[inline(never)]
    fn refill<S: Simd>(&mut self, simd: S, parts: &[Rows]) {
        let left = self.at..self.len;
        self.ends.iter_mut().for_each(|values| values.copy_within(left.clone(), 0));
        self.draws.copy_within(left.clone(), 0);
        (self.len, self.at) = (left.len(), 0);
        while let Some(part) = parts.get(self.part) {
            let listed = &part.listed(self.row)[self.taken..];
            let count = listed.len().min(CAPACITY - self.len);
            for (at, &index) in (self.len..CAPACITY).zip(listed) {
                let Line { from, to, draw } = part.lines[index as usize];
                let [from_x, from_y, to_x, to_y] = &mut self.ends;
                (from_x[at], from_y[at], to_x[at], to_y[at]) = (from.x, from.y, to.x, to.y);
                self.draws[at] = draw;
            }
            self.len += count;
            if count < listed.len() {
                self.taken += count;
                break;
            }
            (self.part, self.taken) = (self.part + 1, 0);
        }
        simd.vectorize(
            #[inline(always)]
            || self.measure(simd),
        );
    }

    #[inline(always)]
    fn measure<S: Simd>(&mut self, simd: S) {
        let top = (self.row * TILE) as f32;
        for start in (0..self.len.min(CAPACITY)).step_by(LANES) {
            let lanes = start..start + LANES;
            let [from_x, from_y, to_x, to_y] = &self.ends;
            let from_x = f32x16::from_slice(simd, &from_x[lanes.clone()]);
            let from_y = f32x16::from_slice(simd, &from_y[lanes.clone()]);
            let to_x = f32x16::from_slice(simd, &to_x[lanes.clone()]);
            let to_y = f32x16::from_slice(simd, &to_y[lanes.clone()]);

            let slope = ((to_x - from_x) / (to_y - from_y)).max(-MOST_SLOPE).min(MOST_SLOPE);
            let x = from_y.simd_lt(to_y).select(from_x, to_x);
            let (upper, lower) = (from_y.min(to_y) - top, from_y.max(to_y) - top);
            let a: i32x16<S> = (upper.max(0.0) - upper).mul_add(slope, x).to_int();
            let b: i32x16<S> = (lower.min(TILE as f32) - upper).mul_add(slope, x).to_int();
            let lean = slope.abs().max(LEAST_SLOPE);
            let weight = (f32x16::splat(simd, 0.5) / lean).copysign(to_y - from_y);

            let out = &mut self.crossings;
            upper.store_slice(&mut out.upper[lanes.clone()]);
            lower.store_slice(&mut out.lower[lanes.clone()]);
            x.store_slice(&mut out.x[lanes.clone()]);
            lean.copysign(slope).store_slice(&mut out.slope[lanes.clone()]);
            weight.store_slice(&mut out.weight[lanes.clone()]);
            a.min(b).store_slice(&mut out.columns[0][lanes.clone()]);
            a.max(b).store_slice(&mut out.columns[1][lanes]);
        }
    }
}
