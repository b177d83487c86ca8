//! Turns kurbo shapes into points and tags.

use kurbo::{
    Affine, CubicBez, Line, ParamCurve, PathEl, PathSeg, Point, QuadBez, Rect, Shape, Vec2,
};

use super::Scene;
use super::list::{Path, tag};
use crate::Error;
use crate::error::{check_finite, check_limit};

/// How far the cubics that stand for an arc may stray from it, in scene units. It leaves room for a prepared scene to
/// be enlarged 100 times.
const ARC_TOLERANCE: f64 = 1e-3;

/// Up to this distance from its origin, in scene units, `f32` places a point to 1/256 of a unit.
const PRECISE_REACH: f64 = 65_536.0;

impl Scene {
    /// Appends a shape and returns the index of its path. `None` if it has no segments, unless `keep_empty`.
    pub(super) fn add_path(
        &mut self,
        shape: &impl Shape,
        transform: Affine,
        stroked: bool,
        keep_empty: bool,
    ) -> Result<Option<u32>, Error> {
        let [a, b, c, d, ..] = transform.as_coeffs();
        let scale = (a.abs() + c.abs()).max(b.abs() + d.abs());
        let tolerance = (ARC_TOLERANCE / scale).clamp(1e-9, 1e9);
        let start = self.points.len();
        let mut writer = Writer::new(self, stroked, Vec2::ZERO);
        // An arc of infinite radius has elements without end, so the first that is not finite is the last one read.
        shape.path_elements(tolerance).take(Self::MAX_POINTS + 1).all(|element| {
            writer.add(element);
            !matches!(element, PathEl::CurveTo(..)) || writer.pen[0].is_finite()
        });
        let mut written = writer.finish();

        let mut transform = transform;
        if let Ok(bounds) = written
            && reach(bounds, Vec2::ZERO) * scale > PRECISE_REACH
        {
            // Map data lies far from its origin and is brought back by the transform. Moving the
            // origin to the point that lands on the scene's own keeps the digits that `f32` loses.
            let origin = Some((transform.inverse() * Point::ZERO).to_vec2())
                .filter(|&origin| {
                    origin.is_finite()
                        && reach(bounds, origin) < 2.0 * reach(bounds, Vec2::ZERO)
                        && reach(bounds, origin) < Self::MAX_COORDINATE
                })
                .unwrap_or(Vec2::ZERO);
            self.truncate_points(start);
            let mut writer = Writer::new(self, stroked, origin);
            writer.add_in_pieces(shape.path_elements(tolerance), PRECISE_REACH / scale);
            written = writer.finish();
            transform = transform.pre_translate(origin);
        }

        let checked = written.and_then(|bounds| {
            check_limit("path points", self.points.len(), Self::MAX_POINTS)?;
            if self.points.len() > start {
                check_finite("a transformed coordinate", [reach(bounds, Vec2::ZERO) * scale])?;
            }
            Ok(bounds)
        });
        let bounds = checked.inspect_err(|_| self.truncate_points(start))?;
        if self.points.len() == start && !keep_empty {
            return Ok(None);
        }
        if self.transforms.last() != Some(&transform) {
            self.transforms.push(transform);
        }
        self.paths.push(Path {
            points: start as u32..self.points.len() as u32,
            bounds,
            transform: self.transforms.len() as u32 - 1,
        });
        Ok(Some(self.paths.len() as u32 - 1))
    }

    fn truncate_points(&mut self, len: usize) {
        self.points.truncate(len);
        self.tags.truncate(len);
    }
}

/// Checks a shape that paints nothing, so that whether it is an error does not depend on its brush.
pub(super) fn check_shape(shape: &impl Shape) -> Result<(), Error> {
    Scene::new().add_path(shape, Affine::IDENTITY, true, false).map(drop)
}

/// The largest distance along an axis from `origin` to a corner of `bounds`.
fn reach(bounds: [f32; 4], origin: Vec2) -> f64 {
    let [left, top, right, bottom] = bounds.map(f64::from);
    (left - origin.x)
        .abs()
        .max((right - origin.x).abs())
        .max((top - origin.y).abs())
        .max((bottom - origin.y).abs())
}

/// Appends one path's elements.
struct Writer<'a> {
    points: &'a mut Vec<[f32; 2]>,
    tags: &'a mut Vec<u8>,
    stroked: bool,
    origin: Vec2,
    path_start: usize,
    /// Where the open subpath starts in `points`, if it has a segment yet.
    subpath_start: usize,
    last_segment: usize,
    first: [f32; 2],
    pen: [f32; 2],
    /// The subpath has had a drawing command, though perhaps none of any length.
    touched: bool,
    /// The subpath began with a move, and not as the rest of a closed one.
    moved: bool,
    /// A coordinate of a point that starts no segment and so escapes the check of the stored points.
    stray: Option<f64>,
}

impl<'a> Writer<'a> {
    fn new(scene: &'a mut Scene, stroked: bool, origin: Vec2) -> Self {
        let start = scene.points.len();
        Self {
            points: &mut scene.points,
            tags: &mut scene.tags,
            stroked,
            origin,
            path_start: start,
            subpath_start: start,
            last_segment: start,
            first: [0.0; 2],
            pen: [0.0; 2],
            touched: false,
            moved: false,
            stray: None,
        }
    }

    #[inline]
    fn narrow(&self, point: Point) -> [f32; 2] {
        [(point.x - self.origin.x) as f32, (point.y - self.origin.y) as f32]
    }

