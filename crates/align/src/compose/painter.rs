//! Paints each frame onto the page as its seam says.

use std::ops::Range;

use super::canvas::{Canvas, Mode, Source, Stroke};
use super::exposure::Exposure;
use super::seam::Seam;
use crate::Sample;
use crate::frame::View;
use crate::geometry::{Point, Rect, add, on_axis};
use crate::page::MarkKind;

/// A frame and its position.
type Placed<'a, T> = (View<'a, T>, Point);

/// Positions are those of the page, in which the first frame is at the origin.
#[derive(Clone, Debug, Default)]
pub(crate) struct Painter<T> {
    pub(crate) canvas: Canvas<T>,
    pub(crate) bounds: Rect,
    pub(crate) marks: Vec<(MarkKind, Rect)>,
    /// The previous frame's exposure, relative to the first frame's.
    exposure: Option<Exposure>,
    /// For each axis and side, where its sidebar was first pulled apart. It must stay the same.
    splits: [[Option<i32>; 2]; 2],
}

impl<T: Sample> Painter<T> {
    /// Adds a frame, and returns the strokes for the canvas. Without a seam they fill only what is
    /// still empty.
    pub(crate) fn add<'a>(
        &mut self,
        (view, position): Placed<'a, T>,
        joined: Option<(Placed<'a, T>, &'a Seam<T>)>,
    ) -> Vec<Stroke<'a, T>> {
        let area = view.rect.moved(position);
        let exposure = self.exposure.unwrap_or(Exposure::UNCHANGED);
        let mut new = Source { view, position, exposure };
        let strokes = match joined {
            Some(((view, position), seam)) => {
                new.exposure = exposure.after(seam.exposure);
                self.join(Source { view, position, exposure }, new, seam)
            }
            None => {
                let mode = if self.bounds.is_empty() { Mode::Over } else { Mode::Under };
                vec![Stroke { area, source: new, mode }]
            }
        };
        (self.bounds, self.exposure) = (self.bounds.union(area), Some(new.exposure));
        strokes
    }

    fn join<'a>(
        &mut self,
        previous: Source<'a, T>,
        new: Source<'a, T>,
        seam: &'a Seam<T>,
    ) -> Vec<Stroke<'a, T>> {
        let Seam { axis, forward, .. } = *seam;
        let on_page = |lines: &Range<i32>| {
            lines.start + previous.position[axis]..lines.end + previous.position[axis]
        };
        let (cut, shared, overlap) =
            (on_page(&seam.cut), on_page(&seam.shared), seam.overlap.moved(previous.position));
        let (old, area) =
            (previous.view.rect.moved(previous.position), new.view.rect.moved(new.position));
        let lines = |rect: Rect, lines: Range<i32>| rect.intersect(rect.with_range(axis, lines));
        // The part of a rectangle that lies further than a line in the direction of the scroll,
        // and the part that does not.
        let ahead =
            |rect: Rect, line| lines(rect, if forward { line..i32::MAX } else { i32::MIN..line });
        let behind =
            |rect: Rect, line| lines(rect, if forward { i32::MIN..line } else { line..i32::MAX });
        let ends = |range: &Range<i32>| {
            if forward { [range.start, range.end] } else { [range.end, range.start] }
        };
        let ([near, far], [_, cut_far]) = (ends(&shared), ends(&cut));
        let ([overlap_near, overlap_far], [_, page_far]) =
            (ends(&overlap.range(axis)), ends(&self.bounds.range(axis)));
        let extends = !ahead(area, page_far).is_empty();

        let mut strokes = Vec::new();
        let mut stroke = |area, source, mode| strokes.push(Stroke { area, source, mode });
        let mut content = area;
        for sidebar in seam.sidebars.iter().filter(|_| extends) {
            let span = add([sidebar.span.start, sidebar.span.end], [new.position[1 - axis]; 2]);
            let band = area.with_range(1 - axis, span[0]..span[1]);
            let at_end = span[0] > area.min[1 - axis];
            content = content.with_range(
                1 - axis,
                match at_end {
                    true => content.min[1 - axis]..span[0],
                    false => span[1]..content.max[1 - axis],
                },
            );
            let split = new.position[axis]
                + *self.splits[axis][usize::from(at_end)].get_or_insert(sidebar.split);
            let old_split = split - (ends(&area.range(axis))[1] - page_far);
            let gap = band.with_range(axis, split.min(old_split)..split.max(old_split));
            let filler =
                Source { view: sidebar.filler.view(), position: on_axis(axis, 0, span[0]), ..new };
            stroke(gap, filler, Mode::Repeat { axis });
            stroke(ahead(band, split), new, Mode::Over);
            self.marks.push((MarkKind::Fixed, gap));
        }

        let has_bars = [near != overlap_near, far != overlap_far];
        let open = if has_bars[0] { ahead(content, near) } else { content };
        if extends {
            if has_bars[1] && old.range(1 - axis) != area.range(1 - axis) {
                stroke(ahead(old, far), previous, Mode::Erase);
            }
            stroke(
                lines(content, cut.clone()),
                new,
                Mode::Fade { axis, lines: cut.clone(), rising: forward },
            );
            stroke(ahead(content, cut_far), new, Mode::Over);
            stroke(behind(open, cut_far), new, Mode::Under);
            let middle = cut.start.midpoint(cut.end);
            self.marks.push((
                MarkKind::Seam,
                lines(overlap, cut.start.min(middle)..cut.end.max(middle + 1)),
            ));
            self.marks.extend(
                [behind(overlap, near), ahead(overlap, far)].map(|bar| (MarkKind::Fixed, bar)),
            );
        } else {
            stroke(open, new, Mode::Under);
        }

        for patch in &seam.patches {
            let pieces = patch.pieces.iter().map(|piece| piece.moved(previous.position));
            let kind =
                if patch.from_new.is_some() { MarkKind::Floating } else { MarkKind::Changing };
            self.marks.push((kind, pieces.clone().fold(Rect::default(), Rect::union)));
            match patch.from_new {
                Some(true) => pieces.for_each(|piece| stroke(piece, new, Mode::Over)),
                Some(false) => pieces.for_each(|piece| stroke(piece, previous, Mode::Over)),
                None => {}
            }
        }
        strokes
    }
}
