//! The stages of a frame, in the order in which they run.

use crate::{Overrides, Shader};

/// A stage's source: what all share, and then these files.
macro_rules! stage {
    ($name:literal, $($file:literal),+) => {
        Shader::new(concat!("vector/", $name), concat!(include_str!("shared.wgsl"), $(include_str!($file)),+))
    };
}

/// Finds each draw's tiles.
pub const PLACE: Shader = stage!("place", "loops.wgsl", "counts.wgsl", "place.wgsl");
/// Turns edges into lines.
pub const FLATTEN: Shader =
    stage!("flatten", "loops.wgsl", "counts.wgsl", "vector.wgsl", "chords.wgsl", "flatten.wgsl")
        .with_variants(&[&[], &[("POLYLINES", 0.0)]]);
/// Finds the columns that each draw spans in each row of tiles.
pub const EXTENTS: Shader =
    stage!("extents", "loops.wgsl", "counts.wgsl", "touch.wgsl", "tiling.wgsl", "extents.wgsl");
/// Makes a cell for each of those tiles.
pub const CELLS: Shader = stage!("cells", "loops.wgsl", "counts.wgsl", "sums.wgsl", "cells.wgsl");
/// Counts each cell's segments.
pub const COUNT: Shader =
    stage!("count", "loops.wgsl", "counts.wgsl", "touch.wgsl", "tiling.wgsl", "count.wgsl");
/// Sums the counts and the winding numbers.
pub const SCAN: Shader = stage!("scan", "loops.wgsl", "counts.wgsl", "sums.wgsl", "scan.wgsl");
/// Writes each cell's segments.
pub const SCATTER: Shader =
    stage!("scatter", "loops.wgsl", "counts.wgsl", "touch.wgsl", "tiling.wgsl", "scatter.wgsl");
/// Puts each tile's cells in paint order.
pub const ORDER: Shader = stage!("order", "loops.wgsl", "counts.wgsl", "rank.wgsl", "order.wgsl");

const PAINTERS: &[Overrides<'_>] = &[
    &[],
    &[
        ("CLIPS", 0.0),
        ("LAYERS", 0.0),
        ("SHADERS", 0.0),
        ("POLYLINES", 0.0),
        ("CROWDED", 0.0),
        ("ALIASED", 0.0),
    ],
];

/// Paints the tiles into a texture.
pub const COMPOSITE_TEXTURE: Shader = stage!(
    "composite_texture",
    "paint.wgsl",
    "paint/gradient.wgsl",
    "paint/image.wgsl",
    "paint/shadow.wgsl",
    "blend.wgsl",
    "coverage.wgsl",
    "subpixels.wgsl",
    "pack.wgsl",
    "composite.wgsl",
    "to_texture.wgsl"
)
.with_variants(PAINTERS);
/// Paints the tiles into a buffer.
pub const COMPOSITE_BUFFER: Shader = stage!(
    "composite_buffer",
    "paint.wgsl",
    "paint/gradient.wgsl",
    "paint/image.wgsl",
    "paint/shadow.wgsl",
    "blend.wgsl",
    "coverage.wgsl",
    "subpixels.wgsl",
    "pack.wgsl",
    "composite.wgsl",
    "to_buffer.wgsl"
)
.with_variants(PAINTERS);
/// Draws such a buffer to a render target.
pub const PRESENT: Shader = stage!("present", "present.wgsl")
    .with_variants(&[&[], &[("LINEAR", 1.0), ("PREMULTIPLIED_LIGHT", 1.0)]]);
