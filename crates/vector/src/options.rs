//! How a scene is placed on a picture, and how the picture is stored.

use kurbo::Affine;
use peniko::Color;
use twinpass_gpu_core::{PlaneMut, Rect};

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
    /// The order of a pixel's bytes in memory. A texture has that of its format.
    pub order: ChannelOrder,
    /// The part of the target that the picture takes. Its first pixel is then (0, 0) to `transform`, and those outside
    /// stay as they are. By default it is the whole target.
    pub viewport: Option<Rect>,
    /// Lays the picture, with its background, over what the target holds. By default it replaces that. Blend modes do not
    /// reach the target's own pixels.
    pub over: bool,
}

/// The order of a pixel's four bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ChannelOrder {
    /// Red, green, blue, alpha.
    #[default]
    Rgba,
    /// Blue, green, red, alpha, as window systems have it.
    Bgra,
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
        Self {
            transform: Affine::IDENTITY,
            background: Color::TRANSPARENT,
            alpha: Alpha::Straight,
            order: ChannelOrder::Rgba,
            viewport: None,
            over: false,
        }
    }
}

impl Options {
    /// Refuses settings that cannot give a picture of this size.
    pub(crate) fn check(&self, [width, height]: [u32; 2]) -> Result<(), Error> {
        check_limit("pixels along a side", width.max(height) as usize, MAX_SIDE as usize)?;
        check_finite("a coefficient of the picture's transform", self.transform.as_coeffs())?;
        check_finite("a component of the background", self.background.components.map(f64::from))
    }

    /// Checks the settings, and returns the picture's place in a target of `size` pixels.
    pub(crate) fn place(&self, size: [u32; 2]) -> Result<Rect, Error> {
        let viewport = self.viewport.unwrap_or(Rect::of_size(size));
        if !viewport.fits(size) {
            return Err(Error::Viewport { viewport, size });
        }
        self.check(viewport.size()).map(|()| viewport)
    }

    /// Checks the settings, and returns the pixels that the picture takes.
    pub(crate) fn crop<'a>(
        &self,
        out: PlaneMut<'a, [u8; 4]>,
    ) -> Result<PlaneMut<'a, [u8; 4]>, Error> {
        let viewport = self.place(out.size())?;
        Ok(out.crop(viewport.columns(), viewport.rows()))
    }

    pub(crate) fn premultiplied_background(&self) -> [f32; 4] {
        Color::new(self.background.components.map(|value| value.clamp(0.0, 1.0)))
            .premultiply()
            .components
    }
}
