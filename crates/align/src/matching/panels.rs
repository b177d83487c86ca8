//! Finds panels that float over an overlap, such as a cookie notice or a chat window: rectangles
//! with writing on them that stayed on the screen, while the page moved on around them.

use super::changes::{BLANK_ENERGY, Change};
use super::conflicts::{Overlap, TRACE};
use super::evidence::under;
use super::pictures::heaviest_rectangle;
use crate::geometry::{Grid, Point, Rect};

/// The fixed cells of writing that a panel has, and the cells in which it differs from the page.
const LEAST_WRITING: usize = 6;
const LEAST_HIDDEN: f32 = 20.0;
/// Anything thinner is the edge of a bar, and anything shorter is a button.
const LEAST_SIDES: [i32; 2] = [3, 14];
/// The levels by which its body may differ from itself.
const SAME: u8 = 3;
/// Panels in each frame.
const MOST_PANELS: usize = 2;
/// What a cell that shows the page takes from a rectangle, against 1 for a cell that hides it.
const SHOWS_PAGE: f32 = -2.0;

/// The cells of each panel, on the first frame's grid.
pub(super) fn find(overlap: &Overlap<'_>) -> Vec<Rect> {
    let (pair, area) = (overlap.pair, overlap.shared());
    let differs = |p: Point| {
        let residual = overlap.residuals[p];
        f32::from(residual.energy) >= BLANK_ENERGY && residual.difference > residual.energy / 2
    };
    let mut panels = Vec::new();
    for shift in [[0, 0], overlap.shift] {
        let is_fixed_shape = |p: Point| pair.changes.weights.get(under(p, shift)) < -0.3;
        let writing: Vec<_> = area.points().filter(|&p| is_fixed_shape(p) && differs(p)).collect();
        if writing.len() < LEAST_WRITING {
            continue;
        }
        let weigh = |p: Point| {
            let cell = under(p, shift);
            let [a, b] = [pair.first, pair.second].map(|frame| frame.tones.get(cell).level);
            match pair.changes.at(cell) {
                // Rows that repeat are fixed too, but match where they lie.
                Change::Fixed if is_fixed_shape(p) && !differs(p) => SHOWS_PAGE,
                Change::Fixed | Change::Blank if a.abs_diff(b) <= SAME => {
                    if overlap.conflicts[p] > TRACE || differs(p) { 1.0 } else { -0.01 }
                }
                _ => SHOWS_PAGE,
            }
        };
        let mut weights = Grid { rect: area, values: area.points().map(weigh).collect() };
        for _ in 0..MOST_PANELS {
            let (panel, hidden) = heaviest_rectangle(area, |p| weights[p]);
            let written = writing.iter().filter(|&&p| panel.contains(p)).count();
            let [width, height] = panel.size();
            let is_large =
                width.min(height) >= LEAST_SIDES[0] && width.max(height) >= LEAST_SIDES[1];
            if hidden < LEAST_HIDDEN || !is_large || written < LEAST_WRITING {
                break;
            }
            panel.points().for_each(|p| weights[p] = SHOWS_PAGE);
            panels.push(panel);
        }
    }
    panels
}
