//! Sensor data as it comes in.

use std::fmt;

use twinpass_gpu_core::Plane;

use crate::error::{check_rows, require};
use crate::{Cfa, Error};

/// The longest side of a mosaic. Coordinates up to it are exact in `f32`.
pub const MAX_SIDE: u32 = 1 << 20;

/// How the samples of a row lie in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SampleFormat {
    /// One byte each.
    U8,
    /// One `u16` each.
    U16,
    /// One `f32` each. NaN counts as zero.
    F32,
    /// MIPI CSI-2 RAW10: the high 8 bits of four samples, then a byte of their low 2 bits.
    Raw10,
    /// MIPI CSI-2 RAW12: the high 8 bits of two samples, then a byte of their low 4 bits.
    Raw12,
}

impl SampleFormat {
    /// The bytes that hold the first `count` samples of a row. Packed groups are whole.
    pub const fn row_bytes(self, count: u32) -> u64 {
        let count = count as u64;
        match self {
            Self::U8 => count,
            Self::U16 => 2 * count,
            Self::F32 => 4 * count,
            Self::Raw10 => 5 * count.div_ceil(4),
            Self::Raw12 => 3 * count.div_ceil(2),
        }
    }

    pub(crate) const fn full_scale(self) -> f32 {
        match self {
            Self::U8 => 255.0,
            Self::U16 => 65535.0,
            Self::F32 => 1.0,
            Self::Raw10 => 1023.0,
            Self::Raw12 => 4095.0,
        }
    }
}

mod sealed {
    pub trait Sealed: Copy + Into<f32> + Send + Sync {}
}

/// A type that a [`Mosaic`] can be made of: `u8`, `u16` or `f32`.
pub trait Sample: bytemuck::Pod + sealed::Sealed {
    /// The format of a row of these.
    const FORMAT: SampleFormat;
}

macro_rules! samples {
    ($($sample:ty => $format:ident),*) => {$(
        impl sealed::Sealed for $sample {}
        impl Sample for $sample {
            const FORMAT: SampleFormat = SampleFormat::$format;
        }
    )*};
}
samples!(u8 => U8, u16 => U16, f32 => F32);

/// The sample values that stand for no light and for saturation.
///
/// The four channels are red, the green in red's rows, the green in blue's rows, and blue, whatever
/// the pattern's phase. X-Trans uses the first green for all its green sites.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Levels {
    /// The value of each channel in the dark. Samples below it stay negative until the output.
    pub black: [f32; 4],
    /// The value at which each channel saturates.
    pub white: [f32; 4],
}

impl Levels {
    /// The same levels for every channel.
    pub const fn uniform(black: f32, white: f32) -> Self {
        Self { black: [black; 4], white: [white; 4] }
    }
}

/// What is known of a mosaic apart from where its samples are.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sensor {
    pub(crate) format: SampleFormat,
    pub(crate) size: [u32; 2],
    pub(crate) cfa: Cfa,
    pub(crate) levels: Levels,
}

impl Sensor {
    pub(crate) fn new(format: SampleFormat, size: [u32; 2], cfa: Cfa) -> Self {
        Self { format, size, cfa, levels: Levels::uniform(0.0, format.full_scale()) }
    }

    pub(crate) fn validate(&self) -> Result<(), Error> {
        let ([width, height], period) = (self.size, self.cfa.period());
        if width.min(height) < period {
            return Err(Error::TooSmall { width, height, period });
        }
        if width.max(height) > MAX_SIDE {
            return Err(Error::TooLarge { width, height });
        }
        let Levels { black, white } = self.levels;
        black.into_iter().zip(white).try_for_each(|(black, white)| {
            let is_ordered = (1e-30..1e30).contains(&(white - black));
            let range = format_args!("{black} to {white}");
            require(is_ordered, "the range", range, "finite, with white above black")
        })
    }
}

/// A borrowed mosaic in host memory: one sample for each site of a colour filter array.
#[derive(Clone, Copy)]
pub struct Mosaic<'a> {
    pub(crate) sensor: Sensor,
    pub(crate) bytes: &'a [u8],
    pub(crate) stride_bytes: usize,
}

impl<'a> Mosaic<'a> {
    /// A mosaic whose top-left sample is the first of `cfa`. Black is 0 and white is the type's
    /// largest value (1 for `f32`) until [`with_levels`](Self::with_levels) says otherwise.
    pub fn new<T: Sample>(samples: Plane<'a, T>, cfa: Cfa) -> Self {
        Self {
            sensor: Sensor::new(T::FORMAT, [samples.width(), samples.height()], cfa),
            bytes: bytemuck::cast_slice(samples.data()),
            stride_bytes: samples.stride().saturating_mul(size_of::<T>()),
        }
    }

    /// A mosaic packed as [`SampleFormat::Raw10`], with white at 1023.
    ///
    /// # Errors
    /// If the stride is shorter than a row, or `bytes` ends before the last row does.
    pub fn raw10(
        bytes: &'a [u8],
        width: u32,
        height: u32,
        stride_bytes: usize,
        cfa: Cfa,
    ) -> Result<Self, Error> {
        Self::packed(Sensor::new(SampleFormat::Raw10, [width, height], cfa), bytes, stride_bytes)
    }

    /// A mosaic packed as [`SampleFormat::Raw12`], with white at 4095.
    ///
    /// # Errors
    /// If the stride is shorter than a row, or `bytes` ends before the last row does.
    pub fn raw12(
        bytes: &'a [u8],
        width: u32,
        height: u32,
        stride_bytes: usize,
        cfa: Cfa,
    ) -> Result<Self, Error> {
        Self::packed(Sensor::new(SampleFormat::Raw12, [width, height], cfa), bytes, stride_bytes)
    }

    fn packed(sensor: Sensor, bytes: &'a [u8], stride_bytes: usize) -> Result<Self, Error> {
        let rows = [sensor.format.row_bytes(sensor.size[0]), stride_bytes as u64];
        check_rows("mosaic", rows, sensor.size[1], bytes.len() as u64)?;
        Ok(Self { sensor, bytes, stride_bytes })
    }

    /// The same samples with the sensor's own black and white levels.
    #[must_use]
    pub fn with_levels(mut self, levels: Levels) -> Self {
        self.sensor.levels = levels;
        self
    }

    /// The samples in a row.
    pub fn width(&self) -> u32 {
        self.sensor.size[0]
    }

    /// The number of rows.
    pub fn height(&self) -> u32 {
        self.sensor.size[1]
    }

    /// The filter pattern, from the top-left sample.
    pub fn cfa(&self) -> Cfa {
        self.sensor.cfa
    }

    /// The black and white levels.
    pub fn levels(&self) -> Levels {
        self.sensor.levels
    }

    /// The bytes of `columns` of row `y`. They must start at a multiple of 4, as packed groups do.
    pub(crate) fn span(&self, y: u32, columns: std::ops::Range<u32>) -> &'a [u8] {
        let [start, end] = [columns.start, columns.end].map(|x| self.sensor.format.row_bytes(x));
        &self.bytes[y as usize * self.stride_bytes..][start as usize..end as usize]
    }
}

impl fmt::Debug for Mosaic<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mosaic").field("sensor", &self.sensor).finish_non_exhaustive()
    }
}
