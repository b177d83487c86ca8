//! The uniform and the overrides of params.wgsl.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use twinpass_shaders::dilate::Stage;

use super::bands::{Area, Band};
use super::grid::Place;
use crate::Rule;
use crate::depth::DepthScale;
use crate::plan::{Plan, Search};
use crate::resolution::GridMap;

/// The size of a workgroup's tile.
const TILE: [u32; 2] = [64, 32];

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
    /// One that the compiler cannot see.
    zero: u32,
    pub places: [Place; 8],
    turn: [[f32; 4]; 3],
    to_depth: GridMap,
    to_motion: GridMap,
    to_previous: GridMap,
    previous_size: [u32; 2],
    history_rows: [i32; 2],
    to_pixels: [f32; 2],
    to_travel: [f32; 2],
    from_uv: [f32; 2],
    disocclusion_step: f32,
    tile_shift: u32,
}

impl Params {
    pub(super) fn new(plan: &Plan, area: &Area, band: &Band, history_rows: &Range<i32>) -> Self {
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
            history_rows: [history_rows.start, history_rows.end],
            corner: [area.columns.start, band.rows.start].map(tile_start),
            begin: [area.columns.start, band.rows.start],
            end: [area.columns.end, band.rows.end],
            to_pixels: plan.to_pixels,
            to_travel: plan.to_travel,
            from_uv: plan.from_uv,
            disocclusion_step: plan.disocclusion_step,
            tile_shift: plan.tile_size.ilog2(),
            outside_depth: outside_depth(&plan.search),
            ..Self::zeroed()
        }
    }

    /// cover.wgsl goes over depth samples.
    pub(super) fn for_cover(self, band: &Band) -> Self {
        let begin = [0, band.cover_rows.start];
        Self { corner: begin, begin, end: [self.depth_size[0] as i32, band.cover_rows.end], ..self }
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

pub(super) fn overrides(stage: Stage, plan: &Plan, area: &Area) -> Vec<(&'static str, f64)> {
    if stage == Stage::Cover {
        return vec![("UPSCALED", plan.upscaled.into())];
    }
    let [rule, radius, sky] = plan.search.shader_constants();
    let mut overrides = vec![
        ("DILATE_RULE", rule.into()),
        ("DILATE_BY_SLOPE", plan.search.by_slope.into()),
        ("DILATE_RADIUS", radius.into()),
        ("DILATE_SKY", sky.into()),
        ("UPSCALED", plan.upscaled.into()),
        ("SKY_MOTION", plan.sky_turn.is_some().into()),
        ("COPY_PADDING", area.has_padding.into()),
    ];
    if matches!(stage, Stage::Block | Stage::Tile) {
        // Elsewhere it saves too little to be worth a second pipeline.
        let pays =
            stage == Stage::Block || plan.search.by_slope && plan.search.is_3x3() && !plan.upscaled;
        overrides.push(("DEPTH_IS_NEARNESS", (pays && plan.search.scale.is_identity()).into()));
    }
    overrides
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
                least_rounding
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
                zero,
                places,
                turn,
                to_depth,
                to_motion,
                to_previous,
                previous_size,
                history_rows,
                to_pixels,
                to_travel,
                from_uv,
                disocclusion_step,
                tile_shift
            }
        );
    }
}
