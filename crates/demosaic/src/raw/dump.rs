//! Frames with no header, as sensors and capture programs write them.

use std::io::Read;

use rayon::prelude::*;

use super::Error;
use super::error::{allocate, check_size};
use super::file::Samples;
use super::plain::Plain;
use crate::SampleFormat;
use crate::error::require;

/// The most bytes in a frame with its padding: 16 bits for each of the most samples, twice over.
const MAX_FRAME_BYTES: u64 = 4 * super::MAX_SAMPLES;

/// How the samples of a dump's row are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Packing {
    /// One byte each.
    U8,
    /// Two bytes each, the low one first.
    U16Le,
    /// Two bytes each, the high one first.
    U16Be,
    /// [MIPI RAW10](SampleFormat::Raw10), with white at 1023.
    Raw10,
    /// [MIPI RAW12](SampleFormat::Raw12), with white at 4095.
    Raw12,
}

impl Packing {
    fn format(self) -> SampleFormat {
        match self {
            Self::U8 => SampleFormat::U8,
            Self::U16Le | Self::U16Be => SampleFormat::U16,
            Self::Raw10 => SampleFormat::Raw10,
            Self::Raw12 => SampleFormat::Raw12,
        }
    }
}

/// The layout of a dump: one frame after another, each row by row from the top.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dump {
    /// The samples in a row.
    pub width: u32,
    /// The rows in a frame.
    pub height: u32,
    /// How the samples are stored.
    pub packing: Packing,
    /// The bytes from one row to the next, if rows are padded.
    pub stride_bytes: Option<u64>,
}

impl Dump {
    /// A layout whose rows have no padding.
    pub const fn new(width: u32, height: u32, packing: Packing) -> Self {
        Self { width, height, packing, stride_bytes: None }
    }

    /// The number of frames in a dump of `length` bytes.
    ///
    /// # Errors
    /// If that is not a whole number or is zero, or the layout is impossible.
    pub fn count_frames(&self, length: u64) -> Result<u64, Error> {
        let frame_bytes = self.frame_bytes()?;
        match length > 0 && length.is_multiple_of(frame_bytes) {
            true => Ok(length / frame_bytes),
            false => Err(Error::Ragged { length, frame_bytes }),
        }
    }

    pub(super) fn frame_bytes(&self) -> Result<u64, Error> {
        let size = check_size(self.width.into(), self.height.into())?;
        require(!size.contains(&0), "the dump's size", size, "at least 1x1")?;
        let row_bytes = self.packing.format().row_bytes(self.width);
        let stride = self.stride_bytes.unwrap_or(row_bytes);
        if stride < row_bytes {
            return Err(crate::Error::Stride { what: "dump", stride, row_bytes }.into());
        }
        let frame_bytes = stride.saturating_mul(self.height.into());
        require(
            frame_bytes <= MAX_FRAME_BYTES,
            "the dump's stride",
            stride,
            "at most 4 GiB over the height",
        )?;
        Ok(frame_bytes)
    }

    /// Reads the frame after the first `done`, by way of `bytes`, which grows only as data arrives.
    pub(super) fn read(
        &self,
        stream: &mut dyn Read,
        done: u64,
        bytes: &mut Vec<u8>,
    ) -> Result<Option<Plain>, Error> {
        let frame_bytes = self.frame_bytes()?;
        bytes.clear();
        let length = stream.take(frame_bytes).read_to_end(bytes)? as u64;
        self.count_frames(done * frame_bytes + length)?;
        if length == 0 {
            return Ok(None);
        }
        let samples = match self.packing {
            Packing::U8 => Samples::U8(self.unpack(bytes, |[byte]| [byte])?),
            Packing::U16Le => Samples::U16(self.unpack(bytes, |pair| [u16::from_le_bytes(pair)])?),
            Packing::U16Be => Samples::U16(self.unpack(bytes, |pair| [u16::from_be_bytes(pair)])?),
            Packing::Raw10 => Samples::U16(self.unpack(bytes, |group: [u8; 5]| {
                [0, 1, 2, 3].map(|i| u16::from(group[i]) << 2 | u16::from(group[4]) >> (2 * i) & 3)
            })?),
            Packing::Raw12 => Samples::U16(self.unpack(bytes, |group: [u8; 3]| {
                [0, 1].map(|i| u16::from(group[i]) << 4 | u16::from(group[2]) >> (4 * i) & 15)
            })?),
        };
        let packed = matches!(self.packing, Packing::Raw10 | Packing::Raw12);
        let max_code = packed.then(|| self.packing.format().full_scale() as u32);
        Ok(Some(Plain { samples, size: [self.width, self.height], max_code }))
    }

    fn unpack<T: bytemuck::Pod + Send, const BYTES: usize, const COUNT: usize>(
        &self,
        bytes: &[u8],
        samples_of: impl Fn([u8; BYTES]) -> [T; COUNT] + Sync,
    ) -> Result<Vec<T>, Error> {
        let mut samples = allocate([self.width, self.height])?;
        let rows = samples.par_chunks_mut(self.width as usize);
        rows.zip(bytes.par_chunks(bytes.len() / self.height as usize)).for_each(|(row, bytes)| {
            let ((whole, rest), groups) = (row.as_chunks_mut::<COUNT>(), bytes.as_chunks().0);
            whole.iter_mut().zip(groups).for_each(|(samples, &group)| *samples = samples_of(group));
            if !rest.is_empty() {
                rest.copy_from_slice(&samples_of(groups[whole.len()])[..rest.len()]);
            }
        });
        Ok(samples)
    }
}
