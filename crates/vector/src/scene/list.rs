//! The display list that a [`Scene`](crate::Scene) records and both backends read.

use std::ops::Range;

use kurbo::{Cap, Join};
use peniko::{BlendMode, Fill};

/// One byte for each point, which says what segment starts there. No scan is needed to find a segment's points.
pub(crate) mod tag {
    /// The bits that hold [`NONE`], [`LINE`] or [`CUBIC`].
    pub(crate) const KIND: u8 = 3;
    /// A control point, or the last point of a subpath.
    pub(crate) const NONE: u8 = 0;
    /// A line to the next point. Like [`CUBIC`], the value is the distance to the segment's last point.
    pub(crate) const LINE: u8 = 1;
    /// A cubic Bézier over this point and the next three. Quadratics are raised to cubics.
    pub(crate) const CUBIC: u8 = 3;
    /// The segment is the first of its subpath.
    pub(crate) const FIRST: u8 = 4;
    /// The segment is the last of its subpath.
    pub(crate) const LAST: u8 = 8;
    /// With [`FIRST`] or [`LAST`]: the subpath is closed, and its last point equals its first.
    pub(crate) const CLOSED: u8 = 16;
}

/// The geometry of one item. Paths lie in `points` in item order, with no gaps, and none is empty but a clip's.
///
/// Subpaths of fills and clips are all closed. No segment has zero length, except that a stroked subpath with no
/// length is one open line between equal points, which gets its caps.
#[derive(Clone, Debug)]
pub(crate) struct Path {
    /// Its share of the scene's `points` and `tags`.
    pub(crate) points: Range<u32>,
    /// The largest magnitude of a coordinate, before the transform and without any stroke width.
    pub(crate) reach: f32,
    /// Index into the scene's `transforms`.
    pub(crate) transform: u32,
}

/// A stroke's shape, in the space of its path's points.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct StrokeStyle {
    /// Above zero.
    pub(crate) half_width: f32,
    /// At least 1.
    pub(crate) miter_limit: f32,
    pub(crate) join: Join,
    pub(crate) start_cap: Cap,
    pub(crate) end_cap: Cap,
    /// Its share of the scene's `dashes`: empty for a solid stroke, or else an even number of lengths, dash first.
    pub(crate) dashes: Range<u32>,
    /// The sum of those lengths: above zero where there are any.
    pub(crate) dash_period: f32,
    /// How far into the pattern each subpath starts, in `0..dash_period`.
    pub(crate) dash_offset: f32,
}

/// What colours a fill or a stroke.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Paint {
    /// Premultiplied sRGB with red in the low byte. Never fully transparent.
    Solid(u32),
    /// A gradient or an image: an index into the scene's `paints.shaders`.
    Shader(u32),
}

/// What a layer's pixels become before its opacity and blend mode apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LayerSource {
    /// They stay as drawn.
    Color = 0,
    /// Black, with the luminance of the premultiplied colour as alpha.
    Luminance = 1,
    /// As `Luminance`, measured in linear light.
    LinearLuminance = 2,
}

/// An isolated group. A mask is a layer that composes with `DestIn`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Layer {
    /// A destructive mode also acts where the layer is empty, within the enclosing clips.
    pub(crate) blend: BlendMode,
    /// In `0..=1`.
    pub(crate) opacity: f32,
    pub(crate) source: LayerSource,
}

/// How an item's coverage of a pixel is found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sampling {
    /// From the pixel's mean winding number.
    Area,
    /// As `Area`, and then rounded to all or nothing.
    Aliased,
    /// From the mean winding number of each subpixel, if the path may overlap itself.
    Subpixels,
}

/// One step of the drawing, in paint order. `path` indexes the scene's `paths`, and `style` its `strokes`.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Item {
    Fill {
        path: u32,
        rule: Fill,
        paint: Paint,
        sampling: Sampling,
    },
    Stroke {
        path: u32,
        style: u32,
        paint: Paint,
        sampling: Sampling,
    },
    /// Limits what follows to a path. It does not isolate: layers inside it blend with what lies under the clip.
    PushClip {
        path: u32,
        rule: Fill,
        sampling: Sampling,
    },
    PopClip,
    PushLayer,
    PopLayer(Layer),
}
