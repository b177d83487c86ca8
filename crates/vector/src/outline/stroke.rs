//! Outlines a stroke: out along its left side, round the cap, and back along the other.
//!
//! Every part of the stroke winds the same way, so the non-zero rule paints it once wherever it overlaps itself.

use kurbo::{Affine, Cap, CubicBez, Join, Point, Vec2};

use super::bounds::FAR;
use super::dash::{DashLimits, Dasher};
use super::segment::Segment;
use super::writer::{MAX_HALVINGS, Writer, hull, too_long};
use super::{Draw, edge, flag};
use crate::cpu::flatten::distance_radius;
use crate::scene::list::{Path, StrokeStyle, tag};
use crate::{Error, Scene};

/// A round-joined polyline keeps its centre line if its subpaths average this many points and it is thin enough to be
/// shaded by distance. On shorter ones the outline costs little, and its coverage is more exact.
const LONG_POLYLINE: usize = 64;
/// From this many points on it keeps its centre line at any width, which takes a sixth of the memory.
const HUGE_POLYLINE: usize = 8192;

/// A join or a turn that moves the outline by less than this many pixels, and this share of the radius, is left out.
const NEGLIGIBLE: f64 = 0.01;

/// Up to this radius in pixels, one cubic stands for a quarter circle to within 0.02 pixels.
const SMALL_ARC: f64 = 64.0;

/// Strokes paths, and keeps its scratch between them.
pub(super) struct Stroker<'a> {
    scene: &'a Scene,
    dasher: Dasher<'a>,
    subpath: Vec<Segment>,
    corners: Vec<Corner>,
}

impl<'a> Stroker<'a> {
    pub(super) fn new(scene: &'a Scene, limits: &'a DashLimits) -> Self {
        Self { scene, dasher: Dasher::new(limits), subpath: Vec::new(), corners: Vec::new() }
    }

    /// Writes a stroke's edges, and sets the pen, bounds and opacity of its draw.
    pub(super) fn stroke(
        &mut self,
        path: &Path,
        style: &StrokeStyle,
        transform: Affine,
        writer: &mut Writer,
        draw: &mut Draw,
    ) -> Result<(), Error> {
        let radius = f64::from(style.half_width);
        let [a, b, c, d, ..] = transform.as_coeffs();
        let scale = (a * a + b * b).max(c * c + d * d).sqrt();
        let reach = radius
            * if style.join == Join::Miter { f64::from(style.miter_limit).max(1.5) } else { 1.5 };
        draw.pen = [a, b, c, d].map(|value| ((value * radius) as f32).clamp(-FAR, FAR));
        writer.place(path, reach, transform);

        let range = path.points.start as usize..path.points.end as usize;
        let (points, tags) = (&self.scene.points[range.clone()], &self.scene.tags[range]);
        let mut pattern =
            &self.scene.dashes[style.dashes.start as usize..style.dashes.end as usize];
        if !pattern.is_empty()
            && let Some(opacity) =
                self.dasher.begin(points, pattern, style, scale, reach, transform)
        {
            (pattern, draw.opacity) = (&[], opacity);
        }

        let mut centre_line = false;
        if pattern.is_empty() && !writer.is_far() && keeps_spine(tags, style, draw.pen) {
            write_spine(points, tags, style, writer);
            draw.flags |= flag::POLYLINE;
            centre_line = true;
        } else {
            let mut pen = Pen::new(writer, style, radius * scale);
            self.subpath.clear();
            for (index, &word) in tags.iter().enumerate() {
                let at = |step: usize| widen(points[index + step]);
                // A push in each arm, or the segment would go through the stack.
                match word & tag::KIND {
                    tag::LINE => self.subpath.push(Segment::line(at(0), at(1))),
                    tag::CUBIC => {
                        centre_line = true;
                        let curve = CubicBez::new(at(0), at(1), at(2), at(3));
                        self.subpath.push(Segment::cubic(curve, Vec2::new(1.0, 0.0)));
                    }
                    _ => continue,
                }
                if word & tag::LAST != 0 {
                    let closed = word & tag::CLOSED != 0;
                    if pattern.is_empty() {
                        pen.outline(&self.subpath, closed, &mut self.corners);
                    } else {
                        self.dasher.dash(&self.subpath, closed, &mut |dash, closed| {
                            pen.outline(dash, closed, &mut self.corners)
                        })?;
                    }
                    self.subpath.clear();
                }
            }
        }
        let [a, b, c, d] = if centre_line { draw.pen } else { [0.0; 4] };
        draw.bounds = writer.bounds([(a * a + c * c).sqrt(), (b * b + d * d).sqrt()]);
        Ok(())
    }
}

