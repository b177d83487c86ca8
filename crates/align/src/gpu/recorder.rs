//! Where commands go: into a job of our own, or into the caller's encoder.

use twinpass_gpu_core::{Buffer, Error, Gpu, Job, wgpu};

pub(super) enum Recorder<'a> {
    Job(&'a mut Job),
    Encoder(&'a Gpu, &'a mut wgpu::CommandEncoder),
}

impl Recorder<'_> {
    pub(super) fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        match self {
            Self::Job(job) => job.encoder(),
            Self::Encoder(_, encoder) => encoder,
        }
    }

    /// Reused memory whose contents start undefined and outlast [`Recorder::flush`].
    pub(super) fn buffer<T: bytemuck::Pod>(&mut self, len: usize) -> Result<Buffer<T>, Error> {
        match self {
            Self::Job(job) => job.buffer(len),
            Self::Encoder(gpu, _) => gpu.scratch(len),
        }
    }

    pub(super) fn upload(&mut self, bytes: &[u8]) -> Result<Buffer<u8>, Error> {
        match self {
            Self::Job(job) => job.upload_slice(bytes),
            Self::Encoder(gpu, _) => gpu.buffer_from(bytes),
        }
    }

    /// Submits what is recorded, unless that is the caller's to do.
    pub(super) fn flush(&mut self) -> Result<(), Error> {
        match self {
            Self::Job(job) => job.submit(),
            Self::Encoder(..) => Ok(()),
        }
    }
}
