//! The pass over pitched buffers.

use std::ops::Range;

use twinpass_gpu_core::{Dispatch, Image, Kernel, wgpu};
use twinpass_shaders::dilate::{BLOCKS_F16, BLOCKS_F32, BUFFERS_F16, BUFFERS_F32};

use super::bands::{self, Area, Band, Capacity};
use super::grid::Grid;
use super::params::{Params, overrides, slot};
use super::{Dilator, check_aliasing};
use crate::plan::{ExtraSizes, Plan};
use crate::{Error, Motion, Options};

/// Optional outputs of the pass, in buffers with `STORAGE` usage. See [`Extras`](crate::Extras).
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct BufferExtras<'a> {
    /// The depth of each pixel's source.
    pub depth: Option<&'a Image<f32>>,
    /// From each pixel to its source.
    pub offset: Option<&'a Image<[i16; 2]>>,
    /// The longest motion in each tile, in pixels.
    pub tile_max: Option<&'a Image<[f32; 2]>>,
    /// The previous frame's depth, and the mask that is made from it.
    pub disocclusion: Option<(&'a Image<f32>, &'a Image<f32>)>,
}

impl Dilator {
    /// Records the pass over buffers with `STORAGE` usage. It neither submits nor waits, and after
    /// an error it has recorded nothing.
    pub fn encode<M: Motion>(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        depth: &Image<f32>,
        motion: &Image<M>,
        out: &Image<M>,
        options: &Options,
    ) -> Result<(), Error> {
        self.encode_with(encoder, depth, motion, out, BufferExtras::default(), options)
    }

    /// [`Dilator::encode`], with optional outputs from the same pass.
    pub fn encode_with<M: Motion>(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        depth: &Image<f32>,
        motion: &Image<M>,
        out: &Image<M>,
        extras: BufferExtras<'_>,
        options: &Options,
    ) -> Result<(), Error> {
        let _span = tracing::info_span!("encode dilate").entered();
        let (previous, mask) = extras.disocclusion.unzip();
        let sizes = ExtraSizes {
            depth: extras.depth.map(Image::size),
            offset: extras.offset.map(Image::size),
            tile_max: extras.tile_max.map(Image::size),
            previous_depth: previous.map(Image::size),
            disocclusion: mask.map(Image::size),
        };
        let plan = &Plan::new([depth.size(), motion.size(), out.size()], sizes, options)?;
        let grids = [
            Some(Grid::new(slot::DEPTH, depth, plan.depth_viewport)),
            Some(Grid::new(slot::MOTION, motion, plan.viewport)),
            Some(Grid::new(slot::OUT, out, plan.viewport)),
            previous.map(|image| Grid::new(slot::PREVIOUS_DEPTH, image, plan.previous_viewport)),
            extras.depth.map(|image| Grid::new(slot::OUT_DEPTH, image, plan.viewport)),
            extras.offset.map(|image| Grid::new(slot::OUT_OFFSET, image, plan.viewport)),
            mask.map(|image| Grid::new(slot::OUT_DISOCCLUSION, image, plan.viewport)),
            extras.tile_max.map(|image| Grid::new(slot::OUT_TILE_MAX, image, plan.tiles())),
        ];
        let grids = grids.into_iter().flatten().collect::<Result<Vec<_>, _>>()?;
        check_aliasing(grids.iter().map(|grid| (grid.slot, grid.buffer)))?;

        let allocation = if motion.stride() == out.stride() {
            let len = motion.buffer().len().min(out.buffer().len());
            [motion.stride() as u64, len.div_ceil(motion.stride()) as u64]
        } else {
            motion.size().map(u64::from)
        };
        let area = Area::new(plan, allocation)?;
        let rows = |slots: &[u32]| {
            let grids = grids.iter().filter(|grid| slots.contains(&grid.slot));
            grids.map(|grid| grid.capacity(&self.gpu)).min().unwrap_or(u32::MAX)
        };
        let capacity = Capacity {
            rows: rows(&[slot::OUT, slot::OUT_DEPTH, slot::OUT_OFFSET, slot::OUT_DISOCCLUSION]),
            depth_rows: rows(&[slot::DEPTH]),
            motion_rows: rows(&[slot::MOTION]),
            tile_rows: rows(&[slot::OUT_TILE_MAX]),
            ..Capacity::UNBOUND
        };
        let parts = bands::previous_parts(plan, rows(&[slot::PREVIOUS_DEPTH]))?;
        let mut vectored = grids.iter().filter(|grid| matches!(grid.slot, slot::DEPTH | slot::OUT));
        let in_fours = vectored.all(|grid| grid.is_in_fours(plan.depth_viewport.size()));
        let pass = BufferPass::new::<M>(self, plan, &area, in_fours)?;
        let mut dispatches = Vec::new();
        for band in bands::split(plan, &area, capacity)? {
            for part in &parts {
                dispatches.push(pass.bind(&grids, &band, part)?);
            }
        }
        self.gpu.record(encoder, &dispatches);
        Ok(())
    }
}

