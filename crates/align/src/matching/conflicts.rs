//! Explains the conflicts of an overlap, and charges each by how unlikely its explanation is.

use super::Pair;
use super::changes::{BLANK_ENERGY, Change, profile};
use super::costs::*;
use super::evidence::under;
use super::features::CELL;
use super::verdict::AMPLE_SUPPORT;
use super::{buttons, panels, patches, pictures};
use crate::cpu::verify::Residual;
use crate::geometry::{Grid, Point, Rect, Shift, X, Y, main_axis, sub};

/// The weight of a cell that differs too little to be a conflict. It only holds a picture together.
pub(super) const TRACE: f32 = 1e-4;
const FLOATING_PARTS: usize = 3;
/// The cells around a floating panel's border that its shadow may darken.
const SHADOW: i32 = 2;
const POINTERS: usize = 2;
/// The cells that a pointer can touch at twice the scale, and at the plain one.
pub(super) const POINTER_CELLS: Point = [7, 9];
const SMALL_POINTER_CELLS: Point = [4, 5];
/// The most that a pointer weighs at the plain scale.
const PLAIN_POINTER: f32 = 15.0;
/// The heaviest places that are checked for lying in one column.
const MOST_PIECES: usize = 16;
/// With this many times more conflict than support, no explanation is looked for.
const HOPELESS: f32 = 14.0;
/// The conflicts that an exact match may have on top of that, since a video can fill a short overlap.
const VIDEO_CELLS: f32 = 600.0;

/// Whether these cells are as large as a pointer at the plain scale, and taller than a line of text.
fn is_arrow(bounds: Rect) -> bool {
    let [width, height] = bounds.size();
    width <= SMALL_POINTER_CELLS[X].min(height) && (3..=SMALL_POINTER_CELLS[Y]).contains(&height)
}

/// The weights of the first frame's cells at one shift.
pub(super) struct Overlap<'a> {
    pub(super) pair: &'a Pair<'a>,
    pub(super) shift: Shift,
    pub(super) roughness: f32,
    pub(super) residuals: &'a Grid<Residual>,
    pub(super) supporting: &'a Grid<f32>,
    pub(super) conflicts: &'a Grid<f32>,
}

