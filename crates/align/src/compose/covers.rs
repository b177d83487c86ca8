//! Settles the places where two frames disagree about the page: which of them covers it.

use rayon::prelude::*;

use super::overlay::Overlay;
use crate::Sample;
use crate::geometry::{Grid, Point, Rect, X, Y, add, on_axis};
use crate::link::{CELL, Label, Labels};
use crate::tuning::{CLEARLY, EDGE, OPAQUE, POINTER_CELLS, THUMB_WIDTH};

/// Sums of contrast over the pixels of some cells in which the frames disagree.
#[derive(Clone, Copy, Default)]
struct Clash {
    all: f32,
    /// Where each frame's pixel stands still on the screen.
    still: [f32; 2],
    /// Each frame's edges between two still pixels, in x and in y.
    still_edges: [[f32; 2]; 2],
    /// Each frame's edges along the border of the disagreement. What lies on top draws that outline.
    outline: [f32; 2],
}

impl Clash {
    fn merge(mut self, other: Self) -> Self {
        self.all += other.all;
        for side in 0..2 {
            self.still[side] += other.still[side];
            self.outline[side] += other.outline[side];
            for axis in [X, Y] {
                self.still_edges[side][axis] += other.still_edges[side][axis];
            }
        }
        self
    }

    fn is_still(self, side: usize) -> bool {
        self.still[side] > OPAQUE * self.all
    }

    /// Whether a frame has a fixed shape here. Straight lines along the scroll stay in place too,
    /// so a shape needs edges both ways.
    fn is_fixed(self, side: usize) -> bool {
        self.is_still(side) && self.still_edges[side].iter().all(|&edges| edges > 0.0)
    }
}

/// Neighbouring cells in which the frames disagree.
pub(super) struct Dispute {
    /// Runs of cells, on the page.
    pub(super) pieces: Vec<Rect>,
    /// The frame in which something covers the page, if that can be told.
    pub(super) covered: Option<usize>,
}

/// The disputes within `area`. `labels` are the first frame's.
pub(super) fn disputes<T: Sample>(
    overlay: &Overlay<'_, T>,
    labels: &Labels,
    area: Rect,
) -> Vec<Dispute> {
    let mut clashes = Grid::<Clash>::new(area.moved(labels.origin.map(|v| -v)).squares(CELL));
    let rect = clashes.rect;
    let rows = clashes.values.par_chunks_mut(rect.len(X).max(1) as usize).enumerate();
    rows.with_min_len(8).for_each(|(row, clashes)| {
        for (x, clash) in rect.range(X).zip(clashes) {
            let cell = [x, rect.min[Y] + row as i32];
            // The model knows the noise of lossy frames better than a pixel's tolerance does.
            let is_noise = !overlay.is_exact && labels.cells.get(cell) == Label::Moved;
            if !overlay.same.get(cell) && !is_noise {
                *clash = measure(overlay, labels.pixels(cell).intersect(area), area);
            }
        }
    });

    // Lossy frames hide a faint shadow from the comparison.
    let margin = if overlay.is_exact { 0 } else { CELL };
    let settle = |mut cells: Vec<Point>| {
        let sum = cells.iter().map(|&cell| clashes[cell]).fold(Clash::default(), Clash::merge);
        let covered = blame(overlay, sum, Rect::around(cells.iter().copied()), rect);
        cells.sort_unstable_by_key(|&[x, y]| [y, x]);
        let runs = cells.chunk_by(|&a, &b| add(a, [1, 0]) == b);
        let pixels = |run: &[Point]| labels.pixels(run[0]).union(labels.pixels(run[run.len() - 1]));
        let pieces = runs.map(|run| pixels(run).grown(margin).intersect(area)).collect();
        Dispute { pieces, covered }
    };
    let mut disputes = Vec::new();
    for cells in clashes.components(2, |clash| clash.all > 0.0) {
        let whole = settle(cells.clone());
        let is_open = whole.covered.is_none();
        disputes.push(whole);
        // A button that touches an animation is settled on its own, with the cells that they share.
        for side in (0..2).filter(|_| is_open) {
            let mut still = Grid::new(Rect::around(cells.iter().copied()));
            cells.iter().for_each(|&cell| still[cell] = clashes[cell].is_still(side));
            for part in still.components(1, |still| still) {
                let sum = part.iter().map(|&c| clashes[c]).fold(Clash::default(), Clash::merge);
                let mut part = settle(part);
                if sum.is_fixed(side) && part.covered == Some(side) {
                    part.pieces.iter_mut().for_each(|p| *p = p.grown(CELL).intersect(area));
                    disputes.push(part);
                }
            }
        }
    }
    disputes
}

