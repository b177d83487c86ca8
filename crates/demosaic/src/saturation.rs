//! Finds where a sensor really saturates.
//!
//! Saturated samples pile up at the top of a colour's histogram. So do those of a bright, flat
//! surface, but a surface has the shot noise of its light, and saturation has none.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use crate::cpu::load::Reader;
use crate::noise::estimate::variance_at;
use crate::plan::Normalisation;
use crate::{Error, Mosaic};

/// A whole number of cells, of pixels and of vectors.
const RUN: usize = 48;
/// The histogram has this many bins down from a colour's top, each this share of the top wide.
const BINS: usize = 400;
const BIN: f32 = 0.0005;
/// The bins in 1% of the top, which is the width of a pile.
const PERCENT: usize = 20;
/// A pile has at least this many samples, and is this many times denser than the 3% below it.
const MIN_PILE: u32 = 8;
const MIN_CONTRAST: u32 = 3;
/// Of the rows that reach into the histogram, at most about this many are counted.
const MAX_ROWS: usize = 600;
/// Some cameras scale each colour apart, but none saturates under this share of the brightest.
const MIN_COLOUR_SHARE: f32 = 0.75;
/// A pile's standard deviation, as a share of its level. No sensor counts enough electrons (440,000)
/// to measure light within `TIGHT`. Up to `LOOSE`, a pile must be quieter than the frame's noise
/// or, where detail hides that, than a sensor of 40,000 electrons, whose noise is `LOOSE`.
const TIGHT: f32 = 0.0015;
const LOOSE: f32 = 0.005;
const MAX_NOISE_SHARE: f32 = 0.75;
/// Lossy compression makes a pile ring, but inside a blown area its samples are still equal. A pile
/// is tight too if one bin holds this many times as much as any other.
const MIN_SPIKE: u32 = 2;
/// The lowest level of a tight pile, and of a quiet one: a file that states 16 bits may hold 12.
const MIN_TIGHT_LEVEL: f32 = 0.5;
const MIN_QUIET_LEVEL: f32 = 1.0 / 32.0;
/// The interquartile range of a unit normal distribution.
const NORMAL_QUARTILES: f32 = 1.349;

impl Mosaic<'_> {
    /// Where red, green and blue saturate in this frame, for
    /// [`Development::saturation`](crate::Development::saturation). It is 1 where nothing is blown
    /// below the white level. This reads the whole frame on the CPU.
    ///
    /// # Errors
    /// If the mosaic's size or levels are invalid.
    pub fn find_saturation(&self) -> Result<[f32; 3], Error> {
        self.sensor.validate()?;
        let reader = Reader::new(self, &Normalisation::new(&self.sensor, [1.0; 3], None));
        let (width, cfa) = (self.width(), self.sensor.cfa);
        let frame = Frame {
            height: self.height(),
            period: cfa.period() as usize,
            read: &|y, line| &reader.read(y, 0..width, line)[..width as usize],
            colour: &|x, y| cfa.colour(x as u32, y),
        };
        Ok(frame.find(&|level| variance_at(self, 0.9 * level, level)))
    }
}

/// The same for pixels that need no interpolation.
#[cfg(feature = "raw")]
pub(crate) fn of_pixels(pixels: crate::Plane<'_, [f32; 3]>) -> [f32; 3] {
    let frame = Frame {
        height: pixels.height(),
        period: 3,
        read: &|y, line| {
            pixels.row(y).as_flattened().clone_into(line);
            line
        },
        colour: &|x, _| x % 3,
    };
    // Such pixels have often been denoised, so that a quiet pile proves nothing.
    frame.find(&|_| Some(0.0))
}

/// Gives row `y` from 0 to 1, by way of a vector.
type Read<'a> = dyn Fn(u32, &mut Vec<f32>) -> &[f32] + Sync + 'a;

struct Frame<'a> {
    height: u32,
    /// The samples along a row after which the colours repeat.
    period: usize,
    read: &'a Read<'a>,
    colour: &'a (dyn Fn(usize, u32) -> usize + Sync),
}

/// A peak at the top of a histogram.
struct Pile {
    level: f32,
    /// The standard deviation, as a share of the level.
    spread: f32,
    has_spike: bool,
    /// Whether samples lead up to it, as at the rim of a blown area.
    has_rim: bool,
}

