//! Uncompressed TIFF, or BigTIFF where 32-bit offsets are too short. The directory comes first.

use std::io::Write;

use super::directory::{Builder, Fields};
use super::waves::band_rows;
use super::{Encoding, Rows};
use crate::Error;
use crate::ifd::{Stream, kind, tag};
use crate::samples::Depth;

/// The fields of an EXIF block's first directory that do not describe its own pixels: description,
/// make, model, orientation, software, time, artist and copyright.
const DESCRIPTIVE: [u16; 8] = [270, 271, 272, tag::ORIENTATION, 305, 306, 315, 33432];
/// Fields that hold offsets into the block, which would be wrong in a copy: the maker's note and
/// the interoperability directory.
const POINTING: [u16; 2] = [37500, 40965];

pub(super) fn write(
    out: &mut dyn Write,
    rows: &Rows<'_>,
    encoding: &Encoding,
) -> Result<(), Error> {
    // The head's length does not depend on the offsets in it.
    let pixel_bytes = rows.row_bytes() as u64 * u64::from(rows.height);
    let mut start = head(rows, encoding, false, 0).len() as u64;
    let is_big = start + pixel_bytes > u32::MAX.into();
    if is_big {
        start = head(rows, encoding, true, 0).len() as u64;
    }
    out.write_all(&head(rows, encoding, is_big, start))?;
    let strip_rows = band_rows(rows.row_bytes());
    for top in (0..rows.height).step_by(strip_rows as usize) {
        out.write_all(&rows.band(top..rows.height.min(top + strip_rows)))?;
    }
    Ok(())
}

/// All that comes before the pixels, which will start at `start`.
fn head(rows: &Rows<'_>, encoding: &Encoding, is_big: bool, start: u64) -> Vec<u8> {
    let (mut builder, mut fields) = (Builder::new(is_big), Fields::default());
    fields.set(tag::ORIENTATION, kind::SHORT, &[encoding.tags.orientation as u16]);
    if let Some(first) = encoding.exif.as_deref().and_then(|exif| Stream::exif(exif)?.first()) {
        fields = Fields::copy(&first, |tag| DESCRIPTIVE.contains(&tag));
        for tag in [tag::EXIF_DIRECTORY, tag::GPS_DIRECTORY] {
            if let Some(directory) = first.number(tag).and_then(|at| first.stream.directory(at)) {
                let offset =
                    builder.append(&Fields::copy(&directory, |tag| !POINTING.contains(&tag)));
                fields.set(tag, kind::LONG, &[offset as u32]);
            }
        }
    }
    fields.set_density(&encoding.tags);
    if let Some(profile) = encoding.tags.colour.icc_for(rows.channels.has_colour()) {
        fields.set(tag::ICC_PROFILE, kind::UNDEFINED, &profile);
    }

    let (count, strip_rows) = (rows.channels.count(), band_rows(rows.row_bytes()).min(rows.height));
    let format: u16 = match rows.depth {
        Depth::U8 | Depth::U16 => 1,
        Depth::I16 => 2,
        Depth::F32 => 3,
    };
    fields.set(tag::WIDTH, kind::LONG, &[rows.width]);
    fields.set(tag::HEIGHT, kind::LONG, &[rows.height]);
    fields.set(tag::BITS, kind::SHORT, &vec![8 * rows.depth.bytes() as u16; count]);
    fields.set(tag::SAMPLE_FORMAT, kind::SHORT, &vec![format; count]);
    fields.set(tag::SAMPLES, kind::SHORT, &[count as u16]);
    fields.set(tag::PHOTOMETRIC, kind::SHORT, &[1 + u16::from(rows.channels.has_colour())]);
    fields.set(tag::COMPRESSION, kind::SHORT, &[1u16]);
    fields.set(tag::PLANAR, kind::SHORT, &[1u16]);
    fields.set(tag::ROWS_PER_STRIP, kind::LONG, &[strip_rows]);
    if rows.channels.has_alpha() {
        // Straight alpha.
        fields.set(tag::EXTRA_SAMPLES, kind::SHORT, &[2u16]);
    }
    let bytes_of = |count: u32| u64::from(count) * rows.row_bytes() as u64;
    let (offsets, lengths): (Vec<u64>, Vec<u64>) = (0..rows.height)
        .step_by(strip_rows as usize)
        .map(|top| (start + bytes_of(top), bytes_of(strip_rows.min(rows.height - top))))
        .unzip();
    for (tag, numbers) in [(tag::STRIP_OFFSETS, offsets), (tag::STRIP_BYTES, lengths)] {
        if is_big {
            fields.set(tag, kind::LONG8, &numbers);
        } else {
            fields.set(tag, kind::LONG, &numbers.iter().map(|&n| n as u32).collect::<Vec<_>>());
        }
    }
    builder.finish(&fields)
}

#[test]
fn a_bigtiff_reads_back() {
    let samples: Vec<u16> = (0..36).collect();
    let rows = Rows::new(4, 3, crate::Channels::Rgb, &samples).unwrap();
    let encoding = crate::Tags::srgb().into();
    let start = head(&rows, &encoding, true, 0).len() as u64;
    let file = [head(&rows, &encoding, true, start), rows.band(0..3)].concat();
    assert_eq!(crate::read(&file).unwrap().samples, crate::Samples::U16(samples.clone()));
}
