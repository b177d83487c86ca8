//! `feColorMatrix`.

use fearless_simd::prelude::*;
use fearless_simd::{Simd, f32x16};

use super::inputs::Inputs;
use crate::lanes::{Block, Rgba, load, premultiplied, rgba, saturate, store, straight};

#[inline(always)]
pub(super) fn run<S: Simd>(
    simd: S,
    matrix: &[f32; 20],
    black: bool,
    inputs: &impl Inputs,
    at: [i64; 2],
    out: &mut [Block],
) {
    inputs.read(0, at, out);
    let rows: [[f32; 5]; 4] = bytemuck::cast(*matrix);
    let zero = f32x16::splat(simd, 0.0);
    let from_alpha = rows.iter().all(|row| row[..3] == [0.0; 3]);
    for block in out {
        let color = load(simd, block);
        let result = if from_alpha && black {
            [zero, zero, zero, saturate(color[3].mul_add(rows[3][3], rows[3][4]))]
        } else if from_alpha {
            premultiplied(rgba!(|i| saturate(color[3].mul_add(rows[i][3], rows[i][4]))))
        } else {
            let color = straight(color);
            premultiplied(rgba!(|i| saturate(dot(color, rows[i]))))
        };
        store(result, block);
    }
}

#[inline(always)]
fn dot<S: Simd>([r, g, b, a]: Rgba<S>, row: [f32; 5]) -> f32x16<S> {
    r.mul_add(row[0], g.mul_add(row[1], b.mul_add(row[2], a.mul_add(row[3], row[4]))))
}
