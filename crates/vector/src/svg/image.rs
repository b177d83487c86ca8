//! Raster images inside a document.

use std::io::Cursor;

use image::ImageReader;
use peniko::{ImageAlphaType, ImageData, ImageFormat};

use crate::error::check_limit;
use crate::{Error, Scene};

/// An image with more pixels is reduced if it is drawn small, so that a few photographs fit one GPU binding.
const LARGE_IMAGE_PIXELS: u64 = 1 << 22;

fn invalid(reason: impl ToString) -> Error {
    Error::Svg { reason: reason.to_string() }
}

fn reader(data: &[u8]) -> Result<ImageReader<Cursor<&[u8]>>, Error> {
    ImageReader::new(Cursor::new(data)).with_guessed_format().map_err(invalid)
}

/// Refuses an image whose header is broken or claims too many pixels.
pub(super) fn check_header(data: &[u8]) -> Result<(), Error> {
    let mut reader = reader(data)?;
    reader.no_limits();
    let (width, height) = reader.into_dimensions().map_err(invalid)?;
    check_limit(
        "pixels in an image",
        (width as usize).saturating_mul(height as usize),
        Scene::MAX_IMAGE_PIXELS,
    )
}

/// By how much an image of `size` is reduced when it is drawn at `scale`. Two texels are left for each pixel.
pub(super) fn reduction(size: usvg::Size, scale: f64) -> u32 {
    let large = size.width() as u64 * size.height() as u64 > LARGE_IMAGE_PIXELS;
    if large { 1 << (0.5 / scale).log2().clamp(0.0, 8.0) as u32 } else { 1 }
}

/// The first frame of an image.
pub(super) fn decode(data: &[u8], reduction: u32) -> Result<ImageData, Error> {
    let mut image = reader(data)?.decode().map_err(invalid)?.into_rgba8();
    let mut alpha_type = ImageAlphaType::Alpha;
    if reduction > 1 {
        // Averaging straight alpha would let the colour of transparent pixels show.
        for image::Rgba([r, g, b, a]) in image.pixels_mut() {
            [*r, *g, *b] = [*r, *g, *b].map(|c| ((u16::from(c) * u16::from(*a) + 127) / 255) as u8);
        }
        alpha_type = ImageAlphaType::AlphaPremultiplied;
        image = image::imageops::thumbnail(
            &image,
            image.width().div_ceil(reduction),
            image.height().div_ceil(reduction),
        );
    }
    let (width, height) = image.dimensions();
    Ok(ImageData {
        data: image.into_raw().into(),
        format: ImageFormat::Rgba8,
        alpha_type,
        width,
        height,
    })
}
