//! JPEG.

use std::borrow::Cow;

use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::Opened;
use super::jpeg_scans::is_garbled;
use crate::ifd::exif_tags;
use crate::tags::{METRES_PER_CENTIMETRE, METRES_PER_INCH};
use crate::{Channels, Colour, Density, Error, Format, Header, Tags};

fn error(error: DecodeErrors) -> Error {
    match error {
        error if error.is_recoverable_eof() => Error::Truncated { format: Format::Jpeg },
        DecodeErrors::Unsupported(scheme) => {
            Error::unsupported(Format::Jpeg, format!("{scheme:?}"))
        }
        other => Error::damaged(Format::Jpeg, other.to_string().trim_matches('"')),
    }
}

/// A decoder that has read the headers. Unless it is strict, it fills a gap with grey.
fn start(bytes: &[u8], output: ColorSpace) -> Result<JpegDecoder<ZCursor<&[u8]>>, Error> {
    let options = DecoderOptions::default()
        .set_strict_mode(true)
        .set_max_width(u16::MAX.into())
        .set_max_height(u16::MAX.into())
        .jpeg_set_out_colorspace(output);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    decoder.decode_headers().map_err(error)?;
    Ok(decoder)
}

pub(super) fn open(bytes: &[u8]) -> Opened<'_> {
    let file = without_padding(bytes);
    let decoder = start(&file, ColorSpace::RGB)?;
    let info = decoder.info().expect("the headers are read");
    let (channels, output) = match info.components {
        1 => (Channels::Grey, ColorSpace::Luma),
        _ => (Channels::Rgb, ColorSpace::RGB),
    };
    let exif = exif_tags(decoder.exif().map(Vec::as_slice));
    let tags = Tags {
        colour: decoder.icc_profile().map(Colour::from_icc).unwrap_or_default(),
        density: jfif_density(bytes).or(exif.density),
        ..exif
    };
    drop(decoder);
    let (width, height) = (info.width.into(), info.height.into());
    Header { format: Format::Jpeg, width, height, channels, deep: false, frames: 1, tags }.with(
        move |header| {
            let mut samples: Vec<u8> = header.allocate()?;
            let decode = || start(&file, output)?.decode_into(&mut samples).map_err(error);
            match rayon::join(decode, || is_garbled(&file)) {
                (Ok(()), true) => {
                    Err(Error::damaged(Format::Jpeg, "part of its data is missing or overwritten"))
                }
                (decoded, _) => decoded,
            }?;
            header.picture(samples)
        },
    )
}

/// Some writers pad their header's segments with zeros, which a strict decoder takes for damage.
fn without_padding(bytes: &[u8]) -> Cow<'_, [u8]> {
    const START_OF_SCAN: u8 = 0xDA;
    let (mut parts, mut kept_from, mut at) = (Vec::new(), 0, 2);
    while let Some(&[0xFF, marker, high, low]) = bytes.get(at..at + 4)
        && marker != START_OF_SCAN
        && marker != 0xFF
    {
        at += 2 + usize::from(u16::from_be_bytes([high, low]));
        let zeros = bytes.iter().skip(at).take_while(|&&byte| byte == 0).count();
        if zeros > 0 {
            parts.push(&bytes[kept_from..at]);
            at += zeros;
            kept_from = at;
        }
    }
    parts.push(&bytes[kept_from..]);
    if kept_from == 0 { Cow::Borrowed(bytes) } else { Cow::Owned(parts.concat()) }
}

/// A JFIF segment comes first, if there is one.
fn jfif_density(bytes: &[u8]) -> Option<Density> {
    let &[_, _, unit, x0, x1, y0, y1] = bytes.get(6..)?.strip_prefix(b"JFIF\0")?.first_chunk()?;
    let unit = match unit {
        1 => METRES_PER_INCH,
        2 => METRES_PER_CENTIMETRE,
        _ => return None,
    };
    Density::per_unit([[x0, x1], [y0, y1]].map(|bytes| u16::from_be_bytes(bytes).into()), unit)
}
