//! The host side of the GPU kernels.

mod classic;
mod encode;
mod frame;
mod learned;
mod pipeline;
mod program;
mod regions;
mod resample;
mod resident;
mod run;
mod schedule;

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use twinpass_gpu_core::{Buffer, Gpu};

use self::pipeline::Loaded;
use self::regions::Memory;
pub use self::resident::MosaicBuffer;
use self::schedule::{Request, Schedule};
use crate::cfa::Layout;
use crate::{Error, Method};

/// Interpolates and develops mosaics on a GPU.
///
/// It compiles each combination of method and formats when that is first used, and keeps it. One
/// can be shared between threads.
///
/// ```
/// use twinpass_demosaic::{Cfa, Demosaicer, Gpu, MosaicBuffer, Options};
///
/// let gpu = Gpu::request()?; // or Gpu::new(device, queue)
/// let demosaicer = Demosaicer::new(&gpu)?;
/// let mosaic = MosaicBuffer::new(&gpu.image::<u16>(64, 48)?, Cfa::RGGB);
/// let picture = gpu.image::<[u8; 4]>(64, 48)?;
///
/// let mut encoder = gpu.device().create_command_encoder(&Default::default());
/// demosaicer.encode(&mut encoder, &mosaic, &picture, &Options::default())?;
/// gpu.queue().submit([encoder.finish()]);
/// # Ok::<(), twinpass_demosaic::Error>(())
/// ```
#[derive(Debug)]
pub struct Demosaicer {
    gpu: Gpu,
    no_gain_map: Buffer<[f32; 4]>,
    /// By method, layout and whether the frame is noisy.
    programs: Mutex<HashMap<(Method, Layout, bool), Arc<Loaded>>>,
}

impl Demosaicer {
    /// Prepares to work on `gpu`.
    ///
    /// # Errors
    /// If the device is lost or out of memory.
    #[allow(unsafe_code)]
    pub fn new(gpu: &Gpu) -> Result<Self, Error> {
        // SAFETY: the handle stays private. This crate's shaders end their loops on any input and
        // write workgroup memory before they read it. Their matrix loads and stores address whole
        // tiles of buffers and arrays whose sizes are fixed beside them.
        let gpu = &unsafe { gpu.unchecked() };
        Ok(Self { gpu: gpu.clone(), no_gain_map: gpu.buffer(1)?, programs: Mutex::default() })
    }

    #[cfg_attr(target_family = "wasm", allow(clippy::arc_with_non_send_sync))]
    fn schedule(&self, request: Request, memory: Memory<'_>) -> Result<Schedule<'_>, Error> {
        let plan = &request.plan;
        let key @ (method, layout, noisy) =
            (plan.method, plan.sensor.cfa.layout, !plan.noise.is_zero());
        let mut programs = self.programs.lock();
        let loaded = match programs.get(&key) {
            Some(loaded) => loaded.clone(),
            None => {
                let program = program::program(&self.gpu, method, layout, noisy);
                let loaded = Arc::new(Loaded::new(&self.gpu, program)?);
                programs.entry(key).or_insert(loaded).clone()
            }
        };
        drop(programs);
        Schedule::new(&self.gpu, request, loaded, &self.no_gain_map, memory)
    }
}
