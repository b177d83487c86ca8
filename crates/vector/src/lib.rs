//! Renders 2D paths, on the GPU or the CPU.

mod blend;
pub mod clip_stack;
mod cpu;
mod error;
#[cfg(feature = "gpu")]
mod gpu;
mod options;
mod outline;
mod paint;
mod scene;
mod spare;
pub mod stroke_tiles;
#[cfg(feature = "svg")]
pub mod svg;
mod tile;

pub use cpu::render;
pub use error::Error;
#[cfg(feature = "gpu")]
pub use gpu::{Frame, PreparedScene, Renderer, Status};
#[cfg(feature = "gpu")]
pub use twinpass_gpu_core::{Buffer, Gpu, wgpu};
pub use options::{Alpha, MAX_SIDE, Options};
pub use twinpass_gpu_core::{Error as CoreError, PlaneMut};
pub use scene::{Mask, Scene};
pub use {kurbo, peniko};
