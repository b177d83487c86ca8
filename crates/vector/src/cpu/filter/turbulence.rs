//! `feTurbulence`.
//!
//! Along a row, each corner's part in the noise is a straight line in x. Those lines are worked out once for each cell.

use fearless_simd::prelude::*;
use fearless_simd::{Simd, f32x8, f32x16, i32x16};

use crate::graph::{LATTICE, Lattice, Turbulence};
use crate::lanes::{
    Block, LANES, counting, load, premultiplied, rgba, saturate, store, transposed,
};

#[inline(always)]
pub(super) fn run<S: Simd>(
    simd: S,
    noise: &Turbulence,
    lattice: &Lattice,
    at: [i64; 2],
    out: &mut [Block],
) {
    bytemuck::fill_zeroes(out);
    let [across, down] = noise.place(at);
    for octave in 0..noise.octaves {
        let factor = (1 << octave) as f32;
        let y = down[0] * factor;
        let row = Row {
            lattice,
            wrap: [across[1], across[2]].map(|cells| (cells * factor) as i32),
            cells: [0, 1].map(|next| {
                stitched(y as i32 + next, [down[1], down[2]].map(|cells| (cells * factor) as i32))
            }),
            y: y.fract(),
        };
        let (mut known, mut lines) = (-1, f32x16::splat(simd, 0.0));
        for (index, block) in out.iter_mut().enumerate() {
            let pixel = counting(simd) + (index * LANES) as f32;
            let x = pixel.mul_add(noise.frequency[0] as f32, across[0]) * factor;
            let cells = x.to_int::<i32x16<S>>().to_array();
            let mut each = [lines; LANES];
            for (each, cell) in each.iter_mut().zip(cells) {
                if cell != known {
                    (known, lines) =
                        (cell, row.line(simd, cell).combine(row.line(simd, cell.wrapping_add(1))));
                }
                *each = lines;
            }
            let (parts, x) = (transposed(each), x - x.floor());
            let (blend, sum) = (x * x * x.mul_add(-2.0, 3.0), load(simd, block));
            let next = rgba!(|i| {
                let left = parts[i].mul_add(x, parts[4 + i]);
                let value =
                    (parts[8 + i].mul_add(x - 1.0, parts[12 + i]) - left).mul_add(blend, left);
                if noise.fractal { value } else { value.abs() }.mul_add(factor.recip(), sum[i])
            });
            store(next, block);
        }
    }
    let (scale, offset) = if noise.fractal { (0.5, 0.5) } else { (1.0, 0.0) };
    for block in out {
        let sum = load(simd, block);
        store(premultiplied(rgba!(|i| saturate(sum[i].mul_add(scale, offset)))), block);
    }
}

/// A cell's index in the lattice. From `end` on, a stitched tile starts over.
#[inline(always)]
fn stitched(cell: i32, [end, period]: [i32; 2]) -> usize {
    (if cell >= end { cell.wrapping_sub(period) } else { cell }) as usize % LATTICE
}

struct Row<'a> {
    lattice: &'a Lattice,
    wrap: [i32; 2],
    /// The lattice's rows above and below, and the distance from the upper.
    cells: [usize; 2],
    y: f32,
}

impl Row<'_> {
    /// The slopes of the four channels at a column of the lattice, and then their values there.
    #[inline(always)]
    fn line<S: Simd>(&self, simd: S, column: i32) -> f32x8<S> {
        let Lattice { order, gradients } = self.lattice;
        let start = usize::from(order[stitched(column, self.wrap)]);
        let upper = f32x8::load_array(
            simd,
            gradients[usize::from(order[(start + self.cells[0]) % LATTICE])],
        );
        let lower = f32x8::load_array(
            simd,
            gradients[usize::from(order[(start + self.cells[1]) % LATTICE])],
        );
        let (y, blend) = (self.y, self.y * self.y * (3.0 - 2.0 * self.y));
        let (a, b, c) = (1.0 - blend, (1.0 - blend) * y, blend * (y - 1.0));
        let for_upper = f32x8::load_array(simd, [a, a, a, a, b, b, b, b]);
        upper.mul_add(
            for_upper,
            lower * f32x8::load_array(simd, [blend, blend, blend, blend, c, c, c, c]),
        )
    }
}
