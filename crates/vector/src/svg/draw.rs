//! Walks a usvg tree and records it in a scene.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use kurbo::{Affine, PathEl, Point, Rect, Vec2};
use peniko::{BlendMode, Fill, ImageBrush, ImageData, ImageQuality};
use usvg::tiny_skia_path::{self, PathSegment};
use usvg::{ClipPath, Group, ImageKind, ImageRendering, Node};

use super::convert::{affine, blend_mode, fill_rule, rect, stroke_style};
use super::{Warning, brush, image};
use crate::{Error, Mask, Pattern, Scene, SharedPath};

/// A clip with more points than this is stored once, however often it is used.
const LONG_CLIP: usize = 32;

#[derive(Default)]
pub(super) struct Drawer {
    pub(super) warnings: BTreeSet<Warning>,
    /// By the pattern's address and the bits of its [`zoom`].
    pub(super) patterns: HashMap<(usize, u64), Pattern>,
    /// The long paths that clips have had, by their address.
    clip_paths: HashMap<usize, SharedPath>,
    /// Decoded images, by the address of their bytes, which all uses share, and their reduction.
    images: HashMap<(usize, u32), Option<ImageData>>,
    /// In all images so far.
    pub(super) pixels: usize,
    /// From the space in which a `non-scaling-stroke` has its width to the scene.
    pub(super) page: Affine,
    /// The path being drawn.
    elements: Vec<PathEl>,
}

impl Drawer {
    /// A document's blend modes do not reach what it is drawn on.
    pub(super) fn document(
        &mut self,
        scene: &mut Scene,
        trees: &[usvg::Tree],
        transform: Affine,
    ) -> Result<(), Error> {
        let isolated = trees.iter().any(|tree| holds_blend(tree.root()));
        if isolated {
            scene.push_layer(BlendMode::default(), 1.0)?;
        }
        trees.iter().try_for_each(|tree| self.group(scene, tree.root(), transform))?;
        if isolated { scene.pop() } else { Ok(()) }
    }

    pub(super) fn group(
        &mut self,
        scene: &mut Scene,
        group: &Group,
        transform: Affine,
    ) -> Result<(), Error> {
        let transform = transform * affine(group.transform());
        if !group.should_isolate() {
            return self.children(scene, group, transform);
        }

        // Clips and mask regions go outside the layer, which they then bound.
        let mut pushes = 0;
        let mut compound_clips = Vec::new();
        if let Some(clip) = group.clip_path() {
            pushes += self.push_clips(scene, clip, transform, &mut compound_clips)?;
        }
        let masks = std::iter::successors(group.mask(), |mask| mask.mask());
        for mask in masks.clone() {
            scene.set_antialias(true);
            scene.push_clip(Fill::NonZero, transform, &rect(mask.rect().to_rect()))?;
            pushes += 1;
        }

        let (blend, opacity) = (blend_mode(group.blend_mode()), group.opacity().get());
        let needs_layer = group.mask().is_some()
            || !compound_clips.is_empty()
            || blend != BlendMode::default()
            || (group.filters().is_empty() && holds_blend(group));
        match group.children() {
            // One paint with an opacity needs no layer.
            [Node::Path(path)]
                if !needs_layer
                    && group.filters().is_empty()
                    && (path.fill().is_none() || path.stroke().is_none()) =>
            {
                self.path(scene, path, transform, opacity)?;
            }
            _ => {
                if needs_layer || opacity < 1.0 {
                    scene.push_layer(blend, opacity)?;
                    pushes += 1;
                }
                let filters = self.push_filters(scene, group, transform)?;
                self.children(scene, group, transform)?;
                scene.set_antialias(true);
                (0..filters).try_for_each(|_| scene.pop())?;
            }
        }

        for (shapes, transform) in compound_clips {
            self.mask(scene, Mask::Alpha, shapes, transform)?;
        }
        for mask in masks {
            let kind = match (mask.kind(), mask.color_interpolation()) {
                (usvg::MaskType::Alpha, _) => Mask::Alpha,
                (usvg::MaskType::Luminance, usvg::ColorInterpolation::SRGB) => Mask::Luminance,
                (usvg::MaskType::Luminance, usvg::ColorInterpolation::LinearRGB) => {
                    Mask::LinearLuminance
                }
            };
            self.mask(scene, kind, mask.root(), transform)?;
        }
        (0..pushes).try_for_each(|_| scene.pop())
    }

    pub(super) fn children(
        &mut self,
        scene: &mut Scene,
        group: &Group,
        transform: Affine,
    ) -> Result<(), Error> {
        group.children().iter().try_for_each(|node| match node {
            Node::Group(group) => self.group(scene, group, transform),
            Node::Path(path) => self.path(scene, path, transform, 1.0),
            Node::Image(image) => self.image(scene, image, transform),
            Node::Text(text) => self.group(scene, text.flattened(), transform),
        })
    }

