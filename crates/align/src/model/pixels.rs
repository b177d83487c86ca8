//! Reads a region of conflicts pixel by pixel.
//!
//! To its moments, a cell at the rim of a video or under a pointer looks like one with another glyph.
//! The shape of the difference tells them apart.

use std::array::from_fn;

use super::cells::neighbours;
use super::explain::Compared;
use super::scene::Scene;
use crate::geometry::{Point, Rect, X, Y, add};
use crate::link::CELL;
use crate::tuning::{FAINT, FEW, GRAIN, LEVEL, SLACK};

const SIDE: usize = CELL as usize;

/// Both frames' pixels under a shift, in the second frame's coordinates.
#[derive(Clone, Copy)]
pub(super) struct Pixels<'a> {
    pub(super) scene: &'a Scene<'a>,
    pub(super) compared: Compared<'a>,
}

/// Of the box around the pixels that differ clearly. One glyph in place of another keeps to the rows
/// and the colours of its line.
#[derive(Default)]
pub(super) struct Outline {
    /// How alike the frames' contrast is, row by row.
    pub(super) rows_alike: f32,
    /// How far their darkest and brightest levels differ.
    pub(super) other_tones: f32,
    pub(super) log_size: [f32; 2],
    /// The share of the box that differs.
    pub(super) filled: f32,
    /// Where the box meets a line of print, the share of its rows that lie outside the line.
    pub(super) between_lines: f32,
    /// The longest edge that falls to the right at 45 degrees, over the box's height. An arrow has
    /// one, and few letters do.
    pub(super) slant: f32,
}

/// Means over a region's cells. Something opaque makes every pixel differ, up to a straight rim, and
/// other print leaves paper between its strokes.
#[derive(Default)]
pub(super) struct Texture {
    /// The share of the pixels that differ by more than noise.
    pub(super) covered: f32,
    /// The length of the sharp edges in the difference, beyond that of one rim.
    pub(super) strokes: f32,
    /// The same of the border of the differing pixels, where both frames have print.
    pub(super) ragged_print: f32,
}

impl<'a> Pixels<'a> {
    fn runs(self, start: Point, len: i32) -> [&'a [u8]; 2] {
        [0, 1].map(|side| {
            let luma = &self.scene.frames[side].luma;
            let start = add(start, self.compared.corner(side, [0, 0]));
            &luma.bytes[luma.position(start)..][..len as usize]
        })
    }

    /// Each frame's darkest and brightest level in one row of an area.
    fn ranges(self, area: Rect, y: i32) -> [(u8, u8); 2] {
        self.runs([area.min[X], y], area.len(X))
            .map(|run| run.iter().fold((u8::MAX, u8::MIN), |range, &v| widen(range, (v, v))))
    }

    pub(super) fn outline(self, cells: Rect) -> Outline {
        let (area, mut bounds, mut count) = (cells.scaled(CELL), Rect::default(), 0);
        for y in area.range(Y) {
            let [a, b] = self.runs([area.min[X], y], area.len(X));
            let differs = || a.iter().zip(b).map(|(a, &b)| f32::from(a.abs_diff(b)) > LEVEL);
            if let Some((left, right)) = differs().position(|d| d).zip(differs().rposition(|d| d)) {
                let run = Rect::new([area.min[X] + left as i32, y], [(right - left + 1) as i32, 1]);
                bounds = bounds.union(run);
                count += differs().filter(|&d| d).count();
            }
        }
        if count == 0 {
            return Outline::default();
        }
        let (mut lesser, mut greater, mut extremes) = (0.0, 1.0, [(u8::MAX, u8::MIN); 2]);
        for ranges in bounds.range(Y).map(|y| self.ranges(bounds, y)) {
            let [a, b] = ranges.map(|(low, high)| f32::from(high - low));
            (lesser, greater) = (lesser + a.min(b), greater + a.max(b));
            extremes = [0, 1].map(|side| widen(extremes[side], ranges[side]));
        }
        let [(low_a, high_a), (low_b, high_b)] = extremes;
        let tones = f32::from(low_a.abs_diff(low_b)) + f32::from(high_a.abs_diff(high_b));
        Outline {
            rows_alike: lesser / greater,
            other_tones: (tones / LEVEL).ln_1p(),
            log_size: bounds.size().map(|side| (side as f32).ln()),
            filled: count as f32 / bounds.area() as f32,
            between_lines: self.between_lines(bounds),
            slant: f32::from(self.longest_slant(bounds)) / bounds.len(Y) as f32,
        }
    }

