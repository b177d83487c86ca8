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
use crate::geometry::{Shift, Y};
use crate::tuning::{DOWNWARDS, HABIT};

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
        let fits = if compared.shift == [0, 0] { weights::STILL } else { weights::MOVED };
        let score = score::mean(fits, &evidence) + prior(scene, compared.shift);
        Self { explanation, evidence, score }
    }
}

/// The log of how much likelier a shift is for what was known before the frames were compared.
fn prior(scene: &Scene<'_>, shift: Shift) -> f32 {
    let (hints, offset) = (scene.hints, scene.offset(shift));
    let is_open = [-1, 1].into_iter().all(|by| scene.allows([0, by]));
    match (hints.forecast, hints.stride) {
        // The odds of a shift grow as the range that it is drawn from narrows.
        (Some(forecast), _) if forecast.holds(offset) => {
            (scene.sizes()[1][Y] as f32 / (forecast.radius + 0.5)).max(1.0).ln()
        }
        (None, Some(stride)) => HABIT.ln() * if stride.holds(offset) { 0.5 } else { -0.5 },
        (None, None) if is_open && !hints.is_unordered && shift[Y] != 0 => {
            (2.0 * if shift[Y] > 0 { DOWNWARDS } else { 1.0 - DOWNWARDS }).ln()
        }
        _ => 0.0,
    }
}
