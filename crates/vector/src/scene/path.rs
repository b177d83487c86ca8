//! Turns shapes into points and tags.

use kurbo::{Affine, PathEl, Point};

use super::list::{List, MAX_COORDINATE, MAX_POINTS, NO_SHAPE, Path, Shape, tag};
use super::shape::{ARC_TOLERANCE, Geometry};
use crate::Error;
use crate::error::{check_finite, check_limit};
use crate::id_map::IdMap;

/// Points that are closer than this share of the path's reach differ only by the rounding of `f64` sums, as do the
/// ends of an arc and of the line that it continues. The step between them has no direction to join with.
const SAME_POINT: f64 = 1.0 / (1_u64 << 44) as f64;

/// Where each shared path's points are in a list, by its id times two, plus one if they are for a stroke.
pub(super) type KnownPaths = IdMap<u64, Path>;

impl List {
    /// Appends a shape and returns the index of its path. `None` if it has no segments, unless `keep_empty`.
    #[inline(always)]
    pub(super) fn add_path(
        &mut self,
        known: &mut KnownPaths,
        shape: &impl Geometry,
        transform: Affine,
        stroked: bool,
        keep_empty: bool,
    ) -> Result<Option<u32>, Error> {
        let scale = stretch(transform);
        let key = shape.as_shared().map(|shared| 2 * shared.id + u64::from(stroked));
        let mut path = match key.and_then(|key| known.get(&key)) {
            Some(path) => {
                check_finite("a transformed coordinate", [f64::from(path.reach) * scale])?;
                path.clone()
            }
            None => {
                let tolerance = (ARC_TOLERANCE / scale).clamp(1e-9, 1e9);
                let mut path = self.add_points(shape.elements_within(tolerance), scale, stroked)?;
                if let (Some(key), Some(shared)) = (key, shape.as_shared()) {
                    if !stroked {
                        path.shape = self.shapes.len() as u32;
                        self.shapes
                            .push(Shape { points: path.points.clone(), plain: shared.plain });
                    }
                    known.insert(key, path.clone());
                }
                path
            }
        };
        if path.points.is_empty() && !keep_empty {
            return Ok(None);
        }
        if !self.is_last_transform(transform) {
            self.transforms.push(transform);
        }
        path.transform = self.transforms.len() as u32 - 1;
        self.paths.push(path);
        Ok(Some(self.paths.len() as u32 - 1))
    }

    /// Appends points, or none if they break a limit once they are enlarged `scale` times.
    #[inline]
    fn add_points(
        &mut self,
        elements: impl Iterator<Item = PathEl>,
        scale: f64,
        stroked: bool,
    ) -> Result<Path, Error> {
        let start = self.points.len();
        let mut writer = Writer::new(self, stroked);
        for element in elements {
            writer.add(element);
            // An arc of infinite radius has elements without end.
            if writer.reach > MAX_COORDINATE.to_bits() {
                break;
            }
        }
        let reach = writer.finish();
        check_finite("a path coordinate", [reach])
            .and_then(|()| check_finite("a transformed coordinate", [reach * scale]))
            .and_then(|()| check_limit("path points", self.points.len(), MAX_POINTS))
            .inspect_err(|_| {
                self.points.truncate(start);
                self.tags.truncate(start);
            })?;
        let points = start as u32..self.points.len() as u32;
        Ok(Path { points, reach: reach as f32, transform: 0, shape: NO_SHAPE })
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
}

/// The most that a transform multiplies the larger coordinate of a vector by.
#[inline]
pub(crate) fn stretch(transform: Affine) -> f64 {
    let [a, b, c, d, ..] = transform.as_coeffs();
    let (across, down) = (a.abs() + c.abs(), b.abs() + d.abs());
    if across > down { across } else { down }
}

/// Checks a shape that paints nothing, so that whether it is an error does not depend on its brush.
#[cold]
pub(super) fn check_shape(shape: &impl Geometry) -> Result<(), Error> {
    if shape.as_shared().is_some() {
        return Ok(());
    }
    List::default().add_points(shape.elements_within(ARC_TOLERANCE), 1.0, true).map(drop)
}

/// Appends one path's elements.
struct Writer<'a> {
    points: &'a mut Vec<Point>,
    tags: &'a mut Vec<u8>,
    stroked: bool,
    /// Where the open subpath starts in `points`, if it has a segment yet.
    subpath_start: usize,
    last_segment: usize,
    first: Point,
    pen: Point,
    /// The subpath has had a drawing command, though perhaps none of any length.
    touched: bool,
    /// The subpath began with a move, and not as the rest of a closed one.
    moved: bool,
    /// The bits of the largest magnitude so far. As integers, NaN is above every number.
    reach: u64,
}

impl<'a> Writer<'a> {
    #[inline(always)]
    fn new(list: &'a mut List, stroked: bool) -> Self {
        let start = list.points.len();
        Self {
            points: &mut list.points,
            tags: &mut list.tags,
            stroked,
            subpath_start: start,
            last_segment: start,
            first: Point::ZERO,
            pen: Point::ZERO,
            touched: false,
            moved: false,
            reach: 0,
        }
    }

    #[inline(always)]
    fn reach_to(&mut self, point: Point) {
        self.reach = self.reach.max(point.x.abs().to_bits().max(point.y.abs().to_bits()));
    }

    #[inline(always)]
    fn differ(&self, a: Point, b: Point) -> bool {
        (a.x - b.x).abs() + (a.y - b.y).abs() > f64::from_bits(self.reach) * SAME_POINT
    }

    #[inline(always)]
    fn add(&mut self, element: PathEl) {
        match element {
            PathEl::LineTo(to) => {
                self.reach_to(to);
                self.line(to);
            }
            PathEl::CurveTo(a, b, to) => self.cubic(a, b, to),
            PathEl::QuadTo(control, to) => {
                self.cubic(self.pen.lerp(control, 2.0 / 3.0), to.lerp(control, 2.0 / 3.0), to);
            }
            PathEl::MoveTo(to) => {
                self.end_subpath(false);
                self.reach_to(to);
                (self.first, self.pen, self.moved) = (to, to, true);
            }
            PathEl::ClosePath => {
                self.touched |= self.moved;
                self.end_subpath(true);
            }
        }
    }

    /// Stores the pen as a segment's first point. The segment's last point is stored by whatever follows it.
    #[inline(always)]
    fn begin_line(&mut self) {
        self.last_segment = self.points.len();
        self.points.push(self.pen);
        self.tags.push(tag::LINE);
    }

    #[inline(always)]
    fn line(&mut self, to: Point) {
        self.touched = true;
        if self.differ(to, self.pen) {
            self.begin_line();
            self.pen = to;
        }
    }

    #[inline(always)]
    fn cubic(&mut self, a: Point, b: Point, to: Point) {
        self.reach_to(a);
        self.reach_to(b);
        self.reach_to(to);
        self.touched = true;
        if self.differ(to, self.pen) || self.differ(a, to) || self.differ(b, to) {
            self.last_segment = self.points.len();
            self.points.extend_from_slice(&[self.pen, a, b]);
            self.tags.extend_from_slice(&[tag::CUBIC, tag::NONE, tag::NONE]);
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
                self.pen = self.first;
            }
        } else if self.stroked {
            self.begin_line();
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
    fn finish(mut self) -> f64 {
        self.end_subpath(false);
        f64::from_bits(self.reach)
    }
}
