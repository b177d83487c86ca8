//! What a renderer and all that it has made share.

use twinpass_gpu_core::Gpu;

use super::images::Images;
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
    pub(super) images: Images,
}

impl Context {
    #[allow(unsafe_code)]
    pub(super) fn new(gpu: &Gpu) -> Result<Self, Error> {
        // SAFETY: the handle stays private. This crate's shaders end their loops on any input and
        // write workgroup memory before they read it.
        let gpu = unsafe { gpu.unchecked() };
        let allowed = gpu.limits().max_storage_buffers_per_shader_stage.into();
        Gpu::check_limit("the renderer", "max_storage_buffers_per_shader_stage", 8, allowed)?;
        Ok(Self {
            plans: Plans::new(&gpu),
            presenter: Presenter::default(),
            workspace: Workspace::default(),
            images: Images::new(&gpu)?,
            gpu,
        })
    }
}
