//! Second searches for an undecided pair, each without one thing that can hide a short overlap.
//!
//! A second try is also a second chance to err, so each asks for matches that are exact. They run
//! on the CPU: both backends give one answer, and this spares the device a second upload.

mod bars;
mod covers;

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
    let found = match covers::place_around(scene, field).await? {
        None => bars::place_between(scene, field).await?,
        found => found,
    };
    Ok(found.map(|(shift, confidence)| (scene.offset(shift), confidence)))
}
