//! Sorts lines into rows of tiles by count, scan and scatter, which keeps their paint order.

use std::ops::Range;

use super::flatten::{Line, MARK};
use super::vector::ordered;
use crate::Error;
use crate::budget::Budget;
use crate::outline::{Draw, distance_radius, flag};
use crate::tile::TILE;

/// A line and its span take about as much memory as listing it in this many rows.
const LISTINGS_TO_A_LINE: usize = 8;

const PER_PIXEL: f32 = 1.0 / TILE as f32;

/// `value` held in `least..=most`, and the nearest integer to that, as a float and as an integer.
///
/// Adding 2^23 leaves it in the low bits, where `as` would test for overflow and for NaN.
#[inline(always)]
fn nearest(value: f32, least: f32, most: f32) -> (f32, f32, u32) {
    const ROUNDER: f32 = (1 << 23) as f32;
    let value = if value > least { value } else { least };
    let value = if value < most { value } else { most };
    (value, (value + ROUNDER) - ROUNDER, (value + ROUNDER).to_bits() - ROUNDER.to_bits())
}

/// The integer at or below `value`, held in `least..=most`, which are whole and not negative.
#[inline(always)]
pub(super) fn floor_within(value: f32, least: f32, most: f32) -> u32 {
    let (value, rounded, whole) = nearest(value, least, most);
    whole - u32::from(rounded > value)
}

/// The tiles that an interval of pixels touches, among the first `limit`.
#[inline(always)]
pub(super) fn tiles(low: f32, high: f32, limit: u32) -> Range<u32> {
    let (high, rounded, whole) = nearest(high * PER_PIXEL, 0.0, limit as f32);
    floor_within(low * PER_PIXEL, 0.0, limit as f32)..whole + u32::from(rounded < high)
}

/// Consecutive lines of the scene, listed by the rows of tiles that they touch.
#[derive(Default)]
pub(super) struct Rows {
    pub(super) lines: Vec<Line>,
    /// Each line's first row, and the one after its last.
    spans: Vec<[u16; 2]>,
    /// Where each row's list starts in `listed`, and where the last ends.
    starts: Vec<usize>,
    listed: Vec<u32>,
}

impl Rows {
    /// Lists `lines` by row.
    pub(super) fn sort(&mut self, draws: &[Draw], rows: u32, budget: &Budget) -> Result<(), Error> {
        let Self { lines, spans, starts, listed } = self;
        spans.clear();
        starts.clear();
        starts.resize(rows as usize + 2, 0);
        let starts = &mut starts[..];
        let (mut index, mut limits, mut margin) = (u32::MAX, [0.0; 2], 0.0);
        spans.extend(lines.iter().map(|line| {
            if line.draw != index {
                index = line.draw;
                let draw = &draws[(index & !MARK) as usize];
                let Range { start, end } = tiles(draw.bounds[1], draw.bounds[3], rows);
                limits = [start.min(end) as f32, end as f32];
                margin = 0.5 + radius(draw).map_or(0.0, |radius| radius * PER_PIXEL);
            }
            // Rounding outward by half a row may list a line in a row that it only borders, which does no harm.
            let (low, high) = ordered(line.from.y * PER_PIXEL, line.to.y * PER_PIXEL);
            let [first, end] =
                [low - margin, high + margin].map(|y| nearest(y, limits[0], limits[1]).2);
            // The count is kept as differences, so that a long line costs no more than a short one.
            starts[first as usize + 1] = starts[first as usize + 1].wrapping_add(1);
            starts[end as usize + 1] = starts[end as usize + 1].wrapping_sub(1);
            [first as u16, end as u16]
        }));

        let (mut count, mut total) = (0_usize, 0);
        for start in &mut starts[1..] {
            count = count.wrapping_add(*start);
            *start = total;
            total += count;
        }

        budget.spend(total / LISTINGS_TO_A_LINE)?;

        // Each row's cursor stands one place on, so it ends as the next row's start.
        listed.resize(total, 0);
        let listed = &mut listed[..];
        for (index, &[first, end]) in spans.iter().enumerate() {
            for cursor in &mut starts[usize::from(first) + 1..usize::from(end) + 1] {
                listed[*cursor] = index as u32;
                *cursor += 1;
            }
        }
        Ok(())
    }

    /// The indices of a row's lines.
    #[inline]
    pub(super) fn listed(&self, row: usize) -> &[u32] {
        &self.listed[self.starts[row]..self.starts[row + 1]]
    }
}

/// The radius of a draw that is shaded by distance.
#[inline]
pub(super) fn radius(draw: &Draw) -> Option<f32> {
    if draw.flags & flag::POLYLINE == 0 { None } else { distance_radius(draw.pen) }
}
