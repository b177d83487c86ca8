//! Finds videos and animations in an overlap: rectangles that differ throughout and have tone.

use super::changes::heaviest_run;
use super::conflicts::Overlap;
use super::evidence::under;
use super::features::{CELL, Features};
use crate::geometry::{Grid, Point, Rect, Shift, X, Y, sub};

const LEAST_CELLS: usize = 14;
/// Rectangles taken from one group of cells. Something floating over a picture cuts it in pieces.
const MOST_PIECES: usize = 3;
/// Between frames this rough, a large mismatch is more likely a distortion.
const MOST_ROUGH: f32 = 0.14;

/// Each picture's cells, and how many of them differ.
pub(super) fn find(overlap: &Overlap<'_>) -> Vec<(Rect, usize)> {
    if overlap.roughness > MOST_ROUGH {
        return Vec::new();
    }
    let sides = [(overlap.pair.first, [0, 0]), (overlap.pair.second, overlap.shift)];
    let mut pictures = Vec::new();
    let mut left = overlap.conflicts.clone();
    for mut part in overlap.conflicts.components(1, |weight| weight > 0.0) {
        for _ in 0..MOST_PIECES {
            if part.len() < LEAST_CELLS {
                break;
            }
            let area = fullest_rectangle(&left, Rect::around(part.iter().copied()));
            let cells: Vec<Point> = part.extract_if(.., |cell| area.contains(*cell)).collect();
            let is_solid = cells.len() >= LEAST_CELLS && area.len(X).min(area.len(Y)) >= 2;
            if !is_solid
                || !sides.iter().any(|&(features, shift)| is_tonal(features, shift, &cells))
            {
                break;
            }
            cells.iter().for_each(|&cell| left[cell] = 0.0);
            pictures.push((area, cells.len()));
        }
    }
    pictures
}

/// The rectangle within `bounds` in which differing cells most outnumber the others.
fn fullest_rectangle(conflicts: &Grid<f32>, bounds: Rect) -> Rect {
    /// Top rows that are tried, which bounds the time on a large part.
    const MOST_TOPS: usize = 32;
    let mut best = (0.0, Rect::default());
    for top in bounds.range(Y).step_by(bounds.range(Y).len().div_ceil(MOST_TOPS)) {
        let mut columns = vec![0.0; bounds.len(X) as usize];
        for y in top..bounds.max[Y] {
            for (sum, x) in columns.iter_mut().zip(bounds.range(X)) {
                *sum += if conflicts[[x, y]] > 0.0 { 1.0 } else { -1.0 };
            }
            let (run, sum) = heaviest_run(&columns, 0..columns.len());
            if sum > best.0 {
                let origin = [bounds.min[X] + run.start as i32, top];
                best = (sum, Rect::new(origin, [run.len() as i32, y + 1 - top]));
            }
        }
    }
    best.1
}

/// Whether a frame has gentle edges all over these cells. Text is flat paper and hard strokes.
fn is_tonal(features: &Features, shift: Shift, cells: &[Point]) -> bool {
    const SAMPLES: usize = 64;
    let cells = cells.iter().step_by(cells.len().div_ceil(SAMPLES));
    let [flat, gentle] =
        features.tones(cells.clone().map(|cell| sub(cell.map(|v| v * CELL), shift)));
    let textures = cells.map(|&cell| features.cells.get(under(cell, shift)));
    let smoothness: i32 =
        textures.map(|t| i32::from(t.energy) - i32::from(t.variation[X] + t.variation[Y])).sum();
    flat < 0.2 || (flat < 0.6 && gentle > 2.2 * (1.0 - flat - gentle) && smoothness > 0)
}
