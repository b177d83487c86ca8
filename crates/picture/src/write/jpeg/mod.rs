//! Baseline JPEG on all cores, with colour at full resolution. Each row of blocks is a restart
//! interval, so rows are coded apart.

mod entropy;
mod tables;
mod transform;

use std::io::Write;
use std::ops::Range;

use fearless_simd::{Level, dispatch};

use self::entropy::{Bits, Codes, MAX_BLOCK_BYTES};
use self::tables::HUFFMAN;
use self::transform::{Blocks, LANES, Quantised};
use super::directory::exif_block;
use super::waves::{band_rows, in_bands};
use super::{Encoding, Rows};
use crate::{Error, Format};

/// The second bytes of markers.
mod marker {
    pub(super) const BASELINE_FRAME: u8 = 0xC0;
    pub(super) const HUFFMAN_TABLE: u8 = 0xC4;
    pub(super) const FIRST_RESTART: u8 = 0xD0;
    pub(super) const START_OF_IMAGE: u8 = 0xD8;
    pub(super) const END_OF_IMAGE: u8 = 0xD9;
    pub(super) const START_OF_SCAN: u8 = 0xDA;
    pub(super) const QUANTISER_TABLE: u8 = 0xDB;
    pub(super) const RESTART_INTERVAL: u8 = 0xDD;
    pub(super) const JFIF: u8 = 0xE0;
    pub(super) const EXIF: u8 = 0xE1;
    pub(super) const ICC: u8 = 0xE2;
}

/// What a segment has room for after its length, the label and the two counters.
const ICC_PART_BYTES: usize = 65_519;
/// The weights of red, green and blue, and the offset, for JFIF's Y, Cb and Cr about zero.
const YCBCR: [[f32; 4]; 3] = [
    [0.299, 0.587, 0.114, -128.0],
    [-0.168_736, -0.331_264, 0.5, 0.0],
    [0.5, -0.418_688, -0.081_312, 0.0],
];
const GREY: [[f32; 4]; 1] = [[1.0, 0.0, 0.0, -128.0]];

struct Encoder<'a> {
    rows: &'a Rows<'a>,
    /// For luma and for chroma.
    gains: [[f32; 64]; 2],
    codes: [[Codes; 2]; 2],
}

pub(super) fn write(
    out: &mut dyn Write,
    rows: &Rows<'_>,
    encoding: &Encoding,
) -> Result<(), Error> {
    let steps = tables::steps(encoding.quality);
    out.write_all(&[0xFF, marker::START_OF_IMAGE])?;
    write_tags(out, rows, encoding)?;
    write_layout(out, rows, &steps)?;
    let encoder = Encoder {
        rows,
        gains: steps.each_ref().map(transform::gains),
        codes: HUFFMAN.each_ref().map(|tables| tables.each_ref().map(Codes::new)),
    };
    let encode = |band| {
        if rows.channels.has_colour() {
            dispatch!(Level::new(), _simd => encoder.band(band, YCBCR))
        } else {
            dispatch!(Level::new(), _simd => encoder.band(band, GREY))
        }
    };
    let band_rows = band_rows(rows.row_bytes()).next_multiple_of(8);
    in_bands(rows.height, band_rows, encode, |bytes| Ok(out.write_all(&bytes)?))?;
    Ok(out.write_all(&[0xFF, marker::END_OF_IMAGE])?)
}

fn segment(out: &mut dyn Write, marker: u8, parts: &[&[u8]]) -> Result<(), Error> {
    let data = parts.concat();
    let len = u16::try_from(data.len() + 2)
        .map_err(|_| Error::unsupported(Format::Jpeg, "more than 64 KiB of EXIF"))?;
    Ok(out.write_all(&[&[0xFF, marker], &len.to_be_bytes(), &data[..]].concat())?)
}

fn write_tags(out: &mut dyn Write, rows: &Rows<'_>, encoding: &Encoding) -> Result<(), Error> {
    let (unit, dpi) = encoding.tags.density.map_or((0, [1.0; 2]), |density| (1, density.dpi()));
    let dpi = dpi.map(|dpi| (dpi.round() as u16).max(1).to_be_bytes());
    segment(out, marker::JFIF, &[b"JFIF\0\x01\x02", &[unit], dpi.as_flattened(), &[0, 0]])?;
    if let Some(exif) = exif_block(encoding, false) {
        segment(out, marker::EXIF, &[b"Exif\0\0", &exif])?;
    }
    let profile = encoding.tags.colour.icc_for(rows.channels.has_colour()).unwrap_or_default();
    let parts = u8::try_from(profile.len().div_ceil(ICC_PART_BYTES))
        .map_err(|_| Error::unsupported(Format::Jpeg, "an ICC profile of more than 16 MB"))?;
    for (part, number) in profile.chunks(ICC_PART_BYTES).zip(1..=parts) {
        segment(out, marker::ICC, &[b"ICC_PROFILE\0", &[number, parts], part])?;
    }
    Ok(())
}

