//! The peer vello_gpu, which makes sparse strips on the host and draws them in render passes.

use anyhow::{anyhow, bail};
use twinpass_gpu_core::{Gpu, wgpu};
use twinpass_vector::kurbo::Affine;
use vello_gpu::{RenderSize, RenderTargetConfig, Renderer, Resources, TargetInit, TextureBindings};

use super::drawing::{Drawing, Step};

pub(super) struct VelloGpu {
    gpu: Gpu,
    renderer: Renderer,
    resources: Resources,
    scene: vello_gpu::Scene,
    depth: wgpu::TextureView,
}

impl VelloGpu {
    /// Only scenes of fills and strokes are timed on it.
    pub(super) fn takes(drawing: &Drawing) -> bool {
        drawing.steps.iter().all(|(_, step)| {
            matches!(
                step,
                Step::Fill(..) | Step::Stroke(..) | Step::PushOpacity(_) | Step::PopOpacity
            )
        })
    }

    pub(super) fn new(gpu: &Gpu, target: &wgpu::Texture) -> Self {
        let [width, height] = [target.width(), target.height()].map(|side| side as u16);
        let config = RenderTargetConfig { format: target.format(), width, height };
        let (renderer, resources) = Renderer::new(gpu.device(), &config);
        let depth =
            Renderer::create_depth_texture_view(gpu.device(), &RenderSize { width, height });
        let scene = vello_gpu::Scene::new(width, height);
        Self { gpu: gpu.clone(), renderer, resources, scene, depth }
    }

    pub(super) fn record(&mut self, drawing: &Drawing, fit: Affine) -> anyhow::Result<()> {
        let scene = &mut self.scene;
        scene.reset();
        for (transform, step) in &drawing.steps {
            scene.set_transform(fit * *transform);
            match step {
                Step::Fill(rule, color, path) => {
                    scene.set_fill_rule(*rule);
                    scene.set_paint(*color);
                    scene.fill_path(path);
                }
                Step::Stroke(style, color, path) => {
                    scene.set_stroke(style.clone());
                    scene.set_paint(*color);
                    scene.stroke_path(path);
                }
                Step::PushOpacity(opacity) => scene.push_opacity_layer(*opacity),
                Step::PopOpacity => scene.pop_layer(),
                _ => bail!("vello_gpu is given only fills and strokes"),
            }
        }
        Ok(())
    }

    /// Renders what was recorded, and waits.
    pub(super) fn draw(&mut self, target: &wgpu::TextureView) -> anyhow::Result<()> {
        let (device, queue) = (self.gpu.device(), self.gpu.queue());
        let size = RenderSize { width: self.scene.width(), height: self.scene.height() };
        let mut encoder = device.create_command_encoder(&Default::default());
        self.renderer
            .render(
                &self.scene,
                &mut self.resources,
                device,
                queue,
                &mut encoder,
                &size,
                target,
                Some(&self.depth),
                &TextureBindings::new(),
                TargetInit::Clear(Default::default()),
            )
            .map_err(|error| anyhow!("vello_gpu: {error}"))?;
        queue.submit([encoder.finish()]);
        super::wait(&self.gpu)
    }
}
