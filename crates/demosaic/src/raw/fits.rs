//! Reads mosaics from FITS files, by the FITS standard 4.0 and Siril's reading of the Bayer cards.

use rayon::prelude::*;

use super::error::{allocate, check_size};
use super::file::Samples;
use super::fits_header::{BLOCK_BYTES, CARD_BYTES, Header, keyword};
use super::plain::Plain;
use super::{Error, RawFile, Settings, Warning};
use crate::{Cfa, Orientation};

/// The standard's limit.
const MAX_AXES: u64 = 999;

pub(super) fn is_fits(bytes: &[u8]) -> bool {
    bytes.starts_with(b"SIMPLE  =")
}

/// The pattern of the upright picture.
fn pattern(header: &Header, settings: &Settings) -> Result<Cfa, Error> {
    if let Some(cfa) = settings.cfa {
        return Ok(cfa);
    }
    let cfa: Cfa = header.text("BAYERPAT").ok_or(Error::NeedsPattern)?.parse()?;
    let offset = |name| header.number(name).map(|n| n.unwrap_or(0.0).rem_euclid(6.0) as u32);
    Ok(cfa.shifted(offset("XBAYROFF")?, offset("YBAYROFF")?))
}

/// A header and its data.
struct Unit<'a> {
    header: Header,
    bits: i32,
    axes: Vec<u64>,
    data: &'a [u8],
    /// Where the next one starts.
    end: usize,
}

impl<'a> Unit<'a> {
    fn at(file: &'a [u8], start: usize) -> Result<Self, Error> {
        let truncated = |what, needed| Error::Truncated { what, needed, actual: file.len() as u64 };
        let cards = file[start..].as_chunks::<CARD_BYTES>().0;
        let Some(count) = cards.iter().position(|card| keyword(card) == b"END") else {
            return Err(truncated(
                "its header's END",
                (start + (cards.len() + 1) * CARD_BYTES) as u64,
            ));
        };
        // The standard puts the cards that give the size first, which bounds the search for them.
        let first = Header(cards[..count.min(2 * MAX_AXES as usize)].to_vec());
        let bits = first.number("BITPIX")?.unwrap_or(0.0) as i32;
        if ![8, 16, 32, 64, -32, -64].contains(&bits) {
            return Err(Error::damaged(format!("its BITPIX is {bits}, which FITS does not have")));
        }
        let dimensions = first.count("NAXIS", None)?;
        if dimensions > MAX_AXES {
            return Err(Error::damaged(format!("its NAXIS is {dimensions}, over {MAX_AXES}")));
        }
        let axes: Vec<u64> = (1..=dimensions)
            .map(|n| first.count(&format!("NAXIS{n}"), None))
            .collect::<Result<_, _>>()?;
        if let [width, height, ..] = axes[..] {
            check_size(width, height)?;
        }
        let values = axes.iter().copied().reduce(u64::saturating_mul).unwrap_or(0);
        let length = values
            .saturating_add(first.count("PCOUNT", Some(0))?)
            .saturating_mul(first.count("GCOUNT", Some(1))?.max(1))
            .saturating_mul(u64::from(bits.unsigned_abs() / 8));
        let data_start = start + ((count + 1) * CARD_BYTES).next_multiple_of(BLOCK_BYTES);
        let needed = length.saturating_add(data_start as u64);
        if needed > file.len() as u64 {
            return Err(truncated("its data", needed));
        }
        let (header, data) = (Header(cards[..count].to_vec()), &file[data_start..needed as usize]);
        Ok(Self { header, bits, axes, data, end: (needed as usize).next_multiple_of(BLOCK_BYTES) })
    }

    fn is_image(&self) -> bool {
        let is_table = self.header.text("XTENSION").is_some_and(|kind| kind != "IMAGE");
        !is_table && self.axes.len() >= 2 && !self.axes.contains(&0)
    }

    fn planes(&self) -> usize {
        self.axes[2..].iter().product::<u64>() as usize
    }

    /// Whether this is another frame like `first`, and not its mask, weights or preview.
    fn is_like(&self, first: &Self) -> bool {
        let has_pattern = |unit: &Self| unit.header.text("BAYERPAT").is_some();
        (self.bits, &self.axes[..2], has_pattern(self))
            == (first.bits, &first.axes[..2], has_pattern(first))
    }

