//! SVG's paint servers as brushes.

use kurbo::{Affine, Vec2};
use peniko::color::ColorSpaceTag;
use peniko::{
    Brush, Color, ColorStop, Extend, Gradient, ImageAlphaType, ImageBrush, ImageData, ImageFormat,
    ImageQuality, InterpolationAlphaSpace,
};

use super::draw::{Drawer, affine, axis_scales};
use crate::error::check_limit;
use crate::{Alpha, Error, Options, PlaneMut, Scene};

/// A pattern's tile is drawn with at most this many pixels, and enlarged if it needs more.
const MAX_TILE_PIXELS: f64 = 4096.0 * 4096.0;
const MAX_TILE_SIDE: f64 = 16_384.0;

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
            usvg::Paint::LinearGradient(line) => gradient(
                Gradient::new_linear((line.x1(), line.y1()), (line.x2(), line.y2())),
                line,
                opacity,
            ),
            usvg::Paint::RadialGradient(circles) => {
                let (focus, center) = ((circles.fx(), circles.fy()), (circles.cx(), circles.cy()));
                gradient(
                    Gradient::new_two_point_radial(
                        focus,
                        circles.fr().get(),
                        center,
                        circles.r().get(),
                    ),
                    circles,
                    opacity,
                )
            }
            usvg::Paint::Pattern(pattern) => self.pattern(pattern, opacity, transform)?,
        })
    }

    /// Draws one tile at the size that it has in the picture, and repeats that.
    fn pattern(
        &mut self,
        pattern: &usvg::Pattern,
        opacity: f32,
        transform: Affine,
    ) -> Result<(Brush, Option<Affine>), Error> {
        let rect = pattern.rect();
        let extent = Vec2::new(rect.width().into(), rect.height().into());
        let scale = axis_scales(transform * affine(pattern.transform()));
        let wanted =
            [extent.x * scale.x, extent.y * scale.y].map(|side| side.clamp(1.0, MAX_TILE_SIDE));
        let shrink = (MAX_TILE_PIXELS / (wanted[0] * wanted[1])).sqrt().min(1.0);
        let [width, height] = wanted.map(|side| ((side * shrink).round() as u32).max(1));
        let to_tile =
            Affine::scale_non_uniform(f64::from(width) / extent.x, f64::from(height) / extent.y);

        let key = (std::ptr::from_ref(pattern).addr(), width, height);
        let tile = match self.tiles.get(&key) {
            Some(tile) => tile.clone(),
            None => {
                let pixels = width as usize * height as usize;
                self.add_pixels(pixels)?;
                let mut scene = Scene::new();
                scene.set_supersampling(true);
                self.group(&mut scene, pattern.root(), to_tile)?;
                let data = render_tile(&scene, width, height)?.into();
                let alpha_type = ImageAlphaType::AlphaPremultiplied;
                let tile =
                    ImageData { data, format: ImageFormat::Rgba8, alpha_type, width, height };
                self.tiles.insert(key, tile.clone());
                tile
            }
        };
        let placement =
            affine(pattern.transform()).pre_translate(Vec2::new(rect.x().into(), rect.y().into()));
        let placement = placement * to_tile.inverse();
        let quality = sampling(ImageQuality::High, transform * placement);
        let brush = ImageBrush::new(tile)
            .with_extend(Extend::Repeat)
            .with_quality(quality)
            .with_alpha(opacity);
        Ok((brush.into(), Some(placement)))
    }

    /// Counts the pixels of an image or a tile before they are allocated.
    pub(super) fn add_pixels(&mut self, pixels: usize) -> Result<(), Error> {
        self.pixels = self.pixels.saturating_add(pixels);
        check_limit("pixels in images and patterns", self.pixels, Scene::MAX_IMAGE_PIXELS)
    }
}

fn render_tile(scene: &Scene, width: u32, height: u32) -> Result<Vec<u8>, Error> {
    let mut bytes = vec![0; 4 * width as usize * height as usize];
    let options = Options { alpha: Alpha::Premultiplied, ..Options::default() };
    crate::render(scene, PlaneMut::new(bytes.as_chunks_mut().0, width, height)?, &options)?;
    Ok(bytes)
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

fn gradient(
    mut gradient: Gradient,
    base: &usvg::BaseGradient,
    opacity: f32,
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
    (gradient.into(), Some(affine(base.transform())))
}
