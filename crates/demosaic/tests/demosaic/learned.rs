//! The learned tiers against a scalar reference, and what their weights must achieve.

use proptest::prelude::*;
use twinpass_demosaic::{Cfa, Method, Noise};
use twinpass_gpu_core::testing::seeded;
use twinpass_shaders::demosaic::learned::{
    FLAT, LEASH, Matrix, NETWORKS, Network, PEDESTAL, REMOVED_VARIANCE, TINY,
};

use crate::support::{Backend, Frame, Random, with_method};

const TIERS: [Method; 3] = [Method::Fast, Method::Balanced, Method::Best];
const PATTERNS: [Cfa; 2] = [Cfa::RGGB, Cfa::XTRANS];

/// The twin sums in `f32` and the reference in `f64`, over samples of at most about 1.
const REFERENCE_TOLERANCE: f64 = 2e-4;

fn times(matrix: &Matrix, vector: &[f64]) -> Vec<f64> {
    let rows = matrix.values.chunks(matrix.inputs);
    rows.map(|row| row.iter().zip(vector).map(|(&w, x)| f64::from(w) * x).sum()).collect()
}

fn rectified(vector: Vec<f64>) -> Vec<f64> {
    vector.into_iter().map(|value| value.max(0.0)).collect()
}

/// The formulas of docs/demosaic-learned.md, for the cells of a canonical mosaic.
struct Reference<'a> {
    network: &'a Network,
    frame: &'a Frame,
    shot: f64,
    read: f64,
}

struct Window {
    inputs: Vec<f64>,
    scale: f64,
    mean: [f64; 3],
    darkest: [f64; 3],
    variance: [f64; 3],
    seen: f64,
}

impl Reference<'_> {
    fn pedestal(&self) -> f64 {
        f64::from(PEDESTAL) * self.read.sqrt()
    }

    fn root(&self, x: usize, y: usize) -> f64 {
        let raised =
            f64::from(self.frame.samples[y * self.frame.width as usize + x]) + self.pedestal();
        raised.abs().sqrt().copysign(raised)
    }

    /// The network's name for a colour, in a cell that may have red and blue swapped.
    fn role(&self, [column, row]: [usize; 2], colour: usize) -> usize {
        if self.network.cell == 3 && (column + row) % 2 == 1 { 2 - colour } else { colour }
    }

    fn window(&self, cell: [usize; 2]) -> Window {
        let (side, tiny) = (self.network.cell + 4, f64::from(TINY));
        let [left, top] = cell.map(|index| index * self.network.cell - 2);
        let taps: Vec<_> = (0..side * side)
            .map(|i| (left + i % side, top + i / side))
            .map(|(x, y)| {
                (self.root(x, y), self.role(cell, self.frame.cfa.colour(x as u32, y as u32)))
            })
            .collect();
        let roots = |role| taps.iter().filter(move |tap| tap.1 == role).map(|tap| tap.0);
        let mean = [0, 1, 2].map(|role| roots(role).sum::<f64>() / roots(role).count() as f64);
        let darkest = [0, 1, 2].map(|role| roots(role).fold(f64::MAX, f64::min));
        let details: Vec<_> = taps.iter().map(|&(root, role)| root - mean[role]).collect();
        let activity = details.iter().map(|d| d.abs()).sum::<f64>() / details.len() as f64;
        let variance = mean.map(|mean| {
            let darkness = self.pedestal() / (mean * mean).max(self.pedestal()).max(tiny * tiny);
            let dark = self.read.sqrt() / (4.0 * f64::from(PEDESTAL));
            (1.0 - darkness) * self.shot / 4.0 + darkness * dark
        });
        let sigma = variance.iter().map(|v| v.sqrt()).sum::<f64>() / 3.0;
        let [red, green, blue] = mean.map(f64::abs);
        let total = red + green + blue + activity + tiny;
        let extras = [
            1.0,
            3.0 * (red - green) / total,
            3.0 * (blue - green) / total,
            8.0 * activity / total,
            3.0 * sigma / (sigma + activity + tiny),
        ];
        let scale = activity + f64::from(FLAT) * total;
        let inputs = details.into_iter().chain(extras.map(|e| e * activity)).map(|x| x / scale);
        let seen = (1.5 * activity / (sigma + tiny)).min(1.0);
        Window { inputs: inputs.collect(), scale, mean, darkest, variance, seen }
    }

    fn features(&self, [column, row]: [usize; 2]) -> Vec<f64> {
        let depth = self.network.spread();
        let mut side = 2 * depth + 1;
        let mut features: Vec<_> = (0..side * side)
            .map(|i| self.window([column + i % side - depth, row + i / side - depth]))
            .map(|window| rectified(times(&self.network.front, &window.inputs)))
            .collect();
        for (layer, step, _) in self.network.layers() {
            let taps = |x: usize, y: usize| -> Vec<f64> {
                (0..9)
                    .flat_map(|tap| {
                        features[(y + tap / 3 * step) * side + x + tap % 3 * step].clone()
                    })
                    .collect()
            };
            let smaller = side - 2 * step;
            let cells = (0..smaller).flat_map(|y| (0..smaller).map(move |x| (x, y)));
            features = cells.map(|(x, y)| rectified(times(layer, &taps(x, y)))).collect();
            side = smaller;
        }
        features.remove(0)
    }

    fn pixel(&self, x: usize, y: usize) -> [f64; 3] {
        let Network { cell: side, bank, gates, mix, .. } = self.network;
        let cell = [x / side, y / side];
        let (window, features) = (self.window(cell), self.features(cell));
        let gains = times(gates, &[&features[..], &[1.0]].concat());
        let gated = times(bank, &window.inputs).into_iter().zip(gains).map(|(z, gain)| z * gain);
        let activity = window.inputs[(side + 4).pow(2)];
        let terms: Vec<_> = gated.chain(features.iter().map(|h| h * activity)).collect();
        let outputs = times(mix, &terms);
        let corrections = &outputs[3 * (y % side * side + x % side)..];
        let slack = outputs[3 * side * side].max(0.0) * window.scale;

        let measured = self.role(cell, self.frame.cfa.colour(x as u32, y as u32));
        [0, 1, 2].map(|colour| self.role(cell, colour)).map(|role| {
            let leash = f64::from(LEASH) * window.variance[role].sqrt();
            let limit = if role == measured { leash } else { f64::INFINITY };
            let correction = (corrections[role] * window.scale).clamp(-limit, limit);
            let root = window.mean[role] + self.root(x, y) - window.mean[measured] + correction;
            let root = root.max(window.darkest[role] - slack);
            let lift = f64::from(REMOVED_VARIANCE) * window.seen * window.variance[role];
            root * root.abs() - self.pedestal() + lift
        })
    }
}

