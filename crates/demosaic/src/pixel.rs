//! The picture as it goes out.

use half::f16;
use twinpass_gpu_core::PlaneMut;

/// The type of a pixel's channels, named for the four-channel pixels that the GPU writes.
///
/// Integer channels are clipped to their range and, in a developed picture, carry the sRGB curve.
/// Float channels are linear and unclipped, with white at 1. Alpha is opaque.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PixelFormat {
    /// Four `u8`.
    Rgba8,
    /// Four `u16`.
    Rgba16,
    /// Four `f16`.
    Rgba16Float,
    /// Four `f32`.
    Rgba32Float,
}

impl PixelFormat {
    /// The bytes in one pixel.
    pub const fn bytes(self) -> u32 {
        match self {
            Self::Rgba8 => 4,
            Self::Rgba16 | Self::Rgba16Float => 8,
            Self::Rgba32Float => 16,
        }
    }

    pub(crate) const fn is_integer(self) -> bool {
        matches!(self, Self::Rgba8 | Self::Rgba16)
    }
}

mod sealed {
    pub trait Sealed {}
}

/// An output pixel in host memory: an array of three or four `u8`, `u16`, `f16` or `f32`.
pub trait Pixel: bytemuck::Pod + Send + sealed::Sealed {
    /// The format of its channels.
    const FORMAT: PixelFormat;
}

macro_rules! pixels {
    ($($channel:ty => $format:ident),*) => {$(
        pixels!($channel, 3, $format);
        pixels!($channel, 4, $format);
    )*};
    ($channel:ty, $count:literal, $format:ident) => {
        impl sealed::Sealed for [$channel; $count] {}
        impl Pixel for [$channel; $count] {
            const FORMAT: PixelFormat = PixelFormat::$format;
        }
    };
}
pixels!(u8 => Rgba8, u16 => Rgba16, f16 => Rgba16Float, f32 => Rgba32Float);

/// The caller's output with its pixel type erased, so that the work is compiled once.
pub(crate) struct Canvas<'a> {
    pub(crate) rows: Vec<&'a mut [u8]>,
    pub(crate) size: [u32; 2],
    pub(crate) format: PixelFormat,
    /// Three or four channels' worth.
    pub(crate) pixel_bytes: usize,
}

impl<'a> Canvas<'a> {
    pub(crate) fn new<P: Pixel>(out: &'a mut PlaneMut<'_, P>) -> Self {
        let (size @ [width, height], stride) = (out.size(), out.stride());
        let rows = out.data_mut().chunks_mut(stride.max(1)).take(height as usize);
        Self {
            size,
            rows: rows.map(|row| bytemuck::cast_slice_mut(&mut row[..width as usize])).collect(),
            format: P::FORMAT,
            pixel_bytes: size_of::<P>(),
        }
    }
}
