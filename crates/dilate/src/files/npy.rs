//! NumPy's `.npy` files of floats: a version, a Python dictionary that gives the type, order and
//! shape, and then the samples.

use half::f16;

use super::Error;
use super::raster::{Raster, excess, trailing};

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";
const FORMAT: &str = ".npy";

/// A last axis that is longer than this is not one of channels.
const MAX_CHANNELS: u32 = 4;

fn unreadable(detail: String) -> Error {
    Error::Unreadable { format: FORMAT, detail }
}

/// `rest` follows the magic number.
pub(super) fn parse(rest: &[u8]) -> Result<Raster, Error> {
    let parts = match *rest {
        [1, _, a, b, ref rest @ ..] => rest.split_at_checked(u16::from_le_bytes([a, b]).into()),
        [2 | 3, _, a, b, c, d, ref rest @ ..] => {
            rest.split_at_checked(u32::from_le_bytes([a, b, c, d]) as usize)
        }
        [version @ (0 | 4..), ..] => return Err(unreadable(format!("its version is {version}"))),
        _ => None,
    };
    let Some((header, body)) = parts else {
        return Err(Error::Truncated { format: FORMAT, detail: "it ends in its header".into() });
    };
    let header = String::from_utf8_lossy(header).replace('"', "'");
    let header: String = header.split_whitespace().collect();
    let value = |start: &str, end: char| {
        let found = header.split_once(start).and_then(|(_, rest)| rest.split_once(end));
        found.map(|(value, _)| value).ok_or_else(|| unreadable(format!("its header lacks {start}")))
    };
    let (size, channels) = layout(value("'shape':(", ')')?)?;
    let (bytes, decode): (usize, fn(u64) -> f32) = match value("'descr':'", '\'')? {
        "<f2" | ">f2" => (2, |bits| f16::from_bits(bits as u16).to_f32()),
        "<f4" | ">f4" => (4, |bits| f32::from_bits(bits as u32)),
        "<f8" | ">f8" => (8, |bits| f64::from_bits(bits) as f32),
        other => {
            return Err(unreadable(format!(
                "its samples of {other:?} are not floats of 2, 4 or 8 bytes"
            )));
        }
    };
    if let extra @ 1.. = excess(FORMAT, size, bytes * channels, body)? {
        return Err(trailing(FORMAT, extra));
    }
    let (is_big_endian, is_by_columns) =
        (header.contains("'descr':'>"), header.contains("'fortran_order':True"));
    let [width, height] = size.map(|side| side as usize);
    let sample = |index: usize| {
        let stored = if is_by_columns {
            let (pixel, channel) = (index / channels, index % channels);
            (channel * width + pixel % width) * height + pixel / width
        } else {
            index
        };
        let (word, append) =
            (body[stored * bytes..][..bytes].iter(), |bits, &byte| bits << 8 | u64::from(byte));
        decode(if is_big_endian { word.fold(0, append) } else { word.rfold(0, append) })
    };
    Ok(Raster { size, channels, samples: (0..body.len() / bytes).map(sample).collect() })
}

/// The size and the number of channels that a shape means. It may start with a batch of one.
fn layout(shape: &str) -> Result<([u32; 2], usize), Error> {
    let axes = shape.split_terminator(',').map(|axis| axis.parse().ok().filter(|&axis| axis > 0));
    match axes.collect::<Option<Vec<u32>>>().unwrap_or_default()[..] {
        [height, width, channels @ ..=MAX_CHANNELS]
        | [1, height, width, channels @ ..=MAX_CHANNELS] => {
            Ok(([width, height], channels as usize))
        }
        [height, width] | [1, height, width] | [1, 1, height, width] => Ok(([width, height], 1)),
        _ => Err(unreadable(format!(
            "its shape is ({}), and not (height, width) or (height, width, channels)",
            shape.escape_debug()
        ))),
    }
}
