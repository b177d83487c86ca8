//! A matrix times a block of cells, which is nearly all of a learned tier's work.

use fearless_simd::prelude::*;
use twinpass_shaders::demosaic::learned::Matrix;

/// The cells that are computed together: two of the widest vectors.
pub(super) const BLOCK: usize = 32;
/// The outputs that a panel of weights holds.
pub(super) const PANEL: usize = 8;

/// One value for each cell of a block.
pub(super) type Lanes = [f32; BLOCK];

/// The vector that starts at `lane`.
#[inline(always)]
pub(super) fn vector<S: Simd>(simd: S, values: &[f32], lane: usize) -> S::f32s {
    S::f32s::from_slice(simd, &values[lane..lane + S::f32s::LEN])
}

/// A matrix in the order in which it is used: for each eight outputs, each input's eight weights.
pub(super) struct Panels {
    inputs: usize,
    weights: Vec<[f32; PANEL]>,
    outputs: usize,
}

impl Panels {
    pub(super) fn new(matrix: &Matrix) -> Self {
        let (inputs, outputs) = (matrix.inputs, matrix.outputs());
        let weights = (0..outputs).step_by(PANEL).flat_map(|first| {
            (0..inputs).map(move |input| std::array::from_fn(|i| matrix.get(first + i, input)))
        });
        Self { inputs, weights: weights.collect(), outputs }
    }

    /// Input `i` is the block at `source[starts[i]]`. Output `o`, raised to at least `floor`, goes
    /// to `target[o * stride]`, which has room for a whole last panel.
    pub(super) fn apply<S: Simd>(
        &self,
        simd: S,
        (source, starts): (&[f32], &[u32]),
        floor: f32,
        (target, stride): (&mut [f32], usize),
    ) {
        simd.vectorize(
            #[inline(always)]
            || {
                for (index, panel) in self.weights.chunks_exact(self.inputs).enumerate() {
                    let operands = Operands { panel, source, starts, floor, stride };
                    let target = &mut target[index * PANEL * stride..];
                    let left = self.outputs - index * PANEL;
                    // AVX-512's 32 registers hold sums for eight outputs, the others' 16 for four.
                    if S::f32s::LEN == 16 && left > 4 {
                        operands.multiply::<S, 0, 8, 2>(simd, target);
                        continue;
                    }
                    operands.multiply::<S, 0, 4, 2>(simd, target);
                    if left > 4 {
                        operands.multiply::<S, 4, 4, 2>(simd, target);
                    }
                }
            },
        );
    }
}

struct Operands<'a> {
    panel: &'a [[f32; PANEL]],
    source: &'a [f32],
    starts: &'a [u32],
    floor: f32,
    stride: usize,
}

impl Operands<'_> {
    /// Makes `OUTPUTS` of the panel's outputs from the `FIRST`, `VECTORS` vectors at a time.
    #[inline(always)]
    fn multiply<S: Simd, const FIRST: usize, const OUTPUTS: usize, const VECTORS: usize>(
        &self,
        simd: S,
        target: &mut [f32],
    ) {
        let lanes = S::f32s::LEN;
        let zero = S::f32s::splat(simd, 0.0);
        for cell in (0..BLOCK).step_by(VECTORS * lanes) {
            let source = &self.source[cell..];
            let mut sums = [[zero; VECTORS]; OUTPUTS];
            for (weights, &start) in self.panel.iter().zip(self.starts) {
                let values = &source[start as usize..start as usize + VECTORS * lanes];
                let mut inputs = [zero; VECTORS];
                for (input, values) in inputs.iter_mut().zip(values.chunks_exact(lanes)) {
                    *input = S::f32s::from_slice(simd, values);
                }
                for (sums, &weight) in sums.iter_mut().zip(&weights[FIRST..]) {
                    for (sum, input) in sums.iter_mut().zip(inputs) {
                        *sum = input.mul_add(weight, *sum);
                    }
                }
            }
            for (output, sums) in sums.into_iter().enumerate() {
                let row = &mut target[(FIRST + output) * self.stride + cell..][..VECTORS * lanes];
                for (sum, row) in sums.into_iter().zip(row.chunks_exact_mut(lanes)) {
                    sum.max(self.floor).store_slice(row);
                }
            }
        }
    }
}
