//! What stayed in place between two frames, and the viewport: the part that did not.

use std::ops::Range;

use super::features::{CELL, FLAT, Features};
use crate::cpu::verify::Residual;
use crate::geometry::{Grid, Point, Rect, X, Y, on_axis};

/// A cell is unchanged while it differs by less than this share of its energy, as the same
/// content does between two JPEG qualities. Moving text by one pixel gives twice as much.
const UNCHANGED_RATIO: f32 = 0.13;
/// Differences up to this in a cell mean nothing.
const SLACK: f32 = 24.0;
/// The energy, over both frames, from which a cell counts in full. A cell of text has about 3,000.
pub(crate) const FULL_ENERGY: f32 = 1000.0;
/// The least energy of a cell that is not blank.
pub(crate) const BLANK_ENERGY: f32 = 80.0;

/// One cell of both frames, at the same place on the screen.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Change {
    /// Beyond one of the frames, or transparent.
    #[default]
    Unknown,
    Blank,
    /// The same edges in both frames.
    Fixed,
    Changed,
}

#[derive(Debug)]
pub(crate) struct Changes {
    pub(crate) cells: Grid<Change>,
    /// The cells that scroll. Where frames differ in size, it is open to the right and below.
    pub(crate) viewport: Rect,
    /// For each axis, whether the page runs to the start and to the end of the frames, with no bar
    /// there and no window border, which is too thin to narrow the viewport.
    pub(crate) bare_ends: [[bool; 2]; 2],
    /// The weight of the changed cells, and of the fixed ones that are more than straight lines.
    pub(crate) changed: f32,
    pub(crate) fixed: f32,
    /// Positive where changed and negative where fixed.
    pub(crate) weights: Grid<f32>,
    pub(crate) residuals: Grid<Residual>,
    /// The surroundings of fixed shapes inside the viewport.
    floating: Vec<Rect>,
    /// Whether the viewport has too many fixed shapes for them to be floating.
    pub(crate) is_patterned: bool,
}

impl Changes {
    /// Classifies the residuals at a shift of zero.
    pub(crate) fn new(first: &Features, second: &Features, residuals: Grid<Residual>) -> Self {
        let noise = first.noise + second.noise;
        let (mut cells, mut weights) = (Grid::new(residuals.rect), Grid::new(residuals.rect));
        let (mut changed, mut fixed) = (0.0, 0.0);
        residuals.iter().for_each(|(p, residual)| {
            let texture = first.cells[p];
            let energy = f32::from(residual.energy) - noise;
            let excess = f32::from(residual.difference) - UNCHANGED_RATIO * energy - SLACK - noise;
            cells[p] = if texture.hidden || second.cells[p].hidden {
                Change::Unknown
            } else if energy < BLANK_ENERGY {
                Change::Blank
            } else if excess > 0.0 {
                weights[p] = (3.0 * excess / FULL_ENERGY).min(1.0);
                changed += weights[p];
                Change::Changed
            } else {
                if texture.is_corner() {
                    weights[p] = -(energy / FULL_ENERGY).min(1.0);
                    fixed -= weights[p];
                }
                Change::Fixed
            };
        });

        // Each axis is judged on the lines of the other that changed more than they stayed, since
        // a table that scrolls by whole rows keeps most of its columns.
        let mut viewport = weights.rect;
        let mut scrolls = vec![true; viewport.len(Y) as usize];
        for axis in [X, Y, X, Y] {
            let sums = masked_profile(&weights, &scrolls, axis);
            let run = scrolling_run(&sums);
            scrolls = (0..).zip(sums).map(|(line, sum)| sum > 0.0 && run.contains(&line)).collect();
            viewport = viewport.with_range(axis, run);
        }
        if viewport.is_empty() {
            viewport = weights.rect;
        }
        for axis in [X, Y] {
            if first.edges.size[axis] != second.edges.size[axis] {
                viewport.max[axis] = first.cells.rect.max[axis].max(second.cells.rect.max[axis]);
            }
        }
        let bare_ends = [X, Y].map(|axis| {
            let end = first.edges.size[axis].min(second.edges.size[axis]);
            let is_border = |line| is_border([first, second], axis, line);
            [
                viewport.min[axis] == cells.rect.min[axis] && !(0..CELL).any(is_border),
                viewport.max[axis] == cells.rect.max[axis] && !(end - CELL..end).any(is_border),
            ]
        });
        let everywhere = floating(&weights, viewport, 6);
        let is_patterned = everywhere.is_none();
        // Buttons mostly float at the bottom right, which a pattern may leave free.
        let corner = Rect {
            min: [X, Y].map(|axis| viewport.max[axis] - viewport.len(axis) / 4),
            ..viewport
        };
        let floating = everywhere.or_else(|| floating(&weights, corner, 1)).unwrap_or_default();
        Self {
            cells,
            viewport,
            bare_ends,
            changed,
            fixed,
            weights,
            residuals,
            floating,
            is_patterned,
        }
    }

    /// Whether the frames show the same view, apart from a pointer, a clock or an animation.
    pub(crate) fn is_still(&self) -> bool {
        /// The share of the screen that an animation may take. More is a pane with other content.
        const ANIMATION_SHARE: f32 = 0.12;
        if self.is_identical() {
            return true;
        }
        if self.fixed < self.changed {
            return false;
        }
        // Text leaves gaps, so cells are joined over a few lines before areas are taken.
        let parts = self.weights.components(6, |weight| weight > 0.3);
        let areas =
            parts.into_iter().map(Rect::around).filter(|part| part.len(X).min(part.len(Y)) > 1);
        let (pointers, larger): (Vec<_>, Vec<_>) = areas.partition(|part| part.area() <= 48);
        let area: i64 = larger.iter().map(|part| part.area()).sum();
        pointers.len() <= 4
            && larger.len() <= 3
            && area as f32 <= ANIMATION_SHARE * self.cells.rect.area() as f32
    }

