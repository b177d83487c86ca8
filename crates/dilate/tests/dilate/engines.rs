//! The formats, views, layers and multisampling that engines bring.

use twinpass_dilate::wgpu::{self, TextureFormat as Format, TextureUsages as Usages};
use twinpass_dilate::{
    DepthKind, Dilator, Gpu, Options, Source, Target, TextureExtras, ViewExtras, f16,
};
use twinpass_gpu_core::testing;

use crate::buffers;
use crate::cases::{Case, Grid, Vector};
use crate::textures::{describe, download, draw, map, upload};

const SIZE: [u32; 2] = [70, 40];

/// Stripes whose jumps never tie, so that no format's rounding decides. The same formula is in [`STRIPES`].
fn stripes(shift: u32) -> Case<[f16; 2]> {
    let level = |x, y| ((x + shift) / 5 + y / 4) % 5;
    let depth = Grid::from_fn(SIZE, |x, y| level(x, y).pow(2) as f32 / 16.0);
    let motion = Grid::from_fn(SIZE, |x, y| {
        Vector::new([level(x, y) as f32 + x as f32 / 64.0, y as f32 / 64.0])
    });
    Case::plain(depth, motion, Options::new(DepthKind::Standard))
}

/// `nearest` is the one sample of a pixel that has the stripes, and the others lie behind them.
const STRIPES: &str = "
    struct Out { @builtin(frag_depth) depth: f32, @location(0) motion: vec4f }
    @fragment fn fragment(@builtin(position) p: vec4f, @builtin(sample_index) index: u32) -> Out {
        let pixel = vec2u(p.xy);
        let level = f32((pixel.x / 5u + pixel.y / 4u) % 5u);
        let nearest = select((pixel.x + pixel.y) % 4u, 0u, level == 4.0);
        if SAMPLES > 1 && index != nearest {
            return Out(1.0, vec4f(99.0));
        }
        return Out(level * level / 16.0, vec4f(vec2f(pixel) / 64.0 + vec2f(level, 0.0), 0.0, 0.0));
    }";

fn blank(gpu: &Gpu, format: Format, usage: Usages) -> wgpu::Texture {
    gpu.device().create_texture(&describe(SIZE, format, usage | Usages::COPY_SRC))
}

#[test]
fn every_depth_format_is_read_and_of_several_samples_the_nearest() {
    let Some(gpu) =
        testing::open(|request| request.features = wgpu::Features::DEPTH32FLOAT_STENCIL8)
    else {
        return;
    };
    let (dilator, case) = (Dilator::new(&gpu).unwrap(), stripes(0));
    let expected = map(&case.twin().motion, Vector::get);
    let formats = [
        (Format::Depth16Unorm, 1),
        (Format::Depth24Plus, 1),
        (Format::Depth24PlusStencil8, 1),
        (Format::Depth32Float, 1),
        (Format::Depth32FloatStencil8, 1),
        (Format::Depth32Float, 4),
    ];
    for (format, samples) in formats
        .into_iter()
        .filter(|(format, _)| gpu.device().features().contains(format.required_features()))
    {
        let [depth, drawn] = [format, Format::Rg16Float].map(|format| {
            let descriptor =
                describe(SIZE, format, Usages::RENDER_ATTACHMENT | Usages::TEXTURE_BINDING);
            gpu.device()
                .create_texture(&wgpu::TextureDescriptor { sample_count: samples, ..descriptor })
        });
        draw(&gpu, &format!("const SAMPLES = {samples};{STRIPES}"), &drawn, Some(&depth));
        for motion in
            [&drawn, &upload(&gpu, &case.motion, Format::Rg16Float, Usages::TEXTURE_BINDING)]
        {
            let (out, mut job) =
                (blank(&gpu, Format::Rg32Float, Usages::STORAGE_BINDING), gpu.job());
            dilator.encode_textures(job.encoder(), &depth, motion, &out, &case.options).unwrap();
            job.submit().unwrap();
            download(&gpu, &out)
                .assert_same_bits(&expected, &format!("{format:?}, {samples} samples"));
        }
    }
}

