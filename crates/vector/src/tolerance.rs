//! How closely lines follow curves. `chords.wgsl` has the same values.

use std::ops::Range;

/// How far a chord may stray from its curve, in pixels. The chords are then moved out, which leaves two thirds of it.
pub(crate) const TOLERANCE: f32 = 0.1;
/// The most chords for one cubic. They keep the tolerance on curves up to about 100,000 pixels long.
pub(crate) const MAX_CHORDS: f32 = 1024.0;
/// The least and the most that a pen turns between two points of its outline, in radians.
const TURN: Range<f32> = 0.01..0.6;

/// The widest turn of a pen of this radius that one chord can stand for.
#[inline]
pub(crate) fn turn_of(radius: f32) -> f32 {
    (4.0 * TOLERANCE / radius).sqrt().clamp(TURN.start, TURN.end)
}
