//! The basic EXIF of a developed picture: camera, lens, exposure, time and author.

use std::io::{Cursor, Seek, Write};

use flashraw::RawMetadata;
use tiff::encoder::{DirectoryEncoder, TiffEncoder, TiffKindStandard};
use tiff::tags::{Tag, Type};
use tiff::{Directory, TiffResult};

/// Text is cut here, so that all the fields fit in one JPEG segment.
const MAX_TEXT_BYTES: usize = 4096;

/// A TIFF type and a value in the machine's byte order, which is the one that `tiff` writes.
type Value = (Type, Vec<u8>);

fn text(value: &str) -> Option<Value> {
    let value = value.trim_matches(['\0', ' ']);
    let value = &value[..value.floor_char_boundary(MAX_TEXT_BYTES)];
    (!value.is_empty()).then(|| (Type::ASCII, [value.as_bytes(), &[0]].concat()))
}

fn short(value: impl Into<u32>) -> Option<Value> {
    Some((Type::SHORT, u16::try_from(value.into()).unwrap_or(u16::MAX).to_ne_bytes().to_vec()))
}

fn ratio(kind: Type, value: f64) -> Option<Value> {
    // Shutter speeds read best as 1/250.
    let pair = match value.recip() {
        whole if (2.0..1e9).contains(&whole) && (whole - whole.round()).abs() < 1e-4 * whole => {
            [1, whole.round() as i32]
        }
        _ => {
            let denominator = if value.abs() < 1.0 { 1_000_000 } else { 1000 };
            [(value * f64::from(denominator)).round() as i32, denominator]
        }
    };
    Some((kind, bytemuck::bytes_of(&pair).to_vec()))
}

/// The capture time as EXIF and OpenEXR write it: `2024:05:31 14:02:09`.
pub(super) fn capture_time(metadata: &RawMetadata) -> Option<String> {
    Some(metadata.capture_time.as_ref()?.get(..19)?.replace('-', ":").replace('T', " "))
}

fn write_fields<W: Write + Seek>(
    directory: &mut DirectoryEncoder<'_, W, TiffKindStandard>,
    fields: impl IntoIterator<Item = (u16, Option<Value>)>,
) -> TiffResult<()> {
    for (tag, value) in fields {
        if let Some((kind, bytes)) = value {
            let entry = directory.write_entry_bytes(kind, &bytes)?;
            directory.extend_from(&Directory::from_iter([(Tag::from_u16_exhaustive(tag), entry)]));
        }
    }
    Ok(())
}

/// Writes the EXIF directory, and gives its offset for [`describe`].
pub(super) fn write_directory<W: Write + Seek>(
    encoder: &mut TiffEncoder<W>,
    metadata: &RawMetadata,
    is_srgb: bool,
) -> TiffResult<u32> {
    let (exposure, lens) = (&metadata.exposure, &metadata.lens);
    let positive =
        |value: Option<f32>| ratio(Type::RATIONAL, value.filter(|&value| value > 0.0)?.into());
    let after_time = metadata.capture_time.as_ref().and_then(|time| time.get(19..));
    let zone = after_time.and_then(|rest| Some(&rest[rest.find(['+', '-'])?..]));
    let fields = [
        (0x829A, positive(exposure.exposure_time.map(|seconds| seconds as f32))), // ExposureTime
        (0x829D, positive(exposure.f_number)),                                    // FNumber
        (0x8822, exposure.exposure_program.and_then(short)),                      // ExposureProgram
        (0x8827, exposure.iso.and_then(short)), // PhotographicSensitivity
        (0x9000, Some((Type::UNDEFINED, b"0232".to_vec()))), // ExifVersion
        (0x9003, capture_time(metadata).as_deref().and_then(text)), // DateTimeOriginal
        (0x9011, zone.and_then(text)),          // OffsetTimeOriginal
        (0x9204, exposure.exposure_bias.and_then(|stops| ratio(Type::SRATIONAL, stops.into()))), // ExposureBiasValue
        (0x9207, exposure.metering_mode.and_then(short)), // MeteringMode
        (0x9209, exposure.flash.and_then(short)),         // Flash
        (0x920A, positive(exposure.focal_length)),        // FocalLength
        (0xA001, short(if is_srgb { 1 } else { u16::MAX })), // ColorSpace
        (0xA405, exposure.focal_length_35mm.and_then(short)), // FocalLengthIn35mmFilm
        (0xA433, lens.make.as_deref().and_then(text)),    // LensMake
        (0xA434, lens.model.as_deref().and_then(text)),   // LensModel
    ];
    let mut directory = encoder.extra_directory()?;
    write_fields(&mut directory, fields)?;
    Ok(directory.finish_with_offsets()?.offset)
}

/// Writes the fields that belong in the picture's own directory.
pub(super) fn describe<W: Write + Seek>(
    directory: &mut DirectoryEncoder<'_, W, TiffKindStandard>,
    metadata: &RawMetadata,
    exif_offset: u32,
) -> TiffResult<()> {
    let fields = [
        (Tag::Make, text(&metadata.make)),
        (Tag::Model, text(&metadata.model)),
        // The pixels have been turned already.
        (Tag::Orientation, short(1u16)),
        (Tag::Software, text(concat!("twinpass ", env!("CARGO_PKG_VERSION")))),
        (Tag::DateTime, capture_time(metadata).as_deref().and_then(text)),
        (Tag::Artist, metadata.artist.as_deref().and_then(text)),
        (Tag::Copyright, metadata.copyright.as_deref().and_then(text)),
    ];
    write_fields(directory, fields.map(|(tag, value)| (tag.to_u16(), value)))?;
    directory.write_tag(Tag::ExifDirectory, exif_offset)
}

/// The EXIF of an sRGB picture as a TIFF stream of its own, as PNG and JPEG hold it.
pub(super) fn stream(metadata: &RawMetadata) -> TiffResult<Vec<u8>> {
    let mut bytes = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut bytes)?;
    let offset = write_directory(&mut encoder, metadata, true)?;
    let mut directory = encoder.image_directory()?;
    describe(&mut directory, metadata, offset)?;
    directory.finish()?;
    Ok(bytes.into_inner())
}
