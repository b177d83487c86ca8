//! Finds the shift between two frames, or the reason that there is none.
//!
//! Strips of the second frame propose shifts, and each shift is verified over its whole overlap.
//! Straight scrolls are tried first, since their search is a thousandth of the full one.

pub(crate) mod changes;
mod conflicts;
pub(crate) mod evidence;
pub(crate) mod features;
pub(crate) mod kernels;
mod refine;
pub(crate) mod strips;

use rayon::prelude::*;
use twinpass_gpu_core::Plane;

use self::changes::Changes;
use self::evidence::Evidence;
use self::features::Features;
use self::kernels::{Backend, Kernels};
use crate::frame::View;
use crate::geometry::{Rect, Shift, X, Y, add, sub};
use crate::{Direction, Error, MAX_FRAME_SIDE, Options, Sample};

/// Shifts that one search may have verified, and how many go at a time.
const MOST_CANDIDATES: usize = 32;
const BATCH: usize = 16;
/// A search with fewer hits than this for any shift is verified only if the others find nothing.
const FEW_HITS: f32 = 4.0;
/// The lead in [`Evidence::score`] that settles a contest: about twice the support.
const WINNING_LEAD: f32 = 0.7;
/// Support that a pointer or an icon cannot give, nor a chance repeat in a wider search outdo.
const AMPLE_SUPPORT: f32 = 60.0;

/// Where the second frame of a pair lies.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Match {
    /// The position of the second frame's top-left pixel in the first, in x.
    pub x: i32,
    /// The same in y: positive where the page scrolled down.
    pub y: i32,
    /// From 0.5, for a match that only just passed, to 1. It ranks matches and is no probability.
    pub confidence: f32,
}

/// Finds where `second` lies on `first`, on the CPU.
///
/// Fails with [`Error::NoOverlap`], [`Error::Ambiguous`] or [`Error::Distorted`] rather than guess.
pub fn match_pair<T: Sample>(
    first: Plane<'_, [T; 4]>,
    second: Plane<'_, [T; 4]>,
    options: &Options,
) -> Result<Match, Error> {
    Backend::Cpu.block_on(match_planes(&Backend::Cpu, first, second, options))
}

pub(crate) async fn match_planes<T: Sample>(
    backend: &Backend,
    first: Plane<'_, [T; 4]>,
    second: Plane<'_, [T; 4]>,
    options: &Options,
) -> Result<Match, Error> {
    options.validate()?;
    let features = |plane, index| Features::new(View::of_plane(plane)?, options, index);
    let (first, second) = rayon::join(|| features(first, 0), || features(second, 1));
    let link = link(backend, [&first?, &second?], [0, 1], options, Reach::Anywhere).await?;
    Ok(Match { x: link.offset[X], y: link.offset[Y], confidence: link.confidence })
}

/// Two frames' features and what changed between them.
pub(crate) struct Pair<'a> {
    pub(crate) first: &'a Features,
    pub(crate) second: &'a Features,
    pub(crate) changes: &'a Changes,
}

/// A matched pair.
#[derive(Debug)]
pub(crate) struct Link {
    /// The shift between the frames, where `evidence` has that between their features.
    pub(crate) offset: Shift,
    pub(crate) confidence: f32,
    pub(crate) changes: Changes,
    /// Absent where nothing scrolled.
    pub(crate) evidence: Option<Evidence>,
}

/// Which shifts to consider.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reach {
    Anywhere,
    /// Only straight scrolls, which are quick to rule out.
    Straight,
    /// This offset between the frames, which is taken as true.
    Known(Shift),
}

