//! Second searches for an undecided pair, each without one thing that can hide a short overlap.
//!
//! A second try is also a second chance to err, so each asks for matches that are exact. They run
//! on the CPU: both backends give one answer, and this spares the device a second upload.

mod bars;
mod covers;
mod toolbars;

use crate::Error;
use crate::contest::Field;
use crate::geometry::Shift;
use crate::model::scene::Scene;

/// The offset, which is whole, and its probability.
pub(crate) async fn place(scene: &Scene<'_>, field: &Field) -> Result<Option<(Shift, f32)>, Error> {
    // A tracker leaves a refused frame out, and has the next one soon.
    if scene.hints.forecast.is_some() {
        return Ok(None);
    }
    let mut found = covers::place_around(scene, field).await?;
    if found.is_none() {
        found = bars::place_between(scene, field).await?;
    }
    if found.is_none() {
        found = toolbars::place_without(scene, field).await?;
    }
    Ok(found.map(|(shift, confidence)| (scene.offset(shift), confidence)))
}
