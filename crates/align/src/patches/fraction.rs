//! Settles a shift to a fraction of a pixel, by Lucas and Kanade's method on each of some patches.

use fearless_simd::{Level, dispatch};

use super::{Pictures, SIZE};
use crate::features::quantile;
use crate::geometry::{Point, Shift, X, Y, add, sub};
use crate::tuning::{ROUNDS, SIGNIFICANT};

const WIDTH: usize = SIZE[X] as usize;
const HEIGHT: usize = SIZE[Y] as usize;
/// Pixels that a patch may move, and that the binomial filter reads on each side.
const REACH: usize = 2;
/// Pixels around a patch that are read.
pub(super) const MARGIN: i32 = 2 * REACH as i32;

/// A patch with [`REACH`] more pixels on each side.
type Smoothed = [[f32; WIDTH + 2 * REACH]; HEIGHT + 2 * REACH];

#[derive(Clone, Copy, Debug)]
pub(crate) struct Refined {
    /// What to add to the shift. It is 0 along an axis where the patches cannot tell it from 0, so
    /// that frames which moved by whole pixels never drift.
    pub(crate) fraction: [f32; 2],
    /// What still differs in the median patch, as the move in pixels that would differ as much.
    pub(crate) misfit: f32,
}

/// `corners` are of patches of the second frame that lie at about `shift` in the first.
pub(crate) fn refine(pictures: &Pictures<'_>, shift: Shift, corners: &[Point]) -> Option<Refined> {
    let is_held = |&&corner: &&Point| {
        pictures.holds(1, corner, MARGIN) && pictures.holds(0, add(corner, shift), MARGIN)
    };
    let corners: Vec<Point> = corners.iter().filter(is_held).copied().collect();
    let is_exact = |&&corner: &&Point| {
        let [(a, a_stride), (b, b_stride)] =
            [pictures.from(0, add(corner, shift)), pictures.from(1, corner)];
        (0..HEIGHT).all(|y| a[y * a_stride..][..WIDTH] == b[y * b_stride..][..WIDTH])
    };
    if 2 * corners.iter().filter(is_exact).count() > corners.len() {
        return Some(Refined { fraction: [0.0; 2], misfit: 0.0 });
    }
    let mut fits = Vec::new();
    dispatch!(Level::new(), _simd => {
        for &corner in &corners {
            fits.extend(fit(&smooth(pictures, 0, add(corner, shift)), &smooth(pictures, 1, corner)));
        }
    });
    // Two patches have no spread to judge their median by.
    if fits.len() < 3 || 2 * fits.len() < corners.len() {
        return None;
    }
    let along = |axis: usize| {
        let middle = quantile(fits.iter().map(|fit| fit.fraction[axis]), 0.5);
        let spread = quantile(fits.iter().map(|fit| (fit.fraction[axis] - middle).abs()), 0.5);
        // The standard error of the median of a normal sample, from its median absolute deviation.
        let error = 1.86 * spread / (fits.len() as f32).sqrt();
        if middle.abs() > SIGNIFICANT * error { middle } else { 0.0 }
    };
    let misfit = quantile(fits.iter().map(|fit| fit.misfit), 0.5);
    Some(Refined { fraction: [X, Y].map(along), misfit })
}

/// Sharp text is aliased, and would pull every shift towards a whole pixel.
#[inline(always)]
fn smooth(pictures: &Pictures<'_>, side: usize, corner: Point) -> Smoothed {
    let (bytes, stride) = pictures.from(side, sub(corner, [MARGIN; 2]));
    let mut rows = [[0u16; WIDTH + 2 * REACH]; HEIGHT + 4 * REACH];
    for (y, row) in rows.iter_mut().enumerate() {
        let bytes = &bytes[y * stride..][..WIDTH + 4 * REACH];
        for (x, out) in row.iter_mut().enumerate() {
            let at = |i: usize| u16::from(bytes[x + i]);
            *out = at(0) + at(4) + 4 * (at(1) + at(3)) + 6 * at(2);
        }
    }
    let mut smoothed = [[0.0; WIDTH + 2 * REACH]; HEIGHT + 2 * REACH];
    for (y, row) in smoothed.iter_mut().enumerate() {
        for (x, out) in row.iter_mut().enumerate() {
            let at = |i: usize| rows[y + i][x];
            *out = f32::from(at(0) + at(4) + 4 * (at(1) + at(3)) + 6 * at(2)) / 256.0;
        }
    }
    smoothed
}

/// The mean of each of `N` values over a patch. Columns are summed apart, so that it vectorises.
#[inline(always)]
fn means<const N: usize>(values: impl Fn(usize, usize) -> [f32; N]) -> [f32; N] {
    let mut columns = [[0.0; WIDTH]; N];
    for y in 0..HEIGHT {
        for x in 0..WIDTH {
            for (sums, value) in columns.iter_mut().zip(values(x, y)) {
                sums[x] += value;
            }
        }
    }
    columns.map(|sums| sums.iter().sum::<f32>() / (WIDTH * HEIGHT) as f32)
}

/// Finds the move that lays `first` on `second`, whatever their difference in brightness.
#[inline(always)]
fn fit(first: &Smoothed, second: &Smoothed) -> Option<Refined> {
    let slope = |x: usize, y: usize| {
        let (x, y) = (x + REACH, y + REACH);
        [second[y][x + 1] - second[y][x - 1], second[y + 1][x] - second[y - 1][x]].map(|v| v / 2.0)
    };
    let [mx, my, xx, xy, yy] = means(|x, y| {
        let [gx, gy] = slope(x, y);
        [gx, gy, gx * gx, gx * gy, gy * gy]
    });
    let [xx, xy, yy] = [xx - mx * mx, xy - mx * my, yy - my * my];
    let determinant = xx * yy - xy * xy;
    let (mut moved, mut misfit) = ([0.0f32; 2], 0.0);
    for _ in 0..ROUNDS {
        let [left, top] = moved.map(|v| ((v.floor() + REACH as f32) as usize).min(2 * REACH - 1));
        let [u, v] = moved.map(|v| v - v.floor());
        let [e, ee, ex, ey] = means(|x, y| {
            let along = |y: usize| first[y][x + left] * (1.0 - u) + first[y][x + left + 1] * u;
            let sampled = along(y + top) * (1.0 - v) + along(y + top + 1) * v;
            let (error, [gx, gy]) = (second[y + REACH][x + REACH] - sampled, slope(x, y));
            [error, error * error, error * gx, error * gy]
        });
        let [ex, ey] = [ex - e * mx, ey - e * my];
        moved[X] += (yy * ex - xy * ey) / determinant;
        moved[Y] += (xx * ey - xy * ex) / determinant;
        misfit = (2.0 * (ee - e * e).max(0.0) / (xx + yy)).sqrt();
        // A patch without detail both ways gives no number at all.
        if !moved.iter().all(|v| v.abs() < REACH as f32) {
            return None;
        }
    }
    Some(Refined { fraction: moved, misfit })
}
