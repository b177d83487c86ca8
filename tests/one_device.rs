//! All four crates on a device that the caller made and owns.

use std::sync::{Arc, Mutex};

use twinpass_align::Aligner;
use twinpass_align::strip::{self, DevicePicture, Picture, Search};
use twinpass_demosaic::{Cfa, Demosaicer, Mosaic, MosaicBuffer};
use twinpass_dilate::{DepthKind, Dilator, Rule};
use twinpass_gpu_core::{Gpu, Image, Request, block_on, testing, wgpu};
use twinpass_vector::{Renderer, Status};

use crate::jobs::{self, HEIGHT, JOBS, WIDTH, assert_close, noise, picture, plane};

/// A device as an engine makes it, and what its own error handler has seen.
fn engine() -> Option<(Gpu, Arc<Mutex<Vec<String>>>)> {
    testing::gpu()?;
    let adapter = block_on(Request::instance().request_adapter(&Default::default())).unwrap();
    let (device, queue) = block_on(adapter.request_device(&Default::default())).unwrap();
    let errors = Arc::new(Mutex::new(Vec::new()));
    let seen = errors.clone();
    device.on_uncaptured_error(Arc::new(move |error| seen.lock().unwrap().push(error.to_string())));
    Some((Gpu::new(device, queue), errors))
}

#[test]
fn all_four_record_into_one_encoder() -> anyhow::Result<()> {
    let Some((gpu, errors)) = engine() else { return Ok(()) };
    let (first, second) = (noise(0, u16::from), noise(37, u16::from));
    let search = Search { window: 6, anchor_count: HEIGHT - 5, offset_start: -4, offset_count: 9 };
    let (scene, scene_options) = jobs::scene(0);
    let (depth, motion) = jobs::depth_and_motion(0);
    let rules = [Rule::Fsr2, Rule::Bevy].map(|rule| {
        let mut options = twinpass_dilate::Options::new(DepthKind::Linear);
        options.rule = rule;
        options
    });

    let mut job = gpu.job();
    let images = [job.upload(plane(&first))?, job.upload(plane(&second))?];
    let (depth_image, motion_image) = (job.upload(plane(&depth))?, job.upload(plane(&motion))?);
    job.submit()?;
    let winner = gpu.buffer(1)?;
    let developed: Image<[u8; 4]> = gpu.image(WIDTH, HEIGHT)?;
    let dilated: [Image<[f32; 2]>; 2] = [gpu.image(WIDTH, HEIGHT)?, gpu.image(WIDTH, HEIGHT)?];
    let drawn = gpu.device().create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: WIDTH, height: HEIGHT, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::STORAGE_BINDING | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    });
    let renderer = Renderer::new(&gpu)?;
    let prepared = renderer.prepare(&scene)?;

    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    let [above, below] = images.each_ref().map(DevicePicture::Values);
    Aligner::new(&gpu)?.encode(&mut encoder, above, below, search, &winner)?;
    let mosaic = MosaicBuffer::new(&images[0], Cfa::RGGB);
    Demosaicer::new(&gpu)?.encode(&mut encoder, &mosaic, &developed, &jobs::demosaic_options())?;
    let frame = renderer.encode(&mut encoder, &prepared, &drawn, &scene_options)?;
    for (out, options) in dilated.iter().zip(&rules) {
        Dilator::new(&gpu)?.encode(&mut encoder, &depth_image, &motion_image, out, options)?;
    }
    // Other calls come and go, on the same pools, before the caller submits.
    JOBS.iter().try_for_each(|(_, job)| job(&gpu, 5))?;
    gpu.queue().submit([encoder.finish()]);

    assert_eq!(frame.status()?, Status::Complete);
    let (developed, drawn) = (job.download_image(&developed)?, job.download_texture(&drawn)?);
    let winner = job.download(&winner)?;
    let dilated = [job.download_image(&dilated[0])?, job.download_image(&dilated[1])?];
    job.submit()?;
    let best =
        strip::search(Picture::Values(plane(&first)), Picture::Values(plane(&second)), search)?;
    assert_eq!((block_on(winner.to_vec())?[0].best(search), best.anchor), (best, 37));
    let mosaic = Mosaic::new(plane(&first), Cfa::RGGB);
    let twin = picture(|out| twinpass_demosaic::demosaic(&mosaic, out, &jobs::demosaic_options()))?;
    assert_close(&block_on(developed.to_vec())?, &twin);
    let twin = picture(|out| twinpass_vector::render(&scene, out, &scene_options))?;
    assert_close(&block_on(drawn.to_vec())?, &twin);
    for (download, options) in dilated.into_iter().zip(&rules) {
        let twin =
            picture(|out| twinpass_dilate::dilate(plane(&depth), plane(&motion), out, options))?;
        assert!(block_on(download.to_vec())? == twin);
    }
    assert_eq!(*errors.lock().unwrap(), [""; 0]);
    Ok(())
}

#[test]
fn all_four_run_from_several_threads() {
    let Some((gpu, errors)) = engine() else { return };
    std::thread::scope(|scope| {
        for thread in 0..6 {
            let gpu = &gpu;
            scope.spawn(move || {
                for (seed, (name, job)) in
                    (thread * 100..).zip(JOBS.iter().cycle().skip(thread as usize).take(24))
                {
                    job(gpu, seed).expect(name);
                }
            });
        }
    });
    assert_eq!(*errors.lock().unwrap(), [""; 0]);

    // The engine's handler is still the one in place.
    let unusable = wgpu::BufferDescriptor {
        label: None,
        size: 4,
        usage: wgpu::BufferUsages::empty(),
        mapped_at_creation: false,
    };
    drop(gpu.device().create_buffer(&unusable));
    assert_eq!(errors.lock().unwrap().len(), 1);
}
