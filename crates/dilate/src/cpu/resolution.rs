//! Motion at display resolution over depth at render resolution.

use fearless_simd::{Level, dispatch};

use super::extras::Choice;
use super::gather::Inputs;
use super::offset::{OWN, follow, unpack};
use crate::plan::Search;
use crate::{Motion, Plane};

/// Gathers where motion has a higher resolution than depth.
pub(super) struct Upscaler<'a, M> {
    inputs: Inputs<'a, M>,
    depth_columns: Vec<u32>,
    /// For the current depth row: the lowest bar in each column of three, and one more each side.
    lowest_bars: Vec<f32>,
    on_silhouette: Vec<bool>,
}

impl<'a, M: Motion> Upscaler<'a, M> {
    pub(super) fn new(inputs: Inputs<'a, M>) -> Self {
        let width = inputs.depth.width() as usize;
        Self {
            inputs,
            depth_columns: (0..inputs.motion.width())
                .map(|x| inputs.plan.depth_pixel(0, x))
                .collect(),
            lowest_bars: vec![0.0; width + 2],
            on_silhouette: vec![false; width],
        }
    }

    pub(super) fn start_depth_row(&mut self, y: u32) {
        let Inputs { plan, depth, .. } = self.inputs;
        if plan.search.radius > 0 {
            mark_silhouettes(
                &plan.search,
                depth,
                y,
                &mut self.lowest_bars,
                &mut self.on_silhouette,
            );
        }
    }

    /// Writes row `y` from the offsets of the depth row under it.
    pub(super) fn gather(&self, y: u32, offsets: &[u32], out: &mut [M], choices: &mut [Choice]) {
        let Inputs { plan, depth, .. } = self.inputs;
        let depth_y = plan.depth_pixel(1, y);
        let motion_pixel = |[x, y]: [u32; 2]| [plan.motion_pixel(0, x), plan.motion_pixel(1, y)];
        out.copy_from_slice(self.inputs.motion.row(y));
        let columns = (0..).zip(&self.depth_columns);
        for ((x, &depth_x), (out, choice)) in columns.zip(out.iter_mut().zip(choices)) {
            let (pixel, own, offset) = ([x, y], [depth_x, depth_y], offsets[depth_x as usize]);
            *choice = Choice { sample: own, source: pixel };
            if offset == OWN && !self.on_silhouette[depth_x as usize] {
                continue;
            }
            let mut sample = follow(own, unpack(offset), depth.size());
            let mut source = motion_pixel(sample);
            if self.inputs.is_spoilt(self.inputs.motion_at(source), pixel, source) {
                sample = self.inputs.choose_again(own);
                source = if sample == own { pixel } else { motion_pixel(sample) };
            }
            (*out, *choice) = (self.inputs.motion_at(source), Choice { sample, source });
        }
    }
}

/// Marks the depth samples of row `y` that are in front of one of their eight neighbours. The
/// display pixels that such a sample covers may belong to either surface.
fn mark_silhouettes(
    search: &Search,
    depth: Plane<'_, f32>,
    y: u32,
    lowest_bars: &mut [f32],
    marks: &mut [bool],
) {
    let (scale, width) = (search.scale, marks.len());
    let lower = |a: f32, b: f32| if a < b { a } else { b };
    dispatch!(Level::new(), _simd => {
        lowest_bars.fill(f32::MAX);
        for row in y.saturating_sub(1)..(y + 2).min(depth.height()) {
            for (lowest, &depth) in lowest_bars[1..=width].iter_mut().zip(depth.row(row)) {
                *lowest = lower(*lowest, scale.bar(scale.nearness(depth), scale.step));
            }
        }
        let around = lowest_bars.array_windows();
        for ((mark, &depth), &[a, b, c]) in marks.iter_mut().zip(depth.row(y)).zip(around) {
            *mark = scale.nearness(depth) > lower(lower(a, b), c);
        }
    });
}
