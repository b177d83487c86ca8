//! FlashRaw's edge-aware demosaic: the stages that Bayer and X-Trans share.
//!
//! A first green (the guide) shows which of four directions the picture is calm in, and that blends
//! four fitted filters. Two gated 3×3 passes then clean the colour differences, and on a noisy frame
//! a third smooths the result. Every threshold is a multiple of the local level or of the noise.

mod bayer;
mod xtrans;

use fearless_simd::prelude::*;

use super::cells::{Cells, LEVEL_FLOOR, Lanes, MOSAIC, ROW, Window, for_neighbours, unroll};
use super::tile::{Rgb, Tile, Twin};
use crate::cfa::Layout;
use crate::noise::Variance;

/// Changes whose energy is under this many squared levels favour no direction.
const ENERGY_FLOOR: f32 = 0.008;
/// The difference in green, in levels, that halves a neighbour's weight in each chroma pass.
const FIRST_GATE: f32 = 0.2;
const SECOND_GATE: f32 = 0.08;
/// The same for the smoothing, in standard deviations of the noise.
const NOISE_GATE: f32 = 3.5;
/// The noise, in levels, at which the smoothing is half applied.
const HALF_SMOOTHING: f32 = 0.02;

const GUIDE: usize = 1;
const LEVEL: usize = 2;
/// Two sets of three planes, which the 3×3 passes read and write in turn. They hold red minus
/// green, green and blue minus green until the second chroma pass makes them RGB.
const FRONT: usize = 3;
const BACK: usize = 6;
const PLANES: usize = 9;

