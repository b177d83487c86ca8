//! Chooses the strips to search for, and turns their hits into candidate shifts.

use std::collections::BTreeMap;

use super::changes::{Change, Changes};
use super::features::{CELL, Features};
use crate::cpu::propose::{Hits, INDEX_BITS, KEYS, Key, NO_HIT, Strip};
use crate::cpu::simd::LANES;
use crate::geometry::{Point, Rect, Shift, X, Y, add, on_axis, sub};
use crate::packed::Packed;

/// Bands across the scrolling axis that each give strips, so that any few lines of unique content
/// in the overlap have one.
const BANDS: i32 = 64;
/// Rows of a strip at the very edge of the frame, which find overlaps down to seven rows.
pub(super) const THIN_ROWS: i32 = 4;
/// Cells in a strip's width.
const STRIP_CELLS: i32 = LANES as i32 / CELL;

/// Strips of `second` for a scroll along `axis`: in each band, the most informative of each of
/// `parts` parts. Fixed content gives none.
pub(crate) fn choose(
    second: &Features,
    changes: &Changes,
    axis: usize,
    parts: i32,
    rows: i32,
) -> Vec<Rect> {
    let frame = Rect::of_size(second.edges.size);
    let view = changes.viewport.intersect(second.cells.rect);
    let information = |cell: Point| match changes.at(cell) {
        Change::Fixed | Change::Blank => 0,
        _ => u32::from(second.cells.get(cell).information()),
    };
    let across = 1 - axis;
    let mut strips = Vec::new();
    let mut take = |band: Rect, parts: i32, size: Point, at: Option<i32>| {
        for part in 0..parts {
            let edge = |part| band.min[across] + band.len(across) * part / parts;
            let mut best = (0, [0, 0]);
            band.with_range(across, edge(part)..edge(part + 1)).points().for_each(|cell| {
                if information(cell) > 0 {
                    let run = (0..STRIP_CELLS).map(|step| add(cell, on_axis(across, step, 0)));
                    best = best.max((run.map(information).sum(), cell));
                }
            });
            if best.0 >= u32::from(second.noise as u16) + 48 {
                let size = [X, Y].map(|axis| size[axis].min(frame.len(axis)));
                let mut origin = best.1.map(|cell| cell * CELL);
                origin[axis] = at.unwrap_or(origin[axis]);
                let origin = [X, Y].map(|axis| origin[axis].min(frame.max[axis] - size[axis]));
                strips.push(Rect::new(origin, size));
            }
        }
    };

    let long = LANES as i32;
    let size = if axis == Y { [long, rows] } else { [CELL, rows.max(long)] };
    let lines = view.range(axis);
    let depth = (view.len(axis) + BANDS - 1) / BANDS;
    for start in lines.clone().step_by(depth.max(1) as usize) {
        take(view.with_range(axis, start..(start + depth).min(lines.end)), parts, size, None);
    }
    // A small overlap holds only the viewport's first or last lines.
    let (start, end) = (lines.start, lines.end);
    for line in [start, start + 1, start + 2, end - 3, end - 2, end - 1]
        .into_iter()
        .filter(|v| lines.contains(v))
    {
        take(view.with_range(axis, line..line + 1), 2 * parts, size, None);
    }
    let thin = on_axis(axis, THIN_ROWS.min(rows), long);
    for edge in [0, frame.max[axis]] {
        let line = (edge - THIN_ROWS).max(0) / CELL;
        take(view.with_range(axis, line..line + 1), 3 * parts, thin, Some(edge));
    }
    strips.sort_by_key(|strip| (strip.min, strip.max));
    strips.dedup();
    strips
}

/// Prepares the search for the piece `rect` of `second`, at those of `shifts` that keep it inside
/// `first`.
pub(crate) fn describe(first: &Packed, second: &Packed, rect: Rect, shifts: Rect) -> Option<Strip> {
    let inside = Rect::of_size(add(sub(first.size, rect.size()), [1, 1]));
    let search = shifts.moved(rect.min).intersect(inside);
    if search.is_empty() {
        return None;
    }
    let value = |p| i32::from(second.at(p));
    let mean = rect.points().map(value).sum::<i32>() / rect.area() as i32;
    let contrast: u32 = rect.points().map(|p| value(p).abs_diff(mean)).sum();

    // The keys are the highest and the lowest pixel of each quarter of the strip's length.
    let long = if rect.len(X) >= rect.len(Y) { X } else { Y };
    let quarter = |index: i32| {
        let edge = |index| rect.min[long] + rect.len(long) * index / (KEYS as i32 / 2);
        rect.with_range(long, edge(index)..edge(index + 1))
    };
    let mut keys: [Point; KEYS] = std::array::from_fn(|key| {
        let sign = if key % 2 == 0 { 1 } else { -1 };
        quarter(key as i32 / 2).points().max_by_key(|&p| sign * value(p)).unwrap_or(rect.min)
    });
    keys.sort_by_key(|&p| -(value(p) - mean).abs());
    // A faint strip whose keys let blank paper pass would be scored all over the frame.
    let is_wide = search.len(X).min(search.len(Y)) > 1;
    let most = if is_wide { (value(keys[0]) - mean).abs() * 2 / 3 } else { i32::MAX };
    let keys = keys.map(|p| {
        let tolerance = ((value(p) - mean).abs() * 2 / 5 + 9).min(most);
        let [low, high] =
            [value(p) - tolerance, value(p) + tolerance].map(|v| v.clamp(0, 255) as u8);
        let [x, y] = sub(p, rect.min).map(|v| v as u8);
        Key { x, y, low, span: high - low }
    });
    Some(Strip {
        origin: rect.min,
        size: rect.size(),
        search_origin: search.min,
        search_size: search.size(),
        keys,
        limit: contrast * 3 / 4 + 1,
        padding: 0,
    })
}

/// A shift that strips were found at.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Proposal {
    pub(crate) shift: Shift,
    /// Each strip has one vote at most, which its best hits share.
    pub(crate) votes: f32,
    /// The votes that it would have if repeats did not have to share.
    pub(crate) hits: f32,
}

/// The shifts other than zero that strips point to, most votes first.
pub(crate) fn tally(first: &Packed, strips: &[Strip], hits: &[Hits]) -> Vec<Proposal> {
    let mut proposals = BTreeMap::<Shift, Proposal>::new();
    for (strip, hits) in strips.iter().zip(hits) {
        let found = hits.iter().filter(|&&hit| hit != NO_HIT).map(|&hit| {
            let index = (hit % (1 << INDEX_BITS)) as i32;
            (hit >> INDEX_BITS, sub([index % first.size[X], index / first.size[X]], strip.origin))
        });
        let Some((least, _)) = found.clone().min() else { continue };
        // Noise shuffles the order of equal repeats, more so the more there is of it.
        let best = found.filter(|&(cost, _)| cost <= least + least / 3 + 1);
        let share = 1.0 / best.clone().count() as f32;
        for (cost, shift) in best.filter(|&(_, shift)| shift != [0, 0]) {
            let weight = 1.0 / (1.0 + (cost as f32 / 16.0).powi(2));
            let proposal =
                proposals.entry(shift).or_insert(Proposal { shift, ..Proposal::default() });
            proposal.votes += weight * share;
            proposal.hits += weight;
        }
    }
    let mut proposals: Vec<_> = proposals.into_values().collect();
    proposals.sort_by(|a, b| b.votes.total_cmp(&a.votes));
    proposals
}
