//! A device that fails gives a typed error or the right result, and never a panic or a hang.

use std::time::Duration;

use twinpass_gpu_core::testing::{limited_gpu, open, tiny_gpu};
use twinpass_gpu_core::{Error, wgpu};

use crate::jobs::{JOBS, core_error};

#[test]
fn a_device_destroyed_before_the_first_call_is_lost() {
    let Some(gpu) = open(|_| ()) else { return };
    gpu.device().destroy();
    for (name, job) in JOBS {
        assert_eq!(core_error(&job(&gpu, 0).unwrap_err()), Some(&Error::DeviceLost), "{name}");
    }
}

#[test]
fn a_device_destroyed_during_calls_is_lost_from_then_on() {
    let Some(gpu) = open(|_| ()) else { return };
    JOBS.iter().for_each(|(name, job)| job(&gpu, 0).expect(name));
    std::thread::scope(|scope| {
        for (name, job) in JOBS {
            let gpu = &gpu;
            scope.spawn(move || {
                let during = (0..).find_map(|seed| job(gpu, seed).err()).unwrap();
                assert_eq!(core_error(&during), Some(&Error::DeviceLost), "{name}: {during}");
                assert_eq!(
                    core_error(&job(gpu, 0).unwrap_err()),
                    Some(&Error::DeviceLost),
                    "{name}"
                );
            });
        }
        std::thread::sleep(Duration::from_millis(50));
        gpu.device().destroy();
    });
}

#[test]
fn small_buffers_give_the_right_result() {
    let Some(gpu) = tiny_gpu() else { return };
    JOBS.iter().for_each(|(name, job)| job(gpu, 0).expect(name));
}

#[test]
fn limits_too_small_for_a_job_are_an_error() {
    let weak = open(|request| {
        request.limits = wgpu::Limits {
            max_compute_workgroup_storage_size: 256,
            max_compute_invocations_per_workgroup: 16,
            max_storage_buffers_per_shader_stage: 2,
            ..wgpu::Limits::downlevel_defaults()
        };
    });
    for gpu in [weak, limited_gpu(256)].into_iter().flatten() {
        for (name, job) in JOBS {
            let error = job(&gpu, 0).expect_err(name);
            let is_typed = matches!(
                core_error(&error),
                Some(Error::LimitExceeded { .. } | Error::Rejected(_))
            );
            assert!(is_typed, "{name}: {error}");
        }
    }
}
