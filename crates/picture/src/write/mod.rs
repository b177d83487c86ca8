//! Writing. No format needs to seek, and none but WebP holds more than a few bands of rows.

mod directory;
mod encoding;
mod jpeg;
mod png;
mod pnm;
mod rows;
mod tiff;
mod waves;
mod webp;

use std::io::Write;

pub use self::directory::{Builder as TiffBuilder, Fields as TiffFields};
pub use self::encoding::{Content, Encoding};
pub use self::rows::Rows;
use crate::samples::Depth;
use crate::{Error, Format};

/// Writes a picture, with as much of its depth and alpha as the format holds.
///
/// | Format | Samples | Alpha |
/// |---|---|---|
/// | PNG | 8 or 16 bits | kept |
/// | TIFF | as they are | kept |
/// | WebP | 8 bits | kept |
/// | JPEG | 8 bits | over white |
/// | PNM | 8 or 16 bits | over white |
pub fn write(
    mut out: impl Write,
    format: Format,
    rows: &Rows<'_>,
    encoding: &Encoding,
) -> Result<(), Error> {
    write_to(&mut out, format, rows, encoding)
}

fn write_to(
    out: &mut dyn Write,
    format: Format,
    rows: &Rows<'_>,
    encoding: &Encoding,
) -> Result<(), Error> {
    let &Rows { width, height, channels, depth, .. } = rows;
    if width.min(height) == 0 {
        return Err(Error::Empty);
    }
    if width.max(height) > format.max_side() {
        return Err(Error::SideTooLong { format, width, height });
    }
    let eight = |channels| rows.convert::<u8>(channels, u8::MAX.into());
    let integers = || match depth {
        Depth::U8 => eight(channels),
        _ => rows.convert::<u16>(channels, u16::MAX.into()),
    };
    match format {
        Format::Png => png::write(out, &integers(), encoding),
        Format::Tiff if matches!(depth, Depth::I16 | Depth::F32) => {
            tiff::write(out, rows, encoding)
        }
        Format::Tiff => tiff::write(out, &integers(), encoding),
        Format::WebP => webp::write(out, &eight(channels), encoding),
        Format::Jpeg => jpeg::write(out, &eight(channels.without_alpha()), encoding),
        Format::Pnm => pnm::write(out, rows, encoding),
        Format::Gif | Format::Bmp => {
            Err(Error::unsupported(format, "it is only read, not written"))
        }
    }?;
    Ok(out.flush()?)
}
