//! From a buffer to a buffer or a texture, in the caller's encoder.

use std::num::NonZeroU64;
use std::ops::Range;

use twinpass_gpu_core::{Gpu, wgpu};

use super::frame::Placement;
use super::pipeline::{Bound, Pipeline};
use super::regions::{Memory, Region};
use super::resident::Destination;
use super::{Demosaicer, MosaicBuffer, Target};
use crate::plan::Plan;
use crate::{Error, Options};

/// The largest network takes about 11 ms for this many pixels on an H200, and so well under a desktop's
/// 2-second watchdog on a card 50 times slower.
const MAX_DISPATCH_PIXELS: u64 = 26_000_000;

impl Demosaicer {
    /// Records the work for one frame. It neither submits nor waits, and each call keeps its own
    /// options. Buffers larger than a binding are taken a band at a time.
    ///
    /// # Errors
    /// As [`demosaic`](crate::demosaic), and if a buffer or texture has the wrong size, format or
    /// usage, or the device fails. Nothing is then recorded.
    pub fn encode<'a>(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        mosaic: &MosaicBuffer,
        out: impl Into<Target<'a>>,
        options: &Options,
    ) -> Result<(), Error> {
        self.record(encoder, mosaic, out.into().0, options)
    }

    fn record(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        mosaic: &MosaicBuffer,
        out: Destination<'_>,
        options: &Options,
    ) -> Result<(), Error> {
        let _span =
            tracing::info_span!("record demosaic", method = options.method.name()).entered();
        mosaic.validate()?;
        let (size, format) = out.validate(mosaic)?;
        let plan = Plan::new(mosaic.sensor, options, size)?;
        let picture_stride = match out {
            Destination::Buffer { stride_bytes, .. } => Some(stride_bytes),
            Destination::Texture(_) => None,
        };
        let mosaic_stride = Some(mosaic.stride_bytes);
        let memory =
            Memory { mosaic_stride, picture_stride, format, max_pixels: MAX_DISPATCH_PIXELS };
        let pipeline = self.pipeline(&plan, memory)?;
        let pixel_bytes = u64::from(format.bytes());

        match out {
            Destination::Buffer { buffer, stride_bytes, .. } => {
                let mut dispatches = Vec::new();
                for region in &pipeline.regions {
                    let [columns, rows] = &region.placed;
                    let row = [columns.start, columns.end].map(|x| u64::from(x) * pixel_bytes);
                    let picture = part(&self.gpu, buffer, stride_bytes, row, rows, pixel_bytes);
                    dispatches.extend(pipeline.bind(
                        region,
                        self.window(mosaic, region),
                        picture,
                    )?);
                }
                self.gpu.record(encoder, &dispatches);
                Ok(())
            }
            Destination::Texture(texture) => {
                self.copy_to(encoder, &pipeline, mosaic, texture, format.bytes())
            }
        }
    }

    /// Stages each region and copies it. Unlike a storage texture, a copy can fill an sRGB format,
    /// and it needs no further shader for each format.
    fn copy_to(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        pipeline: &Pipeline<'_>,
        mosaic: &MosaicBuffer,
        texture: &wgpu::Texture,
        pixel_bytes: u32,
    ) -> Result<(), Error> {
        let [width, height] = [0, 1].map(|axis| {
            pipeline
                .regions
                .iter()
                .map(|region| region.placed[axis].len() as u32)
                .max()
                .unwrap_or(0)
        });
        let pitch = (width * pixel_bytes).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let staging = self.gpu.scratch::<u8>(pitch as usize * height as usize)?;
        let staged = Placement { start: 0, stride: pitch / pixel_bytes };
        let bind = |region| {
            pipeline.bind(region, self.window(mosaic, region), (staging.binding(), staged))
        };
        let dispatches = pipeline.regions.iter().map(bind).collect::<Result<Vec<_>, _>>()?;

        for (Region { placed: [columns, rows], .. }, dispatches) in
            pipeline.regions.iter().zip(dispatches)
        {
            self.gpu.record(encoder, &dispatches);
            let layout = wgpu::TexelCopyBufferLayout {
                offset: 0,
                bytes_per_row: Some(pitch),
                rows_per_image: None,
            };
            let origin = wgpu::Origin3d { x: columns.start, y: rows.start, z: 0 };
            encoder.copy_buffer_to_texture(
                wgpu::TexelCopyBufferInfo { buffer: staging.raw(), layout },
                wgpu::TexelCopyTextureInfo { origin, ..texture.as_image_copy() },
                wgpu::Extent3d {
                    width: columns.len() as u32,
                    height: rows.len() as u32,
                    depth_or_array_layers: 1,
                },
            );
        }
        Ok(())
    }

    fn window<'a>(&self, mosaic: &'a MosaicBuffer, region: &Region) -> Bound<'a> {
        let [columns, rows] = &region.window;
        let row = [columns.start, columns.end].map(|x| mosaic.sensor.format.row_bytes(x));
        part(&self.gpu, mosaic.buffer.raw(), mosaic.stride_bytes, row, rows, 1)
    }
}

/// The least binding of `buffer` that holds the bytes `left..right` of `rows`, placed in elements
/// of `unit` bytes.
fn part<'a>(
    gpu: &Gpu,
    buffer: &'a wgpu::Buffer,
    stride: u64,
    [left, right]: [u64; 2],
    rows: &Range<u32>,
    unit: u64,
) -> Bound<'a> {
    let (first, end) =
        (u64::from(rows.start) * stride + left, u64::from(rows.end - 1) * stride + right);
    let offset =
        first - first % u64::from(gpu.limits().min_storage_buffer_offset_alignment).max(unit);
    let size = NonZeroU64::new(end.next_multiple_of(4) - offset);
    let placement =
        Placement { start: ((first - offset) / unit) as u32, stride: (stride / unit) as u32 };
    (wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset, size }), placement)
}
