//! Motion in fixed point, which every device rounds alike.

use crate::Motion;

/// Travel is in this many parts of a depth pixel. That resolves a scaling of 2% a frame.
const TRAVEL_BITS: u32 = 6;
pub(crate) const CELL: i32 = 1 << TRAVEL_BITS;

/// The travel of motion that is not known: twice across the largest image.
const NOWHERE: i32 = 1 << 22;

/// Towards the previous frame. `to_travel` is the plan's.
#[inline(always)]
pub(crate) fn travel<M: Motion>(motion: M, to_travel: [f32; 2]) -> [i32; 2] {
    let [x, y] = motion.decode();
    let scaled = [x * to_travel[0], y * to_travel[1]];
    let is_real = motion.is_known() & scaled.iter().all(|value| value.abs() < NOWHERE as f32);
    if is_real { scaled.map(round) } else { [NOWHERE; 2] }
}

/// To the nearest whole cell.
#[inline(always)]
pub(crate) fn in_cells(distance: i32) -> i32 {
    (distance + CELL / 2) >> TRAVEL_BITS
}

/// Adding this to a value of at most 2^22 leaves it as a whole number in the low bits.
pub(crate) const ROUNDER: f32 = 1.5 * (1 << 23) as f32;

/// To the nearest whole number, and a tie to the even one, in instructions that every CPU has.
#[inline(always)]
pub(crate) fn round(value: f32) -> i32 {
    (value + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()) as i32
}
