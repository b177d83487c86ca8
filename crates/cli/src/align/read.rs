//! Reading frames.

use std::path::{Path, PathBuf};

use anyhow::Context;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16};
use image::{DynamicImage, ImageDecoder, ImageReader};
use rayon::prelude::*;
use twinpass_align::{Error, Frame, MAX_FRAME_PIXELS, MAX_FRAME_SIDE, Sample};

use crate::picture;

/// The channel type of a page.
pub(super) trait Channel: Sample + bytemuck::Pod + Into<u32> + PartialEq + Default {
    const OPAQUE: Self;
    const DEPTH: png::BitDepth;

    fn rgba(picture: DynamicImage) -> Vec<[Self; 4]>;

    fn high_byte(self) -> u8 {
        (Into::<u32>::into(self) >> (Self::DEPTH as u32 - 8)) as u8
    }
}

impl Channel for u8 {
    const OPAQUE: Self = Self::MAX;
    const DEPTH: png::BitDepth = png::BitDepth::Eight;

    fn rgba(picture: DynamicImage) -> Vec<[Self; 4]> {
        match picture.as_rgb8().map(|rgb| rgb.as_raw().as_slice()) {
            // The usual case, which the general conversion takes several times longer over.
            Some(rgb) => dispatch!(Level::new(), simd => with_alpha(simd, rgb)),
            None => bytemuck::cast_vec(picture.into_rgba8().into_raw()),
        }
    }
}

#[inline(always)]
fn with_alpha<S: Simd>(simd: S, mut rgb: &[u8]) -> Vec<[u8; 4]> {
    let order = u8x16::from_slice(simd, &[0, 1, 2, 0, 3, 4, 5, 0, 6, 7, 8, 0, 9, 10, 11, 0]);
    let alpha = u8x16::from_slice(simd, [[0, 0, 0, u8::MAX]; 4].as_flattened());
    let mut pixels = Vec::with_capacity(rgb.len() / 3);
    while let Some(bytes) = rgb.get(..16) {
        let four = u8x16::from_slice(simd, bytes).swizzle_dyn_within_blocks(order) | alpha;
        pixels.extend_from_slice(four.to_array().as_chunks().0);
        rgb = &rgb[12..];
    }
    pixels.extend(rgb.as_chunks().0.iter().map(|&[r, g, b]| [r, g, b, u8::MAX]));
    pixels
}

impl Channel for u16 {
    const OPAQUE: Self = Self::MAX;
    const DEPTH: png::BitDepth = png::BitDepth::Sixteen;

    fn rgba(picture: DynamicImage) -> Vec<[Self; 4]> {
        bytemuck::cast_vec(picture.into_rgba16().into_raw())
    }
}

/// What is known of a frame before it is decoded.
pub(super) struct Header {
    pub(super) pixels: u64,
    pub(super) longest_side: u32,
    /// Its width, if it has no alpha channel and is stored upright.
    pub(super) opaque_width: Option<u32>,
    /// Whether it has more than 8 bits in a channel.
    pub(super) deep: bool,
    /// Its ICC profile, for the first frame only. Phones and Macs capture in Display P3.
    pub(super) profile: Option<Vec<u8>>,
}

/// Checks every frame's header, so that a bad file is reported before any work is done.
pub(super) fn headers(paths: &[PathBuf]) -> anyhow::Result<Vec<Header>> {
    let headers: Vec<_> =
        paths.par_iter().enumerate().map(|(index, path)| header(path, index == 0)).collect();
    headers.into_iter().collect()
}

fn header(path: &Path, with_profile: bool) -> anyhow::Result<Header> {
    let open = || anyhow::Ok(ImageReader::open(path)?.with_guessed_format()?.into_decoder()?);
    // The full reader words the cause.
    let mut decoder = open().map_err(|cause| picture::read(path).err().unwrap_or(cause))?;
    let ((width, height), color) = (decoder.dimensions(), decoder.color_type());
    let pixels = u64::from(width) * u64::from(height);
    if pixels > MAX_FRAME_PIXELS || width.max(height) > MAX_FRAME_SIDE {
        return Err(Error::FrameTooLarge { width, height })
            .with_context(|| path.display().to_string());
    }
    let profile =
        (with_profile && color.has_color()).then(|| decoder.icc_profile().ok().flatten()).flatten();
    // Bytes 16 to 19 name the profile's colour space. The page is RGB, whatever the file was.
    let profile = profile.filter(|profile| profile.get(16..20) == Some(b"RGB "));
    let is_upright =
        matches!(decoder.orientation(), Ok(image::metadata::Orientation::NoTransforms));
    Ok(Header {
        opaque_width: (is_upright && !color.has_alpha()).then_some(width),
        pixels,
        longest_side: width.max(height),
        deep: color.bytes_per_pixel() > color.channel_count(),
        profile,
    })
}

pub(super) fn frame<T: Channel>(path: &Path) -> anyhow::Result<Frame<T>> {
    let picture = picture::read(path)?;
    let (width, height) = (picture.width(), picture.height());
    Frame::new(T::rgba(picture), width, height).with_context(|| path.display().to_string())
}
