//! Picks the winner among the shifts that were weighed, or says why there is none.

use super::Pair;
use super::changes::Changes;
use super::conflicts::POINTER_CELLS;
use super::evidence::Evidence;
use super::repeats::Repeats;
use super::{misprints, rims, thumb};
use crate::geometry::{Rect, Shift, X, Y, is_near, main_axis};

/// Support that a pointer or an icon cannot give, nor a chance repeat in a wider search outdo.
pub(super) const AMPLE_SUPPORT: f32 = 60.0;
/// The lead in score that settles a contest: about twice the support.
const WINNING_LEAD: f32 = 0.7;
/// Unique support that the digits of two different rows seldom give by chance.
const TELLING: f32 = 5.0;
/// The most that unique support adds to a score.
const UNIQUE_BONUS: f32 = 1.8;
/// What a shift loses by going against a scrollbar. It is not ruled out, since a thumb moves back
/// when a page grows.
const AGAINST_THUMB: f32 = 1.0;

/// What a shift loses for each cell that differs next to a bar, beyond those of a pointer, and at most.
const RIM_COST: f32 = 0.15;
const RIM_SLACK: f32 = 5.0;
const MOST_RIM_COST: f32 = 0.9;

/// What the searches found for one pair.
#[derive(Default)]
pub(super) struct Findings {
    /// Best first.
    pub(super) fitting: Vec<Evidence>,
    /// Shifts that have at least half the support that they need.
    pub(super) near_misses: Vec<Evidence>,
    /// The support of each shift that matches closely in part, whether or not it fits.
    pub(super) likenesses: Vec<(Shift, f32)>,
    pub(super) repeats: Repeats,
    pub(super) is_distorted: bool,
    /// The way that a scrollbar's thumb moved along each axis.
    thumbs: [i32; 2],
}

pub(super) enum Verdict {
    Scrolled { evidence: Evidence, confidence: f32 },
    Still { confidence: f32 },
    Ambiguous([Shift; 2]),
    Distorted,
    NoOverlap,
}

/// A shift, judged in the light of all the others.
struct Entrant {
    evidence: Evidence,
    score: f32,
    is_against_thumb: bool,
    /// A likeness that shows that this shift may lay one row on another like it.
    contester: Option<Shift>,
}

impl Entrant {
    /// Whether something wider than a pointer moved straight up or down, as the only line of an
    /// otherwise blank page does.
    fn is_moved_line(&self) -> bool {
        let Evidence { shift, supporting, is_contestable, doubt, .. } = &self.evidence;
        let cells = supporting.iter().filter(|&(_, weight)| weight > 0.0).map(|(cell, _)| cell);
        shift[X] == 0
            && (!is_contestable || *doubt == 0.0)
            && Rect::around(cells).len(X) > 2 * POINTER_CELLS[X]
    }
}

impl Findings {
    pub(super) fn new(pair: &Pair<'_>) -> Self {
        Self { thumbs: [X, Y].map(|axis| thumb::direction(pair, axis)), ..Self::default() }
    }

    /// The best shift so far, if it has ample support and nothing against it.
    pub(super) fn clear_leader(&self) -> Option<&Evidence> {
        self.fitting.first().filter(|leader| {
            !leader.is_contestable
                && leader.support >= AMPLE_SUPPORT
                && leader.doubt <= 0.1 * leader.support
                && !self.is_against_thumb(leader.shift)
        })
    }

    fn is_against_thumb(&self, shift: Shift) -> bool {
        self.thumbs[main_axis(shift)] * shift[main_axis(shift)] < 0
    }

