//! Compares the last few pixels before a bar. The cells there straddle the bar and are left out
//! of the evidence, yet they can hold all the text of a short overlap, or all that tells two rows
//! apart.

use super::Pair;
use super::changes::{Change, FULL_ENERGY};
use super::evidence::under;
use super::features::{CELL, FLAT, REACH};
use crate::geometry::{Point, Rect, Shift, add, main_axis, on_axis, sub};

/// The depth of a rim in pixels: a straddling cell and the one that a bar may graze.
const DEPTH: i32 = 2 * CELL;

/// Sums over a cell-sized piece of a rim.
struct Patch {
    /// The first frame's cell under its middle.
    cell: Point,
    difference: f32,
    energy: f32,
    /// How much the first frame changes along the rim, and the second from the first unshifted.
    variation: f32,
    change: f32,
}

/// The weight of the pieces that clearly differ.
pub(super) fn conflict(pair: &Pair<'_>, shift: Shift) -> f32 {
    let changes = pair.changes;
    let floats = |cell: Point| changes.stays(cell) && changes.at(cell) != Change::Fixed;
    let slack = 40.0 + pair.first.noise + pair.second.noise;
    let open = patches(pair, shift).filter(|p| !floats(p.cell) && !floats(under(p.cell, shift)));
    open.map(|p| (8.0 * (p.difference - 0.5 * p.energy - slack) / FULL_ENERGY).clamp(0.0, 1.0))
        .sum()
}

/// The weight of the pieces that moved, match exactly and are no straight lines.
pub(super) fn support(pair: &Pair<'_>, shift: Shift) -> f32 {
    const LEAST_DETAIL: f32 = 60.0;
    let exact = patches(pair, shift)
        .filter(|p| p.difference == 0.0 && p.variation.min(p.change) >= LEAST_DETAIL);
    exact.map(|p| (2.0 * p.energy / FULL_ENERGY).min(1.0)).sum()
}

/// The pieces at both ends of a straight scroll's overlap.
fn patches(pair: &Pair<'_>, shift: Shift) -> impl Iterator<Item = Patch> {
    let axis = main_axis(shift);
    let [a, b] = [&pair.first.edges, &pair.second.edges];
    let page =
        if shift[1 - axis] == 0 && a.size == b.size { page(pair, axis) } else { Rect::default() };
    let shared = page.intersect(page.moved(shift));
    let shared = shared.with_range(1 - axis, shared.min[1 - axis]..shared.max[1 - axis] - 1);
    let far = (shared.len(axis) - DEPTH).max(DEPTH);
    let corners = [0, CELL, far, far + CELL].into_iter().flat_map(move |line| {
        let columns = shared.range(1 - axis).step_by(CELL as usize);
        columns.map(move |column| on_axis(axis, shared.min[axis] + line, column))
    });
    let pieces = corners.map(move |corner| Rect::new(corner, [CELL; 2]).intersect(shared));
    pieces.filter(|piece| !piece.is_empty()).map(move |piece| {
        let mut sums = [0; 4];
        piece.points().for_each(|p| {
            let (here, there) = (a.at(p), b.at(sub(p, shift)));
            let terms = [
                here.abs_diff(there),
                here.abs_diff(FLAT) + there.abs_diff(FLAT),
                here.abs_diff(a.at(add(p, on_axis(axis, 0, 1)))),
                here.abs_diff(b.at(p)),
            ];
            sums = std::array::from_fn(|i| sums[i] + u16::from(terms[i]));
        });
        let [difference, energy, variation, change] = sums.map(f32::from);
        let cell = add(piece.min, piece.max).map(|twice| twice / 2 / CELL);
        Patch { cell, difference, energy, variation, change }
    })
}

/// The viewport to the pixel along `axis`. A bar is the same in both frames, so the outermost line
/// that changed shows some page.
pub(super) fn page(pair: &Pair<'_>, axis: usize) -> Rect {
    let [a, b] = [&pair.first.edges, &pair.second.edges];
    let view = pair.changes.viewport.scaled(CELL).intersect(Rect::of_size(a.size));
    let has_changed = |&line: &i32| {
        let pixels = view.with_range(axis, line..line + 1).points();
        pixels.filter(|&p| a.at(p).abs_diff(b.at(p)) > 8).count() >= 3 * CELL as usize
    };
    let (lines, depth) = (view.range(axis), DEPTH as usize);
    let start = lines.clone().take(depth).find(has_changed).unwrap_or(lines.start + DEPTH);
    let last = lines.clone().rev().take(depth).find(has_changed).unwrap_or(lines.end - DEPTH);
    view.intersect(view.with_range(axis, start + REACH..last + 1 - REACH))
}
