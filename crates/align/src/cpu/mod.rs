//! The CPU twins of the shaders of the same names.

pub(crate) mod colour;
pub(crate) mod compare;
pub(crate) mod search;
pub(crate) mod simd;
pub(crate) mod strip;
pub(crate) mod strip_pack;
mod strip_sums;