    /// In rows. The edge is one that the other frame lacks.
    fn longest_slant(self, bounds: Rect) -> u16 {
        // For each frame and each sign of an edge, its length up to each pixel of the row above.
        let (mut lengths, mut longest) = (vec![[0u16; 4]; bounds.len(X) as usize + 1], 0);
        for y in bounds.range(Y) {
            let runs = self.runs([bounds.min[X], y], bounds.len(X) + 2);
            for x in (0..bounds.len(X) as usize).rev() {
                let [a, b] = runs.map(|run| f32::from(run[x + 2]) - f32::from(run[x]));
                let edges = [a, -a, b, -b];
                let is_own = |i: usize| edges[i] > LEVEL && a != b;
                lengths[x + 1] = from_fn(|i| if is_own(i) { lengths[x][i] + 1 } else { 0 });
                longest = lengths[x + 1].into_iter().fold(longest, u16::max);
            }
        }
        longest
    }

    fn between_lines(self, bounds: Rect) -> f32 {
        // A word or two on each side.
        let around =
            bounds.grown(4 * bounds.len(Y)).intersect(self.compared.shifted.rect.scaled(CELL));
        let has_print = |&y: &i32| {
            self.ranges(around, y).iter().all(|(low, high)| f32::from(high - low) > LEVEL)
        };
        match bounds.range(Y).filter(has_print).count() {
            0 => 0.0,
            printed => 1.0 - printed as f32 / bounds.len(Y) as f32,
        }
    }

    pub(super) fn texture(self, cells: &[Point], noise: f32) -> Texture {
        let sample = cells.iter().step_by(cells.len().div_ceil(FEW));
        let (mut texture, weight) = (Texture::default(), 1.0 / sample.len() as f32);
        for &cell in sample {
            let moments = &self.compared.shifted[cell];
            let limit = (SLACK * noise * (moments.detail() + GRAIN).sqrt()).sqrt() as i16;
            let differences: [[i16; SIDE]; SIDE] = from_fn(|y| {
                let [a, b] = self.runs([cell[X] * CELL, cell[Y] * CELL + y as i32], CELL);
                from_fn(|x| i16::from(a[x]) - i16::from(b[x]))
            });
            let differs = |difference: i16| difference.abs() > limit;
            let covered = differences.as_flattened().iter().filter(|&&d| differs(d)).count();
            let strokes = excess(&differences, |a, b| (a - b).abs() > i16::from(FAINT) + limit);
            let ragged = excess(&differences, |a, b| differs(a) != differs(b));
            texture.covered += weight * covered as f32 / (SIDE * SIDE) as f32;
            texture.strokes += weight * strokes;
            texture.ragged_print += weight * ragged * moments.sharpness();
        }
        texture
    }
}

fn widen((low, high): (u8, u8), (a, b): (u8, u8)) -> (u8, u8) {
    (low.min(a), high.max(b))
}

/// The length of the edges between a cell's neighbouring values, in sides of a cell, less one side.
fn excess(rows: &[[i16; SIDE]; SIDE], is_edge: impl Fn(i16, i16) -> bool) -> f32 {
    let edges = neighbours(rows).filter(|&(a, b)| is_edge(a, b)).count();
    edges.saturating_sub(SIDE) as f32 / SIDE as f32
}
