//! Finds the tiles that one segment touches. `touch.wgsl` does the same.

use std::ops::Range;

use super::Segment;

/// A tile's side is 2 to this power in units of 1/256 pixel.
pub(super) const TILE_SHIFT: u32 = 12;
pub(super) const UNITS_PER_PIXEL: f32 = 256.0;
/// Below 2 to this power in pixels, a number in those units stays below 2^29. Larger segments take coarser units.
pub(super) const FINE_BITS: u32 = 21;
/// Units added to the reach for its own rounding and that of the ends.
pub(super) const ROUNDING: i32 = 2;

/// Gives `visit` the touched columns of each row, among `tiles`.
pub(super) fn touch_tiles(
    segment: &Segment,
    tiles: [u32; 2],
    mut visit: impl FnMut(u32, Range<u32>),
) {
    let numbers: [f32; 5] = bytemuck::cast(*segment);
    let exponent = numbers.iter().fold(0, |most, number| (number.abs().to_bits() >> 23).max(most));
    if exponent == 0xff {
        return;
    }
    let coarse = exponent.saturating_sub(126 + FINE_BITS);
    let scale = UNITS_PER_PIXEL * f32::from_bits((127 - coarse) << 23);
    let [ax, ay, bx, by, reach] = numbers.map(|number| (number * scale) as i64);
    let (reach, coarse) = (reach.abs() + i64::from(ROUNDING), coarse.min(29));
    let [start, end] = if by < ay { [[bx, by], [ax, ay]] } else { [[ax, ay], [bx, by]] };
    let size = [0, 1].map(|axis| (end[axis] - start[axis]).abs());
    let [columns, rows] = [0, 1].map(|axis| {
        let first = (((start[axis].min(end[axis]) - reach) << coarse) - 1) >> TILE_SHIFT;
        let last = ((start[axis].max(end[axis]) + reach) << coarse) >> TILE_SHIFT;
        first.max(0)..(last + 1).min(tiles[axis].into())
    });
    // A grown tile's two sides along an axis, measured from the segment's start.
    let sides = |tile: i64, axis: usize| {
        [((tile << TILE_SHIFT) >> coarse) - reach, -((-(tile + 1) << TILE_SHIFT) >> coarse) + reach]
            .map(|side| side - start[axis])
    };
    // Columns are taken in the segment's direction, so both ends of the touched run only move on from row to row.
    let (forward, count) = (end[0] >= start[0], columns.end - columns.start);
    let along = |step: i64| {
        let [left, right] =
            sides(if forward { columns.start + step } else { columns.end - 1 - step }, 0);
        if forward { [left, right] } else { [-right, -left] }
    };
    let mut run = 0..0;
    for row in rows {
        let [top, bottom] = sides(row, 1);
        while run.start < count && top * size[0] > along(run.start)[1] * size[1] {
            run.start += 1;
        }
        run.end = run.end.max(run.start);
        while run.end < count && along(run.end)[0] * size[1] <= bottom * size[0] {
            run.end += 1;
        }
        if !run.is_empty() {
            let first = if forward { columns.start + run.start } else { columns.end - run.end };
            visit(row as u32, first as u32..(first + run.end - run.start) as u32);
        }
    }
}
