//! Shifts up or down: a patch is compared with the patch at every row of one strip.

use rayon::prelude::*;

use super::{Proposal, Source, Tally, cast, query, thin};
use crate::Error;
use crate::backend::Kernels;
use crate::cpu::search::{Candidates, Found, Line, Query};
use crate::features::strips::{STRIP_WIDTH, Strips};
use crate::geometry::{Point, X, Y};
use crate::link::CELL;
use crate::model::scene::Scene;

const STRIP_CELLS: i32 = STRIP_WIDTH / CELL;

/// The cell with the most ink of each patch that may have moved, strip by strip.
pub(crate) fn voters(scene: &Scene<'_>) -> Vec<Point> {
    let (_, second) = rayon::join(|| scene.frames[0].strips(), || scene.frames[1].strips());
    let rows = second.candidates(0).count.div_ceil(CELL as u32) as i32;
    let rows = 0..rows.min(scene.frames[1].ink.rect.len(Y));
    let of_strip = |strip: i32| {
        let voter = |y: i32| {
            let cells = strip * STRIP_CELLS..(strip + 1) * STRIP_CELLS;
            let (ink, x) = cells.map(|x| (scene.moving_ink([x, y]), x)).max()?;
            (ink > 0).then_some([x, y])
        };
        rows.clone().filter_map(voter).collect()
    };
    (0..second.count).into_par_iter().map(of_strip).collect::<Vec<Vec<_>>>().concat()
}

/// Lets up to `budget` of the voters vote for shifts that go `drift` pixels to the right, and keeps
/// `keep` of those. With `has_rows`, whole rows vote too.
pub(crate) async fn propose(
    scene: &Scene<'_>,
    kernels: &mut Kernels<'_>,
    voters: &[Point],
    drift: i32,
    [budget, keep]: [usize; 2],
    has_rows: bool,
) -> Result<Vec<Proposal>, Error> {
    let [first, second] = scene.frames;
    let drifted = (drift != 0).then(|| first.strips_of(drift..drift + second.luma.size[X]));
    let strips = [drifted.as_ref().unwrap_or_else(|| first.strips()), second.strips()];
    let is_shared = |[x, _]: &Point| (0..first.luma.size[X]).contains(&(x * CELL + drift));
    let shared: Vec<Point> = voters.iter().copied().filter(is_shared).collect();
    let rows = if has_rows {
        search_rows(scene, kernels, strips, &shared, drift).await?
    } else {
        Vec::new()
    };
    let voters = thin(shared, budget);
    let ask = |&[x, y]: &Point| {
        let candidates = strips.map(|strips| strips.candidates(x / STRIP_CELLS));
        query(candidates[1].patch(&strips[1].lines, (y * CELL) as usize), candidates, true)
    };
    let queries: Vec<_> = voters.iter().map(ask).collect();
    let found = kernels.search(strips.map(|strips| &strips.lines[..]), &queries).await?;
    let mut votes = Vec::new();
    let patches = voters.iter().copied().zip(found).chain(rows);
    for (index, (cell, found)) in patches.enumerate() {
        let source = Source { index, cell, is_wide: index >= voters.len() };
        cast(scene, &found, source, |row| [drift, row as i32 - cell[Y] * CELL], &mut votes);
    }
    Ok(Tally::new(votes).proposals(scene, keep))
}

/// Searches for exact copies of patches that are as wide as all that moved, one for each row of
/// cells. A table's entries have many copies each, and a row of them few.
async fn search_rows(
    scene: &Scene<'_>,
    kernels: &mut Kernels<'_>,
    strips: [&Strips; 2],
    voters: &[Point],
    drift: i32,
) -> Result<Vec<(Point, Found)>, Error> {
    // A strip reads into the next. The last that changed may hold a scrollbar.
    let end = scene.right.min(scene.sizes()[0][X] - drift) - STRIP_WIDTH;
    let strip_of = |&[x, _]: &Point| x / STRIP_CELLS;
    let is_whole = |cell: &Point| {
        let left = strip_of(cell) * STRIP_WIDTH;
        left + drift >= 0 && left + STRIP_WIDTH <= end
    };
    let mut voters: Vec<Point> = voters.iter().copied().filter(is_whole).collect();
    let mut columns: Vec<i32> = voters.iter().map(strip_of).collect();
    columns.dedup();
    voters.sort_by_cached_key(|&cell| (cell[Y], !scene.moving_ink(cell)));
    voters.dedup_by_key(|cell| cell[Y]);

    let lines: [Vec<Line>; 2] = strips.map(|strips| strips.digest(&columns));
    let [searched, own]: [Candidates; 2] = strips.map(|strips| strips.candidates(0));
    let ask = |cell: &Point| Query {
        limit: 1,
        slack: 0,
        ..query(own.patch(&lines[1], (cell[Y] * CELL) as usize), [searched, own], true)
    };
    let queries: Vec<_> = voters.iter().map(ask).collect();
    let found = kernels.search([&lines[0], &lines[1]], &queries).await?;
    Ok(voters.into_iter().zip(found).collect())
}
