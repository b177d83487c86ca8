//! Mosaics and pictures that stay on the device.

use twinpass_gpu_core::wgpu::{BufferUsages, TextureFormat, TextureUsages};
use twinpass_gpu_core::{Accepts, Buffer, Image, Rows, Target};

use crate::error::{check_rows, require};
use crate::mosaic::Sensor;
use crate::{Cfa, Error, Levels, PixelFormat, Sample, SampleFormat, f16};

/// A mosaic in a storage buffer: the device's counterpart of a [`Mosaic`](crate::Mosaic).
#[derive(Clone, Debug)]
pub struct MosaicBuffer {
    pub(crate) sensor: Sensor,
    pub(crate) buffer: Buffer<u8>,
    pub(crate) stride_bytes: u64,
}

impl MosaicBuffer {
    /// A mosaic whose top-left sample is the first of `cfa`, with the levels of
    /// [`Mosaic::new`](crate::Mosaic::new).
    pub fn new<T: Sample>(samples: &Image<T>, cfa: Cfa) -> Self {
        Self {
            sensor: Sensor::new(T::FORMAT, samples.size(), cfa),
            buffer: samples.buffer().as_bytes(),
            stride_bytes: (samples.stride() as u64).saturating_mul(size_of::<T>() as u64),
        }
    }

    /// A mosaic packed as [`SampleFormat::Raw10`], with white at 1023.
    pub fn raw10(
        bytes: &Buffer<u8>,
        width: u32,
        height: u32,
        stride_bytes: usize,
        cfa: Cfa,
    ) -> Self {
        let sensor = Sensor::new(SampleFormat::Raw10, [width, height], cfa);
        Self { sensor, buffer: bytes.clone(), stride_bytes: stride_bytes as u64 }
    }

    /// A mosaic packed as [`SampleFormat::Raw12`], with white at 4095.
    pub fn raw12(
        bytes: &Buffer<u8>,
        width: u32,
        height: u32,
        stride_bytes: usize,
        cfa: Cfa,
    ) -> Self {
        let sensor = Sensor::new(SampleFormat::Raw12, [width, height], cfa);
        Self { sensor, buffer: bytes.clone(), stride_bytes: stride_bytes as u64 }
    }

    /// The same samples with the sensor's own black and white levels.
    #[must_use]
    pub fn with_levels(mut self, levels: Levels) -> Self {
        self.sensor.levels = levels;
        self
    }

    pub(crate) fn bytes(&self) -> Rows<'_> {
        Rows { buffer: self.buffer.raw(), element_bytes: 1, stride_bytes: self.stride_bytes }
    }

    pub(crate) fn validate(&self) -> Result<(), Error> {
        self.buffer.require("the mosaic's buffer", BufferUsages::STORAGE)?;
        let [width, height] = self.sensor.size;
        // Shaders read whole words.
        let readable = (self.buffer.len() as u64).min(self.buffer.raw().size() / 4 * 4);
        check_rows(
            "mosaic",
            [self.sensor.format.row_bytes(width), self.stride_bytes],
            height,
            readable,
        )
    }
}

/// The textures that a picture is copied to, and the pixels of each.
const TEXTURES: [(TextureFormat, PixelFormat); 6] = [
    (TextureFormat::Rgba8Unorm, PixelFormat::Rgba8),
    (TextureFormat::Rgba8UnormSrgb, PixelFormat::Rgba8),
    (TextureFormat::Rgba16Uint, PixelFormat::Rgba16),
    (TextureFormat::Rgba16Unorm, PixelFormat::Rgba16),
    (TextureFormat::Rgba16Float, PixelFormat::Rgba16Float),
    (TextureFormat::Rgba32Float, PixelFormat::Rgba32Float),
];

/// The pixel format of `out`, if `mosaic` can be developed into it.
pub(crate) fn check_target(out: Target<'_>, mosaic: &MosaicBuffer) -> Result<PixelFormat, Error> {
    const OUT: &str = "the output";
    out.check(
        OUT,
        Accepts::textures(&TEXTURES.map(|(format, _)| format), TextureUsages::COPY_DST),
    )?;
    let apart = out.rows().is_none_or(|rows| rows.buffer != mosaic.buffer.raw());
    require(apart, "the output's buffer", format_args!("the mosaic's"), "another one")?;
    let of_buffers = [
        (out.holds::<[u8; 4]>(), PixelFormat::Rgba8),
        (out.holds::<[u16; 4]>(), PixelFormat::Rgba16),
        (out.holds::<[f16; 4]>(), PixelFormat::Rgba16Float),
        (out.holds::<[f32; 4]>(), PixelFormat::Rgba32Float),
    ];
    let of_textures = TEXTURES.map(|(format, pixels)| (out.format() == Some(format), pixels));
    let found = of_buffers.into_iter().chain(of_textures).find(|&(matches, _)| matches);
    Ok(found.ok_or_else(|| out.unsupported(OUT, "of four u8, u16, f16 or f32"))?.1)
}
