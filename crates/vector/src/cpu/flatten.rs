//! Turns edges into lines that lie within the picture. `flatten.wgsl` does the same.

use std::f32::consts::{FRAC_PI_4, PI};
use std::ops::Range;

use super::vector::{Vector, vector};
use crate::outline::{Draw, Edges, edge};

/// How far a chord may stray from its curve, in pixels. The chords are then moved out, which leaves two thirds of it.
const TOLERANCE: f32 = 0.1;
/// A curve with a smaller second difference, in pixels, encloses too little to show.
const LEAST_BEND: f32 = 0.02;
/// The most chords for one cubic. They keep the tolerance on curves up to about 100,000 pixels long.
const MAX_CHORDS: f32 = 1024.0;
/// The least and the most that a pen turns between two points of its outline, in radians.
const TURN: Range<f32> = 0.01..0.6;
/// The radii in pixels at which a polyline is shaded by distance. Below them, overlapping segments must add up and
/// not hide each other. Above them, a cap's shape shows.
const DISTANCE_RADII: Range<f32> = 0.49..2.01;
/// How far from round a pen may be, as a share of its radius, and still be shaded by distance.
const ROUNDNESS: f32 = 0.01;

/// Set in [`Line::draw`] of a line that only marks a push or a pop.
pub(super) const MARK: u32 = 1 << 31;

/// A line of an outline, or a segment of a polyline that is shaded by distance.
#[derive(Clone, Copy, Debug)]
pub(super) struct Line {
    pub(super) from: Vector,
    pub(super) to: Vector,
    pub(super) draw: u32,
}

/// The radius of a pen that suits shading by distance.
pub(crate) fn distance_radius([a, b, c, d]: [f32; 4]) -> Option<f32> {
    let (across, down) = (a * a + b * b, c * c + d * d);
    let round = (across - down).abs() + 2.0 * (a * c + b * d).abs() <= 2.0 * ROUNDNESS * across;
    Some((0.5 * (across + down)).sqrt()).filter(|radius| round && DISTANCE_RADII.contains(radius))
}

/// An ellipse: the image of the unit circle.
struct Pen {
    axes: [Vector; 2],
    /// The rows of the inverse, times `radius`.
    inverse: [Vector; 2],
    /// About the longer half axis.
    radius: f32,
    /// The widest turn that one chord can stand for.
    turn: f32,
}

impl Pen {
    fn new([a, b, c, d]: [f32; 4]) -> Self {
        let axes = [vector(a, b), vector(c, d)];
        let radius = axes[0].dot(axes[0]).max(axes[1].dot(axes[1])).sqrt().max(1e-15);
        let [x, y] = axes.map(|axis| axis * radius.recip());
        let scale = x.cross(y).abs().max(1e-12).copysign(x.cross(y)).recip();
        let turn = (4.0 * TOLERANCE / radius).sqrt().clamp(TURN.start, TURN.end);
        Self { axes, inverse: [y.left() * scale, -x.left() * scale], radius, turn }
    }

    fn offset(&self, normal: Vector) -> Vector {
        self.axes[0] * normal.x + self.axes[1] * normal.y
    }

    /// A vector in the space where the pen is a circle of `radius`.
    fn rounded(&self, direction: Vector) -> Vector {
        vector(self.inverse[0].dot(direction), self.inverse[1].dot(direction))
    }
}

/// A cubic as a polynomial, cut into chords at equal steps.
struct Chords {
    count: u32,
    step: f32,
    terms: [Vector; 4],
}

impl Chords {
    /// Wang's bound gives the count.
    #[inline]
    fn new([p0, p1, p2, p3]: [Vector; 4], at_least: f32) -> Self {
        let (start, end) = ((p0 - p1) + (p2 - p1), (p1 - p2) + (p3 - p2));
        let bend = start.dot(start).max(end.dot(end)).sqrt();
        let squared = bend * (0.75 / TOLERANCE);
        // A lone chord has no end that can be moved out, so it must keep two thirds of the tolerance by itself.
        let steps = if 1.5 * squared < 1.0 { 0.0 } else { squared.sqrt().max(1.0) };
        // A small arc that is cut to its chord loses too large a share of a dot's area.
        let is_arc = bend > LEAST_BEND && 16.0 * bend * bend > (p3 - p0).dot(p3 - p0);
        let steps = steps.max(if is_arc { 1.0 } else { 0.0 });
        let count = steps.max(at_least).min(MAX_CHORDS - 1.0) as u32 + 1;
        Self {
            count,
            step: (count as f32).recip(),
            terms: [p0, (p1 - p0) * 3.0, start * 3.0, end - start],
        }
    }

    /// Chords all lie inside a bend. Moving their ends out by `step² / 12` times the second derivative keeps the area.
    #[inline]
    fn point(&self, index: u32) -> Vector {
        let ([a, b, c, d], t, shift) =
            (self.terms, index as f32 * self.step, self.step * self.step);
        a + (b * t + c * (t * t - shift / 6.0) + d * (t * (t * t - shift / 2.0)))
    }

