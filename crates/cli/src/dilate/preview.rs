//! Flow in colour: the hue is the direction, white is still, and black is not finite.

use std::f32::consts::TAU;

use png::{BitDepth, ColorType};

use super::frame::Grid;
use crate::output::Output;
use crate::png_writer;

/// The share of pixels that are slower than full colour, so that a few wild ones set no scale.
const SCALE_QUANTILE: f32 = 0.99;

/// Writes the two flows side by side, on one scale. `to_pixels` turns them to pixels with y down.
pub(super) fn write(
    output: &Output,
    [before, after]: [&Grid<[f32; 2]>; 2],
    to_pixels: [f32; 2],
) -> anyhow::Result<()> {
    let in_pixels = |&[x, y]: &[f32; 2]| [x * to_pixels[0], y * to_pixels[1]];
    let speeds = after.values.iter().map(in_pixels).map(|[x, y]| (x * x + y * y).sqrt());
    let mut speeds: Vec<_> = speeds.filter(|speed| speed.is_normal()).collect();
    let rank = (speeds.len().saturating_sub(1) as f32 * SCALE_QUANTILE) as usize;
    let full = if speeds.is_empty() {
        1.0
    } else {
        *speeds.select_nth_unstable_by(rank, f32::total_cmp).1
    };

    let [width, height] = before.size;
    let header = png_writer::header(2 * width, height, ColorType::Rgb, BitDepth::Eight);
    png_writer::write_rows(output, header, &|y, row| {
        let halves = [before, after]
            .map(|flow| &flow.values[y as usize * width as usize..][..width as usize]);
        for (pixel, motion) in row.as_chunks_mut().0.iter_mut().zip(halves.into_iter().flatten()) {
            *pixel = colour(in_pixels(motion).map(|value| value / full));
        }
    })
}

/// Red is right, and the hue turns through green (down and left) to blue (up and left).
fn colour([x, y]: [f32; 2]) -> [u8; 3] {
    if !(x.is_finite() && y.is_finite()) {
        return [0; 3];
    }
    let (sixths, saturation) = (y.atan2(x) / TAU * 6.0, (x * x + y * y).sqrt().min(1.0));
    [5.0, 3.0, 1.0].map(|phase: f32| {
        let k = (phase + sixths).rem_euclid(6.0);
        (255.0 * (1.0 - saturation * k.min(4.0 - k).clamp(0.0, 1.0))).round() as u8
    })
}
