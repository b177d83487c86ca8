//! Scenes within a scene: filtered layers, backdrops and patterns. Each is a paint to the scene around it.

use std::convert::Infallible;
use std::sync::Arc;

use kurbo::{Affine, Rect, Shape};
use peniko::{BrushRef, Fill, ImageAlphaType, ImageBrush};

use super::Scene;
use super::brush::ShaderKind;
use crate::Error;
use crate::error::{check_finite, check_limit};
use crate::filter::Filter;
use crate::graph::{self, Raster};
use crate::resources::registry;

/// A filter's result is painted through a rectangle that is larger by this many units, or by this share of its longer
/// side. A view rounds the result out to whole pixels, which the rectangle's edge must not cut.
const MARGIN: f64 = 2.0;
const MARGIN_SHARE: f64 = 1.0 / 8.0;
/// A result without end, such as a flood's, is painted this far from the origin, in scene units.
const FAR: f64 = 1e12;

/// A filter and what it applies to. The paint's space is the filter's user space.
#[derive(Debug)]
pub(crate) struct Effect {
    /// An image is named by its index in `images`, plus one.
    pub(crate) filter: filtra_types::Filter<usize>,
    pub(crate) content: Scene,
    /// From the content's space.
    pub(crate) to_user: Affine,
    pub(crate) images: Vec<Scene>,
    /// In user space: the content's box, and then each image's.
    pub(crate) boxes: Vec<Rect>,
    /// The content is mirrored at the edges of its box.
    pub(crate) is_backdrop: bool,
    /// What lies under the scene lies under the content too.
    pub(crate) on_background: bool,
    /// One more than that of anything within it.
    pub(crate) nesting: u32,
}

/// What a pattern repeats. The paint's space is the content's.
#[derive(Debug)]
pub(crate) struct Tile {
    pub(crate) content: Scene,
    pub(crate) rect: Rect,
    pub(crate) nesting: u32,
}

/// What [`Scene::push_filter`] set aside.
#[derive(Clone, Debug)]
pub(super) struct Outer {
    pub(super) scene: Scene,
    filter: Filter,
    transform: Affine,
    /// How many filters are open, and how many pushes of any kind, with this one.
    depth: usize,
    pushes: usize,
}

/// A drawing that repeats, as a brush. Clones are cheap.
///
/// Each view draws the tile at its own resolution, so a pattern stays sharp at any zoom. Of a large tile only the part
/// that shows is drawn.
///
/// ```
/// use twinpass_vector::kurbo::{Affine, Circle, Rect};
/// use twinpass_vector::peniko::{Color, Fill};
/// use twinpass_vector::{Pattern, Scene};
///
/// let (mut dot, mut scene) = (Scene::new(), Scene::new());
/// dot.fill(Fill::NonZero, Affine::IDENTITY, Color::BLACK, None, &Circle::new((4.0, 4.0), 2.0))?;
/// let dots = Pattern::new(dot, Rect::new(0.0, 0.0, 8.0, 8.0))?;
/// scene.fill(Fill::NonZero, Affine::IDENTITY, &dots, None, &Circle::new((32.0, 32.0), 30.0))?;
/// # Ok::<(), twinpass_vector::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Pattern(pub(crate) ImageBrush);

impl Pattern {
    /// Repeats the part of `content` that lies in `tile`. A tile with no area paints nothing.
    pub fn new(content: Scene, tile: Rect) -> Result<Self, Error> {
        content.check_closed()?;
        check_finite("a coordinate of a pattern's tile", [tile.x0, tile.y0, tile.x1, tile.y1])?;
        let nesting = nesting_around([&content])?;
        let tile = Arc::new(Tile { content, rect: tile.abs(), nesting });
        Ok(Self(registry::stand_in(tile, [1, 1], ImageAlphaType::AlphaPremultiplied).into()))
    }

    /// The same pattern with this opacity.
    #[must_use]
    pub fn with_alpha(self, alpha: f32) -> Self {
        Self(self.0.with_alpha(alpha))
    }
}

impl<'a> From<&'a Pattern> for BrushRef<'a> {
    fn from(pattern: &'a Pattern) -> Self {
        (&pattern.0).into()
    }
}

fn nesting_around<'a>(scenes: impl IntoIterator<Item = &'a Scene>) -> Result<u32, Error> {
    let nesting = scenes.into_iter().map(|scene| scene.paints.nesting).max().unwrap_or(0) + 1;
    check_limit(NESTED, nesting as usize, Scene::MAX_NESTING).map(|()| nesting)
}

const NESTED: &str = "nested filters and patterns";

impl Scene {
    /// The most filters and patterns within one another. A backdrop lies within each later one that overlaps it.
    pub const MAX_NESTING: usize = 1024;