/// The kernel for one call.
pub(super) struct BufferPass<'a> {
    dilator: &'a Dilator,
    plan: &'a Plan,
    area: &'a Area,
    kernel: Kernel,
    is_blocked: bool,
}

impl<'a> BufferPass<'a> {
    /// `in_fours` says that depth and the output allow vector loads and stores.
    pub(super) fn new<M: Motion>(
        dilator: &'a Dilator,
        plan: &'a Plan,
        area: &'a Area,
        in_fours: bool,
    ) -> Result<Self, Error> {
        let is_half = size_of::<M>() == size_of::<u32>();
        let (blocks, tiles) =
            if is_half { (BLOCKS_F16, BUFFERS_F16) } else { (BLOCKS_F32, BUFFERS_F32) };
        let is_blocked =
            in_fours && plan.search.is_3x3() && !plan.needs_sources() && !area.has_padding;
        let shader = if is_blocked { blocks } else { tiles[usize::from(plan.has_extras())] };
        let is_nearness =
            is_blocked && plan.search.scale.sign > 0.0 && plan.search.scale.bias == 0.0;
        let overrides =
            [&overrides(plan, area)[..], &[("DEPTH_IS_NEARNESS", is_nearness.into())]].concat();
        let kernel = dilator.gpu.kernel(&shader, &overrides)?;
        Ok(Self { dilator, plan, area, kernel, is_blocked })
    }

    /// `grids` starts with depth.
    pub(super) fn bind(
        &self,
        grids: &[Grid<'_>],
        band: &Band,
        previous_rows: &Range<i32>,
    ) -> Result<Dispatch, Error> {
        let Dilator { gpu, stand_ins, .. } = self.dilator;
        let mut params = Params::new(self.plan, self.area, band, previous_rows);
        let mut bindings = Vec::with_capacity(slot::OUT_TILE_MAX as usize + 1);
        for grid in grids {
            let rows = match grid.slot {
                slot::DEPTH => &band.depth_rows,
                slot::MOTION => &band.motion_rows,
                slot::OUT => &band.rows,
                slot::PREVIOUS_DEPTH => previous_rows,
                slot::OUT_TILE_MAX => &band.tile_rows,
                _ => &band.image_rows,
            };
            bindings.push(grid.bind(gpu, rows, &mut params));
        }
        if self.is_blocked {
            bindings.push((slot::FOUR_DEPTHS, bindings[0].1.clone()));
        }
        if self.plan.has_extras() {
            let absent = slot::EXTRAS.filter(|&slot| grids.iter().all(|grid| grid.slot != slot));
            bindings.extend(absent.map(|slot| (slot, stand_ins.buffer(slot))));
        }
        let uniform = self.dilator.uniform(params)?;
        bindings.push((slot::PARAMS, uniform.binding()));
        Ok(self.kernel.bind(&bindings, params.groups())?)
    }
}
