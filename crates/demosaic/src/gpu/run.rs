//! From host memory to host memory, in bands whose transfers overlap each other's kernels.

use std::collections::VecDeque;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;
use tracing::Instrument;
use twinpass_gpu_core::{Download, Plane, PlaneMut};

use super::Demosaicer;
use super::frame::Placement;
use super::pipeline::Pipeline;
use super::regions::{Memory, Region};
use crate::pixel::Canvas;
use crate::plan::Plan;
use crate::{Error, Mosaic, Options, Pixel};

/// Large enough that a submission's fixed cost is lost in it, and small enough that the first
/// upload and the last readback, which nothing overlaps, are short.
const BAND_PIXELS: u64 = 3 << 20;

/// Bands submitted and not yet read. While the host copies one out, the device has two to do.
const BANDS_IN_FLIGHT: usize = 3;

/// Bytes that one thread copies out at a time.
const TASK_BYTES: usize = 128 << 10;

impl Demosaicer {
    /// Makes the same picture as [`demosaic`](crate::demosaic), on the device. It works in bands,
    /// so its memory does not grow with the frame, and is reused from call to call.
    ///
    /// # Errors
    /// As [`demosaic`](crate::demosaic), and if the device fails, when `out` may be partly written.
    #[cfg(not(target_family = "wasm"))]
    pub fn run<P: Pixel>(
        &self,
        mosaic: &Mosaic<'_>,
        out: PlaneMut<'_, P>,
        options: &Options,
    ) -> Result<(), Error> {
        twinpass_gpu_core::block_on(self.run_async(mosaic, out, options))
    }

    /// The form of `run` that never blocks on the device, for browsers and async runtimes.
    ///
    /// # Errors
    /// As `run`.
    pub async fn run_async<P: Pixel>(
        &self,
        mosaic: &Mosaic<'_>,
        mut out: PlaneMut<'_, P>,
        options: &Options,
    ) -> Result<(), Error> {
        let span = tracing::info_span!("demosaic", method = options.method.name());
        self.run_bands(mosaic, Canvas::new(&mut out), options).instrument(span).await
    }

    async fn run_bands(
        &self,
        mosaic: &Mosaic<'_>,
        mut canvas: Canvas<'_>,
        options: &Options,
    ) -> Result<(), Error> {
        let plan = Plan::new(mosaic.sensor, options, canvas.size)?;
        let memory = Memory {
            mosaic_stride: None,
            picture_stride: None,
            format: canvas.format,
            max_pixels: BAND_PIXELS,
        };
        let pipeline = self.pipeline(&plan, memory)?;
        let mut waiting = pipeline.regions.iter();
        let mut in_flight = VecDeque::new();
        loop {
            for region in waiting.by_ref().take(BANDS_IN_FLIGHT - in_flight.len()) {
                in_flight.push_back((
                    region,
                    self.submit(&pipeline, mosaic, region, canvas.format.bytes())?,
                ));
            }
            let Some((region, download)) = in_flight.pop_front() else { return Ok(()) };
            download.read_plane(|band| copy_out(band, region, &mut canvas)).await?;
        }
    }

    fn submit(
        &self,
        pipeline: &Pipeline<'_>,
        mosaic: &Mosaic<'_>,
        region: &Region,
        pixel_bytes: u32,
    ) -> Result<Download<u8>, Error> {
        let mut job = self.gpu.job();
        let [columns, rows] = &region.window;
        let row_bytes = mosaic.span(rows.start, columns.clone()).len() as u32;
        let samples = job.upload_rows::<u8>(row_bytes, rows.len() as u32, |y, mut row| {
            row.copy_from_slice(mosaic.span(rows.start + y, columns.clone()));
        })?;
        let [width, height] = region.placed.each_ref().map(|range| range.len() as u32);
        let pixels = job.image::<u8>(width * pixel_bytes, height)?;
        let dispatches = pipeline.bind(
            region,
            (samples.binding(), Placement { start: 0, stride: samples.stride() as u32 }),
            (
                pixels.binding(),
                Placement { start: 0, stride: pixels.stride() as u32 / pixel_bytes },
            ),
        )?;
        self.gpu.record(job.encoder(), &dispatches);
        let download = job.download_image(&pixels)?;
        job.submit()?;
        Ok(download)
    }
}

/// Copies a band's bytes to its place in the picture, without alpha if the picture has none.
fn copy_out(band: Plane<'_, u8>, region: &Region, canvas: &mut Canvas<'_>) {
    let ([columns, rows], pixel_bytes) = (&region.placed, canvas.pixel_bytes);
    let (has_alpha, level) = (pixel_bytes == canvas.format.bytes() as usize, Level::new());
    let rows = canvas.rows[rows.start as usize..rows.end as usize].par_iter_mut().enumerate();
    rows.with_min_len(TASK_BYTES.div_ceil(band.stride())).for_each(|(y, row)| {
        let source = band.row(y as u32);
        let target =
            &mut row[columns.start as usize * pixel_bytes..columns.end as usize * pixel_bytes];
        if has_alpha {
            return target.copy_from_slice(source);
        }
        dispatch!(level, _simd => match pixel_bytes {
            3 => drop_alpha::<4, 3>(source, target),
            6 => drop_alpha::<8, 6>(source, target),
            _ => drop_alpha::<16, 12>(source, target),
        });
    });
}

/// Copies whole pixels, each over the alpha of the one before: a load and a store apiece.
#[inline(always)]
fn drop_alpha<const RGBA: usize, const RGB: usize>(source: &[u8], target: &mut [u8]) {
    let Some((last, pixels)) = source.as_chunks::<RGBA>().0.split_last() else { return };
    let target = &mut target[..RGB * (pixels.len() + 1)];
    for (i, pixel) in pixels.iter().enumerate() {
        target[RGB * i..][..RGBA].copy_from_slice(pixel);
    }
    target[RGB * pixels.len()..].copy_from_slice(&last[..RGB]);
}
