//! What stayed in place between two frames, and the viewport: the part that did not.

use std::ops::Range;

use super::features::Features;
use crate::cpu::verify::Residual;
use crate::geometry::{Grid, Point, Rect, X, Y};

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
    /// The weight of the changed cells, and of the fixed ones that are more than straight lines.
    pub(crate) changed: f32,
    pub(crate) fixed: f32,
    /// Positive where changed and negative where fixed.
    pub(crate) weights: Grid<f32>,
}

impl Changes {
    /// Classifies the residuals at a shift of zero.
    pub(crate) fn new(first: &Features, second: &Features, residuals: &Grid<Residual>) -> Self {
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

        let mut viewport = weights.rect;
        for axis in [X, Y, X, Y] {
            let lines = viewport.with_range(axis, weights.rect.range(axis));
            viewport = viewport.with_range(axis, scrolling_run(&profile(&weights, lines, axis)));
        }
        if viewport.is_empty() {
            viewport = weights.rect;
        }
        for axis in [X, Y] {
            if first.edges.size[axis] != second.edges.size[axis] {
                viewport.max[axis] = first.cells.rect.max[axis].max(second.cells.rect.max[axis]);
            }
        }
        Self { cells, viewport, changed, fixed, weights }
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

    pub(crate) fn at(&self, cell: Point) -> Change {
        self.cells.get(cell)
    }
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

/// The run of lines that changed most, widened to any other run that changed a good deal:
/// repeated rows can look fixed in the middle of a viewport.
fn scrolling_run(lines: &[f32]) -> Range<i32> {
    let (mut run, weight) = heaviest_run(lines, 0..lines.len());
    for side in [0..run.start, run.end..lines.len()] {
        let (other, other_weight) = heaviest_run(lines, side);
        if other_weight > (0.25 * weight).max(40.0) {
            run = run.start.min(other.start)..run.end.max(other.end);
        }
    }
    run.start as i32..run.end as i32
}

/// Kadane's maximum subarray.
fn heaviest_run(lines: &[f32], within: Range<usize>) -> (Range<usize>, f32) {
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
