//! Turns peniko brushes into paints.

use std::f32::consts::TAU;
use std::ops::Range;
use std::sync::Arc;

use kurbo::{Affine, Vec2};
use peniko::color::{AlphaColor, ColorSpaceTag, Srgb};
use peniko::{
    Brush, BrushRef, Extend, Gradient, GradientKind, ImageBrushRef, ImageData, ImageQuality,
    InterpolationAlphaSpace,
};

use super::Scene;
use super::list::Paint;
use super::nested::{Effect, Tile};
use super::shadow::Shadow;
use crate::Error;
use crate::error::{check_finite, check_length, check_limit};
use crate::id_map::IdMap;
use crate::resources::registry::{self, Key};
use crate::resources::{Bitmap, Texture};

/// Stops put between two that interpolate in a colour space other than sRGB.
const CONVERSION_STEPS: usize = 32;

/// The gradients and images of a scene.
#[derive(Clone, Debug, Default)]
pub(crate) struct Paints {
    pub(crate) shaders: Vec<Shader>,
    pub(crate) stops: Vec<Stop>,
    pub(crate) images: Vec<(Key, Picture)>,
    /// The most that any shader has.
    pub(crate) nesting: u32,
    /// Each image's place in `images`.
    known_images: IdMap<Key, u32>,
    /// In all of `images`.
    image_pixels: usize,
    /// The images from before the scene was cleared. The next frame is likely to use them, and so their mipmaps.
    retired_images: Vec<(Key, Picture)>,
}

/// What an image brush stands for.
#[derive(Clone, Debug)]
pub(crate) enum Picture {
    Bitmap(Arc<Bitmap>),
    Pattern(Arc<Tile>),
    #[cfg_attr(not(feature = "gpu"), allow(dead_code))]
    Texture(Arc<Texture>),
}

/// A paint that varies with position.
#[derive(Clone, Debug)]
pub(crate) struct Shader {
    /// From the scene's space to the one that `kind` describes.
    pub(crate) to_paint: Affine,
    pub(crate) kind: ShaderKind,
    /// Every point of the plane gets an opaque colour.
    pub(crate) opaque: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum ShaderKind {
    /// The ramp's position is x.
    Linear(Ramp),
    /// Position `t` is the circle of radius `radius + t * growth` about `(t * shift, 0)`.
    Radial {
        ramp: Ramp,
        shift: f32,
        radius: f32,
        growth: f32,
    },
    /// The position is `(turns - start) * scale`, where `turns` is the angle about the origin, in `0..1`.
    Sweep {
        ramp: Ramp,
        start: f32,
        scale: f32,
    },
    /// Texel (i, j) covers the unit square whose least corner is (i, j).
    Image(Image),
    Shadow(Box<Shadow>),
    Pattern {
        tile: Arc<Tile>,
        opacity: f32,
    },
    Filtered {
        effect: Arc<Effect>,
        opacity: f32,
    },
}

impl ShaderKind {
    /// How deep scenes nest in it: zero unless it shows one.
    #[inline]
    pub(crate) fn nesting(&self) -> u32 {
        match self {
            Self::Pattern { tile, .. } => tile.nesting,
            Self::Filtered { effect, .. } => effect.nesting,
            _ => 0,
        }
    }
}

/// The colours of a gradient.
#[derive(Clone, Debug)]
pub(crate) struct Ramp {
    /// Its share of `stops`: two or more, in order, the first at 0 and the last at 1.
    pub(crate) stops: Range<u32>,
    pub(crate) extend: Extend,
    /// The stops hold straight alpha, and are premultiplied after interpolation, as SVG's are.
    pub(crate) straight: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Stop {
    pub(crate) offset: f32,
    pub(crate) color: [f32; 4],
}

#[derive(Clone, Debug)]
pub(crate) struct Image {
    /// Its place in `images`.
    pub(crate) index: u32,
    pub(crate) size: [u32; 2],
    pub(crate) extend: [Extend; 2],
    pub(crate) quality: ImageQuality,
    pub(crate) opacity: f32,
}

impl Paints {
    pub(super) fn clear(&mut self) {
        self.shaders.clear();
        self.stops.clear();
        self.known_images.clear();
        self.retired_images = std::mem::take(&mut self.images);
        (self.nesting, self.image_pixels) = (0, 0);
    }

