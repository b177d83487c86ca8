//! `feDisplacementMap`. Like browsers, it takes the nearest pixel.

use fearless_simd::prelude::*;
use fearless_simd::{Simd, i32x16};

use super::inputs::{Inputs, set_lane};
use crate::lanes::{Block, LANES, load, straight};

#[inline(always)]
pub(super) fn run<S: Simd>(
    simd: S,
    scale: [f32; 2],
    channels: [usize; 2],
    inputs: &impl Inputs,
    at: [i64; 2],
    out: &mut [Block],
) {
    inputs.read(1, at, out);
    for (left, block) in (at[0]..).step_by(LANES).zip(out) {
        let map = straight(load(simd, block));
        let across: i32x16<S> = (map[channels[0]] - 0.5).mul_add(scale[0], 0.5).floor().to_int();
        let down: i32x16<S> = (map[channels[1]] - 0.5).mul_add(scale[1], 0.5).floor().to_int();
        for lane in 0..LANES {
            let from =
                [left + lane as i64 + i64::from(across[lane]), at[1] + i64::from(down[lane])];
            set_lane(block, lane, inputs.pixel(from));
        }
    }
}
