//! Tells the paths that may overlap themselves from those whose area coverage is already right.

use kurbo::{Cap, Point, Rect, Vec2};

use super::edges::flag;
use crate::scene::list::{List, Path, StrokeStyle, tag};

/// How far a plain subpath travels along the two axes, as a multiple of its box's width and height together. A line
/// travels 1, and a convex loop 2.
const OPEN_TRAVEL: f64 = 1.5;
const CLOSED_TRAVEL: f64 = 2.2;

/// Where a pen of more than this radius in pixels crosses its own track, only the corners of the crossing are off.
const WIDE_PEN: f32 = 2.0;

/// The cosine of a turn after which the edges of a pen's track share pixels with those before it.
const THIN_REVERSAL: f64 = -0.9;
const WIDE_REVERSAL: f64 = -0.9999;

#[inline]
fn has_subpaths(tags: &[u8]) -> bool {
    tags.iter().skip(1).fold(0, |all, word| all | word) & tag::FIRST != 0
}

/// Whether the edges of a fill may overlap each other.
#[inline]
pub(super) fn fill(points: &[Point], tags: &[u8]) -> bool {
    // A triangle cannot.
    points.len() > 4 && (has_subpaths(tags) || winds(points, CLOSED_TRAVEL))
}

/// The flag that says whether the edges of a stroke may overlap each other. It has at least one segment.
#[inline]
pub(super) fn stroke(list: &List, path: &Path, style: &StrokeStyle) -> u32 {
    let (points, tags) = list.points_of(&path.points);
    if has_subpaths(tags) || caps_overlap(list, style) {
        return flag::CROWDED;
    }
    let (mut before, mut turns_back) = (Vec2::ZERO, [false; 2]);
    let (mut travel, mut twice_area) = (0.0, 0.0);
    for pair in points.windows(2) {
        let leg = pair[1] - pair[0];
        if leg != Vec2::ZERO {
            let (dot, squares) = (before.dot(leg), before.hypot2() * leg.hypot2());
            for (turns_back, cosine) in turns_back.iter_mut().zip([THIN_REVERSAL, WIDE_REVERSAL]) {
                *turns_back |= dot * dot.abs() < -cosine * cosine * squares;
            }
            travel += leg.x.abs() + leg.y.abs();
            twice_area += (pair[0] - points[0]).cross(leg);
            before = leg;
        }
    }
    let closed = tags[0] & tag::CLOSED != 0;
    // A closed line goes back over itself.
    let winds = winds(points, if closed && points.len() > 3 { CLOSED_TRAVEL } else { OPEN_TRAVEL });
    // Twice a loop's area over its length is the distance between the sides of a sliver.
    let sliver = closed && twice_area.abs() < 2.0 * style.half_width * travel;
    if turns_back[1] || sliver || (winds && retraces(points)) {
        flag::CROWDED
    } else if turns_back[0] || winds {
        flag::CROWDED_IF_THIN
    } else {
        0
    }
}

/// Whether a pen makes [`flag::CROWDED_IF_THIN`] hold. `order.wgsl` does the same.
#[inline]
pub(super) fn is_thin([a, b, c, d]: [f32; 4]) -> bool {
    (a * a + b * b).min(c * c + d * d) <= WIDE_PEN * WIDE_PEN
}

/// Whether a subpath travels farther than `plain` times its box's width and height together.
#[inline]
fn winds(points: &[Point], plain: f64) -> bool {
    let (mut bounds, mut travel) = (Rect::from_points(points[0], points[0]), Vec2::ZERO);
    for pair in points.windows(2) {
        let leg = pair[1] - pair[0];
        travel += Vec2::new(leg.x.abs(), leg.y.abs());
        bounds = widened(bounds, pair[1]);
    }
    travel.x + travel.y > plain * (bounds.width() + bounds.height())
}

#[inline]
fn widened(bounds: Rect, Point { x, y }: Point) -> Rect {
    Rect {
        x0: if x < bounds.x0 { x } else { bounds.x0 },
        y0: if y < bounds.y0 { y } else { bounds.y0 },
        x1: if x > bounds.x1 { x } else { bounds.x1 },
        y1: if y > bounds.y1 { y } else { bounds.y1 },
    }
}

/// Whether the first or the last leg of a subpath is drawn twice, as by a pen that goes round one loop again.
fn retraces(points: &[Point]) -> bool {
    let is_repeated = |leg: &[Point]| points.windows(2).filter(|pair| *pair == leg).count() > 1;
    is_repeated(&points[..2]) || is_repeated(&points[points.len() - 2..])
}

/// Whether the caps of neighbouring dashes reach into each other.
#[inline]
fn caps_overlap(list: &List, style: &StrokeStyle) -> bool {
    let caps = [style.start_cap, style.end_cap].into_iter().filter(|&cap| cap != Cap::Butt);
    let reach = caps.count() as f64 * style.half_width;
    list.dashes_of(style).iter().skip(1).step_by(2).any(|&gap| gap < reach)
}
