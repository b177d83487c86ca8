//! Flow in colour: the hue is the direction, white is still, and black is not finite.

use std::f32::consts::TAU;

/// The share of moving pixels that are slower than full colour, so that a few wild ones set no
/// scale.
const SCALE_QUANTILE: f64 = 0.99;

/// Colours on the scale of one flow.
#[derive(Clone, Copy, Debug)]
pub struct Palette {
    to_unit: [f32; 2],
}

impl Palette {
    /// `to_pixels` turns the flow into pixels with y down.
    pub fn new(flow: &[[f32; 2]], to_pixels: [f32; 2]) -> Self {
        let speeds = flow.iter().map(|&[x, y]| length([x * to_pixels[0], y * to_pixels[1]]));
        let mut speeds: Vec<_> = speeds.filter(|speed| speed.is_normal()).collect();
        let full = match speeds.len().checked_sub(1) {
            Some(last) => {
                *speeds
                    .select_nth_unstable_by((last as f64 * SCALE_QUANTILE) as usize, f32::total_cmp)
                    .1
            }
            None => 1.0,
        };
        Self { to_unit: to_pixels.map(|factor| factor / full) }
    }

    /// Red is right, and the hue turns through green (down and left) to blue (up and left).
    pub fn colour(&self, motion: [f32; 2]) -> [u8; 3] {
        if !motion.iter().all(|value| value.is_finite()) {
            return [0; 3];
        }
        let [x, y] = [0, 1].map(|axis| motion[axis] * self.to_unit[axis]);
        let (sixths, saturation) = (y.atan2(x) / TAU * 6.0, length([x, y]).min(1.0));
        [5.0, 3.0, 1.0].map(|phase: f32| {
            let k = (phase + sixths).rem_euclid(6.0);
            (255.0 * (1.0 - saturation * k.min(4.0 - k).clamp(0.0, 1.0))).round() as u8
        })
    }
}

fn length([x, y]: [f32; 2]) -> f32 {
    (x * x + y * y).sqrt()
}
