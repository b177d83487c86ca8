//! The uniform and the overrides of params.wgsl.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::bands::{Area, Band};
use crate::Rule;
use crate::depth::DepthScale;
use crate::plan::{ExtraSizes, Plan, Search};
use crate::resolution::GridMap;

/// The size of a workgroup's tile.
const TILE: [u32; 2] = [64, 32];

/// The bindings, as the files in `io/` number them.
pub(super) mod slot {
    pub(crate) const PARAMS: u32 = 0;
    pub(crate) const DEPTH: u32 = 1;
    pub(crate) const MOTION: u32 = 2;
    pub(crate) const OUT: u32 = 3;
    pub(crate) const PREVIOUS_DEPTH: u32 = 4;
    pub(crate) const OUT_DEPTH: u32 = 5;
    pub(crate) const OUT_OFFSET: u32 = 6;
    pub(crate) const OUT_DISOCCLUSION: u32 = 7;
    pub(crate) const OUT_TILE_MAX: u32 = 8;
    /// Depth again, for block.wgsl.
    pub(crate) const FOUR_DEPTHS: u32 = 9;
    pub(crate) const EXTRAS: std::ops::RangeInclusive<u32> = PREVIOUS_DEPTH..=OUT_TILE_MAX;

    /// What errors call the image in a slot.
    pub(crate) fn name(slot: u32) -> &'static str {
        match slot {
            DEPTH => "depth",
            MOTION => "motion",
            OUT => "the output",
            PREVIOUS_DEPTH => "the previous depth",
            OUT_DEPTH => "the dilated depth",
            OUT_OFFSET => "the offset output",
            OUT_DISOCCLUSION => "the disocclusion mask",
            _ => "the tile maximum",
        }
    }

    pub(crate) fn is_input(slot: u32) -> bool {
        matches!(slot, DEPTH | MOTION | PREVIOUS_DEPTH)
    }
}

/// Where an image lies in its binding.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Place {
    pub origin: [u32; 2],
    pub stride: u32,
    pub len: u32,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Params {
    scale: DepthScale,
    size: [u32; 2],
    corner: [i32; 2],
    begin: [i32; 2],
    end: [i32; 2],
    depth_size: [u32; 2],
    outside_depth: f32,
    wanted: u32,
    /// By slot, from [`slot::DEPTH`] on.
    places: [Place; 8],
    turn: [[f32; 4]; 3],
    to_depth: GridMap,
    to_motion: GridMap,
    to_previous: GridMap,
    previous_size: [u32; 2],
    previous_rows: [i32; 2],
    to_pixels: [f32; 2],
    from_uv: [f32; 2],
    disocclusion_step: f32,
    tile_shift: u32,
    _at_end: [u32; 2],
}

impl Params {
    pub(super) fn new(plan: &Plan, area: &Area, band: &Band, previous_rows: &Range<i32>) -> Self {
        let ExtraSizes { depth, offset, disocclusion, tile_max, .. } = plan.extras;
        let wanted = [depth, offset, disocclusion, tile_max].into_iter().zip(0..);
        // The tiles of the maximum velocity start at the viewport's corner.
        let tile_start = |first: i32| first - first.rem_euclid(area.period as i32);
        Self {
            turn: plan.sky_turn.unwrap_or_default().0.map(|[u, v, w]| [u, v, w, 0.0]),
            scale: plan.search.scale,
            to_depth: plan.to_depth,
            to_motion: plan.to_motion,
            to_previous: plan.to_previous,
            depth_size: plan.depth_viewport.size(),
            size: plan.viewport.size(),
            previous_size: plan.previous_viewport.size(),
            previous_rows: [previous_rows.start, previous_rows.end],
            corner: [area.columns.start, band.rows.start].map(tile_start),
            begin: [area.columns.start, band.rows.start],
            end: [area.columns.end, band.rows.end],
            to_pixels: plan.to_pixels,
            from_uv: plan.from_uv,
            disocclusion_step: plan.disocclusion_step,
            tile_shift: plan.tile_size.ilog2(),
            wanted: wanted.map(|(size, bit)| u32::from(size.is_some()) << bit).sum(),
            outside_depth: outside_depth(&plan.search),
            ..Self::zeroed()
        }
    }

    pub(super) fn place(&mut self, slot: u32, place: Place) {
        self.places[(slot - slot::DEPTH) as usize] = place;
    }

    pub(super) fn groups(&self) -> [u32; 3] {
        let [x, y] =
            [0, 1].map(|axis| self.end[axis].abs_diff(self.corner[axis]).div_ceil(TILE[axis]));
        [x, y, 1]
    }
}

/// A depth that is never a source, for taps outside the image. The default rule needs a valid one.
fn outside_depth(Search { rule, scale, .. }: &Search) -> f32 {
    match rule {
        Rule::Default if scale.sign > 0.0 => f32::from_bits(scale.valid_first),
        Rule::Default => f32::from_bits(scale.valid_first + scale.valid_count - 1),
        _ => f32::NAN,
    }
}

pub(super) fn overrides(plan: &Plan, area: &Area) -> [(&'static str, f64); 6] {
    let [rule, radius, sky] = plan.search.shader_constants();
    [
        ("DILATE_RULE", rule.into()),
        ("DILATE_RADIUS", radius.into()),
        ("DILATE_SKY", sky.into()),
        ("UPSCALED", plan.upscaled.into()),
        ("SKY_MOTION", plan.sky_turn.is_some().into()),
        ("COPY_PADDING", area.has_padding.into()),
    ]
}

#[cfg(all(test, not(target_family = "wasm")))]
mod tests {
    use twinpass_gpu_core::assert_layout;
    use twinpass_shaders::dilate::FRAGMENT;

    use super::*;

    #[test]
    fn layout_matches_the_shader() {
        type DilateScale = DepthScale;
        assert_layout!(FRAGMENT, Place { origin, stride, len });
        assert_layout!(FRAGMENT, GridMap { shift, ratio });
        assert_layout!(
            FRAGMENT,
            DilateScale {
                sign,
                bias,
                valid_first,
                valid_count,
                step,
                tie,
                sky_level,
                d4r_sky_level
            }
        );
        assert_layout!(
            FRAGMENT,
            Params {
                scale,
                size,
                corner,
                begin,
                end,
                depth_size,
                outside_depth,
                wanted,
                places,
                turn,
                to_depth,
                to_motion,
                to_previous,
                previous_size,
                previous_rows,
                to_pixels,
                from_uv,
                disocclusion_step,
                tile_shift
            }
        );
    }
}
