//! Draws all of one surface's bands: with no wait, or again and again until each fits.

use std::sync::Arc;

use rayon::prelude::*;
use twinpass_gpu_core::{Buffer, Job, PlaneMut, Rect, wgpu};

use super::bound::PASSES;
use super::context::Context;
use super::plan::{Band, Counts, Picture};
use super::present::Screen;
use super::stages::{Output, Surface};
use crate::over::lay_over;
use crate::tile::TILE;
use crate::{CoreError, Error};

/// The most bands, and the most tiles of pixels to read back, in one submission.
const BATCH_BANDS: usize = 32;
const BATCH_TILES: u32 = 1 << 17;

/// A surface that has been recorded.
#[derive(Debug)]
pub(super) struct Pending {
    picture: Arc<Picture>,
    bands: Vec<(Band, Buffer<Counts>)>,
}

/// Where a call that waits leaves the picture.
pub(super) enum Destination<'a> {
    Screen(Screen),
    Memory(PlaneMut<'a, [u8; 4]>),
}

impl Destination<'_> {
    pub(super) fn part(&mut self, pixels: Rect) -> Destination<'_> {
        match self {
            Self::Screen(screen) => Destination::Screen(screen.part(pixels)),
            Self::Memory(out) => {
                Destination::Memory(out.reborrow().crop(pixels.columns(), pixels.rows()))
            }
        }
    }
}

impl Surface<'_> {
    /// Records the whole surface.
    pub(super) fn record(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        output: Output<'_>,
    ) -> Result<Pending, Error> {
        let (Context { gpu, plans, .. }, picture) = (self.context, self.placed.picture.clone());
        let record = |band: Band| {
            let counts = gpu.buffer(1)?;
            self.record_band(encoder, &band, &counts, output)?;
            Ok((band, counts))
        };
        let bands = plans.bands(&picture, false)?.into_iter().map(record);
        Ok(Pending { bands: bands.collect::<Result<_, Error>>()?, picture })
    }

    /// Draws every band after what `job` has recorded, and again with more room or in parts if it falls short.
    pub(super) async fn draw(&self, mut job: Job, mut to: Destination<'_>) -> Result<(), Error> {
        let (plans, picture) = (&self.context.plans, &*self.placed.picture);
        let first = plans.bands(picture, true)?;
        let mut waiting = first.clone();
        while !waiting.is_empty() {
            let mut batch = Vec::new();
            tracing::info_span!("draw").in_scope(|| {
                let mut tiles = 0;
                while let Some(band) =
                    waiting.pop_if(|_| batch.len() < BATCH_BANDS && tiles < BATCH_TILES)
                {
                    tiles += band.tiles.width * band.tiles.height;
                    let counts = job.buffer(1)?;
                    counts.clear(job.encoder());
                    let pixels = if let Destination::Screen(screen) = &to {
                        self.record_band(job.encoder(), &band, &counts, Output::Screen(screen))?;
                        None
                    } else {
                        let area = band.pixels(picture.size);
                        let image = job.image(area.width, area.height)?;
                        let output = Output::Image(&image, area.origin());
                        self.record_band(job.encoder(), &band, &counts, output)?;
                        Some(job.download_image(&image)?)
                    };
                    batch.push((band, job.download(&counts)?, pixels));
                }
                Ok::<_, Error>(job.submit()?)
            })?;
            for (band, counts, pixels) in batch {
                let counts = counts.read(|counts| counts[0]).await?;
                if counts.short != 0 {
                    let all = first.iter().map(|band| band.tiles);
                    waiting.extend(plans.enlarge(picture, all, &band, &counts)?);
                } else if let (Destination::Memory(out), Some(pixels)) = (&mut to, pixels) {
                    let area = band.pixels(picture.size);
                    let out = out.reborrow().crop(area.columns(), area.rows());
                    if !self.options.over {
                        pixels.read_into(out).await?;
                        continue;
                    }
                    let alpha = self.options.alpha;
                    pixels
                        .read_plane(|source| {
                            out.par_bands(TILE as u32).for_each(|(top, mut rows)| {
                                for y in 0..rows.height() {
                                    lay_over(source.row(top + y), rows.row_mut(y), alpha);
                                }
                            });
                        })
                        .await?;
                }
            }
        }
        Ok(())
    }
}

impl Pending {
    /// Submits `job`, waits for the surfaces, and tells whether all are whole. If one is not, the next picture of its
    /// kind has more room.
    pub(super) async fn finish(
        surfaces: &[Self],
        context: &Context,
        job: &mut Job,
    ) -> Result<bool, Error> {
        let bands = || {
            surfaces
                .iter()
                .flat_map(|surface| surface.bands.iter().map(move |band| (surface, band)))
        };
        let downloads =
            bands().map(|(_, (_, counts))| job.download(counts)).collect::<Result<Vec<_>, _>>()?;
        job.submit()?;
        let (mut whole, bands) = (true, bands().collect::<Vec<_>>());
        for ((surface, (band, _)), download) in bands.into_iter().zip(downloads) {
            let counts = download.read(|counts| counts[0]).await?;
            if counts.needed[PASSES] == 0 {
                return Err(CoreError::NotSubmitted.into());
            } else if counts.short != 0 {
                let all = surface.bands.iter().map(|(band, _)| band.tiles);
                context.plans.enlarge(&surface.picture, all, band, &counts)?;
                whole = false;
            }
        }
        Ok(whole)
    }
}
