//! Tests that measure or exhaust the process's memory, so each runs in a process of its own.

use std::process::Command;

use twinpass_gpu_core::testing::{gpu, open};
use twinpass_gpu_core::{Error, Gpu, Request, block_on, wgpu};

use crate::jobs::{JOBS, core_error};

/// Runs the calling test again, alone. Returns true in that process, and false once it passed.
fn alone() -> bool {
    const MARK: &str = "TWINPASS_TEST_ALONE";
    if std::env::var_os(MARK).is_some() {
        return true;
    }
    let mut test = Command::new(std::env::current_exe().unwrap());
    let output = test
        .args(["--exact", std::thread::current().name().unwrap()])
        .env(MARK, "1")
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(report.contains(" 1 passed"), "{report}{}", String::from_utf8_lossy(&output.stderr));
    false
}

/// A size from the kernel's account of this process, such as `VmRSS`.
fn process_bytes(field: &str) -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find(|line| line.starts_with(field)).unwrap();
    line.split_whitespace().nth(1).unwrap().parse::<u64>().unwrap() << 10
}

#[test]
fn a_thousand_calls_leave_memory_flat() {
    let Some(gpu) = alone().then(|| open(|_| ())).flatten() else { return };
    let in_use_after = |calls: u32| {
        for (name, job) in JOBS {
            (0..calls).for_each(|seed| job(&gpu, seed % 32).expect(name));
        }
        gpu.device().poll(wgpu::PollType::wait_indefinitely()).unwrap();
        let allocated =
            gpu.device().generate_allocator_report().map(|report| report.total_allocated_bytes);
        (process_bytes("VmRSS"), allocated.unwrap_or(gpu.pooled_bytes()))
    };
    let (host, device) = in_use_after(64);
    let (later_host, later_device) = in_use_after(1000);
    assert!(later_device <= device, "GPU memory grew from {device} to {later_device}");
    // Allocators wander by a few pages. This much is 4 KiB for each call of one job.
    assert!(later_host <= host + (4 << 20), "host memory grew from {host} to {later_host}");
}

/// A device that refuses allocations past 1% of its memory, if its driver reports a budget.
fn frugal_gpu() -> Gpu {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    descriptor.memory_budget_thresholds.for_resource_creation = Some(1);
    let adapter =
        block_on(wgpu::Instance::new(descriptor).request_adapter(&Default::default())).unwrap();
    let descriptor =
        wgpu::DeviceDescriptor { required_limits: Request::default().limits, ..Default::default() };
    let (device, queue) = block_on(adapter.request_device(&descriptor)).unwrap();
    Gpu::new(device, queue)
}

#[test]
fn a_refused_allocation_is_an_error_and_the_device_goes_on() {
    if !alone() || gpu().is_none() {
        return;
    }
    let gpu = frugal_gpu();
    JOBS.iter().for_each(|(name, job)| job(&gpu, 0).expect(name));
    gpu.trim();
    if gpu.info().device_type == wgpu::DeviceType::Cpu {
        // A software driver's memory is the process's. The odd 32 MiB are left for the host.
        let limit = format!("--as={}", process_bytes("VmSize") + (288 << 20));
        let pid = format!("--pid={}", std::process::id());
        assert!(Command::new("prlimit").args([limit, pid]).status().unwrap().success());
    }

    let mut hoard = Vec::new();
    for bytes in [32 << 20, 1 << 20, 4 << 10] {
        let refusal =
            (0..4096).find_map(|_| gpu.buffer::<u8>(bytes).map(|buffer| hoard.push(buffer)).err());
        assert_eq!(refusal, Some(Error::OutOfMemory), "buffers of {bytes} bytes");
    }
    for (name, job) in JOBS {
        let error = job(&gpu, 0).expect_err(name);
        assert_eq!(core_error(&error), Some(&Error::OutOfMemory), "{name}: {error}");
    }
    drop(hoard);
    gpu.device().poll(wgpu::PollType::wait_indefinitely()).unwrap();
    JOBS.iter().for_each(|(name, job)| job(&gpu, 0).expect(name));
}
