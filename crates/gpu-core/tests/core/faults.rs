use twinpass_gpu_core::testing::{TINY_BINDING_BYTES, gpu, open, tiny_gpu};
use twinpass_gpu_core::{Buffer, Error, Shader, block_on, wgpu};
use twinpass_shaders::gpu_core::COPY;

use crate::transfers::copy_words;

#[test]
fn an_exceeded_limit_is_named() {
    let Some(gpu) = tiny_gpu() else { return };
    copy_words(gpu, TINY_BINDING_BYTES as u32 / 4).unwrap();
    let error = copy_words(gpu, TINY_BINDING_BYTES as u32).unwrap_err();
    assert!(matches!(
        error,
        Error::LimitExceeded { limit: "max_buffer_size", allowed: TINY_BINDING_BYTES, .. }
    ));
    assert!(matches!(gpu.buffer::<u64>(usize::MAX), Err(Error::LimitExceeded { .. })));
}

#[test]
fn many_workgroups_spread_over_two_dimensions() {
    let Some(gpu) = open(|request| request.limits.max_compute_workgroups_per_dimension = 8) else {
        return;
    };
    copy_words(&gpu, 60_000).unwrap();
    assert!(matches!(copy_words(&gpu, 70_000), Err(Error::LimitExceeded { .. })));
}

#[test]
fn a_device_destroyed_between_calls_is_lost() {
    let Some(gpu) = open(|_| ()) else { return };
    copy_words(&gpu, 100).unwrap();
    gpu.device().destroy();
    assert_eq!(copy_words(&gpu, 100), Err(Error::DeviceLost), "with pooled buffers");
    assert_eq!(copy_words(&gpu, 100_000), Err(Error::DeviceLost), "with new buffers");
    assert_eq!(gpu.uniform(&0u32).unwrap_err(), Error::DeviceLost);
    assert_eq!(block_on(gpu.job().finish()), Err(Error::DeviceLost));
}

#[test]
fn a_device_destroyed_during_calls_is_lost() {
    for delay_us in [0, 300, 1000, 3000, 10_000] {
        let Some(gpu) = open(|_| ()) else { return };
        copy_words(&gpu, 100_000).unwrap();
        let error = std::thread::scope(|scope| {
            let worker = scope.spawn(|| (0..).find_map(|_| copy_words(&gpu, 100_000).err()));
            std::thread::sleep(std::time::Duration::from_micros(delay_us));
            gpu.device().destroy();
            worker.join().unwrap()
        });
        assert_eq!(error, Some(Error::DeviceLost));
    }
}

#[test]
fn rejected_work_is_an_error_and_the_device_goes_on() {
    let Some(gpu) = gpu() else { return };
    let broken = Shader::foreign("test/broken", "fn main( {");
    assert!(matches!(gpu.kernel(&broken, &[]), Err(Error::Rejected(_))));

    let buffer = gpu.buffer::<u32>(4).unwrap();
    let kernel = gpu.kernel(&COPY, &[]).unwrap();
    let uniform = gpu.uniform(&[0u32; 4]).unwrap();
    let wrong_kind = [(0, uniform.binding()), (1, buffer.binding())];
    assert!(matches!(kernel.bind(&wrong_kind, [1; 3]), Err(Error::Rejected(_))));

    let mut job = gpu.job();
    job.encoder().copy_buffer_to_buffer(buffer.raw(), 0, buffer.raw(), 0, 4);
    assert!(matches!(job.submit(), Err(Error::Rejected(_))), "a copy onto itself");
    copy_words(gpu, 100).unwrap();
}

#[test]
fn misuse_of_a_download_is_an_error() {
    let Some(gpu) = gpu() else { return };
    let mut job = gpu.job();
    let uniform: Buffer<u32> = gpu.uniform(&1).unwrap();
    assert!(uniform.require("it", wgpu::BufferUsages::UNIFORM).is_ok());
    assert!(job.download(&uniform).unwrap_err().to_string().ends_with("COPY_SRC"));
    let download = job.download(&gpu.buffer::<u32>(1).unwrap()).unwrap();
    assert_eq!(block_on(download.to_vec()), Err(Error::NotSubmitted));
}
