//! `feDiffuseLighting` and `feSpecularLighting`. The input repeats its edge pixels.

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use fearless_simd::{Simd, f32x16};

use super::inputs::{Inputs, RUN_BLOCKS};
use crate::graph::{CONE_SOFTNESS, Lighting};
use crate::lanes::{Block, LANES, counting, power, saturate, store};
use crate::tile::Pixels;

type Vector<S> = [f32x16<S>; 3];

#[inline(always)]
pub(super) fn run<S: Simd>(
    simd: S,
    lit: &Lighting,
    inputs: &impl Inputs,
    at: [i64; 2],
    out: &mut [Block],
) {
    let (zero, one) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0));
    // Sobel's sums. Beyond an edge, the specification's kernels have no taps where these would repeat a pixel.
    let (mut run, mut sums) = (Pixels::zeroed(), [[zero; 2]; RUN_BLOCKS]);
    let edge = |axis: usize, edge: i64| (edge - at[axis]).clamp(-1000, 1000) as f32;
    let [left, right] = [edge(0, lit.edges.start[0]), edge(0, lit.edges.end[0] - 1)];
    let in_rows = |dy: i64| f32::from(lit.edges.holds(1, at[1] + dy));
    for (dx, dy) in [(-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1)] {
        inputs.read(0, [at[0] + dx, at[1] + dy], &mut run.0[..out.len()]);
        let (across, down) =
            ((dx * (2 - dy * dy)) as f32 * in_rows(dy), (dy * (2 - dx * dx)) as f32);
        for (index, (sums, block)) in sums.iter_mut().zip(&run.0[..out.len()]).enumerate() {
            let alpha = f32x16::load_array(simd, block[3]);
            let x = counting(simd) + ((index * LANES) as i64 + dx) as f32;
            let in_columns = (x.simd_ge(left) & x.simd_le(right)).select(alpha, zero);
            *sums = [alpha.mul_add(across, sums[0]), in_columns.mul_add(down, sums[1])];
        }
    }
    inputs.read(0, at, out);
    let [origin, change] = lit.ray(at);
    let (rows, spot) = (in_rows(-1) + in_rows(1), lit.spot());
    for (index, (block, sums)) in out.iter_mut().zip(sums).enumerate() {
        let x = counting(simd) + (index * LANES) as f32;
        let columns = x.simd_gt(left).select(one, zero) + x.simd_lt(right).select(one, zero);
        // Each sum is divided by its weights and the distance between its sides, and doubled as the specification does.
        let normal = unit([
            sums[0] * (-2.0 * lit.height / lit.pitch[0] / (rows + 2.0)) / columns.max(1.0),
            sums[1] * (-2.0 * lit.height / lit.pitch[1] / rows.max(1.0)) / (columns + 2.0),
            one,
        ]);
        let rise = f32x16::load_array(simd, block[3]).mul_add(change[2], origin[2]);
        let light = unit([x.mul_add(change[0], origin[0]), one * origin[1], rise]);
        let mut strength = match lit.shininess {
            None => dot(normal, light),
            Some(shininess) => {
                power(dot(normal, unit([light[0], light[1], light[2] + 1.0])), shininess)
            }
        };
        if let Some(spot) = spot {
            let aim = -dot(light, [one * spot.axis[0], one * spot.axis[1], one * spot.axis[2]]);
            let in_cone = saturate((aim - spot.cone) * CONE_SOFTNESS.recip());
            strength *= aim.simd_gt(0.0).select(power(aim, spot.exponent) * in_cone, zero);
        }
        let [r, g, b] = lit.color;
        let (r, g, b) = (saturate(strength * r), saturate(strength * g), saturate(strength * b));
        store([r, g, b, if lit.shininess.is_some() { r.max(g).max(b) } else { one }], block);
    }
}

#[inline(always)]
fn dot<S: Simd>(a: Vector<S>, b: Vector<S>) -> f32x16<S> {
    a[0].mul_add(b[0], a[1].mul_add(b[1], a[2] * b[2]))
}

#[inline(always)]
fn unit<S: Simd>(vector: Vector<S>) -> Vector<S> {
    let scale = 1.0 / dot(vector, vector).max(1e-30).sqrt();
    [vector[0] * scale, vector[1] * scale, vector[2] * scale]
}
