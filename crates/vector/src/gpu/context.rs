//! What a renderer and all that it has made share.

use twinpass_gpu_core::{Buffer, Gpu};

use super::plan::Plans;
use super::present::Presenter;
use crate::Error;
use crate::workspace::Workspace;

#[derive(Debug)]
pub(super) struct Context {
    pub(super) gpu: Gpu,
    pub(super) plans: Plans,
    pub(super) presenter: Presenter,
    /// The memory of outlines, so that a scene that is new every frame finds it warm.
    pub(super) workspace: Workspace,
    /// Stands for a buffer that a scene has no use for.
    pub(super) nothing: Buffer<u32>,
}

impl Context {
    #[allow(unsafe_code)]
    pub(super) fn new(gpu: &Gpu) -> Result<Self, Error> {
        // SAFETY: the handle stays private. This crate's shaders end their loops on any input and
        // write workgroup memory before they read it.
        let gpu = unsafe { gpu.unchecked() };
        let allowed = gpu.limits().max_storage_buffers_per_shader_stage.into();
        Gpu::check_limit("the renderer", "max_storage_buffers_per_shader_stage", 7, allowed)?;
        Ok(Self {
            plans: Plans::new(&gpu),
            presenter: Presenter::default(),
            workspace: Workspace::default(),
            nothing: gpu.buffer(1)?,
            gpu,
        })
    }
}
