//! The scene builder: checks what it is given and records it as a display list.

mod bounds;
pub(crate) mod brush;
mod cow;
#[cfg(feature = "text")]
mod glyphs;
mod join;
pub(crate) mod list;
pub(crate) mod nested;
mod path;
mod seams;
pub(crate) mod shadow;
mod shape;

use kurbo::{Affine, Stroke};
use peniko::{BlendMode, BrushRef, Compose, Fill};

use self::brush::Paints;
use self::cow::Shared;
#[cfg(feature = "text")]
pub use self::glyphs::{Glyph, GlyphRun};
use self::join::KnownScenes;
use self::list::{Item, Layer, LayerSource, List, Paint, Sampling, StrokeStyle};
use self::nested::Outer;
pub use self::nested::Pattern;
use self::path::KnownPaths;
pub(crate) use self::path::stretch;
pub use self::shadow::BoxShadow;
pub use self::shape::{Geometry, SharedPath};
use crate::Error;
use crate::error::{check_finite, check_length, check_limit};
use crate::workspace::Workspace;

/// A drawing: fills, strokes, clips and layers in paint order.
///
/// Every method checks its arguments, and one that returns an error draws nothing. A scene holds curves, not pixels,
/// so it can be drawn at any size and any number of times. It keeps the working memory of its last picture for the
/// next, so an animation should [`clear`](Self::clear) one scene, and not make a new one each frame.
///
/// ```
/// use twinpass_vector::Scene;
/// use twinpass_vector::kurbo::{Affine, Circle, Line, Stroke};
/// use twinpass_vector::peniko::{Color, Fill};
///
/// let disc = Circle::new((32.0, 32.0), 24.0);
/// let mut scene = Scene::new();
/// scene.fill(Fill::NonZero, Affine::IDENTITY, Color::WHITE, None, &disc)?;
/// scene.push_clip(Fill::NonZero, Affine::IDENTITY, &disc)?;
/// scene.stroke(&Stroke::new(6.0), Affine::IDENTITY, Color::BLACK, None, &Line::new((0.0, 0.0), (64.0, 64.0)))?;
/// scene.pop()?;
/// # Ok::<(), twinpass_vector::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Scene {
    pub(crate) list: Shared<List>,
    pub(crate) paints: Paints,
    pub(crate) settings: Settings,
    pub(crate) workspace: Workspace,
    known_paths: KnownPaths,
    known_scenes: KnownScenes,
    /// The pop of each push that is still open, outermost first.
    open: Vec<Item>,
    open_layers: usize,
    /// While a filtered layer is open, this scene is that layer, and here is the scene around it.
    outer: Option<Box<Outer>>,
}

/// How the shapes that follow cover a pixel.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Settings {
    aliased: bool,
    /// Supersampling is off.
    area_only: bool,
}

/// Which part of a mask's drawing lets the picture through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mask {
    /// Its alpha.
    Alpha,
    /// Its luminance times its alpha, as in SVG.
    Luminance,
    /// As `Luminance`, with the colours first converted to linear light.
    LinearLuminance,
}

impl Scene {
    /// The largest magnitude of any number, before or after its transform. Squares of it still fit `f32`.
    pub const MAX_COORDINATE: f64 = list::MAX_COORDINATE;
    /// The most path points, control points included. Those that are shared count once.
    pub const MAX_POINTS: usize = list::MAX_POINTS;
    /// The most fills, strokes, pushes and pops.
    pub const MAX_ITEMS: usize = 1 << 24;
    /// The most layers and masks open at once. Clips nest to any depth.
    pub const MAX_LAYER_DEPTH: usize = 4096;
    /// The most gradient stops.
    pub const MAX_STOPS: usize = 1 << 24;
    /// The most pixels in all distinct images together.
    pub const MAX_IMAGE_PIXELS: usize = 1 << 27;

    /// An empty scene.
    pub fn new() -> Self {
        Self::default()
    }

    /// Empties the scene and keeps its memory, which makes the next frame cheaper to build.
    pub fn clear(&mut self) {
        while let Some(outer) = self.outer.take() {
            *self = outer.scene;
        }
        self.list.reclaim().clear();
        self.paints.clear();
        self.known_paths.clear();
        self.known_scenes.clear();
        self.open.clear();
        (self.open_layers, self.settings) = (0, Settings::default());
    }

    /// Turns antialiasing on (the default) or off for the fills, strokes and clips that follow.
    ///
    /// Without it, a shape covers the pixels whose centres it holds, and a stroke is at least a pixel wide.
    pub fn set_antialias(&mut self, antialias: bool) {
        self.settings.aliased = !antialias;
    }