    fn mask(
        &mut self,
        scene: &mut Scene,
        kind: Mask,
        content: &Group,
        transform: Affine,
    ) -> Result<(), Error> {
        scene.push_mask(kind)?;
        self.children(scene, content, transform)?;
        scene.pop()
    }

    /// Pushes a clip and those that clip it, and returns how many pushes that took.
    ///
    /// A clip of several shapes is their union, which no fill rule gives. Only its box is pushed, and it is added to
    /// `compound` for the caller to apply as a mask.
    #[inline(never)]
    fn push_clips<'a>(
        &mut self,
        scene: &mut Scene,
        clip: &'a ClipPath,
        transform: Affine,
        compound: &mut Vec<(&'a Group, Affine)>,
    ) -> Result<usize, Error> {
        let mut pushes = 0;
        for clip in std::iter::successors(Some(clip), |clip| clip.clip_path()) {
            let transform = transform * affine(clip.transform());
            if let Some((path, fill, transform)) = only_shape(clip.root(), transform) {
                scene.set_antialias(path.rendering_mode().use_shape_antialiasing());
                self.push_clip(scene, fill_rule(fill), transform, path.data())?;
            } else {
                let bounds = clip.root().layer_bounding_box().map(|bounds| rect(bounds.to_rect()));
                let bounds = bounds
                    .map(|bounds| transform.transform_rect_bbox(bounds).inflate(1.0, 1.0).expand());
                scene.push_clip(Fill::NonZero, Affine::IDENTITY, &bounds.unwrap_or(Rect::ZERO))?;
                compound.push((clip.root(), transform));
            }
            pushes += 1;
        }
        Ok(pushes)
    }

    fn push_clip(
        &mut self,
        scene: &mut Scene,
        rule: Fill,
        transform: Affine,
        path: &tiny_skia_path::Path,
    ) -> Result<(), Error> {
        if path.points().len() <= LONG_CLIP {
            return scene.push_clip(rule, transform, &self.outline(path));
        }
        let address = std::ptr::from_ref(path).addr();
        if !self.clip_paths.contains_key(&address) {
            let shared = SharedPath::new(&self.outline(path))?;
            self.clip_paths.insert(address, shared);
        }
        scene.push_clip(rule, transform, &self.clip_paths[&address])
    }

    #[inline(never)]
    fn path(
        &mut self,
        scene: &mut Scene,
        path: &usvg::Path,
        transform: Affine,
        opacity: f32,
    ) -> Result<(), Error> {
        if !path.is_visible() {
            return Ok(());
        }
        scene.set_antialias(path.rendering_mode().use_shape_antialiasing());
        let stroke_first = path.paint_order() == usvg::PaintOrder::StrokeAndFill;
        if stroke_first {
            self.stroke(scene, path, transform, opacity)?;
        }
        if let Some(fill) = path.fill() {
            let (brush, placement) =
                self.brush(fill.paint(), fill.opacity().get() * opacity, transform)?;
            scene.fill(
                fill_rule(fill),
                transform,
                &brush,
                placement,
                &self.outline(path.data()),
            )?;
        }
        if !stroke_first {
            self.stroke(scene, path, transform, opacity)?;
        }
        Ok(())
    }

    fn stroke(
        &mut self,
        scene: &mut Scene,
        path: &usvg::Path,
        transform: Affine,
        opacity: f32,
    ) -> Result<(), Error> {
        let Some(stroke) = path.stroke() else { return Ok(()) };
        let (brush, placement) =
            self.brush(stroke.paint(), stroke.opacity().get() * opacity, transform)?;
        // kurbo has no name for this join, so it is outlined here.
        if stroke.linejoin() == usvg::LineJoin::MiterClip
            && let Some(outline) = outline_stroke(path.data(), stroke, transform)
        {
            return scene.fill(
                Fill::NonZero,
                transform,
                &brush,
                placement,
                &self.outline(&outline),
            );
        }
        let mut style = stroke_style(stroke);
        if let Some(limit) = super::marks::non_scaling(stroke) {
            style.miter_limit = limit.into();
            let (page, to_page) = (self.page, self.page.inverse() * transform);
            if !to_page.is_finite() {
                return Ok(());
            }
            let outline = to_page * kurbo::BezPath::from_vec(self.outline(path.data()).to_vec());
            let placement = to_page * placement.unwrap_or_default();
            return scene.stroke(&style, page, &brush, Some(placement), &outline);
        }
        scene.stroke(&style, transform, &brush, placement, &self.outline(path.data()))
    }

