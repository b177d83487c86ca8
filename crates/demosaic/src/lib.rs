//! Turns Bayer and X-Trans sensor data into pictures, on the GPU or the CPU.
//!
//! One call reads the mosaic, interpolates it with a small network or a classic [`Method`], and
//! develops it: levels, lens shading, white balance, highlights, colour matrix, crop and orientation.
//!
//! ```
//! use twinpass_demosaic::{Cfa, Development, Levels, Mosaic, Noise, Options, Plane, PlaneMut};
//!
//! // A grey card as a 12-bit sensor sees it: red at half of green.
//! let (width, height) = (64, 48);
//! let sample = |i| [556, 856, 656][Cfa::RGGB.colour(i % width, i / width)];
//! let samples: Vec<u16> = (0..width * height).map(sample).collect();
//! let mosaic = Mosaic::new(Plane::new(&samples, width, height)?, Cfa::RGGB)
//!     .with_levels(Levels::uniform(256.0, 4095.0));
//!
//! let mut development = Development::default();
//! development.white_balance = [2.0, 1.0, 1.5];
//! let mut options = Options::default();
//! options.development = Some(development);
//! options.noise = Noise::estimate(&mosaic)?;
//!
//! let mut pixels = vec![[0u8; 3]; samples.len()];
//! twinpass_demosaic::demosaic(&mosaic, PlaneMut::new(&mut pixels, width, height)?, &options)?;
//! assert!(pixels.iter().all(|&pixel| pixel == [110; 3]));
//!
//! # #[cfg(feature = "gpu")] {
//! use twinpass_demosaic::{Demosaicer, Gpu};
//!
//! let demosaicer = Demosaicer::new(&Gpu::request()?)?; // or Gpu::new(device, queue)
//! demosaicer.run(&mosaic, PlaneMut::new(&mut pixels, width, height)?, &options)?;
//! assert!(pixels.iter().all(|&pixel| pixel == [110; 3]));
//! # }
//! # Ok::<(), twinpass_demosaic::Error>(())
//! ```
//!
//! `Demosaicer::encode` records the same work from a buffer to a buffer or a texture. Without the
//! default feature `gpu`, only the CPU twins are built, and wgpu is left out. The feature `raw`
//! adds the module `raw`, which does the whole job from the bytes of a camera raw, a FITS file or a dump.

mod cfa;
mod colour;
mod cpu;
mod development;
mod error;
#[cfg(feature = "gpu")]
mod gpu;
mod hot_pixels;
mod method;
mod mosaic;
mod noise;
mod options;
mod orientation;
mod pixel;
mod plan;
#[cfg(feature = "raw")]
pub mod raw;
mod resampling;
mod saturation;
mod tables;
mod warp;

pub use cfa::{Cfa, CfaError};
pub use colour::Primaries;
pub use cpu::{demosaic, develop};
pub use development::{Development, GainMap};
pub use error::Error;
#[cfg(feature = "gpu")]
pub use gpu::{Demosaicer, MosaicBuffer};
pub use half::f16;
pub use hot_pixels::repair_hot_pixels;
pub use method::Method;
pub use mosaic::{Levels, MAX_SIDE, Mosaic, Sample, SampleFormat};
pub use noise::Noise;
pub use options::Options;
pub use orientation::Orientation;
pub use pixel::{Pixel, PixelFormat};
#[cfg(feature = "gpu")]
pub use twinpass_gpu_core::{Buffer, Gpu, Image, Target, wgpu};
pub use twinpass_gpu_core::{Error as CoreError, Plane, PlaneMut, Rect};
pub use warp::Warp;
