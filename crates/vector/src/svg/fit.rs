//! A document at a size in pixels, and its picture.

use kurbo::{Affine, Size};
use peniko::Color;

use super::Warning;
#[cfg(feature = "gpu")]
use crate::Renderer;
use crate::{Error, MAX_SIDE, Options, PlaneMut, Scene};

/// How large a document is drawn. Its aspect ratio is kept.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fit {
    /// Its own size, times this.
    Zoom(f64),
    /// This many pixels wide.
    Width(u32),
    /// This many pixels high.
    Height(u32),
    /// Centred in a picture of this width and height, with empty margins.
    Within(u32, u32),
}

impl Default for Fit {
    fn default() -> Self {
        Self::Zoom(1.0)
    }
}

impl Fit {
    /// The fit for a command's or a form's optional fields. The zoom counts only if neither side is given.
    pub fn new(width: Option<u32>, height: Option<u32>, zoom: Option<f64>) -> Self {
        match (width, height) {
            (Some(width), Some(height)) => Self::Within(width, height),
            (Some(width), None) => Self::Width(width),
            (None, Some(height)) => Self::Height(height),
            (None, None) => Self::Zoom(zoom.unwrap_or(1.0)),
        }
    }

    /// The picture's size for a document of `size`, and where the document goes in it.
    pub fn place(self, size: Size) -> Result<([u32; 2], Affine), Error> {
        let scale = match self {
            Self::Zoom(zoom) => zoom,
            Self::Width(width) => f64::from(width) / size.width,
            Self::Height(height) => f64::from(height) / size.height,
            Self::Within(width, height) => {
                (f64::from(width) / size.width).min(f64::from(height) / size.height)
            }
        };
        let drawn = size * scale;
        let [width, height] = match self {
            Self::Within(width, height) => [width, height].map(f64::from),
            _ => [drawn.width, drawn.height].map(|side| side.round().max(1.0)),
        };
        let fits = width.max(height) <= f64::from(MAX_SIDE)
            && width * height <= Drawing::MAX_PIXELS as f64;
        if !(fits && scale > 0.0) {
            return Err(Error::PictureSize {
                width: drawn.width.round() as u64,
                height: drawn.height.round() as u64,
            });
        }
        let transform = if matches!(self, Self::Within(..)) {
            Affine::translate(((width - drawn.width) / 2.0, (height - drawn.height) / 2.0))
                .pre_scale(scale)
        } else {
            // A side that was rounded up is stretched, by half a pixel at most, or its last row would be translucent.
            Affine::scale_non_uniform(
                scale.max(width / size.width),
                scale.max(height / size.height),
            )
        };
        Ok(([width as u32, height as u32], transform))
    }
}

/// A document fitted to a size, from [`Document::fit`](super::Document::fit).
#[non_exhaustive]
pub struct Drawing {
    /// What to draw, in pixels.
    pub scene: Scene,
    /// The picture's width and height.
    pub size: [u32; 2],
    /// What is left out or replaced.
    pub warnings: Vec<Warning>,
}

impl Drawing {
    /// The most pixels in a picture: 16384 x 16384, which takes 1 GiB.
    pub const MAX_PIXELS: u64 = 1 << 28;

    /// The picture over `background`, drawn on the CPU: rows of 8-bit sRGB with straight alpha.
    pub fn render(&self, background: Color) -> Result<Vec<[u8; 4]>, Error> {
        let mut pixels = self.pixels()?;
        crate::render(&self.scene, self.plane(&mut pixels)?, &over(background))?;
        Ok(pixels)
    }

    /// As [`render`](Self::render), on the GPU.
    #[cfg(all(feature = "gpu", not(target_family = "wasm")))]
    pub fn render_on(&self, renderer: &Renderer, background: Color) -> Result<Vec<[u8; 4]>, Error> {
        let mut pixels = self.pixels()?;
        renderer.run(&self.scene, self.plane(&mut pixels)?, &over(background))?;
        Ok(pixels)
    }

    /// As [`render`](Self::render), on the GPU and without blocking.
    #[cfg(feature = "gpu")]
    pub async fn render_on_async(
        &self,
        renderer: &Renderer,
        background: Color,
    ) -> Result<Vec<[u8; 4]>, Error> {
        let mut pixels = self.pixels()?;
        renderer.run_async(&self.scene, self.plane(&mut pixels)?, &over(background)).await?;
        Ok(pixels)
    }

    fn pixels(&self) -> Result<Vec<[u8; 4]>, Error> {
        let [width, height] = self.size;
        bytemuck::allocation::try_zeroed_vec(width as usize * height as usize)
            .map_err(|()| Error::PictureMemory { width, height })
    }

    fn plane<'a>(&self, pixels: &'a mut [[u8; 4]]) -> Result<PlaneMut<'a, [u8; 4]>, Error> {
        Ok(PlaneMut::new(pixels, self.size[0], self.size[1])?)
    }
}

fn over(background: Color) -> Options {
    Options { background, ..Options::default() }
}
