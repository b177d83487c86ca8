//! The passes on a wgpu device.

mod bands;
mod blur;
mod buffers;
mod device;
mod fragment;
mod grid;
mod params;
mod pass;
mod run;
mod textures;

use twinpass_gpu_core::Gpu;

pub use self::blur::Blurrer;
pub use self::buffers::BufferExtras;
use self::device::Device;
pub use self::textures::{TextureExtras, ViewExtras};
use crate::Error;

/// Dilates on a device, over textures, buffers or host memory.
///
/// A pipeline is compiled on the first call that needs it, and kept. There is one for each
/// combination of rule, radius, sky fill, formats and outputs in use; sizes, the thresholds' values,
/// jitter and matrices can change freely. To compile ahead of the first frame, record a call and
/// drop the encoder.
#[derive(Debug)]
pub struct Dilator {
    device: Device,
}

impl Dilator {
    /// A dilator on this device.
    pub fn new(gpu: &Gpu) -> Result<Self, Error> {
        Ok(Self { device: Device::new(gpu) })
    }
}
