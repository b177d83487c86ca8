//! Dilates a frame into new grids, on either backend.

use super::frame::Prepared;
use super::{Error, Frame, Grid, Warning};
use crate::{Extras, Options, PlaneMut, dilate_with};

/// Which optional outputs to make. See [`Extras`].
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Wanted {
    /// The depth of each pixel's source.
    pub depth: bool,
    /// From each pixel to its source.
    pub offset: bool,
    /// The longest motion in each tile.
    pub tile_max: bool,
    /// The disocclusion mask.
    pub disocclusion: bool,
}

/// A frame's dilated motion, and the outputs that were [`Wanted`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Dilated {
    /// In the frame's encoding. Outside a viewport it is the frame's.
    pub motion: Grid<[f32; 2]>,
    /// The depth of each pixel's source.
    pub depth: Option<Grid<f32>>,
    /// From each pixel to its source.
    pub offset: Option<Grid<[i16; 2]>>,
    /// The longest motion in each tile, in pixels.
    pub tile_max: Option<Grid<[f32; 2]>>,
    /// 1 where a pixel was not visible in the previous frame, else 0.
    pub disocclusion: Option<Grid<f32>>,
    /// What to tell the user.
    pub warnings: Vec<Warning>,
}

impl Frame {
    /// [`dilate`](crate::dilate), with what files need around it. Under the default rule, depth that
    /// is mostly invalid is an error, and antialiased motion is taken from inside each surface. With
    /// linear depth, a [`sky_depth`](Options::sky_depth) of 0 says that 0 is the background.
    pub fn dilate(&self, options: &Options, wanted: Wanted) -> Result<Dilated, Error> {
        let frame = self.prepare(options)?;
        let mut result = Dilated::blank(&frame, wanted);
        let (out, extras) = result.outputs()?;
        dilate_with(frame.depth.plane()?, frame.motion.plane()?, out, extras, &frame.options)?;
        Ok(result.finish(frame))
    }

    /// [`Frame::dilate`] on a device.
    #[cfg(feature = "gpu")]
    pub async fn dilate_on(
        &self,
        dilator: &crate::Dilator,
        options: &Options,
        wanted: Wanted,
    ) -> Result<Dilated, Error> {
        let frame = self.prepare(options)?;
        let mut result = Dilated::blank(&frame, wanted);
        let (out, extras) = result.outputs()?;
        let (depth, motion) = (frame.depth.plane()?, frame.motion.plane()?);
        dilator.run_with_async(depth, motion, out, extras, &frame.options).await?;
        Ok(result.finish(frame))
    }
}

impl Dilated {
    /// Outside a viewport, a pixel stays its own source.
    fn blank(Prepared { depth, motion, options, .. }: &Prepared<'_>, wanted: Wanted) -> Self {
        let size = motion.size;
        let in_use = options.viewport.map_or(size, |rect| [rect.width, rect.height]);
        let tiles = in_use.map(|side| side.div_ceil(options.tile_size));
        let own_depth =
            || if depth.size == size { (**depth).clone() } else { Grid::filled(size, 0.0) };
        Self {
            motion: if in_use == size { Grid::filled(size, [0.0; 2]) } else { (**motion).clone() },
            depth: wanted.depth.then(own_depth),
            offset: wanted.offset.then(|| Grid::filled(size, [0; 2])),
            tile_max: wanted.tile_max.then(|| Grid::filled(tiles, [0.0; 2])),
            disocclusion: wanted.disocclusion.then(|| Grid::filled(size, 0.0)),
            warnings: Vec::new(),
        }
    }

    fn outputs(&mut self) -> Result<(PlaneMut<'_, [f32; 2]>, Extras<'_>), Error> {
        let extras = Extras {
            depth: self.depth.as_mut().map(Grid::plane_mut).transpose()?,
            offset: self.offset.as_mut().map(Grid::plane_mut).transpose()?,
            tile_max: self.tile_max.as_mut().map(Grid::plane_mut).transpose()?,
            mask: self.disocclusion.as_mut().map(Grid::plane_mut).transpose()?,
            disocclusion: None,
        };
        Ok((self.motion.plane_mut()?, extras))
    }

    fn finish(mut self, frame: Prepared<'_>) -> Self {
        if let Some(depth) = self.depth.as_mut().filter(|_| frame.zero_is_sky) {
            let sky = depth.values.iter_mut().filter(|depth| **depth == f32::INFINITY);
            sky.for_each(|depth| *depth = 0.0);
        }
        Self { warnings: frame.warnings, ..self }
    }
}
