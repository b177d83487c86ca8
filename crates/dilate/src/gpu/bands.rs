//! Splits the pass into dispatches that fit the device's bindings and its watchdog.
//!
//! Rows and columns count from the viewport's corner, so those of padding can be negative.

use std::ops::Range;

use twinpass_gpu_core::{Demand, Gpu, Planner};
use twinpass_shaders::dilate::Slot;

use crate::Error;
use crate::plan::Plan;

/// Pixels in one dispatch. At the 578 taps of the largest radius, that takes a slow card well
/// under its watchdog's two seconds.
pub(super) const MAX_DISPATCH_PIXELS: u32 = 1 << 24;

/// The pixels that the pass writes.
#[derive(Clone, Debug)]
pub(super) struct Area {
    pub columns: Range<i32>,
    pub rows: Range<i32>,
    pub has_padding: bool,
    /// Bands and workgroups start on a multiple of this.
    pub period: u32,
}

impl Area {
    pub(super) fn viewport(plan: &Plan) -> Self {
        let [columns, rows] = plan.viewport.size().map(|side| 0..side as i32);
        let period = if plan.extras.tile_max.is_some() { plan.tile_size } else { 1 };
        Self { columns, rows, has_padding: false, period }
    }

    /// The viewport, or if padding is copied, an allocation of `size` around it.
    pub(super) fn new(plan: &Plan, size: [u64; 2]) -> Result<Self, Error> {
        if !plan.copy_padding || size == plan.viewport.size().map(u64::from) {
            return Ok(Self::viewport(plan));
        }
        let longest = size[0].max(size[1]);
        Gpu::check_limit(
            "copying the padding",
            "longest side",
            longest,
            MAX_DISPATCH_PIXELS.into(),
        )?;
        let span = |origin: u32, side: u64| -(origin as i32)..side as i32 - origin as i32;
        Ok(Self {
            columns: span(plan.viewport.x, size[0]),
            rows: span(plan.viewport.y, size[1]),
            has_padding: true,
            ..Self::viewport(plan)
        })
    }
}

/// The rows that a dispatch writes, and those that it reads.
#[derive(Clone, Debug)]
pub(super) struct Band {
    pub rows: Range<i32>,
    /// Those of `rows` that are not padding, or the closest row that is not.
    pub image_rows: Range<i32>,
    pub depth_rows: Range<i32>,
    pub motion_rows: Range<i32>,
    pub tile_rows: Range<i32>,
    /// The depth rows that it adds to the cover.
    pub cover_rows: Range<i32>,
}

impl Band {
    fn new(plan: &Plan, rows: Range<i32>) -> Self {
        let inside = |row: i32| row.clamp(0, plan.viewport.height as i32 - 1) as u32;
        let [first, last] = [rows.start, rows.end - 1].map(inside);
        let around = |margin: u32| {
            let last = (plan.depth_pixel(1, last) + margin).min(plan.depth_viewport.height - 1);
            [plan.depth_pixel(1, first).saturating_sub(margin), last]
        };
        let span = |[first, last]: [u32; 2]| first as i32..last as i32 + 1;
        // The mask looks a sample beyond the source, and jitter may add a row at the image's edge.
        let more = if plan.rebuilds_history() { 2 } else { 0 };
        let sources = span(around(plan.search.reach() + more).map(|row| plan.motion_pixel(1, row)));
        let is_all_padding = rows.end <= 0 || rows.start >= plan.viewport.height as i32;
        Self {
            image_rows: span([first, last]),
            depth_rows: span(around(plan.search.halo() + more)),
            motion_rows: if is_all_padding {
                rows.clone()
            } else {
                sources.start.min(rows.start)..sources.end.max(rows.end)
            },
            tile_rows: span([first, last].map(|row| row / plan.tile_size)),
            cover_rows: if is_all_padding { 0..0 } else { span(around(1)) },
            rows,
        }
    }

    /// The rows of an image that the band binds, but for the history's.
    pub(super) fn rows_of(&self, slot: Slot) -> &Range<i32> {
        match slot {
            Slot::Depth => &self.depth_rows,
            Slot::Motion => &self.motion_rows,
            Slot::Out => &self.rows,
            Slot::OutTileMax => &self.tile_rows,
            _ => &self.image_rows,
        }
    }
}

/// Bands that cover `area`, of at most so many pixels. Their halo depends on the ratio of the
/// resolutions, so `demands` is asked about each.
pub(super) fn split(
    plan: &Plan,
    area: &Area,
    max_pixels: u32,
    demands: impl Fn(&Band) -> Vec<Demand>,
) -> Result<Vec<Band>, Error> {
    let first = area.rows.start - area.rows.start.rem_euclid(area.period as i32);
    let bands = |height: u32| {
        let rows =
            move |top: i32| top.max(area.rows.start)..(top + height as i32).min(area.rows.end);
        (first..area.rows.end).step_by(height as usize).map(move |top| Band::new(plan, rows(top)))
    };
    let size = [area.columns.len() as u32, area.rows.end.abs_diff(first)];
    let most_rows = (max_pixels / size[0]).max(area.period);
    let [_, height] = Planner::new(size).period([1, area.period]).whole_rows().step(|extent| {
        let own = Demand::new("a band", "number of rows", extent.area[1].into(), most_rows.into());
        [own].into_iter().chain(bands(extent.area[1]).flat_map(|band| demands(&band)))
    })?;
    Ok(bands(height).collect())
}

/// Motion can lead to any row of the mask's history. Where that exceeds a binding, each band is
/// dispatched once for each of these parts, and writes the mask where its motion leads into it.
pub(super) fn history_parts(
    plan: &Plan,
    demand: impl Fn(u32) -> Option<Demand>,
) -> Result<Vec<Range<i32>>, Error> {
    let planner = Planner::new(plan.previous_viewport.size()).whole_rows();
    let parts =
        planner.regions(|extent| plan.extras.disocclusion.and_then(|_| demand(extent.area[1])))?;
    Ok(parts.iter().map(|part| part.area.y as i32..part.area.rows().end as i32).collect())
}
