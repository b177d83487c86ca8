//! The texels of an image or a surface, with the way that a view samples them.

use fearless_simd::{Simd, u32x16};

use crate::graph::sampler::Sampler;
use crate::lanes::{Rgba, unpack};
use crate::resources::Packing;

pub(super) struct Texture<'a> {
    pub(super) sampler: &'a Sampler,
    pub(super) texels: &'a [[u8; 4]],
    pub(super) packing: Packing,
}

impl Texture<'_> {
    /// Premultiplied channels up to 255, in the order of their bytes.
    #[inline(always)]
    pub(super) fn decode<S: Simd>(&self, packed: u32x16<S>) -> Rgba<S> {
        let [r, g, b, a] = unpack(packed);
        let scale = a * (1.0 / 255.0);
        if self.packing.straight { [r * scale, g * scale, b * scale, a] } else { [r, g, b, a] }
    }
}
