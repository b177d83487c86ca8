//! Plans how a frame joins the one before it.

use std::ops::Range;

use super::exposure::Exposure;
use super::floating;
use super::overlay::{LOWER, Overlay, UPPER};
use super::sidebar::{self, Sidebar};
use crate::Sample;
use crate::frame::View;
use crate::geometry::{Grid, Point, Rect, X, add, main_axis, on_axis, sub};
use crate::matching::Link;
use crate::matching::features::CELL;

/// Half the depth of a blended seam, in pixels.
const FEATHER: i32 = 24;
/// Patches that the exposure is fitted on.
const SAMPLES: usize = 400;

/// Positions are in the previous frame's coordinates.
#[derive(Debug)]
pub(crate) struct Seam<T> {
    pub(super) axis: usize,
    /// Whether the new frame shows a later part of the page.
    pub(super) forward: bool,
    /// The lines over which one frame gives way to the other. Empty where they match exactly.
    pub(super) cut: Range<i32>,
    /// The lines of the overlap that neither frame covers with a header or a footer.
    pub(super) shared: Range<i32>,
    pub(super) overlap: Rect,
    /// Maps the new frame's colours to the previous frame's.
    pub(super) exposure: Exposure,
    pub(super) patches: Vec<Patch>,
    pub(super) sidebars: Vec<Sidebar<T>>,
}

/// A place where the frames disagree.
#[derive(Debug)]
pub(super) struct Patch {
    pub(super) pieces: Vec<Rect>,
    /// Whether the new frame is the one that shows the page there, if that can be told.
    pub(super) from_new: Option<bool>,
}

