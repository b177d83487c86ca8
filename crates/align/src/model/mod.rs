//! Explains every cell of a pair under one shift, and scores that explanation.

pub(crate) mod cells;
pub(crate) mod evidence;
pub(crate) mod explain;
mod pixels;
pub(crate) mod regions;
pub(crate) mod scene;
mod score;
mod thumb;
#[rustfmt::skip]
mod weights;

use self::evidence::{Evidence, Voter};
use self::explain::{Compared, Explanation};
use self::scene::Scene;
use crate::geometry::{X, Y};
use crate::link::Forecast;

/// The odds of a step like the last one against another. Alone they fall short of an answer, so they
/// never decide an exact tie. By hand.
const HABIT: f32 = 5.0;

/// A shift, and what speaks for and against it.
pub(crate) struct Hypothesis {
    pub(crate) explanation: Explanation,
    pub(crate) evidence: Evidence,
    /// The log of its odds against "no overlap".
    pub(crate) score: f32,
}

impl Hypothesis {
    pub(crate) fn new(scene: &Scene<'_>, compared: Compared<'_>, votes: &[Voter]) -> Self {
        let _span = tracing::info_span!("explain").entered();
        let explanation = Explanation::new(scene, compared);
        let evidence = Evidence::new(scene, compared, &explanation, votes);
        let score = if compared.shift == [0, 0] { &weights::STILL } else { &weights::MOVED };
        let found = scene.offset(compared.shift);
        let is_near = |Forecast { offset, radius }| {
            [X, Y].into_iter().all(|axis| (found[axis] as f32 - offset[axis]).abs() <= radius + 0.5)
        };
        let mut score = score.apply(&evidence);
        if let Some(forecast) = scene.hints.forecast.filter(|&forecast| is_near(forecast)) {
            // The odds of a shift grow as the range that it is drawn from narrows.
            score += (scene.sizes()[1][Y] as f32 / (forecast.radius + 0.5)).max(1.0).ln();
        }
        if scene.hints.stride.is_some_and(|stride| !is_near(stride)) {
            score -= HABIT.ln();
        }
        Self { explanation, evidence, score }
    }
}
