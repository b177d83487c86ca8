//! Finds sidebars and scrollbars: fixed bands beside the viewport.
//!
//! Such a band is stretched over the page. Its start comes from the first frame, its end from the
//! last, and its background fills the gap.

use std::ops::Range;

use super::overlay::{LOWER, Overlay, UPPER, contrast};
use crate::frame::View;
use crate::geometry::{Point, Rect, add, on_axis, sub};
use crate::matching::changes::{Change, Changes};
use crate::matching::features::CELL;
use crate::{Frame, Sample};

#[derive(Debug)]
pub(super) struct Sidebar<T> {
    /// Across the scroll, in either frame.
    pub(super) span: Range<i32>,
    /// The line at which the band can be pulled apart.
    pub(super) split: i32,
    /// One line of its background.
    pub(super) filler: Frame<T>,
}

/// `origin` is where the cells of `changes` start in the frames.
pub(super) fn find<T: Sample>(
    overlay: &Overlay<'_, T>,
    changes: &Changes,
    origin: Point,
) -> Vec<Sidebar<T>> {
    let (axis, across) = (overlay.axis, 1 - overlay.axis);
    let frame = overlay.frames[UPPER].rect;
    if frame != overlay.frames[LOWER].rect || overlay.shift[across] != 0 {
        return Vec::new();
    }
    let lines = changes.viewport.scaled(CELL).moved(origin).intersect(frame).range(axis);
    // The viewport's outermost cells may belong to a header or a footer.
    let lines = lines.start + 3 * CELL..lines.end - 3 * CELL;
    if lines.is_empty() {
        return Vec::new();
    }
    let [start, end] = [false, true].map(|at_end| panel(overlay, changes, origin, at_end));
    let end = end.or_else(|| scrollbar(overlay));
    [start, end].into_iter().flatten().map(|span| describe(overlay, span, lines.clone())).collect()
}

/// The band from one side of the frame to the last fixed shape before the viewport.
fn panel<T: Sample>(
    overlay: &Overlay<'_, T>,
    changes: &Changes,
    origin: Point,
    at_end: bool,
) -> Option<Range<i32>> {
    const LEAST_CELLS: usize = 20;
    const LEAST_TESTED: usize = 4;
    let (axis, across) = (overlay.axis, 1 - overlay.axis);
    let (view, all, frame) = (changes.viewport, changes.cells.rect, overlay.frames[UPPER].rect);
    let beside = if at_end { view.max[across]..all.max[across] } else { 0..view.min[across] };
    let band = view.with_range(across, beside).intersect(all);
    let is_shape = |cell: Point| changes.weights.get(cell) < 0.0;
    let mut shapes: Vec<Point> = band.points().filter(|&cell| is_shape(cell)).collect();

    // A column of identical entries that scrolled by whole rows looks fixed, but matches too.
    let pixels = |cell: Point| Rect::new(add(cell.map(|v| v * CELL), origin), [CELL; 2]);
    let between_bars = frame.with_range(axis, view.scaled(CELL).moved(origin).range(axis));
    let between_bars = between_bars.intersect(between_bars.moved(overlay.shift));
    let tested_and_scrolled = |cells: &[Point], within: Rect| {
        let shared = within.intersect(overlay.overlap());
        let places =
            cells.iter().flat_map(|&cell| [pixels(cell), pixels(cell).moved(overlay.shift)]);
        let tested = places.filter(|&place| shared.intersect(place) == place);
        let scrolled = tested.clone().filter(|place| place.points().all(|p| overlay.agrees(p)));
        (tested.count(), scrolled.count())
    };
    // Outermost first. The page reaches as far as its first such column.
    shapes.sort_by_key(|cell| if at_end { -cell[across] } else { cell[across] });
    let columns = shapes.chunk_by(|a, b| a[across] == b[across]);
    let fixed = columns.take_while(|column| {
        let (tested, scrolled) = tested_and_scrolled(column, between_bars);
        tested < LEAST_TESTED || scrolled * 4 < tested * 3
    });
    shapes.truncate(fixed.map(<[_]>::len).sum());
    let bounds = Rect::around(shapes.iter().copied());
    // Anything shorter is a floating button, with the page behind it.
    if shapes.len() < LEAST_CELLS || bounds.len(axis) * 4 < view.len(axis) {
        return None;
    }
    let (tested, scrolled) = tested_and_scrolled(&shapes, frame);
    if tested == 0 || scrolled * 3 > tested {
        return None;
    }

    let inner = bounds.scaled(CELL).moved(origin).intersect(frame);
    let band = band.with_range(
        across,
        if at_end { bounds.min[across]..all.max[across] } else { 0..bounds.max[across] },
    );
    let is_stray = |&cell: &Point| {
        changes.at(cell) == Change::Changed
            && !Rect::new(cell, [1, 1]).grown(4).points().any(is_shape)
    };
    if band.points().filter(is_stray).count() * 8 > shapes.len() {
        return None;
    }
    // The innermost cell may reach into the page.
    let lines = view.scaled(CELL).moved(origin).intersect(frame).range(axis);
    let is_still = |&column: &i32| {
        lines.clone().all(|line| overlay.is_fixed(UPPER, on_axis(axis, line, column)))
    };
    // So may a column of rules that scrolled by whole rows, which is still as well.
    let shared = between_bars.grown(-2 * CELL).intersect(overlay.overlap()).range(axis);
    let scrolls = |&column: &i32| {
        let mut points = shared.clone().map(|line| on_axis(axis, line, column));
        let mut pixels = points.clone().map(|p| overlay.frames[UPPER].at(p));
        pixels.next().is_some_and(|first| pixels.any(|pixel| pixel != first))
            && overlay.exposures.is_none()
            && points.all(|p| overlay.agrees(p))
    };
    Some(if at_end {
        let start = inner.range(across).find(is_still)?;
        let mut border = (start..(start + CELL).min(frame.max[across] - 1)).rev();
        border.find(scrolls).map_or(start, |column| column + 1)..frame.max[across]
    } else {
        let end = inner.range(across).rev().find(is_still)? + 1;
        let mut border = (end - CELL).max(frame.min[across] + 1)..end;
        frame.min[across]..border.find(scrolls).unwrap_or(end)
    })
}

