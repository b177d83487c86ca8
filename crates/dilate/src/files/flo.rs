//! Middlebury flow files: `PIEH`, the width and height, and then pairs of `f32` from the top row
//! down, all little-endian. Sintel's `.dpt` is the same with one `f32` a pixel.

use std::io::{self, Write};

use super::raster::{Raster, excess, trailing};
use super::{Error, Grid};

pub(super) const MAGIC: &[u8] = b"PIEH";
const FORMAT: &str = ".flo or .dpt";

/// `rest` follows the magic number.
pub(super) fn parse(rest: &[u8]) -> Result<Raster, Error> {
    let Some((&size, body)) = rest.split_first_chunk::<8>() else {
        return Err(Error::Truncated { format: FORMAT, detail: "its header has no size".into() });
    };
    let [width, height] = bytemuck::cast::<_, [[u8; 4]; 2]>(size).map(i32::from_le_bytes);
    if width <= 0 || height <= 0 {
        let detail = format!("its header gives a size of {width}x{height}");
        return Err(Error::Unreadable { format: FORMAT, detail });
    }
    let size = [width, height].map(i32::unsigned_abs);
    let channels = if excess(FORMAT, size, 4, body)? == 0 { 1 } else { 2 };
    match excess(FORMAT, size, 4 * channels, body)? {
        0 => {
            let samples = body.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
            Ok(Raster { size, channels, samples })
        }
        bytes => Err(trailing(FORMAT, bytes)),
    }
}

/// Writes a Middlebury `.flo` file.
pub fn write_flo(mut out: impl Write, flow: &Grid<[f32; 2]>) -> io::Result<()> {
    out.write_all(MAGIC)?;
    out.write_all(flow.size.map(u32::to_le_bytes).as_flattened())?;
    flow.rows().try_for_each(|row| {
        let bytes: Vec<_> = row.as_flattened().iter().map(|value| value.to_le_bytes()).collect();
        out.write_all(bytes.as_flattened())
    })
}
