//! The Bayer stages of the edge-aware demosaic. A cell is `RG/GB`.

use fearless_simd::{dispatch, prelude::*};

use super::{
    BACK, FIRST_GATE, FRONT, LEVEL, Stages, apply_guide, direction_weights, dot, interpolate, trust,
};
use crate::cpu::cells::{Cells, Lanes, MOSAIC, Window, unroll};
use crate::cpu::tile::{Rgb, Tile};
use crate::noise::Variance;
use crate::tables::{BAYER_GREEN, BAYER_GUIDE};

/// The reach of 7 (4 for the direction weights, then three 3×3 passes), in whole cells.
pub(super) const HALO: usize = 8;

pub(super) fn run(tile: &Tile<'_>, scratch: &mut Vec<f32>, out: &mut Rgb<'_>) {
    dispatch!(tile.level, simd => {
        interpolate::<_, 2>(Cells::load(simd, tile, HALO, scratch), &Bayer, tile, out);
    });
}

struct Bayer;

impl Stages for Bayer {
    #[inline(always)]
    fn guide<S: Simd>(&self, w: Window<'_, S>) -> Lanes<S> {
        if w.site[0] == w.site[1] { apply_guide(w, &BAYER_GUIDE) } else { w.here(MOSAIC) }
    }

    /// Only green is filtered: the first chroma pass replaces the colours that were not measured.
    #[inline(always)]
    fn filter<S: Simd>(&self, w: Window<'_, S>, level: Lanes<S>) -> [Lanes<S>; 3] {
        let sample = w.here(MOSAIC);
        if w.site[0] != w.site[1] {
            return [sample; 3];
        }
        let [a, b, c, d] = BAYER_GREEN[3][3];
        let mut greens = [sample * a, sample * b, sample * c, sample * d];
        add_taps::<S, 7>(w, 0, &mut greens);
        add_taps::<S, 7>(w, 1, &mut greens);
        add_taps::<S, 7>(w, 2, &mut greens);
        add_taps::<S, 3>(w, 3, &mut greens);
        [sample, dot::<S>(greens, direction_weights(w, level)), sample]
    }

    #[inline(always)]
    fn first_chroma<S: Simd>(&self, w: Window<'_, S>) -> [Lanes<S>; 2] {
        let (in_row, other) = if w.site[0] == w.site[1] {
            let (falling, rising) = (gated_pair(w, [1, 1]), gated_pair(w, [-1, 1]));
            (w.here(FRONT), (falling.0 + rising.0) / (falling.1 + rising.1))
        } else {
            let (across, down) = (gated_pair(w, [1, 0]), gated_pair(w, [0, 1]));
            (across.0 / across.1, down.0 / down.1)
        };
        if w.site[1] == 0 { [in_row, other] } else { [other, in_row] }
    }

    #[inline(always)]
    fn assemble<S: Simd>(
        &self,
        w: Window<'_, S>,
        [red, blue]: [Lanes<S>; 2],
        _: &Variance,
    ) -> [Lanes<S>; 3] {
        let (sample, green) = (w.here(MOSAIC), w.here(BACK + 1));
        match w.site {
            [0, 0] => [sample, green, green + blue],
            [1, 1] => [green + red, green, sample],
            _ => [green + red, green, green + blue],
        }
    }
}

/// Adds the first `N` taps of a row. A half turn leaves the filters as they are, so each tap also
/// serves the opposite sample.
#[inline(always)]
fn add_taps<S: Simd, const N: usize>(w: Window<'_, S>, row: usize, sums: &mut [Lanes<S>; 4]) {
    unroll!([0, 1, 2, 3, 4, 5, 6], |column| {
        if column < N {
            let (x, y) = (column as i32 - 3, row as i32 - 3);
            let pair = w.at(MOSAIC, [x, y]) + w.at(MOSAIC, [-x, -y]);
            for (d, sum) in sums.iter_mut().enumerate() {
                *sum = pair.mul_add(BAYER_GREEN[row][column][d], *sum);
            }
        }
    });
}

/// The gated sum of the differences measured on either side, and the sum of the gates.
#[inline(always)]
fn gated_pair<S: Simd>(w: Window<'_, S>, [x, y]: [i32; 2]) -> (Lanes<S>, Lanes<S>) {
    let width = w.here(LEVEL) * FIRST_GATE;
    let (before, after) =
        (trust(w, FRONT + 1, [-x, -y], width), trust(w, FRONT + 1, [x, y], width));
    (w.at(FRONT, [-x, -y]).mul_add(before, w.at(FRONT, [x, y]) * after), before + after)
}
