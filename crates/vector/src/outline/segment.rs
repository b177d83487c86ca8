//! A piece of a stroke's centre line, with the directions that its joins and caps need.

use std::ops::Range;

use kurbo::{Affine, CubicBez, ParamCurve, Point, Vec2};

/// A control point this close to its end, as a share of the curve's size, gives no direction: it is a
/// coordinate that an editor rounded. Skia takes a curve for a line at the same share.
const COINCIDENT: f64 = 3.2e-3;

/// A line, perhaps of no length, or a cubic.
#[derive(Clone, Copy, Debug)]
pub(super) struct Segment {
    pub(super) from: Point,
    pub(super) to: Point,
    /// A cubic's control points.
    pub(super) controls: Option<[Point; 2]>,
    /// Unit directions at the two ends.
    pub(super) leaving: Vec2,
    pub(super) arriving: Vec2,
    /// A line's length. Zero for a cubic.
    pub(super) straight: f64,
}

impl Segment {
    /// A line. One of no length heads along x, as SVG asks of its caps.
    #[inline]
    pub(super) fn line(from: Point, to: Point) -> Self {
        let straight = (to - from).length_squared().sqrt();
        let direction =
            if straight > 0.0 { (to - from) * straight.recip() } else { Vec2::new(1.0, 0.0) };
        Self { from, to, controls: None, leaving: direction, arriving: direction, straight }
    }

    /// A cubic. If its points are all equal, it is a line of no length that heads along `fallback`.
    pub(super) fn cubic(CubicBez { p0, p1, p2, p3 }: CubicBez, fallback: Vec2) -> Self {
        let size =
            [p1, p2, p3].into_iter().map(|point| (point - p0).length_squared()).fold(0.0, f64::max);
        let first_long = |chords: [Vec2; 3]| {
            let chord = chords
                .into_iter()
                .find(|chord| chord.length_squared() > size * (COINCIDENT * COINCIDENT));
            chord.map_or(fallback, |chord| chord * chord.length_squared().sqrt().recip())
        };
        Self {
            from: p0,
            to: p3,
            controls: (size > 0.0).then_some([p1, p2]),
            leaving: first_long([p1 - p0, p2 - p0, p3 - p0]),
            arriving: first_long([p3 - p2, p3 - p1, p3 - p0]),
            straight: 0.0,
        }
    }

    #[inline]
    pub(super) fn curve(&self) -> Option<CubicBez> {
        self.controls.map(|[a, b]| CubicBez::new(self.from, a, b, self.to))
    }

    #[inline]
    pub(super) fn reversed(&self) -> Self {
        Self {
            from: self.to,
            to: self.from,
            controls: self.controls.map(|[a, b]| [b, a]),
            leaving: -self.arriving,
            arriving: -self.leaving,
            straight: self.straight,
        }
    }

    /// The same segment in another space.
    pub(super) fn mapped(&self, map: Affine) -> Self {
        let turn = |direction: Vec2| {
            let turned = (map.with_translation(Vec2::ZERO) * direction.to_point()).to_vec2();
            Some(turned.normalize()).filter(|unit| unit.is_finite()).unwrap_or(direction)
        };
        let (from, to) = (map * self.from, map * self.to);
        Self {
            from,
            to,
            controls: self.controls.map(|controls| controls.map(|control| map * control)),
            leaving: turn(self.leaving),
            arriving: turn(self.arriving),
            straight: if self.controls.is_none() { from.distance(to) } else { 0.0 },
        }
    }

    /// The part between two values of the parameter, which may be equal.
    #[inline]
    pub(super) fn part(&self, range: Range<f64>) -> Self {
        let Some(curve) = self.curve() else {
            let (from, to) =
                (self.from.lerp(self.to, range.start), self.from.lerp(self.to, range.end));
            return Self { from, to, straight: self.straight * (range.end - range.start), ..*self };
        };
        if range.start < range.end {
            return Self::cubic(curve.subsegment(range), self.leaving);
        }
        let rest = Self::cubic(curve.subsegment(range.start..1.0), self.arriving);
        Self { to: rest.from, controls: None, arriving: rest.leaving, ..rest }
    }
}
