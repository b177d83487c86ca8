//! Records anyrender's calls in a scene.

use std::collections::HashMap;
use std::sync::Arc;

use anyrender::{
    AntiAliasing, BoxShadowGeometry, BoxShadowKind, Filter, Glyph, GlyphPixelSnap, MaskMode,
    NonUniformRoundedRect, NormalizedCoord, Paint, PaintRef, PaintScene, RenderContext, ResourceId,
};
use twinpass_vector::kurbo::{Affine, Shape, Stroke, Vec2};
use twinpass_vector::peniko::{
    BlendMode, BrushRef, Color, Fill, FontData, ImageBrush, ImageData, StyleRef,
};
use twinpass_vector::{BoxShadow, GlyphRun, Mask, Pattern, Scene};

use crate::{Error, filter};

/// anyrender's `PaintScene`, recording a twinpass [`Scene`].
///
/// With a renderer, it takes a `wgpu::Texture` as a custom resource. The texture's alpha is straight, as for vello.
#[derive(Debug, Default)]
pub struct Painter {
    scene: Scene,
    /// For each open layer, how many of the scene's pushes it took.
    layers: Vec<u8>,
    /// The patterns of this frame and of the one before, by their id.
    patterns: [HashMap<u64, Pattern>; 2],
    textures: HashMap<ResourceId, ImageData>,
    error: Option<Error>,
    #[cfg(feature = "gpu")]
    pub(crate) gpu: Option<(twinpass_vector::Gpu, twinpass_vector::Renderer)>,
}

impl Painter {
    /// A painter with an empty scene.
    pub fn new() -> Self {
        Self::default()
    }

    /// Closes any layers that are still open, and returns what has been recorded.
    pub fn finish(&mut self) -> &Scene {
        while !self.layers.is_empty() {
            self.pop_layer();
        }
        &self.scene
    }

    /// The first error since this was last called.
    pub fn take_error(&mut self) -> Option<Error> {
        self.error.take()
    }

    /// Logs and keeps an error.
    pub(crate) fn note<T>(&mut self, result: Result<T, impl Into<Error>>) -> Option<T> {
        let keep = |error: Error| {
            tracing::warn!("{error}");
            self.error.get_or_insert(error);
        };
        result.map_err(Into::into).map_err(keep).ok()
    }

    /// A scene of its own for the content of a pattern or of a filter's image.
    fn record(&mut self, recording: &anyrender::Scene) -> Scene {
        let outer = (std::mem::take(&mut self.scene), std::mem::take(&mut self.layers));
        recording.replay(self, Affine::IDENTITY);
        self.finish();
        self.layers = outer.1;
        std::mem::replace(&mut self.scene, outer.0)
    }

    fn pattern(&mut self, pattern: &anyrender::Pattern) -> Result<Pattern, Error> {
        if let Some(known) = self.patterns[0].get(&pattern.id()) {
            return Ok(known.clone());
        }
        let made = match self.patterns[1].remove(&pattern.id()) {
            Some(known) => known,
            None => Pattern::new(self.record(pattern.scene()), pattern.tile())?,
        };
        Ok(self.patterns[0].entry(pattern.id()).or_insert(made).clone())
    }

    /// Calls `draw` with the brush that a paint stands for.
    fn paint(
        &mut self,
        paint: PaintRef<'_>,
        anti_aliasing: AntiAliasing,
        draw: impl FnOnce(&mut Scene, BrushRef<'_>) -> Result<(), twinpass_vector::Error>,
    ) {
        let draw = |scene: &mut Scene, brush: BrushRef<'_>| {
            scene.set_antialias(anti_aliasing.is_enabled());
            let drawn = draw(scene, brush);
            scene.set_antialias(true);
            drawn.map_err(Error::from)
        };
        let drawn = match paint {
            Paint::Pattern(pattern) => {
                self.pattern(pattern).and_then(|pattern| draw(&mut self.scene, (&pattern).into()))
            }
            Paint::Resource(ImageBrush { image, sampler }) => match self.textures.get(&image) {
                Some(image) => draw(&mut self.scene, ImageBrush { image, sampler }.into()),
                None => Err(Error::UnknownPaint),
            },
            Paint::Custom(_) => Err(Error::UnknownPaint),
            plain => draw(&mut self.scene, plain.into()),
        };
        self.note(drawn);
    }

