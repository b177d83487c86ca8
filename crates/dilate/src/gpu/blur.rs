//! Motion blur on a device.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use twinpass_gpu_core::{Buffer, Demand, Gpu, Image, Planner, Region, Source, Target, wgpu};
use twinpass_shaders::dilate::{Slot, Stage};

use super::device::{Device, Step};
use super::fragment::Draw;
use super::grid::{self, Grid, Place};
use super::pass::recipe;
use crate::blur::{BlurPlan, TILE};
use crate::depth::DepthScale;
use crate::extras::{crop, crop_mut};
use crate::{BlurOptions, Colour, Error, MAX_SMEAR, Motion, Plane, PlaneMut, Rect};

/// Rows that a band reads beyond its own: the longest reach, and a tile for the last step.
const HALO: u32 = MAX_SMEAR / 2 + TILE;

/// Pixels in one dispatch. At 257 steps of five taps, that takes a slow card well under its
/// watchdog's two seconds.
const MAX_DISPATCH_PIXELS: u64 = 9 << 20;

/// The pixels of a workgroup of tiles.wgsl, and the tiles of one of neighbours.wgsl.
const TILES_GROUP: [u32; 2] = [4 * TILE, 2 * TILE];
const NEIGHBOURS_GROUP: [u32; 2] = [16, 4];

/// The bindings of gather.wgsl's scratch.
const SAMPLES: u32 = 12;
const TILES: u32 = 14;

const SLOTS: [Slot; 4] = [Slot::Colour, Slot::Depth, Slot::Motion, Slot::OutColour];

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct BlurParams {
    scale: DepthScale,
    size: [u32; 2],
    to_reach: [f32; 2],
    window: [i32; 2],
    rows: [i32; 2],
    places: [Place; 4],
}

/// [`motion_blur`](crate::motion_blur) on a device, over textures, buffers or host memory.
///
/// A pipeline is compiled on the first call that needs it, and kept. A call takes 8 bytes of scratch
/// for each pixel, which the [`Gpu`] keeps for the next.
#[derive(Debug)]
pub struct Blurrer {
    device: Device,
}

/// What the stages hand on, for the largest window.
struct Scratch {
    samples: Buffer<[u32; 2]>,
    extremes: Buffer<[u32; 4]>,
    tiles: Buffer<[u32; 4]>,
}

impl Scratch {
    fn new(gpu: &Gpu, regions: &[Region]) -> Result<Self, Error> {
        let height = regions.iter().map(|region| region.window.height).fold(0, u32::max);
        let size = [regions[0].window.width, height];
        let [pixels, tiles] =
            [1, TILE].map(|side| size.map(|n| n.div_ceil(side) as usize).iter().product());
        Ok(Self {
            samples: gpu.scratch(pixels)?,
            extremes: gpu.scratch(tiles)?,
            tiles: gpu.scratch(tiles)?,
        })
    }
}

impl Blurrer {
    /// A blurrer on this device.
    pub fn new(gpu: &Gpu) -> Result<Self, Error> {
        Ok(Self { device: Device::new(gpu) })
    }

    /// Records the blur over buffers with `STORAGE` usage. It neither submits nor waits, and after
    /// an error it has recorded nothing.
    pub fn encode<C: Colour, M: Motion>(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        colour: &Image<C>,
        depth: &Image<f32>,
        motion: &Image<M>,
        out: &Image<C>,
        options: &BlurOptions,
    ) -> Result<(), Error> {
        let plan = Self::check([colour.into(), depth.into(), motion.into(), out.into()], options)?;
        let grids = [
            Grid::image(Slot::Colour, colour, plan.viewport),
            Grid::image(Slot::Depth, depth, plan.viewport),
            Grid::image(Slot::Motion, motion, plan.viewport),
            Grid::image(Slot::OutColour, out, plan.viewport),
        ];
        self.record(encoder, &plan, &[grids])
    }

