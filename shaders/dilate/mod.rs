//! Shaders of `twinpass-dilate`.
//!
//! Every variant is the same rule joined to other files from `io/`, which say where the pixels are.

use crate::{Overrides, Shader};

macro_rules! join {
    ($($file:literal),+) => { concat!($(include_str!($file)),+) };
}

/// A variant of the pass: the rule, and then these files.
macro_rules! pass {
    ($name:expr, $($file:literal),+) => {
        Shader::new(
            concat!("dilate/", $name),
            join!(
                "scan.wgsl", "sky_search.wgsl", "params.wgsl", "resolution.wgsl",
                "sky_motion.wgsl", "gather.wgsl", $($file),+
            ),
        )
        .with_variants(VARIANTS)
    };
}

/// A compute variant without and with the optional outputs.
macro_rules! compute_passes {
    ($name:literal, $extras:literal, $($file:literal),+) => {
        [
            pass!($name, "tile.wgsl", "sky_fill.wgsl", "no_extras.wgsl", $($file),+),
            pass!(concat!($name, "_extras"), "tile.wgsl", "sky_fill.wgsl", "extras.wgsl", $extras, $($file),+),
        ]
    };
}

/// Between them, these take every branch on an override.
const VARIANTS: &[Overrides<'static>] = &[
    &[],
    &[("DILATE_RULE", 1.0), ("DILATE_SKY", 2.0), ("COPY_PADDING", 1.0)],
    &[("DILATE_RADIUS", 2.0), ("DILATE_SKY", 1.0), ("UPSCALED", 1.0), ("SKY_MOTION", 1.0)],
];

/// The rule for users' shaders. It lacks the constants that `twinpass_dilate::wgsl` writes.
pub const EXPORT: &str = join!("scan.wgsl", "sky_search.wgsl", "export.wgsl");

pub const BUFFERS_F16: [Shader; 2] = compute_passes!(
    "buffers_f16",
    "io/buffer_extras.wgsl",
    "io/buffers.wgsl",
    "io/motion_f16.wgsl"
);
pub const BUFFERS_F32: [Shader; 2] = compute_passes!(
    "buffers_f32",
    "io/buffer_extras.wgsl",
    "io/buffers.wgsl",
    "io/motion_f32.wgsl"
);
pub const TEXTURES_RG16: [Shader; 2] = compute_passes!(
    "textures_rg16",
    "io/texture_extras.wgsl",
    "io/textures.wgsl",
    "io/store_rg16.wgsl"
);
pub const TEXTURES_RG32: [Shader; 2] = compute_passes!(
    "textures_rg32",
    "io/texture_extras.wgsl",
    "io/textures.wgsl",
    "io/store_rg32.wgsl"
);
pub const TEXTURE_EXTRAS: Shader = pass!(
    "texture_extras",
    "tile.wgsl",
    "sky_fill.wgsl",
    "extras.wgsl",
    "io/texture_extras.wgsl",
    "io/textures.wgsl",
    "io/store_nothing.wgsl"
);
pub const FRAGMENT: Shader = pass!("fragment", "fragment.wgsl", "io/textures.wgsl");

/// `TEXTURES_RG16` is left out, since core WebGPU has no such storage format. It differs from
/// `TEXTURES_RG32` in that word alone.
pub const ALL: &[Shader] = &[
    BUFFERS_F16[0],
    BUFFERS_F16[1],
    BUFFERS_F32[0],
    BUFFERS_F32[1],
    TEXTURES_RG32[0],
    TEXTURES_RG32[1],
    TEXTURE_EXTRAS,
    FRAGMENT,
];
