//! Groups neighbouring conflicts, and describes each group.
//!
//! Nothing here decides what a group is. The fitted score learns from these numbers that a video, a
//! pointer or a bar that hid says little against a shift, and that other print says much.

use rayon::prelude::*;

use super::cells::sharpness;
use super::explain::{Compared, Explanation, Fit, Rest, rows};
use super::pixels::Pixels;
use super::scene::Scene;
use crate::geometry::{Grid, Point, Rect, X, Y, add, main_axis};
use crate::link::CELL;
use crate::tuning::{FLAT, LEVEL, POINTER_CELLS, REGION_BLOCK};

pub(crate) const REGION_INPUTS: usize = 37;
/// Blocks in one task. The sums of floats keep their order whatever the threads.
const TASK_BLOCKS: usize = 512;
/// Regions of up to this many cells are also read for their outline.
const SMALL: i64 = (POINTER_CELLS[X] * POINTER_CELLS[Y]) as i64;

/// What regions are described against.
pub(super) struct Context {
    /// The cells between the outermost matches.
    pub(super) span: Rect,
    /// The cells that lie between the bars in both frames.
    pub(super) shared: Rect,
    pub(super) support: f32,
    pub(super) matches: f32,
}

/// Sums over a region's conflicts.
#[derive(Default)]
struct Sums {
    cells: Vec<Point>,
    /// Of the weaker frame, and of the stronger.
    sharpness: [f32; 2],
    deviations: [f32; 2],
    /// The second frame's deviation less the first's.
    gain: f32,
    residual: f32,
    detail: f32,
    step: f32,
    step_size: f32,
    /// Cells beside the matches, and before or after them.
    outside: [f32; 2],
    /// The sharpness of the cells that lie beside detail which agrees, as a glyph does in its line.
    misprints: f32,
    near_pinned: f32,
    on_blank: f32,
    likeness_at_rest: f32,
    /// Matching cells in the region's blocks.
    matches: f32,
}

pub(super) fn describe(
    scene: &Scene<'_>,
    compared: Compared<'_>,
    explanation: &Explanation,
    context: &Context,
) -> Vec<[f32; REGION_INPUTS]> {
    let fits = &explanation.fits;
    let mut blocks = Grid::<bool>::new(fits.rect.squares(REGION_BLOCK));
    for (cell, _) in rows(fits).filter(|(_, fit)| **fit == Fit::Conflict) {
        blocks[cell.map(|v| v.div_euclid(REGION_BLOCK))] = true;
    }
    let sum = |blocks: &[Point]| {
        let mut sums = Sums::default();
        blocks.iter().for_each(|&block| sums.add_block(compared, explanation, context, block));
        sums
    };
    let describe = |blocks: Vec<Point>| {
        let parts: Vec<Sums> = blocks.par_chunks(TASK_BLOCKS).map(sum).collect();
        let sums = parts.into_iter().reduce(Sums::merge).unwrap_or_default();
        sums.inputs(scene, compared, explanation, context)
    };
    blocks.components(1, |conflict| conflict).into_iter().map(describe).collect()
}

impl Sums {
    fn merge(mut self, other: Self) -> Self {
        let both = |a: [f32; 2], b: [f32; 2]| [a[0] + b[0], a[1] + b[1]];
        self.cells.extend(other.cells);
        Self {
            cells: self.cells,
            sharpness: both(self.sharpness, other.sharpness),
            deviations: both(self.deviations, other.deviations),
            gain: self.gain + other.gain,
            residual: self.residual + other.residual,
            detail: self.detail + other.detail,
            step: self.step + other.step,
            step_size: self.step_size + other.step_size,
            outside: both(self.outside, other.outside),
            misprints: self.misprints + other.misprints,
            near_pinned: self.near_pinned + other.near_pinned,
            on_blank: self.on_blank + other.on_blank,
            likeness_at_rest: self.likeness_at_rest + other.likeness_at_rest,
            matches: self.matches + other.matches,
        }
    }