    /// Turns supersampling on (the default) or off for the antialiased fills, strokes and clips that follow.
    ///
    /// With it, a path is covered in 4x4 subpixels where it overlaps itself. Without it, the areas under a path's edges
    /// add up within a pixel, which is up to twice as fast. Crossing hairlines then come out too dark, and subpaths that
    /// share an edge can leave a crack.
    pub fn set_supersampling(&mut self, supersampling: bool) {
        self.settings.area_only = !supersampling;
    }

    /// Fills a shape, closing its open subpaths.
    ///
    /// `transform` places both the shape and the brush, and `brush_transform` moves the brush within the shape's space.
    /// An image brush that repeats makes a pattern.
    pub fn fill<'b>(
        &mut self,
        rule: Fill,
        transform: Affine,
        brush: impl Into<BrushRef<'b>>,
        brush_transform: Option<Affine>,
        shape: &impl Geometry,
    ) -> Result<(), Error> {
        self.check_item(transform)?;
        let paint =
            self.paints.add(brush.into(), || transform * brush_transform.unwrap_or_default())?;
        let Some(paint) = paint else { return path::check_shape(shape) };
        self.fill_with(rule, transform, paint, shape)
    }

    /// Fills a shape with a paint that is already in `paints`.
    #[inline(always)]
    pub(crate) fn fill_with(
        &mut self,
        rule: Fill,
        transform: Affine,
        paint: Paint,
        shape: &impl Geometry,
    ) -> Result<(), Error> {
        let (opaque, sampling) = (self.paints.is_opaque(paint), self.sampling());
        let list = self.list.edit();
        if let Some(path) = list.add_path(&mut self.known_paths, shape, transform, false, false)? {
            list.items.push(Item::Fill { path, rule, paint, opaque, disjoint: false, sampling });
        }
        Ok(())
    }

    /// Strokes a shape. The stroke is painted once, even where it crosses itself.
    ///
    /// The width and the dashes are measured before `transform`. As in SVG, a dash pattern of odd length is repeated, one
    /// that sums to zero is solid, and a subpath of no length is drawn as its caps.
    pub fn stroke<'b>(
        &mut self,
        stroke: &Stroke,
        transform: Affine,
        brush: impl Into<BrushRef<'b>>,
        brush_transform: Option<Affine>,
        shape: &impl Geometry,
    ) -> Result<(), Error> {
        self.check_item(transform)?;
        let paint =
            self.paints.add(brush.into(), || transform * brush_transform.unwrap_or_default())?;
        let style = self.list.edit().add_stroke_style(stroke, transform)?;
        let (Some(paint), Some(style)) = (paint, style) else { return path::check_shape(shape) };
        let (opaque, sampling) = (self.paints.is_opaque(paint), self.sampling());
        let list = self.list.edit();
        if let Some(path) = list.add_path(&mut self.known_paths, shape, transform, true, false)? {
            list.items.push(Item::Stroke { path, style, paint, opaque, sampling });
        }
        Ok(())
    }

    /// Limits drawing to a shape, within any clips already open, until the matching [`pop`](Self::pop).
    ///
    /// A clip does not isolate: a layer inside it blends with what was drawn before the clip.
    pub fn push_clip(
        &mut self,
        rule: Fill,
        transform: Affine,
        shape: &impl Geometry,
    ) -> Result<(), Error> {
        self.check_item(transform)?;
        let (sampling, list) = (self.sampling(), self.list.edit());
        if let Some(path) = list.add_path(&mut self.known_paths, shape, transform, false, true)? {
            list.items.push(Item::PushClip { path, rule, sampling });
            self.open.push(Item::PopClip);
            list.clip_depth = list.clip_depth.max(self.open.len() - self.open_layers);
        }
        Ok(())
    }

    /// Starts a transparent layer. The matching [`pop`](Self::pop) blends it onto what lies under it.
    ///
    /// A layer has no edge, so a mode such as [`Compose::SrcIn`] also erases where the layer is empty. Push a clip first
    /// to limit that.
    pub fn push_layer(&mut self, blend: impl Into<BlendMode>, opacity: f32) -> Result<(), Error> {
        check_finite("a layer's opacity", [opacity.into()])?;
        self.open_layer(Layer {
            blend: blend.into(),
            opacity: opacity.clamp(0.0, 1.0),
            source: LayerSource::Color,
        })
    }

    /// Starts a mask. What is drawn until the matching [`pop`](Self::pop) masks all that the enclosing layer holds so far.
    ///
    /// To mask only some of a picture: push a layer, draw the content, push a mask, draw the mask, and pop twice.
    pub fn push_mask(&mut self, mask: Mask) -> Result<(), Error> {
        let source = match mask {
            Mask::Alpha => LayerSource::Color,
            Mask::Luminance => LayerSource::Luminance,
            Mask::LinearLuminance => LayerSource::LinearLuminance,
        };
        self.open_layer(Layer { blend: Compose::DestIn.into(), opacity: 1.0, source })
    }

    /// Closes the innermost clip, layer, mask or filter.
    pub fn pop(&mut self) -> Result<(), Error> {
        if let Some(outer) = self.outer.take_if(|_| self.open.is_empty()) {
            return self.pop_filter(*outer);
        }
        let items = &mut self.list.edit().items;
        let pop = self.open.pop().ok_or(Error::UnmatchedPop { position: items.len() })?;
        self.open_layers -= usize::from(matches!(pop, Item::PopLayer(_)));
        items.push(pop);
        Ok(())
    }

    /// Refuses a scene that cannot be drawn because pushes are still open.
    pub(crate) fn check_closed(&self) -> Result<(), Error> {
        match self.open_pushes() {
            0 => Ok(()),
            open => Err(Error::UnmatchedPush { open }),
        }
    }

    #[inline]
    fn sampling(&self) -> Sampling {
        match (self.settings.aliased, self.settings.area_only) {
            (true, _) => Sampling::Aliased,
            (false, false) => Sampling::Subpixels,
            (false, true) => Sampling::Area,
        }
    }

    #[inline(always)]
    fn check_item(&mut self, transform: Affine) -> Result<(), Error> {
        let list = self.list.edit();
        // Room is kept for the pops that are owed, this item's included.
        check_limit(
            "fills, strokes, clips and layers",
            list.items.len() + self.open.len() + 2,
            Self::MAX_ITEMS,
        )?;
        if list.is_last_transform(transform) {
            return Ok(());
        }
        check_finite("a transform's coefficient", transform.as_coeffs())
    }

    fn open_layer(&mut self, layer: Layer) -> Result<(), Error> {
        self.check_item(Affine::IDENTITY)?;
        check_limit("nested layers", self.open_layers + 1, Self::MAX_LAYER_DEPTH)?;
        self.open_layers += 1;
        let list = self.list.edit();
        list.layer_depth = list.layer_depth.max(self.open_layers);
        list.items.push(Item::PushLayer);
        self.open.push(Item::PopLayer(layer));
        Ok(())
    }
}