    pub(super) fn judge(mut self, pair: &Pair<'_>) -> Verdict {
        let [mut fitting, near_misses] = [&mut self.fitting, &mut self.near_misses]
            .map(std::mem::take)
            .map(|all| all.into_iter().map(|one| self.enter(one)).collect::<Vec<_>>());
        // Only an ample overlap is believed over a scrollbar.
        fitting.retain(|fit| !fit.is_against_thumb || fit.evidence.support >= AMPLE_SUPPORT);
        if fitting.len() > 1 {
            // A bar's shadow differs at every shift, so only the excess counts.
            let rims: Vec<_> =
                fitting.iter().map(|fit| rims::conflict(pair, fit.evidence.shift)).collect();
            let least = rims.iter().copied().fold(f32::MAX, f32::min);
            for (fit, rim) in fitting.iter_mut().zip(rims) {
                fit.score -= (RIM_COST * (rim - least - RIM_SLACK)).clamp(0.0, MOST_RIM_COST);
            }
        }
        fitting.sort_by(|a, b| b.score.total_cmp(&a.score));

        let most_support = |of: &mut dyn Iterator<Item = &Entrant>| {
            of.map(|entrant| entrant.evidence.support).fold(0.0, f32::max)
        };
        let sound = most_support(&mut fitting.iter().filter(|fit| {
            fit.contester.is_none() && fit.evidence.needed * 3.0 < fit.evidence.support
        }));
        fitting.retain(|fit| fit.evidence.support > sound || fit.contester.is_none());
        // A scrap that happens to be clean does not contest a large overlap with a blemish.
        let most = most_support(&mut fitting.iter());
        let plausible = most_support(&mut fitting.iter().filter(|fit| !fit.is_against_thumb));
        fitting.retain(|fit| {
            let larger = if fit.is_against_thumb { most } else { plausible };
            fit.evidence.support >= (larger / 5.0).min(AMPLE_SUPPORT)
        });
        let has_scrolled = most >= AMPLE_SUPPORT
            || self.thumbs != [0; 2]
            || fitting.iter().any(Entrant::is_moved_line);
        if !has_scrolled && pair.changes.is_still() {
            let Changes { changed, fixed, .. } = pair.changes;
            return Verdict::Still { confidence: 1.0 - changed / (changed + fixed).max(1.0) };
        }

        let mut fitting = fitting.into_iter();
        let Some(Entrant { evidence: best, score, contester, is_against_thumb }) = fitting.next()
        else {
            // Rows that match exactly in part were not rotated.
            let is_distorted = self.is_distorted && self.likenesses.is_empty();
            return if is_distorted { Verdict::Distorted } else { Verdict::NoOverlap };
        };
        let stronger = near_misses.iter().find(|miss| {
            miss.score > score
                && miss.contester.is_none()
                && (is_against_thumb || !miss.is_against_thumb)
                && !is_near(miss.evidence.shift, best.shift)
        });
        if let Some(other) = contester.or(stronger.map(|miss| miss.evidence.shift)) {
            return Verdict::Ambiguous([best.shift, other]);
        }
        let mut margin = (best.support / best.needed).ln();
        // Where the best needs few excuses, a rival with a third of its support is no tie.
        let is_sound = best.needed * 4.0 < best.support && !is_against_thumb;
        let least = if is_sound { best.support / 3.0 } else { 0.0 };
        let is_rival = |other: &Entrant| {
            other.evidence.support > least && !is_near(other.evidence.shift, best.shift)
        };
        if let Some(rival) = fitting.find(is_rival) {
            if score - rival.score < WINNING_LEAD {
                return Verdict::Ambiguous([best.shift, rival.evidence.shift]);
            }
            margin = margin.min(score - rival.score - WINNING_LEAD);
        }
        // This comes last, so that a pointer taken for a glyph cannot hand the pair to a rival.
        if misprints::are_present(pair, &best) {
            return Verdict::NoOverlap;
        }
        Verdict::Scrolled { evidence: best, confidence: 1.0 - 0.5 * (-margin).exp() }
    }

    fn enter(&self, evidence: Evidence) -> Entrant {
        let Evidence { shift, support, needed, .. } = evidence;
        // A video pins a row as well as a word that comes only once.
        let unique =
            self.repeats.unique_support(&evidence) + if evidence.has_video { TELLING } else { 0.0 };
        let is_proven = shift.contains(&0) && unique >= TELLING.max(2.0 + needed / 15.0);
        let is_generic = unique < 0.6 * TELLING && support < 0.7 * AMPLE_SUPPORT + 2.0 * needed;
        let contester = self
            .likenesses
            .iter()
            .find(|&&(other, likeness)| likeness > 2.0 * support && !is_near(other, shift))
            .filter(|_| is_generic || (evidence.is_contestable && !is_proven))
            .map(|&(other, _)| other);
        let is_against_thumb = self.is_against_thumb(shift);
        let against = if is_against_thumb { AGAINST_THUMB } else { 0.0 };
        let score = evidence.score() + UNIQUE_BONUS * unique / (unique + TELLING) - against;
        Entrant { evidence, score, is_against_thumb, contester }
    }
}