fn measure<T: Sample>(overlay: &Overlay<'_, T>, cell: Rect, area: Rect) -> Clash {
    let mut clash = Clash::default();
    for p in cell.points() {
        match overlay.clash(p) {
            0 => {}
            contrast => count(overlay, p, contrast as f32, area, &mut clash),
        }
    }
    clash
}

fn count<T: Sample>(
    overlay: &Overlay<'_, T>,
    p: Point,
    contrast: f32,
    area: Rect,
    clash: &mut Clash,
) {
    clash.all += contrast;
    let still = [0, 1].map(|side| overlay.is_still(side, p));
    for side in (0..2).filter(|&side| still[side]) {
        clash.still[side] += contrast;
    }
    for (axis, step) in [(X, -1), (X, 1), (Y, -1), (Y, 1)] {
        let q = add(p, on_axis(axis, step, 0));
        if !area.contains(q) {
            continue;
        }
        // A shadow fades out, so the outline is also where only a faint disagreement is left.
        let next = overlay.clash(q);
        let is_border = next == 0 || (next <= EDGE && contrast > (next + EDGE) as f32);
        for (side, is_still) in still.into_iter().enumerate() {
            let edge = overlay.step(side, p, q);
            if is_border {
                clash.outline[side] += edge as f32;
            }
            if is_still && edge > EDGE && overlay.is_still(side, q) {
                clash.still_edges[side][axis] += edge as f32;
            }
        }
    }
}

/// The frame that covers the page in these cells, of `all` that both frames show.
fn blame<T: Sample>(
    overlay: &Overlay<'_, T>,
    clash: Clash,
    cells: Rect,
    all: Rect,
) -> Option<usize> {
    let is_small = [X, Y].into_iter().all(|axis| cells.len(axis) <= POINTER_CELLS[axis]);
    // After so short a scroll, the same thing covers part of the place in each frame.
    let is_shared =
        [X, Y].into_iter().all(|axis| cells.len(axis) * CELL >= overlay.travel(axis).abs());
    let outlined = (0..2).find(|&side| clash.outline[side] > CLEARLY * clash.outline[1 - side]);
    let fixed = (0..2).find(|&side| clash.is_fixed(side) && !clash.is_fixed(1 - side));
    // Next to the other frame's bar, a small thing may be a letter that the bar's edge hides.
    let is_pointer = |side: usize| {
        let is_at_bar = |axis: usize| match side == overlay.later(axis) {
            true => cells.max[axis] >= all.max[axis],
            false => cells.min[axis] <= all.min[axis],
        };
        is_small && ![X, Y].into_iter().any(|axis| overlay.travel(axis) != 0 && is_at_bar(axis))
    };
    let rim = THUMB_WIDTH / CELL;
    let is_thumb = overlay.travel(X) == 0 && cells.min[X] >= all.max[X] - rim && cells.len(Y) > rim;
    // Anything else that only one frame has may be content that loaded, and stays.
    let cover = outlined.filter(|&side| is_pointer(side) || clash.is_still(side)).or(fixed);
    cover.filter(|_| !is_shared).or(outlined.filter(|_| is_thumb))
}