impl List {
    /// The index of a stroke's style. `None` if the stroke has no area.
    fn add_stroke_style(
        &mut self,
        stroke: &Stroke,
        transform: Affine,
    ) -> Result<Option<u32>, Error> {
        check_length("the stroke width", stroke.width)?;
        check_length("the miter limit", stroke.miter_limit.clamp(f64::MIN, Scene::MAX_COORDINATE))?;
        let mut style = StrokeStyle {
            half_width: stroke.width / 2.0,
            // A miter is never shorter than the width, and one a million times as long is beyond what `f32` resolves.
            miter_limit: stroke.miter_limit.clamp(1.0, 1e6),
            join: stroke.join,
            start_cap: stroke.start_cap,
            end_cap: stroke.end_cap,
            dashes: 0..0,
            dash_offset: 0.0,
        };
        if !stroke.dash_pattern.is_empty() {
            self.add_dashes(stroke, &mut style)?;
        }
        if style.half_width as f32 == 0.0 || transform.determinant() == 0.0 {
            return Ok(None);
        }
        if self.strokes.last() != Some(&style) {
            self.strokes.push(style);
        }
        Ok(Some(self.strokes.len() as u32 - 1))
    }

    fn add_dashes(&mut self, stroke: &Stroke, style: &mut StrokeStyle) -> Result<(), Error> {
        let pattern = &stroke.dash_pattern;
        pattern.iter().try_for_each(|&length| check_length("a dash length", length))?;
        check_finite("the dash offset", [stroke.dash_offset])?;
        let count = pattern.len() << (pattern.len() % 2);
        check_limit("dash lengths", self.dashes.len() + count, Scene::MAX_POINTS)?;
        let lengths = pattern.iter().copied().cycle().take(count);
        let period: f64 = lengths.clone().sum();
        if !(period as f32).is_normal() {
            return Ok(());
        }
        if !self.dashes[self.dashes.len().saturating_sub(count)..]
            .iter()
            .copied()
            .eq(lengths.clone())
        {
            self.dashes.extend(lengths);
        }
        style.dashes = (self.dashes.len() - count) as u32..self.dashes.len() as u32;
        style.dash_offset = stroke.dash_offset.rem_euclid(period);
        Ok(())
    }
}
