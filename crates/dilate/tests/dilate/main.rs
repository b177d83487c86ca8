//! Ties the scalar reference, the twin and every form of the GPU pass together.

mod blur;
#[cfg(feature = "gpu")]
mod blurrer;
#[cfg(feature = "gpu")]
mod buffers;
mod cases;
#[cfg(feature = "gpu")]
mod engines;
mod errors;
#[cfg(feature = "gpu")]
mod export;
mod extras;
#[cfg(feature = "gpu")]
mod faults;
#[cfg(feature = "files")]
mod files;
mod mask;
#[cfg(feature = "files")]
mod pictures;
mod reference;
mod rules;
#[cfg(feature = "gpu")]
mod textures;
mod twin;
