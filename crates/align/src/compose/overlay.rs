//! Two matched frames, laid on one another pixel by pixel.

use rayon::prelude::*;

use super::exposure::Exposure;
use crate::Sample;
use crate::frame::View;
use crate::geometry::{Grid, Point, Rect, Shift, X, Y, add, sub};
use crate::link::{CELL, Labels};
use crate::tuning::EDGE;

/// A side is 0 for the first frame and 1 for the second. Points of the page are in the first
/// frame's coordinates.
pub(super) struct Overlay<'a, T> {
    pub(super) frames: [View<'a, T>; 2],
    /// The second frame's position.
    pub(super) offset: Shift,
    /// The same if nothing had scrolled, which is not 0 where the frames' padding differs.
    pub(super) screen: Shift,
    /// Brings the second frame to the first one's exposure.
    pub(super) exposure: Exposure,
    /// As [`Overlay::same_cells`].
    pub(super) same: Grid<bool>,
    /// Whether the page has the very same pixels in both frames.
    pub(super) is_exact: bool,
    /// A step along each axis on which the frames lie a fraction of a pixel apart.
    pub(super) slack: Point,
    /// What the caller said to ignore in either frame, on the page.
    pub(super) ignored: Vec<Rect>,
}

impl<T: Sample> Overlay<'_, T> {
    pub(super) fn overlap(&self) -> Rect {
        self.frames[0].rect.intersect(self.frames[1].rect.moved(self.offset))
    }

    /// How far the page moved along an axis.
    pub(super) fn travel(&self, axis: usize) -> i32 {
        self.offset[axis] - self.screen[axis]
    }

    /// The side that shows the later part of the page along an axis.
    pub(super) fn later(&self, axis: usize) -> usize {
        usize::from(self.travel(axis) > 0)
    }

    /// Where a frame lies on the page.
    #[inline]
    pub(super) fn position(&self, side: usize) -> Point {
        if side == 0 { [0, 0] } else { self.offset }
    }

    #[inline]
    pub(super) fn at(&self, side: usize, p: Point) -> [T; 4] {
        self.frames[side].at(sub(p, self.position(side)))
    }

    /// Each frame's mean colour in a part of the overlap.
    pub(super) fn means(&self, area: Rect) -> [[f32; 3]; 2] {
        [0, 1].map(|side| {
            let pixels = area.points().map(|p| self.at(side, p));
            let sums = pixels.fold([0.0; 3], |sums, p| [0, 1, 2].map(|c| sums[c] + p[c].into()));
            sums.map(|sum: f32| sum / area.area() as f32)
        })
    }

    /// Which of the first frame's cells have the very same pixels in both frames, as far as they
    /// lie in the overlap.
    pub(super) fn same_cells(&self, labels: &Labels) -> Grid<bool> {
        let overlap = self.overlap();
        let rect = overlap.moved(labels.origin.map(|v| -v)).squares(CELL);
        let mut values = vec![true; rect.area() as usize];
        let rows = values.par_chunks_mut(rect.len(X).max(1) as usize).enumerate();
        rows.with_min_len(CELL as usize).for_each(|(row, cells)| {
            let first = labels.pixels(add(rect.min, [0, row as i32]));
            for y in first.intersect(overlap).range(Y) {
                let [a, b] = [0, 1].map(|side| {
                    let start = sub([overlap.min[X], y], self.position(side));
                    self.frames[side].run(start, overlap.len(X))
                });
                if a == b {
                    continue;
                }
                let mut start = 0;
                for (end, is_same) in (first.max[X]..).step_by(CELL as usize).zip(&mut *cells) {
                    let end = a.len().min((end - overlap.min[X]) as usize);
                    *is_same = *is_same && a[start..end] == b[start..end];
                    start = end;
                }
            }
        });
        Grid { rect, values }
    }

    /// The largest difference of a channel, in 8-bit levels and rounded up.
    #[inline]
    pub(super) fn contrast(&self, a: [T; 4], b: [T; 4]) -> u32 {
        let channel = |c: usize| a[c].to_u32().abs_diff(b[c].to_u32());
        let shift = self.frames[0].depth - 8;
        let colour = (channel(0).max(channel(1)).max(channel(2)) + (1 << shift) - 1) >> shift;
        // Alpha uses all of its bits, whatever the depth of the colours.
        colour.max(channel(3) >> (8 * size_of::<T>() - 8))
    }

    /// Whether a contrast between the frames is more than their noise.
    #[inline]
    pub(super) fn is_difference(&self, contrast: u32) -> bool {
        contrast > if self.is_exact { 0 } else { EDGE }
    }

    #[inline]
    fn exposed(&self, second: [T; 4]) -> [T; 4] {
        if self.exposure == Exposure::UNCHANGED { second } else { self.exposure.apply(second) }
    }

    /// The contrast between a pixel of each frame. Padding has none.
    #[inline]
    pub(super) fn between(&self, first: [T; 4], second: [T; 4]) -> u32 {
        match first == second
            || self.frames[0].is_padding(&first)
            || self.frames[1].is_padding(&second)
        {
            true => 0,
            false => self.contrast(first, self.exposed(second)),
        }
    }

    /// By how much the frames disagree about a point of the overlap, or 0 if that is noise.
    #[inline]
    pub(super) fn clash(&self, p: Point) -> u32 {
        let contrast = self.between(self.at(0, p), self.at(1, p));
        let is_ignored = || self.ignored.iter().any(|rect| rect.contains(p));
        if !self.is_difference(contrast) || self.is_resampled(p) || is_ignored() {
            0
        } else {
            contrast
        }
    }

    /// Whether each frame's colour lies within those that the other has a pixel away, as in
    /// Birchfield and Tomasi's measure.
    fn is_resampled(&self, p: Point) -> bool {
        let around = [sub(p, self.slack), p, add(p, self.slack)];
        if self.slack == [0, 0] || !around.iter().all(|&q| self.overlap().contains(q)) {
            return false;
        }
        let colours = [around.map(|q| self.at(0, q)), around.map(|q| self.exposed(self.at(1, q)))];
        [0, 1].into_iter().all(|side| {
            let (pixel, [a, b, c]) = (colours[side][1], colours[1 - side]);
            let clamp =
                |i: usize| pixel[i].clamp(a[i].min(b[i]).min(c[i]), a[i].max(b[i]).max(c[i]));
            self.contrast(pixel, [0, 1, 2, 3].map(clamp)) <= EDGE
        })
    }

    /// Whether what a frame shows at a point of the page is in the other frame too, if the second
    /// lay at `offset`.
    #[inline]
    pub(super) fn recurs(&self, side: usize, p: Point, offset: Shift) -> bool {
        self.change(side, p, offset).is_some_and(|contrast| !self.is_difference(contrast))
    }

    /// The contrast that [`Overlay::recurs`] judges by, unless the other frame ends before that place.
    #[inline]
    fn change(&self, side: usize, p: Point, offset: Shift) -> Option<u32> {
        let own = sub(p, self.position(side));
        let [a, b] = if side == 0 { [own, sub(own, offset)] } else { [add(own, offset), own] };
        let [first, second] = &self.frames;
        (first.rect.contains(a) && second.rect.contains(b))
            .then(|| self.between(first.at(a), second.at(b)))
    }

    /// Whether the other frame has the same pixel at the same place on the screen.
    #[inline]
    pub(super) fn is_still(&self, side: usize, p: Point) -> bool {
        self.recurs(side, p, self.screen)
    }

    /// As [`Overlay::is_still`], but the page may show through faintly.
    #[inline]
    pub(super) fn is_nearly_still(&self, side: usize, p: Point) -> bool {
        self.change(side, p, self.screen).is_some_and(|contrast| contrast <= EDGE)
    }

    /// The contrast within one frame between two points of the page.
    #[inline]
    pub(super) fn step(&self, side: usize, p: Point, q: Point) -> u32 {
        self.contrast(self.at(side, p), self.at(side, q))
    }
}