    /// Makes one of the pushes of the innermost layer.
    fn push(&mut self, push: impl FnOnce(&mut Scene) -> Result<(), twinpass_vector::Error>) {
        let pushed = push(&mut self.scene);
        if let (Some(()), Some(pushes)) = (self.note(pushed), self.layers.last_mut()) {
            *pushes += 1;
        }
    }
}

impl RenderContext for Painter {
    #[cfg(feature = "gpu")]
    fn try_register_custom_resource(
        &mut self,
        resource: Box<dyn std::any::Any>,
    ) -> Result<ResourceId, anyrender::RegisterResourceError> {
        use anyrender::{RegisterResourceError, RegisterResourceErrorKind as Kind};
        use twinpass_vector::peniko::ImageAlphaType;

        let (_, renderer) = self.gpu.as_ref().ok_or(Kind::NotActive)?;
        let texture = resource
            .downcast::<twinpass_vector::wgpu::Texture>()
            .map_err(|_| Kind::UnsupportedResourceKind)?;
        let refused = |error: twinpass_vector::Error| RegisterResourceError {
            kind: Kind::Other,
            message: Some(error.to_string()),
        };
        let (id, image) = (
            ResourceId::new(),
            renderer.register_texture(&*texture, ImageAlphaType::Alpha).map_err(refused)?,
        );
        self.textures.insert(id, image);
        Ok(id)
    }

    fn unregister_resource(&mut self, id: ResourceId) {
        self.textures.remove(&id);
    }

    /// The `twinpass_vector::Gpu` that textures must be made on.
    #[cfg(feature = "gpu")]
    fn renderer_specific_context(&self) -> Option<Box<dyn std::any::Any>> {
        Some(Box::new(self.gpu.as_ref()?.0.clone()))
    }
}

impl PaintScene for Painter {
    fn reset(&mut self) {
        self.scene.clear();
        self.layers.clear();
        self.patterns.swap(0, 1);
        self.patterns[0].clear();
    }

    fn push_layer(
        &mut self,
        fill: Fill,
        blend: impl Into<BlendMode>,
        alpha: f32,
        transform: Affine,
        clip: &impl Shape,
        filter: Option<Arc<Filter>>,
        backdrop_filter: Option<Arc<Filter>>,
    ) {
        self.push_clip_layer(fill, transform, clip);
        if let Some(filter) = backdrop_filter {
            let filter = filter::convert(&filter, |image| self.record(image));
            // The clip antialiases the shape's edge, which the box's must not do a second time.
            self.scene.set_antialias(false);
            let drawn =
                self.scene.draw_backdrop(&filter, transform, &clip.bounding_box().expand(), alpha);
            self.scene.set_antialias(true);
            self.note(drawn);
        }
        self.push(|scene| scene.push_layer(blend, alpha));
        if let Some(filter) = filter {
            let filter = filter::convert(&filter, |image| self.record(image));
            self.push(|scene| scene.push_filter(&filter, transform));
        }
    }

    fn push_clip_layer(&mut self, fill: Fill, transform: Affine, clip: &impl Shape) {
        self.layers.push(0);
        self.push(|scene| scene.push_clip(fill, transform, clip));
    }

    fn push_mask_layer(
        &mut self,
        fill: Fill,
        mode: MaskMode,
        transform: Affine,
        clip: &impl Shape,
    ) {
        self.layers.push(0);
        self.push(|scene| {
            scene.push_mask(if mode == MaskMode::Alpha { Mask::Alpha } else { Mask::Luminance })
        });
        self.push(|scene| scene.push_clip(fill, transform, clip));
    }

    fn pop_layer(&mut self) {
        // With no layer open, the scene's own error says so.
        for _ in 0..self.layers.pop().unwrap_or(1) {
            let popped = self.scene.pop();
            self.note(popped);
        }
    }