/// What a sensor records of `scene`, with noise of variance `shot * x + read`.
fn record(
    cfa: Cfa,
    side: u32,
    scene: impl Fn(u32, u32) -> [f32; 3],
    [shot, read]: [f32; 2],
) -> Frame {
    let mut random = Random(7);
    Frame::new(cfa, side, side, |x, y| {
        scene(x, y).map(|v| v + random.normal() * (shot * v + read).sqrt())
    })
}

fn interpolate(frame: &Frame, method: Method, [shot, read]: [f32; 2]) -> Vec<[f32; 3]> {
    let mut options = with_method(method);
    options.noise = Noise::new(shot, read);
    Backend::Cpu.rgb(frame, &options)
}

fn every_network() -> impl Iterator<Item = (Cfa, Method)> {
    PATTERNS.into_iter().flat_map(|cfa| TIERS.map(|method| (cfa, method)))
}

proptest! {
    #![proptest_config(seeded(36))]

    #[test]
    fn the_twin_follows_the_reference(
        index in 0..6usize,
        seed: u64,
        contrast in prop_oneof![Just(1e-3f32), 0.0..1.0f32],
        level in -0.05..0.6f32,
        noise in prop_oneof![Just([0.0, 0.0]), Just([1e-3, 0.0]), Just([0.0, 1e-4]), [0.0..1e-2f32, 0.0..1e-4f32]],
        places in prop::collection::vec((42..78usize, 42..78usize), 4),
    ) {
        const SIDE: u32 = 120;
        let (cfa, mut random) = (PATTERNS[index / 3], Random(seed));
        let frame = Frame::new(cfa, SIDE, SIDE, |_, _| [level + contrast * random.unit(); 3]);
        let pixels = interpolate(&frame, TIERS[index % 3], noise);
        let [shot, read] = noise.map(f64::from);
        let reference = Reference { network: &NETWORKS[index], frame: &frame, shot, read };
        for (x, y) in places {
            for (got, wanted) in pixels[y * SIDE as usize + x].into_iter().zip(reference.pixel(x, y)) {
                let error = (f64::from(got) - wanted).abs();
                prop_assert!(error < REFERENCE_TOLERANCE, "{got} for {wanted} at {x}, {y}");
            }
        }
    }
}

#[test]
fn a_flat_colour_stays_flat_even_when_noise_is_stated() {
    let colour = [0.7, 0.02, 0.3];
    for (cfa, method) in every_network() {
        let frame = record(cfa, 24, |_, _| colour, [0.0; 2]);
        for pixel in interpolate(&frame, method, [4e-3, 1e-4]) {
            assert!((0..3).all(|c| (pixel[c] - colour[c]).abs() < 1e-5), "{method}: {pixel:?}");
        }
    }
}

/// A tinted zone plate that reaches 0.3 cycles a pixel, under a saturated disc.
fn chart(x: u32, y: u32) -> [f32; 3] {
    let squared = |a: f32, b: f32| (x as f32 - a).powi(2) + (y as f32 - b).powi(2);
    let shade = 0.55 + 0.3 * (squared(0.0, 0.0) * 0.007).sin();
    let disc = (20.0 - squared(50.0, 40.0).sqrt()).clamp(0.0, 1.0);
    [(0.9, 0.7), (0.8, 0.15), (0.6, 0.1)]
        .map(|(paper, ink)| paper * shade * (1.0 - disc) + ink * disc)
}

