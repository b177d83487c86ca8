//! The whole job, from files to the page: pictures, animations, folders and videos.
//!
//! ```no_run
//! use twinpass_align::files::{Format, Input, Settings, stitch};
//!
//! let page = stitch(&[Input::path("recording.mp4")], &Settings::default())?;
//! page.write(std::fs::File::create("page.png")?, Format::Png)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Pictures that are given one by one are all placed, or the job is refused. The frames of an
//! animation, a file of several pages, a folder or a video are a recording: those that do not show
//! the page are left out, and [`Stitched::warnings`] names them. Video needs `ffmpeg` on the `PATH`.

mod error;
mod explain;
mod input;
mod job;
mod natural;
mod pieces;
mod read;
mod settings;
mod stitched;
mod video;

pub use twinpass_picture::{Error as PictureError, Format, Tags};

pub use self::error::{Error, Refusal};
pub use self::input::Input;
pub use self::settings::{Progress, Settings};
pub use self::stitched::{FrameName, Pixels, Stitched, Warning};
use crate::backend::Backend;

/// The most frames in one job: an hour of video at 60 a second.
pub const MAX_FRAMES: usize = 216_000;
/// The most frames whose order can be found. The matcher's summary of each stays in memory.
pub const MAX_UNORDERED_FRAMES: usize = 1000;

/// Stitches the inputs' frames, on the CPU.
///
/// If pictures that are given one by one do not join in that order, the natural order of their
/// names is tried, in which `shot2` comes before `shot10`.
pub fn stitch(inputs: &[Input], settings: &Settings) -> Result<Stitched, Error> {
    job::run(&Backend::Cpu, inputs, settings)
}

/// [`stitch`] with the matching on a device, for the same result. It waits for the device, which a
/// browser cannot do.
#[cfg(feature = "gpu")]
pub fn stitch_on(
    aligner: &crate::Aligner,
    inputs: &[Input],
    settings: &Settings,
) -> Result<Stitched, Error> {
    job::run(&aligner.backend(), inputs, settings)
}
