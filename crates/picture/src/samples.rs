//! Channels and sample types.

use bytemuck::Pod;

use crate::Error;

/// The most pixels in a picture that is read: five times the largest camera sensors.
pub const MAX_PIXELS: u64 = 1 << 30;

/// The channels of a pixel, in order. Alpha is straight, not premultiplied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Channels {
    Grey = 1,
    GreyAlpha,
    Rgb,
    Rgba,
}

impl Channels {
    /// The layout that has this many channels.
    pub fn from_count(count: usize) -> Option<Self> {
        [Self::Grey, Self::GreyAlpha, Self::Rgb, Self::Rgba].get(count.checked_sub(1)?).copied()
    }

    /// Samples in a pixel.
    pub fn count(self) -> usize {
        self as usize
    }

    /// Whether the last channel is alpha.
    pub fn has_alpha(self) -> bool {
        matches!(self, Self::GreyAlpha | Self::Rgba)
    }

    /// Whether there are red, green and blue channels.
    pub fn has_colour(self) -> bool {
        matches!(self, Self::Rgb | Self::Rgba)
    }

    pub(crate) fn without_alpha(self) -> Self {
        if self.has_colour() { Self::Rgb } else { Self::Grey }
    }
}

/// A picture's samples, row by row from the top, as the file's own codes.
#[derive(Clone, Debug, PartialEq)]
pub enum Samples {
    /// Up to 8 bits. Palettes are looked up, and fewer bits are stretched to 8.
    U8(Vec<u8>),
    /// 9 to 16 bits.
    U16(Vec<u16>),
    /// A TIFF's signed integers.
    I16(Vec<i16>),
    /// A TIFF's floats of any width, and its 32-bit integers.
    F32(Vec<f32>),
}

/// Evaluates `$body` with `$data` bound to the vector of whichever type `$samples` holds.
macro_rules! with_samples {
    ($samples:expr, $data:ident => $body:expr) => {
        match $samples {
            Samples::U8($data) => $body,
            Samples::U16($data) => $body,
            Samples::I16($data) => $body,
            Samples::F32($data) => $body,
        }
    };
}
pub(crate) use with_samples;

/// A sample's type at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    U8,
    U16,
    I16,
    F32,
}

impl Depth {
    pub(crate) fn bytes(self) -> usize {
        match self {
            Self::U8 => 1,
            Self::U16 | Self::I16 => 2,
            Self::F32 => 4,
        }
    }
}

/// What the crate needs of a sample type. It cannot be named from outside.
pub trait Code: Pod + PartialEq + Into<f32> + Send + Sync {
    const DEPTH: Depth;
    /// White, unless the file says otherwise.
    const FULL: Self;

    /// Rounds, and clips to the type's range.
    fn from_f32(value: f32) -> Self;

    fn wrap(samples: Vec<Self>) -> Samples;
}

/// `u8`, `u16`, `i16` or `f32`.
pub trait Sample: Code {}

macro_rules! sample {
    ($type:ty, $depth:ident, $full:expr, $from_f32:expr) => {
        impl Sample for $type {}

        impl Code for $type {
            const DEPTH: Depth = Depth::$depth;
            const FULL: Self = $full;

            #[inline(always)]
            fn from_f32(value: f32) -> Self {
                $from_f32(value)
            }

            fn wrap(samples: Vec<Self>) -> Samples {
                Samples::$depth(samples)
            }
        }
    };
}

sample!(u8, U8, u8::MAX, |value| (value + 0.5) as u8);
sample!(u16, U16, u16::MAX, |value| (value + 0.5) as u16);
sample!(i16, I16, i16::MAX, |value: f32| value.round() as i16);
sample!(f32, F32, 1.0, std::convert::identity);

/// Refuses a size that a file should not claim.
pub(crate) fn check_size(width: u32, height: u32) -> Result<(), Error> {
    match u64::from(width) * u64::from(height) {
        0 => Err(Error::Empty),
        1..=MAX_PIXELS => Ok(()),
        _ => Err(Error::TooLarge { width, height, limit: MAX_PIXELS }),
    }
}

/// Refuses `samples` that do not fill the size exactly.
pub(crate) fn check_length(
    width: u32,
    height: u32,
    channels: Channels,
    samples: usize,
) -> Result<(), Error> {
    let channels = channels.count();
    match u128::from(width) * u128::from(height) * channels as u128 {
        0 => Err(Error::Empty),
        needed if needed == samples as u128 => Ok(()),
        _ => Err(Error::Length { width, height, channels, samples }),
    }
}

/// Zeroed samples for a picture. A refused allocation is an error and not an abort.
pub(crate) fn allocate<T: Pod>(width: u32, height: u32, channels: usize) -> Result<Vec<T>, Error> {
    check_size(width, height)?;
    (width as usize * height as usize)
        .checked_mul(channels)
        .and_then(|samples| bytemuck::try_zeroed_vec(samples).ok())
        .ok_or(Error::OutOfMemory { width, height })
}