fn write_layout(out: &mut dyn Write, rows: &Rows<'_>, steps: &[[u8; 64]; 2]) -> Result<(), Error> {
    let count = rows.channels.count() as u8;
    for table in 0..count.min(2) {
        segment(out, marker::QUANTISER_TABLE, &[&[table], &steps[usize::from(table)]])?;
        for (class, huffman) in (0..).zip(&HUFFMAN[usize::from(table)]) {
            let symbols: Vec<u8> = huffman.symbols().collect();
            segment(
                out,
                marker::HUFFMAN_TABLE,
                &[&[class << 4 | table], &huffman.counts, &symbols],
            )?;
        }
    }
    let [width, height, blocks] =
        [rows.width, rows.height, rows.width.div_ceil(8)].map(|n| (n as u16).to_be_bytes());
    // Each component has a number, one sample a pixel, and the tables of luma or of chroma.
    let frame: Vec<u8> = (0..count).flat_map(|c| [c + 1, 0x11, c.min(1)]).collect();
    let scan: Vec<u8> = (0..count).flat_map(|c| [c + 1, 0x11 * c.min(1)]).collect();
    segment(out, marker::BASELINE_FRAME, &[&[8], &height, &width, &[count], &frame])?;
    segment(out, marker::RESTART_INTERVAL, &[&blocks])?;
    segment(out, marker::START_OF_SCAN, &[&[count], &scan, &[0, 63, 0]])
}

impl Encoder<'_> {
    /// The restart intervals of `band`, for pixels of `N` bytes.
    #[inline(always)]
    fn band<const N: usize>(&self, band: Range<u32>, components: [[f32; 4]; N]) -> Vec<u8> {
        let blocks = self.rows.width.div_ceil(8) as usize;
        // A pixel is loaded as four bytes, so a row has some to spare.
        let stride = blocks.next_multiple_of(LANES) * 8 * N + 4;
        let (mut strip, mut bytes, mut out) = (vec![0; 8 * stride], Vec::new(), Vec::new());
        let (mut pixels, mut scratch) = ([[0; LANES]; 64], [[[0.0; LANES]; 64]; 2]);
        let mut quantised = [const {
            Quantised { dc: [0; LANES], values: [[0; LANES]; 64], nonzero: [[0; LANES]; 2] }
        }; N];
        for top in band.step_by(8) {
            self.read_strip::<N>(top, &mut strip, stride);
            let (mut bits, mut previous_dc) = (Bits::default(), [0; N]);
            for first in (0..blocks).step_by(LANES) {
                gather::<N>(&strip[first * 8 * N..], stride, &mut pixels);
                for (c, out) in quantised.iter_mut().enumerate() {
                    transform::transform(
                        &pixels,
                        components[c],
                        &self.gains[c.min(1)],
                        &mut scratch,
                        out,
                    );
                }
                bytes.resize(bytes.len().max(bits.len + LANES * N * MAX_BLOCK_BYTES), 0);
                for lane in 0..LANES.min(blocks - first) {
                    for (c, blocks) in quantised.iter().enumerate() {
                        bits.block(
                            &mut bytes,
                            &self.codes[c.min(1)],
                            blocks,
                            lane,
                            &mut previous_dc[c],
                        );
                    }
                }
            }
            if let Some(interval) = (top / 8).checked_sub(1) {
                out.extend([0xFF, marker::FIRST_RESTART + (interval % 8) as u8]);
            }
            bits.finish(&mut bytes, &mut out);
        }
        out
    }

    /// Eight rows from `top`. The last row and column are repeated to fill their blocks.
    fn read_strip<const N: usize>(&self, top: u32, strip: &mut [u8], stride: usize) {
        for (y, row) in (top..).zip(strip.chunks_mut(stride)) {
            let (row, padding) = row.split_at_mut(self.rows.row_bytes());
            (self.rows.fill)(y.min(self.rows.height - 1), row);
            let last = *row.last_chunk::<N>().expect("a row has pixels");
            padding.as_chunks_mut().0.iter_mut().take(7).for_each(|pixel| *pixel = last);
        }
    }
}

/// Deals the blocks at the start of a strip into lanes.
#[inline(always)]
fn gather<const N: usize>(strip: &[u8], stride: usize, pixels: &mut Blocks<u32>) {
    for (y, places) in pixels.as_chunks_mut::<8>().0.iter_mut().enumerate() {
        let row = &strip[y * stride..][..LANES * 8 * N + 4];
        for (x, lanes) in places.iter_mut().enumerate() {
            for (lane, pixel) in lanes.iter_mut().enumerate() {
                let at = (8 * lane + x) * N;
                *pixel = u32::from_le_bytes([row[at], row[at + 1], row[at + 2], row[at + 3]]);
            }
        }
    }
}
