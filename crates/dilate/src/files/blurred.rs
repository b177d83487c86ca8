//! Blurs a frame's colour into a new grid, on either backend.

use super::frame::Prepared;
use super::{Error, Frame, Grid, Warning};
use crate::{BlurOptions, motion_blur};

/// A frame's colour with motion blur.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Blurred {
    /// Outside a viewport it is the colour that was given.
    pub colour: Grid<[f32; 4]>,
    /// What to tell the user.
    pub warnings: Vec<Warning>,
}

impl Frame {
    /// [`motion_blur`], with depth and motion read as [`Frame::dilate`] reads them.
    pub fn blur(&self, colour: &Grid<[f32; 4]>, options: &BlurOptions) -> Result<Blurred, Error> {
        let (frame, options) = self.prepare_blur(options)?;
        let mut out = colour.clone();
        motion_blur(
            colour.plane()?,
            frame.depth.plane()?,
            frame.motion.plane()?,
            out.plane_mut()?,
            &options,
        )?;
        Ok(Blurred { colour: out, warnings: frame.warnings })
    }

    /// [`Frame::blur`] on a device.
    #[cfg(feature = "gpu")]
    pub async fn blur_on(
        &self,
        blurrer: &crate::Blurrer,
        colour: &Grid<[f32; 4]>,
        options: &BlurOptions,
    ) -> Result<Blurred, Error> {
        let (frame, options) = self.prepare_blur(options)?;
        let (depth, motion, mut out) =
            (frame.depth.plane()?, frame.motion.plane()?, colour.clone());
        blurrer.run_async(colour.plane()?, depth, motion, out.plane_mut()?, &options).await?;
        Ok(Blurred { colour: out, warnings: frame.warnings })
    }

    fn prepare_blur(&self, options: &BlurOptions) -> Result<(Prepared<'_>, BlurOptions), Error> {
        let frame = self.prepare(&options.for_dilation())?;
        let options = BlurOptions { sky_depth: frame.options.sky_depth, ..options.clone() };
        Ok((frame, options))
    }
}
