//! Weighs the cells of an overlap for and against one shift.
//!
//! A cell *supports* a shift if it matches there and is not fixed content. It *conflicts* if it
//! differs and no fixed content explains that. Weights are in cells of ordinary text.

use super::Pair;
use super::changes::{BLANK_ENERGY, Change, FULL_ENERGY, profile};
use super::conflicts::{self, TRACE};
use super::costs::Charges;
use super::features::CELL;
use super::rims;
use crate::cpu::verify::Residual;
use crate::geometry::{Grid, Point, Rect, Shift, X, Y, add, main_axis, on_axis, sub};

/// A cell can match only below this ratio of difference to energy. Unrelated text has 0.7.
pub(super) const MATCH_RATIO: f32 = 0.36;
/// The support that an exact overlap without conflicts needs: a word or two.
const LEAST_SUPPORT: f32 = 9.0;
/// The same for a diagonal shift, of which a thousand times as many could match by chance.
const LEAST_DIAGONAL_SUPPORT: f32 = 14.0;
/// The factor by which its conflicts cost more, for the same reason.
const DIAGONAL_CAUTION: f32 = 2.5;
/// Where the content repeats, less than this can be the part that all rows have in common.
const SCRAP_SUPPORT: f32 = 25.0;
/// In an overlap of up to this many lines of cells, the pixels next to the bars count too.
const SHORT_OVERLAP: i32 = 24;
/// The support there that shows the frames to be lossless.
const EXACT_RIM: f32 = 4.0;
/// The least energy at which a cell can differ at all.
const LEAST_DIFFERENCE: f32 = 12.0;

#[derive(Clone, Debug)]
pub(crate) struct Evidence {
    pub(crate) shift: Shift,
    pub(crate) support: f32,
    /// The support that this overlap needs to be believed.
    pub(crate) needed: f32,
    /// The conflicts, weighed for a comparison with rivals.
    pub(crate) doubt: f32,
    /// Whether the match must be refused if the content repeats.
    pub(crate) is_contestable: bool,
    /// Whether both frames have a changing picture in the same place of the page.
    pub(crate) has_video: bool,
    /// Whether one frame has a bar of other paper at an end of the overlap.
    pub(crate) has_bar: bool,
    /// The ratio of difference to energy that a third of the matching cells stay below. It is 0 for
    /// lossless frames.
    pub(crate) roughness: f32,
    /// Each cell's support, on the first frame's grid.
    pub(crate) supporting: Grid<f32>,
}

/// The second frame's cell under the middle of one of the first's.
#[inline]
pub(super) fn under(cell: Point, shift: Shift) -> Point {
    add(cell, sub([CELL / 2; 2], shift).map(|v| v.div_euclid(CELL)))
}

/// The ratio of difference to energy up to which a cell matches.
fn matching_ratio(roughness: f32) -> f32 {
    (2.2 * roughness + 0.04).min(MATCH_RATIO)
}