impl Overlap<'_> {
    /// `spare` is the support that is left to pay with.
    pub(super) fn charges(&self, covered: f32, is_patterned: bool, spare: f32) -> Charges {
        let mut charges = Charges::default();
        charges.add(if is_patterned { &PATTERN } else { &COVERED }, covered);
        let total: f32 = profile(self.conflicts, self.conflicts.rect, Y).iter().sum();
        let bearable = HOPELESS * (spare + 10.0);
        let [credit, video] = if self.is_exact() { [LINED_UP, VIDEO_CELLS] } else { [0.0; 2] };
        if spare + credit < 0.0 || total > bearable + video {
            charges.add(&SCATTERED, total);
        } else if total > 0.0 {
            self.explain(&mut charges, spare >= AMPLE_SUPPORT);
        }
        charges
    }

    /// Whether this is a straight scroll between lossless frames.
    fn is_exact(&self) -> bool {
        self.roughness == 0.0 && self.shift.contains(&0)
    }

    /// Whether the paper is the same in both frames, so that only the writing on it differs.
    fn is_rewritten(&self, bounds: Rect) -> bool {
        const SAME_PAPER: u8 = 8;
        let Pair { first, second, .. } = self.pair;
        let is_same = |&p: &Point| {
            first.tones[p].level.abs_diff(second.tones.get(under(p, self.shift)).level)
                <= SAME_PAPER
        };
        3 * bounds.points().filter(is_same).count() as i64 > bounds.area()
    }

    /// A panel, a placeholder, a patch or a bar is no excuse for a scrap, which it could outweigh many times.
    fn explain(&self, charges: &mut Charges, is_ample: bool) {
        let mut conflicts = self.conflicts.clone();
        for button in buttons::find(self) {
            charges.add(&FLOATING, pictures::clear(&mut conflicts, button.grown(1)));
        }
        if is_ample {
            for panel in panels::find(self) {
                charges.add(&FLOATING, pictures::clear(&mut conflicts, panel.grown(SHADOW)));
            }
            for area in pictures::take_loaded(self, &mut conflicts) {
                charges.add(&PICTURE, (area.area() as f32).sqrt());
            }
        }
        let pictures = pictures::take(self, &mut conflicts);
        charges.has_video = self.is_exact() && pictures.iter().any(|picture| picture.lines_up);
        for picture in &pictures {
            let cells = picture.cells as f32;
            charges.add(if picture.lines_up { &VIDEO } else { &PICTURE }, cells.sqrt());
            charges.add(&RAGGED, (0.85 * picture.area.area() as f32 - cells).max(0.0));
            charges.add(&HIDDEN_TEXT, picture.over_text as f32);
        }
        let (axis, shared) = (main_axis(self.shift), self.shared());
        let [leading, trailing] = self.end_bands(&conflicts);
        let (mut spots, mut unexplained, mut floating, mut has_spot) = (Vec::new(), 0.0, 0, false);
        let inner =
            if is_ample { shared.with_range(axis, leading..trailing) } else { Rect::default() };
        for patch in patches::take(self, inner, &pictures, &mut conflicts) {
            charges.add(&TINTED, patch.tinted);
            unexplained += patch.hidden;
            if patch.stands_out && !has_spot {
                charges.add(&SCATTERED, patch.hidden.min(SPOT_CORE));
                charges.add(&TOAST, patch.hidden);
                (has_spot, charges.is_contestable) = (true, true);
            } else if patch.hidden > 0.01 {
                spots.push((patch.hidden, patch.area));
            }
        }
        let is_bar = |lines| is_ample && self.is_bar(shared.with_range(axis, lines));
        // A header's edge can lie in the band's last line of cells, or graze the one after it.
        let bar_end = [leading, leading - 1].into_iter().find(|&end| is_bar(shared.min[axis]..end));
        let (header, leading) = match bar_end {
            Some(end) => (&BAR, end + 1),
            None if self.has_fixed_border(leading) => (&STICKY_BAND, leading),
            None => (&LEADING_BAND, leading),
        };
        let has_footer = is_bar(trailing..shared.max[axis]);
        let footer = if has_footer { &BAR } else { &TRAILING_BAND };
        charges.has_bar = bar_end.is_some() || has_footer;
        let measure = |cells: &[Point]| -> (f32, Rect) {
            (cells.iter().map(|&p| conflicts[p]).sum(), Rect::around(cells.iter().copied()))
        };
        for part in conflicts.components(1, |weight| weight > TRACE) {
            let (weight, bounds) = measure(&part);
            if self.is_scrollbar(&part, bounds) {
                continue;
            }
            if floating < FLOATING_PARTS && self.is_floating(&part, bounds) {
                charges.add(&FLOATING, weight);
                floating += 1;
            } else if is_arrow(bounds) {
                unexplained += weight / ARROW_DISCOUNT;
                spots.push((weight, bounds));
            } else {
                let is_inner = |p: &Point| (leading..trailing).contains(&p[axis]);
                let (inner, banded): (Vec<Point>, Vec<Point>) =
                    part.into_iter().partition(is_inner);
                for p in banded {
                    // A header's border runs across the page, and says no more than one word.
                    let weight =
                        conflicts[p] * if self.is_straight(p) { BORDER_SHARE } else { 1.0 };
                    charges.add(if p[axis] < leading { header } else { footer }, weight);
                    unexplained += weight;
                }
                let (weight, bounds) = measure(&inner);
                if weight > 0.01 && !self.is_scrollbar(&inner, bounds) {
                    unexplained += weight;
                    spots.push((weight, bounds));
                }
            }
        }

        self.charge_spots(charges, spots, has_spot);
        let overruling = OVERRULING * ((unexplained - 1.0) / 5.0).clamp(0.0, 1.0);
        charges.support += if charges.has_video { overruling / 3.0 - LINED_UP } else { overruling };
    }

    /// Charges the places that are left, given their weights, as pointers, one spot, or scattered.
    fn charge_spots(&self, charges: &mut Charges, mut spots: Vec<(f32, Rect)>, mut has_spot: bool) {
        let (axis, shared) = (main_axis(self.shift), self.shared());
        spots.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut pointers = 0;
        for &(weight, bounds) in &spots {
            let [width, height] = bounds.size();
            // A narrow column of differences is what tells the rows of a table apart.
            // Rows that happen to agree break such a column in pieces.
            let in_line = spots.iter().take(MOST_PIECES).map(|&(_, other)| other).filter(|other| {
                *other != bounds
                    && !other.with_range(axis, bounds.range(axis)).intersect(bounds).is_empty()
            });
            let length = bounds.len(axis) + in_line.map(|other| other.len(axis)).sum::<i32>();
            let spans = length * 3 >= shared.len(axis) * 2;
            let is_column = spans || bounds.len(axis) > (2 * bounds.len(1 - axis)).max(10);
            let [widest, tallest] = if spans { SMALL_POINTER_CELLS } else { POINTER_CELLS };
            if pointers < POINTERS && width <= widest.min(height + 1) && height <= tallest {
                charges.is_contestable |=
                    spans || weight > PLAIN_POINTER || shared.len(axis) <= POINTER_CELLS[Y];
                charges.add(if is_arrow(bounds) && !spans { &ARROW } else { &POINTER }, weight);
                pointers += 1;
            } else if !has_spot && !is_column && bounds.area() * 3 < self.conflicts.rect.area() {
                charges.add(&SCATTERED, weight.min(SPOT_CORE));
                let cost = if self.is_rewritten(bounds) { &REWRITTEN } else { &SPOT };
                charges.add(cost, (weight - SPOT_CORE).max(0.0));
                (has_spot, charges.is_contestable) = (true, true);
            } else {
                charges.add(&SCATTERED, weight.max(LEAST_SCATTERED * weight.min(1.0)));
            }
        }
    }

    /// Whether one frame has the same paper all over a band, and the other has mostly another.
    fn is_bar(&self, band: Rect) -> bool {
        const OTHER_PAPER: u8 = 3;
        // The outermost line of the overlap can lie mostly beyond the second frame.
        let in_second = self.pair.second.cells.rect.moved(sub([0, 0], under([0, 0], self.shift)));
        let band = band.intersect(in_second);
        let sides = [(self.pair.first, [0, 0]), (self.pair.second, self.shift)];
        let papers = sides.map(|(frame, shift)| {
            let cells = band.points().map(|p| under(p, shift));
            let blank =
                cells.filter(|&cell| f32::from(frame.cells.get(cell).energy) < BLANK_ENERGY);
            blank.map(|cell| frame.tones.get(cell).level).collect::<Vec<_>>()
        });
        [[0, 1], [1, 0]].into_iter().any(|[bar, page]| {
            let mut levels = papers[bar].clone();
            levels.sort_unstable();
            let Some(&paper) = levels.get(levels.len() / 2) else { return false };
            let alike = |side: usize| {
                papers[side].iter().filter(|level| level.abs_diff(paper) < OTHER_PAPER).count()
            };
            4 * alike(bar) as i64 > band.area()
                && 6 * alike(bar) >= 5 * levels.len()
                && 4 * alike(page) <= papers[page].len()
        })
    }

    /// Whether a straight line stayed in place across the viewport, where a leading band ends.
    fn has_fixed_border(&self, band_end: i32) -> bool {
        let (axis, changes) = (main_axis(self.shift), self.pair.changes);
        // The band is at the start of whichever frame shows the later part of the page.
        let end = band_end - self.shift[axis].max(0) / CELL;
        (end - 3..=end + 1).any(|line| {
            let cells = changes.viewport.with_range(axis, line..line + 1);
            cells.points().filter(|&cell| changes.at(cell) == Change::Fixed).count() as i64 * 3
                > cells.area()
        })
    }

    /// The cells that are in the viewport of both frames.
    pub(super) fn shared(&self) -> Rect {
        let view = self.pair.changes.viewport;
        view.intersect(view.scaled(CELL).moved(self.shift).squares(CELL))
            .intersect(self.conflicts.rect)
    }

    /// The lines before the first and after the last that partly agree, as far as a bar reaches.
    fn end_bands(&self, conflicts: &Grid<f32>) -> [i32; 2] {
        let (axis, shared) = (main_axis(self.shift), self.shared());
        let [against, support] =
            [conflicts, self.supporting].map(|grid| profile(grid, shared, axis));
        let agrees = |&line: &usize| support[line] > 1.0 + 0.5 * against[line];
        let is_straight = self.shift[1 - axis] == 0;
        let reach =
            if is_straight { (self.pair.first.cells.rect.len(axis) / 6) as usize } else { 0 };
        let lines = 0..support.len();
        let leading = lines.clone().take(reach).take_while(|line| !agrees(line)).count();
        let trailing = lines.rev().take(reach).take_while(|line| !agrees(line)).count();
        [shared.min[axis] + leading as i32, shared.max[axis] - trailing as i32]
    }

    /// Whether both frames have at most a straight line in this cell.
    pub(super) fn is_straight(&self, p: Point) -> bool {
        !self.pair.first.cells[p].is_corner()
            && !self.pair.second.cells.get(under(p, self.shift)).is_corner()
    }

    /// A thin bar along the scrolling axis, at a side of the viewport.
    fn is_scrollbar(&self, part: &[Point], bounds: Rect) -> bool {
        const MOST_CELLS: i32 = 5;
        let Pair { first, changes, .. } = self.pair;
        let (across, view) = (1 - main_axis(self.shift), changes.viewport);
        let at_side = bounds.min[across] >= view.max[across] - MOST_CELLS
            || bounds.max[across] <= view.min[across] + MOST_CELLS;
        let straight = part.iter().filter(|&&p| self.is_straight(p)).count();
        let is_thumb_end =
            bounds.len(1 - across) <= 3 && bounds.min[across] >= first.cells.rect.max[across] - 4;
        self.shift[across] == 0 && (is_thumb_end || (at_side && 2 * straight >= part.len()))
    }

    /// A compact shape whose edges are near enough in place in the other frame.
    fn is_floating(&self, part: &[Point], bounds: Rect) -> bool {
        const SIDES: std::ops::RangeInclusive<i32> = 4..=30;
        let stays = |shift: Shift| {
            let (mut difference, mut energy) = (0, 0);
            for residual in part.iter().map(|&p| self.pair.changes.residuals.get(under(p, shift))) {
                difference += u32::from(residual.difference);
                energy += u32::from(residual.energy);
            }
            difference * 2 < energy
        };
        part.len() >= 8
            && bounds.size().iter().all(|side| SIDES.contains(side))
            && (stays([0, 0]) || stays(self.shift))
    }
}
