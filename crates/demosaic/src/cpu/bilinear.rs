//! Bilinear interpolation: each missing colour is the mean of its samples in the 3×3 window.

use fearless_simd::{dispatch, prelude::*};

use super::tile::{Rgb, Tile, Twin};
use crate::cfa::Layout;

/// A whole number of cells and of vectors, for either layout and any vector width.
const RUN: usize = 48;

/// For one row of the pattern: the weight of each of the nine taps in each colour, along a run.
type RowWeights = [[[f32; RUN]; 9]; 3];

static BAYER: [RowWeights; 2] = weights(Layout::Bayer);
static XTRANS: [RowWeights; 6] = weights(Layout::XTrans);

const fn weights<const PERIOD: usize>(layout: Layout) -> [RowWeights; PERIOD] {
    let mut table = [[[[0.0; RUN]; 9]; 3]; PERIOD];
    let mut site = 0;
    while site < PERIOD * RUN {
        let (x, y) = (site % RUN, site / RUN);
        let (mut colours, mut counts, mut tap) = ([0; 9], [0.0; 3], 0);
        while tap < 9 {
            colours[tap] = layout.colour(x + tap % 3 + PERIOD - 1, y + tap / 3 + PERIOD - 1);
            counts[colours[tap]] += 1.0;
            tap += 1;
        }
        while tap > 0 {
            tap -= 1;
            if colours[tap] != colours[4] {
                table[y][colours[tap]][tap][x] = 1.0 / counts[colours[tap]];
            }
        }
        table[y][colours[4]][4][x] = 1.0;
        site += 1;
    }
    table
}

pub(crate) fn twin(layout: Layout) -> Twin {
    let run: fn(&Tile<'_>, &mut Vec<f32>, &mut Rgb<'_>) = match layout {
        Layout::Bayer => |tile, _, out| run(&BAYER, tile, out),
        Layout::XTrans => |tile, _, out| run(&XTRANS, tile, out),
    };
    Twin { halo: 1, tile: [16 * RUN, 48], step: [RUN, 6], run }
}

fn run(weights: &[RowWeights], tile: &Tile<'_>, out: &mut Rgb<'_>) {
    dispatch!(tile.level, simd => interpolate(simd, weights, tile, out));
}

#[inline(always)]
fn interpolate<S: Simd>(simd: S, weights: &[RowWeights], tile: &Tile<'_>, out: &mut Rgb<'_>) {
    let lanes = S::f32s::LEN;
    for (y, weights) in (0..tile.height).zip(weights.iter().cycle()) {
        for x in (0..tile.width).step_by(lanes) {
            let phase = x % RUN;
            let mut sums = [S::f32s::splat(simd, 0.0); 3];
            for dy in 0..3 {
                let row = &tile.samples[(y + dy) * tile.stride + x..][..lanes + 2];
                for dx in 0..3 {
                    let sample = S::f32s::from_slice(simd, &row[dx..dx + lanes]);
                    for (sum, taps) in sums.iter_mut().zip(weights) {
                        let weight = &taps[3 * dy + dx][phase..phase + lanes];
                        *sum = sample.mul_add(S::f32s::from_slice(simd, weight), *sum);
                    }
                }
            }
            for (sum, plane) in sums.iter().zip(&mut out.planes) {
                sum.store_slice(&mut plane[y * out.stride + x..][..lanes]);
            }
        }
    }
}
