//! A recording, a frame at a time, on one core.

use std::time::{Duration, Instant};

use anyhow::ensure;
use image::RgbaImage;
use twinpass_align::{Frame, Options, Stitcher};

use super::frames;
use crate::harness::{Bench, Clock, Sample};

const CASE: &str = "align/track/frame-on-one-core";
const FRAMES: u32 = 120;
/// Frames in which the scroll passes one screen, which at 60 a second is a brisk read.
const FRAMES_PER_SCREEN: f64 = 61.0;

/// The mean time of a push, with the first pair's match and the painting of key frames counted.
/// The page lies between two rows, as in a recording that was scaled.
pub(super) fn run(bench: &Bench, [width, height]: [u32; 2]) -> anyhow::Result<()> {
    if !bench.cpu() || !bench.wants(CASE) {
        return Ok(());
    }
    let page = frames::page(bench, width, 3 * height)?;
    let one_core = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    let (mut stitcher, mut time) = (Stitcher::new(&Options::default())?, Duration::ZERO);
    for i in 0..FRAMES {
        let top = f64::from(i * height) / FRAMES_PER_SCREEN;
        let frame = Frame::new(window(&page, top, height), width, height)?;
        let start = Instant::now();
        let place = one_core.install(|| stitcher.push(frame))?;
        time += start.elapsed();
        let found = f64::from(place.y) + f64::from(place.fraction[1]);
        ensure!((found - top).abs() < 0.5, "{CASE}: frame {i} is at {found}, not {top}");
    }
    bench.report(CASE, Sample { clock: Clock::Cpu, median: time / FRAMES, peak_bytes: 0 }, None);
    Ok(())
}

fn window(page: &RgbaImage, top: f64, height: u32) -> Vec<[u8; 4]> {
    let (row, share) = (4 * page.width() as usize, (top.fract() * 256.0) as u16);
    let upper = &page.as_raw()[top as usize * row..];
    let pairs = upper[..height as usize * row].iter().zip(&upper[row..]);
    let mix =
        |(&a, &b): (&u8, &u8)| ((u16::from(a) * (256 - share) + u16::from(b) * share) >> 8) as u8;
    bytemuck::cast_vec(pairs.map(mix).collect())
}