#[inline]
fn widen([x, y]: [f32; 2]) -> Point {
    Point::new(x.into(), y.into())
}

fn keeps_spine(tags: &[u8], style: &StrokeStyle, pen: [f32; 4]) -> bool {
    if style.join != Join::Round || tags.len() < LONG_POLYLINE {
        return false;
    }
    let count = |mask: u8, value: u8| tags.iter().filter(|&&word| word & mask == value).count();
    let enough = if distance_radius(pen).is_some() { LONG_POLYLINE } else { HUGE_POLYLINE };
    count(tag::KIND, tag::CUBIC) == 0 && tags.len() >= enough * count(tag::FIRST, tag::FIRST)
}

/// Writes a polyline's centre line. A square cap becomes a butt cap on a longer segment.
fn write_spine(points: &[[f32; 2]], tags: &[u8], style: &StrokeStyle, writer: &mut Writer) {
    let mut start = 0;
    for last in (0..tags.len()).filter(|&index| tags[index] & tag::LAST != 0) {
        let subpath = &points[start..last + 2];
        start = last + 2;
        let (first, end) = (widen(subpath[0]), widen(subpath[subpath.len() - 1]));
        let (second, before_end) = (widen(subpath[1]), widen(subpath[subpath.len() - 2]));
        if tags[last] & tag::CLOSED != 0 {
            subpath[..subpath.len() - 1]
                .iter()
                .for_each(|&point| writer.spine_point(widen(point), edge::SPINE));
            // The last segment looks one point ahead for its join.
            writer.spine_point(end, 0);
            writer.spine_point(second, 0);
            continue;
        }
        let cap = |cap, butt, round| match cap {
            Cap::Butt => (butt, 0.0),
            Cap::Square => (butt, f64::from(style.half_width)),
            Cap::Round => (round, 0.0),
        };
        let (mut word, before) = cap(style.start_cap, edge::BUTT_START, edge::ROUND_START);
        let (end_word, after) = cap(style.end_cap, edge::BUTT_END, edge::ROUND_END);
        let mut point = first - Segment::line(first, second).leaving * before;
        for &next in &subpath[1..subpath.len() - 1] {
            writer.spine_point(point, edge::SPINE | word);
            (point, word) = (widen(next), 0);
        }
        writer.spine_point(point, edge::SPINE | word | end_word);
        writer.spine_point(end + Segment::line(before_end, end).leaving * after, 0);
    }
}

/// Where one segment ends and the next starts.
struct Corner {
    centre: Point,
    /// From there to where the left sides of two lines cross.
    to_miter: Vec2,
    /// Whether the sides simply meet at that crossing: on the way out, and on the way back.
    meets: [bool; 2],
}

/// Whether the pen's left is on the outside of a turn. A full reversal is outer on the way out only, so that its round
/// join is drawn once.
#[inline(always)]
fn is_outer(sine: f64, cosine: f64, outward: bool) -> bool {
    (sine > 0.0) | ((sine == 0.0) & (outward | (cosine > 0.0)))
}

