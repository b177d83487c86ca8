//! Explains the conflicts of an overlap, and charges each by how unlikely its explanation is.
//!
//! A video or the pointer costs little. Differences scattered through matching content, the mark
//! of similar rows laid on one another, cost most. The costs were set on generated captures of
//! documents, chats and tables.

use std::ops::Range;

use super::Pair;
use super::changes::{Change, profile};
use super::evidence::under;
use super::features::{CELL, Features};
use crate::geometry::{Grid, Point, Rect, Shift, X, Y, main_axis, sub};

/// How a kind of conflict counts, for each cell.
struct Cost {
    /// The support that it takes to overrule it.
    support: f32,
    /// Its weight when rival shifts are compared.
    doubt: f32,
}

/// Content under something fixed inside the viewport, such as a floating button.
const COVERED: Cost = Cost { support: 0.05, doubt: 0.25 };
/// The same where much of the viewport looks fixed, as a table does that scrolled by whole rows.
const PATTERN: Cost = Cost { support: 0.6, doubt: 0.5 };
/// The outline of a floating button, which changes with what is behind it.
const FLOATING: Cost = Cost { support: 0.1, doubt: 0.15 };
const FLOATING_PARTS: usize = 3;
/// A video, an animation or a picture that has loaded meanwhile, by the square root of its size.
const PICTURE: Cost = Cost { support: 0.6, doubt: 0.35 };
/// The gaps in a picture's rectangle, which show that text is mixed in.
const RAGGED: Cost = Cost { support: 0.04, doubt: 0.06 };
/// Lines at the start of the overlap, above a border that stayed: a section header that swapped.
const STICKY_BAND: Cost = Cost { support: 0.25, doubt: 0.15 };
/// Other lines at the start, such as a translucent header, and those at the end.
const LEADING_BAND: Cost = Cost { support: 0.9, doubt: 0.3 };
const TRAILING_BAND: Cost = Cost { support: 1.5, doubt: 0.4 };
/// The pointer or a caret, once in each frame.
const POINTER: Cost = Cost { support: 1.5, doubt: 0.25 };
const POINTERS: usize = 2;
/// One thing that came or went, such as a toast or a highlight. Its first cells cost as much as
/// scattered ones, because a small change could be the one word that tells two rows apart.
const SPOT: Cost = Cost { support: 1.5, doubt: 0.3 };
const SPOT_CORE: f32 = 6.0;
const SCATTERED: Cost = Cost { support: 12.0, doubt: 1.0 };
/// What each scattered place weighs at least.
const LEAST_SCATTERED: f32 = 3.0;
/// The support that it takes to overrule any unexplained conflict, since a phrase can come twice.
const OVERRULING: f32 = 25.0;
/// With this many times more conflict than support, no explanation is looked for.
const HOPELESS: f32 = 14.0;

/// The sum of the costs.
#[derive(Default)]
pub(super) struct Charges {
    pub(super) support: f32,
    pub(super) doubt: f32,
    pub(super) notes: String,
}

