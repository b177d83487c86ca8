//! Life on somebody else's device: shared encoders, threads, faults and memory.

use twinpass_demosaic::*;
use twinpass_gpu_core::{block_on, testing};

use crate::support::{Backend, Frame, scene, with_method, worst};

#[test]
fn two_calls_in_one_encoder_keep_their_own_options() {
    let Some(gpu) = testing::gpu() else { return };
    let (frame, demosaicer, mut job) =
        (Frame::new(Cfa::GBRG, 40, 40, scene), Demosaicer::new(gpu).unwrap(), gpu.job());
    let mosaic = MosaicBuffer::new(
        &job.upload(Plane::new(&frame.samples, 40, 40).unwrap()).unwrap(),
        frame.cfa,
    );
    let calls = [Orientation::Upright, Orientation::Rotate270].map(|orientation| {
        let (mut options, image) =
            (with_method(Method::Balanced), gpu.image::<[f32; 4]>(40, 40).unwrap());
        options.orientation = orientation;
        demosaicer.encode(job.encoder(), &mosaic, &image, &options).unwrap();
        (options, job.download_image(&image).unwrap())
    });
    job.submit().unwrap();
    for (options, download) in calls {
        assert_eq!(
            block_on(download.to_vec()).unwrap(),
            Backend::on(gpu).run::<[f32; 4]>(&frame.mosaic(), &options)
        );
    }
}

#[test]
fn unfit_buffers_and_textures_are_refused_before_recording() {
    let Some(gpu) = testing::gpu() else { return };
    let (demosaicer, mut job) = (Demosaicer::new(gpu).unwrap(), gpu.job());
    let mut refuse = |mosaic: &MosaicBuffer, out: Target<'_>, cause: &str| {
        let message = demosaicer
            .encode(job.encoder(), mosaic, out, &Options::default())
            .unwrap_err()
            .to_string();
        assert!(message.contains(cause), "{message}");
    };
    let texture = |format, usage| {
        gpu.device().create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: 8, height: 8, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
        })
    };
    let (mosaic, image) = (
        MosaicBuffer::new(&gpu.image::<u16>(8, 8).unwrap(), Cfa::RGGB),
        gpu.image::<[u8; 4]>(8, 8).unwrap(),
    );
    let packed = |bytes: &Buffer<u8>, stride| MosaicBuffer::raw10(bytes, 8, 8, stride, Cfa::RGGB);
    refuse(&mosaic, (&gpu.image::<[u8; 4]>(8, 9).unwrap()).into(), "8x9");
    refuse(
        &mosaic,
        (&texture(wgpu::TextureFormat::Rg8Unorm, wgpu::TextureUsages::COPY_DST)).into(),
        "Rg8Unorm",
    );
    refuse(
        &mosaic,
        (&texture(wgpu::TextureFormat::Rgba8Unorm, wgpu::TextureUsages::COPY_SRC)).into(),
        "COPY_DST",
    );
    refuse(&packed(&gpu.buffer(79).unwrap(), 10), (&image).into(), "needs 80 bytes but has 79");
    refuse(&packed(&gpu.buffer(80).unwrap(), 9), (&image).into(), "stride is 9");
    refuse(
        &packed(&Buffer::wrap(gpu.uniform(&[0u8; 80]).unwrap().raw().clone()), 10),
        (&image).into(),
        "STORAGE",
    );
    refuse(
        &packed(&Buffer::wrap(image.buffer().raw().clone()), 10),
        (&image).into(),
        "another one",
    );
    block_on(job.finish()).unwrap();
}

#[test]
fn threads_share_a_demosaicer_and_its_future_is_send() {
    let Some(gpu) = testing::gpu() else { return };
    let (demosaicer, options) = (&Demosaicer::new(gpu).unwrap(), &with_method(Method::Bilinear));
    std::thread::scope(|scope| {
        for width in 50..54 {
            scope.spawn(move || {
                let frame = Frame::new(Cfa::GBRG, width, 40, scene);
                let (mosaic, twin) = (frame.mosaic(), Backend::Cpu.rgb(&frame, options));
                for _ in 0..5 {
                    let mut picture = vec![[0.0; 3]; twin.len()];
                    let future = demosaicer.run_async(
                        &mosaic,
                        PlaneMut::new(&mut picture, width, 40).unwrap(),
                        options,
                    );
                    let future: std::pin::Pin<Box<dyn Future<Output = _> + Send>> =
                        Box::pin(future);
                    block_on(future).unwrap();
                    assert!(worst(&picture, &twin) < 1e-6);
                }
            });
        }
    });
}

#[test]
fn memory_grows_with_neither_calls_nor_height_and_a_lost_device_is_an_error() {
    const BINDING: u64 = 64 << 10;
    let Some(gpu) = testing::limited_gpu(BINDING) else { return };
    let (backend, options) = (Backend::on(&gpu), with_method(Method::Bilinear));
    let pooled_after = |height, calls| {
        let frame = Frame::new(Cfa::RGGB, 64, height, scene);
        (0..calls).for_each(|_| drop(backend.rgb(&frame, &options)));
        gpu.pooled_bytes()
    };
    let settled = pooled_after(480, 3);
    gpu.trim();
    // A band of another size needs its own pixels and their download. And the samples of one to three
    // bands are on their way at once, as the device keeps up or not, each a quarter of the pixels' size.
    assert!(settled > 0 && pooled_after(9600, 1) <= settled + 3 * BINDING);
    let settled = pooled_after(4, 3);
    assert_eq!(pooled_after(4, 1000), settled);

    gpu.device().destroy();
    let (frame, mut pixels) = (Frame::new(Cfa::RGGB, 4, 4, scene), [[0f32; 3]; 16]);
    let result =
        backend.run_into(&frame.mosaic(), PlaneMut::new(&mut pixels, 4, 4).unwrap(), &options);
    assert!(matches!(result, Err(Error::Core(CoreError::DeviceLost))), "{result:?}");
}

#[test]
fn limits_too_small_for_one_cell_are_named() {
    let Some(gpu) = testing::limited_gpu(512) else { return };
    let (frame, mut pixels) = (Frame::new(Cfa::RGGB, 64, 64, scene), vec![[0u8; 3]; 64 * 64]);
    let out = PlaneMut::new(&mut pixels, 64, 64).unwrap();
    let result = Backend::on(&gpu).run_into(&frame.mosaic(), out, &with_method(Method::Bilinear));
    assert!(
        matches!(result, Err(Error::Core(CoreError::LimitExceeded { allowed: 512, .. }))),
        "{result:?}"
    );
}
