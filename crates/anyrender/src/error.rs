//! What can go wrong behind traits that return no errors.

/// Why a call drew nothing.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The scene, the target or the device was refused.
    #[error(transparent)]
    Vector(#[from] twinpass_vector::Error),
    /// A paint is a resource that is not registered, or a custom one.
    #[error(
        "the paint is neither a colour, a gradient, an image, a pattern nor a registered texture"
    )]
    UnknownPaint,
    /// A window cannot be drawn to.
    #[error("cannot draw to the window: {reason}")]
    Window {
        /// What the window system or wgpu said.
        reason: String,
    },
}

impl From<twinpass_vector::CoreError> for Error {
    fn from(error: twinpass_vector::CoreError) -> Self {
        Self::Vector(error.into())
    }
}
