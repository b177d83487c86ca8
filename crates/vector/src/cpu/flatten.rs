//! Turns edges into lines that lie within the picture. `flatten.wgsl` does the same.

use std::f32::consts::{FRAC_PI_4, PI};
use std::ops::Range;

use super::chords::{Chords, Pen};
use super::vector::{Vector, ordered, vector};
use crate::Error;
use crate::budget::Budget;
use crate::outline::{Edges, Instance, Outlines, distance_radius, edge, flag};
use crate::tile::TILE;

/// A task adds its lines to the picture's count once it has this many.
const COUNT_BATCH: usize = 8192;

/// Set in [`Line::draw`] of a line that only marks a push or a pop.
pub(super) const MARK: u32 = 1 << 31;

/// A line of an outline, or a segment of a polyline that is shaded by distance.
#[derive(Clone, Copy, Debug)]
pub(super) struct Line {
    pub(super) from: Vector,
    pub(super) to: Vector,
    pub(super) draw: u32,
}

/// Flattens the edges that start at `range` of `edges`, for a picture of `size` pixels in whole tiles.
pub(super) fn flatten(
    outlines: &Outlines,
    edges: &Edges,
    range: Range<usize>,
    size: [f32; 2],
    budget: &Budget,
    lines: &mut Vec<Line>,
) -> Result<(), Error> {
    let zero = vector(0.0, 0.0);
    let mut out = Flattener { lines, low: zero, high: zero, keeps_level: false, draw: u32::MAX };
    let (mut pen, mut radius, mut seen, mut counted) = (None, None, false, 0);
    let first_draw = edges.tags.get(range.start).map_or(0, |word| word >> edge::DRAW_SHIFT);
    let mut instances =
        &edges.instances[edges.instances.partition_point(|each| each.draw < first_draw)..];
    for (index, &word) in range.clone().zip(&edges.tags[range]) {
        if word & edge::KIND == 0 {
            continue;
        }
        if out.lines.len() - counted >= COUNT_BATCH {
            budget.spend(out.lines.len() - std::mem::replace(&mut counted, out.lines.len()))?;
        }
        let draw = &outlines.draws[(word >> edge::DRAW_SHIFT) as usize];
        if word >> edge::DRAW_SHIFT != out.draw {
            out.draw = word >> edge::DRAW_SHIFT;
            let [left, top, right, bottom] = draw.bounds;
            seen = left < size[0] && top < size[1] && right > 0.0 && bottom > 0.0;
            out.keeps_level = draw.flags & flag::CROWDED != 0;
            // What a clip leaves of the draw may be much less than its edges span.
            let reach = TILE as f32;
            out.low = vector(ordered(left - reach, 0.0).1, ordered(top - reach, 0.0).1);
            out.high =
                vector(ordered(right + reach, size[0]).0, ordered(bottom + reach, size[1]).0);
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
            (edge::INSTANCE, _) => {
                while instances[0].draw < out.draw {
                    instances = &instances[1..];
                }
                out.instance(&outlines.shapes, &instances[0], draw.pen);
            }
            _ => {
                // Sorting cuts it to the draw's own rows.
                let (from, to) = (vector(0.0, 0.0), vector(0.0, size[1]));
                out.lines.push(Line { from, to, draw: out.draw | MARK });
            }
        }
    }
    budget.spend(out.lines.len() - counted)
}

struct Flattener<'a> {
    lines: &'a mut Vec<Line>,
    /// The corners of the box that lines are cut to.
    low: Vector,
    high: Vector,
    /// Level lines cover nothing, but they may bound an overlap.
    keeps_level: bool,
    draw: u32,
}

impl Flattener<'_> {
    #[inline]
    fn holds(&self, point: Vector) -> bool {
        (point.x >= self.low.x)
            & (point.y >= self.low.y)
            & (point.x <= self.high.x)
            & (point.y <= self.high.y)
    }

    /// Whether all the points lie more than `margin` beyond one side of the box.
    #[inline]
    fn misses(&self, points: [Vector; 4], margin: f32) -> bool {
        !self.holds(points[0])
            && (points.iter().all(|point| point.x < self.low.x - margin)
                || points.iter().all(|point| point.y < self.low.y - margin)
                || points.iter().all(|point| point.x > self.high.x + margin)
                || points.iter().all(|point| point.y > self.high.y + margin))
    }

    #[inline]
    fn push(&mut self, from: Vector, to: Vector) {
        if from.y != to.y || (self.keeps_level && from.x != to.x) {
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

    /// What lies above or below the box is dropped. What lies beside it still winds, so it is moved onto the side.
    #[inline(never)]
    fn clipped_line(&mut self, from: Vector, to: Vector) {
        let [top, bottom] = [from, to].map(|end| end.y.clamp(self.low.y, self.high.y));
        if (top + bottom + from.x + to.x).is_nan() {
            return;
        } else if top == bottom {
            let held = |end: Vector| vector(end.x.clamp(self.low.x, self.high.x), top);
            if from.y == top && to.y == top {
                self.push(held(from), held(to));
            }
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
            let x = end.x.clamp(self.low.x, self.high.x);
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

    fn instance(&mut self, shapes: &Edges, instance: &Instance, [a, b, c, d]: [f32; 4]) {
        let range =
            instance.first_point as usize..(instance.first_point + instance.points) as usize;
        let (points, tags) = (&shapes.points[range.clone()], &shapes.tags[range]);
        let shift = vector(instance.shift[0], instance.shift[1]);
        let at = |index: usize| {
            vector(a, b) * points[index][0] + (vector(c, d) * points[index][1] + shift)
        };
        let (mut index, mut from) = (0, at(0));
        while index + 1 < tags.len() {
            // The kind of a line or a cubic is the distance to its last point.
            let kind = tags[index] & edge::KIND;
            let next = index + kind.max(1) as usize;
            let to = at(next);
            match kind {
                edge::LINE => self.line(from, to),
                edge::CUBIC => self.cubic([from, at(index + 1), at(index + 2), to]),
                _ => {}
            }
            (index, from) = (next, to);
        }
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
