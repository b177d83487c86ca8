//! Repairs samples that are stuck far too high.
//!
//! Light that comes through a lens always spills on to the sites beside the one that it falls on.
//! A sample that towers over its own colour, while no neighbour of any colour is raised, is a fault.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;
use twinpass_gpu_core::{Plane, PlaneMut};

use crate::cfa::Layout;
use crate::{Cfa, Error, Levels, Mosaic, Sample, SampleFormat};

/// The surroundings of a sample reach this far.
const RADIUS: usize = 3;
/// A hot sample exceeds its colour's median by at least this share of the white level, and in
/// integers by this many codes, under which flat areas are only rounded.
const MIN_SHARE: f32 = 1.0 / 512.0;
const MIN_CODES: f32 = 8.0;
/// A star 1.5 samples wide raises the four sites beside its centre by 29% of its peak, or by 14%
/// where they are half as sensitive. Hot samples raise them by less than half of that.
const MAX_SPILL: f32 = 0.07;
/// The excess, in standard deviations of the surroundings, from which that spill can be told from
/// none: the limit is then 2.2 deviations of the mean of the four from either.
const MIN_DEVIATIONS: f32 = 16.0;
/// Noise may raise one of the eight neighbours by this many deviations.
const NEIGHBOUR_DEVIATIONS: f32 = 3.0;
/// The standard deviation of a normal distribution over its mean absolute deviation.
const NORMAL_DEVIATION: f32 = 1.2533;
/// Samples are screened this many at a time.
const RUN: usize = 64;

/// Replaces each isolated hot sample by the median of its colour around it, and gives their number.
/// Lines one sample wide, and stars from about 1.5 samples wide, are left alone. It runs on the CPU,
/// ahead of either backend.
///
/// # Errors
/// If the mosaic is smaller than one cell, or the levels are invalid.
pub fn repair_hot_pixels<T: Sample>(
    mut samples: PlaneMut<'_, T>,
    cfa: Cfa,
    levels: Levels,
) -> Result<usize, Error> {
    let _span = tracing::info_span!("repair hot pixels").entered();
    let ([width, height], stride) = (samples.size(), samples.stride());
    let plane = Plane::with_stride(&*samples.data_mut(), width, height, stride)?;
    Mosaic::new(plane, cfa).with_levels(levels).sensor.validate()?;
    let codes = if T::FORMAT == SampleFormat::F32 { 0.0 } else { MIN_CODES };
    let floor = (MIN_SHARE * (levels.white[1] - levels.black[1])).max(codes);
    let (frame, level) = (Frame { plane, cfa, floor }, Level::new());
    let rows = (0..height as usize).into_par_iter().with_min_len(16);
    let repairs: Vec<_> = rows.flat_map_iter(|y| dispatch!(level, _simd => frame.row(y))).collect();
    for &(x, y, value) in &repairs {
        samples.row_mut(y as u32)[x] = value;
    }
    Ok(repairs.len())
}

struct Frame<'a, T> {
    plane: Plane<'a, T>,
    cfa: Cfa,
    /// The least excess of a hot sample.
    floor: f32,
}

