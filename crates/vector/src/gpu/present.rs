//! Takes a band's pixels from a buffer to a texture that the last stage cannot write itself, by a render pass.

use std::collections::HashMap;

use parking_lot::Mutex;
use twinpass_gpu_core::wgpu::{self, BindingResource, TextureFormat, TextureUsages};
use twinpass_gpu_core::{Accepts, Gpu, Rect, Target};
use twinpass_shaders::vector::frame::PRESENT;

use crate::{Alpha, Error, Options};

const FORMATS: [TextureFormat; 6] = [
    TextureFormat::Rgba8Unorm,
    TextureFormat::Rgba8UnormSrgb,
    TextureFormat::Bgra8Unorm,
    TextureFormat::Bgra8UnormSrgb,
    TextureFormat::Rgb10a2Unorm,
    TextureFormat::Rgba16Float,
];

/// The caller's texture, and the picture's place in it.
#[derive(Debug)]
pub(super) struct Screen {
    pub(super) view: wgpu::TextureView,
    pub(super) viewport: Rect,
    /// `None` if the last stage writes the texture itself.
    pub(super) style: Option<Style>,
}

/// What a render pipeline is built for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Style {
    format: TextureFormat,
    samples: u32,
    over: bool,
    straight: bool,
}

impl Screen {
    /// The same texture, with these pixels of the picture as the viewport.
    pub(super) fn part(&self, pixels: Rect) -> Self {
        let viewport =
            Rect { x: self.viewport.x + pixels.x, y: self.viewport.y + pixels.y, ..pixels };
        Self { view: self.view.clone(), viewport, style: self.style }
    }

    /// Checks the target and the options.
    pub(super) fn new(gpu: &Gpu, target: Target<'_>, options: &Options) -> Result<Self, Error> {
        const WHAT: &str = "the target";

        let refuse = |reason: String| Error::Target { reason };
        let viewport = options.place(target.size())?;
        let Some((texture, format)) = target.texture().zip(target.format()) else {
            return Err(refuse(target.unsupported(WHAT, "a texture").to_string()));
        };
        let direct = format == TextureFormat::Rgba8Unorm
            && target.allows(TextureUsages::STORAGE_BINDING)
            && !options.over;
        let usage =
            if direct { TextureUsages::STORAGE_BINDING } else { TextureUsages::RENDER_ATTACHMENT };
        let accepts = Accepts::textures(&FORMATS, usage).or_multisampled();
        target.check(WHAT, accepts).map_err(|error| refuse(error.to_string()))?;
        let straight = options.alpha == Alpha::Straight;
        if options.over && straight {
            let reason =
                "blending needs a premultiplied or opaque texture: set Alpha::Premultiplied";
            return Err(refuse(reason.into()));
        }
        let style = Style { format, samples: texture.sample_count(), over: options.over, straight };
        Ok(Self { view: target.to_view(gpu, WHAT)?, viewport, style: (!direct).then_some(style) })
    }
}

/// The render pipelines that have been built.
#[derive(Debug, Default)]
pub(super) struct Presenter(Mutex<HashMap<Style, wgpu::RenderPipeline>>);

impl Presenter {
    /// Records drawing `pixels` of the picture. `resources` are `present.wgsl`'s, in order.
    pub(super) fn record(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        (screen, style): (&Screen, Style),
        pixels: Rect,
        resources: [BindingResource<'_>; 3],
    ) -> Result<(), Error> {
        let pipeline = self.pipeline(gpu, style)?;
        let entries = (0..).zip(resources);
        let entries: Vec<_> =
            entries.map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        let bindings = gpu.checked(|| {
            gpu.device().create_bind_group(&wgpu::BindGroupDescriptor {
                label: Some(PRESENT.name()),
                layout: &pipeline.get_bind_group_layout(0),
                entries: &entries,
            })
        })?;
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(PRESENT.name()),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &screen.view,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store },
            })],
            ..Default::default()
        });
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &bindings, &[]);
        let Rect { x, y, .. } = screen.viewport;
        pass.set_scissor_rect(x + pixels.x, y + pixels.y, pixels.width, pixels.height);
        pass.draw(0..3, 0..1);
        Ok(())
    }

    fn pipeline(&self, gpu: &Gpu, style: Style) -> Result<wgpu::RenderPipeline, Error> {
        let pipelines = || self.0.lock();
        if let Some(pipeline) = pipelines().get(&style) {
            return Ok(pipeline.clone());
        }
        let _span = tracing::info_span!("compile", shader = PRESENT.name()).entered();
        let Style { format, samples, over, straight } = style;
        let is_float = format == TextureFormat::Rgba16Float;
        // An sRGB texture that is only written gets the same bytes as any other.
        let constants = &[
            ("LINEAR", f64::from(is_float || format.is_srgb())),
            ("PREMULTIPLIED_LIGHT", f64::from(!straight && (is_float || over))),
        ];
        let blend = over.then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let module = &gpu.shader_module(&PRESENT)?;
        let pipeline = gpu.checked(|| {
            gpu.device().create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(PRESENT.name()),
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
                    targets: &[Some(wgpu::ColorTargetState { blend, ..format.into() })],
                }),
                primitive: Default::default(),
                depth_stencil: None,
                multisample: wgpu::MultisampleState { count: samples, ..Default::default() },
                multiview_mask: None,
                cache: None,
            })
        })?;
        Ok(pipelines().entry(style).or_insert(pipeline).clone())
    }
}
