//! Names the cause of a refusal. Nothing here affects whether a pair is placed.

use crate::geometry::{X, Y};
use crate::link::{CELL, Cause};
use crate::model::Hypothesis;
use crate::model::evidence::Evidence;
use crate::model::scene::Scene;
use crate::tuning::{FLAT, PLENTY};

/// `moved` has the shifts that were scored, the best first.
pub(crate) fn cause(scene: &Scene<'_>, moved: &[Hypothesis]) -> Cause {
    let offset = |hypothesis: &Hypothesis| scene.offset(hypothesis.explanation.shift);
    let nearly_fits = |h: &&Hypothesis| {
        let Evidence { matches, conflicts, support, .. } = h.evidence;
        h.score > 0.0
            || matches >= PLENTY as f32 * (conflicts + 1.0)
            || (support >= (PLENTY * PLENTY) as f32 && matches > conflicts)
    };
    let near: Vec<&Hypothesis> = moved.iter().filter(nearly_fits).collect();
    let mut fitting = near.iter().filter(|h| h.score > 0.0 || h.evidence.conflicts == 0.0);
    match (fitting.next(), fitting.next(), near.first()) {
        (Some(best), Some(next), _) => Cause::Tie([offset(best), offset(next)]),
        (.., Some(best)) if best.evidence.conflicts > 0.0 => Cause::Differs(offset(best)),
        _ if has_blank_ends(scene) => Cause::Blank,
        _ => Cause::NoOverlap,
    }
}

/// Whether the scrolling content of one frame ends in blank rows, and the other's starts so.
fn has_blank_ends(scene: &Scene<'_>) -> bool {
    let cells = &scene.unshifted;
    // For each row of cells that changed, whether each frame has ink in a cell that did.
    let rows = cells.rect.range(Y).map(|y| {
        let changed =
            || cells.rect.range(X).map(move |x| [x, y]).filter(|&p| cells[p].residual() > FLAT);
        (y, scene.frames.map(|frame| changed().any(|p| frame.ink[p] > 0 && !cells[p].is_alike())))
    });
    let rows: Vec<(i32, [bool; 2])> = rows.filter(|(_, inked)| inked.contains(&true)).collect();
    let Some(((top, _), (bottom, _))) = rows.first().zip(rows.last()) else {
        return scene.frames.iter().any(|frame| frame.ink.values.iter().all(|&ink| ink == 0));
    };
    let margins = [0, 1].map(|side| {
        let mut inked = rows.iter().filter(|(_, inked)| inked[side]).map(|&(y, _)| y);
        let (first, last) = (inked.clone().next(), inked.next_back());
        [first.unwrap_or(*bottom) - top, bottom - last.unwrap_or(*top)].map(|rows| rows * CELL)
    });
    let is_blank = |depth: i32| depth as f32 >= PLENTY as f32 * CELL as f32;
    [0, 1].into_iter().any(|upper| is_blank(margins[upper][1]) && is_blank(margins[1 - upper][0]))
}
