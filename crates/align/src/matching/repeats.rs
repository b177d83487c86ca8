//! Tells the support that only one shift has from what every row of a table would give.

use super::evidence::Evidence;
use crate::cpu::verify::Residual;
use crate::geometry::{Grid, Shift, is_near};

/// The steps of the ratio of difference to energy.
const STEPS: f32 = 255.0;

/// How well each of the first frame's cells matched at each shift that was verified.
#[derive(Default)]
pub(super) struct Repeats {
    /// 0 where a cell is blank or has nothing in common, so that cells outside a grid do not match.
    likenesses: Vec<(Shift, Grid<u8>)>,
}

impl Repeats {
    pub(super) fn record(&mut self, shift: Shift, residuals: &Grid<Residual>) {
        let likeness = |&Residual { difference, energy }: &Residual| {
            (STEPS * f32::from(energy.saturating_sub(difference)) / f32::from(energy.max(1))) as u8
        };
        let values = residuals.values.iter().map(likeness).collect();
        self.likenesses.push((shift, Grid { rect: residuals.rect, values }));
    }

    /// The support of the cells that match at no other shift.
    pub(super) fn unique_support(&self, evidence: &Evidence) -> f32 {
        let least = (STEPS * (1.0 - evidence.matching_ratio())) as u8;
        let others = self.likenesses.iter().filter(|(shift, _)| !is_near(*shift, evidence.shift));
        let others: Vec<_> = others.map(|(_, grid)| grid).collect();
        let cells = evidence.supporting.iter().filter(|&(_, weight)| weight > 0.0);
        let unique = cells.filter(|&(cell, _)| others.iter().all(|grid| grid.get(cell) < least));
        unique.map(|(_, weight)| weight).sum()
    }
}
