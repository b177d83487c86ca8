//! What the matcher keeps of a frame: its luma, how much detail each cell has, and the samples that
//! the searches read. Positions are relative to the frame's visible part.

pub(crate) mod corners;
pub(crate) mod strips;

use std::ops::Range;
use std::sync::OnceLock;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u64x4};
use rayon::prelude::*;

use self::corners::Corners;
use self::strips::Strips;
use crate::cpu::simd::{LANES, lanes, load, sad};
use crate::frame::View;
use crate::geometry::{Grid, Point, Rect, X, Y};
use crate::link::CELL;
use crate::packed::Packed;
use crate::tuning::{FLAT, SLOPE_REACH, STRAY};
use crate::{Error, Feature, Options, Sample};

/// The mean absolute difference of two normal samples, in standard deviations: 2 over root pi.
const MEAN_DIFFERENCE: f32 = std::f32::consts::FRAC_2_SQRT_PI;
/// Pixel rows in one task.
const BAND: usize = 64;

/// Writes one row of luma, and returns the row's transparent runs. Both are in frame coordinates.
pub(crate) type RowReader<'a> = &'a (dyn Fn(i32, &mut [u8]) -> Vec<Range<i32>> + Sync);

#[derive(Debug)]
pub(crate) struct Features {
    /// The part of the frame that `luma` covers.
    pub(crate) rect: Rect,
    pub(crate) luma: Packed,
    /// The lesser of each whole cell's summed slopes across and down, less what noise explains.
    /// It is 0 for blank cells and straight lines, which fix no position.
    pub(crate) ink: Grid<u16>,
    /// The cells that transparent pixels touch, if there are any.
    holes: Option<Grid<bool>>,
    window_rows: u32,
    feature: Feature,
    strips: OnceLock<Strips>,
    corners: OnceLock<Corners>,
}

impl Features {
    pub(crate) fn of_view<T: Sample>(
        frame: View<'_, T>,
        options: &Options,
        index: usize,
    ) -> Result<Self, Error> {
        let frame = frame.visible(options.input_crop, index)?;
        Ok(Self::new(frame.rect, options, &|y, out| frame.luma(y, out)))
    }

    pub(crate) fn new(rect: Rect, options: &Options, read: RowReader<'_>) -> Self {
        Self::read(rect, options.window_rows, options.feature, read)
    }

    /// The features of these rows of `luma` alone, which must have no holes.
    pub(crate) fn of_rows(&self, rows: Range<i32>) -> Self {
        let top = self.rect.min[Y];
        let rect = self.rect.with_range(Y, top + rows.start..top + rows.end);
        Self::read(rect, self.window_rows, self.feature, &|y, out| {
            out.copy_from_slice(self.luma.row(y - top));
            Vec::new()
        })
    }

    fn read(rect: Rect, window_rows: u32, feature: Feature, read: RowReader<'_>) -> Self {
        let _span = tracing::info_span!("features").entered();
        let (luma, holes) = read_luma(rect, read);
        let mut ink = Grid::<u16>::new(Rect::of_size(rect.size().map(|side| side / CELL)));
        let rows = ink.values.par_chunks_mut(ink.rect.len(X).max(1) as usize).enumerate();
        rows.with_min_len(BAND / CELL as usize).for_each(|(y, out)| {
            dispatch!(Level::new(), simd => ink_row(simd, &luma, y as i32 * CELL, out));
        });
        let slope_per_level = MEAN_DIFFERENCE * (CELL * CELL) as f32;
        let quiet = quantile(sample(&ink.values).map(|&ink| f32::from(ink)), STRAY);
        let deviation = (quiet / slope_per_level).min(FLAT.sqrt());
        // A cell has ink if its slopes pass those of the noise by half of a flat cell's.
        let least = ((deviation + FLAT.sqrt() / 2.0) * slope_per_level) as u16;
        ink.values.iter_mut().for_each(|ink| *ink = ink.saturating_sub(least));
        Self {
            rect,
            luma,
            ink,
            holes,
            window_rows,
            feature,
            strips: OnceLock::new(),
            corners: OnceLock::new(),
        }
    }

