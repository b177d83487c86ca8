//! CSS transforms, positions and basic shapes.

use std::fmt::Write;

use cssparser::Token;
use kurbo::{Affine, Ellipse, Point, Rect, RoundedRect, Shape, Vec2};

use super::numbers::{Units, degrees, number};
use super::shorthand::sides;
use super::tokens::{Part, choose, commas, parts};

/// How closely a basic shape's curves follow it, as a share of its size.
const TOLERANCE: f64 = 1e-4;

/// Reads values whose percentages refer to `area`.
#[derive(Clone, Copy)]
pub(in crate::svg) struct Frame {
    pub(in crate::svg) units: Units,
    pub(in crate::svg) area: Rect,
}

impl Frame {
    fn length(self, text: &str, whole: f64) -> Option<f64> {
        Units { bare_numbers: false, ..self.units }.length(text, whole as f32).map(f64::from)
    }

    fn offset(self, x: &str, y: &str) -> Option<Vec2> {
        Some(Vec2::new(self.length(x, self.area.width())?, self.length(y, self.area.height())?))
    }

    /// The `transform` property. What leaves the plane is projected back on it.
    pub(in crate::svg) fn transform(self, value: &str) -> Option<Affine> {
        let list = parts(value);
        if list.first()?.is("none") {
            return Some(Affine::IDENTITY);
        }
        list.iter().try_fold(Affine::IDENTITY, |all, part| {
            let arguments = parts(part.inner);
            let only = |item: &[Part<'_>]| {
                if let [part] = item { Some(part.text.to_owned()) } else { None }
            };
            let texts: Vec<String> = commas(&arguments).map(only).collect::<Option<_>>()?;
            Some(
                all * self.function(
                    &part.function()?,
                    &texts.iter().map(String::as_str).collect::<Vec<_>>(),
                )?,
            )
        })
    }

    /// The `translate`, `rotate` or `scale` property.
    pub(in crate::svg) fn single_transform(self, name: &str, value: &str) -> Option<Affine> {
        let list = parts(value);
        let texts: Vec<&str> = list.iter().map(|part| part.text).take(2).collect();
        if list.first()?.is("none") { Some(Affine::IDENTITY) } else { self.function(name, &texts) }
    }

    fn function(self, name: &str, arguments: &[&str]) -> Option<Affine> {
        let factor = |text: &str| number(text).map(f64::from);
        let angle = |text: &str| degrees(text).map(|it| f64::from(it).to_radians());
        Some(match (name, arguments) {
            ("translate" | "translatex", [x]) => Affine::translate(self.offset(x, "0")?),
            ("translatey", [y]) => Affine::translate(self.offset("0", y)?),
            ("translate", [x, y]) | ("translate3d", [x, y, _]) => {
                Affine::translate(self.offset(x, y)?)
            }
            ("scale", [both]) => Affine::scale(factor(both)?),
            ("scalex", [x]) => Affine::scale_non_uniform(factor(x)?, 1.0),
            ("scaley", [y]) => Affine::scale_non_uniform(1.0, factor(y)?),
            ("scale", [x, y]) | ("scale3d", [x, y, _]) => {
                Affine::scale_non_uniform(factor(x)?, factor(y)?)
            }
            ("rotate" | "rotatez", [turn]) => Affine::rotate(angle(turn)?),
            ("rotatex", [turn]) => Affine::scale_non_uniform(1.0, angle(turn)?.cos()),
            ("rotatey", [turn]) => Affine::scale_non_uniform(angle(turn)?.cos(), 1.0),
            ("rotate3d", [x, y, z, turn]) => {
                let [x, y, z] = [factor(x)?, factor(y)?, factor(z)?];
                let norm = x.hypot(y).hypot(z).max(f64::MIN_POSITIVE);
                let ([x, y, z], (sin, cos)) =
                    ([x, y, z].map(|it| it / norm), angle(turn)?.sin_cos());
                let k = 1.0 - cos;
                Affine::new([
                    cos + x * x * k,
                    x * y * k + z * sin,
                    x * y * k - z * sin,
                    cos + y * y * k,
                    0.0,
                    0.0,
                ])
            }
            ("skew" | "skewx", [x]) => Affine::skew(angle(x)?.tan(), 0.0),
            ("skewy", [y]) => Affine::skew(0.0, angle(y)?.tan()),
            ("skew", [x, y]) => Affine::skew(angle(x)?.tan(), angle(y)?.tan()),
            ("matrix", [a, b, c, d, e, f])
            | ("matrix3d", [a, b, _, _, c, d, _, _, _, _, _, _, e, f, _, _]) => Affine::new([
                factor(a)?,
                factor(b)?,
                factor(c)?,
                factor(d)?,
                factor(e)?,
                factor(f)?,
            ]),
            ("translatez" | "scalez" | "perspective", [_]) => Affine::IDENTITY,
            _ => return None,
        })
    }

