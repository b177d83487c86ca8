//! A parsed scene in no renderer's own form, so that each is timed from the same start.

use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use twinpass_vector::kurbo::{Affine, BezPath, Cap, Join, Point, Rect, RoundedRect, Size, Stroke};
use twinpass_vector::peniko::{BlendMode, Color, Fill, FontData, ImageBrush};
use twinpass_vector::svg::usvg::{self, tiny_skia_path::PathSegment};
use twinpass_vector::svg::{Document, Options};
use twinpass_vector::{BoxShadow, Error, Glyph, GlyphRun, Scene};

/// A path that is both filled and stroked is held once.
pub(super) enum Step {
    Fill(Fill, Color, Arc<BezPath>),
    Stroke(Stroke, Color, Arc<BezPath>),
    /// A font, its size, a colour and one line of glyphs.
    Glyphs(FontData, f32, Color, Vec<Glyph>),
    /// A box with one radius, blurred with this standard deviation.
    Shadow(RoundedRect, f64, Color),
    /// One of the drawing's images, a pixel to a unit.
    Image(usize),
    PushClip(Fill, BezPath),
    PushOpacity(f32),
    PopClip,
    PopOpacity,
}

pub(super) struct Drawing {
    pub(super) size: Size,
    pub(super) steps: Vec<(Affine, Step)>,
    pub(super) images: Vec<ImageBrush>,
    /// The steps in runs that close all that they open.
    parts: Vec<Range<usize>>,
    /// It has enough path elements to be recorded in parallel.
    large: bool,
    /// Our renderer has supersampling off.
    pub(super) area_only: bool,
}

impl Drawing {
    pub(super) fn new(size: Size, steps: Vec<(Affine, Step)>) -> Self {
        let (mut parts, mut start, mut depth, mut elements) = (Vec::new(), 0, 0, 0);
        for (index, (_, step)) in steps.iter().enumerate() {
            match step {
                Step::Fill(_, _, path) | Step::Stroke(_, _, path) => {
                    elements += path.elements().len()
                }
                Step::Glyphs(..) | Step::Shadow(..) | Step::Image(_) => {}
                Step::PushClip(..) | Step::PushOpacity(_) => depth += 1,
                Step::PopClip | Step::PopOpacity => depth -= 1,
            }
            if depth == 0 {
                parts.push(std::mem::replace(&mut start, index + 1)..index + 1);
            }
        }
        Self { size, steps, parts, large: elements >= 10_000, area_only: false, images: Vec::new() }
    }

    /// Reads an SVG of solid colours, simple clips and group opacity, which every peer can draw.
    pub(super) fn from_svg(data: &[u8]) -> anyhow::Result<Self> {
        let mut whole = Options::default();
        whole.parallel = false;
        let document = Document::parse(data, &whole)?;
        let mut drawing = Self::new(document.size(), Vec::new());
        drawing.add_group(document.tree().root(), Affine::IDENTITY)?;
        Ok(Self::new(drawing.size, drawing.steps))
    }

    /// The transform that fits the drawing into a picture.
    pub(super) fn fit(&self, [width, height]: [u32; 2]) -> Affine {
        Affine::scale(
            (f64::from(width) / self.size.width).min(f64::from(height) / self.size.height),
        )
    }

    pub(super) fn area_of(&self, image: usize) -> Rect {
        let image = &self.images[image].image;
        Rect::new(0.0, 0.0, image.width.into(), image.height.into())
    }

    /// Records the drawing on all threads, if it is large.
    pub(super) fn record(&self, scene: &mut Scene, fit: Affine) -> Result<(), Error> {
        if !self.large || rayon::current_num_threads() == 1 {
            return self.record_serially(scene, fit);
        }
        scene.clear();
        scene.set_supersampling(!self.area_only);
        scene.par_extend(&self.parts, |scene, part| self.record_steps(scene, fit, part.clone()))
    }

    pub(super) fn record_serially(&self, scene: &mut Scene, fit: Affine) -> Result<(), Error> {
        scene.clear();
        scene.set_supersampling(!self.area_only);
        self.record_steps(scene, fit, 0..self.steps.len())
    }

    fn record_steps(
        &self,
        scene: &mut Scene,
        fit: Affine,
        steps: Range<usize>,
    ) -> Result<(), Error> {
        self.steps[steps].iter().try_for_each(|(transform, step)| match step {
            Step::Fill(rule, color, path) => {
                scene.fill(*rule, fit * *transform, color, None, &**path)
            }
            Step::Stroke(style, color, path) => {
                scene.stroke(style, fit * *transform, color, None, &**path)
            }
            Step::Glyphs(font, size, color, glyphs) => {
                let mut run = GlyphRun::new(font, *size, color);
                run.transform = fit * *transform;
                scene.draw_glyphs(&run, glyphs.iter().copied())
            }
            Step::Shadow(shape, std_dev, color) => {
                scene.draw_shadow(fit * *transform, &BoxShadow::new(*shape, *std_dev, *color))
            }
            Step::Image(index) => scene.fill(
                Fill::NonZero,
                fit * *transform,
                &self.images[*index],
                None,
                &self.area_of(*index),
            ),
            Step::PushClip(rule, path) => scene.push_clip(*rule, fit * *transform, path),
            Step::PushOpacity(opacity) => scene.push_layer(BlendMode::default(), *opacity),
            Step::PopClip | Step::PopOpacity => scene.pop(),
        })
    }

