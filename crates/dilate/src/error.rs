use crate::{MAX_SIDE, Rect};

/// Why nothing was dilated or blurred.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Two images that must be the same size are not.
    #[error("{what} is {}x{} but {other} is {}x{}", size[0], size[1], other_size[0], other_size[1])]
    SizeMismatch {
        /// The first image.
        what: &'static str,
        /// Its width and height.
        size: [u32; 2],
        /// The second image.
        other: &'static str,
        /// Its width and height.
        other_size: [u32; 2],
    },
    /// A viewport is not inside its image.
    #[error(
        "{}x{} pixels at ({}, {}) do not fit in {what}, which is {}x{}",
        rect.width, rect.height, rect.x, rect.y, size[0], size[1]
    )]
    OutsideImage {
        /// The image.
        what: &'static str,
        /// Its width and height.
        size: [u32; 2],
        /// The viewport.
        rect: Rect,
    },
    /// An image or viewport is empty, or has a side above [`MAX_SIDE`].
    #[error("{what} is {}x{}, but each side must be from 1 to {MAX_SIDE}", size[0], size[1])]
    UnsupportedSize {
        /// The image.
        what: &'static str,
        /// Its width and height.
        size: [u32; 2],
    },
    /// An option is out of range.
    #[error("{option} is {value}, but must be {allowed}")]
    InvalidOption {
        /// The option.
        option: &'static str,
        /// Its value.
        value: f32,
        /// What it may be.
        allowed: &'static str,
    },
    /// The d4r rule would read all of it as sky.
    #[error("the d4r rule is defined for standard and reversed depth, not for linear depth")]
    D4rOnLinearDepth,
    /// A camera matrix is orthographic, singular or not finite, so the sky has no place on screen.
    #[error("the {0} camera matrix is not a perspective view-projection")]
    NotPerspective(&'static str),
    /// Two array textures differ in their number of layers.
    #[error("{what} has {layers} layer(s) but {other} has {other_layers}")]
    LayerMismatch {
        /// The first texture.
        what: &'static str,
        /// Its layers.
        layers: u32,
        /// The second texture.
        other: &'static str,
        /// Its layers.
        other_layers: u32,
    },
    /// A texture has a format or shape that the pass cannot use.
    #[error("{what} is {found}, but must be {allowed}")]
    UnsupportedTexture {
        /// The texture.
        what: &'static str,
        /// What it is.
        found: String,
        /// What it may be.
        allowed: &'static str,
    },
    /// The optional outputs have both `mask` and `disocclusion`.
    #[error("a call writes one disocclusion mask, but was given two")]
    TwoMasks,
    /// An output is also an input or another output. The pass cannot work in place.
    #[error("{0} and {1} are the same buffer or texture")]
    Aliased(&'static str, &'static str),
    /// A plane that does not fit its slice, or a failure of the device.
    #[error(transparent)]
    Core(#[from] twinpass_gpu_core::Error),
}

impl Error {
    /// Fails with [`Error::InvalidOption`] unless `is_valid`.
    pub(crate) fn check_option(
        is_valid: bool,
        option: &'static str,
        value: f32,
        allowed: &'static str,
    ) -> Result<(), Self> {
        if is_valid { Ok(()) } else { Err(Self::InvalidOption { option, value, allowed }) }
    }
}
