//! From pixels to quantised coefficients. Each vector lane holds a block of its own, so that both
//! passes of the DCT and the zigzag order need no shuffles.

use std::f32::consts::{FRAC_1_SQRT_2, PI, SQRT_2};

use super::tables::ZIGZAG;

/// Blocks that are transformed together.
pub(super) const LANES: usize = 16;
/// Baseline JPEG has 10 bits for the magnitude of an AC coefficient.
const MAX_COEFFICIENT: f32 = 1023.0;
/// Adding 1.5 * 2^23 rounds a small float, and leaves the integer in the low bits.
const ROUNDER: f32 = 12_582_912.0;

/// A value for each of a block's 64 places, in each lane.
pub(super) type Blocks<T> = [[T; LANES]; 64];

/// One component of [`LANES`] blocks, ready to be coded.
pub(super) struct Quantised {
    pub(super) dc: [i32; LANES],
    /// In zigzag order: the bits that JPEG appends for a value, above 4 bits that count them.
    pub(super) values: Blocks<u32>,
    /// A bit for each AC coefficient that is not zero: the first 32 places, and the others.
    pub(super) nonzero: [[u32; LANES]; 2],
}

/// What a coefficient of [`dct`] is multiplied by, in zigzag order.
pub(super) fn gains(steps: &[u8; 64]) -> [f32; 64] {
    let scale = |k: usize| if k == 0 { 1.0 } else { SQRT_2 * (k as f32 * PI / 16.0).cos() };
    std::array::from_fn(|k| {
        1.0 / (8.0 * scale(ZIGZAG[k] / 8) * scale(ZIGZAG[k] % 8) * f32::from(steps[k]))
    })
}

/// One component of pixels whose low three bytes are red, green and blue.
#[inline(always)]
pub(super) fn transform(
    pixels: &Blocks<u32>,
    [red, green, blue, offset]: [f32; 4],
    gains: &[f32; 64],
    scratch: &mut [Blocks<f32>; 2],
    out: &mut Quantised,
) {
    let [samples, halfway] = scratch;
    for (sample, &pixel) in samples.as_flattened_mut().iter_mut().zip(pixels.as_flattened()) {
        let byte = |shift: u32| (pixel >> shift & 0xFF) as i32 as f32;
        *sample = red * byte(0) + green * byte(8) + blue * byte(16) + offset;
    }
    dct_and_transpose(samples, halfway);
    dct_and_transpose(halfway, samples);

    for (dc, coefficient) in out.dc.iter_mut().zip(&samples[0]) {
        *dc = (coefficient * gains[0] + ROUNDER).to_bits() as i32 - ROUNDER.to_bits() as i32;
    }
    for half in 0..2 {
        let mut nonzero = [0; LANES];
        for k in (32 * half).max(1)..32 * (half + 1) {
            let (coefficients, gain, bit) = (samples[ZIGZAG[k]], gains[k], 1u32 << (k % 32));
            let mut values = [0; LANES];
            for lane in 0..LANES {
                let scaled = coefficients[lane] * gain;
                let magnitude =
                    if scaled.abs() < MAX_COEFFICIENT { scaled.abs() } else { MAX_COEFFICIENT };
                let rounded = magnitude + ROUNDER;
                let level = rounded.to_bits() & 0xFFF;
                // A float's exponent counts the bits of the integer that it holds.
                let size = ((rounded - ROUNDER).to_bits() >> 23).wrapping_sub(126) & 15;
                let complement = if scaled < 0.0 { (1 << size) - 1 } else { 0 };
                values[lane] = (level ^ complement) << 4 | size;
                nonzero[lane] |= if level == 0 { 0 } else { bit };
            }
            out.values[k] = values;
        }
        out.nonzero[half] = nonzero;
    }
}

#[inline(always)]
fn dct_and_transpose(from: &Blocks<f32>, to: &mut Blocks<f32>) {
    for (row, from) in from.as_chunks::<8>().0.iter().enumerate() {
        let mut result = [[0.0; LANES]; 8];
        for lane in 0..LANES {
            let at = |k: usize| from[k][lane];
            let frequencies = dct([at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7)]);
            for k in 0..8 {
                result[k][lane] = frequencies[k];
            }
        }
        for k in 0..8 {
            to[8 * k + row] = result[k];
        }
    }
}

/// The scaled DCT of Arai, Agui and Nakajima (1988). [`gains`] undoes the scale.
#[inline(always)]
fn dct(x: [f32; 8]) -> [f32; 8] {
    /// cos(6π/16), and its difference from and sum with cos(2π/16).
    const ROTATION: [f32; 3] = [0.382_683_43, 0.541_196_1, 1.306_563];
    let sums = [x[0] + x[7], x[1] + x[6], x[2] + x[5], x[3] + x[4]];
    let differences = [x[0] - x[7], x[1] - x[6], x[2] - x[5], x[3] - x[4]];

    let (outer, inner, outer_gap) = (sums[0] + sums[3], sums[1] + sums[2], sums[0] - sums[3]);
    let even = (sums[1] - sums[2] + outer_gap) * FRAC_1_SQRT_2;

    let (low, high) = (differences[3] + differences[2], differences[1] + differences[0]);
    let shared = (low - high) * ROTATION[0];
    let (low, high) = (low * ROTATION[1] + shared, high * ROTATION[2] + shared);
    let middle = (differences[2] + differences[1]) * FRAC_1_SQRT_2;
    let (plus, minus) = (differences[0] + middle, differences[0] - middle);
    [
        outer + inner,
        plus + high,
        outer_gap + even,
        minus - low,
        outer - inner,
        minus + low,
        outer_gap - even,
        plus - high,
    ]
}
