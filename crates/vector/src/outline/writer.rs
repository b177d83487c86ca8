//! Transforms contours and appends them as edges.

use kurbo::{Affine, CubicBez, ParamCurve, Point, Rect};

use super::bounds::{EMPTY, FAR};
use super::cracks::Mender;
use super::edges::{Edges, Instance, Load, edge};
use crate::Error;
use crate::budget::Budget;
use crate::scene::list::tag;
use crate::scene::stretch;

/// Up to this many pixels from the origin, `f32` places a point to 1/512 of a pixel.
pub(crate) const NEAR: f64 = 32_768.0;

/// A task adds its points to the scene's count once it has this many.
const COUNT_BATCH: usize = 8192;

/// After this many halvings a piece is as short as `f64` can tell, however long a transform makes it.
pub(super) const MAX_HALVINGS: u32 = 64;

/// Whether an edge within `bounds` must be halved before it is rounded to `f32`.
///
/// An edge whose ends are far away can still cross the picture, and rounding them would move it there. Once no piece is
/// longer than its distance from the origin, each is as precise as the points around it.
pub(super) fn too_long(bounds: Rect) -> bool {
    let distance = bounds.x0.max(bounds.y0).max(-bounds.x1).max(-bounds.y1);
    bounds.width().max(bounds.height()) > distance.max(NEAR)
}

/// The box of a cubic's four points.
pub(super) fn hull(curve: CubicBez) -> Rect {
    Rect::from_points(curve.p0, curve.p1).union_pt(curve.p2).union_pt(curve.p3)
}

/// The box of a draw's points, and how much geometry they are.
#[derive(Clone, Copy)]
pub(super) struct Measure {
    pub(super) bounds: [f32; 4],
    pub(super) load: Load,
}

impl Measure {
    /// That of the same points under an affine map.
    #[inline]
    pub(super) fn placed(&self, [a, b, c, d, e, f]: [f32; 6]) -> Self {
        let [left, top, right, bottom] = self.bounds;
        let span = |from: f32, to: f32| if from < to { [from, to] } else { [to, from] };
        let [xx, xy] = [span(a * left, a * right), span(c * top, c * bottom)];
        let [yx, yy] = [span(b * left, b * right), span(d * top, d * bottom)];
        let growth = span(a.abs() + b.abs(), c.abs() + d.abs())[1];
        Self {
            bounds: [xx[0] + xy[0] + e, yx[0] + yy[0] + f, xx[1] + xy[1] + e, yx[1] + yy[1] + f],
            load: Load { travel: self.load.travel * growth, ..self.load },
        }
    }
}

/// Appends the contours of one draw after another.
pub(super) struct Writer<'a> {
    edges: Edges,
    budget: &'a Budget,
    /// How many of the points the budget knows of.
    counted: usize,
    window: Rect,
    mender: Mender,
    /// How many of each the draw has.
    cubics: u32,
    sides: u32,
    /// The draw's index, as it stands in a tag.
    draw: u32,
    draw_start: usize,
    contour_start: usize,
    transform: Affine,
    /// The draw reaches past [`NEAR`], so its edges may be [`too_long`].
    far: bool,
    /// In a far draw, the contour's first and latest points, transformed.
    first: Point,
    last: Point,
}

impl<'a> Writer<'a> {
    /// Starts over in `edges`.
    pub(super) fn new(mut edges: Edges, budget: &'a Budget, window: Rect) -> Self {
        edges.points.clear();
        edges.tags.clear();
        edges.instances.clear();
        Self {
            edges,
            budget,
            counted: 0,
            window,
            mender: Mender::default(),
            cubics: 0,
            sides: 0,
            draw: 0,
            draw_start: 0,
            contour_start: 0,
            transform: Affine::IDENTITY,
            far: false,
            first: Point::ZERO,
            last: Point::ZERO,
        }
    }

    pub(super) fn into_edges(self) -> Edges {
        self.edges
    }

    /// Returns the index of the draw's first point.
    #[inline]
    pub(super) fn begin_draw(&mut self, index: u32) -> u32 {
        self.draw = index << edge::DRAW_SHIFT;
        self.draw_start = self.edges.points.len();
        (self.contour_start, self.cubics, self.sides) = (self.draw_start, 0, 0);
        self.draw_start as u32
    }

    /// Drops what the draw has written.
    pub(super) fn discard(&mut self) {
        self.edges.points.truncate(self.draw_start);
        self.edges.tags.truncate(self.draw_start);
        self.edges.instances.pop_if(|last| last.draw == self.draw >> edge::DRAW_SHIFT);
        self.counted = self.counted.min(self.draw_start);
    }

