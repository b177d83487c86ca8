use std::sync::OnceLock;

use crate::{Error, Gpu, Request, block_on};

/// Set this variable to let GPU tests pass without running where there is no adapter.
const WAIVER: &str = "TWINPASS_SKIP_GPU_TESTS";

/// The storage binding size of [`tiny_gpu`].
pub const TINY_BINDING_BYTES: u64 = 64 << 10;

/// A device of the test's own. Panics without an adapter, unless that is waived.
#[allow(unsafe_code)]
pub fn open(change: impl FnOnce(&mut Request)) -> Option<Gpu> {
    // SAFETY: no test makes a shader with cooperative matrices directly on the device.
    let mut request = unsafe { Request::default().with_cooperative_matrices() };
    change(&mut request);
    match block_on(request.open()) {
        Ok(gpu) => Some(gpu),
        Err(Error::NoAdapter(_)) if std::env::var_os(WAIVER).is_some() => None,
        Err(error) => panic!("{error}; set {WAIVER}=1 to skip the GPU tests"),
    }
}

/// The process's shared device: WebGPU's default limits and every optional feature it has.
pub fn gpu() -> Option<&'static Gpu> {
    static GPU: OnceLock<Option<Gpu>> = OnceLock::new();
    GPU.get_or_init(|| open(|_| ())).as_ref()
}

/// A shared device with no optional feature.
pub fn plain_gpu() -> Option<&'static Gpu> {
    static GPU: OnceLock<Option<Gpu>> = OnceLock::new();
    GPU.get_or_init(|| open(|request| request.features = wgpu::Features::empty())).as_ref()
}

/// [`gpu`] and [`plain_gpu`]: the optional features on and off.
pub fn gpus() -> impl Iterator<Item = &'static Gpu> {
    gpu().into_iter().chain(plain_gpu())
}

/// A shared device whose buffers hold [`TINY_BINDING_BYTES`] at most, which forces bands.
pub fn tiny_gpu() -> Option<&'static Gpu> {
    static GPU: OnceLock<Option<Gpu>> = OnceLock::new();
    GPU.get_or_init(|| limited_gpu(TINY_BINDING_BYTES)).as_ref()
}

/// A device of the test's own whose buffers hold `bytes` at most.
pub fn limited_gpu(bytes: u64) -> Option<Gpu> {
    open(|request| {
        request.limits.max_storage_buffer_binding_size = bytes;
        request.limits.max_uniform_buffer_binding_size = bytes.min(64 << 10);
        request.limits.max_buffer_size = bytes;
    })
}
