//! Reads a step's pixels from memory, or else works them out on the spot.
//!
//! Most steps are never stored. A run passes through a whole chain of them while it is in the first cache.

use fearless_simd::prelude::*;
use fearless_simd::{Level, Simd, dispatch, f32x16};

use super::inputs::Inputs;
use super::stored::Stored;
use super::{
    blend, color_matrix, color_space, composite, convolve, displace, lighting, morphology,
    resample, tile, transfer, turbulence,
};
use crate::graph::{Lattice, Op, Step};
use crate::lanes::{Block, LANES, counting, load, rgba, store};

/// One step, among all those of its surface.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    pub(super) level: Level,
    pub(super) steps: &'a [Step],
    pub(super) stored: &'a [Option<Stored<'a>>],
    pub(super) lattices: &'a [Option<Box<Lattice>>],
    pub(super) step: usize,
}

impl Reader<'_> {
    /// Works out a run of the step. Each block holds one of its pixels, and other lanes get any bits.
    pub(super) fn evaluate(&self, at: [i64; 2], out: &mut [Block]) {
        let (level, step) = (self.level, &self.steps[self.step]);
        macro_rules! run {
            ($module:ident, $($parameter:expr),+) => {
                dispatch!(level, simd => $module::run(simd, $($parameter,)+ self, at, out))
            };
        }
        match &step.op {
            Op::Blend(mix) => blend::run(level, *mix, self, at, out),
            Op::ColorMatrix(matrix) => run!(color_matrix, matrix, step.black),
            Op::ColorSpace { to_linear } => run!(color_space, *to_linear),
            Op::Composite(how) => run!(composite, how),
            Op::Convolve(kernel) => run!(convolve, kernel),
            Op::Displace { scale, channels } => run!(displace, *scale, *channels),
            Op::Lighting(lit) => run!(lighting, lit),
            Op::Morphology { dilate } => run!(morphology, *dilate),
            Op::Resample(pass) => run!(resample, pass, step.black),
            Op::Tile { cell, extend } => tile::run(*cell, *extend, self, at, out),
            Op::Transfer(curves) => run!(transfer, curves),
            Op::Turbulence(noise) => {
                let Some(lattice) = &self.lattices[self.step] else { return };
                dispatch!(level, simd => turbulence::run(simd, noise, lattice, at, out));
            }
            Op::Draw(_) => unreachable!("a drawing is always stored"),
        }
    }
}

impl Inputs for Reader<'_> {
    fn read(&self, input: usize, [x, y]: [i64; 2], out: &mut [Block]) {
        let view = &self.steps[self.step].inputs[input];
        let lanes = (out.len() * LANES) as i64;
        let [start, end] = [view.extent.start[0], view.extent.end[0]]
            .map(|edge| (edge - x).clamp(0, lanes) as usize);
        if start >= end || !view.extent.holds(1, y) {
            return bytemuck::fill_zeroes(out);
        }
        let (first, last) = (start / LANES, end.div_ceil(LANES));
        bytemuck::fill_zeroes(&mut out[..first]);
        bytemuck::fill_zeroes(&mut out[last..]);
        let at = [x + (first * LANES) as i64 - view.shift[0], y - view.shift[1]];
        let out = &mut out[first..last];
        match &self.stored[view.step] {
            Some(stored) => dispatch!(self.level, simd => stored.load(simd, at, out)),
            None => Self { step: view.step, ..*self }.evaluate(at, out),
        }
        let kept = [start - first * LANES, end - first * LANES];
        if kept != [0, out.len() * LANES] {
            dispatch!(self.level, simd => clear_ends(simd, kept, out));
        }
    }

    #[inline]
    fn planes(&self, [x, y]: [i64; 2], blocks: usize) -> Option<[&[f32]; 4]> {
        let Step { extent, inputs: [view, _], .. } = &self.steps[self.step];
        let (start, end) = (x.max(extent.start[0]), extent.end[0].min(x + (blocks * LANES) as i64));
        let held =
            view.extent.holds(1, y) && view.extent.holds(0, start) && view.extent.holds(0, end - 1);
        self.stored[view.step]
            .as_ref()
            .filter(|_| held)?
            .planes([x - view.shift[0], y - view.shift[1]])
    }

    #[inline]
    fn pixel(&self, [x, y]: [i64; 2]) -> [f32; 4] {
        let view = &self.steps[self.step].inputs[0];
        match &self.stored[view.step] {
            Some(stored) if view.extent.holds(0, x) && view.extent.holds(1, y) => {
                stored.pixel([x - view.shift[0], y - view.shift[1]])
            }
            _ => [0.0; 4],
        }
    }
}

/// Clears the lanes of the first and the last block that lie outside `start..end`.
#[inline(always)]
fn clear_ends<S: Simd>(simd: S, [start, end]: [usize; 2], out: &mut [Block]) {
    for block in [0, out.len() - 1] {
        let lanes = counting(simd) + (block * LANES) as f32;
        let (kept, color) =
            (lanes.simd_ge(start as f32) & lanes.simd_lt(end as f32), load(simd, &out[block]));
        store(rgba!(|i| kept.select(color[i], f32x16::splat(simd, 0.0))), &mut out[block]);
    }
}
