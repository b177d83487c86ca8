//! Motion at display resolution over depth at render resolution.

use fearless_simd::{Level, dispatch};

use super::extras::Choice;
use super::gather::Inputs;
use super::offset::{OWN, follow, square, unpack};
use super::scan::score_taps;
use crate::depth::INVALID;
use crate::plan::Search;
use crate::{Motion, Plane};

/// How far from a sample the scores of its neighbours read.
const MARGIN: usize = 2;

/// Gathers where motion has a higher resolution than depth.
pub(super) struct Upscaler<'a, M> {
    inputs: Inputs<'a, M>,
    depth_columns: Vec<u32>,
    /// Scratch for `mark_silhouettes`.
    rows: Vec<f32>,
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
            rows: vec![0.0; (2 * MARGIN + 1) * (width + 2 * MARGIN)],
            on_silhouette: vec![false; width],
        }
    }

    pub(super) fn start_depth_row(&mut self, y: u32) {
        let Inputs { plan, depth, .. } = self.inputs;
        if plan.search.radius > 0 {
            mark_silhouettes(&plan.search, depth, y, &mut self.rows, &mut self.on_silhouette);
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
    rows: &mut [f32],
    marks: &mut [bool],
) {
    let (search, width, pitch) = (*search, marks.len(), marks.len() + 2 * MARGIN);
    dispatch!(Level::new(), _simd => {
        for (dy, row) in (-(MARGIN as i32)..).zip(rows.chunks_exact_mut(pitch)) {
            let from = depth.row(follow([0, y], [0, dy], depth.size())[1]);
            for (nearness, &depth) in row[MARGIN..].iter_mut().zip(from) {
                *nearness = search.scale.nearness(depth);
            }
            let (first, last) = (row[MARGIN], row[MARGIN + width - 1]);
            row[..MARGIN].fill(first);
            row[MARGIN + width..].fill(last);
        }
        marks.fill(false);
        let has_row = |dy: i32| y.checked_add_signed(-dy).is_some_and(|y| y < depth.height());
        for [dx, dy] in square(1).filter(|&[dx, dy]| [dx, dy] != [0, 0] && has_row(dy)) {
            // The samples whose neighbour, at minus this tap, is inside the image.
            let columns = usize::from(dx > 0)..width - usize::from(dx < 0);
            let line = |[x, y]: [i32; 2]| {
                let [x, y] = [x - dx, y - dy].map(|at| MARGIN.wrapping_add_signed(at as isize));
                &rows[y * pitch + x..][columns.clone()]
            };
            let (own, [tap, opposite, further]) = (line([0, 0]), score_taps([dx, dy]).map(line));
            for (x, mark) in marks[columns.clone()].iter_mut().enumerate() {
                let score = search.score([own[x], tap[x], opposite[x], further[x]]);
                *mark |= (own[x] != INVALID) & (score > search.least_score(own[x]));
            }
        }
    });
}
