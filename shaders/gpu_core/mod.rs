//! Shaders of `twinpass-gpu-core`.

use crate::Shader;

pub const COPY: Shader = Shader::new("gpu-core/copy", include_str!("copy.wgsl"));

pub const ALL: &[Shader] = &[COPY];
