use std::sync::Arc;

use bytemuck::Pod;

use super::pool::Lease;
use super::wait::Landing;
use super::{Buffer, Gpu, Image};
use crate::Error;

/// Work from host memory to host memory: uploads, dispatches and downloads, on reused buffers.
///
/// A job may be submitted many times. To overlap transfers with compute, submit a band, start on
/// the next, and read the first one's [`Download`](super::Download) afterwards.
#[derive(Debug)]
pub struct Job {
    pub(super) gpu: Gpu,
    encoder: Option<wgpu::CommandEncoder>,
    /// Keeps dropped buffers from other jobs until the commands that use them are submitted.
    leases: Vec<Arc<Lease>>,
    pub(super) uploads: Vec<wgpu::Buffer>,
    pub(super) downloads: Vec<Landing>,
}

impl Gpu {
    /// Starts a job.
    pub fn job(&self) -> Job {
        Job {
            gpu: self.clone(),
            encoder: None,
            leases: Vec::new(),
            uploads: Vec::new(),
            downloads: Vec::new(),
        }
    }
}

impl Job {
    /// The encoder of the next submission.
    pub fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.encoder
            .get_or_insert_with(|| self.gpu.device().create_command_encoder(&Default::default()))
    }

    /// A reused storage buffer, for this job only. Its contents start undefined, and last from
    /// one submission to the next.
    pub fn buffer<T: Pod>(&mut self, len: usize) -> Result<Buffer<T>, Error> {
        let buffer = Buffer::leased(&self.gpu, &self.gpu.0.pools.job, len)?;
        self.leases.extend(buffer.lease.clone());
        Ok(buffer)
    }

    /// An image in a [`Job::buffer`], with the stride of [`Image::padded_stride`].
    pub fn image<T: Pod>(&mut self, width: u32, height: u32) -> Result<Image<T>, Error> {
        Image::allocate(width, height, |len| self.buffer(len))
    }

    /// Submits what has been recorded, without waiting.
    pub fn submit(&mut self) -> Result<(), Error> {
        let Self { gpu, encoder, leases, uploads, downloads } = self;
        let commands = gpu.checked(|| encoder.take().map(wgpu::CommandEncoder::finish))?;
        let submission = gpu.checked(|| gpu.queue().submit(commands))?;
        leases.retain(|lease| Arc::strong_count(lease) > 1);
        gpu.checked(|| {
            uploads.drain(..).for_each(|staging| gpu.recycle_upload(staging));
            downloads.drain(..).for_each(|landing| landing.map(submission.clone()));
        })
    }

    /// Submits what has been recorded, and waits until the device has done it.
    pub async fn finish(mut self) -> Result<(), Error> {
        // Unlike `on_submitted_work_done`, a mapping fails on a lost device.
        let fence =
            self.download_with(1, |encoder, staging| encoder.clear_buffer(staging, 0, None))?;
        self.submit()?;
        fence.read(|_: &[u32]| ()).await
    }
}
