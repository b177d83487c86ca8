//! Packs each pixel's reach and nearness for the gather, and finds each tile's extreme vectors.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::{BlurPlan, MAX_REACH, STILL_REACH, TILE, longer_side};
use crate::travel::round;
use crate::{Motion, Plane};

/// Reach is cut to this on each axis before its direction is taken, so that nothing overflows. It
/// is the side of the largest image.
const LONGEST_MEASURED: f32 = (1 << 19) as f32;

/// What the gather needs of a pixel, in one load.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Sample {
    /// x in the low half and y in the high one.
    pub reach: i32,
    pub nearness: f32,
}

/// The vectors of a tile that point furthest right, left, down and up. Each is a key with its
/// length in that direction first, so that a maximum finds it.
#[derive(Clone, Copy, Default)]
pub(super) struct Extremes([i32; 4]);

impl Extremes {
    #[inline(always)]
    fn of([x, y]: [i32; 2]) -> Self {
        let key = |first, second| (first + MAX_REACH) << 16 | (second + MAX_REACH);
        Self([key(x, y), key(-x, -y), key(y, x), key(-y, -x)])
    }

    #[inline(always)]
    pub(super) fn join(self, other: Self) -> Self {
        Self(std::array::from_fn(|k| self.0[k].max(other.0[k])))
    }

    pub(super) fn vectors(self) -> [[i32; 2]; 4] {
        let [right, left, down, up] =
            self.0.map(|key| [key >> 16, key & 0xffff].map(|half| half - MAX_REACH));
        [right, [-left[0], -left[1]], [down[1], down[0]], [-up[1], -up[0]]]
    }

    pub(super) fn longest(self) -> i32 {
        (self.0.into_iter().fold(0, i32::max) >> 16) - MAX_REACH
    }

    /// By how much any two of the vectors differ at most, on either axis.
    pub(super) fn spread(self) -> i32 {
        let [right, left, down, up] = self.0.map(|key| (key >> 16) - MAX_REACH);
        (right + left).max(down + up)
    }
}

pub(super) struct Tiles {
    /// Across and down.
    pub count: [u32; 2],
    pub extremes: Vec<Extremes>,
    /// One for each pixel.
    pub samples: Vec<Sample>,
    /// The longest reach of all.
    pub longest: i32,
}

impl Tiles {
    pub(super) fn new<M: Motion>(
        plan: &BlurPlan,
        depth: Plane<'_, f32>,
        motion: Plane<'_, M>,
    ) -> Self {
        let ([width, height], count) = (depth.size(), depth.size().map(|side| side.div_ceil(TILE)));
        let mut samples = bytemuck::zeroed_vec(width as usize * height as usize);
        let mut extremes = vec![Extremes::default(); count[0] as usize * count[1] as usize];
        let bands = samples.par_chunks_mut((width * TILE) as usize);
        bands.zip(extremes.par_chunks_mut(count[0] as usize)).enumerate().for_each(
            |(band, (samples, extremes))| {
                let mut floats = Vec::new();
                for (y, row) in (band as u32 * TILE..).zip(samples.chunks_mut(width as usize)) {
                    pack_row(
                        plan,
                        depth.row(y),
                        M::as_floats(motion.row(y), &mut floats),
                        row,
                        extremes,
                    );
                }
            },
        );
        let longest = extremes.iter().map(|tile| tile.longest()).fold(0, i32::max);
        Self { count, extremes, samples, longest }
    }

    pub(super) fn any_moves(&self) -> bool {
        self.longest > STILL_REACH
    }
}

fn pack_row(
    plan: &BlurPlan,
    depth: &[f32],
    motion: &[[f32; 2]],
    out: &mut [Sample],
    extremes: &mut [Extremes],
) {
    use crate::motion::sealed::Storage;

    let BlurPlan { scale, to_reach, .. } = *plan;
    let measure = |motion: [f32; 2]| {
        let scaled =
            [0, 1].map(|axis| if motion.is_known() { motion[axis] * to_reach[axis] } else { 0.0 });
        scaled.map(|value| round(value.clamp(-LONGEST_MEASURED, LONGEST_MEASURED)))
    };
    let tiles = out
        .chunks_mut(TILE as usize)
        .zip(depth.chunks(TILE as usize).zip(motion.chunks(TILE as usize)));
    dispatch!(Level::new(), _simd => {
        for ((out, (depth, motion)), extremes) in tiles.zip(extremes) {
            let mut reaches = [[0; 2]; TILE as usize];
            let reaches = &mut reaches[..motion.len()];
            for (reach, &motion) in reaches.iter_mut().zip(motion) {
                *reach = measure(motion);
            }
            if reaches.as_flattened().iter().fold(0, |longest, side| side.abs().max(longest)) > MAX_REACH {
                for reach in reaches.iter_mut() {
                    let length = longer_side(*reach).max(MAX_REACH);
                    *reach = reach.map(|side| side * MAX_REACH / length);
                }
            }
            for (out, (&[x, y], &depth)) in out.iter_mut().zip(reaches.iter().zip(depth)) {
                *out = Sample { reach: y << 16 | x & 0xffff, nearness: scale.nearness(depth) };
            }
            *extremes = reaches.iter().fold(*extremes, |all, &reach| all.join(Extremes::of(reach)));
        }
    });
}
