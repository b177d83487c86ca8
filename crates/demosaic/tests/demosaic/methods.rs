//! What every method promises, on both backends.

use twinpass_demosaic::{Noise, Rect};

use crate::support::{Backend, Frame, Random, methods, scene, with_method, worst};

#[test]
fn flat_colours_stay_flat_at_every_size() {
    for backend in Backend::all() {
        for (method, cfa) in methods() {
            let cell = cfa.period();
            let colours = [[0.9, 0.02, 0.3], [0.0; 3], [1.0; 3], [-0.01, 0.5, 2.0]];
            for ((width, height), colour) in
                [(cell, cell), (cell + 1, 31), (45, cell + 1), (33, 27)].into_iter().zip(colours)
            {
                let picture = backend
                    .rgb(&Frame::new(cfa, width, height, |_, _| colour), &with_method(method));
                let error = worst(&picture, &vec![colour; picture.len()]);
                // Half a step of a 16-bit result.
                assert!(error < 7e-6, "{method}, {cfa}, {width}x{height} on {backend:?}: {error}");
            }
        }
    }
}

#[test]
fn clean_samples_are_kept_and_exposure_only_scales() {
    for backend in Backend::all() {
        for (method, cfa) in methods() {
            let (frame, options) = (Frame::new(cfa, 61, 47, scene), with_method(method));
            let picture = backend.rgb(&frame, &options);
            for (i, (pixel, sample)) in (0..).zip(picture.iter().zip(&frame.samples)) {
                let kept = pixel[cfa.colour(i % 61, i / 61)];
                assert!(
                    (kept - sample).abs() < 1e-6,
                    "{method}, {cfa} on {backend:?}: {kept} for {sample}"
                );
            }
            for scale in [1.0 / 256.0, 16.0] {
                let scaled = Frame::new(cfa, 61, 47, |x, y| scene(x, y).map(|value| value * scale));
                let back: Vec<_> = backend
                    .rgb(&scaled, &options)
                    .iter()
                    .map(|pixel| pixel.map(|value| value / scale))
                    .collect();
                let error = worst(&back, &picture);
                assert!(error < 2e-3, "{method}, {cfa}, times {scale} on {backend:?}: {error}");
            }
        }
    }
}

#[test]
fn a_crop_is_that_part_of_the_whole_wherever_tiles_fall() {
    for (method, cfa) in methods() {
        for (width, height) in [(800, 20), (24, 300)] {
            let (frame, mut options) = (Frame::new(cfa, width, height, scene), with_method(method));
            let whole = Backend::Cpu.rgb(&frame, &options);
            let near_corner = Rect { x: width - 3, y: height - 2, width: 3, height: 2 };
            let crops = [
                Rect { x: 13, y: 7, width: width - 13, height: height - 9 },
                near_corner,
                Rect { x: 0, y: 0, width: 1, height: 1 },
            ];
            for crop in crops {
                options.crop = Some(crop);
                let rows =
                    whole.chunks(width as usize).skip(crop.y as usize).take(crop.height as usize);
                let part: Vec<_> = rows
                    .flat_map(|row| &row[crop.x as usize..][..crop.width as usize])
                    .copied()
                    .collect();
                let error = worst(&Backend::Cpu.rgb(&frame, &options), &part);
                assert!(error < 1e-5, "{method}, {cfa}, {crop:?}: {error}");
            }
        }
    }
}

#[test]
fn noise_around_black_leaves_no_bias() {
    const SIGMA: f32 = 0.004;
    for backend in Backend::all() {
        for (method, cfa) in methods() {
            let mut random = Random(5);
            let frame = Frame::new(cfa, 120, 96, |_, _| [SIGMA * random.normal(); 3]);
            let mut options = with_method(method);
            options.noise = Noise::new(4e-4, SIGMA * SIGMA);
            let picture = backend.rgb(&frame, &options);
            for c in 0..3 {
                let mean = picture.iter().map(|pixel| pixel[c]).sum::<f32>() / picture.len() as f32;
                // Clipping at black would give 0.4 sigma. Chance gives 0.02.
                assert!(
                    mean.abs() < 0.1 * SIGMA,
                    "{method}, {cfa} on {backend:?}: channel {c} is {} sigma",
                    mean / SIGMA
                );
            }
        }
    }
}

#[test]
fn hostile_floats_give_finite_pixels() {
    let hostile =
        [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, f32::MIN, 1e-42, -0.0, 0.0, 0.5];
    for backend in Backend::all() {
        for (method, cfa) in methods() {
            let mut random = Random(9);
            let frame =
                Frame::new(cfa, 40, 30, |_, _| [hostile[(random.unit() * 9.0) as usize]; 3]);
            let picture = backend.rgb(&frame, &with_method(method));
            assert!(
                picture.as_flattened().iter().all(|value| value.is_finite()),
                "{method}, {cfa} on {backend:?}"
            );
        }
    }
}

/// With every optional feature, and with none in buffers so small that the frame is cut both ways.
#[cfg(feature = "gpu")]
#[test]
fn the_gpu_matches_the_twin_whole_and_in_bands() {
    use twinpass_demosaic::{Method, Orientation, wgpu};
    use twinpass_gpu_core::testing;

    // Both force regions. The scratch of `best` with its halo needs the larger.
    let small = [384 << 10, 768 << 10].map(|bytes| {
        testing::open(|request| {
            request.features = wgpu::Features::empty();
            request.limits.max_storage_buffer_binding_size = bytes;
            request.limits.max_buffer_size = bytes;
        })
    });
    let software =
        testing::gpu().is_some_and(|gpu| gpu.info().device_type == wgpu::DeviceType::Cpu);
    for (method, cfa) in methods() {
        // A software driver takes seconds to compile a network, and uses no optional feature for
        // any. The smallest then stands for all in bands.
        let slow = software && matches!(method, Method::Balanced | Method::Best);
        let (devices, width, height) = if slow { (1, 103, 55) } else { (2, 203, 131) };
        for (noise, orientation) in
            [(Noise::NONE, Orientation::Upright), (Noise::new(1e-3, 1e-5), Orientation::Rotate90)]
        {
            let mut random = Random(3);
            let frame = Frame::new(cfa, width, height, |x, y| {
                scene(x, y).map(|value| value + 0.01 * random.normal())
            });
            let mut options = with_method(method);
            (options.noise, options.orientation) = (noise, orientation);
            let twin = Backend::Cpu.rgb(&frame, &options);
            let gpus =
                testing::gpu().into_iter().chain(&small[usize::from(method == Method::Best)]);
            for (device, gpu) in gpus.enumerate().take(devices) {
                let error = worst(&Backend::on(gpu).rgb(&frame, &options), &twin);
                assert!(
                    error <= crate::support::tolerance(method, gpu),
                    "{method}, {cfa}, {noise:?}, device {device}: {error}"
                );
            }
        }
    }
}
