//! Passes the calls of anyrender 0.14, which Blitz makes, on to a `PaintScene` of 0.16.

use std::sync::Arc;

use anyrender::filters::color_transformation::ColorMatrix;
use anyrender::filters::{FilterColorSpace, FilterEffect};
use anyrender::{
    AntiAliasing, BoxShadowKind, Filter, Glyph, GlyphPixelSnap, NonUniformRoundedRect,
    NonUniformRoundedRectRadii, PaintRef, PaintScene,
};
use anyrender_0_14 as old;
use twinpass_vector::kurbo::{Affine, Rect, Shape, Stroke, Vec2};
use twinpass_vector::peniko::{BlendMode, BrushRef, Color, Fill, FontData, StyleRef};

const SMOOTH: AntiAliasing = AntiAliasing::Enabled;

pub struct Bridge<'a, S>(pub &'a mut S);

/// Resources and custom paints, which only Blitz's custom widgets have, become transparent.
fn paint<'a>(paint: impl Into<old::PaintRef<'a>>) -> PaintRef<'a> {
    BrushRef::from(paint.into()).into()
}

/// Blitz makes only lists of the CSS functions, which are these three effects.
fn filter(filter: &old::Filter, bounds: Rect) -> Arc<Filter> {
    use old::filters::FilterEffect::{ColorMatrix as Matrix, DropShadow, GaussianBlur};

    let effects = filter.nodes().iter().filter_map(|node| match &node.effect {
        GaussianBlur(blur) => Some(FilterEffect::blur(blur.std_deviation)),
        DropShadow(it) => Some(FilterEffect::drop_shadow(it.dx, it.dy, it.std_deviation, it.color)),
        Matrix(matrix) => Some(FilterEffect::ColorMatrix(ColorMatrix(matrix.0))),
        _ => None,
    });
    Arc::new(Filter::linear_list(effects, bounds).with_color_space(FilterColorSpace::Srgb))
}

impl<S> old::RenderContext for Bridge<'_, S> {}

impl<S: PaintScene> old::PaintScene for Bridge<'_, S> {
    fn reset(&mut self) {
        self.0.reset();
    }

    fn push_layer(
        &mut self,
        fill: Fill,
        blend: impl Into<BlendMode>,
        alpha: f32,
        transform: Affine,
        clip: &impl Shape,
        own: Option<Arc<old::Filter>>,
        backdrop: Option<Arc<old::Filter>>,
    ) {
        let [own, backdrop] =
            [own, backdrop].map(|it| it.map(|it| filter(&it, clip.bounding_box())));
        self.0.push_layer(fill, blend, alpha, transform, clip, own, backdrop);
    }

    fn push_clip_layer(&mut self, fill: Fill, transform: Affine, clip: &impl Shape) {
        self.0.push_clip_layer(fill, transform, clip);
    }

    fn pop_layer(&mut self) {
        self.0.pop_layer();
    }

    fn stroke<'a>(
        &mut self,
        style: &Stroke,
        transform: Affine,
        brush: impl Into<old::PaintRef<'a>>,
        brush_transform: Option<Affine>,
        shape: &impl Shape,
    ) {
        self.0.stroke(style, transform, paint(brush), brush_transform, shape, SMOOTH);
    }

    fn fill<'a>(
        &mut self,
        style: Fill,
        transform: Affine,
        brush: impl Into<old::PaintRef<'a>>,
        brush_transform: Option<Affine>,
        shape: &impl Shape,
    ) {
        self.0.fill(style, transform, paint(brush), brush_transform, shape, SMOOTH);
    }

    fn draw_glyphs<'a, 's: 'a>(
        &'s mut self,
        font: &'a FontData,
        size: f32,
        hint: bool,
        coords: &'a [old::NormalizedCoord],
        embolden: Vec2,
        style: impl Into<StyleRef<'a>>,
        brush: impl Into<old::PaintRef<'a>>,
        alpha: f32,
        transform: Affine,
        glyph_transform: Option<Affine>,
        glyphs: impl Iterator<Item = old::Glyph> + Clone,
    ) {
        let snap = if hint { GlyphPixelSnap::Hinted } else { GlyphPixelSnap::None };
        let glyphs = glyphs.map(|old::Glyph { id, x, y }| Glyph { id, x, y });
        self.0.draw_glyphs(
            font,
            size,
            snap,
            coords,
            embolden,
            style,
            paint(brush),
            alpha,
            transform,
            glyph_transform,
            glyphs,
            SMOOTH,
        );
    }

    fn draw_box_shadow(
        &mut self,
        transform: Affine,
        rect: Rect,
        color: Color,
        radius: f64,
        std_dev: f64,
    ) {
        let round = Vec2::splat(radius);
        let radii = NonUniformRoundedRectRadii {
            top_left: round,
            top_right: round,
            bottom_right: round,
            bottom_left: round,
        };
        let (shape, kind) =
            (NonUniformRoundedRect::new(rect, radii), BoxShadowKind::OutsetUnclipped);
        self.0.draw_box_shadow(transform, &shape, Vec2::ZERO, 0.0, std_dev, color, kind);
    }
}
