//! Checks the options against the images' sizes, for the twin and the GPU alike.

use crate::depth::{self, DepthScale, INVALID};
use crate::resolution::GridMap;
use crate::sky_motion::Turn;
use crate::travel::CELL;
use crate::{Error, MAX_RADIUS, MAX_SIDE, Options, Rect, Rule, SkyFill};

/// From the d4r kernel: its largest radius, the radius of the disc of donors, and the run that
/// makes a pixel thick.
const D4R_MAX_RADIUS: u32 = 2;
pub(crate) const SKY_REACH: u32 = 8;
pub(crate) const THICK_RUN: u32 = 4;

/// The part of the options that picks a source among depth pixels.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Search {
    pub rule: Rule,
    /// The default rule without a threshold.
    pub by_slope: bool,
    pub radius: u32,
    pub sky_fill: SkyFill,
    pub scale: DepthScale,
}

impl Search {
    pub(crate) fn new(options: &Options) -> Result<Self, Error> {
        let Options { rule, radius, sky_fill, .. } = *options;
        let radius = if rule == Rule::D4r { radius.min(D4R_MAX_RADIUS) } else { radius };
        Error::check_option(radius <= MAX_RADIUS, "the radius", radius as f32, "at most 8")?;
        let by_slope = rule == Rule::Default && options.threshold == 0.0;
        Ok(Self { rule, by_slope, radius, sky_fill, scale: DepthScale::new(options)? })
    }

    /// Whether the scan visits the eight neighbours and no more.
    pub(crate) fn is_3x3(&self) -> bool {
        self.radius == 1 && self.rule != Rule::Bevy
    }

    /// How far away a source can be.
    pub(crate) fn reach(&self) -> u32 {
        if self.sky_fill == SkyFill::Off { self.radius } else { self.radius.max(SKY_REACH) }
    }

    /// How far away depth is read.
    #[cfg(feature = "gpu")]
    pub(crate) fn halo(&self) -> u32 {
        let runs = if self.sky_fill == SkyFill::Thin { THICK_RUN - 1 } else { 0 };
        (self.reach() + runs).max(2 * self.radius)
    }

    /// The score of a tap under the default rule, from the nearness of the pixel, the tap, the tap
    /// opposite, and one as far again below the tap. For a tap that is not below the pixel, the
    /// last is the tap itself.
    ///
    /// By slope, the score is the *jump*: the step to the tap, less twice the step that leads up to
    /// the pixel, less the step that follows below. The pixel's own surface explains the first, and
    /// a floor the second, which would otherwise eat the foot of what stands on it.
    #[inline(always)]
    pub(crate) fn score(&self, [own, tap, opposite, further]: [f32; 4]) -> f32 {
        let opposite = if opposite == INVALID { 0.0 } else { opposite - own };
        let onwards = if further > tap { further - tap } else { 0.0 };
        let jump = (tap - own) - (opposite.abs() - opposite) - onwards;
        if self.by_slope && tap != INVALID { jump } else { tap }
    }

    /// The score that a tap must exceed to be in front of a pixel with this nearness.
    #[inline(always)]
    pub(crate) fn least_score(&self, own: f32) -> f32 {
        let scale = &self.scale;
        if self.by_slope && own != INVALID {
            scale.rounding(own)
        } else {
            scale.bar(own, scale.step)
        }
    }
}

/// The sizes of the optional images that a call was given.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct ExtraSizes {
    pub depth: Option<[u32; 2]>,
    pub offset: Option<[u32; 2]>,
    pub tile_max: Option<[u32; 2]>,
    pub previous_depth: Option<[u32; 2]>,
    pub disocclusion: Option<[u32; 2]>,
}

/// Everything that a valid call works from.
#[derive(Clone, Debug)]
pub(crate) struct Plan {
    pub search: Search,
    pub extras: ExtraSizes,
    pub viewport: Rect,
    pub depth_viewport: Rect,
    pub previous_viewport: Rect,
    pub upscaled: bool,
    pub to_depth: GridMap,
    pub to_motion: GridMap,
    pub to_previous: GridMap,
    pub to_pixels: [f32; 2],
    pub to_travel: [f32; 2],
    pub from_uv: [f32; 2],
    pub sky_turn: Option<Turn>,
    pub disocclusion_step: f32,
    pub tile_size: u32,
    pub copy_padding: bool,
}

