//! Finds the tiles of a row in which a draw overlaps itself. Only those need subpixels.
//!
//! Areas give the exact coverage where the winding number has one value besides zero, 1 or -1. There no line crosses
//! another, and the winding number on each is a half, with the same sign for all.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Simd, f32x16};

use super::batch::{Batch, Crossing, LANES};
use super::coverage::ROWS;
use super::vector::ordered;
use crate::tile::TILE;

/// An overlap that is thinner than this, in pixels, is rounding error.
const NOISE: f32 = 1.0 / 512.0;
/// A line with less height in the row, in pixels, says too little of the winding number on it.
const LEVEL: f32 = 0.125;
/// Comparing a group's lines with those of this many groups takes about as long as adding them to subpixels does.
const MAX_NEIGHBOURS: usize = 7;

/// Up to 16 consecutive lines.
#[derive(Default)]
struct Group {
    lines: Range<usize>,
    left: f32,
    right: f32,
    /// Its share of [`Overlaps::chains`].
    chains: Range<usize>,
}

/// A bit for each of a group's lines.
struct Verdict {
    /// The winding number on it is not a half, and is not minus a half.
    fails: [u16; 2],
    level: u16,
}

#[derive(Default)]
pub(super) struct Overlaps {
    groups: Vec<Group>,
    /// The heights at which lines that continue each other start and end. From one side, they wind as a single line does.
    chains: Vec<[f32; 2]>,
    /// One for each group.
    verdicts: Vec<Verdict>,
    crowded: Vec<bool>,
    /// The runs of tiles that were found, the rightmost first. No two touch.
    pub(super) runs: Vec<Range<usize>>,
}

impl Group {
    #[inline(always)]
    fn is_beside(&self, other: &Self) -> bool {
        (self.right < other.left) | (self.left > other.right)
    }
}

impl Overlaps {
    /// Finds the runs among `tiles` for `lines`, which are all that a draw has in the batch's row. Returns false, and
    /// finds none, if too many of the lines lie near each other.
    #[inline(never)]
    pub(super) fn find<S: Simd>(
        &mut self,
        simd: S,
        batch: &Batch,
        lines: Range<usize>,
        tiles: Range<usize>,
    ) -> bool {
        self.group(batch, lines);
        let near = |own: &Group| self.groups.iter().filter(|other| !other.is_beside(own)).count();
        if self.groups.iter().map(near).sum::<usize>() > MAX_NEIGHBOURS * self.groups.len() {
            return false;
        }
        simd.vectorize(
            #[inline(always)]
            || self.judge(simd, batch),
        );
        let failures = |sense: usize| {
            self.verdicts.iter().map(|verdict| verdict.fails[sense].count_ones()).sum::<u32>()
        };
        let (positive, negative) = (failures(0), failures(1));
        if positive.min(negative) > 0 {
            self.mark(batch, usize::from(negative < positive), tiles);
        }
        true
    }

    fn group(&mut self, batch: &Batch, all: Range<usize>) {
        self.groups.clear();
        self.chains.clear();
        let height = |y: f32| ordered(ordered(y - batch.top(), 0.0).1, TILE as f32).0;
        for start in all.clone().step_by(LANES) {
            let (lines, first_chain) = (start..all.end.min(start + LANES), self.chains.len());
            if all.len() <= 2 * LANES {
                // Comparing every pair takes less time than measuring.
                self.groups.push(Group { lines, ..Group::default() });
                continue;
            }
            let (mut left, mut right, mut chain) = (f32::MAX, f32::MIN, [0.0; 2]);
            for line in lines.clone().map(|at| batch.line(at)) {
                let (low, high) = ordered(line.from.x, line.to.x);
                (left, right) = (ordered(left, low).0, ordered(right, high).1);
                let from = height(line.from.y);
                if from != chain[1] {
                    self.chains.extend((chain[0] != chain[1]).then_some(chain));
                    chain[0] = from;
                }
                chain[1] = height(line.to.y);
            }
            self.chains.extend((chain[0] != chain[1]).then_some(chain));
            self.groups.push(Group { lines, left, right, chains: first_chain..self.chains.len() });
        }
    }

