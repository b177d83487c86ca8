//! Reads a mosaic from a one-channel picture file.

use std::io::Cursor;

use anyhow::{bail, ensure};
use image::codecs::pnm::PnmDecoder;
use image::{DynamicImage, ImageFormat};
use tiff::decoder::{Decoder, Limits};
use twinpass_demosaic::Cfa;

use super::source::{Samples, Source};
use crate::picture::{self, MAX_PIXELS};

/// Decodes a PGM, PNG or TIFF whose samples follow `cfa`.
pub fn read(bytes: &[u8], cfa: Cfa) -> anyhow::Result<Source> {
    let format = image::guess_format(bytes).ok();
    // Most raws are TIFF files, whose first picture is a thumbnail.
    if matches!(format, None | Some(ImageFormat::Tiff)) && super::raw::is_raw(bytes) {
        bail!("it is a camera raw file, which states its own pattern; leave out --cfa");
    }
    if let Ok(mut decoder) = Decoder::new(Cursor::new(bytes))
        && decoder.colortype().is_ok_and(|colour| colour == tiff::ColorType::Gray(32))
    {
        return read_floats(decoder, cfa);
    }
    // The pattern is given for the samples as they are stored, so an orientation tag is ignored.
    let (picture, _) = picture::decode(bytes)?;
    let (width, height) = (picture.width(), picture.height());
    let channels = usize::from(picture.color().channel_count());
    let samples = match picture {
        DynamicImage::ImageLuma8(grey) => Samples::U8(grey.into_raw()),
        DynamicImage::ImageLuma16(grey) => Samples::U16(grey.into_raw()),
        other => match (
            other.as_flat_samples_u8(),
            other.as_flat_samples_u16(),
            other.as_flat_samples_f32(),
        ) {
            (Some(flat), ..) => Samples::U8(grey_of(flat.samples, channels)?),
            (_, Some(flat), _) => Samples::U16(grey_of(flat.samples, channels)?),
            (.., Some(flat)) => Samples::F32(grey_of(flat.samples, channels)?),
            _ => bail!("its colour type {:?} is not supported", other.color()),
        },
    };
    let max_value = PnmDecoder::new(bytes).ok().map(|decoder| decoder.header().maximal_sample());
    Ok(Source { max_value, ..Source::new(samples, width, height, cfa) })
}

/// Editors often save a grey picture with three equal channels, or with alpha.
fn grey_of<T: Copy + PartialEq>(samples: &[T], channels: usize) -> anyhow::Result<Vec<T>> {
    let pixels = samples.chunks_exact(channels);
    let is_grey =
        channels < 3 || pixels.clone().all(|pixel| pixel[0] == pixel[1] && pixel[0] == pixel[2]);
    ensure!(
        is_grey,
        "it is a colour picture with {channels} channels, but a mosaic has one channel"
    );
    Ok(pixels.map(|pixel| pixel[0]).collect())
}

/// The `image` crate has no type for one channel of floats.
fn read_floats(mut decoder: Decoder<Cursor<&[u8]>>, cfa: Cfa) -> anyhow::Result<Source> {
    let (width, height) = decoder.dimensions()?;
    let pixels = u64::from(width) * u64::from(height);
    ensure!(pixels <= MAX_PIXELS, "{width}x{height} is over the limit of {MAX_PIXELS} pixels");
    let mut samples: Vec<f32> = bytemuck::try_zeroed_vec(pixels as usize)
        .map_err(|()| anyhow::anyhow!("there is not enough memory for {width}x{height} pixels"))?;
    let format = decoder.find_tag_unsigned::<u16>(tiff::tags::Tag::SampleFormat)?;
    ensure!(
        format == Some(tiff::tags::SampleFormat::IEEEFP.to_u16()),
        "its samples are 32-bit integers, not floats"
    );
    decoder
        .with_limits(Limits::unlimited())
        .read_image_bytes(bytemuck::cast_slice_mut(&mut samples))?;
    Ok(Source::new(Samples::F32(samples), width, height, cfa))
}