    fn add_block(
        &mut self,
        compared: Compared<'_>,
        Explanation { fits, rests, shift, .. }: &Explanation,
        context: &Context,
        block: Point,
    ) {
        let (cells, along) = (Rect::new(block, [1, 1]).scaled(REGION_BLOCK), main_axis(*shift));
        let is_pinned =
            |at| fits.get(at) == Fit::Excused && rests.iter().any(|r| r.get(at) == Rest::Pinned);
        let near_pinned = f32::from(cells.grown(1).points().any(is_pinned));
        for at in cells.points() {
            self.matches += f32::from(fits.get(at) == Fit::Match);
            if fits.get(at) != Fit::Conflict {
                continue;
            }
            let cell = &compared.shifted[at];
            let [a, b] = [0, 1].map(|side| cell.variance(side));
            self.cells.push(at);
            for (rank, variance) in [a.min(b), a.max(b)].into_iter().enumerate() {
                self.sharpness[rank] += sharpness(variance);
                self.deviations[rank] += variance.sqrt();
            }
            self.gain += b.sqrt() - a.sqrt();
            self.residual += cell.residual();
            self.detail += cell.detail();
            self.step += cell.step();
            self.step_size += cell.step().abs();
            for (outside, axis) in self.outside.iter_mut().zip([1 - along, along]) {
                *outside += f32::from(!context.span.range(axis).contains(&at[axis]));
            }
            let is_print = |by: i32| {
                let beside = add(at, [by, 0]);
                matches!(fits.get(beside), Fit::Match | Fit::Agrees)
                    && compared.shifted[beside].is_alike()
            };
            if near_pinned == 0.0 && (is_print(-1) || is_print(1)) {
                self.misprints += cell.sharpness();
            }
            self.near_pinned += near_pinned;
            self.on_blank += f32::from(rests.iter().any(|rests| rests.get(at) == Rest::Blank));
            let likeness = |side: usize| {
                let cell = compared.unshifted[side].get(at);
                (cell.detail() - cell.residual()).max(0.0) / (cell.detail() + 2.0 * FLAT)
            };
            self.likeness_at_rest += likeness(0).max(likeness(1));
        }
    }

    fn inputs(
        &self,
        scene: &Scene<'_>,
        compared: Compared<'_>,
        explanation: &Explanation,
        context: &Context,
    ) -> [f32; REGION_INPUTS] {
        let (bounds, count) = (Rect::around(self.cells.iter().copied()), self.cells.len() as f32);
        let along = main_axis(compared.shift);
        let is_small = bounds.area() <= SMALL;
        let pixels = Pixels { scene, compared };
        let outline = if is_small { pixels.outline(bounds) } else { Default::default() };
        let texture = pixels.texture(&self.cells, explanation.noise);
        let inner = context.shared.grown(-1);
        let at_end = bounds.min[along] < inner.min[along] || bounds.max[along] > inner.max[along];
        [
            count.ln(),
            self.sharpness[0] / count,
            self.sharpness[1] / count,
            self.deviations[0] / (self.deviations[1] + 1.0),
            self.gain.abs() / (self.deviations[1] + 1.0),
            (100.0 * self.residual / (self.detail + 1.0)).ln_1p(),
            (self.step_size / count / LEVEL).ln_1p(),
            (self.step.abs() / count / LEVEL).ln_1p(),
            count / bounds.area() as f32,
            self.outside[0] / count,
            self.outside[1] / count,
            self.near_pinned / count,
            self.on_blank / count,
            self.likeness_at_rest / count,
            (bounds.len(1 - along) as f32).ln(),
            (bounds.len(along) as f32).ln(),
            (bounds.len(along) * CELL) as f32 / scene.sizes()[1][along] as f32,
            f32::from((bounds.min[X] + 2 * REGION_BLOCK) * CELL >= scene.right),
            f32::from(at_end),
            self.matches / (self.matches + count),
            explanation.noise.ln_1p(),
            context.support.ln_1p(),
            context.matches.ln_1p(),
            f32::from(is_small),
            outline.rows_alike,
            outline.other_tones,
            outline.log_size[X],
            outline.log_size[Y],
            outline.filled,
            self.sharpness[0].ln_1p(),
            self.misprints.ln_1p(),
            outline.between_lines,
            texture.covered,
            texture.strokes,
            (texture.strokes * count).ln_1p(),
            (texture.ragged_print * count).ln_1p(),
            outline.slant,
        ]
    }
}
