//! Tells the paths that subpixels can improve from those whose area coverage is already right.

use crate::Scene;
use crate::scene::list::{Path, tag};

/// How far a plain subpath travels along the two axes, as a multiple of its box's width and height together. A line
/// travels 1, and a convex loop 2.
const OPEN_TRAVEL: f32 = 1.5;
const CLOSED_TRAVEL: f32 = 2.2;

/// Where a pen of more than this radius in pixels crosses its own track, only the corners of the crossing are off.
const WIDE_PEN: f32 = 2.0;

/// Whether the edges of a path may overlap each other. `pen` is zero for a fill.
pub(super) fn is_crowded(scene: &Scene, path: &Path, [a, b, c, d]: [f32; 4]) -> bool {
    let range = path.points.start as usize..path.points.end as usize;
    let (points, tags) = (&scene.points[range.clone()], &scene.tags[range]);
    let Some((first_tag, other_tags)) = tags.split_first() else { return false };
    if other_tags.iter().any(|word| word & tag::FIRST != 0) {
        return true;
    }
    if a.hypot(b).min(c.hypot(d)) > WIDE_PEN {
        return false;
    }
    let (mut travel, mut span) = (0.0, 0.0);
    for axis in 0..2 {
        let values = || points.iter().map(|point| point[axis]);
        travel += values().zip(values().skip(1)).map(|(from, to)| (to - from).abs()).sum::<f32>();
        span += values().fold(f32::MIN, f32::max) - values().fold(f32::MAX, f32::min);
    }
    // A closed line goes back over itself.
    let is_loop = first_tag & tag::CLOSED != 0 && points.len() > 3;
    travel > span * if is_loop { CLOSED_TRAVEL } else { OPEN_TRAVEL }
}