    /// Adds another scene's shaders after this one's, moved by `transform`. An image that both have is kept once.
    pub(super) fn append(&mut self, other: &Self, transform: Affine) -> Result<(), Error> {
        let back = transform.inverse();
        for shader in 0..other.shaders.len() as u32 {
            let copy = self.copy_shader(other, shader)?;
            self.shaders[copy as usize].to_paint *= back;
        }
        Ok(())
    }

    /// Adds one of another scene's shaders, and returns its new index.
    pub(super) fn copy_shader(&mut self, other: &Self, shader: u32) -> Result<u32, Error> {
        let mut shader = other.shaders[shader as usize].clone();
        match &mut shader.kind {
            ShaderKind::Linear(ramp)
            | ShaderKind::Radial { ramp, .. }
            | ShaderKind::Sweep { ramp, .. } => {
                let first = self.stops.len();
                check_limit("gradient stops", first + ramp.stops.len(), Scene::MAX_STOPS)?;
                self.stops.extend(&other.stops[ramp.stops.start as usize..ramp.stops.end as usize]);
                ramp.stops = first as u32..self.stops.len() as u32;
            }
            ShaderKind::Image(image) => {
                let (key, picture) = &other.images[image.index as usize];
                image.index = self.index_of(*key, || Ok(picture.clone()))?;
            }
            kind => self.nesting = self.nesting.max(kind.nesting()),
        }
        self.shaders.push(shader);
        Ok(self.shaders.len() as u32 - 1)
    }

    /// Whether a paint hides what lies under it.
    #[inline]
    pub(super) fn is_opaque(&self, paint: Paint) -> bool {
        match paint {
            Paint::Solid(color) => color >> 24 == 0xff,
            Paint::Shader(shader) => self.shaders[shader as usize].opaque,
        }
    }

    /// The paint for a brush that `to_scene` places. `None` if it paints nothing.
    #[inline]
    pub(super) fn add(
        &mut self,
        brush: BrushRef<'_>,
        to_scene: impl FnOnce() -> Affine,
    ) -> Result<Option<Paint>, Error> {
        match brush {
            Brush::Solid(color) => solid(color),
            Brush::Gradient(gradient) => self.add_gradient(gradient, to_scene()),
            Brush::Image(image) => self.add_image(image, to_scene()),
        }
    }

    #[inline]
    pub(super) fn add_shader(
        &mut self,
        to_scene: Affine,
        kind: ShaderKind,
        opaque: bool,
    ) -> Option<Paint> {
        let to_paint = to_scene.inverse();
        // A transform that flattens the brush leaves it no area to paint.
        check_finite("", to_paint.as_coeffs()).ok()?;
        self.nesting = self.nesting.max(kind.nesting());
        self.shaders.push(Shader { to_paint, kind, opaque });
        Some(Paint::Shader(self.shaders.len() as u32 - 1))
    }

