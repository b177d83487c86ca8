//! Estimates a frame's noise from its flattest blocks at each level of brightness.
//!
//! A block's energy is split between the [`probes`] and the rest. Under white noise the two are
//! independent, so choosing blocks by the rest does not bias what the probes measure. The idea is
//! that of Ponomarenko et al. (2007), with a basis made for mosaics in place of the DCT.

use rayon::prelude::*;

use super::Noise;
use super::probes::{PROBES, SIDE, SITES, probes};
use crate::Mosaic;
use crate::cfa::Layout;
use crate::cpu::load::Reader;
use crate::plan::Normalisation;

/// Larger frames are sampled, in evenly spaced rows of blocks.
const MAX_BLOCKS: usize = 40_000;
const MIN_BLOCK_ROWS: usize = 32;
/// The most levels of brightness. Each has an equal share of the blocks.
const LEVELS: usize = 8;
/// Of a level's blocks, one in this many is measured, and at least `MIN_FLAT`.
const FLAT_SHARE: usize = 25;
const MIN_FLAT: usize = 24;

/// Noise is faint if, with its brightest sample scaled to 1, its variance at its mean level `v` is
/// under `CLEAN_SHOT * v` and its signal to noise ratio there is over `CLEAN_SNR`. The grain of
/// finished photographs stays below that.
const CLEAN_SHOT: f32 = 2.6e-4;
const CLEAN_SNR: f32 = 12.0;
/// The flattest blocks of pure noise have a texture of 0.5 to 0.6. A level with no more than this,
/// of whose variance the fitted line explains at least `EXPLAINED`, shows the sensor and nothing else.
const PURE_TEXTURE: f32 = 0.7;
const EXPLAINED: f32 = 0.75;
/// If no level looks more like white noise than this, the frame is all detail and shows no noise.
const MAX_TEXTURE: f32 = 1.3;
/// The same if neighbouring samples correlate more than this at every level. White noise gives -0.05
/// once a block's means and slopes are taken off, the flattest level of a noisy photograph up to
/// 0.05, and grains a sample and a half wide 0.16, each to within 0.025.
const MAX_CORRELATION: f32 = 0.075;
/// A line with a pedestal has one more unknown, and must come this much closer to the levels.
const PEDESTAL_ADVANTAGE: f32 = 1.25;
/// One block in this many may be darker than the pedestal, by chance or by a fault.
const BLOCKS_PER_DARKER_ONE: usize = 200;
/// Fewer than 25 electrons at white is a random pattern, not a sensor.
const MAX_SHOT: f32 = 0.04;
/// Several equal samples at the top of a block, above this share of the frame's brightest, are
/// saturated. The white level cannot tell: many sensors saturate below the one that they state.
const LOWEST_SATURATION: f32 = 0.7;
/// Where the levels cannot tell the two kinds of noise apart, it is taken for shot noise, which
/// smooths the shadows less.
const READ_DISCOUNT: f32 = 0.85;
/// The read noise of a good sensor at high gain. The darkest level may be too bright to show any, but
/// with none the noise around black would be kept as detail.
const MIN_READ_ELECTRONS: f32 = 1.5;

/// A block, or the mean of several.
#[derive(Clone, Copy)]
struct Measure {
    /// The samples, weighted as the probes weight their variances.
    level: f32,
    /// The mean energy of a probe.
    variance: f32,
    /// The mean energy of the other patterns, apart from the colours' means.
    rest: f32,
    /// Between adjacent samples, less the colours' means and a slope.
    correlation: f32,
    /// The energy of the block and of those on either side. Choosing by it hardly biases
    /// `correlation`, as choosing by the block alone would.
    surroundings: f32,
}

struct Block {
    measure: Measure,
    brightest: f32,
    /// The least of the colours' means.
    darkest: f32,
    /// Whether the brightest value occurs several times.
    flat_topped: bool,
}

impl Measure {
    /// About 1 for white noise, less once blocks are chosen for it, and more for detail.
    fn texture(&self) -> f32 {
        self.rest / self.variance
    }

