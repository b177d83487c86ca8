//! Plans how a frame joins the one before it.

use std::ops::Range;

use super::exposure::Exposure;
use super::overlay::Overlay;
use super::sidebar::{Screen, Sidebar};
use super::stroke::Patch;
use super::{bars, covers};
use crate::Sample;
use crate::frame::View;
use crate::geometry::{Grid, Point, Rect, Shift, X, Y, main_axis, sub};
use crate::link::{CELL, Label, Labels, Link};
use crate::mark::MarkKind;
use crate::tuning::{FEATHER, MANY};

/// What the painter needs to know of a pair.
#[derive(Debug)]
pub(crate) struct Seam<T> {
    pub(super) axis: usize,
    /// For each axis that the page moved along, the depth of the bars at a frame's start and end.
    pub(super) bars: [Option<[i32; 2]>; 2],
    /// The point that the seam runs through, from the middle between the frames' centres.
    pub(super) pivot: [f64; 2],
    /// Half the depth over which the frames are blended.
    pub(super) feather: f64,
    /// Maps the second frame's colours to the first frame's.
    pub(super) exposure: Exposure,
    /// For each frame, and in its own coordinates, what covers the page.
    pub(super) covers: [Vec<Patch<T>>; 2],
    /// What stands before the page and after it, and the scrollbar.
    pub(super) sidebars: [Option<Sidebar<T>>; 3],
    /// In the first frame's coordinates.
    pub(super) marks: Vec<(MarkKind, Rect)>,
}

