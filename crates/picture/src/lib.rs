//! The one reader and writer of ordinary pictures for the twinpass crates.
//!
//! ```
//! use twinpass_picture::{Channels, Encoding, Format, Rows, Tags};
//!
//! let rows = Rows::new(2, 1, Channels::Rgb, &[255u8, 0, 0, 0, 0, 255])?;
//! let mut file = Vec::new();
//! twinpass_picture::write(&mut file, Format::Png, &rows, &Encoding::from(Tags::srgb()))?;
//!
//! let picture = twinpass_picture::read(&file)?;
//! assert_eq!(picture.tags, Tags::srgb());
//! assert_eq!(picture.into_rgba8(), [[255, 0, 0, 255], [0, 0, 255, 255]]);
//! # Ok::<(), twinpass_picture::Error>(())
//! ```
//!
//! Reading is strict: a file that is cut short, or whose data disagree with its header or its
//! checksums, is an [`Error`] and never a picture with a grey patch. Samples keep the file's own
//! codes, and [`Tags`] say what they mean. [`frames`] goes through an animation or a file of
//! several pages, one frame in memory at a time.
//!
//! PNG and JPEG are written on all cores, and the bytes do not depend on how many there are.

mod colour;
mod conversion;
mod error;
mod format;
mod ifd;
mod light;
mod picture;
mod read;
mod rgba;
mod samples;
mod tags;
mod write;

pub use colour::{Colour, Primaries, Transfer};
pub use conversion::{Conversion, Convertible};
pub use error::Error;
pub use format::Format;
pub use light::LinearToSrgb;
pub use picture::{Header, Picture};
pub use read::{Frames, frames, header, read};
pub use samples::{Channels, MAX_PIXELS, Sample, Samples};
pub use tags::{Density, Orientation, Tags};
pub use write::{Content, Encoding, Rows, write};
// For the DNG and EXIF writers of `twinpass-demosaic`.
#[doc(hidden)]
pub use write::{TiffBuilder, TiffFields};
