//! Proposes shifts: patches of the second frame are searched for in the first, and rare ones vote.

pub(crate) mod corners;
pub(crate) mod scale;
pub(crate) mod settle;
pub(crate) mod strips;

use rayon::prelude::*;

use crate::cpu::search::{Candidates, Found, PLACES, Patch, Query};
use crate::geometry::{Point, Rect, Shift, add, is_near};
use crate::link::CELL;
use crate::model::evidence::Voter;
use crate::model::scene::Scene;
use crate::tuning::{LOOSE, SAME, SLACK};

/// A shift that is worth explaining.
#[derive(Clone, Debug)]
pub(crate) struct Proposal {
    pub(crate) shift: Shift,
    pub(crate) votes: Vec<Voter>,
    /// The sum of their weights.
    pub(crate) weight: f32,
}

/// A patch that was searched for.
#[derive(Clone, Copy)]
struct Source {
    /// Its index among the patches of one tally.
    index: usize,
    /// The cell of the second frame that stands for it.
    cell: Point,
    is_wide: bool,
}

#[derive(Clone, Copy)]
struct Vote {
    shift: Shift,
    source: Source,
    weight: f32,
}

/// The model's limits on variances, as limits on sums of absolute differences.
fn query(patch: Patch, [searched, own]: [Candidates; 2], sliding: bool) -> Query {
    let samples = patch.as_flattened();
    let mean = (samples.iter().map(|&v| u32::from(v)).sum::<u32>() / samples.len() as u32) as u8;
    let contrast = samples.iter().map(|&v| u32::from(v.abs_diff(mean))).sum::<u32>() as f32;
    Query {
        samples: patch,
        searched,
        own,
        limit: ((2.0 * LOOSE).sqrt() * contrast) as u32,
        spread: (SLACK.sqrt() * 16.0) as u32,
        slack: (SAME[0] * contrast) as u32,
        sliding: sliding.into(),
    }
}

/// A patch with `k` copies in either frame gives each of its places a vote of `1 / k²`: the chance
/// that this copy is that one. A patch that also fits where it is has not moved, and does not vote.
fn cast(
    scene: &Scene<'_>,
    found: &Found,
    source: Source,
    shift: impl Fn(u32) -> Shift,
    votes: &mut Vec<Vote>,
) {
    let weight = (found.counts[0].max(found.counts[1]) as f32).powi(-2);
    let shifts = || found.places().iter().map(|&place| shift(place));
    if shifts().all(|shift| shift != [0, 0]) {
        votes.extend(shifts().filter(|&s| scene.allows(s)).map(|shift| Vote {
            shift,
            source,
            weight,
        }));
    }
}

/// At most `budget` of the items, evenly spread.
fn thin<T: Copy>(items: Vec<T>, budget: usize) -> Vec<T> {
    match items.len() {
        len if len <= budget => items,
        len => {
            (0..budget as u64).map(|i| items[(i * len as u64 / budget as u64) as usize]).collect()
        }
    }
}

/// Votes by shift.
struct Tally {
    /// In the order of their shifts.
    votes: Vec<Vote>,
    /// The shifts that outweigh their neighbours, and their weight with those neighbours'. Noise or
    /// a fraction of a pixel spreads the votes of one shift.
    peaks: Vec<(Shift, f32)>,
}

fn neighbours(shift: Shift) -> impl Iterator<Item = Shift> {
    Rect::new(shift, [1, 1]).grown(1).points()
}

impl Tally {
    fn new(mut votes: Vec<Vote>) -> Self {
        votes.par_sort_by_key(|vote| vote.shift);
        let totals: Vec<(Shift, f32)> = votes
            .chunk_by(|a, b| a.shift == b.shift)
            .map(|votes| (votes[0].shift, votes.iter().map(|vote| vote.weight).sum()))
            .collect();
        // Where the neighbours in each of the three columns start. They only move on.
        let (mut starts, mut peaks) = ([0; 3], Vec::new());
        for &(shift, weight) in &totals {
            let (mut sum, mut is_peak) = (0.0, true);
            for (start, dx) in starts.iter_mut().zip(-1..) {
                let (first, last) = (add(shift, [dx, -1]), add(shift, [dx, 1]));
                *start += totals[*start..].iter().take_while(|(other, _)| *other < first).count();
                for &(other, rival) in
                    totals[*start..].iter().take_while(|(other, _)| *other <= last)
                {
                    sum += rival;
                    is_peak &= (rival, other) <= (weight, shift);
                }
            }
            peaks.extend(is_peak.then_some((shift, sum)));
        }
        Self { votes, peaks }
    }

