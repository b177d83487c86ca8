//! TIFF and BigTIFF: finding the pages, and making a picture of a page's samples.

use std::collections::HashSet;

use tiff::decoder::DecodingResult;

use super::Opened;
use super::tiff_page::{Model, Page, TRUNCATED, damaged, unsupported};
use super::tiff_stack;
use crate::ifd::{Directory, Stream, tag};
use crate::samples::allocate;
use crate::{Channels, Colour, Error, Format, Header, Picture, Sample, Tags};

/// The bits of `NewSubfileType` for a reduced copy and for a mask.
const NOT_A_PAGE: u64 = 0b101;
/// The older `SubfileType` for a reduced copy.
const REDUCED: u64 = 2;
/// The `ExtraSamples` value for premultiplied alpha.
const ASSOCIATED_ALPHA: u64 = 1;

pub(super) fn open(bytes: &[u8]) -> Opened<'_> {
    let stream = Stream::new(bytes).ok_or(Error::Unknown)?;
    let offsets = page_offsets(stream)?;
    let first = Page::new(stream, *offsets.first().ok_or(Error::Empty)?)?;
    let mut stack = if offsets.len() == 1 { tiff_stack::frames(&first)? } else { None };
    let header = Header {
        format: Format::Tiff,
        width: first.width,
        height: first.height,
        channels: first.channels,
        deep: first.model != Model::Palette && (first.bits > 8 || first.signed),
        frames: stack.as_ref().map_or(offsets.len(), |stack| stack.frames.len()),
        tags: tags(&first.directory),
    };
    let mut offsets = offsets.into_iter().cycle();
    header.with(move |_| {
        let mut page = Page::new(stream, offsets.next().ok_or(TRUNCATED)?)?;
        page.overlay = stack.as_mut().and_then(|stack| Some((stack.start, stack.frames.next()?)));
        Ok(Picture { tags: tags(&page.directory), ..picture(&page)? })
    })
}

fn page_offsets(stream: Stream<'_>) -> Result<Vec<u64>, Error> {
    let (mut pages, mut seen, mut size) = (Vec::new(), HashSet::new(), 0);
    let mut offset = stream.first_offset().ok_or(TRUNCATED)?;
    while offset != 0 {
        let directory = stream.directory(offset).ok_or(TRUNCATED)?;
        size += directory.size();
        if !seen.insert(offset) || size > stream.bytes.len() {
            return Err(damaged("its pages overlap"));
        }
        let is_thumbnail = directory.number(tag::SUBFILE_TYPE) == Some(REDUCED)
            || directory.number(tag::NEW_SUBFILE_TYPE).is_some_and(|kind| kind & NOT_A_PAGE != 0);
        let is_alone = seen.len() == 1
            && directory.next == 0
            && directory.entry(tag::SUB_DIRECTORIES).is_none();
        if !is_thumbnail || is_alone {
            pages.push(offset);
        }
        offset = directory.next;
    }
    if pages.is_empty() && !seen.is_empty() {
        return Err(unsupported("its pages are all thumbnails, as a camera raw file's are"));
    }
    Ok(pages)
}

fn tags(directory: &Directory<'_>) -> Tags {
    let icc = directory.entry(tag::ICC_PROFILE).and_then(|entry| entry.value);
    Tags {
        colour: icc.map(|icc| Colour::from_icc(icc.to_vec())).unwrap_or_default(),
        ..directory.tags()
    }
}

fn picture(page: &Page<'_>) -> Result<Picture, Error> {
    fn convert<T: Copy, U>(samples: Vec<T>, convert: impl Fn(T) -> U) -> Vec<U> {
        samples.into_iter().map(convert).collect()
    }
    match page.decode()? {
        DecodingResult::U8(bytes) if !page.bits.is_multiple_of(8) => {
            let (codes, white) = (unpack(page, &bytes)?, (1 << page.bits) - 1);
            match page.model {
                Model::Palette => look_up(page, &codes),
                _ if page.bits > 8 => arrange(page, codes, Some(white)),
                _ => arrange(
                    page,
                    convert(codes, |code| (u32::from(code) * 255 / white) as u8),
                    None,
                ),
            }
        }
        DecodingResult::U8(codes) if page.model == Model::Palette => look_up(page, &codes),
        DecodingResult::U16(codes) if page.model == Model::Palette => look_up(page, &codes),
        DecodingResult::U8(samples) => arrange(page, samples, None),
        DecodingResult::U16(samples) => arrange(page, samples, None),
        DecodingResult::I16(samples) => arrange(page, samples, None),
        DecodingResult::F32(samples) => arrange(page, samples, None),
        DecodingResult::I8(samples) => {
            arrange(page, convert(samples, i16::from), Some(i8::MAX as u32))
        }
        DecodingResult::U32(samples) => {
            arrange(page, convert(samples, |v| v as f32), Some(u32::MAX))
        }
        DecodingResult::I32(samples) => {
            arrange(page, convert(samples, |v| v as f32), Some(i32::MAX as u32))
        }
        DecodingResult::F16(samples) => arrange(page, convert(samples, f32::from), None),
        DecodingResult::F64(samples) => arrange(page, convert(samples, |v| v as f32), None),
        DecodingResult::U64(_) | DecodingResult::I64(_) => Err(unsupported("64-bit integers")),
    }
}