#[test]
fn a_plain_device_takes_half_depth_four_channels_and_a_mask_of_bytes() {
    let Some(gpu) = testing::plain_gpu() else { return };
    let (case, mut job) = (stripes(0), gpu.job());
    let widen = |[x, y]: [f16; 2]| [x, y, y, x];
    let depth =
        upload(gpu, &map(&case.depth, f16::from_f32), Format::R16Float, Usages::TEXTURE_BINDING);
    let motion =
        upload(gpu, &map(&case.motion, widen), Format::Rgba16Float, Usages::TEXTURE_BINDING);
    let out = blank(gpu, Format::Rgba16Float, Usages::STORAGE_BINDING);
    let (mask, mut extras) =
        (blank(gpu, Format::R8Unorm, Usages::RENDER_ATTACHMENT), TextureExtras::default());
    extras.mask = Some(&mask);
    Dilator::new(gpu)
        .unwrap()
        .encode_textures_with(job.encoder(), &depth, &motion, &out, extras, &case.options)
        .unwrap();
    job.submit().unwrap();
    let twin = case.twin();
    download(gpu, &out).assert_same_bits(&map(&twin.motion, widen), "motion");
    let expected = map(&twin.disocclusion.unwrap(), |value| (255.0 * value) as u8);
    assert!(expected.data.contains(&0) && expected.data.contains(&255));
    download(gpu, &mask).assert_same_bits(&expected, "mask");
}

/// An array texture of these layers.
fn stack(gpu: &Gpu, layers: [wgpu::Texture; 2], usage: Usages) -> wgpu::Texture {
    let mut descriptor =
        describe(SIZE, layers[0].format(), usage | Usages::COPY_SRC | Usages::COPY_DST);
    descriptor.size.depth_or_array_layers = 2;
    let (texture, mut job) = (gpu.device().create_texture(&descriptor), gpu.job());
    for (from, to) in layers.iter().zip(Target::from(&texture).layers()) {
        job.encoder().copy_texture_to_texture(
            from.as_image_copy(),
            to.texels_at([0; 2]).unwrap(),
            from.size(),
        );
    }
    job.submit().unwrap();
    texture
}

fn layer<T: bytemuck::Pod>(gpu: &Gpu, texture: &wgpu::Texture, index: u32) -> Grid<T> {
    let (copy, mut job) = (blank(gpu, texture.format(), Usages::COPY_DST), gpu.job());
    let from = Source::subresource(texture, 0, index).texels_at([0; 2]).unwrap();
    job.encoder().copy_texture_to_texture(from, copy.as_image_copy(), copy.size());
    job.submit().unwrap();
    download(gpu, &copy)
}

#[test]
fn both_eyes_of_a_stereo_pair_are_written_or_one_through_a_view() {
    let Some(gpu) = testing::plain_gpu() else { return };
    let (dilator, eyes, read) =
        (Dilator::new(gpu).unwrap(), [stripes(0), stripes(3)], Usages::TEXTURE_BINDING);
    let (twins, options) = (eyes.each_ref().map(Case::twin), &eyes[0].options);
    let depth = stack(
        gpu,
        eyes.each_ref().map(|eye| upload(gpu, &eye.depth, Format::R32Float, read)),
        read,
    );
    let motion = stack(
        gpu,
        eyes.each_ref().map(|eye| upload(gpu, &eye.motion, Format::Rg16Float, read)),
        read,
    );
    let target =
        |format| stack(gpu, [0; 2].map(|_| blank(gpu, format, read)), Usages::STORAGE_BINDING);
    let (out, mask, mut job) = (target(Format::Rg32Float), target(Format::R32Float), gpu.job());
    let (tiles, mut extras) =
        (buffers::upload(gpu, &Grid::from_fn([5, 6], |_, _| [0.0; 2])), TextureExtras::default());
    (extras.mask, extras.tile_max) = (Some(&mask), Some(&tiles));
    dilator.encode_textures_with(job.encoder(), &depth, &motion, &out, extras, options).unwrap();

    let (alone, right) = (
        blank(gpu, Format::Rg32Float, Usages::STORAGE_BINDING),
        Source::subresource(&motion, 0, 1),
    );
    let view = Source::subresource(&depth, 0, 1).to_view(gpu, "depth").unwrap();
    dilator
        .encode_views(job.encoder(), &view, right, &alone, ViewExtras::default(), options)
        .unwrap();
    let error =
        dilator.encode_textures(job.encoder(), &depth, &motion, &alone, options).unwrap_err();
    assert_eq!(error.to_string(), "the output has 1 layer(s) but depth has 2");
    job.submit().unwrap();

    let tiles = buffers::download(gpu, &tiles).data;
    for (index, twin) in (0..).zip(&twins) {
        layer(gpu, &out, index).assert_same_bits(&map(&twin.motion, Vector::get), "motion");
        layer(gpu, &mask, index).assert_same_bits(twin.disocclusion.as_ref().unwrap(), "mask");
        assert_eq!(tiles[15 * index as usize..][..15], twin.tile_max.as_ref().unwrap().data);
    }
    download(gpu, &alone).assert_same_bits(&map(&twins[1].motion, Vector::get), "the view");
}
