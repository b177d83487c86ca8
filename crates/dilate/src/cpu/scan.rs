//! The neighbourhood scan of each rule, a row at a time.

use fearless_simd::{Level, dispatch, f32x16, prelude::*, u32x16};

use super::offset::{OWN, follow, pack, square};
use crate::depth::{D4R_EPSILON, DepthScale, INVALID, ROUNDING_SHARE};
use crate::plan::Search;
use crate::{Plane, Rule};

pub(super) const LANES: usize = 16;

/// The order in which FSR2's `FindNearestDepth` visits its taps.
pub(super) const FSR2_TAPS: [[i32; 2]; 8] =
    [[1, 0], [0, 1], [0, -1], [-1, 0], [-1, 1], [1, 1], [-1, -1], [1, -1]];

/// A rule's taps without the centre, those that win a tie first.
pub(super) fn taps(search: &Search) -> Vec<[i32; 2]> {
    let r = search.radius as i32;
    let mut taps: Vec<_> = square(search.radius).filter(|&tap| tap != [0, 0]).collect();
    match search.rule {
        Rule::Default => taps.sort_by_key(|[dx, dy]| dx * dx + dy * dy),
        Rule::Fsr2 => {
            taps.sort_by_key(|tap| FSR2_TAPS.iter().take_while(|&own| own != tap).count())
        }
        Rule::Bevy if r > 0 => taps = vec![[-r, r], [r, r], [-r, -r], [r, -r]],
        Rule::Bevy | Rule::D4r => {}
    }
    taps
}

/// The taps that [`Search::score`] reads for one.
pub(super) fn score_taps([dx, dy]: [i32; 2]) -> [[i32; 2]; 3] {
    [[dx, dy], [-dx, -dy], [dx, if dy > 0 { 2 * dy } else { dy }]]
}

/// Where the rows of a tap's [`score_taps`] start among the scanner's rows, and its packed offset.
#[derive(Clone, Copy, Default)]
struct Tap {
    start: usize,
    opposite: usize,
    further: usize,
    offset: u32,
}

/// Keeps the last few rows of depth in the form that the rule compares, with clamped borders.
pub(super) struct Scanner<'a> {
    search: &'a Search,
    depth: Plane<'a, f32>,
    order: &'a [[i32; 2]],
    taps: Vec<Tap>,
    /// Row `y` is in slot `y % held.len()`.
    rows: Vec<f32>,
    held: Vec<Option<u32>>,
    pitch: usize,
}

impl<'a> Scanner<'a> {
    pub(super) fn new(search: &'a Search, depth: Plane<'a, f32>, order: &'a [[i32; 2]]) -> Self {
        let slots = 3 * search.radius as usize + 1;
        // A vector of border on the left keeps the centre taps aligned with each other.
        let pitch = (depth.width() as usize).next_multiple_of(LANES) + 2 * LANES;
        let taps = vec![Tap::default(); order.len()];
        Self {
            search,
            depth,
            order,
            taps,
            rows: vec![0.0; slots * pitch],
            held: vec![None; slots],
            pitch,
        }
    }

    /// Writes the offsets of row `y`, which may point past the image's edge. `offsets` is as long
    /// as the row, rounded up to [`LANES`].
    pub(super) fn scan(&mut self, y: u32, offsets: &mut [u32]) {
        dispatch!(Level::new(), simd => self.scan_with(simd, y, offsets));
    }

    #[inline(always)]
    fn scan_with<S: Simd>(&mut self, simd: S, y: u32, offsets: &mut [u32]) {
        let (radius, size) = (self.search.radius, self.depth.size());
        let below = if self.search.by_slope { 2 * radius } else { radius };
        for row in y.saturating_sub(radius)..(y + below + 1).min(size[1]) {
            self.hold(row);
        }
        let start = |row: u32| row as usize % self.held.len() * self.pitch + LANES;
        for (tap, &[dx, dy]) in self.taps.iter_mut().zip(self.order) {
            let [start, opposite, further] = score_taps([dx, dy]).map(|[dx, dy]| {
                start(follow([0, y], [0, dy], size)[1]).wrapping_add_signed(dx as isize)
            });
            *tap = Tap { start, opposite, further, offset: pack(dx, dy) };
        }
        // A constant number of taps unrolls.
        match <&[Tap; 8]>::try_from(&self.taps[..]) {
            Ok(taps) => self.scan_taps(simd, start(y), taps, offsets),
            Err(_) => self.scan_taps(simd, start(y), &self.taps, offsets),
        }
    }

    #[inline(always)]
    fn hold(&mut self, y: u32) {
        let slot = y as usize % self.held.len();
        if self.held[slot].replace(y) == Some(y) {
            return;
        }
        let (depth, scale) = (self.depth.row(y), self.search.scale);
        let (left, rest) = self.rows[slot * self.pitch..][..self.pitch].split_at_mut(LANES);
        let (row, right) = rest.split_at_mut(depth.len());
        if self.search.rule == Rule::Default {
            for (value, &depth) in row.iter_mut().zip(depth) {
                *value = scale.nearness(depth);
            }
        } else {
            for (value, &depth) in row.iter_mut().zip(depth) {
                *value = depth * scale.sign;
            }
        }
        left.fill(row[0]);
        right.fill(row[row.len() - 1]);
    }

