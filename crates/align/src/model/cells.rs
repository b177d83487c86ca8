//! When two cells agree, given the noise of their frames.

use crate::cpu::compare::Moments;
use crate::link::CELL;
use crate::tuning::{EXACT, FLAT, GRAIN, LEVEL, LOOSE, SLACK};

const AREA: f32 = (CELL * CELL) as f32;

impl Moments {
    /// Of one frame's cell.
    #[inline]
    pub(crate) fn variance(&self, side: usize) -> f32 {
        self.scatters[side] as i32 as f32 / (AREA * AREA)
    }

    /// The sum of both frames' variances.
    #[inline]
    pub(crate) fn detail(&self) -> f32 {
        (self.scatters[0] + self.scatters[1]) as i32 as f32 / (AREA * AREA)
    }

    /// The variance of the difference.
    #[inline]
    pub(crate) fn residual(&self) -> f32 {
        self.variance(2)
    }

    /// The second frame's mean less the first's.
    #[inline]
    pub(crate) fn step(&self) -> f32 {
        (i32::from(self.sums[1]) - i32::from(self.sums[0])) as f32 / AREA
    }

    /// Whether both frames show the same detail, if roughly.
    #[inline]
    pub(crate) fn is_alike(&self) -> bool {
        let detail = self.detail();
        (detail > 2.0 * FLAT) & (self.residual() < LOOSE * detail) & (self.step().abs() <= LEVEL)
    }

    /// The noise that would account for the residual, in levels.
    #[inline]
    pub(crate) fn noise(&self) -> f32 {
        self.residual() / (self.detail() + GRAIN).sqrt()
    }

    /// Near 1 where both frames have print, and 0 where either is blank.
    pub(crate) fn sharpness(&self) -> f32 {
        sharpness(self.variance(0).min(self.variance(1)))
    }
}

/// Each two values of a cell that touch, across and down.
pub(crate) fn neighbours<T: Copy, const N: usize>(
    rows: &[[T; N]; N],
) -> impl Iterator<Item = (T, T)> {
    let across = rows.iter().flat_map(|row| row.iter().zip(&row[1..]));
    let down = rows.as_flattened().iter().zip(rows[1..].as_flattened());
    across.chain(down).map(|(&a, &b)| (a, b))
}

pub(crate) fn sharpness(variance: f32) -> f32 {
    variance / (variance + GRAIN)
}

/// The [`Moments::noise`] that alike cells may have and still agree.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tolerance(f32);

impl Tolerance {
    pub(crate) const LOSSLESS: Self = Self(EXACT);
    pub(crate) const LOOSEST: Self = Self(f32::INFINITY);

    /// For a pair with this typical noise.
    pub(crate) fn new(noise: f32) -> Self {
        Self(SLACK * noise + EXACT)
    }

    #[inline]
    pub(crate) fn accepts(&self, cell: &Moments) -> bool {
        let (residual, detail) = (cell.residual(), cell.detail());
        let is_noise = residual * residual <= self.0 * self.0 * (detail + GRAIN);
        (cell.step().abs() <= LEVEL)
            & ((residual <= FLAT) | (is_noise & (residual <= LOOSE * detail)))
    }
}
