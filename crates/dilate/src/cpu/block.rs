//! The common case in one sweep: a 3x3 rule that selects the motion itself, with no offsets in
//! between. It assumes valid depth and known motion, and reports where that was wrong.

use fearless_simd::{Level, dispatch, prelude::*};

use super::scan::FSR2_TAPS;
use crate::depth::{D4R_EPSILON, DepthScale, ROUNDING_SHARE};
use crate::motion::GREATEST_KNOWN;
use crate::plan::Search;
use crate::{Motion, Plane, Rule};

/// The widest vector of any level, in pixels.
const MAX_LANES: usize = 16;

/// The taps of the other two rules, those that win a tie first.
const DEFAULT_TAPS: [[i32; 2]; 8] =
    [[0, -1], [-1, 0], [1, 0], [0, 1], [-1, -1], [1, -1], [-1, 1], [1, 1]];
const D4R_TAPS: [[i32; 2]; 8] =
    [[-1, -1], [0, -1], [1, -1], [-1, 0], [1, 0], [-1, 1], [0, 1], [1, 1]];

pub(super) struct Sweeper<'a, M> {
    search: &'a Search,
    depth: Plane<'a, f32>,
    motion: Plane<'a, M>,
    /// The row that was swept last, if all the depth that it read was valid.
    clean_row: Option<u32>,
}

impl<'a, M: Motion> Sweeper<'a, M> {
    pub(super) fn new(
        search: &'a Search,
        depth: Plane<'a, f32>,
        motion: Plane<'a, M>,
    ) -> Option<Self> {
        let applies = search.is_3x3() && depth.width() as usize >= MAX_LANES + 2;
        applies.then_some(Self { search, depth, motion, clean_row: None })
    }

    /// Writes row `y` without sky fill, and returns whether the result holds.
    pub(super) fn sweep(&mut self, y: u32, out: &mut [M]) -> bool {
        let rows = [y.saturating_sub(1), y, y + 1, y + 2].map(|y| y.min(self.depth.height() - 1));
        let (depth, motion) = (rows.map(|y| self.depth.row(y)), rows.map(|y| self.motion.row(y)));
        // A sweep checks its last row as it goes.
        let follows_clean_row = self.clean_row.take().is_some_and(|clean| clean + 1 == y);
        if self.search.rule == Rule::Default
            && !follows_clean_row
            && !all_plain(&self.search.scale, &depth[..2 + usize::from(self.search.by_slope)])
        {
            return false;
        }

        // The first and last pixel go through a vector of their own, with their borders clamped.
        let last = out.len() - 1;
        let column = |lane: usize| [0, 0, 1, last - 1].get(lane).copied().unwrap_or(last);
        let end_depth =
            depth.map(|row| std::array::from_fn::<_, { MAX_LANES + 2 }, _>(|i| row[column(i)]));
        let end_motion =
            motion.map(|row| std::array::from_fn::<_, { MAX_LANES + 2 }, _>(|i| row[column(i)]));
        let mut ends = [M::zeroed(); MAX_LANES];
        let holds = self.sweep_inside(
            end_depth.each_ref().map(|row| &row[..]),
            end_motion.each_ref().map(|row| &row[..]),
            &mut ends,
        ) && self.sweep_inside(depth, motion, &mut out[1..last]);
        (out[0], out[last]) = (ends[0], ends[3]);
        self.clean_row = holds.then_some(y);
        holds
    }

    fn sweep_inside(&self, depth: [&[f32]; 4], motion: [&[M]; 4], out: &mut [M]) -> bool {
        let rows = Rows { depth, motion: motion.map(bytemuck::cast_slice) };
        sweep(self.search, rows, bytemuck::cast_slice_mut(out), size_of::<M>() / 4)
    }
}

fn all_plain(scale: &DepthScale, rows: &[&[f32]]) -> bool {
    dispatch!(Level::new(), _simd => {
        let mut worst = 0;
        for row in rows {
            worst = row.iter().fold(worst, |worst, depth| worst.max(depth.to_bits().wrapping_sub(scale.valid_first)));
        }
        worst < scale.valid_count
    })
}

