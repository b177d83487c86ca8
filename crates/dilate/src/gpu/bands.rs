//! Splits the pass into dispatches that fit the device's bindings and its watchdog.
//!
//! Rows and columns count from the viewport's corner, so those of padding can be negative.

use std::ops::Range;

use twinpass_gpu_core::Gpu;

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
        let sources = span(around(plan.search.reach()).map(|row| plan.motion_pixel(1, row)));
        let is_all_padding = rows.end <= 0 || rows.start >= plan.viewport.height as i32;
        Self {
            image_rows: span([first, last]),
            depth_rows: span(around(plan.search.halo())),
            motion_rows: if is_all_padding {
                rows.clone()
            } else {
                sources.start.min(rows.start)..sources.end.max(rows.end)
            },
            tile_rows: span([first, last].map(|row| row / plan.tile_size)),
            rows,
        }
    }
}

/// The most rows of each kind that one dispatch may have.
#[derive(Clone, Copy, Debug)]
pub(super) struct Capacity {
    pub pixels: u32,
    pub rows: u32,
    pub depth_rows: u32,
    pub motion_rows: u32,
    pub tile_rows: u32,
}

impl Capacity {
    pub(super) const UNBOUND: Self = Self {
        pixels: MAX_DISPATCH_PIXELS,
        rows: u32::MAX,
        depth_rows: u32::MAX,
        motion_rows: u32::MAX,
        tile_rows: u32::MAX,
    };

    fn check(&self, band: &Band) -> Result<(), twinpass_gpu_core::Error> {
        [
            (&band.rows, self.rows),
            (&band.depth_rows, self.depth_rows),
            (&band.motion_rows, self.motion_rows),
            (&band.tile_rows, self.tile_rows),
        ]
        .into_iter()
        .try_for_each(|(rows, allowed)| check_rows(rows.len() as u64, allowed))
    }
}

fn check_rows(needed: u64, allowed: u32) -> Result<(), twinpass_gpu_core::Error> {
    Gpu::check_limit("a band with its halo", "number of rows in one buffer", needed, allowed.into())
}

/// Bands that cover `area`. Their halo depends on the ratio of the resolutions, so the height is
/// halved until all of them fit.
pub(super) fn split(plan: &Plan, area: &Area, capacity: Capacity) -> Result<Vec<Band>, Error> {
    let first = area.rows.start - area.rows.start.rem_euclid(area.period as i32);
    let mut height = area.rows.end.abs_diff(first).min(capacity.pixels / area.columns.len() as u32);
    loop {
        height = height.max(1).next_multiple_of(area.period);
        let rows = |top: i32| top.max(area.rows.start)..(top + height as i32).min(area.rows.end);
        let tops = (first..area.rows.end).step_by(height as usize);
        let bands: Vec<_> = tops.map(|top| Band::new(plan, rows(top))).collect();
        match bands.iter().try_for_each(|band| capacity.check(band)) {
            Err(_) if height > area.period => height /= 2,
            checked => return Ok(checked.map(|()| bands)?),
        }
    }
}

/// Motion can lead to any row of the previous depth. Where that exceeds a binding, each band is
/// dispatched once for each of these parts, and writes the mask where its motion leads into it.
pub(super) fn previous_parts(plan: &Plan, capacity: u32) -> Result<Vec<Range<i32>>, Error> {
    let parts = twinpass_gpu_core::bands(plan.previous_viewport.height, capacity, 0, 1)?;
    Ok(parts.iter().map(|part| part.rows.start as i32..part.rows.end as i32).collect())
}
