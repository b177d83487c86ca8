//! Settles a shift to the pixel where frames match only approximately.

use super::Pair;
use super::evidence::Evidence;
use super::kernels::Kernels;
use crate::Error;
use crate::cpu::verify::Residual;
use crate::geometry::{Grid, Point, Rect, Shift, X, Y, add, main_axis};

/// The steps that a shift may move. Strips land within a pixel or two of the truth.
const MOST_STEPS: usize = 3;
/// A half of the overlap disagrees if another shift leaves less than this share of its difference.
const DISAGREEMENT: f32 = 0.8;

pub(super) struct Refined {
    pub(super) evidence: Evidence,
    /// Whether one half of the overlap wants another shift than the whole.
    pub(super) distorted: bool,
}

/// Walks to the neighbouring shift that differs least, and weighs the evidence there.
pub(super) async fn refine(
    pair: &Pair<'_>,
    kernels: &mut Kernels<'_>,
    start: &Evidence,
    allowed: Rect,
) -> Result<Refined, Error> {
    let cells: Vec<Point> =
        start.supporting.iter().filter(|&(_, w)| w > 0.0).map(|(p, _)| p).collect();
    let (mut centre, mut steps) = (start.shift, 0);
    let (shifts, residuals) = loop {
        let around = Rect::new(centre, [1, 1]).grown(1).points().filter(|&shift| shift != centre);
        let shifts: Vec<Shift> = std::iter::once(centre).chain(around).collect();
        let residuals = kernels.verify(&shifts).await?;
        let ratios =
            shifts.iter().zip(&residuals).map(|(&shift, grid)| (shift, ratio(grid, &cells)));
        let ratios = ratios.filter(|&(shift, _)| allowed.contains(shift) && shift != [0, 0]);
        let best = ratios.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(centre, |(shift, _)| shift);
        steps += 1;
        if best == centre || steps > MOST_STEPS {
            break (shifts, residuals);
        }
        centre = best;
    };

    // At a fractional scale a browser snaps each line of text to a pixel on its own, so some lines
    // match a pixel further along.
    let axis = main_axis(centre);
    let along = shifts
        .iter()
        .zip(&residuals)
        .skip(1)
        .filter(|(shift, _)| shift[1 - axis] == centre[1 - axis]);
    let along: Vec<_> = along.map(|(_, grid)| grid).collect();
    let snapped = |p: Point, tolerated: f32| {
        let close = |r: Residual| r.energy > 0 && f32::from(r.difference) <= tolerated;
        // Glyphs straddle cells, so the cell beside it must agree too.
        let beside = add(p, crate::geometry::on_axis(axis, 0, 1));
        along.iter().any(|grid| {
            close(grid.get(p)) && f32::from(grid.get(beside).difference) <= 2.0 * tolerated
        })
    };
    let evidence = Evidence::weigh(pair, centre, &residuals[0], &snapped);
    Ok(Refined { distorted: is_distorted(&evidence, &residuals), evidence })
}

fn ratio(residuals: &Grid<Residual>, cells: &[Point]) -> f32 {
    let (mut difference, mut energy) = (1, 1);
    for residual in cells.iter().map(|&cell| residuals.get(cell)) {
        difference += u64::from(residual.difference);
        energy += u64::from(residual.energy);
    }
    difference as f32 / energy as f32
}

/// Under rotation or zoom, the outer thirds of the overlap prefer different shifts.
fn is_distorted(evidence: &Evidence, residuals: &[Grid<Residual>]) -> bool {
    const LEAST_ROUGHNESS: f32 = 0.1;
    const LEAST_CELLS: usize = 30;
    if evidence.roughness < LEAST_ROUGHNESS {
        return false;
    }
    let matches_nearby = |&p: &Point| {
        residuals
            .iter()
            .map(|grid| grid.get(p))
            .any(|r| r.energy > 400 && r.difference < r.energy / 3)
    };
    let mut cells: Vec<Point> = residuals[0].rect.points().filter(matches_nearby).collect();
    let third = cells.len() / 3;
    third >= LEAST_CELLS
        && [X, Y].into_iter().any(|axis| {
            cells.sort_by_key(|cell| cell[axis]);
            [&cells[..third], &cells[cells.len() - third..]].into_iter().any(|part| {
                let here = ratio(&residuals[0], part);
                residuals[1..].iter().any(|grid| ratio(grid, part) < DISAGREEMENT * here)
            })
        })
}
