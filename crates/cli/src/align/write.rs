//! Writing the page, and the picture that explains it.

use anyhow::{bail, ensure};
use fearless_simd::{Level, dispatch};
use image::ImageEncoder;
use image::codecs::jpeg::JpegEncoder;
use png::{BitDepth, ColorType};
use rayon::prelude::*;
use twinpass_align::{Mark, MarkKind, Page};

use super::read::{Channel, Header};
use crate::exit::Usage;
use crate::output::Output;
use crate::png_writer::{self, Content};

/// A JPEG header has 16 bits for each side.
const MAX_JPEG_SIDE: u32 = 65_535;
/// High enough that small text stays clean.
const JPEG_QUALITY: u8 = 92;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Format {
    Png,
    Jpeg,
}

impl Format {
    pub(super) fn of(output: &Output) -> anyhow::Result<Self> {
        match output.extension().as_str() {
            "png" | "" => Ok(Self::Png),
            "jpg" | "jpeg" => Ok(Self::Jpeg),
            _ => bail!(Usage(format!("{} is neither a .png nor a .jpg", output.path().display()))),
        }
    }

    pub(super) fn max_side(self) -> u32 {
        if self == Self::Jpeg { MAX_JPEG_SIDE } else { u32::MAX }
    }

    /// Fails if a page of this size is too large for the format.
    pub(super) fn check(self, width: u32, height: u32) -> anyhow::Result<()> {
        ensure!(
            width.max(height) <= self.max_side(),
            "the page is at least {width}x{height}, over JPEG's limit of {MAX_JPEG_SIDE} pixels a \
             side; write a .png"
        );
        Ok(())
    }
}

fn row_of<T: Channel>(page: &Page<T>, y: u32) -> Vec<[T; 4]> {
    let mut row = bytemuck::zeroed_vec(page.width() as usize);
    page.read_row(y, &mut row);
    row
}

/// Text, if most pixels of a sample of rows are the same as their neighbour.
fn content<T: Channel>(page: &Page<T>) -> Content {
    const ROWS: u32 = 32;
    let flat = |y| row_of(page, y).windows(2).filter(|pair| pair[0] == pair[1]).count();
    let flat: usize = (0..ROWS).map(|i| flat(page.height() * i / ROWS)).sum();
    if 2 * flat > ROWS as usize * page.width() as usize { Content::Text } else { Content::Tones }
}

/// A pixel over white, in 8 bits.
fn flatten<T: Channel>(pixel: [T; 4]) -> [u8; 3] {
    let alpha = u32::from(pixel[3].high_byte());
    [0, 1, 2].map(|c| {
        ((u32::from(pixel[c].high_byte()) * alpha + 255 * (255 - alpha) + 127) / 255) as u8
    })
}

pub(super) fn page<T: Channel>(
    output: &Output,
    format: Format,
    page: &Page<T>,
    headers: &[Header],
) -> anyhow::Result<()> {
    let (width, height) = (page.width(), page.height());
    let profile = headers[0].profile.as_deref();
    if format == Format::Jpeg {
        let mut pixels = vec![[0; 3]; width as usize * height as usize];
        pixels.par_chunks_mut(width as usize).zip(0..height).for_each(|(out, y)| {
            out.iter_mut().zip(row_of(page, y)).for_each(|(out, pixel)| *out = flatten(pixel));
        });
        return output.write(|file| {
            let mut encoder = JpegEncoder::new_with_quality(file, JPEG_QUALITY);
            if let Some(profile) = profile {
                encoder.set_icc_profile(profile.to_vec())?;
            }
            Ok(encoder.write_image(
                pixels.as_flattened(),
                width,
                height,
                image::ExtendedColorType::Rgb8,
            )?)
        });
    }

    let is_opaque =
        |y| row_of(page, y).iter().fold(true, |all, pixel| all & (pixel[3] == T::OPAQUE));
    // Opaque frames as wide as the page leave no gap, which saves reading it all to find out.
    let opaque = headers.iter().all(|header| header.opaque_width == Some(width))
        && page.placements().all(|place| place.x == 0)
        || (0..height).into_par_iter().all(is_opaque);
    let mut header = png_writer::header(
        width,
        height,
        if opaque { ColorType::Rgb } else { ColorType::Rgba },
        T::DEPTH,
    );
    if let Some(profile) = profile {
        (header.srgb, header.icc_profile) = (None, Some(profile.into()));
    }
    png_writer::write_rows(output, header, content(page), &|y, out| {
        let row = row_of(page, y);
        if opaque {
            dispatch!(Level::new(), _simd => {
                for (out, pixel) in out.chunks_exact_mut(3 * size_of::<T>()).zip(&row) {
                    out.copy_from_slice(bytemuck::cast_slice(&pixel[..3]));
                }
            });
        } else {
            out.copy_from_slice(bytemuck::cast_slice(&row));
        }
    })
}

pub(super) fn explanation<T: Channel>(output: &Output, page: &Page<T>) -> anyhow::Result<()> {
    /// Rows that share a list of marks, so that a row does not look through all of a long page's.
    const BAND: u32 = 512;
    let mut bands = vec![Vec::new(); page.height().div_ceil(BAND) as usize];
    for mark in page.marks() {
        for band in mark.y / BAND..=(mark.y + mark.height - 1) / BAND {
            bands[band as usize].push(mark);
        }
    }
    let header = png_writer::header(page.width(), page.height(), ColorType::Rgb, BitDepth::Eight);
    png_writer::write_rows(output, header, content(page), &|y, out| {
        let out = out.as_chunks_mut().0;
        out.iter_mut().zip(row_of(page, y)).for_each(|(out, pixel)| *out = flatten(pixel));
        for mark in bands[(y / BAND) as usize]
            .iter()
            .filter(|mark| (mark.y..mark.y + mark.height).contains(&y))
        {
            tint(mark, y, &mut out[mark.x as usize..][..mark.width as usize]);
        }
    })
}

/// Washes a row of a mark in its colour, and draws its outline solid.
fn tint(mark: &Mark, y: u32, row: &mut [[u8; 3]]) {
    let colour: [u8; 3] = match mark.kind {
        MarkKind::Seam => [230, 30, 40],
        MarkKind::Fixed => [30, 110, 240],
        MarkKind::Floating => [20, 170, 70],
        _ => [240, 160, 0],
    };
    if y == mark.y || y == mark.y + mark.height - 1 {
        return row.fill(colour);
    }
    for pixel in row.iter_mut() {
        *pixel = [0, 1, 2].map(|c| pixel[c] - pixel[c] / 4 + colour[c] / 4);
    }
    (row[0], row[row.len() - 1]) = (colour, colour);
}