/// Two frames as the matcher found them.
pub(crate) struct Joint<'a, T> {
    pub(crate) frames: [View<'a, T>; 2],
    pub(crate) ignored: [&'a [Rect]; 2],
    pub(crate) link: &'a Link,
    /// The link's offset if nothing had scrolled.
    pub(crate) screen: Shift,
    /// Along each axis, whether the frames lie a fraction of a pixel from the link's offset.
    pub(crate) is_fractional: [bool; 2],
    pub(crate) match_exposure: bool,
}

impl<T: Sample> Seam<T> {
    /// There is no seam where nothing that scrolled is in both frames.
    pub(crate) fn plan(joint: &Joint<'_, T>) -> Option<Self> {
        let _span = tracing::info_span!("seam").entered();
        let (overlay, matches) = lay(joint)?;
        let (overlap, labels) = (overlay.overlap(), &joint.link.labels[0]);
        let axis = main_axis(sub(overlay.offset, overlay.screen));
        let core = core(&matches, axis);
        let scrolling = labels.viewport.union(core).intersect(overlap);

        let (mut open, mut depths, mut marks) = (overlap, [None; 2], Vec::new());
        for axis in [X, Y].into_iter().filter(|&axis| overlay.travel(axis) != 0) {
            let lines = bars::open_lines(&overlay, axis, core, scrolling.range(1 - axis));
            let bars = [overlap.min[axis]..lines.start, lines.end..overlap.max[axis]];
            depths[axis] = Some(bars.clone().map(|bar| bar.len() as i32));
            marks.extend(bars.map(|bar| (MarkKind::Fixed, overlap.with_range(axis, bar))));
            open = open.with_range(axis, lines);
        }

        let cut = quietest_line(labels, axis, core);
        let is_blended = !overlay.is_exact && overlay.slack == [0, 0];
        let room = (cut - core.min[axis]).min(core.max[axis] - cut);
        let feather = if is_blended { FEATHER.min(room) } else { 0 };
        let line = overlap.with_range(axis, cut - feather..cut + feather.max(1));
        marks.push((MarkKind::Seam, line));
        let centre = |rect: Rect, axis: usize| f64::from(rect.min[axis] + rect.max[axis]) / 2.0;
        let through = overlap.with_range(axis, cut..cut);
        let areas = [0, 1].map(|side| overlay.frames[side].rect.moved(overlay.position(side)));
        let pivot = [X, Y].map(|axis| {
            centre(through, axis) - centre(areas[0], axis).midpoint(centre(areas[1], axis))
        });

        let mut seam = Self {
            axis,
            bars: depths,
            pivot,
            feather: feather.into(),
            exposure: if joint.match_exposure { overlay.exposure } else { Exposure::UNCHANGED },
            covers: Default::default(),
            sidebars: Default::default(),
            marks,
        };
        seam.find_sidebars(&overlay, joint.link, open, core);
        // The columns before, between and after the sidebars.
        let bands =
            seam.sidebars[..2].iter().flatten().flat_map(|s| [s.columns.start, s.columns.end]);
        let ends: Vec<i32> =
            [open.min[1 - axis]].into_iter().chain(bands).chain([open.max[1 - axis]]).collect();
        for &[start, end] in ends.as_chunks().0 {
            seam.find_covers(&overlay, labels, open.with_range(1 - axis, start..end), core);
        }
        Some(seam)
    }

    fn find_sidebars(&mut self, overlay: &Overlay<'_, T>, link: &Link, open: Rect, core: Rect) {
        let (axis, across, frame) = (self.axis, 1 - self.axis, overlay.frames[0].rect);

        let is_straight = frame == overlay.frames[1].rect && overlay.offset[across] == 0;
        let Some([start, end]) = self.bars[axis].filter(|_| is_straight) else { return };
        let lines = frame.min[axis] + start..frame.max[axis] - end;
        let screen = Screen { overlay, axis, lines: lines.clone(), shared: open.range(axis) };
        let thumb = link.thumb.map(|thumbs| screen.thumb(thumbs));
        let track = thumb.as_ref().map_or(0..0, |thumb| thumb.columns.clone());
        // A thumb at the edge of the screen would count against a sidebar beside it.
        let is_at_edge = track.end + 2 * CELL >= frame.max[across];
        let edge = if is_at_edge { track.start } else { frame.max[across] };
        let sidebar = |columns: Range<i32>, is_reversed: bool| {
            // The cells at a bar's edge count as the bar's.
            let clear = lines.start + 2 * CELL..lines.end - 2 * CELL;
            let band = frame.with_range(axis, clear).with_range(across, columns.clone());
            let mut columns: Vec<i32> = columns.collect();
            if is_reversed {
                columns.reverse();
            }
            let has_more_than_page = link.labels.iter().any(|labels| !labels.is_page(band));
            has_more_than_page.then(|| screen.sidebar(&columns)).flatten()
        };
        let (before, after) = rayon::join(
            || sidebar(frame.min[across]..core.min[across], false),
            || sidebar(core.max[across]..edge, true),
        );
        self.sidebars = [before, after, thumb];
        for sidebar in self.sidebars.iter().flatten() {
            let side = 1 - sidebar.keeper;
            let areas = sidebar.patches[side].iter().map(|patch| patch.area);
            let painted = areas.fold(Rect::default(), Rect::union);
            self.marks.push((MarkKind::Fixed, painted.moved(overlay.position(side))));
        }
    }

    fn find_covers(&mut self, overlay: &Overlay<'_, T>, labels: &Labels, open: Rect, core: Rect) {
        for dispute in covers::disputes(overlay, labels, open) {
            let bounds = dispute.pieces.iter().copied().fold(Rect::default(), Rect::union);
            let kind = dispute.covered.map_or(MarkKind::Changing, |_| MarkKind::Floating);
            self.marks.push((kind, bounds));
            // Content that changed amid the page is taken whole from the second frame, in which a
            // picture has loaded. Nearer to the ends it may be part of a bar, which the seam avoids.
            let is_amid = core.min[self.axis] < bounds.min[self.axis]
                && bounds.max[self.axis] < core.max[self.axis];
            let pieces = dispute.pieces.iter();
            match dispute.covered {
                Some(side) => {
                    let back = overlay.position(side).map(|v| -v);
                    self.covers[side].extend(pieces.map(|p| Patch::covered(p.moved(back))));
                }
                None if is_amid => self.covers[0].extend(pieces.copied().map(Patch::covered)),
                None => {}
            }
        }
    }
}

/// The frames on one another, and the cells that the model found to have moved with the page.
fn lay<'a, T: Sample>(joint: &Joint<'a, T>) -> Option<(Overlay<'a, T>, Vec<Rect>)> {
    let second = joint.ignored[1].iter().map(|rect| rect.moved(joint.link.offset));
    let mut overlay = Overlay {
        frames: joint.frames,
        offset: joint.link.offset,
        screen: joint.screen,
        exposure: Exposure::UNCHANGED,
        same: Grid::default(),
        is_exact: false,
        slack: joint.is_fractional.map(i32::from),
        ignored: joint.ignored[0].iter().copied().chain(second).collect(),
    };
    let (overlap, labels) = (overlay.overlap(), &joint.link.labels[0]);
    let moved = labels.cells.iter().filter(|&(_, label)| label == Label::Moved);
    let mut matches: Vec<Rect> = moved.map(|(cell, _)| labels.pixels(cell)).collect();
    matches.retain(|&cell| overlap.intersect(cell) == cell);
    if matches.is_empty() || overlay.offset == overlay.screen {
        return None;
    }
    overlay.same = overlay.same_cells(labels);
    let is_same = |cell: &Rect| overlay.same[sub(cell.min, labels.origin).map(|v| v / CELL)];
    let exact: Vec<Rect> = matches.iter().copied().filter(is_same).collect();
    // Compression and a change of exposure leave hardly a cell exact, while a selection tints only
    // some. Those, and text seen through a translucent bar, are no place for a seam.
    if exact.len() * 4 > matches.len() {
        overlay.is_exact = true;
        return Some((overlay, exact));
    }
    // Under another exposure no row of print is the same, so what differs is a video or a coder's work.
    if exact.len() >= CELL as usize {
        return Some((overlay, matches));
    }
    let samples = matches.iter().copied().step_by(matches.len().div_ceil(MANY));
    let means: Vec<_> = samples.map(|cell| overlay.means(cell)).collect();
    overlay.exposure = Exposure::fit(&means, overlay.frames[0].level());
    Some((overlay, matches))
}

