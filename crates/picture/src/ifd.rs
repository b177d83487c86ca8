//! TIFF's directories, which also hold the EXIF of the other formats.

use crate::tags::{METRES_PER_CENTIMETRE, METRES_PER_INCH};
use crate::{Density, Orientation, Tags};

/// Field numbers, from TIFF 6.0 and EXIF 2.32.
pub(crate) mod tag {
    pub(crate) const NEW_SUBFILE_TYPE: u16 = 254;
    pub(crate) const SUBFILE_TYPE: u16 = 255;
    pub(crate) const WIDTH: u16 = 256;
    pub(crate) const HEIGHT: u16 = 257;
    pub(crate) const BITS: u16 = 258;
    pub(crate) const COMPRESSION: u16 = 259;
    pub(crate) const PHOTOMETRIC: u16 = 262;
    pub(crate) const FILL_ORDER: u16 = 266;
    pub(crate) const DESCRIPTION: u16 = 270;
    pub(crate) const STRIP_OFFSETS: u16 = 273;
    pub(crate) const ORIENTATION: u16 = 274;
    pub(crate) const SAMPLES: u16 = 277;
    pub(crate) const ROWS_PER_STRIP: u16 = 278;
    pub(crate) const STRIP_BYTES: u16 = 279;
    pub(crate) const X_RESOLUTION: u16 = 282;
    pub(crate) const Y_RESOLUTION: u16 = 283;
    pub(crate) const PLANAR: u16 = 284;
    pub(crate) const RESOLUTION_UNIT: u16 = 296;
    pub(crate) const PREDICTOR: u16 = 317;
    pub(crate) const COLOUR_MAP: u16 = 320;
    pub(crate) const TILE_WIDTH: u16 = 322;
    pub(crate) const TILE_HEIGHT: u16 = 323;
    pub(crate) const TILE_OFFSETS: u16 = 324;
    pub(crate) const TILE_BYTES: u16 = 325;
    pub(crate) const SUB_DIRECTORIES: u16 = 330;
    pub(crate) const EXTRA_SAMPLES: u16 = 338;
    pub(crate) const SAMPLE_FORMAT: u16 = 339;
    pub(crate) const JPEG_TABLES: u16 = 347;
    pub(crate) const EXIF_DIRECTORY: u16 = 34665;
    pub(crate) const ICC_PROFILE: u16 = 34675;
    pub(crate) const GPS_DIRECTORY: u16 = 34853;
}

/// Field types.
pub(crate) mod kind {
    pub(crate) const SHORT: u16 = 3;
    pub(crate) const LONG: u16 = 4;
    pub(crate) const RATIONAL: u16 = 5;
    pub(crate) const UNDEFINED: u16 = 7;
    pub(crate) const LONG8: u16 = 16;

    /// The bytes in each number of a type, and the numbers in each value.
    pub(crate) fn layout(kind: u16) -> Option<(usize, usize)> {
        Some(match kind {
            1 | 2 | 6 | 7 => (1, 1),
            3 | 8 => (2, 1),
            4 | 9 | 11 | 13 => (4, 1),
            5 | 10 => (4, 2),
            12 | 16..=18 => (8, 1),
            _ => return None,
        })
    }
}

/// A TIFF stream.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stream<'a> {
    pub(crate) bytes: &'a [u8],
    pub(crate) big_endian: bool,
    /// Bytes in an offset: 4, or 8 in a BigTIFF. The first directory's stands at this offset too.
    pub(crate) word: usize,
}

pub(crate) struct Directory<'a> {
    pub(crate) stream: Stream<'a>,
    /// Where its entries start.
    start: usize,
    entries: &'a [u8],
    /// The offset of the next directory, or 0.
    pub(crate) next: u64,
}

pub(crate) struct Entry<'a> {
    pub(crate) tag: u16,
    pub(crate) kind: u16,
    /// Where the entry itself stands in the stream.
    pub(crate) at: usize,
    /// `None` if it lies outside the stream.
    pub(crate) value: Option<&'a [u8]>,
}

