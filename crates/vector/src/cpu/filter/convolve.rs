//! `feConvolveMatrix`. Its edge mode is an earlier step.

use bytemuck::Zeroable;
use fearless_simd::Simd;
use fearless_simd::prelude::*;

use super::inputs::Inputs;
use crate::graph::Convolve;
use crate::lanes::{Block, clamped, load, premultiplied, rgba, saturate, store, straight};
use crate::tile::Pixels;

#[inline(always)]
pub(super) fn run<S: Simd>(
    simd: S,
    kernel: &Convolve,
    inputs: &impl Inputs,
    at: [i64; 2],
    out: &mut [Block],
) {
    let mut run = Pixels::zeroed();
    let run = &mut run.0[..out.len()];
    bytemuck::fill_zeroes(out);
    for (y, weights) in
        (at[1] - kernel.target[1]..).zip(kernel.weights.chunks(kernel.size[0] as usize))
    {
        for (x, &weight) in (at[0] - kernel.target[0]..).zip(weights) {
            if weight == 0.0 {
                continue;
            }
            inputs.read(0, [x, y], run);
            for (sum, block) in out.iter_mut().zip(&*run) {
                let (so_far, color) = (load(simd, sum), load(simd, block));
                let color = if kernel.preserve_alpha { straight(color) } else { color };
                store(rgba!(|i| color[i].mul_add(weight, so_far[i])), sum);
            }
        }
    }
    inputs.read(0, at, run);
    for (block, own) in out.iter_mut().zip(&*run) {
        let sum = load(simd, block);
        let result = if kernel.preserve_alpha {
            let [r, g, b, _] = rgba!(|i| saturate(sum[i] + kernel.bias));
            premultiplied([r, g, b, load(simd, own)[3]])
        } else {
            let alpha = saturate(sum[3] + kernel.bias);
            let [r, g, b, _] = rgba!(|i| alpha.mul_add(kernel.bias, sum[i]));
            clamped([r, g, b, alpha])
        };
        store(result, block);
    }
}
