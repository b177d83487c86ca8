//! Finds floating buttons in an overlap by their bodies, which have no edges to match.

use std::ops::RangeInclusive;

use super::changes::Change;
use super::conflicts::Overlap;
use super::evidence::under;
use crate::geometry::{Grid, Point, Rect};

/// The levels by which a button's body differs from the page, and by which it may from itself.
const STANDS_OUT: u8 = 24;
const SAME: u8 = 3;
const LEAST_CELLS: usize = 6;
const SIDES: RangeInclusive<i32> = 3..=30;
/// More are a pattern of the page that scrolled by whole rows.
const MOST_BUTTONS: usize = 3;

/// The cells of each flat patch that stayed on the screen and hides the page from one frame.
pub(super) fn find(overlap: &Overlap<'_>) -> Vec<Rect> {
    let (pair, area) = (overlap.pair, overlap.shared());
    let level = |side: usize, cell: Point| [pair.first, pair.second][side].tones.get(cell).level;
    let mut buttons = Vec::new();
    for (side, shift) in [[0, 0], overlap.shift].into_iter().enumerate() {
        let covers = |p: Point| {
            let cell = under(p, shift);
            pair.changes.at(cell) == Change::Blank
                && level(0, cell).abs_diff(level(1, cell)) <= SAME
                && level(0, p).abs_diff(level(1, under(p, overlap.shift))) > STANDS_OUT
        };
        let covering = Grid { rect: area, values: area.points().map(covers).collect() };
        for cells in covering.components(2, |covers| covers) {
            let bounds = Rect::around(cells.iter().copied());
            let is_compact = cells.len() >= LEAST_CELLS
                && bounds.size().iter().all(|side| SIDES.contains(side))
                && 3 * cells.len() as i64 >= bounds.area();
            // Paper stays on the screen too, but does not stand out from what is around it.
            let body = level(side, under(cells[0], shift));
            let (ring, inside) = (bounds.grown(3), bounds.grown(2));
            let around = ring.points().filter(|&p| !inside.contains(p));
            let unlike =
                around.filter(|&p| level(side, under(p, shift)).abs_diff(body) > STANDS_OUT);
            if is_compact && 3 * unlike.count() as i64 > 2 * (ring.area() - inside.area()) {
                buttons.push(bounds);
            }
        }
    }
    if buttons.len() > MOST_BUTTONS { Vec::new() } else { buttons }
}
