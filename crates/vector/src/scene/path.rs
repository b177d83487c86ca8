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

const MAX_REACH: u32 = (Scene::MAX_COORDINATE as f32).to_bits();

impl Scene {
    /// Appends a shape and returns the index of its path. `None` if it has no segments, unless
    /// `keep_empty`.
    #[inline]
    pub(super) fn add_path(
        &mut self,
        shape: &impl Shape,
        mut transform: Affine,
        stroked: bool,
        keep_empty: bool,
    ) -> Result<Option<u32>, Error> {
        let [a, b, c, d, ..] = transform.as_coeffs();
        let (across, down) = (a.abs() + c.abs(), b.abs() + d.abs());
        let scale = if across > down { across } else { down };
        let elements = || shape.path_elements((ARC_TOLERANCE / scale).clamp(1e-9, 1e9));
        let start = self.points.len();
        let mut writer = Writer::new(self, stroked, Vec2::ZERO);
        for element in elements() {
            writer.add(element);
            // An arc of infinite radius has elements without end.
            if writer.reach > MAX_REACH {
                break;
            }
        }
        let mut reach = writer.finish();
        let near = f64::from(reach) * scale <= PRECISE_REACH && reach.to_bits() <= MAX_REACH;
        if !near || self.points.len() > Self::MAX_POINTS {
            self.truncate_points(start);
            (reach, transform) = self
                .add_far_path(&mut elements(), reach.into(), transform, scale, stroked)
                .inspect_err(|_| self.truncate_points(start))?;
        }
        if self.points.len() == start && !keep_empty {
            return Ok(None);
        }
        if !self.is_last_transform(transform) {
            self.transforms.push(transform);
        }
        self.paths.push(Path {
            points: start as u32..self.points.len() as u32,
            reach,
            transform: self.transforms.len() as u32 - 1,
        });
        Ok(Some(self.paths.len() as u32 - 1))
    }

    /// Refuses a path that breaks a limit, and else appends it with the precision that its reach
    /// calls for. Returns its new reach and transform.
    #[cold]
    fn add_far_path(
        &mut self,
        elements: &mut dyn Iterator<Item = PathEl>,
        reach: f64,
        transform: Affine,
        scale: f64,
        stroked: bool,
    ) -> Result<(f32, Affine), Error> {
        check_finite("a path coordinate", [reach])?;
        check_finite("a transformed coordinate", [reach * scale])?;
        // Map data lies far from its origin and is brought back by the transform. Moving the origin
        // to the point that lands on the scene's own keeps the digits that `f32` would lose.
        let origin = (transform.inverse() * Point::ZERO).to_vec2();
        let origin = if origin.length() <= 3.0 * reach { origin } else { Vec2::ZERO };
        let mut writer = Writer::new(self, stroked, origin);
        writer.add_in_pieces(elements, PRECISE_REACH / scale);
        let reach = writer.finish();
        check_limit("path points", self.points.len(), Self::MAX_POINTS)?;
        Ok((reach, transform.pre_translate(origin)))
    }

    /// Compares without a branch for each coefficient.
    #[inline]
    pub(super) fn is_last_transform(&self, transform: Affine) -> bool {
        self.transforms.last().is_some_and(|last| {
            last.as_coeffs()
                .iter()
                .zip(transform.as_coeffs())
                .fold(true, |same, (a, b)| same & (*a == b))
        })
    }

    fn truncate_points(&mut self, len: usize) {
        self.points.truncate(len);
        self.tags.truncate(len);
    }
}

/// Checks a shape that paints nothing, so that whether it is an error does not depend on its brush.
#[cold]
pub(super) fn check_shape(shape: &impl Shape) -> Result<(), Error> {
    Scene::new().add_path(shape, Affine::IDENTITY, true, false).map(drop)
}

/// Appends one path's elements.
struct Writer<'a> {
    points: &'a mut Vec<[f32; 2]>,
    tags: &'a mut Vec<u8>,
    stroked: bool,
    origin: Vec2,
    /// Where the open subpath starts in `points`, if it has a segment yet.
    subpath_start: usize,
    last_segment: usize,
    first: [f32; 2],
    pen: [f32; 2],
    /// The subpath has had a drawing command, though perhaps none of any length.
    touched: bool,
    /// The subpath began with a move, and not as the rest of a closed one.
    moved: bool,
    /// The bits of the largest magnitude so far. As integers, NaN is above every number.
    reach: u32,
}

impl<'a> Writer<'a> {
    #[inline(always)]
    fn new(scene: &'a mut Scene, stroked: bool, origin: Vec2) -> Self {
        let start = scene.points.len();
        Self {
            points: &mut scene.points,
            tags: &mut scene.tags,
            stroked,
            origin,
            subpath_start: start,
            last_segment: start,
            first: [0.0; 2],
            pen: [0.0; 2],
            touched: false,
            moved: false,
            reach: 0,
        }
    }

    #[inline(always)]
    fn narrow(&mut self, point: Point) -> [f32; 2] {
        let [x, y] = [(point.x - self.origin.x) as f32, (point.y - self.origin.y) as f32];
        self.reach = self.reach.max(x.abs().to_bits().max(y.abs().to_bits()));
        [x, y]
    }

    #[inline(always)]
    fn add(&mut self, element: PathEl) {
        match element {
            PathEl::LineTo(to) => {
                let to = self.narrow(to);
                self.line(to);
            }
            PathEl::CurveTo(a, b, to) => self.cubic(a, b, to),
            PathEl::QuadTo(control, to) => {
                let from = Point::new(self.pen[0].into(), self.pen[1].into()) + self.origin;
                self.cubic(from.lerp(control, 2.0 / 3.0), to.lerp(control, 2.0 / 3.0), to);
            }
            PathEl::MoveTo(to) => {
                self.end_subpath(false);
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
    #[inline(always)]
    fn begin_segment(&mut self, kind: u8) {
        self.last_segment = self.points.len();
        self.points.push(self.pen);
        self.tags.push(kind);
    }

    #[inline(always)]
    fn line(&mut self, to: [f32; 2]) {
        self.touched = true;
        if differ(to, self.pen) {
            self.begin_segment(tag::LINE);
            self.pen = to;
        }
    }

    #[inline(always)]
    fn cubic(&mut self, a: Point, b: Point, to: Point) {
        let [a, b, to] = [self.narrow(a), self.narrow(b), self.narrow(to)];
        self.touched = true;
        if differ(to, self.pen) || differ(a, to) || differ(b, to) {
            self.begin_segment(tag::CUBIC);
            self.points.extend([a, b]);
            self.tags.extend([tag::NONE; 2]);
            self.pen = to;
        }
    }

    #[inline(always)]
    fn end_subpath(&mut self, close: bool) {
        if !self.touched {
            return;
        }
        let mut closed = close || !self.stroked;
        if self.points.len() > self.subpath_start {
            if closed {
                self.line(self.first);
            }
        } else if self.stroked {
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

    /// Ends the path, and returns the largest magnitude of a coordinate.
    #[inline(always)]
    fn finish(mut self) -> f32 {
        self.end_subpath(false);
        f32::from_bits(self.reach)
    }
}

/// One branch, where `!=` takes two: horizontal and vertical lines would make the first a guess.
#[inline(always)]
fn differ(a: [f32; 2], b: [f32; 2]) -> bool {
    (a[0] != b[0]) | (a[1] != b[1])
}
