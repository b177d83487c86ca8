//! The colours of a box's shadow.
//!
//! A blurred rectangle is a product of two normal distribution functions. From it, what each rounded corner cuts off is
//! taken away: a rectangle out to the middle of the arc, and a sliver along each side. Across a sliver the integral is
//! exact, and along it Gauss and Legendre's rule is used. Neither sliver is steep, so few points suffice.

use std::f32::consts::FRAC_1_SQRT_2;
use std::ops::Range;

use fearless_simd::f32x16;
use fearless_simd::prelude::*;
use kurbo::{Affine, Vec2};

use crate::lanes::{counting, rgba, saturate, store};
use crate::scene::shadow::Shadow;
use crate::tile::{Pixels, TILE};

/// Beyond this many standard deviations, the Gaussian counts as zero.
const REACH: f32 = 3.0;
/// Up to this radius, in standard deviations, three points along a sliver are as good as six.
const GENTLE_RADIUS: f32 = 4.0;
/// Gauss and Legendre's points in `0..1` and their weights, for three and for six points.
pub(crate) const GENTLE: [[f32; 2]; 3] =
    [[0.112_701_67, 0.277_777_8], [0.5, 0.444_444_45], [0.887_298_3, 0.277_777_8]];
pub(crate) const SHARP: [[f32; 2]; 6] = [
    [0.033_765_24, 0.085_662_246],
    [0.169_395_31, 0.180_380_79],
    [0.380_690_4, 0.233_956_97],
    [0.619_309_6, 0.233_956_97],
    [0.830_604_7, 0.180_380_79],
    [0.966_234_74, 0.085_662_246],
];
/// The directions from the box's centre to its corners.
const CORNERS: [[f32; 2]; 4] = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];

/// A shadow as one view sees it, with lengths in standard deviations.
pub(crate) struct Seen {
    pub(crate) half_size: [f32; 2],
    pub(crate) radii: [[f32; 2]; 4],
    pub(crate) color: [f32; 4],
    pub(crate) inverted: bool,
}

impl Seen {
    /// Also returns `to_paint`, which leads from pixels, in the same unit.
    pub(crate) fn new(shadow: &Shadow, to_paint: Affine) -> (Self, Affine) {
        // A pixel's own width, with its variance of 1/12, antialiases a shadow that is not blurred.
        let [a, b, c, d, ..] = to_paint.as_coeffs();
        let [x, y] = [a * a + c * c, b * b + d * d]
            .map(|pixel| (shadow.std_dev.powi(2) + pixel / 12.0).sqrt().recip());
        let scaled = |length: Vec2| [(length.x * x) as f32, (length.y * y) as f32];
        let Shadow { half_size, radii, color, inverted, .. } = *shadow;
        let seen = Self { half_size: scaled(half_size), radii: radii.map(scaled), color, inverted };
        (seen, to_paint.then_scale_non_uniform(x, y))
    }

    #[inline(always)]
    pub(super) fn shade<S: Simd>(
        &self,
        simd: S,
        frame: [f32; 6],
        columns: Range<usize>,
        out: &mut Pixels,
    ) {
        let [half_width, half_height] = self.half_size;
        let (first_x, first_y) =
            (counting(simd) * frame[2] + frame[4], counting(simd) * frame[3] + frame[5]);
        // The tile's middle and half its size, to leave out corners that it is far from.
        let steps = (TILE - 1) as f32 / 2.0;
        let middle = [0, 1].map(|axis| frame[4 + axis] + steps * (frame[axis] + frame[2 + axis]));
        let spread = [0, 1].map(|axis| steps * (frame[axis].abs() + frame[2 + axis].abs()));
        let near = [0, 1, 2, 3].map(|corner| {
            let radii = self.radii[corner];
            let inside = |axis: usize| {
                self.half_size[axis] - CORNERS[corner][axis] * middle[axis] - spread[axis]
            };
            radii[0].min(radii[1]) > 0.0
                && inside(0) < radii[0] + REACH
                && inside(1) < radii[1] + REACH
        });
        let mut down = between(first_y, -half_height, half_height);
        for column in columns {
            let (x, y) = (first_x + column as f32 * frame[0], first_y + column as f32 * frame[1]);
            if frame[1] != 0.0 {
                down = between(y, -half_height, half_height);
            }
            let mut covered = between(x, -half_width, half_width) * down;
            for corner in (0..4).filter(|&corner| near[corner]) {
                let [to_x, to_y] = CORNERS[corner];
                covered -=
                    cut_off(half_width - x * to_x, half_height - y * to_y, self.radii[corner]);
            }
            let covered = saturate(if self.inverted { 1.0 - covered } else { covered });
            store(rgba!(|i| covered * self.color[i]), &mut out.0[column]);
        }
    }
}

/// The blur of what rounding takes off a corner, at `x` and `y` inside its two sides.
#[inline(always)]
fn cut_off<S: Simd>(x: f32x16<S>, y: f32x16<S>, [across, down]: [f32; 2]) -> f32x16<S> {
    let (beyond_x, beyond_y) = (distribution(x), distribution(y));
    let tip = 1.0 - FRAC_1_SQRT_2;
    (beyond_x - distribution(x - across * tip)) * (beyond_y - distribution(y - down * tip))
        + sliver(x, across, y, beyond_y, down)
        + sliver(y, down, x, beyond_x, across)
}

/// The part between a side and the half of the arc that meets it. `along` runs along that side.
#[inline(always)]
fn sliver<S: Simd>(
    along: f32x16<S>,
    length: f32,
    inside: f32x16<S>,
    beyond: f32x16<S>,
    depth: f32,
) -> f32x16<S> {
    let start = (along - REACH).max(length * (1.0 - FRAC_1_SQRT_2));
    let span = ((along + REACH).min(length) - start).max(0.0);
    let mut sum = span * 0.0;
    if span.simd_gt(0.0).all_false() {
        return sum;
    }
    for &[point, weight] in if length <= GENTLE_RADIUS { &GENTLE[..] } else { &SHARP[..] } {
        let at = span.mul_add(point, start);
        let sine = 1.0 - at * length.recip();
        let thickness = (1.0 - (1.0 - sine * sine).max(0.0).sqrt()) * depth;
        sum = (density(along - at) * (beyond - distribution(inside - thickness)))
            .mul_add(weight, sum);
    }
    sum * span
}

/// The blur of an interval, at `x`.
#[inline(always)]
fn between<S: Simd>(x: f32x16<S>, start: f32, end: f32) -> f32x16<S> {
    distribution(x - start) - distribution(x - end)
}

/// The normal distribution function, to 0.00025: Abramowitz and Stegun's formula 26.2.18.
#[inline(always)]
fn distribution<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    let t = x.abs().min(100.0);
    let series =
        t.mul_add(0.019527, 0.000344).mul_add(t, 0.115194).mul_add(t, 0.196854).mul_add(t, 1.0);
    let square = series * series;
    (0.5 - 0.5 / (square * square)).copysign(x) + 0.5
}

/// The normal density: the fourth power of the inverse of five terms of the exponential's series.
#[inline(always)]
fn density<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    let t = (x * x * 0.125).min(100.0);
    let series = t.mul_add(1.0 / 24.0, 1.0 / 6.0).mul_add(t, 0.5).mul_add(t, 1.0).mul_add(t, 1.0);
    let square = series * series;
    0.398_942_3 / (square * square)
}