/// Draws the outlines of subpaths in one style.
struct Pen<'a> {
    writer: &'a mut Writer,
    style: &'a StrokeStyle,
    radius: f64,
    /// [`NEGLIGIBLE`] as a share of the radius.
    negligible: f64,
    /// The cosine of the widest arc that one cubic draws.
    arc_cosine: f64,
    /// From this cosine of a turn on, its join is a miter.
    miter_cosine: f64,
    /// From this one on, two lines simply meet on the outer side.
    meeting_cosine: f64,
    /// How often the curve being drawn has been halved.
    halvings: u32,
}

impl<'a> Pen<'a> {
    fn new(writer: &'a mut Writer, style: &'a StrokeStyle, radius_px: f64) -> Self {
        // A cubic's distance from its arc grows as the sixth power of the angle.
        let arc_cosine = if radius_px <= SMALL_ARC {
            -1e-9
        } else {
            (std::f64::consts::FRAC_PI_2 * (SMALL_ARC / radius_px).max(1e-12).powf(1.0 / 6.0)).cos()
        };
        let negligible = NEGLIGIBLE / radius_px.max(1.0);
        let miter_cosine = match style.join {
            Join::Miter => 2.0 / f64::from(style.miter_limit).powi(2) - 1.0,
            Join::Round | Join::Bevel => f64::INFINITY,
        };
        // A miter stands out from an arc by a quarter of the cosine's distance from 1, and from a bevel by half.
        let slack = if style.join == Join::Round { 4.0 } else { 2.0 };
        Self {
            writer,
            style,
            radius: style.half_width.into(),
            negligible,
            miter_cosine,
            meeting_cosine: miter_cosine.min(1.0 - slack * negligible),
            arc_cosine,
            halvings: 0,
        }
    }

    /// Outlines a subpath. `corners` is scratch.
    fn outline(&mut self, segments: &[Segment], closed: bool, corners: &mut Vec<Corner>) {
        let (Some(first), Some(last)) = (segments.first(), segments.last()) else { return };
        // Both sides share the work on a corner. Corner `index` is at the end of that segment.
        corners.clear();
        corners.extend(segments.windows(2).map(|pair| self.corner(&pair[0], &pair[1])));
        if closed {
            corners.push(self.corner(last, first));
        }
        let around = |index: usize| (&segments[index], segments.get(index + 1).unwrap_or(first));

        // A closed side's first line is drawn by closing it.
        if !closed || first.controls.is_some() {
            self.writer.line_to(self.left(first.from, first.leaving));
        }
        for (index, corner) in corners.iter().enumerate() {
            if corner.meets[0] {
                self.writer.line_to(corner.centre + corner.to_miter);
            } else {
                let (current, next) = around(index);
                self.join(current, next, true);
            }
        }
        if closed {
            self.writer.close();
            // The way back starts with the corner between the first segment and the last.
            if first.controls.is_some() {
                self.writer.line_to(self.left(first.to, -first.arriving));
            }
        } else {
            self.along(last);
            self.cap(self.style.end_cap, last.to, last.arriving);
        }
        for (index, corner) in corners.iter().enumerate().rev() {
            if corner.meets[1] {
                self.writer.line_to(corner.centre - corner.to_miter);
            } else {
                let (next, current) = around(index);
                self.join(&current.reversed(), &next.reversed(), false);
            }
        }
        if !closed {
            self.along(&first.reversed());
            self.cap(self.style.start_cap, first.from, -first.leaving);
        }
        self.writer.close();
    }

