use crate::{Camera, DepthKind, MotionEncoding};

/// The greatest [`Options::radius`].
pub const MAX_RADIUS: u32 = 8;

/// The greatest width and height of the image that is dilated. An offset then fits an `i16`.
pub const MAX_SIDE: u32 = 32_768;

/// How a pixel picks the source of its motion.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Rule {
    /// The nearest surface within the radius, if it is in front of the pixel by
    /// [`Options::threshold`] in view space. Invalid depth and non-finite motion never spread.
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

/// A rectangle of pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rect {
    /// The first column.
    pub x: u32,
    /// The first row.
    pub y: u32,
    /// Columns.
    pub width: u32,
    /// Rows.
    pub height: u32,
}

impl Rect {
    pub(crate) fn size(self) -> [u32; 2] {
        [self.width, self.height]
    }

    pub(crate) fn columns(self) -> std::ops::Range<u32> {
        self.x..self.x + self.width
    }

    pub(crate) fn rows(self) -> std::ops::Range<u32> {
        self.y..self.y + self.height
    }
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
    /// Under [`Rule::Default`], a pixel takes a neighbour's motion only if it is farther than the
    /// neighbour by this share of the neighbour's distance. 0.1 by default.
    pub threshold: f32,
    /// Whether foreground motion spreads further into the sky.
    pub sky_fill: SkyFill,
    /// The depth value at which the sky begins, in place of [`DepthKind`]'s. [`Rule::D4r`] keeps
    /// its own.
    pub sky_depth: Option<f32>,
    /// The near and far planes behind standard or reversed depth. Without them the far plane is
    /// taken to be infinite, which makes a step at distance `z` seem `z / far` of itself larger.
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
    /// Like [`Options::threshold`], for the surface that hid a pixel in the previous frame.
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
            threshold: 0.1,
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
            disocclusion_threshold: 0.1,
            copy_padding: rule == Rule::D4r,
        }
    }
}
