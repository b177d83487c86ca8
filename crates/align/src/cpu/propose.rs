//! Searches the first frame for strips of the second.
//!
//! A position must match a strip's key pixels before its sum of absolute differences is taken.
//! Each strip keeps its best position in each of [`BUCKETS`] hash buckets, so that repeats are
//! reported too, and the result does not depend on the order of the search.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x32, u64x4};
use rayon::prelude::*;

use super::simd::{LANES, lanes, load, sad};
use crate::geometry::{Point, Rect, X, Y, add};
use crate::packed::Packed;

pub(crate) const KEYS: usize = 8;
pub(crate) const BUCKETS: usize = 64;
/// A hit is its cost, as a share of the limit in 64ths, above the 26 bits of its pixel's index.
pub(crate) const INDEX_BITS: u32 = 26;
pub(crate) const COST_STEPS: u32 = 64;
pub(crate) const NO_HIT: u32 = u32::MAX;

/// Strips in one task, and rows that they all search before moving on, which stay in the cache.
const TASK_STRIPS: usize = 8;
const BAND: i32 = 32;

/// A pixel of a strip, and the values from `low` to `low + span` that may lie under it.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Key {
    pub(crate) x: u8,
    pub(crate) y: u8,
    pub(crate) low: u8,
    pub(crate) span: u8,
}

/// A piece of the second frame, at most [`LANES`] wide, and where to look for it in the first.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Strip {
    pub(crate) origin: Point,
    pub(crate) size: Point,
    /// The rectangle of positions for `origin`.
    pub(crate) search_origin: Point,
    pub(crate) search_size: Point,
    pub(crate) keys: [Key; KEYS],
    /// A hit's sum of absolute differences is below this.
    pub(crate) limit: u32,
    pub(crate) padding: u32,
}

pub(crate) type Hits = [u32; BUCKETS];

pub(crate) fn propose(first: &Packed, second: &Packed, strips: &[Strip]) -> Vec<Hits> {
    let _span = tracing::info_span!("propose").entered();
    let mut hits = vec![[NO_HIT; BUCKETS]; strips.len()];
    hits.par_chunks_mut(TASK_STRIPS).zip(strips.par_chunks(TASK_STRIPS)).for_each(|(hits, strips)| {
        for top in (0..first.size[Y]).step_by(BAND as usize) {
            let band = Rect::new([0, top], [first.size[X], BAND]);
            for (strip, hits) in strips.iter().zip(&mut *hits) {
                let area = Rect::new(strip.search_origin, strip.search_size).intersect(band);
                if !area.is_empty() {
                    dispatch!(Level::new(), simd => search(simd, first, second, strip, area, hits));
                }
            }
        }
    });
    hits
}

#[inline(always)]
fn search<S: Simd>(
    simd: S,
    first: &Packed,
    second: &Packed,
    strip: &Strip,
    area: Rect,
    hits: &mut Hits,
) {
    let keys = strip.keys.map(|key| (usize::from(key.y) * first.width() + usize::from(key.x), key));
    if area.len(X) == 1 {
        for y in area.range(Y) {
            let p = [area.min[X], y];
            let bytes = &first.bytes[first.position(p)..];
            if keys.iter().all(|&(at, key)| bytes[at].wrapping_sub(key.low) <= key.span) {
                score(simd, first, second, strip, p, hits);
            }
        }
        return;
    }
    let (early, late) = keys.split_at(KEYS / 2);
    for y in area.range(Y) {
        let row = &first.bytes[first.position([area.min[X], y])..];
        for x in (0..area.len(X)).step_by(LANES) {
            let excess = key_excess(simd, &row[x as usize..], early);
            if !excess.simd_eq(0).any_true() {
                continue;
            }
            let excess = excess | key_excess(simd, &row[x as usize..], late);
            let mut passed = (excess | !lanes(simd, 0, area.len(X) - x)).simd_eq(0).to_bitmask();
            while passed != 0 {
                let p = [area.min[X] + x + passed.trailing_zeros() as i32, y];
                score(simd, first, second, strip, p, hits);
                passed &= passed - 1;
            }
        }
    }
}

/// Zero in the lanes whose position passes all these keys.
#[inline(always)]
fn key_excess<S: Simd>(simd: S, bytes: &[u8], keys: &[(usize, Key)]) -> u8x32<S> {
    let mut excess = u8x32::splat(simd, 0);
    for &(at, key) in keys {
        excess |= (load(simd, bytes, at) - key.low).saturating_sub(key.span);
    }
    excess
}

#[inline(always)]
fn score<S: Simd>(
    simd: S,
    first: &Packed,
    second: &Packed,
    strip: &Strip,
    p: Point,
    hits: &mut Hits,
) {
    let inside = lanes(simd, 0, strip.size[X]);
    let mut sums = u64x4::splat(simd, 0);
    for y in 0..strip.size[Y] {
        let a = load(simd, &first.bytes, first.position(add(p, [0, y])));
        let b = load(simd, &second.bytes, second.position(add(strip.origin, [0, y])));
        sums += sad(simd, a & inside, b & inside);
    }
    let sum = sums.reduce_sum() as u32;
    if sum < strip.limit {
        let index = (p[Y] * first.size[X] + p[X]) as u32;
        // Fibonacci hashing spreads evenly spaced repeats over the buckets.
        let bucket = &mut hits[(index.wrapping_mul(0x9e37_79b1) >> INDEX_BITS) as usize];
        *bucket = (*bucket).min((sum * COST_STEPS / strip.limit) << INDEX_BITS | index);
    }
}
