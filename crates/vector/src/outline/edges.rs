//! What the outline stage gives both backends.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

/// The radii in pixels at which a polyline is shaded by distance. Below them, overlapping segments must add up and
/// not hide each other. Above them, a cap's shape shows.
const DISTANCE_RADII: Range<f32> = 0.49..2.01;
/// How far from round a pen may be, as a share of its radius, and still be shaded by distance.
const ROUNDNESS: f32 = 0.01;

/// One word for each point: what edge starts there, and above [`edge::DRAW_SHIFT`] the draw that it belongs to.
pub(crate) mod edge {
    /// The bits that hold the kind of edge. Zero is none: a control point, or the end of a contour.
    pub(crate) const KIND: u32 = 7;
    /// A line to the next point.
    pub(crate) const LINE: u32 = 1;
    /// A segment of a long polyline's centre line, with a round join to the segment after it.
    pub(crate) const SPINE: u32 = 2;
    /// A cubic Bézier over four points.
    pub(crate) const CUBIC: u32 = 3;
    /// No geometry: it puts a push or a pop among the edges, in paint order.
    pub(crate) const MARK: u32 = 4;
    /// One side of a stroked curve: the side's start, the curve's four points, and the side's end.
    pub(crate) const SIDE: u32 = 5;
    /// The next of the part's instances.
    pub(crate) const INSTANCE: u32 = 6;
    /// With [`SPINE`]: the start has a butt cap.
    pub(crate) const BUTT_START: u32 = 8;
    /// With [`SPINE`]: the end has a butt cap.
    pub(crate) const BUTT_END: u32 = 16;
    /// With [`SPINE`]: the start has a round cap.
    pub(crate) const ROUND_START: u32 = 32;
    /// With [`SPINE`]: the end has a round cap.
    pub(crate) const ROUND_END: u32 = 64;
    pub(crate) const DRAW_SHIFT: u32 = 8;
}

/// The bits of [`Draw::flags`].
pub(crate) mod flag {
    pub(crate) const CLIP: u32 = 1;
    pub(crate) const LAYER: u32 = 2;
    /// With [`CLIP`] or [`LAYER`]: this is its pop.
    pub(crate) const POP: u32 = 4;
    pub(crate) const EVEN_ODD: u32 = 8;
    pub(crate) const ALIASED: u32 = 16;
    /// `paint` is the index of a shader, not a colour.
    pub(crate) const SHADER: u32 = 32;
    /// Opaque, and in no clip or layer: nothing before it shows in a tile that it fills.
    pub(crate) const HIDES: u32 = 64;
    /// Its edges are all [`SPINE`](super::edge::SPINE).
    pub(crate) const POLYLINE: u32 = 128;
    /// Its edges may overlap within pixels, so the fill rule is applied to subpixels.
    pub(crate) const CROWDED: u32 = 256;
    /// It is [`CROWDED`] under a view in which its pen is thin.
    pub(crate) const CROWDED_IF_THIN: u32 = 1024;
    /// An opaque colour that takes what is still clear of a pixel first, and hides what is there only with the rest.
    pub(crate) const DISJOINT: u32 = 2048;

    /// The shaders ignore this flag and the ones below. It is a stroke, whose joins were fitted to the outlines' scale.
    pub(crate) const STROKE: u32 = 1 << 16;
    /// With [`STROKE`]: of a single line.
    pub(crate) const STRAIGHT: u32 = 1 << 17;
    /// With [`STROKE`]: it is aliased, so its width depends on the size of a pixel.
    pub(crate) const AT_LEAST_A_PIXEL: u32 = 1 << 18;
    /// With [`STROKE`]: its dashes were too fine to see, and it is solid and translucent instead.
    pub(crate) const FADED: u32 = 1 << 19;
    /// Some or all of what lies outside the window was left out.
    pub(crate) const WINDOWED: u32 = 1 << 20;
}

/// One item of the scene. `Draw` in `shared.wgsl` has the same layout.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Draw {
    /// Left, top, right and bottom of what it can change. They lie within those of every enclosing clip and layer.
    pub(crate) bounds: [f32; 4],
    /// For a stroke, the matrix that maps the unit circle to its pen, column by column. For an instance, its matrix.
    pub(crate) pen: [f32; 4],
    pub(crate) flags: u32,
    /// A premultiplied colour, a shader's index, a push's depth from 1, or the blend mode of a layer's pop.
    pub(crate) paint: u32,
    /// For a push, the index of its pop.
    pub(crate) pop: u32,
    pub(crate) opacity: f32,
}

/// The edges of consecutive draws. An edge shares its last point with the next, so contours are watertight.
#[derive(Debug, Default)]
pub(crate) struct Edges {
    pub(crate) points: Vec<[f32; 2]>,
    /// One [`edge`] word for each point.
    pub(crate) tags: Vec<u32>,
    /// One for each [`edge::INSTANCE`], in order.
    pub(crate) instances: Vec<Instance>,
    /// Every [`flag`] that any of the draws has.
    pub(crate) flags: u32,
    /// The largest magnitude of a coordinate, even of a draw that rounding has left no area.
    #[cfg_attr(not(feature = "gpu"), allow(dead_code))]
    pub(crate) reach: f32,
}

impl Edges {
    /// The points of all its instances together.
    pub(crate) fn instanced_points(&self) -> usize {
        let ends = self.instances.first().zip(self.instances.last());
        ends.map_or(0, |(first, last)| last.points_before + last.points - first.points_before)
            as usize
    }
}

/// A fill or a clip of a shared shape. Its draw's `pen` is the matrix that places the shape. `Instance` in
/// `flatten.wgsl` has the same layout.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Instance {
    pub(crate) shift: [f32; 2],
    /// The shape's share of the points of all shapes.
    pub(crate) first_point: u32,
    pub(crate) points: u32,
    pub(crate) draw: u32,
    /// The points of all instances before it.
    pub(crate) points_before: u32,
}

/// How much geometry a draw has, which bounds the lines that a view can make of it.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(not(feature = "gpu"), allow(dead_code))]
pub(crate) struct Load {
    pub(crate) points: u32,
    /// How many of its edges are [`edge::CUBIC`], and how many [`edge::SIDE`].
    pub(crate) cubics: u32,
    pub(crate) sides: u32,
    /// The distance along x plus that along y, summed from point to point.
    pub(crate) travel: f32,
}

/// The radius of a pen that suits shading by distance.
pub(crate) fn distance_radius([a, b, c, d]: [f32; 4]) -> Option<f32> {
    let (across, down) = (a * a + b * b, c * c + d * d);
    let round = (across - down).abs() + 2.0 * (a * c + b * d).abs() <= 2.0 * ROUNDNESS * across;
    Some((0.5 * (across + down)).sqrt()).filter(|radius| round && DISTANCE_RADII.contains(radius))
}
