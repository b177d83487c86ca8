//! Windows bitmaps.

use std::io::Cursor;

use image::codecs::bmp::BmpDecoder;
use image::{ImageDecoder, ImageError};

use super::Opened;
use crate::{Channels, Colour, Density, Error, Format, Header, Tags};

/// Where the information header starts, and the offsets in it of the fields that the decoder skips.
const HEADER: usize = 14;
const PIXELS_PER_METRE: [usize; 2] = [24, 28];
const SPACE_TYPE: usize = 56;
const PROFILE_OFFSET: usize = 112;
const PROFILE_SIZE: usize = 116;

fn error(error: ImageError) -> Error {
    match error {
        ImageError::IoError(cause) => Error::reading(Format::Bmp, &cause),
        ImageError::Unsupported(cause) => Error::unsupported(Format::Bmp, cause),
        other => Error::damaged(Format::Bmp, other),
    }
}

pub(super) fn open(bytes: &[u8]) -> Opened<'_> {
    let start = move || BmpDecoder::new(Cursor::new(bytes)).map_err(error);
    let decoder = start()?;
    let (width, height) = decoder.dimensions();
    let channels = Channels::from_count(decoder.color_type().channel_count().into())
        .expect("a bitmap has 1 to 4 channels");
    let tags = tags(&bytes[HEADER..]);
    Header { format: Format::Bmp, width, height, channels, deep: false, frames: 1, tags }.with(
        move |header| {
            let mut samples: Vec<u8> = header.allocate()?;
            start()?.read_image(&mut samples).map_err(error)?;
            header.picture(samples)
        },
    )
}

fn tags(from_header: &[u8]) -> Tags {
    // The first byte is the header's size, and older headers lack the later fields.
    let header = from_header.get(..from_header[0].into()).unwrap_or_default();
    let field = |at: usize| Some(u32::from_le_bytes(*header.get(at..)?.first_chunk()?));
    let profile = || {
        let from = from_header.get(field(PROFILE_OFFSET)? as usize..)?;
        Some(Colour::from_icc(from.get(..field(PROFILE_SIZE)? as usize)?.to_vec()))
    };
    let colour = match field(SPACE_TYPE).map(u32::to_be_bytes).as_ref() {
        Some(b"sRGB") => Some(Colour::srgb()),
        Some(b"MBED") => profile(),
        _ => None,
    };
    let density = Density::per_unit(PIXELS_PER_METRE.map(|at| field(at).unwrap_or(0).into()), 1.0);
    Tags { colour: colour.unwrap_or_default(), density, ..Tags::default() }
}
