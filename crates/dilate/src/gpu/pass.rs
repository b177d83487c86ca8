//! Picks the stages of a dilation for its images, and binds them band by band.

use std::ops::Range;

use twinpass_gpu_core::{Binding, Buffer, Dispatch, Image};
use twinpass_shaders::dilate::{Io, Recipe, Slot, Stage};

use super::bands::{self, Area, Band};
use super::device::{Device, Step};
use super::fragment::Draw;
use super::grid::Grid;
use super::params::{Params, overrides};
use crate::plan::Plan;
use crate::{Error, Rect};

pub(super) struct Pass<'a> {
    pub device: &'a Device,
    pub plan: &'a Plan,
    pub area: Area,
}

impl Pass<'_> {
    /// The whole pass over images on the device. Each layer starts with depth, motion and the output.
    pub(super) fn steps(&self, layers: Vec<Vec<Grid<'_>>>) -> Result<Vec<Step>, Error> {
        let (gpu, plan) = (&self.device.gpu, self.plan);
        let previous = layers[0].iter().find(|grid| grid.slot == Slot::PreviousDepth);
        let parts = bands::history_parts(plan, |rows| match previous {
            Some(grid) => grid.demand(gpu, rows as usize),
            None => Some(gpu.binding_demand(
                "the cover",
                4 * u64::from(plan.depth_viewport.width) * u64::from(rows),
            )),
        })?;
        let bands = bands::split(plan, &self.area, bands::MAX_DISPATCH_PIXELS, |band| {
            let grids = layers[0].iter().filter(|grid| grid.slot != Slot::PreviousDepth);
            grids.filter_map(|grid| grid.demand(gpu, band.rows_of(grid.slot).len())).collect()
        })?;
        let cover = plan.rebuilds_history().then(|| {
            let (width, height) = (plan.depth_viewport.width, parts[0].len());
            Image::<u32>::new(
                gpu.scratch(width as usize * height)?,
                width,
                height as u32,
                width as usize,
            )
        });
        let cover = cover.transpose()?;

        let mut steps = Vec::new();
        for layer in &layers {
            steps.extend(self.draw(Stage::Fragment, &layer[2], &layer[..2], &bands, &parts[0])?);
            for part in &parts {
                let mut grids = layer.clone();
                let mut dispatches = Vec::new();
                if let Some(cover) = &cover {
                    steps.push(Step::Clear(cover.buffer().clone()));
                    grids.push(Grid::band(Slot::Cover, cover, part.start));
                    for band in &bands {
                        dispatches.extend(self.cover(&grids, band, part)?);
                    }
                }
                if grids.iter().any(|grid| !grid.slot.is_input() && grid.io != Io::Absent) {
                    for band in &bands {
                        dispatches.push(self.dilate(&grids, band, part)?);
                    }
                }
                steps.extend((!dispatches.is_empty()).then_some(Step::Compute(dispatches)));
                if let Some(mask) = grids.iter().find(|grid| grid.slot == Slot::OutMask) {
                    steps.extend(self.draw(Stage::MaskFragment, mask, &grids, &bands, part)?);
                }
            }
        }
        Ok(steps)
    }

    /// Adds a band's samples to one part of the cover.
    pub(super) fn cover(
        &self,
        grids: &[Grid<'_>],
        band: &Band,
        part: &Range<i32>,
    ) -> Result<Option<Dispatch>, Error> {
        if band.cover_rows.is_empty() {
            return Ok(None);
        }
        let params = Params::new(self.plan, &self.area, band, part).for_cover(band);
        self.dispatch(Stage::Cover, grids, band, part, params).map(Some)
    }

    /// Writes a band of every output that a compute shader can write.
    pub(super) fn dilate(
        &self,
        grids: &[Grid<'_>],
        band: &Band,
        part: &Range<i32>,
    ) -> Result<Dispatch, Error> {
        let (plan, size) = (self.plan, self.plan.depth_viewport.size());
        let mut vectored = grids.iter().filter(|grid| matches!(grid.slot, Slot::Depth | Slot::Out));
        let is_blocked = plan.search.is_3x3()
            && !(plan.needs_sources() || self.area.has_padding)
            && size[0] >= 4
            && vectored.all(|grid| grid.is_in_fours(size));
        let stage = if is_blocked { Stage::Block } else { Stage::Tile };
        self.dispatch(stage, grids, band, part, Params::new(plan, &self.area, band, part))
    }

    fn dispatch(
        &self,
        stage: Stage,
        grids: &[Grid<'_>],
        band: &Band,
        part: &Range<i32>,
        mut params: Params,
    ) -> Result<Dispatch, Error> {
        let kernel =
            self.device.kernel(recipe(stage, grids), &overrides(stage, self.plan, &self.area))?;
        let (mut bindings, uniform) = self.bind(grids.iter(), band, part, &mut params)?;
        bindings.extend([("in_four_depths", bindings[0].1.clone()), ("params", uniform.binding())]);
        Ok(kernel.bind(&bindings, params.groups())?)
    }

    /// A render pass, if `target` needs one.
    fn draw(
        &self,
        stage: Stage,
        target: &Grid<'_>,
        grids: &[Grid<'_>],
        bands: &[Band],
        part: &Range<i32>,
    ) -> Result<Option<Step>, Error> {
        let Some((view, format)) = target.attachment() else { return Ok(None) };
        let (plan, is_motion) = (self.plan, stage == Stage::Fragment);
        let pipeline = self.device.pipeline(
            recipe(stage, grids),
            &overrides(stage, plan, &self.area),
            format,
        )?;
        let columns =
            if is_motion { self.area.columns.clone() } else { 0..plan.viewport.width as i32 };
        let extent = [self.area.columns.len(), self.area.rows.len()].map(|side| side as u32);
        let covers_all = is_motion && extent == [view.texture().width(), view.texture().height()];
        let mut draw = Draw::new(pipeline, view, covers_all);
        let inputs = grids.iter().filter(|grid| grid.slot.is_input());
        for band in bands {
            let mut params = Params::new(plan, &self.area, band, part);
            let (bindings, uniform) =
                self.bind(inputs.clone().chain([target]), band, part, &mut params)?;
            let numbered = inputs
                .clone()
                .zip(bindings)
                .map(|(grid, (_, resource))| (grid.slot.binding(), resource));
            let rows = if is_motion { &band.rows } else { &band.image_rows };
            let [x, y] = [(plan.viewport.x, columns.start), (plan.viewport.y, rows.start)]
                .map(|(origin, first)| origin.saturating_add_signed(first));
            let scissor = Rect::new(x, y, columns.len() as u32, rows.len() as u32);
            draw.add(&self.device.gpu, numbered.chain([(0, uniform.binding())]), scissor)?;
        }
        Ok(Some(Step::Draw(draw)))
    }

    fn bind<'g>(
        &self,
        grids: impl Iterator<Item = &'g Grid<'g>>,
        band: &Band,
        part: &Range<i32>,
        params: &mut Params,
    ) -> Result<(Vec<Binding<'g, &'static str>>, Buffer<u8>), Error> {
        let bind = |grid: &'g Grid<'g>| {
            let is_history = matches!(grid.slot, Slot::PreviousDepth | Slot::Cover);
            let rows = if is_history { part } else { band.rows_of(grid.slot) };
            grid.bind(&self.device.gpu, rows, &mut params.places)
        };
        let bindings = grids.map(bind).collect();
        Ok((bindings, self.device.uniform(params)?))
    }
}

pub(super) fn recipe(stage: Stage, grids: &[Grid<'_>]) -> Recipe {
    Recipe::new(stage, grids.iter().map(|grid| (grid.slot, grid.io)))
}
