//! Searches for shifts and weighs them, until one clearly leads or the searches run out.
//!
//! Straight scrolls are tried first, since their search is a thousandth of the full one.

use rayon::prelude::*;

use super::evidence::Evidence;
use super::features::CELL;
use super::kernels::Kernels;
use super::verdict::{AMPLE_SUPPORT, Findings, Verdict};
use super::{Pair, Reach, refine, strips};
use crate::geometry::{Rect, Shift, X, Y, is_near};
use crate::{Direction, Error, MAX_FRAME_SIDE, Options};

/// Shifts that one search may have verified, and how many go at a time.
const MOST_CANDIDATES: usize = 32;
const BATCH: usize = 16;
/// A search with fewer hits than this for any shift is verified only if the others find nothing.
const FEW_HITS: f32 = 4.0;

/// The shifts that have been weighed for one pair.
pub(super) struct Contest<'a> {
    pair: Pair<'a>,
    kernels: Kernels<'a>,
    tried: Vec<Shift>,
    found: Findings,
}

impl<'a> Contest<'a> {
    pub(super) fn new(pair: Pair<'a>, kernels: Kernels<'a>) -> Self {
        Self { found: Findings::new(&pair), pair, kernels, tried: Vec::new() }
    }

    pub(super) async fn run(&mut self, options: &Options, reach: Reach) -> Result<(), Error> {
        let far = MAX_FRAME_SIDE as i32;
        let all = Rect { min: [-far; 2], max: [far; 2] };
        let allowed = match options.direction {
            Direction::Auto => all,
            Direction::Vertical | Direction::Down | Direction::Up => all.with_range(X, 0..1),
            Direction::Horizontal => all.with_range(Y, 0..1),
            Direction::Rightwards => all.with_range(X, 0..far),
            Direction::Leftwards => all.with_range(X, -far..1),
        };
        let (down, across) = (all.with_range(X, 0..1), all.with_range(Y, 0..1));
        let rows = options.window_rows as i32;
        // Many thin strips find the little text beside a video, and a line that a bar cuts.
        let searches: [(&[usize], Rect, i32, i32); 5] = [
            (&[Y], down, 2, rows),
            (&[X], across, 2, rows),
            (&[Y], down, 12, rows.min(strips::THIN_ROWS)),
            (&[X], across, 12, rows),
            (&[Y, X], all, 1, rows),
        ];
        let mut put_off = Vec::new();
        let count = if reach == Reach::Plain { 2 } else { searches.len() };
        for (axes, shifts, parts, rows) in searches.into_iter().take(count) {
            let shifts = shifts.intersect(allowed);
            let repeats_straight = axes.len() > 1 && shifts.len(X).min(shifts.len(Y)) == 1;
            if shifts.area() <= 1
                || repeats_straight
                || (axes.len() > 1 && reach == Reach::Straight)
            {
                continue;
            }
            let proposals = self.propose(axes, shifts, parts, rows).await?;
            if proposals.iter().all(|proposal| proposal.hits < FEW_HITS) {
                put_off.push(proposals);
                continue;
            }
            self.examine(&proposals, allowed).await?;
            if self.is_settled() {
                return Ok(());
            }
        }
        if reach == Reach::Plain {
            self.found.fitting.clear();
            return Ok(());
        }
        for proposals in put_off {
            if !self.is_settled() {
                self.examine(&proposals, allowed).await?;
            }
        }
        Ok(())
    }

    /// Whether no wider search could find better. A narrow sideways overlap can be just a column
    /// of identical entries, which fits whichever rows the frames show.
    fn is_settled(&self) -> bool {
        let width = self.pair.changes.viewport.len(X) * CELL;
        self.found.clear_leader().is_some_and(|leader| 3 * leader.shift[X].abs() <= 2 * width)
    }

