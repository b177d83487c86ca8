//! The pass from host memory to host memory.

use std::ops::Range;

use bytemuck::Pod;
use twinpass_gpu_core::{Download, Image, Job};

use super::Dilator;
use super::bands::{self, Area, Band, Capacity};
use super::buffers::BufferPass;
use super::grid::Grid;
use super::params::slot;
use crate::extras::{crop, crop_mut};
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
        let plan = &Plan::new([depth.size(), motion.size(), out.size()], extras.sizes(), options)?;
        if plan.copy_padding {
            copy_padding(motion, &mut out, plan.viewport);
        }
        let (depth, motion) = (crop(depth, plan.depth_viewport), crop(motion, plan.viewport));
        let (mut out, mut extras) = (crop_mut(out, plan.viewport), extras.cropped(plan));
        let work = async {
            let previous = extras.disocclusion.as_ref().map(|&(previous, _)| previous);
            let area = Area::viewport(plan);
            // A band of motion is at least as large as any of its outputs.
            let capacity = Capacity {
                pixels: BAND_PIXELS,
                depth_rows: self.rows_in_binding(depth),
                motion_rows: self.rows_in_binding(motion),
                ..Capacity::UNBOUND
            };
            let part_rows = previous.map_or(u32::MAX, |previous| self.rows_in_binding(previous));
            let parts = bands::previous_parts(plan, part_rows)?;
            let in_fours = Image::<M>::padded_stride(motion.width()).is_multiple_of(4);
            let pass = BufferPass::new::<M>(self, plan, &area, in_fours)?;

            let mut job = self.gpu.job();
            let upload_part =
                |part| previous.map(|plane| upload(&mut job, plane, part)).transpose();
            let previous = parts.iter().map(upload_part).collect::<Result<Vec<_>, _>>()?;
            let mut pending = None;
            for band in bands::split(plan, &area, capacity)? {
                let images = BandImages::new(&mut job, plan, depth, motion, &band)?;
                for (part, previous) in parts.iter().zip(&previous) {
                    let mut grids = images.grids(&band);
                    let previous = previous.as_ref();
                    grids.extend(
                        previous.map(|image| Grid::band(slot::PREVIOUS_DEPTH, image, part.start)),
                    );
                    self.gpu.record(job.encoder(), &[pass.bind(&grids, &band, part)?]);
                }
                let downloads = images.download(&mut job, band)?;
                job.submit()?;
                if let Some(earlier) = pending.replace(downloads) {
                    earlier.read_into(&mut out, &mut extras).await?;
                }
            }
            match pending {
                Some(last) => last.read_into(&mut out, &mut extras).await,
                None => Ok(()),
            }
        };
        tracing::Instrument::instrument(work, tracing::info_span!("dilate")).await
    }

    fn rows_in_binding<T: Pod>(&self, plane: Plane<'_, T>) -> u32 {
        let pitch = Image::<T>::padded_stride(plane.width()) * size_of::<T>();
        (self.gpu.max_binding_bytes() / pitch as u64).try_into().unwrap_or(u32::MAX)
    }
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
            Some(Grid::band(slot::DEPTH, &self.depth, band.depth_rows.start)),
            Some(Grid::band(slot::MOTION, &self.motion, band.motion_rows.start)),
            Some(Grid::band(slot::OUT, &self.out, top)),
            self.out_depth.as_ref().map(|image| Grid::band(slot::OUT_DEPTH, image, top)),
            self.offset.as_ref().map(|image| Grid::band(slot::OUT_OFFSET, image, top)),
            self.mask.as_ref().map(|image| Grid::band(slot::OUT_DISOCCLUSION, image, top)),
            self.tile_max.as_ref().map(|image| Grid::band(slot::OUT_TILE_MAX, image, tile_top)),
        ];
        grids.into_iter().flatten().collect()
    }

    fn download(self, job: &mut Job, band: Band) -> Result<BandDownloads<M>, Error> {
        Ok(BandDownloads {
            band,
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
    band: Band,
    out: Download<M>,
    depth: Option<Download<f32>>,
    offset: Option<Download<[i16; 2]>>,
    mask: Option<Download<f32>>,
    tile_max: Option<Download<[f32; 2]>>,
}

impl<M: Motion> BandDownloads<M> {
    async fn read_into(
        self,
        out: &mut PlaneMut<'_, M>,
        extras: &mut Extras<'_>,
    ) -> Result<(), Error> {
        let rows = &self.band.rows;
        read(Some(self.out), Some(out), rows).await?;
        read(self.depth, extras.depth.as_mut(), rows).await?;
        read(self.offset, extras.offset.as_mut(), rows).await?;
        read(self.mask, extras.disocclusion.as_mut().map(|(_, mask)| mask), rows).await?;
        read(self.tile_max, extras.tile_max.as_mut(), &self.band.tile_rows).await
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
