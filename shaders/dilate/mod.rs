//! Shaders of `twinpass-dilate`.
//!
//! Every variant is the same rule joined to other files from `io/`, which say where the pixels are.

use crate::{Overrides, Shader};

/// The text of these files, one after the other.
macro_rules! join {
    ($($file:literal)+) => { concat!($(include_str!(concat!($file, ".wgsl"))),+) };
}

/// A variant of the pass: the rule, and then these files.
macro_rules! pass {
    ($name:expr, $($file:literal)+) => {
        Shader::new(
            concat!("dilate/", $name),
            join!("scan" "sky_search" "params" "resolution" "sky_motion" "gather" $($file)+),
        )
        .with_variants(VARIANTS)
    };
}

/// tile.wgsl without and with the optional outputs.
macro_rules! tiles {
    ($name:literal, $extras:literal, $($io:literal)+) => {[
        pass!($name, "window" "sky_fill" "column" "tile" "no_extras" $($io)+),
        pass!(concat!($name, "_extras"), "window" "sky_fill" "column" "tile" "extras" $extras $($io)+),
    ]};
}

/// Between them, these take every branch on an override.
const VARIANTS: &[Overrides<'static>] = &[
    &[],
    &[("DILATE_RULE", 1.0), ("DILATE_SKY", 2.0), ("COPY_PADDING", 1.0)],
    &[("DILATE_RADIUS", 2.0), ("DILATE_SKY", 1.0), ("UPSCALED", 1.0), ("SKY_MOTION", 1.0)],
];

/// The rule for users' shaders. It lacks the constants that `twinpass_dilate::wgsl` writes.
pub const EXPORT: &str = join!("scan" "sky_search" "export");

pub const BLOCKS_F16: Shader =
    pass!("blocks_f16", "window" "sky_fill" "block" "io/buffers" "io/motion_f16");
pub const BLOCKS_F32: Shader =
    pass!("blocks_f32", "window" "sky_fill" "block" "io/buffers" "io/motion_f32");
pub const BUFFERS_F16: [Shader; 2] =
    tiles!("buffers_f16", "io/buffer_extras", "io/buffers" "io/store_buffer" "io/motion_f16");
pub const BUFFERS_F32: [Shader; 2] =
    tiles!("buffers_f32", "io/buffer_extras", "io/buffers" "io/store_buffer" "io/motion_f32");
pub const TEXTURES_RG16: [Shader; 2] =
    tiles!("textures_rg16", "io/texture_extras", "io/textures" "io/store_rg16");
pub const TEXTURES_RG32: [Shader; 2] =
    tiles!("textures_rg32", "io/texture_extras", "io/textures" "io/store_rg32");
pub const TEXTURE_EXTRAS: Shader =
    tiles!("textures", "io/texture_extras", "io/textures" "io/store_nothing")[1];
pub const FRAGMENT: Shader = pass!("fragment", "fragment" "io/textures");

/// `TEXTURES_RG16` is left out, since core WebGPU has no such storage format. It differs from
/// `TEXTURES_RG32` in that word alone.
pub const ALL: &[Shader] = &[
    BLOCKS_F16,
    BLOCKS_F32,
    BUFFERS_F16[0],
    BUFFERS_F16[1],
    BUFFERS_F32[0],
    BUFFERS_F32[1],
    TEXTURES_RG32[0],
    TEXTURES_RG32[1],
    TEXTURE_EXTRAS,
    FRAGMENT,
];
