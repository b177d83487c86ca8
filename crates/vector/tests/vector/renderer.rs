//! The GPU renderer's entry points: textures, redraws, misuse, lost devices and threads.

use twinpass_gpu_core::testing;
use twinpass_vector::kurbo::{Affine, Circle, Rect};
use twinpass_vector::peniko::Mix;
use twinpass_vector::{CoreError, Error, Options, PlaneMut, Renderer, Scene, Status, render, wgpu};

use crate::picture::{BLUE, RED, fill};
use crate::texture::{download, target, texture};
use crate::twins::{CURVE_LEVELS, assert_near, options, pixels};

/// Translucent discs inside 12 layers.
fn layered() -> Scene {
    let mut scene = Scene::new();
    for level in 0..12 {
        scene.push_layer(Mix::Normal, 0.95).unwrap();
        fill(
            &mut scene,
            [RED, BLUE][level % 2].with_alpha(0.5),
            &Circle::new((32.0, 32.0), 40.0 - 2.0 * level as f64),
        );
    }
    while scene.pop().is_ok() {}
    scene
}

#[test]
fn encode_is_whole_at_once_or_past_the_limits_after_two_frames() {
    for (gpu, most) in [(testing::gpu(), 1), (testing::tiny_gpu(), 3)] {
        let Some(gpu) = gpu else { return };
        let (renderer, size) = (Renderer::new(gpu).unwrap(), [61, 63]);
        let prepared = renderer.prepare(&layered()).unwrap();
        // Two views in one encoder.
        let views = [Affine::IDENTITY, Affine::translate((9.5, -3.0))]
            .map(|view| (options(view), target(gpu, size)));
        let rounds = (1..10).find(|_| {
            let mut encoder = gpu.device().create_command_encoder(&Default::default());
            let frames = views.each_ref().map(|(options, target)| {
                renderer.encode(&mut encoder, &prepared, target, options).unwrap()
            });
            gpu.queue().submit([encoder.finish()]);
            frames.map(|frame| frame.status().unwrap()) == [Status::Complete; 2]
        });
        assert!(rounds.is_some_and(|rounds| rounds <= most), "whole after {rounds:?} rounds");
        for (options, target) in &views {
            let encoded = download(gpu, target);
            assert_near(
                &encoded,
                &pixels(size, |out| render(&layered(), out, options)),
                CURVE_LEVELS,
            );
            renderer.draw(&renderer.prepare(&layered()).unwrap(), target, options).unwrap();
            assert_near(&download(gpu, target), &encoded, 0);
        }
    }
}

#[test]
fn redraws_settle_however_late_they_are_read_and_whatever_is_drawn_between() {
    let Some(gpu) = testing::tiny_gpu() else { return };
    let mut other = Scene::new();
    fill(&mut other, RED, &Circle::new((8.0, 8.0), 8.0));
    for lag in [0, 1, 3] {
        let (renderer, target) = (Renderer::new(gpu).unwrap(), target(gpu, [61, 63]));
        let (mut pending, mut statuses) = (Vec::new(), Vec::new());
        for _ in 0..3 * (lag + 1) + 2 {
            let mut encoder = gpu.device().create_command_encoder(&Default::default());
            let [other, frame] = [&other, &layered()].map(|scene| {
                let prepared = renderer.prepare(scene).unwrap();
                renderer.encode(&mut encoder, &prepared, &target, &Options::default()).unwrap()
            });
            gpu.queue().submit([encoder.finish()]);
            assert_eq!(other.status().unwrap(), Status::Complete);
            pending.push(frame);
            if pending.len() > lag {
                statuses.push(pending.remove(0).status().unwrap());
            }
        }
        assert_eq!(statuses[0], Status::Redraw);
        assert_eq!(statuses[2 * (lag + 1)..], [Status::Complete; 3], "{statuses:?}");
    }
}

