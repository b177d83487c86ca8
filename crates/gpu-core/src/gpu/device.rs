use std::fmt;
use std::sync::Arc;

use parking_lot::Mutex;

use super::Tier;
use super::compile::Programs;
use super::pool::Pools;
use crate::{Axis, Demand, Error};

/// A device and its queue, with the pipelines and the reusable memory that were built on them.
///
/// Clones share everything, so make one for a device and hand it to every kernel crate. It leaves
/// the device's error handler and its device-lost callback alone.
#[derive(Clone)]
pub struct Gpu(pub(super) Arc<Shared>, Checks);

#[derive(Clone, Copy, PartialEq)]
enum Checks {
    All,
    BoundsOnly,
}

pub(super) struct Shared {
    device: wgpu::Device,
    queue: wgpu::Queue,
    info: wgpu::AdapterInfo,
    limits: wgpu::Limits,
    features: wgpu::Features,
    matrices: Vec<wgpu::CooperativeMatrixProperties>,
    /// With all checks, and unchecked.
    pub(super) programs: [Mutex<Programs>; 2],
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
        let shared = Shared {
            info: device.adapter_info(),
            limits: device.limits(),
            features: device.features(),
            device,
            queue,
            matrices,
            programs: Default::default(),
            pools: Default::default(),
            #[cfg(not(target_family = "wasm"))]
            profile: Default::default(),
            #[cfg(target_family = "wasm")]
            late_errors: Default::default(),
        };
        Self(Arc::new(shared), Checks::All)
    }

    /// A handle to the same device and pools, whose shaders are compiled without naga's loop
    /// counters, which make looped stencils 2.5 times slower, and without zeroing workgroup
    /// memory. They may use cooperative matrices. Ordinary indices are still bounds-checked.
    ///
    /// # Safety
    /// Every shader that the handle or a clone of it compiles, with every input that it is given,
    /// must end each loop, write workgroup memory before it reads it, and keep its cooperative
    /// loads and stores in bounds. So keep the handle and its kernels private.
    #[allow(unsafe_code)]
    #[must_use]
    pub unsafe fn unchecked(&self) -> Self {
        Self(self.0.clone(), Checks::BoundsOnly)
    }

    pub(super) fn is_unchecked(&self) -> bool {
        self.1 == Checks::BoundsOnly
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
        Demand::new(what, limit, needed, allowed).check()
    }

    /// What binding a buffer of `bytes` needs of the device, for a [`Planner`](crate::Planner).
    pub fn binding_demand(&self, what: &'static str, bytes: u64) -> Demand {
        Demand::new(what, "max_storage_buffer_binding_size", bytes, self.max_binding_bytes())
    }

    /// What a dispatch over `size` pixels, a `tile` to each workgroup, needs of the device.
    pub fn dispatch_demands(
        &self,
        what: &'static str,
        size: [u32; 2],
        tile: [u32; 2],
    ) -> [Demand; 2] {
        let allowed = self.limits().max_compute_workgroups_per_dimension.into();
        [Axis::X, Axis::Y].map(|axis| {
            let groups = size[axis as usize].div_ceil(tile[axis as usize].max(1)).into();
            Demand::new(what, "max_compute_workgroups_per_dimension", groups, allowed).along(axis)
        })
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
