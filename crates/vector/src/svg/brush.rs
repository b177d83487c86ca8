//! SVG's paint servers as brushes.

use kurbo::{Affine, Rect, Vec2};
use peniko::color::ColorSpaceTag;
use peniko::{Brush, Color, ColorStop, Extend, Gradient, ImageQuality, InterpolationAlphaSpace};

use super::convert::affine;
use super::draw::{Drawer, zoom};
use crate::error::{check_finite, check_limit};
use crate::{Error, Pattern, Scene};

impl Drawer {
    /// The brush for `paint` on a shape under `transform`, and the brush's own transform.
    pub(super) fn brush(
        &mut self,
        paint: &usvg::Paint,
        opacity: f32,
        transform: Affine,
    ) -> Result<(Brush, Option<Affine>), Error> {
        Ok(match paint {
            usvg::Paint::Color(rgb) => (color(*rgb, opacity).into(), None),
            usvg::Paint::LinearGradient(line) => {
                let ends = [line.x1(), line.y1(), line.x2(), line.y2()];
                let shape = Gradient::new_linear((ends[0], ends[1]), (ends[2], ends[3]));
                gradient(shape, &ends, line, opacity, transform)
            }
            usvg::Paint::RadialGradient(circles) => {
                let numbers @ [fx, fy, fr, cx, cy, r] = [
                    circles.fx(),
                    circles.fy(),
                    circles.fr().get(),
                    circles.cx(),
                    circles.cy(),
                    circles.r().get(),
                ];
                let shape = Gradient::new_two_point_radial((fx, fy), fr, (cx, cy), r);
                gradient(shape, &numbers, circles, opacity, transform)
            }
            usvg::Paint::Pattern(pattern) => self.pattern(pattern, opacity, transform)?,
        })
    }

    fn pattern(
        &mut self,
        pattern: &usvg::Pattern,
        opacity: f32,
        transform: Affine,
    ) -> Result<(Brush, Option<Affine>), Error> {
        let rect = pattern.rect();
        let placement =
            affine(pattern.transform()).pre_translate(Vec2::new(rect.x().into(), rect.y().into()));
        if !is_usable(transform * placement) {
            return Ok((Color::TRANSPARENT.into(), None));
        }
        let zoom = zoom(transform * placement);
        let key = (std::ptr::from_ref(pattern).addr(), zoom.to_bits());
        let known = match self.patterns.get(&key) {
            Some(known) => known.clone(),
            None => {
                let mut content = Scene::new();
                self.group(&mut content, pattern.root(), Affine::scale(zoom))?;
                let [width, height] = [rect.width(), rect.height()]
                    .map(|side| (f64::from(side) * zoom).min(Scene::MAX_COORDINATE));
                let new = Pattern::new(content, Rect::new(0.0, 0.0, width, height))?;
                self.patterns.entry(key).or_insert(new).clone()
            }
        };
        Ok((known.with_alpha(opacity).0.into(), Some(placement.pre_scale(zoom.recip()))))
    }

    /// Counts the pixels of an image before they are allocated.
    pub(super) fn add_pixels(&mut self, pixels: usize) -> Result<(), Error> {
        self.pixels = self.pixels.saturating_add(pixels);
        check_limit("pixels in images", self.pixels, Scene::MAX_IMAGE_PIXELS)
    }
}

/// Whether a paint's transform is within what a scene takes. `skewY(90)` is not.
fn is_usable(transform: Affine) -> bool {
    check_finite("", transform.as_coeffs()).is_ok()
}

/// An image that is drawn at its own size stays sharp, where a filter would only blur it.
pub(super) fn sampling(quality: ImageQuality, to_scene: Affine) -> ImageQuality {
    let [a, b, c, d, ..] = to_scene.as_coeffs();
    let unscaled = [a - 1.0, b, c, d - 1.0].iter().all(|error| error.abs() < 1e-6);
    if unscaled { ImageQuality::Low } else { quality }
}

fn color(rgb: usvg::Color, opacity: f32) -> Color {
    Color::from_rgb8(rgb.red, rgb.green, rgb.blue).with_alpha(opacity)
}

/// `numbers` are those of the gradient's shape.
fn gradient(
    mut gradient: Gradient,
    numbers: &[f32],
    base: &usvg::BaseGradient,
    opacity: f32,
    transform: Affine,
) -> (Brush, Option<Affine>) {
    gradient.extend = match base.spread_method() {
        usvg::SpreadMethod::Pad => Extend::Pad,
        usvg::SpreadMethod::Reflect => Extend::Reflect,
        usvg::SpreadMethod::Repeat => Extend::Repeat,
    };
    gradient.interpolation_alpha_space = InterpolationAlphaSpace::Unpremultiplied;
    if base.color_interpolation() == usvg::ColorInterpolation::LinearRGB {
        gradient.interpolation_cs = ColorSpaceTag::LinearSrgb;
    }
    let stop = |stop: &usvg::Stop| {
        ColorStop::from((stop.offset().get(), color(stop.color(), stop.opacity().get() * opacity)))
    };
    gradient.stops.extend(base.stops().iter().map(stop));
    let placement = affine(base.transform());
    if is_usable(transform * placement)
        && check_finite("", numbers.iter().copied().map(f64::from)).is_ok()
    {
        return (gradient.into(), Some(placement));
    }
    // It has degenerated to a line or a point, and SVG paints such a gradient in its last colour.
    (
        gradient.stops.last().map_or(Color::TRANSPARENT, |last| last.color.to_alpha_color()).into(),
        None,
    )
}