#[test]
fn a_scene_that_is_dropped_before_its_frame_is_submitted_is_still_drawn() {
    let Some(gpu) = testing::open(|_| ()) else { return };
    let renderer = Renderer::new(&gpu).unwrap();
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    let (mut scene, options) = (Scene::new(), Options::default());
    let targets =
        [(RED, true), (BLUE, true), (RED, false), (BLUE, false)].map(|(color, prepares)| {
            let target = target(&gpu, [4, 4]);
            scene.clear();
            fill(&mut scene, color, &Rect::new(0.0, 0.0, 4.0, 4.0));
            let frame = match prepares {
                true => renderer.encode(
                    &mut encoder,
                    &renderer.prepare(&scene).unwrap(),
                    &target,
                    &options,
                ),
                false => renderer.encode_scene(&mut encoder, &scene, &target, &options),
            };
            drop(frame.unwrap());
            (color, target)
        });
    gpu.queue().submit([encoder.finish()]);
    for (color, target) in targets {
        assert_eq!(download::<[u8; 4]>(&gpu, &target), [color.to_rgba8().to_u8_array(); 16]);
    }
}

#[test]
fn misuse_is_a_typed_error() {
    let (Some(gpu), Some(tiny)) = (testing::gpu(), testing::tiny_gpu()) else { return };
    let (renderer, options) = (Renderer::new(gpu).unwrap(), Options::default());
    let prepared = renderer.prepare(&layered()).unwrap();
    let unbound =
        texture(gpu, [8, 8], wgpu::TextureFormat::Rgba8Unorm, wgpu::TextureUsages::COPY_DST);
    let floats =
        texture(gpu, [8, 8], wgpu::TextureFormat::R32Float, wgpu::TextureUsages::STORAGE_BINDING);
    for wrong in [unbound, floats] {
        assert!(matches!(renderer.draw(&prepared, &wrong, &options), Err(Error::Target { .. })));
    }
    let other = Renderer::new(tiny).unwrap();
    assert!(matches!(
        other.draw(&prepared, &target(tiny, [8, 8]), &options),
        Err(Error::OtherDevice)
    ));

    let frame =
        renderer.encode(gpu.job().encoder(), &prepared, &target(gpu, [8, 8]), &options).unwrap();
    assert!(matches!(frame.status(), Err(Error::Core(CoreError::NotSubmitted))));

    // The tiny device has room for 32 levels of one tile.
    let mut deep = Scene::new();
    (0..40).for_each(|_| deep.push_layer(Mix::Normal, 0.9).unwrap());
    fill(&mut deep, RED, &Rect::new(20.0, 20.0, 30.0, 30.0));
    while deep.pop().is_ok() {}
    let error = other.run(&deep, PlaneMut::new(&mut [[0; 4]; 48 * 48], 48, 48).unwrap(), &options);
    assert!(matches!(error, Err(Error::TileTooFull { x: 16, y: 16, .. })), "{error:?}");
}

#[test]
fn a_destroyed_device_is_an_error() {
    let Some(gpu) = testing::open(|_| ()) else { return };
    let (renderer, target) = (Renderer::new(&gpu).unwrap(), target(&gpu, [8, 8]));
    let prepared = renderer.prepare(&layered()).unwrap();
    gpu.device().destroy();
    assert!(matches!(
        renderer.draw(&prepared, &target, &Options::default()),
        Err(Error::Core(CoreError::DeviceLost))
    ));
    assert!(matches!(renderer.prepare(&layered()), Err(Error::Core(CoreError::DeviceLost))));
}

#[test]
fn threads_share_a_prepared_scene_and_memory_stays_flat() {
    let Some(gpu) = testing::open(|_| ()) else { return };
    let renderer = Renderer::new(&gpu).unwrap();
    let prepared = renderer.prepare(&layered()).unwrap();
    let read = || pixels([40, 40], |out| renderer.read(&prepared, out, &Options::default()));
    let first = read();
    read();
    let pooled = gpu.pooled_bytes();
    (0..50).for_each(|_| assert_near(&read(), &first, 0));
    assert_eq!(gpu.pooled_bytes(), pooled);
    std::thread::scope(|scope| {
        (0..3).for_each(|_| {
            drop(scope.spawn(|| (0..5).for_each(|_| assert_near(&read(), &first, 0))))
        })
    });
}
