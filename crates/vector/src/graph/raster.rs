//! The grid of pixels that a filter or a pattern is worked out on. Its axes are those of user space.

use kurbo::{Affine, Rect};

use super::extent::Extent;

/// Under a strong skew, an axis gets at most this many times the pixels that the picture can tell apart along it.
const MAX_OVERSAMPLING: f64 = 2.0;

/// From user space to pixels. Both scales are above zero.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Raster {
    pub(crate) scale: [f64; 2],
    pub(crate) shift: [f64; 2],
}

impl Raster {
    /// A grid as fine as the picture's, where `transform` leads from user space to the picture.
    ///
    /// If it only scales, flips or turns by right angles, the two grids' pixels coincide. `None` if it has no inverse.
    pub(crate) fn new(transform: Affine) -> Option<Self> {
        let [a, b, c, d, x, y] = transform.as_coeffs();
        let (lengths, area) = ([a.hypot(b), c.hypot(d)], transform.determinant().abs());
        let scale = [0, 1].map(|at| lengths[at].min(MAX_OVERSAMPLING * area / lengths[1 - at]));
        let flat = |small: f64, length: f64| small.abs() <= 1e-9 * length;
        let shift = if flat(b, lengths[0]) && flat(c, lengths[1]) {
            [x * a.signum(), y * d.signum()]
        } else if flat(a, lengths[0]) && flat(d, lengths[1]) {
            [y * b.signum(), x * c.signum()]
        } else {
            [0.0; 2]
        };
        // Without whole pixels of shift, every window of a picture gets the same grid.
        let raster = Self { scale, shift: shift.map(|shift| shift - shift.floor()) };
        (area.is_normal() && x.is_finite() && y.is_finite()).then_some(raster)
    }

    pub(crate) fn to_affine(self) -> Affine {
        Affine::new([self.scale[0], 0.0, 0.0, self.scale[1], self.shift[0], self.shift[1]])
    }

    pub(crate) fn lengths(self, lengths: [f32; 2]) -> [f64; 2] {
        [0, 1].map(|axis| f64::from(lengths[axis]) * self.scale[axis])
    }

    pub(crate) fn point(self, point: [f32; 2]) -> [f64; 2] {
        let lengths = self.lengths(point);
        [lengths[0] + self.shift[0], lengths[1] + self.shift[1]]
    }

    /// Every pixel that a rectangle of user space touches.
    pub(crate) fn covering(self, rect: Rect) -> Extent {
        let to_pixels = self.to_affine();
        let (start, end) =
            (to_pixels * rect.origin(), to_pixels * kurbo::Point::new(rect.x1, rect.y1));
        Extent::covering(Rect::new(start.x, start.y, end.x, end.y))
    }
}