    fn stroke<'a>(
        &mut self,
        style: &Stroke,
        transform: Affine,
        brush: impl Into<PaintRef<'a>>,
        brush_transform: Option<Affine>,
        shape: &impl Shape,
        anti_aliasing: AntiAliasing,
    ) {
        self.paint(brush.into(), anti_aliasing, |scene, brush| {
            scene.stroke(style, transform, brush, brush_transform, shape)
        });
    }

    fn fill<'a>(
        &mut self,
        style: Fill,
        transform: Affine,
        brush: impl Into<PaintRef<'a>>,
        brush_transform: Option<Affine>,
        shape: &impl Shape,
        anti_aliasing: AntiAliasing,
    ) {
        self.paint(brush.into(), anti_aliasing, |scene, brush| {
            scene.fill(style, transform, brush, brush_transform, shape)
        });
    }

    fn draw_glyphs<'a, 's: 'a>(
        &'s mut self,
        font: &'a FontData,
        font_size: f32,
        pixel_snap: GlyphPixelSnap,
        normalized_coords: &'a [NormalizedCoord],
        embolden: Vec2,
        style: impl Into<StyleRef<'a>>,
        brush: impl Into<PaintRef<'a>>,
        brush_alpha: f32,
        transform: Affine,
        glyph_transform: Option<Affine>,
        glyphs: impl Iterator<Item = Glyph> + Clone,
        anti_aliasing: AntiAliasing,
    ) {
        let [_, b, _, d, _, f] = transform.as_coeffs();
        let snaps = pixel_snap.snaps_baseline() && b == 0.0 && d != 0.0;
        let baseline =
            |y: f32| if snaps { (((d * f64::from(y) + f).round() - f) / d) as f32 } else { y };
        let glyphs =
            glyphs.map(|Glyph { id, x, y }| twinpass_vector::Glyph { id, x, y: baseline(y) });
        let style = style.into();
        self.paint(brush.into(), anti_aliasing, |scene, brush| {
            let mut run = GlyphRun::new(font, font_size, brush);
            (run.transform, run.coords, run.style) = (transform, normalized_coords, style);
            (run.embolden, run.alpha) = (embolden, brush_alpha);
            // anyrender's y runs down within a glyph, and a font's runs up.
            run.glyph_transform =
                glyph_transform.map(|change| Affine::FLIP_Y * change * Affine::FLIP_Y);
            scene.draw_glyphs(&run, glyphs)
        });
    }

    fn draw_box_shadow(
        &mut self,
        transform: Affine,
        box_shape: &NonUniformRoundedRect,
        offset: Vec2,
        spread: f64,
        std_dev: f64,
        color: Color,
        kind: BoxShadowKind,
    ) {
        let geometry = BoxShadowGeometry::new(box_shape, offset, spread, std_dev, kind);
        if geometry.std_dev == 0.0 {
            return geometry.draw_unblurred(self, transform, color);
        }
        let NonUniformRoundedRect { rect, radii } = geometry.shadow;
        let mut shadow = BoxShadow::new(rect.to_rounded_rect(0.0), geometry.std_dev, color);
        shadow.radii = [radii.top_left, radii.top_right, radii.bottom_right, radii.bottom_left];
        shadow.inverted = geometry.is_inset();
        let drawn = self.scene.draw_shadow_within(transform, &shadow, &geometry.area);
        self.note(drawn);
    }
}

/// Gives a renderer the resources and the errors of its field `painter`.
macro_rules! delegate_to_painter {
    ($renderer:ty) => {
        impl $renderer {
            /// The first error since this was last called.
            pub fn take_error(&mut self) -> Option<$crate::Error> {
                self.painter.take_error()
            }
        }

        impl anyrender::RenderContext for $renderer {
            fn try_register_custom_resource(
                &mut self,
                resource: Box<dyn std::any::Any>,
            ) -> Result<anyrender::ResourceId, anyrender::RegisterResourceError> {
                self.painter.try_register_custom_resource(resource)
            }

            fn unregister_resource(&mut self, id: anyrender::ResourceId) {
                self.painter.unregister_resource(id);
            }

            fn renderer_specific_context(&self) -> Option<Box<dyn std::any::Any>> {
                self.painter.renderer_specific_context()
            }
        }
    };
}
pub(crate) use delegate_to_painter;
