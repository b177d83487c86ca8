//! Bilinear sampling where no edge wraps, so that a pixel's four texels lie side by side in two rows.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, u32x16};

use super::texture::Texture;
use crate::lanes::{Block, LANES, Rgba, counting, rgba, store};
use crate::tile::{Pixels, TILE};

/// The texels along a side of a tile that is only moved.
const WINDOW: usize = TILE + 1;

impl Texture<'_> {
    /// Stores a mean of decoded texels that was weighted by [`Self::gain`]. A caller's bytes may exceed their alpha.
    #[inline(always)]
    fn store_mean<S: Simd>(&self, [r, g, b, a]: Rgba<S>, out: &mut Block) {
        let (r, g, b) = (r.min(a), g.min(a), b.min(a));
        store(if self.packing.blue_first { [b, g, r, a] } else { [r, g, b, a] }, out);
    }

    fn gain(&self) -> f32 {
        self.sampler.opacity / 255.0
    }

    /// For an image that is only moved, with the first pixel's centre at `origin`. All pixels have the same weights,
    /// and each column of texels serves two of them.
    #[inline(always)]
    pub(super) fn interpolate_moved<S: Simd>(
        &self,
        simd: S,
        origin: [f32; 2],
        columns: Range<usize>,
        out: &mut Pixels,
    ) {
        let [width, height] = self.sampler.size.map(|side| side as isize);
        let (x, y) = (origin[0] - 0.5, origin[1] - 0.5);
        let (across, down) = (x - x.floor(), y - y.floor());
        let left = (x.floor() as isize).clamp(-(WINDOW as isize), width);
        let top = (y.floor() as isize).clamp(-(WINDOW as isize), height);

        let mut window = [[0; WINDOW]; WINDOW];
        for y in 0..WINDOW {
            let first = (top + y as isize).clamp(0, height - 1) * width;
            let row = &self.texels[first as usize..][..width as usize];
            match row.get(left as usize..).and_then(|rest| rest.first_chunk::<WINDOW>()) {
                Some(texels) => {
                    for (column, &texel) in window.iter_mut().zip(texels) {
                        column[y] = u32::from_le_bytes(texel);
                    }
                }
                None => {
                    for x in columns.start..columns.end + 1 {
                        let texel = row[(left + x as isize).clamp(0, width - 1) as usize];
                        window[x][y] = u32::from_le_bytes(texel);
                    }
                }
            }
        }

        let weights = [(1.0 - down) * self.gain(), down * self.gain()];
        let mut before = self.mix_rows(simd, &window[columns.start], weights);
        for x in columns {
            let after = self.mix_rows(simd, &window[x + 1], weights);
            let mean = rgba!(|i| (after[i] - before[i]).mul_add(across, before[i]));
            self.store_mean(mean, &mut out.0[x]);
            before = after;
        }
    }

    /// Mixes each texel of a column with the one below it.
    #[inline(always)]
    fn mix_rows<S: Simd>(&self, simd: S, column: &[u32; WINDOW], weights: [f32; 2]) -> Rgba<S> {
        let upper = self.decode(u32x16::from_slice(simd, &column[..LANES]));
        let lower = self.decode(u32x16::from_slice(simd, &column[1..]));
        rgba!(|i| upper[i].mul_add(weights[0], lower[i] * weights[1]))
    }

    /// Under any transform, for sides from 2 to [`crate::MAX_SIDE`], where every index is exact. Two neighbours are
    /// fetched in one load.
    #[inline(always)]
    pub(super) fn interpolate<S: Simd>(
        &self,
        simd: S,
        frame: [f32; 6],
        columns: Range<usize>,
        out: &mut Pixels,
    ) {
        let [width, height] = self.sampler.size;
        let first_x = counting(simd).mul_add(frame[2], frame[4] - 0.5);
        let first_y = counting(simd).mul_add(frame[3], frame[5] - 0.5);
        let (lower, gain) = (&self.texels[width as usize..], self.gain());
        let upper = &self.texels[..lower.len()];
        for column in columns {
            let (x, across) = cell(first_x + column as f32 * frame[0], width);
            let (y, down) = cell(first_y + column as f32 * frame[1], height);
            let indices = (y * width as i32 + x).to_array();
            let upper = self.mix_pairs(simd, upper, &indices, across);
            let lower = self.mix_pairs(simd, lower, &indices, across);
            let mean = rgba!(|i| (lower[i] - upper[i]).mul_add(down, upper[i]) * gain);
            self.store_mean(mean, &mut out.0[column]);
        }
    }

    /// Mixes the texel at each index with the next.
    #[inline(always)]
    fn mix_pairs<S: Simd>(
        &self,
        simd: S,
        texels: &[[u8; 4]],
        indices: &[i32; LANES],
        share: f32x16<S>,
    ) -> Rgba<S> {
        let mut pairs = [0_u64; LANES];
        for (pair, &index) in pairs.iter_mut().zip(indices) {
            let index = index as u32 as usize;
            *pair = bytemuck::pod_read_unaligned(texels[index..index + 2].as_flattened());
        }
        let [first, second]: [[u32; LANES]; 2] = bytemuck::cast(pairs);
        let (left, right) =
            u32x16::load_array(simd, first).deinterleave(u32x16::load_array(simd, second));
        let (left, right) = (self.decode(left), self.decode(right));
        rgba!(|i| (right[i] - left[i]).mul_add(share, left[i]))
    }
}

/// The first of the two texels around each position, and the second's weight. Beyond an edge, its texel has it all.
#[inline(always)]
fn cell<S: Simd>(position: f32x16<S>, size: u32) -> (i32x16<S>, f32x16<S>) {
    let position = position.max_precise(0.0).min(size as f32 - 1.0);
    let first = position.floor().min(size as f32 - 2.0);
    (first.to_int(), position - first)
}
