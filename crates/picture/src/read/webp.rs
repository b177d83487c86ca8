//! WebP.

use std::io::Cursor;

use image_webp::{DecodingError, WebPDecoder};

use super::Opened;
use crate::ifd::exif_tags;
use crate::{Channels, Colour, Error, Format, Header, Tags};

fn error(error: DecodingError) -> Error {
    match error {
        DecodingError::IoError(cause) => Error::reading(Format::WebP, &cause),
        other => Error::damaged(Format::WebP, other),
    }
}

pub(super) fn open(bytes: &[u8]) -> Opened<'_> {
    // The decoder would take the frames before a cut for the whole animation.
    let stated = u32::from_le_bytes([bytes[4], bytes[5], bytes[6], bytes[7]]);
    if (bytes.len() as u64) < u64::from(stated) + 8 {
        return Err(Error::Truncated { format: Format::WebP });
    }
    let mut decoder = WebPDecoder::new(Cursor::new(bytes)).map_err(error)?;
    decoder.set_memory_limit(bytes.len());
    let colour = decoder.icc_profile().map_err(error)?.map(Colour::from_icc).unwrap_or_default();
    let exif = decoder.exif_metadata().map_err(error)?;
    let (width, height) = decoder.dimensions();
    let header = Header {
        format: Format::WebP,
        width,
        height,
        channels: if decoder.has_alpha() { Channels::Rgba } else { Channels::Rgb },
        deep: false,
        frames: if decoder.is_animated() { decoder.num_frames() as usize } else { 1 },
        tags: Tags { colour, ..exif_tags(exif.as_deref()) },
    };
    header.with(move |header| {
        let mut samples: Vec<u8> = header.allocate()?;
        if decoder.is_animated() {
            decoder.read_frame(&mut samples).map_err(error)?;
        } else {
            decoder.read_image(&mut samples).map_err(error)?;
        }
        header.picture(samples)
    })
}