impl Evidence {
    /// `excused` tells the cells that are not to count as conflicts, given the difference allowed.
    pub(crate) fn weigh(
        pair: &Pair<'_>,
        shift: Shift,
        residuals: &Grid<Residual>,
        excused: &dyn Fn(Point, f32) -> bool,
    ) -> Self {
        let Pair { first, second, changes } = pair;
        let noise = first.noise + second.noise;
        let Survey { roughness, backdrop, is_tinted } = survey(pair, shift, residuals);
        let axis = main_axis(shift);
        let is_short = changes.viewport.len(axis) - shift[axis].abs() / CELL <= SHORT_OVERLAP;
        let on_rims = if is_short { rims::support(pair, shift) } else { 0.0 };
        let roughness = if on_rims >= EXACT_RIM { 0.0 } else { roughness };
        let matching = matching_ratio(roughness);
        let differing = (2.8 * roughness + 0.08).min(0.45);
        let slack = noise + backdrop + 24.0 + (600.0 * roughness).min(60.0);
        // Clipping, quantisation and a tint can take a faint line away altogether.
        let faint = if roughness > 0.0 || is_tinted { 300.0 } else { 0.0 };
        // Between lossless frames, any difference counts in full.
        let full_conflict = (80.0 + 4000.0 * roughness + noise).min(FULL_ENERGY / 4.0);

        let (mut supporting, mut conflicts) =
            (Grid::new(residuals.rect), Grid::new(residuals.rect));
        let mut covered = 0.0;
        let touched = Rect::new(sub([0, 0], shift), [CELL; 2]).squares(CELL);
        residuals.iter().for_each(|(p, residual)| {
            let (difference, energy) = (f32::from(residual.difference), f32::from(residual.energy));
            if energy - noise < LEAST_DIFFERENCE || first.cells[p].hidden {
                return;
            }
            if difference <= matching * energy {
                if changes.at(p) != Change::Fixed
                    && first.cells[p].is_corner()
                    && energy - noise >= BLANK_ENERGY
                {
                    // An exact match needs less contrast to be no accident.
                    let full = if difference == 0.0 { FULL_ENERGY / 2.0 } else { FULL_ENERGY };
                    supporting[p] = ((energy - noise - backdrop) / full).clamp(0.0, 1.0);
                }
                return;
            }
            let (q, tolerated) = (under(p, shift), (differing * energy + slack).max(faint));
            if !changes.viewport.contains(p) || !changes.viewport.contains(q) {
                return;
            }
            if second.has_holes && touched.moved(p).points().any(|q| second.cells.get(q).hidden) {
                return;
            }
            let counts =
                difference > tolerated && energy - noise >= BLANK_ENERGY && !excused(p, tolerated);
            let weight =
                if counts { ((difference - tolerated) / full_conflict).min(1.0) } else { 0.0 };
            let here = changes.stays(p);
            if here || changes.stays(q) {
                let other = if here { second.cells.get(q) } else { first.cells[p] };
                covered += if other.is_corner() { weight } else { 0.0 };
                if changes.at(p) != Change::Fixed && changes.at(q) != Change::Fixed {
                    conflicts[p] = TRACE;
                }
            } else {
                conflicts[p] = weight.max(TRACE);
            }
        });
        drop_straddling_lines(pair, shift, &mut supporting, &mut conflicts);
        let support: f32 = profile(&supporting, supporting.rect, Y).iter().sum();
        // Half a line of text makes a scrap at best, and two lines can start with the same word.
        let support = match on_rims > support && support < SCRAP_SUPPORT {
            true => support.max((on_rims - rims::conflict(pair, shift)).min(SCRAP_SUPPORT - 1.0)),
            false => support,
        };

        let least = if shift.contains(&0) { LEAST_SUPPORT } else { LEAST_DIAGONAL_SUPPORT };
        // The rougher a match, the more likely it is a mere likeness.
        let caution = 1.0 + (roughness / (0.078 + noise / 1500.0)).powi(3);
        let overlap = conflicts::Overlap {
            pair,
            shift,
            roughness,
            residuals,
            supporting: &supporting,
            conflicts: &conflicts,
        };
        let Charges { support: extra, doubt, is_contestable, has_video, has_bar } = overlap
            .charges(covered, changes.is_patterned && backdrop == 0.0, support / caution - least);
        let is_odd = !shift.contains(&0)
            && support < 8.0 * SCRAP_SUPPORT
            && (doubt > 1.0 || roughness > 0.02);
        let is_half_hidden = covered > support / 2.0;
        let is_contestable = is_contestable || is_odd || is_half_hidden || support < SCRAP_SUPPORT;
        Self {
            shift,
            support,
            needed: (least + if shift.contains(&0) { extra } else { DIAGONAL_CAUTION * extra })
                * caution,
            doubt,
            is_contestable,
            has_video,
            has_bar,
            roughness,
            supporting,
        }
    }

    pub(super) fn matching_ratio(&self) -> f32 {
        matching_ratio(self.roughness)
    }

    pub(crate) fn fits(&self) -> bool {
        self.support >= self.needed
    }

    /// Ranks shifts that fit, on a logarithmic scale. Conflicts outweigh a larger overlap.
    pub(crate) fn score(&self) -> f32 {
        let tolerated = 4.0 + self.support * (0.004 + 0.05 * self.roughness);
        // Few captures move both ways at once.
        let prior = if self.shift.contains(&0) { 0.0 } else { -0.8 };
        let prior = if self.is_contestable { prior - 0.4 } else { prior };
        prior + self.support.ln() - 1.5 * (1.0 + self.doubt / tolerated).ln() - 6.0 * self.roughness
    }
}

