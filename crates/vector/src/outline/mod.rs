//! The first stage of both backends: turns a scene into closed outlines, which are only ever filled.
//!
//! Dashes, joins and caps keep their shape under any affine map, so they are worked out once, here, in `f64`. Curves
//! stay curves until a frame flattens them for its own zoom.

mod bounds;
mod crowding;
mod dash;
mod segment;
mod stroke;
mod writer;

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use kurbo::{Affine, Rect};
use peniko::Fill;
use rayon::prelude::*;

use self::crowding::is_crowded;
use self::dash::DashLimits;
use self::stroke::Stroker;
use self::writer::Writer;
use crate::scene::list::{Item, Layer, Paint, Path, Sampling};
use crate::{Error, Scene};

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
    /// Its edges overlap within pixels, so the fill rule is applied to subpixels.
    pub(crate) const CROWDED: u32 = 256;
}

/// One item of the scene. `Draw` in `shared.wgsl` has the same layout.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Draw {
    /// Left, top, right and bottom of what it can change. They lie within those of every enclosing clip and layer.
    pub(crate) bounds: [f32; 4],
    /// For a stroke, the matrix that maps the unit circle to its pen, column by column.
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
    /// Every [`flag`] that any of the draws has.
    #[cfg_attr(not(feature = "gpu"), allow(dead_code))]
    pub(crate) flags: u32,
}

/// A scene's draws, one for each item, and their edges.
#[derive(Debug)]
pub(crate) struct Outlines {
    pub(crate) draws: Vec<Draw>,
    /// In paint order. Each part was made by one task.
    pub(crate) parts: Vec<Edges>,
}

/// The least and the most path points in one task.
const TASK_POINTS: Range<usize> = 1024..8192;
/// A scene with more items than this is cut into tasks only at some of them.
const SAMPLED_ITEMS: usize = 1024;

impl Outlines {
    /// Outlines `scene` under `transform`. If only one picture will be drawn, `picture` is its size.
    pub(crate) fn new(
        scene: &Scene,
        transform: Affine,
        picture: Option<[u32; 2]>,
    ) -> Result<Self, Error> {
        let _span = tracing::info_span!("outline").entered();
        scene.check_closed()?;
        let window =
            picture.map(|[width, height]| Rect::new(0.0, 0.0, width.into(), height.into()));
        let limits = DashLimits::new(window);
        let mut draws = scene.spare_draws.take(scene.items.len());
        let tasks = tasks(scene, &mut draws);
        let spares = scene.spare_edges.take(tasks.len());
        let parts = (tasks, spares)
            .into_par_iter()
            // A round-joined stroke costs many times what a fill does, so each task must be free to move.
            .with_max_len(1)
            .map(|((first, points, draws), edges)| {
                let mut stroker = Stroker::new(scene, &limits);
                let mut writer = Writer::new(edges, 3 * points + draws.len());
                let mut flags = 0;
                for (index, draw) in (first..).zip(draws) {
                    *draw = outline(scene, index, transform, &mut stroker, &mut writer)?;
                    flags |= draw.flags;
                }
                Ok(Edges { flags, ..writer.into_edges() })
            })
            .collect::<Result<_, Error>>()?;
        if scene.clip_depth + scene.layer_depth > 0 {
            bounds::nest(scene, &mut draws)?;
        }
        Ok(Self { draws, parts })
    }

    /// Gives the memory back for the scene's next picture.
    pub(crate) fn recycle(self, scene: &Scene) {
        scene.spare_draws.keep(self.draws);
        scene.spare_edges.keep(self.parts);
    }

    pub(crate) fn point_count(&self) -> usize {
        self.parts.iter().map(|part| part.points.len()).sum()
    }
}