    #[inline]
    fn add(&mut self, element: PathEl) {
        match element {
            PathEl::LineTo(to) => self.line(self.narrow(to)),
            PathEl::CurveTo(a, b, to) => {
                self.cubic([self.narrow(a), self.narrow(b), self.narrow(to)])
            }
            PathEl::QuadTo(control, to) => {
                let from = Point::new(self.pen[0].into(), self.pen[1].into()) + self.origin;
                let raise = |end: Point| self.narrow(end.lerp(control, 2.0 / 3.0));
                self.cubic([raise(from), raise(to), self.narrow(to)]);
            }
            PathEl::MoveTo(to) => {
                self.end_subpath(false);
                self.stray =
                    self.stray.or([to.x, to.y].into_iter().find(|value| !value.is_finite()));
                self.first = self.narrow(to);
                self.pen = self.first;
                self.moved = true;
            }
            PathEl::ClosePath => {
                self.touched |= self.moved;
                self.end_subpath(true);
            }
        }
    }

    /// Adds elements, and halves each segment until it is no longer than `precise`, or than its
    /// distance from the origin. Rounding far ends would move a segment where it passes near.
    fn add_in_pieces(&mut self, elements: impl Iterator<Item = PathEl>, precise: f64) {
        let (mut first, mut pen) = (Point::ZERO, Point::ZERO);
        for element in elements.chain([PathEl::MoveTo(self.origin.to_point())]) {
            let segment: PathSeg = match element {
                PathEl::LineTo(to) => Line::new(pen, to).into(),
                PathEl::QuadTo(a, to) => QuadBez::new(pen, a, to).into(),
                PathEl::CurveTo(a, b, to) => CubicBez::new(pen, a, b, to).into(),
                PathEl::MoveTo(_) | PathEl::ClosePath => {
                    if pen != first && (element == PathEl::ClosePath || !self.stroked) {
                        self.add_piece(Line::new(pen, first).into(), precise);
                    }
                    self.add(element);
                    first = element.end_point().unwrap_or(first);
                    pen = first;
                    continue;
                }
            };
            self.add_piece(segment, precise);
            pen = segment.end();
        }
    }

    fn add_piece(&mut self, segment: PathSeg, precise: f64) {
        let CubicBez { p0, p1, p2, p3 } = segment.to_cubic();
        let hull = Rect::from_points(p0, p1).union_pt(p2).union_pt(p3) - self.origin;
        let distance = hull.x0.max(hull.y0).max(-hull.x1).max(-hull.y1);
        // The last term ends the halving where `f64` itself runs out of digits.
        let longest = distance.max(precise).max(1e-12 * (p0.x.abs() + p0.y.abs()));
        if hull.size().max_side() > longest && self.points.len() <= Scene::MAX_POINTS {
            self.add_piece(segment.subsegment(0.0..0.5), precise);
            self.add_piece(segment.subsegment(0.5..1.0), precise);
        } else {
            self.add(segment.as_path_el());
        }
    }

    /// Stores the pen as a segment's first point. The segment's last point is stored by whatever follows it.
    #[inline]
    fn begin_segment(&mut self, kind: u8) {
        self.last_segment = self.points.len();
        self.points.push(self.pen);
        self.tags.push(kind);
    }

    #[inline]
    fn line(&mut self, to: [f32; 2]) {
        self.touched = true;
        if to != self.pen {
            self.begin_segment(tag::LINE);
            self.pen = to;
        }
    }

    #[inline]
    fn cubic(&mut self, [a, b, to]: [[f32; 2]; 3]) {
        self.touched = true;
        if [a, b, to] != [self.pen; 3] {
            self.begin_segment(tag::CUBIC);
            self.points.extend([a, b]);
            self.tags.extend([tag::NONE; 2]);
            self.pen = to;
        }
    }

    fn end_subpath(&mut self, close: bool) {
        let mut closed = close || !self.stroked;
        if self.points.len() > self.subpath_start {
            if closed {
                self.line(self.first);
            }
        } else if self.stroked && self.touched {
            self.begin_segment(tag::LINE);
            closed = false;
        }
        if self.points.len() > self.subpath_start {
            let closed = if closed { tag::CLOSED } else { 0 };
            self.tags[self.subpath_start] |= tag::FIRST | closed;
            self.tags[self.last_segment] |= tag::LAST | closed;
            self.points.push(self.pen);
            self.tags.push(tag::NONE);
        }
        self.subpath_start = self.points.len();
        self.touched = false;
        self.moved = false;
    }

    /// Ends the path, checks its points and returns their bounds.
    fn finish(mut self) -> Result<[f32; 4], Error> {
        self.end_subpath(false);
        check_finite("a path coordinate", self.stray)?;
        let points = &self.points[self.path_start..];
        let Some(&first) = points.first() else { return Ok([0.0; 4]) };
        let (mut low, mut high, mut fits) = (first, first, true);
        for point in points {
            for axis in 0..2 {
                low[axis] = if point[axis] < low[axis] { point[axis] } else { low[axis] };
                high[axis] = if point[axis] > high[axis] { point[axis] } else { high[axis] };
                fits &= point[axis].abs() <= Scene::MAX_COORDINATE as f32;
            }
        }
        if !fits {
            check_finite(
                "a path coordinate",
                points.as_flattened().iter().map(|&value| value.into()),
            )?;
        }
        Ok([low[0], low[1], high[0], high[1]])
    }
}
