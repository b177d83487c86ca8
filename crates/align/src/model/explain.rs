//! Explains every cell of both frames under one shift.
//!
//! The second frame is tiled from its corner, and the first so that the shift lays cell on cell.
//! One index then names a place on the page in both.

use super::cells::Tolerance;
use super::scene::Scene;
use crate::cpu::compare::{Moments, Overlap, whole_cells};
use crate::features::{quantile, sample};
use crate::geometry::{Grid, Point, Rect, Shift, X, Y, add, main_axis, on_axis, sub};
use crate::link::{CELL, Label, Labels};
use crate::tuning::{FAR_WORSE, FEW, FLAT, LEVEL, STRAY};

/// What the unshifted frames say of one frame's cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rest {
    /// It changed on the screen.
    #[default]
    Changed,
    /// It is blank in both frames.
    Blank,
    /// It lies in a bar or a side column, at the rim of one, or inside something pinned.
    Margin,
    /// It has the same detail in both frames.
    Pinned,
}

/// What the shift says of a place that both frames show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Fit {
    /// Not compared.
    #[default]
    Masked,
    /// They agree, which proves nothing.
    Agrees,
    /// They agree in detail that the unshifted frames do not share.
    Match,
    /// They differ, where one frame may have something fixed.
    Excused,
    /// They differ.
    Conflict,
}

pub(crate) struct Explanation {
    pub(crate) shift: Shift,
    pub(crate) noise: f32,
    pub(super) fits: Grid<Fit>,
    /// For each frame, over the cells where the screen shows both.
    pub(super) rests: [Grid<Rest>; 2],
    /// The second frame's cells between the bars.
    pub(super) viewport: Rect,
}

/// The frames compared for one shift.
#[derive(Clone, Copy)]
pub(crate) struct Compared<'a> {
    pub(crate) shift: Shift,
    pub(crate) shifted: &'a Grid<Moments>,
    /// Without the shift, on the first frame's cells and on the second's.
    pub(crate) unshifted: [&'a Grid<Moments>; 2],
}

impl Compared<'_> {
    /// What has to be compared for a shift: `shifted`, and the first of `unshifted`.
    pub(crate) fn overlaps(sizes: [Point; 2], shift: Shift) -> [Overlap; 2] {
        [Overlap::new(sizes, [shift, [0, 0]]), Overlap::new(sizes, [shift, shift])]
    }

    /// The top-left pixel of a cell in one frame.
    #[inline]
    pub(super) fn corner(&self, side: usize, cell: Point) -> Point {
        add(cell.map(|v| v * CELL), [self.shift, [0, 0]][side])
    }

    /// The typical noise of the cells that the shift fits at least as well as no shift does.
    fn noise(&self) -> f32 {
        let rect = self.shifted.rect;
        let step = self.shifted.values.len() / sample(&self.shifted.values).count().max(1);
        let samples = (0..).zip(&self.shifted.values).step_by(step | 1).filter(|&(i, cell)| {
            let at = || add(rect.min, [i % rect.len(X), i / rect.len(X)]);
            let is_better = |p| {
                !self.unshifted[1].rect.contains(p)
                    || cell.residual() <= self.unshifted[1][p].residual()
            };
            cell.is_alike() && is_better(at())
        });
        let noises: Vec<f32> = samples.map(|(_, cell)| cell.noise()).collect();
        // Among a few cells, one digit that differs is more than the strays' share.
        let trust = (noises.len() as f32 / FEW as f32 - 1.0).clamp(0.0, 1.0);
        quantile(noises.into_iter(), 0.5 + (0.5 - STRAY) * trust)
    }
}

