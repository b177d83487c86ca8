//! Sums of absolute differences on 32 pixels at a time.

use fearless_simd::prelude::*;
use fearless_simd::{u8x32, u16x16, u32x8, u64x4};

/// Pixels in a vector.
pub(crate) const LANES: usize = 32;

#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, bytes: &[u8], at: usize) -> u8x32<S> {
    u8x32::from_slice(simd, &bytes[at..at + LANES])
}

/// All ones in the lanes from `start` up to `end`, which may lie outside the vector.
#[inline(always)]
pub(crate) fn lanes<S: Simd>(simd: S, start: i32, end: i32) -> u8x32<S> {
    const STEP: [[u8; LANES]; 2] = [[0xff; LANES], [0; LANES]];
    let from = |lane: i32| LANES - lane.clamp(0, LANES as i32) as usize;
    load(simd, STEP.as_flattened(), from(end)) & !load(simd, STEP.as_flattened(), from(start))
}

#[inline(always)]
pub(crate) fn abs_diff<S: Simd>(a: u8x32<S>, b: u8x32<S>) -> u8x32<S> {
    a.max(b) - a.min(b)
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline]
    fn psadbw(
        avx2: Avx2,
        a: std::arch::x86_64::__m256i,
        b: std::arch::x86_64::__m256i,
    ) -> std::arch::x86_64::__m256i {
        std::arch::x86_64::_mm256_sad_epu8(a, b)
    }
);

/// The sum of absolute differences of each group of eight lanes.
#[inline(always)]
pub(crate) fn sad<S: Simd>(simd: S, a: u8x32<S>, b: u8x32<S>) -> u64x4<S> {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        return psadbw(avx2, a.into(), b.into()).simd_into(simd);
    }
    let pairs: u16x16<S> = abs_diff(a, b).bitcast();
    let fours: u32x8<S> = ((pairs & u16x16::splat(simd, 0xff)) + (pairs >> 8)).bitcast();
    let eights: u64x4<S> = ((fours & 0xffff) + (fours >> 16)).bitcast();
    (eights & 0xffff_ffff) + (eights >> 32)
}

/// The mean of each pair of lanes, rounded up. A chain of `_mm256_avg_epu8` is slower: LLVM widens
/// and narrows the lanes between them.
#[inline(always)]
pub(crate) fn mean<S: Simd>(a: u8x32<S>, b: u8x32<S>) -> u8x32<S> {
    (a | b) - ((a ^ b) >> 1)
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;

    #[test]
    fn sad_and_mean_are_the_same_at_the_baseline_and_the_best_level() {
        let bytes: Vec<u8> = (0..64u32).map(|i| (i * i * 37 + 11) as u8).collect();
        let group = |g: usize| (8 * g..8 * g + 8).map(|i| bytes[i].abs_diff(bytes[i + 32]));
        let expected = [0, 1, 2, 3].map(|g| group(g).map(u64::from).sum::<u64>());
        for level in [Level::baseline(), Level::new()] {
            let sums = dispatch!(level, simd => {
                sad(simd, load(simd, &bytes, 0), load(simd, &bytes, 32)).to_array()
            });
            assert_eq!(sums, expected);
            let means = dispatch!(level, simd => {
                mean(load(simd, &bytes, 0), load(simd, &bytes, 32)).to_array()
            });
            let sum = |i: usize| u16::from(bytes[i]) + u16::from(bytes[i + 32]);
            assert_eq!(means, std::array::from_fn(|i| sum(i).div_ceil(2) as u8));
        }
    }
}
