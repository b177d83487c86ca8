//! The noise estimate.

use twinpass_demosaic::{Cfa, Noise};

use crate::support::{Frame, Random, scene};

const PATTERNS: [Cfa; 2] = [Cfa::GRBG, Cfa::XTRANS.shifted(2, 1)];

/// Flat patches from black to bright, beside as much fine detail.
fn chart(x: u32, y: u32) -> [f32; 3] {
    let level = 0.6 * ((y / 32) as f32 / 9.0).powi(2);
    if x < 200 { [0.5 * level, level, 0.8 * level] } else { scene(x, y) }
}

fn estimate(cfa: Cfa, noise: Noise, clip: [f32; 2], scene: impl Fn(u32, u32) -> [f32; 3]) -> Noise {
    let mut random = Random(1);
    let mut expose = |value: f32| {
        (value + (noise.shot * value + noise.read).sqrt() * random.normal()).clamp(clip[0], clip[1])
    };
    Noise::estimate(&Frame::new(cfa, 400, 320, |x, y| scene(x, y).map(&mut expose)).mosaic())
        .unwrap()
}

#[track_caller]
fn assert_close(found: Noise, truth: Noise, levels: &[f32]) {
    for level in levels {
        let ratio = (found.shot * level + found.read) / (truth.shot * level + truth.read);
        assert!((0.7..1.3).contains(&ratio), "{found:?} for {truth:?} at {level}");
    }
}

#[test]
fn noise_is_found_at_every_level_beside_detail() {
    for cfa in PATTERNS {
        for truth in [Noise::new(4e-4, 4e-6), Noise::new(5e-3, 2e-4), Noise::new(0.0, 3e-4)] {
            assert_close(estimate(cfa, truth, [-1.0, 2.0], chart), truth, &[0.02, 0.1, 0.4]);
        }
    }
}

#[test]
fn a_dark_frame_shows_its_read_noise() {
    let truth = Noise::new(1e-5, 1e-6);
    for cfa in PATTERNS {
        assert_close(estimate(cfa, truth, [-1.0, 1.0], |_, _| [0.0; 3]), truth, &[0.0]);
        assert_close(
            estimate(cfa, truth, [-1.0, 1.0], |x, y| chart(x, y).map(|v| v / 64.0)),
            truth,
            &[0.0, 0.005],
        );
    }
}

#[test]
fn scaling_the_frame_only_scales_the_estimate() {
    let noisy = |scale: f32| {
        let mut random = Random(4);
        let mut expose =
            |value: f32| scale * (value + (4e-4 * value + 4e-6).sqrt() * random.normal());
        Noise::estimate(
            &Frame::new(Cfa::RGGB, 400, 320, |x, y| chart(x, y).map(&mut expose)).mosaic(),
        )
        .unwrap()
    };
    let (bright, dim) = (noisy(1.0), noisy(1.0 / 16.0));
    assert!(
        bright.shot > 0.0 && dim == Noise::new(bright.shot / 16.0, bright.read / 256.0),
        "{bright:?}, {dim:?}"
    );
}

#[test]
fn faint_noise_counts_only_where_it_shows_in_shadows() {
    let truth = Noise::new(1e-4, 5e-7);
    let steps =
        |darkest: f32| move |_, y: u32| [darkest + 0.6 * ((y / 48) as f32 / 7.0).powi(3); 3];
    for cfa in PATTERNS {
        assert_close(estimate(cfa, truth, [-1.0, 1.0], steps(0.002)), truth, &[0.002, 0.3]);
        assert_eq!(estimate(cfa, truth, [-1.0, 1.0], steps(0.2)), Noise::NONE);
    }
}

#[test]
fn clipped_areas_do_not_hide_noise() {
    let truth = Noise::new(1e-3, 1e-5);
    let blown = |x, y| if y < 40 { [3.0; 3] } else { chart(x, y) };
    for cfa in PATTERNS {
        assert_close(estimate(cfa, truth, [0.0, 0.9], blown), truth, &[0.1, 0.4]);
    }
}

#[test]
fn detail_is_not_noise() {
    let text = |x: u32, y: u32| {
        [if (x / 2 * 7 + y / 3 * 5) % 11 < 3 && y % 16 < 9 { 0.05 } else { 0.9 }; 3]
    };
    for cfa in PATTERNS {
        for picture in [chart, scene, text, |_, _| [0.2, 0.5, 0.7]] {
            for exposure in [1.0, 0.01] {
                let found = estimate(cfa, Noise::NONE, [0.0, 1.0], |x, y| {
                    picture(x, y).map(|v| v * exposure)
                });
                assert_eq!(found, Noise::NONE, "{cfa} at {exposure}");
            }
        }
        let mut random = Random(2);
        for (width, height) in [(6, 6), (7, 500), (500, 7), (200, 200)] {
            let pattern = Frame::new(cfa, width, height, |_, _| [random.unit(); 3]);
            assert_eq!(
                Noise::estimate(&pattern.mosaic()).unwrap(),
                Noise::NONE,
                "{width}x{height}"
            );
        }
    }
}
