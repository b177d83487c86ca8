//! The unit that both backends paint: a square of pixels.

/// Pixels along a tile's side.
pub(crate) const TILE: usize = 16;

/// A tile's premultiplied colours, as `[column][channel][row]`.
///
/// A SIMD vector holds one column, so winding numbers carry from left to right by whole vectors.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Pixels(pub(crate) [[[f32; TILE]; 4]; TILE]);
