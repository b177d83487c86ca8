//! AHD and the edge-aware method: both backends against the formulas, and what each is for.

mod reference;

use proptest::prelude::*;
use twinpass_demosaic::{Cfa, Method, Noise};
use twinpass_gpu_core::testing::seeded;

use crate::support::{Backend, Frame, Random, with_method};
use reference::Grid;

/// The samples that either method reads beyond a pixel.
const REACH: u32 = 7;
/// The worst pixel's error, as a share of the largest sample. On pure black beside a bright edge
/// the level is zero, and a weight or a vote can magnify a rounding error ten thousand times.
const TOLERANCE: f32 = 2e-3;
/// Such pixels are rare: the rest differ only by rounding.
const RMS_TOLERANCE: f32 = 2e-5;

const CLASSIC: [(Method, Cfa); 3] =
    [(Method::Ahd, Cfa::RGGB), (Method::EdgeAware, Cfa::RGGB), (Method::EdgeAware, Cfa::XTRANS)];

/// The errors of every colour of every pixel that the border does not reach.
fn errors(
    backend: &Backend,
    frame: &Frame,
    (method, noise): (Method, Noise),
    wanted: impl Fn(u32, u32) -> [f32; 3],
) -> Vec<f32> {
    let mut options = with_method(method);
    options.noise = noise;
    let found = backend.rgb(frame, &options);
    let mut errors = Vec::new();
    for y in REACH..frame.height - REACH {
        for x in REACH..frame.width - REACH {
            let pixel = found[(y * frame.width + x) as usize];
            errors.extend(pixel.iter().zip(wanted(x, y)).map(|(found, wanted)| found - wanted));
        }
    }
    errors
}

fn rms(errors: &[f32]) -> f32 {
    (errors.iter().map(|error| error * error).sum::<f32>() / errors.len() as f32).sqrt()
}

/// Values within ±1, of kinds that tie AHD's comparisons and starve the gates.
fn hostile(kind: u8, random: &mut Random, x: u32, y: u32) -> [f32; 3] {
    [0, 1, 2].map(|c| match kind {
        0 => random.unit(),
        1 => 2.0 * random.unit() - 1.0,
        2 => f32::from(random.unit() < 0.03),
        3 => (3.0 * random.unit()).floor() / 2.0,
        4 => f32::from(((x + 2 * y) / 11 + y / 7) >> c & 1 == 1),
        _ => 0.5 + 0.4 * (0.004 * (x * x + y * y) as f32 + c as f32).sin() + 0.01 * random.unit(),
    })
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn both_backends_match_the_formulas(
        (method, cfa) in prop::sample::select(&CLASSIC),
        shift in [0..6_u32, 0..6_u32],
        // The first crosses the twin's tiles sideways, the second downwards.
        [width, height] in prop_oneof![[170..215_u32, 15..30_u32], [15..60_u32, 45..70_u32]],
        (kind, seed) in (0..6_u8, any::<u64>()),
        exposure in prop::sample::select(&[1e-4_f32, 1.0, 4.0, 1e4]),
        noisy: bool,
    ) {
        let noise =
            if noisy { Noise::new(4e-4 * exposure, 4e-6 * exposure.powi(2)) } else { Noise::NONE };
        let (cfa, mut random) = (cfa.shifted(shift[0], shift[1]), Random(seed));
        let scene = |x, y| hostile(kind, &mut random, x, y).map(|value| value * exposure);
        let frame = Frame::new(cfa, width, height, scene);
        let sample = |[x, y]: [i32; 2]| f64::from(frame.samples[(y * width as i32 + x) as usize]);
        let mosaic = Grid::new([width as i32, height as i32], sample);
        let reference = match method {
            Method::Ahd => reference::ahd(&mosaic, cfa),
            _ => reference::edge_aware(&mosaic, cfa, noise),
        };
        let wanted = |x, y| reference.at([x as i32, y as i32]).map(|value| value as f32);
        for backend in Backend::all() {
            let errors = errors(&backend, &frame, (method, noise), wanted);
            let worst = errors.iter().map(|e| e.abs() / exposure).max_by(f32::total_cmp).unwrap();
            prop_assert!(worst <= TOLERANCE, "{backend:?} is off by {worst}");
            let rms = rms(&errors) / exposure;
            prop_assert!(rms <= RMS_TOLERANCE, "{backend:?} is off by {rms} on average");
        }
    }
}

#[test]
fn a_zone_plate_has_under_half_the_bilinear_error() {
    let plate = |x: u32, y: u32| {
        [0.7, 0.8, 0.6].map(|tint| tint * (0.6 + 0.4 * (0.006 * (x * x + y * y) as f32).cos()))
    };
    for (method, cfa) in CLASSIC {
        let frame = Frame::new(cfa, 96, 96, plate);
        let [ours, bilinear] = [method, Method::Bilinear]
            .map(|method| rms(&errors(&Backend::Cpu, &frame, (method, Noise::NONE), plate)));
        assert!(ours < bilinear / 2.0, "{method} on {cfa}: {ours} against {bilinear}");
    }
}

#[test]
fn stated_noise_is_smoothed_and_an_edge_is_not() {
    const DEVIATION: f32 = 0.03;
    let edge = |x, _| [if x < 40 { 0.1 } else { 0.7 }; 3];
    for cfa in [Cfa::RGGB, Cfa::XTRANS] {
        let mut random = Random(2);
        let grainy = |x, y| edge(x, y).map(|light| light + DEVIATION * random.normal());
        let frame = Frame::new(cfa, 80, 80, grainy);
        let [kept, smoothed] = [Noise::NONE, Noise::new(0.0, DEVIATION * DEVIATION)]
            .map(|noise| rms(&errors(&Backend::Cpu, &frame, (Method::EdgeAware, noise), edge)));
        assert!(smoothed < 0.7 * kept, "{cfa}: {smoothed} against {kept}");
    }
}
