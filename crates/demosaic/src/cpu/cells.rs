//! A tile sorted by position in the pattern's cell, for the methods that treat positions differently.
//!
//! A row holds the first pixel of every cell, then the second, and so on. A vector's lanes are then
//! the same site of consecutive cells: none is masked off, and a neighbour is one plain load.

use fearless_simd::prelude::*;

use super::tile::{Rgb, Tile, aligned};

/// Pixels in a row, margins included: whole vectors of cells for either layout and any vector width.
pub(super) const ROW: usize = 192;
/// How far a [`Window`] sees.
const REACH: usize = 3;
/// Floats before each row of planes, which the leftmost cells read. One cache line.
const GUARD: usize = 16;
/// Keeps the level, which every threshold is a multiple of, above zero on a black frame.
pub(super) const LEVEL_FLOOR: f32 = 1e-9;
/// The plane that holds the samples.
pub(super) const MOSAIC: usize = 0;

/// Repeats a block for each value. The compiler does not unroll these loops by itself, and only
/// constant offsets make a load one instruction.
macro_rules! unroll {
    ([$($value:expr),*], |$name:pat_param| $body:block) => {
        $({
            let $name = $value;
            $body
        })*
    };
}

/// Repeats a block for each offset of the 3×3 window.
macro_rules! for_neighbours {
    (|$offset:pat_param| $body:block) => {
        $crate::cpu::cells::unroll!(
            [[-1, -1], [0, -1], [1, -1], [-1, 0], [0, 0], [1, 0], [-1, 1], [0, 1], [1, 1]],
            |$offset| $body
        )
    };
}

pub(super) use {for_neighbours, unroll};

pub(super) type Lanes<S> = <S as Simd>::f32s;

/// `PLANES` planes of a tile and its margin, in cells of `CELL` pixels a side.
pub(super) struct Cells<'a, S, const CELL: usize, const PLANES: usize> {
    simd: S,
    data: &'a mut [f32],
    margin: usize,
    width: usize,
    height: usize,
}

/// The planes around one site of consecutive cells.
#[derive(Clone, Copy)]
pub(super) struct Window<'a, S> {
    pub(super) simd: S,
    /// The site's column and row in its cell.
    pub(super) site: [usize; 2],
    /// The row of cells, counted from the top of the margin.
    pub(super) cell_row: usize,
    data: &'a [f32],
    pitch: usize,
    columns: [usize; 2 * REACH + 1],
}

impl<'a, S: Simd, const CELL: usize, const PLANES: usize> Cells<'a, S, CELL, PLANES> {
    const PITCH: usize = GUARD + PLANES * ROW;
    const PER_ROW: usize = ROW / CELL;

    /// Sorts a tile's samples into the plane [`MOSAIC`]. `margin` is its halo, in whole cells.
    #[inline(always)]
    pub(super) fn load(simd: S, tile: &Tile<'_>, margin: usize, scratch: &'a mut Vec<f32>) -> Self {
        let (width, rows) = (tile.width + 2 * margin, tile.height + 2 * margin);
        // The last window ends a little way into one more row.
        let data = aligned(scratch, (rows + 1) * Self::PITCH);
        for y in 0..rows {
            let sorted = &mut data[y * Self::PITCH + GUARD..][..ROW];
            let (cells, _) = tile.samples[y * tile.stride..][..width].as_chunks::<CELL>();
            for i in 0..cells.len().min(Self::PER_ROW) {
                for site in 0..CELL {
                    sorted[site * Self::PER_ROW + i] = cells[i][site];
                }
            }
        }
        Self { simd, data, margin, width: tile.width, height: tile.height }
    }

    /// Writes what `stage` gives to `N` planes from `first`, up to `rows` rows outside the tile.
    ///
    /// Whole rows are computed, so each pass leaves more columns of the margin meaningless.
    #[inline(always)]
    pub(super) fn pass<const N: usize>(
        &mut self,
        first: usize,
        rows: usize,
        stage: impl Fn(Window<'_, S>) -> [Lanes<S>; N],
    ) {
        let lanes = Lanes::<S>::LEN;
        let cells = (self.width + 2 * self.margin) / CELL;
        for y in self.margin - rows..self.margin + self.height + rows {
            for x in 0..CELL {
                let mut columns = [0; 2 * REACH + 1];
                for (dx, column) in columns.iter_mut().enumerate() {
                    let shifted = x + dx + REACH * (CELL - 1);
                    // The `min` never binds. It lets the compiler drop the loads' bounds checks.
                    *column = (shifted % CELL * Self::PER_ROW + shifted / CELL + GUARD - REACH)
                        .min(ROW + GUARD);
                }
                for cell in (0..cells).step_by(lanes) {
                    let start = (y - REACH) * Self::PITCH + cell;
                    let data = &mut self.data[start..][..(2 * REACH + 1) * Self::PITCH + lanes];
                    let values = stage(Window {
                        simd: self.simd,
                        site: [x, y % CELL],
                        cell_row: y / CELL,
                        data,
                        pitch: Self::PITCH,
                        columns,
                    });
                    for (plane, value) in values.into_iter().enumerate() {
                        let at = REACH * Self::PITCH + (first + plane) * ROW + columns[REACH];
                        value.store_slice(&mut data[at..at + lanes]);
                    }
                }
            }
        }
    }

    /// Puts three planes from `first` back in picture order.
    #[inline(always)]
    pub(super) fn store(&self, first: usize, out: &mut Rgb<'_>) {
        let skip = self.margin / CELL;
        for y in 0..self.height {
            for (plane, picture) in (first..).zip(&mut out.planes) {
                let start = (y + self.margin) * Self::PITCH + GUARD + plane * ROW + skip;
                let sorted = &self.data[start..][..ROW];
                let (cells, _) = picture[y * out.stride..][..self.width].as_chunks_mut::<CELL>();
                for i in 0..cells.len().min(Self::PER_ROW) {
                    for site in 0..CELL {
                        cells[i][site] = sorted[site * Self::PER_ROW + i];
                    }
                }
            }
        }
    }
}

impl<S: Simd> Window<'_, S> {
    #[inline(always)]
    pub(super) fn at(&self, plane: usize, [dx, dy]: [i32; 2]) -> Lanes<S> {
        let (column, row) = ((dx + REACH as i32) as usize, (dy + REACH as i32) as usize);
        let start = row * self.pitch + plane * ROW + self.columns[column];
        Lanes::<S>::from_slice(self.simd, &self.data[start..start + Lanes::<S>::LEN])
    }

    /// The plane `first` and the two after it.
    #[inline(always)]
    pub(super) fn at3(&self, first: usize, offset: [i32; 2]) -> [Lanes<S>; 3] {
        [self.at(first, offset), self.at(first + 1, offset), self.at(first + 2, offset)]
    }

    #[inline(always)]
    pub(super) fn here(&self, plane: usize) -> Lanes<S> {
        self.at(plane, [0, 0])
    }

    #[inline(always)]
    pub(super) fn splat(&self, value: f32) -> Lanes<S> {
        Lanes::<S>::splat(self.simd, value)
    }

    /// The mean magnitude of the 3×3 samples. Thresholds scale with it, so exposure does not matter.
    #[inline(always)]
    pub(super) fn level(&self) -> Lanes<S> {
        let mut sum = self.splat(0.0);
        for_neighbours!(|offset| {
            sum += self.at(MOSAIC, offset).abs();
        });
        sum.mul_add(1.0 / 9.0, LEVEL_FLOOR)
    }
}
