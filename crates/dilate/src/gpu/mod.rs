//! The pass on a wgpu device.

mod bands;
mod buffers;
mod fragment;
mod grid;
mod params;
mod run;
mod stand_ins;
mod textures;

use std::sync::{Mutex, PoisonError};

use bytemuck::bytes_of;
use twinpass_gpu_core::{Buffer, Gpu};

pub use self::buffers::BufferExtras;
use self::params::{Params, slot};
use self::stand_ins::StandIns;
pub use self::textures::TextureExtras;
use crate::Error;

/// Dilates on a device, over textures, buffers or host memory.
///
/// A pipeline is compiled on the first call that needs it, and kept. There is one for each
/// combination of rule, radius, sky fill, formats and features in use; sizes, thresholds, jitter
/// and matrices can change freely. To compile ahead of the first frame, record a call and drop the
/// encoder.
#[derive(Debug)]
pub struct Dilator {
    gpu: Gpu,
    stand_ins: StandIns,
    pipelines: fragment::Pipelines,
    last_uniform: Mutex<Option<(Params, Buffer<Params>)>>,
}

impl Dilator {
    /// A dilator on this device.
    #[allow(unsafe_code)]
    pub fn new(gpu: &Gpu) -> Result<Self, Error> {
        // SAFETY: the handle stays private. This crate's shaders end their loops on any input and
        // write workgroup memory before they read it.
        let gpu = &unsafe { gpu.unchecked() };
        Ok(Self {
            gpu: gpu.clone(),
            stand_ins: StandIns::new(gpu)?,
            pipelines: Default::default(),
            last_uniform: Mutex::default(),
        })
    }

    /// Uniforms are never written again, so a call with the last one's values can share it. Making
    /// one is half the cost of recording.
    fn uniform(&self, params: Params) -> Result<Buffer<Params>, Error> {
        let mut last = self.last_uniform.lock().unwrap_or_else(PoisonError::into_inner);
        match &*last {
            Some((values, uniform)) if bytes_of(values) == bytes_of(&params) => Ok(uniform.clone()),
            _ => Ok(last.insert((params, self.gpu.uniform(&params)?)).1.clone()),
        }
    }
}

/// wgpu would report this only when the caller finishes the encoder.
fn check_aliasing<T: PartialEq>(
    mut resources: impl Iterator<Item = (u32, T)> + Clone,
) -> Result<(), Error> {
    while let Some((first, resource)) = resources.next() {
        for (second, other) in resources.clone() {
            if resource == other && !(slot::is_input(first) && slot::is_input(second)) {
                return Err(Error::Aliased(slot::name(first), slot::name(second)));
            }
        }
    }
    Ok(())
}
