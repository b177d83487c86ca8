//! The rule-based matcher's two kernels.

use rayon::prelude::*;

use super::features::Features;
use crate::Error;
pub(crate) use crate::backend::Backend;
use crate::cpu::propose::{Hits, Strip, propose};
use crate::cpu::verify::{Residual, verify};
use crate::geometry::{Grid, Shift};

pub(crate) struct Kernels<'a>(pub(crate) &'a Features, pub(crate) &'a Features);

impl Kernels<'_> {
    pub(crate) async fn propose(&mut self, strips: &[Strip]) -> Result<Vec<Hits>, Error> {
        Ok(propose(self.0.searched(), self.1.searched(), strips))
    }

    pub(crate) async fn verify(&mut self, shifts: &[Shift]) -> Result<Vec<Grid<Residual>>, Error> {
        Ok(shifts.par_iter().map(|&shift| verify(&self.0.edges, &self.1.edges, shift)).collect())
    }
}