impl<T: Sample> Frame<'_, T> {
    /// The repairs of row `y`. Nearly every sample fails a quick test against six of its colour.
    #[inline(always)]
    fn row(&self, y: usize) -> Vec<(usize, usize, T)> {
        let [width, height] = self.plane.size().map(|length| length as usize);
        let period = self.cfa.period() as usize;
        // Both patterns repeat along their diagonals.
        let diagonal = if self.cfa.layout == Layout::Bayer { 2 } else { 3 };
        let above = y.checked_sub(diagonal).unwrap_or(y + diagonal);
        let below = if y + diagonal < height { y + diagonal } else { above };
        let mut suspects = Vec::new();
        let mut screened = 0..0;
        if above < height && width >= 2 * period + RUN {
            let [above, own, below] = [above, y, below].map(|y| self.plane.row(y as u32));
            screened = period..width - period;
            for start in screened.clone().step_by(RUN) {
                let x = start.min(screened.end - RUN);
                let [left, right] = [x - diagonal, x + diagonal];
                let others = [
                    &own[x - period..][..RUN],
                    &own[x + period..][..RUN],
                    &above[left..][..RUN],
                    &above[right..][..RUN],
                    &below[left..][..RUN],
                    &below[right..][..RUN],
                ];
                let flags = self.screen(&own[x..][..RUN], others);
                if flags.iter().fold(0, |any, flag| any | flag) != 0 {
                    suspects.extend((start..x + RUN).filter(|at| flags[at - x] != 0));
                }
            }
        }
        let all = suspects.into_iter().chain(0..screened.start).chain(screened.end..width);
        all.filter_map(|x| Some((x, y, self.repair(x, y)?))).collect()
    }

    /// Whether each sample stands above the `others` by well over their range. The highest of them
    /// does not count, since it may be hot too.
    #[inline(always)]
    fn screen(&self, own: &[T], others: [&[T]; 6]) -> [u32; RUN] {
        let mut flags = [0; RUN];
        for (i, flag) in flags.iter_mut().enumerate() {
            let (mut low, mut high, mut highest) = (f32::MAX, f32::MIN, f32::MIN);
            for other in &others {
                let value: f32 = other[i].into();
                low = if value < low { value } else { low };
                let lesser = if value < highest { value } else { highest };
                high = if lesser > high { lesser } else { high };
                highest = if value > highest { value } else { highest };
            }
            *flag = u32::from(own[i].into() - high > 3.0 * (high - low) + 0.5 * self.floor);
        }
        flags
    }

    /// The sample that should stand at `(x, y)`, if the one there is hot.
    #[inline(never)]
    fn repair(&self, x: usize, y: usize) -> Option<T> {
        let [width, height] = self.plane.size().map(|length| length as usize);
        let colour = |x: usize, y: usize| self.cfa.colour(x as u32, y as u32);
        let stored = |x: usize, y: usize| self.plane.row(y as u32)[x];
        let (own, value): (_, f32) = (colour(x, y), stored(x, y).into());
        // The other sites within `radius`, each with its distances along the axes.
        let window = |radius: usize| {
            let columns = x.saturating_sub(radius)..(x + radius + 1).min(width);
            (y.saturating_sub(radius)..(y + radius + 1).min(height))
                .flat_map(move |v| columns.clone().map(move |u| (u, v)))
                .filter(move |&site| site != (x, y))
                .map(move |(u, v)| (colour(u, v), stored(u, v), [u.abs_diff(x), v.abs_diff(y)]))
        };
        let kin = || window(2).filter(|site| site.0 == own).map(|site| site.1);
        let (low, high) = kin()
            .map(Into::<f32>::into)
            .fold((f32::MAX, f32::MIN), |(low, high), other| (low.min(other), high.max(other)));
        if value - high <= (high - low).max(0.5 * self.floor) {
            return None;
        }
        let ring = || window(RADIUS).filter(|(_, _, [dx, dy])| *dx.max(dy) > 1);
        let of_colour = |c: usize| median(ring().filter(|site| site.0 == c).map(|site| site.1));
        let medians: [f32; 3] = [of_colour(0)?.into(), of_colour(1)?.into(), of_colour(2)?.into()];
        let raised = |(colour, sample, _): (usize, T, _)| sample.into() - medians[colour];
        let deviation = NORMAL_DEVIATION * mean(ring().map(|site| raised(site).abs()));
        let excess = value - medians[own];
        let spill = mean(window(1).filter(|(_, _, [dx, dy])| dx + dy == 1).map(raised));
        let highest = window(1).map(raised).fold(0.0, f32::max);
        let hot = excess > self.floor.max(MIN_DEVIATIONS * deviation)
            && spill < MAX_SPILL * excess
            && highest < MAX_SPILL * excess + NEIGHBOUR_DEVIATIONS * deviation
            && value - high > 0.5 * excess;
        hot.then(|| median(kin()))?
    }
}

fn mean(values: impl Iterator<Item = f32>) -> f32 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

fn median<T: Sample>(samples: impl Iterator<Item = T>) -> Option<T> {
    let mut samples: Vec<T> = samples.collect();
    samples.sort_unstable_by(|&a, &b| f32::total_cmp(&a.into(), &b.into()));
    samples.get(samples.len() / 2).copied()
}