    fn add_group(&mut self, group: &usvg::Group, transform: Affine) -> anyhow::Result<()> {
        let transform = transform * affine(group.transform());
        let plain = group.mask().is_none() && group.filters().is_empty();
        ensure!(
            plain && group.blend_mode() == usvg::BlendMode::Normal,
            "masks, filters and blends are not benchmarked"
        );
        if let Some(clip) = group.clip_path() {
            let ([usvg::Node::Path(path)], None) = (clip.root().children(), clip.clip_path())
            else {
                bail!("compound clips are not benchmarked");
            };
            let step = Step::PushClip(
                rule(path.fill().context("a clip has no fill rule")?),
                outline(path),
            );
            self.steps.push((transform * affine(clip.transform()), step));
        }
        let opacity = Some(group.opacity().get()).filter(|&opacity| opacity < 1.0);
        self.steps.extend(opacity.map(|opacity| (transform, Step::PushOpacity(opacity))));
        for node in group.children() {
            match node {
                usvg::Node::Group(group) => self.add_group(group, transform)?,
                usvg::Node::Path(path) => self.add_path(path, transform)?,
                usvg::Node::Image(_) | usvg::Node::Text(_) => {
                    bail!("images and text are not benchmarked")
                }
            }
        }
        self.steps.extend(opacity.map(|_| (transform, Step::PopOpacity)));
        self.steps.extend(group.clip_path().map(|_| (transform, Step::PopClip)));
        Ok(())
    }

    fn add_path(&mut self, path: &usvg::Path, transform: Affine) -> anyhow::Result<()> {
        let shape = Arc::new(outline(path));
        if let Some(fill) = path.fill() {
            self.steps.push((
                transform,
                Step::Fill(rule(fill), color(fill.paint(), fill.opacity())?, shape.clone()),
            ));
        }
        let Some(stroke) = path.stroke() else { return Ok(()) };
        let style = Stroke::new(stroke.width().get().into())
            .with_miter_limit(stroke.miterlimit().get().into())
            .with_dashes(
                stroke.dashoffset().into(),
                stroke.dasharray().unwrap_or(&[]).iter().map(|&dash| f64::from(dash)),
            )
            .with_join(match stroke.linejoin() {
                usvg::LineJoin::Miter | usvg::LineJoin::MiterClip => Join::Miter,
                usvg::LineJoin::Round => Join::Round,
                usvg::LineJoin::Bevel => Join::Bevel,
            })
            .with_caps(match stroke.linecap() {
                usvg::LineCap::Butt => Cap::Butt,
                usvg::LineCap::Round => Cap::Round,
                usvg::LineCap::Square => Cap::Square,
            });
        self.steps.push((
            transform,
            Step::Stroke(style, color(stroke.paint(), stroke.opacity())?, shape.clone()),
        ));
        Ok(())
    }
}

fn affine(transform: usvg::Transform) -> Affine {
    Affine::new(
        [transform.sx, transform.ky, transform.kx, transform.sy, transform.tx, transform.ty]
            .map(f64::from),
    )
}

fn rule(fill: &usvg::Fill) -> Fill {
    if fill.rule() == usvg::FillRule::EvenOdd { Fill::EvenOdd } else { Fill::NonZero }
}

fn color(paint: &usvg::Paint, opacity: usvg::Opacity) -> anyhow::Result<Color> {
    let usvg::Paint::Color(rgb) = paint else {
        bail!("gradients and patterns are not benchmarked")
    };
    Ok(Color::from_rgb8(rgb.red, rgb.green, rgb.blue).with_alpha(opacity.get()))
}

fn outline(path: &usvg::Path) -> BezPath {
    let point = |point: usvg::tiny_skia_path::Point| Point::new(point.x.into(), point.y.into());
    let mut outline = BezPath::new();
    path.data().segments().for_each(|segment| match segment {
        PathSegment::MoveTo(to) => outline.move_to(point(to)),
        PathSegment::LineTo(to) => outline.line_to(point(to)),
        PathSegment::QuadTo(a, to) => outline.quad_to(point(a), point(to)),
        PathSegment::CubicTo(a, b, to) => outline.curve_to(point(a), point(b), point(to)),
        PathSegment::Close => outline.close_path(),
    });
    outline
}