impl<'a> Stream<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Option<Self> {
        let (big_endian, version) = match bytes {
            [b'I', b'I', version, 0, ..] => (false, version),
            [b'M', b'M', 0, version, ..] => (true, version),
            _ => return None,
        };
        Some(Self { bytes, big_endian, word: if *version == 43 { 8 } else { 4 } })
    }

    /// An EXIF block, with or without the label that JPEG puts before it.
    pub(crate) fn exif(bytes: &'a [u8]) -> Option<Self> {
        Self::new(bytes.strip_prefix(b"Exif\0\0").unwrap_or(bytes))
    }

    pub(crate) fn slice(&self, offset: u64, len: u64) -> Option<&'a [u8]> {
        self.bytes.get(usize::try_from(offset).ok()?..)?.get(..usize::try_from(len).ok()?)
    }

    pub(crate) fn number(&self, bytes: &[u8]) -> u64 {
        let push = |value: u64, &byte: &u8| value << 8 | u64::from(byte);
        if self.big_endian { bytes.iter().fold(0, push) } else { bytes.iter().rev().fold(0, push) }
    }

    /// The low `len` bytes of a number, in the stream's order.
    pub(crate) fn encode(&self, value: u64, len: usize) -> Vec<u8> {
        let bytes = value.to_le_bytes().into_iter().take(len);
        if self.big_endian { bytes.rev().collect() } else { bytes.collect() }
    }

    pub(crate) fn first_offset(&self) -> Option<u64> {
        Some(self.number(self.bytes.get(self.word..2 * self.word)?))
    }

    pub(crate) fn first(&self) -> Option<Directory<'a>> {
        self.directory(self.first_offset()?)
    }

    pub(crate) fn directory(&self, offset: u64) -> Option<Directory<'a>> {
        let (count_len, word) = (if self.word == 8 { 8 } else { 2 }, self.word as u64);
        let count = self.number(self.slice(offset, count_len)?);
        let start = offset + count_len;
        let entries = self.slice(start, count.checked_mul(4 + 2 * word)?)?;
        let next = self.number(self.slice(start + entries.len() as u64, word)?);
        Some(Directory { stream: *self, start: start as usize, entries, next })
    }
}

impl<'a> Directory<'a> {
    /// The bytes that its entries take.
    pub(crate) fn size(&self) -> usize {
        self.entries.len()
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = Entry<'a>> + use<'a> {
        let (stream, len) = (self.stream, 4 + 2 * self.stream.word);
        self.entries.chunks_exact(len).zip((self.start..).step_by(len)).map(move |(entry, at)| {
            let [tag, kind] = [&entry[..2], &entry[2..4]].map(|bytes| stream.number(bytes) as u16);
            let (count, field) = entry[4..].split_at(stream.word);
            let value = kind::layout(kind).and_then(|(bytes, numbers)| {
                let len = stream.number(count).checked_mul((bytes * numbers) as u64)?;
                (field.get(..usize::try_from(len).ok()?))
                    .or_else(|| stream.slice(stream.number(field), len))
            });
            Entry { tag, kind, at, value }
        })
    }

    pub(crate) fn entry(&self, tag: u16) -> Option<Entry<'a>> {
        self.entries().find(|entry| entry.tag == tag)
    }

    /// A field's unsigned numbers, of which a fraction has two. A missing field has none.
    pub(crate) fn numbers(&self, tag: u16) -> impl Iterator<Item = u64> + use<'a> {
        let stream = self.stream;
        let numbers =
            |entry: Entry<'a>| Some(entry.value?.chunks_exact(kind::layout(entry.kind)?.0));
        self.entry(tag)
            .and_then(numbers)
            .into_iter()
            .flatten()
            .map(move |bytes| stream.number(bytes))
    }

    pub(crate) fn number(&self, tag: u16) -> Option<u64> {
        self.numbers(tag).next()
    }

    /// Its orientation and density.
    pub(crate) fn tags(&self) -> Tags {
        let orientation = self.number(tag::ORIENTATION).and_then(Orientation::from_exif);
        Tags {
            orientation: orientation.unwrap_or_default(),
            density: self.density(),
            ..Tags::default()
        }
    }

    fn density(&self) -> Option<Density> {
        let fraction = |tag| {
            let mut numbers = self.numbers(tag);
            Some(numbers.next()? as f64 / numbers.next().unwrap_or(1) as f64)
        };
        let unit = match self.number(tag::RESOLUTION_UNIT) {
            None | Some(2) => METRES_PER_INCH,
            Some(3) => METRES_PER_CENTIMETRE,
            _ => return None,
        };
        Density::per_unit([fraction(tag::X_RESOLUTION)?, fraction(tag::Y_RESOLUTION)?], unit)
    }
}

/// The orientation and density in an EXIF block. One that cannot be read says nothing.
pub(crate) fn exif_tags(exif: Option<&[u8]>) -> Tags {
    exif.and_then(|exif| Stream::exif(exif)?.first()).map(|first| first.tags()).unwrap_or_default()
}
