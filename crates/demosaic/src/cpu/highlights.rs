//! Raises saturated samples to what their neighbours of other colours suggest. Done before
//! interpolation, it leaves a method no false colour edge to ring on.

use fearless_simd::{Level, dispatch, prelude::*};

use crate::Cfa;

/// A sample is trusted less and less between these fractions of its white level. Sensors stop
/// responding a little before the level that they state.
const RAMP_START: f32 = 0.94;
const RAMP_END: f32 = 0.98;
const RAMP_SLOPE: f32 = 1.0 / (RAMP_END - RAMP_START);

/// A whole number of cells and of vectors.
const RUN: usize = 48;

/// One row of the pattern, from column -1.
struct Pattern {
    colours: [f32; RUN + 2],
    inverse_ceilings: [f32; RUN + 2],
}

pub(crate) struct Highlights {
    rows: Vec<Pattern>,
    level: Level,
}

impl Highlights {
    /// `saturation` is the balanced value at which each colour saturates.
    pub(crate) fn new(cfa: Cfa, saturation: [f32; 3]) -> Self {
        let row = |y| {
            let colours: [usize; RUN + 2] = std::array::from_fn(|x| cfa.colour(x as u32 + 5, y));
            Pattern {
                colours: colours.map(|c| c as f32),
                inverse_ceilings: colours.map(|c| saturation[c].recip()),
            }
        };
        Self { rows: (0..6).map(row).collect(), level: Level::new() }
    }

    /// Whether any sample of row `y` is near saturation. `line` starts on a whole cell.
    pub(crate) fn any(&self, y: u32, line: &[f32]) -> bool {
        let inverse = &self.rows[y as usize % 6].inverse_ceilings[1..];
        dispatch!(self.level, _simd => {
            let mut found = false;
            for run in line.chunks(RUN) {
                for (value, inverse) in run.iter().zip(inverse) {
                    found |= value * inverse > RAMP_START;
                }
            }
            found
        })
    }

    /// Recovers `line`, which is row `y` in whole vectors. `around` holds the rows from `y - 1` to
    /// `y + 1` as they were read, with one more sample at each end.
    pub(crate) fn recover(
        &self,
        y: u32,
        around: &[Vec<f32>; 3],
        gains: Option<&[Vec<f32>; 4]>,
        line: &mut [f32],
    ) {
        let patterns = [5, 0, 1].map(|dy| &self.rows[(y as usize + dy) % 6]);
        dispatch!(self.level, simd => recover(simd, patterns, around, gains, line));
    }
}

#[inline(always)]
fn recover<S: Simd>(
    simd: S,
    patterns: [&Pattern; 3],
    around: &[Vec<f32>; 3],
    gains: Option<&[Vec<f32>; 4]>,
    line: &mut [f32],
) {
    let lanes = S::f32s::LEN;
    let (zero, one) = (S::f32s::splat(simd, 0.0), S::f32s::splat(simd, 1.0));
    for (x, values) in (0..).step_by(lanes).zip(line.chunks_exact_mut(lanes)) {
        let (own, _, own_trust) = tap(simd, patterns[1], &around[1], x, 1);
        if own_trust.simd_eq(1.0).all_true() {
            continue;
        }
        // Colours are compared as they will be after the gain map.
        let mut relative = [one; 3];
        if let Some(gains) = gains {
            for (relative, gains) in relative.iter_mut().zip(gains) {
                *relative = S::f32s::from_slice(simd, &gains[x..x + lanes]);
            }
            let own_gain = of_colour::<S>(relative, own);
            relative = [relative[0] / own_gain, relative[1] / own_gain, relative[2] / own_gain];
        }
        let value = S::f32s::from_slice(simd, values);
        let (mut brightest, mut trusted, mut trusts, mut count) = (value, zero, zero, zero);
        for (pattern, row) in patterns.iter().zip(around) {
            for dx in 0..3 {
                let (colour, sample, trust) = tap(simd, pattern, row, x, dx);
                let same = colour.simd_eq(own);
                let (level, trust) =
                    (sample * of_colour::<S>(relative, colour), same.select(zero, trust));
                brightest = brightest.max(same.select(value, level));
                trusted = trust.mul_add(level, trusted);
                trusts += trust;
                count += same.select(zero, one);
            }
        }
        let estimate = (count - trusts).mul_add(brightest, trusted) / count;
        (one - own_trust).mul_add((estimate - value).max(0.0), value).store_slice(values);
    }
}

/// The colours, samples and trust of a vector that starts `dx - 1` columns from `x`.
#[inline(always)]
fn tap<S: Simd>(
    simd: S,
    pattern: &Pattern,
    row: &[f32],
    x: usize,
    dx: usize,
) -> (S::f32s, S::f32s, S::f32s) {
    let phase = x % RUN + dx..x % RUN + dx + S::f32s::LEN;
    let sample = S::f32s::from_slice(simd, &row[x + dx..][..S::f32s::LEN]);
    let filled = sample * S::f32s::from_slice(simd, &pattern.inverse_ceilings[phase.clone()]);
    let trust = ((-filled + RAMP_END) * RAMP_SLOPE).max(0.0).min(1.0);
    (S::f32s::from_slice(simd, &pattern.colours[phase]), sample, trust)
}

#[inline(always)]
fn of_colour<S: Simd>([red, green, blue]: [S::f32s; 3], colour: S::f32s) -> S::f32s {
    colour.simd_eq(1.0).select(green, colour.simd_eq(0.0).select(red, blue))
}

/// The same rule for a whole pixel, whose other two channels are its neighbours.
pub(crate) fn recover_pixel(rgb: [f32; 3], saturation: [f32; 3], gains: [f32; 3]) -> [f32; 3] {
    if (0..3).all(|c| rgb[c] <= RAMP_START * saturation[c]) {
        return rgb;
    }
    let doubt =
        [0, 1, 2].map(|c| ((rgb[c] / saturation[c] - RAMP_START) * RAMP_SLOPE).clamp(0.0, 1.0));
    let levels = [0, 1, 2].map(|c| rgb[c] * gains[c]);
    let brightest = levels[0].max(levels[1]).max(levels[2]);
    let raised = [0, 1, 2].map(|c| levels[c] + doubt[c] * (brightest - levels[c]));
    [0, 1, 2].map(|c| {
        let estimate = (raised[(c + 1) % 3] + raised[(c + 2) % 3]) / (2.0 * gains[c]);
        rgb[c] + doubt[c] * (estimate - rgb[c]).max(0.0)
    })
}
