//! The display list that a [`Scene`](crate::Scene) records and both backends read.

use std::ops::Range;

use kurbo::{Affine, Cap, Join, Point};
use peniko::{BlendMode, Fill};

/// The limits that [`Scene`](crate::Scene) states.
pub(super) const MAX_COORDINATE: f64 = 1e15;
pub(super) const MAX_POINTS: usize = 1 << 26;

/// All of a scene but its paints.
#[derive(Clone, Debug, Default)]
pub(crate) struct List {
    pub(crate) items: Vec<Item>,
    pub(crate) paths: Vec<Path>,
    /// They stay in `f64` until a view has placed them, so that a view far from the origin is exact.
    pub(crate) points: Vec<Point>,
    /// One [`tag`] for each point.
    pub(crate) tags: Vec<u8>,
    /// From a path's points to the scene's space.
    pub(crate) transforms: Vec<Affine>,
    pub(crate) strokes: Vec<StrokeStyle>,
    pub(crate) dashes: Vec<f64>,
    pub(crate) shapes: Vec<Shape>,
    /// The most layers that are ever open at once.
    pub(crate) layer_depth: usize,
    /// The most clips that are ever open at once.
    pub(crate) clip_depth: usize,
}

impl List {
    pub(super) fn clear(&mut self) {
        self.items.clear();
        self.paths.clear();
        self.points.clear();
        self.tags.clear();
        self.transforms.clear();
        self.strokes.clear();
        self.dashes.clear();
        self.shapes.clear();
        (self.layer_depth, self.clip_depth) = (0, 0);
    }

    /// The points of a path or a shape, and their tags.
    #[inline]
    pub(crate) fn points_of(&self, points: &Range<u32>) -> (&[Point], &[u8]) {
        let range = points.start as usize..points.end as usize;
        (&self.points[range.clone()], &self.tags[range])
    }

    #[inline]
    pub(crate) fn dashes_of(&self, style: &StrokeStyle) -> &[f64] {
        &self.dashes[style.dashes.start as usize..style.dashes.end as usize]
    }
}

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

/// The geometry of one item. Several may have the same points, and none is empty but a clip's.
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
    /// Index into the scene's `shapes`, or [`NO_SHAPE`].
    pub(crate) shape: u32,
}

pub(crate) const NO_SHAPE: u32 = u32::MAX;

/// Points that many fills or clips may have. The renderers keep one copy of their edges.
#[derive(Clone, Debug)]
pub(crate) struct Shape {
    pub(crate) points: Range<u32>,
    /// It is known not to overlap itself.
    pub(crate) plain: bool,
}

/// A stroke's shape, in the space of its path's points.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct StrokeStyle {
    /// Above zero.
    pub(crate) half_width: f64,
    /// At least 1.
    pub(crate) miter_limit: f64,
    pub(crate) join: Join,
    pub(crate) start_cap: Cap,
    pub(crate) end_cap: Cap,
    /// Its share of the scene's `dashes`: empty for a solid stroke, or else an even number of lengths, dash first.
    pub(crate) dashes: Range<u32>,
    /// How far into the pattern each subpath starts, at most its length.
    pub(crate) dash_offset: f64,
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
    /// From the winding number at the pixel's centre.
    Aliased,
    /// From the mean winding number of each subpixel, where the path overlaps itself.
    Subpixels,
}

/// One step of the drawing, in paint order. `path` indexes the scene's `paths`, and `style` its `strokes`.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Item {
    Fill {
        path: u32,
        rule: Fill,
        paint: Paint,
        /// The paint hides what lies under it.
        opaque: bool,
        /// It abuts others in its layer, so its coverage of a pixel adds to theirs.
        disjoint: bool,
        sampling: Sampling,
    },
    Stroke {
        path: u32,
        style: u32,
        paint: Paint,
        /// The paint hides what lies under it.
        opaque: bool,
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

impl Item {
    #[inline]
    pub(crate) fn path(self) -> Option<u32> {
        match self {
            Self::Fill { path, .. } | Self::Stroke { path, .. } | Self::PushClip { path, .. } => {
                Some(path)
            }
            Self::PopClip | Self::PushLayer | Self::PopLayer(_) => None,
        }
    }
}
