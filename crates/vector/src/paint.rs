//! The colours of gradients and images.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16, u32x16};
use kurbo::{Affine, Point};
use peniko::{Extend, ImageQuality};

use crate::scene::brush::{Image, Paints, Ramp, Shader, ShaderKind, Stop};
use crate::tile::{Pixels, TILE};

/// Below this, one circle of a radial gradient touches the other from inside, and its equation is linear.
const TANGENT_CIRCLES: f32 = 1e-6;

/// A column that crosses more stops than this looks each pixel's up on its own.
const MAX_SHARED_SPANS: usize = 12;

type Rgba<S> = [f32x16<S>; 4];

/// Writes a shader's premultiplied colours to `columns` of the tile whose top left pixel is `corner`.
pub(crate) fn shade_tile(
    level: Level,
    paints: &Paints,
    shader: u32,
    to_scene: Affine,
    corner: [u32; 2],
    columns: Range<usize>,
    out: &mut Pixels,
) {
    let shader = &paints.shaders[shader as usize];
    let to_paint = shader.to_paint * to_scene;
    let origin = to_paint * Point::new(f64::from(corner[0]) + 0.5, f64::from(corner[1]) + 0.5);
    let [a, b, c, d, ..] = to_paint.as_coeffs();
    let frame = [a, b, c, d, origin.x, origin.y].map(|value| value as f32);
    dispatch!(level, simd => shade(simd, paints, shader, frame, columns, out));
}

#[inline(always)]
fn shade<S: Simd>(
    simd: S,
    paints: &Paints,
    shader: &Shader,
    frame: [f32; 6],
    columns: Range<usize>,
    out: &mut Pixels,
) {
    let rows = f32x16::from_fn(simd, |row| row as f32);
    let (first_x, first_y) = (rows * frame[2] + frame[4], rows * frame[3] + frame[5]);
    for column in columns {
        let (x, y) = (first_x + column as f32 * frame[0], first_y + column as f32 * frame[1]);
        let everywhere = f32x16::splat(simd, 1.0);
        let (ramp, (position, painted)) = match &shader.kind {
            ShaderKind::Linear(ramp) => (ramp, (x, everywhere)),
            ShaderKind::Radial { ramp, shift, radius, growth } => {
                (ramp, radial(simd, x, y, *shift, *radius, *growth))
            }
            ShaderKind::Sweep { ramp, start, scale } => {
                (ramp, ((turns(x, y) - *start) * *scale, everywhere))
            }
            ShaderKind::Image(image) => {
                let color = sample(simd, &paints.texels[image.first_texel as usize..], image, x, y);
                store(color, everywhere * image.opacity, &mut out.0[column]);
                continue;
            }
        };
        store(ramp_colors(simd, &paints.stops, ramp, position), painted, &mut out.0[column]);
    }
}

#[inline(always)]
fn store<S: Simd>(color: Rgba<S>, scale: f32x16<S>, out: &mut [[f32; TILE]; 4]) {
    for (out, channel) in out.iter_mut().zip(color) {
        *out = *(channel * scale);
    }
}

/// The largest `t` whose circle passes through the point with a radius that is not negative, and 1 where there is one.
#[inline(always)]
fn radial<S: Simd>(
    simd: S,
    x: f32x16<S>,
    y: f32x16<S>,
    shift: f32,
    radius: f32,
    growth: f32,
) -> (f32x16<S>, f32x16<S>) {
    let (zero, one) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0));
    if shift == 0.0 {
        return (((x * x + y * y).sqrt() - radius) * growth, one);
    }
    let a = shift * shift - growth * growth;
    let b = x * shift + radius * growth;
    let c = x * x + y * y - radius * radius;
    let discriminant = b * b - c * a;
    // The roots are q / a and c / q, a form in which nothing cancels.
    let q = b + discriminant.max(0.0).sqrt().copysign(b);
    let near = q.simd_eq(0.0).select(zero, c / q);
    if a.abs() < TANGENT_CIRCLES {
        return (near, (q.simd_ne(0.0) & (near * growth + radius).simd_ge(0.0)).select(one, zero));
    }
    let (low, high) = (near.min(q * a.recip()), near.max(q * a.recip()));
    if a < 0.0 {
        return (if growth > 0.0 { high } else { low }, one);
    }
    let t = (high * growth + radius).simd_ge(0.0).select(high, low);
    (t, (discriminant.simd_ge(0.0) & (t * growth + radius).simd_ge(0.0)).select(one, zero))
}

