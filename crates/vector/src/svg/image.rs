//! Raster images inside a document.

use peniko::{ImageAlphaType, ImageData, ImageFormat};
use rayon::prelude::*;

use super::pictures;
use crate::Error;

/// An image with more pixels is reduced if it is drawn small, so that a few photographs fit one GPU binding.
const LARGE_IMAGE_PIXELS: u64 = 1 << 22;

/// By how much an image of `size` is reduced when it is drawn at `scale`. Two texels are left for each pixel.
pub(super) fn reduction(size: usvg::Size, scale: f64) -> u32 {
    let large = size.width() as u64 * size.height() as u64 > LARGE_IMAGE_PIXELS;
    if large { 1 << (0.5 / scale).log2().clamp(0.0, 8.0) as u32 } else { 1 }
}

/// The first frame of an image.
pub(super) fn decode(data: &[u8], reduction: u32) -> Result<ImageData, Error> {
    let ([width, height], mut pixels) = pictures::decode(data)?;
    let mut alpha_type = ImageAlphaType::Alpha;
    let reduced = [width, height].map(|side| side.div_ceil(reduction));
    if reduction > 1 {
        pixels =
            reduce(&pixels, [width, height].map(|it| it as usize), reduced.map(|it| it as usize));
        alpha_type = ImageAlphaType::AlphaPremultiplied;
    }
    let ([width, height], data) = (reduced, pixels.into_flattened().into());
    Ok(ImageData { data, format: ImageFormat::Rgba8, alpha_type, width, height })
}

/// The mean of each block, premultiplied. Averaging straight alpha would let the colour of transparent pixels show.
fn reduce(pixels: &[[u8; 4]], from: [usize; 2], to: [usize; 2]) -> Vec<[u8; 4]> {
    let block = |axis: usize, index: usize| {
        let edge = |index: usize| (index as u64 * from[axis] as u64 / to[axis] as u64) as usize;
        edge(index)..edge(index + 1)
    };
    let mean = |index: usize| {
        let (columns, rows) = (block(0, index % to[0]), block(1, index / to[0]));
        let (total, mut sums) = (255 * (columns.len() * rows.len()) as u64, [0_u64; 4]);
        for &[r, g, b, a] in rows.flat_map(|y| &pixels[y * from[0]..][columns.clone()]) {
            sums.iter_mut()
                .zip([r, g, b, 255])
                .for_each(|(sum, value)| *sum += u64::from(value) * u64::from(a));
        }
        sums.map(|sum| ((sum + total / 2) / total) as u8)
    };
    (0..to[0] * to[1]).into_par_iter().map(mean).collect()
}

#[test]
fn a_reduced_image_has_no_colour_from_transparent_pixels() {
    let pixels = [[255, 0, 0, 255], [0, 255, 0, 0], [0, 0, 255, 255], [0, 0, 255, 255]];
    assert_eq!(reduce(&pixels, [4, 1], [2, 1]), [[128, 0, 0, 128], [0, 0, 255, 255]]);
}
