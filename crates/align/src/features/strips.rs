//! A frame as upright strips, each reduced to a line of 8 samples for every row.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i16x16, i32x8, u8x32, u16x16};
use rayon::prelude::*;

use crate::Feature;
use crate::cpu::search::{Candidates, Line, SIDE, SPARE_LINES};
use crate::cpu::simd::{LANES, load};
use crate::geometry::{Point, X, Y};
use crate::packed::Packed;

/// Pixels across a strip: one vector.
pub(crate) const STRIP_WIDTH: i32 = LANES as i32;
/// The sample of a flat area.
pub(crate) const NEUTRAL: u8 = 128;
/// Pixels in a sample.
const RUN: usize = LANES / SIDE;
/// A task takes this many rows of each of its strips in turn, while the cache holds them.
const TASK_ROWS: usize = 64;
const TASK_STRIPS: usize = 4;

#[derive(Debug)]
pub(crate) struct Strips {
    /// Strip after strip, from the top down.
    pub(crate) lines: Vec<Line>,
    pub(crate) count: i32,
    height: u32,
    /// Rows from a patch's first line to its last.
    span: u32,
}

impl Strips {
    /// The strips of `columns`. One that starts outside the frame is flat.
    pub(super) fn new(
        luma: &Packed,
        columns: Range<i32>,
        window_rows: u32,
        feature: Feature,
    ) -> Self {
        let (count, height) = (columns.len().div_ceil(LANES), luma.size[Y] as usize);
        let mut lines = vec![[NEUTRAL; SIDE]; count * height + SPARE_LINES];
        let tasks = lines[..count * height].par_chunks_mut(TASK_STRIPS * height);
        tasks.enumerate().for_each(|(task, out)| {
            for top in (0..height).step_by(TASK_ROWS) {
                for (strip, out) in (task * TASK_STRIPS..).zip(out.chunks_mut(height)) {
                    let corner = [columns.start + strip as i32 * STRIP_WIDTH, top as i32];
                    let out = &mut out[top..height.min(top + TASK_ROWS)];
                    if (0..luma.size[X]).contains(&corner[X]) {
                        dispatch!(Level::new(), simd => reduce(simd, luma, corner, feature, out));
                    }
                }
            }
        });
        Self { lines, count: count as i32, height: height as u32, span: window_rows - 1 }
    }

    /// One strip whose lines are hashes of the lines of these strips.
    pub(crate) fn digest(&self, strips: &[i32]) -> Vec<Line> {
        /// Knuth's multiplier: 2^64 over the golden ratio.
        const MIXER: u64 = 0x9e37_79b9_7f4a_7c15;
        let height = self.height as usize;
        let mut hashes = vec![0u64; height + SPARE_LINES];
        for &strip in strips {
            for (hash, line) in
                hashes.iter_mut().zip(&self.lines[strip as usize * height..][..height])
            {
                *hash = (*hash ^ u64::from_le_bytes(*line)).wrapping_mul(MIXER).swap_bytes();
            }
        }
        hashes.into_iter().map(u64::to_le_bytes).collect()
    }

    /// The patch at every row of a strip.
    pub(crate) fn candidates(&self, strip: i32) -> Candidates {
        let count = self.height.saturating_sub(self.span);
        Candidates {
            start: strip as u32 * self.height,
            count,
            span: self.span.min(self.height - 1),
        }
    }
}

#[inline(always)]
fn run_sums<S: Simd>(simd: S, luma: &Packed, at: usize) -> i32x8<S> {
    let pairs = simd.pairwise_widening_add_u8x32(load(simd, &luma.bytes, at));
    simd.pairwise_widening_add_u16x16(pairs).bitcast()
}

/// A sample is the mean of a run, or for edges the step from that to the next run's.
#[inline(always)]
fn reduce<S: Simd>(simd: S, luma: &Packed, [x, top]: Point, feature: Feature, out: &mut [Line]) {
    let inside = ((luma.size[X] - x) as usize / RUN).saturating_sub(1).min(SIDE);
    let mask = i32x8::from_fn(simd, |lane| -i32::from(lane < inside));
    let neutral = i32x8::splat(simd, NEUTRAL.into());
    for (top, out) in (top..).step_by(RUN).zip(out.chunks_mut(RUN)) {
        let mut rows = [neutral; RUN];
        for (y, row) in (top..).zip(&mut rows) {
            let at = luma.position([x, y.min(luma.size[Y] - 1)]);
            let here = run_sums(simd, luma, at);
            let from_neutral = match feature {
                Feature::Edges => {
                    (run_sums(simd, luma, at + RUN) - here + RUN as i32 / 2) >> RUN.ilog2()
                }
                Feature::Intensity => (here >> RUN.ilog2()) - neutral,
            };
            *row += from_neutral & mask;
        }
        let [a, b, c, d] = rows;
        let halves = [simd.saturating_narrow_i32x8(a, b), simd.saturating_narrow_i32x8(c, d)];
        let zero = i16x16::splat(simd, 0);
        let (upper, lower): (u16x16<S>, u16x16<S>) =
            (halves[0].max(zero).bitcast(), halves[1].max(zero).bitcast());
        let samples: u8x32<S> = simd.saturating_narrow_u16x16(upper, lower);
        match out.as_flattened_mut() {
            whole if whole.len() == LANES => whole.copy_from_slice(&samples.to_array()),
            part => part.copy_from_slice(&samples.to_array()[..part.len()]),
        }
    }
}