    #[inline]
    fn direction(&self, index: u32) -> Vector {
        let ([_, b, c, d], t) = (self.terms, index as f32 * self.step);
        b + (c * 2.0 + d * (3.0 * t)) * t
    }
}

/// Flattens the edges that start at `range` of `edges`.
pub(super) fn flatten(
    edges: &Edges,
    range: Range<usize>,
    draws: &[Draw],
    size: [f32; 2],
    lines: &mut Vec<Line>,
) {
    let mut out = Flattener { lines, size: vector(size[0], size[1]), draw: u32::MAX };
    let (mut pen, mut radius, mut seen) = (None, None, false);
    for (index, &word) in range.clone().zip(&edges.tags[range]) {
        if word & edge::KIND == 0 {
            continue;
        }
        let draw = &draws[(word >> edge::DRAW_SHIFT) as usize];
        if word >> edge::DRAW_SHIFT != out.draw {
            out.draw = word >> edge::DRAW_SHIFT;
            let [left, top, right, bottom] = draw.bounds;
            seen = left < size[0] && top < size[1] && right > 0.0 && bottom > 0.0;
            (pen, radius) = (
                None,
                if word & edge::KIND == edge::SPINE { distance_radius(draw.pen) } else { None },
            );
        }
        if !seen {
            continue;
        }
        let at = |step: usize| vector(edges.points[index + step][0], edges.points[index + step][1]);
        match (word & edge::KIND, radius) {
            (edge::LINE, _) => out.line(at(0), at(1)),
            (edge::CUBIC, _) => out.cubic([at(0), at(1), at(2), at(3)]),
            (edge::SIDE, _) => {
                out.side(
                    pen.get_or_insert_with(|| Pen::new(draw.pen)),
                    at(0),
                    [at(1), at(2), at(3), at(4)],
                    at(5),
                );
            }
            (edge::SPINE, Some(radius)) => out.spine(at(0), at(1), word, radius),
            (edge::SPINE, None) => {
                let next = (word & (edge::BUTT_END | edge::ROUND_END) == 0).then(|| at(2));
                out.sleeve(pen.get_or_insert_with(|| Pen::new(draw.pen)), at(0), at(1), next, word);
            }
            _ => {
                // Sorting cuts it to the draw's own rows.
                let (from, to) = (vector(0.0, 0.0), vector(0.0, size[1]));
                out.lines.push(Line { from, to, draw: out.draw | MARK });
            }
        }
    }
}

struct Flattener<'a> {
    lines: &'a mut Vec<Line>,
    size: Vector,
    draw: u32,
}

