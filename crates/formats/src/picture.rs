//! Decoding pictures.

use std::io::Cursor;

use anyhow::{anyhow, bail, ensure};
use image::{ColorType, DynamicImage, ImageBuffer, ImageDecoder, ImageFormat, ImageReader};

/// The most pixels in one input picture: five times the largest camera sensors.
pub const MAX_PIXELS: u64 = 1 << 30;

/// Decodes a picture as it is stored, and gives its EXIF orientation.
pub fn decode(bytes: &[u8]) -> anyhow::Result<(DynamicImage, image::metadata::Orientation)> {
    let _span = tracing::info_span!("decode").entered();
    let format = image::guess_format(bytes)
        .map_err(|_| anyhow!("it is not a PNG, JPEG, WebP, GIF, TIFF or PNM picture"))?;
    ensure!(format != ImageFormat::Jpeg || jpeg_is_whole(bytes), "the JPEG is truncated");
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut limits = image::Limits::default();
    limits.max_alloc = Some(MAX_PIXELS * 8);
    reader.limits(limits);
    let mut decoder = reader.into_decoder().map_err(name_truncation)?;
    let (width, height) = decoder.dimensions();
    let pixels = u64::from(width) * u64::from(height);
    ensure!(pixels > 0, "it has no pixels");
    ensure!(pixels <= MAX_PIXELS, "{width}x{height} is over the limit of {MAX_PIXELS} pixels");
    let orientation = decoder.orientation()?;
    let picture = match decoder.color_type() {
        ColorType::L8 => DynamicImage::ImageLuma8(pixels_of(decoder)?),
        ColorType::La8 => DynamicImage::ImageLumaA8(pixels_of(decoder)?),
        ColorType::Rgb8 => DynamicImage::ImageRgb8(pixels_of(decoder)?),
        ColorType::Rgba8 => DynamicImage::ImageRgba8(pixels_of(decoder)?),
        ColorType::L16 => DynamicImage::ImageLuma16(pixels_of(decoder)?),
        ColorType::La16 => DynamicImage::ImageLumaA16(pixels_of(decoder)?),
        ColorType::Rgb16 => DynamicImage::ImageRgb16(pixels_of(decoder)?),
        ColorType::Rgba16 => DynamicImage::ImageRgba16(pixels_of(decoder)?),
        ColorType::Rgb32F => DynamicImage::ImageRgb32F(pixels_of(decoder)?),
        ColorType::Rgba32F => DynamicImage::ImageRgba32F(pixels_of(decoder)?),
        other => bail!("its colour type {other:?} is not supported"),
    };
    Ok((picture, orientation))
}

/// Like `DynamicImage::from_decoder`, but a refused allocation is an error and not an abort.
fn pixels_of<P>(decoder: impl ImageDecoder) -> anyhow::Result<ImageBuffer<P, Vec<P::Subpixel>>>
where
    P: image::Pixel<Subpixel: bytemuck::Pod>,
{
    let (width, height) = decoder.dimensions();
    let samples = width as usize * height as usize * usize::from(P::CHANNEL_COUNT);
    let mut data = bytemuck::try_zeroed_vec(samples)
        .map_err(|()| anyhow!("there is not enough memory for {width}x{height} pixels"))?;
    decoder.read_image(bytemuck::cast_slice_mut(&mut data)).map_err(name_truncation)?;
    Ok(ImageBuffer::from_raw(width, height, data).expect("the length fits the size"))
}

fn name_truncation(error: image::ImageError) -> anyhow::Error {
    match error {
        image::ImageError::IoError(cause) if cause.kind() == std::io::ErrorKind::UnexpectedEof => {
            anyhow!("the file is truncated")
        }
        other => other.into(),
    }
}

/// Whether an end marker follows the main image's scan. The decoder would fill a gap with grey.
fn jpeg_is_whole(bytes: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xDA;
    const END_OF_IMAGE: [u8; 2] = [0xFF, 0xD9];
    // Segments are skipped by length, since a thumbnail in one has an end marker of its own.
    let mut at = 2;
    while let Some(&[0xFF, marker, high, low]) = bytes.get(at..at + 4) {
        match marker {
            START_OF_SCAN => break,
            0xFF => at += 1,
            _ => at += 2 + usize::from(u16::from_be_bytes([high, low])),
        }
    }
    bytes.get(at..).is_some_and(|scan| scan.windows(2).rev().any(|pair| pair == END_OF_IMAGE))
}
