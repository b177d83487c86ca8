//! Weighs the cells of an overlap for and against one shift.
//!
//! A cell *supports* a shift if it matches there and is not fixed content. It *conflicts* if it
//! differs and no fixed content explains that. Weights are in cells of ordinary text. A conflict
//! costs support by how hard it is to explain: a video costs little, and differences scattered
//! through matching content, the mark of similar rows at the wrong place, cost most.

use super::Pair;
use super::changes::{BLANK_ENERGY, Change, FULL_ENERGY, profile};
use super::features::CELL;
use crate::cpu::verify::Residual;
use crate::geometry::{Grid, Point, Rect, Shift, X, Y, main_axis, sub};

/// A cell can match only below this ratio of difference to energy. Unrelated text has 0.7.
const MATCH_RATIO: f32 = 0.36;
/// The support that an overlap without conflicts needs: a word or two.
const LEAST_SUPPORT: f32 = 9.0;
/// What an overlap with conflicts needs on top, since any phrase can come twice.
const SUPPORT_TO_OVERRULE: f32 = 25.0;

/// How a kind of conflict counts.
struct Cost {
    /// The support that it takes to overrule one cell.
    support: f32,
    /// Its weight when rival shifts are compared.
    doubt: f32,
}

/// A video, an animation or a picture that has loaded meanwhile.
const PICTURE: Cost = Cost { support: 0.2, doubt: 0.1 };
/// Lines at an end of the overlap: a header that swaps or is translucent, or a toast.
const END_BAND: Cost = Cost { support: 2.0, doubt: 1.0 };
/// One of a few separate spots: the pointer, a highlight, a counter.
const SPOT: Cost = Cost { support: 3.0, doubt: 1.0 };
const SPOTS: usize = 3;
const SCATTERED: Cost = Cost { support: 12.0, doubt: 1.0 };
/// Content that differs under something fixed inside the viewport, such as a floating button.
const COVERED: Cost = Cost { support: 0.1, doubt: 0.3 };

#[derive(Clone, Debug)]
pub(crate) struct Evidence {
    pub(crate) shift: Shift,
    pub(crate) support: f32,
    /// The support that this overlap needs to be believed.
    pub(crate) needed: f32,
    /// The conflicts, weighed for a comparison with rivals.
    pub(crate) doubt: f32,
    /// The median ratio of difference to energy in matching cells: 0 for lossless frames.
    pub(crate) roughness: f32,
    /// Each cell's support, on the first frame's grid.
    pub(crate) supporting: Grid<f32>,
}

impl Evidence {
    /// `excused` tells the cells that are not to count as conflicts.
    pub(crate) fn weigh(
        pair: &Pair<'_>,
        shift: Shift,
        residuals: &Grid<Residual>,
        excused: &dyn Fn(Point, f32) -> bool,
    ) -> Self {
        let Pair { first, second, changes } = pair;
        let noise = first.noise + second.noise;
        let roughness = roughness(pair, residuals);
        let matching = (2.0 * roughness + 0.04).min(MATCH_RATIO);
        let differing = (2.5 * roughness + 0.08).min(0.5);
        let slack = noise + 24.0 + (600.0 * roughness).min(60.0);

        let (mut supporting, mut conflicts) =
            (Grid::new(residuals.rect), Grid::new(residuals.rect));
        let (mut support, mut conflict, mut covered) = (0.0, 0.0, 0.0);
        // The second frame's cell under the middle of one of the first's, and all that it touches.
        let middle = sub([CELL / 2; 2], shift).map(|v| v.div_euclid(CELL));
        let touched = Rect::new(sub([0, 0], shift), [CELL; 2]).squares(CELL);
        residuals.iter().for_each(|(p, residual)| {
            let (difference, energy) = (f32::from(residual.difference), f32::from(residual.energy));
            if energy - noise < BLANK_ENERGY || first.cells[p].hidden {
                return;
            }
            let q = crate::geometry::add(p, middle);
            if difference <= matching * energy {
                if changes.at(p) != Change::Fixed && first.cells[p].is_corner() {
                    supporting[p] = ((energy - noise) / FULL_ENERGY).min(1.0);
                    support += supporting[p];
                }
                return;
            }
            let tolerated = differing * energy + slack;
            let weight = (4.0 * (difference - tolerated) / FULL_ENERGY).min(1.0);
            if weight <= 0.0 || !changes.viewport.contains(p) || !changes.viewport.contains(q) {
                return;
            }
            let under = || touched.moved(p).points();
            if under().any(|q| second.cells.get(q).hidden) || excused(p, tolerated) {
                return;
            }
            let is_fixed = |cell| changes.weights.get(cell) < 0.0;
            let here = changes.at(p) == Change::Fixed;
            if here || changes.at(q) == Change::Fixed || under().any(is_fixed) {
                let other = if here { second.cells.get(q) } else { first.cells[p] };
                covered += if other.is_corner() { weight } else { 0.0 };
            } else {
                conflicts[p] = weight;
                conflict += weight;
            }
        });

        let mut evidence =
            Self { shift, support, needed: LEAST_SUPPORT, doubt: 0.0, roughness, supporting };
        evidence.charge(&COVERED, covered);
        if support < LEAST_SUPPORT || conflict * PICTURE.support > support {
            evidence.charge(&SCATTERED, conflict);
        } else if conflict > 0.0 {
            evidence.charge_conflicts(pair, &conflicts);
        }
        evidence
    }

