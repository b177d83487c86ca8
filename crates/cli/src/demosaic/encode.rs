//! Writes the picture in one of five formats, with its colour space and its EXIF.

use std::io::{Seek, Write};

use anyhow::bail;
use exr::meta::attribute::{Chromaticities, Text};
use exr::prelude::{
    Encoding, Image, IntoSample, Layer, LayerAttributes, SpecificChannels, Vec2, WritableImage,
};
use flashraw::{ColorSpace, RawMetadata};
use half::f16;
use image::codecs::jpeg::JpegEncoder;
use image::{ExtendedColorType, ImageEncoder};
use tiff::encoder::{TiffEncoder, TiffValue, colortype};
use tiff::tags::{Tag, Type};

use super::args::Depth;
use super::exif;
use crate::output::Output;
use crate::png_writer;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Format {
    Png,
    #[value(alias = "tif")]
    Tiff,
    Ppm,
    #[value(alias = "jpg")]
    Jpeg,
    Exr,
}

impl Format {
    pub(super) fn of_extension(extension: &str) -> Option<Self> {
        clap::ValueEnum::from_str(extension, true).ok()
    }

    pub(super) fn extension(self) -> &'static str {
        match self {
            Self::Png => "png",
            Self::Tiff => "tiff",
            Self::Ppm => "ppm",
            Self::Jpeg => "jpg",
            Self::Exr => "exr",
        }
    }

    /// From the least to the most.
    pub(super) fn depths(self) -> &'static [Depth] {
        match self {
            Self::Png | Self::Ppm => &[Depth::Eight, Depth::Sixteen],
            Self::Tiff => &[Depth::Eight, Depth::Sixteen, Depth::Float],
            Self::Jpeg => &[Depth::Eight],
            Self::Exr => &[Depth::Sixteen, Depth::Float],
        }
    }

    /// For a developed picture, or as near as can be to the depth of a plain mosaic.
    pub(super) fn default_depth(self, plain: Option<Depth>) -> Depth {
        match (self, plain) {
            (Self::Tiff | Self::Exr, None) | (Self::Png | Self::Ppm, Some(Depth::Float)) => {
                Depth::Sixteen
            }
            (Self::Jpeg, _) | (_, None) => Depth::Eight,
            // A half float holds only 11 bits.
            (Self::Exr, Some(_)) => Depth::Float,
            (_, Some(depth)) => depth,
        }
    }
}

pub(super) enum Pixels {
    U8(Vec<[u8; 3]>),
    U16(Vec<[u16; 3]>),
    F16(Vec<[f16; 3]>),
    F32(Vec<[f32; 3]>),
}

pub(super) struct Picture {
    pub(super) pixels: Pixels,
    pub(super) size: (u32, u32),
    /// Whether the primaries are sRGB's. If not, the file gets no colour tag.
    pub(super) srgb: bool,
    /// The white that a PPM should have, if not its depth's largest value.
    pub(super) max_value: Option<u32>,
    pub(super) metadata: Option<RawMetadata>,
}

pub(super) fn write(
    output: &Output,
    format: Format,
    picture: Picture,
    quality: u8,
) -> anyhow::Result<()> {
    match (format, &picture.pixels) {
        (Format::Png, Pixels::U8(pixels)) => {
            png(output, &picture, png::BitDepth::Eight, pixels.as_flattened())
        }
        (Format::Png, Pixels::U16(pixels)) => {
            png(output, &picture, png::BitDepth::Sixteen, bytemuck::cast_slice(pixels))
        }
        (Format::Ppm, Pixels::U8(pixels)) => output.write(|file| ppm(file, &picture, pixels)),
        (Format::Ppm, Pixels::U16(pixels)) => output.write(|file| ppm(file, &picture, pixels)),
        (Format::Jpeg, Pixels::U8(pixels)) => {
            output.write(|file| jpeg(file, &picture, pixels, quality))
        }
        (Format::Tiff, Pixels::U8(pixels)) => {
            output.write(|file| tiff::<colortype::RGB8>(file, &picture, pixels))
        }
        (Format::Tiff, Pixels::U16(pixels)) => {
            output.write(|file| tiff::<colortype::RGB16>(file, &picture, pixels))
        }
        (Format::Tiff, Pixels::F32(pixels)) => {
            output.write(|file| tiff::<colortype::RGB32Float>(file, &picture, pixels))
        }
        (Format::Exr, Pixels::F16(pixels)) => output.write(|file| exr(file, &picture, pixels)),
        (Format::Exr, Pixels::F32(pixels)) => output.write(|file| exr(file, &picture, pixels)),
        _ => bail!("a .{} file cannot have that depth", format.extension()),
    }
}

