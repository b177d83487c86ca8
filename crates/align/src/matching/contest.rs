//! Weighs the shifts that strips propose against one another.
//!
//! Straight scrolls are tried first, since their search is a thousandth of the full one.

use rayon::prelude::*;

use super::changes::Changes;
use super::evidence::Evidence;
use super::kernels::Kernels;
use super::{Pair, Reach, refine, strips};
use crate::geometry::{Rect, Shift, X, Y, add, sub};
use crate::{Direction, Error, MAX_FRAME_SIDE, Options};

/// Shifts that one search may have verified, and how many go at a time.
const MOST_CANDIDATES: usize = 32;
const BATCH: usize = 16;
/// A search with fewer hits than this for any shift is verified only if the others find nothing.
const FEW_HITS: f32 = 4.0;
/// The lead in [`Evidence::score`] that settles a contest: about twice the support.
const WINNING_LEAD: f32 = 0.7;
/// Support that a pointer or an icon cannot give, nor a chance repeat in a wider search outdo.
const AMPLE_SUPPORT: f32 = 60.0;

/// The shifts that have been weighed for one pair.
pub(super) struct Contest<'a> {
    pair: Pair<'a>,
    kernels: Kernels<'a>,
    tried: Vec<Shift>,
    /// Best first.
    fitting: Vec<Evidence>,
    distorted: bool,
    /// The support of each shift that matches closely in part, whether or not it fits.
    likenesses: Vec<(Shift, f32)>,
}

impl<'a> Contest<'a> {
    pub(super) fn new(pair: Pair<'a>, kernels: Kernels<'a>) -> Self {
        Self {
            pair,
            kernels,
            tried: Vec::new(),
            fitting: Vec::new(),
            distorted: false,
            likenesses: Vec::new(),
        }
    }

    pub(super) async fn run(&mut self, options: &Options, reach: Reach) -> Result<(), Error> {
        let far = MAX_FRAME_SIDE as i32;
        let all = Rect { min: [-far; 2], max: [far; 2] };
        let allowed = match options.direction {
            Direction::Auto => all,
            Direction::Vertical => all.with_range(X, 0..1),
            Direction::Horizontal => all.with_range(Y, 0..1),
            Direction::Rightwards => all.with_range(X, 0..far),
            Direction::Leftwards => all.with_range(X, -far..1),
        };
        let searches: [(&[usize], Rect, i32); 3] = [
            (&[Y], all.with_range(X, 0..1), 2),
            (&[X], all.with_range(Y, 0..1), 2),
            (&[Y, X], all, 1),
        ];
        let mut put_off = Vec::new();
        for (axes, shifts, parts) in searches {
            let shifts = shifts.intersect(allowed);
            let repeats_straight = axes.len() > 1 && shifts.len(X).min(shifts.len(Y)) == 1;
            if shifts.area() <= 1
                || repeats_straight
                || (axes.len() > 1 && reach == Reach::Straight)
            {
                continue;
            }
            let proposals = self.propose(axes, shifts, parts, options.window_rows as i32).await?;
            if proposals.iter().all(|proposal| proposal.hits < FEW_HITS) {
                put_off.push(proposals);
                continue;
            }
            self.examine(&proposals, allowed).await?;
            if self.has_clear_leader() {
                return Ok(());
            }
        }
        for proposals in put_off {
            if !self.has_clear_leader() {
                self.examine(&proposals, allowed).await?;
            }
        }
        Ok(())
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
            let leader = self.fitting.first().filter(|_| self.has_clear_leader());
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
                let mut known = self.fitting.iter().map(|fit| &fit.shift).chain(&shifts);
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
        let outclassed =
            self.fitting.first().is_some_and(|leader| leader.score() > evidence.score() + 4.0);
        if promising && !outclassed && (evidence.roughness > SETTLED || !evidence.fits()) {
            let refined = refine::refine(&self.pair, &mut self.kernels, &evidence, allowed).await?;
            if refined.distorted {
                self.distorted = true;
                return Ok(());
            }
            evidence = refined.evidence;
        }
        if evidence.roughness <= 2.0 * SETTLED && evidence.support > 0.5 * evidence.doubt {
            self.likenesses.push((evidence.shift, evidence.support));
        }
        if evidence.fits() {
            self.fitting.push(evidence);
            self.fitting.sort_by(|a, b| b.score().total_cmp(&a.score()));
        }
        Ok(())
    }

    fn has_clear_leader(&self) -> bool {
        self.fitting.first().is_some_and(|leader| {
            !leader.is_contestable
                && leader.support >= AMPLE_SUPPORT
                && leader.doubt <= 0.1 * leader.support
        })
    }

    /// The winner, or `None` where nothing scrolled, and the confidence.
    pub(super) fn decide(
        mut self,
        [first, second]: [usize; 2],
        padding: Shift,
    ) -> Result<(Option<Evidence>, f32), Error> {
        // Where rows are alike, a match with an excused difference may be the wrong row.
        let contester = |fit: &Evidence| {
            let repeats = |&&(shift, support): &&(Shift, f32)| {
                support > 2.0 * fit.support && !is_near(shift, fit.shift)
            };
            self.likenesses
                .iter()
                .find(repeats)
                .filter(|_| fit.is_contestable)
                .map(|&(shift, _)| shift)
        };
        let sound =
            self.fitting.iter().filter(|fit| !fit.is_contestable && fit.needed * 3.0 < fit.support);
        let sound = sound.map(|fit| fit.support).fold(0.0, f32::max);
        self.fitting.retain(|fit| fit.support > sound || contester(fit).is_none());
        // A scrap that happens to be clean does not contest a large overlap with a blemish.
        let most = self.fitting.iter().map(|fit| fit.support).fold(0.0, f32::max);
        self.fitting.retain(|fit| fit.support >= (most / 5.0).min(AMPLE_SUPPORT));
        if most < AMPLE_SUPPORT && self.pair.changes.is_still() {
            let Changes { changed, fixed, .. } = self.pair.changes;
            return Ok((None, 1.0 - changed / (changed + fixed).max(1.0)));
        }
        let ambiguous = |shifts: [Shift; 2]| Error::Ambiguous {
            first,
            second,
            shifts: shifts.map(|shift| add(shift, padding)),
        };
        let mut fitting = self.fitting.into_iter();
        let Some(best) = fitting.next() else {
            return Err(if self.distorted {
                Error::Distorted { first, second }
            } else {
                Error::NoOverlap { first, second }
            });
        };
        if let Some(other) = contester(&best) {
            return Err(ambiguous([best.shift, other]));
        }
        let mut margin = (best.support / best.needed).ln();
        // Where the best needs few excuses, a rival with a third of its support is no tie.
        let least = if best.needed * 4.0 < best.support { best.support / 3.0 } else { 0.0 };
        if let Some(rival) =
            fitting.find(|rival| rival.support > least && !is_near(rival.shift, best.shift))
        {
            let lead = best.score() - rival.score();
            if lead < WINNING_LEAD {
                return Err(ambiguous([best.shift, rival.shift]));
            }
            margin = margin.min(lead - WINNING_LEAD);
        }
        Ok((Some(best), 1.0 - 0.5 * (-margin).exp()))
    }
}

/// Whether two shifts are the same match, give or take the blur of an edge.
fn is_near(a: Shift, b: Shift) -> bool {
    sub(a, b).iter().all(|distance| distance.abs() <= 2)
}
