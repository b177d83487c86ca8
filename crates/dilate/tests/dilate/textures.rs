//! The pass over textures, against the twin.

use bytemuck::Pod;
use proptest::prelude::Just;
use twinpass_dilate::wgpu::util::{DeviceExt, TextureDataOrder};
use twinpass_dilate::wgpu::{self, TextureFormat as Format, TextureUsages as Usages};
use twinpass_dilate::{DepthKind, Dilator, Gpu, Options, Rule, SkyFill, TextureExtras, f16};
use twinpass_gpu_core::{block_on, testing};

use crate::buffers;
use crate::cases::{Case, Grid, Outputs, Variant, Vector, for_cases};

pub(crate) fn describe(
    [width, height]: [u32; 2],
    format: Format,
    usage: Usages,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    }
}

pub(crate) fn upload<T: Pod>(
    gpu: &Gpu,
    grid: &Grid<T>,
    format: Format,
    usage: Usages,
) -> wgpu::Texture {
    let descriptor = describe(grid.size, format, usage | Usages::COPY_SRC);
    let bytes = bytemuck::cast_slice(&grid.data);
    gpu.device().create_texture_with_data(
        gpu.queue(),
        &descriptor,
        TextureDataOrder::LayerMajor,
        bytes,
    )
}

pub(crate) fn download<T: Pod>(gpu: &Gpu, texture: &wgpu::Texture) -> Grid<T> {
    let mut job = gpu.job();
    let download = job.download_texture(texture).unwrap();
    job.submit().unwrap();
    let (size, data) = ([texture.width(), texture.height()], block_on(download.to_vec()).unwrap());
    Grid { size, stride: size[0] as usize, data }
}

pub(crate) fn map<T: Copy, U>(grid: &Grid<T>, convert: fn(T) -> U) -> Grid<U> {
    Grid {
        size: grid.size,
        stride: grid.stride,
        data: grid.data.iter().copied().map(convert).collect(),
    }
}

fn encode<M: Vector>(
    gpu: &Gpu,
    dilator: &Dilator,
    case: &Case<M>,
    depth: &wgpu::Texture,
    usage: Usages,
) -> Outputs<M> {
    let format = if size_of::<M>() == 4 { Format::Rg16Float } else { Format::Rg32Float };
    let previous = upload(gpu, &case.previous, Format::R32Float, Usages::TEXTURE_BINDING);
    let motion = upload(gpu, &case.motion, format, Usages::TEXTURE_BINDING);
    let out = upload(gpu, &case.blank.motion, format, usage);
    let [out_depth, mask] = [&case.blank.depth, &case.blank.disocclusion].map(|grid| {
        grid.as_ref().map(|grid| upload(gpu, grid, Format::R32Float, Usages::STORAGE_BINDING))
    });
    let offset = case.blank.offset.as_ref().map(|grid| map(grid, |offset| offset.map(i32::from)));
    let offset = offset.map(|grid| upload(gpu, &grid, Format::Rg32Sint, Usages::STORAGE_BINDING));
    let tile_max = case.blank.tile_max.as_ref().map(|grid| buffers::upload(gpu, grid));
    let mut extras = TextureExtras::default();
    (extras.depth, extras.offset, extras.tile_max) =
        (out_depth.as_ref(), offset.as_ref(), tile_max.as_ref());
    extras.disocclusion = mask.as_ref().map(|mask| (&previous, mask));

    let mut job = gpu.job();
    dilator
        .encode_textures_with(job.encoder(), depth, &motion, &out, extras, &case.options)
        .unwrap();
    job.submit().unwrap();
    Outputs {
        motion: download(gpu, &out),
        depth: out_depth.map(|texture| download(gpu, &texture)),
        offset: offset.map(|texture| {
            map(&download(gpu, &texture), |offset: [i32; 2]| offset.map(|value| value as i16))
        }),
        tile_max: tile_max.map(|image| buffers::download(gpu, &image)),
        disocclusion: mask.map(|texture| download(gpu, &texture)),
    }
}

fn check<M: Vector>(gpu: &Gpu, usage: Usages, variant: Variant) {
    let dilator = Dilator::new(gpu).unwrap();
    let loses_infinity = size_of::<M>() == 4 && driver_loses_infinity(gpu);
    for_cases::<M>(15, Just(Variant { for_textures: true, ..variant }), [140, 70], |case| {
        let depth = upload(gpu, &case.depth, Format::R32Float, Usages::TEXTURE_BINDING);
        let mut outputs = [encode(gpu, &dilator, case, &depth, usage), case.twin()];
        if loses_infinity {
            let motion = outputs.iter_mut().flat_map(|outputs| &mut outputs.motion.data);
            motion.for_each(|m| {
                *m = M::new(m.get().map(|side| if side.is_finite() { side } else { f32::NAN }))
            });
        }
        outputs[0].assert_same_bits(&outputs[1], &case.options);
    });
}

/// Whether a bare shader's infinity turns into NaN in a half texture, as it does on SwiftShader.
fn driver_loses_infinity(gpu: &Gpu) -> bool {
    let target = upload(
        gpu,
        &Grid::from_fn([1, 1], |_, _| 0u32),
        Format::Rg16Float,
        Usages::RENDER_ATTACHMENT,
    );
    let source = "@fragment fn fragment(@builtin(position) p: vec4f) -> @location(0) vec4f {
        return vec4f(bitcast<f32>(0x7f800000u + u32(p.x)));
    }";
    draw(gpu, source, &target, None);
    download::<[f16; 2]>(gpu, &target).data[0][0].is_nan()
}