    fn add_gradient(
        &mut self,
        gradient: &Gradient,
        to_scene: Affine,
    ) -> Result<Option<Paint>, Error> {
        check_finite("a brush transform's coefficient", to_scene.as_coeffs())?;
        for stop in gradient.stops.iter() {
            check_finite("a gradient stop's offset", [stop.offset.into()])?;
            check_finite("a colour component", stop.color.components.map(f64::from))?;
        }
        let Some(last) = gradient.stops.last() else { return Ok(None) };
        // SVG's rule for a gradient with no extent.
        let last_color = || solid(last.color.to_alpha_color());
        let frame = |origin: Vec2, axis: Vec2| {
            to_scene * Affine::new([axis.x, axis.y, -axis.y, axis.x, origin.x, origin.y])
        };
        let opaque = gradient.stops.iter().all(|stop| stop.color.components[3] >= 1.0);
        Ok(match gradient.kind {
            GradientKind::Linear(line) => {
                check_finite(
                    "a gradient's coordinate",
                    [line.start.x, line.start.y, line.end.x, line.end.y],
                )?;
                if line.start == line.end {
                    return last_color();
                }
                let kind = ShaderKind::Linear(self.add_ramp(gradient)?);
                self.add_shader(frame(line.start.to_vec2(), line.end - line.start), kind, opaque)
            }
            GradientKind::Radial(circles) => {
                let (from, to) = (circles.start_center, circles.end_center);
                check_finite("a gradient's coordinate", [from.x, from.y, to.x, to.y])?;
                let (radius, end_radius) =
                    (f64::from(circles.start_radius), f64::from(circles.end_radius));
                check_length("a gradient's radius", radius)?;
                check_length("a gradient's radius", end_radius)?;
                let (shift, growth) = (from.distance(to), end_radius - radius);
                let unit = shift.max(growth.abs());
                if unit == 0.0 {
                    return last_color();
                }
                let axis =
                    if shift > 0.0 { (to - from) * (unit / shift) } else { Vec2::new(unit, 0.0) };
                let [shift, radius, growth] =
                    [shift, radius, growth].map(|length| (length / unit) as f32);
                let kind =
                    ShaderKind::Radial { ramp: self.add_ramp(gradient)?, shift, radius, growth };
                // Unless one circle lies inside the other, they sweep a cone and leave the rest unpainted.
                self.add_shader(frame(from.to_vec2(), axis), kind, opaque && shift < 0.999)
            }
            GradientKind::Sweep(sweep) => {
                check_finite("a gradient's coordinate", [sweep.center.x, sweep.center.y])?;
                check_finite(
                    "a gradient's angle",
                    [sweep.start_angle.into(), sweep.end_angle.into()],
                )?;
                // Equal angles make a step from the first colour to the last.
                let scale = (TAU / (sweep.end_angle - sweep.start_angle)).clamp(-1e7, 1e7);
                let kind = ShaderKind::Sweep {
                    ramp: self.add_ramp(gradient)?,
                    start: sweep.start_angle / TAU,
                    scale,
                };
                self.add_shader(to_scene.pre_translate(sweep.center.to_vec2()), kind, opaque)
            }
        })
    }

    /// Stores a gradient's stops, of which there is at least one.
    fn add_ramp(&mut self, gradient: &Gradient) -> Result<Ramp, Error> {
        let steps =
            if gradient.interpolation_cs == ColorSpaceTag::Srgb { 1 } else { CONVERSION_STEPS };
        check_limit(
            "gradient stops",
            self.stops.len() + gradient.stops.len() * steps + 2,
            Scene::MAX_STOPS,
        )?;
        let straight =
            gradient.interpolation_alpha_space == InterpolationAlphaSpace::Unpremultiplied;
        let first = self.stops.len();
        let mut push = |offset: f32, color: AlphaColor<Srgb>| {
            let color = in_gamut(color);
            self.stops.push(Stop {
                offset,
                color: if straight { color.components } else { color.premultiply().components },
            });
        };
        let (space, hue) = (gradient.interpolation_cs, gradient.hue_direction);
        let (mut offset, mut color) = (0.0, gradient.stops[0].color);
        if gradient.stops[0].offset > 0.0 {
            push(0.0, color.to_alpha_color());
        }
        for stop in gradient.stops.iter() {
            // As in CSS and SVG, a stop that lies before an earlier one moves up to it.
            let next = stop.offset.clamp(offset, 1.0);
            for step in (1..steps).filter(|_| next > offset) {
                // Steps crowd at the ends, where the sRGB curve is steepest if an end is dark.
                let even = step as f32 / steps as f32;
                let t = even * even * (3.0 - 2.0 * even);
                let between = if straight {
                    color.interpolate_unpremultiplied(stop.color, space, hue).eval(t)
                } else {
                    color.interpolate(stop.color, space, hue).eval(t)
                };
                push((offset + (next - offset) * t).min(next), between.to_alpha_color());
            }
            (offset, color) = (next, stop.color);
            push(offset, color.to_alpha_color());
        }
        if offset < 1.0 {
            push(1.0, color.to_alpha_color());
        }
        Ok(Ramp { stops: first as u32..self.stops.len() as u32, extend: gradient.extend, straight })
    }

