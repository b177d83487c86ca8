//! Finding where a sensor saturates.

use twinpass_demosaic::{Cfa, Development, Method};

use crate::support::{Backend, Frame, Random, scene, with_method};

const PATTERNS: [Cfa; 2] = [Cfa::GRBG, Cfa::XTRANS.shifted(2, 1)];
const NEUTRAL: [f32; 3] = [0.5, 1.0, 0.625];

/// Grey steps above `lower`, as a sensor of 50,000 electrons sees them that saturates at `level`,
/// give or take `spread`.
fn shot(cfa: Cfa, level: [f32; 3], spread: f32, lower: impl Fn(u32, u32) -> [f32; 3]) -> Frame {
    let mut random = Random(5);
    Frame::new(cfa, 288, 192, |x, y| {
        let light =
            if y < 96 { NEUTRAL.map(|n| n * 0.04 * (1 + x / 48) as f32) } else { lower(x, y - 96) };
        [0, 1, 2].map(|c| {
            (light[c] + (light[c] / 5e4).sqrt() * random.normal())
                .min(level[c] + spread * random.normal())
        })
    })
}

fn ramp(x: u32, _: u32) -> [f32; 3] {
    NEUTRAL.map(|n| n * 0.3 * (x as f32 / 100.0).exp())
}

#[track_caller]
fn assert_found(frame: &Frame, expected: [f32; 3]) {
    let found = frame.mosaic().find_saturation().unwrap();
    assert!(
        (0..3).all(|c| (found[c] / expected[c] - 1.0).abs() < 0.004),
        "{}: {found:?}",
        frame.cfa
    );
}

#[test]
fn the_pile_at_the_top_is_found_at_any_level() {
    for cfa in PATTERNS {
        for (level, spread) in
            [([0.76; 3], 0.0), ([0.85; 3], 0.002), ([0.9, 0.8, 0.86], 0.0), ([0.25; 3], 0.0)]
        {
            assert_found(&shot(cfa, level, spread, ramp), level);
        }
        assert_found(&shot(cfa, [1.0; 3], 0.0, ramp), [1.0; 3]);
    }
}

#[test]
fn a_small_glint_and_a_sky_that_blows_only_green_are_enough() {
    let glint =
        |x: u32, y: u32| [if x.abs_diff(100) < 6 && y.abs_diff(40) < 6 { 9.0 } else { 0.1 }; 3];
    for cfa in PATTERNS {
        let mut frame = shot(cfa, [0.8; 3], 0.0, glint);
        frame.samples[1000] = 1.0; // A hot pixel.
        assert_found(&frame, [0.8; 3]);
        assert_found(&shot(cfa, [0.8; 3], 0.0, |_, _| NEUTRAL), [0.8; 3]);
    }
}

#[test]
fn a_pile_that_rings_with_compression_is_found_in_a_frame_with_no_noise_left() {
    let mut random = Random(9);
    let frame = Frame::new(Cfa::RGGB, 288, 96, |x, y| {
        let ringing = if x < 230 { 0.0023 * (3.0 * random.normal()).round() } else { 0.0 };
        [ramp(x, y)[1].min(0.9 + ringing); 3]
    });
    assert_found(&frame, [0.9; 3]);
}

#[test]
fn a_spread_pile_is_found_where_detail_hides_the_noise() {
    let mut random = Random(10);
    let frame = Frame::new(Cfa::RGGB, 288, 192, |x, y| {
        [(1.6 * scene(x, y)[1]).min(0.8 + 0.002 * random.normal()); 3]
    });
    assert_found(&frame, [0.8; 3]);
}

#[test]
fn a_bright_flat_surface_has_noise_and_is_not_saturated() {
    for cfa in PATTERNS {
        for colour in [[0.85; 3], [0.3, 0.9, 0.4]] {
            assert_found(&shot(cfa, [1.0; 3], 0.0, |_, _| colour), [1.0; 3]);
        }
        assert_found(
            &Frame::new(cfa, 96, 96, |x, _| [if x < 48 { 0.8 } else { 0.2 }; 3]),
            [1.0; 3],
        );
    }
}

#[test]
fn blown_grey_is_then_neutral_on_both_backends() {
    let frame = shot(Cfa::GRBG, [0.8; 3], 0.0, ramp);
    let mut options = with_method(Method::Bilinear);
    let development = options.development.insert(Development::default());
    development.white_balance = NEUTRAL.map(f32::recip);
    development.saturation = frame.mosaic().find_saturation().unwrap();
    for backend in Backend::all() {
        for [r, g, b] in &backend.rgb(&frame, &options)[288 * 150..288 * 151] {
            assert!(
                (r / g - 1.0).abs() < 0.05 && (b / g - 1.0).abs() < 0.05,
                "{backend:?}: {r} {g} {b}"
            );
        }
    }
}

#[test]
fn the_wings_of_sharp_stars_are_no_saturation() {
    // Every star has a core of one red sample, and the same wing on the next.
    let mut random = Random(5);
    let frame = Frame::new(Cfa::RGGB, 216, 216, |x, y| match [x % 18, y % 18] {
        [8, 8] => [0.9; 3],
        [10, 8] => [0.55; 3],
        [8, 10] | [10, 10] => [0.45 + 0.09 * random.unit(); 3],
        _ => [0.02; 3],
    });
    assert_eq!(frame.mosaic().find_saturation().unwrap(), [1.0; 3]);
}
