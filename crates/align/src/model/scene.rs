//! What is known of a pair before any shift is tried.

use super::cells::Tolerance;
use super::thumb::Thumb;
use crate::cpu::compare::Moments;
use crate::features::Features;
use crate::geometry::{Grid, Point, Rect, Shift, X, Y, add, sub};
use crate::link::{CELL, Hints, Label};
use crate::tuning::FAINT;

/// Positions and shifts are between the frames' visible parts, whose top-left corners are taken to
/// be one point of the screen.
pub(crate) struct Scene<'a> {
    pub(crate) frames: [&'a Features; 2],
    pub(crate) hints: &'a Hints<'a>,
    /// The frames compared without a shift.
    pub(crate) unshifted: Grid<Moments>,
    /// The end of the columns that clearly changed, in pixels.
    pub(crate) right: i32,
    thumb: Option<Thumb>,
    /// Whether [`Scene::mask`] is anything but `None` anywhere.
    pub(super) is_masked: bool,
}

impl<'a> Scene<'a> {
    pub(crate) fn new(
        frames: [&'a Features; 2],
        hints: &'a Hints<'a>,
        unshifted: Grid<Moments>,
    ) -> Self {
        let differs =
            |cell: &Moments| !Tolerance::LOOSEST.accepts(cell) || cell.step().abs() > FAINT.into();
        let rows = unshifted.values.chunks(unshifted.rect.len(X).max(1) as usize);
        let end = rows
            .fold(0, |end, row| end + row[end..].iter().rposition(differs).map_or(0, |x| x + 1));
        let right = end as i32 * CELL;
        let thumb = Thumb::find(frames.map(|frame| &frame.luma), right);
        let is_masked = hints.region.is_some()
            || !hints.ignored.is_empty()
            || frames.iter().any(|frame| frame.has_holes());
        Self { frames, hints, unshifted, right, thumb, is_masked }
    }

    pub(crate) fn sizes(&self) -> [Point; 2] {
        self.frames.map(|frame| frame.luma.size)
    }

    /// The offset between the whole frames, padding included.
    pub(crate) fn offset(&self, shift: Shift) -> Shift {
        add(shift, sub(self.frames[0].rect.min, self.frames[1].rect.min))
    }

    /// The thumb, unless it is part of the page under this shift: it moved as the page does, or it
    /// went the wrong way in a column that scrolls, as the gaps in a border of boxes may.
    pub(super) fn thumb(&self, shift: Shift) -> Option<Thumb> {
        let lumas = self.frames.map(|frame| &frame.luma);
        let is_page = |thumb: &Thumb| {
            (thumb.travel() + shift[Y]).abs() <= 1
                || (thumb.travel().signum() != shift[Y].signum() && thumb.is_on_page(lumas, shift))
        };
        self.thumb.filter(|thumb| shift[Y] == 0 || !is_page(thumb))
    }

    /// Where the thumb is in each whole frame.
    pub(crate) fn thumb_rects(&self, shift: Shift) -> Option<[Rect; 2]> {
        let rects = self.thumb(shift)?.rects;
        Some([0, 1].map(|side| rects[side].moved(self.frames[side].rect.min)))
    }

    /// Whether the hints allow a shift.
    pub(crate) fn allows(&self, shift: Shift) -> bool {
        self.hints.direction.allows(shift)
    }

    /// The label that the hints or transparency force on the cell at this corner of a frame.
    #[inline]
    pub(super) fn mask(&self, side: usize, corner: Point) -> Option<Label> {
        if !self.is_masked {
            return None;
        }
        let frame = self.frames[side];
        let cell = Rect::new(add(corner, frame.rect.min), [CELL; 2]);
        let is_ignored = self.hints.ignored.iter().any(|rect| !rect.intersect(cell).is_empty());
        if is_ignored || frame.is_holed(corner) {
            return Some(Label::Ignored);
        }
        self.hints.region.filter(|region| region.intersect(cell) != cell).map(|_| Label::Fixed)
    }

    /// The ink of a cell of the second frame if the cell may have moved, and else 0.
    #[inline]
    pub(crate) fn moving_ink(&self, cell: Point) -> u16 {
        let ink = self.frames[1].ink.get(cell);
        let is_still = || {
            self.unshifted.rect.contains(cell) && Tolerance::LOSSLESS.accepts(&self.unshifted[cell])
        };
        let is_masked = || self.mask(1, cell.map(|v| v * CELL)).is_some();
        if ink == 0 || is_still() || is_masked() { 0 } else { ink }
    }
}