/// The codes of rows that are packed from the high bit down.
fn unpack(page: &Page<'_>, bytes: &[u8]) -> Result<Vec<u16>, Error> {
    let mut codes: Vec<u16> = allocate(page.width, page.height, page.samples)?;
    let (row_codes, bits) = (page.width as usize * page.samples, page.bits as usize);
    for (row, bytes) in
        codes.chunks_mut(row_codes).zip(bytes.chunks((row_codes * bits).div_ceil(8)))
    {
        for (code, bit) in row.iter_mut().zip((0..).step_by(bits)) {
            let window = [0, 1, 2, 3].map(|i| bytes.get(bit / 8 + i).copied().unwrap_or(0));
            *code = (u32::from_be_bytes(window) << (bit % 8) >> (32 - bits)) as u16;
        }
    }
    Ok(codes)
}

fn look_up<T: Copy + Into<usize>>(page: &Page<'_>, codes: &[T]) -> Result<Picture, Error> {
    let (map, colours) = (page.directory.numbers(tag::COLOUR_MAP), 1 << page.bits);
    let map: Vec<u64> = map.take(3 * colours + 1).collect();
    if map.len() != 3 * colours {
        return Err(damaged(format!("its palette does not have {colours} colours")));
    }
    // Entries have 16 bits, but some writers fill only the low 8. libtiff makes the same allowance.
    let shift = if map.iter().all(|&value| value < 256) { 0 } else { 8 };
    let mut samples: Vec<u8> = allocate(page.width, page.height, 3)?;
    for (pixel, &code) in samples.as_chunks_mut().0.iter_mut().zip(codes) {
        *pixel = [0, 1, 2].map(|channel| (map[channel * colours + code.into()] >> shift) as u8);
    }
    Picture::new(page.width, page.height, Channels::Rgb, samples)
}

/// Interleaves planes, drops channels that mean nothing to a viewer, and gives RGB or grey with
/// straight alpha.
fn arrange<T: Sample>(
    page: &Page<'_>,
    stored: Vec<T>,
    white: Option<u32>,
) -> Result<Picture, Error> {
    let &Page { width, height, channels, model, .. } = page;
    let pixels = width as usize * page.decoded_rows() as usize;
    let premultiplied =
        channels.has_alpha() && page.directory.number(tag::EXTRA_SAMPLES) == Some(ASSOCIATED_ALPHA);
    let (count, stored_count) = (channels.count(), stored.len() / pixels);
    let planar = stored_count > 1 && page.directory.number(tag::PLANAR) == Some(2);
    if matches!(model, Model::Grey | Model::Rgb)
        && stored_count == count
        && !planar
        && !premultiplied
    {
        return Ok(Picture { white, ..Picture::new(width, height, channels, stored)? });
    }
    if stored_count < count + usize::from(model == Model::Cmyk) {
        return Err(damaged("its pixels have too few samples"));
    }
    let full = white.map_or(T::FULL.into(), |white| white as f32);
    let mut samples: Vec<T> = allocate(width, height, count)?;
    for (index, pixel) in samples.chunks_exact_mut(count).enumerate() {
        let at = |c: usize| -> f32 {
            stored[if planar { c * pixels + index } else { index * stored_count + c }].into()
        };
        let alpha = channels.has_alpha().then(|| at(count - usize::from(model != Model::Cmyk)));
        let gain =
            alpha.filter(|&alpha| premultiplied && alpha > 0.0).map_or(1.0, |alpha| full / alpha);
        let colour = |c: usize| match model {
            Model::Cmyk => (full - at(c)) * (full - at(3)) / full,
            Model::YCbCr => {
                // JFIF's matrix, about the middle code.
                let [cb, cr] = [1, 2].map(|c| at(c) - (full + 1.0) / 2.0);
                at(0) + [1.402 * cr, -0.344_136 * cb - 0.714_136 * cr, 1.772 * cb][c]
            }
            _ => at(c),
        };
        for (c, sample) in pixel.iter_mut().enumerate() {
            *sample =
                T::from_f32(alpha.filter(|_| c + 1 == count).unwrap_or_else(|| colour(c) * gain));
        }
    }
    Ok(Picture { white, ..Picture::new(width, height, channels, samples)? })
}
