//! A frame's corners, each with a patch that describes its surroundings.
//!
//! A corner is where a 2x2 checkerboard of boxes fits best within a block. That moves with the
//! picture whatever the shift, and straight lines do not respond to it.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::strips::NEUTRAL;
use crate::cpu::search::{Candidates, Line, Patch, SIDE, SPARE_LINES};
use crate::geometry::{Grid, Point, Rect, X, Y};
use crate::link::CELL;
use crate::packed::Packed;

/// The side of a box whose mean is one sample: the checkerboard is one cell.
const BOX: i32 = CELL / 2;
/// The side of a block that has one corner at most.
pub(crate) const BLOCK: i32 = 2 * CELL;
/// Pixels between a patch's samples. The boxes overlap, so a corner may be found a pixel off.
const PITCH: i32 = BOX - 1;
/// Pixels that a patch reads before the centre of its corner, and from there on.
const BEFORE: i32 = (PITCH * (SIDE as i32 - 1) + BOX) / 2;
const AFTER: i32 = PITCH * (SIDE as i32 - 1) + BOX - BEFORE;
/// Pixel rows in one task.
const BAND: i32 = 6 * BLOCK;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Corner {
    pub(crate) centre: Point,
    /// The contrast of the checkerboard, in levels.
    pub(crate) strength: u8,
}

#[derive(Debug)]
pub(crate) struct Corners {
    /// Block by block, row by row.
    pub(crate) list: Vec<Corner>,
    /// The first line of every patch, then the second, and so on.
    pub(crate) lines: Vec<Line>,
}

impl Corners {
    pub(super) fn new(luma: &Packed, ink: &Grid<u16>) -> Self {
        let _span = tracing::info_span!("corners").entered();
        let centres = Rect { min: [BEFORE; 2], max: luma.size.map(|side| side - AFTER + 1) };
        let found: Vec<Vec<(Corner, Patch)>> = (0..luma.size[Y] / BAND + 1)
            .into_par_iter()
            .map(|band| {
                let band = centres.intersect(centres.with_range(Y, band * BAND..(band + 1) * BAND));
                dispatch!(Level::new(), _simd => find_in_band(luma, ink, band))
            })
            .collect();
        let all = || found.iter().flatten();
        let lines = (0..SIDE).flat_map(|line| all().map(move |(_, patch)| patch[line]));
        Self {
            list: all().map(|&(corner, _)| corner).collect(),
            lines: lines.chain([[0; SIDE]; SPARE_LINES]).collect(),
        }
    }

    pub(crate) fn candidates(&self) -> Candidates {
        let count = self.list.len() as u32;
        Candidates { start: 0, count, span: count * (SIDE as u32 - 1) }
    }

    pub(crate) fn patch(&self, index: usize) -> Patch {
        self.candidates().patch(&self.lines, index)
    }
}

/// The patch that a corner would have in a picture `scale` times smaller, if it is within this one.
pub(crate) fn scaled_patch(luma: &Packed, centre: Point, scale: f32) -> Option<Patch> {
    let scaled = |length: i32| (length as f32 * scale).round() as i32;
    let side = scaled(BOX).max(1);
    let start = |axis: usize, step: usize| centre[axis] + scaled(step as i32 * PITCH - BEFORE);
    let fits = |axis| start(axis, 0) >= 0 && start(axis, SIDE - 1) + side <= luma.size[axis];
    let mean = |x: i32, y: i32| {
        let row = |y| luma.row(y)[x as usize..][..side as usize].iter().map(|&v| i32::from(v));
        ((y..y + side).flat_map(row).sum::<i32>() / (side * side)) as u8
    };
    let line = |j| std::array::from_fn(|i| mean(start(X, i), start(Y, j)));
    (fits(X) && fits(Y)).then(|| centred(std::array::from_fn(line)))
}

/// The samples less their mean, so that the exposure's offset does not count.
#[inline(always)]
fn centred(mut patch: Patch) -> Patch {
    let samples = patch.as_flattened_mut();
    let mean = samples.iter().map(|&v| i16::from(v)).sum::<i16>() / (SIDE * SIDE) as i16;
    for sample in samples {
        *sample = (i16::from(*sample) - mean + i16::from(NEUTRAL)).clamp(0, 255) as u8;
    }
    patch
}

#[inline(always)]
fn mean(a: u8, b: u8) -> u8 {
    ((u16::from(a) + u16::from(b) + 1) >> 1) as u8
}

/// Each value is the mean of four that lie `step` apart in `from`.
#[inline(always)]
fn smooth(from: &[u8], step: usize, out: &mut [u8]) {
    let part = |index: usize| &from[index * step..][..out.len()];
    let (a, b, c, d) = (part(0), part(1), part(2), part(3));
    for (out, (((&a, &b), &c), &d)) in out.iter_mut().zip(a.iter().zip(b).zip(c).zip(d)) {
        *out = mean(mean(a, b), mean(c, d));
    }
}

#[inline(always)]
fn find_in_band(luma: &Packed, ink: &Grid<u16>, centres: Rect) -> Vec<(Corner, Patch)> {
    let mut found = Vec::new();
    if centres.is_empty() {
        return found;
    }
    let (width, top) = (luma.width(), centres.min[Y] - BEFORE);
    let rows = (centres.len(Y) - 1 + BEFORE + AFTER) as usize;
    let (mut runs, mut boxes) = (vec![0; rows * width], vec![0; (rows + 1 - BOX as usize) * width]);
    smooth(&luma.bytes[luma.position([0, top])..], 1, &mut runs);
    smooth(&runs, width, &mut boxes);
    let from = |x: i32, y: i32| &boxes[(y - top) as usize * width + x as usize..];

    let (left, columns, blocks) = (centres.min[X], centres.len(X) as usize, centres.squares(BLOCK));
    // A column's best strength above its row, counted from the block's end: ties go to the first.
    let mut best = vec![0u16; columns];
    for row in blocks.range(Y) {
        let (start, end) = (row * BLOCK, (row + 1) * BLOCK);
        best.fill(0);
        for y in start.max(centres.min[Y])..end.min(centres.max[Y]) {
            let falling = from(left - BOX, y - BOX).iter().zip(from(left, y));
            let rising = from(left, y - BOX).iter().zip(from(left - BOX, y));
            for (best, ((&a, &d), (&b, &c))) in best.iter_mut().zip(falling.zip(rising)) {
                let strength = u16::from(mean(a, d).abs_diff(mean(b, c)));
                *best = (*best).max(strength << 8 | (end - y) as u16);
            }
        }
        for column in blocks.range(X) {
            let block = Rect::new([column, row], [1, 1]).scaled(BLOCK);
            if block.squares(CELL).points().all(|cell| ink.get(cell) == 0) {
                continue;
            }
            let xs = block.intersect(centres).range(X);
            let Some(x) = xs.max_by_key(|&x| best[(x - left) as usize]) else { continue };
            let [strength, from_end] = best[(x - left) as usize].to_be_bytes();
            let y = end - i32::from(from_end);
            let mut patch = [[0; SIDE]; SIDE];
            for (j, line) in (0..).zip(&mut patch) {
                let row = from(x - BEFORE, y - BEFORE + j * PITCH);
                *line = std::array::from_fn(|i| row[i * PITCH as usize]);
            }
            // One level is the rounding of the means.
            if strength > 1 {
                found.push((Corner { centre: [x, y], strength }, centred(patch)));
            }
        }
    }
    found
}
