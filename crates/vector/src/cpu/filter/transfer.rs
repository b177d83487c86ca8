//! `feComponentTransfer`.

use fearless_simd::prelude::*;
use fearless_simd::{Simd, f32x16, i32x16};

use super::inputs::Inputs;
use crate::graph::{Curve, STEP_SLACK};
use crate::lanes::{Block, LANES, load, power, premultiplied, saturate, store, straight};

#[inline(always)]
pub(super) fn run<S: Simd>(
    simd: S,
    curves: &[Curve; 4],
    inputs: &impl Inputs,
    at: [i64; 2],
    out: &mut [Block],
) {
    inputs.read(0, at, out);
    for block in out {
        let mut color = straight(load(simd, block));
        for (channel, curve) in color.iter_mut().zip(curves) {
            *channel = saturate(follow(simd, curve, *channel));
        }
        store(premultiplied(color), block);
    }
}

#[inline(always)]
fn follow<S: Simd>(simd: S, curve: &Curve, value: f32x16<S>) -> f32x16<S> {
    match curve {
        &Curve::Power { amplitude, exponent, offset } => {
            if exponent == 1.0 { value } else { power(value, exponent) }.mul_add(amplitude, offset)
        }
        Curve::Table(values) => {
            let position = value * (values.len() - 1) as f32;
            let index = position.floor().min((values.len() - 2) as f32);
            let (from, to) = (look_up(simd, values, index), look_up(simd, values, index + 1.0));
            (to - from).mul_add(position - index, from)
        }
        Curve::Discrete(values) => {
            look_up(simd, values, (value + STEP_SLACK) * values.len() as f32)
        }
    }
}

/// An index is rounded down, and the last value stands for any beyond it.
#[inline(always)]
fn look_up<S: Simd>(simd: S, values: &[f32], index: f32x16<S>) -> f32x16<S> {
    let (index, mut found) = (index.to_int::<i32x16<S>>().to_array(), [0.0; LANES]);
    for (found, index) in found.iter_mut().zip(index) {
        *found = values[(index as usize).min(values.len() - 1)];
    }
    f32x16::load_array(simd, found)
}
