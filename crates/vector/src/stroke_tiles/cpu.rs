//! The CPU twin: each task counts, scans and scatters a run of segments, and their lists are then joined.

use fearless_simd::prelude::*;
use fearless_simd::{Level, Simd, dispatch, f32x16, i32x16};
use rayon::prelude::*;

use super::touch::{FINE_BITS, ROUNDING, TILE_SHIFT, UNITS_PER_PIXEL, touch_tiles};
use super::{Lists, Segment, check_entries, checked_tiles};
use crate::Error;

const LANES: usize = 16;
/// The fewest segments that are worth a task.
const TASK_SEGMENTS: usize = 1024;

/// Lists the segments that touch each tile of a picture of `size` pixels, on the CPU.
pub fn list(segments: &[Segment], size: [u32; 2]) -> Result<Lists, Error> {
    let _span = tracing::info_span!("stroke_tiles").entered();
    let tiles = checked_tiles(segments.len(), size)?;
    let share = segments.len().div_ceil(rayon::current_num_threads()).max(TASK_SEGMENTS);
    let parts = segments
        .par_chunks(share)
        .enumerate()
        .map(|(task, run)| list_run(run, (task * share) as u32, tiles));
    Lists::join(tiles, parts.collect::<Result<_, _>>()?)
}

/// Tiles side by side that one segment touches.
struct Span {
    segment: u32,
    first_tile: u32,
    end_tile: u32,
}

fn list_run(segments: &[Segment], first: u32, tiles: [u32; 2]) -> Result<Lists, Error> {
    let (mut spans, mut total) = (Vec::with_capacity(2 * segments.len()), 0);
    let level = Level::new();
    for (group, first) in segments.chunks(LANES).zip((first..).step_by(LANES)) {
        let (fine, [left, top, right, bottom]) = dispatch!(level, simd => boxes(simd, group));
        for (lane, segment) in group.iter().enumerate() {
            let mut add = |row: u32, columns: std::ops::Range<u32>| {
                total += columns.len();
                let [first_tile, end_tile] =
                    [columns.start, columns.end].map(|column| row * tiles[0] + column);
                spans.push(Span { segment: first + lane as u32, first_tile, end_tile });
            };
            // A segment whose box is one tile wide or high touches all of it, and most are that short.
            if fine >> lane & 1 != 0 && (left[lane] == right[lane] || top[lane] == bottom[lane]) {
                let within = |first: i32, last: i32, count: u32| {
                    first.max(0) as u32..((last + 1).max(0) as u32).min(count)
                };
                let columns = within(left[lane], right[lane], tiles[0]);
                within(top[lane], bottom[lane], tiles[1])
                    .filter(|_| !columns.is_empty())
                    .for_each(|row| add(row, columns.clone()));
            } else {
                touch_tiles(segment, tiles, add);
            }
        }
        check_entries(total)?;
    }

    // Counts are kept as differences, and each tile's cursor stands one place on, so it ends as the next one's start.
    let mut starts = vec![0_u32; (tiles[0] * tiles[1]) as usize + 2];
    for span in &spans {
        starts[span.first_tile as usize + 1] = starts[span.first_tile as usize + 1].wrapping_add(1);
        starts[span.end_tile as usize + 1] = starts[span.end_tile as usize + 1].wrapping_sub(1);
    }
    let (mut count, mut sum) = (0_u32, 0);
    for start in &mut starts[1..] {
        count = count.wrapping_add(std::mem::replace(start, sum));
        sum += count;
    }
    let mut entries = vec![0; total];
    for span in &spans {
        for cursor in &mut starts[span.first_tile as usize + 1..=span.end_tile as usize] {
            entries[*cursor as usize] = span.segment;
            *cursor += 1;
        }
    }
    starts.pop();
    Ok(Lists { tiles, starts, entries })
}

/// A bit for each segment that takes the finest units, and for those the first and last tiles of its grown box.
#[inline(always)]
fn boxes<S: Simd>(simd: S, segments: &[Segment]) -> (u64, [[i32; LANES]; 4]) {
    let mut columns = [[0.0; LANES]; 5];
    for (lane, segment) in segments.iter().take(LANES).enumerate() {
        for (column, number) in columns.iter_mut().zip(bytemuck::cast::<_, [f32; 5]>(*segment)) {
            column[lane] = number;
        }
    }
    let (mut fine, mut units) = (u64::MAX, [i32x16::splat(simd, 0); 5]);
    for (units, column) in units.iter_mut().zip(&columns) {
        let numbers = f32x16::from_slice(simd, column);
        fine &= numbers.abs().simd_lt((1 << FINE_BITS) as f32).to_bitmask();
        *units = (numbers * UNITS_PER_PIXEL).to_int();
    }
    let [ax, ay, bx, by, reach] = units;
    let reach = reach.abs() + ROUNDING;
    let (left, top) =
        ((ax.min(bx) - reach - 1) >> TILE_SHIFT, (ay.min(by) - reach - 1) >> TILE_SHIFT);
    let (right, bottom) = ((ax.max(bx) + reach) >> TILE_SHIFT, (ay.max(by) + reach) >> TILE_SHIFT);
    (fine, [left.to_array(), top.to_array(), right.to_array(), bottom.to_array()])
}
