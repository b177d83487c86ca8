//! Sorts lines into rows of tiles by count, scan and scatter, which keeps their paint order.

use std::ops::Range;

use super::flatten::Line;
use crate::outline::{Draw, flag};
use crate::tile::TILE;

/// How far from its segment a polyline that is shaded by distance reaches a pixel's centre, beyond its radius.
pub(super) const FRINGE: f32 = 0.5;

/// The tiles that an interval of pixels touches, among the first `limit`.
#[inline]
pub(super) fn tiles(low: f32, high: f32, limit: u32) -> Range<u32> {
    const PER_PIXEL: f32 = 1.0 / TILE as f32;
    // The casts saturate, so what lies before the picture becomes its start.
    let high = high * PER_PIXEL;
    let whole = (high as u32).min(limit);
    (low * PER_PIXEL) as u32..(whole + u32::from((whole as f32) < high)).min(limit)
}

/// Consecutive lines of the scene, listed by the rows of tiles that they touch.
pub(super) struct Rows {
    lines: Vec<Line>,
    /// Where each row's list starts in `listed`, and where the last ends.
    starts: Vec<usize>,
    listed: Vec<u32>,
}

impl Rows {
    pub(super) fn new(lines: Vec<Line>, draws: &[Draw], rows: u32) -> Self {
        let (mut index, mut limits, mut margin) = (u32::MAX, 0..0, 0.0);
        // The count is kept as differences, so that a long line costs no more than a short one.
        let mut starts = vec![0_usize; rows as usize + 2];
        let spans: Vec<[u16; 2]> = lines
            .iter()
            .map(|line| {
                if line.draw != index {
                    index = line.draw;
                    let draw = &draws[(index & !super::flatten::MARK) as usize];
                    limits = tiles(draw.bounds[1], draw.bounds[3], rows);
                    margin = radius(draw).unwrap_or(0.0);
                }
                let (low, high) = if line.from.y < line.to.y {
                    (line.from.y, line.to.y)
                } else {
                    (line.to.y, line.from.y)
                };
                let touched = tiles(low - margin, high + margin, limits.end);
                let first = touched.start.max(limits.start).min(touched.end);
                starts[first as usize + 1] = starts[first as usize + 1].wrapping_add(1);
                starts[touched.end as usize + 1] = starts[touched.end as usize + 1].wrapping_sub(1);
                [first as u16, touched.end as u16]
            })
            .collect();

        let (mut count, mut total) = (0_usize, 0);
        for start in &mut starts[1..] {
            count = count.wrapping_add(*start);
            *start = total;
            total += count;
        }

        // Each row's cursor stands one place on, so it ends as the next row's start.
        let mut listed = vec![0; total];
        for (index, &[first, end]) in spans.iter().enumerate() {
            for cursor in &mut starts[usize::from(first) + 1..usize::from(end) + 1] {
                listed[*cursor] = index as u32;
                *cursor += 1;
            }
        }
        Self { lines, starts, listed }
    }

    #[inline]
    pub(super) fn row(&self, row: usize) -> impl Iterator<Item = &Line> {
        self.listed[self.starts[row]..self.starts[row + 1]]
            .iter()
            .map(|&index| &self.lines[index as usize])
    }
}

/// The radius of a draw that is shaded by distance.
#[inline]
pub(super) fn radius(draw: &Draw) -> Option<f32> {
    if draw.flags & flag::POLYLINE == 0 { None } else { super::flatten::distance_radius(draw.pen) }
}
