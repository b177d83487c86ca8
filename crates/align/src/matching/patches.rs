//! Finds rectangles of an overlap that have other paper in one frame: the row under the pointer,
//! a selection or a toast. Their edges alone would look like differences all over.

use super::conflicts::{Overlap, POINTER_CELLS, TRACE};
use super::evidence::{MATCH_RATIO, under};
use super::pictures::{Picture, heaviest_rectangle};
use crate::geometry::{Grid, Point, Rect, X, main_axis};

/// One in each frame.
const MOST_PATCHES: usize = 2;
/// The levels by which tinted paper differs at least, and those by which writing seldom does.
const TINT: u8 = 3;
const STANDS_OUT: u8 = 64;
/// The cells that must show other paper.
const LEAST_PAPER: usize = 6;
/// More lines of cells than this are a part of the page.
const MOST_LINES: i32 = 24;
/// The cells by which a patch's border may lie beyond its paper.
const BORDER: i32 = 3;

pub(super) struct Patch {
    pub(super) area: Rect,
    /// The weight of its borders and of the writing that shows through, if most of it does.
    pub(super) tinted: f32,
    /// That of its other conflicts.
    pub(super) hidden: f32,
    /// Whether most of it is far lighter or darker than the page.
    pub(super) stands_out: bool,
}

/// Takes the patches `within` the overlap and outside `pictures` out of `conflicts`.
pub(super) fn take(
    overlap: &Overlap<'_>,
    within: Rect,
    pictures: &[Picture],
    conflicts: &mut Grid<f32>,
) -> Vec<Patch> {
    let (first, second) = (overlap.pair.first, overlap.pair.second);
    // Noise comes with a change of exposure, which moves every level.
    if first.noise + second.noise > 0.0 && overlap.roughness > 0.0 {
        return Vec::new();
    }
    let step = |p| first.tones[p].level.abs_diff(second.tones.get(under(p, overlap.shift)).level);
    let is_other_paper = |p: Point| match overlap.residuals[p].energy {
        0 => step(p) >= TINT,
        _ => overlap.conflicts[p] > TRACE && step(p) >= STANDS_OUT,
    };
    let weigh = |p: Point| match conflicts[p] {
        _ if pictures.iter().any(|picture| picture.area.contains(p)) => -1.0,
        TRACE.. => 1.0,
        _ if is_other_paper(p) => 0.5,
        _ if overlap.residuals[p].difference == 0 => -1.0,
        _ => 0.0,
    };
    let mut weights = Grid { rect: within, values: within.points().map(weigh).collect() };
    let paper = Rect::around(within.points().filter(|&p| weights[p] > 0.0 && is_other_paper(p)));
    let mut patches = Vec::new();
    for _ in 0..MOST_PATCHES {
        let (core, _) = heaviest_rectangle(paper.grown(2).intersect(within), |p| weights[p]);
        let axis = main_axis(overlap.shift);
        if core.points().filter(|&p| is_other_paper(p)).count() < LEAST_PAPER
            || core.len(axis) > MOST_LINES
            || core.len(1 - axis) <= POINTER_CELLS[X]
        {
            break;
        }
        let near = core.grown(BORDER).intersect(within);
        let near = Grid { rect: near, values: near.points().map(|p| conflicts[p]).collect() };
        let mut parts = near.components(1, |weight| weight > TRACE);
        parts.retain(|part| part.iter().any(|&p| core.grown(1).contains(p)));
        let (mut tinted, mut hidden) = (0.0, 0.0);
        for &p in parts.iter().flatten() {
            let residual = overlap.residuals[p];
            let is_faded =
                f32::from(residual.difference) < MATCH_RATIO * f32::from(residual.energy);
            let sum = if is_faded || overlap.is_straight(p) { &mut tinted } else { &mut hidden };
            *sum += std::mem::take(&mut conflicts[p]);
        }
        if hidden * 8.0 > tinted {
            (tinted, hidden) = (0.0, tinted + hidden);
        }
        let area = Rect::around(parts.into_iter().flatten());
        core.union(area).points().for_each(|p| weights[p] = -1.0);
        let outstanding = core.points().filter(|&p| step(p) >= STANDS_OUT).count() as i64;
        patches.push(Patch { area, tinted, hidden, stands_out: 3 * outstanding > 2 * core.area() });
    }
    patches
}
