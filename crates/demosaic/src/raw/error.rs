//! What can go wrong with a file, and what is worth saying of one that works.

use std::fmt;

use super::MAX_SAMPLES;
use crate::CfaError;

/// Why a file could not be read or developed. The messages call the file "it".
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The bytes have no header that is known. A dump needs [`Settings::dump`](super::Settings::dump).
    #[error("it is not a camera raw file, a FITS file or a picture of a known format")]
    Unknown,
    /// The file may hold a mosaic, but needs [`Settings::cfa`](super::Settings::cfa).
    #[error("it is not a camera raw file, and states no filter pattern")]
    NeedsPattern,
    /// [`Settings::cfa`](super::Settings::cfa) is given for a camera raw.
    #[error("it is a camera raw file, which states its own pattern")]
    HasPattern,
    /// A file's pattern is neither Bayer nor X-Trans.
    #[error(transparent)]
    Pattern(#[from] CfaError),
    /// The picture has colours already.
    #[error("it is a colour picture with {channels} channels, but a mosaic has one channel")]
    Colour {
        /// How many channels it has.
        channels: usize,
    },
    /// One frame was asked for. [`Frames`](super::Frames) reads them all.
    #[error("it holds several frames")]
    SeveralFrames,
    /// A FITS file ends early.
    #[error("it is truncated: {what} needs {needed} bytes, and the file has {actual}")]
    Truncated {
        /// The part that is cut.
        what: &'static str,
        /// The length of file that would hold it.
        needed: u64,
        /// The file's length.
        actual: u64,
    },
    /// A dump is empty, or ends within a frame.
    #[error("its {length} bytes are not a whole number of frames of {frame_bytes} bytes")]
    Ragged {
        /// The dump's length.
        length: u64,
        /// The length of one frame.
        frame_bytes: u64,
    },
    /// A frame has more than [`MAX_SAMPLES`].
    #[error("{width}x{height} is over the limit of {MAX_SAMPLES} samples")]
    TooLarge {
        /// The stated width.
        width: u64,
        /// The stated height.
        height: u64,
    },
    /// The memory for a frame was refused.
    #[error("there is not enough memory for {width}x{height} pixels")]
    OutOfMemory {
        /// The frame's width.
        width: u32,
        /// The frame's height.
        height: u32,
    },
    /// The file breaks the rules of its format.
    #[error("{reason}")]
    Damaged {
        /// What is wrong.
        reason: String,
    },
    /// The file needs something that is not built, such as an opcode, a version or a compression.
    #[error("{reason}")]
    Unsupported {
        /// What it needs, by name.
        reason: String,
    },
    /// Floats or wide integers count something other than light from 0 to 1, and would clip to a
    /// white picture. They need `f32` pixels, or [`Settings::white`](super::Settings::white).
    #[error(
        "its samples pass {}, and it does not say which value is white",
        super::plain::MAX_PLAIN_LEVEL
    )]
    FloatRange,
    /// A stream could not be read.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// A size, level or option is out of range, or the device failed.
    #[error(transparent)]
    Develop(#[from] crate::Error),
}

impl Error {
    pub(super) fn damaged(reason: impl fmt::Display) -> Self {
        Self::Damaged { reason: reason.to_string() }
    }

    pub(super) fn unsupported(reason: impl fmt::Display) -> Self {
        Self::Unsupported { reason: reason.to_string() }
    }

    pub(super) fn of_camera(error: flashraw::Error) -> Self {
        match error {
            flashraw::Error::CorruptFile { .. } | flashraw::Error::InvalidMetadata(_) => {
                Self::damaged(error)
            }
            _ => Self::unsupported(error),
        }
    }

    pub(super) fn of_picture(error: twinpass_picture::Error) -> Self {
        use twinpass_picture::Error::{Damaged, Truncated, Unknown};
        match error {
            Unknown => Self::Unknown,
            Truncated { .. } | Damaged { .. } => Self::damaged(error),
            _ => Self::unsupported(error),
        }
    }
}

impl From<crate::CoreError> for Error {
    fn from(error: crate::CoreError) -> Self {
        Self::Develop(error.into())
    }
}

/// A frame's size, if it is within [`MAX_SAMPLES`].
pub(super) fn check_size(width: u64, height: u64) -> Result<[u32; 2], Error> {
    match width.max(1).saturating_mul(height.max(1)) <= MAX_SAMPLES {
        true => Ok([width as u32, height as u32]),
        false => Err(Error::TooLarge { width, height }),
    }
}

/// Zeroed pixels, where a refused allocation is an error and not an abort.
pub(super) fn allocate<T: bytemuck::Zeroable>([width, height]: [u32; 2]) -> Result<Vec<T>, Error> {
    let count = (width as usize).checked_mul(height as usize);
    let pixels = count.and_then(|count| bytemuck::try_zeroed_vec(count).ok());
    pixels.ok_or(Error::OutOfMemory { width, height })
}

/// Something that a picture lacks, or that had to be assumed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Warning {
    /// Neither the file nor the camera database has a colour matrix.
    NoColourMatrix,
    /// The file records no white balance.
    NoWhiteBalance,
    /// A DNG opcode that the file marks as optional is not applied.
    SkippedOpcode {
        /// Its name in the DNG specification, or its number.
        name: String,
    },
    /// The file holds further images, which are not read.
    SkippedImages {
        /// How many.
        count: usize,
    },
    /// A noise is given for pixels that need no interpolation, which is the step that removes it.
    UnusedNoise,
    /// An exposure or primaries are given for a mosaic that is not developed.
    UnusedDevelopment,
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoColourMatrix => {
                f.write_str("its camera's colour matrix is unknown, so colours will be dull")
            }
            Self::NoWhiteBalance => {
                f.write_str("it records no white balance, so daylight is assumed")
            }
            Self::SkippedOpcode { name } => {
                write!(f, "the optional DNG opcode {name} is not applied")
            }
            Self::SkippedImages { count } => write!(f, "{count} more of its images are not read"),
            Self::UnusedNoise => f.write_str("it has no mosaic, so no noise is removed"),
            Self::UnusedDevelopment => f.write_str(
                "without a white balance it is not developed, so exposure and primaries do nothing",
            ),
        }
    }
}