/// Cuts the draws into runs of about equal work: each run's first index, its path points and its draws.
fn tasks<'a>(scene: &Scene, mut draws: &'a mut [Draw]) -> Vec<(usize, usize, &'a mut [Draw])> {
    let share = (scene.points.len() / (8 * rayon::current_num_threads()))
        .clamp(TASK_POINTS.start, TASK_POINTS.end);
    // Paths lie in item order, so any of them tells how many points came before. Long lists need only be sampled.
    let (count, stride) = (scene.items.len(), (scene.items.len() / SAMPLED_ITEMS).clamp(1, 32));
    let (mut tasks, mut first, mut done) = (Vec::new(), 0, 0);
    for end in (stride..count).step_by(stride).chain((count > 0).then_some(count)) {
        let points =
            scene.items[end.saturating_sub(stride)..end].iter().rev().find_map(
                |item| match *item {
                    Item::Fill { path, .. }
                    | Item::Stroke { path, .. }
                    | Item::PushClip { path, .. } => {
                        Some(scene.paths[path as usize].points.end as usize)
                    }
                    _ => None,
                },
            );
        let points = points.unwrap_or(done);
        if points - done >= share || end == count {
            let (run, rest) = draws.split_at_mut(end - first);
            tasks.push((first, points - done, run));
            (draws, first, done) = (rest, end, points);
        }
    }
    tasks
}

/// Writes one item's edges, and returns its draw with bounds that ignore the clips.
fn outline(
    scene: &Scene,
    index: usize,
    transform: Affine,
    stroker: &mut Stroker<'_>,
    writer: &mut Writer,
) -> Result<Draw, Error> {
    let mut draw = Draw { opacity: 1.0, ..Draw::default() };
    let place = |path: u32| -> (&Path, Affine) {
        let path = &scene.paths[path as usize];
        (path, transform * scene.transforms[path.transform as usize])
    };
    let coverage = |path, rule, sampling, style, pen| {
        let sampling = match sampling {
            Sampling::Aliased => flag::ALIASED,
            Sampling::Subpixels if is_crowded(scene, path, style, pen) => flag::CROWDED,
            Sampling::Subpixels | Sampling::Area => 0,
        };
        sampling | if rule == Fill::EvenOdd { flag::EVEN_ODD } else { 0 }
    };
    let paint = |draw: &mut Draw, paint| {
        let opaque;
        (draw.paint, opaque) = match paint {
            Paint::Solid(color) => (color, color >> 24 == 0xff),
            Paint::Shader(shader) => {
                draw.flags |= flag::SHADER;
                (shader, scene.paints.shaders[shader as usize].opaque)
            }
        };
        if opaque && draw.opacity == 1.0 {
            draw.flags |= flag::HIDES;
        }
    };
    writer.begin_draw(index as u32);
    match scene.items[index] {
        Item::Fill { path, rule, paint: brush, sampling } => {
            let (path, transform) = place(path);
            draw.bounds = writer.fill(scene, path, transform);
            draw.flags = coverage(path, rule, sampling, None, draw.pen);
            paint(&mut draw, brush);
        }
        Item::Stroke { path, style, paint: brush, sampling } => {
            let (path, transform) = place(path);
            let style = &scene.strokes[style as usize];
            stroker.stroke(path, style, transform, writer, &mut draw)?;
            draw.flags |= coverage(path, Fill::NonZero, sampling, Some(style), draw.pen);
            paint(&mut draw, brush);
        }
        Item::PushClip { path, rule, sampling } => {
            let (path, transform) = place(path);
            draw.bounds = writer.fill(scene, path, transform);
            draw.flags = flag::CLIP | coverage(path, rule, sampling, None, draw.pen);
        }
        Item::PopClip => draw.flags = flag::CLIP | flag::POP,
        Item::PushLayer => draw.flags = flag::LAYER,
        Item::PopLayer(Layer { blend, opacity, source }) => {
            draw.flags = flag::LAYER | flag::POP;
            draw.paint = blend.mix as u32 | (blend.compose as u32) << 8 | (source as u32) << 16;
            draw.opacity = opacity;
        }
    }
    if draw.flags & (flag::CLIP | flag::LAYER) != 0 {
        writer.mark();
    } else {
        draw.bounds = bounds::intersect(draw.bounds, bounds::EVERYWHERE);
    }
    Ok(draw)
}
