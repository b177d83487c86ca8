use crate::{Camera, MotionEncoding, Rect};

/// The greatest [`Options::radius`].
pub const MAX_RADIUS: u32 = 8;

/// The greatest width and height of the image that is dilated. An offset then fits an `i16`.
pub const MAX_SIDE: u32 = 32_768;

/// What depth values mean. Under the default rule, a pixel with *invalid* depth keeps its motion
/// and gives it to no other. NaN is always invalid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DepthKind {
    /// A depth buffer with 0 at the near plane. 1 is sky. Values outside 0 to 1 are
    /// invalid.
    Standard,
    /// A depth buffer with 1 at the near plane, and a far plane that may be infinite.
    /// 0 is sky, as are subnormals. Values outside 0 to 1 are invalid.
    Reversed,
    /// Distance from the camera, in any unit. From 1e9 to infinity is sky. Zero, subnormal and
    /// negative values are invalid.
    Linear,
}

/// How a pixel picks the source of its motion.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Rule {
    /// The closest pixel across a jump in depth that the slope of the surfaces does not explain. It
    /// needs no scale, so it suits any camera. Invalid depth and unknown motion never spread.
    #[default]
    Default,
    /// The rule of the d4r project, bit for bit: the nearest depth if it passes a 2% test on the
    /// buffer's own values. Not defined for linear depth.
    D4r,
    /// FidelityFX FSR2's rule, bit for bit: the nearest depth in 3x3.
    Fsr2,
    /// Bevy's rule, bit for bit: the nearest depth of the pixel and the four diagonals two away.
    Bevy,
}

/// Whether a sky pixel takes the motion of the closest foreground up to 8 pixels away.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SkyFill {
    /// No: sky is only the farthest surface. This leaves the least halo in TAA.
    #[default]
    Off,
    /// From any foreground.
    All,
    /// From foreground that is at most three pixels wide or tall, such as wires and poles.
    Thin,
}

/// The rule and how to read its inputs. Start from [`Options::new`] or [`Options::preset`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// What the depth values mean.
    pub depth_kind: DepthKind,
    /// How a pixel picks its source.
    pub rule: Rule,
    /// How far the rule looks, up to [`MAX_RADIUS`]; 0 skips the scan. [`Rule::D4r`] treats more
    /// than 2 as 2. For [`Rule::Bevy`] it is the distance of the diagonals.
    pub radius: u32,
    /// Above 0, [`Rule::Default`] looks at no slopes. A pixel then takes the motion of its nearest
    /// neighbour if it is farther than that by this share of the neighbour's distance. 0 by default.
    pub threshold: f32,
    /// Whether foreground motion spreads further into the sky.
    pub sky_fill: SkyFill,
    /// The depth value at which the sky begins, in place of [`DepthKind`]'s. [`Rule::D4r`] keeps
    /// its own.
    pub sky_depth: Option<f32>,
    /// The near and far planes behind standard or reversed depth, for the thresholds. Without them
    /// the far plane is taken to be infinite, which makes a step at distance `z` seem `z / far` of itself larger.
    pub clip_planes: Option<[f32; 2]>,
    /// The part of the motion image and of the outputs that is in use, for dynamic resolution.
    /// Nothing outside it is a source. By default, all of it.
    pub viewport: Option<Rect>,
    /// The same for depth. By default [`Options::viewport`], or all of it if upscaled.
    pub depth_viewport: Option<Rect>,
    /// The same for the previous frame's depth, which may have had another resolution. By default,
    /// the same as for this frame's.
    pub previous_viewport: Option<Rect>,
    /// Allows motion at display resolution over smaller depth, and gives the jitter: depth pixel
    /// (x, y) was sampled at (x + 0.5, y + 0.5) plus this, in depth pixels with y down.
    pub upscale_jitter: Option<[f32; 2]>,
    /// What the motion values mean. Only sky motion, the tile maximum and disocclusion ask.
    pub motion_encoding: MotionEncoding,
    /// Replaces the motion of the sky with that of this camera's turn.
    pub sky_camera: Option<Camera>,
    /// The side of a tile of the maximum velocity: 8, 16 (the default) or 32 pixels.
    pub tile_size: u32,
    /// The least share of its distance by which a pixel must have been behind another surface to be
    /// disoccluded. Above 0, that surface is looked for in the previous depth, if there is one. 0 by
    /// default.
    pub disocclusion_threshold: f32,
    /// Copies the motion outside the viewport to the output, instead of leaving the output alone
    /// there. Where the two have the same stride, that is every other element of the slice or
    /// buffer, the padding after each row included. On in the [`Rule::D4r`] preset only.
    pub copy_padding: bool,
}

impl Options {
    /// The default rule.
    pub fn new(depth_kind: DepthKind) -> Self {
        Self::preset(Rule::Default, depth_kind)
    }

    /// A rule with the radius and sky fill that its authors gave it.
    pub fn preset(rule: Rule, depth_kind: DepthKind) -> Self {
        Self {
            depth_kind,
            rule,
            radius: if rule == Rule::Bevy { 2 } else { 1 },
            threshold: 0.0,
            sky_fill: if rule == Rule::D4r { SkyFill::All } else { SkyFill::Off },
            sky_depth: None,
            clip_planes: None,
            viewport: None,
            depth_viewport: None,
            previous_viewport: None,
            upscale_jitter: None,
            motion_encoding: MotionEncoding::default(),
            sky_camera: None,
            tile_size: 16,
            disocclusion_threshold: 0.0,
            copy_padding: rule == Rule::D4r,
        }
    }
}
