//! Motion blur on the CPU, and the options and constants that the device shares.
//!
//! A pixel's *reach* is half its travel while the shutter is open, in whole ticks. With whole
//! numbers, the twin and every device take the same taps.

mod colour;
mod gather;
mod neighbours;
mod tiles;

use rayon::prelude::*;

pub use self::colour::Colour;
use self::gather::Gatherer;
use self::tiles::Tiles;
use crate::depth::DepthScale;
use crate::extras::{crop, crop_mut};
use crate::plan::{Plan, same_size};
use crate::{DepthKind, Error, Motion, MotionEncoding, Options, Plane, PlaneMut, Rect};

/// The longest smear in pixels, across or down. A longer one is cut to it.
pub const MAX_SMEAR: u32 = 256;

/// The side of a tile, in pixels: a SIMD vector, and half a GPU's warp.
pub(crate) const TILE: u32 = 16;

/// In a pixel. With these a half holds any reach exactly.
const TICKS: i32 = 16;
const MAX_REACH: i32 = MAX_SMEAR as i32 / 2 * TICKS;

/// With no more reach than this, a pixel stays in its own place.
const STILL_REACH: i32 = TICKS / 2;

/// The moving surfaces that a tile looks for, besides each pixel's own.
const CANDIDATES: usize = 3;

/// In frame intervals.
const MAX_SHUTTER: f32 = 16.0;

/// How to blur, and how to read the inputs. Start from [`BlurOptions::new`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BlurOptions {
    /// What the depth values mean. Invalid depth is behind everything.
    pub depth_kind: DepthKind,
    /// How long the shutter is open, as a share of the frame interval, centred on the frame. 0.5 by
    /// default, which is film's 180 degrees.
    pub shutter: f32,
    /// What the motion values mean. Motion that is not known counts as none.
    pub motion_encoding: MotionEncoding,
    /// The depth value at which the sky begins, in place of [`DepthKind`]'s.
    pub sky_depth: Option<f32>,
    /// The part of every image that is in use. Nothing outside it is read or written.
    pub viewport: Option<Rect>,
}

impl BlurOptions {
    /// A shutter of half a frame, and motion in pixels.
    pub fn new(depth_kind: DepthKind) -> Self {
        let motion_encoding = MotionEncoding::default();
        Self { depth_kind, shutter: 0.5, motion_encoding, sky_depth: None, viewport: None }
    }

    /// The same way of reading depth and motion, for dilation.
    pub(crate) fn for_dilation(&self) -> Options {
        let Self { depth_kind, motion_encoding, sky_depth, viewport, .. } = *self;
        Options { motion_encoding, sky_depth, viewport, ..Options::new(depth_kind) }
    }
}

/// Everything that a valid call works from.
#[derive(Clone, Debug)]
pub(crate) struct BlurPlan {
    pub scale: DepthScale,
    pub viewport: Rect,
    /// From stored motion to reach.
    pub to_reach: [f32; 2],
}

impl BlurPlan {
    pub(crate) fn new(
        [colour, depth, motion, out]: [[u32; 2]; 4],
        options: &BlurOptions,
    ) -> Result<Self, Error> {
        let shutter = options.shutter;
        let is_valid = (0.0..=MAX_SHUTTER).contains(&shutter);
        Error::check_option(is_valid, "the shutter", shutter, "from 0 to 16")?;
        same_size("colour", colour, "motion", motion)?;
        let plan = Plan::new([depth, motion, out], Default::default(), &options.for_dilation())?;
        let to_reach = plan.to_pixels.map(|factor| factor * shutter / 2.0 * TICKS as f32);
        Ok(Self { scale: plan.search.scale, viewport: plan.viewport, to_reach })
    }
}

/// Gives each pixel of `out` the mean of what passes over it while the shutter is open.
///
/// Colour is linear light of any range, with premultiplied alpha. Motion is not dilated, and all
/// four images have one size. A pixel with motion `m` smears from `-m * shutter / 2` to
/// `m * shutter / 2`, over what is farther and under what is nearer. Where nothing moves, colour
/// is copied. A colour that is NaN or infinite reaches no other pixel.
///
/// What the frame hides is guessed from beside it, and a tile of 16x16 pixels sees at most three
/// surfaces pass over it. The GPU's result differs only by the rounding of the mean.
///
/// ```
/// use twinpass_dilate::{BlurOptions, DepthKind, Plane, PlaneMut, motion_blur};
///
/// // A spark moves by 10 pixels a frame in front of a black wall.
/// let (mut colour, mut depth, mut motion) = ([[0.0f32; 4]; 9], [8.0; 9], [[0.0f32; 2]; 9]);
/// (colour[4], depth[4], motion[4]) = ([50.0; 4], 2.0, [10.0, 0.0]);
/// let mut out = colour;
/// motion_blur(
///     Plane::new(&colour, 9, 1)?,
///     Plane::new(&depth, 9, 1)?,
///     Plane::new(&motion, 9, 1)?,
///     PlaneMut::new(&mut out, 9, 1)?,
///     &BlurOptions::new(DepthKind::Linear),
/// )?;
/// assert_eq!(out.map(|[red, ..]| red.round()), [0., 0., 10., 10., 10., 10., 10., 0., 0.]);
/// # Ok::<(), twinpass_dilate::Error>(())
/// ```
pub fn motion_blur<C: Colour, M: Motion>(
    colour: Plane<'_, C>,
    depth: Plane<'_, f32>,
    motion: Plane<'_, M>,
    out: PlaneMut<'_, C>,
    options: &BlurOptions,
) -> Result<(), Error> {
    let _span = tracing::info_span!("motion blur").entered();
    let plan = BlurPlan::new([colour.size(), depth.size(), motion.size(), out.size()], options)?;
    let colour = crop(colour, plan.viewport);
    let tiles = Tiles::new(&plan, crop(depth, plan.viewport), crop(motion, plan.viewport));
    let mut floats = Vec::new();
    let gatherer = match tiles.any_moves() {
        true => Some(Gatherer::new(&tiles, C::as_floats(colour, &mut floats)?)),
        false => None,
    };
    crop_mut(out, plan.viewport).par_bands(TILE).for_each(|(top, mut band)| {
        (0..band.height()).for_each(|y| band.row_mut(y).copy_from_slice(colour.row(top + y)));
        if let Some(gatherer) = &gatherer {
            gatherer.blur_band(top, &mut band);
        }
    });
    Ok(())
}

fn longer_side([x, y]: [i32; 2]) -> i32 {
    x.abs().max(y.abs())
}
