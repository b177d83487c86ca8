//! The last layer of a learned tier: features gate linear filters of the window, and a mix of the
//! results corrects a first guess at each colour of each site.

use fearless_simd::prelude::*;
use twinpass_shaders::demosaic::learned::{EXTRAS, LEASH};

use super::product::{BLOCK, Lanes, vector};
use super::window::{Grid, Roots, Windows};
use super::{BLOCK_STARTS, Weights};
use crate::cpu::tile::Rgb;

/// The values of one block on its way through the head.
pub(super) struct Head<'a> {
    pub(super) inputs: &'a mut [Lanes],
    pub(super) windows: Windows,
    /// The filters' results, the features, and a 1.
    terms: &'a mut [Lanes],
    gates: &'a mut [Lanes],
    /// Red, green and blue for each site: first corrections, then the result. The slack follows them.
    colours: &'a mut [Lanes],
}

impl<'a> Head<'a> {
    /// The lanes that are enough for any network.
    pub(super) const MEMORY: usize = 512;

    pub(super) fn new(weights: &Weights, memory: &'a mut [Lanes]) -> Self {
        let filters = weights.network.bank.outputs();
        let (inputs, memory) = memory.split_at_mut(weights.network.front.inputs);
        let (terms, memory) = memory.split_at_mut(filters + weights.network.channels() + 1);
        let (gates, colours) = memory.split_at_mut(filters);
        terms[terms.len() - 1] = [1.0; BLOCK];
        Self { inputs, windows: Windows::default(), terms, gates, colours }
    }

    /// Finds the corrections from the inputs, and from `features`, a plane for each channel.
    #[inline(always)]
    pub(super) fn correct<S: Simd>(
        &mut self,
        simd: S,
        weights: &Weights,
        features: &[f32],
        grid: Grid,
    ) {
        let channels = weights.network.channels();
        let (filtered, rest) = self.terms.split_at_mut(self.gates.len());
        for (channel, term) in rest[..channels].iter_mut().enumerate() {
            term.copy_from_slice(&features[channel * grid.plane..][..BLOCK]);
        }
        let (inputs, gates) = (self.inputs.as_flattened(), self.gates.as_flattened_mut());
        weights.gates.apply(simd, (rest.as_flattened(), &BLOCK_STARTS), f32::MIN, (gates, BLOCK));
        weights.bank.apply(
            simd,
            (inputs, &BLOCK_STARTS),
            f32::MIN,
            (filtered.as_flattened_mut(), BLOCK),
        );
        for (term, gate) in filtered.iter_mut().zip(&*self.gates) {
            multiply(simd, term, gate);
        }
        for term in &mut rest[..channels] {
            multiply(simd, term, &self.inputs[self.inputs.len() - EXTRAS]);
        }
        let (terms, colours) = (self.terms.as_flattened(), self.colours.as_flattened_mut());
        weights.mix.apply(simd, (terms, &BLOCK_STARTS), f32::MIN, (colours, BLOCK));
    }

    /// Turns the corrections into colours, for the block whose windows start in cell `first`.
    #[inline(always)]
    pub(super) fn finish<S: Simd>(
        &mut self,
        simd: S,
        roots: &Roots<'_>,
        first: usize,
        grid: Grid,
        noisy: bool,
    ) {
        let Windows { scale, mean, darkest, sigma, offset } = &self.windows;
        let (colours, slack) = self.colours.split_at_mut(3 * grid.cell * grid.cell);
        for (site, colours) in colours.chunks_exact_mut(3).enumerate() {
            let measured = grid.layout.colour(site % grid.cell, site / grid.cell);
            for lane in (0..BLOCK).step_by(S::f32s::LEN) {
                let detail = vector(simd, roots.at_site(first, site), lane)
                    - vector(simd, &mean[measured], lane);
                let slack = vector(simd, &slack[0], lane).max(0.0) * vector(simd, scale, lane);
                let mut rgb = [detail; 3];
                for (c, value) in rgb.iter_mut().enumerate() {
                    let mut correction =
                        vector(simd, &colours[c], lane) * vector(simd, scale, lane);
                    if c == measured {
                        let leash = vector(simd, &sigma[c], lane) * LEASH;
                        correction = correction.min(leash).max(-leash);
                    }
                    let root = (vector(simd, &mean[c], lane) + detail + correction)
                        .max(vector(simd, &darkest[c], lane) - slack);
                    *value = root * root.abs();
                    if noisy {
                        *value += vector(simd, &offset[c], lane);
                    } else if c == measured {
                        // The square of a root is a rounding away from the sample.
                        *value = vector(simd, roots.samples(first, site), lane);
                    }
                }
                if grid.cell == 3 {
                    let swapped = vector(simd, roots.swaps(first), lane).simd_gt(0.0);
                    rgb = [swapped.select(rgb[2], rgb[0]), rgb[1], swapped.select(rgb[0], rgb[2])];
                }
                for (value, colour) in rgb.into_iter().zip(&mut *colours) {
                    value.store_slice(&mut colour[lane..lane + S::f32s::LEN]);
                }
            }
        }
    }

    /// Writes `count` cells' colours from pixel `(x, y)` on.
    #[inline(always)]
    pub(super) fn scatter<const CELL: usize>(
        &self,
        [x, y]: [usize; 2],
        count: usize,
        rgb: &mut Rgb<'_>,
    ) {
        for (c, plane) in rgb.planes.iter_mut().enumerate() {
            for row in 0..CELL {
                let sites: [_; CELL] =
                    std::array::from_fn(|i| &self.colours[3 * (row * CELL + i) + c]);
                let mut cells = [[0.0; CELL]; BLOCK];
                for (lane, cell) in cells.iter_mut().enumerate() {
                    for (value, site) in cell.iter_mut().zip(sites) {
                        *value = site[lane];
                    }
                }
                let pixels = &mut plane[(y + row) * rgb.stride + x..][..count * CELL];
                pixels.copy_from_slice(cells[..count].as_flattened());
            }
        }
    }
}

#[inline(always)]
fn multiply<S: Simd>(simd: S, values: &mut Lanes, factors: &Lanes) {
    for lane in (0..BLOCK).step_by(S::f32s::LEN) {
        let product = vector(simd, values, lane) * vector(simd, factors, lane);
        product.store_slice(&mut values[lane..lane + S::f32s::LEN]);
    }
}
