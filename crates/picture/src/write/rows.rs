//! The pixels to write, a row at a time.

use std::ops::Range;

use crate::samples::{Code, Depth, check_length, with_samples};
use crate::{Channels, Error, Picture, Sample, Samples};

type Fill<'a> = Box<dyn Fn(u32, &mut [u8]) + Sync + 'a>;

/// The pixels that [`write`](crate::write) takes: borrowed, or made on demand.
pub struct Rows<'a> {
    pub(super) width: u32,
    pub(super) height: u32,
    pub(super) channels: Channels,
    pub(super) depth: Depth,
    /// The code of white.
    pub(super) white: f32,
    /// Puts a row's samples, in the machine's byte order, in a buffer of any alignment.
    pub(super) fill: Fill<'a>,
}

impl<'a> Rows<'a> {
    /// Rows without padding, from the top. White is the type's largest value, or 1 for floats.
    pub fn new<T: Sample>(
        width: u32,
        height: u32,
        channels: Channels,
        samples: &'a [T],
    ) -> Result<Self, Error> {
        check_length(width, height, channels, samples.len())?;
        Ok(Self::borrowing(width, height, channels, samples))
    }

    fn borrowing<T: Code>(width: u32, height: u32, channels: Channels, samples: &'a [T]) -> Self {
        let bytes: &[u8] = bytemuck::cast_slice(samples);
        let fill: Fill<'a> =
            Box::new(|y, row| row.copy_from_slice(&bytes[y as usize * row.len()..][..row.len()]));
        Self { width, height, channels, depth: T::DEPTH, white: T::FULL.into(), fill }
    }

    /// Rows that `fill` makes on demand: on any thread, in any order, and some of them twice.
    pub fn from_fn<T: Sample>(
        width: u32,
        height: u32,
        channels: Channels,
        fill: impl Fn(u32, &mut [T]) + Sync + 'a,
    ) -> Self {
        let fill: Fill<'a> = Box::new(move |y, bytes| match bytemuck::try_cast_slice_mut(bytes) {
            Ok(row) => fill(y, row),
            Err(_) => {
                let mut row = vec![T::zeroed(); bytes.len() / size_of::<T>()];
                fill(y, &mut row);
                bytes.copy_from_slice(bytemuck::cast_slice(&row));
            }
        });
        Self { width, height, channels, depth: T::DEPTH, white: T::FULL.into(), fill }
    }

    pub(super) fn row_bytes(&self) -> usize {
        self.width as usize * self.channels.count() * self.depth.bytes()
    }

    pub(super) fn band(&self, rows: Range<u32>) -> Vec<u8> {
        let mut bytes = vec![0; rows.len() * self.row_bytes()];
        rows.zip(bytes.chunks_mut(self.row_bytes())).for_each(|(y, row)| (self.fill)(y, row));
        bytes
    }

    /// These rows as `T` with white at `white`. Where `channels` has no alpha, they lie over white.
    pub(super) fn convert<T: Sample>(&self, channels: Channels, white: f32) -> Rows<'_> {
        let &Self { width, height, depth, .. } = self;
        if (depth, self.channels, self.white) == (T::DEPTH, channels, white) {
            return Rows { width, height, channels, depth, white, fill: Box::new(&self.fill) };
        }
        let convert = match depth {
            Depth::U8 => Self::convert_row::<u8, T>,
            Depth::U16 => Self::convert_row::<u16, T>,
            Depth::I16 => Self::convert_row::<i16, T>,
            Depth::F32 => Self::convert_row::<f32, T>,
        };
        let fill = move |y, row: &mut [T]| convert(self, y, row, white);
        Rows { white, ..Rows::from_fn(width, height, channels, fill) }
    }

    fn convert_row<S: Code, T: Code>(&self, y: u32, row: &mut [T], white: f32) {
        let count = self.channels.count();
        let mut source = vec![S::zeroed(); self.width as usize * count];
        (self.fill)(y, bytemuck::cast_slice_mut(&mut source));
        let gain = f64::from(white) / f64::from(self.white);
        let scale = |value: f32| T::from_f32((f64::from(value.min(self.white)) * gain) as f32);
        if source.len() == row.len() {
            return row
                .iter_mut()
                .zip(source)
                .for_each(|(out, sample)| *out = scale(sample.into()));
        }
        for (out, pixel) in row.chunks_exact_mut(count - 1).zip(source.chunks_exact(count)) {
            let alpha = pixel[count - 1].into() / self.white;
            for (out, &sample) in out.iter_mut().zip(pixel) {
                *out = scale(sample.into() * alpha + self.white * (1.0 - alpha));
            }
        }
    }
}

impl Picture {
    /// Its pixels, for [`write`](crate::write). Its tags go in the [`Encoding`](crate::Encoding).
    pub fn rows(&self) -> Rows<'_> {
        let rows = with_samples!(&self.samples, data => {
            Rows::borrowing(self.width, self.height, self.channels, data)
        });
        Rows { white: self.white.map_or(rows.white, |white| white as f32), ..rows }
    }
}