fn png(
    output: &Output,
    picture: &Picture,
    depth: png::BitDepth,
    bytes: &[u8],
) -> anyhow::Result<()> {
    let mut header = png_writer::header(picture.size.0, picture.size.1, png::ColorType::Rgb, depth);
    header.srgb = header.srgb.filter(|_| picture.srgb);
    header.exif_metadata = picture.metadata.as_ref().map(exif::stream).transpose()?.map(Into::into);
    png_writer::write(output, header, bytes)
}

fn ppm<T: Copy + Into<u32>>(
    file: &mut impl Write,
    picture: &Picture,
    pixels: &[[T; 3]],
) -> anyhow::Result<()> {
    let (width, height) = picture.size;
    let full = (1 << (8 * size_of::<T>())) - 1;
    let white = picture.max_value.unwrap_or(full);
    write!(file, "P6\n{width} {height}\n{white}\n")?;
    let mut bytes = vec![0; width as usize * size_of::<[T; 3]>()];
    for row in pixels.chunks_exact(width as usize) {
        for (bytes, &value) in bytes.chunks_exact_mut(size_of::<T>()).zip(row.as_flattened()) {
            let code = (value.into() * white + full / 2) / full;
            bytes.copy_from_slice(&code.to_be_bytes()[4 - size_of::<T>()..]);
        }
        file.write_all(&bytes)?;
    }
    Ok(())
}

fn jpeg(
    file: &mut impl Write,
    picture: &Picture,
    pixels: &[[u8; 3]],
    quality: u8,
) -> anyhow::Result<()> {
    let mut encoder = JpegEncoder::new_with_quality(file, quality);
    if picture.srgb {
        encoder.set_icc_profile(ColorSpace::Srgb.icc_profile())?;
    }
    if let Some(metadata) = &picture.metadata {
        encoder.set_exif_metadata(exif::stream(metadata)?)?;
    }
    Ok(encoder.write_image(
        pixels.as_flattened(),
        picture.size.0,
        picture.size.1,
        ExtendedColorType::Rgb8,
    )?)
}

fn tiff<C: colortype::ColorType>(
    file: &mut (impl Write + Seek),
    picture: &Picture,
    pixels: &[[C::Inner; 3]],
) -> anyhow::Result<()>
where
    [C::Inner]: TiffValue,
{
    let linear = matches!(picture.pixels, Pixels::F32(_));
    let mut encoder = TiffEncoder::new(file)?;
    let write_exif =
        |metadata| exif::write_directory(&mut encoder, metadata, picture.srgb && !linear);
    let exif_offset = picture.metadata.as_ref().map(write_exif).transpose()?;
    let mut image = encoder.new_image::<C>(picture.size.0, picture.size.1)?;
    if let Some((metadata, offset)) = picture.metadata.as_ref().zip(exif_offset) {
        exif::describe(image.encoder(), metadata, offset)?;
    }
    if picture.srgb {
        let profile = if linear {
            ColorSpace::Srgb.icc_profile_linear()
        } else {
            ColorSpace::Srgb.icc_profile()
        };
        let entry = image.encoder().write_entry_bytes(Type::UNDEFINED, &profile)?;
        image.encoder().extend_from(&tiff::Directory::from_iter([(Tag::IccProfile, entry)]));
    }
    Ok(image.write_data(pixels.as_flattened())?)
}

fn exr<T: IntoSample>(
    file: &mut (impl Write + Seek),
    picture: &Picture,
    pixels: &[[T; 3]],
) -> anyhow::Result<()> {
    let size = (picture.size.0 as usize, picture.size.1 as usize);
    let mut attributes = LayerAttributes::default();
    if let Some(metadata) = &picture.metadata {
        attributes.capture_date = exif::capture_time(metadata).and_then(Text::new_or_none);
        attributes.owner = metadata.artist.as_ref().and_then(Text::new_or_none);
        attributes.exposure = metadata.exposure.exposure_time.map(|seconds| seconds as f32);
        attributes.aperture = metadata.exposure.f_number;
        attributes.iso_speed = metadata.exposure.iso.map(|iso| iso as f32);
        for (name, value) in [("cameraMake", &metadata.make), ("cameraModel", &metadata.model)] {
            let value = Text::from_slice_unchecked(value.as_bytes());
            attributes.other.insert(name.into(), exr::prelude::AttributeValue::Text(value));
        }
    }
    let channels = SpecificChannels::rgb(|Vec2(x, y)| <(T, T, T)>::from(pixels[y * size.0 + x]));
    let mut image =
        Image::from_layer(Layer::new(size, attributes, Encoding::SMALL_LOSSLESS, channels));
    image.attributes.chromaticities = picture.srgb.then_some(Chromaticities {
        red: Vec2(0.64, 0.33),
        green: Vec2(0.30, 0.60),
        blue: Vec2(0.15, 0.06),
        white: Vec2(0.3127, 0.3290),
    });
    Ok(image.write().to_buffered(file)?)
}
