//! Explains the conflicts of an overlap, and charges each by how unlikely its explanation is.
//!
//! A video or the pointer costs little. Differences scattered through matching content, the mark
//! of similar rows laid on one another, cost most. The costs were set on generated captures of
//! documents, chats and tables.

use std::ops::Range;

use super::Pair;
use super::changes::{Change, profile};
use super::evidence::under;
use super::features::CELL;
use super::pictures;
use crate::geometry::{Grid, Point, Rect, Shift, Y, main_axis};

/// The weight of a cell that differs too little to be a conflict. It only holds a picture together.
pub(super) const TRACE: f32 = 1e-4;

/// How a kind of conflict counts, for each cell.
struct Cost {
    /// The support that it takes to overrule it.
    support: f32,
    /// Its weight when rival shifts are compared.
    doubt: f32,
}

/// Content under something fixed inside the viewport, such as a floating button.
const COVERED: Cost = Cost { support: 0.05, doubt: 0.12 };
/// The same where much of the viewport looks fixed, as a table does that scrolled by whole rows.
const PATTERN: Cost = Cost { support: 0.3, doubt: 0.4 };
/// The outline of a floating button, which changes with what is behind it.
const FLOATING: Cost = Cost { support: 0.1, doubt: 0.15 };
const FLOATING_PARTS: usize = 3;
/// A video, an animation or a picture that has loaded meanwhile, by the square root of its size.
const PICTURE: Cost = Cost { support: 0.5, doubt: 0.22 };
/// The gaps in a picture's rectangle, which show that text is mixed in.
const RAGGED: Cost = Cost { support: 0.06, doubt: 0.11 };
/// Lines at the start of the overlap, above a border that stayed: a section header that swapped.
const STICKY_BAND: Cost = Cost { support: 0.25, doubt: 0.15 };
/// Other lines at the start, such as a translucent header, and those at the end.
const LEADING_BAND: Cost = Cost { support: 0.9, doubt: 0.3 };
const TRAILING_BAND: Cost = Cost { support: 1.5, doubt: 1.0 };
/// The pointer or a caret, once in each frame.
const POINTER: Cost = Cost { support: 1.5, doubt: 0.25 };
const POINTERS: usize = 2;
/// The cells that a pointer can touch at twice the scale, and at the plain one.
const POINTER_CELLS: Point = [7, 9];
const SMALL_POINTER_CELLS: Point = [4, 5];
/// The most that a pointer weighs at the plain scale.
const PLAIN_POINTER: f32 = 15.0;
/// One thing that came or went, such as a toast or a highlight. Its first cells cost as much as
/// scattered ones, because a small change could be the one word that tells two rows apart.
const SPOT: Cost = Cost { support: 1.5, doubt: 0.3 };
const SPOT_CORE: f32 = 6.0;
const SCATTERED: Cost = Cost { support: 12.0, doubt: 1.0 };
/// What each scattered place weighs at least.
const LEAST_SCATTERED: f32 = 3.0;
/// The heaviest places that are checked for lying in one column.
const MOST_PIECES: usize = 16;
/// The support that it takes to overrule any unexplained conflict, since a phrase can come twice.
const OVERRULING: f32 = 25.0;
/// With this many times more conflict than support, no explanation is looked for.
const HOPELESS: f32 = 14.0;

/// The sum of the costs.
#[derive(Default)]
pub(super) struct Charges {
    pub(super) support: f32,
    pub(super) doubt: f32,
    /// Whether a conflict was excused that could be the one difference between two rows.
    pub(super) is_contestable: bool,
}

impl Charges {
    fn add(&mut self, cost: &Cost, weight: f32) {
        self.support += cost.support * weight;
        self.doubt += cost.doubt * weight;
    }
}

/// The weights of the first frame's cells at one shift.
pub(super) struct Overlap<'a> {
    pub(super) pair: &'a Pair<'a>,
    pub(super) shift: Shift,
    pub(super) roughness: f32,
    pub(super) supporting: &'a Grid<f32>,
    pub(super) conflicts: &'a Grid<f32>,
}