/// The angle of a point in turns, to 2e-6: Abramowitz and Stegun's polynomial 4.4.47 for the arctangent.
#[inline(always)]
fn turns<S: Simd>(x: f32x16<S>, y: f32x16<S>) -> f32x16<S> {
    let slope = x.abs().min(y.abs()) / x.abs().max(y.abs()).max(1e-30);
    let s = slope * slope;
    let radians =
        slope * (0.999866 + s * (-0.3302995 + s * (0.180141 + s * (-0.085133 + s * 0.0208351))));
    let turns = radians * std::f32::consts::TAU.recip();
    let turns = y.abs().simd_gt(x.abs()).select(0.25 - turns, turns);
    let turns = x.simd_lt(0.0).select(0.5 - turns, turns);
    y.simd_lt(0.0).select(1.0 - turns, turns)
}

/// Interpolates the stops themselves, where a table of colours would blur two at the same offset.
#[inline(always)]
fn ramp_colors<S: Simd>(simd: S, stops: &[Stop], ramp: &Ramp, position: f32x16<S>) -> Rgba<S> {
    let stops = &stops[ramp.stops.start as usize..ramp.stops.end as usize];
    let t = match ramp.extend {
        Extend::Pad => position,
        Extend::Repeat => position - position.floor(),
        Extend::Reflect => (position - 2.0 * (position * 0.5 + 0.5).floor()).abs(),
    };
    let t = t.is_nan().select(f32x16::splat(simd, 0.0), t);
    let (first, last) = (stop_before(stops, t.reduce_min()), stop_before(stops, t.reduce_max()));
    let mut color = [t; 4];
    if last - first < MAX_SHARED_SPANS {
        for index in first..=last {
            let (start, end, scale) = span(stops, index);
            let along = ((t.min(2.0).max(-1.0) - start.offset) * scale).max(0.0).min(1.0);
            let reached = t.simd_ge(if index == first { f32::NEG_INFINITY } else { start.offset });
            for (i, channel) in color.iter_mut().enumerate() {
                *channel = reached
                    .select(along * (end.color[i] - start.color[i]) + start.color[i], *channel);
            }
        }
    } else {
        for lane in 0..TILE {
            let (start, end, scale) = span(stops, stop_before(stops, t[lane]));
            let along = ((t[lane].clamp(-1.0, 2.0) - start.offset) * scale).clamp(0.0, 1.0);
            for (i, channel) in color.iter_mut().enumerate() {
                channel[lane] = along * (end.color[i] - start.color[i]) + start.color[i];
            }
        }
    }
    let [r, g, b, a] = color;
    if ramp.straight { [r * a, g * a, b * a, a] } else { color }
}

/// The last stop at or before `t`, or else the first.
#[inline(always)]
fn stop_before(stops: &[Stop], t: f32) -> usize {
    stops.partition_point(|stop| stop.offset <= t).saturating_sub(1)
}

/// A stop, the next one, and the inverse of the distance between them.
#[inline(always)]
fn span(stops: &[Stop], index: usize) -> (Stop, Stop, f32) {
    let (start, end) = (stops[index], stops[(index + 1).min(stops.len() - 1)]);
    let width = end.offset - start.offset;
    (start, end, if width > 1e-30 { width.recip() } else { 0.0 })
}

/// Filters an image with 1, 2 or 4 taps along each axis.
#[inline(always)]
fn sample<S: Simd>(simd: S, texels: &[u32], image: &Image, x: f32x16<S>, y: f32x16<S>) -> Rgba<S> {
    let (taps, columns, across) = axis_taps(simd, x, image.size[0], image.extend[0], image.quality);
    let (_, rows, down) = axis_taps(simd, y, image.size[1], image.extend[1], image.quality);
    let mut sum = [f32x16::splat(simd, 0.0); 4];
    for (&row, &row_weight) in rows.iter().zip(&down).take(taps) {
        for (&column, &weight) in columns.iter().zip(&across).take(taps) {
            let mut packed = *(row * image.size[0] + column);
            for slot in &mut packed {
                *slot = texels[(*slot as usize).min(texels.len() - 1)];
            }
            let packed = u32x16::load_array(simd, packed);
            let weight = weight * row_weight * (1.0 / 255.0);
            for (shift, sum) in [0, 8, 16, 24].into_iter().zip(&mut sum) {
                *sum += ((packed >> shift) & 255).cast_signed().to_float::<f32x16<S>>() * weight;
            }
        }
    }
    // The cubic overshoots at edges.
    let alpha = sum[3].max_precise(0.0).min(1.0);
    [
        sum[0].max_precise(0.0).min(alpha),
        sum[1].max_precise(0.0).min(alpha),
        sum[2].max_precise(0.0).min(alpha),
        alpha,
    ]
}

