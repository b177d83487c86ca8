//! The four kernel crates together: on one device, from many threads, and when the device fails.

mod faults;
mod jobs;
#[cfg(target_os = "linux")]
mod memory;
mod one_device;
