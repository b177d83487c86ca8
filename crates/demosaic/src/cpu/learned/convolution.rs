//! A 3x3 layer in half the multiplications, by Winograd's F(4, 3) down the columns.
//!
//! Six rows are mixed into six others, each of those goes through a 3x1 layer of its own, and the
//! results mix into four rows of output. The method is that of Lavin and Gray (2016).
//! Rows are whole vectors apart, so no lanes are shuffled.

use fearless_simd::prelude::*;
use twinpass_shaders::demosaic::learned::Matrix;

use super::product::{BLOCK, Panels, vector};
use super::window::Grid;

/// Rows that are made together, and rows that they read.
const MADE: usize = 4;
const READ: usize = MADE + 2;
/// The polynomials are sampled at 0, at plus and minus these, and at infinity. They round less than
/// the usual 1 and 2, and their powers are exact.
const NEAR: f32 = 0.75;
const FAR: f32 = 1.5;
const NEAR_SQUARED: f32 = NEAR * NEAR;
const FAR_SQUARED: f32 = FAR * FAR;

/// A layer, as a matrix for each sample point: from three neighbouring cells of a row to one.
pub(super) struct Convolution {
    parts: [Panels; READ],
    channels: usize,
    dilation: usize,
}

impl Convolution {
    pub(super) fn new(matrix: &Matrix, dilation: usize) -> Self {
        let at = |point: f32, divisor: f32| [1.0, point, point * point].map(|v| v / divisor);
        let near = 2.0 * NEAR_SQUARED * (NEAR_SQUARED - FAR_SQUARED);
        let far = 2.0 * FAR_SQUARED * (FAR_SQUARED - NEAR_SQUARED);
        let mixes = [
            at(0.0, NEAR_SQUARED * FAR_SQUARED),
            at(NEAR, near),
            at(-NEAR, near),
            at(FAR, far),
            at(-FAR, far),
            [0.0, 0.0, 1.0],
        ];
        let inputs = matrix.inputs / 3;
        let part = |mix: [f32; 3]| {
            let values = matrix.values.chunks_exact(matrix.inputs).flat_map(|rows| {
                (0..inputs).map(move |i| (0..3).map(|row| mix[row] * rows[row * inputs + i]).sum())
            });
            Panels::new(&Matrix { inputs, values: values.collect() })
        };
        Self { parts: mixes.map(part), channels: matrix.outputs(), dilation }
    }

    /// The floats of scratch that [`Convolution::apply`] needs.
    pub(super) fn scratch_len(channels: usize, grid: Grid) -> usize {
        READ * channels * (BLOCK + line_len(grid))
    }

    /// Makes `columns` by `rows` cells of each plane of `target`, and the rest of their last blocks.
    /// Each lies at the top left of the cells of `source` that it reads.
    pub(super) fn apply<S: Simd>(
        &self,
        simd: S,
        (source, target): (&[f32], &mut [f32]),
        grid: Grid,
        [columns, rows]: [usize; 2],
        scratch: &mut [f32],
    ) {
        let (&Self { channels, dilation, .. }, line) = (self, line_len(grid));
        let (products, lines) = scratch.split_at_mut(READ * channels * BLOCK);
        let start =
            |input: usize| (input % channels * READ * line + input / channels * dilation) as u32;
        let starts: Vec<u32> = (0..3 * channels).map(start).collect();
        for top in (0..rows).filter(|top| top / dilation % MADE == 0) {
            // Rounding lets every row that is read into every result, so none may be stale.
            let row = |i: usize| (top + i * dilation).min(rows + 2 * dilation - 1) * grid.pitch;
            let planes = source.chunks_exact(grid.plane);
            for (plane, lines) in planes.zip(lines.chunks_exact_mut(READ * line)) {
                let read = std::array::from_fn(|i| &plane[row(i)..]);
                simd.vectorize(
                    #[inline(always)]
                    || mix_rows(simd, read, columns + 2 * dilation, lines),
                );
            }
            let made = (rows - top).div_ceil(dilation).min(MADE);
            for x in (0..columns).step_by(BLOCK) {
                for (i, part) in self.parts.iter().enumerate() {
                    let target = (&mut products[i * BLOCK..], READ * BLOCK);
                    part.apply(simd, (&lines[i * line + x..], &starts), f32::MIN, target);
                }
                let planes = target.chunks_exact_mut(grid.plane);
                simd.vectorize(
                    #[inline(always)]
                    || {
                        for (plane, products) in planes.zip(products.as_chunks().0) {
                            let out = &mut plane[top * grid.pitch + x..];
                            mix_products(simd, products, out, dilation * grid.pitch, made);
                        }
                    },
                );
            }
        }
    }
}

/// The floats of one mixed row: what whole blocks read, in an odd number of cache lines.
fn line_len(grid: Grid) -> usize {
    grid.pitch.next_multiple_of(BLOCK) + BLOCK / 2
}

#[inline(always)]
fn mix_rows<S: Simd>(simd: S, rows: [&[f32]; READ], columns: usize, lines: &mut [f32]) {
    let line = lines.len() / READ;
    for x in (0..columns).step_by(S::f32s::LEN) {
        let mut d = [S::f32s::splat(simd, 0.0); READ];
        for (value, row) in d.iter_mut().zip(rows) {
            *value = vector(simd, row, x);
        }
        let near = [d[2].mul_add(-FAR_SQUARED, d[4]), d[1].mul_add(-FAR_SQUARED, d[3])];
        let far = [d[2].mul_add(-NEAR_SQUARED, d[4]), d[1].mul_add(-NEAR_SQUARED, d[3])];
        let (product, sum) = (NEAR_SQUARED * FAR_SQUARED, NEAR_SQUARED + FAR_SQUARED);
        let mixed = [
            d[0].mul_add(product, d[2].mul_add(-sum, d[4])),
            near[1].mul_add(NEAR, near[0]),
            near[1].mul_add(-NEAR, near[0]),
            far[1].mul_add(FAR, far[0]),
            far[1].mul_add(-FAR, far[0]),
            d[1].mul_add(product, d[3].mul_add(-sum, d[5])),
        ];
        for (i, value) in mixed.into_iter().enumerate() {
            value.store_slice(&mut lines[i * line + x..][..S::f32s::LEN]);
        }
    }
}

/// Writes a block of the first `made` rows, `stride` floats apart, without their negative values.
#[inline(always)]
fn mix_products<S: Simd>(
    simd: S,
    products: &[f32; READ * BLOCK],
    out: &mut [f32],
    stride: usize,
    made: usize,
) {
    for x in (0..BLOCK).step_by(S::f32s::LEN) {
        let mut m = [S::f32s::splat(simd, 0.0); READ];
        for (i, value) in m.iter_mut().enumerate() {
            *value = vector(simd, products, i * BLOCK + x);
        }
        let (near, far) = ([m[1] + m[2], m[1] - m[2]], [m[3] + m[4], m[3] - m[4]]);
        let rows = [
            m[0] + near[0] + far[0],
            near[1].mul_add(NEAR, far[1] * FAR),
            near[0].mul_add(NEAR_SQUARED, far[0] * FAR_SQUARED),
            near[1].mul_add(NEAR_SQUARED * NEAR, far[1].mul_add(FAR_SQUARED * FAR, m[5])),
        ];
        for (i, value) in rows.into_iter().enumerate() {
            if i < made {
                value.max(0.0).store_slice(&mut out[i * stride + x..][..S::f32s::LEN]);
            }
        }
    }
}
