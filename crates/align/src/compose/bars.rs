//! Finds, to the pixel, where a header or a footer gives way to the page.

use std::ops::Range;

use super::overlay::Overlay;
use crate::Sample;
use crate::geometry::{Rect, on_axis};
use crate::tuning::{EDGE, MANY};

/// The lines of the overlap that neither frame covers with a bar.
///
/// `core` is surely page in both, and `columns` is the part of a line that scrolls. Going outwards
/// from the core, the bar starts where the evidence for the page has reached its peak.
pub(super) fn open_lines<T: Sample>(
    overlay: &Overlay<'_, T>,
    axis: usize,
    core: Rect,
    columns: Range<i32>,
) -> Range<i32> {
    let (overlap, later) = (overlay.overlap(), overlay.later(axis));
    let open = |side, lines: &mut dyn Iterator<Item = i32>| {
        let (mut sum, mut best) = (0, (0, 0));
        for (count, line) in (1..).zip(lines) {
            sum += evidence(overlay, side, axis, line, columns.clone());
            best = best.max((sum, count));
        }
        best.1
    };
    let (before, after) = rayon::join(
        || open(later, &mut (overlap.min[axis]..core.min[axis]).rev()),
        || open(1 - later, &mut (core.max[axis]..overlap.max[axis])),
    );
    core.min[axis] - before..core.max[axis] + after
}

/// The pixels of a line which say that a frame shows the page there, less those that say it shows
/// a bar. A line that says nothing counts for the page by one pixel.
fn evidence<T: Sample>(
    overlay: &Overlay<'_, T>,
    side: usize,
    axis: usize,
    line: i32,
    columns: Range<i32>,
) -> i32 {
    let stride = (columns.len() / MANY).max(1);
    let (mut moved, mut clashes, mut hidden) = (0, 0, 0);
    // Each line starts at another column, so that a thin stroke is not missed in all of them.
    for column in columns.clone().skip(line.rem_euclid(stride as i32) as usize).step_by(stride) {
        let p = on_axis(axis, line, column);
        match overlay.clash(p) {
            0 => moved += i32::from(!overlay.is_nearly_still(side, p)),
            contrast => {
                clashes += 1;
                let hides = overlay.is_nearly_still(side, p) && !overlay.is_still(1 - side, p);
                hidden += i32::from(contrast > EDGE && hides);
            }
        }
    }
    // Over a blank page a bar hides nothing, but its colour differs along most of the line.
    let is_wide = 2 * clashes as usize * stride > columns.len();
    1 + stride as i32 * (moved - if is_wide { clashes } else { hidden })
}
