//! What the formats without channel names decode to.

use super::{Error, Grid};

/// Interleaved channels, top row first.
#[derive(Clone, Debug)]
pub(super) struct Raster {
    pub size: [u32; 2],
    pub channels: usize,
    pub samples: Vec<f32>,
}

impl Raster {
    fn map<T>(&self, pixel: impl Fn(&[f32]) -> T) -> Grid<T> {
        Grid {
            size: self.size,
            values: self.samples.chunks_exact(self.channels).map(pixel).collect(),
        }
    }

    fn refuse(&self, what: &'static str, expected: &'static str) -> Error {
        Error::ChannelCount { what, expected, found: self.channels }
    }

    /// Some tools save depth as a colour picture.
    pub(super) fn depth(&self) -> Result<Grid<f32>, Error> {
        let is_grey = |[r, g, b]: &[u32; 3]| r == g && g == b;
        let bits: &[u32] = bytemuck::cast_slice(&self.samples);
        if self.channels == 1 || self.channels == 3 && bits.as_chunks().0.iter().all(is_grey) {
            return Ok(self.map(|pixel| pixel[0]));
        }
        Err(self.refuse("depth", "one, or three that are equal"))
    }

    /// PFM has no form with two channels, so flow comes with a third.
    pub(super) fn motion(&self) -> Result<Grid<[f32; 2]>, Error> {
        match self.channels {
            2 | 3 => Ok(self.map(|pixel| [pixel[0], pixel[1]])),
            _ => Err(self.refuse("motion", "two, or three of which the last is not read")),
        }
    }

    pub(super) fn colour(&self) -> Result<Grid<[f32; 4]>, Error> {
        match self.channels {
            1 => Ok(self.map(|pixel| [pixel[0], pixel[0], pixel[0], 1.0])),
            3 => Ok(self.map(|pixel| [pixel[0], pixel[1], pixel[2], 1.0])),
            4 => Ok(self.map(|pixel| [pixel[0], pixel[1], pixel[2], pixel[3]])),
            _ => Err(self.refuse("colour", "one, three or four")),
        }
    }
}

/// By how many bytes `body` is longer than the pixels that a header announces.
pub(super) fn excess(
    format: &'static str,
    [width, height]: [u32; 2],
    pixel_bytes: usize,
    body: &[u8],
) -> Result<usize, Error> {
    let (needed, found) =
        (u128::from(width) * u128::from(height) * pixel_bytes as u128, body.len());
    usize::try_from(needed).ok().and_then(|needed| found.checked_sub(needed)).ok_or_else(|| {
        let detail =
            format!("{width}x{height} pixels take {needed} bytes, but {found} follow the header");
        Error::Truncated { format, detail }
    })
}

pub(super) fn trailing(format: &'static str, bytes: usize) -> Error {
    let detail = format!("{bytes} bytes follow the pixels that its header announces");
    Error::Unreadable { format, detail }
}
