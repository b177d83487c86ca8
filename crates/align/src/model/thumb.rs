//! A scrollbar's thumb, whose move forecasts a vertical scroll.

use std::ops::Range;

use rayon::prelude::*;

use crate::geometry::{Rect, Shift, X, Y, add};
use crate::link::CELL;
use crate::packed::Packed;
use crate::tuning::{FAINT, THUMB_WIDTH};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Thumb {
    /// Where it is in each frame.
    pub(crate) rects: [Rect; 2],
}

impl Thumb {
    /// Looks near `right`, the end of the columns that changed between the frames.
    pub(super) fn find(frames: [&Packed; 2], right: i32) -> Option<Self> {
        let width = frames[0].size[X].min(frames[1].size[X]);
        let columns = (right - 2 * CELL).max(THUMB_WIDTH)..(right + CELL).min(width);
        columns.into_par_iter().rev().step_by(2).find_map_first(|x| in_column(frames, x))
    }

    /// How far it moved down, in pixels.
    pub(super) fn travel(&self) -> i32 {
        self.rects[1].min[Y] - self.rects[0].min[Y]
    }

    /// Whether an edge across its track moved by this shift.
    pub(super) fn is_on_page(&self, [first, second]: [&Packed; 2], shift: Shift) -> bool {
        let shared = Rect::of_size(first.size)
            .moved(shift.map(|v| -v))
            .intersect(Rect::of_size(second.size));
        let track = shared.intersect(self.rects[1].with_range(Y, shared.min[Y]..shared.max[Y] - 1));
        track.points().any(|above| {
            let ends = [above, add(above, [0, 1])];
            let levels = ends.map(|p| second.at(p));
            levels[0].abs_diff(levels[1]) > FAINT && levels == ends.map(|p| first.at(add(p, shift)))
        })
    }

    /// The scroll in viewports: a thumb is to its track as the viewport is to the page.
    pub(super) fn viewports(&self) -> f32 {
        self.travel() as f32 / self.rects[0].len(Y) as f32
    }
}

/// A thumb that moves changes two runs of one length, one each way, and little else.
fn in_column(frames: [&Packed; 2], x: i32) -> Option<Thumb> {
    let height = frames[0].size[Y].min(frames[1].size[Y]);
    let change = |x: i32, y: i32| {
        let [a, b] = frames.map(|frame| frame.at([x, y]));
        if a.abs_diff(b) > FAINT { b.cmp(&a) as i8 } else { 0 }
    };
    let changes: Vec<i8> = (0..height).map(|y| change(x, y)).collect();
    let (mut longest, mut start) = ([0..0, 0..0], 0);
    for run in changes.chunk_by(|a, b| a == b) {
        let longest = &mut longest[usize::from(run[0] > 0)];
        if run[0] != 0 && run.len() > longest.len() {
            *longest = start..start + run.len() as i32;
        }
        start += run.len() as i32;
    }
    longest.sort_by_key(|run| run.start);
    let [upper, lower] = longest;
    let moved = || upper.clone().chain(lower.clone());
    let (count, changed) = (moved().count(), changes.iter().filter(|&&sign| sign != 0).count());
    let reaches =
        |x: i32| moved().filter(|&y| change(x, y) == changes[y as usize]).count() * 2 > count;
    if upper.is_empty()
        || upper.len().abs_diff(lower.len()) >= CELL as usize / 2
        || changed >= 2 * count
        || reaches(x - THUMB_WIDTH)
    {
        return None;
    }
    // The thumb has the colour that is rarer outside the two runs.
    let colours = frames.map(|frame| frame.at([x, upper.start.midpoint(upper.end)]));
    let like = |rows: Range<i32>, colour: u8| {
        rows.filter(|&y| frames[0].at([x, y]).abs_diff(colour) <= FAINT / 2).count()
    };
    let [first, second] =
        colours.map(|colour| like(0..upper.start, colour) + like(lower.end..height, colour));
    let (between, colour) = (upper.end..lower.start, colours[usize::from(second < first)]);
    let overlaps = like(between.clone(), colour) * 2 >= between.len();
    let length = if overlaps { lower.start } else { upper.end } - upper.start;
    let left = (x - THUMB_WIDTH..x).rev().find(|&x| !reaches(x)).unwrap_or(x - THUMB_WIDTH) + 1;
    let right = x + 1 + i32::from(frames.iter().all(|f| x + 1 < f.size[X]) && reaches(x + 1));
    // Both runs are flat, and swap the same two colours. A border is thinner than a thumb.
    let is_flat = [(upper.clone(), colours[0]), (lower.clone(), colours[1])]
        .into_iter()
        .all(|(run, colour)| like(run.clone(), colour) + CELL as usize / 2 > run.len());
    // The stem of a line's last letter is as long as a short thumb, but has print beside it.
    let has_neighbours =
        || moved().any(|y| ((left - 2 * CELL).max(0)..left - 1).any(|x| change(x, y) != 0));
    if !is_flat
        || (length <= THUMB_WIDTH && has_neighbours())
        || first.max(second) <= 2 * first.min(second)
        || length <= 2 * CELL
        || right - left <= 2
    {
        return None;
    }
    let tops = [upper.start, lower.end - length];
    let mut rects = tops.map(|top| Rect::new([left, top], [right - left, length]));
    if second < first {
        rects.reverse();
    }
    Some(Thumb { rects })
}
