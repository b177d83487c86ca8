//! The tests of `twinpass-demosaic`, in one binary.

mod classic;
mod development;
#[cfg(feature = "gpu")]
mod device;
mod formats;
mod inputs;
mod learned;
mod methods;
mod noise;
mod reference;
mod support;
