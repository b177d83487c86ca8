//! A second search, between a pair's bars.
//!
//! A cell that straddles a bar's edge matches nothing, and a short overlap may have no other cells.
//! Where the bars are the same to the pixel, they can be cut off, so that cells start at their edge.

use std::ops::Range;

use crate::backend::Backend;
use crate::contest::{Contest, Field};
use crate::features::Features;
use crate::geometry::{Shift, X, Y};
use crate::link::{CELL, Hints};
use crate::model::scene::Scene;
use crate::tuning::ACCEPT;
use crate::{Direction, Error};

/// The shift and its probability, if every pixel of its overlap between the bars agrees, and
/// `field` has no other shift that is likelier than "no overlap".
pub(super) async fn place_between(
    scene: &Scene<'_>,
    field: &Field,
) -> Result<Option<(Shift, f32)>, Error> {
    let Some(rows) = changed_rows(scene) else { return Ok(None) };
    let hints = Hints { direction: Direction::Vertical, is_unordered: true, ..*scene.hints };
    // Cells start at the top of the lower frame, which may be either.
    for (sign, sides) in [(1, [0, 1]), (-1, [1, 0])] {
        let whole = sides.map(|side| scene.frames[side]);
        if !scene.allows([0, sign]) || !may_be_exact(whole, &rows) {
            continue;
        }
        let cut = whole.map(|frame| frame.of_rows(rows.clone()));
        let frames = cut.each_ref();
        let mut contest = Contest::new(&Backend::Cpu, frames, &hints).await?;
        let second = contest.play().await?;
        let (best, confidence) = second.best();
        let found = best.explanation.shift;
        let shift = found.map(|v| v * sign);
        let has_rival = field.moved.iter().any(|h| h.score > 0.0 && h.explanation.shift != shift);
        let lost_thumb =
            scene.thumb_rects(shift).is_some() && contest.scene().thumb_rects(found).is_none();
        if confidence >= ACCEPT
            && !has_rival
            && !lost_thumb
            && found[X] == 0
            && is_exact(whole, &rows, found[Y])
        {
            return Ok(Some((shift, confidence)));
        }
    }
    Ok(None)
}

/// The rows from the first that changed to the last, if there are bars and room for cells between.
fn changed_rows(scene: &Scene<'_>) -> Option<Range<i32>> {
    let [first, second] = scene.frames.map(|frame| &frame.luma);
    if first.size != second.size || scene.frames.iter().any(|frame| frame.has_holes()) {
        return None;
    }
    let (all, has_changed) = (0..first.size[Y], |&y: &i32| first.row(y) != second.row(y));
    let rows = all.clone().find(has_changed)?..all.clone().rfind(has_changed)? + 1;
    (rows != all && rows.end - rows.start >= 4 * CELL).then_some(rows)
}

/// Whether any step is exact, and has detail in its overlap. That is far less work than a search.
fn may_be_exact(frames: [&Features; 2], rows: &Range<i32>) -> bool {
    let [upper, lower] = frames.map(|frame| &frame.luma);
    let Some(edge) = rows.clone().skip(1).find(|&y| lower.row(y) != lower.row(y - 1)) else {
        return false;
    };
    let longest = (rows.end - edge).min(rows.len() as i32 - CELL + 1);
    (1..longest)
        .any(|step| upper.row(edge + step) == lower.row(edge) && is_exact(frames, rows, step))
}

/// Whether the second frame lies `step` below the first, and all that they share of `rows` agrees.
fn is_exact(frames: [&Features; 2], rows: &Range<i32>, step: i32) -> bool {
    let [upper, lower] = frames.map(|frame| &frame.luma);
    step > 0 && (rows.start + step..rows.end).all(|y| upper.row(y) == lower.row(y - step))
}