    /// How much of the variance `noise` accounts for.
    fn share(&self, noise: Noise) -> f32 {
        (noise.shot * (self.level - noise.pedestal) + noise.read) / self.variance
    }
}

/// What the flattest blocks of a frame show.
struct Survey {
    noise: Noise,
    levels: Vec<Measure>,
    mean: f32,
    peak: f32,
}

/// The noise that is worth removing. Blocks with a sample over `ceiling` are left out.
pub(crate) fn estimate(mosaic: &Mosaic<'_>, ceiling: f32) -> Noise {
    let _span = tracing::info_span!("estimate noise").entered();
    let Some(Survey { noise, levels, mean, peak }) = survey(mosaic, ceiling) else {
        return Noise::NONE;
    };
    let (mean, peak) = ((mean - noise.pedestal).max(0.0), peak - noise.pedestal);
    let variance = noise.shot * mean + noise.read;
    let strong = variance > (CLEAN_SHOT * peak * mean).min((mean / CLEAN_SNR).powi(2));
    let plausible = variance < MAX_SHOT * mean.max(0.25);
    if !(plausible && (strong || speckles_shadows(noise, &levels))) {
        return Noise::NONE;
    }
    // An electron adds `shot` to a sample.
    Noise { read: noise.read.max((MIN_READ_ELECTRONS * noise.shot).powi(2)), ..noise }
}

/// The variance that a surface at `level` would have, however faint the noise, judged from the
/// blocks under `ceiling`. `None` if they show only detail.
pub(crate) fn variance_at(mosaic: &Mosaic<'_>, ceiling: f32, level: f32) -> Option<f32> {
    survey(mosaic, ceiling)
        .map(|Survey { noise, .. }| noise.shot * (level - noise.pedestal) + noise.read)
}

/// `None` if no part of the frame looks like white noise.
fn survey(mosaic: &Mosaic<'_>, ceiling: f32) -> Option<Survey> {
    let blocks = measure_blocks(mosaic);
    let peak = blocks.iter().map(|block| block.brightest).fold(0.0, f32::max);
    let unsaturated = |block: &&Block| {
        block.brightest <= ceiling
            && !(block.flat_topped && block.brightest > LOWEST_SATURATION * peak)
    };
    let (mut blocks, mut darkest): (Vec<Measure>, Vec<f32>) =
        blocks.iter().filter(unsaturated).map(|block| (block.measure, block.darkest)).unzip();
    if blocks.len() < 2 * MIN_FLAT {
        return None;
    }
    let mean = (blocks.iter().map(|block| block.level).sum::<f32>() / blocks.len() as f32).max(0.0);
    blocks.par_sort_by(|a, b| a.level.total_cmp(&b.level));
    let count = (blocks.len() / (8 * MIN_FLAT)).clamp(1, LEVELS);
    let share = blocks.len().div_ceil(count);
    let levels: Vec<Measure> = blocks.par_chunks_mut(share).map(flattest).collect();
    if levels.iter().any(|level| level.variance <= 0.0)
        || levels.iter().all(|level| level.texture() > MAX_TEXTURE)
        || levels.iter().all(|level| level.correlation > MAX_CORRELATION)
    {
        return None;
    }
    let darker = darkest.len() / BLOCKS_PER_DARKER_ONE;
    let max_pedestal = match mosaic.sensor.levels.black == [0.0; 4] {
        true => *darkest.select_nth_unstable_by(darker, f32::total_cmp).1,
        false => 0.0,
    };
    Some(Survey { noise: fit(&levels, max_pedestal), levels, mean, peak })
}

/// Whether faint noise is unmistakably a sensor's, and strong enough to see in the shadows.
fn speckles_shadows(noise: Noise, levels: &[Measure]) -> bool {
    let pure = |level: &&Measure| level.texture() < PURE_TEXTURE && level.share(noise) > EXPLAINED;
    levels.iter().filter(pure).count() >= LEVELS * 3 / 4
        && levels[0].variance > ((levels[0].level - noise.pedestal) / CLEAN_SNR).powi(2)
}

