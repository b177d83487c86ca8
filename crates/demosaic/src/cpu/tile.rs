//! What a method's twin is given and what it gives back.

use fearless_simd::Level;

use crate::noise::Variance;

/// The floats after each row of a tile that a vector may read or write without meaning to.
pub(crate) const OVERRUN: usize = 64;

/// A method on the CPU.
#[derive(Clone, Copy)]
pub(crate) struct Twin {
    /// The samples read beyond the tile on each side.
    pub(crate) halo: usize,
    /// The largest tile of output, a multiple of `step`.
    pub(crate) tile: [usize; 2],
    /// Tiles at the frame's edge shrink to a multiple of this, itself a multiple of the period.
    pub(crate) step: [usize; 2],
    /// Makes one tile. The vector is scratch that the thread keeps between tiles.
    pub(crate) run: fn(&Tile<'_>, &mut Vec<f32>, &mut Rgb<'_>),
}

/// Signed, balanced samples around a tile whose first pixel starts a canonical cell.
pub(crate) struct Tile<'a> {
    /// Output pixel `(x, y)` is at `(y + halo) * stride + x + halo`.
    pub(crate) samples: &'a [f32],
    /// At least `width + 2 * halo + OVERRUN`.
    pub(crate) stride: usize,
    pub(crate) width: usize,
    pub(crate) height: usize,
    pub(crate) noise: Variance,
    pub(crate) level: Level,
}

/// A tile of balanced camera RGB.
pub(crate) struct Rgb<'a> {
    /// Pixel `(x, y)` is at `y * stride + x`.
    pub(crate) planes: [&'a mut [f32]; 3],
    /// At least `width + OVERRUN`.
    pub(crate) stride: usize,
}

/// `length` stale floats of `store` that start on a cache line.
pub(crate) fn aligned(store: &mut Vec<f32>, length: usize) -> &mut [f32] {
    const LINE: usize = 16;
    if store.len() < length + LINE {
        store.resize(length + LINE, 0.0);
    }
    let skip = store.as_ptr().align_offset(4 * LINE).min(LINE);
    &mut store[skip..skip + length]
}
