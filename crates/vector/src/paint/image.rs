//! The colours of images and surfaces.
//!
//! A tile's vectors are columns, and an image lies in rows. Unless it is turned, rows of it are loaded whole and
//! transposed, and no texel is fetched on its own. Most bilinear sampling takes the shorter ways of `bilinear.rs`.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16, u32x16};

use super::texture::Texture;
use crate::MAX_SIDE;
use crate::graph::sampler::{Edge, Kernel, Sampler};
use crate::lanes::{
    Block, LANES, Rgba, clamped, counting, load, load_packed, rgba, store, transposed,
};
use crate::tile::{Pixels, TILE};

/// The most columns of texels that a tile filters row by row: those of a reduction by two, and the kernel's margins.
const MAX_COLUMNS: usize = 3 * LANES;

/// The texels that 16 pixels read along one axis.
struct Taps<S: Simd> {
    count: usize,
    /// Within the image.
    indices: [u32x16<S>; 4],
    weights: [f32x16<S>; 4],
}

impl Texture<'_> {
    /// Returns false, with nothing written, if the tile lies beyond an edge where nothing is painted.
    pub(super) fn shade(
        &self,
        level: Level,
        frame: [f32; 6],
        columns: Range<usize>,
        out: &mut Pixels,
    ) -> bool {
        let Sampler { size, edges, kernels, .. } = *self.sampler;
        // The least and the greatest position of the tile's pixels in the image.
        let ranges = [0, 1].map(|axis| {
            let spans = [frame[axis], frame[2 + axis]].map(|step| step * (TILE - 1) as f32);
            let low = frame[4 + axis] + spans[0].min(0.0) + spans[1].min(0.0);
            let high = frame[4 + axis] + spans[0].max(0.0) + spans[1].max(0.0);
            (low, high)
        });
        let misses = |axis: usize| {
            let (low, high) = ranges[axis];
            edges[axis] == Edge::Clear && (high < -0.5 || low > size[axis] as f32 + 0.5)
        };
        if misses(0) || misses(1) {
            return false;
        }
        let inside = |axis: usize| {
            frame[4 + axis] >= 0.0
                && frame[4 + axis] + (TILE - 1) as f32 <= size[axis] as f32 - 0.25
        };
        let moved = frame[..4] == [1.0, 0.0, 0.0, 1.0];
        if kernels == [Kernel::Nearest; 2] && moved && inside(0) && inside(1) {
            let first = frame[5] as usize * size[0] as usize + frame[4] as usize;
            return dispatch!(level, simd => self.copy(simd, first, out));
        }
        let pads = |axis: usize| {
            let ((low, high), size) = (ranges[axis], size[axis]);
            (2..=MAX_SIDE).contains(&size)
                && (edges[axis] == Edge::Pad || (low >= 0.5 && high <= size as f32 - 0.5))
        };
        if kernels == [Kernel::Tent(1.0); 2] && pads(0) && pads(1) {
            if moved {
                dispatch!(level, simd => self.interpolate_moved(simd, [frame[4], frame[5]], columns, out));
            } else {
                dispatch!(level, simd => self.interpolate(simd, frame, columns, out));
            }
            return true;
        }
        let upright = frame[1] == 0.0 && frame[2] == 0.0;
        if !(upright
            && dispatch!(level, simd => self.filter_rows(simd, frame, columns.clone(), out)))
        {
            dispatch!(level, simd => self.gather(simd, frame, columns, out));
        }
        true
    }

    /// Stores a weighted sum of decoded texels. The cubic overshoots at edges, and a caller's bytes may be anything.
    #[inline(always)]
    fn finish<S: Simd>(&self, sum: Rgba<S>, out: &mut Block) {
        let [r, g, b, a] = clamped(rgba!(|i| sum[i] * (1.0 / 255.0)));
        let color = if self.packing.blue_first { [b, g, r, a] } else { [r, g, b, a] };
        store(rgba!(|i| color[i] * self.sampler.opacity), out);
    }

    /// Each pixel is a texel, from `first` on. Returns false if all are transparent.
    #[inline(always)]
    fn copy<S: Simd>(&self, simd: S, first: usize, out: &mut Pixels) -> bool {
        let (mut rows, mut any) = ([u32x16::splat(simd, 0); TILE], u32x16::splat(simd, 0));
        for (y, row) in rows.iter_mut().enumerate() {
            *row = self.row(simd, first + y * self.sampler.size[0] as usize);
            any |= *row;
        }
        if any.simd_eq(0).all_true() {
            return false;
        }
        for (column, out) in transposed(rows).into_iter().zip(&mut out.0) {
            self.finish(self.decode(column), out);
        }
        true
    }

    /// The 16 texels from `first` on, or as many as there are.
    #[inline(always)]
    fn row<S: Simd>(&self, simd: S, first: usize) -> u32x16<S> {
        let rest = self.texels.get(first..).unwrap_or_default();
        if let Some(texels) = rest.first_chunk() {
            return load_packed(simd, texels);
        }
        let mut texels = [[0; 4]; LANES];
        texels[..rest.len()].copy_from_slice(rest);
        load_packed(simd, &texels)
    }

    /// Filters along y, transposes, and filters along x. Returns false if the tile's texels lie too far apart.
    #[inline(always)]
    fn filter_rows<S: Simd>(
        &self,
        simd: S,
        frame: [f32; 6],
        columns: Range<usize>,
        out: &mut Pixels,
    ) -> bool {
        let wanted = counting(simd).max(columns.start as f32).min(columns.end as f32 - 1.0);
        let across = self.taps(simd, 0, wanted * frame[0] + frame[4]);
        let (mut low, mut high) = (across.indices[0], across.indices[0]);
        for &indices in &across.indices[1..across.count] {
            (low, high) = (low.min(indices), high.max(indices));
        }
        let (first, last) = (low.reduce_min() as usize, high.reduce_max() as usize);
        if last - first >= MAX_COLUMNS {
            return false;
        }
        let down = self.taps(simd, 1, counting(simd) * frame[3] + frame[5]);
        let zero = f32x16::splat(simd, 0.0);
        let mut filtered = [[[0.0; LANES]; 4]; MAX_COLUMNS];
        for (left, filtered) in (first..=last).step_by(LANES).zip(filtered.chunks_exact_mut(LANES))
        {
            let mut channels = [[zero; TILE]; 4];
            for y in 0..TILE {
                let mut sum = [zero; 4];
                for (rows, weights) in down.indices.iter().zip(&down.weights).take(down.count) {
                    let texels = self.decode(
                        self.row(simd, rows[y] as usize * self.sampler.size[0] as usize + left),
                    );
                    sum = rgba!(|i| texels[i].mul_add(weights[y], sum[i]));
                }
                channels.iter_mut().zip(sum).for_each(|(rows, sum)| rows[y] = sum);
            }
            for (channel, rows) in channels.into_iter().enumerate() {
                for (column, filtered) in transposed(rows).into_iter().zip(&mut *filtered) {
                    column.store_array(&mut filtered[channel]);
                }
            }
        }
        for x in columns {
            let mut sum = [zero; 4];
            for (indices, weights) in across.indices.iter().zip(&across.weights).take(across.count)
            {
                let column = load(simd, &filtered[indices[x] as usize - first]);
                sum = rgba!(|i| column[i].mul_add(weights[x], sum[i]));
            }
            self.finish(sum, &mut out.0[x]);
        }
        true
    }

    /// Fetches each pixel's texels, under any transform.
    #[inline(always)]
    fn gather<S: Simd>(&self, simd: S, frame: [f32; 6], columns: Range<usize>, out: &mut Pixels) {
        let (first_x, first_y) =
            (counting(simd) * frame[2] + frame[4], counting(simd) * frame[3] + frame[5]);
        for column in columns {
            let across = self.taps(simd, 0, first_x + column as f32 * frame[0]);
            let down = self.taps(simd, 1, first_y + column as f32 * frame[1]);
            let mut sum = [f32x16::splat(simd, 0.0); 4];
            for (&y, &row_weight) in down.indices.iter().zip(&down.weights).take(down.count) {
                for (&x, &weight) in across.indices.iter().zip(&across.weights).take(across.count) {
                    let mut packed = (y * self.sampler.size[0] + x).to_array();
                    for slot in &mut packed {
                        *slot = u32::from_le_bytes(
                            self.texels[(*slot as usize).min(self.texels.len() - 1)],
                        );
                    }
                    let (texels, weight) =
                        (self.decode(u32x16::load_array(simd, packed)), weight * row_weight);
                    sum = rgba!(|i| texels[i].mul_add(weight, sum[i]));
                }
            }
            self.finish(sum, &mut out.0[column]);
        }
    }

    #[inline(always)]
    fn taps<S: Simd>(&self, simd: S, axis: usize, position: f32x16<S>) -> Taps<S> {
        let (kernel, size) = (self.sampler.kernels[axis], self.sampler.size[axis] as f32);
        let centered = position - if kernel == Kernel::Nearest { 0.0 } else { 0.5 };
        let cell = centered.floor();
        let (f, zero) = (centered - cell, f32x16::splat(simd, 0.0));
        let (count, first, mut weights) = match kernel {
            Kernel::Nearest => (1, cell, [zero + 1.0; 4]),
            Kernel::Tent(1.0) => (2, cell, [1.0 - f, f, f, f]),
            Kernel::Tent(reach) => {
                let heights = rgba!(|tap| (reach - (f + (1.0 - tap as f32)).abs()).max(0.0));
                let scale = 1.0 / (heights[0] + heights[1] + heights[2] + heights[3]);
                (4, cell - 1.0, rgba!(|tap| heights[tap] * scale))
            }
            Kernel::Cubic => {
                let weights = [
                    (((-7.0 * f + 15.0) * f - 9.0) * f + 1.0) * (1.0 / 18.0),
                    ((21.0 * f - 36.0) * f * f + 16.0) * (1.0 / 18.0),
                    (((-21.0 * f + 27.0) * f + 9.0) * f + 1.0) * (1.0 / 18.0),
                    (7.0 * f - 6.0) * f * f * (1.0 / 18.0),
                ];
                (4, cell - 1.0, weights)
            }
        };
        let mut indices = [u32x16::splat(simd, 0); 4];
        for (tap, (slot, weight)) in indices.iter_mut().zip(&mut weights).enumerate().take(count) {
            let index = first + tap as f32;
            let wrapped = match self.sampler.edges[axis] {
                Edge::Pad => index,
                Edge::Repeat => index - ((index + 0.5) * size.recip()).floor() * size,
                Edge::Reflect => {
                    let twice = index - ((index + 0.5) * (0.5 / size)).floor() * (2.0 * size);
                    twice.min(2.0 * size - 1.0 - twice)
                }
                Edge::Clear => {
                    *weight = (index.simd_ge(0.0) & index.simd_lt(size)).select(*weight, zero);
                    index
                }
            };
            *slot = wrapped.max_precise(0.0).min(size - 1.0).to_int();
        }
        Taps { count, indices, weights }
    }
}