    /// A position of one or two values, such as `transform-origin`.
    pub(in crate::svg) fn position(self, list: &[Part<'_>]) -> Option<Point> {
        let (mut x, mut y) = (list.first()?.text, list.get(1).map_or("center", |part| part.text));
        if matches!(x, "top" | "bottom") || matches!(y, "left" | "right") {
            std::mem::swap(&mut x, &mut y);
        }
        let along = |text: &str, [start, end]: [&str; 2], whole: f64| {
            let share = choose(text, &[(start, 0.0), ("center", 0.5), (end, 1.0)]);
            share
                .map(|share| share * whole)
                .or(self.units.length(text, whole as f32).map(f64::from))
        };
        let x = along(x, ["left", "right"], self.area.width())?;
        Some(self.area.origin() + Vec2::new(x, along(y, ["top", "bottom"], self.area.height())?))
    }

    /// A basic shape's path data, from the corner of the area, and whether its rule is even-odd.
    pub(in crate::svg) fn shape(self, shape: &Part<'_>) -> Option<(String, bool)> {
        let frame = Self { area: self.area.size().to_rect(), ..self };
        let arguments = parts(shape.inner);
        let has_rule = arguments.first().is_some_and(|it| it.is("evenodd") || it.is("nonzero"));
        let list = arguments.get(if has_rule { 2.. } else { 0.. })?;
        let data = match shape.function()?.as_str() {
            name @ ("circle" | "ellipse") => frame.round_shape(name == "circle", list)?,
            name @ ("inset" | "rect" | "xywh") => frame.rectangle(name, list)?,
            "polygon" => commas(list).try_fold("M".to_owned(), |mut data, corner| {
                let Vec2 { x, y } = frame.offset(corner.first()?.text, corner.get(1)?.text)?;
                write!(data, "{x} {y} ").ok().map(|()| data)
            })?,
            "path" => list.first()?.string()?.to_owned(),
            _ => return None,
        };
        Some((data, has_rule && arguments[0].is("evenodd")))
    }

    fn round_shape(self, is_circle: bool, list: &[Part<'_>]) -> Option<String> {
        let mut halves = list.split(|part| part.is("at"));
        let radii = halves.next()?;
        let centre = halves.next().map_or(Some(self.area.center()), |at| self.position(at))?;
        let (width, height) = (self.area.width(), self.area.height());
        let to_sides = [centre.x, width - centre.x, centre.y, height - centre.y].map(f64::abs);
        let radius = |part: Option<&Part<'_>>, to_sides: &[f64], whole: f64| match part {
            Some(part) if part.is("farthest-side") => to_sides.iter().copied().reduce(f64::max),
            Some(part) if !part.is("closest-side") => self.length(part.text, whole),
            _ => to_sides.iter().copied().reduce(f64::min),
        };
        let radii = if is_circle {
            Vec2::splat(radius(
                radii.first(),
                &to_sides,
                width.hypot(height) / std::f64::consts::SQRT_2,
            )?)
        } else {
            Vec2::new(
                radius(radii.first(), &to_sides[..2], width)?,
                radius(radii.get(1), &to_sides[2..], height)?,
            )
        };
        let placement =
            Affine::scale_non_uniform(radii.x, radii.y).then_translate(centre.to_vec2());
        Some((placement * Ellipse::from_affine(Affine::IDENTITY).to_path(TOLERANCE)).to_svg())
    }

    fn rectangle(self, name: &str, list: &[Part<'_>]) -> Option<String> {
        let mut halves = list.split(|part| part.is("round"));
        let (values, (width, height)) =
            (sides(halves.next()?)?, (self.area.width(), self.area.height()));
        let wholes = if name == "xywh" { [width, height] } else { [height, width] };
        let value = |index: usize| self.length(&values[index], wholes[index % 2]);
        let edge = |index: usize, auto: f64| {
            if values[index] == "auto" { Some(auto) } else { value(index) }
        };
        let rect = match name {
            "inset" => Rect::new(value(3)?, value(0)?, width - value(1)?, height - value(2)?),
            "rect" => Rect::new(edge(3, 0.0)?, edge(0, 0.0)?, edge(1, width)?, edge(2, height)?),
            _ => Rect::from_origin_size((value(0)?, value(1)?), (value(2)?, value(3)?)),
        };
        let rect = Rect { x1: rect.x1.max(rect.x0), y1: rect.y1.max(rect.y0), ..rect };
        let corners =
            halves.next().and_then(|it| it.split(|part| part.token == Token::Delim('/')).next());
        let radii = corners.map_or(Some(vec!["0".to_owned(); 4]), sides)?;
        let radius = |index: usize| self.length(&radii[index], width.min(height));
        let rounded =
            RoundedRect::from_rect(rect, (radius(0)?, radius(1)?, radius(2)?, radius(3)?));
        Some(rounded.to_path(TOLERANCE * rect.size().max_side().max(1.0)).to_svg())
    }
}
