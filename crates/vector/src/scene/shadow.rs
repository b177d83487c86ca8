//! The shadow of a rounded box, as a paint. It needs no surface: each pixel is worked out from the box's numbers.

use kurbo::{Affine, Rect, RoundedRect, Vec2};
use peniko::{Color, Fill};

use super::brush::{ShaderKind, in_gamut};
use super::{Geometry, Scene};
use crate::Error;
use crate::error::{check_finite, check_length};

/// A shadow is painted this many standard deviations beyond its box, where a third of an 8-bit level is left.
const REACH: f64 = 3.0;

/// A box with rounded corners, blurred by a Gaussian.
///
/// ```
/// use twinpass_vector::kurbo::{Affine, Rect};
/// use twinpass_vector::peniko::Color;
/// use twinpass_vector::{BoxShadow, Scene};
///
/// let card = Rect::new(16.0, 16.0, 112.0, 80.0).to_rounded_rect(8.0);
/// let shadow = BoxShadow::new(card, 4.0, Color::BLACK.with_alpha(0.4));
/// Scene::new().draw_shadow(Affine::translate((0.0, 2.0)), &shadow)?;
/// # Ok::<(), twinpass_vector::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BoxShadow {
    /// The box before it is blurred, with any offset and spread.
    pub rect: Rect,
    /// The radii along x and y of each corner, clockwise from the top left. As in CSS, all are scaled down until no two
    /// corners overlap.
    pub radii: [Vec2; 4],
    /// The Gaussian's standard deviation: half of CSS's blur radius.
    pub std_dev: f64,
    /// Its colour where it is darkest.
    pub color: Color,
    /// The box is a hole in a shadow that lies everywhere else, as for CSS's `inset`.
    pub inverted: bool,
}

impl BoxShadow {
    /// The shadow of a box whose corners are circular.
    pub fn new(shape: RoundedRect, std_dev: f64, color: Color) -> Self {
        let radii = shape.radii();
        let radii = [radii.top_left, radii.top_right, radii.bottom_right, radii.bottom_left];
        Self { rect: shape.rect(), radii: radii.map(Vec2::splat), std_dev, color, inverted: false }
    }
}

/// A [`BoxShadow`] about the origin of its paint's space, with radii that fit and a premultiplied colour.
#[derive(Clone, Debug)]
pub(crate) struct Shadow {
    pub(crate) half_size: Vec2,
    pub(crate) radii: [Vec2; 4],
    pub(crate) std_dev: f64,
    pub(crate) color: [f32; 4],
    pub(crate) inverted: bool,
}

impl Scene {
    /// Draws a box's shadow, under the box too. An inverted one is drawn within the box.
    pub fn draw_shadow(&mut self, transform: Affine, shadow: &BoxShadow) -> Result<(), Error> {
        // A unit more leaves room for the antialiased edge of a shadow that is not blurred.
        let reach = if shadow.inverted { 0.0 } else { REACH * shadow.std_dev + 1.0 };
        self.draw_shadow_within(transform, shadow, &shadow.rect.abs().inflate(reach, reach))
    }

    /// Draws a box's shadow within a shape: the element, for an inverted one, or all but the element.
    pub fn draw_shadow_within(
        &mut self,
        transform: Affine,
        shadow: &BoxShadow,
        shape: &impl Geometry,
    ) -> Result<(), Error> {
        self.check_item(transform)?;
        let BoxShadow { rect, radii, std_dev, color, inverted } = *shadow;
        check_finite("a coordinate of a shadow's box", [rect.x0, rect.y0, rect.x1, rect.y1])?;
        check_finite("a colour component", color.components.map(f64::from))?;
        check_length("a shadow's standard deviation", std_dev)?;
        let mut lengths = radii.iter().flat_map(|radius| [radius.x, radius.y]);
        lengths.try_for_each(|length| check_length("a shadow's radius", length))?;
        let (size, [a, b, c, d]) = (rect.abs().size().to_vec2(), radii);
        let room = [
            size.x / (a.x + b.x),
            size.y / (b.y + c.y),
            size.x / (c.x + d.x),
            size.y / (d.y + a.y),
        ];
        let scale = room.into_iter().fold(1.0, f64::min);
        let (radii, color) =
            (radii.map(|radius| radius * scale), in_gamut(color).premultiply().components);
        let shadow = Shadow { half_size: size / 2.0, radii, std_dev, color, inverted };
        let to_scene = transform.pre_translate(rect.center().to_vec2());
        match self.paints.add_shader(to_scene, ShaderKind::Shadow(Box::new(shadow)), false) {
            Some(paint) => self.fill_with(Fill::NonZero, transform, paint, shape),
            None => Ok(()),
        }
    }
}
