//! `feBlend`, by the code that blends layers.

use fearless_simd::Level;
use peniko::Mix;

use super::inputs::Inputs;
use crate::blend::blend_tile;
use crate::lanes::Block;
use crate::scene::list::{Layer, LayerSource};

pub(super) fn run(level: Level, mix: Mix, inputs: &impl Inputs, at: [i64; 2], out: &mut [Block]) {
    let (top, mut under) = (inputs.run(0, at, out.len()), inputs.run(1, at, out.len()));
    let layer = Layer { blend: mix.into(), opacity: 1.0, source: LayerSource::Color };
    blend_tile(level, layer, &top, &mut under);
    out.copy_from_slice(&under.0[..out.len()]);
}
