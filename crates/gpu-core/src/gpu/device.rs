use std::fmt;
use std::sync::Arc;

use super::Tier;
use super::kernel::KernelCache;
use super::pool::Pools;
use crate::Error;

/// A device and its queue, with the pipelines and the reusable memory that were built on them.
///
/// Clones share everything, so make one for a device and hand it to every kernel crate. It leaves
/// the device's error handler and its device-lost callback alone.
#[derive(Clone)]
pub struct Gpu(pub(super) Arc<Shared>);

pub(super) struct Shared {
    device: wgpu::Device,
    queue: wgpu::Queue,
    info: wgpu::AdapterInfo,
    limits: wgpu::Limits,
    features: wgpu::Features,
    matrices: Vec<wgpu::CooperativeMatrixProperties>,
    pub(super) kernels: KernelCache,
    pub(super) pools: Pools,
    #[cfg(not(target_family = "wasm"))]
    pub(super) profile: super::timing::Profile,
    #[cfg(target_family = "wasm")]
    pub(super) late_errors: super::faults::LateErrors,
}

impl Gpu {
    /// Borrows the caller's device.
    pub fn new(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        Self::build(device, queue, Vec::new())
    }

    /// Like [`Gpu::new`], and lets kernels use cooperative matrices if the device has that
    /// feature: only the adapter knows which shapes are supported.
    pub fn with_adapter(adapter: &wgpu::Adapter, device: wgpu::Device, queue: wgpu::Queue) -> Self {
        let enabled = device.features().contains(wgpu::Features::EXPERIMENTAL_COOPERATIVE_MATRIX);
        let matrices = if enabled { adapter.cooperative_matrix_properties() } else { Vec::new() };
        Self::build(device, queue, matrices)
    }

    #[cfg_attr(target_family = "wasm", allow(clippy::arc_with_non_send_sync))]
    fn build(
        device: wgpu::Device,
        queue: wgpu::Queue,
        matrices: Vec<wgpu::CooperativeMatrixProperties>,
    ) -> Self {
        Self(Arc::new(Shared {
            info: device.adapter_info(),
            limits: device.limits(),
            features: device.features(),
            device,
            queue,
            matrices,
            kernels: Default::default(),
            pools: Default::default(),
            #[cfg(not(target_family = "wasm"))]
            profile: Default::default(),
            #[cfg(target_family = "wasm")]
            late_errors: Default::default(),
        }))
    }

    /// The device.
    pub fn device(&self) -> &wgpu::Device {
        &self.0.device
    }

    /// The queue.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.0.queue
    }

    /// The adapter's name, kind and driver.
    pub fn info(&self) -> &wgpu::AdapterInfo {
        &self.0.info
    }

    /// The device's limits.
    pub fn limits(&self) -> &wgpu::Limits {
        &self.0.limits
    }

    /// Whether shaders of this tier run on the device.
    pub fn has(&self, tier: Tier) -> bool {
        match tier {
            Tier::F16 => self.0.features.contains(wgpu::Features::SHADER_F16),
            Tier::Subgroups => self.0.features.contains(wgpu::Features::SUBGROUP),
            Tier::CooperativeMatrix => !self.0.matrices.is_empty(),
            _ => false,
        }
    }

    /// The cooperative matrix shapes that shaders may use.
    pub fn cooperative_matrices(&self) -> &[wgpu::CooperativeMatrixProperties] {
        &self.0.matrices
    }

    /// The size in bytes of the largest buffer that can be bound whole as storage.
    pub fn max_binding_bytes(&self) -> u64 {
        self.limits().max_storage_buffer_binding_size.min(self.limits().max_buffer_size) / 16 * 16
    }

    /// Fails with [`Error::LimitExceeded`] if `what` needs more than the named limit allows.
    pub fn check_limit(
        what: &'static str,
        limit: &'static str,
        needed: u64,
        allowed: u64,
    ) -> Result<(), Error> {
        if needed > allowed {
            return Err(Error::LimitExceeded { what, limit, needed, allowed });
        }
        Ok(())
    }
}

/// A `Gpu` equals its clones. Comparing devices would not do: those of different instances can be equal.
impl PartialEq for Gpu {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Gpu").field(&self.info().name).finish()
    }
}
