//! The scene builder: checks what it is given and records it as a display list.

pub(crate) mod brush;
mod join;
pub(crate) mod list;
mod path;

use kurbo::{Affine, Shape, Stroke};
use peniko::{BlendMode, BrushRef, Compose, Fill};

use self::brush::Paints;
use self::list::{Item, Layer, LayerSource, Path, Sampling, StrokeStyle};
use crate::Error;
use crate::cpu::{Rows, Scratch};
use crate::error::{check_finite, check_length, check_limit};
use crate::outline::{Draw, Edges};
use crate::spare::Spare;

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
    pub(crate) items: Vec<Item>,
    pub(crate) paths: Vec<Path>,
    pub(crate) points: Vec<[f32; 2]>,
    /// One [`list::tag`] for each point.
    pub(crate) tags: Vec<u8>,
    /// From a path's points to the scene's space.
    pub(crate) transforms: Vec<Affine>,
    pub(crate) strokes: Vec<StrokeStyle>,
    pub(crate) dashes: Vec<f32>,
    pub(crate) paints: Paints,
    /// The most layers that are ever open at once.
    pub(crate) layer_depth: usize,
    /// The most clips that are ever open at once.
    pub(crate) clip_depth: usize,
    pub(crate) spare_edges: Spare<Edges>,
    pub(crate) spare_draws: Spare<Draw>,
    pub(crate) spare_rows: Spare<Rows>,
    pub(crate) spare_scratch: Spare<Box<Scratch>>,
    spare_scenes: Spare<Scene>,
    /// The pop of each push that is still open, outermost first.
    open: Vec<Item>,
    open_layers: usize,
    aliased: bool,
    supersampled: bool,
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
    pub const MAX_COORDINATE: f64 = 1e15;
    /// The most path points, control points included.
    pub const MAX_POINTS: usize = 1 << 26;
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
        self.items.clear();
        self.paths.clear();
        self.points.clear();
        self.tags.clear();
        self.transforms.clear();
        self.strokes.clear();
        self.dashes.clear();
        self.paints.clear();
        self.open.clear();
        (self.layer_depth, self.clip_depth, self.open_layers) = (0, 0, 0);
        (self.aliased, self.supersampled) = (false, false);
    }

    /// Turns antialiasing on (the default) or off for the fills, strokes and clips that follow.
    pub fn set_antialias(&mut self, antialias: bool) {
        self.aliased = !antialias;
    }

    /// Turns supersampling on or off (the default) for the antialiased fills, strokes and clips that follow.
    ///
    /// Without it, the areas under a path's edges add up within a pixel. Crossing hairlines then come out too dark, and
    /// subpaths that share an edge can leave a crack. With it, a path that may overlap itself is covered in 4x4
    /// subpixels, which takes the CPU two to three times as long. Other paths are drawn as before.
    pub fn set_supersampling(&mut self, supersampling: bool) {
        self.supersampled = supersampling;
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
        shape: &impl Shape,
    ) -> Result<(), Error> {
        self.check_item(transform)?;
        let paint =
            self.paints.add(brush.into(), || transform * brush_transform.unwrap_or_default())?;
        let Some(paint) = paint else { return path::check_shape(shape) };
        if let Some(path) = self.add_path(shape, transform, false, false)? {
            self.items.push(Item::Fill { path, rule, paint, sampling: self.sampling() });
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
        shape: &impl Shape,
    ) -> Result<(), Error> {
        self.check_item(transform)?;
        let paint =
            self.paints.add(brush.into(), || transform * brush_transform.unwrap_or_default())?;
        let style = self.add_stroke_style(stroke, transform)?;
        let (Some(paint), Some(style)) = (paint, style) else { return path::check_shape(shape) };
        if let Some(path) = self.add_path(shape, transform, true, false)? {
            self.items.push(Item::Stroke { path, style, paint, sampling: self.sampling() });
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
        shape: &impl Shape,
    ) -> Result<(), Error> {
        self.check_item(transform)?;
        if let Some(path) = self.add_path(shape, transform, false, true)? {
            self.items.push(Item::PushClip { path, rule, sampling: self.sampling() });
            self.open.push(Item::PopClip);
            self.clip_depth = self.clip_depth.max(self.open.len() - self.open_layers);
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

    /// Closes the innermost clip, layer or mask.
    pub fn pop(&mut self) -> Result<(), Error> {
        let pop = self.open.pop().ok_or(Error::UnmatchedPop { position: self.items.len() })?;
        self.open_layers -= usize::from(matches!(pop, Item::PopLayer(_)));
        self.items.push(pop);
        Ok(())
    }

    /// Refuses a scene that cannot be drawn because pushes are still open.
    pub(crate) fn check_closed(&self) -> Result<(), Error> {
        if self.open.is_empty() {
            Ok(())
        } else {
            Err(Error::UnmatchedPush { open: self.open.len() })
        }
    }

    #[inline]
    fn sampling(&self) -> Sampling {
        match (self.aliased, self.supersampled) {
            (true, _) => Sampling::Aliased,
            (false, true) => Sampling::Subpixels,
            (false, false) => Sampling::Area,
        }
    }

    #[inline]
    fn check_item(&self, transform: Affine) -> Result<(), Error> {
        // Room is kept for the pops that are owed, this item's included.
        check_limit(
            "fills, strokes, clips and layers",
            self.items.len() + self.open.len() + 2,
            Self::MAX_ITEMS,
        )?;
        if self.is_last_transform(transform) {
            return Ok(());
        }
        check_finite("a transform's coefficient", transform.as_coeffs())
    }

    fn open_layer(&mut self, layer: Layer) -> Result<(), Error> {
        self.check_item(Affine::IDENTITY)?;
        check_limit("nested layers", self.open_layers + 1, Self::MAX_LAYER_DEPTH)?;
        self.open_layers += 1;
        self.layer_depth = self.layer_depth.max(self.open_layers);
        self.items.push(Item::PushLayer);
        self.open.push(Item::PopLayer(layer));
        Ok(())
    }

    /// The index of a stroke's style. `None` if the stroke has no area.
    fn add_stroke_style(
        &mut self,
        stroke: &Stroke,
        transform: Affine,
    ) -> Result<Option<u32>, Error> {
        check_length("the stroke width", stroke.width)?;
        check_length("the miter limit", stroke.miter_limit.clamp(f64::MIN, Self::MAX_COORDINATE))?;
        let mut style = StrokeStyle {
            half_width: (stroke.width / 2.0) as f32,
            // A miter is never shorter than the width, and one a million times as long is beyond what `f32` resolves.
            miter_limit: stroke.miter_limit.clamp(1.0, 1e6) as f32,
            join: stroke.join,
            start_cap: stroke.start_cap,
            end_cap: stroke.end_cap,
            dashes: 0..0,
            dash_period: 0.0,
            dash_offset: 0.0,
        };
        if !stroke.dash_pattern.is_empty() {
            self.add_dashes(stroke, &mut style)?;
        }
        if style.half_width == 0.0 || transform.determinant() == 0.0 {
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
        check_limit("dash lengths", self.dashes.len() + count, Self::MAX_POINTS)?;
        let lengths = pattern.iter().cycle().take(count);
        let period: f64 = lengths.clone().sum();
        if !(period as f32).is_normal() {
            return Ok(());
        }
        let lengths = lengths.map(|&length| length as f32);
        if !self.dashes[self.dashes.len().saturating_sub(count)..]
            .iter()
            .copied()
            .eq(lengths.clone())
        {
            self.dashes.extend(lengths);
        }
        style.dashes = (self.dashes.len() - count) as u32..self.dashes.len() as u32;
        style.dash_period = period as f32;
        style.dash_offset = stroke.dash_offset.rem_euclid(period) as f32 % style.dash_period;
        Ok(())
    }
}