impl Frame<'_> {
    fn find(&self, variance_at: &dyn Fn(f32) -> Option<f32>) -> [f32; 3] {
        let _span = tracing::info_span!("find saturation").entered();
        let rows = (0..self.height).into_par_iter().with_min_len(16);
        let row_tops: Vec<[f32; 3]> =
            rows.map_init(Vec::new, |line, y| self.tops(y, line)).collect();
        let tops = [0, 1, 2].map(|c| row_tops.iter().map(|tops| tops[c]).fold(0.0, f32::max));
        let brightest = tops[0].max(tops[1]).max(tops[2]);
        let saturates = |pile: &Pile| {
            let is_plausible = pile.has_rim && pile.level >= MIN_TIGHT_LEVEL;
            let is_quiet = || match variance_at(pile.level) {
                Some(variance) => pile.spread * pile.level < MAX_NOISE_SHARE * variance.sqrt(),
                None => is_plausible && pile.spread < MAX_NOISE_SHARE * LOOSE,
            };
            is_plausible && (pile.spread <= TIGHT || pile.has_spike)
                || pile.spread <= LOOSE && is_quiet()
        };
        let found = [0, 1, 2].map(|c| {
            if tops[c] < (MIN_COLOUR_SHARE * brightest).max(MIN_QUIET_LEVEL) {
                return None;
            }
            let pile = Pile::at_top(&self.histogram(c, tops[c], &row_tops), tops[c]);
            pile.filter(saturates).map(|pile| pile.level)
        });
        // A colour that stays under another's saturation presumably shares it.
        let shared = found.iter().flatten().copied().reduce(f32::max);
        let of_others = |c: usize| shared.filter(|level| tops[c] <= level * (1.0 + 4.0 * LOOSE));
        [0, 1, 2].map(|c| found[c].or(of_others(c)).map_or(1.0, |level| level.min(1.0)))
    }

    /// The highest value that two neighbours of each colour reach in a row. One hot pixel does not count.
    fn tops(&self, y: u32, line: &mut Vec<f32>) -> [f32; 3] {
        let line = (self.read)(y, line);
        let (mut lanes, next) = ([0.0; RUN], line.get(self.period..).unwrap_or_default());
        dispatch!(Level::new(), _simd => {
            let (runs, rest) = next.as_chunks::<RUN>();
            for (a, b) in line.as_chunks::<RUN>().0.iter().zip(runs) {
                raise(&mut lanes, a, b);
            }
            raise(&mut lanes, &line[runs.len() * RUN..], rest);
        });
        let mut tops = [0.0f32; 3];
        for x in 0..self.period {
            let top = &mut tops[(self.colour)(x, y)];
            *top = lanes[x..].iter().step_by(self.period).copied().fold(*top, f32::max);
        }
        tops
    }

    /// The samples of `colour` in bins down from `top`, and in a last bin those far above it.
    fn histogram(&self, colour: usize, top: f32, row_tops: &[[f32; 3]]) -> Vec<u32> {
        let bottom = top * (1.0 - BINS as f32 * BIN);
        let mut rows: Vec<u32> =
            (0..self.height).filter(|&y| row_tops[y as usize][colour] > bottom).collect();
        // The brightest rows hold the pile, however small it is.
        rows.sort_by(|&a, &b| {
            row_tops[b as usize][colour].total_cmp(&row_tops[a as usize][colour])
        });
        rows.truncate(MAX_ROWS);
        let count = |rows: &[u32]| {
            let (mut bins, mut line) = (vec![0; BINS + 1], Vec::new());
            for &y in rows {
                let line = (self.read)(y, &mut line);
                for x in (0..self.period).filter(|&x| (self.colour)(x, y) == colour) {
                    for &value in line.iter().skip(x).step_by(self.period) {
                        if value > bottom && value <= top {
                            bins[(((top - value) / (top * BIN)) as usize).min(BINS - 1)] += 1;
                        }
                        bins[BINS] += u32::from(value > 2.0 * top - bottom);
                    }
                }
            }
            bins
        };
        let add = |a: Vec<u32>, b: Vec<u32>| a.iter().zip(b).map(|(a, b)| a + b).collect();
        rows.par_chunks(16).map(count).reduce(|| vec![0; BINS + 1], add)
    }
}

/// Comparisons, unlike `min` and `max`, are one instruction each.
#[inline(always)]
fn raise(lanes: &mut [f32; RUN], a: &[f32], b: &[f32]) {
    for ((lane, &a), &b) in lanes.iter_mut().zip(a).zip(b) {
        let both = if a < b { a } else { b };
        *lane = if both > *lane { both } else { *lane };
    }
}

impl Pile {
    /// The highest peak that stands out from what is below it, and has little above it. Lossy
    /// compression leaves some ringing there. Sharp stars are too narrow to set the top, and their
    /// wings can pile up at it: the cores above show that this is no saturation.
    fn at_top(bins: &[u32], top: f32) -> Option<Self> {
        let count = |first: usize, length: usize| bins[first..first + length].iter().sum::<u32>();
        let stands_out = |&first: &usize| {
            let pile = count(first, PERCENT);
            pile >= MIN_PILE
                && bins[BINS] + count(0, first.saturating_sub(PERCENT)) <= pile / 4
                && count(first + PERCENT, 3 * PERCENT) / 3 <= pile / MIN_CONTRAST
        };
        let windows = (0..BINS / 2).filter(stands_out);
        // Of equal windows, the highest.
        let first = windows.rev().max_by_key(|&first| count(first, PERCENT))?;
        let around = first.saturating_sub(PERCENT)..first + 2 * PERCENT;
        let total = count(around.start, around.len());
        let quartile = |quarters: u32| {
            let reached =
                |&bin: &usize| count(around.start, bin + 1 - around.start) > total / 4 * quarters;
            around.clone().find(reached).unwrap_or(around.end) as f32 * BIN
        };
        let mut fullest = bins[around.clone()].to_vec();
        fullest.sort_unstable_by(|a, b| b.cmp(a));
        let rim = (0..8).filter(|step| count(first + (2 + step) * PERCENT, PERCENT) > 0);
        Some(Self {
            level: top * (1.0 - quartile(2)),
            spread: (quartile(3) - quartile(1)) / NORMAL_QUARTILES,
            has_spike: fullest[0] >= MIN_PILE + MIN_SPIKE * fullest[1],
            has_rim: rim.count() >= 4,
        })
    }
}
