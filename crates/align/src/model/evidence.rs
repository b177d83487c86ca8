//! Sums up an explanation in the numbers that the score is fitted on.

use super::explain::{Compared, Explanation, Fit, Rest, rows};
use super::regions::{self, Context, REGION_INPUTS};
use super::scene::Scene;
use crate::features::{quantile, sample};
use crate::geometry::{Point, Rect, X, Y, main_axis};
use crate::link::CELL;
use crate::tuning::{ENOUGH, FLAT, LEVEL, STRAY};

pub(crate) const SUMMARY_INPUTS: usize = 28;

/// A cell of the second frame whose patch proposed a shift.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Voter {
    pub(crate) cell: Point,
    /// 1 for a patch that occurs once, and less for one with copies.
    pub(crate) weight: f32,
    /// Whether the patch is a whole row of cells.
    pub(crate) is_wide: bool,
    /// Whether it does not also fit at the shift's *echo*: the other shift that most of its voters fit.
    pub(crate) is_own: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Evidence {
    /// Of the whole overlap.
    pub(crate) summary: [f32; SUMMARY_INPUTS],
    /// Of each group of neighbouring conflicts.
    pub(crate) regions: Vec<[f32; REGION_INPUTS]>,
    /// The votes of the matching cells.
    pub(crate) support: f32,
    /// Counts of cells.
    pub(crate) matches: f32,
    /// The matches that have no noise.
    pub(crate) exact: f32,
    pub(crate) conflicts: f32,
}

impl Evidence {
    pub(crate) fn new(
        scene: &Scene<'_>,
        compared: Compared<'_>,
        explanation: &Explanation,
        votes: &[Voter],
    ) -> Self {
        let Explanation { shift, noise, ref fits, ref rests, viewport } = *explanation;
        let (along, across) = (main_axis(shift), 1 - main_axis(shift));
        let supporting = votes.iter().filter(|vote| fits.get(vote.cell) == Fit::Match);
        let whole_rows: f32 = supporting.clone().filter(|v| v.is_wide).map(|v| v.weight).sum();
        let support: f32 = supporting.clone().map(|vote| vote.weight).sum();
        let unique = supporting.clone().filter(|vote| vote.weight == 1.0).count() as f32;
        let own = supporting.clone().filter(|vote| vote.is_own).count() as f32;
        let mut inexact = 0f32;

        let shared = viewport.intersect(viewport.moved(shift.map(|v| -v / CELL)));
        let shared = shared.intersect(fits.rect);
        let (mut matches, mut exact, mut conflicts, mut excused) = (0f32, 0f32, 0f32, 0f32);
        let mut span = Rect { min: [i32::MAX; 2], max: [i32::MIN; 2] };
        for ((at, fit), cell) in rows(fits).zip(&compared.shifted.values) {
            let differs = (cell.scatters[2] != 0) | (cell.sums[0] != cell.sums[1]);
            inexact += f32::from(differs & matches!(fit, Fit::Match | Fit::Agrees));
            match fit {
                Fit::Match => {
                    matches += 1.0;
                    exact += f32::from(cell.residual() < 1.0);
                    span.min = [X, Y].map(|axis| span.min[axis].min(at[axis]));
                    span.max = [X, Y].map(|axis| span.max[axis].max(at[axis] + 1));
                }
                Fit::Conflict => conflicts += 1.0,
                _ => {}
            }
        }
        let span = if matches > 0.0 { span } else { Rect::default() };
        // Both frames have print here, and only one's being fixed accounts for the difference.
        for at in span.intersect(shared).points().filter(|&at| fits[at] == Fit::Excused) {
            excused += compared.shifted[at].sharpness();
        }
        let (mut changed, mut changed_within) = (0u32, 0u32);
        for (at, &rest) in rows(&rests[1]) {
            changed += u32::from(rest == Rest::Changed);
            changed_within +=
                u32::from((rest == Rest::Changed) & span.range(across).contains(&at[across]));
        }

        let thumb = thumb_verdict(scene, explanation);
        let ratio = |part: f32, whole: f32| (part / whole.max(1.0)).min(1.0);
        let summary = [
            support / (support + ENOUGH as f32),
            support.ln_1p(),
            f32::ln_1p(matches),
            ratio(changed_within as f32, changed as f32),
            ratio(span.len(along) as f32, shared.len(along) as f32),
            ratio(matches, matches + conflicts),
            ratio(exact, matches),
            noise.ln_1p(),
            f32::from(shift[X] != 0),
            f32::from(shift[X] != 0 && shift[Y] != 0),
            f32::from(thumb == Some(ThumbVerdict::Fits)),
            f32::from(thumb == Some(ThumbVerdict::OtherDistance)),
            f32::from(thumb == Some(ThumbVerdict::OtherWay)),
            f32::ln_1p(excused / (support + 1.0)),
            ratio(shared.area() as f32, viewport.area() as f32),
            stirred(compared).sqrt(),
            (changed as f32).ln_1p(),
            (span.len(along) as f32).ln_1p(),
            f32::ln_1p(conflicts),
            f32::ln_1p(exact / (1.0 + conflicts)),
            f32::from(conflicts == 0.0),
            unique / (unique + ENOUGH as f32),
            own / (own + ENOUGH as f32),
            ratio(own, supporting.count() as f32),
            1.0 / (1.0 + inexact + conflicts),
            f32::from(scene.sizes()[0] != scene.sizes()[1]),
            own.ln_1p(),
            whole_rows / (whole_rows + ENOUGH as f32),
        ];
        let context = Context { span, shared, support, matches };
        let regions = regions::describe(scene, compared, explanation, &context);
        Self { summary, regions, support, matches, exact, conflicts }
    }

    /// Whether more rare detail matches than chance accounts for.
    pub(crate) fn is_supported(&self) -> bool {
        self.support > ENOUGH as f32
    }
}

/// The share of cells whose brightness changed unlike the rest: all that shows of soft content.
fn stirred(compared: Compared<'_>) -> f32 {
    let steps = || sample(&compared.shifted.values).map(|cell| cell.step().clamp(-LEVEL, LEVEL));
    let median = quantile(steps(), 0.5);
    let count = steps().filter(|step| (step - median).powi(2) > FLAT).count();
    count as f32 / steps().count().max(1) as f32
}

#[derive(PartialEq)]
enum ThumbVerdict {
    Fits,
    OtherDistance,
    OtherWay,
}

fn thumb_verdict(scene: &Scene<'_>, explanation: &Explanation) -> Option<ThumbVerdict> {
    let shift = explanation.shift[Y];
    let thumb = scene.thumb(explanation.shift)?;
    if shift.signum() != thumb.travel().signum() {
        return Some(ThumbVerdict::OtherWay);
    }
    // The viewport that the thumb stands for may include the bars, or not.
    let heights = [explanation.viewport.len(Y) * CELL, scene.sizes()[1][Y]];
    let [low, high] = heights.map(|height| thumb.viewports().abs() * height as f32);
    let margin = STRAY * high + 2.0 * CELL as f32;
    Some(match (low - margin..=high + margin).contains(&(shift.abs() as f32)) {
        true => ThumbVerdict::Fits,
        false => ThumbVerdict::OtherDistance,
    })
}