fn measure_blocks(mosaic: &Mosaic<'_>) -> Vec<Block> {
    let sensor = &mosaic.sensor;
    let reader = Reader::new(mosaic, &Normalisation::new(sensor, [1.0; 3], None));
    let period = sensor.cfa.period();
    let [left, top] = sensor.cfa.phase.map(|phase| ((period - phase) % period) as usize);
    let (width, height) = (mosaic.width() as usize, mosaic.height() as usize);
    let (columns, rows) = ((width - left) / SIDE, (height - top) / SIDE);
    let sampled = (MAX_BLOCKS / columns.max(1)).max(MIN_BLOCK_ROWS).min(rows);
    let layout = sensor.cfa.layout;
    let probes = probes(layout);
    let weights = std::array::from_fn(|i| {
        probes.iter().map(|probe| probe[i] * probe[i]).sum::<f32>() / PROBES as f32
    });

    let measure_row = |index: usize| {
        let y = top + SIDE * ((2 * index + 1) as u64 * rows as u64 / (2 * sampled) as u64) as usize;
        let (mut blocks, mut line) = (vec![[0.0; SITES]; columns], Vec::new());
        for dy in 0..SIDE {
            let samples = &reader.read((y + dy) as u32, 0..mosaic.width(), &mut line)[left..];
            for (block, run) in blocks.iter_mut().zip(samples.as_chunks::<SIDE>().0) {
                block.as_chunks_mut().0[dy] = *run;
            }
        }
        let mut blocks: Vec<Block> = blocks
            .into_iter()
            .filter_map(|block| measure(block, layout, probes, &weights))
            .collect();
        let own: Vec<f32> = blocks.iter().map(|block| block.measure.surroundings).collect();
        for (i, block) in blocks.iter_mut().enumerate() {
            let beside = [i + own.len() - 1, i + 1].map(|i| own[i % own.len()]);
            block.measure.surroundings += beside[0] + beside[1];
        }
        blocks
    };
    (0..sampled).into_par_iter().flat_map_iter(measure_row).collect()
}

/// `None` if clipping at black has taken away some of the block's noise.
fn measure(
    mut block: [f32; SITES],
    layout: Layout,
    probes: &[[f32; SITES]; PROBES],
    weights: &[f32; SITES],
) -> Option<Block> {
    let (low, high) =
        block.iter().fold((f32::MAX, f32::MIN), |(low, high), &v| (low.min(v), high.max(v)));
    let ties = |value: f32| block.iter().filter(|&&sample| sample == value).count();
    if low == 0.0 && ties(low) > 2 {
        return None;
    }
    let flat_topped = ties(high) > 2;
    let level = dot(&block, weights);
    let (mut sums, mut counts) = ([0.0; 3], [0.0; 3]);
    let colour = |i: usize| layout.colour(i % SIDE, i / SIDE);
    for (i, sample) in block.iter().enumerate() {
        sums[colour(i)] += sample - level;
        counts[colour(i)] += 1.0;
    }
    let means: [f32; 3] = std::array::from_fn(|c| level + sums[c] / counts[c]);
    block.iter_mut().enumerate().for_each(|(i, sample)| *sample -= means[colour(i)]);
    let probed: f32 = probes.iter().map(|probe| dot(probe, &block).powi(2)).sum();
    let energy = dot(&block, &block);
    let measure = Measure {
        level,
        variance: probed / PROBES as f32,
        rest: (energy - probed) / (SITES - PROBES - means.len()) as f32,
        correlation: correlation(block),
        surroundings: energy,
    };
    let darkest = means[0].min(means[1]).min(means[2]);
    Some(Block { measure, brightest: high, darkest, flat_topped })
}

/// The correlation of adjacent samples of a block without means, after its slopes are taken off.
fn correlation(mut block: [f32; SITES]) -> f32 {
    let from_middle = |at: usize| at as f32 - (SIDE - 1) as f32 / 2.0;
    let slopes: [[f32; SITES]; 2] = [
        std::array::from_fn(|i| from_middle(i % SIDE)),
        std::array::from_fn(|i| from_middle(i / SIDE)),
    ];
    for slope in &slopes {
        let amount = dot(&block, slope) / dot(slope, slope);
        block.iter_mut().zip(slope).for_each(|(sample, slope)| *sample -= amount * slope);
    }
    let adjacent: [f32; SITES] = std::array::from_fn(|i| {
        let right = if (i + 1) % SIDE == 0 { 0.0 } else { block[i + 1] };
        right + block.get(i + SIDE).unwrap_or(&0.0)
    });
    let pairs = 2 * SIDE * (SIDE - 1);
    dot(&block, &adjacent) / (dot(&block, &block) + f32::MIN_POSITIVE) * SITES as f32 / pairs as f32
}

