//! Exposure compensation: a gain and a bias for each channel.

use super::overlay::Overlay;
use crate::Sample;
use crate::geometry::Rect;

/// A fit must take this many 8-bit levels off the difference between the means of matching cells.
/// Compression and resampling move the means at random, which no fit takes off.
const LEAST_GAIN_IN_FIT: f32 = 1.0;
/// Means that spread by fewer 8-bit levels than this cannot tell a gain from a bias. By hand.
const LEAST_SPREAD: f32 = 10.0;

/// Maps a colour to `gain * colour + bias`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Exposure {
    gain: [f32; 3],
    bias: [f32; 3],
}

impl Exposure {
    pub(super) const UNCHANGED: Self = Self { gain: [1.0; 3], bias: [0.0; 3] };

    /// The mapping from the second frame's colours to the first's, from cells that match.
    pub(super) fn fit<T: Sample>(overlay: &Overlay<'_, T>, cells: &[Rect]) -> Self {
        let mean = |side, cell: &Rect| {
            let pixels = cell.points().map(|p| overlay.at(side, p));
            let sums = pixels.fold([0.0; 3], |sums, p| [0, 1, 2].map(|c| sums[c] + p[c].into()));
            sums.map(|sum: f32| sum / cell.area() as f32)
        };
        let means: Vec<_> = cells.iter().map(|cell| [mean(0, cell), mean(1, cell)]).collect();
        let average = |value: &dyn Fn(&[[f32; 3]; 2]) -> f32| {
            means.iter().map(value).sum::<f32>() / means.len() as f32
        };
        let level = overlay.frames[0].level();
        let (mut fit, mut is_better) = (Self::UNCHANGED, false);
        for c in 0..3 {
            let centre = [0, 1].map(|side| average(&|pair| pair[side][c]));
            let spread =
                [0, 1].map(|side| average(&|pair| (pair[side][c] - centre[side]).powi(2)).sqrt());
            let [to, from] = match spread[0].min(spread[1]) > LEAST_SPREAD * level {
                true => spread,
                false => centre.map(|v| v + LEAST_SPREAD * level),
            };
            fit.gain[c] = to / from;
            fit.bias[c] = centre[0] - fit.gain[c] * centre[1];
            let [before, after] = [Self::UNCHANGED, fit].map(|Self { gain, bias }| {
                average(&|[a, b]| (gain[c] * b[c] + bias[c] - a[c]).abs())
            });
            is_better |= before - after > LEAST_GAIN_IN_FIT * level;
        }
        if is_better { fit } else { Self::UNCHANGED }
    }

    /// This mapping, applied to the result of `inner`.
    pub(super) fn after(self, inner: Self) -> Self {
        Self {
            gain: [0, 1, 2].map(|c| self.gain[c] * inner.gain[c]),
            bias: [0, 1, 2].map(|c| self.gain[c] * inner.bias[c] + self.bias[c]),
        }
    }

    pub(super) fn apply_to<T: Sample>(&self, pixels: &mut [[T; 4]]) {
        if *self != Self::UNCHANGED {
            pixels.iter_mut().for_each(|pixel| *pixel = self.apply(*pixel));
        }
    }

    #[inline]
    pub(super) fn apply<T: Sample>(&self, pixel: [T; 4]) -> [T; 4] {
        let channel = |c: usize| T::from_f32(self.gain[c] * pixel[c].into() + self.bias[c]);
        [channel(0), channel(1), channel(2), pixel[3]]
    }
}
