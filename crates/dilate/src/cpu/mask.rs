//! Whether a pixel was visible in the previous frame.

use super::cover::Cover;
use super::gather::Inputs;
use super::offset::{follow, square};
use crate::travel::{CELL, in_cells, travel};
use crate::{Motion, Plane};

/// A surface is taken to have grown eightfold at most since the previous frame. A sample then
/// spanned this much of a cell.
const LEAST_SPAN: i32 = CELL / 8;

/// What was seen in the previous frame.
pub(super) enum History<'a> {
    /// The caller's depth of it.
    Given(Plane<'a, f32>),
    Rebuilt(Cover),
}

impl History<'_> {
    /// `motion` is the pixel's dilated motion, also as `motion_px`, and `sample` is its source.
    #[inline]
    pub(super) fn shows<M: Motion>(
        &self,
        inputs: &Inputs<'_, M>,
        [pixel, sample]: [[u32; 2]; 2],
        motion: M,
        motion_px: [f32; 2],
    ) -> bool {
        let Inputs { plan, depth, .. } = *inputs;
        let (size, scale) = (plan.viewport.size(), &plan.search.scale);
        let before = [0, 1].map(|axis| pixel[axis] as f32 + motion_px[axis].round_ties_even());
        if (0..2).any(|axis| before[axis] < 0.0 || before[axis] >= size[axis] as f32) {
            return false;
        }
        let bar = scale.bar(inputs.nearness_at(sample), plan.disocclusion_step);
        match self {
            Self::Given(previous) => {
                let [x, y] = [0, 1]
                    .map(|axis| plan.to_previous.apply(axis, before[axis] as u32, previous.size()));
                scale.nearness(previous.row(y)[x as usize]) <= bar
            }
            Self::Rebuilt(cover) => {
                let own = [0, 1].map(|axis| plan.depth_pixel(axis, pixel[axis]));
                let cell = follow(own, travel(motion, plan.to_travel).map(in_cells), depth.size());
                let cover = cover.nearness(cell);
                cover <= bar || !is_another_surface(inputs, sample, cover)
            }
        }
    }
}

/// Whether a cell's cover is nearer than any sample of the same surface that can have landed there.
/// Those are as many samples away as a cell spanned, and each is nearer by at most the local slope.
fn is_another_surface<M: Motion>(inputs: &Inputs<'_, M>, sample: [u32; 2], cover: f32) -> bool {
    let (own, [x, y]) = (inputs.nearness_at(sample), sample);
    let around = square(1).map(|tap| inputs.nearness_at(follow(sample, tap, inputs.depth.size())));
    let slope = (around.fold(own, f32::max) - own) + inputs.plan.search.scale.rounding(own);
    let [here, right, below] = [sample, [x + 1, y], [x, y + 1]].map(|at| inputs.travel_at(at));
    let span = (CELL + (right[0] - here[0]).min(below[1] - here[1])).clamp(LEAST_SPAN, CELL);
    (cover - own) * span as f32 > slope * CELL as f32
}