impl Explanation {
    pub(crate) fn new(scene: &Scene<'_>, compared: Compared<'_>) -> Self {
        let Compared { shift, shifted, unshifted } = compared;
        let noise = compared.noise().max(scene.hints.noise.unwrap_or(0.0));
        let tolerance = Tolerance::new(noise);
        let mut rests = unshifted.map(|cells| {
            let rest = |cell: &Moments| match (tolerance.accepts(cell), cell.is_alike()) {
                (false, _) => Rest::Changed,
                (true, false) => Rest::Blank,
                (true, true) => Rest::Pinned,
            };
            Grid { rect: cells.rect, values: cells.values.iter().map(rest).collect() }
        });
        let fit = |cell| if tolerance.accepts(cell) { Fit::Agrees } else { Fit::Conflict };
        let mut fits =
            Grid { rect: shifted.rect, values: shifted.values.iter().map(fit).collect() };
        let is_moved = shift != [0, 0];
        for ((at, cell), fit) in rows(shifted).zip(&mut fits.values) {
            if scene.is_masked
                && (0..2).any(|side| scene.mask(side, compared.corner(side, at)).is_some())
            {
                *fit = Fit::Masked;
            } else if *fit == Fit::Agrees && cell.is_alike() {
                // A small shift of soft detail is within the tolerance, and still fits far better.
                for (rests, unshifted) in rests.iter_mut().zip(unshifted) {
                    if rests.get(at) != Rest::Changed
                        && unshifted[at].residual() > FAR_WORSE * cell.residual() + FLAT
                    {
                        rests[at] = Rest::Changed;
                    }
                }
                if scene.frames[1].ink[at] > 0 && (!is_moved || rests[1].get(at) == Rest::Changed) {
                    *fit = Fit::Match;
                }
            }
        }
        let mut viewport = whole_cells(scene.sizes()[1], [0, 0]);
        if is_moved {
            let [_, bars] = rests.each_mut().map(|rests| mark_margins(rests, shift));
            viewport = Rect { min: add(viewport.min, bars[0]), max: sub(viewport.max, bars[1]) };
            rests.iter_mut().for_each(|rests| mark_insides(rests, shifted));
            for ((at, _), fit) in rows(shifted).zip(&mut fits.values) {
                if *fit == Fit::Conflict
                    && (0..2)
                        .any(|side| is_fixed(scene, &rests, side, at, compared.corner(side, at)))
                {
                    *fit = Fit::Excused;
                }
            }
        }
        Self { shift, noise, fits, rests, viewport }
    }

    /// The top-left pixels of the second frame's matching cells.
    pub(crate) fn matches(&self) -> Vec<Point> {
        let matches = rows(&self.fits).filter(|(_, fit)| **fit == Fit::Match);
        matches.map(|(cell, _)| cell.map(|v| v * CELL)).collect()
    }

    pub(crate) fn labels(&self, scene: &Scene<'_>) -> [Labels; 2] {
        let (origins, viewport) = ([self.shift, [0, 0]], self.narrowed_viewport().scaled(CELL));
        let whole = whole_cells(scene.sizes()[1], [0, 0]).scaled(CELL);
        let is_moved = self.shift != [0, 0];
        let labels = |side: usize| {
            let frame = scene.frames[side];
            let corner = |side: usize, cell: Point| add(cell.map(|v| v * CELL), origins[side]);
            // A side without a bar reaches the frame's edge, whatever its size.
            let end = |axis: usize| match viewport.max[axis] == whole.max[axis] {
                true => frame.luma.size[axis],
                false => viewport.max[axis].min(frame.luma.size[axis]),
            };
            let viewport = Rect { min: viewport.min, max: [end(X), end(Y)] };
            let label = |cell: Point| {
                let (rest, corner) = (self.rests[side].get(cell), corner(side, cell));
                let is_outside = || !viewport.contains(add(corner, [CELL / 2; 2]));
                scene.mask(side, corner).unwrap_or_else(|| match self.fits.get(cell) {
                    Fit::Match if is_moved => Label::Moved,
                    _ if rest >= Rest::Margin && is_outside() => Label::Fixed,
                    Fit::Match | Fit::Agrees => Label::Plain,
                    Fit::Conflict => Label::Changed,
                    Fit::Excused if is_fixed(scene, &self.rests, side, cell, corner) => {
                        Label::Fixed
                    }
                    Fit::Excused => Label::Revealed,
                    Fit::Masked if rest == Rest::Pinned && is_moved => Label::Fixed,
                    Fit::Masked => Label::Alone,
                })
            };
            let mut cells = Grid::new(whole_cells(frame.luma.size, origins[side]));
            let rows = cells.values.chunks_mut(cells.rect.len(X).max(1) as usize);
            for (row, y) in rows.zip(cells.rect.range(Y)) {
                row.iter_mut().zip(cells.rect.range(X)).for_each(|(out, x)| *out = label([x, y]));
            }
            let origin = add(origins[side], frame.rect.min);
            Labels { origin, cells, viewport: viewport.moved(frame.rect.min) }
        };
        rayon::join(|| labels(0), || labels(1)).into()
    }

