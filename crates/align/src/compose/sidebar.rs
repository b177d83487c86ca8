//! Finds, to the pixel, what stays on the screen beside the page: sidebars, the surround of an
//! inner pane, and a scrollbar's thumb.
//!
//! The first frame along the page that has one keeps it. In the others their background takes their place.

use std::cmp::Reverse;
use std::ops::Range;

use rayon::prelude::*;

use super::overlay::Overlay;
use super::stroke::{Filler, Patch};
use crate::Sample;
use crate::geometry::{Point, Rect, Shift, Y, add, on_axis};
use crate::link::CELL;
use crate::tuning::{EDGE, ENTRY, FEW};

/// The most pixels that a screen shows for one of its points, each way.
const MAX_SCALE: usize = 3;
/// Lines in one task.
const TASK_LINES: usize = 128;

/// A band along one side of the screen.
#[derive(Debug)]
pub(super) struct Sidebar<T> {
    pub(super) columns: Range<i32>,
    /// What to paint over in each frame, in its own coordinates.
    pub(super) patches: [Vec<Patch<T>>; 2],
    /// The frame to keep it from: the earlier along the page, unless that shows too little of it.
    pub(super) keeper: usize,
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
    /// Those of the changed that did not scroll either.
    clashed: i32,
}

struct Census {
    /// For each column, from the side of the screen inwards.
    edges: Vec<Edges>,
    /// Each frame's lines with an edge that stood still, and the outermost column of one.
    stills: [Vec<(i32, usize)>; 2],
}

