//! Finds videos and animations in an overlap: rectangles that differ throughout and have tone.

use super::changes::{BLANK_ENERGY, heaviest_run};
use super::conflicts::{Overlap, TRACE};
use super::evidence::under;
use super::features::{CELL, Features};
use super::tones::Tone;
use crate::geometry::{Grid, Point, Rect, Shift, X, Y, sub};

/// The cells of the smallest picture that is known by its shading, and by its edges alone.
const LEAST_SHADED_CELLS: usize = 5;
const LEAST_CELLS: usize = 14;
/// Rectangles taken from one group of cells. Something floating over a picture cuts it in pieces.
const MOST_PIECES: usize = 3;
/// Between frames this rough, a large mismatch is more likely a distortion.
const MOST_ROUGH: f32 = 0.14;
/// Levels by which the same smooth cell can differ between frames.
const SAME_LEVEL: u8 = 6;

pub(super) struct Picture {
    pub(super) area: Rect,
    /// How many of its cells differ.
    pub(super) cells: usize,
    /// Its cells where the other frame shows text. A picture scrolls with the page, so at the true
    /// shift it lies on a picture or on a placeholder.
    pub(super) over_text: usize,
    /// Whether both frames have a picture there, which speaks for the shift.
    pub(super) lines_up: bool,
}

/// Takes the pictures, and the cells that their borders cross, out of `conflicts`.
pub(super) fn take(overlap: &Overlap<'_>, conflicts: &mut Grid<f32>) -> Vec<Picture> {
    if overlap.roughness > MOST_ROUGH {
        return Vec::new();
    }
    let (first, second) = (overlap.pair.first, overlap.pair.second);
    let sides = [(first, [0, 0]), (second, overlap.shift)];
    let tones = |p: Point| sides.map(|(features, shift)| features.tones.get(under(p, shift)));
    let area = overlap.shared();
    // Noise comes with a change of exposure, which moves every level.
    let is_noisy = first.noise + second.noise > 0.0;
    // JPEG shades the surroundings of edges that matched.
    let is_off_level = |p: Point, a: Tone, b: Tone| {
        a.level.abs_diff(b.level) > SAME_LEVEL
            && (overlap.roughness == 0.0 || f32::from(first.cells[p].energy) < BLANK_ENERGY)
    };
    let is_shaded = |p: Point| {
        let [a, b] = tones(p);
        (a.is_shaded || b.is_shaded)
            && (conflicts[p] > TRACE || (!is_noisy && is_off_level(p, a, b)))
            && (overlap.supporting[p] == 0.0)
    };
    let shaded = Grid { rect: area, values: area.points().map(is_shaded).collect() };
    let mut found = rectangles(shaded, LEAST_SHADED_CELLS, |_, _| true);
    found.retain(|(area, _)| clear(conflicts, *area) > 0.5);

    // A sharp or a flat video has little shading.
    let values = conflicts.values.iter().map(|&weight| weight > 0.0).collect();
    let sharp = rectangles(Grid { rect: conflicts.rect, values }, LEAST_CELLS, |area, cells| {
        area.len(X).min(area.len(Y)) >= 2
            && sides.iter().any(|&(features, shift)| is_tonal(features, shift, cells))
    });
    for (area, _) in &sharp {
        clear(conflicts, *area);
    }
    found.extend(sharp);

    let shows_text = |&p: &Point| {
        sides.iter().any(|&(features, shift)| {
            let cell = under(p, shift);
            let mut around = Rect::new(cell, [1, 1]).grown(1).points();
            features.cells.get(cell).is_corner() && !around.any(|c| features.tones.get(c).is_shaded)
        })
    };
    let describe = |(area, cells): (Rect, usize)| {
        let over_text = area.points().filter(shows_text).count();
        let in_both = area.points().filter(|&p| tones(p).iter().all(|tone| tone.is_shaded)).count();
        let lines_up = over_text <= 2 && cells >= LEAST_CELLS && 3 * in_both as i64 >= area.area();
        Picture { area, cells, over_text, lines_up }
    };
    found.into_iter().map(describe).collect()
}

