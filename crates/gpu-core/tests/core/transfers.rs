use std::fmt::Debug;

use bytemuck::Pod;
use proptest::prelude::*;
use twinpass_gpu_core::testing::{gpu, open, seeded};
use twinpass_gpu_core::{Error, Gpu, Plane, PlaneMut, block_on, wgpu};
use twinpass_shaders::gpu_core::COPY;

/// Sends a plane to the device, through the copy kernel and back.
pub(crate) async fn copy<T: Pod + Send + Sync>(
    gpu: &Gpu,
    from: Plane<'_, T>,
    to: PlaneMut<'_, T>,
) -> Result<(), Error> {
    let mut job = gpu.job();
    let source = job.upload(from)?;
    let destination = job.image::<T>(from.width(), from.height())?;
    let groups = gpu.spread((source.buffer().len() * size_of::<T>()).div_ceil(16 * 256) as u32);
    gpu.kernel(&COPY, &[])?.dispatch(
        job.encoder(),
        &[(0, source.binding()), (1, destination.binding())],
        groups,
    )?;
    let download = job.download_image(&destination)?;
    job.submit()?;
    download.read_into(to).await
}

pub(crate) fn copy_words(gpu: &Gpu, len: u32) -> Result<(), Error> {
    let (from, mut to): (Vec<u32>, _) = ((1..=len).collect(), vec![0; len as usize]);
    block_on(copy(gpu, Plane::new(&from, len, 1)?, PlaneMut::new(&mut to, len, 1)?))?;
    assert_eq!(from, to);
    Ok(())
}

fn round_trip<T: Pod + Send + Sync + PartialEq + Debug>(width: u32, height: u32, padding: usize) {
    let Some(gpu) = gpu() else { return };
    let stride = width as usize + padding;
    let mut from = vec![T::zeroed(); stride * height as usize];
    for (index, byte) in bytemuck::cast_slice_mut::<T, u8>(&mut from).iter_mut().enumerate() {
        *byte = (index % 251) as u8;
    }
    let from = Plane::with_stride(&from, width, height, stride).unwrap();
    let mut to = vec![T::zeroed(); width as usize * height as usize];
    block_on(copy(gpu, from, PlaneMut::new(&mut to, width, height).unwrap())).unwrap();
    assert!(from.rows().flatten().eq(&to));
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn planes_come_back_unchanged(width in prop_oneof![0..9u32, 0..700u32], height in prop_oneof![0..3u32, 0..400u32], padding in 0..4usize) {
        round_trip::<u8>(width, height, padding);
        round_trip::<[u8; 3]>(width, height, padding);
        round_trip::<[u16; 3]>(width, height, padding);
    }

    #[test]
    fn slices_come_back_unchanged(len in prop_oneof![0..9usize, 0..900_000usize]) {
        let Some(gpu) = gpu() else { return Ok(()) };
        let data: Vec<u8> = (0..len).map(|index| (index % 251) as u8).collect();
        let mut job = gpu.job();
        for buffer in [job.upload_slice(&data).unwrap(), gpu.buffer_from(&data).unwrap()] {
            let download = job.download(&buffer).unwrap();
            job.submit().unwrap();
            prop_assert!(block_on(download.to_vec()).unwrap() == data);
        }
    }
}

#[test]
fn futures_finish_under_a_foreign_executor() {
    let Some(gpu) = gpu() else { return };
    fn sendable<F: Send>(future: F) -> F {
        future
    }
    let mut to = [0; 4];
    let planes = (Plane::new(&[1, 2, 3, 4], 2, 2).unwrap(), PlaneMut::new(&mut to, 2, 2).unwrap());
    pollster::block_on(sendable(copy(gpu, planes.0, planes.1))).unwrap();
    assert_eq!(to, [1, 2, 3, 4]);
}

#[test]
fn threads_share_the_pools() {
    let Some(gpu) = gpu() else { return };
    std::thread::scope(|scope| {
        for thread in 0..4 {
            scope.spawn(move || (0..50).for_each(|_| copy_words(gpu, 5000 + thread).unwrap()));
        }
    });
}

#[test]
fn memory_is_reused_until_trimmed() {
    let Some(gpu) = open(|_| ()) else { return };
    copy_words(&gpu, 100_000).unwrap();
    let first = gpu.pooled_bytes();
    assert!(first >= 4 * 400_000, "two buffers and two stagings, not {first} bytes");
    (0..20).for_each(|_| copy_words(&gpu, 100_000).unwrap());
    assert_eq!(gpu.pooled_bytes(), first);
    gpu.trim();
    assert_eq!(gpu.pooled_bytes(), 0);
}

#[test]
fn dispatches_are_timed_by_name() {
    let Some(gpu) = open(|_| ()) else { return };
    let profile = gpu.profile(|| copy_words(&gpu, 1 << 20));
    if gpu.device().features().contains(wgpu::Features::TIMESTAMP_QUERY) {
        assert!(matches!(profile.unwrap()[..], [("gpu-core/copy", time)] if !time.is_zero()));
    } else {
        assert!(matches!(profile, Err(Error::MissingFeature(_))));
    }
}

#[test]
fn a_byte_view_keeps_its_buffer_out_of_the_pool() {
    let Some(gpu) = open(|_| ()) else { return };
    let mut job = gpu.job();
    let bytes = job.upload_slice(&[0x0707_0707u32; 4]).unwrap().as_bytes();
    job.submit().unwrap();
    job.upload_slice(&[0u32; 4]).unwrap();
    let download = job.download(&bytes).unwrap();
    job.submit().unwrap();
    assert_eq!(block_on(download.to_vec()).unwrap(), [7; 16]);
}
