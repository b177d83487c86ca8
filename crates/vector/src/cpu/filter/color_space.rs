//! Between sRGB and linear light.

use fearless_simd::prelude::*;
use fearless_simd::{Simd, f32x16};

use super::inputs::Inputs;
use crate::lanes::{Block, load, power, premultiplied, store, straight};

#[inline(always)]
pub(super) fn run<S: Simd>(
    simd: S,
    to_linear: bool,
    inputs: &impl Inputs,
    at: [i64; 2],
    out: &mut [Block],
) {
    inputs.read(0, at, out);
    for block in out {
        let color = load(simd, block);
        if color[3].simd_gt(0.0).any_true() {
            let [r, g, b, a] = straight(color);
            let (r, g, b) = (convert(r, to_linear), convert(g, to_linear), convert(b, to_linear));
            store(premultiplied([r, g, b, a]), block);
        }
    }
}

#[inline(always)]
fn convert<S: Simd>(value: f32x16<S>, to_linear: bool) -> f32x16<S> {
    let converted = if to_linear {
        let curved = power(value.mul_add(1.0 / 1.055, 0.055 / 1.055), 2.4);
        value.simd_le(0.04045).select(value * (1.0 / 12.92), curved)
    } else {
        value
            .simd_le(0.0031308)
            .select(value * 12.92, power(value, 1.0 / 2.4).mul_add(1.055, -0.055))
    };
    converted.min(1.0)
}