/// How many texels are read along one axis, their indices in `0..size`, and their weights.
#[inline(always)]
fn axis_taps<S: Simd>(
    simd: S,
    position: f32x16<S>,
    size: u32,
    extend: Extend,
    quality: ImageQuality,
) -> (usize, [u32x16<S>; 4], [f32x16<S>; 4]) {
    let centered = position - if quality == ImageQuality::Low { 0.0 } else { 0.5 };
    let cell = centered.floor();
    let f = centered - cell;
    let (taps, first, weights) = match quality {
        ImageQuality::Low => (1, cell, [f32x16::splat(simd, 1.0); 4]),
        ImageQuality::Medium => (2, cell, [1.0 - f, f, f, f]),
        // Mitchell and Netravali's cubic with B = C = 1/3.
        ImageQuality::High => {
            let weights = [
                (((-7.0 * f + 15.0) * f - 9.0) * f + 1.0) * (1.0 / 18.0),
                ((21.0 * f - 36.0) * f * f + 16.0) * (1.0 / 18.0),
                (((-21.0 * f + 27.0) * f + 9.0) * f + 1.0) * (1.0 / 18.0),
                (7.0 * f - 6.0) * f * f * (1.0 / 18.0),
            ];
            (4, cell - 1.0, weights)
        }
    };
    let size = size as f32;
    let mut indices = [u32x16::splat(simd, 0); 4];
    for (tap, slot) in indices.iter_mut().enumerate().take(taps) {
        let index = first + tap as f32;
        let wrapped = match extend {
            Extend::Pad => index,
            Extend::Repeat => index - ((index + 0.5) * size.recip()).floor() * size,
            Extend::Reflect => {
                let twice = index - ((index + 0.5) * (0.5 / size)).floor() * (2.0 * size);
                twice.min(2.0 * size - 1.0 - twice)
            }
        };
        *slot = wrapped.max(0.0).min(size - 1.0).to_int();
    }
    (taps, indices, weights)
}

#[cfg(feature = "gpu")]
impl Paints {
    /// The words of `paint_data`, laid out as `paint.wgsl` describes.
    pub(crate) fn encode(&self) -> Vec<u32> {
        const RECORD_WORDS: u32 = 13;
        const STOP_WORDS: u32 = 5;

        let first_stop = self.shaders.len() as u32 * RECORD_WORDS;
        let first_texel = first_stop + self.stops.len() as u32 * STOP_WORDS;
        let mut words = Vec::with_capacity(first_texel as usize + self.texels.len());
        let gradient = |kind: u32, ramp: &Ramp| {
            let flags = ramp.extend as u32 | u32::from(ramp.straight) << 6;
            [kind, flags, first_stop + ramp.stops.start * STOP_WORDS, ramp.stops.len() as u32]
        };
        for shader in &self.shaders {
            let (header, parameters) = match &shader.kind {
                ShaderKind::Linear(ramp) => (gradient(0, ramp), [0.0; 3]),
                ShaderKind::Radial { ramp, shift, radius, growth } => {
                    (gradient(1, ramp), [*shift, *radius, *growth])
                }
                ShaderKind::Sweep { ramp, start, scale } => {
                    (gradient(2, ramp), [*start, *scale, 0.0])
                }
                ShaderKind::Image(image) => {
                    let flags = image.extend[0] as u32
                        | (image.extend[1] as u32) << 2
                        | (image.quality as u32) << 4;
                    let [width, height] = image.size.map(|side| side as f32);
                    ([3, flags, first_texel + image.first_texel, 0], [width, height, image.opacity])
                }
            };
            words.extend(header);
            words.extend(shader.to_paint.as_coeffs().map(|value| (value as f32).to_bits()));
            words.extend(parameters.map(f32::to_bits));
        }
        for stop in &self.stops {
            words.push(stop.offset.to_bits());
            words.extend(stop.color.map(f32::to_bits));
        }
        words.extend(&self.texels);
        words
    }
}
