//! The noise estimate.

use twinpass_demosaic::{Cfa, Levels, Method, Noise};

use crate::support::{Backend, Frame, Random, scene, with_method, worst};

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

#[test]
fn grain_that_fills_the_frame_is_not_noise() {
    // White noise under a blur of about half a sample, in one hue: sand.
    const BLUR: [f32; 3] = [0.14, 0.72, 0.14];
    for (cfa, seed) in PATTERNS.into_iter().zip(7..) {
        let mut random = Random(seed);
        let white: Vec<f32> = (0..402 * 322).map(|_| random.normal()).collect();
        let sand = |x: u32, y: u32| {
            let tap = |i: usize| {
                BLUR[i / 3] * BLUR[i % 3] * white[(y as usize + i / 3) * 402 + x as usize + i % 3]
            };
            [1.0, 0.8, 0.6].map(|hue| hue * 0.25 * (0.54 * (0..9).map(tap).sum::<f32>()).exp())
        };
        assert_eq!(estimate(cfa, Noise::new(3e-5, 1e-8), [0.0, 1.0], sand), Noise::NONE, "{cfa}");
    }
}

#[test]
fn a_pedestal_is_found_unless_the_black_level_is_known() {
    let (truth, pedestal) = (Noise::new(6e-5, 0.0), 0.0625);
    for cfa in PATTERNS {
        let mut random = Random(3);
        let mut expose =
            |light: f32| pedestal + light + (truth.shot * light).sqrt() * random.normal();
        let frame = Frame::new(cfa, 400, 320, |_, y| {
            [0.0005 + 0.001 * (y / 40) as f32; 3].map(&mut expose)
        });
        let found = Noise::estimate(&frame.mosaic()).unwrap();
        assert!((found.pedestal - pedestal).abs() < 0.0005, "{found:?}");
        assert_close(found, truth, &[0.004]);
        let told =
            Noise::estimate(&frame.mosaic().with_levels(Levels::uniform(pedestal, 1.0))).unwrap();
        assert!(told.pedestal == 0.0 && told.shot > 0.0, "{told:?}");
    }
}

#[test]
fn a_pedestal_only_lifts_the_picture() {
    let frame = |lift: f32| {
        Frame::new(Cfa::GRBG, 40, 30, |x, y| scene(x, y).map(|light| lift + 0.5 * light))
    };
    for backend in Backend::all() {
        let mut options = with_method(Method::EdgeAware);
        options.noise = Noise::new(4e-3, 1e-5);
        let mut expected = backend.rgb(&frame(0.0), &options);
        expected.as_flattened_mut().iter_mut().for_each(|value| *value += 0.25);
        options.noise.pedestal = 0.25;
        assert!(worst(&backend.rgb(&frame(0.25), &options), &expected) < 1e-5, "{backend:?}");
    }
}

#[test]
fn a_frame_without_shadows_still_gets_read_noise() {
    let truth = Noise::new(4e-3, 3.6e-5);
    for cfa in PATTERNS {
        let found = estimate(cfa, truth, [-1.0, 2.0], |_, y| [0.1 + 0.05 * (y / 40) as f32; 3]);
        assert!(found.read > 0.5 * truth.read, "{found:?}");
    }
}
