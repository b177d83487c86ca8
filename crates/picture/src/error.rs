//! Why a picture could not be read or written.

use std::io;

use crate::Format;

/// Why a picture could not be read or written. The text leaves the file's name to the caller.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message names its fields")]
pub enum Error {
    #[error("it is not a PNG, JPEG, WebP, GIF, TIFF, BMP or PNM picture")]
    Unknown,
    #[error("the {format} is truncated")]
    Truncated { format: Format },
    #[error("the {format} is damaged: {reason}")]
    Damaged { format: Format, reason: String },
    #[error("this kind of {format} is not supported: {reason}")]
    Unsupported { format: Format, reason: String },
    #[error("it has no pixels")]
    Empty,
    #[error("{width}x{height} is over the limit of {limit} pixels")]
    TooLarge { width: u32, height: u32, limit: u64 },
    #[error("{width}x{height} is over {format}'s limit of {} pixels a side", format.max_side())]
    SideTooLong { format: Format, width: u32, height: u32 },
    #[error("there is not enough memory for {width}x{height} pixels")]
    OutOfMemory { width: u32, height: u32 },
    #[error("{width}x{height} pixels of {channels} channels are not {samples} samples")]
    Length { width: u32, height: u32, channels: usize, samples: usize },
    #[error("{message}")]
    Io { kind: io::ErrorKind, message: String },
}

impl Error {
    pub(crate) fn damaged(format: Format, reason: impl ToString) -> Self {
        Self::Damaged { format, reason: reason.to_string() }
    }

    pub(crate) fn unsupported(format: Format, reason: impl ToString) -> Self {
        Self::Unsupported { format, reason: reason.to_string() }
    }

    /// A decoder reads from memory, so its I/O errors are about the data.
    pub(crate) fn reading(format: Format, error: &io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::Truncated { format },
            _ => Self::damaged(format, error),
        }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Io { kind: error.kind(), message: error.to_string() }
    }
}
