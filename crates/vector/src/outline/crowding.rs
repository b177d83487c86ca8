//! Tells the paths that subpixels can improve from those whose area coverage is already right.

use kurbo::{Cap, Vec2};

use crate::Scene;
use crate::scene::list::{Path, StrokeStyle, tag};

/// How far a plain subpath travels along the two axes, as a multiple of its box's width and height together. A line
/// travels 1, and a convex loop 2.
const OPEN_TRAVEL: f32 = 1.5;
const CLOSED_TRAVEL: f32 = 2.2;

/// Where a pen of more than this radius in pixels crosses its own track, only the corners of the crossing are off.
const WIDE_PEN: f32 = 2.0;

/// The cosine of a turn after which the edges of a pen's track share pixels with those before it.
const THIN_REVERSAL: f64 = -0.9;
const WIDE_REVERSAL: f64 = -0.9999;

/// Whether the edges of a path may overlap each other. A fill has no `style`, and its `pen` is zero.
pub(super) fn is_crowded(
    scene: &Scene,
    path: &Path,
    style: Option<&StrokeStyle>,
    [a, b, c, d]: [f32; 4],
) -> bool {
    let range = path.points.start as usize..path.points.end as usize;
    let (points, tags) = (&scene.points[range.clone()], &scene.tags[range]);
    let Some((first_tag, other_tags)) = tags.split_first() else { return false };
    let closed = first_tag & tag::CLOSED != 0;
    let wide = a.hypot(b).min(c.hypot(d)) > WIDE_PEN;
    other_tags.iter().any(|word| word & tag::FIRST != 0)
        || (!wide && winds(points, closed))
        || style.is_some_and(|style| {
            caps_overlap(scene, style)
                || turns_back(points, if wide { WIDE_REVERSAL } else { THIN_REVERSAL })
                || (closed && thickness(points) < 2.0 * f64::from(style.half_width))
        })
}

/// Whether a subpath travels farther than a plain one of its size.
fn winds(points: &[[f32; 2]], closed: bool) -> bool {
    let (mut travel, mut span) = (0.0, 0.0);
    for axis in 0..2 {
        let values = || points.iter().map(|point| point[axis]);
        travel += values().zip(values().skip(1)).map(|(from, to)| (to - from).abs()).sum::<f32>();
        span += values().fold(f32::MIN, f32::max) - values().fold(f32::MAX, f32::min);
    }
    // A closed line goes back over itself.
    travel > span * if closed && points.len() > 3 { CLOSED_TRAVEL } else { OPEN_TRAVEL }
}

/// Whether the caps of neighbouring dashes reach into each other.
fn caps_overlap(scene: &Scene, style: &StrokeStyle) -> bool {
    let caps = [style.start_cap, style.end_cap].into_iter().filter(|&cap| cap != Cap::Butt);
    let reach = caps.count() as f32 * style.half_width;
    let lengths = &scene.dashes[style.dashes.start as usize..style.dashes.end as usize];
    lengths.iter().skip(1).step_by(2).any(|&gap| gap < reach)
}

/// The sides of the control polygon that have a length.
fn legs(points: &[[f32; 2]]) -> impl Iterator<Item = Vec2> {
    let at = |[x, y]: [f32; 2]| Vec2::new(x.into(), y.into());
    points.windows(2).map(move |pair| at(pair[1]) - at(pair[0])).filter(|&leg| leg != Vec2::ZERO)
}

/// Whether any turn is sharper than the one with this negative cosine.
fn turns_back(points: &[[f32; 2]], cosine: f64) -> bool {
    legs(points).zip(legs(points).skip(1)).any(|(from, to)| {
        from.dot(to) < 0.0 && from.dot(to) < cosine * (from.hypot2() * to.hypot2()).sqrt()
    })
}

/// Twice a loop's area over its length: the distance between the sides of a sliver.
fn thickness(points: &[[f32; 2]]) -> f64 {
    let (mut at, mut twice_area, mut length) = (Vec2::ZERO, 0.0, 0.0);
    for leg in legs(points) {
        twice_area += at.cross(leg);
        length += leg.hypot2().sqrt();
        at += leg;
    }
    twice_area.abs() / length
}