    pub(crate) fn strips(&self) -> &Strips {
        lazily(&self.strips, || self.strips_of(0..self.luma.size[X]))
    }

    pub(crate) fn strips_of(&self, columns: Range<i32>) -> Strips {
        Strips::new(&self.luma, columns, self.window_rows, self.feature)
    }

    pub(crate) fn corners(&self) -> &Corners {
        lazily(&self.corners, || Corners::new(&self.luma, &self.ink))
    }

    pub(crate) fn has_holes(&self) -> bool {
        self.holes.is_some()
    }

    /// Whether transparent pixels may touch the cell-sized square at this corner.
    pub(crate) fn is_holed(&self, corner: Point) -> bool {
        let touched = || Rect::new(corner, [CELL + 1; 2]).squares(CELL).points();
        self.holes.as_ref().is_some_and(|holes| touched().any(|cell| holes.get(cell)))
    }
}

/// `get_or_init` could deadlock: while `make` waits for rayon, its thread may take up another task
/// that asks for the same value.
fn lazily<T>(cell: &OnceLock<T>, make: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value = make();
        cell.get_or_init(|| value)
    })
}

/// Evenly spaced values, enough for a quantile. The step is odd, so it seldom keeps to few columns.
pub(crate) fn sample<T>(values: &[T]) -> impl Iterator<Item = &T> {
    values.iter().step_by((values.len() >> 12) | 1)
}

/// The value that this share of the values lies below, or 0 if there are none.
pub(crate) fn quantile(values: impl Iterator<Item = f32>, share: f32) -> f32 {
    let mut values: Vec<f32> = values.collect();
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    *values.select_nth_unstable_by((last as f32 * share) as usize, f32::total_cmp).1
}

fn read_luma(rect: Rect, read: RowReader<'_>) -> (Packed, Option<Grid<bool>>) {
    let (mut luma, width) = (Packed::zeroed(rect.size()), rect.len(X) as usize);
    let cells = Rect::of_size(rect.size()).squares(CELL);
    let mut holes = Grid::<bool>::new(cells);
    let (band_cells, columns) = (BAND / CELL as usize, cells.len(X) as usize);
    let bands = luma.pixels_mut().par_chunks_mut(BAND * width);
    let bands = bands.zip(holes.values.par_chunks_mut(band_cells * columns)).enumerate();
    bands.for_each(|(band, (out, holes))| {
        for (y, out) in out.chunks_mut(width).enumerate() {
            for x in read(rect.min[Y] + (band * BAND + y) as i32, out).into_iter().flatten() {
                let x = (x - rect.min[X]) as usize;
                // The colour under an alpha of 0 means nothing.
                out[x] = 0;
                holes[y / CELL as usize * columns + x / CELL as usize] = true;
            }
        }
    });
    (luma, holes.values.contains(&true).then_some(holes))
}

#[inline(always)]
fn ink_row<S: Simd>(simd: S, luma: &Packed, top: i32, out: &mut [u16]) {
    let [width, height] = luma.size;
    for (x, out) in (0..).step_by(LANES).zip(out.chunks_mut(LANES / CELL as usize)) {
        let inside = lanes(simd, 0, width - SLOPE_REACH - x);
        let [mut across, mut down] = [u64x4::splat(simd, 0); 2];
        for y in top..top + CELL {
            let at = luma.position([x, y]);
            let here = load(simd, &luma.bytes, at);
            let right = load(simd, &luma.bytes, at + SLOPE_REACH as usize);
            let below =
                load(simd, &luma.bytes, luma.position([x, (y + SLOPE_REACH).min(height - 1)]));
            across += sad(simd, here & inside, right & inside);
            down += sad(simd, here, below);
        }
        for ((out, across), down) in out.iter_mut().zip(across.to_array()).zip(down.to_array()) {
            *out = across.min(down) as u16;
        }
    }
}
