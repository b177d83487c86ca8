//! The pass from host memory to host memory.

use std::ops::Range;

use bytemuck::Pod;
use twinpass_gpu_core::{Demand, Download, Image, Job};
use twinpass_shaders::dilate::Slot;

use super::Dilator;
use super::bands::{self, Area, Band};
use super::grid::Grid;
use super::pass::Pass;
use crate::extras::{Optional, crop, crop_mut};
use crate::padding::copy_padding;
use crate::plan::Plan;
use crate::{Error, Extras, Motion, Options, Plane, PlaneMut};

/// Pixels in a band: few enough that one band's transfers overlap the copying of the next.
const BAND_PIXELS: u32 = 1 << 21;

impl Dilator {
    /// [`dilate`](crate::dilate) on the device: uploads, runs and reads back, in bands.
    #[cfg(not(target_family = "wasm"))]
    pub fn run<M: Motion>(
        &self,
        depth: Plane<'_, f32>,
        motion: Plane<'_, M>,
        out: PlaneMut<'_, M>,
        options: &Options,
    ) -> Result<(), Error> {
        self.run_with(depth, motion, out, Extras::default(), options)
    }

    /// [`Dilator::run`], with optional outputs from the same pass.
    #[cfg(not(target_family = "wasm"))]
    pub fn run_with<M: Motion>(
        &self,
        depth: Plane<'_, f32>,
        motion: Plane<'_, M>,
        out: PlaneMut<'_, M>,
        extras: Extras<'_>,
        options: &Options,
    ) -> Result<(), Error> {
        twinpass_gpu_core::block_on(self.run_with_async(depth, motion, out, extras, options))
    }

    /// The form of `run` that never blocks.
    pub async fn run_async<M: Motion>(
        &self,
        depth: Plane<'_, f32>,
        motion: Plane<'_, M>,
        out: PlaneMut<'_, M>,
        options: &Options,
    ) -> Result<(), Error> {
        self.run_with_async(depth, motion, out, Extras::default(), options).await
    }

    /// The form of `run_with` that never blocks.
    pub async fn run_with_async<M: Motion>(
        &self,
        depth: Plane<'_, f32>,
        motion: Plane<'_, M>,
        mut out: PlaneMut<'_, M>,
        extras: Extras<'_>,
        options: &Options,
    ) -> Result<(), Error> {
        let (ref plan, mut extras) =
            Optional::plan([depth.size(), motion.size(), out.size()], extras, options)?;
        if plan.copy_padding {
            copy_padding(motion, &mut out, plan.viewport);
        }
        let (depth, motion) = (crop(depth, plan.depth_viewport), crop(motion, plan.viewport));
        let (gpu, mut out) = (&self.device.gpu, crop_mut(out, plan.viewport));
        let work = async {
            let pass = Pass { device: &self.device, plan, area: Area::viewport(plan) };
            // A band of motion is at least as large as any of its outputs.
            let bands = bands::split(plan, &pass.area, BAND_PIXELS, |band| {
                vec![
                    self.demand(depth, band.depth_rows.len()),
                    self.demand(motion, band.motion_rows.len()),
                ]
            })?;
            let history = extras.previous.unwrap_or(depth);
            let parts =
                bands::history_parts(plan, |rows| Some(self.demand(history, rows as usize)))?;
            let mut runner = gpu.runner(bands.clone());
            let (mut previous, mut cover) = (Vec::new(), Vec::new());
            if let Some(plane) = extras.previous {
                previous = parts
                    .iter()
                    .map(|part| upload(runner.job(), plane, part))
                    .collect::<Result<_, _>>()?;
            } else if plan.rebuilds_history() {
                cover = rebuild(runner.job(), &pass, (depth, motion), &bands, &parts)?;
            }
            while let Some((band, downloads)) = runner.advance(|job, band| {
                let images = BandImages::new(job, plan, depth, motion, band)?;
                for (index, part) in parts.iter().enumerate() {
                    let mut grids = images.grids(band);
                    grids.extend(
                        previous
                            .get(index)
                            .map(|image| Grid::band(Slot::PreviousDepth, image, part.start)),
                    );
                    grids.extend(
                        cover.get(index).map(|image| Grid::band(Slot::Cover, image, part.start)),
                    );
                    gpu.record(job.encoder(), &[pass.dilate(&grids, band, part)?]);
                }
                images.download(job)
            })? {
                downloads.read_into(&band, &mut out, &mut extras).await?;
            }
            Ok(())
        };
        tracing::Instrument::instrument(work, tracing::info_span!("dilate")).await
    }

    /// What an upload of so many rows needs of the device.
    fn demand<T: Pod>(&self, plane: Plane<'_, T>, rows: usize) -> Demand {
        let pitch = Image::<T>::padded_stride(plane.width()) * size_of::<T>();
        self.device.gpu.binding_demand("a band with its halo", pitch as u64 * rows as u64)
    }
}

