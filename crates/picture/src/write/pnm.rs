//! Binary PGM and PPM.

use std::io::Write;

use super::waves::{band_rows, in_bands, to_big_endian};
use super::{Encoding, Rows};
use crate::Error;
use crate::samples::Depth;

pub(super) fn write(
    out: &mut dyn Write,
    rows: &Rows<'_>,
    encoding: &Encoding,
) -> Result<(), Error> {
    let own =
        if matches!(rows.depth, Depth::U8 | Depth::U16) { rows.white as u32 } else { u32::MAX };
    let white = encoding.white.unwrap_or(own).clamp(1, u16::MAX.into());
    let channels = rows.channels.without_alpha();
    let rows = match white {
        ..256 => rows.convert::<u8>(channels, white as f32),
        _ => rows.convert::<u16>(channels, white as f32),
    };
    let kind = if channels.has_colour() { 6 } else { 5 };
    write!(out, "P{kind}\n{} {}\n{white}\n", rows.width, rows.height)?;
    let encode = |band| {
        let mut bytes = rows.band(band);
        if rows.depth == Depth::U16 {
            to_big_endian(&mut bytes);
        }
        bytes
    };
    in_bands(rows.height, band_rows(rows.row_bytes()), encode, |bytes| Ok(out.write_all(&bytes)?))
}
