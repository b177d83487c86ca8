//! Shaders of `twinpass-vector`.

pub mod clip_stack;
pub mod filter;
pub mod frame;
pub mod stroke_tiles;

use crate::Shader;

pub const ALL: &[Shader] = &[
    clip_stack::REDUCE,
    clip_stack::SCAN,
    clip_stack::LINK,
    clip_stack::JUMP,
    clip_stack::RESOLVE,
    filter::BLEND,
    filter::COLOR_MATRIX,
    filter::COLOR_SPACE,
    filter::COMPOSITE,
    filter::CONVOLVE,
    filter::DISPLACE,
    filter::LIGHTING,
    filter::MORPHOLOGY,
    filter::REDUCE,
    filter::RESAMPLE,
    filter::TILE,
    filter::TRANSFER,
    filter::TURBULENCE,
    frame::PLACE,
    frame::FLATTEN,
    frame::EXTENTS,
    frame::CELLS,
    frame::COUNT,
    frame::SCAN,
    frame::SCATTER,
    frame::ORDER,
    frame::COMPOSITE_TEXTURE,
    frame::COMPOSITE_BUFFER,
    frame::PRESENT,
    stroke_tiles::COUNT,
    stroke_tiles::SCAN,
    stroke_tiles::SCATTER,
    stroke_tiles::ORDER,
];
