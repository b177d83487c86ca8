//! Shifts up or down: a patch is compared with the patch at every row of one strip.

use super::{Proposal, Tally, cast, query, thin};
use crate::Error;
use crate::backend::Kernels;
use crate::features::strips::STRIP_WIDTH;
use crate::geometry::{Point, X, Y};
use crate::link::CELL;
use crate::model::scene::Scene;

const STRIP_CELLS: i32 = STRIP_WIDTH / CELL;

/// The cell with the most ink of each patch that may have moved, strip by strip.
pub(crate) fn voters(scene: &Scene<'_>) -> Vec<Point> {
    let (_, second) = rayon::join(|| scene.frames[0].strips(), || scene.frames[1].strips());
    let rows = second.candidates(0).count.div_ceil(CELL as u32) as i32;
    let mut strips = vec![Vec::new(); second.count as usize];
    for y in 0..rows.min(scene.frames[1].ink.rect.len(Y)) {
        for (left, voters) in (0..).step_by(STRIP_CELLS as usize).zip(&mut strips) {
            let inks = (left..left + STRIP_CELLS).map(|x| (scene.moving_ink([x, y]), x));
            voters.extend(inks.max().filter(|&(ink, _)| ink > 0).map(|(_, x)| [x, y]));
        }
    }
    strips.concat()
}

/// Lets up to `budget` of the voters vote for shifts that go `drift` pixels to the right, and keeps
/// `keep` of those.
pub(crate) async fn propose(
    scene: &Scene<'_>,
    kernels: &mut Kernels<'_>,
    voters: &[Point],
    drift: i32,
    [budget, keep]: [usize; 2],
) -> Result<Vec<Proposal>, Error> {
    let [first, second] = scene.frames;
    let drifted = (drift != 0).then(|| first.strips_of(drift..drift + second.luma.size[X]));
    let strips = [drifted.as_ref().unwrap_or_else(|| first.strips()), second.strips()];
    let is_shared = |[x, _]: &Point| (0..first.luma.size[X]).contains(&(x * CELL + drift));
    let voters = thin(voters.iter().copied().filter(is_shared).collect(), budget);
    let ask = |&[x, y]: &Point| {
        let candidates = strips.map(|strips| strips.candidates(x / STRIP_CELLS));
        query(candidates[1].patch(&strips[1].lines, (y * CELL) as usize), candidates, true)
    };
    let queries: Vec<_> = voters.iter().map(ask).collect();
    let found = kernels.search(strips.map(|strips| &strips.lines[..]), &queries).await?;
    let mut votes = Vec::new();
    for (found, &cell) in found.iter().zip(&voters) {
        cast(scene, found, cell, |row| [drift, row as i32 - cell[Y] * CELL], &mut votes);
    }
    Ok(Tally::new(votes).proposals(scene, keep))
}
