//! A second search, without the bars that slid.
//!
//! A phone's browser shrinks its toolbars on the first scroll, and a site's own bars move with them.
//! None of them is fixed then, so all are conflicts. But each matches under a shift of its own.

use crate::Error;
use crate::backend::Backend;
use crate::contest::{Contest, Field};
use crate::geometry::{Rect, Shift, X, Y};
use crate::link::{CELL, Hints};
use crate::model::Hypothesis;
use crate::model::scene::Scene;
use crate::tuning::{ACCEPT, SHORT, STRAY};

/// The best shift of `field` and its probability, if it wins once those bars are ignored.
pub(super) async fn place_without(
    scene: &Scene<'_>,
    field: &Field,
) -> Result<Option<(Shift, f32)>, Error> {
    let supported = || field.moved.iter().filter(|h| h.evidence.is_supported());
    let mut ignored: Vec<Rect> = supported().filter_map(|h| bar(scene, h)).collect();
    let page = supported().find(|h| bar(scene, h).is_none()).filter(|_| !ignored.is_empty());
    let Some(shift) = page.map(|page| page.explanation.shift) else { return Ok(None) };
    ignored.extend(scene.hints.ignored);
    let hints = Hints { ignored: &ignored, ..*scene.hints };
    let second = Contest::new(&Backend::Cpu, scene.frames, &hints).await?.play().await?;
    let (best, confidence) = second.best();
    let is_placed = confidence >= ACCEPT && best.explanation.shift == shift && shift[X] == 0;
    Ok(is_placed.then_some((shift, confidence)))
}

/// The rows from an edge of the screen to the end of a shift's matches, if those keep to the same
/// outer third of both frames. A page that scrolls is never matched at one end of both alone.
fn bar(scene: &Scene<'_>, hypothesis: &Hypothesis) -> Option<Rect> {
    let (screen, [drift, by]) = (scene.frames[1].rect, hypothesis.explanation.shift);
    if drift != 0 || screen != scene.frames[0].rect {
        return None;
    }
    // They come row by row.
    let matches = hypothesis.explanation.matches();
    let strays = (STRAY * matches.len() as f32) as usize;
    let [first, last] = [strays, matches.len() - 1 - strays].map(|i| screen.min[Y] + matches[i][Y]);
    let (top, bottom) = (first + by.min(0) - CELL, last + by.max(0) + 2 * CELL);
    let ends = [screen.min[Y]..bottom, top..screen.max[Y]].map(|rows| screen.with_range(Y, rows));
    ends.into_iter().find(|end| f64::from(end.len(Y)) <= SHORT * f64::from(screen.len(Y)))
}