    /// Records the blur over textures or views, and over every layer of an array texture. It
    /// neither submits nor waits, and after an error it has recorded nothing.
    ///
    /// `depth` and `motion` are as for [`Dilator::encode_textures`](crate::Dilator::encode_textures).
    /// `colour` and `out` are each `Rgba16Float`, `Rgba32Float`, `Rg11b10Ufloat`, `Rgb10a2Unorm`, or
    /// RGBA or BGRA of 8 bits. With `STORAGE_BINDING` usage a compute pass writes `out`, and
    /// otherwise a render pass.
    pub fn encode_textures<'a>(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        colour: impl Into<Source<'a>>,
        depth: impl Into<Source<'a>>,
        motion: impl Into<Source<'a>>,
        out: impl Into<Target<'a>>,
        options: &BlurOptions,
    ) -> Result<(), Error> {
        let images = [colour.into(), depth.into(), motion.into(), out.into().into()];
        let plan = Self::check(images, options)?;
        let layer = |index| {
            let [colour, depth, motion, out] = std::array::from_fn(|image| {
                let layer = images[image].layers().nth(index).unwrap_or(images[image]);
                Grid::texture(&self.device.gpu, SLOTS[image], &layer, plan.viewport)
            });
            Ok([colour?, depth?, motion?, out?])
        };
        let layers =
            (0..images[0].layer_count() as usize).map(layer).collect::<Result<Vec<_>, Error>>()?;
        self.record(encoder, &plan, &layers)
    }

    /// [`motion_blur`](crate::motion_blur) on the device: uploads, runs and reads back, in bands.
    #[cfg(not(target_family = "wasm"))]
    pub fn run<C: Colour, M: Motion>(
        &self,
        colour: Plane<'_, C>,
        depth: Plane<'_, f32>,
        motion: Plane<'_, M>,
        out: PlaneMut<'_, C>,
        options: &BlurOptions,
    ) -> Result<(), Error> {
        twinpass_gpu_core::block_on(self.run_async(colour, depth, motion, out, options))
    }

    /// The form of `run` that never blocks.
    pub async fn run_async<C: Colour, M: Motion>(
        &self,
        colour: Plane<'_, C>,
        depth: Plane<'_, f32>,
        motion: Plane<'_, M>,
        out: PlaneMut<'_, C>,
        options: &BlurOptions,
    ) -> Result<(), Error> {
        let plan =
            &BlurPlan::new([colour.size(), depth.size(), motion.size(), out.size()], options)?;
        let (gpu, mut out) = (&self.device.gpu, crop_mut(out, plan.viewport));
        let regions = self.regions(plan, |rows| {
            let pitch = Image::<C>::padded_stride(plan.viewport.width) * size_of::<C>();
            vec![gpu.binding_demand("a band of colour", pitch as u64 * u64::from(rows))]
        })?;
        let scratch = Scratch::new(gpu, &regions)?;
        let mut runner = gpu.runner(regions);
        while let Some((region, download)) = runner.advance(|job, region| {
            let Region { area, window, .. } = *region;
            let read = Rect { x: plan.viewport.x, y: plan.viewport.y + window.y, ..window };
            let colour = job.upload(crop(colour, read))?;
            let (depth, motion) = (job.upload(crop(depth, read))?, job.upload(crop(motion, read))?);
            let out = job.image::<C>(area.width, area.height)?;
            let grids = [
                Grid::band(Slot::Colour, &colour, window.y as i32),
                Grid::band(Slot::Depth, &depth, window.y as i32),
                Grid::band(Slot::Motion, &motion, window.y as i32),
                Grid::band(Slot::OutColour, &out, area.y as i32),
            ];
            self.device.record(job.encoder(), &self.steps(plan, &grids, region, &scratch)?);
            Ok::<_, Error>(job.download_image(&out)?)
        })? {
            download.read_into(crop_mut(out.reborrow(), region.area)).await?;
        }
        Ok(())
    }

    fn check(images: [Source<'_>; 4], options: &BlurOptions) -> Result<BlurPlan, Error> {
        let plan = BlurPlan::new(images.map(|image| image.size()), options)?;
        let images: Vec<_> = SLOTS.into_iter().zip(images).collect();
        grid::check(&images)?;
        grid::layer_count(&images)?;
        Ok(plan)
    }

    /// Bands of whole tiles. `demands` lists what the images need for a window of so many rows.
    fn regions(
        &self,
        plan: &BlurPlan,
        demands: impl Fn(u32) -> Vec<Demand>,
    ) -> Result<Vec<Region>, Error> {
        let planner =
            Planner::new(plan.viewport.size()).halo([0, HALO]).period([1, TILE]).whole_rows();
        Ok(planner.regions(|extent| {
            let [written, read] =
                [extent.area, extent.window].map(|[x, y]| u64::from(x) * u64::from(y));
            let own = [
                Demand::new(
                    "a band",
                    "number of pixels in a dispatch",
                    written,
                    MAX_DISPATCH_PIXELS,
                ),
                self.device.gpu.binding_demand("a band with its halo", 8 * read),
            ];
            own.into_iter().chain(demands(extent.window[1]))
        })?)
    }

    fn record(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        plan: &BlurPlan,
        layers: &[[Grid<'_>; 4]],
    ) -> Result<(), Error> {
        let _span = tracing::info_span!("encode motion blur").entered();
        let gpu = &self.device.gpu;
        let regions = self.regions(plan, |rows| {
            layers[0].iter().filter_map(|grid| grid.demand(gpu, rows as usize)).collect()
        })?;
        let scratch = Scratch::new(gpu, &regions)?;
        let mut steps = Vec::new();
        for (grids, region) in
            layers.iter().flat_map(|grids| regions.iter().map(move |region| (grids, region)))
        {
            steps.extend(self.steps(plan, grids, region, &scratch)?);
        }
        self.device.record(encoder, &steps);
        Ok(())
    }

    fn steps(
        &self,
        plan: &BlurPlan,
        grids: &[Grid<'_>; 4],
        region: &Region,
        scratch: &Scratch,
    ) -> Result<Vec<Step>, Error> {
        let (device, Region { area, window, .. }) = (&self.device, *region);
        let [written, read]: [Range<i32>; 2] =
            [area, window].map(|rect| rect.y as i32..rect.rows().end as i32);
        let mut params = BlurParams {
            scale: plan.scale,
            size: plan.viewport.size(),
            to_reach: plan.to_reach,
            window: [read.start, read.end],
            rows: [written.start, written.end],
            places: Default::default(),
        };
        let rows = |grid: &Grid<'_>| if grid.slot.is_input() { &read } else { &written };
        let mut bindings: Vec<_> = grids
            .iter()
            .map(|grid| grid.bind(&device.gpu, rows(grid), &mut params.places))
            .collect();
        let uniform = device.uniform(&params)?;
        bindings.extend([
            ("params", uniform.binding()),
            ("samples", scratch.samples.binding()),
            ("extremes", scratch.extremes.binding()),
            ("tiles", scratch.tiles.binding()),
        ]);
        let dispatch = |stage, [width, height]: [u32; 2], group: [u32; 2]| {
            let groups = [width.div_ceil(group[0]), height.div_ceil(group[1]), 1];
            Ok::<_, Error>(device.kernel(recipe(stage, grids), &[])?.bind(&bindings, groups)?)
        };
        let mut dispatches = vec![
            dispatch(Stage::BlurTiles, window.size(), TILES_GROUP)?,
            dispatch(
                Stage::BlurNeighbours,
                area.size().map(|side| side.div_ceil(TILE)),
                NEIGHBOURS_GROUP,
            )?,
        ];
        let Some((view, format)) = grids[3].attachment() else {
            dispatches.push(dispatch(Stage::BlurGather, area.size(), [TILE; 2])?);
            return Ok(vec![Step::Compute(dispatches)]);
        };
        let pipeline = device.pipeline(recipe(Stage::BlurFragment, grids), &[], format)?;
        let mut draw = Draw::new(
            pipeline,
            view,
            area.size() == [view.texture().width(), view.texture().height()],
        );
        let numbered = [
            (0, uniform.binding()),
            (Slot::Colour.binding(), bindings[0].1.clone()),
            (SAMPLES, scratch.samples.binding()),
            (TILES, scratch.tiles.binding()),
        ];
        draw.add(
            &device.gpu,
            numbered,
            Rect { x: plan.viewport.x, y: plan.viewport.y + area.y, ..area },
        )?;
        Ok(vec![Step::Compute(dispatches), Step::Draw(draw)])
    }
}

#[cfg(all(test, not(target_family = "wasm")))]
#[test]
fn layout_matches_the_shader() {
    twinpass_gpu_core::assert_layout!(
        twinpass_shaders::dilate::BLUR_NEIGHBOURS,
        BlurParams { scale, size, to_reach, window, rows, places }
    );
}
