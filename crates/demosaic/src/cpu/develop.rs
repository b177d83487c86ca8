//! Develops a row of balanced camera RGB and encodes it as pixels.

use fearless_simd::{Level, dispatch, prelude::*};
use half::f16;
use half::slice::HalfFloatSliceExt;

use crate::PixelFormat;
use crate::plan::{Finish, MAX_SAMPLE};

/// Least-squares polynomials, highest power first, for the two factors of `1.055 * x^(1/2.4)` where
/// `x = m * 2^e`: in `m - 1.5` for `m` in 1..2, and in `e` from -9 to 0. Each is within 3e-7.
const MANTISSA_POWER: [f32; 7] = [
    -0.002_744_791_8,
    0.005_237_828_5,
    -0.009_625_463,
    0.022_423_36,
    -0.063_956_72,
    0.328_906_27,
    1.184_053_7,
];
const EXPONENT_POWER: [f32; 8] = [
    1.001_840_8e-8,
    5.607_933_5e-7,
    1.569_163e-5,
    2.979_023_8e-4,
    0.004_217_788,
    0.043_978_87,
    0.304_686_78,
    1.055,
];

/// Develops `rgb` in place and writes it to `pixels`. The rows of `rgb` and `gains` must be padded
/// to a multiple of 16.
pub(crate) fn develop_row(
    level: Level,
    finish: &Finish,
    gains: Option<&[Vec<f32>; 4]>,
    rgb: &mut [&mut [f32]; 3],
    format: PixelFormat,
    has_alpha: bool,
    pixels: &mut [u8],
) {
    dispatch!(level, simd => {
        if finish.develop {
            colour(simd, finish, gains, rgb);
            if finish.curve && format.is_integer() {
                for row in rgb.iter_mut() {
                    srgb_curve(simd, row);
                }
            }
        }
        if has_alpha { encode::<4>(rgb, format, pixels) } else { encode::<3>(rgb, format, pixels) }
    });
}

#[inline(always)]
fn colour<S: Simd>(
    simd: S,
    finish: &Finish,
    gains: Option<&[Vec<f32>; 4]>,
    rows: &mut [&mut [f32]; 3],
) {
    let lanes = S::f32s::LEN;
    let zero = S::f32s::splat(simd, 0.0);
    let matrix = finish.matrix;
    for x in (0..rows[0].len()).step_by(lanes) {
        let mut rgb = [zero; 3];
        for c in 0..3 {
            rgb[c] = S::f32s::from_slice(simd, &rows[c][x..x + lanes]);
            if let Some(gains) = gains {
                rgb[c] *= S::f32s::from_slice(simd, &gains[c][x..x + lanes]);
            }
        }
        for ((row, m), offset) in rows.iter_mut().zip(matrix).zip(finish.offset) {
            let value = rgb[2].mul_add(m[2], rgb[1].mul_add(m[1], rgb[0].mul_add(m[0], offset)));
            value.store_slice(&mut row[x..x + lanes]);
        }
    }
}

#[inline(always)]
fn polynomial<S: Simd>(simd: S, coefficients: &[f32], x: S::f32s) -> S::f32s {
    let mut sum = S::f32s::splat(simd, coefficients[0]);
    for &coefficient in &coefficients[1..] {
        sum = sum.mul_add(x, coefficient);
    }
    sum
}

/// The transfer curve of IEC 61966-2-1.
#[inline(always)]
fn srgb_curve<S: Simd>(simd: S, row: &mut [f32]) {
    for values in row.chunks_exact_mut(S::f32s::LEN) {
        let x = S::f32s::from_slice(simd, values).min(1.0);
        let bits: S::u32s = x.bitcast();
        let mantissa: S::f32s = (bits & 0x007f_ffff | 0x3f80_0000).bitcast();
        let biased: S::i32s = (bits >> 23).bitcast();
        let power = polynomial(simd, &EXPONENT_POWER, biased.to_float::<S::f32s>() - 127.0);
        let curved = polynomial(simd, &MANTISSA_POWER, mantissa - 1.5).mul_sub(power, 0.055);
        x.simd_gt(0.003_130_8).select(curved, x * 12.92).store_slice(values);
    }
}

/// `value` clipped to 0..1, scaled to `full` and rounded, in the low bits of the result.
#[inline(always)]
fn quantise(value: f32, full: f32) -> u32 {
    // Adding 2^23 leaves the rounded integer in the mantissa. Unlike `as`, it is one instruction.
    const ROUNDER: f32 = 8_388_608.0;
    let low = if value > 0.0 { value } else { 0.0 };
    (if low < 1.0 { low } else { 1.0 } * full + ROUNDER).to_bits()
}

#[inline(always)]
fn encode<const CHANNELS: usize>(rgb: &[&mut [f32]; 3], format: PixelFormat, pixels: &mut [u8]) {
    let rgb = [&*rgb[0], &*rgb[1], &*rgb[2]];
    match format {
        PixelFormat::Rgba8 => {
            interleave::<_, CHANNELS>(rgb, pixels, |value| quantise(value, 255.0) as u8);
        }
        PixelFormat::Rgba16 => {
            let out = bytemuck::cast_slice_mut(pixels);
            interleave::<_, CHANNELS>(rgb, out, |value| quantise(value, 65535.0) as u16);
        }
        PixelFormat::Rgba16Float => {
            const BATCH: usize = 64;
            let mut floats = [0.0; 4 * BATCH];
            let out: &mut [f16] = bytemuck::cast_slice_mut(pixels);
            for (i, out) in out.chunks_mut(BATCH * CHANNELS).enumerate() {
                let (rest, floats) = (rgb.map(|row| &row[i * BATCH..]), &mut floats[..out.len()]);
                interleave::<_, CHANNELS>(rest, floats, |value| {
                    value.clamp(-MAX_SAMPLE, MAX_SAMPLE)
                });
                out.convert_from_f32_slice(floats);
            }
        }
        PixelFormat::Rgba32Float => {
            interleave::<f32, CHANNELS>(rgb, bytemuck::cast_slice_mut(pixels), |value| value);
        }
    }
}

#[inline(always)]
fn interleave<T: Copy, const CHANNELS: usize>(
    [red, green, blue]: [&[f32]; 3],
    out: &mut [T],
    convert: impl Fn(f32) -> T,
) {
    let pixels = out.as_chunks_mut::<CHANNELS>().0;
    for (((pixel, &r), &g), &b) in pixels.iter_mut().zip(red).zip(green).zip(blue) {
        let rgba = [convert(r), convert(g), convert(b), convert(1.0)];
        pixel.copy_from_slice(&rgba[..CHANNELS]);
    }
}