impl Census {
    /// With the census of the lines after its own.
    fn merge(mut self, later: Self) -> Self {
        for (sum, edges) in self.edges.iter_mut().zip(later.edges) {
            sum.scrolled += edges.scrolled;
            sum.stood += edges.stood;
            sum.unproven += edges.unproven;
            sum.changed += edges.changed;
            sum.clashed += edges.clashed;
        }
        self.stills.iter_mut().zip(later.stills).for_each(|(all, more)| all.extend(more));
        self
    }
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
        let census = self.census(columns, [0, 0]);
        let sum = |count: fn(&Edges) -> i32| census.edges.iter().map(count).sum::<i32>();
        let is_adrift = sum(|edges| edges.clashed) > sum(|edges| edges.scrolled + edges.stood);
        let drift = is_adrift.then(|| self.drift(columns)).flatten();
        let drifted =
            drift.and_then(|drift| self.band(columns, &self.census(columns, drift), drift));
        drifted.or_else(|| self.band(columns, &census, [0, 0]))
    }

    /// How far a sticky sidebar scrolled before it stuck: where its busiest lines fit best.
    fn drift(&self, columns: &[i32]) -> Option<Shift> {
        let (overlay, later) = (self.overlay, self.overlay.later(self.axis));
        let edges = |line: i32| {
            let at = |column| self.point(later, line, column);
            let pairs = columns.windows(2);
            pairs.filter(|pair| overlay.step(later, at(pair[0]), at(pair[1])) > EDGE).count()
        };
        let mut busiest: Vec<i32> =
            self.lines.clone().take(self.lines.len() / 2).step_by(MAX_SCALE).collect();
        busiest.sort_by_cached_key(|&line| Reverse(edges(line)));
        busiest.truncate(CELL as usize);
        let (travel, mut best) = (overlay.travel(self.axis), (usize::MAX, None));
        for drift in (0..travel.abs()).map(|by| on_axis(self.axis, by * travel.signum(), 0)) {
            // With the lines between, or a screen of enlarged pixels would fit several drifts alike.
            let lines = busiest.iter().flat_map(|&line| (line..self.lines.end).take(MAX_SCALE));
            let points =
                lines.flat_map(|line| columns.iter().map(move |&c| self.point(later, line, c)));
            let misses = points.filter(|&p| !overlay.recurs(later, p, drift)).take(best.0).count();
            if misses < best.0 {
                best = (misses, Some(drift).filter(|&drift| drift != [0, 0]));
            }
        }
        best.1
    }

    /// `drift` is the second frame's position as far as the sidebar is concerned.
    fn census(&self, columns: &[i32], drift: Shift) -> Census {
        let empty =
            || Census { edges: vec![Edges::default(); columns.len()], stills: Default::default() };
        let add_line = |mut census: Census, line: i32| {
            for side in 0..2 {
                let still = self.count(side, line, columns, drift, &mut census.edges);
                census.stills[side].extend(still.map(|index| (line, index)));
            }
            census
        };
        let lines = (self.lines.start..self.lines.end - 1).into_par_iter().with_min_len(TASK_LINES);
        lines.fold(empty, add_line).reduce(empty, Census::merge)
    }

    fn band(&self, columns: &[i32], census: &Census, drift: Shift) -> Option<Sidebar<T>> {
        let later = self.overlay.later(self.axis);
        let sums = census.edges.iter().scan(0, |sum, edges| {
            *sum += edges.evidence();
            Some(*sum)
        });
        // The first peak, so that the band takes in no blank margin of the page.
        let peak = sums.zip(1..).max_by_key(|&(sum, width): &(i32, usize)| (sum, !width));
        let (_, width) = peak.filter(|&(sum, _)| sum > 0)?;
        // What hangs from the far end of the screen is a floating button, with the page behind it.
        let middle = self.lines.start.midpoint(self.lines.end);
        let leading = census.stills[later].iter().filter(|&&(line, _)| line <= middle);
        let start = leading.map(|&(_, index)| index).min().filter(|&index| index < width)?;
        // Around its text a sidebar has padding, whose edges may be too faint to count.
        let is_padding = |&index: &usize| {
            let recurs =
                |line| self.overlay.recurs(later, self.point(later, line, columns[index]), drift);
            census.edges[index].evidence() >= 0 && self.tested(later, drift).all(recurs)
        };
        let padding = (width..columns.len()).take(ENTRY as usize).take_while(is_padding).count();
        let [a, b] = [columns[start.saturating_sub(ENTRY as usize)], columns[width + padding - 1]];
        let columns = a.min(b)..a.max(b) + 1;

        // A frame that the sidebar has only just entered lacks its end.
        let is_entering = 4 * drift[self.axis].abs() > self.lines.len() as i32;
        let patches = [0, 1].map(|side| {
            let stills = census.stills[side].iter().filter(|&&(_, index)| index < width);
            let stills: Vec<i32> = stills.map(|&(line, _)| line).collect();
            let lines =
                self.sidebar_lines(side, &columns, &stills, drift, !is_entering && side == later);
            let filler = self.background(side, &columns);
            let band = Rect::default().with_range(1 - self.axis, columns.clone());
            let areas = lines.into_iter().map(|lines| band.with_range(self.axis, lines));
            areas.map(|area| Patch { area, filler: Some(filler.clone()) }).collect()
        });
        Some(Sidebar { columns, patches, keeper: if is_entering { later } else { 1 - later } })
    }

    /// A frame's lines that the other has too, as far as the sidebar is concerned.
    fn tested(&self, side: usize, drift: Shift) -> Range<i32> {
        let by = if side == 0 { drift[self.axis] } else { -drift[self.axis] };
        self.lines.start + by.max(0)..self.lines.end + by.min(0)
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
        let rows = (self.axis == Y).then(|| [row(line), row(line + 1)]);
        if rows.is_some_and(|[above, below]| above == below) {
            return None;
        }
        let on_page = line + overlay.position(side)[self.axis];
        let is_shared = self.shared.start <= on_page && on_page + 1 < self.shared.end;
        // A drift by a fraction of a pixel leaves each edge in one of two places.
        let slack = if drift == [0, 0] || overlay.is_exact { 0 } else { 1 };
        let drifts = [0, -slack, slack].map(|by| add(drift, on_axis(self.axis, by, 0)));
        let mut outermost = None;
        for (index, (&column, edges)) in columns.iter().zip(edges).enumerate() {
            let at = (column - left) as usize;
            if rows.is_some_and(|[above, below]| above[at] == below[at]) {
                continue;
            }
            let ends = [line, line + 1].map(|line| self.point(side, line, column));
            // Sidebars have faint rules and pale highlights.
            if overlay.step(side, ends[0], ends[1]) <= EDGE / 2 {
                continue;
            }
            if is_shared && ends.iter().all(|&p| overlay.clash(p) == 0) {
                edges.scrolled += 1;
            } else if drifts.iter().any(|&by| ends.iter().all(|&p| overlay.recurs(side, p, by))) {
                *if is_shared { &mut edges.stood } else { &mut edges.unproven } += 1;
                outermost = outermost.or(Some(index));
            } else {
                edges.changed += 1;
                edges.clashed += i32::from(is_shared);
            }
        }
        outermost
    }

    /// All of a frame's lines but those in which the page reaches into the band. `stills` are the
    /// lines with an edge that stood still. Those that the other frame lacks count if `has_rest`.
    fn sidebar_lines(
        &self,
        side: usize,
        columns: &Range<i32>,
        stills: &[i32],
        drift: Shift,
        has_rest: bool,
    ) -> Vec<Range<i32>> {
        let is_sidebar = |&line: &i32| {
            let next = stills.get(stills.partition_point(|&still| still < line - ENTRY));

            let recurs = |column| self.overlay.recurs(side, self.point(side, line, column), drift);
            next.is_some_and(|&still| still <= line + ENTRY)
                || (has_rest && !self.tested(side, drift).contains(&line))
                || columns.clone().step_by(2).all(recurs)
        };
        let lines: Vec<i32> = self.lines.clone().filter(is_sidebar).collect();
        lines.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..run[run.len() - 1] + 1).collect()
    }

    /// A scrollbar, whose thumb each frame has in these rectangles.
    pub(super) fn thumb(&self, thumbs: [Rect; 2]) -> Sidebar<T> {
        let [first, second] =
            [0, 1].map(|side| thumbs[side].grown(1).intersect(self.overlay.frames[side].rect));
        let columns = first.union(second).range(1 - self.axis);
        let patches = [(0, first), (1, second)].map(|(side, thumb)| {
            let area = thumb.with_range(1 - self.axis, columns.clone());
            let (depth, Range { start, end }) = (2 * columns.len() as i32, self.lines.clone());
            let buttons = [start..start + depth, end - depth..end]
                .map(|ends| area.with_range(self.axis, ends));
            let frame = self.overlay.frames[side].rect;
            let is_still = |button: &Rect| {
                let is_still = |p| self.overlay.is_still(side, add(p, self.overlay.position(side)));
                frame.intersect(*button) == *button && button.points().all(is_still)
            };
            let filler = self.background(side, &columns);
            let areas = buttons.into_iter().filter(is_still).chain([area]);
            areas.map(|area| Patch { area, filler: Some(filler.clone()) }).collect()
        });
        Sidebar { columns, patches, keeper: 1 - self.overlay.later(self.axis) }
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
        let mut lines: Vec<_> = (0..FEW as i32).map(read).collect();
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
