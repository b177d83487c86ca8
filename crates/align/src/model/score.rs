//! The fitted score: the log of a hypothesis's odds against "no overlap".
//!
//! The summary earns a credit, and each region of conflicts has a cost that is never negative:
//! `score = credit - weight * ln(1 + sum of costs)`. So no conflict helps a shift, and one bad
//! region can outweigh any support. `training/align/fit.py` fits the weights, several
//! times over, and the fits' scores are averaged.

use super::evidence::{Evidence, SUMMARY_INPUTS};
use super::regions::REGION_INPUTS;

/// A linear function, plus a hidden layer of rectified units.
pub(super) struct Network<const INPUTS: usize> {
    pub(super) linear: Unit<INPUTS>,
    /// Each unit, and its weight in the output.
    pub(super) hidden: &'static [(Unit<INPUTS>, f32)],
}

/// A weight for each input, and a bias.
pub(super) struct Unit<const INPUTS: usize>(pub(super) [f32; INPUTS], pub(super) f32);

impl<const INPUTS: usize> Unit<INPUTS> {
    fn apply(&self, inputs: &[f32; INPUTS]) -> f32 {
        self.0.iter().zip(inputs).fold(self.1, |sum, (weight, input)| sum + weight * input)
    }
}

impl<const INPUTS: usize> Network<INPUTS> {
    fn apply(&self, inputs: &[f32; INPUTS]) -> f32 {
        let hidden = self.hidden.iter().map(|(unit, weight)| weight * unit.apply(inputs).max(0.0));
        self.linear.apply(inputs) + hidden.sum::<f32>()
    }
}

pub(super) struct Score {
    pub(super) credit: Network<SUMMARY_INPUTS>,
    /// Gives the log of a region's cost.
    pub(super) cost: Network<REGION_INPUTS>,
    pub(super) weight: f32,
}

impl Score {
    fn apply(&self, evidence: &Evidence) -> f32 {
        let costs = evidence.regions.iter().map(|region| f64::from(self.cost.apply(region)).exp());
        self.credit.apply(&evidence.summary) - self.weight * costs.sum::<f64>().ln_1p() as f32
    }
}

pub(super) fn mean(fits: &[Score], evidence: &Evidence) -> f32 {
    fits.iter().map(|fit| fit.apply(evidence)).sum::<f32>() / fits.len() as f32
}
