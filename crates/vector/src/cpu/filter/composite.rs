//! `feComposite`, `feMerge` and `feFlood`.

use fearless_simd::Simd;
use fearless_simd::prelude::*;

use super::inputs::Inputs;
use crate::graph::Composite;
use crate::lanes::{Block, clamped, load, rgba, store};

#[inline(always)]
pub(super) fn run<S: Simd>(
    simd: S,
    how: &Composite,
    inputs: &impl Inputs,
    at: [i64; 2],
    out: &mut [Block],
) {
    inputs.read(0, at, out);
    let Composite { first, second, product, constant } = *how;
    let others = inputs.run(1, at, out.len());
    for (block, other) in out.iter_mut().zip(&others.0) {
        let (a, b) = (load(simd, block), load(simd, other));
        let (for_a, for_b) = (b[3].mul_add(first[1], first[0]), a[3].mul_add(second[1], second[0]));
        let sum =
            rgba!(|i| a[i].mul_add(b[i].mul_add(product, for_a), b[i].mul_add(for_b, constant[i])));
        store(clamped(sum), block);
    }
}
