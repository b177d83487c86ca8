//! Rounds finished colours to 8 bits a channel.

use fearless_simd::prelude::*;
use fearless_simd::{Simd, f32x16, i32x16};

/// Alpha below this rounds to zero in 8 bits.
const INVISIBLE: f32 = 0.5 / 255.0;

/// How the bytes of a pixel hold its colour.
#[derive(Clone, Copy)]
pub(super) struct Packing {
    pub(super) straight: bool,
    /// Blue comes first.
    pub(super) swapped: bool,
}

#[inline(always)]
pub(super) fn pack_solid<S: Simd>(simd: S, color: [f32; 4], packing: Packing) -> [u8; 4] {
    pack(simd, color.map(|channel| f32x16::splat(simd, channel)), packing)[0].to_le_bytes()
}

/// The first channel goes in the low byte.
#[inline(always)]
pub(super) fn pack<S: Simd>(simd: S, [r, g, b, a]: [f32x16<S>; 4], packing: Packing) -> i32x16<S> {
    let full = f32x16::splat(simd, 255.0);
    let (r, b) = if packing.swapped { (b, r) } else { (r, b) };
    let scale = if packing.straight {
        a.simd_ge(INVISIBLE).select(full / a, f32x16::splat(simd, 0.0))
    } else {
        full
    };
    byte(r, scale) | byte(g, scale) << 8 | byte(b, scale) << 16 | byte(a, full) << 24
}

#[inline(always)]
fn byte<S: Simd>(channel: f32x16<S>, scale: f32x16<S>) -> i32x16<S> {
    // Truncation takes what rounding error lies below zero to zero.
    channel.mul_add(scale, 0.5).min(255.0).to_int()
}
