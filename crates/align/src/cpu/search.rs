//! Searches for patches of 8x8 samples among many candidates, by the sum of absolute differences.
//!
//! Candidates are stored as lines of 8 samples. A candidate's first line follows that of the
//! candidate before it, and its other lines lie further on. That serves both a window that slides
//! down a strip, and a list of separate patches that is stored line by line.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i16x16, i32x8, u8x32, u64x4};
use rayon::prelude::*;

use super::simd::{LANES, load, sad};

/// Samples in a line, and lines in a patch.
pub(crate) const SIDE: usize = 8;
/// The places that a search reports, of all that it counts.
pub(crate) const PLACES: usize = 13;
/// Spare lines after the last candidate, for loads of whole blocks.
pub(crate) const SPARE_LINES: usize = BLOCK;

/// Candidates that are measured together.
const BLOCK: usize = 16;
/// Queries in one task.
const TASK_QUERIES: usize = 16;

pub(crate) type Line = [u8; SIDE];
pub(crate) type Patch = [Line; SIDE];

/// Candidate `i` has its first line at `start + i`, and its last `span` lines later.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Candidates {
    pub(crate) start: u32,
    pub(crate) count: u32,
    pub(crate) span: u32,
}

impl Candidates {
    /// Where one line of a candidate is stored.
    #[inline(always)]
    pub(crate) fn line(&self, candidate: usize, line: usize) -> usize {
        self.start as usize + candidate + line * self.span as usize / (SIDE - 1)
    }

    pub(crate) fn patch(&self, lines: &[Line], candidate: usize) -> Patch {
        std::array::from_fn(|line| lines[self.line(candidate, line)])
    }
}

#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Query {
    pub(crate) samples: Patch,
    /// Of the first frame, where the patch is searched for.
    pub(crate) searched: Candidates,
    /// Of the second frame, where its copies are counted.
    pub(crate) own: Candidates,
    /// The patch is found nowhere unless its least distance is below this.
    pub(crate) limit: u32,
    /// A place's distance is at most `least * spread / 16 + slack`.
    pub(crate) spread: u32,
    pub(crate) slack: u32,
    /// 1 if neighbouring candidates overlap, so that only local minima are places.
    pub(crate) sliding: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Found {
    /// The least distance, or the query's limit.
    pub(crate) least: u32,
    /// The number of places in the first frame, and in the second.
    pub(crate) counts: [u32; 2],
    /// The first candidates that are places in the first frame, and then zeros.
    pub(crate) places: [u32; PLACES],
}

impl Found {
    pub(crate) fn places(&self) -> &[u32] {
        &self.places[..(self.counts[0] as usize).min(PLACES)]
    }
}

pub(crate) fn search(lines: [&[Line]; 2], queries: &[Query]) -> Vec<Found> {
    let _span = tracing::info_span!("search").entered();
    let mut found = vec![Found::default(); queries.len()];
    let tasks = found.par_chunks_mut(TASK_QUERIES).zip(queries.par_chunks(TASK_QUERIES));
    tasks.for_each(|(found, queries)| {
        let mut distances = Vec::new();
        for (found, query) in found.iter_mut().zip(queries) {
            *found = dispatch!(Level::new(), simd => find(simd, lines, query, &mut distances));
        }
    });
    found
}

#[inline(always)]
fn find<S: Simd>(
    simd: S,
    lines: [&[Line]; 2],
    query: &Query,
    distances: &mut Vec<[i16; BLOCK]>,
) -> Found {
    let mut found = Found::default();
    for (side, candidates) in [query.searched, query.own].into_iter().enumerate() {
        measure(simd, lines[side], &candidates, &query.samples, distances);
        if side == 0 {
            let mut least = i16x16::splat(simd, i16::MAX);
            for block in distances.iter() {
                least = least.min(i16x16::from_slice(simd, block));
            }
            found.least = (least.reduce_min() as u32).min(query.limit);
            if found.least == query.limit {
                break;
            }
        }
        let bound = (found.least * query.spread / 16 + query.slack).min(i16::MAX as u32 - 1) as i16;
        let all = distances.as_flattened();
        for (start, block) in (0..).step_by(BLOCK).zip(distances.iter()) {
            let mut near = i16x16::from_slice(simd, block).simd_le(bound).to_bitmask();
            while near != 0 {
                let i: usize = start + near.trailing_zeros() as usize;
                near &= near - 1;
                let is_lowest = (i == 0 || all[i] < all[i - 1])
                    && all.get(i + 1).is_none_or(|&next| all[i] <= next);
                if is_lowest || query.sliding == 0 {
                    if side == 0 && (found.counts[0] as usize) < PLACES {
                        found.places[found.counts[0] as usize] = i as u32;
                    }
                    found.counts[side] += 1;
                }
            }
        }
    }
    found
}

/// The distance to every candidate, and `i16::MAX` up to the end of the last block.
#[inline(always)]
fn measure<S: Simd>(
    simd: S,
    lines: &[Line],
    candidates: &Candidates,
    patch: &Patch,
    distances: &mut Vec<[i16; BLOCK]>,
) {
    let count = candidates.count as usize;
    distances.resize(count.div_ceil(BLOCK), [0; BLOCK]);
    let mut wanted = [u8x32::splat(simd, 0); SIDE];
    let mut rows: [&[[u8; BLOCK * SIDE]]; SIDE] = [&[]; SIDE];
    for line in 0..SIDE {
        wanted[line] = u64x4::splat(simd, u64::from_ne_bytes(patch[line])).bitcast();
        let row = lines[candidates.line(0, line)..].as_flattened();
        rows[line] = &row.as_chunks().0[..distances.len()];
    }
    for (block, out) in distances.iter_mut().enumerate() {
        let mut sums = [u64x4::splat(simd, 0); BLOCK * SIDE / LANES];
        for (row, wanted) in rows.iter().zip(wanted) {
            for (part, sum) in sums.iter_mut().enumerate() {
                *sum += sad(simd, load(simd, &row[block], part * LANES), wanted);
            }
        }
        let low = simd.saturating_narrow_i32x8(sums[0].bitcast(), sums[1].bitcast());
        let high = simd.saturating_narrow_i32x8(sums[2].bitcast(), sums[3].bitcast());
        let (low, high): (i32x8<S>, i32x8<S>) = (low.bitcast(), high.bitcast());
        *out = simd.saturating_narrow_i32x8(low, high).to_array();
    }
    distances.as_flattened_mut()[count..].fill(i16::MAX);
}
