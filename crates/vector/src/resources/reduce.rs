//! Makes an image smaller: each new texel is the mean of the area that it covers. `reduce.wgsl` does so for a texture.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

/// The premultiplied bytes of an image of `to` texels, which is no larger than `from`.
pub(super) fn reduce(texels: &[[u8; 4]], from: [u32; 2], straight: bool, to: [u32; 2]) -> Vec<u8> {
    let (width, level) = (from[0] as usize, Level::new());
    let columns: Vec<_> = (0..to[0]).map(|x| Span::new(x, from[0], to[0])).collect();
    let mut bytes = vec![0; 4 * to[0] as usize * to[1] as usize];
    let rows = bytes.as_chunks_mut().0.par_chunks_mut(to[0] as usize).enumerate();
    rows.for_each_init(
        || vec![0.0; 4 * width],
        |sums, (y, out): (_, &mut [[u8; 4]])| {
            sums.fill(0.0);
            for (y, weight) in Span::new(y as u32, from[1], to[1]).weights() {
                let row = &texels[y * width..][..width];
                dispatch!(level, _simd => add_row(row, straight, weight, sums));
            }
            let sums: [&[f32]; 4] =
                std::array::from_fn(|channel| &sums[channel * width..][..width]);
            for (out, span) in out.iter_mut().zip(&columns) {
                let mut mean = [0.5; 4];
                for (x, weight) in span.weights() {
                    (0..4).for_each(|channel| mean[channel] += sums[channel][x] * weight);
                }
                *out = mean.map(|channel| channel as u8);
            }
        },
    );
    bytes
}

/// Adds a row to `sums`, which holds one channel after another.
#[inline(always)]
fn add_row(row: &[[u8; 4]], straight: bool, weight: f32, sums: &mut [f32]) {
    for (channel, sums) in sums.chunks_exact_mut(row.len()).enumerate() {
        let by_alpha = straight && channel < 3;
        let [slope, intercept] = if by_alpha { [weight / 255.0, 0.0] } else { [0.0, weight] };
        for (sum, &texel) in sums.iter_mut().zip(row) {
            let texel = u32::from_le_bytes(texel);
            let (value, alpha) = ((texel >> (8 * channel) & 255) as i32, (texel >> 24) as i32);
            *sum += value as f32 * (alpha as f32 * slope + intercept);
        }
    }
}

/// The old texels under a new one, along one axis.
struct Span {
    first: usize,
    last: usize,
    /// The weights of the first texel, of those between, and of the last.
    weights: [f32; 3],
}

impl Span {
    fn new(index: u32, from: u32, to: u32) -> Self {
        // In units of 1/to of an old texel, all edges are whole numbers.
        let (from, to) = (u64::from(from), u64::from(to));
        let (start, end) = (u64::from(index) * from, u64::from(index + 1) * from);
        let (first, last) = (start / to, (end - 1) / to);
        let overlaps = [end.min((first + 1) * to) - start, to, end - start.max(last * to)];
        let weights = overlaps.map(|overlap| overlap as f32 / from as f32);
        Self { first: first as usize, last: last as usize, weights }
    }

    #[inline]
    fn weights(&self) -> impl Iterator<Item = (usize, f32)> {
        let part = |at| if at == self.first { 0 } else { 1 + usize::from(at == self.last) };
        (self.first..self.last + 1).map(move |at| (at, self.weights[part(at)]))
    }
}
