//! Two matched frames, laid on one another pixel by pixel.

use super::exposure::Exposure;
use crate::Sample;
use crate::frame::View;
use crate::geometry::{Point, Rect, Shift, Y, add, sub};

/// The frame that shows the earlier part of the page, and the one that shows the later.
pub(super) const UPPER: usize = 0;
pub(super) const LOWER: usize = 1;

/// Levels by which the same colour may differ between lossy frames, and that make an edge.
const TOLERANCE: u8 = 28;

/// Points are in the upper frame's coordinates. For a sideways scroll, upper means left.
pub(super) struct Overlay<'a, T> {
    pub(super) frames: [View<'a, T>; 2],
    /// Brings both frames to one exposure. `None` for frames that match exactly.
    pub(super) exposures: Option<[Exposure; 2]>,
    /// The lower frame's position.
    pub(super) shift: Shift,
    pub(super) axis: usize,
    /// Where the upper frame's screen origin is in the lower frame, whose padding may differ.
    pub(super) screen: Shift,
}

impl<T: Sample> Overlay<'_, T> {
    pub(super) fn overlap(&self) -> Rect {
        self.frames[UPPER].rect.intersect(self.frames[LOWER].rect.moved(self.shift))
    }

    /// The point of one frame that shows the page at `p`.
    #[inline]
    pub(super) fn own(&self, side: usize, p: Point) -> Point {
        if side == UPPER { p } else { sub(p, self.shift) }
    }

    /// Whether a pixel of the upper frame and one of the lower, in their own coordinates, agree.
    #[inline]
    pub(super) fn same(&self, upper: Point, lower: Point) -> bool {
        let (a, b) = (self.frames[UPPER].at(upper), self.frames[LOWER].at(lower));
        a == b
            || a[3].min(b[3]) == T::default()
            || self.exposures.is_some_and(|[x, y]| contrast(x.apply(a), y.apply(b)) <= TOLERANCE)
    }

    #[inline]
    pub(super) fn agrees(&self, p: Point) -> bool {
        self.same(p, sub(p, self.shift))
    }

    /// A quick test of `len` pixels of a line from `start` on, with the lower frame at `shift`.
    /// The lines of a sideways scroll are not rows, and always fail it.
    pub(super) fn is_same_row(&self, start: Point, shift: Shift, len: i32) -> bool {
        let [upper, lower] = self.frames;
        let row = Rect::new(start, [len, 1]);
        self.axis == Y
            && len > 0
            && row.intersect(upper.rect).intersect(lower.rect.moved(shift)) == row
            && upper.run(start, len) == lower.run(sub(start, shift), len)
    }

    /// Whether the other frame has the same pixel at the same place on the screen.
    #[inline]
    pub(super) fn is_fixed(&self, side: usize, p: Point) -> bool {
        let own = self.own(side, p);
        let (upper, lower) =
            if side == UPPER { (own, add(own, self.screen)) } else { (sub(own, self.screen), own) };
        self.frames[UPPER].rect.contains(upper)
            && self.frames[LOWER].rect.contains(lower)
            && self.same(upper, lower)
    }

    /// The contrast within one frame between two neighbouring points of the overlap.
    #[inline]
    pub(super) fn step(&self, side: usize, p: Point, q: Point) -> u8 {
        contrast(self.frames[side].at(self.own(side, p)), self.frames[side].at(self.own(side, q)))
    }

    #[inline]
    pub(super) fn is_edge(&self, side: usize, p: Point, q: Point) -> bool {
        self.step(side, p, q) > TOLERANCE
    }
}

#[inline]
pub(super) fn contrast<T: Sample>(a: [T; 4], b: [T; 4]) -> u8 {
    let channel = |c: usize| a[c].to_u8().abs_diff(b[c].to_u8());
    channel(0).max(channel(1)).max(channel(2))
}
