//! Finds, to the pixel, what stays on the screen beside the page: sidebars, the surround of an
//! inner pane, and a scrollbar's thumb.
//!
//! The frame at the start of the page keeps them. In the others their background takes their place.

use std::ops::Range;

use super::overlay::{EDGE, Overlay};
use super::stroke::{Filler, Patch};
use crate::Sample;
use crate::geometry::{Point, Rect, Shift, Y, add, on_axis};
use crate::link::CELL;

/// A line that changed is part of a sidebar this near to one that did not, in pixels. That is a
/// highlighted entry of two lines of text.
const ENTRY: i32 = 6 * CELL;
/// Lines that a sidebar's background is taken from.
const SAMPLES: i32 = 48;

/// A band along one side of the screen.
pub(super) struct Sidebar<T> {
    pub(super) columns: Range<i32>,
    /// What to paint over in each frame, in its own coordinates.
    pub(super) patches: [Vec<Patch<T>>; 2],
}

/// Two frames of one size that scrolled straight along an axis.
pub(super) struct Screen<'a, T> {
    pub(super) overlay: &'a Overlay<'a, T>,
    pub(super) axis: usize,
    /// The screen's lines between the bars.
    pub(super) lines: Range<i32>,
    /// The page's lines that both frames show between their bars.
    pub(super) shared: Range<i32>,
}

/// The edges that cross one column, by what became of them in the other frame.
#[derive(Clone, Copy, Default)]
struct Edges {
    scrolled: i32,
    /// They stood still, where the other frame shows that they did not scroll.
    stood: i32,
    /// They stood still outside the overlap, as a table's identical entries do too.
    unproven: i32,
    changed: i32,
}

impl Edges {
    /// Positive for a sidebar's column, and negative for the page's.
    fn evidence(self) -> i32 {
        let still = self.stood + self.unproven;
        (if self.scrolled > self.stood { -still } else { still }) - self.scrolled - self.changed
    }
}

