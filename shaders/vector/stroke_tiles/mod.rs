//! Stroke tiling: for each tile, the segments that touch it, in paint order.

use crate::Shader;

macro_rules! stage {
    ($name:literal, $($file:literal),+) => {
        Shader::new(concat!("vector/stroke_tiles/", $name), concat!(include_str!("shared.wgsl"), $(include_str!($file)),+))
    };
}

/// Counts each tile's segments.
pub const COUNT: Shader = stage!("count", "../touch.wgsl", "visit.wgsl", "count.wgsl");
/// Turns the counts into starts.
pub const SCAN: Shader = stage!("scan", "scan.wgsl");
/// Lists each tile's segments in any order.
pub const SCATTER: Shader = stage!("scatter", "../touch.wgsl", "visit.wgsl", "scatter.wgsl");
/// Sorts each list.
pub const ORDER: Shader = stage!("order", "../loops.wgsl", "../rank.wgsl", "order.wgsl");
