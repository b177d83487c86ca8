//! The sensor noise model.

pub(crate) mod estimate;
mod probes;

use crate::error::require;
use crate::{Error, Mosaic};

/// A sensor's noise: a sample `v`, scaled so that black is 0 and white is 1, has the variance
/// `shot * v + read`. These are the two numbers of a DNG's `NoiseProfile` and of Android's
/// `SENSOR_NOISE_PROFILE`. The default is no noise.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Noise {
    /// The variance that each unit of signal adds: 1 over the electrons collected at white.
    pub shot: f32,
    /// The variance at black.
    pub read: f32,
    /// For a mosaic whose black level is not known: the sample value that `v` is counted from, on
    /// the same scale. It is taken off before interpolation and put back afterwards. The default is 0.
    pub pedestal: f32,
}

impl Noise {
    /// A clean frame.
    pub const NONE: Self = Self::new(0.0, 0.0);

    /// Noise of variance `shot * v + read`.
    pub const fn new(shot: f32, read: f32) -> Self {
        Self { shot, read, pedestal: 0.0 }
    }

    /// Estimates a frame's noise from its flattest parts, on the CPU. A large frame is sampled, so
    /// this takes a few milliseconds at any size.
    ///
    /// The result is exactly [`Noise::NONE`] if the noise is too faint to matter, if the frame has
    /// no flat parts, or if it is under about 42×42. If the mosaic's black level is 0 and the noise
    /// starts to grow from well above that, the result has a [`pedestal`](Self::pedestal).
    ///
    /// # Errors
    /// If the mosaic's size or levels are invalid.
    pub fn estimate(mosaic: &Mosaic<'_>) -> Result<Self, Error> {
        mosaic.sensor.validate()?;
        Ok(estimate::estimate(mosaic, f32::INFINITY))
    }

    pub(crate) fn balanced(self, gains: [f32; 3]) -> Result<Variance, Error> {
        let in_range = (0.0..=1e6).contains(&self.shot) && (0.0..=1e6).contains(&self.read);
        require(in_range, "the noise", self, "two numbers from 0 to 1e6")?;
        require((0.0..1e6).contains(&self.pedestal), "the pedestal", self.pedestal, "0 to 1e6")?;
        Ok(Variance { shot: gains.map(|g| self.shot * g), read: gains.map(|g| self.read * g * g) })
    }
}

/// The noise after white balance: a sample `m` of colour `c` has the variance
/// `shot[c] * max(m, 0) + read[c]`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Variance {
    pub(crate) shot: [f32; 3],
    pub(crate) read: [f32; 3],
}

impl Variance {
    /// Subnormal numbers count as zero, as they do on most GPUs.
    pub(crate) fn is_zero(&self) -> bool {
        self.shot.iter().chain(&self.read).all(|&term| term < f32::MIN_POSITIVE)
    }
}
