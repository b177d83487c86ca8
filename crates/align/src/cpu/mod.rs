//! The CPU twins of the shaders of the same names.

pub(crate) mod colour;
pub(crate) mod propose;
pub(crate) mod simd;
pub(crate) mod strip;
mod strip_sums;
pub(crate) mod verify;