impl Overlap<'_> {
    /// `spare` is the support that is left to pay with.
    pub(super) fn charges(&self, covered: f32, is_patterned: bool, spare: f32) -> Charges {
        let mut charges = Charges::default();
        charges.add(if is_patterned { &PATTERN } else { &COVERED }, covered);
        let total: f32 = profile(self.conflicts, self.conflicts.rect, Y).iter().sum();
        if spare < 0.0 || total > HOPELESS * (spare + 10.0) {
            charges.add(&SCATTERED, total);
        } else if total > 0.0 {
            self.explain(&mut charges);
        }
        charges
    }

    fn explain(&self, charges: &mut Charges) {
        let mut conflicts = self.conflicts.clone();
        for (area, cells) in pictures::find(self) {
            charges.add(&PICTURE, (cells as f32).sqrt());
            charges.add(&RAGGED, (0.85 * area.area() as f32 - cells as f32).max(0.0));
            area.grown(1).intersect(conflicts.rect).points().for_each(|p| conflicts[p] = 0.0);
        }
        let (axis, shared) = (main_axis(self.shift), self.shared());
        let [leading, trailing] = self.end_bands(&conflicts);
        let (mut spots, mut unexplained, mut floating) = (Vec::new(), 0.0, 0);
        let header = if self.has_fixed_border(leading) { &STICKY_BAND } else { &LEADING_BAND };
        for part in conflicts.components(1, |weight| weight > TRACE) {
            let weight: f32 = part.iter().map(|&p| conflicts[p]).sum();
            let bounds = Rect::around(part.iter().copied());
            if self.is_scrollbar(&part, bounds) {
                continue;
            }
            if floating < FLOATING_PARTS && self.is_floating(&part, bounds) {
                charges.add(&FLOATING, weight);
                floating += 1;
            } else {
                unexplained += weight;
                let within = |lines: Range<i32>| {
                    part.iter().filter(|p| lines.contains(&p[axis])).map(|&p| conflicts[p]).sum()
                };
                let (before, after) =
                    (within(i32::MIN..leading), within(trailing.max(leading)..i32::MAX));
                charges.add(header, before);
                charges.add(&TRAILING_BAND, after);
                let banded = before + after;
                if weight > banded + 0.01 {
                    spots.push((weight - banded, bounds));
                }
            }
        }

        spots.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut pointers, mut has_spot) = (0, false);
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
                charges.add(&POINTER, weight);
                pointers += 1;
            } else if !has_spot && !is_column && bounds.area() * 3 < conflicts.rect.area() {
                charges.add(&SCATTERED, weight.min(SPOT_CORE));
                charges.add(&SPOT, (weight - SPOT_CORE).max(0.0));
                (has_spot, charges.is_contestable) = (true, true);
            } else {
                charges.add(&SCATTERED, weight.max(LEAST_SCATTERED * weight.min(1.0)));
            }
        }
        charges.support += OVERRULING * ((unexplained - 1.0) / 5.0).clamp(0.0, 1.0);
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
    fn shared(&self) -> Rect {
        let view = self.pair.changes.viewport;
        view.intersect(view.scaled(CELL).moved(self.shift).squares(CELL))
            .intersect(self.conflicts.rect)
    }

    /// The lines before the first and after the last that partly agree, as far as a bar reaches.
    fn end_bands(&self, conflicts: &Grid<f32>) -> [i32; 2] {
        let (axis, shared) = (main_axis(self.shift), self.shared());
        let [against, support] =
            [conflicts, self.supporting].map(|grid| profile(grid, shared, axis));
        let agrees = |&line: &usize| support[line] >= 1.0 + 0.5 * against[line];
        let is_straight = self.shift[1 - axis] == 0;
        let reach =
            if is_straight { (self.pair.first.cells.rect.len(axis) / 6) as usize } else { 0 };
        let lines = 0..support.len();
        let leading = lines.clone().take(reach).take_while(|line| !agrees(line)).count();
        let trailing = lines.rev().take(reach).take_while(|line| !agrees(line)).count();
        [shared.min[axis] + leading as i32, shared.max[axis] - trailing as i32]
    }

    /// A thin bar along the scrolling axis, at a side of the viewport.
    fn is_scrollbar(&self, part: &[Point], bounds: Rect) -> bool {
        const MOST_CELLS: i32 = 5;
        let Pair { first, second, changes } = self.pair;
        let (across, view) = (1 - main_axis(self.shift), changes.viewport);
        let at_side = bounds.min[across] >= view.max[across] - MOST_CELLS
            || bounds.max[across] <= view.min[across] + MOST_CELLS;
        let is_straight = |&&p: &&Point| {
            !first.cells[p].is_corner() && !second.cells.get(under(p, self.shift)).is_corner()
        };
        let is_thumb_end =
            bounds.len(1 - across) <= 3 && bounds.min[across] >= first.cells.rect.max[across] - 4;
        self.shift[across] == 0
            && (is_thumb_end
                || (at_side && 2 * part.iter().filter(is_straight).count() >= part.len()))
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