const DEFAULT: Variant = Variant::new(Rule::Default, 1, SkyFill::Off);
const D4R: Variant = Variant { copy_padding: true, ..Variant::new(Rule::D4r, 1, SkyFill::Thin) };

#[test]
fn storage_textures_match_the_twin() {
    let Some(gpu) = testing::gpu() else { return };
    check::<[f32; 2]>(gpu, Usages::STORAGE_BINDING, DEFAULT);
    check::<[f32; 2]>(gpu, Usages::STORAGE_BINDING, Variant { extras: 15, history: true, ..D4R });
}

#[test]
fn half_storage_textures_match_the_twin() {
    let feature = wgpu::Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES;
    let Some(gpu) = testing::open(|request| request.features = feature) else { return };
    let probe = describe([1, 1], Format::Rg16Float, Usages::STORAGE_BINDING);
    // Where the adapter has no such texture, no caller can pass one.
    if gpu.checked(|| gpu.device().create_texture(&probe)).is_ok() {
        check::<[f16; 2]>(&gpu, Usages::STORAGE_BINDING, Variant { copy_padding: false, ..D4R });
    }
}

#[test]
fn render_attachments_match_the_twin() {
    let Some(gpu) = testing::gpu() else { return };
    check::<[f16; 2]>(gpu, Usages::RENDER_ATTACHMENT, DEFAULT);
    check::<[f32; 2]>(gpu, Usages::RENDER_ATTACHMENT, D4R);
    check::<[f16; 2]>(
        gpu,
        Usages::RENDER_ATTACHMENT,
        Variant { extras: 15, upscaled: true, ..DEFAULT },
    );
}

/// Covers the targets with a fragment shader. Depth formats cannot be written from the host.
pub(crate) fn draw(
    gpu: &Gpu,
    fragment: &str,
    colour: &wgpu::Texture,
    depth: Option<&wgpu::Texture>,
) {
    const VERTEX: &str = "
        @vertex fn vertex(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
            return vec4f(vec2f(vec2u(i & 1u, i >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
        }";
    let device = gpu.device();
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl([VERTEX, fragment].concat().into()),
    });
    let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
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
            targets: &[Some(colour.format().into())],
        }),
        primitive: Default::default(),
        depth_stencil: depth.map(|depth| wgpu::DepthStencilState {
            format: depth.format(),
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Always),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: wgpu::MultisampleState { count: colour.sample_count(), ..Default::default() },
        multiview_mask: None,
        cache: None,
    });
    let mut job = gpu.job();
    let depth = depth.map(|depth| depth.create_view(&Default::default()));
    let mut pass = job.encoder().begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: &colour.create_view(&Default::default()),
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        })],
        depth_stencil_attachment: depth.as_ref().map(|view| {
            wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops: Some(wgpu::Operations {
                    load: wgpu::LoadOp::Clear(1.0),
                    store: wgpu::StoreOp::Store,
                }),
                stencil_ops: view.texture().format().has_stencil_aspect().then(Default::default),
            }
        }),
        ..Default::default()
    });
    pass.set_pipeline(&pipeline);
    pass.draw(0..3, 0..1);
    drop(pass);
    job.submit().unwrap();
}

#[test]
fn unusable_textures_are_refused_before_recording() {
    let Some(gpu) = testing::gpu() else { return };
    let both = Usages::TEXTURE_BINDING | Usages::RENDER_ATTACHMENT;
    let texture = |format, usage| gpu.device().create_texture(&describe([8, 8], format, usage));
    let multisampled =
        wgpu::TextureDescriptor { sample_count: 4, ..describe([8, 8], Format::Rg16Float, both) };
    let (depth, motion, out) = (
        texture(Format::Depth32Float, both),
        texture(Format::Rg16Float, both),
        texture(Format::Rg16Float, both),
    );
    let (dilator, options, mut job) =
        (Dilator::new(gpu).unwrap(), Options::new(DepthKind::Reversed), gpu.job());
    for ([depth, motion, out], message) in [
        ([&texture(Format::Rgba8Unorm, both), &motion, &out], "depth is Rgba8Unorm, but must be"),
        (
            [&depth, &motion, &gpu.device().create_texture(&multisampled)],
            "the output is 4x multisampled",
        ),
        (
            [&texture(Format::Depth32Float, Usages::RENDER_ATTACHMENT), &motion, &out],
            "depth lacks the usage TEXTURE_BINDING",
        ),
        ([&depth, &texture(Format::R16Float, both), &out], "motion is R16Float"),
        ([&depth, &motion, &texture(Format::Rg8Unorm, both)], "the output is Rg8Unorm"),
        (
            [&depth, &motion, &texture(Format::Rg16Float, Usages::TEXTURE_BINDING)],
            "the output lacks the usage",
        ),
        ([&depth, &motion, &motion], "motion and the output are the same"),
    ] {
        let error = dilator
            .encode_textures(job.encoder(), depth, motion, out, &options)
            .expect_err(message);
        assert!(error.to_string().contains(message), "{error}");
    }
    block_on(job.finish()).unwrap();
}