    /// Fails once the scene's outlines have too many points.
    #[inline]
    pub(super) fn charge(&mut self) -> Result<(), Error> {
        let uncounted = self.edges.points.len() - self.counted;
        if uncounted >= COUNT_BATCH {
            self.budget.spend(uncounted)?;
            self.counted += uncounted;
        }
        Ok(())
    }

    /// Sets the transform of what follows, which stays within `margin` of `points`, as they do within `reach` of their
    /// origin. Returns false if it lies far away, and outside the window.
    #[inline]
    pub(super) fn place(
        &mut self,
        points: &[Point],
        reach: f32,
        margin: f64,
        transform: Affine,
    ) -> bool {
        let ([a, b, c, d, e, f], reach) = (transform.as_coeffs(), f64::from(reach) + margin);
        self.far = (a.abs() + c.abs()) * reach + e.abs() > NEAR
            || (b.abs() + d.abs()) * reach + f.abs() > NEAR;
        self.transform = transform;
        !self.far || self.place_far(points, margin)
    }

    /// Map data lies far from its origin, but the transform may bring it back.
    #[cold]
    fn place_far(&mut self, points: &[Point], margin: f64) -> bool {
        let Some(first) = points.first().map(|&point| self.transform * point) else { return true };
        let widen = |bounds: Rect, point: &Point| bounds.union_pt(self.transform * *point);
        // An aliased stroke may be widened to a pixel.
        let margin = margin * stretch(self.transform) + 2.0;
        let bounds =
            points.iter().fold(Rect::from_points(first, first), widen).inflate(margin, margin);
        self.far = !Rect::new(-NEAR, -NEAR, NEAR, NEAR).contains_rect(bounds);
        bounds.overlaps(self.window)
    }

    /// Changes the space that the draw's next points are given in.
    pub(super) fn set_transform(&mut self, transform: Affine) {
        self.transform = transform;
    }

    pub(super) fn is_far(&self) -> bool {
        self.far
    }

    pub(super) fn transform(&self) -> Affine {
        self.transform
    }

    /// Writes the path that was placed, as a fill.
    #[inline]
    pub(super) fn fill(&mut self, points: &[Point], tags: &[u8]) {
        if self.far {
            for (index, &word) in tags.iter().enumerate() {
                let next = |step: usize| points[index + step];
                if word & tag::FIRST != 0 {
                    self.line_to(next(0));
                }
                match word & tag::KIND {
                    tag::LINE => self.line_to(next(1)),
                    tag::CUBIC => self.curve_to(next(1), next(2), next(3)),
                    _ => {}
                }
                if word & tag::LAST != 0 {
                    self.close();
                }
            }
        } else {
            self.copy(points, tags, self.transform);
        }
    }

    /// Writes a fill whose edges are not too long.
    #[inline]
    pub(super) fn copy(&mut self, points: &[Point], tags: &[u8], transform: Affine) {
        const { assert!(tag::LINE as u32 == edge::LINE && tag::CUBIC as u32 == edge::CUBIC) };
        let draw = self.draw;
        self.edges.points.extend(points.iter().map(|&point| narrow(transform * point)));
        self.edges.tags.extend(tags.iter().map(|word| draw | u32::from(word & tag::KIND)));
        // Of the kinds, only a cubic has this bit.
        self.cubics = tags.iter().map(|word| u32::from(word >> 1 & 1)).sum();
    }

    /// Makes the draw's contours wind alike where they abut.
    pub(super) fn mend_cracks(&mut self) {
        let Edges { points, tags, .. } = &mut self.edges;
        self.mender.mend(&mut points[self.draw_start..], &mut tags[self.draw_start..]);
    }

    #[inline]
    pub(super) fn instance(&mut self, shift: [f32; 2], first_point: u32, points: u32) {
        let draw = self.draw >> edge::DRAW_SHIFT;
        self.edges.instances.push(Instance { shift, first_point, points, draw, points_before: 0 });
        self.edges.points.push([0.0; 2]);
        self.edges.tags.push(self.draw | edge::INSTANCE);
    }

