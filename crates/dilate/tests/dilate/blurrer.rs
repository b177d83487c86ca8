//! Motion blur on the device, against the twin.

use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use twinpass_dilate::wgpu::{TextureFormat as Format, TextureUsages as Usages};
use twinpass_dilate::{Blurrer, Gpu, Rect, f16};
use twinpass_gpu_core::testing::{self, seeded};

use crate::blur::{Pixel, Shot, sprite};
use crate::cases::{Grid, Vector};
use crate::{buffers, textures};

/// Runs `blur` on seeded scenes that swirl, with hostile values and a viewport, and holds it to the twin.
fn check<C: Pixel, M: Vector>(
    count: u32,
    largest: [u32; 2],
    blur: impl Fn(&Shot<C, M>) -> Grid<C>,
) {
    let speed = prop::sample::select(&[0.0, 3.0, 12.0, 40.0, 40.0, 700.0][..]);
    let moving = (prop::array::uniform4(0.0..1.0f32), prop::array::uniform2(-1.0..1.0f32), speed);
    let side = |largest: u32| prop_oneof![1 => 3..20u32, 3 => largest * 9 / 10..=largest];
    let scenes = (
        side(largest[0]),
        side(largest[1]),
        prop::collection::vec(moving, 1..7),
        any::<[bool; 2]>(),
    );
    let result = TestRunner::new(seeded(count)).run(
        &scenes,
        |(width, height, drawn, [is_hostile, has_viewport])| {
            let sprites = drawn.iter().map(|&(place, direction, speed)| {
                let rect =
                    std::array::from_fn(|i| (place[i] * [width, height, 40, 40][i] as f32) as u32);
                sprite(rect, 0.1 + 20.0 * place[0], direction.map(|side| side * speed))
            });
            let mut shot = Shot::<C, M>::new([width, height], &sprites.collect::<Vec<_>>());
            for (index, motion) in (0..).zip(&mut shot.motion.data) {
                let [x, y] = motion.get();
                *motion = M::new([x, y + 0.002 * x * (index % width) as f32]);
            }
            if is_hostile {
                shot.colour.set(width / 2, height / 2, C::new([f32::NAN, 1.0, f32::INFINITY, 1.0]));
                shot.motion.set(width / 3, height / 2, M::new([f32::INFINITY, f32::NAN]));
                shot.depth.set(width / 2, height / 3, f32::NAN);
            }
            shot.options.viewport = has_viewport.then_some(Rect::new(1, 2, width - 2, height - 2));
            for (index, (got, want)) in blur(&shot).data.iter().zip(&shot.twin().data).enumerate() {
                let is_close = |(got, want): (f32, f32)| {
                    (got - want).abs() <= C::ROUNDING * want.abs()
                        || !got.is_finite() && !want.is_finite()
                };
                let place = (index as u32 % width, index as u32 / width);
                assert!(
                    got.get().into_iter().zip(want.get()).all(is_close),
                    "{got:?}, not {want:?}, at {place:?}"
                );
            }
            Ok(())
        },
    );
    result.unwrap();
}

fn encode<C: Pixel, M: Vector>(gpu: &Gpu, shot: &Shot<C, M>) -> Grid<C> {
    let [colour, out] = [&shot.colour, &shot.blank()].map(|grid| buffers::upload(gpu, grid));
    let (depth, motion) = (buffers::upload(gpu, &shot.depth), buffers::upload(gpu, &shot.motion));
    let mut job = gpu.job();
    Blurrer::new(gpu)
        .unwrap()
        .encode(job.encoder(), &colour, &depth, &motion, &out, &shot.options)
        .unwrap();
    job.submit().unwrap();
    buffers::download(gpu, &out)
}

#[test]
fn buffers_match_the_twin() {
    let Some(gpu) = testing::plain_gpu() else { return };
    check::<[f16; 4], [f16; 2]>(14, [90, 70], |shot| encode(gpu, shot));
    // Large enough for tiles whose taps need no clamping.
    check::<[f16; 4], [f16; 2]>(3, [350, 350], |shot| encode(gpu, shot));
}

#[test]
fn buffers_and_host_memory_run_in_bands() {
    let limit = |request: &mut twinpass_gpu_core::Request| {
        request.limits.max_storage_buffer_binding_size = 128 << 10
    };
    let Some(gpu) = testing::open(limit) else { return };
    check::<[f32; 4], [f32; 2]>(4, [20, 700], |shot| encode(&gpu, shot));
    let blurrer = Blurrer::new(&gpu).unwrap();
    check::<[f32; 4], [f32; 2]>(4, [20, 700], |shot| {
        let (Shot { colour, depth, motion, options }, mut out) = (shot, shot.blank());
        blurrer
            .run(colour.plane(), depth.plane(), motion.plane(), out.plane_mut(), options)
            .unwrap();
        out
    });
}

#[test]
fn textures_match_the_twin() {
    let Some(gpu) = testing::plain_gpu() else { return };
    let blurrer = Blurrer::new(gpu).unwrap();
    for usage in [Usages::STORAGE_BINDING, Usages::RENDER_ATTACHMENT] {
        check::<[f16; 4], [f16; 2]>(6, [90, 70], |shot| {
            let colour =
                textures::upload(gpu, &shot.colour, Format::Rgba16Float, Usages::TEXTURE_BINDING);
            let depth =
                textures::upload(gpu, &shot.depth, Format::R32Float, Usages::TEXTURE_BINDING);
            let motion =
                textures::upload(gpu, &shot.motion, Format::Rg16Float, Usages::TEXTURE_BINDING);
            let (out, mut job) =
                (textures::upload(gpu, &shot.blank(), Format::Rgba16Float, usage), gpu.job());
            let view = colour.create_view(&Default::default());
            blurrer
                .encode_textures(job.encoder(), &view, &depth, &motion, &out, &shot.options)
                .unwrap();
            let aliased = blurrer.encode_textures(
                job.encoder(),
                &view,
                &depth,
                &motion,
                &colour,
                &shot.options,
            );
            assert!(aliased.is_err());
            job.submit().unwrap();
            textures::download(gpu, &out)
        });
    }
}
