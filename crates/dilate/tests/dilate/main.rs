//! Ties the scalar reference, the twin and every form of the GPU pass together.

#[cfg(feature = "gpu")]
mod buffers;
mod cases;
mod errors;
#[cfg(feature = "gpu")]
mod export;
mod extras;
#[cfg(feature = "gpu")]
mod faults;
mod reference;
mod rules;
#[cfg(feature = "gpu")]
mod textures;
mod twin;