    async fn propose(
        &mut self,
        axes: &[usize],
        shifts: Rect,
        parts: i32,
        rows: i32,
    ) -> Result<Vec<strips::Proposal>, Error> {
        let Pair { first, second, changes } = self.pair;
        let strips: Vec<_> = tracing::info_span!("choose strips").in_scope(|| {
            let chosen: Vec<_> = axes
                .iter()
                .flat_map(|&axis| strips::choose(second, changes, axis, parts, rows))
                .collect();
            let describe =
                |&rect| strips::describe(first.searched(), second.searched(), rect, shifts);
            chosen.par_iter().with_min_len(32).filter_map(describe).collect()
        });
        let hits = self.kernels.propose(&strips).await?;
        Ok(strips::tally(first.searched(), &strips, &hits))
    }

    /// Verifies proposals until the rest have too few hits to rival the leader.
    async fn examine(
        &mut self,
        proposals: &[strips::Proposal],
        allowed: Rect,
    ) -> Result<(), Error> {
        let mut left = MOST_CANDIDATES;
        while left > 0 {
            let leader = self.found.clear_leader();
            let least_hits = leader
                .and_then(|leader| {
                    Some((leader, proposals.iter().find(|p| p.shift == leader.shift)?))
                })
                // A leader with conflicts can lose to a much smaller overlap without any.
                .map_or(0.0, |(leader, found)| found.hits * 0.2 / (1.0 + leader.doubt / 4.0));
            // The first alone is usually enough.
            let count = if left == MOST_CANDIDATES { 1 } else { BATCH.min(left) };
            let mut shifts: Vec<Shift> = Vec::new();
            for proposal in proposals.iter().filter(|proposal| proposal.hits >= least_hits) {
                let mut known = self.found.fitting.iter().map(|fit| &fit.shift).chain(&shifts);
                if !self.tried.contains(&proposal.shift)
                    && !known.any(|&s| is_near(s, proposal.shift))
                {
                    shifts.push(proposal.shift);
                    if shifts.len() == count {
                        break;
                    }
                }
            }
            if shifts.is_empty() {
                break;
            }
            left -= shifts.len();
            self.tried.extend(&shifts);
            let residuals = self.kernels.verify(&shifts).await?;
            shifts
                .iter()
                .zip(&residuals)
                .for_each(|(&shift, grid)| self.found.repeats.record(shift, grid));
            let pair = &self.pair;
            let weighed: Vec<_> = tracing::info_span!("weigh").in_scope(|| {
                let weigh = |(&shift, cells)| Evidence::weigh(pair, shift, cells, &|_, _| false);
                shifts.par_iter().zip(&residuals).map(weigh).collect()
            });
            for evidence in weighed {
                self.admit(evidence, allowed).await?;
            }
        }
        Ok(())
    }

    async fn admit(&mut self, mut evidence: Evidence, allowed: Rect) -> Result<(), Error> {
        /// Below this roughness no neighbouring shift can be better.
        const SETTLED: f32 = 0.06;
        let promising =
            evidence.fits() || evidence.support > evidence.doubt.max(AMPLE_SUPPORT / 3.0) * 0.7;
        let outclassed = self
            .found
            .fitting
            .first()
            .is_some_and(|leader| leader.score() > evidence.score() + 4.0);
        if promising && !outclassed && (evidence.roughness > SETTLED || !evidence.fits()) {
            let refined = refine::refine(&self.pair, &mut self.kernels, &evidence, allowed).await?;
            if refined.distorted {
                self.found.is_distorted = true;
                return Ok(());
            }
            evidence = refined.evidence;
        }
        if evidence.roughness <= 2.0 * SETTLED && evidence.support > 0.5 * evidence.doubt {
            self.found.likenesses.push((evidence.shift, evidence.support));
        }
        if evidence.fits() {
            self.found.fitting.push(evidence);
            self.found.fitting.sort_by(|a, b| b.score().total_cmp(&a.score()));
        } else if 2.0 * evidence.support >= evidence.needed {
            self.found.near_misses.push(evidence);
        }
        Ok(())
    }

    pub(super) fn decide(self) -> Verdict {
        self.found.judge(&self.pair)
    }
}
