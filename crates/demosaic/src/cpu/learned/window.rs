//! Describes the samples around a cell by numbers that depend on neither exposure nor flat colour.
//! Half of the X-Trans cells are the others with red and blue swapped, and are treated as such.

use fearless_simd::prelude::*;
use twinpass_shaders::demosaic::learned::{FLAT, MARGIN, PEDESTAL, REMOVED_VARIANCE, TINY};

use super::product::{BLOCK, Lanes};
use crate::cfa::Layout;
use crate::cpu::tile::Tile;
use crate::noise::Variance;

/// A tile's cells and those around it, as one long row, so that no block is cut short.
#[derive(Clone, Copy)]
pub(super) struct Grid {
    pub(super) layout: Layout,
    /// The side of a cell.
    pub(super) cell: usize,
    /// The cells from one row to the next.
    pub(super) pitch: usize,
    pub(super) rows: usize,
    /// The floats from one plane to the next.
    pub(super) plane: usize,
}

/// The signed square roots of a tile's samples.
pub(super) struct Roots<'a> {
    grid: Grid,
    /// A plane of roots for each site of a cell, one that is 1 for cells with red and blue swapped,
    /// and a plane of samples for each site.
    planes: &'a [f32],
    /// For each colour: the index in a window, and the offset in `planes`, of its samples.
    taps: [Vec<(usize, usize)>; 3],
    noise: Variance,
}

/// What the head needs to know of a block's windows, besides the network's inputs.
#[derive(Default)]
#[repr(align(64))]
pub(super) struct Windows {
    /// What the inputs were divided by.
    pub(super) scale: Lanes,
    /// For each colour: the mean root, the least, the standard deviation of its noise, and what to
    /// add to its square to undo the pedestal and the effect of denoising on the mean.
    pub(super) mean: [Lanes; 3],
    pub(super) darkest: [Lanes; 3],
    pub(super) sigma: [Lanes; 3],
    pub(super) offset: [Lanes; 3],
}

impl<'a> Roots<'a> {
    #[inline(always)]
    pub(super) fn new<const CELL: usize>(
        grid: Grid,
        tile: &Tile<'_>,
        planes: &'a mut [f32],
    ) -> Self {
        let Grid { layout, pitch, plane, .. } = grid;
        let pedestals = tile.noise.read.map(|variance| PEDESTAL * variance.sqrt());
        let (sites, rest) = planes.split_at_mut(CELL * CELL * plane);
        let (swaps, samples) = rest.split_at_mut(plane);
        for (y, row) in swaps.chunks_exact_mut(pitch).enumerate() {
            for (x, swap) in row.iter_mut().enumerate() {
                // The halo is as many cells across as down, so it leaves the chequerboard as it is.
                *swap = ((x + y) & 1 & CELL) as f32;
            }
        }
        let by_site = sites.chunks_exact_mut(plane).zip(samples.chunks_exact_mut(plane));
        for (site, (roots, samples)) in by_site.enumerate() {
            let (x, y) = (site % CELL, site / CELL);
            for (row, samples) in samples.chunks_exact_mut(pitch).take(grid.rows).enumerate() {
                let cells =
                    tile.samples[(row * CELL + y) * tile.stride + x..].as_chunks::<CELL>().0;
                samples.iter_mut().zip(cells).for_each(|(sample, cell)| *sample = cell[0]);
            }
            let colour = layout.colour(x, y);
            let (plain, swapped) = (pedestals[colour], pedestals[2 - colour]);
            for ((root, &swap), sample) in roots.iter_mut().zip(&*swaps).zip(&*samples) {
                let raised = sample + if swap > 0.0 { swapped } else { plain };
                *root = raised.abs().sqrt().copysign(raised);
            }
        }
        let side = CELL + 2 * MARGIN;
        let mut taps = [const { Vec::new() }; 3];
        for index in 0..side * side {
            let [x, y] = [index % side, index / side].map(|n| n + CELL - MARGIN);
            let offset = (y % CELL * CELL + x % CELL) * plane + y / CELL * pitch + x / CELL;
            taps[layout.colour(x + CELL, y + CELL)].push((index, offset));
        }
        Self { grid, planes, taps, noise: tile.noise }
    }

    /// The roots at `site` of the block of cells whose windows start in cell `first`.
    #[inline(always)]
    pub(super) fn at_site(&self, first: usize, site: usize) -> &[f32] {
        &self.planes[site * self.grid.plane + first + self.grid.pitch + 1..][..BLOCK]
    }

    /// Likewise, 1 for each cell with red and blue swapped.
    #[inline(always)]
    pub(super) fn swaps(&self, first: usize) -> &[f32] {
        self.at_site(first, self.grid.cell.pow(2))
    }

