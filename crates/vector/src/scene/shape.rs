//! What a scene takes as a shape, and paths that it stores once however often they are drawn.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use kurbo::{PathEl, PathSeg, Shape};

use super::list::MAX_COORDINATE;
use crate::Error;
use crate::error::check_finite;
use crate::overlap::Polygon;

/// How far the cubics that stand for an arc may stray from it, in scene units. It leaves room for a scene to be
/// enlarged 100 times.
pub(super) const ARC_TOLERANCE: f64 = 1e-3;

/// A shared path is tested for overlaps up to this many elements. The test's time grows with their square.
const MAX_TESTED_ELEMENTS: usize = 128;

/// A shape to fill, stroke or clip with: any kurbo [`Shape`], or a [`SharedPath`].
pub trait Geometry: sealed::Elements {}

impl<T: sealed::Elements> Geometry for T {}

mod sealed {
    use super::{PathEl, SharedPath};

    pub trait Elements {
        fn elements_within(&self, tolerance: f64) -> impl Iterator<Item = PathEl>;

        fn as_shared(&self) -> Option<&SharedPath>;
    }
}

impl<T: Shape> sealed::Elements for T {
    #[inline]
    fn elements_within(&self, tolerance: f64) -> impl Iterator<Item = PathEl> {
        self.path_elements(tolerance)
    }

    #[inline]
    fn as_shared(&self) -> Option<&SharedPath> {
        None
    }
}

impl sealed::Elements for SharedPath {
    fn elements_within(&self, _: f64) -> impl Iterator<Item = PathEl> {
        self.elements.iter().copied()
    }

    #[inline]
    fn as_shared(&self) -> Option<&SharedPath> {
        Some(self)
    }
}

/// A path that a scene stores once, however often it is drawn. Clones are the same path, and are cheap.
///
/// Each fill or clip of it is an instance: the renderers keep and upload one copy of its edges. Each stroke of it still
/// has an outline of its own.
///
/// ```
/// use twinpass_vector::kurbo::{Affine, Circle};
/// use twinpass_vector::peniko::{Color, Fill};
/// use twinpass_vector::{Scene, SharedPath};
///
/// let (mut scene, marker) = (Scene::new(), SharedPath::new(&Circle::new((0.0, 0.0), 3.0))?);
/// for n in 0..10_000 {
///     let place = Affine::translate((f64::from(n % 100) * 8.0, f64::from(n / 100) * 8.0));
///     scene.fill(Fill::NonZero, place, Color::BLACK, None, &marker)?;
/// }
/// # Ok::<(), twinpass_vector::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SharedPath {
    /// No other path has it.
    pub(super) id: u64,
    elements: Arc<[PathEl]>,
    /// Its fill is known not to overlap itself.
    pub(super) plain: bool,
}

impl SharedPath {
    /// Copies a shape. Its arcs become cubics that stray by at most 1/1000 of a unit and 1/100,000 of its size.
    pub fn new(shape: &impl Shape) -> Result<Self, Error> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);

        // An arc of infinite radius has elements without end, but each is checked as it comes.
        let size = shape.bounding_box().size().max_side();
        let tolerance = (1e-5 * size).clamp(1.0 / MAX_COORDINATE, ARC_TOLERANCE);
        let checked = |element: PathEl| {
            let points = match element {
                PathEl::MoveTo(to) | PathEl::LineTo(to) => [to; 3],
                PathEl::QuadTo(a, to) => [a, to, to],
                PathEl::CurveTo(a, b, to) => [a, b, to],
                PathEl::ClosePath => return Ok(element),
            };
            check_finite("a path coordinate", points.iter().flat_map(|point| [point.x, point.y]))
                .map(|()| element)
        };
        let elements =
            shape.path_elements(tolerance).map(checked).collect::<Result<Arc<_>, _>>()?;
        let plain = is_plain(&elements);
        Ok(Self { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), elements, plain })
    }
}

fn is_plain(elements: &[PathEl]) -> bool {
    if elements.len() > MAX_TESTED_ELEMENTS || !matches!(elements, [PathEl::MoveTo(_), ..]) {
        return false;
    }
    let mut polygon = Polygon::default();
    for subpath in elements.chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_))) {
        for segment in kurbo::segments(subpath.iter().copied().chain([PathEl::ClosePath])) {
            match segment {
                PathSeg::Line(line) => polygon.line(line.p0, line.p1),
                curve => polygon.cubic(curve.to_cubic()),
            }
        }
    }
    polygon.is_plain()
}