impl Flattener<'_> {
    #[inline]
    fn holds(&self, point: Vector) -> bool {
        (point.x >= 0.0) & (point.y >= 0.0) & (point.x <= self.size.x) & (point.y <= self.size.y)
    }

    /// Whether all the points lie more than `margin` beyond one side of the picture.
    #[inline]
    fn misses(&self, points: [Vector; 4], margin: f32) -> bool {
        !self.holds(points[0])
            && (points.iter().all(|point| point.x < -margin)
                || points.iter().all(|point| point.y < -margin)
                || points.iter().all(|point| point.x > self.size.x + margin)
                || points.iter().all(|point| point.y > self.size.y + margin))
    }

    #[inline]
    fn push(&mut self, from: Vector, to: Vector) {
        if from.y != to.y {
            self.lines.push(Line { from, to, draw: self.draw });
        }
    }

    #[inline(always)]
    fn line(&mut self, from: Vector, to: Vector) {
        if self.holds(from) & self.holds(to) {
            self.push(from, to)
        } else {
            self.clipped_line(from, to)
        }
    }

    /// What lies above or below the picture is dropped. What lies beside it still winds, so it is moved onto the side.
    #[inline(never)]
    fn clipped_line(&mut self, from: Vector, to: Vector) {
        let [top, bottom] = [from, to].map(|end| end.y.clamp(0.0, self.size.y));
        if top == bottom || (top + bottom + from.x + to.x).is_nan() {
            return;
        }
        let x_at = |y: f32, end: Vector| {
            if y == end.y {
                end.x
            } else {
                from.x + (to.x - from.x) * ((y - from.y) / (to.y - from.y))
            }
        };
        let (from, to) = (vector(x_at(top, from), top), vector(x_at(bottom, to), bottom));
        let inside = |end: Vector| {
            let x = end.x.clamp(0.0, self.size.x);
            let share =
                if from.x == to.x { 0.0 } else { ((x - from.x) / (to.x - from.x)).clamp(0.0, 1.0) };
            vector(x, if x == end.x { end.y } else { top + (bottom - top) * share })
        };
        let (enters, leaves) = (inside(from), inside(to));
        self.push(vector(enters.x, top), enters);
        self.push(enters, leaves);
        self.push(leaves, vector(leaves.x, bottom));
    }

    fn cubic(&mut self, points: [Vector; 4]) {
        let mut from = points[0];
        if !self.misses(points, 0.0) {
            let chords = Chords::new(points, 0.0);
            for index in 1..chords.count {
                let to = chords.point(index);
                self.line(from, to);
                from = to;
            }
        }
        self.line(from, points[3]);
    }

    /// Follows the end of a bar that is swept along the curve, square to it.
    fn side(&mut self, pen: &Pen, start: Vector, points: [Vector; 4], end: Vector) {
        if self.misses(points, 1.5 * pen.radius) {
            return self.line(start, end);
        }
        // However small the curve, a wide pen shows every change in its direction.
        let chords = Chords::new(points, pen.radius.sqrt().min(8.0));
        let mut bar = Bar {
            centre: points[0],
            normal: pen.rounded(start - points[0]).unit_or(vector(1.0, 0.0)),
            tip: start,
        };
        let straight_enough = 1.0 - 0.5 * pen.turn * pen.turn;
        for index in 1..=chords.count {
            let next = if index < chords.count {
                let (centre, normal) = (
                    chords.point(index),
                    pen.rounded(chords.direction(index)).left().unit_or(bar.normal),
                );
                // The tip is moved out as the centre is, by a twelfth of the square of the turn.
                let outward = 1.0 + (1.0 - normal.dot(bar.normal).max(straight_enough)) / 6.0;
                Bar { centre, normal, tip: centre + pen.offset(normal) * outward }
            } else {
                Bar {
                    centre: points[3],
                    normal: pen.rounded(end - points[3]).unit_or(bar.normal),
                    tip: end,
                }
            };
            let (first, cosine) = (bar, bar.normal.dot(next.normal));
            if cosine < straight_enough {
                let angle = first.normal.cross(next.normal).atan2(cosine);
                let steps = (angle.abs() / pen.turn) as u32 + 1;
                for share in (1..steps).map(|step| step as f32 / steps as f32) {
                    let (centre, normal) = (
                        first.centre + (next.centre - first.centre) * share,
                        first.normal.turned(angle * share),
                    );
                    self.sweep(
                        pen,
                        &mut bar,
                        Bar { centre, normal, tip: centre + pen.offset(normal) },
                    );
                }
            }
            self.sweep(pen, &mut bar, next);
        }
    }

    #[inline]
    fn sweep(&mut self, pen: &Pen, bar: &mut Bar, next: Bar) {
        let turn = bar.normal.cross(next.normal) * pen.radius;
        let advance = pen.rounded(next.centre - bar.centre).cross(next.normal).min(0.0);
        if advance > turn {
            // The bend is tighter than the pen, so the two bars cross and the tip runs backwards. The triangle past the
            // crossing would wind the wrong way and cut a hole: it is drawn the other way round instead.
            let crossing = bar.centre + (bar.tip - bar.centre) * (advance / turn);
            for _ in 0..2 {
                self.line(bar.tip, crossing);
                self.line(crossing, next.tip);
            }
            self.line(next.tip, bar.tip);
        } else {
            self.line(bar.tip, next.tip);
        }
        *bar = next;
    }

    /// A segment to be shaded by distance. A butt end is drawn back until the round one holds the same ink.
    #[inline]
    fn spine(&mut self, mut from: Vector, mut to: Vector, word: u32, radius: f32) {
        if word & (edge::BUTT_START | edge::BUTT_END) != 0 {
            let length = (to - from).dot(to - from).sqrt();
            if length == 0.0 {
                return;
            }
            let back = (to - from) * (FRAC_PI_4 * radius / length).min(0.5);
            if word & edge::BUTT_START != 0 {
                from = from + back;
            }
            if word & edge::BUTT_END != 0 {
                to = to - back;
            }
        }
        self.lines.push(Line { from, to, draw: self.draw });
    }

    /// A polyline's segment as closed outlines: a rectangle, and sectors for its join and caps.
    fn sleeve(&mut self, pen: &Pen, from: Vector, to: Vector, next: Option<Vector>, word: u32) {
        let normal = pen.rounded(to - from).unit_or(vector(1.0, 0.0)).left();
        let offset = pen.offset(normal);
        let corners = [from + offset, to + offset, to - offset, from - offset];
        (0..4).for_each(|index| self.line(corners[index], corners[(index + 1) % 4]));
        if word & edge::ROUND_START != 0 {
            self.sector(pen, from, -normal, PI);
        }
        if word & edge::ROUND_END != 0 {
            self.sector(pen, to, normal, PI);
        }
        if let Some(next) = next {
            let next = pen.rounded(next - to).unit_or(vector(1.0, 0.0)).left();
            let angle = normal.cross(next).atan2(normal.dot(next));
            self.sector(pen, to, if angle > 0.0 { normal } else { -next }, angle.abs());
        }
    }

    fn sector(&mut self, pen: &Pen, centre: Vector, first: Vector, angle: f32) {
        let steps = (angle / pen.turn) as u32 + 1;
        let mut from = centre;
        for step in 0..=steps {
            let to = centre + pen.offset(first.turned(angle * (step as f32 / steps as f32)));
            self.line(from, to);
            from = to;
        }
        self.line(from, centre);
    }
}

/// A place of the half bar that sweeps out one side of a stroke.
#[derive(Clone, Copy)]
struct Bar {
    centre: Vector,
    /// A unit vector where the pen is round.
    normal: Vector,
    tip: Vector,
}
