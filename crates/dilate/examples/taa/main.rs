//! Adds dilation and motion blur to a renderer with TAA, on the renderer's own device, and writes
//! the same frame with and without each.
//!
//!     cargo run --release -p twinpass-dilate --example taa [FOLDER]

mod renderer;

use std::error::Error;
use std::path::{Path, PathBuf};

use twinpass_dilate::{
    BlurOptions, Blurrer, Camera, DepthKind, Dilator, Gpu, MotionUnits, Options, f16, wgpu,
};
use twinpass_gpu_core::block_on;

use renderer::{COLOUR, MOTION, Renderer, SIZE, target, view_projection};

const FRAMES: u32 = 24;
/// Samples in each pixel of the picture that each result is held against.
const REFERENCE_SAMPLES: u32 = 16;

/// The scene moves by a few pixels a frame, so the shutter stays open for several to show the blur.
const SHUTTER_FRAMES: f32 = 6.0;

type Picture = Vec<[f32; 3]>;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = std::env::args_os().nth(1).map_or(PathBuf::from("."), PathBuf::from);
    std::fs::create_dir_all(&folder)?;
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let adapter = block_on(instance.request_adapter(&Default::default()))?;
    let (device, queue) = block_on(adapter.request_device(&Default::default()))?;
    let renderer = Renderer::new(&device);
    let [mut plain_history, mut dilated_history] =
        [(); 2].map(|()| [(); 2].map(|()| target(&device, COLOUR)));

    // Once: a dilator on the renderer's device, a texture for its result, and how to read the inputs.
    let gpu = Gpu::new(device.clone(), queue.clone());
    let dilator = Dilator::new(&gpu)?;
    let dilated = target(&device, MOTION);
    let mut options = Options::new(DepthKind::Reversed);
    options.motion_encoding.units = MotionUnits::Ndc;

    for frame in 1..=FRAMES {
        let time = frame as f32;
        let mut encoder = device.create_command_encoder(&Default::default());
        renderer.draw(&mut encoder, time, jitter(frame));
        renderer.resolve(&mut encoder, &renderer.motion, &mut plain_history);

        // Every frame: one pass between drawing and TAA, which gives the sky its motion too.
        options.sky_camera =
            Some(Camera { current: view_projection(time), previous: view_projection(time - 1.0) });
        dilator.encode_textures(
            &mut encoder,
            &renderer.depth,
            &renderer.motion,
            &dilated,
            &options,
        )?;
        renderer.resolve(&mut encoder, &dilated, &mut dilated_history);
        queue.submit([encoder.finish()]);
    }

    // After TAA: motion blur, from the motion as it was drawn.
    let (blurred, mut encoder) =
        (target(&device, COLOUR), device.create_command_encoder(&Default::default()));
    let mut blur = BlurOptions::new(DepthKind::Reversed);
    (blur.motion_encoding, blur.shutter) = (options.motion_encoding, SHUTTER_FRAMES);
    let Renderer { depth, motion, .. } = &renderer;
    Blurrer::new(&gpu)?.encode_textures(
        &mut encoder,
        &dilated_history[0],
        depth,
        motion,
        &blurred,
        &blur,
    )?;
    queue.submit([encoder.finish()]);

    let [still, exposed] =
        [0.0, SHUTTER_FRAMES].map(|shutter| supersample(&gpu, &renderer, shutter));
    let (still, exposed) = (still?, exposed?);
    for (name, texture, reference) in [
        ("without-dilation", &plain_history[0], &still),
        ("with-dilation", &dilated_history[0], &still),
        ("without-blur", &dilated_history[0], &exposed),
        ("with-blur", &blurred, &exposed),
    ] {
        let (picture, path) = (read(&gpu, texture)?, folder.join(name).with_extension("png"));
        write_png(&path, &picture)?;
        println!(
            "{}: RMSE {:.4} against {REFERENCE_SAMPLES} samples a pixel",
            path.display(),
            rmse(&picture, reference)
        );
    }
    Ok(())
}

/// The R2 low-discrepancy sequence, in pixels.
fn jitter(index: u32) -> [f32; 2] {
    [0.754_877_7, 0.569_840_3].map(|step: f32| (step * index as f32).fract() - 0.5)
}

/// The last frame, antialiased by brute force over each pixel and over a shutter of so many frames.
fn supersample(gpu: &Gpu, renderer: &Renderer, shutter: f32) -> Result<Picture, Box<dyn Error>> {
    let mut mean = vec![[0.0; 3]; (SIZE[0] * SIZE[1]) as usize];
    for sample in 0..REFERENCE_SAMPLES {
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        let instant = (sample as f32 + 0.5) / REFERENCE_SAMPLES as f32 - 0.5;
        renderer.draw(&mut encoder, FRAMES as f32 + shutter * instant, jitter(sample));
        gpu.queue().submit([encoder.finish()]);
        for (mean, value) in
            mean.as_flattened_mut().iter_mut().zip(read(gpu, &renderer.colour)?.as_flattened())
        {
            *mean += value / REFERENCE_SAMPLES as f32;
        }
    }
    Ok(mean)
}

fn read(gpu: &Gpu, texture: &wgpu::Texture) -> Result<Picture, Box<dyn Error>> {
    let mut job = gpu.job();
    let download = job.download_texture::<[f16; 4]>(texture)?;
    job.submit()?;
    Ok(block_on(download.to_vec())?
        .iter()
        .map(|&[r, g, b, _]| [r, g, b].map(f16::to_f32))
        .collect())
}

fn rmse(a: &Picture, b: &Picture) -> f32 {
    let squares = a.as_flattened().iter().zip(b.as_flattened()).map(|(a, b)| (a - b).powi(2));
    (squares.sum::<f32>() / a.as_flattened().len() as f32).sqrt()
}

fn write_png(path: &Path, picture: &Picture) -> Result<(), Box<dyn Error>> {
    let mut encoder = png::Encoder::new(std::fs::File::create(path)?, SIZE[0], SIZE[1]);
    encoder.set_color(png::ColorType::Rgb);
    let bytes: Vec<_> =
        picture.as_flattened().iter().map(|value| (value * 255.0).round() as u8).collect();
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&bytes)?;
    Ok(writer.finish()?)
}
