//! A stage as a full-screen triangle, for an output texture that a compute shader cannot write.

use twinpass_gpu_core::{Gpu, Overrides, wgpu};
use twinpass_shaders::dilate::Recipe;

use crate::{Error, Rect};

/// A render pass.
pub(super) struct Draw {
    pipeline: wgpu::RenderPipeline,
    target: wgpu::TextureView,
    /// Whether every pixel of the target is written.
    covers_all: bool,
    parts: Vec<(wgpu::BindGroup, Rect)>,
}

impl Draw {
    pub(super) fn new(
        pipeline: wgpu::RenderPipeline,
        target: &wgpu::TextureView,
        covers_all: bool,
    ) -> Self {
        Self { pipeline, target: target.clone(), covers_all, parts: Vec::new() }
    }

    /// Adds a rectangle of the target. `bindings` are exactly those that the shader uses.
    pub(super) fn add<'a>(
        &mut self,
        gpu: &Gpu,
        bindings: impl IntoIterator<Item = (u32, wgpu::BindingResource<'a>)>,
        scissor: Rect,
    ) -> Result<(), Error> {
        let entries = bindings
            .into_iter()
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
        let group = gpu.checked(|| {
            gpu.device().create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &self.pipeline.get_bind_group_layout(0),
                entries: &entries.collect::<Vec<_>>(),
            })
        })?;
        self.parts.push((group, scissor));
        Ok(())
    }

    pub(super) fn record(&self, encoder: &mut wgpu::CommandEncoder) {
        // A tiling GPU need not fetch what is about to be overwritten.
        let load = if self.covers_all {
            wgpu::LoadOp::Clear(wgpu::Color::BLACK)
        } else {
            wgpu::LoadOp::Load
        };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("twinpass dilate"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &self.target,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load, store: wgpu::StoreOp::Store },
            })],
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        for (group, Rect { x, y, width, height }) in &self.parts {
            pass.set_bind_group(0, group, &[]);
            pass.set_scissor_rect(*x, *y, *width, *height);
            pass.draw(0..3, 0..1);
        }
    }
}

#[allow(unsafe_code)]
pub(super) fn compile(
    gpu: &Gpu,
    recipe: Recipe,
    constants: Overrides<'_>,
    format: wgpu::TextureFormat,
) -> Result<wgpu::RenderPipeline, Error> {
    let _span = tracing::info_span!("compile", shader = recipe.stage.name()).entered();
    let descriptor = wgpu::ShaderModuleDescriptor {
        label: Some(recipe.stage.name()),
        source: wgpu::ShaderSource::Wgsl(recipe.source().into()),
    };
    let checks = wgpu::ShaderRuntimeChecks {
        force_loop_bounding: false,
        ..wgpu::ShaderRuntimeChecks::checked()
    };
    Ok(gpu.checked(|| {
        // SAFETY: only loop bounding is waived, and this crate's shaders end their loops on any input.
        let module = &unsafe { gpu.device().create_shader_module_trusted(descriptor, checks) };
        gpu.device().create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(recipe.stage.name()),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: wgpu::PipelineCompilationOptions {
                    constants,
                    ..Default::default()
                },
                targets: &[Some(format.into())],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        })
    })?)
}
