//! A small job for each crate. Each asserts that the GPU gave its twin's result, or returns the
//! error that it gave instead. `seed` varies the input.

use anyhow::Result;
use twinpass_align::{Aligner, Frame, Stitcher};
use twinpass_demosaic::{Cfa, Demosaicer, Method, Mosaic};
use twinpass_dilate::{DepthKind, Dilator};
use twinpass_gpu_core::{Error, Gpu, Plane, PlaneMut};
use twinpass_vector::kurbo::{Affine, Circle, Stroke};
use twinpass_vector::peniko::{Color, Fill};
use twinpass_vector::{Renderer, Scene};

pub(crate) const WIDTH: u32 = 96;
pub(crate) const HEIGHT: u32 = 80;
pub(crate) const PIXELS: usize = (WIDTH * HEIGHT) as usize;

pub(crate) type Job = fn(&Gpu, u32) -> Result<()>;

pub(crate) const JOBS: [(&str, Job); 4] =
    [("align", align), ("demosaic", demosaic), ("vector", vector), ("dilate", dilate)];

/// The device error behind a job's error, if it is one.
pub(crate) fn core_error(error: &anyhow::Error) -> Option<&Error> {
    match (error.downcast_ref(), error.downcast_ref(), error.downcast_ref(), error.downcast_ref()) {
        (Some(twinpass_align::Error::Core(core)), ..)
        | (_, Some(twinpass_demosaic::Error::Core(core)), ..)
        | (.., Some(twinpass_vector::Error::Core(core)), _)
        | (.., Some(twinpass_dilate::Error::Core(core))) => Some(core),
        _ => None,
    }
}

/// `HEIGHT` rows of an endless field of noise, from row `top` on.
pub(crate) fn noise<T>(top: u32, value: impl Fn(u8) -> T) -> Vec<T> {
    let byte = |i: u32| ((i / 2).wrapping_mul(i / 2 + 7).wrapping_mul(0x9e37_79b1) >> 24) as u8;
    (top * WIDTH..(top + HEIGHT) * WIDTH).map(|i| value(byte(i))).collect()
}

pub(crate) fn plane<T>(values: &[T]) -> Plane<'_, T> {
    Plane::new(values, WIDTH, HEIGHT).unwrap()
}

/// The picture that `fill` writes.
pub(crate) fn picture<T: Clone + Default, E>(
    fill: impl FnOnce(PlaneMut<'_, T>) -> Result<(), E>,
) -> Result<Vec<T>, E> {
    let mut pixels = vec![T::default(); PIXELS];
    fill(PlaneMut::new(&mut pixels, WIDTH, HEIGHT).unwrap()).map(|()| pixels)
}

/// Float kernels may round a channel to the next code.
#[track_caller]
pub(crate) fn assert_close(gpu: &[[u8; 4]], twin: &[[u8; 4]]) {
    assert_eq!(gpu.len(), twin.len());
    let differences =
        gpu.as_flattened().iter().zip(twin.as_flattened()).map(|(a, b)| a.abs_diff(*b));
    assert!(differences.max() <= Some(1));
}

fn align(gpu: &Gpu, seed: u32) -> Result<()> {
    let options = twinpass_align::Options::default();
    let mut stitcher: Stitcher<u8> = Aligner::new(gpu)?.stitcher(&options)?;
    let frame = |top| Frame::new(noise(top, |grey| [grey, grey, grey, 255]), WIDTH, HEIGHT);
    let scroll = 20 + seed % 16;
    stitcher.push(frame(seed)?)?;
    let placement = stitcher.push(frame(seed + scroll)?)?;
    assert_eq!((placement.x, placement.y), (0, scroll as i32));
    Ok(())
}

pub(crate) fn demosaic_options() -> twinpass_demosaic::Options {
    let mut options = twinpass_demosaic::Options::default();
    options.method = Method::EdgeAware;
    options
}

fn demosaic(gpu: &Gpu, seed: u32) -> Result<()> {
    let (samples, options) = (noise(seed, |sample| sample), demosaic_options());
    let mosaic = Mosaic::new(plane(&samples), Cfa::RGGB);
    let on_gpu = picture(|out| Demosaicer::new(gpu)?.run(&mosaic, out, &options))?;
    assert_close(&on_gpu, &picture(|out| twinpass_demosaic::demosaic(&mosaic, out, &options))?);
    Ok(())
}

pub(crate) fn scene(seed: u32) -> (Scene, twinpass_vector::Options) {
    let (mut scene, place) = (Scene::new(), Affine::translate((f64::from(seed % 16), 0.3)));
    scene.push_clip(Fill::NonZero, place, &Circle::new((40.0, 40.0), 35.0)).unwrap();
    let ring = Circle::new((55.0, 45.0), 25.0);
    scene.stroke(&Stroke::new(9.0), place, Color::from_rgb8(200, 40, 0), None, &ring).unwrap();
    scene.pop().unwrap();
    let mut options = twinpass_vector::Options::default();
    options.background = Color::WHITE;
    (scene, options)
}

fn vector(gpu: &Gpu, seed: u32) -> Result<()> {
    let (scene, options) = scene(seed);
    let on_gpu = picture(|out| Renderer::new(gpu)?.run(&scene, out, &options))?;
    assert_close(&on_gpu, &picture(|out| twinpass_vector::render(&scene, out, &options))?);
    Ok(())
}

pub(crate) fn depth_and_motion(seed: u32) -> (Vec<f32>, Vec<[f32; 2]>) {
    (noise(seed, |byte| f32::from(byte) + 1.0), noise(seed + HEIGHT, |byte| [byte.into(), 1.0]))
}

fn dilate(gpu: &Gpu, seed: u32) -> Result<()> {
    let (depth, motion) = depth_and_motion(seed);
    let (depth, motion, options) =
        (plane(&depth), plane(&motion), twinpass_dilate::Options::new(DepthKind::Linear));
    let on_gpu = picture(|out| Dilator::new(gpu)?.run(depth, motion, out, &options))?;
    assert!(on_gpu == picture(|out| twinpass_dilate::dilate(depth, motion, out, &options))?);
    Ok(())
}