pub(crate) async fn link(
    backend: &Backend,
    [first, second]: [&Features; 2],
    indices: [usize; 2],
    options: &Options,
    reach: Reach,
) -> Result<Link, Error> {
    let mut kernels = backend.load(first, second)?;
    let changes = Changes::new(first, second, kernels.verify(&[[0, 0]]).await?.remove(0));
    let pair = Pair { first, second, changes: &changes };
    // Transparent padding moves the features within their frames.
    let padding = sub(first.origin, second.origin);
    let (evidence, confidence) = if let Reach::Known(offset) = reach {
        let shift = sub(offset, padding);
        let residuals = kernels.verify(&[shift]).await?;
        (
            (shift != [0, 0]).then(|| Evidence::weigh(&pair, shift, &residuals[0], &|_, _| false)),
            1.0,
        )
    } else if changes.is_identical()
        && (changes.fixed > 0.0 || first.edges.size == second.edges.size)
    {
        (None, 1.0)
    } else {
        let mut contest =
            Contest { pair, kernels, tried: Vec::new(), fitting: Vec::new(), distorted: false };
        contest.run(options, reach).await?;
        contest.decide(indices, padding)?
    };
    let offset = add(evidence.as_ref().map_or([0, 0], |evidence| evidence.shift), padding);
    Ok(Link { offset, confidence, changes, evidence })
}

/// The shifts that have been weighed for one pair.
struct Contest<'a> {
    pair: Pair<'a>,
    kernels: Kernels<'a>,
    tried: Vec<Shift>,
    /// Best first.
    fitting: Vec<Evidence>,
    distorted: bool,
}

impl Contest<'_> {
    async fn run(&mut self, options: &Options, reach: Reach) -> Result<(), Error> {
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
                if std::env::var_os("ALIGN_DEBUG").is_some() {
                    eprintln!("  distorted {:?}", evidence.shift);
                }
                return Ok(());
            }
            evidence = refined.evidence;
        }
        if evidence.support > 3.0 && std::env::var_os("ALIGN_DEBUG").is_some() {
            eprintln!(
                "  {:?} S {:.1} need {:.1} doubt {:.1} rough {:.3} score {:.2} {} {:?} {}",
                evidence.shift,
                evidence.support,
                evidence.needed,
                evidence.doubt,
                evidence.roughness,
                evidence.score(),
                if evidence.fits() { "FIT" } else { "" },
                [self.pair.changes.viewport.min, self.pair.changes.viewport.max],
                evidence.notes
            );
        }
        if evidence.fits() {
            self.fitting.push(evidence);
            self.fitting.sort_by(|a, b| b.score().total_cmp(&a.score()));
        }
        Ok(())
    }

    fn has_clear_leader(&self) -> bool {
        self.fitting.first().is_some_and(|leader| {
            leader.support >= AMPLE_SUPPORT && leader.doubt <= 0.1 * leader.support
        })
    }

    fn decide(
        mut self,
        [first, second]: [usize; 2],
        padding: Shift,
    ) -> Result<(Option<Evidence>, f32), Error> {
        // A scrap that happens to be clean does not contest a large overlap with a blemish.
        let most = self.fitting.iter().map(|fit| fit.support).fold(0.0, f32::max);
        self.fitting.retain(|fit| fit.support >= (most / 5.0).min(AMPLE_SUPPORT));
        if most < AMPLE_SUPPORT && self.pair.changes.is_still() {
            let Changes { changed, fixed, .. } = self.pair.changes;
            return Ok((None, 1.0 - changed / (changed + fixed).max(1.0)));
        }
        let mut fitting = self.fitting.into_iter();
        let Some(best) = fitting.next() else {
            return Err(if self.distorted {
                Error::Distorted { first, second }
            } else {
                Error::NoOverlap { first, second }
            });
        };
        let mut margin = (best.support / best.needed).ln();
        if let Some(rival) = fitting.find(|rival| !is_near(rival.shift, best.shift)) {
            let lead = best.score() - rival.score();
            if lead < WINNING_LEAD {
                let shifts = [best.shift, rival.shift].map(|shift| add(shift, padding));
                return Err(Error::Ambiguous { first, second, shifts });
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
