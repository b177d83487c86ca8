//! One pass of a blur.
//!
//! Along y, a vector holds 16 columns. Along x, 16 rows are transposed first, so weights are scalars either way.

use std::ops::Range;

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use fearless_simd::{Level, Simd, dispatch, f32x16};
use rayon::prelude::*;

use super::inputs::{Inputs, RUN, RUN_BLOCKS};
use super::stored::{Format, Stored, write};
use crate::graph::{Extent, Resample};
use crate::lanes::{Block, LANES, load, rgba, transposed};
use crate::resources::Pool;
use crate::tile::Pixels;

/// The most rows of output in a task along y. Those that one run adds to then stay in the cache.
const MAX_BAND: usize = 64;

/// Whether [`run`] makes the pass's pixels, and not [`fill`].
pub(super) fn makes_runs(pass: &Resample) -> bool {
    pass.axis == 1 && pass.stride == 1
}

fn channels(black: bool) -> Range<usize> {
    if black { 3..4 } else { 0..4 }
}

/// A run of a pass along y that does not reduce.
#[inline(always)]
pub(super) fn run<S: Simd>(
    simd: S,
    pass: &Resample,
    black: bool,
    inputs: &impl Inputs,
    at: [i64; 2],
    out: &mut [Block],
) {
    let weights = &pass.weights[pass.phase(at[1]) * pass.taps..][..pass.taps];
    let first = pass.first(at[1]);
    if let &[a, b, c, d] = weights
        && let [Some(w), Some(x), Some(y), Some(z)] =
            rgba!(|tap| inputs.planes([at[0], first + tap as i64], out.len()))
    {
        // The spline, which makes most of a blur's pixels, is summed in registers.
        for channel in 0..4 {
            let [w, x, y, z] = [w, x, y, z].map(|planes| planes[channel].as_chunks::<LANES>().0);
            if w.is_empty() {
                out.iter_mut().for_each(|block| block[channel] = [0.0; LANES]);
            }
            for ((((block, w), x), y), z) in out.iter_mut().zip(w).zip(x).zip(y).zip(z) {
                let [w, x, y, z] = load(simd, &[*w, *x, *y, *z]);
                w.mul_add(a, x.mul_add(b, y.mul_add(c, z * d))).store_array(&mut block[channel]);
            }
        }
        return;
    }
    let mut run = Pixels::zeroed();
    bytemuck::fill_zeroes(out);
    for (y, &weight) in (first..).zip(weights) {
        inputs.read(0, [at[0], y], &mut run.0[..out.len()]);
        for (sum, block) in out.iter_mut().zip(&run.0) {
            for channel in channels(black) {
                add(simd, &block[channel], weight, &mut sum[channel]);
            }
        }
    }
}

#[inline(always)]
fn add<S: Simd>(simd: S, values: &[f32; LANES], weight: f32, sum: &mut [f32; LANES]) {
    let so_far = f32x16::load_array_ref(simd, sum);
    f32x16::load_array_ref(simd, values).mul_add(weight, so_far).store_array(sum);
}

/// Stores all of a pass that runs along x, or that reduces along y. Only the former can be a filter's last step.
pub(super) fn fill(
    level: Level,
    pass: &Resample,
    inputs: &impl Inputs,
    pool: &Pool,
    out: &mut Stored<'_>,
) {
    let (extent, format, stride, pitch) = (out.extent, out.format, out.stride, out.pitch());
    // Neighbouring bands along y both read the rows between them.
    let shared = pass.taps.div_ceil(pass.stride as usize);
    let share = extent.len(1) as usize / (2 * rayon::current_num_threads());
    let band =
        if pass.axis == 0 { LANES } else { share.clamp(2 * shared, MAX_BAND.max(2 * shared)) };
    out.rows_mut().par_chunks_mut(band * pitch).enumerate().for_each(|(index, rows)| {
        let top = extent.start[1] + (index * band) as i64;
        let extent = extent.along(1, top, top + (rows.len() / pitch) as i64);
        let band = Band { extent, format, stride, rows };
        if pass.axis == 0 {
            dispatch!(level, simd => along_x(simd, pass, inputs, pool, band));
        } else {
            dispatch!(level, simd => reduce_y(simd, pass, inputs, band));
        }
    });
}

struct Band<'a> {
    extent: Extent,
    format: Format,
    stride: usize,
    rows: &'a mut [f32],
}

