//! Portable float maps: `Pf` or `PF`, the size, a scale whose sign is the byte order, and then
//! `f32` rows from the bottom up.

use std::io::{self, Write};

use super::raster::{Raster, excess, trailing};
use super::{Error, Grid};

const FORMAT: &str = "PFM";

/// `rest` follows the magic number, which gives the number of channels.
pub(super) fn parse(mut rest: &[u8], channels: usize) -> Result<Raster, Error> {
    let invalid = |name| Error::Unreadable {
        format: FORMAT,
        detail: format!("its header has no valid {name}"),
    };
    let line_end = if rest.starts_with(b"\r\n") { &b"\r\n"[..] } else { b"\n" };
    let mut side = |name| field(&mut rest).filter(|&side: &u32| side > 0).ok_or(invalid(name));
    let size = [side("width")?, side("height")?];
    let scale = field(&mut rest).filter(|scale: &f32| scale.is_normal());
    let is_little_endian = scale.ok_or(invalid("scale"))? < 0.0;

    // One blank ends the header, since the first sample may well start with another.
    let body = rest.strip_prefix(line_end).or(rest.get(1..)).unwrap_or_default();
    let excess = excess(FORMAT, size, 4 * channels, body)?;
    // Some writers leave more blanks after the header, and some end the file with a line feed.
    let is_blank = |bytes: &[u8]| bytes.trim_ascii().is_empty();
    let pixels = match (body.split_at(excess), body.split_at(body.len() - excess)) {
        _ if excess == 0 => body,
        ((before, pixels), (_, after)) if is_blank(before) && !is_blank(after) => pixels,
        ((before, _), (pixels, after)) if is_blank(after) && !is_blank(before) => pixels,
        _ => return Err(trailing(FORMAT, excess)),
    };
    let mut samples = Vec::with_capacity(pixels.len() / 4);
    for row in pixels.as_chunks::<4>().0.rchunks_exact(size[0] as usize * channels) {
        samples.extend(row.iter().map(|&bytes| {
            if is_little_endian { f32::from_le_bytes(bytes) } else { f32::from_be_bytes(bytes) }
        }));
    }
    Ok(Raster { size, channels, samples })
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

/// Writes a grey PFM file.
pub fn write_pfm(out: impl Write, map: &Grid<f32>) -> io::Result<()> {
    write(out, "Pf", map, |&value| [value])
}

/// Writes a colour PFM file, which has no alpha.
pub fn write_colour_pfm(out: impl Write, colour: &Grid<[f32; 4]>) -> io::Result<()> {
    write(out, "PF", colour, |&[r, g, b, _]| [r, g, b])
}

fn write<T: Clone, const N: usize>(
    mut out: impl Write,
    magic: &str,
    map: &Grid<T>,
    samples: impl Fn(&T) -> [f32; N],
) -> io::Result<()> {
    write!(out, "{magic}\n{} {}\n-1.0\n", map.size[0], map.size[1])?;
    map.rows().rev().try_for_each(|row| {
        let bytes: Vec<_> = row.iter().map(|pixel| samples(pixel).map(f32::to_le_bytes)).collect();
        out.write_all(bytes.as_flattened().as_flattened())
    })
}
