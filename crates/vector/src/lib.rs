//! Renders 2D paths, on the GPU or the CPU.

mod blend;
pub mod clip_stack;
mod cpu;
mod error;
mod options;
mod outline;
mod paint;
mod scene;
#[cfg(feature = "svg")]
pub mod svg;
mod tile;

pub use cpu::render;
pub use error::Error;
pub use options::{Alpha, MAX_SIDE, Options};
pub use twinpass_gpu_core::{Error as CoreError, PlaneMut};
pub use scene::{Mask, Scene};
pub use {kurbo, peniko};