    /// The viewport without side columns that are fixed. A column that merely did not change is
    /// kept: that is how a table looks that scrolled by whole rows.
    fn narrowed_viewport(&self) -> Rect {
        let along = main_axis(self.shift);
        let (across, rests) = (1 - along, &self.rests[1]);
        if self.shift[across] != 0 || self.shift[along] == 0 {
            return self.viewport;
        }
        let cells = |line: i32| self.viewport.range(along).map(move |at| on_axis(along, at, line));
        let is_dead = |&line: &i32| cells(line).all(|cell| rests.get(cell) != Rest::Changed);
        let is_fixed = |&line: &i32| {
            let between_bars = |cell: Point| {
                self.viewport.grown(-1).range(along).contains(&cell[along])
                    && (self.viewport.grown(-2).range(along))
                        .contains(&(cell[along] + self.shift[along] / CELL))
            };
            cells(line).any(|cell| self.fits.get(cell) == Fit::Excused && between_bars(cell))
        };
        let lines = self.viewport.range(across);
        let start = lines.clone().take_while(is_dead).filter(is_fixed).last();
        let end = lines.clone().rev().take_while(is_dead).filter(is_fixed).last();
        let range = start.map_or(lines.start, |line| line + 1)..end.unwrap_or(lines.end);
        if range.is_empty() { self.viewport } else { self.viewport.with_range(across, range) }
    }
}

/// Every value with its position, row by row.
#[inline]
pub(super) fn rows<T>(grid: &Grid<T>) -> impl Iterator<Item = (Point, &T)> {
    let Rect { min: [left, top], max: [right, _] } = grid.rect;
    let (mut x, mut y) = (left - 1, top);
    grid.values.iter().map(move |value| {
        x += 1;
        if x == right {
            (x, y) = (left, y + 1);
        }
        ([x, y], value)
    })
}

fn is_fixed(
    scene: &Scene<'_>,
    rests: &[Grid<Rest>; 2],
    side: usize,
    cell: Point,
    corner: Point,
) -> bool {
    let centre = add(add(corner, scene.frames[side].rect.min), [CELL / 2; 2]);
    rests[side].get(cell) >= Rest::Margin
        || scene.hints.fixed.is_some_and(|earlier| earlier.at(centre) == Label::Fixed)
}

/// Marks the blank inside of what is pinned, such as a button: it adjoins the rim, and has another
/// level than the page that the other frame shows there.
fn mark_insides(rests: &mut Grid<Rest>, shifted: &Grid<Moments>) {
    let is_hidden = |at: Point| shifted.get(at).step().abs() > LEVEL;
    let rim = rows(rests).filter(|&(at, &rest)| rest == Rest::Pinned && is_hidden(at));
    let mut open: Vec<Point> = rim.map(|(at, _)| at).collect();
    while let Some(cell) = open.pop() {
        for at in Rect::new(cell, [1, 1]).grown(1).points() {
            if rests.get(at) == Rest::Blank && is_hidden(at) {
                rests[at] = Rest::Margin;
                open.push(at);
            }
        }
    }
}

/// Marks the lines along the shift that did not change, and each other line's unchanged run from
/// either end. Returns the depth of the bars in cells: at the start of each axis, and at its end.
fn mark_margins(rests: &mut Grid<Rest>, shift: Shift) -> [Point; 2] {
    let (rect, mut bars, mut margins) = (rests.rect, [[0; 2]; 2], Vec::new());
    for axis in [X, Y].into_iter().filter(|&axis| shift[axis] != 0) {
        let runs = |line: i32| {
            let is_changed = |at: i32| rests[on_axis(axis, at, line)] == Rest::Changed;
            let start = rect.range(axis).position(is_changed)?;
            Some([start as i32, rect.range(axis).rev().position(is_changed)? as i32])
        };
        let runs: Vec<Option<[i32; 2]>> = rect.range(1 - axis).map(runs).collect();
        for (end, bar) in bars.iter_mut().enumerate() {
            bar[axis] = quantile(runs.iter().flatten().map(|runs| runs[end] as f32), STRAY) as i32;
        }
        for (line, runs) in rect.range(1 - axis).zip(runs) {
            // A run grows by the cell that its edge may cross.
            let [start, end] = [0, 1].map(|end| {
                let run = runs.map_or(rect.len(axis), |runs| runs[end].max(bars[end][axis]));
                run + i32::from(run > 0)
            });
            let line = rect.with_range(1 - axis, line..line + 1);
            margins.push(line.with_range(axis, rect.min[axis]..rect.min[axis] + start));
            margins
                .extend(runs.map(|_| line.with_range(axis, rect.max[axis] - end..rect.max[axis])));
        }
    }
    for margin in margins {
        margin
            .intersect(rect)
            .points()
            .for_each(|cell| rests[cell] = rests[cell].max(Rest::Margin));
    }
    bars
}