/// The band at the far side in which nothing changed but a thumb, which moves against the page.
fn scrollbar<T: Sample>(overlay: &Overlay<'_, T>) -> Option<Range<i32>> {
    let (axis, across) = (overlay.axis, 1 - overlay.axis);
    let frame = overlay.frames[UPPER].rect;
    let widest = (frame.len(across) / 20).max(20).min(frame.len(across) / 4);
    let (start, in_place) = (frame.max[across] - widest, sub([0, 0], overlay.screen));
    let mut suspects: Vec<i32> = frame.range(axis).collect();
    suspects.retain(|&line| !overlay.is_same_row(on_axis(axis, line, start), in_place, widest));
    let changed = |column: i32| -> Vec<i32> {
        let lines = suspects.iter().copied();
        lines.filter(|&line| !overlay.is_fixed(UPPER, on_axis(axis, line, column))).collect()
    };
    let mut columns = (start..frame.max[across]).rev();
    let outer = columns.find(|&column| !changed(column).is_empty())?;
    let track = columns.find(|&column| changed(column).is_empty())?;
    let middle = (track + outer + 1) / 2;
    let lines = changed(middle);
    let gaps: Vec<usize> = (1..lines.len()).filter(|&i| lines[i] > lines[i - 1] + 1).collect();
    let (left, entered) = lines.split_at(gaps.first().copied().unwrap_or(lines.len() / 2));
    if outer - track < 3
        || gaps.len() > 1
        || left.is_empty()
        || left.len().abs_diff(entered.len()) > 3
    {
        return None;
    }
    const SHORTEST_THUMB: i32 = 16;
    let is_solid = |side: usize, lines: &[i32]| {
        let at = |line| overlay.frames[side].at(on_axis(axis, line, middle));
        let plain =
            lines.iter().filter(|&&line| contrast(at(line), at(lines[lines.len() / 2])) <= 16);
        plain.count() + 4 >= lines.len()
    };
    if entered[0] - left[0] < SHORTEST_THUMB || !is_solid(UPPER, left) || !is_solid(LOWER, entered)
    {
        return None;
    }
    let stands_out = |side: usize, lines: &[i32]| {
        let at = |column| overlay.frames[side].at(on_axis(axis, lines[lines.len() / 2], column));
        contrast(at(middle), at(track))
    };
    let moved_on = stands_out(UPPER, left) > stands_out(LOWER, left)
        && stands_out(LOWER, entered) > stands_out(UPPER, entered);
    moved_on.then_some(track + 1..frame.max[across])
}

/// The median of each column over the plainest lines. Over all lines, the icons or first letters
/// of a list would fill half of a column and draw a streak.
fn background<T: Sample>(
    overlay: &Overlay<'_, T>,
    span: &Range<i32>,
    lines: &Range<i32>,
) -> Vec<[T; 4]> {
    const SAMPLES: i32 = 48;
    const PLAINEST: usize = 5;
    // Steps of the golden ratio keep in step with no list.
    let places = (0..SAMPLES).map(|i| ((i as f32 * 0.618_034).fract() * lines.len() as f32) as i32);
    let read = |(place, frame): (i32, View<'_, T>)| {
        let line = lines.start + place;
        span.clone().map(|column| frame.at(on_axis(overlay.axis, line, column))).collect()
    };
    let mut samples: Vec<Vec<_>> =
        places.zip(overlay.frames.into_iter().cycle()).map(read).collect();
    samples.sort_by_cached_key(|line| {
        line.windows(2).map(|pair| u32::from(contrast(pair[0], pair[1]))).sum::<u32>()
    });
    let median = |column: usize| {
        let mut pixels: [_; PLAINEST] = std::array::from_fn(|line| samples[line][column]);
        *pixels.select_nth_unstable(PLAINEST / 2).1
    };
    (0..span.len()).map(median).collect()
}

fn describe<T: Sample>(
    overlay: &Overlay<'_, T>,
    span: Range<i32>,
    lines: Range<i32>,
) -> Sidebar<T> {
    let (axis, background) = (overlay.axis, background(overlay, &span, &lines));
    let is_plain = |line: i32| {
        let pixels =
            span.clone().map(|column| overlay.frames[UPPER].at(on_axis(axis, line, column)));
        pixels.zip(&background).filter(|&(pixel, &plain)| contrast(pixel, plain) > 16).count() * 12
            <= span.len()
            && span.clone().all(|column| {
                let p = on_axis(axis, line, column);
                line == lines.start || !overlay.is_edge(UPPER, p, sub(p, on_axis(axis, 1, 0)))
            })
    };
    let (mut longest, mut start) = (lines.end - 1..lines.end - 1, lines.start);
    for line in lines.clone() {
        if !is_plain(line) {
            start = line + 1;
        } else if (start..line + 1).len() >= longest.len() {
            longest = start..line + 1;
        }
    }
    // A full sidebar has only the gaps between its lines, and is best left whole.
    let is_full = longest.len() * 8 < lines.len();
    let last_gap = lines.clone().rev().find(|&line| is_plain(line)).filter(|_| is_full);
    let filler = Frame::of_size(background, on_axis(axis, 1, span.len() as i32));
    Sidebar { span, split: last_gap.unwrap_or(longest.start.midpoint(longest.end)), filler }
}