impl Charges {
    fn add(&mut self, cost: &Cost, weight: f32) {
        self.support += cost.support * weight;
        self.doubt += cost.doubt * weight;
        if weight > 0.3 && self.notes.len() < 300 {
            self.notes += &format!("{}x{:.0} ", cost.support, weight);
        } // DEBUG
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
        let (axis, conflicts) = (main_axis(self.shift), self.conflicts);
        let [leading, trailing] = self.end_bands();
        let (mut spots, mut unexplained, mut floating) = (Vec::new(), 0.0, 0);
        let header = if self.has_fixed_border(leading) { &STICKY_BAND } else { &LEADING_BAND };
        let parts = conflicts.components(1, |weight| weight > 0.0);
        let pictures = self.pictures(&parts);
        let mut picture_cells = vec![0.0; pictures.len()];
        for part in parts {
            let weight: f32 = part.iter().map(|&p| conflicts[p]).sum();
            let bounds = Rect::around(part.iter().copied());
            if charges.notes.len() < 300 {
                charges.notes += &format!(
                    "({},{} {}x{} n{})",
                    bounds.min[0],
                    bounds.min[1],
                    bounds.len(0),
                    bounds.len(1),
                    part.len()
                );
            } // DEBUG
            if self.is_scrollbar(&part, bounds) {
                continue;
            }
            if let Some(picture) =
                pictures.iter().position(|area| area.grown(1).intersect(bounds) == bounds)
            {
                picture_cells[picture] += part.len() as f32;
            } else if floating < FLOATING_PARTS && self.is_floating(&part, bounds) {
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

        for (area, cells) in pictures.iter().zip(picture_cells) {
            charges.add(&PICTURE, f32::sqrt(cells));
            charges.add(&RAGGED, (area.area() as f32 - cells).max(0.0));
        }
        spots.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut pointers, mut has_spot) = (0, false);
        for (weight, bounds) in spots {
            let [width, height] = bounds.size();
            // A narrow column of differences is what tells the rows of a table apart.
            let is_column = bounds.len(axis) > (2 * bounds.len(1 - axis)).max(10);
            if pointers < POINTERS && width <= height + 1 && height <= 9 {
                charges.add(&POINTER, weight);
                pointers += 1;
            } else if !has_spot && !is_column && bounds.area() * 3 < conflicts.rect.area() {
                charges.add(&SCATTERED, weight.min(SPOT_CORE));
                charges.add(&SPOT, (weight - SPOT_CORE).max(0.0));
                has_spot = true;
            } else {
                charges.add(&SCATTERED, weight.max(LEAST_SCATTERED * weight.min(1.0)));
            }
        }
        charges.support += OVERRULING * ((unexplained - 1.0) / 5.0).clamp(0.0, 1.0);
    }

    /// The areas of the parts that are pictures. A dark or flat stretch can break one in pieces.
    fn pictures(&self, parts: &[Vec<Point>]) -> Vec<Rect> {
        const WIDEST_BREAK: i32 = 8;
        let mut pictures: Vec<Rect> = Vec::new();
        for part in parts {
            let bounds = Rect::around(part.iter().copied());
            if self.is_picture(part, bounds) {
                let reach = bounds.grown(WIDEST_BREAK).with_range(Y, bounds.range(Y));
                match pictures.iter_mut().find(|known| !known.intersect(reach).is_empty()) {
                    Some(known) => *known = known.union(bounds),
                    None => pictures.push(bounds),
                }
            }
        }
        pictures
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

    /// The lines before the first and after the last that partly agree, as far as a bar reaches.
    fn end_bands(&self) -> [i32; 2] {
        let axis = main_axis(self.shift);
        let view = self.pair.changes.viewport;
        let shared = view
            .intersect(view.scaled(CELL).moved(self.shift).squares(CELL))
            .intersect(self.conflicts.rect);
        let [against, support] =
            [self.conflicts, self.supporting].map(|grid| profile(grid, shared, axis));
        let agrees = |&line: &usize| support[line] >= 1.0 + 0.5 * against[line];
        let reach = (self.pair.first.cells.rect.len(axis) / 6) as usize;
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

    /// A solid block with tone everywhere. Text is flat paper and hard strokes.
    fn is_picture(&self, part: &[Point], bounds: Rect) -> bool {
        // Between rough frames, a large mismatch is more likely a distortion.
        const MOST_ROUGH: f32 = 0.15;
        let is_tonal = |features: &Features, shift: Shift| {
            let cells = part.iter().step_by(part.len().div_ceil(64));
            let [flat, gentle] =
                features.tones(cells.clone().map(|cell| sub(cell.map(|v| v * CELL), shift)));
            let textures = cells.map(|&cell| features.cells.get(under(cell, shift)));
            let is_smooth = textures
                .map(|t| i32::from(t.energy) - i32::from(t.variation[X] + t.variation[Y]))
                .sum::<i32>()
                > 0;
            flat < 0.2 || (flat < 0.6 && gentle > 2.2 * (1.0 - flat - gentle) && is_smooth)
        };
        self.roughness < MOST_ROUGH
            && bounds.len(X).min(bounds.len(Y)) >= 2
            && part.len() >= 24
            && 5 * part.len() as i64 >= 2 * bounds.area()
            && (is_tonal(self.pair.first, [0, 0]) || is_tonal(self.pair.second, self.shift))
    }
}
