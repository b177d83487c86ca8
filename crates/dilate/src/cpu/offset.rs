//! The offset to a source, as a number that a SIMD lane can hold and a table can be indexed with.

use crate::MAX_RADIUS;
use crate::plan::SKY_REACH;

const REACH: i32 = if MAX_RADIUS > SKY_REACH { MAX_RADIUS } else { SKY_REACH } as i32;
const SIDE: i32 = 2 * REACH + 1;

/// Offsets order by x and then by y, as sky fill breaks ties, and take this many bits.
pub(super) const OFFSET_BITS: u32 = 9;
const _: () = assert!(SIDE * SIDE <= 1 << OFFSET_BITS);

/// The offset of a pixel that is its own source.
pub(super) const OWN: u32 = pack(0, 0);

pub(super) const fn pack(dx: i32, dy: i32) -> u32 {
    ((dx + REACH) * SIDE + dy + REACH) as u32
}

#[inline(always)]
pub(super) fn unpack(offset: u32) -> [i32; 2] {
    [(offset / SIDE as u32) as i32 - REACH, (offset % SIDE as u32) as i32 - REACH]
}

/// Where an offset from `pixel` leads, clamped to an image of `size`.
#[inline(always)]
pub(super) fn follow(pixel: [u32; 2], offset: [i32; 2], size: [u32; 2]) -> [u32; 2] {
    [0, 1].map(|axis| pixel[axis].saturating_add_signed(offset[axis]).min(size[axis] - 1))
}

/// The offsets of a square, row by row.
pub(super) fn square(radius: u32) -> impl Iterator<Item = [i32; 2]> {
    let span = -(radius as i32)..=radius as i32;
    span.clone().flat_map(move |dy| span.clone().map(move |dx| [dx, dy]))
}