    /// Ends the draw's geometry, and measures its points.
    #[inline]
    pub(super) fn measure(&mut self) -> Measure {
        let points = &mut self.edges.points[self.draw_start..];
        if self.far {
            points.as_flattened_mut().iter_mut().for_each(|value| *value = value.clamp(-FAR, FAR));
        }
        // Two points to a vector, each with the step to the point after it.
        let [mut low, mut high, mut travel] = [[EMPTY[0]; 4], [EMPTY[2]; 4], [0.0; 4]];
        let mut take = |pair: [f32; 4], next: [f32; 4]| {
            for lane in 0..4 {
                low[lane] = if pair[lane] < low[lane] { pair[lane] } else { low[lane] };
                high[lane] = if pair[lane] > high[lane] { pair[lane] } else { high[lane] };
                travel[lane] += (next[lane] - pair[lane]).abs();
            }
        };
        if let [.., [before_x, before_y], [x, y]] = *points {
            let values = points.as_flattened();
            let pairs = values.as_chunks().0.iter().zip(values[2..].as_chunks().0);
            pairs.for_each(|(&pair, &next)| take(pair, next));
            let [from_x, from_y] =
                if points.len().is_multiple_of(2) { [before_x, before_y] } else { [x, y] };
            take([from_x, from_y, x, y], [x, y, x, y]);
        }
        let low = [0, 1].map(|x| if low[x] < low[x + 2] { low[x] } else { low[x + 2] });
        let high = [0, 1].map(|x| if high[x] > high[x + 2] { high[x] } else { high[x + 2] });
        let travel = (travel[0] + travel[2]) + (travel[1] + travel[3]);
        Measure {
            bounds: [low[0], low[1], high[0], high[1]],
            load: Load {
                points: points.len() as u32,
                cubics: self.cubics,
                sides: self.sides,
                travel,
            },
        }
    }

    pub(super) fn mark(&mut self) {
        self.edges.points.push([0.0; 2]);
        self.edges.tags.push(self.draw | edge::MARK);
    }

    /// Appends a point of a polyline's centre line with its tag. The caller makes whole runs of them.
    #[inline]
    pub(super) fn spine_point(&mut self, point: Point, word: u32) {
        self.edges.points.push(narrow(self.transform * point));
        self.edges.tags.push(self.draw | word);
    }

    /// Draws a line, or starts a contour if none is open.
    #[inline(always)]
    pub(super) fn line_to(&mut self, to: Point) {
        let to = self.transform * to;
        if self.far { self.far_line(to) } else { self.push([to]) }
    }

    #[inline]
    pub(super) fn curve_to(&mut self, a: Point, b: Point, to: Point) {
        let [a, b, to] = [self.transform * a, self.transform * b, self.transform * to];
        if self.far {
            self.far_curve(CubicBez::new(self.last, a, b, to));
        } else {
            self.edge(edge::CUBIC, [a, b, to]);
        }
    }

    /// Draws the side of a stroked curve that runs from the latest point to `to`.
    pub(super) fn side_to(&mut self, curve: CubicBez, to: Point) {
        let curve = self.transform * curve;
        self.edge(edge::SIDE, [curve.p0, curve.p1, curve.p2, curve.p3, self.transform * to]);
    }

    #[inline]
    pub(super) fn close(&mut self) {
        let [first, .., last] = self.edges.points[self.contour_start..] else {
            self.edges.points.truncate(self.contour_start);
            return self.edges.tags.truncate(self.contour_start);
        };
        if self.far && self.last != self.first {
            self.far_line(self.first);
        } else if last != first {
            self.edges.points.push(first);
            self.edges.tags.push(0);
        }
        self.retag(0);
        self.contour_start = self.edges.points.len();
    }

    #[cold]
    fn far_line(&mut self, to: Point) {
        if self.edges.points.len() == self.contour_start {
            self.first = to;
        } else if too_long(Rect::from_points(self.last, to)) {
            self.far_line(self.last.midpoint(to));
            return self.far_line(to);
        }
        self.last = to;
        self.push([to]);
    }

    #[cold]
    fn far_curve(&mut self, curve: CubicBez) {
        if too_long(hull(curve)) {
            let (first, second) = curve.subdivide();
            self.far_curve(first);
            self.far_curve(second);
        } else {
            self.edge(edge::CUBIC, [curve.p1, curve.p2, curve.p3]);
        }
    }

    /// Starts a curve at the latest point, and appends the rest of its points.
    #[inline(always)]
    fn edge<const N: usize>(&mut self, kind: u32, points: [Point; N]) {
        self.retag(kind);
        *(if kind == edge::SIDE { &mut self.sides } else { &mut self.cubics }) += 1;
        self.last = points[N - 1];
        self.push(points);
    }

    /// Says what starts at the latest point.
    #[inline(always)]
    fn retag(&mut self, kind: u32) {
        if let Some(start) = self.edges.tags.last_mut() {
            *start = self.draw | kind;
        }
    }

    /// Appends points. A line starts at the last, unless a curve or the contour's end says otherwise.
    #[inline(always)]
    fn push<const N: usize>(&mut self, points: [Point; N]) {
        let mut tags = [self.draw; N];
        tags[N - 1] |= edge::LINE;
        self.edges.points.extend_from_slice(&points.map(narrow));
        self.edges.tags.extend_from_slice(&tags);
    }
}

#[inline]
fn narrow(point: Point) -> [f32; 2] {
    [point.x as f32, point.y as f32]
}
