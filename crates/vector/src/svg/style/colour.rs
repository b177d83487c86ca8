//! CSS Color 4 and 5. The `color` crate reads the absolute forms, and the forms that build on other colours are here.

use std::fmt;

use cssparser::Token;
use peniko::Color;
use peniko::color::{ColorSpaceTag, DynamicColor, HueDirection, parse_color};

use super::numbers::{degrees, number};
use super::tokens::{Part, choose, commas, only, parts};

/// What an element's colours depend on.
#[derive(Clone, Copy, Debug)]
pub(in crate::svg) struct Palette {
    pub(in crate::svg) current: Color,
    pub(in crate::svg) dark: bool,
}

/// A colour as usvg reads it.
pub(in crate::svg) struct Hex(pub(in crate::svg) Color);

impl fmt::Display for Hex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:08x}", u32::from_be_bytes(self.0.to_rgba8().to_u8_array()))
    }
}

impl Palette {
    /// In sRGB. A colour outside it is clipped when it is written, as in browsers.
    pub(in crate::svg) fn colour(self, value: &str) -> Option<Color> {
        self.read(&only(value)?).map(DynamicColor::to_alpha_color)
    }

    fn read(self, part: &Part<'_>) -> Option<DynamicColor> {
        let arguments = parts(part.inner);
        let is_legacy = arguments.get(1).is_some_and(|it| it.token == Token::Comma);
        if is_legacy && part.function().is_some_and(|name| name.starts_with("rgb")) {
            let count = |kind: fn(&Token<'_>) -> bool| {
                arguments.iter().take(5).filter(|it| kind(&it.token)).count()
            };
            if count(|it| matches!(it, Token::Number { .. }))
                * count(|it| matches!(it, Token::Percentage { .. }))
                > 0
            {
                return None;
            }
        }
        // `color` knows no `grey`, and does not clamp the old form of `hsl()`.
        if (is_legacy || part.keyword().is_some())
            && let Ok(svgtypes::Color { red, green, blue, alpha }) = part.text.parse()
        {
            return Some(DynamicColor::from_alpha_color(Color::from_rgba8(
                red, green, blue, alpha,
            )));
        }
        if let Ok(colour) = parse_color(part.text) {
            return Some(colour);
        }
        if part.is("currentcolor") {
            return Some(DynamicColor::from_alpha_color(self.current));
        }
        let Some(name) = part.function() else { return parse_color(self.system(part.text)?).ok() };
        match (name.as_str(), &commas(&arguments).collect::<Vec<_>>()[..]) {
            ("light-dark", [[light], [dark]]) => {
                let (light, dark) = (self.read(light)?, self.read(dark)?);
                Some(if self.dark { dark } else { light })
            }
            ("color-mix", [method, first, second]) => self.mix(method, first, second),
            ("color-mix", [first, second]) => self.mix(&parts("in oklab"), first, second),
            ("contrast-color", [[ground]]) => {
                // WCAG's contrast with black and with white are equal at this luminance.
                let light = self.read(ground)?.relative_luminance() > 0.179;
                parse_color(if light { "black" } else { "white" }).ok()
            }
            (_, [[from, origin, channels @ ..]]) if from.is("from") => {
                relative(&name, self.read(origin)?, channels)
            }
            _ => absolute(&name, &arguments, &[]),
        }
    }

