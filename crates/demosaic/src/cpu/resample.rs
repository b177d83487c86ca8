//! Warps and scales balanced camera RGB with Catmull and Rom's cubic, a tile at a time.

use std::sync::OnceLock;

use fearless_simd::{Level, dispatch, f32x4, prelude::*};
use twinpass_gpu_core::PlaneMut;

use super::Stage;
use super::store::store_tiles;
use super::tile::{Rgb, aligned};
use crate::pixel::Canvas;
use crate::plan::Span;
use crate::resampling::Resampling;
use crate::{Error, Rect};

/// A little under whole tiles of the networks, which a tile's source then fills.
const TILE: [usize; 2] = [560, 304];
/// The cubic's four weights as polynomials in the position between the middle taps, highest power first.
const CUBIC: [[f32; 4]; 4] =
    [[-0.5, 1.5, -1.5, 0.5], [1.0, -2.5, 2.0, -0.5], [-0.5, 0.0, 0.5, 0.0], [0.0, 1.0, 0.0, 0.0]];
/// The copies of a source's edge before and after it, so that no tap needs a check.
const PADDING: [usize; 2] = [1, 2];

pub(super) fn resample(
    resampling: &Resampling,
    canvas: Canvas<'_>,
    first_stage: &Stage<'_>,
) -> Result<(), Error> {
    let make = |bounds: Rect, pixels: &mut [[f32; 3]]| {
        let mut plane = PlaneMut::new(pixels, bounds.width, bounds.height)?;
        first_stage(Canvas::new(&mut plane), &resampling.first_stage(bounds))
    };
    // One pixel shows whether the options hold, before the picture is touched.
    make(Rect { x: 0, y: 0, width: 1, height: 1 }, &mut [[0.0; 3]])?;

    let (failure, level) = (OnceLock::new(), Level::new());
    store_tiles(&resampling.finish, [TILE, [2, 2]], canvas, &|spans, _, memory, rgb| {
        let bounds = resampling.bounds(spans.map(|span| &span.wanted));
        let count = bounds.width as usize * bounds.height as usize;
        let pixels = aligned(&mut memory.samples, 3 * count).as_chunks_mut().0;
        match make(bounds, pixels) {
            Ok(()) => {
                let source = Source::new(bounds, pixels, &mut memory.method);
                dispatch!(level, simd => source.resample(simd, resampling, spans, rgb));
            }
            Err(error) => drop(failure.set(error)),
        }
    });
    failure.into_inner().map_or(Ok(()), Err)
}

/// A padded plane for each colour of a rectangle of the sensor.
struct Source<'a> {
    bounds: Rect,
    planes: [&'a [f32]; 3],
    stride: usize,
}

impl<'a> Source<'a> {
    fn new(bounds: Rect, pixels: &[[f32; 3]], memory: &'a mut Vec<f32>) -> Self {
        let ([before, after], width, height) =
            (PADDING, bounds.width as usize, bounds.height as usize);
        let (stride, rows) = (before + width + after, before + height + after);
        let memory = aligned(memory, 3 * stride * rows);
        for (i, row) in memory.chunks_exact_mut(stride).enumerate() {
            let (colour, y) = (i / rows, (i % rows).saturating_sub(before).min(height - 1));
            let pixels = &pixels[y * width..][..width];
            row[..before].fill(pixels[0][colour]);
            row[before..].iter_mut().zip(pixels).for_each(|(value, pixel)| *value = pixel[colour]);
            row[before + width..].fill(pixels[width - 1][colour]);
        }
        let memory = &*memory;
        Self {
            bounds,
            planes: [0, 1, 2].map(|c| &memory[c * stride * rows..][..stride * rows]),
            stride,
        }
    }

    #[inline(always)]
    fn resample<S: Simd>(
        &self,
        simd: S,
        resampling: &Resampling,
        [across, down]: [&Span; 2],
        rgb: &mut Rgb<'_>,
    ) {
        let width = across.wanted.len();
        let mut taps = Taps { xs: [0.0; TILE[0]], ys: [0.0; TILE[0]], firsts: [0; TILE[0]] };
        for (y, row) in down.wanted.clone().zip(down.skip() as usize..) {
            for colour in 0..3 {
                if colour == 0 || resampling.by_plane {
                    self.locate(resampling, colour, [across.wanted.start, y], &mut taps);
                }
                let out =
                    &mut rgb.planes[colour][row * rgb.stride + across.skip() as usize..][..width];
                for (i, value) in out.iter_mut().enumerate().take(TILE[0]) {
                    let samples = &self.planes[colour][taps.firsts[i] as usize..];
                    let mut columns = f32x4::splat(simd, 0.0);
                    for (dy, weight) in weights(simd, taps.ys[i]).as_slice().iter().enumerate() {
                        let four = f32x4::from_slice(simd, &samples[dy * self.stride..][..4]);
                        columns = four.mul_add(*weight, columns);
                    }
                    let terms = columns * weights(simd, taps.xs[i]);
                    *value = (terms[0] + terms[2]) + (terms[1] + terms[3]);
                }
            }
        }
    }

    /// Finds the taps of `colour` for a row of the tile that starts at `pixel`.
    #[inline(always)]
    fn locate(&self, resampling: &Resampling, colour: usize, pixel: [u32; 2], taps: &mut Taps) {
        let Resampling { start, step, .. } = *resampling;
        for (x, i) in taps.xs.iter_mut().zip(pixel[0] as i32..) {
            *x = start[0] + i as f32 * step[0];
        }
        taps.ys.fill(start[1] + pixel[1] as f32 * step[1]);
        for lens in &resampling.lenses {
            for (x, y) in taps.xs.iter_mut().zip(&mut taps.ys) {
                [*x, *y] = lens.source(colour, [*x, *y]);
            }
        }
        let Rect { x: left, y: top, width, height } = self.bounds;
        for ((x, y), first) in taps.xs.iter_mut().zip(&mut taps.ys).zip(&mut taps.firsts) {
            let (column, row) = (split(x, left, width), split(y, top, height));
            *first = row * self.stride as u32 + column;
        }
    }
}

/// For each pixel of a row: the first of its 4×4 taps, and how far it is past the second.
struct Taps {
    xs: [f32; TILE[0]],
    ys: [f32; TILE[0]],
    firsts: [u32; TILE[0]],
}

/// Holds `position` to `length` samples from `start`, leaves its fraction, and gives its whole part.
#[inline(always)]
fn split(position: &mut f32, start: u32, length: u32) -> u32 {
    // Adding 2^23 leaves a whole number in the mantissa. Unlike `as`, it is one instruction.
    const SHIFT: f32 = 8_388_608.0;
    let (within, last) = (*position - start as f32, (length - 1) as f32);
    let low = if within > 0.0 { within } else { 0.0 };
    let held = if low < last { low } else { last };
    *position = held - held.floor();
    (held.floor() + SHIFT).to_bits() - SHIFT.to_bits()
}

#[inline(always)]
fn weights<S: Simd>(simd: S, fraction: f32) -> f32x4<S> {
    let mut sum = f32x4::from_slice(simd, &CUBIC[0]);
    for coefficients in &CUBIC[1..] {
        sum = sum.mul_add(fraction, f32x4::from_slice(simd, coefficients));
    }
    sum
}
