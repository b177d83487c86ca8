//! Sharing a device, and devices that fail.

use twinpass_dilate::{Buffer, CoreError, DepthKind, Dilator, Error, Image, Options, wgpu};
use twinpass_gpu_core::{block_on, testing};

use crate::buffers::{download, run, upload};
use crate::cases::{Case, Grid, Outputs};
use crate::rules::labelled;

fn steps(size: [u32; 2]) -> Case<[f32; 2]> {
    let depth = Grid::from_fn(size, |x, y| 0.3 + 0.1 * ((x / 3 + y / 2) % 4) as f32);
    let mut case = labelled(depth, Options::new(DepthKind::Reversed));
    case.blank = Outputs {
        motion: case.blank.motion,
        depth: None,
        offset: None,
        tile_max: None,
        disocclusion: None,
    };
    case
}

#[test]
fn two_calls_in_one_encoder_keep_their_own_options() {
    let Some(gpu) = testing::gpu() else { return };
    let (dilator, mut job) = (Dilator::new(gpu).unwrap(), gpu.job());
    let recorded = [DepthKind::Reversed, DepthKind::Standard].map(|kind| {
        let case = Case { options: Options::new(kind), ..steps([41, 20]) };
        let (depth, motion, out) =
            (upload(gpu, &case.depth), upload(gpu, &case.motion), upload(gpu, &case.blank.motion));
        dilator.encode(job.encoder(), &depth, &motion, &out, &case.options).unwrap();
        (out, case.twin().motion)
    });
    job.submit().unwrap();
    assert_ne!(recorded[0].1.data, recorded[1].1.data);
    for (out, expected) in recorded {
        download(gpu, &out).assert_same_bits(&expected, "motion");
    }
}

#[test]
fn unusable_buffers_are_refused_before_recording() {
    let Some(gpu) = testing::gpu() else { return };
    let (dilator, case, mut job) = (Dilator::new(gpu).unwrap(), steps([8, 8]), gpu.job());
    let (depth, motion) = (upload(gpu, &case.depth), upload(gpu, &case.motion));
    let descriptor = wgpu::BufferDescriptor {
        label: None,
        size: 512,
        usage: wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    };
    let unbindable =
        Image::new(Buffer::wrap(gpu.device().create_buffer(&descriptor)), 8, 8, 8).unwrap();
    let mut refusal = |out| {
        dilator.encode(job.encoder(), &depth, &motion, out, &case.options).unwrap_err().to_string()
    };
    assert_eq!(refusal(&unbindable), "the output lacks the usage STORAGE");
    assert_eq!(refusal(&motion), "motion and the output are the same buffer or texture");
    block_on(job.finish()).unwrap();
}

#[test]
fn a_row_too_long_for_the_device_is_an_error() {
    let Some(gpu) = testing::tiny_gpu() else { return };
    let error = run(&Dilator::new(gpu).unwrap(), &steps([5000, 4])).unwrap_err();
    assert!(
        matches!(
            error,
            Error::Core(CoreError::LimitExceeded { allowed: testing::TINY_BINDING_BYTES, .. })
        ),
        "{error}"
    );
}

#[test]
fn threads_share_a_dilator_until_the_device_is_destroyed() {
    let Some(gpu) = testing::open(|_| ()) else { return };
    let (dilator, case) = (Dilator::new(&gpu).unwrap(), steps([40, 20]));
    let expected = case.twin();
    let repeat = |calls| {
        (0..calls)
            .for_each(|_| run(&dilator, &case).unwrap().assert_same_bits(&expected, &case.options))
    };

    repeat(10);
    let pooled = gpu.pooled_bytes();
    repeat(1000);
    assert_eq!(gpu.pooled_bytes(), pooled, "memory stays flat");
    std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(|| repeat(10)))));

    gpu.device().destroy();
    assert_eq!(run(&dilator, &case).unwrap_err(), Error::Core(CoreError::DeviceLost));
}