/// The viewport's outermost cells straddle the bars around it. Where such a line of cells has
/// conflicts, it says nothing either way.
fn drop_straddling_lines(
    pair: &Pair<'_>,
    shift: Shift,
    supporting: &mut Grid<f32>,
    conflicts: &mut Grid<f32>,
) {
    let (view, rect) = (pair.changes.viewport, conflicts.rect);
    for axis in [X, Y].into_iter().filter(|&axis| shift[axis] != 0) {
        let cells = |line: i32| rect.intersect(rect.with_range(axis, line..line + 1)).points();
        let edges = [(view.min[axis], 1), (view.max[axis] - 1, -1)];
        let ends = edges.into_iter().zip(pair.changes.bare_ends[axis]);
        for ((edge, inwards), _) in ends.filter(|&(_, is_bare)| !is_bare) {
            let in_second = edge + shift[axis].div_euclid(CELL);
            for line in [edge, in_second, in_second + 1] {
                let sum = |grid: &Grid<f32>| cells(line).map(|p| grid[p]).sum::<f32>();
                if sum(conflicts) > 0.05 * sum(supporting) {
                    cells(line).for_each(|p| (supporting[p], conflicts[p]) = (0.0, 0.0));
                }
            }
            // An edge value reaches into the next cell, so a bar can graze the line inside too.
            for p in
                cells(edge + inwards).chain(cells(in_second + if inwards > 0 { 2 } else { -1 }))
            {
                let inside = add(p, on_axis(axis, inwards, 0));
                if rect.contains(inside) && conflicts[inside] <= TRACE {
                    conflicts[p] = 0.0;
                }
            }
        }
    }
}

/// How closely the cells of an overlap can be expected to match.
struct Survey {
    roughness: f32,
    /// The difference that a faint wallpaper adds, which stays still while the page scrolls.
    backdrop: f32,
    /// Whether the paper differs a little in much of the overlap, as over a fixed gradient.
    is_tinted: bool,
}

fn survey(pair: &Pair<'_>, shift: Shift, residuals: &Grid<Residual>) -> Survey {
    const STEPS: usize = 72;
    /// The information of a cell of text.
    const SHARP: f32 = 400.0;
    /// A wallpaper has this many fixed cells in the overlap, far apart and weaker than text.
    const BACKDROP_CELLS: usize = 30;
    const BACKDROP_ENERGY: u16 = 1500;
    let changes = pair.changes;
    let (mut spread, mut exact) = (Rect::default(), 0.0);
    let (mut histogram, mut still, mut periodic) = ([0.0; STEPS], Vec::new(), 0);
    let (mut blank, mut tinted) = (0, 0);
    residuals.iter().for_each(|(p, Residual { difference, energy })| {
        if energy == 0 && changes.viewport.contains(p) && changes.viewport.contains(under(p, shift))
        {
            let levels = [pair.first.tones[p].level, pair.second.tones.get(under(p, shift)).level];
            blank += 1;
            tinted += u32::from((2..32).contains(&levels[0].abs_diff(levels[1])));
        }
        if f32::from(energy) < BLANK_ENERGY || !pair.first.cells[p].is_corner() {
            return;
        }
        let ratio = f32::from(difference) / f32::from(energy);
        match (changes.at(p) == Change::Fixed, ratio < MATCH_RATIO) {
            (false, true) => {
                let step = (ratio * (STEPS as f32 / MATCH_RATIO)) as usize;
                // Sharp cells decide, since smooth ones of two pictures are often alike by chance.
                let sharpness = f32::from(pair.first.cells[p].information()).min(SHARP);
                histogram[step.min(STEPS - 1)] += sharpness * sharpness;
                exact += if difference == 0 { sharpness * sharpness } else { 0.0 };
            }
            (true, true) => periodic += 1,
            (true, false) if changes.viewport.contains(p) => {
                still.push(changes.residuals[p].energy);
                spread = spread.union(Rect::new(p, [1, 1]));
            }
            _ => {}
        }
    });
    let all: f32 = histogram.iter().sum();
    // In a short overlap of lossless frames, a bar can graze most of the cells.
    let mut left = if exact > 0.12 * all { 0.0 } else { all / 3.0 };
    let third = histogram.iter().position(|weight| {
        left -= weight;
        left <= 0.0
    });
    let is_wide = spread.len(X) * 2 > changes.viewport.len(X) && spread.len(Y) > 6;
    let rank = still.len() * 4 / 5;
    let backdrop = (is_wide && still.len() >= BACKDROP_CELLS.max(2 * periodic))
        .then(|| *still.select_nth_unstable(rank).1);
    Survey {
        is_tinted: tinted * 3 > blank,
        roughness: third.unwrap_or(0) as f32 * (MATCH_RATIO / STEPS as f32),
        backdrop: backdrop.filter(|&energy| energy <= BACKDROP_ENERGY).map_or(0.0, f32::from),
    }
}
