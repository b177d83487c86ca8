//! Explains every cell of a pair under one shift, and scores that explanation.

pub(crate) mod cells;
pub(crate) mod evidence;
pub(crate) mod explain;
pub(crate) mod regions;
pub(crate) mod scene;
mod score;
mod thumb;
#[rustfmt::skip]
mod weights;

use self::evidence::Evidence;
use self::explain::{Compared, Explanation};
use self::scene::Scene;
use crate::geometry::{Point, X, Y};
use crate::link::Forecast;

/// A shift, and what speaks for and against it.
pub(crate) struct Hypothesis {
    pub(crate) explanation: Explanation,
    pub(crate) evidence: Evidence,
    /// The log of its odds against "no overlap".
    pub(crate) score: f32,
}

impl Hypothesis {
    pub(crate) fn new(scene: &Scene<'_>, compared: Compared<'_>, votes: &[(Point, f32)]) -> Self {
        let _span = tracing::info_span!("explain").entered();
        let explanation = Explanation::new(scene, compared);
        let evidence = Evidence::new(scene, compared, &explanation, votes);
        let score = if compared.shift == [0, 0] { &weights::STILL } else { &weights::MOVED };
        let favour = |Forecast { offset, radius }| {
            let found = scene.offset(compared.shift);
            let is_near = |axis: usize| (found[axis] as f32 - offset[axis]).abs() <= radius + 0.5;
            // The odds of a shift grow as the range that it is drawn from narrows.
            let narrowing = scene.sizes()[1][Y] as f32 / (radius + 0.5);
            if is_near(X) && is_near(Y) { narrowing.max(1.0).ln() } else { 0.0 }
        };
        let score = score.apply(&evidence) + scene.hints.forecast.map_or(0.0, favour);
        Self { explanation, evidence, score }
    }
}
