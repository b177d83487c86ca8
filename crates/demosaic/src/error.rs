//! What can go wrong.

use crate::{Cfa, Method, Rect};

/// Why a mosaic could not be interpolated.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The mosaic does not hold one whole cell of its pattern.
    #[error("the mosaic is {width}x{height}, less than one {period}x{period} cell of its pattern")]
    TooSmall {
        /// The mosaic's width.
        width: u32,
        /// The mosaic's height.
        height: u32,
        /// The side of the pattern's cell.
        period: u32,
    },
    /// A side is longer than [`MAX_SIDE`](crate::MAX_SIDE).
    #[error("the mosaic is {width}x{height}; the limit is {} on a side", crate::MAX_SIDE)]
    TooLarge {
        /// The mosaic's width.
        width: u32,
        /// The mosaic's height.
        height: u32,
    },
    /// The output is not the size of the cropped and oriented picture.
    #[error("the output is {width}x{height} but the picture is {picture_width}x{picture_height}")]
    SizeMismatch {
        /// The output's width.
        width: u32,
        /// The output's height.
        height: u32,
        /// The width that it must have.
        picture_width: u32,
        /// The height that it must have.
        picture_height: u32,
    },
    /// The crop is empty or leaves the mosaic.
    #[error(
        "the crop of {}x{} at ({}, {}) is empty or leaves the {width}x{height} mosaic",
        crop.width, crop.height, crop.x, crop.y
    )]
    Crop {
        /// The crop asked for.
        crop: Rect,
        /// The mosaic's width.
        width: u32,
        /// The mosaic's height.
        height: u32,
    },
    /// The method has no form for this pattern.
    #[error("{method} needs a Bayer mosaic, and {cfa} is X-Trans")]
    BayerOnly {
        /// The method asked for.
        method: Method,
        /// The mosaic's pattern.
        cfa: Cfa,
    },
    /// A stride is shorter than a row.
    #[error("the {what}'s stride is {stride} bytes, but a row has {row_bytes}")]
    Stride {
        /// Which image.
        what: &'static str,
        /// The stride given, in bytes.
        stride: u64,
        /// The bytes in one row.
        row_bytes: u64,
    },
    /// A slice or buffer ends before its last row does.
    #[error("the {what} needs {needed} bytes but has {actual}")]
    TooShort {
        /// Which image.
        what: &'static str,
        /// The bytes up to the end of the last row.
        needed: u64,
        /// The bytes that there are.
        actual: u64,
    },
    /// A level, gain, matrix or noise figure is out of range.
    #[error("{name} is {value}, but must be {expected}")]
    Parameter {
        /// Which parameter.
        name: &'static str,
        /// What it was.
        value: String,
        /// What it may be.
        expected: &'static str,
    },
    /// A plane is malformed, or the device failed.
    #[error(transparent)]
    Core(#[from] twinpass_gpu_core::Error),
}

/// An [`Error::Parameter`] unless `valid`.
pub(crate) fn require(
    valid: bool,
    name: &'static str,
    value: impl std::fmt::Debug,
    expected: &'static str,
) -> Result<(), Error> {
    if valid {
        Ok(())
    } else {
        Err(Error::Parameter { name, value: format!("{value:?}"), expected })
    }
}

/// Checks that `height` rows of `row_bytes`, `stride` apart, fit in `actual` bytes.
pub(crate) fn check_rows(
    what: &'static str,
    [row_bytes, stride]: [u64; 2],
    height: u32,
    actual: u64,
) -> Result<(), Error> {
    if stride < row_bytes {
        return Err(Error::Stride { what, stride, row_bytes });
    }
    let needed = stride.saturating_mul(height.saturating_sub(1).into()).saturating_add(row_bytes);
    if actual < needed { Err(Error::TooShort { what, needed, actual }) } else { Ok(()) }
}
