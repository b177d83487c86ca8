//! The colours of gradients.

use std::ops::Range;

use fearless_simd::f32x16;
use fearless_simd::prelude::*;
use peniko::Extend;

use crate::lanes::{Rgba, rgba, store};
use crate::scene::brush::{Ramp, Stop};
use crate::tile::{Pixels, TILE};

/// Below this, one circle of a radial gradient touches the other from inside, and its equation is linear.
const TANGENT_CIRCLES: f32 = 1e-6;

/// A column that crosses more stops than this looks each pixel's up on its own.
const MAX_SHARED_SPANS: usize = 12;

/// The largest `t` whose circle passes through the point with a radius that is not negative, and 1 where there is one.
#[inline(always)]
pub(super) fn radial<S: Simd>(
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
pub(super) fn turns<S: Simd>(x: f32x16<S>, y: f32x16<S>) -> f32x16<S> {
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
pub(super) fn ramp_colors<S: Simd>(
    simd: S,
    stops: &[Stop],
    ramp: &Ramp,
    position: f32x16<S>,
) -> Rgba<S> {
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

/// Writes a linear gradient whose first column has `position`, which grows by `step` for each one. Returns false, with
/// nothing written, unless the whole tile lies between two stops, or past the first or the last.
#[inline(always)]
pub(super) fn shade_one_span<S: Simd>(
    stops: &[Stop],
    ramp: &Ramp,
    (position, step): (f32x16<S>, f32),
    columns: Range<usize>,
    out: &mut Pixels,
) -> bool {
    let stops = &stops[ramp.stops.start as usize..ramp.stops.end as usize];
    let (top, bottom, across) = (position[0], position[TILE - 1], step * (TILE - 1) as f32);
    let (low, high) = (top.min(bottom) + across.min(0.0), top.max(bottom) + across.max(0.0));
    let index = stop_before(stops, low);
    let unwrapped = ramp.extend == Extend::Pad || (low >= 0.0 && high < 1.0);
    if !(unwrapped && (low + high + across).is_finite() && index == stop_before(stops, high)) {
        return false;
    }
    let (start, end, scale) = span(stops, index);
    for column in columns {
        let t = (position + column as f32 * step).min(2.0).max(-1.0);
        let along = ((t - start.offset) * scale).max(0.0).min(1.0);
        let color @ [r, g, b, a] =
            rgba!(|i| along * (end.color[i] - start.color[i]) + start.color[i]);
        store(if ramp.straight { [r * a, g * a, b * a, a] } else { color }, &mut out.0[column]);
    }
    true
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
