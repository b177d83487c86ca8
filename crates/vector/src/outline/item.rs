//! Turns one item of the list into a draw and its edges.

use kurbo::{Affine, Point, Rect};
use peniko::Fill;

use super::bounds::{EMPTY, EVERYWHERE, intersect};
use super::crowding;
use super::edges::{Draw, Edges, Load, flag};
use super::stroke::Stroker;
use super::writer::{Measure, NEAR, Writer};
use crate::Error;
use crate::budget::Budget;
use crate::scene::list::{Item, Layer, List, Paint, Path, Sampling, Shape};
use crate::scene::stretch;

/// A shape with fewer points is copied for each use, which takes no more room than an instance does.
const LEAST_INSTANCED: usize = 6;

/// What will be seen of the outlines.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sight {
    /// From the scene's space to that of the outlines, whose unit is about a pixel.
    pub(crate) transform: Affine,
    /// Dashes and far paths outside it may be left out, which sets [`flag::WINDOWED`].
    pub(crate) window: Rect,
    /// The outlines serve one picture, so every path outside the window is left out.
    pub(crate) once: bool,
}

impl Sight {
    pub(crate) fn picture(transform: Affine, [width, height]: [u32; 2]) -> Self {
        Self { transform, window: Rect::new(0.0, 0.0, width.into(), height.into()), once: true }
    }
}

/// A shape whose edges are written once, for its instances.
pub(super) struct Master {
    first_point: u32,
    measure: Measure,
    crowded: bool,
}

impl Master {
    pub(super) fn new(list: &List, shape: &Shape, writer: &mut Writer<'_>) -> Option<Self> {
        let (points, tags) = list.points_of(&shape.points);
        if points.len() < LEAST_INSTANCED {
            return None;
        }
        let first_point = writer.begin_draw(0);
        writer.copy(points, tags, Affine::IDENTITY);
        let measure = writer.measure();
        let crowded = !shape.plain && crowding::fill(points, tags);
        if crowded {
            writer.mend_cracks();
        }
        Some(Self { first_point, measure, crowded })
    }
}

/// Outlines consecutive items.
pub(super) struct Outliner<'a> {
    list: &'a List,
    sight: &'a Sight,
    /// One for each of the list's shapes.
    masters: &'a [Option<Master>],
    stroker: Stroker<'a>,
    writer: Writer<'a>,
    flags: u32,
    reach: f32,
}

impl<'a> Outliner<'a> {
    pub(super) fn new(
        list: &'a List,
        sight: &'a Sight,
        masters: &'a [Option<Master>],
        dashes: &'a Budget,
        writer: Writer<'a>,
    ) -> Self {
        let stroker = Stroker::new(list, dashes, sight.window);
        Self { list, sight, masters, stroker, writer, flags: 0, reach: 0.0 }
    }

    pub(super) fn into_edges(self) -> Edges {
        Edges { flags: self.flags, reach: self.reach, ..self.writer.into_edges() }
    }

