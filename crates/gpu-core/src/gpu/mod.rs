mod buffer;
mod device;
mod download;
mod faults;
mod job;
mod kernel;
mod pool;
mod request;
#[cfg(not(target_family = "wasm"))]
mod timing;
mod upload;
mod wait;

pub use buffer::{Buffer, Image};
pub use device::Gpu;
pub use download::Download;
pub use job::Job;
pub use kernel::{Binding, Dispatch, Kernel};
pub use request::Request;
pub use twinpass_shaders::{Overrides, Shader, Tier};
#[cfg(not(target_family = "wasm"))]
pub use wait::block_on;

/// Locks a mutex whose contents stay valid even if a holder panicked.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
