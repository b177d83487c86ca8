//! The repair of hot pixels.

use twinpass_demosaic::{Cfa, Levels, PlaneMut, repair_hot_pixels};

use crate::support::{Frame, Random, scene};

const PATTERNS: [Cfa; 2] = [Cfa::GRBG, Cfa::XTRANS.shifted(2, 1)];
const NEUTRAL: [f32; 3] = [0.5, 1.0, 0.625];

fn night(cfa: Cfa, light: impl Fn(f32, f32) -> f32) -> Frame {
    let mut random = Random(6);
    Frame::new(cfa, 150, 100, |x, y| {
        let light = NEUTRAL.map(|n| n * (0.02 + light(x as f32, y as f32)));
        light.map(|light| light + (light / 2e4).sqrt() * random.normal())
    })
}

fn repair(frame: &mut Frame) -> usize {
    let samples = PlaneMut::new(&mut frame.samples, frame.width, frame.height).unwrap();
    repair_hot_pixels(samples, frame.cfa, Levels::uniform(0.0, 1.0)).unwrap()
}

#[test]
fn hot_pixels_are_repaired_on_every_site_and_at_every_edge() {
    for cfa in PATTERNS {
        let clean = night(cfa, |x, _| x / 5000.0);
        let (mut frame, mut count) = (clean.clone(), 0);
        for y in (0..100).step_by(11) {
            for x in (0..150).step_by(13).chain([149]) {
                (frame.samples[150 * y + x], count) = (0.2 + (count % 5) as f32 / 5.0, count + 1);
            }
        }
        assert_eq!(repair(&mut frame), count, "{cfa}");
        assert!(
            frame.samples.iter().zip(&clean.samples).all(|(a, b)| (a - b).abs() < 0.006),
            "{cfa}"
        );
    }
}

#[test]
fn stars_lines_and_detail_are_left_alone() {
    // Stars 1.5 samples wide at half their peak, on every phase, from the faint to the bright.
    let stars = |x: f32, y: f32| {
        let (dx, dy) = (x % 13.1 - 6.0, y % 11.3 - 6.0);
        0.006
            * (x / 13.1).floor().exp2().sqrt()
            * (-(dx * dx + dy * dy) * 4.0 * 2f32.ln() / 2.25).exp()
    };
    let lines = |x: f32, y: f32| 0.5 * f32::from(x == 31.0 || y == 50.0 || x - y == 60.0);
    for cfa in PATTERNS {
        for mut frame in [night(cfa, stars), night(cfa, lines), Frame::new(cfa, 150, 100, scene)] {
            assert_eq!(repair(&mut frame), 0, "{cfa}");
        }
    }
}

#[test]
fn integers_are_repaired_in_frames_down_to_one_cell() {
    for side in [2, 3, 6, 7] {
        let mut samples = vec![100u16; side * side];
        samples[0] = 4000;
        let plane = PlaneMut::new(&mut samples, side as u32, side as u32).unwrap();
        repair_hot_pixels(plane, Cfa::RGGB, Levels::uniform(0.0, 4095.0)).unwrap();
        // The smallest frames have no surroundings to judge by.
        assert_eq!(samples[0], if side < 4 { 4000 } else { 100 }, "{side}");
    }
}