    #[inline(always)]
    fn judge<S: Simd>(&mut self, simd: S, batch: &Batch) {
        let Crossing { upper, lower, x, slope, weight, .. } = batch.crossings();
        let (zero, one) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0));
        self.verdicts.clear();
        for own in &self.groups {
            let lanes = own.lines.start..own.lines.start + LANES;
            let used = f32x16::from_slice(simd, &ROWS).simd_lt(own.lines.len() as f32);
            let own_upper = used.select(f32x16::from_slice(simd, &upper[lanes.clone()]), zero);
            let own_x = used.select(f32x16::from_slice(simd, &x[lanes.clone()]), zero);
            let own_slope = used.select(f32x16::from_slice(simd, &slope[lanes.clone()]), zero);
            let own_lower = used.select(f32x16::from_slice(simd, &lower[lanes]), zero);
            let top = own_upper.max(0.0);
            let bottom = own_lower.min(TILE as f32).max(top);
            // The integral of twice the winding number down each line, and how deep another crosses it.
            let (mut winding, mut crossed) = (zero, zero);
            for others in &self.groups {
                if others.is_beside(own) {
                    let side = if others.right < own.left { 1.0 } else { -1.0 };
                    for &[from, to] in &self.chains[others.chains.clone()] {
                        let height = top.max(to).min(bottom) - top.max(from).min(bottom);
                        winding = height.mul_add(side, winding);
                    }
                    continue;
                }
                for other in others.lines.clone() {
                    let start = top.max(upper[other]);
                    let height = (bottom.min(lower[other]) - start).max(0.0);
                    let beside = (start - own_upper).mul_add(own_slope, own_x - x[other]);
                    let above = beside - (start - upper[other]) * slope[other];
                    let below = (own_slope - slope[other]).mul_add(height, above);
                    // A line has itself, and any other that coincides with it, on neither side.
                    let side =
                        (above + below).simd_eq(0.0).select(zero, one.copysign(above + below));
                    winding = (side * height).mul_add(1.0_f32.copysign(weight[other]), winding);
                    crossed = crossed.max(above.max(below).min(-above.min(below)));
                }
            }
            let height = bottom - top;
            let not_positive = (winding - height).abs().max(crossed).simd_ge(NOISE);
            let not_negative = (winding + height).abs().max(crossed).simd_ge(NOISE);
            self.verdicts.push(Verdict {
                fails: [not_positive.to_bitmask() as u16, not_negative.to_bitmask() as u16],
                level: (used & height.simd_lt(LEVEL)).to_bitmask() as u16,
            });
        }
    }

    /// Makes runs of the tiles that the lines touch which fail for one sense of winding.
    fn mark(&mut self, batch: &Batch, sense: usize, tiles: Range<usize>) {
        let Self { groups, verdicts, crowded, runs, .. } = self;
        crowded.clear();
        crowded.resize(tiles.end, false);
        // What lies to the left of the tiles counts in the first, and what lies to their right in none.
        let touched = |[left, right]: [i32; 2]| {
            let tile = |column: i32| (column.max(0) as usize / TILE).max(tiles.start);
            tile(left).min(tiles.end)..(tile(right) + 1).min(tiles.end)
        };
        let (mut start, mut end) = (tiles.end, 0);
        for (group, verdict) in groups.iter().zip(&*verdicts) {
            for lane in ones(verdict.fails[sense]) {
                let span = touched(batch.crossing(group.lines.start + lane).columns);
                (start, end) = (start.min(span.start), end.max(span.end));
                crowded[span].fill(true);
            }
            // An overlap has a line that fails at each side, and may have level lines above and below.
            for line in ones(verdict.level).map(|lane| batch.line(group.lines.start + lane)) {
                let (left, right) = ordered(line.from.x, line.to.x);
                crowded[touched([left as i32, right as i32])].fill(true);
            }
        }
        for at in (start..end).rev().filter(|&at| crowded[at]) {
            match runs.last_mut() {
                Some(run) if run.start == at + 1 => run.start = at,
                _ => runs.push(at..at + 1),
            }
        }
    }
}

/// The places of the bits that are set.
fn ones(bits: u16) -> impl Iterator<Item = usize> {
    let without_lowest = |bits: &u16| Some(bits & bits.wrapping_sub(1));
    let rests = std::iter::successors(Some(bits), without_lowest).take_while(|&bits| bits != 0);
    rests.map(|bits| bits.trailing_zeros() as usize)
}