    /// Writes one item's edges, and returns its draw with bounds that ignore the clips.
    #[inline]
    pub(super) fn outline(&mut self, index: usize) -> Result<(Draw, Load), Error> {
        let mut draw = Draw { opacity: 1.0, bounds: EMPTY, ..Draw::default() };
        let (item, mut load) = (self.list.items[index], Load::default());
        self.writer.begin_draw(index as u32);
        match item {
            Item::Fill { path, rule, sampling, .. } | Item::PushClip { path, rule, sampling } => {
                draw.flags = if rule == Fill::EvenOdd { flag::EVEN_ODD } else { 0 };
                load = self.fill(path, sampling, &mut draw);
            }
            Item::Stroke { path, style, sampling, .. } => {
                let ((path, transform), list) = (self.place(path), self.list);
                let style = &list.strokes[style as usize];
                let aliased = sampling == Sampling::Aliased;
                load = self.stroker.stroke(
                    path,
                    style,
                    transform,
                    aliased,
                    &mut self.writer,
                    &mut draw,
                )?;
                if sampling == Sampling::Subpixels && load.points > 0 {
                    draw.flags |=
                        match crowding::stroke(list, path, style) {
                            flag::CROWDED_IF_THIN if self.sight.once => {
                                if crowding::is_thin(draw.pen) { flag::CROWDED } else { 0 }
                            }
                            crowded => crowded,
                        };
                }
            }
            Item::PopClip | Item::PushLayer | Item::PopLayer(_) => {}
        }
        if !self.sight.once && load.points > 0 {
            self.reach = draw.bounds.map(f32::abs).into_iter().fold(self.reach, f32::max);
        }
        draw.bounds = intersect(draw.bounds, EVERYWHERE);
        let Rect { x1, y1, .. } = self.sight.window;
        if self.sight.once && intersect(draw.bounds, [0.0, 0.0, x1 as f32, y1 as f32]) == EMPTY {
            self.writer.discard();
            (draw.bounds, load) = (EMPTY, Load::default());
        }
        match item {
            Item::Fill { paint, opaque, .. } | Item::Stroke { paint, opaque, .. } => {
                let (Paint::Solid(word) | Paint::Shader(word)) = paint;
                draw.paint = word;
                draw.flags |= if let Paint::Shader(_) = paint { flag::SHADER } else { 0 };
                draw.flags |=
                    if let Item::Fill { disjoint: true, .. } = item { flag::DISJOINT } else { 0 };
                draw.flags |= if opaque && draw.opacity == 1.0 { flag::HIDES } else { 0 };
            }
            Item::PushClip { .. } => draw.flags |= flag::CLIP,
            Item::PopClip => draw.flags = flag::CLIP | flag::POP,
            Item::PushLayer => draw.flags = flag::LAYER,
            Item::PopLayer(Layer { blend, opacity, source }) => {
                draw.flags = flag::LAYER | flag::POP;
                draw.paint = blend.mix as u32 | (blend.compose as u32) << 8 | (source as u32) << 16;
                draw.opacity = opacity;
            }
        }
        if draw.flags & (flag::CLIP | flag::LAYER) != 0 {
            self.writer.mark();
        }
        self.flags |= draw.flags;
        self.writer.charge()?;
        Ok((draw, load))
    }

    #[inline]
    fn place(&self, path: u32) -> (&'a Path, Affine) {
        let path = &self.list.paths[path as usize];
        (path, self.sight.transform * self.list.transforms[path.transform as usize])
    }

    /// Writes a fill or a clip, and sets the bounds and the sampling of its draw.
    #[inline]
    fn fill(&mut self, path: u32, sampling: Sampling, draw: &mut Draw) -> Load {
        let (path, transform) = self.place(path);
        let (measure, crowded) = match self.masters.get(path.shape as usize) {
            Some(Some(master)) if fits_f32(path, transform) => {
                let [a, b, c, d, e, f] = transform.as_coeffs().map(|value| value as f32);
                draw.pen = [a, b, c, d];
                self.writer.instance([e, f], master.first_point, master.measure.load.points);
                (master.measure.placed([a, b, c, d, e, f]), master.crowded)
            }
            master => {
                let (points, tags) = self.list.points_of(&path.points);
                if !self.writer.place(points, path.reach, 0.0, transform) {
                    draw.flags |= flag::WINDOWED;
                    return Load::default();
                }
                self.writer.fill(points, tags);
                let measure = self.writer.measure();
                let crowded = sampling == Sampling::Subpixels
                    && master.is_none_or(|_| !self.list.shapes[path.shape as usize].plain)
                    && crowding::fill(points, tags);
                if crowded {
                    self.writer.mend_cracks();
                }
                (measure, crowded)
            }
        };
        draw.bounds = measure.bounds;
        draw.flags |= match sampling {
            Sampling::Aliased => flag::ALIASED,
            Sampling::Subpixels if crowded => flag::CROWDED,
            Sampling::Subpixels | Sampling::Area => 0,
        };
        measure.load
    }
}

/// Whether a path's points can be rounded to `f32` before the transform, and be placed as precisely as after it.
#[inline]
fn fits_f32(path: &Path, transform: Affine) -> bool {
    let Point { x, y } = transform.translation().to_point();
    let scale = stretch(transform);
    f64::from(path.reach) * scale <= NEAR && x.abs().max(y.abs()).max(scale) <= 1e12
}
