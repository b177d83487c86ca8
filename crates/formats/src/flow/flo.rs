//! Middlebury flow files: `PIEH`, the width and height, and then pairs of `f32` from the top row
//! down, all little-endian.

use std::io::{self, Write};

use super::Grid;

const MAGIC: &[u8; 4] = b"PIEH";

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("not a .flo file: it does not start with PIEH")]
    Magic,
    #[error("truncated: the .flo header has no size")]
    Header,
    #[error("the .flo header gives a size of {0}x{1}")]
    Size(i32, i32),
    #[error(
        "truncated: {width}x{height} pixels take {needed} bytes, but {found} follow the header"
    )]
    Truncated { width: u32, height: u32, needed: u128, found: usize },
    #[error("{0} bytes follow the pixels that the .flo header announces")]
    Trailing(usize),
}

pub fn parse(bytes: &[u8]) -> Result<Grid<[f32; 2]>, Error> {
    let rest = bytes.strip_prefix(MAGIC).ok_or(Error::Magic)?;
    let (&size, body) = rest.split_first_chunk::<8>().ok_or(Error::Header)?;
    let [width, height] = bytemuck::cast::<_, [[u8; 4]; 2]>(size).map(i32::from_le_bytes);
    if width <= 0 || height <= 0 {
        return Err(Error::Size(width, height));
    }
    let [width, height] = [width, height].map(i32::unsigned_abs);
    let needed = u128::from(width) * u128::from(height) * 8;
    let Some((pixels, after)) = body.split_at_checked(needed.try_into().unwrap_or(usize::MAX))
    else {
        return Err(Error::Truncated { width, height, needed, found: body.len() });
    };
    if !after.is_empty() {
        return Err(Error::Trailing(after.len()));
    }
    let pairs: &[[[u8; 4]; 2]] = bytemuck::cast_slice(pixels);
    let values = pairs.iter().map(|pair| pair.map(f32::from_le_bytes)).collect();
    Ok(Grid { size: [width, height], values })
}

pub fn write(out: &mut dyn Write, flow: &Grid<[f32; 2]>) -> io::Result<()> {
    out.write_all(MAGIC)?;
    out.write_all(flow.size.map(u32::to_le_bytes).as_flattened())?;
    flow.values.chunks_exact(flow.size[0] as usize).try_for_each(|row| {
        let values = row.as_flattened().iter();
        out.write_all(&values.flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>())
    })
}
