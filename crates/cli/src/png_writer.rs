//! PNG encoding on all cores. The `png` crate's encoder uses one, and would take longer than any
//! of the kernels. As in pigz, bands are deflated apart and joined at byte boundaries.

use std::io::Write;
use std::ops::Range;

use flate2::Compression;
use png::{BitDepth, ColorType};
use rayon::prelude::*;
use zlib_rs::adler32::{adler32, adler32_combine};

use crate::output::Output;

/// Unfiltered bytes in a band: enough that restarting the compressor costs little.
const BAND_BYTES: usize = 256 << 10;
const ZLIB_HEADER: [u8; 2] = [0x78, 0x5E];
/// An empty, final deflate block.
const LAST_BLOCK: [u8; 2] = [0x03, 0x00];
const FILTER_NONE: u8 = 0;
const FILTER_UP: u8 = 2;

/// What a picture shows, which decides how it is packed.
#[derive(Clone, Copy)]
pub(crate) enum Content {
    /// Rows are stored as differences, at the fastest level that fits its Huffman codes to them.
    Tones,
    /// Letters on flat paper repeat only if rows are stored as they are. Fixed codes then give
    /// about the same size in half the time.
    Text,
}

/// The header of a picture tagged as sRGB. Set more fields for EXIF or another colour space.
pub(crate) fn header(
    width: u32,
    height: u32,
    color: ColorType,
    depth: BitDepth,
) -> png::Info<'static> {
    let mut info = png::Info::with_size(width, height);
    (info.color_type, info.bit_depth) = (color, depth);
    info.srgb = Some(png::SrgbRenderingIntent::Perceptual);
    info
}

/// Writes a PNG from rows without padding. 16-bit samples are in the machine's byte order.
pub(crate) fn write(output: &Output, header: png::Info<'_>, pixels: &[u8]) -> anyhow::Result<()> {
    write_rows(output, header, Content::Tones, &|y, row| {
        row.copy_from_slice(&pixels[y as usize * row.len()..][..row.len()]);
    })
}

/// Writes a PNG whose rows `fill` makes on demand, in any order and some of them twice.
pub(crate) fn write_rows(
    output: &Output,
    header: png::Info<'_>,
    content: Content,
    fill: &(dyn Fn(u32, &mut [u8]) + Sync),
) -> anyhow::Result<()> {
    let (height, row_bytes) = (header.height, header.raw_row_length() - 1);
    let swap = header.bit_depth == BitDepth::Sixteen && cfg!(target_endian = "little");
    let band_rows = BAND_BYTES.div_ceil(row_bytes.max(1));
    let tops: Vec<u32> = (0..height).step_by(band_rows).collect();
    output.write(|file| {
        let mut writer = png::Encoder::with_info(file, header)?.write_header()?;
        writer.write_chunk(png::chunk::IDAT, &ZLIB_HEADER)?;
        let mut checksum = 1;
        let deflate_band = |&top: &u32| {
            let rows = top..height.min(top + band_rows as u32);
            let (mut band, level) = match content {
                Content::Tones => (differences(rows, row_bytes, fill), 2),
                Content::Text => (unfiltered(rows, row_bytes, fill), 1),
            };
            for row in band.chunks_mut(row_bytes + 1).filter(|_| swap) {
                let pairs = row[1..].as_chunks_mut().0.iter_mut();
                pairs.for_each(|pair| *pair = u16::from_le_bytes(*pair).to_be_bytes());
            }
            anyhow::Ok((deflate(&band, level)?, adler32(1, &band), band.len() as u64))
        };
        // A wave is written while the next is deflated, and memory does not grow with the picture.
        let mut next = anyhow::Ok(Vec::new());
        for wave in tops.chunks(8 * rayon::current_num_threads()).chain([&[][..]]) {
            let bands = std::mem::replace(&mut next, Ok(Vec::new()))?;
            rayon::in_place_scope(|scope| {
                scope.spawn(|_| next = wave.par_iter().with_max_len(1).map(deflate_band).collect());
                bands.into_iter().try_for_each(|(deflated, band_checksum, len): (Vec<u8>, _, _)| {
                    checksum = adler32_combine(checksum, band_checksum, len);
                    writer.write_chunk(png::chunk::IDAT, &deflated)
                })
            })?;
        }
        writer
            .write_chunk(png::chunk::IDAT, &[&LAST_BLOCK[..], &checksum.to_be_bytes()].concat())?;
        Ok(writer.finish()?)
    })
}

fn unfiltered(rows: Range<u32>, row_bytes: usize, fill: &dyn Fn(u32, &mut [u8])) -> Vec<u8> {
    let mut band = vec![FILTER_NONE; rows.len() * (row_bytes + 1)];
    rows.zip(band.chunks_mut(row_bytes + 1)).for_each(|(y, row)| fill(y, &mut row[1..]));
    band
}

/// Each row as its difference from the row above.
fn differences(rows: Range<u32>, row_bytes: usize, fill: &dyn Fn(u32, &mut [u8])) -> Vec<u8> {
    let (mut above, mut row) = (vec![0; row_bytes], vec![0; row_bytes]);
    if let Some(y) = rows.start.checked_sub(1) {
        fill(y, &mut above);
    }
    let mut filtered = Vec::with_capacity(rows.len() * (row_bytes + 1));
    for y in rows {
        fill(y, &mut row);
        filtered.push(FILTER_UP);
        filtered.extend(row.iter().zip(&above).map(|(value, above)| value.wrapping_sub(*above)));
        std::mem::swap(&mut above, &mut row);
    }
    filtered
}

/// Raw deflate blocks, none final, that end on a byte boundary.
fn deflate(data: &[u8], level: u32) -> std::io::Result<Vec<u8>> {
    let deflated = Vec::with_capacity(data.len() / 2);
    let mut encoder = flate2::write::DeflateEncoder::new(deflated, Compression::new(level));
    encoder.write_all(data)?;
    encoder.flush_finish()
}

#[test]
fn joined_bands_decode_to_the_same_samples() {
    let folder = tempfile::tempdir().unwrap();
    let output = Output::alone(&folder.path().join("out.png")).unwrap();
    // One pixel, several bands, and rows longer than a band.
    let cases = [(1, 1), (301, 700), (50_000, 3)].into_iter();
    for ((width, height), content) in
        cases.flat_map(|size| [(size, Content::Tones), (size, Content::Text)])
    {
        let samples: Vec<u16> =
            (0..3 * width * height).map(|i: u32| (i.wrapping_mul(i) >> 7) as u16).collect();
        let header = header(width, height, ColorType::Rgb, BitDepth::Sixteen);
        let rows: Vec<_> = samples.chunks(3 * width as usize).map(bytemuck::cast_slice).collect();
        write_rows(&output, header, content, &|y, row| row.copy_from_slice(rows[y as usize]))
            .unwrap();

        let mut decoder =
            png::Decoder::new(std::io::Cursor::new(std::fs::read(output.path()).unwrap()));
        decoder.ignore_checksums(false);
        let mut decoded = vec![0; 2 * samples.len()];
        decoder.read_info().unwrap().next_frame(&mut decoded).unwrap();
        assert!(samples.iter().flat_map(|sample| sample.to_be_bytes()).eq(decoded));
    }
}
