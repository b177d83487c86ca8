//! Sensor data: camera raw files, and mosaics in one-channel pictures.

mod opcodes;
pub mod plain;
pub mod raw;
mod source;

pub use flashraw::RawMetadata;
pub use source::{Samples, Source};
