//! How finely cubics and the turns of a pen are cut. `chords.wgsl` does the same.

use super::vector::{Vector, vector};
use crate::tolerance::{MAX_CHORDS, TOLERANCE, turn_of};

/// A curve with a smaller second difference, in pixels, encloses too little to show.
const LEAST_BEND: f32 = 0.02;
/// A curve whose second difference times its length is more than this, in square pixels, keeps the area between it and
/// its chord, which is half as much. A thin lens would otherwise vanish.
const LEAST_AREA: f32 = 0.05;

/// An ellipse: the image of the unit circle.
pub(super) struct Pen {
    axes: [Vector; 2],
    /// The rows of the inverse, times `radius`.
    inverse: [Vector; 2],
    /// About the longer half axis.
    pub(super) radius: f32,
    /// The widest turn that one chord can stand for.
    pub(super) turn: f32,
}

impl Pen {
    pub(super) fn new([a, b, c, d]: [f32; 4]) -> Self {
        let axes = [vector(a, b), vector(c, d)];
        let radius = axes[0].dot(axes[0]).max(axes[1].dot(axes[1])).sqrt().max(1e-15);
        let [x, y] = axes.map(|axis| axis * radius.recip());
        let scale = x.cross(y).abs().max(1e-12).copysign(x.cross(y)).recip();
        let turn = turn_of(radius);
        Self { axes, inverse: [y.left() * scale, -x.left() * scale], radius, turn }
    }

    pub(super) fn offset(&self, normal: Vector) -> Vector {
        self.axes[0] * normal.x + self.axes[1] * normal.y
    }

    /// A vector in the space where the pen is a circle of `radius`.
    pub(super) fn rounded(&self, direction: Vector) -> Vector {
        vector(self.inverse[0].dot(direction), self.inverse[1].dot(direction))
    }
}

/// A cubic as a polynomial, cut into chords at equal steps.
pub(super) struct Chords {
    pub(super) count: u32,
    step: f32,
    /// How far the chords' ends are moved out, in twelfths of the second derivative.
    shift: f32,
    terms: [Vector; 4],
}

impl Chords {
    /// Wang's bound gives the count.
    #[inline]
    pub(super) fn new([p0, p1, p2, p3]: [Vector; 4], at_least: f32) -> Self {
        let (start, end) = ((p0 - p1) + (p2 - p1), (p1 - p2) + (p3 - p2));
        let bend = start.dot(start).max(end.dot(end)).sqrt();
        let squared = bend * (0.75 / TOLERANCE);
        // A lone chord has no end that can be moved out, so it must keep two thirds of the tolerance by itself.
        let steps = if 1.5 * squared < 1.0 { 0.0 } else { squared.sqrt().max(1.0) };
        // A small arc that is cut to its chord loses too large a share of a dot's area.
        let (bend_squared, length_squared) = (bend * bend, (p3 - p0).dot(p3 - p0));
        let is_arc = bend > LEAST_BEND && 16.0 * bend_squared > length_squared;
        let is_lens = bend_squared * length_squared > LEAST_AREA * LEAST_AREA;
        let steps = steps.max(if is_arc | is_lens { 1.0 } else { 0.0 });
        let count = steps.max(at_least).min(MAX_CHORDS - 1.0) as u32 + 1;
        let step = (count as f32).recip();
        // The curve's own ends stay, so the others move further, as far as the tolerance lets them.
        let shift = (step / (count as f32 - 1.0)).min(squared.recip()).max(step * step);
        Self { count, step, shift, terms: [p0, (p1 - p0) * 3.0, start * 3.0, end - start] }
    }

    /// Chords all lie inside a bend. Moving their ends out by `step² / 12` times the second derivative keeps the area.
    #[inline]
    pub(super) fn point(&self, index: u32) -> Vector {
        let ([a, b, c, d], t, shift) = (self.terms, index as f32 * self.step, self.shift);
        a + (b * t + c * (t * t - shift / 6.0) + d * (t * (t * t - shift / 2.0)))
    }

    #[inline]
    pub(super) fn direction(&self, index: u32) -> Vector {
        let ([_, b, c, d], t) = (self.terms, index as f32 * self.step);
        b + (c * 2.0 + d * (3.0 * t)) * t
    }
}
