//! A small renderer with TAA. It knows nothing of dilation.

use twinpass_dilate::wgpu::util::{BufferInitDescriptor, DeviceExt};
use twinpass_dilate::wgpu::{self, TextureFormat as Format, TextureUsages as Usages};

pub(crate) const SIZE: [u32; 2] = [480, 270];
pub(crate) const COLOUR: Format = Format::Rgba16Float;
pub(crate) const MOTION: Format = Format::Rg16Float;
const DEPTH: Format = Format::Depth32Float;

const SKY: wgpu::Color = wgpu::Color { r: 0.7, g: 0.82, b: 0.95, a: 1.0 };
const BOX_VERTICES: u32 = 36;
const OBJECTS: u32 = 20;

/// A camera that pans slowly, with reversed depth and an infinite far plane. `time` is in frames.
pub(crate) fn view_projection(time: f32) -> [[f32; 4]; 4] {
    const NEAR: f32 = 0.1;
    let (sin, cos) = (0.002 * time).sin_cos();
    let [x, y] = [1.7, 1.7 * SIZE[0] as f32 / SIZE[1] as f32];
    [
        [x * cos, 0.0, 0.0, -sin],
        [0.0, y, 0.0, 0.0],
        [-x * sin, 0.0, 0.0, -cos],
        [0.0, 0.0, NEAR, 0.0],
    ]
}

pub(crate) struct Renderer {
    device: wgpu::Device,
    scene: wgpu::RenderPipeline,
    resolve: wgpu::RenderPipeline,
    pub(crate) colour: wgpu::Texture,
    pub(crate) motion: wgpu::Texture,
    pub(crate) depth: wgpu::Texture,
}

impl Renderer {
    pub(crate) fn new(device: &wgpu::Device) -> Self {
        let depth_test = wgpu::DepthStencilState {
            format: DEPTH,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Greater),
            stencil: Default::default(),
            bias: Default::default(),
        };
        Self {
            device: device.clone(),
            scene: pipeline(
                device,
                wgpu::include_wgsl!("scene.wgsl"),
                &[COLOUR, MOTION],
                Some(depth_test),
            ),
            resolve: pipeline(device, wgpu::include_wgsl!("resolve.wgsl"), &[COLOUR], None),
            colour: target(device, COLOUR),
            motion: target(device, MOTION),
            depth: target(device, DEPTH),
        }
    }

    /// Draws colour, depth and motion. The sky gets no motion.
    pub(crate) fn draw(&self, encoder: &mut wgpu::CommandEncoder, time: f32, jitter_px: [f32; 2]) {
        let [x, y] = [0, 1].map(|axis| 2.0 * jitter_px[axis] / SIZE[axis] as f32);
        let frame =
            [&view_projection(time)[..], &view_projection(time - 1.0), &[[x, y, time, 0.0]]]
                .concat();
        let uniform = self.device.create_buffer_init(&BufferInitDescriptor {
            label: None,
            contents: bytemuck::cast_slice(&frame),
            usage: wgpu::BufferUsages::UNIFORM,
        });
        let [colour, motion, depth] = [&self.colour, &self.motion, &self.depth].map(view);
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[cleared(&colour, SKY), cleared(&motion, wgpu::Color::BLACK)],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &depth,
                depth_ops: Some(wgpu::Operations {
                    load: wgpu::LoadOp::Clear(0.0),
                    store: wgpu::StoreOp::Store,
                }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        self.bind(&mut pass, &self.scene, &[uniform.as_entire_binding()]);
        pass.draw(0..BOX_VERTICES, 0..OBJECTS);
    }

    /// Blends the frame just drawn into `history[0]` along `motion`, by way of `history[1]`.
    pub(crate) fn resolve(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        motion: &wgpu::Texture,
        history: &mut [wgpu::Texture; 2],
    ) {
        let inputs = [&self.colour, motion, &history[0]].map(view);
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[cleared(&view(&history[1]), SKY)],
            ..Default::default()
        });
        self.bind(
            &mut pass,
            &self.resolve,
            &inputs.each_ref().map(wgpu::BindingResource::TextureView),
        );
        pass.draw(0..3, 0..1);
        history.swap(0, 1);
    }

    fn bind(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        pipeline: &wgpu::RenderPipeline,
        resources: &[wgpu::BindingResource<'_>],
    ) {
        let entries = (0..).zip(resources.iter().cloned());
        let entries: Vec<_> =
            entries.map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        let layout = &pipeline.get_bind_group_layout(0);
        let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries,
        });
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &group, &[]);
    }
}

pub(crate) fn target(device: &wgpu::Device, format: Format) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: SIZE[0], height: SIZE[1], depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: Usages::RENDER_ATTACHMENT | Usages::TEXTURE_BINDING | Usages::COPY_SRC,
        view_formats: &[],
    })
}

fn view(texture: &wgpu::Texture) -> wgpu::TextureView {
    texture.create_view(&Default::default())
}

fn cleared(
    view: &wgpu::TextureView,
    colour: wgpu::Color,
) -> Option<wgpu::RenderPassColorAttachment<'_>> {
    let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(colour), store: wgpu::StoreOp::Store };
    Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })
}

fn pipeline(
    device: &wgpu::Device,
    source: wgpu::ShaderModuleDescriptor<'_>,
    formats: &[Format],
    depth_stencil: Option<wgpu::DepthStencilState>,
) -> wgpu::RenderPipeline {
    let module = &device.create_shader_module(source);
    let targets = &formats.iter().map(|&format| Some(format.into())).collect::<Vec<_>>();
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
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
            compilation_options: Default::default(),
            targets,
        }),
        primitive: Default::default(),
        depth_stencil,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}
