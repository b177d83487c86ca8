//! The pass over buffers and over host memory, against the twin.

use bytemuck::Pod;
use proptest::prelude::Just;
use twinpass_dilate::{Buffer, BufferExtras, Dilator, Error, Gpu, Image, Rule, SkyFill, f16, wgpu};
use twinpass_gpu_core::{block_on, testing};

use crate::cases::{Case, Grid, Outputs, Variant, Vector, for_cases};
use crate::extras::check_sky_motion;

/// More than two workgroups each way.
const LARGEST: [u32; 2] = [150, 80];

pub(crate) fn upload<T: Pod>(gpu: &Gpu, grid: &Grid<T>) -> Image<T> {
    let buffer = wgpu::util::DeviceExt::create_buffer_init(
        gpu.device(),
        &wgpu::util::BufferInitDescriptor {
            label: None,
            contents: bytemuck::cast_slice(&grid.data),
            usage: wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC,
        },
    );
    Image::new(Buffer::wrap(buffer), grid.size[0], grid.size[1], grid.stride).unwrap()
}

pub(crate) fn download<T: Pod>(gpu: &Gpu, image: &Image<T>) -> Grid<T> {
    let mut job = gpu.job();
    let download = job.download(image.buffer()).unwrap();
    job.submit().unwrap();
    Grid { size: image.size(), stride: image.stride(), data: block_on(download.to_vec()).unwrap() }
}

pub(crate) fn encode<M: Vector>(gpu: &Gpu, case: &Case<M>) -> Outputs<M> {
    let [depth, previous] = [&case.depth, &case.previous].map(|grid| upload(gpu, grid));
    let [motion, out] = [&case.motion, &case.blank.motion].map(|grid| upload(gpu, grid));
    let [out_depth, mask] = [&case.blank.depth, &case.blank.disocclusion]
        .map(|grid| grid.as_ref().map(|grid| upload(gpu, grid)));
    let offset = case.blank.offset.as_ref().map(|grid| upload(gpu, grid));
    let tile_max = case.blank.tile_max.as_ref().map(|grid| upload(gpu, grid));
    let mut extras = BufferExtras::default();
    (extras.depth, extras.offset, extras.tile_max) =
        (out_depth.as_ref(), offset.as_ref(), tile_max.as_ref());
    extras.disocclusion = mask.as_ref().map(|mask| (&previous, mask));

    let mut job = gpu.job();
    Dilator::new(gpu)
        .unwrap()
        .encode_with(job.encoder(), &depth, &motion, &out, extras, &case.options)
        .unwrap();
    job.submit().unwrap();
    Outputs {
        motion: download(gpu, &out),
        depth: out_depth.map(|image| download(gpu, &image)),
        offset: offset.map(|image| download(gpu, &image)),
        tile_max: tile_max.map(|image| download(gpu, &image)),
        disocclusion: mask.map(|image| download(gpu, &image)),
    }
}

pub(crate) fn run<M: Vector>(dilator: &Dilator, case: &Case<M>) -> Result<Outputs<M>, Error> {
    let mut outputs = case.blank.clone();
    let (out, extras) = outputs.split(&case.previous);
    dilator.run_with(case.depth.plane(), case.motion.plane(), out, extras, &case.options)?;
    Ok(outputs)
}

fn check<M: Vector>(gpu: &Gpu, count: u32, variant: Variant) {
    for_cases::<M>(count, Just(variant), LARGEST, |case| {
        encode(gpu, case).assert_same_bits(&case.twin(), &case.options);
    });
}

#[test]
fn aligned_3x3_rules_match_the_twin() {
    let Some(gpu) = testing::gpu() else { return };
    let aligned = |rule, sky_fill| Variant { aligned: true, ..Variant::new(rule, 1, sky_fill) };
    check::<[f16; 2]>(gpu, 40, aligned(Rule::Default, SkyFill::Off));
    check::<[f32; 2]>(gpu, 30, aligned(Rule::Default, SkyFill::Thin));
    check::<[f32; 2]>(gpu, 20, Variant { threshold: true, ..aligned(Rule::Default, SkyFill::Off) });
    check::<[f16; 2]>(gpu, 40, aligned(Rule::D4r, SkyFill::All));
    check::<[f32; 2]>(gpu, 20, aligned(Rule::Fsr2, SkyFill::Off));
}

#[test]
fn every_rule_matches_the_twin_at_any_pitch() {
    let Some(gpu) = testing::gpu() else { return };
    check::<[f32; 2]>(gpu, 30, Variant::new(Rule::Default, 1, SkyFill::Off));
    check::<[f16; 2]>(
        gpu,
        40,
        Variant { copy_padding: true, ..Variant::new(Rule::D4r, 2, SkyFill::Thin) },
    );
    check::<[f16; 2]>(
        gpu,
        20,
        Variant {
            threshold: true,
            extras: 8,
            history: true,
            ..Variant::new(Rule::Default, 1, SkyFill::Off)
        },
    );
    check::<[f16; 2]>(gpu, 15, Variant::new(Rule::Fsr2, 3, SkyFill::Off));
    check::<[f32; 2]>(gpu, 15, Variant::new(Rule::Bevy, 2, SkyFill::Off));
}

const WITH_EXTRAS: Variant =
    Variant { extras: 15, copy_padding: true, ..Variant::new(Rule::Default, 2, SkyFill::All) };
const UPSCALED: Variant =
    Variant { extras: 15, upscaled: true, ..Variant::new(Rule::Default, 1, SkyFill::Off) };

#[test]
fn optional_outputs_and_upscaling_match_the_twin() {
    // No optional feature is used, so this shows that none is needed.
    let Some(gpu) = testing::plain_gpu() else { return };
    check::<[f16; 2]>(gpu, 30, WITH_EXTRAS);
    check::<[f32; 2]>(gpu, 30, UPSCALED);
}

#[test]
fn buffers_larger_than_a_binding_run_in_bands() {
    let Some(gpu) =
        testing::open(|request| request.limits.max_storage_buffer_binding_size = 20 << 10)
    else {
        return;
    };
    for variant in [
        WITH_EXTRAS,
        UPSCALED,
        Variant { aligned: true, ..Variant::new(Rule::D4r, 1, SkyFill::Thin) },
    ] {
        for_cases::<[f16; 2]>(15, Just(variant), [8, 900], |case| {
            encode(&gpu, case).assert_same_bits(&case.twin(), &case.options);
        });
    }
}

#[test]
fn host_memory_runs_in_bands() {
    let Some(gpu) = testing::tiny_gpu() else { return };
    let dilator = Dilator::new(gpu).unwrap();
    for variant in [
        UPSCALED,
        Variant {
            extras: 8,
            history: true,
            copy_padding: true,
            ..Variant::new(Rule::D4r, 1, SkyFill::Thin)
        },
    ] {
        for_cases::<[f32; 2]>(12, Just(variant), [200, 400], |case| {
            run(&dilator, case).unwrap().assert_same_bits(&case.twin(), &case.options);
        });
    }
}

#[test]
fn sky_motion_follows_the_turn() {
    let Some(gpu) = testing::gpu() else { return };
    // A device may round towards zero as it packs a half.
    check_sky_motion::<[f16; 2]>(f16::EPSILON.to_f32(), |case| encode(gpu, case));
}
