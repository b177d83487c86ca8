//! Shifts in any direction: a corner's patch is compared with that of every other corner.

use rayon::prelude::*;

use super::{Proposal, Source, Tally, cast, query};
use crate::Error;
use crate::backend::Kernels;
use crate::features::corners::{BLOCK, Corners};
use crate::geometry::{Grid, Rect, sub};
use crate::link::CELL;
use crate::model::scene::Scene;

/// Both frames' corners.
pub(super) fn corners<'a>(scene: &Scene<'a>) -> [&'a Corners; 2] {
    let frames = scene.frames;
    frames.par_iter().for_each(|frame| _ = frame.corners());
    frames.map(|frame| frame.corners())
}

/// Up to `budget` of the second frame's corners that may have moved: the strongest of each square
/// of a grid. Those are the most likely to be corners of the first frame too.
pub(super) fn voters(scene: &Scene<'_>, corners: &Corners, budget: usize) -> Vec<usize> {
    let list = &corners.list;
    let is_moving = |&i: &usize| scene.moving_ink(list[i].centre.map(|v| v / CELL)) > 0;
    let moving: Vec<usize> = (0..list.len()).filter(is_moving).collect();
    let mut pitch = BLOCK;
    loop {
        let mut best = Grid::<Option<usize>>::new(Rect::of_size(scene.sizes()[1]).squares(pitch));
        for &i in &moving {
            let best = &mut best[list[i].centre.map(|v| v / pitch)];
            *best = best.filter(|&other| list[other].strength >= list[i].strength).or(Some(i));
        }
        let voters: Vec<usize> = best.values.into_iter().flatten().collect();
        if voters.len() <= budget {
            return voters;
        }
        pitch = (pitch + CELL)
            .max((pitch as f32 * (voters.len() as f32 / budget as f32).sqrt()) as i32);
    }
}

/// Lets up to `budget` corners vote, and keeps `keep` shifts, of which the first has the most votes.
pub(crate) async fn propose(
    scene: &Scene<'_>,
    kernels: &mut Kernels<'_>,
    budget: usize,
    keep: usize,
) -> Result<Vec<Proposal>, Error> {
    let both @ [first, second] = corners(scene);
    let voters = voters(scene, second, budget);
    let ask = |&i: &usize| query(second.patch(i), both.map(Corners::candidates), false);
    let queries: Vec<_> = voters.iter().map(ask).collect();
    let found = kernels.search(both.map(|corners| &corners.lines[..]), &queries).await?;
    let mut votes = Vec::new();
    for (index, (found, &i)) in found.iter().zip(&voters).enumerate() {
        let centre = second.list[i].centre;
        let shift = |place: u32| sub(first.list[place as usize].centre, centre);
        let source = Source { index, cell: centre.map(|v| v / CELL), is_wide: false };
        cast(scene, found, source, shift, &mut votes);
    }
    let mut proposals = Tally::new(votes).proposals(scene, keep);
    // Every corner fits somewhere. It takes two to suggest a shift.
    proposals.retain(|proposal| proposal.votes.len() > 1);
    Ok(proposals)
}
