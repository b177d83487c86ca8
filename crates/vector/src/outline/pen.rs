//! Outlines a subpath: out along its left side, round the cap, and back along the other.
//!
//! Every part of the stroke winds the same way, so the non-zero rule paints it once wherever it overlaps itself.

use kurbo::{Cap, CubicBez, Join, Point, Vec2};

use super::segment::Segment;
use super::writer::{MAX_HALVINGS, Writer, hull, too_long};
use crate::scene::list::StrokeStyle;

/// A join or a turn that moves the outline by less than this many pixels, and this share of the radius, is left out.
const NEGLIGIBLE: f64 = 0.01;

/// Up to this radius in pixels, one cubic stands for a quarter circle to within 0.02 pixels.
const SMALL_ARC: f64 = 64.0;

/// Where one segment ends and the next starts.
pub(super) struct Corner {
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
pub(super) struct Pen<'a, 'w> {
    pub(super) writer: &'a mut Writer<'w>,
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

impl<'a, 'w> Pen<'a, 'w> {
    /// `radius` is in the space that the writer takes points in.
    #[inline]
    pub(super) fn new(
        writer: &'a mut Writer<'w>,
        style: &'a StrokeStyle,
        radius: f64,
        radius_px: f64,
    ) -> Self {
        // A cubic's distance from its arc grows as the sixth power of the angle.
        let arc_cosine = if radius_px <= SMALL_ARC {
            -1e-9
        } else {
            (std::f64::consts::FRAC_PI_2 * (SMALL_ARC / radius_px).max(1e-12).powf(1.0 / 6.0)).cos()
        };
        let negligible = NEGLIGIBLE / radius_px.max(1.0);
        let miter_cosine = match style.join {
            Join::Miter => 2.0 / (style.miter_limit * style.miter_limit) - 1.0,
            Join::Round | Join::Bevel => f64::INFINITY,
        };
        // A miter stands out from an arc by a quarter of the cosine's distance from 1, and from a bevel by half.
        let slack = if style.join == Join::Round { 4.0 } else { 2.0 };
        Self {
            writer,
            style,
            radius,
            negligible,
            miter_cosine,
            meeting_cosine: miter_cosine.min(1.0 - slack * negligible),
            arc_cosine,
            halvings: 0,
        }
    }

    /// Outlines a subpath. `corners` is scratch.
    pub(super) fn outline(
        &mut self,
        segments: &[Segment],
        closed: bool,
        corners: &mut Vec<Corner>,
    ) {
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
