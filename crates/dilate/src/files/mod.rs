//! The whole job from the bytes of a renderer's or a data set's files, as the command does it.
//!
//! ```no_run
//! use twinpass_dilate::files::{Channels, Frame, Wanted, write_flo};
//! use twinpass_dilate::{DepthKind, Options};
//!
//! let frame = Frame::from_exr(&std::fs::read("frame.exr")?, &Channels::default())?;
//! let dilated = frame.dilate(&Options::new(DepthKind::Linear), Wanted::default())?;
//! dilated.warnings.iter().for_each(|warning| eprintln!("{warning}"));
//! write_flo(std::fs::File::create("dilated.flo")?, &dilated.motion)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A format is told by a file's content: OpenEXR, PFM, Middlebury's `.flo`, Sintel's `.dpt` or
//! NumPy's `.npy`. [`Passes`] is a decoded file, which can be changed and written back.

mod blurred;
mod dilated;
mod error;
mod exr_file;
mod flo;
mod frame;
mod grid;
mod names;
mod npy;
mod palette;
mod passes;
mod pfm;
mod raster;
mod survey;
mod unblend;

pub use blurred::Blurred;
pub use dilated::{Dilated, Wanted};
pub use error::{Error, Warning};
pub use flo::write_flo;
pub use frame::Frame;
pub use grid::Grid;
pub use names::Channels;
pub use palette::Palette;
pub use passes::{Passes, read_colour};
pub use pfm::{write_colour_pfm, write_pfm};