impl<T: Sample> Screen<'_, T> {
    /// The point of the page that a frame shows at this line and column of the screen.
    fn point(&self, side: usize, line: i32, column: i32) -> Point {
        add(on_axis(self.axis, line, column), self.overlay.position(side))
    }

    /// The sidebar among `columns`, which run from a side of the screen to the first that scrolls.
    pub(super) fn sidebar(&self, columns: &[i32]) -> Option<Sidebar<T>> {
        self.sidebar_at(columns, [0, 0]).or_else(|| self.sidebar_at(columns, self.drift(columns)?))
    }

    /// How far a sticky sidebar scrolled before it stuck: where the busiest of its lines recurs.
    fn drift(&self, columns: &[i32]) -> Option<Shift> {
        let (overlay, later) = (self.overlay, self.overlay.later(self.axis));
        let outer = &columns[..columns.len() * 3 / 4];
        let edges = |&line: &i32| {
            let at = |column| self.point(later, line, column);
            outer
                .windows(2)
                .filter(|pair| overlay.step(later, at(pair[0]), at(pair[1])) > EDGE)
                .count()
        };
        let line = self.lines.clone().take(self.lines.len() / 2).step_by(3).max_by_key(edges)?;
        let travel = overlay.travel(self.axis);
        let mut drifts = (1..travel.abs()).map(|by| on_axis(self.axis, by * travel.signum(), 0));
        let recurs = |&drift: &Shift| {
            outer
                .iter()
                .all(|&column| overlay.recurs(later, self.point(later, line, column), drift))
        };
        (edges(&line) > 0).then(|| drifts.find(recurs))?
    }

    /// `drift` is the second frame's position as far as the sidebar is concerned.
    fn sidebar_at(&self, columns: &[i32], drift: Shift) -> Option<Sidebar<T>> {
        let mut edges = vec![Edges::default(); columns.len()];
        let mut stills = [Vec::new(), Vec::new()];
        for (side, stills) in stills.iter_mut().enumerate() {
            for line in self.lines.start..self.lines.end - 1 {
                let outermost = self.count(side, line, columns, drift, &mut edges);
                stills.extend(outermost.map(|index| (line, index)));
            }
        }
        let sums = edges.iter().scan(0, |sum, edges| {
            *sum += edges.evidence();
            Some(*sum)
        });
        // The first peak, so that the band takes in no blank margin of the page.
        let (sum, width) =
            sums.zip(1..).max_by_key(|&(sum, width): &(i32, usize)| (sum, !width))?;
        let [first, second] = stills.map(|lines| -> Vec<i32> {
            lines.into_iter().filter(|&(_, index)| index < width).map(|(line, _)| line).collect()
        });
        // What hangs from the far end of the screen is a floating button, with the page behind it.
        let middle = self.lines.start.midpoint(self.lines.end);
        if sum <= 0 || first.first().is_none_or(|&line| line > middle) {
            return None;
        }
        let [a, b] = [columns[0], columns[width - 1]];
        let columns = a.min(b)..a.max(b) + 1;
        let patches = [(0, first), (1, second)].map(|(side, stills)| {
            let lines = self.sidebar_lines(side, &columns, &stills, drift);
            let filler = self.background(side, &columns);
            let area = |lines| Rect::default().with_range(self.axis, lines);
            let areas = lines
                .into_iter()
                .map(|lines| area(lines).with_range(1 - self.axis, columns.clone()));
            areas.map(|area| Patch { area, filler: Some(filler.clone()) }).collect()
        });
        Some(Sidebar { columns, patches })
    }

    /// Counts the edges between a line and the next, and returns the first one that stood still.
    fn count(
        &self,
        side: usize,
        line: i32,
        columns: &[i32],
        drift: Shift,
        edges: &mut [Edges],
    ) -> Option<usize> {
        let (overlay, frame) = (self.overlay, self.overlay.frames[side]);
        let left = *columns.first()?.min(columns.last()?);
        let row = |line| frame.run([left, line], columns.len() as i32);
        if self.axis == Y && row(line) == row(line + 1) {
            return None;
        }
        let on_page = line + overlay.position(side)[self.axis];
        let is_shared = self.shared.start <= on_page && on_page + 1 < self.shared.end;
        let mut outermost = None;
        for (index, (&column, edges)) in columns.iter().zip(edges).enumerate() {
            let ends = [line, line + 1].map(|line| self.point(side, line, column));
            // Sidebars have faint rules and pale highlights.
            if overlay.step(side, ends[0], ends[1]) <= EDGE / 2 {
                continue;
            }
            if is_shared && ends.iter().all(|&p| overlay.clash(p) == 0) {
                edges.scrolled += 1;
            } else if ends.iter().all(|&p| overlay.recurs(side, p, drift)) {
                *if is_shared { &mut edges.stood } else { &mut edges.unproven } += 1;
                outermost = outermost.or(Some(index));
            } else {
                edges.changed += 1;
            }
        }
        outermost
    }

    /// All of a frame's lines but those in which the page reaches into the band. `stills` are the
    /// lines with an edge that stood still.
    fn sidebar_lines(
        &self,
        side: usize,
        columns: &Range<i32>,
        stills: &[i32],
        drift: Shift,
    ) -> Vec<Range<i32>> {
        let is_sidebar = |&line: &i32| {
            let next = stills.get(stills.partition_point(|&still| still < line - ENTRY));
            let other = line + if side == 0 { -drift[self.axis] } else { drift[self.axis] };
            let recurs = |column| self.overlay.recurs(side, self.point(side, line, column), drift);
            next.is_some_and(|&still| still <= line + ENTRY)
                || !self.lines.contains(&other)
                || columns.clone().step_by(2).all(recurs)
        };
        let lines: Vec<i32> = self.lines.clone().filter(is_sidebar).collect();
        lines.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..run[run.len() - 1] + 1).collect()
    }

    /// The patches that take out a scrollbar's thumb, which each frame has in these rectangles.
    pub(super) fn thumb(&self, thumbs: [Rect; 2]) -> Sidebar<T> {
        let [first, second] =
            [0, 1].map(|side| thumbs[side].grown(1).intersect(self.overlay.frames[side].rect));
        let columns = first.union(second).range(1 - self.axis);
        let patches = [(0, first), (1, second)].map(|(side, thumb)| {
            let area = thumb.with_range(1 - self.axis, columns.clone());
            vec![Patch { area, filler: Some(self.background(side, &columns)) }]
        });
        Sidebar { columns, patches }
    }

    /// The median of each column over the plainer lines. Over all lines, the icons or the first
    /// letters of a list would fill half of a column and draw a streak.
    fn background(&self, side: usize, columns: &Range<i32>) -> Filler<T> {
        // Steps of the golden ratio keep in step with no list.
        let place = |i: i32| ((i as f32 * 0.618_034).fract() * self.lines.len() as f32) as i32;
        let read = |i: i32| -> Vec<_> {
            let start = on_axis(self.axis, self.lines.start + place(i), 0);
            let at = |column| add(start, on_axis(self.axis, 0, column));
            columns.clone().map(|column| self.overlay.frames[side].at(at(column))).collect()
        };
        let mut lines: Vec<_> = (0..SAMPLES).map(read).collect();
        lines.sort_by_cached_key(|line| {
            line.windows(2).map(|pair| self.overlay.contrast(pair[0], pair[1])).sum::<u32>()
        });
        lines.truncate(lines.len() / 4);
        let median = |column: usize| {
            let mut pixels: Vec<_> = lines.iter().map(|line| line[column]).collect();
            *pixels.select_nth_unstable(lines.len() / 2).1
        };
        Filler { axis: self.axis, line: (0..columns.len()).map(median).collect() }
    }
}
