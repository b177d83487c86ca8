//! One page of a TIFF: its layout, the checks on its data, and its samples as stored.

use std::borrow::Cow;
use std::io::{self, Cursor, Read, Seek, SeekFrom};

use rayon::prelude::*;
use tiff::TiffError;
use tiff::decoder::{Decoder, DecodingResult, Limits};

use crate::ifd::{Directory, Stream, kind, tag};
use crate::samples::{allocate, check_size};
use crate::{Channels, Error, Format};

pub(super) const TRUNCATED: Error = Error::Truncated { format: Format::Tiff };

/// The most samples in a pixel: inks, alpha and a few spare channels.
const MAX_SAMPLES: u64 = 16;
/// A tile may be larger than a small picture, but not than this, in pixels a side.
const MAX_TILE_OVERHANG: u64 = 4096;
/// Values of `PhotometricInterpretation`, from TIFF 6.0 and, for a sensor's mosaic, TIFF/EP.
const WHITE_IS_ZERO: u64 = 0;
const BLACK_IS_ZERO: u64 = 1;
const RGB: u64 = 2;
const PALETTE: u64 = 3;
const CMYK: u64 = 5;
const YCBCR: u64 = 6;
const MOSAIC: u64 = 32803;
/// Values of `Compression`. Deflate has an older number too.
pub(super) const UNCOMPRESSED: u64 = 1;
const JPEG: u64 = 7;
const DEFLATE: u64 = 8;
const OLD_DEFLATE: u64 = 32946;

pub(super) fn damaged(reason: impl ToString) -> Error {
    Error::damaged(Format::Tiff, reason)
}

pub(super) fn unsupported(reason: impl ToString) -> Error {
    Error::unsupported(Format::Tiff, reason)
}

fn error(error: TiffError) -> Error {
    match error {
        TiffError::IoError(cause) => Error::reading(Format::Tiff, &cause),
        TiffError::UnsupportedError(cause) => unsupported(cause),
        other => damaged(other),
    }
}

/// What a page's samples stand for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Model {
    Grey,
    Rgb,
    Palette,
    Cmyk,
    YCbCr,
}

pub(super) struct Page<'a> {
    /// Of its directory.
    pub(super) offset: u64,
    pub(super) directory: Directory<'a>,
    pub(super) width: u32,
    pub(super) height: u32,
    pub(super) bits: u32,
    pub(super) signed: bool,
    /// In each stored pixel.
    pub(super) samples: usize,
    pub(super) model: Model,
    /// Of the picture that it becomes.
    pub(super) channels: Channels,
    /// An offset, and bytes to read in place of the file's from there on: another frame's samples.
    pub(super) overlay: Option<(usize, &'a [u8])>,
}

impl<'a> Page<'a> {
    pub(super) fn new(stream: Stream<'a>, offset: u64) -> Result<Self, Error> {
        let directory = stream.directory(offset).ok_or(TRUNCATED)?;
        if directory.entries().any(|entry| {
            kind::layout(entry.kind).is_some() && entry.value.is_none() && is_needed(entry.tag)
        }) {
            return Err(TRUNCATED);
        }
        let side = |tag| directory.number(tag).and_then(|side| u32::try_from(side).ok());
        let (width, height) =
            side(tag::WIDTH).zip(side(tag::HEIGHT)).ok_or_else(|| damaged("it states no size"))?;
        check_size(width, height)?;
        let [bits, samples] =
            [tag::BITS, tag::SAMPLES].map(|tag| directory.number(tag).unwrap_or(1));
        let has_alpha = matches!(directory.number(tag::EXTRA_SAMPLES), Some(1 | 2));
        let (model, channels) = match (directory.number(tag::PHOTOMETRIC), samples) {
            (Some(WHITE_IS_ZERO | BLACK_IS_ZERO | MOSAIC), 1) => (Model::Grey, Channels::Grey),
            (Some(WHITE_IS_ZERO | BLACK_IS_ZERO), 2) if has_alpha => {
                (Model::Grey, Channels::GreyAlpha)
            }
            (Some(RGB), 4..=MAX_SAMPLES)
                if has_alpha || directory.entry(tag::EXTRA_SAMPLES).is_none() =>
            {
                (Model::Rgb, Channels::Rgba)
            }
            (Some(RGB), 3..=MAX_SAMPLES) => (Model::Rgb, Channels::Rgb),
            (Some(PALETTE), 1) if bits <= 16 => (Model::Palette, Channels::Rgb),
            (Some(CMYK), 5..=MAX_SAMPLES) if has_alpha => (Model::Cmyk, Channels::Rgba),
            (Some(CMYK), 4..=MAX_SAMPLES) => (Model::Cmyk, Channels::Rgb),
            (Some(YCBCR), 3) => (Model::YCbCr, Channels::Rgb),
            (None, _) => return Err(damaged("it states no colour model")),
            (Some(model), _) => {
                return Err(unsupported(format!(
                    "colour model {model} with {samples} samples a pixel"
                )));
            }
        };
        let format = directory.number(tag::SAMPLE_FORMAT).unwrap_or(1);
        if !matches!((bits, format), (1..=16, 1) | (8 | 16 | 32 | 64, _)) {
            return Err(unsupported(format!("samples of {bits} bits in format {format}")));
        }
        let (bits, samples, signed) = (bits as u32, samples as usize, format == 2);
        Ok(Self {
            offset,
            directory,
            width,
            height,
            bits,
            signed,
            samples,
            model,
            channels,
            overlay: None,
        })
    }

