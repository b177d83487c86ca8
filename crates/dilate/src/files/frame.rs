//! Depth and motion that belong together.

use std::borrow::Cow;

use half::f16;

use super::exr_file::Window;
use super::survey::survey;
use super::unblend::unblend;
use super::{Channels, Error, Grid, Passes, Warning};
use crate::extras::crop;
use crate::plan::Plan;
use crate::{DepthKind, MotionEncoding, Options, Rule};

/// The depth and motion of one view at one time.
#[derive(Clone, Debug)]
pub struct Frame {
    /// Of the kind that the options give.
    pub depth: Grid<f32>,
    /// In the encoding that the options give. Blender's is in the default one.
    pub motion: Grid<[f32; 2]>,
    window: Option<Window>,
    depth_is_half: bool,
    motion_is_blenders: bool,
}

/// A frame as the pass should see it.
pub(super) struct Prepared<'a> {
    pub depth: Cow<'a, Grid<f32>>,
    pub motion: Cow<'a, Grid<[f32; 2]>>,
    pub options: Options,
    /// Depth 0 was the background, and is now infinite.
    pub zero_is_sky: bool,
    pub warnings: Vec<Warning>,
}

impl Frame {
    /// A frame from arrays.
    pub fn new(depth: Grid<f32>, motion: Grid<[f32; 2]>) -> Self {
        Self { depth, motion, window: None, depth_is_half: false, motion_is_blenders: false }
    }

    /// The frame in the bytes of an EXR file. For one with several layers, see [`Passes::layers`].
    pub fn from_exr(bytes: &[u8], channels: &Channels) -> Result<Self, Error> {
        let passes = Passes::decode(bytes)?;
        match &passes.layers(channels)?[..] {
            [layer] => Self::join(&passes, &passes, layer),
            layers => Err(Error::SeveralLayers(
                layers.iter().flat_map(|layer| layer.layer.clone()).collect(),
            )),
        }
    }

    /// A frame from the bytes of one file for each pass.
    pub fn from_passes(depth: &[u8], motion: &[u8], channels: &Channels) -> Result<Self, Error> {
        Self::join(&Passes::decode(depth)?, &Passes::decode(motion)?, channels)
    }

    /// The depth of one decoded file and the motion of another, or of the same.
    ///
    /// The frame covers the motion's data window. Depth with another window is moved into it, and
    /// is NaN where it has no pixels.
    pub fn join(depth: &Passes, motion: &Passes, channels: &Channels) -> Result<Self, Error> {
        let (depth, motion) = (depth.depth_pass(channels)?, motion.motion_pass(channels)?);
        // A file without windows shows the whole frame, or else the same part as the other file.
        let whole = |size, other: Option<Window>, other_size| {
            other.filter(|_| size != other_size).map(|_| Window::whole(size))
        };
        let from = depth.window.or(whole(depth.grid.size, motion.window, motion.grid.size));
        let to = motion.window.or(whole(motion.grid.size, depth.window, depth.grid.size));
        Ok(Self {
            depth: match from.zip(to) {
                Some((from, to)) if from != to && from.display_size == to.display_size => {
                    move_depth(&depth.grid, from, to)?
                }
                _ => depth.grid,
            },
            motion: motion.grid,
            window: motion.window,
            depth_is_half: depth.is_half,
            motion_is_blenders: motion.is_blenders,
        })
    }

    /// This frame's colour in a decoded file, as RGBA. Alpha is 1 where the file has none.
    pub fn colour_in(&self, file: &Passes, channels: &Channels) -> Result<Grid<[f32; 4]>, Error> {
        let colour = file.colour_pass(channels)?;
        match colour.window.zip(self.window) {
            Some((window, other)) if window != other => Err(Error::Windows {
                what: "colour",
                window: window.to_string(),
                other: "motion",
                other_window: other.to_string(),
            }),
            _ => Ok(colour.grid),
        }
    }

    /// Applies what files mean by their values. A preset gets its inputs as they are, but for a
    /// background that the options declare.
    pub(super) fn prepare(&self, options: &Options) -> Result<Prepared<'_>, Error> {
        if self.motion_is_blenders && options.motion_encoding != MotionEncoding::default() {
            return Err(Error::KnownEncoding);
        }
        let (mut options, mut warnings) = (options.clone(), Vec::new());
        let is_linear = options.depth_kind == DepthKind::Linear;
        let mut zero_is_sky = options.sky_depth.take_if(|sky| is_linear && *sky == 0.0).is_some();
        if is_linear && self.depth_is_half {
            // Blender's sky at 1e10 is cut to the greatest half.
            options.sky_depth.get_or_insert(f16::MAX.to_f32());
        }
        let sizes = [self.depth.size, self.motion.size, self.motion.size];
        let plan = Plan::new(sizes, Default::default(), &options)?;
        if self.window.is_some() && self.motion.values.iter().all(|&vector| vector == [0.0; 2]) {
            warnings.push(Warning::NoMotion);
        }
        if options.rule == Rule::Default {
            let in_use = crop(self.depth.plane()?, plan.depth_viewport);
            let found = survey(in_use, options.depth_kind, &plan.search.scale, zero_is_sky)?;
            zero_is_sky |= found == Some(Warning::ZeroIsBackground);
            warnings.extend(found);
        }
        let (mut depth, mut motion) = (Cow::Borrowed(&self.depth), Cow::Borrowed(&self.motion));
        if zero_is_sky {
            let zeros = depth.to_mut().values.iter_mut().filter(|depth| **depth == 0.0);
            zeros.for_each(|depth| *depth = f32::INFINITY);
        }
        if options.rule == Rule::Default && !plan.upscaled && depth.size == motion.size {
            unblend(&depth, &mut motion, plan.viewport, &options)?;
        }
        Ok(Prepared { depth, motion, options, zero_is_sky, warnings })
    }
}

fn move_depth(depth: &Grid<f32>, from: Window, to: Window) -> Result<Grid<f32>, Error> {
    let [width, height] = from.overlap(to).map(|span| span.end - span.start);
    if 2 * width * height < i64::from(to.size[0]) * i64::from(to.size[1]) {
        let (window, other_window) = (from.to_string(), to.to_string());
        return Err(Error::Windows { what: "depth", window, other: "motion", other_window });
    }
    Ok(from.move_to(to, depth, f32::NAN))
}
