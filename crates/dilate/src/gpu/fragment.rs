//! The pass as a full-screen triangle, for an output texture that a compute shader cannot write.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use twinpass_gpu_core::wgpu;
use twinpass_shaders::dilate::FRAGMENT;

use super::Dilator;
use super::bands::{Area, Band};
use super::params::{Params, overrides, slot};
use super::textures::Attached;
use crate::Error;
use crate::plan::Plan;

/// Render pipelines, by the output's format and the values of the overrides.
pub(super) type Pipelines = Mutex<HashMap<(wgpu::TextureFormat, [u64; 6]), wgpu::RenderPipeline>>;

impl Dilator {
    pub(super) fn draw(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        plan: &Plan,
        area: &Area,
        bands: &[Band],
        [depth, motion, out]: [&Attached; 3],
    ) -> Result<(), Error> {
        let target = out.view.texture();
        let pipeline = self.pipeline(target.format(), &overrides(plan, area))?;
        // The scissor picks each band, so the uniform's own rows are not read.
        let mut params = Params::new(plan, area, &bands[0], &(0..0));
        let [depth, motion, _] = [depth, motion, out].map(|texture| texture.bind(&mut params));
        let uniform = self.uniform(params)?;
        let entries = [(slot::PARAMS, uniform.binding()), depth, motion]
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
        let bindings = self.gpu.checked(|| {
            self.gpu.device().create_bind_group(&wgpu::BindGroupDescriptor {
                label: Some(FRAGMENT.name()),
                layout: &pipeline.get_bind_group_layout(0),
                entries: &entries,
            })
        })?;

        // A tiling GPU need not fetch what is about to be overwritten.
        let covers_all = [area.columns.len(), area.rows.len()]
            == [target.width(), target.height()].map(|side| side as usize);
        let load =
            if covers_all { wgpu::LoadOp::Clear(wgpu::Color::BLACK) } else { wgpu::LoadOp::Load };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(FRAGMENT.name()),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &out.view,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load, store: wgpu::StoreOp::Store },
            })],
            ..Default::default()
        });
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &bindings, &[]);
        for band in bands {
            let x = plan.viewport.x.saturating_add_signed(area.columns.start);
            let y = plan.viewport.y.saturating_add_signed(band.rows.start);
            pass.set_scissor_rect(x, y, area.columns.len() as u32, band.rows.len() as u32);
            pass.draw(0..3, 0..1);
        }
        Ok(())
    }

    fn pipeline(
        &self,
        format: wgpu::TextureFormat,
        constants: &[(&str, f64); 6],
    ) -> Result<wgpu::RenderPipeline, Error> {
        let key = (format, constants.map(|(_, value)| value.to_bits()));
        let pipelines = || self.pipelines.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(pipeline) = pipelines().get(&key) {
            return Ok(pipeline.clone());
        }
        let _span = tracing::info_span!("compile", shader = FRAGMENT.name()).entered();
        let module = &self.gpu.shader_module(&FRAGMENT)?;
        let compilation_options =
            wgpu::PipelineCompilationOptions { constants, ..Default::default() };
        let pipeline = self.gpu.checked(|| {
            self.gpu.device().create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(FRAGMENT.name()),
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
                    compilation_options,
                    targets: &[Some(format.into())],
                }),
                primitive: Default::default(),
                depth_stencil: None,
                multisample: Default::default(),
                multiview_mask: None,
                cache: None,
            })
        })?;
        Ok(pipelines().entry(key).or_insert(pipeline).clone())
    }
}
