//! Exposure compensation: a gain and a bias for each channel.

use crate::Sample;
use crate::tuning::FLAT;

/// Maps a colour to `gain * colour + bias`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Exposure {
    gain: [f32; 3],
    bias: [f32; 3],
}

impl Exposure {
    pub(super) const UNCHANGED: Self = Self { gain: [1.0; 3], bias: [0.0; 3] };

    /// The mapping from the second frame's colours to the first's, from both frames' mean colours
    /// in cells that match. `level` is the size of one 8-bit level.
    pub(super) fn fit(means: &[[[f32; 3]; 2]], level: f32) -> Self {
        let average = |value: &dyn Fn(&[[f32; 3]; 2]) -> f32| {
            means.iter().map(value).sum::<f32>() / means.len() as f32
        };
        // Means that spread by less than twice a flat cell's deviation cannot tell a gain from a bias.
        let least_spread = 2.0 * FLAT.sqrt() * level;
        let (mut fit, mut is_better) = (Self::UNCHANGED, false);
        for c in 0..3 {
            let centre = [0, 1].map(|side| average(&|pair| pair[side][c]));
            let spread =
                [0, 1].map(|side| average(&|pair| (pair[side][c] - centre[side]).powi(2)).sqrt());
            let [to, from] = match spread[0].min(spread[1]) > least_spread {
                true => spread,
                false => centre.map(|v| v + least_spread),
            };
            fit.gain[c] = to / from;
            fit.bias[c] = centre[0] - fit.gain[c] * centre[1];
            let [before, after] = [Self::UNCHANGED, fit].map(|Self { gain, bias }| {
                average(&|[a, b]| (gain[c] * b[c] + bias[c] - a[c]).abs())
            });
            // Compression and resampling move the means at random, which no fit takes off.
            is_better |= before - after > level;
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