    #[inline(always)]
    fn scan_taps<S: Simd>(&self, simd: S, centre: usize, taps: &[Tap], offsets: &mut [u32]) {
        let (rule, scale) = (self.search.rule, self.search.scale);
        let own = u32x16::splat(simd, OWN);
        for (index, offsets) in offsets.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
            let rows = &self.rows[index * LANES..];
            let centre = load(simd, rows, centre);
            let (mut nearest, mut offset) = (centre, own);
            if self.search.by_slope {
                let is_invalid = centre.simd_eq(INVALID);
                let least =
                    is_invalid.select(f32x16::splat(simd, f32::MAX), rounding(centre, &scale));
                let mut greatest = least;
                for tap in taps {
                    greatest = greatest.max(jumps(simd, rows, centre, tap));
                }
                if greatest.simd_gt(least).any_true() {
                    let bar = (greatest * scale.tie).max(least);
                    for tap in taps.iter().rev() {
                        let passes = jumps(simd, rows, centre, tap).simd_gt(bar) & !is_invalid;
                        offset = passes.select(u32x16::splat(simd, tap.offset), offset);
                    }
                }
            } else if rule == Rule::Default {
                for tap in taps {
                    nearest = nearest.max(load(simd, rows, tap.start));
                }
                let bar = (nearest * scale.tie).max(bars(simd, centre, &scale));
                if nearest.simd_gt(bar).any_true() {
                    for tap in taps.iter().rev() {
                        let passes = load(simd, rows, tap.start).simd_gt(bar);
                        offset = passes.select(u32x16::splat(simd, tap.offset), offset);
                    }
                }
            } else {
                for tap in taps {
                    let depth = load(simd, rows, tap.start);
                    let wins = depth.simd_gt(nearest);
                    nearest = wins.select(depth, nearest);
                    offset = wins.select(u32x16::splat(simd, tap.offset), offset);
                }
                if rule == Rule::D4r {
                    offset = nearest
                        .simd_gt(centre * scale.d4r_factor() + D4R_EPSILON)
                        .select(offset, own);
                }
            }
            offset.store_slice(offsets);
        }
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, rows: &[f32], start: usize) -> f32x16<S> {
    f32x16::from_slice(simd, &rows[start..start + LANES])
}

/// [`Search::score`] by slope for a vector. An invalid tap's is far below zero.
#[inline(always)]
fn jumps<S: Simd>(simd: S, rows: &[f32], centre: f32x16<S>, tap: &Tap) -> f32x16<S> {
    let (nearness, opposite) = (load(simd, rows, tap.start), load(simd, rows, tap.opposite));
    let opposite = opposite.simd_eq(INVALID).select(centre, opposite) - centre;
    let onwards = (load(simd, rows, tap.further) - nearness).max(0.0);
    (nearness - centre) - (opposite.abs() - opposite) - onwards
}

/// [`DepthScale::rounding`] for a vector.
#[inline(always)]
fn rounding<S: Simd>(nearness: f32x16<S>, scale: &DepthScale) -> f32x16<S> {
    nearness.abs().mul_add(ROUNDING_SHARE, scale.least_rounding)
}

/// [`DepthScale::bar`] for a vector.
#[inline(always)]
fn bars<S: Simd>(simd: S, nearness: f32x16<S>, scale: &DepthScale) -> f32x16<S> {
    let otherwise = nearness.simd_eq(INVALID).select(f32x16::splat(simd, f32::MAX), nearness);
    nearness.simd_gt(scale.sky_level).select(nearness * scale.step, otherwise)
}

/// The default rule's source for one pixel, among the taps for which `is_allowed` holds.
pub(super) fn scan_among(
    search: &Search,
    depth: Plane<'_, f32>,
    order: &[[i32; 2]],
    pixel: [u32; 2],
    is_allowed: &dyn Fn([u32; 2]) -> bool,
) -> [u32; 2] {
    let at = |tap| follow(pixel, tap, depth.size());
    let nearness = |[x, y]: [u32; 2]| search.scale.nearness(depth.row(y)[x as usize]);
    let own = nearness(pixel);
    let score = |tap| {
        let [tap, opposite, further] = score_taps(tap).map(|tap| nearness(at(tap)));
        search.score([own, tap, opposite, further])
    };
    let mut taps = order.iter().copied().filter(|&tap| own != INVALID && is_allowed(at(tap)));
    let least = search.least_score(own);
    let bar = (taps.clone().map(score).fold(least, f32::max) * search.scale.tie).max(least);
    taps.find(|&tap| score(tap) > bar).map_or(pixel, at)
}