    /// Starts a transparent layer. The matching [`pop`](Self::pop) filters it, and paints the result over what lies
    /// under it.
    ///
    /// `transform` places the filter's user space, in which its regions, offsets and radii are given. What is drawn in
    /// the layer has its own transforms, as usual. Clips that were pushed before the layer cut the result, and not the
    /// filter's input.
    ///
    /// ```
    /// use twinpass_vector::filter::{self, FilterFunction};
    /// use twinpass_vector::kurbo::{Affine, Circle};
    /// use twinpass_vector::peniko::{Color, Fill};
    ///
    /// let mut scene = twinpass_vector::Scene::new();
    /// scene.push_filter(&filter::css(&[FilterFunction::Blur(3.0)]), Affine::IDENTITY)?;
    /// scene.fill(Fill::NonZero, Affine::IDENTITY, Color::BLACK, None, &Circle::new((32.0, 32.0), 20.0))?;
    /// scene.pop()?;
    /// # Ok::<(), twinpass_vector::Error>(())
    /// ```
    pub fn push_filter(&mut self, filter: &Filter, transform: Affine) -> Result<(), Error> {
        self.check_item(transform)?;
        check_filter(filter)?;
        let depth = self.outer.as_ref().map_or(0, |outer| outer.depth) + 1;
        check_limit(NESTED, depth, Self::MAX_NESTING)?;
        let pushes = self.open_pushes() + 1;
        let inner = Self { settings: self.settings, ..Self::default() };
        let scene = std::mem::replace(self, inner);
        self.outer =
            Some(Box::new(Outer { scene, filter: filter.clone(), transform, depth, pushes }));
        Ok(())
    }

    /// Filters what has been drawn so far under `shape`, and paints the result through it: CSS's `backdrop-filter`.
    ///
    /// The filter sees the innermost open layer, mask or filter, or else the whole scene on its background. As in
    /// browsers, that is mirrored at the edges of the shape's box. `transform` places the shape and the filter's user
    /// space.
    pub fn draw_backdrop(
        &mut self,
        filter: &Filter,
        transform: Affine,
        shape: &impl Shape,
        opacity: f32,
    ) -> Result<(), Error> {
        self.check_item(transform)?;
        check_filter(filter)?;
        check_finite("a backdrop's opacity", [opacity.into()])?;
        let area = shape.bounding_box().abs();
        check_finite("a path coordinate", [area.x0, area.y0, area.x1, area.y1])?;
        let content = self.innermost_layer(transform.transform_rect_bbox(area))?;
        let mut effect = Effect::new(filter.clone(), content, transform, area)?;
        (effect.is_backdrop, effect.on_background) = (true, self.open_layers == 0);
        let kind =
            ShaderKind::Filtered { effect: Arc::new(effect), opacity: opacity.clamp(0.0, 1.0) };
        match self.paints.add_shader(transform, kind, false) {
            Some(paint) => self.fill_with(Fill::NonZero, transform, paint, shape),
            None => Ok(()),
        }
    }

    pub(super) fn open_pushes(&self) -> usize {
        self.open.len() + self.outer.as_ref().map_or(0, |outer| outer.pushes)
    }

    /// Goes back to the scene around a filtered layer, and paints the layer into it.
    #[cold]
    pub(super) fn pop_filter(
        &mut self,
        Outer { scene, filter, transform, .. }: Outer,
    ) -> Result<(), Error> {
        let content = std::mem::replace(self, scene);
        self.settings = content.settings;
        let Some(raster) = Raster::new(transform) else { return Ok(()) };
        let area = content.bounds(transform.inverse());
        let effect = Effect::new(filter, content, transform, area)?;
        let Some(result) = graph::lower(&effect.filter, &effect.boxes, false, raster).pop() else {
            return Ok(());
        };
        let area =
            (transform * raster.to_affine().inverse()).transform_rect_bbox(result.extent.to_rect());
        let margin = MARGIN.max(MARGIN_SHARE * area.size().max_side());
        let area = area.inflate(margin, margin).intersect(Rect::new(-FAR, -FAR, FAR, FAR));
        let kind = ShaderKind::Filtered { effect: Arc::new(effect), opacity: 1.0 };
        match self.paints.add_shader(transform, kind, false) {
            Some(paint) => self.fill_with(Fill::NonZero, Affine::IDENTITY, paint, &area),
            None => Ok(()),
        }
    }
}

fn check_filter(filter: &Filter) -> Result<(), Error> {
    graph::check(filter)?;
    filter.as_ref().try_map_images(Scene::check_closed).map(drop)
}

impl Effect {
    /// `area` is the content's box in user space.
    fn new(filter: Filter, content: Scene, transform: Affine, area: Rect) -> Result<Self, Error> {
        let (mut images, mut boxes) = (Vec::new(), vec![area]);
        let Ok(filter) = filter.try_map_images(|image| {
            boxes.push(image.bounds(Affine::IDENTITY));
            images.push(image);
            Ok::<_, Infallible>(images.len())
        });
        let (nesting, to_user) =
            (nesting_around(images.iter().chain([&content]))?, transform.inverse());
        Ok(Self {
            filter,
            content,
            to_user,
            images,
            boxes,
            is_backdrop: false,
            on_background: false,
            nesting,
        })
    }
}
