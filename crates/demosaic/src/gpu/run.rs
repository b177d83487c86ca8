//! From host memory to host memory, in bands whose transfers overlap each other's kernels.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;
use tracing::Instrument;
use twinpass_gpu_core::{Download, Job, Placement, Plane, PlaneMut};

use super::Demosaicer;
use super::regions::{Memory, Region};
use super::schedule::{Request, Schedule};
use crate::pixel::Canvas;
use crate::{Error, Mosaic, Options, Pixel};

/// Large enough that a submission's fixed cost is lost in it, and small enough that the first
/// upload and the last readback, which nothing overlaps, are short.
const BAND_PIXELS: u64 = 3 << 20;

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
        let format = canvas.format;
        let memory = Memory { mosaic: None, picture: None, format, max_pixels: BAND_PIXELS };
        let schedule = self.schedule(Request::new(mosaic.sensor, options, canvas.size)?, memory)?;
        let mut runner = self.gpu.runner(&schedule.regions);
        while let Some((region, download)) = runner.advance(|job, region| {
            self.record_band(job, &schedule, mosaic, region, format.bytes())
        })? {
            download.read_plane(|band| copy_out(band, region, &mut canvas)).await?;
        }
        Ok(())
    }

    fn record_band(
        &self,
        job: &mut Job,
        schedule: &Schedule<'_>,
        mosaic: &Mosaic<'_>,
        region: &Region,
        pixel_bytes: u32,
    ) -> Result<Download<u8>, Error> {
        let Region { window, placed, .. } = *region;
        let row_bytes = mosaic.span(window.y, window.columns()).len() as u32;
        let samples = job.upload_rows::<u8>(row_bytes, window.height, |y, mut row| {
            row.copy_from_slice(mosaic.span(window.y + y, window.columns()));
        })?;
        let pixels = job.image::<u8>(placed.width * pixel_bytes, placed.height)?;
        let dispatches = schedule.bind(
            region,
            (samples.binding(), Placement { start: 0, stride: samples.stride() as u32 }),
            (
                pixels.binding(),
                Placement { start: 0, stride: pixels.stride() as u32 / pixel_bytes },
            ),
        )?;
        self.gpu.record(job.encoder(), &dispatches);
        Ok(job.download_image(&pixels)?)
    }
}

/// Copies a band's bytes to its place in the picture, without alpha if the picture has none.
fn copy_out(band: Plane<'_, u8>, region: &Region, canvas: &mut Canvas<'_>) {
    let (columns, rows, pixel_bytes) =
        (region.placed.columns(), region.placed.rows(), canvas.pixel_bytes);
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
