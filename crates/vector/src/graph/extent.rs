//! Rectangles of whole pixels, anywhere in the plane.

use kurbo::Rect;

/// Coordinates are held within this, where `f64` still has fractions of a pixel and products fit `i64`.
const FAR: i64 = 1 << 44;
/// An edge this near to a pixel's, in pixels, is taken to lie on it. SVG's numbers are only `f32`.
const SLACK: f64 = 1e-3;

/// The pixels from `start` up to `end`, along x and along y.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Extent {
    pub(crate) start: [i64; 2],
    pub(crate) end: [i64; 2],
}

/// The whole number nearest to a length in pixels. A half goes towards zero.
pub(crate) fn whole(pixels: f64) -> i64 {
    ((pixels.abs() - 0.5).ceil().copysign(pixels) as i64).clamp(-FAR, FAR)
}

impl Extent {
    pub(crate) const EMPTY: Self = Self { start: [0; 2], end: [0; 2] };
    pub(crate) const EVERYWHERE: Self = Self { start: [-FAR; 2], end: [FAR; 2] };

    pub(crate) fn of_size(size: [u32; 2]) -> Self {
        Self { start: [0; 2], end: size.map(i64::from) }
    }

    /// Every pixel that a rectangle touches. One with no area touches none.
    pub(crate) fn covering(rect: Rect) -> Self {
        if !(rect.x0 < rect.x1 && rect.y0 < rect.y1) {
            return Self::EMPTY;
        }
        let start = [rect.x0, rect.y0].map(|edge| whole((edge + SLACK).floor()));
        let end = [rect.x1, rect.y1].map(|edge| whole((edge - SLACK).ceil()));
        Self { start, end }.intersect(Self::EVERYWHERE)
    }

    pub(crate) fn to_rect(self) -> Rect {
        Rect::new(
            self.start[0] as f64,
            self.start[1] as f64,
            self.end[0] as f64,
            self.end[1] as f64,
        )
    }

    #[inline]
    pub(crate) fn is_empty(self) -> bool {
        self.start[0] >= self.end[0] || self.start[1] >= self.end[1]
    }

    #[inline]
    pub(crate) fn len(self, axis: usize) -> i64 {
        self.end[axis] - self.start[axis]
    }

    /// For an extent that a plan has found to fit in memory.
    pub(crate) fn size(self) -> [u32; 2] {
        [self.len(0) as u32, self.len(1) as u32]
    }

    pub(crate) fn area(self) -> u64 {
        (self.len(0) as u64).saturating_mul(self.len(1) as u64)
    }

    #[inline]
    pub(crate) fn holds(self, axis: usize, at: i64) -> bool {
        (self.start[axis]..self.end[axis]).contains(&at)
    }

    pub(crate) fn intersect(self, other: Self) -> Self {
        let start = [0, 1].map(|axis| self.start[axis].max(other.start[axis]));
        let end = [0, 1].map(|axis| self.end[axis].min(other.end[axis]));
        let both = Self { start, end };
        if both.is_empty() { Self::EMPTY } else { both }
    }

    pub(crate) fn union(self, other: Self) -> Self {
        if self.is_empty() || other.is_empty() {
            return if self.is_empty() { other } else { self };
        }
        let start = [0, 1].map(|axis| self.start[axis].min(other.start[axis]));
        Self { start, end: [0, 1].map(|axis| self.end[axis].max(other.end[axis])) }
    }

    pub(crate) fn shifted(self, by: [i64; 2]) -> Self {
        self.grown(by.map(|by| -by), by)
    }

    /// With more pixels before its start and after its end. An empty extent stays empty.
    pub(crate) fn grown(self, before: [i64; 2], after: [i64; 2]) -> Self {
        if self.is_empty() {
            return Self::EMPTY;
        }
        let start = [0, 1].map(|axis| self.start[axis] - before[axis]);
        let end = [0, 1].map(|axis| self.end[axis] + after[axis]);
        Self { start, end }.intersect(Self::EVERYWHERE)
    }

    /// With other ends along one axis. An empty extent stays empty.
    pub(crate) fn along(mut self, axis: usize, start: i64, end: i64) -> Self {
        if self.is_empty() {
            return Self::EMPTY;
        }
        (self.start[axis], self.end[axis]) = (start, end);
        self.intersect(Self::EVERYWHERE)
    }
}
