//! Shaders of `twinpass-vector`.

pub mod clip_stack;

use crate::Shader;

pub const ALL: &[Shader] = &[clip_stack::REDUCE, clip_stack::SCAN, clip_stack::LINK, clip_stack::JUMP, clip_stack::RESOLVE,];
