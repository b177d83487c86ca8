//! Vertical shifts: a patch is compared with the patch at every row of its own strip.

use super::{Proposal, Tally, cast, query, thin};
use crate::Error;
use crate::backend::Kernels;
use crate::features::strips::STRIP_WIDTH;
use crate::geometry::{Point, Y};
use crate::link::CELL;
use crate::model::scene::Scene;

const STRIP_CELLS: i32 = STRIP_WIDTH / CELL;

/// The cell with the most ink of each patch that may have moved, strip by strip.
pub(crate) fn voters(scene: &Scene<'_>) -> Vec<Point> {
    let [first, second] = scene.frames.map(|frame| frame.strips());
    let rows = second.candidates(0).count.div_ceil(CELL as u32) as i32;
    let mut strips = vec![Vec::new(); first.count.min(second.count) as usize];
    for y in 0..rows.min(scene.frames[1].ink.rect.len(Y)) {
        for (left, voters) in (0..).step_by(STRIP_CELLS as usize).zip(&mut strips) {
            let inks = (left..left + STRIP_CELLS).map(|x| (scene.moving_ink([x, y]), x));
            voters.extend(inks.max().filter(|&(ink, _)| ink > 0).map(|(_, x)| [x, y]));
        }
    }
    if first.candidates(0).count == 0 { Vec::new() } else { strips.concat() }
}

/// Lets up to `budget` of the voters vote. Half of the `keep` proposals have the most votes, and
/// half the most for the depth of their overlap, since a short overlap has few voters.
pub(crate) async fn propose(
    scene: &Scene<'_>,
    kernels: &mut Kernels<'_>,
    voters: &[Point],
    budget: usize,
    keep: usize,
) -> Result<Vec<Proposal>, Error> {
    let strips = scene.frames.map(|frame| frame.strips());
    let voters = thin(voters.to_vec(), budget);
    let ask = |&[x, y]: &Point| {
        let candidates = strips.map(|strips| strips.candidates(x / STRIP_CELLS));
        query(candidates[1].patch(&strips[1].lines, (y * CELL) as usize), candidates, true)
    };
    let queries: Vec<_> = voters.iter().map(ask).collect();
    let found = kernels.search(strips.map(|strips| &strips.lines[..]), &queries).await?;
    let mut votes = Vec::new();
    for (found, &cell) in found.iter().zip(&voters) {
        cast(scene, found, cell, |row| [0, row as i32 - cell[Y] * CELL], &mut votes);
    }
    let ([first, second], tally) = (scene.sizes(), Tally::new(votes));
    let depth = |shift: i32| (first[Y] - shift).min(second[Y]) - (-shift).max(0);
    let dense = tally.best(keep, |shift, weight| weight / (depth(shift[Y]) + STRIP_WIDTH) as f32);
    let mut peaks = tally.best(keep.div_ceil(2), |_, weight| weight);
    for peak in dense {
        if peaks.len() < keep && !peaks.contains(&peak) {
            peaks.push(peak);
        }
    }
    Ok(tally.proposals(scene, peaks))
}
