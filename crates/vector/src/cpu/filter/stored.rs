//! A step's pixels in memory.

use fearless_simd::prelude::*;
use fearless_simd::{Simd, f32x16};

use crate::graph::Extent;
use crate::lanes::{Block, LANES, clamped, load, load_packed, pack, rgba, store, unpack};
use crate::resources::{Floats, Pool};

/// How a row is laid out. Planes are padded to whole blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Format {
    /// Four bytes for each pixel.
    Bytes,
    /// A plane of floats for each channel.
    Planes,
    /// One plane, for a step that is black.
    Alpha,
}

pub(crate) struct Stored<'a> {
    pub(super) extent: Extent,
    pub(super) format: Format,
    /// The floats in a plane's row, or the pixels in a row of bytes.
    pub(super) stride: usize,
    /// The rows, with a block before and after them, so that a block that holds any pixel can be loaded.
    words: Floats<'a>,
}

impl Format {
    pub(super) fn planes(self) -> usize {
        if self == Self::Planes { 4 } else { 1 }
    }
}

impl<'a> Stored<'a> {
    /// Its pixels are left as the pool had them.
    pub(super) fn new(pool: &'a Pool, extent: Extent, format: Format) -> Self {
        let [width, height] = extent.size().map(|side| side as usize);
        let stride = if format == Format::Bytes { width } else { width.next_multiple_of(LANES) };
        let words = pool.take(stride * format.planes() * height + 2 * LANES);
        Self { extent, format, stride, words }
    }

    /// The words from one row to the next.
    pub(super) fn pitch(&self) -> usize {
        self.stride * self.format.planes()
    }

    pub(super) fn rows_mut(&mut self) -> &mut [f32] {
        let end = self.words.len() - LANES;
        &mut self.words[LANES..end]
    }

    /// The pixels of a step that is stored as bytes, with no gaps between rows.
    pub(crate) fn bytes(&self) -> &[[u8; 4]] {
        bytemuck::cast_slice(&self.words[LANES..self.words.len() - LANES])
    }

    #[inline(always)]
    fn index(&self, [x, y]: [i64; 2]) -> usize {
        let row = (y - self.extent.start[1]) * self.pitch() as i64;
        (row + x - self.extent.start[0] + LANES as i64) as usize
    }

    /// Loads a run, each block of which holds one of its pixels. Lanes beyond those get any bits.
    #[inline(always)]
    pub(super) fn load<S: Simd>(&self, simd: S, at: [i64; 2], out: &mut [Block]) {
        let words = &self.words[self.index(at)..];
        match self.format {
            Format::Bytes => {
                let pixels: &[[u8; 4]] = bytemuck::cast_slice(&words[..out.len() * LANES]);
                for (out, pixels) in out.iter_mut().zip(pixels.as_chunks().0) {
                    let bytes = unpack(load_packed(simd, pixels));
                    store(rgba!(|i| bytes[i] * (1.0 / 255.0)), out);
                }
            }
            Format::Planes => {
                for channel in 0..4 {
                    for (out, plane) in
                        out.iter_mut().zip(words[channel * self.stride..].as_chunks().0)
                    {
                        f32x16::load_array_ref(simd, plane).store_array(&mut out[channel]);
                    }
                }
            }
            Format::Alpha => {
                let zero = f32x16::splat(simd, 0.0);
                for (out, alpha) in out.iter_mut().zip(words.as_chunks().0) {
                    store([zero, zero, zero, f32x16::load_array_ref(simd, alpha)], out);
                }
            }
        }
    }

    /// Each channel's floats from a pixel on, or none for a channel that is black. `None` for bytes.
    #[inline(always)]
    pub(super) fn planes(&self, at: [i64; 2]) -> Option<[&[f32]; 4]> {
        let words = &self.words[self.index(at)..];
        match self.format {
            Format::Bytes => None,
            Format::Planes => Some(rgba!(|i| &words[i * self.stride..])),
            Format::Alpha => Some([&[], &[], &[], words]),
        }
    }

    #[inline]
    pub(super) fn pixel(&self, at: [i64; 2]) -> [f32; 4] {
        let words = &self.words[self.index(at)..];
        match self.format {
            Format::Bytes => words[0].to_ne_bytes().map(|byte| f32::from(byte) * (1.0 / 255.0)),
            Format::Planes => [0, 1, 2, 3].map(|channel| words[channel * self.stride]),
            Format::Alpha => [0.0, 0.0, 0.0, words[0]],
        }
    }
}

/// Writes a run to the start of `row`.
#[inline(always)]
pub(super) fn write<S: Simd>(
    simd: S,
    run: &[Block],
    format: Format,
    stride: usize,
    row: &mut [f32],
) {
    if format == Format::Bytes {
        let row: &mut [i32] = bytemuck::cast_slice_mut(row);
        for (block, out) in run.iter().zip(row.chunks_mut(LANES)) {
            let packed = pack(clamped(load(simd, block)));
            if out.len() == LANES {
                packed.store_slice(out);
            } else {
                out.copy_from_slice(&packed.to_array()[..out.len()]);
            }
        }
        return;
    }
    for (plane, channel) in (4 - format.planes()..4).enumerate() {
        for (block, out) in run.iter().zip(row[plane * stride..].as_chunks_mut().0) {
            *out = block[channel];
        }
    }
}
