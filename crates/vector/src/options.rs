//! How a scene is placed on a picture, and how the picture is stored.

use kurbo::Affine;
use peniko::Color;

use crate::Error;
use crate::error::{check_finite, check_limit};

/// The largest width or height of a picture, in pixels.
pub const MAX_SIDE: u32 = 32_768;

/// Settings for one picture.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// From the scene's space to pixels. Pixel (x, y) is the unit square whose least corner is (x, y).
    pub transform: Affine,
    /// What lies under the scene. Transparent by default.
    pub background: Color,
    /// How the picture's colours relate to its alpha.
    pub alpha: Alpha,
}

/// How a picture's colours relate to its alpha. Both kinds are 8-bit sRGB.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Alpha {
    /// Colours are independent of alpha, as in PNG.
    #[default]
    Straight,
    /// Colours are multiplied by alpha, ready for compositing.
    Premultiplied,
}

impl Default for Options {
    fn default() -> Self {
        Self { transform: Affine::IDENTITY, background: Color::TRANSPARENT, alpha: Alpha::Straight }
    }
}

impl Options {
    /// Refuses settings that cannot give a picture of this size.
    pub(crate) fn check(&self, [width, height]: [u32; 2]) -> Result<(), Error> {
        check_limit("pixels along a side", width.max(height) as usize, MAX_SIDE as usize)?;
        check_finite("a coefficient of the picture's transform", self.transform.as_coeffs())?;
        check_finite("a component of the background", self.background.components.map(f64::from))
    }

    pub(crate) fn premultiplied_background(&self) -> [f32; 4] {
        Color::new(self.background.components.map(|value| value.clamp(0.0, 1.0)))
            .premultiply()
            .components
    }
}
