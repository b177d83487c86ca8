//! Buffers kept for reuse. Fresh staging memory is 8 to 18 times slower than reused.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use wgpu::BufferUsages as Usages;

use super::Gpu;
use crate::Error;

/// Idle bytes and buffers that one pool keeps. Beyond either, the longest idle are freed.
const MAX_IDLE_BYTES: u64 = 1 << 30;
const MAX_IDLE_BUFFERS: usize = 256;

/// What every buffer that a kernel reads or writes can be used for.
pub(super) const STORAGE: Usages = Usages::STORAGE.union(Usages::COPY_SRC).union(Usages::COPY_DST);

#[derive(Debug)]
pub(super) struct Pool {
    label: &'static str,
    usage: Usages,
    idle: Mutex<VecDeque<wgpu::Buffer>>,
}

pub(super) struct Pools {
    /// Lent to encoders that may be submitted at any later time, so never shared with `job`.
    pub(super) scratch: Arc<Pool>,
    pub(super) job: Arc<Pool>,
    /// Idle buffers here are mapped.
    pub(super) upload: Arc<Pool>,
    pub(super) download: Arc<Pool>,
}

impl Default for Pools {
    #[cfg_attr(target_family = "wasm", allow(clippy::arc_with_non_send_sync))]
    fn default() -> Self {
        let pool = |label, usage| Arc::new(Pool { label, usage, idle: Mutex::default() });
        Self {
            scratch: pool("twinpass scratch", STORAGE),
            job: pool("twinpass job", STORAGE),
            upload: pool("twinpass upload", Usages::MAP_WRITE | Usages::COPY_SRC),
            download: pool("twinpass download", Usages::MAP_READ | Usages::COPY_DST),
        }
    }
}

impl Pool {
    /// A buffer of at least `bytes`, and of not much more.
    pub(super) fn take(&self, gpu: &Gpu, bytes: u64) -> Result<wgpu::Buffer, Error> {
        let largest = gpu.limits().max_buffer_size / 4 * 4;
        Gpu::check_limit(self.label, "max_buffer_size", bytes, largest)?;
        // Eight sizes to an octave, so that slightly different jobs share buffers.
        let size =
            bytes.max(1).next_multiple_of((bytes.next_power_of_two() / 16).max(256)).min(largest);
        let reused = {
            let mut idle = self.idle.lock();
            let fits = idle
                .iter()
                .enumerate()
                .rev()
                .filter(|(_, buffer)| (size..=2 * size).contains(&buffer.size()));
            let best = fits.min_by_key(|(_, buffer)| buffer.size()).map(|(index, _)| index);
            best.and_then(|index| idle.remove(index))
        };
        let mapped = self.usage.contains(Usages::MAP_WRITE);
        reused.map_or_else(|| gpu.allocate(self.label, size, self.usage, mapped), Ok)
    }

    pub(super) fn put(&self, buffer: wgpu::Buffer) {
        let mut idle = self.idle.lock();
        idle.push_back(buffer);
        while idle.len() > MAX_IDLE_BUFFERS
            || idle.iter().map(wgpu::Buffer::size).sum::<u64>() > MAX_IDLE_BYTES
        {
            idle.pop_front();
        }
    }
}

/// Returns a buffer to its pool when dropped.
#[derive(Debug)]
pub(super) struct Lease {
    pub(super) buffer: wgpu::Buffer,
    pub(super) pool: Weak<Pool>,
}

impl Drop for Lease {
    fn drop(&mut self) {
        if let Some(pool) = self.pool.upgrade() {
            pool.put(self.buffer.clone());
        }
    }
}

impl Gpu {
    /// Bytes of scratch that are kept for later `encode` calls.
    pub fn scratch_bytes(&self) -> u64 {
        self.0.pools.scratch.idle.lock().iter().map(wgpu::Buffer::size).sum()
    }

    /// Bytes kept for later calls: scratch, the buffers of finished jobs, and staging.
    pub fn pooled_bytes(&self) -> u64 {
        self.pools().map(|pool| pool.idle.lock().iter().map(wgpu::Buffer::size).sum::<u64>()).sum()
    }

    /// Frees the memory that is kept for later calls.
    pub fn trim(&self) {
        self.pools().for_each(|pool| pool.idle.lock().clear());
    }

    fn pools(&self) -> impl Iterator<Item = &Arc<Pool>> {
        let Pools { scratch, job, upload, download } = &self.0.pools;
        [scratch, job, upload, download].into_iter()
    }

    pub(super) fn allocate(
        &self,
        label: &'static str,
        size: u64,
        usage: Usages,
        mapped_at_creation: bool,
    ) -> Result<wgpu::Buffer, Error> {
        Self::check_limit(label, "max_buffer_size", size, self.limits().max_buffer_size)?;
        let descriptor =
            wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation };
        self.checked(|| self.device().create_buffer(&descriptor))
    }
}
