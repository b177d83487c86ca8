//! A Gaussian blur whose cost does not grow with its radius.
//!
//! A blurred picture has no fine detail, so it is worked out only at every n-th pixel, with n in proportion to the
//! standard deviation, and enlarged again with a cubic B-spline. The spline's variance is taken off the Gaussian's.
//! Each axis then takes at most 17 multiplications a pixel, at any radius.

use super::extent::Extent;

/// The least standard deviation, in samples of the reduced picture. At 1.25 the spline's aliases stay under a fifth of
/// an 8-bit level at a full-contrast edge.
const MIN_SIGMA: f64 = 1.25;
/// The Gaussian's stride where a cheaper filter has reduced the picture first.
const LAST_STRIDE: i64 = 3;
/// Where the Gaussian is cut off, in standard deviations. That leaves out 0.05% of its weight on each side.
const RADIUS: f64 = 3.3;
/// Wider blurs, in pixels, are narrowed to this. What is large enough to show through one is filtered at a lower
/// resolution anyway.
pub(super) const MAX_SIGMA: f64 = 32_768.0;

/// A filter along one axis. Output `j` is a weighted sum of the `taps` inputs from [`Self::first`]`(j)` on.
#[derive(Clone, Debug)]
pub(crate) struct Resample {
    pub(crate) axis: usize,
    /// It makes `phases` outputs for every `stride` inputs. One of the two is 1.
    pub(crate) stride: i64,
    pub(crate) phases: i64,
    pub(crate) offset: i64,
    pub(crate) taps: usize,
    /// `taps` weights for each phase.
    pub(crate) weights: Vec<f32>,
}

impl Resample {
    /// The first input of an output.
    #[inline]
    pub(crate) fn first(&self, output: i64) -> i64 {
        (output * self.stride + self.offset).div_euclid(self.phases)
    }

    /// Which set of weights an output takes.
    #[inline]
    pub(crate) fn phase(&self, output: i64) -> usize {
        (output * self.stride + self.offset).rem_euclid(self.phases) as usize
    }

    pub(crate) fn reads(&self, output: Extent) -> Extent {
        let [first, last] = [output.start[self.axis], output.end[self.axis] - 1];
        output.along(self.axis, self.first(first), self.first(last) + self.taps as i64)
    }

    /// The outputs that `input` has a part in.
    pub(crate) fn reaches(&self, input: Extent) -> Extent {
        let first_from = |at: i64| (at * self.phases - self.offset - 1).div_euclid(self.stride) + 1;
        let start = first_from(input.start[self.axis] + 1 - self.taps as i64);
        input.along(self.axis, start, first_from(input.end[self.axis]))
    }

    /// Keeps one sample for each `stride` pixels, at their middle. `kernel` takes a distance up to `radius`.
    fn reducing(axis: usize, stride: i64, radius: f64, kernel: impl Fn(f64) -> f64) -> Self {
        let middle = (stride - 1) as f64 / 2.0;
        let offset = (middle - radius).ceil() as i64;
        let samples = (offset..stride - offset).map(|at| kernel(at as f64 - middle));
        let sum: f64 = samples.clone().sum();
        let weights: Vec<_> = samples.map(|weight| (weight / sum) as f32).collect();
        Self { axis, stride, phases: 1, offset, taps: weights.len(), weights }
    }

    /// The cubic B-spline. Its variance is a third of the square of `factor`.
    fn enlarging(axis: usize, factor: i64) -> Self {
        let weights = (0..factor).flat_map(|phase| {
            let t = (phase as f64 + if factor % 2 == 0 { 0.5 } else { 0.0 }) / factor as f64;
            let (outer, inner) = (|t: f64| t * t * t, |t: f64| 4.0 + t * t * (3.0 * t - 6.0));
            [outer(1.0 - t), inner(t), inner(1.0 - t), outer(t)].map(|weight| (weight / 6.0) as f32)
        });
        let offset = -(factor / 2) - factor;
        Self { axis, stride: 1, phases: factor, offset, taps: 4, weights: weights.collect() }
    }

    /// Of a filter with one phase, in inputs squared.
    fn variance(&self) -> f64 {
        let middle = (self.taps - 1) as f64 / 2.0;
        let moment = |(at, &weight)| f64::from(weight) * (at as f64 - middle).powi(2);
        self.weights.iter().enumerate().map(moment).sum()
    }
}

/// The passes of a blur with these standard deviations along x and y, in pixels.
///
/// Those along y come first and last, where the picture is largest: they are the cheaper ones on both backends.
pub(super) fn passes(sigma: [f64; 2]) -> Vec<Resample> {
    let mut passes = along(1, sigma[1]);
    let last = passes.pop();
    passes.extend(along(0, sigma[0]));
    passes.extend(last);
    passes
}

fn along(axis: usize, sigma: f64) -> Vec<Resample> {
    let gaussian = |stride, variance: f64| {
        let kernel = |distance: f64| (-distance * distance / (2.0 * variance)).exp();
        Resample::reducing(axis, stride, RADIUS * variance.sqrt(), kernel)
    };
    if sigma * RADIUS < 1.0 {
        return Vec::new();
    }
    let mut variance = sigma * sigma;
    let most = (sigma / MIN_SIGMA) as i64;
    if most < 2 {
        return vec![gaussian(1, variance)];
    }
    let mut passes = Vec::new();
    let (mut first_stride, mut last_stride) = (1, most);
    if most >= 2 * LAST_STRIDE {
        // A tent takes two multiplications a pixel, and unlike a box it keeps a thin line in its place.
        (first_stride, last_stride) = (most / LAST_STRIDE, LAST_STRIDE);
        let width = first_stride as f64;
        let tent = Resample::reducing(axis, first_stride, width - 0.5, |at| width - at.abs());
        variance -= tent.variance();
        passes.push(tent);
    }
    let factor = first_stride * last_stride;
    variance -= (factor * factor) as f64 / 3.0;
    passes.push(gaussian(last_stride, variance / (first_stride * first_stride) as f64));
    passes.push(Resample::enlarging(axis, factor));
    passes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_work_for_a_pixel_does_not_grow_with_the_radius() {
        for sigma in (3..4000).map(|tenths| f64::from(tenths) / 10.0) {
            let (mut samples, mut work) = (1.0, 0.0);
            for pass in along(0, sigma) {
                samples *= pass.phases as f64 / pass.stride as f64;
                work += samples * pass.taps as f64;
            }
            assert!(work <= 17.0, "sigma {sigma} takes {work} multiplications");
        }
    }
}
