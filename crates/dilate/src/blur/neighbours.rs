//! Dilates the tiles' extremes: finds the vectors that can pass over a tile, and keeps the most
//! different ones.

use super::tiles::{Extremes, Tiles};
use super::{CANDIDATES, STILL_REACH, TICKS, TILE, longer_side};

/// Vectors are alike if they differ by half a pixel and an eighth of their length at most. An edge
/// between them is then lost in the smear.
const ALIKE_SHIFT: u32 = 3;

/// What moves over a tile.
#[derive(Clone, Copy)]
pub(super) enum Traffic {
    Still,
    /// Everything that meets the tile moves alike.
    Alike,
    /// Surfaces cross. The first `count` reaches are to be looked for, and the first is the longest.
    Crossing {
        reaches: [[i32; 2]; CANDIDATES],
        count: usize,
    },
}

/// The reach that a vector must exceed to get so many tiles away.
fn gap(apart: i32) -> i32 {
    (apart.abs() - 1) * TILE as i32 * TICKS + STILL_REACH
}

/// Whether a smear from anywhere in one tile can touch another.
fn reaches([x, y]: [i32; 2], [dx, dy]: [i32; 2]) -> bool {
    x.abs() > gap(dx) && y.abs() > gap(dy) && (dx * y - dy * x).abs() <= x.abs() + y.abs()
}

/// `arriving` is scratch.
pub(super) fn traffic(tiles: &Tiles, tile: [u32; 2], arriving: &mut Vec<[i32; 2]>) -> Traffic {
    let at = |x: u32, y: u32| tiles.extremes[(y * tiles.count[0] + x) as usize];
    let radius = (tiles.longest as u32).div_ceil(TILE * TICKS as u32);
    let [columns, rows] = [0, 1].map(|axis| {
        tile[axis].saturating_sub(radius)..(tile[axis] + radius + 1).min(tiles.count[axis])
    });
    let own = at(tile[0], tile[1]);
    let mut bounds: Extremes = own;
    arriving.clear();
    for (x, y) in rows.flat_map(|y| columns.clone().map(move |x| (x, y))) {
        let (other, apart) = (at(x, y), [x as i32 - tile[0] as i32, y as i32 - tile[1] as i32]);
        if other.longest().max(own.longest()) <= gap(longer_side(apart)) {
            continue;
        }
        let before = arriving.len();
        arriving.extend(other.vectors().into_iter().filter(|&vector| reaches(vector, apart)));
        if arriving.len() > before || own.vectors().into_iter().any(|vector| reaches(vector, apart))
        {
            bounds = bounds.join(other);
        }
    }

    let (mut reaches, mut count) = ([[0; 2]; CANDIDATES], 0);
    while count < CANDIDATES {
        let distance = |&&[x, y]: &&[i32; 2]| {
            let from = |&found: &[i32; 2]| {
                longer_side([x - found[0], y - found[1]]) - (longer_side(found) >> ALIKE_SHIFT)
            };
            reaches[..count].iter().map(from).fold(longer_side([x, y]), i32::min)
        };
        // Of equals this keeps the last, and so the first in reading order.
        let best = arriving.iter().rev().max_by_key(distance);
        let Some(&best) = best.filter(|best| distance(best) > STILL_REACH) else { break };
        if count == 0 && bounds.spread() <= STILL_REACH + (longer_side(best) >> ALIKE_SHIFT) {
            return Traffic::Alike;
        }
        reaches[count] = best;
        count += 1;
    }
    if count == 0 { Traffic::Still } else { Traffic::Crossing { reaches, count } }
}
