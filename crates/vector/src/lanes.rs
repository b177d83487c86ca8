//! Sixteen pixels at a time, one vector for each channel: what paints and filters share.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, u32x16};

pub(crate) const LANES: usize = 16;

/// Pixels in memory, as `[channel][lane]`.
pub(crate) type Block = [[f32; LANES]; 4];
pub(crate) type Rgba<S> = [f32x16<S>; 4];

/// An array of four channels. Unlike a closure, it is sure to be compiled with the vector features.
macro_rules! rgba {
    (|$i:ident| $channel:expr) => {
        $crate::lanes::rgba!(@each $i, $channel, 0 1 2 3)
    };
    (@each $i:ident, $channel:expr, $($index:literal)+) => {
        [$({
            let $i: usize = $index;
            $channel
        }),+]
    };
}
pub(crate) use rgba;

/// 0, 1, 2 and so on.
#[inline(always)]
pub(crate) fn counting<S: Simd>(simd: S) -> f32x16<S> {
    const COUNTS: [f32; LANES] =
        [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 11.0, 12.0, 13.0, 14.0, 15.0];
    f32x16::load_array(simd, COUNTS)
}

#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, block: &Block) -> Rgba<S> {
    rgba!(|i| f32x16::load_array_ref(simd, &block[i]))
}

#[inline(always)]
pub(crate) fn store<S: Simd>(color: Rgba<S>, block: &mut Block) {
    for (channel, out) in color.into_iter().zip(block) {
        channel.store_array(out);
    }
}

/// Within `0..=1`. NaN becomes 0.
#[inline(always)]
pub(crate) fn saturate<S: Simd>(value: f32x16<S>) -> f32x16<S> {
    value.max_precise(0.0).min(1.0)
}

/// The nearest valid premultiplied colour.
#[inline(always)]
pub(crate) fn clamped<S: Simd>(color: Rgba<S>) -> Rgba<S> {
    let alpha = saturate(color[3]);
    rgba!(|i| color[i].max_precise(0.0).min(alpha))
}

#[inline(always)]
pub(crate) fn premultiplied<S: Simd>([r, g, b, a]: Rgba<S>) -> Rgba<S> {
    [r * a, g * a, b * a, a]
}

/// What is transparent becomes black.
#[inline(always)]
pub(crate) fn straight<S: Simd>([r, g, b, a]: Rgba<S>) -> Rgba<S> {
    let scale = 1.0 / a.max(1e-20);
    [(r * scale).min(1.0), (g * scale).min(1.0), (b * scale).min(1.0), a]
}

/// The four bytes of each pixel, low byte first, as numbers up to 255.
#[inline(always)]
pub(crate) fn unpack<S: Simd>(packed: u32x16<S>) -> Rgba<S> {
    rgba!(|i| ((packed >> (8 * i as u32)) & 255).cast_signed().to_float())
}

#[inline(always)]
pub(crate) fn load_packed<S: Simd>(simd: S, pixels: &[[u8; 4]; LANES]) -> u32x16<S> {
    u32x16::load_array(simd, bytemuck::cast(*pixels))
}

/// Rounds channels in `0..=1` to bytes, with red in the low one.
#[inline(always)]
pub(crate) fn pack<S: Simd>(color: Rgba<S>) -> i32x16<S> {
    let [r, g, b, a]: [i32x16<S>; 4] = rgba!(|i| color[i].mul_add(255.0, 0.5).to_int());
    r | g << 8 | b << 16 | a << 24
}

/// Four perfect shuffles transpose 16 by 16.
#[inline(always)]
pub(crate) fn transposed<S: Simd, V: SimdBase<S>>(mut vectors: [V; LANES]) -> [V; LANES] {
    for _ in 0..4 {
        let before = vectors;
        for index in 0..LANES / 2 {
            (vectors[2 * index], vectors[2 * index + 1]) =
                before[index].interleave(before[index + LANES / 2]);
        }
    }
    vectors
}

/// `base`, which is not negative, to the power `exponent`, to a few parts in a million.
#[inline(always)]
pub(crate) fn power<S: Simd>(base: f32x16<S>, exponent: f32) -> f32x16<S> {
    const MANTISSA_BITS: u32 = f32::MANTISSA_DIGITS - 1;
    const ROOT_HALF_BITS: i32 = std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32;

    // The logarithm is 2 artanh((m - 1) / (m + 1)) for a mantissa m near 1, by its Taylor series.
    let bits: i32x16<S> = base.max(f32::MIN_POSITIVE).bitcast();
    let octave = (bits - ROOT_HALF_BITS) >> MANTISSA_BITS;
    let mantissa: f32x16<S> = (bits - (octave << MANTISSA_BITS)).bitcast();
    let z = (mantissa - 1.0) / (mantissa + 1.0);
    let square = z * z;
    let series = square.mul_add(1.0 / 7.0, 0.2).mul_add(square, 1.0 / 3.0).mul_add(square, 1.0);
    let log2 = (z * series).mul_add(2.0 * std::f32::consts::LOG2_E, octave.to_float::<f32x16<S>>());

    let scaled = (log2 * exponent).max(-126.0).min(126.0);
    let whole = (scaled + 0.5).floor();
    let x = (scaled - whole) * std::f32::consts::LN_2;
    let series = x.mul_add(1.0 / 120.0, 1.0 / 24.0).mul_add(x, 1.0 / 6.0).mul_add(x, 0.5);
    let scale: f32x16<S> = ((whole.to_int::<i32x16<S>>() + 127) << MANTISSA_BITS).bitcast();
    series.mul_add(x, 1.0).mul_add(x, 1.0) * scale
}