    /// The physical values of one plane.
    fn plane(&self, index: usize) -> Result<Plain, Error> {
        let size = check_size(self.axes[0], self.axes[1])?;
        let scale = self.header.number("BSCALE")?.unwrap_or(1.0);
        let zero = self.header.number("BZERO")?.unwrap_or(0.0);
        let blank = self.header.number("BLANK")?.filter(|_| self.bits > 0);
        let (bytes, count) =
            (self.bits.unsigned_abs() as usize / 8, (self.axes[0] * self.axes[1]) as usize);
        let data = &self.data[index * count * bytes..][..count * bytes];
        if (self.bits, scale, zero, blank) == (8, 1.0, 0.0, None) {
            return Ok(Plain { samples: Samples::U8(data.to_vec()), size, max_code: None });
        }
        let physical =
            |stored: f64| if Some(stored) == blank { 0.0 } else { (zero + scale * stored) as f32 };
        let mut values = allocate(size)?;
        match self.bits {
            8 => convert(data, &mut values, |[byte]| physical(byte.into())),
            16 => convert(data, &mut values, |bytes| physical(i16::from_be_bytes(bytes).into())),
            32 => convert(data, &mut values, |bytes| physical(i32::from_be_bytes(bytes).into())),
            64 => convert(data, &mut values, |bytes| physical(i64::from_be_bytes(bytes) as f64)),
            -32 => convert(data, &mut values, |bytes| physical(f32::from_be_bytes(bytes).into())),
            _ => convert(data, &mut values, |bytes| physical(f64::from_be_bytes(bytes))),
        }
        Ok(match self.bits == 16 && scale == 1.0 && zero.fract() == 0.0 {
            true => Plain::of_codes(values, size),
            false => Plain { samples: Samples::F32(values), size, max_code: None },
        })
    }
}

fn convert<const BYTES: usize>(
    data: &[u8],
    values: &mut [f32],
    value_of: impl Fn([u8; BYTES]) -> f32 + Sync,
) {
    let pairs = values.par_iter_mut().zip(data.as_chunks().0).with_min_len(1 << 14);
    pairs.for_each(|(value, &bytes)| *value = value_of(bytes));
}

/// The mosaics of a file.
pub(super) struct Images<'a> {
    /// Each with the number of frames up to its end.
    units: Vec<(Unit<'a>, usize)>,
    /// The header of a first unit that has no data, whose cards hold for all.
    shared: Header,
    skipped: usize,
}

impl<'a> Images<'a> {
    pub(super) fn new(file: &'a [u8], settings: &Settings) -> Result<Self, Error> {
        let mut images = Self { units: Vec::new(), shared: Header::default(), skipped: 0 };
        let mut start = 0;
        while start == 0 || file.get(start..).is_some_and(|rest| rest.starts_with(b"XTENSION=")) {
            let unit = Unit::at(file, start)?;
            if unit.header.text("ZIMAGE").is_some_and(|flag| flag == "T") {
                return Err(Error::unsupported(
                    "it is a tile-compressed FITS file, which funpack can expand",
                ));
            }
            let is_first = std::mem::replace(&mut start, unit.end) == 0;
            if !unit.is_image() {
                if is_first {
                    images.shared = unit.header;
                }
            } else if images.units.first().is_none_or(|(first, _)| unit.is_like(first)) {
                let frames = images.frames() + unit.planes();
                images.units.push((unit, frames));
            } else {
                images.skipped += 1;
            }
        }
        let (first, _) = images.units.first().ok_or_else(|| Error::damaged("it holds no image"))?;
        let header = images.header_of(first);
        if first.planes() == 3 && header.text("BAYERPAT").is_none() {
            return Err(Error::Colour { channels: 3 });
        }
        pattern(&header, settings)?;
        Ok(images)
    }

    pub(super) fn frames(&self) -> usize {
        self.units.last().map_or(0, |&(_, frames)| frames)
    }

    fn header_of(&self, unit: &Unit<'_>) -> Header {
        let own: std::collections::HashSet<_> = unit.header.0.iter().map(keyword).collect();
        let inherited = self.shared.0.iter().filter(|card| !own.contains(keyword(card)));
        Header(unit.header.0.iter().chain(inherited).copied().collect())
    }

    pub(super) fn read(&self, index: usize, settings: &Settings) -> Result<Option<RawFile>, Error> {
        let place = self.units.partition_point(|&(_, frames)| frames <= index);
        let Some((unit, frames)) = self.units.get(place) else { return Ok(None) };
        let (plain, header) = (unit.plane(index + unit.planes() - frames)?, self.header_of(unit));
        let (cfa, height) = (pattern(&header, settings)?, plain.size[1]);
        let (cfa, orientation) = match header.is_bottom_up() {
            true => (cfa.flipped(height), Orientation::FlipVertical),
            false => (cfa, Orientation::Upright),
        };
        let mut file = plain.into_file(cfa, settings)?;
        (file.options.orientation, file.fits) = (orientation, Some(header));
        if index == 0 && self.skipped > 0 {
            file.warnings.push(Warning::SkippedImages { count: self.skipped });
        }
        Ok(Some(file))
    }
}
