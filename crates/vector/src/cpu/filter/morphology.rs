//! One doubling of the window of `feMorphology`.

use fearless_simd::Simd;
use fearless_simd::prelude::*;

use super::inputs::Inputs;
use crate::lanes::{Block, load, rgba, store};

#[inline(always)]
pub(super) fn run<S: Simd>(
    simd: S,
    dilate: bool,
    inputs: &impl Inputs,
    at: [i64; 2],
    out: &mut [Block],
) {
    inputs.read(0, at, out);
    let others = inputs.run(1, at, out.len());
    for (block, other) in out.iter_mut().zip(&others.0) {
        let (a, b) = (load(simd, block), load(simd, other));
        store(if dilate { rgba!(|i| a[i].max(b[i])) } else { rgba!(|i| a[i].min(b[i])) }, block);
    }
}