    fn add_image(
        &mut self,
        brush: ImageBrushRef<'_>,
        to_scene: Affine,
    ) -> Result<Option<Paint>, Error> {
        check_finite("a brush transform's coefficient", to_scene.as_coeffs())?;
        let sampler = brush.sampler;
        check_finite("an image's opacity", [sampler.alpha.into()])?;
        let key = registry::key(brush.image);
        let index = self.index_of(key, || Picture::of(key, brush.image))?;
        let (extend, opacity) =
            ([sampler.x_extend, sampler.y_extend], sampler.alpha.clamp(0.0, 1.0));
        let kind = match &self.images[index as usize].1 {
            Picture::Pattern(tile) if tile.rect.is_zero_area() => return Ok(None),
            Picture::Pattern(tile) => ShaderKind::Pattern { tile: tile.clone(), opacity },
            _ => ShaderKind::Image(Image {
                index,
                size: key.size,
                extend,
                quality: sampler.quality,
                opacity,
            }),
        };
        Ok(self.add_shader(to_scene, kind, false))
    }

    /// An image's place in `images`. `find` is called only if it is new.
    #[inline]
    fn index_of(
        &mut self,
        key: Key,
        find: impl FnOnce() -> Result<Picture, Error>,
    ) -> Result<u32, Error> {
        if self.images.last().is_some_and(|last| last.0 == key) {
            return Ok(self.images.len() as u32 - 1);
        }
        if let Some(&index) = self.known_images.get(&key) {
            return Ok(index);
        }
        let (picture, index) = (find()?, self.images.len() as u32);
        let pixels = self.image_pixels.saturating_add(key.size[0] as usize * key.size[1] as usize);
        check_limit("image pixels", pixels, Scene::MAX_IMAGE_PIXELS)?;
        self.image_pixels = pixels;
        self.images.push((key, picture));
        self.known_images.insert(key, index);
        Ok(index)
    }
}

impl Picture {
    fn of(key: Key, image: &ImageData) -> Result<Self, Error> {
        let (width, height, bytes) = (image.width, image.height, image.data.len());
        let wrong_size = || Error::ImageSize { width, height, bytes };
        let entry = registry::find_or_insert(key, || {
            if bytes == 0 || image.format.size_in_bytes(width, height) != Some(bytes) {
                return Err(wrong_size());
            }
            Ok(Arc::new(Bitmap::new(image.clone())))
        })?;
        let bitmap = entry.downcast().map(Self::Bitmap);
        let pattern = bitmap.or_else(|entry| entry.downcast().map(Self::Pattern));
        pattern.or_else(|entry| entry.downcast().map(Self::Texture)).map_err(|_| wrong_size())
    }
}

pub(super) fn in_gamut(color: AlphaColor<Srgb>) -> AlphaColor<Srgb> {
    // A conversion between colour spaces can overflow to NaN, which `clamp` would keep.
    AlphaColor::new(color.components.map(|value| if value > 0.0 { value.min(1.0) } else { 0.0 }))
}

#[inline(always)]
fn solid(mut color: AlphaColor<Srgb>) -> Result<Option<Paint>, Error> {
    /// Adding this leaves a number's nearest integer in the low bits, which is quicker than `as`.
    const ROUNDER: f32 = (1 << 23) as f32;

    if !color.components.iter().fold(true, |usual, value| usual & (0.0..=1.0).contains(value)) {
        check_finite("a colour component", color.components.map(f64::from))?;
        color = in_gamut(color);
    }
    let bytes =
        color.premultiply().components.map(|value| (value * 255.0 + ROUNDER).to_bits() as u8);
    Ok((bytes[3] != 0).then_some(Paint::Solid(u32::from_le_bytes(bytes))))
}
