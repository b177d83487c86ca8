//! Relates grids of different resolution that cover the same view.

use bytemuck::{Pod, Zeroable};

/// Takes a pixel of one grid to the pixel of another that holds its sample.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct GridMap {
    pub shift: [f32; 2],
    pub ratio: [f32; 2],
}

impl GridMap {
    /// Each jitter moves a grid's samples from its pixel centres, in its own pixels.
    pub(crate) fn new(
        from: [u32; 2],
        from_jitter: [f32; 2],
        to: [u32; 2],
        to_jitter: [f32; 2],
    ) -> Self {
        let ratio = [0, 1].map(|axis| to[axis] as f32 / from[axis] as f32);
        let shift = [0, 1].map(|axis| 0.5 + from_jitter[axis] - to_jitter[axis] / ratio[axis]);
        Self { shift, ratio }
    }

    /// Maps a coordinate on one axis, into a grid of `size`. It never decreases with `coordinate`.
    #[inline]
    pub(crate) fn apply(&self, axis: usize, coordinate: u32, size: [u32; 2]) -> u32 {
        (((coordinate as f32 + self.shift[axis]) * self.ratio[axis]) as u32).min(size[axis] - 1)
    }
}