    pub(crate) fn is_identical(&self) -> bool {
        self.changed < 0.5 + 0.002 * self.fixed
    }

    /// Whether fixed content may be what the cell shows.
    #[inline]
    pub(crate) fn stays(&self, cell: Point) -> bool {
        self.at(cell) == Change::Fixed || self.floating.iter().any(|zone| zone.contains(cell))
    }

    #[inline]
    pub(crate) fn at(&self, cell: Point) -> Change {
        self.cells.get(cell)
    }
}

/// Whether both frames have an edge along most of this line of pixels.
fn is_border(frames: [&Features; 2], axis: usize, line: i32) -> bool {
    let [a, b] = frames.map(|frame| &frame.edges);
    let both = Rect::of_size(a.size).intersect(Rect::of_size(b.size));
    let samples = both.range(1 - axis).step_by(CELL as usize).map(|at| on_axis(axis, line, at));
    let is_edge = |&p: &Point| a.at(p) != FLAT && b.at(p) != FLAT;
    both.range(axis).contains(&line)
        && 4 * samples.clone().filter(is_edge).count() > 3 * samples.len()
}

/// The sum of each line of `area` across `axis`.
pub(crate) fn profile(weights: &Grid<f32>, area: Rect, axis: usize) -> Vec<f32> {
    let mut sums = vec![0.0; area.len(axis) as usize];
    for (row, y) in area.range(Y).enumerate().filter(|_| !area.is_empty()) {
        let start =
            (y - weights.rect.min[Y]) * weights.rect.len(X) + area.min[X] - weights.rect.min[X];
        let line = &weights.values[start as usize..][..area.len(X) as usize];
        if axis == Y {
            sums[row] = line.iter().sum();
        } else {
            sums.iter_mut().zip(line).for_each(|(sum, weight)| *sum += weight);
        }
    }
    sums
}

/// Like [`profile`] over the whole grid, with only the chosen lines of the other axis.
fn masked_profile(weights: &Grid<f32>, chosen: &[bool], axis: usize) -> Vec<f32> {
    let rows = weights.values.chunks(weights.rect.len(X) as usize);
    if axis == Y {
        let sum = |row: &[f32]| {
            row.iter().zip(chosen).map(|(&w, &chosen)| if chosen { w } else { 0.0 }).sum()
        };
        return rows.map(sum).collect();
    }
    let mut sums = vec![0.0; weights.rect.len(X) as usize];
    for (row, _) in rows.zip(chosen).filter(|&(_, &chosen)| chosen) {
        sums.iter_mut().zip(row).for_each(|(sum, weight)| *sum += weight);
    }
    sums
}

/// A button's icon stays exactly in place, while its outline changes with what is behind it. Many
/// fixed shapes are a repeating pattern instead, and give `None`.
fn floating(weights: &Grid<f32>, viewport: Rect, most_shapes: usize) -> Option<Vec<Rect>> {
    const LARGEST_SHAPE: i32 = 26;
    let margin = (weights.rect.len(X).min(weights.rect.len(Y)) / 13).clamp(5, 12);
    // The viewport ends where the changes do, which may be short of a button in the margin.
    let area =
        viewport.with_range(X, viewport.min[X]..viewport.max[X] + margin).intersect(weights.rect);
    let inside = Grid { rect: area, values: area.points().map(|p| weights[p] < -0.3).collect() };
    let shapes = inside
        .components(3, |fixed| fixed)
        .into_iter()
        .filter(|cells| cells.len() >= 3)
        .map(Rect::around);
    let shapes: Vec<Rect> = shapes.collect();
    let is_button =
        |shape: &&Rect| shape.size().iter().all(|side| (2..=LARGEST_SHAPE).contains(side));
    // What is already as large as a button needs less around it.
    let zone = |shape: &Rect| {
        shape.grown((margin + 1 - shape.len(X).min(shape.len(Y)) / 2).clamp(2, margin))
    };
    let is_sprawling = |shape: &Rect| shape.size().iter().all(|&side| side > LARGEST_SHAPE);
    (shapes.len() <= most_shapes && !shapes.iter().any(is_sprawling))
        .then(|| shapes.iter().filter(is_button).map(zone).collect())
}

/// The run of lines that changed most, widened to any other run that changed a good deal:
/// repeated rows can look fixed in the middle of a viewport.
fn scrolling_run(lines: &[f32]) -> Range<i32> {
    let (mut run, weight) = heaviest_run(lines, 0..lines.len());
    let mut sides = vec![0..run.start, run.end..lines.len()];
    while let Some(side) = sides.pop() {
        let (other, other_weight) = heaviest_run(lines, side);
        if other_weight > (0.15 * weight).max(40.0) {
            sides.push(if other.start < run.start {
                0..other.start
            } else {
                other.end..lines.len()
            });
            run = run.start.min(other.start)..run.end.max(other.end);
        }
    }
    run.start as i32..run.end as i32
}

/// Kadane's maximum subarray.
pub(super) fn heaviest_run(lines: &[f32], within: Range<usize>) -> (Range<usize>, f32) {
    let (mut best, mut start, mut sum) = ((0..0, 0.0), within.start, 0.0);
    for line in within {
        if sum <= 0.0 {
            (start, sum) = (line, 0.0);
        }
        sum += lines[line];
        if sum > best.1 {
            best = (start..line + 1, sum);
        }
    }
    best
}
