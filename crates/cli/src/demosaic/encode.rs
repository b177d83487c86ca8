//! Develops a frame for one of seven formats, and writes it with its colour space and its EXIF.

use std::collections::HashMap;
use std::io::{Seek, Write};

use exr::meta::attribute::{AttributeValue, Chromaticities, Text};
use exr::prelude::{
    Image, IntoSample, Layer, LayerAttributes, SpecificChannels, Vec2, WritableImage,
};
use twinpass_demosaic::raw::{self, Backend, RawFile};
use twinpass_demosaic::{SampleFormat, f16};
use twinpass_picture::{Channels, Colour, Encoding, Rows, Transfer};

use super::args::{Args, Primaries};
use super::format::{Depth, Format};
use crate::output::Output;

pub(super) enum Developed {
    U8(Vec<[u8; 3]>),
    U16(Vec<[u16; 3]>),
    F16(Vec<[f16; 3]>),
    F32(Vec<[f32; 3]>),
    /// The bytes of a DNG or a FITS file.
    File(Vec<u8>),
}

fn plain_depth(frame: &RawFile) -> Option<Depth> {
    frame.plain_format().map(|format| match format {
        SampleFormat::U8 => Depth::Eight,
        SampleFormat::U16 => Depth::Sixteen,
        _ => Depth::Float,
    })
}

pub(super) fn develop(
    frame: &RawFile,
    format: Format,
    args: &Args,
    backend: Backend<'_>,
) -> Result<Developed, raw::Error> {
    Ok(match (format, args.depth.unwrap_or(format.default_depth(plain_depth(frame)))) {
        (Format::Dng, _) => Developed::File(frame.to_dng(backend)?),
        (Format::Fits, _) => Developed::File(frame.to_fits(args.depth.is_some(), backend)?),
        (_, Depth::Eight) => Developed::U8(frame.develop(backend)?),
        (Format::Exr, Depth::Sixteen) => Developed::F16(frame.develop(backend)?),
        (_, Depth::Sixteen) => Developed::U16(frame.develop(backend)?),
        (_, Depth::Float) => Developed::F32(frame.develop(backend)?),
    })
}

pub(super) fn write(
    output: &Output,
    developed: &Developed,
    frame: &RawFile,
    format: Format,
    args: &Args,
) -> anyhow::Result<()> {
    // Nothing is known of the colours of a mosaic that is only interpolated.
    let primaries = match (frame.plain_format(), args.primaries) {
        (Some(_), _) | (_, Primaries::Camera) => None,
        (_, Primaries::Srgb) => Some(twinpass_picture::Primaries::Srgb),
        (_, Primaries::DisplayP3) => Some(twinpass_picture::Primaries::DisplayP3),
        (_, Primaries::Rec2020) => Some(twinpass_picture::Primaries::Rec2020),
    };
    let ([width, height], rgb) = (frame.size(), Channels::Rgb);
    let (rows, depth) = match developed {
        Developed::File(bytes) => return output.write(|file| Ok(file.write_all(bytes)?)),
        Developed::F16(pixels) => return output.write(|file| exr(file, frame, primaries, pixels)),
        Developed::F32(pixels) if format == Format::Exr => {
            return output.write(|file| exr(file, frame, primaries, pixels));
        }
        Developed::U8(pixels) => {
            (Rows::new(width, height, rgb, pixels.as_flattened())?, Depth::Eight)
        }
        Developed::U16(pixels) => {
            (Rows::new(width, height, rgb, pixels.as_flattened())?, Depth::Sixteen)
        }
        Developed::F32(pixels) => {
            (Rows::new(width, height, rgb, pixels.as_flattened())?, Depth::Float)
        }
    };
    let transfer = if depth == Depth::Float { Transfer::Linear } else { Transfer::Srgb };
    let colour = primaries.map(|primaries| Colour::new(primaries, transfer)).unwrap_or_default();
    let is_srgb = args.primaries == Primaries::Srgb && depth != Depth::Float;
    let encoding = Encoding {
        tags: colour.into(),
        quality: args.quality,
        white: frame.max_code().filter(|_| plain_depth(frame) == Some(depth)),
        exif: frame.metadata().map(|metadata| metadata.to_exif(is_srgb)),
        ..Encoding::default()
    };
    let format = match format {
        Format::Png => twinpass_picture::Format::Png,
        Format::Ppm => twinpass_picture::Format::Pnm,
        Format::Jpeg => twinpass_picture::Format::Jpeg,
        _ => twinpass_picture::Format::Tiff,
    };
    output.write_picture(format, &rows, &encoding)
}

fn exr<T: IntoSample>(
    file: &mut (impl Write + Seek),
    frame: &RawFile,
    primaries: Option<twinpass_picture::Primaries>,
    pixels: &[[T; 3]],
) -> anyhow::Result<()> {
    let [width, height] = frame.size().map(|length| length as usize);
    let (mut attributes, mut shared) = (LayerAttributes::default(), HashMap::new());
    if let Some(metadata) = frame.metadata() {
        attributes.capture_date = metadata.exif_time().and_then(Text::new_or_none);
        attributes.owner = metadata.artist.as_ref().and_then(Text::new_or_none);
        attributes.exposure = metadata.exposure_seconds.map(|seconds| seconds as f32);
        attributes.aperture = metadata.f_number;
        attributes.iso_speed = metadata.iso.map(|iso| iso as f32);
        // Each map is written in an order that differs from run to run, so each gets one entry.
        let text = |value: &str| AttributeValue::Text(Text::from_slice_unchecked(value.as_bytes()));
        attributes.other.insert("cameraMake".into(), text(&metadata.make));
        shared.insert("cameraModel".into(), text(&metadata.model));
    }
    let channels = SpecificChannels::rgb(|Vec2(x, y)| <(T, T, T)>::from(pixels[y * width + x]));
    let encoding = exr::prelude::Encoding::SMALL_LOSSLESS;
    let mut image = Image::from_layer(Layer::new((width, height), attributes, encoding, channels));
    image.attributes.other = shared;
    image.attributes.chromaticities = primaries.map(|primaries| {
        let [red, green, blue, white] = primaries.chromaticities().map(|[x, y]| Vec2(x, y));
        Chromaticities { red, green, blue, white }
    });
    Ok(image.write().to_buffered(file)?)
}