/// Takes the pictures that one frame has where the other has a blank placeholder. Writing would
/// leave gaps, or show the placeholder's level between its lines.
pub(super) fn take_loaded(overlap: &Overlap<'_>, conflicts: &mut Grid<f32>) -> Vec<Rect> {
    const LEAST_SIDE: i32 = 6;
    let sides = [(overlap.pair.first, [0, 0]), (overlap.pair.second, overlap.shift)];
    let is_blank = |(features, shift): (&Features, Shift), p: Point| {
        f32::from(features.cells.get(under(p, shift)).energy) < BLANK_ENERGY
    };
    let (area, mut found) = (overlap.shared(), Vec::new());
    for [placeholder, picture] in [sides, [sides[1], sides[0]]] {
        let has_loaded = |p: Point| {
            let [a, b] = sides.map(|(features, shift)| features.tones.get(under(p, shift)).level);
            is_blank(placeholder, p) && a.abs_diff(b) > SAME_LEVEL
        };
        let chosen = Grid { rect: area, values: area.points().map(has_loaded).collect() };
        found.extend(rectangles(chosen, (LEAST_SIDE * LEAST_SIDE) as usize, |area, cells| {
            let gaps = cells.iter().filter(|&&p| is_blank(picture, p)).count();
            area.len(X).min(area.len(Y)) >= LEAST_SIDE
                && 10 * cells.len() as i64 >= 9 * area.area()
                && 5 * gaps <= cells.len()
        }));
    }
    // The placeholder's own border is not blank.
    let areas = found.into_iter().map(|(area, _)| area.grown(1));
    areas.filter(|&area| clear(conflicts, area) > 0.5).collect()
}

/// Returns the weight that was in and around the area.
pub(super) fn clear(conflicts: &mut Grid<f32>, area: Rect) -> f32 {
    area.grown(1)
        .intersect(conflicts.rect)
        .points()
        .map(|p| std::mem::take(&mut conflicts[p]))
        .sum()
}

/// The rectangles that are mostly of chosen cells and that `accept` takes, and how many those are.
fn rectangles(
    mut chosen: Grid<bool>,
    least_cells: usize,
    accept: impl Fn(Rect, &[Point]) -> bool,
) -> Vec<(Rect, usize)> {
    let mut found = Vec::new();
    for mut part in chosen.components(2, |chosen| chosen) {
        for _ in 0..MOST_PIECES {
            if part.len() < least_cells {
                break;
            }
            let bounds = Rect::around(part.iter().copied());
            let (area, _) = heaviest_rectangle(bounds, |p| if chosen[p] { 1.0 } else { -1.0 });
            let cells: Vec<Point> = part.extract_if(.., |cell| area.contains(*cell)).collect();
            if cells.len() < least_cells || !accept(area, &cells) {
                break;
            }
            cells.iter().for_each(|&cell| chosen[cell] = false);
            found.push((area, cells.len()));
        }
    }
    found
}

/// The rectangle within `bounds` whose cells weigh most, and that weight.
pub(super) fn heaviest_rectangle(bounds: Rect, weight: impl Fn(Point) -> f32) -> (Rect, f32) {
    /// Top rows that are tried, which bounds the time on a large part.
    const MOST_TOPS: usize = 32;
    let mut best = (Rect::default(), 0.0);
    for top in bounds.range(Y).step_by(bounds.range(Y).len().div_ceil(MOST_TOPS).max(1)) {
        let mut columns = vec![0.0; bounds.len(X) as usize];
        for y in top..bounds.max[Y] {
            for (sum, x) in columns.iter_mut().zip(bounds.range(X)) {
                *sum += weight([x, y]);
            }
            let (run, sum) = heaviest_run(&columns, 0..columns.len());
            if sum > best.1 {
                let origin = [bounds.min[X] + run.start as i32, top];
                best = (Rect::new(origin, [run.len() as i32, y + 1 - top]), sum);
            }
        }
    }
    best
}

/// Whether a frame has gentle edges all over these cells. Text is flat paper and hard strokes.
fn is_tonal(features: &Features, shift: Shift, cells: &[Point]) -> bool {
    const SAMPLES: usize = 64;
    let cells = cells.iter().step_by(cells.len().div_ceil(SAMPLES));
    let [flat, gentle] =
        features.edge_shares(cells.clone().map(|cell| sub(cell.map(|v| v * CELL), shift)));
    let textures = cells.map(|&cell| features.cells.get(under(cell, shift)));
    let smoothness: i32 =
        textures.map(|t| i32::from(t.energy) - i32::from(t.variation[X] + t.variation[Y])).sum();
    flat < 0.2 || (flat < 0.6 && gentle > 2.2 * (1.0 - flat - gentle) && smoothness > 0)
}
