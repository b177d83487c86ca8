//! What the twinpass kernels share: strided planes and regions for the CPU, and devices, buffers,
//! transfers and dispatch for the GPU.
//!
//! ```
//! use twinpass_gpu_core::Plane;
//!
//! // Two rows of three samples, each followed by a sample of padding.
//! let plane = Plane::with_stride(&[1, 2, 3, 0, 4, 5, 6, 0], 3, 2, 4)?;
//! assert_eq!(plane.row(1), [4, 5, 6]);
//!
//! # #[cfg(feature = "gpu")] {
//! use twinpass_gpu_core::{Gpu, PlaneMut, block_on};
//!
//! let gpu = Gpu::request()?; // or Gpu::new(device, queue)
//! let mut job = gpu.job();
//! let image = job.upload(plane)?;
//! let download = job.download_image(&image)?;
//! job.submit()?;
//!
//! let mut back = [0; 6];
//! block_on(download.read_into(PlaneMut::new(&mut back, 3, 2)?))?;
//! assert_eq!(back, [1, 2, 3, 4, 5, 6]);
//! # }
//! # Ok::<(), twinpass_gpu_core::Error>(())
//! ```
//!
//! Without the default feature `gpu`, only planes and regions are built, and wgpu is left out.

mod error;
#[cfg(feature = "gpu")]
mod gpu;
mod plane;
mod rect;
mod regions;
#[cfg(feature = "testing")]
#[doc(hidden)]
pub mod testing;

pub use error::Error;
#[cfg(feature = "gpu")]
pub use gpu::*;
pub use plane::{Plane, PlaneMut};
pub use rect::Rect;
pub use regions::{Axis, Band, Demand, Extent, Planner, Region, bands};
#[cfg(feature = "gpu")]
pub use wgpu;
