//! Lossless WebP.

use std::io::Write;

use image_webp::{ColorType, EncodingError, WebPEncoder};

use super::directory::exif_block;
use super::{Encoding, Rows};
use crate::{Channels, Error, Format};

pub(super) fn write(
    out: &mut dyn Write,
    rows: &Rows<'_>,
    encoding: &Encoding,
) -> Result<(), Error> {
    let mut encoder = WebPEncoder::new(out);
    // Grey is stored as RGB.
    encoder.set_icc_profile(encoding.tags.colour.icc_profile().unwrap_or_default());
    encoder.set_exif_metadata(exif_block(encoding, true).unwrap_or_default());
    let colour = match rows.channels {
        Channels::Grey => ColorType::L8,
        Channels::GreyAlpha => ColorType::La8,
        Channels::Rgb => ColorType::Rgb8,
        Channels::Rgba => ColorType::Rgba8,
    };
    let samples = rows.band(0..rows.height);
    encoder.encode(&samples, rows.width, rows.height, colour).map_err(|error| match error {
        EncodingError::IoError(cause) => cause.into(),
        other => Error::unsupported(Format::WebP, other),
    })
}
