//! Mosaics and pictures that stay on the device.

use twinpass_gpu_core::wgpu::{self, BufferUsages, TextureFormat};
use twinpass_gpu_core::{Buffer, Image};

use crate::error::{check_rows, require};
use crate::mosaic::Sensor;
use crate::{Cfa, CoreError, Error, Levels, Pixel, PixelFormat, Sample, SampleFormat};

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

/// Where [`Demosaicer::encode`](crate::Demosaicer::encode) writes. Make one with `into()`, from:
///
/// - an [`Image`] of four-channel [`Pixel`]s in a `STORAGE` buffer, or
/// - a 2D `COPY_DST` [`wgpu::Texture`] of the format `Rgba8Unorm`, `Rgba8UnormSrgb`, `Rgba16Uint`,
///   `Rgba16Unorm`, `Rgba16Float` or `Rgba32Float`. Its first level and layer are written.
#[derive(Clone, Copy, Debug)]
pub struct Target<'a>(pub(crate) Destination<'a>);

#[derive(Clone, Copy, Debug)]
pub(crate) enum Destination<'a> {
    Buffer { buffer: &'a wgpu::Buffer, size: [u32; 2], stride_bytes: u64, format: PixelFormat },
    Texture(&'a wgpu::Texture),
}

impl<'a, T> From<&'a Image<[T; 4]>> for Target<'a>
where
    [T; 4]: Pixel,
{
    fn from(image: &'a Image<[T; 4]>) -> Self {
        let format = <[T; 4]>::FORMAT;
        let stride_bytes = (image.stride() as u64).saturating_mul(format.bytes().into());
        Self(Destination::Buffer {
            buffer: image.buffer().raw(),
            size: image.size(),
            stride_bytes,
            format,
        })
    }
}

impl<'a> From<&'a wgpu::Texture> for Target<'a> {
    fn from(texture: &'a wgpu::Texture) -> Self {
        Self(Destination::Texture(texture))
    }
}

impl Destination<'_> {
    /// The size and pixel format, if `mosaic` can be developed into it.
    pub(crate) fn validate(self, mosaic: &MosaicBuffer) -> Result<([u32; 2], PixelFormat), Error> {
        let texture = match self {
            Self::Buffer { buffer, size, format, .. } => {
                Buffer::<u8>::wrap(buffer.clone())
                    .require("the output's buffer", BufferUsages::STORAGE)?;
                let apart = buffer != mosaic.buffer.raw();
                require(apart, "the output's buffer", format_args!("the mosaic's"), "another one")?;
                return Ok((size, format));
            }
            Self::Texture(texture) => texture,
        };
        if !texture.usage().contains(wgpu::TextureUsages::COPY_DST) {
            let usage = "COPY_DST".to_owned();
            return Err(CoreError::MissingUsage { what: "the output's texture", usage }.into());
        }
        let shape = (texture.dimension(), texture.sample_count());
        let plain = shape == (wgpu::TextureDimension::D2, 1);
        require(plain, "the texture's dimension and sample count", shape, "(D2, 1)")?;
        let format = match texture.format() {
            TextureFormat::Rgba8Unorm | TextureFormat::Rgba8UnormSrgb => PixelFormat::Rgba8,
            TextureFormat::Rgba16Uint | TextureFormat::Rgba16Unorm => PixelFormat::Rgba16,
            TextureFormat::Rgba16Float => PixelFormat::Rgba16Float,
            TextureFormat::Rgba32Float => PixelFormat::Rgba32Float,
            other => {
                return Err(Error::Parameter {
                    name: "the texture's format",
                    value: format!("{other:?}"),
                    expected: "Rgba8Unorm, Rgba8UnormSrgb, Rgba16Uint, Rgba16Unorm, Rgba16Float or Rgba32Float",
                });
            }
        };
        Ok(([texture.width(), texture.height()], format))
    }
}
