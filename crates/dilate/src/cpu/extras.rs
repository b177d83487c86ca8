//! The optional outputs: dilated depth, source offset, disocclusion and each tile's greatest
//! velocity.

use super::gather::Inputs;
use super::mask::History;
use crate::extras::Optional;
use crate::plan::Plan;
use crate::{Motion, Plane};

/// Motion is not real from this many pixels on, and a component below the least counts as zero.
/// Between them no square overflows or is subnormal, so every device finds the same maximum.
const LEAST_SPEED_PX: f32 = 1.0 / GREATEST_SPEED_PX;
const GREATEST_SPEED_PX: f32 = (1u64 << 32) as f32;

/// A pixel's source, as a depth sample and as a pixel of the motion image.
#[derive(Clone, Copy, Default)]
pub(super) struct Choice {
    pub sample: [u32; 2],
    pub source: [u32; 2],
}

impl Choice {
    #[inline]
    pub(super) fn depth(&self, depth: Plane<'_, f32>) -> f32 {
        depth.row(self.sample[1])[self.sample[0] as usize]
    }
}

/// Writes row `y` of the image, which is `row` of the band that `extras` holds.
pub(super) fn write_row<M: Motion>(
    inputs: &Inputs<'_, M>,
    history: Option<&History<'_>>,
    [y, row]: [u32; 2],
    choices: &[Choice],
    motion: &[M],
    extras: &mut Optional<'_>,
) {
    let Inputs { plan, depth, .. } = *inputs;
    if let Some(out) = &mut extras.depth {
        out.row_mut(row)
            .iter_mut()
            .zip(choices)
            .for_each(|(out, choice)| *out = choice.depth(depth));
    }
    if let Some(out) = &mut extras.offset {
        for (x, (out, choice)) in (0..).zip(out.row_mut(row).iter_mut().zip(choices)) {
            let [source_x, source_y] = choice.source.map(|coordinate| coordinate as i32);
            *out = [(source_x - x) as i16, (source_y - y as i32) as i16];
        }
    }
    if let Some((history, mask)) = history.zip(extras.mask.as_mut()) {
        let pixels = (0..).zip(choices.iter().zip(motion));
        for (mask, (x, (choice, &motion))) in mask.row_mut(row).iter_mut().zip(pixels) {
            let has_history = in_pixels(plan, motion).is_some_and(|motion_px| {
                history.shows(inputs, [[x, y], choice.sample], motion, motion_px)
            });
            *mask = f32::from(!has_history);
        }
    }
    if let Some(out) = &mut extras.tile_max {
        let tiles = out.row_mut(row / plan.tile_size);
        if row.is_multiple_of(plan.tile_size) {
            tiles.fill([0.0; 2]);
        }
        for (fastest, motion) in tiles.iter_mut().zip(motion.chunks(plan.tile_size as usize)) {
            let velocities = motion.iter().filter_map(|&motion| in_pixels(plan, motion));
            let [_, x, y] = velocities.map(rank).fold(rank(*fastest), Ord::max);
            *fastest = [x, y].map(f32::from_bits);
        }
    }
}

/// Orders velocities by speed and then by their bits, so that the order of visiting plays no part.
#[inline]
fn rank([x, y]: [f32; 2]) -> [u32; 3] {
    [x * x + y * y, x, y].map(f32::to_bits)
}

/// Motion in pixels towards the previous frame, if it is real.
#[inline]
fn in_pixels<M: Motion>(plan: &Plan, motion: M) -> Option<[f32; 2]> {
    let [x, y] = motion.decode();
    let scaled = [x * plan.to_pixels[0], y * plan.to_pixels[1]];
    let is_real = motion.is_known() && scaled.iter().all(|value| value.abs() < GREATEST_SPEED_PX);
    is_real.then(|| scaled.map(|value| if value.abs() < LEAST_SPEED_PX { 0.0 } else { value }))
}