impl Plan {
    pub(crate) fn new(
        [depth, motion, out]: [[u32; 2]; 3],
        extras: ExtraSizes,
        options: &Options,
    ) -> Result<Self, Error> {
        let upscaled = options.upscale_jitter.is_some();
        let jitter = options.upscale_jitter.unwrap_or_default();
        for value in jitter {
            Error::check_option(value.abs() <= 1.0, "the jitter", value, "from -1 to 1")?;
        }
        let tile_size = options.tile_size;
        let is_tile = matches!(tile_size, 8 | 16 | 32);
        Error::check_option(is_tile, "the tile size", tile_size as f32, "8, 16 or 32")?;

        let depth_rect = options.depth_viewport.or(options.viewport.filter(|_| !upscaled));
        let viewport = select("motion", motion, options.viewport)?;
        let depth_viewport = select("depth", depth, depth_rect)?;
        let (size, depth_size) = (viewport.size(), depth_viewport.size());
        if !(upscaled && depth_size[0] <= size[0] && depth_size[1] <= size[1]) {
            same_size("motion", size, "depth", depth_size)?;
        }
        for (what, output) in [
            ("the output", Some(out)),
            ("the dilated depth", extras.depth),
            ("the offset output", extras.offset),
            ("the disocclusion mask", extras.disocclusion),
        ] {
            output.map_or(Ok(()), |output| same_size(what, output, "motion", motion))?;
        }
        if let Some(tile_max) = extras.tile_max {
            let [width, height] = size.map(|side| side.div_ceil(tile_size));
            select("the tile maximum", tile_max, Some(Rect { x: 0, y: 0, width, height }))?;
        }
        let previous_viewport = match (extras.previous_depth, options.previous_viewport) {
            (None, _) => depth_viewport,
            (Some(previous), None) => {
                same_size("the previous depth", previous, "depth", depth)?;
                depth_viewport
            }
            (Some(previous), rect) => select("the previous depth", previous, rect)?,
        };

        let to_pixels = options.motion_encoding.to_pixels(size);
        let in_depth_pixels = |axis: usize| depth_size[axis] as f32 / size[axis] as f32;
        let (kind, unjittered) = (options.depth_kind, [0.0; 2]);
        Ok(Self {
            search: Search::new(options)?,
            extras,
            viewport,
            depth_viewport,
            previous_viewport,
            upscaled,
            to_depth: GridMap::new(size, unjittered, depth_size, jitter),
            to_motion: GridMap::new(depth_size, jitter, size, unjittered),
            to_previous: GridMap::new(size, unjittered, previous_viewport.size(), unjittered),
            to_pixels,
            to_travel: [0, 1].map(|axis| to_pixels[axis] * in_depth_pixels(axis) * CELL as f32),
            from_uv: [0, 1].map(|axis| size[axis] as f32 / to_pixels[axis]),
            sky_turn: options.sky_camera.as_ref().map(Turn::new).transpose()?,
            disocclusion_step: depth::step(
                kind,
                "the disocclusion threshold",
                options.disocclusion_threshold,
            )?,
            tile_size,
            copy_padding: options.copy_padding,
        })
    }

    pub(crate) fn has_extras(&self) -> bool {
        self.extras != ExtraSizes::default()
    }

    /// Whether the mask comes from this frame alone.
    pub(crate) fn rebuilds_history(&self) -> bool {
        self.extras.disocclusion.is_some() && self.extras.previous_depth.is_none()
    }

    /// Whether a pixel needs more of its source than the motion.
    pub(crate) fn needs_sources(&self) -> bool {
        self.upscaled || self.sky_turn.is_some() || self.has_extras()
    }

    /// The depth pixel under a motion pixel, on one axis.
    #[inline]
    pub(crate) fn depth_pixel(&self, axis: usize, pixel: u32) -> u32 {
        self.to_depth.apply(axis, pixel, self.depth_viewport.size())
    }

    /// The motion pixel that holds a depth pixel's sample, on one axis.
    #[inline]
    pub(crate) fn motion_pixel(&self, axis: usize, sample: u32) -> u32 {
        self.to_motion.apply(axis, sample, self.viewport.size())
    }

    /// The tiles that the tile maximum has.
    pub(crate) fn tiles(&self) -> Rect {
        let [width, height] = self.viewport.size().map(|side| side.div_ceil(self.tile_size));
        Rect { x: 0, y: 0, width, height }
    }
}

/// The rectangle in use of an image: `rect`, or all of it.
pub(crate) fn select(
    what: &'static str,
    size: [u32; 2],
    rect: Option<Rect>,
) -> Result<Rect, Error> {
    let rect = rect.unwrap_or(Rect::of_size(size));
    if !rect.fits(size) {
        return Err(Error::OutsideImage { what, size, rect });
    }
    if !rect.size().iter().all(|side| (1..=MAX_SIDE).contains(side)) {
        return Err(Error::UnsupportedSize { what, size: rect.size() });
    }
    Ok(rect)
}

pub(crate) fn same_size(
    what: &'static str,
    size: [u32; 2],
    other: &'static str,
    other_size: [u32; 2],
) -> Result<(), Error> {
    if size == other_size {
        return Ok(());
    }
    Err(Error::SizeMismatch { what, size, other, other_size })
}