/// Each part of the cover, which takes an upload of the whole frame.
fn rebuild<M: Motion>(
    job: &mut Job,
    pass: &Pass<'_>,
    (depth, motion): (Plane<'_, f32>, Plane<'_, M>),
    bands: &[Band],
    parts: &[Range<i32>],
) -> Result<Vec<Image<u32>>, Error> {
    let cover = parts.iter().map(|part| job.image(depth.width(), part.len() as u32));
    let cover = cover.collect::<Result<Vec<_>, _>>()?;
    cover.iter().for_each(|image| image.buffer().clear(job.encoder()));
    for band in bands {
        let (depth, motion) =
            (upload(job, depth, &band.depth_rows)?, upload(job, motion, &band.motion_rows)?);
        for (part, image) in parts.iter().zip(&cover) {
            let grids = [
                Grid::band(Slot::Depth, &depth, band.depth_rows.start),
                Grid::band(Slot::Motion, &motion, band.motion_rows.start),
                Grid::band(Slot::Cover, image, part.start),
            ];
            pass.device.gpu.record(job.encoder(), pass.cover(&grids, band, part)?.as_slice());
        }
        job.submit()?;
    }
    Ok(cover)
}

fn unsigned(rows: &Range<i32>) -> Range<u32> {
    rows.start as u32..rows.end as u32
}

fn upload<T: Pod + Sync>(
    job: &mut Job,
    plane: Plane<'_, T>,
    rows: &Range<i32>,
) -> Result<Image<T>, Error> {
    Ok(job.upload(plane.crop(0..plane.width(), unsigned(rows)))?)
}

/// One band's inputs and outputs on the device.
struct BandImages<M> {
    depth: Image<f32>,
    motion: Image<M>,
    out: Image<M>,
    out_depth: Option<Image<f32>>,
    offset: Option<Image<[i16; 2]>>,
    mask: Option<Image<f32>>,
    tile_max: Option<Image<[f32; 2]>>,
}

impl<M: Motion> BandImages<M> {
    fn new(
        job: &mut Job,
        plan: &Plan,
        depth: Plane<'_, f32>,
        motion: Plane<'_, M>,
        band: &Band,
    ) -> Result<Self, Error> {
        let (width, height) = (motion.width(), band.rows.len() as u32);
        let (tiles, tile_rows) = (plan.tiles().width, band.tile_rows.len() as u32);
        Ok(Self {
            depth: upload(job, depth, &band.depth_rows)?,
            motion: upload(job, motion, &band.motion_rows)?,
            out: job.image(width, height)?,
            out_depth: plan.extras.depth.map(|_| job.image(width, height)).transpose()?,
            offset: plan.extras.offset.map(|_| job.image(width, height)).transpose()?,
            mask: plan.extras.disocclusion.map(|_| job.image(width, height)).transpose()?,
            tile_max: plan.extras.tile_max.map(|_| job.image(tiles, tile_rows)).transpose()?,
        })
    }

    fn grids(&self, band: &Band) -> Vec<Grid<'_>> {
        let (top, tile_top) = (band.rows.start, band.tile_rows.start);
        let grids = [
            Some(Grid::band(Slot::Depth, &self.depth, band.depth_rows.start)),
            Some(Grid::band(Slot::Motion, &self.motion, band.motion_rows.start)),
            Some(Grid::band(Slot::Out, &self.out, top)),
            self.out_depth.as_ref().map(|image| Grid::band(Slot::OutDepth, image, top)),
            self.offset.as_ref().map(|image| Grid::band(Slot::OutOffset, image, top)),
            self.mask.as_ref().map(|image| Grid::band(Slot::OutMask, image, top)),
            self.tile_max.as_ref().map(|image| Grid::band(Slot::OutTileMax, image, tile_top)),
        ];
        grids.into_iter().flatten().collect()
    }

    fn download(self, job: &mut Job) -> Result<BandDownloads<M>, Error> {
        Ok(BandDownloads {
            out: job.download_image(&self.out)?,
            depth: self.out_depth.map(|image| job.download_image(&image)).transpose()?,
            offset: self.offset.map(|image| job.download_image(&image)).transpose()?,
            mask: self.mask.map(|image| job.download_image(&image)).transpose()?,
            tile_max: self.tile_max.map(|image| job.download_image(&image)).transpose()?,
        })
    }
}

/// One band's outputs on their way back.
struct BandDownloads<M> {
    out: Download<M>,
    depth: Option<Download<f32>>,
    offset: Option<Download<[i16; 2]>>,
    mask: Option<Download<f32>>,
    tile_max: Option<Download<[f32; 2]>>,
}

impl<M: Motion> BandDownloads<M> {
    async fn read_into(
        self,
        band: &Band,
        out: &mut PlaneMut<'_, M>,
        extras: &mut Optional<'_>,
    ) -> Result<(), Error> {
        let rows = &band.rows;
        read(Some(self.out), Some(out), rows).await?;
        read(self.depth, extras.depth.as_mut(), rows).await?;
        read(self.offset, extras.offset.as_mut(), rows).await?;
        read(self.mask, extras.mask.as_mut(), rows).await?;
        read(self.tile_max, extras.tile_max.as_mut(), &band.tile_rows).await
    }
}

async fn read<T: Pod + Send + Sync>(
    download: Option<Download<T>>,
    plane: Option<&mut PlaneMut<'_, T>>,
    rows: &Range<i32>,
) -> Result<(), Error> {
    if let Some((download, plane)) = download.zip(plane) {
        let columns = 0..plane.width();
        download.read_into(plane.reborrow().crop(columns, unsigned(rows))).await?;
    }
    Ok(())
}
