//! The exhaustive strip search, by branch and bound.
//!
//! The absolute difference of two sums never exceeds the sum of the absolute differences. So the
//! window's sums bound a score from below: first over the whole overlap, then block by block. Only
//! what survives both is read pixel by pixel, until it too passes the best score so far.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x32, u64x4};
use rayon::prelude::*;

use super::simd::{LANES, abs_diff, lanes, load, sad};
use super::strip_pack::Rows;
use super::strip_sums::WindowSums;
use crate::strip::plan::{Candidate, Plan};

/// Anchors in one task. The window's sums are rebuilt for each task and slide within it.
const TASK_ANCHORS: u32 = 32;
/// Columns in a block of the second bound.
const BLOCK: usize = 32;
const NOTHING: Candidate = (u64::MAX, u32::MAX, i32::MAX);

pub(crate) fn search(plan: &Plan, rows: &[Rows; 2]) -> Candidate {
    let _span = tracing::info_span!("strip search").entered();
    let second = WindowSums::new(&rows[1].values, plan.search.window as i32, 0).before;
    let bound = AtomicU64::new(u64::MAX);
    let pass = |offsets: Range<i32>, known: Candidate| {
        let count = plan.search.anchor_count;
        let tasks = (0..count.div_ceil(TASK_ANCHORS)).into_par_iter().map(|task| {
            let anchors = task * TASK_ANCHORS..count.min((task + 1) * TASK_ANCHORS);
            let task = Task { plan, rows, second: &second, bound: &bound, best: known };
            dispatch!(Level::new(), simd => task.run(simd, anchors, offsets.clone()))
        });
        tasks.min().unwrap_or(known)
    };
    let straight = plan.straight_offset();
    let seed = pass(straight..straight + 1, NOTHING);
    let offsets = *plan.offsets.start()..*plan.offsets.end() + 1;
    if offsets.len() > 1 { pass(offsets, seed) } else { seed }
}

struct Task<'a> {
    plan: &'a Plan,
    rows: &'a [Rows; 2],
    second: &'a [i64],
    /// The lowest score that any task has found.
    bound: &'a AtomicU64,
    best: Candidate,
}

impl Task<'_> {
    #[inline(always)]
    fn run<S: Simd>(mut self, simd: S, anchors: Range<u32>, offsets: Range<i32>) -> Candidate {
        let window = self.plan.search.window as i32;
        let mut sums = WindowSums::new(&self.rows[0].values, window, anchors.start as i32);
        for anchor in anchors.clone() {
            if anchor > anchors.start {
                sums.slide();
            }
            // A later anchor cannot win a tie.
            let best = self.best.0.saturating_sub(u64::from(anchor > self.best.1));
            if self.best.0 == 0 && anchor > self.best.1 {
                break;
            }
            let limit = best.min(self.bound.load(Relaxed));
            self.side::<S, false>(
                simd,
                &sums.before,
                anchor,
                1 - offsets.end.min(0)..1 - offsets.start,
                limit,
            );
            self.side::<S, true>(
                simd,
                &sums.before,
                anchor,
                offsets.start.max(0)..offsets.end,
                limit,
            );
        }
        self.best
    }

    /// Tries shifts to one side. A shift to the left is one to the right with the pictures swapped.
    #[inline(always)]
    fn side<S: Simd, const RIGHT: bool>(
        &mut self,
        simd: S,
        first: &[i64],
        anchor: u32,
        shifts: Range<i32>,
        mut limit: u64,
    ) {
        let (a, b) = if RIGHT { (first, self.second) } else { (self.second, first) };
        let (a_width, b_width) = (a.len() - 1, b.len() - 1);
        for shift in shifts {
            let start = (shift as usize).min(a_width);
            let width = (a_width - start).min(b_width);
            let margins =
                (a[start] + b[b_width] - b[b_width.saturating_sub(shift as usize)]) as u64;
            if margins + (a[start + width] - a[start]).abs_diff(b[width]) > limit
                || blocks_exceed(&a[start..=start + width], &b[..=width], limit - margins)
            {
                continue;
            }
            let (first, second) = ((&self.rows[0], anchor as i32), (&self.rows[1], 0));
            let (a, b) = if RIGHT { (first, second) } else { (second, first) };
            let window = self.plan.search.window as i32;
            let score = margins + overlap(simd, a, b, start, width, window, limit - margins);
            if score <= limit {
                limit = score.min(self.bound.fetch_min(score, Relaxed));
                self.best = self.best.min((score, anchor, if RIGHT { shift } else { -shift }));
            }
        }
    }
}

#[inline(always)]
fn blocks_exceed(a: &[i64], b: &[i64], limit: u64) -> bool {
    let (mut bound, mut previous) = (0, a[0] - b[0]);
    for (a, b) in a.iter().step_by(BLOCK).zip(b.iter().step_by(BLOCK)) {
        bound += (a - b).abs_diff(previous);
        previous = a - b;
        if bound > limit {
            return true;
        }
    }
    false
}

/// The cost of `width` columns of `b` on those of `a` from `start`, each from its given row, or
/// some value above `limit`.
#[inline(always)]
fn overlap<S: Simd>(
    simd: S,
    (a, a_top): (&Rows, i32),
    (b, b_top): (&Rows, i32),
    start: usize,
    width: usize,
    window: i32,
    limit: u64,
) -> u64 {
    let zero = u8x32::splat(simd, 0);
    let whole = width / LANES * LANES;
    let tail = lanes(simd, 0, (width - whole) as i32);
    let mut total = 0;
    for y in 0..window {
        let at = [a.values.position([start as i32, a_top + y]), b.values.position([0, b_top + y])];
        let a_row = &a.values.bytes[at[0]..][..whole + LANES];
        let b_row = &b.values.bytes[at[1]..][..whole + LANES];
        let mut sums = u64x4::splat(simd, 0);
        if a.invalid.is_none() && b.invalid.is_none() {
            for (a, b) in a_row[..whole].chunks_exact(LANES).zip(b_row.chunks_exact(LANES)) {
                sums += sad(simd, load(simd, a, 0), load(simd, b, 0));
            }
            sums += sad(simd, load(simd, a_row, whole) & tail, load(simd, b_row, whole) & tail);
        } else {
            for x in (0..=whole).step_by(LANES) {
                let mut costs = abs_diff(load(simd, a_row, x), load(simd, b_row, x));
                for (rows, at) in [a, b].into_iter().zip(at) {
                    if let Some(invalid) = &rows.invalid {
                        costs |= load(simd, &invalid.bytes, at + x);
                    }
                }
                sums += sad(simd, if x == whole { costs & tail } else { costs }, zero);
            }
        }
        total += sums.reduce_sum();
        if total > limit {
            break;
        }
    }
    total
}