/// The rows from one above to two below, each a pixel wider on either side than what is written. Motion is bytes, since
/// `[f16; 2]` is not aligned as a word.
#[derive(Clone, Copy)]
struct Rows<'a> {
    depth: [&'a [f32]; 4],
    motion: [&'a [u8]; 4],
}

fn sweep(search: &Search, rows: Rows<'_>, out: &mut [u8], words: usize) -> bool {
    let scale = search.scale;
    let pick = match search.rule {
        Rule::Default if search.by_slope && scale.is_identity() => Pick::SlopeOfDepth,
        Rule::Default if search.by_slope => Pick::Slope,
        Rule::Default => Pick::Threshold,
        Rule::D4r => Pick::D4r,
        _ => Pick::Fsr2,
    };
    dispatch!(Level::new(), simd => match words {
        1 => sweep_words::<_, 1>(simd, pick, scale, rows, out),
        _ => sweep_words::<_, 2>(simd, pick, scale, rows, out),
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Pick {
    /// For depth that is nearness as it is.
    SlopeOfDepth,
    Slope,
    Threshold,
    D4r,
    Fsr2,
}

/// Gives each rule a loop of its own.
#[inline(always)]
fn sweep_words<S: Simd, const WORDS: usize>(
    simd: S,
    pick: Pick,
    scale: DepthScale,
    rows: Rows<'_>,
    out: &mut [u8],
) -> bool {
    match pick {
        Pick::SlopeOfDepth => sweep_with::<S, WORDS>(simd, Pick::SlopeOfDepth, scale, rows, out),
        Pick::Slope => sweep_with::<S, WORDS>(simd, Pick::Slope, scale, rows, out),
        Pick::Threshold => sweep_with::<S, WORDS>(simd, Pick::Threshold, scale, rows, out),
        Pick::D4r => sweep_with::<S, WORDS>(simd, Pick::D4r, scale, rows, out),
        Pick::Fsr2 => sweep_with::<S, WORDS>(simd, Pick::Fsr2, scale, rows, out),
    }
}

#[inline(always)]
fn sweep_with<S: Simd, const WORDS: usize>(
    simd: S,
    pick: Pick,
    scale: DepthScale,
    rows: Rows<'_>,
    out: &mut [u8],
) -> bool {
    let (lanes, pixel_bytes) = (S::f32s::LEN, 4 * WORDS);
    let last = out.len() / pixel_bytes - lanes;
    // A magnitude that is not known carries into the sign's place.
    let (magnitudes, room, signs) = if WORDS == 1 {
        (0x7c00_7c00, 0x0400_0400, 0x8000_8000)
    } else {
        (0x7fff_ffff, 0x7fff_ffff - GREATEST_KNOWN.to_bits(), 0x8000_0000u32)
    };
    let (mut worst_depth, mut carries) = (S::u32s::splat(simd, 0), S::u32s::splat(simd, 0));
    // The first and last vector overlap their neighbours, so that the rest are aligned.
    let (mut x, mut next) = (0, lanes - out.as_ptr().addr() / pixel_bytes % lanes);
    loop {
        let [a, b, c, further] = rows.depth;
        let [d, e, f, _] = rows.motion;
        let (pixels, bytes) = (x..x + lanes + 2, x * pixel_bytes..(x + lanes + 2) * pixel_bytes);
        let window = Window::<S, WORDS> {
            simd,
            depth: [&a[pixels.clone()], &b[pixels.clone()], &c[pixels.clone()], &further[pixels]],
            motion: [&d[bytes.clone()], &e[bytes.clone()], &f[bytes]],
        };
        let motion = match pick {
            Pick::SlopeOfDepth | Pick::Slope => {
                window.pick_by_slope(&scale, pick == Pick::SlopeOfDepth)
            }
            Pick::Threshold => window.pick_by_threshold(&scale),
            Pick::D4r => window.pick_preset(Rule::D4r, &D4R_TAPS, &scale),
            Pick::Fsr2 => window.pick_preset(Rule::Fsr2, &FSR2_TAPS, &scale),
        };
        if !matches!(pick, Pick::D4r | Pick::Fsr2) {
            let newest = window.depth([0, if pick == Pick::Threshold { 1 } else { 2 }]);
            worst_depth = worst_depth.max(newest.bitcast::<S::u32s>() - scale.valid_first);
            for word in motion {
                carries |= (word & magnitudes) + room;
            }
        }
        store::<S, WORDS>(motion, &mut out[x * pixel_bytes..][..lanes * pixel_bytes]);
        if x == last {
            return worst_depth.reduce_max() < scale.valid_count
                && (carries & signs).reduce_max() == 0;
        }
        (x, next) = (next.min(last), next + lanes);
    }
}

/// The taps around one vector of pixels. Motion is a vector for each of its words.
struct Window<'a, S: Simd, const WORDS: usize> {
    simd: S,
    depth: [&'a [f32]; 4],
    motion: [&'a [u8]; 3],
}

impl<S: Simd, const WORDS: usize> Window<'_, S, WORDS> {
    #[inline(always)]
    fn depth(&self, [dx, dy]: [i32; 2]) -> S::f32s {
        let row = self.depth[(dy + 1) as usize];
        S::f32s::from_slice(self.simd, &row[(dx + 1) as usize..][..S::f32s::LEN])
    }

    #[inline(always)]
    fn motion(&self, [dx, dy]: [i32; 2]) -> [S::u32s; WORDS] {
        let bytes = &self.motion[(dy + 1) as usize][(dx + 1) as usize * 4 * WORDS..];
        let mut words =
            [S::u8s::from_slice(self.simd, &bytes[..S::u8s::LEN]).bitcast::<S::u32s>(); WORDS];
        if let [x, y] = &mut words[..] {
            let second = S::u8s::from_slice(self.simd, &bytes[S::u8s::LEN..][..S::u8s::LEN]);
            (*x, *y) = x.deinterleave(second.bitcast::<S::u32s>());
        }
        words
    }

    #[inline(always)]
    fn take(&self, tap: [i32; 2], lanes: S::mask32s, motion: &mut [S::u32s; WORDS]) {
        let taken = self.motion(tap);
        for word in 0..WORDS {
            motion[word] = lanes.select(taken[word], motion[word]);
        }
    }

    #[inline(always)]
    fn nearness(&self, tap: [i32; 2], scale: &DepthScale, is_identity: bool) -> S::f32s {
        let depth = self.depth(tap);
        if is_identity { depth } else { depth.mul_add(scale.sign, scale.bias).max(scale.sky_level) }
    }

    /// [`Search::score`] by slope, with the steps shared between opposite taps.
    #[inline(always)]
    fn pick_by_slope(&self, scale: &DepthScale, is_identity: bool) -> [S::u32s; WORDS] {
        let centre = self.nearness([0, 0], scale, is_identity);
        let mut steps = [centre; 8];
        for index in 0..steps.len() {
            steps[index] = self.nearness(DEFAULT_TAPS[index], scale, is_identity) - centre;
        }
        let least = centre.abs().mul_add(ROUNDING_SHARE, scale.least_rounding);
        let (mut jumps, mut greatest) = (steps, least);
        for index in 0..jumps.len() {
            // Each four of the taps mirror each other. Doubling is exact, so fusing it is harmless.
            jumps[index] = steps[index ^ 3].min(0.0).mul_add(2.0, steps[index]);
            if let [dx, 1] = DEFAULT_TAPS[index] {
                let below = self.nearness([dx, 1], scale, is_identity);
                jumps[index] -= (self.nearness([dx, 2], scale, is_identity) - below).max(0.0);
            }
            greatest = greatest.max(jumps[index]);
        }
        let mut motion = self.motion([0, 0]);
        if greatest.simd_gt(least).any_true() {
            let bar = least.max(greatest * scale.tie);
            for index in (0..jumps.len()).rev() {
                self.take(DEFAULT_TAPS[index], jumps[index].simd_gt(bar), &mut motion);
            }
        }
        motion
    }

    #[inline(always)]
    fn pick_by_threshold(&self, scale: &DepthScale) -> [S::u32s; WORDS] {
        // The product is exact, so it does not matter whether the level fuses.
        let centre = self.depth([0, 0]).mul_add(scale.sign, scale.bias);
        let (mut taps, mut nearest) = ([centre; 8], centre);
        for index in 0..taps.len() {
            taps[index] = self.depth(DEFAULT_TAPS[index]).mul_add(scale.sign, scale.bias);
            nearest = nearest.max(taps[index]);
        }
        let sky_level = S::f32s::splat(self.simd, scale.sky_level);
        let bar = centre.simd_gt(sky_level).select(centre * scale.step, sky_level);
        let mut motion = self.motion([0, 0]);
        if nearest.simd_gt(bar).any_true() {
            let bar = bar.max(nearest * scale.tie);
            for index in (0..taps.len()).rev() {
                self.take(DEFAULT_TAPS[index], taps[index].simd_gt(bar), &mut motion);
            }
        }
        motion
    }

    #[inline(always)]
    fn pick_preset(
        &self,
        rule: Rule,
        taps: &[[i32; 2]; 8],
        scale: &DepthScale,
    ) -> [S::u32s; WORDS] {
        let mut best = self.depth([0, 0]) * scale.sign;
        if rule == Rule::D4r {
            // Starting from the threshold leaves the same winner as testing the winner against it.
            let threshold = best * scale.d4r_factor() + D4R_EPSILON;
            best = threshold.simd_gt(best).select(threshold, best);
        }
        let mut motion = self.motion([0, 0]);
        for &tap in taps {
            let depth = self.depth(tap) * scale.sign;
            let wins = depth.simd_gt(best);
            best = wins.select(depth, best);
            self.take(tap, wins, &mut motion);
        }
        motion
    }
}

#[inline(always)]
fn store<S: Simd, const WORDS: usize>(mut words: [S::u32s; WORDS], out: &mut [u8]) {
    if let [x, y] = &mut words[..] {
        (*x, *y) = x.interleave(*y);
    }
    for (word, out) in words.iter().zip(out.chunks_exact_mut(S::u8s::LEN)) {
        word.bitcast::<S::u8s>().store_slice(out);
    }
}