/// Four running sums, which the compiler may keep in one vector.
#[inline]
fn dot(a: &[f32; SITES], b: &[f32; SITES]) -> f32 {
    let pairs = a.as_chunks::<4>().0.iter().zip(b.as_chunks::<4>().0);
    let sums = pairs.fold([0.0; 4], |sums, (a, b)| std::array::from_fn(|i| sums[i] + a[i] * b[i]));
    sums.iter().sum()
}

/// The mean of the flattest of `blocks`, which are in order of level.
fn flattest(blocks: &mut [Measure]) -> Measure {
    // Brighter blocks are noisier, and would otherwise never be chosen.
    let floor =
        0.1 * blocks[0].level.abs().max(blocks[blocks.len() - 1].level.abs()) + f32::MIN_POSITIVE;
    let count = (blocks.len() / FLAT_SHARE).max(MIN_FLAT).min(blocks.len());
    let mut choose = |energy: fn(&Measure) -> f32| {
        let roughness = |block: &Measure| energy(block) / (block.level.max(0.0) + floor);
        blocks.select_nth_unstable_by(count - 1, |a, b| roughness(a).total_cmp(&roughness(b)));
        blocks[..count].to_vec()
    };
    let (flat, calm) = (choose(|block| block.rest), choose(|block| block.surroundings));
    let mean = |blocks: &[Measure], of: fn(&Measure) -> f32| {
        blocks.iter().map(of).sum::<f32>() / count as f32
    };
    Measure {
        level: mean(&flat, |block| block.level).max(0.0),
        variance: mean(&flat, |block| block.variance),
        rest: mean(&flat, |block| block.rest),
        correlation: mean(&calm, |block| block.correlation),
        surroundings: mean(&calm, |block| block.surroundings),
    }
}

/// Detail only adds variance, so the noise is a line that no level lies below: of those, the one
/// that comes closest to the levels that look like white noise. A line that reaches zero above
/// black has its pedestal there, which is at most `max_pedestal`.
fn fit(levels: &[Measure], max_pedestal: f32) -> Noise {
    let pairs = levels.iter().flat_map(|a| levels.iter().map(move |b| (a, b)));
    let through_two = pairs.filter(|(a, b)| a.level < b.level).filter_map(|(a, b)| {
        let shot = (b.variance - a.variance) / (b.level - a.level);
        let read = a.variance - shot * a.level;
        let white = a.correlation.max(b.correlation) <= MAX_CORRELATION;
        if read >= 0.0 {
            return (shot >= 0.0).then_some(Noise::new(shot, read));
        }
        let pedestal = (-read / shot).min(max_pedestal);
        (white && pedestal > 0.0).then_some(Noise { shot, read: 0.0, pedestal })
    });
    let lower = |noise: Noise| {
        let excess =
            levels.iter().map(|level| level.share(noise)).fold(f32::MIN_POSITIVE, f32::max);
        Noise { shot: noise.shot / excess, read: noise.read / excess, ..noise }
    };
    let closeness = |noise: &Noise| {
        let noise = Noise { read: noise.read * READ_DISCOUNT, ..*noise };
        let shares =
            levels.iter().map(|level| level.share(noise) / level.texture().max(0.8).powi(4));
        shares.sum::<f32>() / if noise.pedestal > 0.0 { PEDESTAL_ADVANTAGE } else { 1.0 }
    };
    let lines = through_two.chain([Noise::new(1.0, 0.0), Noise::new(0.0, 1.0)]).map(lower);
    lines.max_by(|a, b| closeness(a).total_cmp(&closeness(b))).unwrap_or_default()
}
