//! Dilates one frame in memory, on either backend.

use twinpass_dilate::{Dilator, Extras, Options, dilate_with};
use twinpass_formats::flow::Grid;

/// Which optional outputs to make.
#[derive(Clone, Copy, Default)]
pub(super) struct Wanted<'a> {
    pub(super) depth: bool,
    pub(super) offset: bool,
    pub(super) tile_max: bool,
    /// The previous frame's depth, for the disocclusion mask.
    pub(super) previous: Option<&'a Grid<f32>>,
}

pub(super) struct Dilated {
    pub(super) motion: Grid<[f32; 2]>,
    pub(super) depth: Option<Grid<f32>>,
    pub(super) offset: Option<Grid<[i16; 2]>>,
    pub(super) tile_max: Option<Grid<[f32; 2]>>,
    pub(super) disocclusion: Option<Grid<f32>>,
}

/// Runs on the device if there is a dilator, and else on the twin.
pub(super) fn dilate(
    dilator: Option<&Dilator>,
    depth: &Grid<f32>,
    motion: &Grid<[f32; 2]>,
    wanted: Wanted<'_>,
    options: &Options,
) -> Result<Dilated, twinpass_dilate::Error> {
    let size = motion.size;
    let in_use =
        options.viewport.map_or(size, |rect| [rect.width.min(size[0]), rect.height.min(size[1])]);
    let tiles = in_use.map(|side| side.div_ceil(options.tile_size));
    let mut result = Dilated {
        motion: Grid::filled(size, [0.0; 2]),
        // Outside a viewport, a pixel is its own source.
        depth: wanted
            .depth
            .then(|| if depth.size == size { depth.clone() } else { Grid::filled(size, 0.0) }),
        offset: wanted.offset.then(|| Grid::filled(size, [0; 2])),
        tile_max: wanted.tile_max.then(|| Grid::filled(tiles, [0.0; 2])),
        disocclusion: wanted.previous.map(|_| Grid::filled(size, 0.0)),
    };
    let mut extras = Extras::default();
    extras.depth = result.depth.as_mut().map(Grid::plane_mut);
    extras.offset = result.offset.as_mut().map(Grid::plane_mut);
    extras.tile_max = result.tile_max.as_mut().map(Grid::plane_mut);
    extras.disocclusion =
        wanted.previous.map(Grid::plane).zip(result.disocclusion.as_mut().map(Grid::plane_mut));
    let (depth, motion, out) = (depth.plane(), motion.plane(), result.motion.plane_mut());
    match dilator {
        Some(dilator) => dilator.run_with(depth, motion, out, extras, options)?,
        None => dilate_with(depth, motion, out, extras, options)?,
    }
    Ok(result)
}
