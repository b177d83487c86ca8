//! Compares two frames cell by cell.
//!
//! Each pixel is first averaged with its neighbours to the right and below. That takes most of the
//! residual out of noise, ringing and half a pixel of shift, and little out of a glyph that differs.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i16x16, i32x8, u8x32, u32x8, u64x4};
use rayon::prelude::*;

use super::simd::{LANES, load, mean, sad};
use crate::geometry::{Grid, Point, Rect, X, Y, add, sub};
use crate::link::CELL;
use crate::packed::Packed;

/// Cell rows in one task.
const TASK_ROWS: usize = 16;

/// The first and second moments of a cell's luma in two frames.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Moments {
    /// Of the first frame's pixels, and the second's.
    pub(crate) sums: [u16; 2],
    /// The variance times the square of the cell's area, which is an integer: of the first frame,
    /// the second, and their difference.
    pub(crate) scatters: [u32; 3],
}

/// A grid of cells laid on both frames.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Overlap {
    /// Where cell `[0, 0]` starts in each frame.
    pub(crate) origins: [Point; 2],
    /// The cells that lie within both, with the column after them.
    pub(crate) cells: Rect,
}

impl Overlap {
    pub(crate) fn new(sizes: [Point; 2], origins: [Point; 2]) -> Self {
        let [first, second] =
            [0, 1].map(|side| whole_cells(sub(sizes[side], [1, 0]), origins[side]));
        let cells = first.intersect(second);
        Self { origins, cells: if cells.is_empty() { Rect::default() } else { cells } }
    }

    /// The top-left pixel of a cell in each frame.
    pub(crate) fn corners(&self, cell: Point) -> [Point; 2] {
        self.origins.map(|origin| add(origin, cell.map(|v| v * CELL)))
    }
}

/// The cells within a frame of this size, when cell `[0, 0]` starts at `origin`.
pub(crate) fn whole_cells(size: Point, origin: Point) -> Rect {
    let min = origin.map(|v| -v.div_euclid(CELL));
    let max = [X, Y].map(|axis| (size[axis] - origin[axis]).div_euclid(CELL).max(min[axis]));
    Rect { min, max }
}

pub(crate) fn compare(frames: [&Packed; 2], overlap: &Overlap) -> Grid<Moments> {
    let _span = tracing::info_span!("compare").entered();
    let Rect { min, .. } = overlap.cells;
    let values = bytemuck::zeroed_vec(overlap.cells.area() as usize);
    let mut cells = Grid { rect: overlap.cells, values };
    let rows = cells.values.par_chunks_mut(overlap.cells.len(X).max(1) as usize);
    rows.enumerate().with_min_len(TASK_ROWS).for_each(|(row, out)| {
        let corners = overlap.corners([min[X], min[Y] + row as i32]);
        dispatch!(Level::new(), simd => cell_row(simd, frames, corners, out));
    });
    cells
}

/// The mean of each pixel and the next.
#[inline(always)]
fn pairs<S: Simd>(simd: S, row: &[u8], x: usize) -> u8x32<S> {
    let run = &row[x..][..=LANES];
    mean(load(simd, run, 0), load(simd, run, 1))
}

/// The even and the odd bytes, which leaves each cell in its own 64 bits.
#[inline(always)]
fn widen<S: Simd>(bytes: u8x32<S>) -> [i16x16<S>; 2] {
    let words: i16x16<S> = bytes.bitcast();
    [words & 0xff, (words >> 8) & 0xff]
}

#[inline(always)]
fn dot<S: Simd>(simd: S, a: [i16x16<S>; 2], b: [i16x16<S>; 2]) -> i32x8<S> {
    simd.pairwise_dot_product_i16x16(a[0], b[0]) + simd.pairwise_dot_product_i16x16(a[1], b[1])
}

/// The area times a cell's sum of products, less the product of its sums, in each even lane.
#[inline(always)]
fn scatter<S: Simd>(products: i32x8<S>, a: u32x8<S>, b: u32x8<S>) -> u32x8<S> {
    let halves: u64x4<S> = products.bitcast();
    let total: u32x8<S> = (halves + (halves >> 32)).bitcast();
    (total << (CELL * CELL).ilog2()) - a * b
}

#[inline(always)]
fn cell_row<S: Simd>(simd: S, frames: [&Packed; 2], corners: [Point; 2], out: &mut [Moments]) {
    let [first, second] = frames;
    // The overlap's last row has none below it, and stands in for that.
    let last = ((first.size[Y] - corners[0][Y]).min(second.size[Y] - corners[1][Y]) - 1) as usize;
    let rows: [[&[u8]; 2]; CELL as usize + 1] = std::array::from_fn(|y| {
        [0, 1].map(|side| {
            let frame = frames[side];
            &frame.bytes[frame.position(corners[side]) + y.min(last) * frame.width()..]
        })
    });
    let zero = u8x32::splat(simd, 0);
    for (x, out) in (0..).step_by(LANES).zip(out.chunks_mut(LANES / CELL as usize)) {
        let [mut sum_a, mut sum_b] = [u64x4::splat(simd, 0); 2];
        let [mut aa, mut bb, mut ab] = [i32x8::splat(simd, 0); 3];
        let mut above = [pairs(simd, rows[0][0], x), pairs(simd, rows[0][1], x)];
        for [first, second] in &rows[1..] {
            let below = [pairs(simd, first, x), pairs(simd, second, x)];
            let (a, b) = (mean(above[0], below[0]), mean(above[1], below[1]));
            above = below;
            sum_a += sad(simd, a, zero);
            sum_b += sad(simd, b, zero);
            let (a, b) = (widen(a), widen(b));
            aa += dot(simd, a, a);
            bb += dot(simd, b, b);
            ab += dot(simd, a, b);
        }
        let (a, b): (u32x8<S>, u32x8<S>) = (sum_a.bitcast(), sum_b.bitcast());
        let (aa, bb, ab) = (scatter(aa, a, a), scatter(bb, b, b), scatter(ab, a, b));
        let (sums, difference) = ((a | b << 16).to_array(), (aa + bb - ab - ab).to_array());
        let (aa, bb) = (aa.to_array(), bb.to_array());
        for (lane, out) in [0, 2, 4, 6].into_iter().zip(out) {
            let sums = [sums[lane] as u16, (sums[lane] >> 16) as u16];
            *out = Moments { sums, scatters: [aa[lane], bb[lane], difference[lane]] };
        }
    }
}
