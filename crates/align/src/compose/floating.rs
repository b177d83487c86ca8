//! Finds the places where two frames disagree about the page, and which of them hides it.

use rayon::prelude::*;

use super::overlay::{LOWER, Overlay, UPPER};
use crate::Sample;
use crate::geometry::{Grid, Point, Rect, X, Y, add, on_axis};
use crate::matching::features::CELL;

/// The largest pointer, in cells: 32x48 points at twice the scale, badly aligned.
const POINTER_CELLS: Point = [9, 13];
/// Fixed edge pixels, in each direction, that show a fixed shape.
const LEAST_EDGES: u32 = 4;
/// Fixed cells that make a button, where they touch something that changes.
const LEAST_BUTTON_CELLS: usize = 4;

/// Counts over the disagreeing pixels of a cell, for each frame.
#[derive(Clone, Copy, Default)]
pub(super) struct Clash {
    pub(super) pixels: u32,
    fixed: [u32; 2],
    /// Edges in x and in y between two fixed pixels.
    fixed_edges: [[u32; 2]; 2],
    /// The contrast along the border of the disagreement. What lies on top draws that outline.
    outline: [u32; 2],
}

impl Clash {
    fn merge(mut self, other: Self) -> Self {
        self.pixels += other.pixels;
        for side in [UPPER, LOWER] {
            self.fixed[side] += other.fixed[side];
            self.outline[side] = self.outline[side].saturating_add(other.outline[side]);
            for axis in [X, Y] {
                self.fixed_edges[side][axis] += other.fixed_edges[side][axis];
            }
        }
        self
    }
}

/// Neighbouring cells that disagree.
pub(super) struct Dispute {
    pub(super) cells: Vec<Point>,
    /// The frame in which something covers the page, if that can be told.
    pub(super) covered: Option<usize>,
}

pub(super) fn clashes<T: Sample>(overlay: &Overlay<'_, T>, area: Rect) -> Grid<Clash> {
    let mut cells = Grid::<Clash>::new(area.squares(CELL));
    let (rect, [upper, lower]) = (cells.rect, overlay.frames);
    let rows = cells.values.par_chunks_mut(rect.len(X).max(1) as usize).enumerate().with_min_len(8);
    rows.for_each(|(row, cells)| {
        let top = (rect.min[Y] + row as i32) * CELL;
        for y in area.intersect(area.with_range(Y, top..top + CELL)).range(Y) {
            let start = [area.min[X], y];
            let (a, b) =
                (upper.run(start, area.len(X)), lower.run(overlay.own(LOWER, start), area.len(X)));
            if a == b {
                continue;
            }
            for ((x, a), b) in area.range(X).zip(a).zip(b) {
                if a != b && !overlay.agrees([x, y]) {
                    count(overlay, area, [x, y], &mut cells[(x / CELL - rect.min[X]) as usize]);
                }
            }
        }
    });
    cells
}

fn count<T: Sample>(overlay: &Overlay<'_, T>, area: Rect, p: Point, clash: &mut Clash) {
    clash.pixels += 1;
    let fixed = [UPPER, LOWER].map(|side| overlay.is_fixed(side, p));
    for side in [UPPER, LOWER] {
        clash.fixed[side] += u32::from(fixed[side]);
    }
    for (axis, step) in [(X, -1), (X, 1), (Y, -1), (Y, 1)] {
        let q = add(p, on_axis(axis, step, 0));
        if !area.contains(q) {
            continue;
        }
        let on_border = overlay.agrees(q);
        for side in [UPPER, LOWER] {
            if on_border {
                clash.outline[side] += u32::from(overlay.step(side, p, q));
            }
            if fixed[side] && overlay.is_edge(side, p, q) && overlay.is_fixed(side, q) {
                clash.fixed_edges[side][axis] += 1;
            }
        }
    }
}

/// Groups the clashes of frames that are `travel` pixels apart. `least_pixels` of a cell must disagree.
pub(super) fn disputes(
    clashes: &Grid<Clash>,
    axis: usize,
    travel: i32,
    least_pixels: u32,
) -> Vec<Dispute> {
    let is_small = |cells: Rect| [X, Y].iter().all(|&axis| cells.len(axis) <= POINTER_CELLS[axis]);
    let judge = |cells: Vec<Point>| {
        let sum = cells.iter().map(|&cell| clashes[cell]).fold(Clash::default(), Clash::merge);
        let bounds = Rect::around(cells.iter().copied());
        let stronger = |values: [u32; 2], ratio: f32| {
            [UPPER, LOWER]
                .into_iter()
                .find(|&side| values[side] as f32 > ratio * values[1 - side] as f32)
        };
        // Straight lines along the scroll stay in place too, so a shape needs edges both ways.
        let shapes = sum.fixed_edges.map(|[x, y]| x.min(y));
        let by_shape = stronger(shapes, 3.0).filter(|&side| shapes[side] >= LEAST_EDGES);
        let by_outline = stronger(sum.outline, 1.3);
        let is_small = is_small(bounds);
        let is_mostly_fixed = |&side: &usize| sum.fixed[side] * 5 >= sum.pixels * 4;
        let is_thumb = bounds.len(1 - axis) <= 3;
        let covered = match (by_shape, by_outline) {
            // After so short a scroll, the same thing covers part of it in each frame.
            _ if bounds.len(axis) * CELL > travel && !is_thumb => None,
            // Dense text has fixed edges by chance.
            (Some(shape), _) if is_small && !is_mostly_fixed(&shape) => by_outline,
            // A grid that repeats with the scroll looks like a fixed shape too.
            (Some(shape), Some(outline))
                if shape != outline
                    && shapes[outline] >= LEAST_EDGES
                    && is_mostly_fixed(&outline) =>
            {
                by_outline
            }
            (Some(_), _) => by_shape,
            _ if is_small || is_thumb => by_outline,
            _ => by_outline.filter(is_mostly_fixed),
        };
        Dispute { cells, covered }
    };
    let is_fixed = |clash: Clash| clash.fixed.iter().any(|&fixed| fixed * 2 > clash.pixels);
    let mut disputes = Vec::new();
    for cells in clashes.components(2, |clash| clash.pixels >= least_pixels) {
        let bounds = Rect::around(cells.iter().copied());
        let mut fixed = Grid::new(bounds);
        cells.iter().for_each(|&cell| fixed[cell] = is_fixed(clashes[cell]));
        let is_mixed = cells.iter().filter(|&&cell| fixed[cell]).count() * 2 < cells.len();
        let whole = judge(cells);
        // A button that touches an animation is settled on its own, and painted after it.
        let is_open = whole.covered.is_none();
        disputes.push(whole);
        if is_open || (is_mixed && !is_small(bounds)) {
            let parts = fixed.components(1, |fixed| fixed).into_iter();
            let parts = parts.filter(|part| part.len() >= LEAST_BUTTON_CELLS).map(judge);
            disputes.extend(parts.filter(|part| part.covered.is_some()));
        }
    }
    disputes
}