    #[inline(never)]
    fn image(
        &mut self,
        scene: &mut Scene,
        image: &usvg::Image,
        transform: Affine,
    ) -> Result<(), Error> {
        if !image.is_visible() {
            return Ok(());
        }
        let area = Rect::new(0.0, 0.0, image.size().width().into(), image.size().height().into());
        scene.set_antialias(true);
        let data = match image.kind() {
            ImageKind::SVG(tree) => {
                scene.push_clip(Fill::NonZero, transform, &area)?;
                self.document(scene, std::slice::from_ref(tree), transform)?;
                return scene.pop();
            }
            ImageKind::PNG(data)
            | ImageKind::JPEG(data)
            | ImageKind::GIF(data)
            | ImageKind::WEBP(data) => data,
        };
        let scales = axis_scales(transform);
        let reduction = image::reduction(image.size(), scales.x.max(scales.y));
        let key = (Arc::as_ptr(data).addr(), reduction);
        let decoded = match self.images.get(&key) {
            Some(decoded) => decoded.clone(),
            None => {
                self.add_pixels((area.area() / f64::from(reduction * reduction)) as usize)?;
                let decoded = match image::decode(data, reduction) {
                    Err(Error::Svg { reason }) => {
                        self.warnings.insert(super::pictures::damaged(data, reason));
                        None
                    }
                    decoded => Some(decoded?),
                };
                self.images.insert(key, decoded.clone());
                decoded
            }
        };
        let Some(decoded) = decoded else { return Ok(()) };
        let quality = match image.rendering_mode() {
            ImageRendering::OptimizeQuality | ImageRendering::HighQuality => ImageQuality::High,
            ImageRendering::Smooth => ImageQuality::Medium,
            ImageRendering::OptimizeSpeed
            | ImageRendering::CrispEdges
            | ImageRendering::Pixelated => ImageQuality::Low,
        };
        let placement = Affine::scale_non_uniform(
            area.x1 / f64::from(decoded.width),
            area.y1 / f64::from(decoded.height),
        );
        let brush =
            ImageBrush::new(decoded).with_quality(brush::sampling(quality, transform * placement));
        scene.fill(Fill::NonZero, transform, &brush, Some(placement), &area)
    }

    fn outline(&mut self, path: &tiny_skia_path::Path) -> &[PathEl] {
        let point = |point: tiny_skia_path::Point| Point::new(point.x.into(), point.y.into());
        self.elements.clear();
        self.elements.extend(path.segments().map(|segment| match segment {
            PathSegment::MoveTo(to) => PathEl::MoveTo(point(to)),
            PathSegment::LineTo(to) => PathEl::LineTo(point(to)),
            PathSegment::QuadTo(a, to) => PathEl::QuadTo(point(a), point(to)),
            PathSegment::CubicTo(a, b, to) => PathEl::CurveTo(point(a), point(b), point(to)),
            PathSegment::Close => PathEl::ClosePath,
        }));
        &self.elements
    }
}

/// Whether a document may draw outside `area`.
pub(super) fn overflows(tree: &usvg::Tree, area: Rect) -> bool {
    // usvg's boxes are `f32`, so one that fills the document may pass it by their rounding.
    let slack = 4.0 * f64::from(f32::EPSILON) * area.size().max_side();
    let bounds = tree.root().layer_bounding_box();
    bounds.is_some_and(|bounds| !area.inflate(slack, slack).contains_rect(rect(bounds.to_rect())))
        || tree.filters().iter().any(|filter| super::marks::is_function(filter))
}

/// The shape of a clip that has exactly one, with no clip of its own.
fn only_shape(
    mut group: &Group,
    mut transform: Affine,
) -> Option<(&usvg::Path, &usvg::Fill, Affine)> {
    loop {
        group = match group.children() {
            [Node::Path(path)] if path.is_visible() => {
                return Some((path, path.fill()?, transform));
            }
            [Node::Group(inner)] if inner.clip_path().is_none() => inner,
            [Node::Text(text)] => text.flattened(),
            _ => return None,
        };
        transform *= affine(group.transform());
    }
}

/// Whether something in a group would blend with what lies under the group, unless the group is given a layer.
fn holds_blend(group: &Group) -> bool {
    group.children().iter().any(|node| {
        let inner = match node {
            Node::Group(inner) => inner,
            Node::Text(text) => text.flattened(),
            Node::Path(_) | Node::Image(_) => return false,
        };
        inner.blend_mode() != usvg::BlendMode::Normal
            || (!inner.should_isolate() && holds_blend(inner))
    })
}

fn outline_stroke(
    path: &tiny_skia_path::Path,
    stroke: &usvg::Stroke,
    transform: Affine,
) -> Option<tiny_skia_path::Path> {
    let scales = axis_scales(transform);
    let (style, scale) = (stroke.to_tiny_skia(), scales.x.max(scales.y) as f32);
    match &style.dash {
        Some(dash) => path.dash(dash, scale)?.stroke(&style, scale),
        None => path.stroke(&style, scale),
    }
}

/// The power of two by which the content of a pattern or of a filter's image is recorded, so that its units are about
/// those of the scene. Large images and curves are stored only as finely as their size in the scene calls for.
pub(super) fn zoom(transform: Affine) -> f64 {
    let scales = axis_scales(transform);
    scales.x.max(scales.y).log2().ceil().clamp(-20.0, 20.0).exp2()
}

/// How long a unit along x and a unit along y become.
pub(super) fn axis_scales(transform: Affine) -> Vec2 {
    let [a, b, c, d, ..] = transform.as_coeffs();
    Vec2::new(a.hypot(b), c.hypot(d))
}