/// The stages that differ between the layouts.
trait Stages {
    fn guide<S: Simd>(&self, w: Window<'_, S>) -> Lanes<S>;
    /// The colours from the directional filters.
    fn filter<S: Simd>(&self, w: Window<'_, S>, level: Lanes<S>) -> [Lanes<S>; 3];
    /// New colour differences from those in [`FRONT`].
    fn first_chroma<S: Simd>(&self, w: Window<'_, S>) -> [Lanes<S>; 2];
    /// RGB from the green in [`BACK`] and the final colour differences.
    fn assemble<S: Simd>(
        &self,
        w: Window<'_, S>,
        chroma: [Lanes<S>; 2],
        noise: &Variance,
    ) -> [Lanes<S>; 3];
}

pub(crate) fn twin(layout: Layout) -> Twin {
    let step = [layout.period(); 2];
    match layout {
        Layout::Bayer => {
            Twin { halo: bayer::HALO, tile: [ROW - 2 * bayer::HALO, 48], step, run: bayer::run }
        }
        Layout::XTrans => {
            Twin { halo: xtrans::HALO, tile: [ROW - 2 * xtrans::HALO, 48], step, run: xtrans::run }
        }
    }
}

#[inline(always)]
#[rustfmt::skip]
fn interpolate<S: Simd, const CELL: usize>(
    mut cells: Cells<'_, S, CELL, PLANES>,
    stages: &impl Stages,
    tile: &Tile<'_>,
    out: &mut Rgb<'_>,
) {
    let noise = &tile.noise;
    let extra = usize::from(!noise.is_zero());
    cells.pass(GUIDE, 4 + extra, #[inline(always)] |w| [stages.guide(w)]);
    cells.pass(LEVEL, 2 + extra, #[inline(always)] |w| {
        let level = w.level();
        let [red, green, blue] = stages.filter(w, level);
        // Filters ring into black, where gates as narrow as the level would sort rounding errors.
        [level.max(green.abs()), red - green, green, blue - green]
    });
    cells.pass(BACK, 1 + extra, #[inline(always)] |w| {
        let [red, blue] = stages.first_chroma(w);
        [red, w.here(FRONT + 1), blue]
    });
    cells.pass(FRONT, extra, #[inline(always)] |w| {
        let [red, _, blue] = gated_mean(w, BACK, w.here(LEVEL) * SECOND_GATE);
        stages.assemble(w, [red, blue], noise)
    });
    if !noise.is_zero() {
        cells.pass(BACK, 0, #[inline(always)] |w| smooth(w, noise));
    }
    cells.store(if noise.is_zero() { FRONT } else { BACK }, out);
}

#[inline(always)]
fn apply_guide<S: Simd>(w: Window<'_, S>, taps: &[[f32; 5]; 5]) -> Lanes<S> {
    // A sum per column, so that the multiplications do not wait for each other.
    let mut sums = [w.splat(0.0); 5];
    for (y, row) in taps.iter().enumerate() {
        unroll!([0, 1, 2, 3, 4], |x| {
            sums[x] = w.at(MOSAIC, [x as i32 - 2, y as i32 - 2]).mul_add(row[x], sums[x]);
        });
    }
    (sums[0] + sums[1]) + (sums[2] + sums[3]) + sums[4]
}

/// The guide's squared changes along a direction, over the 3×3 window.
#[inline(always)]
fn energy<S: Simd>(w: Window<'_, S>, [u, v]: [i32; 2], level: Lanes<S>) -> Lanes<S> {
    let mut sum = w.splat(0.0);
    for_neighbours!(|[x, y]| {
        let change = w.at(GUIDE, [x + u, y + v]) - w.at(GUIDE, [x - u, y - v]);
        sum = change.mul_add(change, sum);
    });
    sum.mul_add(1.0 / (u * u + v * v) as f32, level * level * ENERGY_FLOOR)
}

/// The shares of the directions `-`, `|`, `\` and `/`.
#[inline(always)]
fn direction_weights<S: Simd>(w: Window<'_, S>, level: Lanes<S>) -> [Lanes<S>; 4] {
    let mut weights = [
        energy(w, [1, 0], level),
        energy(w, [0, 1], level),
        energy(w, [1, 1], level),
        energy(w, [-1, 1], level),
    ];
    // Relative to the least energy, so that the squares stay in range at any exposure.
    let least = weights[0].min(weights[1]).min(weights[2].min(weights[3]));
    for weight in &mut weights {
        let calm = least / *weight;
        *weight = calm * calm;
    }
    let scale = w.splat(1.0) / ((weights[0] + weights[1]) + (weights[2] + weights[3]));
    [weights[0] * scale, weights[1] * scale, weights[2] * scale, weights[3] * scale]
}

#[inline(always)]
fn dot<S: Simd>(a: [Lanes<S>; 4], b: [Lanes<S>; 4]) -> Lanes<S> {
    a[0].mul_add(b[0], a[1] * b[1]) + a[2].mul_add(b[2], a[3] * b[3])
}

/// A neighbour's weight: inversely as the squared width plus its squared difference in green.
#[inline(always)]
fn trust<S: Simd>(w: Window<'_, S>, green: usize, offset: [i32; 2], width: Lanes<S>) -> Lanes<S> {
    let difference = w.at(green, offset) - w.here(green);
    w.splat(1.0) / difference.mul_add(difference, width * width)
}

/// The 3×3 mean of three planes, gated by the middle one.
#[inline(always)]
fn gated_mean<S: Simd>(w: Window<'_, S>, first: usize, width: Lanes<S>) -> [Lanes<S>; 3] {
    let (mut sums, mut total) = ([w.splat(0.0); 3], w.splat(0.0));
    for_neighbours!(|offset| {
        let weight = trust(w, first + 1, offset, width);
        for (c, sum) in sums.iter_mut().enumerate() {
            *sum = w.at(first + c, offset).mul_add(weight, *sum);
        }
        total += weight;
    });
    let scale = w.splat(1.0) / total;
    [sums[0] * scale, sums[1] * scale, sums[2] * scale]
}

/// The noise's standard deviation, and how much of the smoothing it calls for.
#[inline(always)]
fn smoothing<S: Simd>(w: Window<'_, S>, noise: &Variance) -> (Lanes<S>, Lanes<S>) {
    let level = w.here(LEVEL);
    let deviation = level.mul_add(noise.shot[1], noise.read[1]).sqrt();
    (deviation, deviation / level.mul_add(HALF_SMOOTHING, deviation))
}

#[inline(always)]
fn smooth<S: Simd>(w: Window<'_, S>, noise: &Variance) -> [Lanes<S>; 3] {
    let (deviation, strength) = smoothing(w, noise);
    let mut rgb = gated_mean(w, FRONT, deviation.mul_add(NOISE_GATE, LEVEL_FLOOR));
    for (c, value) in rgb.iter_mut().enumerate() {
        *value = (*value - w.here(FRONT + c)).mul_add(strength, w.here(FRONT + c));
    }
    rgb
}
