//! What can go wrong while a scene is built or drawn.

/// A scene, a target or a device that cannot give a picture.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A number is NaN, infinite or beyond [`Scene::MAX_COORDINATE`](crate::Scene::MAX_COORDINATE).
    #[error("{what} is {value}, but must be a number between -1e15 and 1e15")]
    NotFinite {
        /// What the number is, such as "a path coordinate".
        what: &'static str,
        /// The number.
        value: f64,
    },
    /// A length that cannot be negative is.
    #[error("{what} is {value}, but must not be negative")]
    Negative {
        /// What the length is, such as "the stroke width".
        what: &'static str,
        /// The length.
        value: f64,
    },
    /// An image's bytes do not match its size.
    #[error(
        "an image of {width}x{height} pixels has {bytes} bytes, not 4 for each of at least one pixel"
    )]
    ImageSize {
        /// The stated width in pixels.
        width: u32,
        /// The stated height in pixels.
        height: u32,
        /// The bytes given.
        bytes: usize,
    },
    /// A pop has no push to close.
    #[error("the pop at position {position} has no push to close")]
    UnmatchedPop {
        /// How many elements come before the pop.
        position: usize,
    },
    /// Clips or layers are still open at the end.
    #[error("{open} pushes are never popped")]
    UnmatchedPush {
        /// How many are open.
        open: usize,
    },
    /// The input is past one of the stated limits.
    #[error("too many {what}: {count}, and the limit is {limit}")]
    TooMany {
        /// What was counted, such as "path points".
        what: &'static str,
        /// How many there are, at least.
        count: u64,
        /// The most that are allowed.
        limit: u64,
    },
    /// The clip stack's outputs are not as long as its input.
    #[error("{elements} elements need as many parents and bounds, not {parents} and {bounds}")]
    ClipStackLengths {
        /// The number of elements.
        elements: usize,
        /// The room for parents.
        parents: usize,
        /// The room for bounds.
        bounds: usize,
    },
    /// A document cannot be read as SVG.
    #[cfg(feature = "svg")]
    #[error("not a usable SVG: {reason}")]
    Svg {
        /// What is wrong, and where.
        reason: String,
    },
    /// A document's picture would lack something, and [`svg::Options::strictness`](crate::svg::Options) forbids that.
    #[cfg(feature = "svg")]
    #[error("{}", .warnings.iter().map(ToString::to_string).collect::<Vec<_>>().join("; "))]
    Incomplete {
        /// What it would lack.
        warnings: Vec<crate::svg::Warning>,
    },
    /// A document's picture would be empty or too large.
    #[cfg(feature = "svg")]
    #[error(
        "the picture would be {width}x{height}, and the limit is 1 to {} on a side and {} pixels",
        crate::MAX_SIDE,
        crate::svg::Drawing::MAX_PIXELS
    )]
    PictureSize {
        /// In pixels.
        width: u64,
        /// In pixels.
        height: u64,
    },
    /// The memory for a document's picture cannot be had.
    #[cfg(feature = "svg")]
    #[error("there is no memory for a picture of {width}x{height}")]
    PictureMemory {
        /// In pixels.
        width: u32,
        /// In pixels.
        height: u32,
    },
    /// A font, or one of its glyphs, cannot be read.
    #[cfg(feature = "text")]
    #[error("not a usable font: {reason}")]
    Font {
        /// What is wrong.
        reason: String,
    },
    /// The texture cannot be drawn to.
    #[error("cannot draw to the texture: {reason}")]
    Target {
        /// What it is, and what it must be.
        reason: String,
    },
    /// The viewport reaches outside the target.
    #[error(
        "a viewport of {}x{} pixels at ({}, {}) does not fit a target of {}x{}",
        viewport.width, viewport.height, viewport.x, viewport.y, size[0], size[1]
    )]
    Viewport {
        /// The viewport.
        viewport: twinpass_gpu_core::Rect,
        /// The target's width and height.
        size: [u32; 2],
    },
    /// A prepared scene was given to a renderer whose `Gpu` is not a clone of its own.
    #[error("the scene was prepared on another Gpu")]
    OtherDevice,
    /// A scene paints with a texture, but is drawn on the CPU or by another renderer.
    #[error("the scene paints with a texture, which only the renderer that registered it can draw")]
    UnknownTexture,
    /// A single tile of 16x16 pixels holds more than the device can draw.
    #[error("the tile at pixel ({x}, {y}) holds more {what} than the device allows")]
    TileTooFull {
        /// What there is too much of, such as "lines".
        what: &'static str,
        /// The tile's left side.
        x: u32,
        /// The tile's top.
        y: u32,
    },
    /// A plane does not fit its slice, or the device failed.
    #[error(transparent)]
    Core(#[from] twinpass_gpu_core::Error),
}

/// Refuses a count above its limit.
#[inline]
pub(crate) fn check_limit(what: &'static str, count: usize, limit: usize) -> Result<(), Error> {
    if count > limit {
        Err(Error::TooMany { what, count: count as u64, limit: limit as u64 })
    } else {
        Ok(())
    }
}

/// Refuses NaN, infinity and magnitudes whose products would overflow `f32`.
#[inline]
pub(crate) fn check_finite(
    what: &'static str,
    values: impl IntoIterator<Item = f64>,
) -> Result<(), Error> {
    match values
        .into_iter()
        .find(|value| value.is_nan() || value.abs() > crate::Scene::MAX_COORDINATE)
    {
        Some(value) => Err(Error::NotFinite { what, value }),
        None => Ok(()),
    }
}

/// Refuses what [`check_finite`] does, and negative values.
#[inline]
pub(crate) fn check_length(what: &'static str, value: f64) -> Result<(), Error> {
    check_finite(what, [value])?;
    if value < 0.0 { Err(Error::Negative { what, value }) } else { Ok(()) }
}
