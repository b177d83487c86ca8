//! Compares two frames over their whole overlap, cell by cell.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x32, u64x4};
use rayon::prelude::*;

use super::simd::{LANES, lanes, load, sad};
use crate::geometry::{Grid, Rect, Shift, X, Y, sub};
use crate::matching::features::{CELL, FLAT};
use crate::packed::Packed;

/// Cell rows in one task.
const TASK_ROWS: usize = 32;

/// Sums over the part of one of the first frame's cells that the second frame covers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Residual {
    /// Absolute differences between the frames.
    pub(crate) difference: u16,
    /// Edge strengths of both frames, which is the most that `difference` can be.
    pub(crate) energy: u16,
}

pub(crate) fn verify(first: &Packed, second: &Packed, shift: Shift) -> Grid<Residual> {
    let _span = tracing::info_span!("verify").entered();
    let overlap = Rect::of_size(first.size).intersect(Rect::new(shift, second.size));
    let mut cells = Grid::new(overlap.squares(CELL));
    let (columns, top) = (cells.rect.len(X).max(1) as usize, cells.rect.min[Y]);
    let rows = cells.values.par_chunks_mut(columns).enumerate().with_min_len(TASK_ROWS);
    rows.for_each(|(row, out)| {
        let y = (top + row as i32) * CELL;
        let band = overlap.intersect(overlap.with_range(Y, y..y + CELL));
        dispatch!(Level::new(), simd => cell_row(simd, first, second, shift, band, out));
    });
    cells
}

#[inline(always)]
fn cell_row<S: Simd>(
    simd: S,
    first: &Packed,
    second: &Packed,
    shift: Shift,
    band: Rect,
    out: &mut [Residual],
) {
    let mut x = band.min[X] / CELL * CELL;
    for out in out.chunks_mut(LANES / CELL as usize) {
        let inside = lanes(simd, band.min[X] - x, band.max[X] - x);
        let flat = u8x32::splat(simd, FLAT) & inside;
        let (mut difference, mut energy) = (u64x4::splat(simd, 0), u64x4::splat(simd, 0));
        for y in band.range(Y) {
            let a = load(simd, &first.bytes, first.position([x, y])) & inside;
            let b = load(simd, &second.bytes, second.position(sub([x, y], shift))) & inside;
            difference += sad(simd, a, b);
            energy += sad(simd, a, flat) + sad(simd, b, flat);
        }
        for (out, sums) in out.iter_mut().zip((difference | energy << 16).to_array()) {
            *out = Residual { difference: sums as u16, energy: (sums >> 16) as u16 };
        }
        x += LANES as i32;
    }
}