    /// The decoder knows where the picture ends only in the first plane of a tiled page, so it is
    /// told that the planes are whole tiles high.
    pub(super) fn decoded_rows(&self) -> u64 {
        let is_planar = self.samples > 1 && self.directory.number(tag::PLANAR) == Some(2);
        let tile = self.directory.number(tag::TILE_HEIGHT).filter(|_| is_planar);
        let height = u64::from(self.height);
        height.next_multiple_of(tile.unwrap_or(1).clamp(1, height + MAX_TILE_OVERHANG))
    }

    /// The samples as stored. Those that are not whole bytes come packed.
    pub(super) fn decode(&self) -> Result<DecodingResult, Error> {
        self.check_chunks()?;
        let mut decoder =
            Decoder::new(self.as_plain_file()?).map_err(error)?.with_limits(Limits::unlimited());
        // The decoder's own allocation would abort if it were refused, so try it first.
        allocate::<u8>(self.width, self.height, self.samples * self.bits.div_ceil(8) as usize)?;
        let mut samples = DecodingResult::U8(Vec::new());
        decoder.read_image_to_buffer(&mut samples).map_err(error)?;
        Ok(samples)
    }

    /// The file as the decoder can read it: this page first, a palette's or a mosaic's codes as
    /// grey, and rows of 9 to 15 bits a sample as bytes.
    fn as_plain_file(&self) -> Result<Patched<'a>, Error> {
        let (directory, stream) = (&self.directory, self.directory.stream);
        let mut patches = vec![(stream.word, stream.encode(self.offset, stream.word).into())];
        patches.extend(self.overlay.map(|(at, bytes)| (at, Cow::Borrowed(bytes))));
        let mut set = |tag, value: u64| {
            let (kind, len) =
                if value > u16::MAX.into() { (kind::LONG, 4) } else { (kind::SHORT, 2) };
            let field = [(kind.into(), 2), (1, stream.word), (value, len)];
            let field = field.map(|(value, len)| stream.encode(value, len)).concat();
            patches.extend(directory.entry(tag).map(|entry| (entry.at + 2, field.into())));
        };
        set(tag::HEIGHT, self.decoded_rows());
        if self.samples == 1 && directory.number(tag::PHOTOMETRIC) > Some(BLACK_IS_ZERO) {
            set(tag::PHOTOMETRIC, BLACK_IS_ZERO);
        }
        if (9..16).contains(&self.bits) {
            if self.samples > 1 || directory.number(tag::PREDICTOR) > Some(1) {
                return Err(unsupported(format!(
                    "{} bits in colour or with a predictor",
                    self.bits
                )));
            }
            let row_bytes = |width: u64| width.saturating_mul(self.bits.into()).div_ceil(8);
            set(tag::BITS, 8);
            set(tag::WIDTH, row_bytes(self.width.into()));
            set(tag::TILE_WIDTH, row_bytes(directory.number(tag::TILE_WIDTH).unwrap_or(0)));
        }
        Ok(Patched { file: Cursor::new(stream.bytes), patches })
    }

    /// Finds the damage that the decoder would pass over: it reads past the end of a short strip,
    /// stops before a zlib checksum, and fills the gaps in a JPEG.
    fn check_chunks(&self) -> Result<(), Error> {
        let directory = &self.directory;
        if directory.number(tag::FILL_ORDER) == Some(2) {
            return Err(unsupported("bytes that are filled from the low bit"));
        }
        let (width, height) = (u64::from(self.width), u64::from(self.height));
        let tile = directory.number(tag::TILE_WIDTH).zip(directory.number(tag::TILE_HEIGHT));
        let (offsets, lengths, (across, down)) = match tile {
            Some(tile) => (tag::TILE_OFFSETS, tag::TILE_BYTES, tile),
            None => (tag::STRIP_OFFSETS, tag::STRIP_BYTES, (width, height)),
        };
        if across > width + MAX_TILE_OVERHANG || down > height + MAX_TILE_OVERHANG {
            return Err(damaged(format!("its tiles of {across}x{down} are far larger than it is")));
        }
        let chunks = directory.numbers(offsets).zip(directory.numbers(lengths));
        let chunks: Vec<&[u8]> = chunks
            .map(|(offset, len)| {
                directory.stream.slice(offset, len).filter(|_| offset > 0 && len > 0)
            })
            .collect::<Option<_>>()
            .ok_or(TRUNCATED)?;
        let pixel_bits = u64::from(self.bits) * self.samples as u64;
        let stored: u64 = chunks.iter().map(|chunk| chunk.len() as u64).sum();
        match directory.number(tag::COMPRESSION).unwrap_or(UNCOMPRESSED) {
            UNCOMPRESSED if stored < width * height * pixel_bits / 8 => Err(TRUNCATED),
            JPEG => {
                let tables = directory.entry(tag::JPEG_TABLES).and_then(|entry| entry.value);
                chunks.par_iter().try_for_each(|chunk| check_jpeg(tables, chunk))
            }
            DEFLATE | OLD_DEFLATE => chunks.par_iter().try_for_each(|&chunk| {
                let rows = directory.number(tag::ROWS_PER_STRIP).filter(|_| tile.is_none());
                let most = (across * pixel_bits).div_ceil(8) * rows.unwrap_or(down).min(down);
                let mut inflated = flate2::bufread::ZlibDecoder::new(chunk).take(most + 1);
                io::copy(&mut inflated, &mut io::sink())
                    .map(drop)
                    .map_err(|cause| Error::reading(Format::Tiff, &cause))
            }),
            _ => Ok(()),
        }
    }
}

