//! Renders 2D paths, on the GPU or the CPU.

mod error;
mod scene;

pub use error::Error;
pub use scene::{Mask, Scene};
pub use {kurbo, peniko};
