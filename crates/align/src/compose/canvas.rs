//! A picture that grows in any direction without moving what it holds.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use rayon::prelude::*;

use super::exposure::Exposure;
use crate::Sample;
use crate::frame::View;
use crate::geometry::{Point, Rect, X, Y, sub};

/// The side of a tile. Larger ones waste more at the page's edges.
const TILE: i32 = 128;
/// Tiles that are painted together.
const RUN: usize = 8;

/// Transparent black where nothing was painted.
#[derive(Clone, Debug, Default)]
pub(crate) struct Canvas<T> {
    tiles: HashMap<Point, Vec<[T; 4]>>,
}

/// How a source's visible pixels reach the canvas.
#[derive(Clone, Debug)]
pub(super) enum Mode {
    Over,
    /// Only where the canvas is still empty.
    Under,
    /// From the canvas to the source over these lines of an axis, or back if `rising` is false.
    Fade {
        axis: usize,
        lines: Range<i32>,
        rising: bool,
    },
    /// The source is one line, repeated along this axis.
    Repeat {
        axis: usize,
    },
    /// Empties the canvas.
    Erase,
}

/// A frame at its place on the canvas.
#[derive(Clone, Copy)]
pub(super) struct Source<'a, T> {
    pub(super) view: View<'a, T>,
    pub(super) position: Point,
    pub(super) exposure: Exposure,
}

pub(crate) struct Stroke<'a, T> {
    pub(super) area: Rect,
    pub(super) source: Source<'a, T>,
    pub(super) mode: Mode,
}

impl<T: Sample> Canvas<T> {
    /// Paints the strokes in order. A task takes a run of tiles a row at a time, since memory is
    /// read several times faster in long runs.
    pub(crate) fn paint(&mut self, strokes: &[Stroke<'_, T>]) {
        let _span = tracing::info_span!("paint").entered();
        let mut work = BTreeMap::<[i32; 2], Vec<&Stroke<'_, T>>>::new();
        for stroke in strokes {
            for [x, y] in stroke.area.squares(TILE).points() {
                work.entry([y, x]).or_default().push(stroke);
            }
        }
        let mut work: Vec<_> = work
            .into_iter()
            .map(|([y, x], strokes)| {
                ([x, y], self.tiles.remove(&[x, y]).unwrap_or_default(), strokes)
            })
            .collect();
        work.par_chunks_mut(RUN).for_each(|run| {
            for row in 0..TILE {
                for (at, tile, strokes) in run.iter_mut() {
                    if row == 0 {
                        tile.reserve_exact((TILE * TILE) as usize - tile.len());
                    }
                    // A new tile is cleared a row at a time, so that the row is still in the cache.
                    let start = (row * TILE) as usize;
                    tile.resize(tile.len().max(start + TILE as usize), Default::default());
                    let line = Rect::new([at[X] * TILE, at[Y] * TILE + row], [TILE, 1]);
                    for stroke in strokes.iter() {
                        let area = stroke.area.intersect(line);
                        if !area.is_empty() {
                            let start = start + (area.min[X] - line.min[X]) as usize;
                            stroke.paint_run(area.min, &mut tile[start..][..area.len(X) as usize]);
                        }
                    }
                }
            }
        });
        self.tiles.extend(work.into_iter().map(|(at, tile, _)| (at, tile)));
    }

    /// Copies the pixels of one row from `start` on.
    pub(crate) fn read(&self, [mut x, y]: Point, mut out: &mut [[T; 4]]) {
        while !out.is_empty() {
            let [column, row] = [x, y].map(|v| v.rem_euclid(TILE));
            let (run, rest) = out.split_at_mut(out.len().min((TILE - column) as usize));
            match self.tiles.get(&[x, y].map(|v| v.div_euclid(TILE))) {
                Some(tile) => {
                    run.copy_from_slice(&tile[(row * TILE + column) as usize..][..run.len()])
                }
                None => run.fill(Default::default()),
            }
            (x, out) = (x + TILE - column, rest);
        }
    }
}

impl<T: Sample> Stroke<'_, T> {
    fn paint_run(&self, start: Point, out: &mut [[T; 4]]) {
        let Source { view, position, exposure } = self.source;
        let (mut from, empty) = (sub(start, position), T::default());
        if let Mode::Repeat { axis } = self.mode {
            from[axis] = 0;
        }
        let plain = exposure == Exposure::UNCHANGED;
        let exposed = |pixel| if plain { pixel } else { exposure.apply(pixel) };
        match &self.mode {
            Mode::Erase => out.fill([empty; 4]),
            Mode::Repeat { axis: X } => out.fill(exposed(view.at(from))),
            Mode::Over | Mode::Repeat { .. } => {
                let run = view.run(from, out.len() as i32);
                if plain && T::all_visible(run) {
                    return out.copy_from_slice(run);
                }
                for (out, &pixel) in out.iter_mut().zip(run).filter(|(_, pixel)| pixel[3] != empty)
                {
                    *out = exposed(pixel);
                }
            }
            Mode::Under if T::all_visible(out) => {}
            Mode::Under => {
                let run = view.run(from, out.len() as i32);
                for (out, &pixel) in out
                    .iter_mut()
                    .zip(run)
                    .filter(|(out, pixel)| out[3] == empty && pixel[3] != empty)
                {
                    *out = exposed(pixel);
                }
            }
            Mode::Fade { axis, lines, rising } => {
                let run = view.run(from, out.len() as i32);
                for ((x, out), &pixel) in
                    (start[X]..).zip(out).zip(run).filter(|(_, pixel)| pixel[3] != empty)
                {
                    let along =
                        (([x, start[Y]][*axis] - lines.start) as f32 + 0.5) / lines.len() as f32;
                    let share = if out[3] == empty {
                        1.0
                    } else if *rising {
                        along
                    } else {
                        1.0 - along
                    };
                    let pixel = exposed(pixel);
                    *out = [0, 1, 2, 3].map(|c| {
                        T::from_f32(out[c].into() * (1.0 - share) + pixel[c].into() * share)
                    });
                }
            }
        }
    }
}