/// Whether the picture depends on a field. A broken caption is no reason to refuse it.
fn is_needed(tag: u16) -> bool {
    use tag::*;
    [
        BITS,
        STRIP_OFFSETS,
        STRIP_BYTES,
        COLOUR_MAP,
        TILE_OFFSETS,
        TILE_BYTES,
        SAMPLE_FORMAT,
        JPEG_TABLES,
        ICC_PROFILE,
    ]
    .contains(&tag)
}

fn check_jpeg(tables: Option<&[u8]>, chunk: &[u8]) -> Result<(), Error> {
    // The tables are a JPEG of their own: its end marker and the chunk's start marker are dropped.
    let whole = match tables.and_then(|tables| tables.split_last_chunk::<2>()) {
        Some((tables, _)) => &[tables, chunk.get(2..).ok_or(TRUNCATED)?].concat(),
        None => chunk,
    };
    let (header, mut decode) = super::jpeg::open(whole)?;
    check_size(header.width, header.height)?;
    decode().map(drop)
}

/// A file with some bytes replaced, read without a copy.
struct Patched<'a> {
    file: Cursor<&'a [u8]>,
    patches: Vec<(usize, Cow<'a, [u8]>)>,
}

impl Read for Patched<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let start = self.file.position() as usize;
        let len = self.file.read(buffer)?;
        for (at, bytes) in &self.patches {
            let patched = buffer[..len].iter_mut().skip(at.saturating_sub(start));
            patched
                .zip(bytes.iter().skip(start.saturating_sub(*at)))
                .for_each(|(to, from)| *to = *from);
        }
        Ok(len)
    }
}

impl Seek for Patched<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to)
    }
}