/// Reads each run of the input once, and adds it to every row that it has a part in.
#[inline(always)]
fn reduce_y<S: Simd>(simd: S, pass: &Resample, inputs: &impl Inputs, band: Band<'_>) {
    let Band { extent, format, stride, rows } = band;
    let (input, mut run) = (pass.reads(extent), Pixels::zeroed());
    let (step, height) = (pass.stride as usize, extent.len(1) as usize);
    rows.fill(0.0);
    for x in (0..stride).step_by(RUN) {
        let run = &mut run.0[..RUN.min(stride - x) / LANES];
        for (down, y) in (input.start[1]..input.end[1]).enumerate() {
            inputs.read(0, [extent.start[0] + x as i64, y], run);
            for row in
                (down + 1).saturating_sub(pass.taps).div_ceil(step)..height.min(down / step + 1)
            {
                let weight = pass.weights[down - row * step];
                for (plane, channel) in channels(format == Format::Alpha).enumerate() {
                    let sums = &mut rows[(row * format.planes() + plane) * stride + x..];
                    for (sum, block) in sums.as_chunks_mut().0.iter_mut().zip(&*run) {
                        add(simd, &block[channel], weight, sum);
                    }
                }
            }
        }
    }
}

/// Filters up to 16 rows.
#[inline(always)]
fn along_x<S: Simd>(simd: S, pass: &Resample, inputs: &impl Inputs, pool: &Pool, band: Band<'_>) {
    let Band { extent, format, stride, rows } = band;
    let (input, channels) = (pass.reads(extent), channels(format == Format::Alpha));
    let (width, len) = (extent.len(0) as usize, (input.len(0) as usize).next_multiple_of(LANES));
    let mut scratch = pool.take((channels.len() * len + 4 * RUN) * LANES);
    let (runs, columns) = scratch.split_at_mut(4 * RUN * LANES);
    let runs: &mut [[Block; RUN_BLOCKS]] = bytemuck::cast_slice_mut(runs);
    // For each channel, each column of the input.
    let columns = columns.as_chunks_mut::<LANES>().0;
    let zero = f32x16::splat(simd, 0.0);
    for x in (0..len).step_by(RUN) {
        let blocks = RUN.min(len - x) / LANES;
        for (y, run) in (extent.start[1]..).zip(&mut *runs) {
            inputs.read(0, [input.start[0] + x as i64, y], &mut run[..blocks]);
        }
        for (columns, channel) in columns.chunks_exact_mut(len).zip(channels.clone()) {
            for (block, columns) in columns[x..].chunks_exact_mut(LANES).take(blocks).enumerate() {
                let mut vectors = [zero; LANES];
                for (vector, run) in vectors.iter_mut().zip(&*runs) {
                    *vector = f32x16::load_array_ref(simd, &run[block][channel]);
                }
                for (vector, column) in transposed(vectors).into_iter().zip(columns) {
                    vector.store_array(column);
                }
            }
        }
    }

    let (mut first, mut phase) = (0, pass.phase(extent.start[0]));
    let mut blocks = Pixels::zeroed();
    for x in (0..width).step_by(LANES) {
        // Each output's first column and first weight. Those past the band's end repeat its last.
        let mut starts = [(0, 0); LANES];
        for (output, start) in (x + 1..).zip(&mut starts) {
            *start = (first, phase * pass.taps);
            phase += usize::from(output < width);
            if phase == pass.phases as usize {
                (first, phase) = (first + pass.stride as usize, 0);
            }
        }
        for (columns, channel) in columns.chunks_exact(len).zip(channels.clone()) {
            let mut sums = [zero; LANES];
            // Four sums at a time hide the latency of each.
            for (sums, starts) in
                sums.as_chunks_mut::<4>().0.iter_mut().zip(starts.as_chunks::<4>().0)
            {
                let columns = starts.map(|(first, _)| &columns[first..][..pass.taps]);
                let weights = starts.map(|(_, first)| &pass.weights[first..][..pass.taps]);
                for tap in 0..pass.taps {
                    for (at, sum) in sums.iter_mut().enumerate() {
                        *sum = f32x16::load_array_ref(simd, &columns[at][tap])
                            .mul_add(weights[at][tap], *sum);
                    }
                }
            }
            for (vector, block) in transposed(sums).into_iter().zip(&mut blocks.0) {
                vector.store_array(&mut block[channel]);
            }
        }
        for (row, block) in rows.chunks_mut(stride * format.planes()).zip(&blocks.0) {
            write(simd, std::slice::from_ref(block), format, stride, &mut row[x..]);
        }
    }
}
