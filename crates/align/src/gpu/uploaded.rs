use twinpass_gpu_core::{Buffer, Gpu, Job};

use crate::Error;
use crate::geometry::Point;
use crate::packed::Packed;

/// The luma of a pair of frames on the device.
pub(crate) struct Uploaded {
    pub(super) gpu: Gpu,
    pub(super) job: Job,
    pub(super) sizes: [Point; 2],
    pub(super) luma: [Buffer<u8>; 2],
}

impl Uploaded {
    pub(crate) fn new(gpu: &Gpu, frames: [&Packed; 2]) -> Result<Self, Error> {
        let _span = tracing::info_span!("upload").entered();
        let mut job = gpu.job();
        let luma = [job.upload_slice(&frames[0].bytes)?, job.upload_slice(&frames[1].bytes)?];
        Ok(Self { gpu: gpu.clone(), job, sizes: frames.map(|frame| frame.size), luma })
    }
}
