//! Reads the direction of a scroll from the thumb of a scrollbar.

use super::Pair;
use crate::geometry::on_axis;

/// Lines of cells at the far side of the frame and of the viewport that may hold a scrollbar.
const REACH: i32 = 4;
/// Levels by which a thumb stands out from its track, and by which a track may change.
const STANDS_OUT: u8 = 16;
const SAME: u8 = 6;

/// 1 if a thumb moved on along `axis`, -1 if it moved back, and 0 if there is none.
pub(super) fn direction(pair: &Pair<'_>, axis: usize) -> i32 {
    let (all, view) = (pair.changes.cells.rect, pair.changes.viewport);
    let sides = [all.max[1 - axis], view.max[1 - axis]];
    let columns = sides.into_iter().flat_map(|side| (side - REACH).max(0)..side);
    let levels = |column| {
        let cells = view.intersect(all).range(axis).map(|line| on_axis(axis, line, column));
        cells.map(|p| [pair.first, pair.second].map(|frame| frame.tones.get(p).level)).collect()
    };
    columns.filter_map(|column| moved(levels(column))).sum::<i32>().signum()
}

/// The way that one run moved over an otherwise unchanged track, given both frames' levels.
fn moved(levels: Vec<[u8; 2]>) -> Option<i32> {
    let mut sorted: Vec<u8> = levels.as_flattened().to_vec();
    sorted.sort_unstable();
    let track = *sorted.get(levels.len())?;
    let only_in = |side: usize| {
        let shows = |pair: &[u8; 2]| {
            pair[side].abs_diff(track) > STANDS_OUT && pair[1 - side].abs_diff(track) <= SAME
        };
        let run = levels.iter().position(shows)?..levels.iter().rposition(shows)? + 1;
        (run.len() >= 2 && levels[run.clone()].iter().all(shows)).then_some(run)
    };
    let (left, entered) = (only_in(0)?, only_in(1)?);
    let changed = levels.iter().filter(|[a, b]| a.abs_diff(*b) > SAME).count();
    (left.len().abs_diff(entered.len()) <= 2 && changed <= left.len() + entered.len() + 4)
        .then_some(if entered.start > left.start { 1 } else { -1 })
}
