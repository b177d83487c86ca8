//! Dilates motion vectors by depth, for TAA and upscalers, and blurs colour along them.
//!
//! An antialiased edge has the colour of the object in front, in pixels whose motion is that of the
//! background. Dilation gives those pixels the object's motion, so that their history follows it.
//!
//! ```
//! use twinpass_dilate::{DepthKind, Options, Plane, PlaneMut, dilate};
//!
//! // A moving pole, 2 m away, in front of a still wall at 10 m.
//! let depth = [10.0, 10.0, 2.0, 10.0, 10.0];
//! let motion = [0.0, 0.0, 3.0, 0.0, 0.0].map(|x: f32| [x, 0.0]);
//! let (depth, motion) = (Plane::new(&depth, 5, 1)?, Plane::new(&motion, 5, 1)?);
//! let options = Options::new(DepthKind::Linear);
//!
//! let mut out = [[0.0; 2]; 5];
//! dilate(depth, motion, PlaneMut::new(&mut out, 5, 1)?, &options)?;
//! assert_eq!(out.map(|[x, _]| x), [0.0, 3.0, 3.0, 3.0, 0.0]);
//!
//! # #[cfg(feature = "gpu")] {
//! use twinpass_dilate::{Dilator, Gpu};
//!
//! let gpu = Gpu::request()?; // or Gpu::new(device, queue)
//! let mut on_gpu = [[0.0; 2]; 5];
//! Dilator::new(&gpu)?.run(depth, motion, PlaneMut::new(&mut on_gpu, 5, 1)?, &options)?;
//! assert_eq!(on_gpu, out);
//! # }
//! # Ok::<(), twinpass_dilate::Error>(())
//! ```
//!
//! In an engine, `Dilator::encode_textures` records the pass into your encoder, and [`wgsl`] gives
//! the rule as a function for your own shader. [`motion_blur`] and `Blurrer` are the
//! same for motion blur. `examples/taa` is a whole renderer that uses both.
//!
//! Without the default feature `gpu`, wgpu is left out. The feature `files` adds the module
//! `files`, which does the whole job from the bytes of EXR, PFM, `.flo` and `.npy` files.

mod blur;
mod cpu;
mod depth;
mod error;
mod export;
mod extras;
#[cfg(feature = "files")]
pub mod files;
#[cfg(feature = "gpu")]
mod gpu;
mod motion;
mod options;
mod padding;
mod plan;
mod resolution;
mod sky_motion;
mod travel;

pub use blur::{BlurOptions, Colour, MAX_SMEAR, motion_blur};
pub use cpu::{dilate, dilate_with};
pub use error::Error;
pub use export::wgsl;
pub use extras::Extras;
#[cfg(feature = "gpu")]
pub use gpu::{Blurrer, BufferExtras, Dilator, TextureExtras, ViewExtras};
pub use half::f16;
pub use motion::{Motion, MotionEncoding, MotionUnits};
pub use options::{DepthKind, MAX_RADIUS, MAX_SIDE, Options, Rule, SkyFill};
pub use sky_motion::Camera;
#[cfg(feature = "gpu")]
pub use twinpass_gpu_core::{Buffer, Gpu, Image, Source, Target, wgpu};
pub use twinpass_gpu_core::{Error as CoreError, Plane, PlaneMut, Rect};
