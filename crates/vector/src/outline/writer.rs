//! Transforms contours and appends them as edges.

use kurbo::{Affine, CubicBez, ParamCurve, Point, Rect};

use super::bounds::{EMPTY, FAR};
use super::{Edges, edge};
use crate::Scene;
use crate::scene::list::{Path, tag};

/// Up to this many pixels from the origin, `f32` places a point to 1/512 of a pixel.
const NEAR: f64 = 32_768.0;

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

/// Appends the contours of one draw after another.
pub(super) struct Writer {
    edges: Edges,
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

impl Writer {
    /// Starts over in `edges`, with room for about `points`.
    pub(super) fn new(mut edges: Edges, points: usize) -> Self {
        edges.points.clear();
        edges.tags.clear();
        edges.points.reserve(points);
        edges.tags.reserve(points);
        Self {
            edges,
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

    pub(super) fn begin_draw(&mut self, index: u32) {
        self.draw = index << edge::DRAW_SHIFT;
        self.draw_start = self.edges.points.len();
        self.contour_start = self.draw_start;
    }

    /// Sets the transform of what follows, which stays within `reach` of `path`.
    pub(super) fn place(&mut self, path: &Path, reach: f64, transform: Affine) {
        let ([a, b, c, d, e, f], reach) = (transform.as_coeffs(), f64::from(path.reach) + reach);
        self.far = (a.abs() + c.abs()) * reach + e.abs() > NEAR
            || (b.abs() + d.abs()) * reach + f.abs() > NEAR;
        self.transform = transform;
    }

    pub(super) fn is_far(&self) -> bool {
        self.far
    }

    pub(super) fn transform(&self) -> Affine {
        self.transform
    }

    /// Writes a filled path, and returns its bounds.
    pub(super) fn fill(&mut self, scene: &Scene, path: &Path, transform: Affine) -> [f32; 4] {
        self.place(path, 0.0, transform);
        let range = path.points.start as usize..path.points.end as usize;
        let (points, tags) = (&scene.points[range.clone()], &scene.tags[range]);
        let at = |&[x, y]: &[f32; 2]| Point::new(x.into(), y.into());
        if self.far {
            for (index, &word) in tags.iter().enumerate() {
                let next = |step: usize| at(&points[index + step]);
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
            const { assert!(tag::LINE as u32 == edge::LINE && tag::CUBIC as u32 == edge::CUBIC) };
            let draw = self.draw;
            self.edges.points.extend(points.iter().map(|point| narrow(transform * at(point))));
            self.edges.tags.extend(tags.iter().map(|word| draw | u32::from(word & tag::KIND)));
        }
        self.bounds([0.0; 2])
    }

    /// Ends the draw's geometry, and returns the box of its points grown by `margin`.
    pub(super) fn bounds(&mut self, margin: [f32; 2]) -> [f32; 4] {
        let points = &mut self.edges.points[self.draw_start..];
        if self.far {
            points.as_flattened_mut().iter_mut().for_each(|value| *value = value.clamp(-FAR, FAR));
        }
        // Two points to a vector.
        let [mut low, mut high] = [[EMPTY[0]; 4], [EMPTY[2]; 4]];
        let mut widen = |pair: [f32; 4]| {
            for lane in 0..4 {
                low[lane] = if pair[lane] < low[lane] { pair[lane] } else { low[lane] };
                high[lane] = if pair[lane] > high[lane] { pair[lane] } else { high[lane] };
            }
        };
        points.as_flattened().as_chunks().0.iter().copied().for_each(&mut widen);
        if let Some(&[x, y]) = points.last() {
            widen([x, y, x, y]);
        }
        let low = [0, 1].map(|x| if low[x] < low[x + 2] { low[x] } else { low[x + 2] });
        let high = [0, 1].map(|x| if high[x] > high[x + 2] { high[x] } else { high[x + 2] });
        [low[0] - margin[0], low[1] - margin[1], high[0] + margin[0], high[1] + margin[1]]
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
