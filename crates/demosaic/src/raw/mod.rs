//! The whole job, from the bytes of a camera raw, a FITS file, a one-channel picture or a dump.
//!
//! ```no_run
//! use twinpass_demosaic::raw::{Backend, RawFile};
//!
//! let file = RawFile::decode(&std::fs::read("IMG_0001.CR2")?)?;
//! let [width, height] = file.size();
//! let pixels: Vec<[u8; 3]> = file.develop(Backend::Cpu)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! These are the pixels that `twinpass demosaic` writes. [`Settings`] holds the command's options,
//! and [`Frames`] reads files and streams of several frames.

mod camera;
mod develop;
mod directory;
mod dng;
mod dump;
mod error;
mod file;
mod fits;
mod fits_header;
mod fits_writer;
mod frames;
mod linear_dng;
mod lossless_jpeg;
mod metadata;
mod opcodes;
mod plain;
mod profile;
mod settings;
mod shading;

pub use develop::Backend;
pub use dump::{Dump, Packing};
pub use error::{Error, Warning};
pub use file::RawFile;
pub use frames::Frames;
pub use metadata::Metadata;
pub use settings::Settings;

/// The most samples in one frame of a file: five times the largest camera sensors.
pub const MAX_SAMPLES: u64 = 1 << 30;
