//! From a buffer to a buffer or a texture, in the caller's encoder.

use twinpass_gpu_core::{Placement, Rect, Target, wgpu};

use super::pipeline::Bound;
use super::regions::{Memory, Region};
use super::resident::check_target;
use super::schedule::{Request, Schedule};
use super::{Demosaicer, MosaicBuffer};
use crate::{Error, Options};

/// The largest network takes about 15 ms for this many pixels on an H200, and so well under a desktop's
/// 2-second watchdog on a card 50 times slower.
const MAX_DISPATCH_PIXELS: u64 = 26_000_000;

impl Demosaicer {
    /// Records the work for one frame. It neither submits nor waits, and each call keeps its own
    /// options. Buffers larger than a binding are taken a band at a time.
    ///
    /// `out` is an [`Image`](crate::Image) of four-channel [`Pixel`](crate::Pixel)s in a `STORAGE`
    /// buffer, or a 2D `COPY_DST` texture of the format `Rgba8Unorm`, `Rgba8UnormSrgb`, `Rgba16Uint`,
    /// `Rgba16Unorm`, `Rgba16Float` or `Rgba32Float`. Its first level and layer are written, or
    /// those of [`Target::subresource`].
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
        self.record(encoder, mosaic, out.into(), options)
    }

    fn record(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        mosaic: &MosaicBuffer,
        out: Target<'_>,
        options: &Options,
    ) -> Result<(), Error> {
        let _span =
            tracing::info_span!("record demosaic", method = options.method.name()).entered();
        mosaic.validate()?;
        let format = check_target(out, mosaic)?;
        let memory = Memory {
            mosaic: Some(mosaic.bytes()),
            picture: out.rows(),
            format,
            max_pixels: MAX_DISPATCH_PIXELS,
        };
        let schedule = self.schedule(Request::new(mosaic.sensor, options, out.size())?, memory)?;
        let Some(pixels) = out.rows() else {
            return self.copy_to(encoder, &schedule, mosaic, out, format.bytes());
        };
        let mut dispatches = Vec::new();
        for region in &schedule.regions {
            let picture = pixels.part(&self.gpu, region.placed);
            dispatches.extend(schedule.bind(region, self.window(mosaic, region), picture)?);
        }
        self.gpu.record(encoder, &dispatches);
        Ok(())
    }

    /// Stages each region and copies it. Unlike a storage texture, a copy can fill an sRGB format,
    /// and it needs no further shader for each format.
    fn copy_to(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        schedule: &Schedule<'_>,
        mosaic: &MosaicBuffer,
        texture: Target<'_>,
        pixel_bytes: u32,
    ) -> Result<(), Error> {
        let regions = &schedule.regions;
        let [width, height] = [0, 1]
            .map(|axis| regions.iter().map(|region| region.placed.size()[axis]).max().unwrap_or(0));
        let pitch = (width * pixel_bytes).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let staging = self.gpu.scratch::<u8>(pitch as usize * height as usize)?;
        let staged = Placement { start: 0, stride: pitch / pixel_bytes };
        let bind = |region| {
            schedule.bind(region, self.window(mosaic, region), (staging.binding(), staged))
        };
        let dispatches = regions.iter().map(bind).collect::<Result<Vec<_>, _>>()?;

        for (Region { placed, .. }, dispatches) in regions.iter().zip(dispatches) {
            self.gpu.record(encoder, &dispatches);
            let layout = wgpu::TexelCopyBufferLayout {
                offset: 0,
                bytes_per_row: Some(pitch),
                rows_per_image: None,
            };
            encoder.copy_buffer_to_texture(
                wgpu::TexelCopyBufferInfo { buffer: staging.raw(), layout },
                texture.texels_at(placed.origin()).expect("only a texture is COPY_DST"),
                wgpu::Extent3d {
                    width: placed.width,
                    height: placed.height,
                    depth_or_array_layers: 1,
                },
            );
        }
        Ok(())
    }

    fn window<'a>(&self, mosaic: &'a MosaicBuffer, region: &Region) -> Bound<'a> {
        let columns = region.window.columns();
        let [left, right] =
            [columns.start, columns.end].map(|x| mosaic.sensor.format.row_bytes(x) as u32);
        mosaic.bytes().part(&self.gpu, Rect::from_ranges(left..right, region.window.rows()))
    }
}