impl<T: Sample> Seam<T> {
    /// `origins` are those of the frames' features. There is no seam where nothing scrolled.
    pub(crate) fn plan(frames: [View<'_, T>; 2], origins: [Point; 2], link: &Link) -> Option<Self> {
        let _span = tracing::info_span!("seam").entered();
        let evidence = link.evidence.as_ref()?;
        let ([previous, new], offset) = (frames, link.offset);
        let overlap = previous.rect.intersect(new.rect.moved(offset));
        if overlap.is_empty() {
            return None;
        }
        let axis = main_axis(evidence.shift);
        let forward = evidence.shift[axis] > 0;

        let supporting = evidence.supporting.iter().filter(|&(_, weight)| weight > 0.0);
        let supporting: Vec<Point> =
            supporting.map(|(cell, _)| add(cell.map(|v| v * CELL), origins[0])).collect();
        let samples = supporting.iter().copied().step_by(supporting.len().div_ceil(SAMPLES).max(1));
        let patch = |corner| Rect::new(corner, [CELL; 2]);
        let samples: Vec<Point> =
            samples.filter(|&p| overlap.intersect(patch(p)) == patch(p)).collect();
        let is_exact = |&&corner: &&Point| {
            patch(corner).points().all(|p| previous.at(p) == new.at(sub(p, offset)))
        };
        let exact = match samples.len() {
            0 => evidence.roughness == 0.0,
            // A change of exposure leaves no patch exact, while a selection tints only some.
            count => samples.iter().filter(is_exact).count() * 20 > count,
        };
        let exposure = if exact {
            Exposure::UNCHANGED
        } else {
            Exposure::fit(previous, new, offset, &samples)
        };

        // The overlay works in the upper frame's coordinates.
        let (order, to_upper) =
            if forward { ([0, 1], [0, 0]) } else { ([1, 0], sub([0, 0], offset)) };
        let overlay = Overlay {
            frames: order.map(|index| frames[index]),
            exposures: (!exact).then(|| order.map(|index| [Exposure::UNCHANGED, exposure][index])),
            shift: if forward { offset } else { to_upper },
            axis,
            screen: sub(origins[order[LOWER]], origins[order[UPPER]]),
        };
        let area = overlay.overlap();
        let viewport = link.changes.viewport.scaled(CELL).moved(add(origins[0], to_upper));
        let core_along = |axis: usize| {
            core(supporting.iter().map(|p| p[axis] + to_upper[axis] + CELL / 2), area.range(axis))
        };
        let [core, across] = [axis, 1 - axis].map(core_along);
        // A table that scrolls by whole rows has a narrow viewport, which a video can fill.
        let scrolling = viewport.union(viewport.with_range(1 - axis, across)).range(1 - axis);
        let columns = area.intersect(area.with_range(1 - axis, scrolling)).range(1 - axis);
        let is_bar = |side, line| match core.contains(&line) {
            true => is_changed_line(&overlay, line, columns.clone()),
            false => is_bar_line(&overlay, side, line, columns.clone()),
        };
        // A supporting cell can straddle the edge of a bar that has nearly the page's colour.
        let inset = (CELL / 2).min(core.len() as i32 / 2);
        let before = area.min[axis]..core.start + inset;
        let start = before.rev().find(|&line| is_bar(LOWER, line)).map(|line| line + 1);
        let end = (core.end - inset..area.max[axis]).find(|&line| is_bar(UPPER, line));
        let mut shared =
            area.with_range(axis, start.unwrap_or(area.min[axis])..end.unwrap_or(area.max[axis]));

        let sidebars = sidebar::find(&overlay, &link.changes, origins[0]);
        for Sidebar { span, .. } in &sidebars {
            match span.start <= shared.min[1 - axis] {
                true => shared.min[1 - axis] = span.end,
                false => shared.max[1 - axis] = span.start,
            }
        }
        let clashes = floating::clashes(&overlay, shared);
        let cut = quietest_line(&clashes, axis, &core).clamp(shared.min[axis], shared.max[axis]);
        let feather = if exact {
            0
        } else {
            FEATHER.min(cut - core.start + CELL / 2).min(core.end - cut + CELL / 2)
        };
        let feather = feather.min(cut - shared.min[axis]).min(shared.max[axis] - cut).max(0);

        let back = sub([0, 0], to_upper);
        let patches =
            floating::disputes(&clashes, axis, overlay.shift[axis], if exact { 1 } else { 6 })
                .into_iter()
                .map(|dispute| {
                    let bounds = Rect::around(dispute.cells.iter().copied()).scaled(CELL);
                    // A wide dispute at an end is a header that swapped, which the cut already leaves out.
                    let is_wide = bounds.len(1 - axis) * 5 > columns.len() as i32 * 3;
                    let at_end = bounds.min[axis] <= shared.min[axis] + CELL
                        || bounds.max[axis] >= shared.max[axis] - CELL;
                    // Lossy frames hide a faint shadow from the comparison.
                    let margin = if exact { 0 } else { CELL };
                    let piece = |&cell| {
                        Rect::new(cell, [1, 1])
                            .scaled(CELL)
                            .grown(margin)
                            .intersect(shared)
                            .moved(back)
                    };
                    Patch {
                        pieces: dispute.cells.iter().map(piece).collect(),
                        from_new: dispute
                            .covered
                            .filter(|_| !(is_wide && at_end))
                            .map(|side| order[side] == 0),
                    }
                });
        let patches = patches.collect();
        let cut = cut + back[axis];
        let shared = shared.moved(back).range(axis);
        Some(Self {
            axis,
            forward,
            cut: cut - feather..cut + feather,
            shared,
            overlap,
            exposure,
            patches,
            sidebars,
        })
    }
}

/// The lines from the first to the last supporting cell, which are surely page in both frames.
/// The outermost few are left out, since a cell can match by chance.
fn core(lines: impl Iterator<Item = i32>, within: Range<i32>) -> Range<i32> {
    let mut lines: Vec<i32> = lines.map(|line| line.clamp(within.start, within.end - 1)).collect();
    lines.sort_unstable();
    let skip = (lines.len() / 10).min(3);
    match lines.len() {
        0 => within.start.midpoint(within.end)..within.start.midpoint(within.end),
        count => lines[skip]..lines[count - 1 - skip],
    }
}

/// Whether the frames disagree nearly all along this line of the overlap.
fn is_changed_line<T: Sample>(overlay: &Overlay<'_, T>, line: i32, columns: Range<i32>) -> bool {
    let differs = |&column: &i32| !overlay.agrees(on_axis(overlay.axis, line, column));
    columns.clone().filter(differs).count() * 5 > columns.len() * 4
}

/// Whether a frame shows a fixed bar at this line of the overlap, in place of the page.
///
/// A bar can have the page's own colour. Then it shows only by its text, or by what it hides.
fn is_bar_line<T: Sample>(
    overlay: &Overlay<'_, T>,
    side: usize,
    line: i32,
    columns: Range<i32>,
) -> bool {
    /// More pixels than a pointer and a scrollbar's thumb have in one line.
    const HIDDEN: u32 = 40;
    const TEXT_EDGES: u32 = 8;
    let point = |column| on_axis(overlay.axis, line, column);
    if overlay.is_same_row(point(columns.start), overlay.shift, columns.len() as i32) {
        return false;
    }
    // A translucent bar or a shadow is not fixed, but changes the whole line.
    if is_changed_line(overlay, line, columns.clone()) {
        return true;
    }
    let (mut fixed, mut hidden, mut edges) = (0, 0, 0);
    for column in columns.clone().skip(1) {
        let p = point(column);
        if !overlay.agrees(p) && overlay.is_fixed(side, p) {
            fixed += 1;
            hidden += u32::from(!overlay.is_fixed(1 - side, p));
            edges += u32::from(
                overlay.is_edge(side, p, point(column - 1))
                    && overlay.is_fixed(side, point(column - 1)),
            );
        }
    }
    let shared_edges = || {
        let is_shared = |&column: &i32| {
            let (p, q) = (point(column), point(column - 1));
            overlay.is_edge(side, p, q) && overlay.agrees(p) && overlay.agrees(q)
        };
        columns.clone().skip(1).filter(is_shared).count() as u32
    };
    fixed * 5 > columns.len() * 3
        || ((hidden > HIDDEN || edges >= TEXT_EDGES) && shared_edges() < edges.max(hidden / 4))
}

/// The line of the core with the least disagreement around it, nearest to the middle.
fn quietest_line(clashes: &Grid<floating::Clash>, axis: usize, core: &Range<i32>) -> i32 {
    let mut noise = Grid::<u32>::new(Rect::of_size([0, 1]).with_range(X, clashes.rect.range(axis)));
    clashes.iter().for_each(|(cell, clash)| noise[[cell[axis], 0]] += clash.pixels / 4);
    let middle = core.start.midpoint(core.end);
    let cost = |&line: &i32| {
        let around: u32 = (-2..2).map(|step| noise.get([line / CELL + step, 0])).sum();
        (around, (line - middle).abs())
    };
    (core.start..=core.end).step_by(CELL as usize).min_by_key(cost).unwrap_or(middle)
}
