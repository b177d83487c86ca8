//! Exposure compensation: a gain and a bias for each channel.

use crate::Sample;
use crate::frame::View;
use crate::geometry::{Point, Rect, Shift, sub};
use crate::matching::features::CELL;

/// Patches whose means differ by less than this many 8-bit levels have the same exposure. JPEG
/// keeps the mean of a patch much better than its pixels.
const SAME_LEVELS: f32 = 1.2;
/// Means that spread less than this cannot tell a gain from a bias.
const LEAST_SPREAD: f32 = 10.0;

/// Maps a colour to `gain * colour + bias`, with the bias in 8-bit levels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Exposure {
    gain: [f32; 3],
    bias: [f32; 3],
}

impl Exposure {
    pub(crate) const UNCHANGED: Self = Self { gain: [1.0; 3], bias: [0.0; 3] };

    /// The mapping from `second` to `first`, from the patches of `first` at these corners.
    pub(super) fn fit<T: Sample>(
        first: View<'_, T>,
        second: View<'_, T>,
        offset: Shift,
        corners: &[Point],
    ) -> Self {
        let mean = |view: View<'_, T>, corner| {
            let pixels = Rect::new(corner, [CELL; 2]).points().map(|p| view.at(p));
            let sums = pixels.fold([0.0; 3], |sums, pixel| {
                [0, 1, 2].map(|c| sums[c] + f32::from(pixel[c].to_u8()))
            });
            sums.map(|sum| sum / (CELL * CELL) as f32)
        };
        let means: Vec<_> =
            corners.iter().map(|&p| [mean(first, p), mean(second, sub(p, offset))]).collect();
        let average = |value: &dyn Fn(&[[f32; 3]; 2]) -> f32| {
            means.iter().map(value).sum::<f32>() / means.len() as f32
        };
        let luma_gap =
            |[a, b]: &[[f32; 3]; 2]| (a[0] - b[0] + 2.0 * (a[1] - b[1]) + a[2] - b[2]) / 4.0;
        let mut exposure = Self::UNCHANGED;
        let tinted = (0..3).any(|c| average(&|[a, b]| a[c] - b[c]).abs() > 2.0 * SAME_LEVELS);
        if means.is_empty() || (average(&|pair| luma_gap(pair).abs()) < SAME_LEVELS && !tinted) {
            return exposure;
        }
        for c in 0..3 {
            let centre = [0, 1].map(|side| average(&|pair| pair[side][c]));
            let spread =
                [0, 1].map(|side| average(&|pair| (pair[side][c] - centre[side]).powi(2)).sqrt());
            let [to, from] = if spread[0].min(spread[1]) > LEAST_SPREAD {
                spread
            } else {
                centre.map(|v| v + LEAST_SPREAD)
            };
            exposure.gain[c] = (to / from).clamp(0.5, 2.0);
            exposure.bias[c] = centre[0] - exposure.gain[c] * centre[1];
        }
        exposure
    }

    /// This mapping, applied to the result of `inner`.
    pub(crate) fn after(self, inner: Self) -> Self {
        Self {
            gain: [0, 1, 2].map(|c| self.gain[c] * inner.gain[c]),
            bias: [0, 1, 2].map(|c| self.gain[c] * inner.bias[c] + self.bias[c]),
        }
    }

    #[inline]
    pub(super) fn apply<T: Sample>(&self, pixel: [T; 4]) -> [T; 4] {
        let level = T::MAX.into() / 255.0;
        let channel = |c: usize| T::from_f32(self.gain[c] * pixel[c].into() + self.bias[c] * level);
        [channel(0), channel(1), channel(2), pixel[3]]
    }
}
