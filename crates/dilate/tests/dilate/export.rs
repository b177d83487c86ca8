//! The exported WGSL, joined to a shader as a user would, against the twin.

use proptest::prelude::Just;
use twinpass_dilate::wgpu::{TextureFormat, TextureUsages};
use twinpass_dilate::{Rule, SkyFill, wgpu, wgsl};
use twinpass_gpu_core::testing;

use crate::cases::{Case, Grid, Variant, for_cases};
use crate::{buffers, textures};

const USER_SHADER: &str = "
@group(0) @binding(0) var depth: texture_2d<f32>;
@group(0) @binding(1) var motion: texture_2d<f32>;
@group(0) @binding(2) var<storage, read_write> out: array<vec2f>;

fn dilate_depth(pixel: vec2i) -> f32 { return textureLoad(depth, pixel, 0).x; }
fn dilate_motion(pixel: vec2i) -> vec2f { return textureLoad(motion, pixel, 0).xy; }

@compute @workgroup_size(1)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(depth);
    out[id.y * size.x + id.x] = dilate_motion(dilate_source(vec2i(id.xy), vec2i(size)));
}";

#[test]
fn the_exported_rule_matches_the_twin() {
    let Some(gpu) = testing::gpu() else { return };
    for (rule, sky_fill) in [(Rule::Default, SkyFill::Off), (Rule::D4r, SkyFill::Thin)] {
        let variant = Variant { for_textures: true, ..Variant::new(rule, 1, sky_fill) };
        for_cases::<[f32; 2]>(6, Just(variant), [60, 40], |drawn| {
            let mut options = drawn.options.clone();
            (options.viewport, options.depth_viewport, options.previous_viewport) =
                (None, None, None);
            let [width, height] = drawn.motion.size;
            let depth = Grid::from_fn([width, height], |x, y| {
                drawn.depth.at(x % drawn.depth.size[0], y % drawn.depth.size[1])
            });
            let case = Case::plain(depth, drawn.motion.clone(), options);

            let source = wgsl(&case.options).unwrap() + USER_SHADER;
            let kernel = gpu.kernel_from_source("user", &source, &[], &[]).unwrap();
            let views = [
                textures::upload(
                    gpu,
                    &case.depth,
                    TextureFormat::R32Float,
                    TextureUsages::TEXTURE_BINDING,
                ),
                textures::upload(
                    gpu,
                    &case.motion,
                    TextureFormat::Rg32Float,
                    TextureUsages::TEXTURE_BINDING,
                ),
            ]
            .map(|texture| texture.create_view(&Default::default()));
            let [depth, motion] = views.each_ref().map(wgpu::BindingResource::TextureView);
            let (out, mut job) = (buffers::upload(gpu, &case.blank.motion), gpu.job());
            kernel
                .dispatch(
                    job.encoder(),
                    &[(0, depth), (1, motion), (2, out.binding())],
                    [width, height, 1],
                )
                .unwrap();
            job.submit().unwrap();
            buffers::download(gpu, &out)
                .assert_same_bits(&case.twin().motion, &format!("{:?}", case.options));
        });
    }
}