    /// The `count` peaks that rank highest.
    fn best(&self, count: usize, rank: impl Fn(Shift, f32) -> f32) -> Vec<Shift> {
        let mut ranked: Vec<_> =
            self.peaks.iter().map(|&(s, weight)| (rank(s, weight), s)).collect();
        let order = |a: &(f32, Shift), b: &(f32, Shift)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
        if ranked.len() > count {
            ranked.select_nth_unstable_by(count, order);
            ranked.truncate(count);
        }
        ranked.sort_by(order);
        ranked.into_iter().map(|(_, shift)| shift).collect()
    }

    /// The voters for a peak and its neighbours.
    fn voters(&self, peak: Shift) -> Vec<Voter> {
        let at = |shift: Shift| {
            let votes = &self.votes[self.votes.partition_point(|vote| vote.shift < shift)..];
            votes.iter().take_while(move |vote| vote.shift == shift)
        };
        let votes: Vec<&Vote> = neighbours(peak).flat_map(at).collect();
        // A patch with more copies than a search reports may fit at any other shift.
        let is_common = |vote: &Vote| vote.weight < (PLACES as f32).powi(-2);
        let count = votes.iter().map(|vote| vote.source.index + 1).max().unwrap_or(0);
        let mut is_own = vec![false; count];
        votes.iter().for_each(|vote| is_own[vote.source.index] = !is_common(vote));
        let is_shared = |vote: &&Vote| is_own.get(vote.source.index) == Some(&true);
        let others = self.votes.chunk_by(|a, b| a.shift == b.shift);
        let others = others.filter(|votes| !is_near(votes[0].shift, peak));
        let echo = others.max_by_key(|votes| votes.iter().filter(is_shared).count());
        for vote in echo.into_iter().flatten().filter(|vote| vote.source.index < count) {
            is_own[vote.source.index] = false;
        }
        let voter = |&Vote { source: Source { index, cell, is_wide }, weight, .. }| Voter {
            cell,
            weight,
            is_wide,
            is_own: is_own[index],
        };
        votes.into_iter().map(voter).collect()
    }

    /// The best `keep` peaks, settled to the pixel. The first half have the most votes, and the
    /// rest the most for the size of their overlap, since a small overlap has few voters.
    fn proposals(&self, scene: &Scene<'_>, keep: usize) -> Vec<Proposal> {
        let [first, second] = scene.sizes();
        let area =
            |shift| Rect::of_size(first).intersect(Rect::new(shift, second)).grown(2 * CELL).area();
        let mut peaks = self.best(keep.div_ceil(2), |_, weight| weight);
        for peak in self.best(keep, |shift, weight| weight / area(shift) as f32) {
            if peaks.len() < keep && !peaks.contains(&peak) {
                peaks.push(peak);
            }
        }
        let propose = |peak: Shift| {
            let votes = self.voters(peak);
            let corners: Vec<_> = votes.iter().map(|vote| vote.cell.map(|v| v * CELL)).collect();
            let shift = settle::settle(scene.frames, &corners, peak, |shift| scene.allows(shift));
            Proposal { shift, weight: votes.iter().map(|vote| vote.weight).sum(), votes }
        };
        peaks.into_par_iter().map(propose).collect()
    }
}

/// The first of each group of items that have one shift, give or take a pixel, but for no shift.
pub(crate) fn distinct<T>(items: Vec<T>, shift: impl Fn(&T) -> Shift) -> Vec<T> {
    let mut kept: Vec<T> = Vec::new();
    for item in items.into_iter().filter(|item| shift(item) != [0, 0]) {
        let same = Rect::new(shift(&item), [1, 1]).grown(1);
        if !kept.iter().any(|other| same.contains(shift(other))) {
            kept.push(item);
        }
    }
    kept
}
