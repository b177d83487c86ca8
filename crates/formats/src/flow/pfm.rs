//! Portable float maps: `Pf` or `PF`, the size, a scale whose sign is the byte order, and then
//! `f32` rows from the bottom up.

use std::io::{self, Write};

use super::Grid;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("not a PFM file: it does not start with Pf or PF")]
    Magic,
    #[error("the PFM header has no valid {0}")]
    Header(&'static str),
    #[error(
        "truncated: {width}x{height} pixels take {needed} bytes, but {found} follow the header"
    )]
    Truncated { width: u32, height: u32, needed: u128, found: usize },
    #[error("{0} bytes follow the pixels that the PFM header announces")]
    Trailing(usize),
    #[error("a colour PFM whose channels differ, so it is not a depth map")]
    Colour,
}

/// Reads a grey map, or a colour one whose three channels are equal, as some tools save depth.
pub fn parse(bytes: &[u8]) -> Result<Grid<f32>, Error> {
    let (channels, mut rest) = match bytes {
        [b'P', b'f', rest @ ..] => (1, rest),
        [b'P', b'F', rest @ ..] => (3, rest),
        _ => return Err(Error::Magic),
    };
    let line_end = if rest.starts_with(b"\r\n") { &b"\r\n"[..] } else { b"\n" };
    let width = field(&mut rest).filter(|&side: &u32| side > 0).ok_or(Error::Header("width"))?;
    let height = field(&mut rest).filter(|&side: &u32| side > 0).ok_or(Error::Header("height"))?;
    let scale = field(&mut rest).filter(|scale: &f32| scale.is_normal());
    let decode = if scale.ok_or(Error::Header("scale"))? < 0.0 {
        f32::from_le_bytes
    } else {
        f32::from_be_bytes
    };

    // One blank ends the header, since the first sample may well start with another.
    let body = rest.strip_prefix(line_end).or(rest.get(1..)).unwrap_or_default();
    let needed = u128::from(width) * u128::from(height) * 4 * channels as u128;
    let Some(excess) =
        usize::try_from(needed).ok().and_then(|needed| body.len().checked_sub(needed))
    else {
        return Err(Error::Truncated { width, height, needed, found: body.len() });
    };
    // Some writers leave more blanks after the header, and some end the file with a line feed.
    let is_blank = |bytes: &[u8]| bytes.trim_ascii().is_empty();
    let pixels = match (body.split_at(excess), body.split_at(body.len() - excess)) {
        _ if excess == 0 => body,
        ((before, pixels), (_, after)) if is_blank(before) && !is_blank(after) => pixels,
        ((before, _), (pixels, after)) if is_blank(after) && !is_blank(before) => pixels,
        _ => return Err(Error::Trailing(excess)),
    };
    let samples = pixels.as_chunks::<4>().0;
    if channels == 3 && samples.as_chunks().0.iter().any(|[r, g, b]| r != g || g != b) {
        return Err(Error::Colour);
    }
    let mut values = Vec::with_capacity(samples.len() / channels);
    for row in samples.rchunks_exact(width as usize * channels) {
        values.extend(row.chunks_exact(channels).map(|pixel| decode(pixel[0])));
    }
    Ok(Grid { size: [width, height], values })
}

/// Takes the next word of the header, after any blanks and comment lines.
fn field<T: std::str::FromStr>(rest: &mut &[u8]) -> Option<T> {
    *rest = rest.trim_ascii_start();
    while rest.starts_with(b"#") {
        *rest = rest[rest.iter().position(|&byte| byte == b'\n')?..].trim_ascii_start();
    }
    let word;
    (word, *rest) = rest.split_at(rest.iter().position(u8::is_ascii_whitespace)?);
    std::str::from_utf8(word).ok()?.parse().ok()
}

/// Writes a little-endian grey map.
pub fn write(out: &mut dyn Write, map: &Grid<f32>) -> io::Result<()> {
    let Grid { size: [width, height], values } = map;
    write!(out, "Pf\n{width} {height}\n-1.0\n")?;
    values.rchunks_exact(*width as usize).try_for_each(|row| {
        out.write_all(&row.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>())
    })
}