#[test]
fn exposure_and_noise_scale_together_over_many_stops() {
    for (cfa, method) in every_network() {
        let [shot, read] = [1e-3, 1e-5];
        let frame = record(cfa, 48, chart, [shot, read]);
        let pixels = interpolate(&frame, method, [shot, read]);
        for gain in [3e-6, 7e3] {
            let mut scaled = frame.clone();
            scaled.samples.iter_mut().for_each(|sample| *sample *= gain);
            let result = interpolate(&scaled, method, [shot * gain, read * gain * gain]);
            for (got, wanted) in result.as_flattened().iter().zip(pixels.as_flattened()) {
                assert!(
                    (got / gain - wanted).abs() < 1e-4,
                    "{method} at {gain}: {got} for {wanted}"
                );
            }
        }
    }
}

/// Guards against weights that were saved or read in the wrong order, which keep every invariant.
#[test]
fn every_tier_beats_edge_aware_on_linear_and_on_encoded_charts() {
    for (cfa, method) in every_network() {
        for gamma in [1.0, 2.2] {
            let frame = record(cfa, 96, |x, y| chart(x, y).map(|v| v.powf(gamma)), [0.0; 2]);
            let [learned, classic] = [method, Method::EdgeAware].map(|method| {
                let pixels = interpolate(&frame, method, [0.0; 2]);
                let inside = (8..88).flat_map(|y| (8..88).map(move |x| (x, y)));
                let pairs = inside
                    .flat_map(|(x, y)| pixels[(y * 96 + x) as usize].into_iter().zip(chart(x, y)));
                pairs
                    .map(|(got, wanted)| (got.max(0.0).powf(1.0 / gamma) - wanted).powi(2))
                    .sum::<f32>()
            });
            assert!(
                learned < classic,
                "{method} on {cfa}, gamma {gamma}: {learned} against {classic}"
            );
        }
    }
}

#[test]
fn noisy_flat_fields_lose_their_speckle_and_keep_their_level() {
    const SIDE: u32 = 144;
    let [shot, read] = [4e-3f32, 1e-4];
    for (cfa, method) in every_network() {
        for level in [0.0, 0.01, 0.2] {
            let sigma = (shot * level + read).sqrt();
            let frame = record(cfa, SIDE, |_, _| [level; 3], [shot, read]);
            let pixels = interpolate(&frame, method, [shot, read]);
            let mean = |value: &dyn Fn(&[f32; 3]) -> f32| {
                pixels.iter().map(value).sum::<f32>() / pixels.len() as f32
            };
            for c in 0..3 {
                // Clamping at black would raise it by 0.4.
                let bias = mean(&|pixel| pixel[c] - level) / sigma;
                assert!(
                    bias.abs() < 0.06,
                    "{method} on {cfa} at {level}: channel {c} is off by {bias} sigma"
                );
            }
            let speckle = mean(&|[red, _, blue]| (red - blue).powi(2)).sqrt() / sigma;
            assert!(speckle < 0.6, "{method} on {cfa} at {level}: colour noise of {speckle} sigma");
        }
    }
}

#[test]
fn sharp_stars_keep_their_light_in_each_colour_and_have_no_dark_rim() {
    const SKY: f32 = 0.01;
    const FWHM: f32 = 1.6;
    let noise = [1.5e-5, 2e-9];
    for (cfa, method) in every_network().filter(|&(_, method)| method != Method::Fast) {
        for tint in [[0.4; 3], [0.2, 0.4, 0.3], [0.35, 0.4, 0.2]] {
            // One star to each 18x18 square, and between them at every phase of the pattern.
            let light = |x: u32, y: u32| {
                let offset = |at: u32| (at % 18) as f32 - 6.1 - (at / 18) as f32 / 2.0;
                let squared = offset(x).powi(2) + offset(y).powi(2);
                tint.map(|peak| peak * (-4.0 * squared / (FWHM * FWHM)).exp2())
            };
            let frame = record(cfa, 216, |x, y| light(x, y).map(|star| star + SKY), noise);
            let pixels = interpolate(&frame, method, noise);
            for c in 0..3 {
                let got: f32 = pixels.iter().map(|pixel| pixel[c] - SKY).sum();
                let wanted: f32 = (0..216 * 216).map(|i| light(i % 216, i / 216)[c]).sum();
                assert!((got / wanted - 1.0).abs() < 0.05, "{method} on {cfa}: {got} for {wanted}");
            }
            let darkest = pixels.as_flattened().iter().copied().fold(SKY, f32::min);
            let dip = (SKY - darkest) / (noise[0] * SKY + noise[1]).sqrt();
            assert!(dip < 5.0, "{method} on {cfa}: a dip of {dip} standard deviations");
        }
    }
}