    /// Has no branch on the way that the path turns, which would be a guess.
    #[inline(always)]
    fn corner(&self, current: &Segment, next: &Segment) -> Corner {
        let (from, to) = (current.arriving, next.leaving);
        let (sine, cosine) = (from.cross(to), from.dot(to));
        let lines = current.controls.is_none() & next.controls.is_none();
        let outside = cosine >= self.meeting_cosine;
        // On the inner side, meeting leaves no overlap, whose area would count twice.
        let shorter =
            if current.straight < next.straight { current.straight } else { next.straight };
        let inside =
            (2.0 * self.radius * sine.abs() < shorter * (1.0 + cosine)) & (cosine > -0.999_999);
        let meets = |outer: bool| lines & ((outer & outside) | (!outer & inside));
        Corner {
            centre: current.to,
            to_miter: self.left(Point::ZERO, (from + to) / (1.0 + cosine)).to_vec2(),
            meets: [meets(is_outer(sine, cosine, true)), meets(is_outer(-sine, cosine, false))],
        }
    }

    /// The point at the pen's left, as it heads along `direction`.
    #[inline]
    fn left(&self, centre: Point, direction: Vec2) -> Point {
        centre + Vec2::new(direction.y, -direction.x) * self.radius
    }

    /// Draws the left side of a segment up to its end.
    #[inline(always)]
    fn along(&mut self, segment: &Segment) {
        match segment.curve() {
            None => self.writer.line_to(self.left(segment.to, segment.arriving)),
            Some(curve) => self.along_curve(*segment, curve),
        }
    }

    fn along_curve(&mut self, segment: Segment, curve: CubicBez) {
        if self.writer.is_far()
            && self.halvings < MAX_HALVINGS
            && too_long(hull(self.writer.transform() * curve))
        {
            self.halvings += 1;
            self.join(&segment.part(0.0..0.5), &segment.part(0.5..1.0), true);
            self.along(&segment.part(0.5..1.0));
            self.halvings -= 1;
        } else {
            self.writer.side_to(curve, self.left(segment.to, segment.arriving));
        }
    }

    /// Draws the left side of `current`, and its join up to the start of `next`.
    #[inline(always)]
    fn join(&mut self, current: &Segment, next: &Segment, outward: bool) {
        let (corner, from, to) = (current.to, current.arriving, next.leaving);
        let (sine, cosine) = (from.cross(to), from.dot(to));
        self.along(current);
        if cosine <= 0.0 || sine.abs() >= self.negligible {
            self.turn(
                corner,
                from,
                to,
                is_outer(sine, cosine, outward),
                cosine >= self.miter_cosine,
            );
        }
    }

    /// Draws a join from the end of one segment's side to the start of the next one's.
    fn turn(&mut self, corner: Point, from: Vec2, to: Vec2, outer: bool, mitred: bool) {
        if !outer {
            self.writer.line_to(corner);
        } else if mitred {
            self.writer.line_to(self.left(corner, (from + to) / (1.0 + from.dot(to))));
        } else if self.style.join == Join::Round {
            return self.arc(corner, from, to);
        }
        self.writer.line_to(self.left(corner, to));
    }

    /// Draws from the left of an end to its right.
    fn cap(&mut self, cap: Cap, end: Point, direction: Vec2) {
        match cap {
            Cap::Round => return self.arc(end, direction, -direction),
            Cap::Square => {
                let beyond = end + direction * self.radius;
                self.writer.line_to(self.left(beyond, direction));
                self.writer.line_to(self.left(beyond, -direction));
            }
            Cap::Butt => {}
        }
        self.writer.line_to(self.left(end, -direction));
    }

    /// Draws the pen's left as it turns right on the spot, by half a turn at most.
    fn arc(&mut self, centre: Point, from: Vec2, to: Vec2) {
        let cosine = from.dot(to);
        if cosine < self.arc_cosine {
            let middle = (from - to).turn_90();
            let middle = middle * middle.length_squared().sqrt().recip();
            self.arc(centre, from, middle);
            return self.arc(centre, middle, to);
        }
        let half_tangent = from.cross(to) / (1.0 + cosine);
        let arm = self.radius * (4.0 / 3.0) * half_tangent
            / (1.0 + (1.0 + half_tangent * half_tangent).sqrt());
        let end = self.left(centre, to);
        self.writer.curve_to(self.left(centre, from) + from * arm, end - to * arm, end);
    }
}
