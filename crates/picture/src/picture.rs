//! A decoded picture.

use crate::samples::{Code, check_length, with_samples};
use crate::{Channels, Density, Error, Format, Orientation, Sample, Samples, Tags};

/// What is known of a file before its pixels are decoded. Sizes and tags are its first frame's.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Header {
    /// The file's format.
    pub format: Format,
    /// The width once the picture is upright.
    pub width: u32,
    /// The height once the picture is upright.
    pub height: u32,
    /// The channels that decoding gives.
    pub channels: Channels,
    /// Whether a sample has more than 8 bits.
    pub deep: bool,
    /// Frames or pages, at least 1.
    pub frames: usize,
    /// The tags as stored.
    pub tags: Tags,
}

/// A decoded picture. Its methods expect `samples` to fill the size, as [`Picture::new`] checks.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    /// Pixels in a row.
    pub width: u32,
    /// Rows.
    pub height: u32,
    /// The channels of each pixel.
    pub channels: Channels,
    /// The file's own codes.
    pub samples: Samples,
    /// The code of white where it is not the type's largest (or 1, for floats): a PGM's maximum,
    /// or 4095 for a 12-bit TIFF.
    pub white: Option<u32>,
    /// What the file says about the pixels.
    pub tags: Tags,
}

impl Picture {
    /// An untagged picture from rows without padding.
    pub fn new<T: Sample>(
        width: u32,
        height: u32,
        channels: Channels,
        samples: Vec<T>,
    ) -> Result<Self, Error> {
        check_length(width, height, channels, samples.len())?;
        let samples = T::wrap(samples);
        Ok(Self { width, height, channels, samples, white: None, tags: Tags::default() })
    }

    /// Whether a sample has more than 8 bits.
    pub fn is_deep(&self) -> bool {
        !matches!(self.samples, Samples::U8(_))
    }

    /// The picture turned as its orientation asks.
    pub fn upright(mut self) -> Self {
        let orientation = std::mem::take(&mut self.tags.orientation);
        if orientation == Orientation::Upright {
            return self;
        }
        let size = [self.width as usize, self.height as usize];
        let channels = self.channels.count();
        with_samples!(&mut self.samples, data => *data = turn(data, size, channels, orientation));
        if orientation.swaps_sides() {
            (self.width, self.height) = (self.height, self.width);
            let swap = |Density { across, down }| Density { across: down, down: across };
            self.tags.density = self.tags.density.map(swap);
        }
        self
    }

    /// The picture as one channel, or `None` if it has colour. Editors often save a grey picture
    /// with three equal channels, or with alpha, which is dropped.
    pub fn into_grey(mut self) -> Option<Self> {
        if self.channels != Channels::Grey {
            with_samples!(&mut self.samples, data => *data = grey_of(data, self.channels)?);
            self.channels = Channels::Grey;
        }
        Some(self)
    }
}

fn grey_of<T: Code>(samples: &[T], channels: Channels) -> Option<Vec<T>> {
    let pixels = samples.chunks_exact(channels.count());
    let same = |a: &T, b: &T| bytemuck::bytes_of(a) == bytemuck::bytes_of(b);
    let is_grey = |pixel: &[T]| same(&pixel[0], &pixel[1]) && same(&pixel[0], &pixel[2]);
    (!channels.has_colour() || pixels.clone().all(is_grey))
        .then(|| pixels.map(|pixel| pixel[0]).collect())
}

fn turn<T: Copy>(
    samples: &[T],
    [width, height]: [usize; 2],
    channels: usize,
    orientation: Orientation,
) -> Vec<T> {
    use Orientation::*;
    let backwards = matches!(orientation, Mirror | Rotate180 | Transverse | Rotate270);
    let upwards = matches!(orientation, Rotate180 | Flip | Rotate90 | Transverse);
    let swaps = orientation.swaps_sides();
    let (columns, rows) = if swaps { (height, width) } else { (width, height) };
    let mut turned = Vec::with_capacity(samples.len());
    for row in 0..rows {
        for column in 0..columns {
            let (x, y) = if swaps { (row, column) } else { (column, row) };
            let x = if backwards { width - 1 - x } else { x };
            let y = if upwards { height - 1 - y } else { y };
            turned.extend_from_slice(&samples[(y * width + x) * channels..][..channels]);
        }
    }
    turned
}