/// The rectangle between the centres of the outermost matching cells, which is page in both frames.
/// A few are left out on each side, since a cell can match by chance: above all in a sidebar,
/// which lies beside the whole overlap.
fn core(matches: &[Rect], along: usize) -> Rect {
    let [x, y] = [X, Y].map(|axis| {
        let skipped = if axis == along { (matches.len() / 10).min(3) } else { matches.len() / 20 };
        let mut lines: Vec<i32> = matches.iter().map(|cell| cell.min[axis] + CELL / 2).collect();
        let low = *lines.select_nth_unstable(skipped).1;
        [low, *lines.select_nth_unstable(matches.len() - 1 - skipped).1]
    });
    Rect { min: [x[0], y[0]], max: [x[1], y[1]] }
}

/// The line in the middle half of the core that cuts through the least: between two lines of text,
/// if there is room.
fn quietest_line(labels: &Labels, axis: usize, core: Rect) -> i32 {
    let (middle, reach) = (core.min[axis].midpoint(core.max[axis]), core.len(axis) / 4 / CELL);
    let cost = |&line: &i32| {
        let cells = core.with_range(axis, line..line + 1).moved(labels.origin.map(|v| -v));
        let cost = |cell: Point| match labels.cells.get(cell) {
            Label::Plain => 0,
            Label::Moved => 1,
            _ => 2,
        };
        (cells.squares(CELL).points().map(cost).sum::<u32>(), (line - middle).abs())
    };
    (-reach..=reach).map(|step| middle + step * CELL).min_by_key(cost).unwrap_or(middle)
}
