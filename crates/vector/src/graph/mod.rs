//! A picture as a graph of surfaces, the same for both backends.
//!
//! A filtered layer, a backdrop or a pattern is a scene within the scene, and an ordinary paint to the scene around it.
//! For each view, [`plan`] finds the surfaces that show, turns each one's filter into steps, and narrows every step to
//! the pixels that are needed of it. A backend runs the steps, innermost surface first.

mod blur;
mod builder;
mod check;
mod color;
mod extent;
mod light;
mod lower;
mod noise;
pub(crate) mod plan;
mod raster;
pub(crate) mod sampler;
mod step;

pub(crate) use self::blur::Resample;
pub(crate) use self::check::check;
pub(crate) use self::color::{Curve, STEP_SLACK};
pub(crate) use self::extent::Extent;
pub(crate) use self::light::{CONE_SOFTNESS, Lighting};
pub(crate) use self::lower::lower;
pub(crate) use self::noise::{LATTICE, Lattice, Turbulence};
pub(crate) use self::raster::Raster;
pub(crate) use self::step::{Composite, Convolve, Op, Step, extended};
#[cfg(feature = "gpu")]
pub(crate) use self::step::{View, last_readers};
