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

/// The lines in a batch, and the most in one that must hold all of a draw's.
const USUAL: usize = 256;
const CAPACITY: usize = 1024;
pub(super) const LANES: usize = 16;
/// A vector can be read from any line on.
const PADDED: usize = CAPACITY + LANES;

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
    crossings: Crossing<[f32; PADDED], [i32; PADDED]>,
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
        let columns = [[0; PADDED]; 2];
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
            self.refill(simd, parts, USUAL);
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

    /// The places of all the row's next lines that are tagged `draw`, if a batch can hold them.
    #[inline(never)]
    pub(super) fn gather<S: Simd>(
        &mut self,
        simd: S,
        parts: &[Rows],
        draw: u32,
    ) -> Option<Range<usize>> {
        loop {
            let count =
                self.draws[self.at..self.len].iter().take_while(|&&next| next == draw).count();
            if self.at + count < self.len || self.part == parts.len() {
                return Some(self.at..self.at + count);
            } else if count == CAPACITY {
                return None;
            }
            self.refill(simd, parts, (2 * count + USUAL).min(CAPACITY));
        }
    }

    /// The y of the row's top.
    #[inline(always)]
    pub(super) fn top(&self) -> f32 {
        (self.row * TILE) as f32
    }

    #[inline(always)]
    pub(super) fn crossings(&self) -> &Crossing<[f32; PADDED], [i32; PADDED]> {
        &self.crossings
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

    /// Copies lines out of their parts, after those that are left, up to `most`. Fetching them together lets their cache misses overlap.
    #[inline(never)]
    fn refill<S: Simd>(&mut self, simd: S, parts: &[Rows], most: usize) {
        let left = self.at..self.len;
        self.ends.iter_mut().for_each(|values| values.copy_within(left.clone(), 0));
        self.draws.copy_within(left.clone(), 0);
        (self.len, self.at) = (left.len(), 0);
        while let Some(part) = parts.get(self.part) {
            let listed = &part.listed(self.row)[self.taken..];
            let count = listed.len().min(most - self.len);
            for (at, &index) in (self.len..most.min(CAPACITY)).zip(listed) {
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
        let top = self.top();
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