    fn charge(&mut self, cost: &Cost, weight: f32) {
        self.needed += cost.support * weight;
        self.doubt += cost.doubt * weight;
    }

    fn charge_conflicts(&mut self, pair: &Pair<'_>, conflicts: &Grid<f32>) {
        let axis = main_axis(self.shift);
        let [leading, trailing] = self.end_bands(pair, conflicts);
        let (mut spots, mut unexplained) = (Vec::new(), 0.0);
        for part in conflicts.components(1, |weight| weight > 0.0) {
            let weight: f32 = part.iter().map(|&p| conflicts[p]).sum();
            let bounds = Rect::around(part.iter().copied());
            if self.is_scrollbar(pair, &part, bounds) {
                continue;
            }
            if self.is_picture(pair, &part, bounds) {
                self.charge(&PICTURE, weight);
                continue;
            }
            unexplained += weight;
            let in_band = |p: &&Point| p[axis] < leading || p[axis] >= trailing;
            let banded: f32 = part.iter().filter(in_band).map(|&p| conflicts[p]).sum();
            self.charge(&END_BAND, banded);
            spots.push(weight - banded);
        }
        spots.sort_by(|a, b| b.total_cmp(a));
        for (rank, weight) in spots.into_iter().enumerate() {
            self.charge(if rank < SPOTS { &SPOT } else { &SCATTERED }, weight);
        }
        self.needed += SUPPORT_TO_OVERRULE * (unexplained / 2.0).min(1.0);
    }

    /// The lines before the first and after the last that mostly agree, as far as a bar reaches.
    fn end_bands(&self, pair: &Pair<'_>, conflicts: &Grid<f32>) -> [i32; 2] {
        let axis = main_axis(self.shift);
        let view = pair.changes.viewport;
        let shared = view
            .intersect(view.scaled(CELL).moved(self.shift).squares(CELL))
            .intersect(conflicts.rect);
        let (against, support) =
            (profile(conflicts, shared, axis), profile(&self.supporting, shared, axis));
        let agrees = |&line: &usize| support[line] >= 1.0 + 4.0 * against[line];
        let reach = (pair.first.cells.rect.len(axis) / 6) as usize;
        let lines = 0..support.len();
        let leading = lines.clone().take(reach).take_while(|line| !agrees(line)).count();
        let trailing = lines.rev().take(reach).take_while(|line| !agrees(line)).count();
        [shared.min[axis] + leading as i32, shared.max[axis] - trailing as i32]
    }

    /// A thin bar along the scrolling axis, at a side of the viewport.
    fn is_scrollbar(&self, pair: &Pair<'_>, part: &[Point], bounds: Rect) -> bool {
        const MOST_CELLS: i32 = 5;
        let (axis, view) = (main_axis(self.shift), pair.changes.viewport);
        let across = 1 - axis;
        let at_side = bounds.min[across] >= view.max[across] - MOST_CELLS
            || bounds.max[across] <= view.min[across] + MOST_CELLS;
        let is_straight = |&&p: &&Point| {
            let q = sub(p.map(|v| v * CELL + CELL / 2), self.shift).map(|v| v.div_euclid(CELL));
            !pair.first.cells[p].is_corner() && !pair.second.cells.get(q).is_corner()
        };
        at_side
            && self.shift[across] == 0
            && 2 * part.iter().filter(is_straight).count() >= part.len()
    }

    /// A solid block with tone everywhere. Text has flat paper between its strokes.
    fn is_picture(&self, pair: &Pair<'_>, part: &[Point], bounds: Rect) -> bool {
        const MOST_FLAT: f32 = 0.42;
        // Between rough frames, a large mismatch is more likely a distortion.
        const MOST_ROUGH: f32 = 0.15;
        let pixels = bounds.scaled(CELL);
        let inner = pixels.grown(-CELL / 2);
        self.roughness < MOST_ROUGH
            && bounds.len(X).min(bounds.len(Y)) >= 2
            && part.len() >= 16
            && 2 * part.len() as i64 >= bounds.area()
            && pair
                .first
                .flat_share(inner)
                .min(pair.second.flat_share(inner.moved(sub([0, 0], self.shift))))
                < MOST_FLAT
    }

    pub(crate) fn fits(&self) -> bool {
        self.support >= self.needed
    }

    /// Ranks shifts that fit, on a logarithmic scale. Any conflict outweighs a larger overlap.
    pub(crate) fn score(&self) -> f32 {
        let tolerated = 2.0 + self.support * (0.002 + 0.05 * self.roughness);
        self.support.ln() - 1.5 * (1.0 + self.doubt / tolerated).ln() - 6.0 * self.roughness
    }
}

fn roughness(pair: &Pair<'_>, residuals: &Grid<Residual>) -> f32 {
    const STEPS: usize = 72;
    let mut histogram = [0.0; STEPS];
    residuals.iter().for_each(|(p, Residual { difference, energy })| {
        let (difference, energy) = (f32::from(difference), f32::from(energy));
        if difference < MATCH_RATIO * energy
            && pair.first.cells[p].is_corner()
            && pair.changes.at(p) != Change::Fixed
        {
            let step = (difference / energy * (STEPS as f32 / MATCH_RATIO)) as usize;
            histogram[step.min(STEPS - 1)] += energy.min(FULL_ENERGY);
        }
    });
    let mut left = histogram.iter().sum::<f32>() / 2.0;
    let median = histogram.iter().position(|weight| {
        left -= weight;
        left <= 0.0
    });
    median.unwrap_or(0) as f32 * (MATCH_RATIO / STEPS as f32)
}
