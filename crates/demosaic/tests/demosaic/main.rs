//! The tests of `twinpass-demosaic`, in one binary.

mod classic;
mod development;
#[cfg(feature = "gpu")]
mod device;
#[cfg(feature = "raw")]
mod files;
mod formats;
mod hot_pixels;
mod inputs;
mod learned;
mod methods;
mod noise;
mod reference;
mod saturation;
mod support;
mod warp;
