mod buffer;
mod compile;
mod device;
mod download;
mod faults;
mod interface;
mod job;
mod kernel;
mod pool;
mod request;
mod resource;
mod rows;
mod runner;
#[cfg(not(target_family = "wasm"))]
mod timing;
mod upload;
mod wait;

pub use buffer::{Buffer, Image};
pub use device::Gpu;
pub use download::Download;
pub use job::Job;
pub use kernel::{Binding, Dispatch, Kernel, Slot};
pub use request::Request;
pub use resource::{Accepts, Resource, Source, Target};
pub use rows::{Placement, Rows};
pub use runner::Runner;
pub use twinpass_shaders::{Overrides, Shader, Tier};
#[cfg(not(target_family = "wasm"))]
pub use wait::block_on;