    /// The system colours, as Chromium has them in the light and the dark scheme.
    fn system(self, name: &str) -> Option<&'static str> {
        let table = [
            ("canvas", ["#fff", "#121212"]),
            ("window", ["#fff", "#121212"]),
            ("field", ["#fff", "#3b3b3b"]),
            ("canvastext", ["#000", "#fff"]),
            ("windowtext", ["#000", "#fff"]),
            ("fieldtext", ["#000", "#fff"]),
            ("buttontext", ["#000", "#fff"]),
            ("buttonface", ["#efefef", "#6b6b6b"]),
            ("graytext", ["#808080", "#808080"]),
            ("linktext", ["#0000ee", "#9e9eff"]),
            ("mark", ["#ff0", "#ff0"]),
            ("marktext", ["#000", "#000"]),
        ];
        choose(name, &table).map(|pair| pair[usize::from(self.dark)])
    }

    fn mix(
        self,
        method: &[Part<'_>],
        first: &[Part<'_>],
        second: &[Part<'_>],
    ) -> Option<DynamicColor> {
        let [keyword, space, hue @ ..] = method else { return None };
        let direction = match hue {
            [] => HueDirection::Shorter,
            [way, word] if word.is("hue") => choose(
                way.text,
                &[
                    ("shorter", HueDirection::Shorter),
                    ("longer", HueDirection::Longer),
                    ("increasing", HueDirection::Increasing),
                    ("decreasing", HueDirection::Decreasing),
                ],
            )?,
            _ => return None,
        };
        let share = |part: &Part<'_>| number(part.text).filter(|share| (0.0..=1.0).contains(share));
        let ingredient = |parts: &[Part<'_>]| match parts {
            [colour] => Some((self.read(colour)?, None)),
            [a, b] if share(a).is_some() => Some((self.read(b)?, share(a))),
            [a, b] => Some((self.read(a)?, Some(share(b)?))),
            _ => None,
        };
        let ((first, a), (second, b)) = (ingredient(first)?, ingredient(second)?);
        let a = a.unwrap_or(1.0 - b.unwrap_or(0.5));
        let total = a + b.unwrap_or(1.0 - a);
        let space = colour_space(space.text).filter(|_| keyword.is("in") && total > 0.0)?;
        let mixed = first.interpolate(second, space, direction).eval(1.0 - a / total);
        Some(mixed.multiply_alpha(total.min(1.0)))
    }
}

fn colour_space(name: &str) -> Option<ColorSpaceTag> {
    let others = [
        ("hsl", ColorSpaceTag::Hsl),
        ("hwb", ColorSpaceTag::Hwb),
        ("rec2020", ColorSpaceTag::Rec2020),
    ];
    name.parse().ok().or(choose(name, &others))
}

/// `name(from origin channels)`.
fn relative(name: &str, origin: DynamicColor, channels: &[Part<'_>]) -> Option<DynamicColor> {
    let (space, names, scale) = match name {
        "rgb" | "rgba" => (ColorSpaceTag::Srgb, ["r", "g", "b"], 255.0),
        "hsl" | "hsla" => (ColorSpaceTag::Hsl, ["h", "s", "l"], 1.0),
        "hwb" => (ColorSpaceTag::Hwb, ["h", "w", "b"], 1.0),
        "lab" | "oklab" => (colour_space(name)?, ["l", "a", "b"], 1.0),
        "lch" | "oklch" => (colour_space(name)?, ["l", "c", "h"], 1.0),
        "color" => {
            let space = channels.first()?.keyword()?;
            let names = if space.starts_with("xyz") { ["x", "y", "z"] } else { ["r", "g", "b"] };
            (colour_space(&space)?, names, 1.0)
        }
        _ => return None,
    };
    let [first, second, third, alpha] = origin.convert(space).components;
    let known = [
        (names[0], first * scale),
        (names[1], second * scale),
        (names[2], third * scale),
        ("alpha", alpha),
    ];
    let colour = absolute(name, channels, &known)?;
    let has_alpha = channels.iter().any(|part| part.is_delimiter('/'));
    Some(if has_alpha { colour } else { colour.with_alpha(alpha) })
}

/// A colour function whose arguments hold `calc()`, or the `known` names of channels.
fn absolute(name: &str, arguments: &[Part<'_>], known: &[(&str, f32)]) -> Option<DynamicColor> {
    let argument = |part: &Part<'_>| {
        let text = with_channels(part, known);
        if part.function().is_none() {
            Some(text)
        } else if text.contains('%') {
            Some(format!("{}%", number(&text)? * 100.0))
        } else {
            Some(number(&text).or(degrees(&text))?.to_string())
        }
    };
    let arguments: Vec<String> = arguments.iter().map(argument).collect::<Option<_>>()?;
    parse_color(&format!("{name}({})", arguments.join(" "))).ok()
}

fn with_channels(part: &Part<'_>, known: &[(&str, f32)]) -> String {
    if matches!(part.token, Token::Function(_) | Token::ParenthesisBlock) {
        let inner: Vec<_> = parts(part.inner).iter().map(|it| with_channels(it, known)).collect();
        return format!("{}({})", part.function().unwrap_or_default(), inner.join(" "));
    }
    choose(part.text, known).map_or_else(|| part.text.to_owned(), |value| value.to_string())
}
