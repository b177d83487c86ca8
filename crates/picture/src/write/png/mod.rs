//! PNG encoding on all cores. The `png` crate's encoder uses one, and would take longer than any
//! of the kernels. As in pigz, bands are deflated apart and joined at byte boundaries.

mod huffman;
mod matches;

use std::io::{self, Write};
use std::ops::Range;

use flate2::Compression;
use png::{BitDepth, ColorType, EncodingError, chunk};
use zlib_rs::adler32::{adler32, adler32_combine};

use self::huffman::Block;
use super::directory::exif_block;
use super::waves::{band_rows, in_bands, to_big_endian};
use super::{Content, Encoding, Rows};
use crate::samples::Depth;
use crate::{Channels, Error, Format};

const ZLIB_HEADER: [u8; 2] = [0x78, 0x5E];
/// An empty, final deflate block.
const LAST_BLOCK: [u8; 2] = [0x03, 0x00];
const FILTER_NONE: u8 = 0;
const FILTER_UP: u8 = 2;

fn error(error: EncodingError) -> Error {
    match error {
        EncodingError::IoError(cause) => cause.into(),
        other => Error::unsupported(Format::Png, other),
    }
}

pub(super) fn write(
    out: &mut dyn Write,
    rows: &Rows<'_>,
    encoding: &Encoding,
) -> Result<(), Error> {
    let mut writer = start(out, rows, encoding).map_err(error)?;
    let mut checksum = 1;
    let encode = |band| {
        let mut band = match encoding.content {
            Content::Tones | Content::Drawing => differences(rows, band),
            Content::Text => unfiltered(rows, band),
        };
        if rows.depth == Depth::U16 {
            band.chunks_mut(rows.row_bytes() + 1).for_each(|row| to_big_endian(&mut row[1..]));
        }
        let deflated = match encoding.content {
            Content::Tones => deflate(&band, 2),
            Content::Text => deflate(&band, 1),
            Content::Drawing => Ok(deflate_pixels(&band, rows)),
        };
        (deflated, adler32(1, &band), band.len() as u64)
    };
    in_bands(
        rows.height,
        band_rows(rows.row_bytes()),
        encode,
        |(deflated, band_checksum, len)| {
            checksum = adler32_combine(checksum, band_checksum, len);
            writer.write_chunk(chunk::IDAT, &deflated?).map_err(error)
        },
    )?;
    let end = [&LAST_BLOCK[..], &checksum.to_be_bytes()].concat();
    writer.write_chunk(chunk::IDAT, &end).and_then(|()| writer.finish()).map_err(error)
}

/// Writes everything that comes before the first band.
fn start<'a>(
    out: &'a mut dyn Write,
    rows: &Rows<'_>,
    encoding: &Encoding,
) -> Result<png::Writer<&'a mut dyn Write>, EncodingError> {
    let colour = &encoding.tags.colour;
    let mut info = png::Info::with_size(rows.width, rows.height);
    info.bit_depth = if rows.depth == Depth::U16 { BitDepth::Sixteen } else { BitDepth::Eight };
    info.color_type = match rows.channels {
        Channels::Grey => ColorType::Grayscale,
        Channels::GreyAlpha => ColorType::GrayscaleAlpha,
        Channels::Rgb => ColorType::Rgb,
        Channels::Rgba => ColorType::Rgba,
    };
    info.pixel_dims = encoding.tags.density.map(|density| png::PixelDimensions {
        xppu: density.across,
        yppu: density.down,
        unit: png::Unit::Meter,
    });
    let icc = colour.icc.as_ref().and_then(|_| colour.icc_for(rows.channels.has_colour()));
    let srgb = colour.srgb.filter(|_| icc.is_none());
    info.icc_profile = icc.map(Into::into);
    info.exif_metadata = exif_block(encoding, false).map(Into::into);

    let mut writer = png::Encoder::with_info(out, info)?.write_header()?;
    let big_endian = |numbers: &[u32]| numbers.iter().flat_map(|n| n.to_be_bytes()).collect();
    let chunks: [(_, Option<Vec<u8>>); 5] = [
        (chunk::cICP, colour.cicp.map(Vec::from)),
        (chunk::sRGB, srgb.map(|intent| vec![intent])),
        (chunk::gAMA, colour.gamma.map(|gamma| big_endian(&[gamma]))),
        (chunk::cHRM, colour.chromaticities.map(|points| big_endian(points.as_flattened()))),
        (chunk::IDAT, Some(ZLIB_HEADER.into())),
    ];
    for (name, data) in chunks {
        data.map_or(Ok(()), |data| writer.write_chunk(name, &data))?;
    }
    Ok(writer)
}

fn unfiltered(rows: &Rows<'_>, band: Range<u32>) -> Vec<u8> {
    let stride = rows.row_bytes() + 1;
    let mut filtered = vec![FILTER_NONE; band.len() * stride];
    band.zip(filtered.chunks_mut(stride)).for_each(|(y, row)| (rows.fill)(y, &mut row[1..]));
    filtered
}

/// Each row as its difference from the row above.
fn differences(rows: &Rows<'_>, band: Range<u32>) -> Vec<u8> {
    let (mut above, mut row) = (vec![0; rows.row_bytes()], vec![0; rows.row_bytes()]);
    if let Some(y) = band.start.checked_sub(1) {
        (rows.fill)(y, &mut above);
    }
    let mut filtered = Vec::with_capacity(band.len() * (row.len() + 1));
    for y in band {
        (rows.fill)(y, &mut row);
        filtered.push(FILTER_UP);
        filtered.extend(row.iter().zip(&above).map(|(value, above)| value.wrapping_sub(*above)));
        std::mem::swap(&mut above, &mut row);
    }
    filtered
}

/// Raw deflate blocks, none final, that end on a byte boundary.
fn deflate(data: &[u8], level: u32) -> io::Result<Vec<u8>> {
    let deflated = Vec::with_capacity(data.len() / 2);
    let mut encoder = flate2::write::DeflateEncoder::new(deflated, Compression::new(level));
    encoder.write_all(data)?;
    encoder.flush_finish()
}

/// The same for filtered rows, with matches only between whole pixels.
fn deflate_pixels(band: &[u8], rows: &Rows<'_>) -> Vec<u8> {
    let (mut block, pixel_bytes) = (Block::new(), rows.channels.count() * rows.depth.bytes());
    matches::find(band, rows.row_bytes() + 1, pixel_bytes, |token| block.push(token));
    block.finish()
}