    /// Likewise, the samples themselves.
    #[inline(always)]
    pub(super) fn samples(&self, first: usize, site: usize) -> &[f32] {
        self.at_site(first, self.grid.cell.pow(2) + 1 + site)
    }

    /// Makes the network's inputs for the block of cells whose windows start in cell `first`.
    pub(super) fn describe<S: Simd>(
        &self,
        simd: S,
        first: usize,
        inputs: &mut [Lanes],
        windows: &mut Windows,
    ) {
        simd.vectorize(
            #[inline(always)]
            || {
                for lane in (0..BLOCK).step_by(S::f32s::LEN) {
                    self.describe_vector(simd, first, lane, inputs, windows);
                }
            },
        );
    }

    #[inline(always)]
    fn describe_vector<S: Simd>(
        &self,
        simd: S,
        first: usize,
        lane: usize,
        inputs: &mut [Lanes],
        windows: &mut Windows,
    ) {
        let lanes = lane..lane + S::f32s::LEN;
        let planes = &self.planes[first + lane..];
        let zero = S::f32s::splat(simd, 0.0);
        let area = (self.grid.cell + 2 * MARGIN).pow(2);
        let (details, extras) = inputs.split_at_mut(area);
        let (mut mean, mut activity) = ([zero; 3], zero);
        for ((mean, taps), darkest) in mean.iter_mut().zip(&self.taps).zip(&mut windows.darkest) {
            let (mut sum, mut deviation, mut least) = (zero, zero, zero + f32::MAX);
            for &(index, offset) in taps {
                let root = S::f32s::from_slice(simd, &planes[offset..offset + S::f32s::LEN]);
                root.store_slice(&mut details[index][lanes.clone()]);
                sum += root;
                least = least.min(root);
            }
            least.store_slice(&mut darkest[lanes.clone()]);
            *mean = sum * (1.0 / taps.len() as f32);
            for &(index, _) in taps {
                let slot = &mut details[index][lanes.clone()];
                let detail = S::f32s::from_slice(simd, slot) - *mean;
                detail.store_slice(slot);
                deviation += detail.abs();
            }
            activity += deviation * (1.0 / area as f32);
        }

        let mut noise = zero;
        if !self.noise.is_zero() {
            let swapped = S::f32s::from_slice(simd, &self.swaps(first)[lanes.clone()]).simd_gt(0.0);
            let Variance { shot, read } = self.noise;
            let (mut variances, mut pedestals, mut sigma) = ([zero; 3], [zero; 3], zero);
            for c in 0..3 {
                let bright = swapped.select(zero + shot[2 - c], zero + shot[c]) * 0.25;
                pedestals[c] =
                    swapped.select(zero + read[2 - c].sqrt(), zero + read[c].sqrt()) * PEDESTAL;
                let dark = pedestals[c] * (0.25 / (PEDESTAL * PEDESTAL));
                let darkness =
                    pedestals[c] / (mean[c] * mean[c]).max(pedestals[c]).max(TINY * TINY);
                variances[c] = bright * (zero + 1.0 - darkness) + dark * darkness;
                let deviation = variances[c].sqrt();
                deviation.store_slice(&mut windows.sigma[c][lanes.clone()]);
                sigma += deviation * (1.0 / 3.0);
            }
            let seen = (activity * 1.5 / (sigma + TINY)).min(1.0);
            for c in 0..3 {
                let offset = variances[c] * seen * REMOVED_VARIANCE - pedestals[c];
                offset.store_slice(&mut windows.offset[c][lanes.clone()]);
            }
            noise = sigma * 3.0 / (sigma + activity + TINY);
        }

        let [red, green, blue] = [mean[0].abs(), mean[1].abs(), mean[2].abs()];
        let total = red + green + blue + activity + TINY;
        let scale = total * FLAT + activity;
        let inverse_scale = (zero + 1.0) / scale;
        for detail in details {
            let slot = &mut detail[lanes.clone()];
            (S::f32s::from_slice(simd, slot) * inverse_scale).store_slice(slot);
        }
        let share = activity * inverse_scale;
        let per_total = share / total;
        let values = [
            share,
            (red - green) * 3.0 * per_total,
            (blue - green) * 3.0 * per_total,
            activity * 8.0 * per_total,
            noise * share,
        ];
        for (extra, value) in extras.iter_mut().zip(values) {
            value.store_slice(&mut extra[lanes.clone()]);
        }
        scale.store_slice(&mut windows.scale[lanes.clone()]);
        for (stored, mean) in windows.mean.iter_mut().zip(mean) {
            mean.store_slice(&mut stored[lanes.clone()]);
        }
    }
}
