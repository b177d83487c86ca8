//! Lengths, numbers and angles, with `calc()` and its kin.

use cssparser::Token;

use super::tokens::{Part, commas, only, parts};

/// CSS's `medium`, in pixels.
pub(in crate::svg) const INITIAL_FONT_SIZE: f32 = 16.0;

/// What relative units stand for, in pixels.
#[derive(Clone, Copy, Debug)]
pub(in crate::svg) struct Units {
    pub(in crate::svg) em: f32,
    pub(in crate::svg) rem: f32,
    /// The document's size, for `vw` and `vh`.
    pub(in crate::svg) window: [f32; 2],
    /// Whether a bare number is a length, as in SVG and not in HTML.
    pub(in crate::svg) bare_numbers: bool,
}

impl Default for Units {
    fn default() -> Self {
        /// The size that CSS gives an image which has none.
        const WINDOW: [f32; 2] = [300.0, 150.0];
        Self { em: INITIAL_FONT_SIZE, rem: INITIAL_FONT_SIZE, window: WINDOW, bare_numbers: true }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Number,
    Length,
    /// In degrees.
    Angle,
}

/// Evaluates values in which 100% is `whole`.
struct Evaluator {
    units: Units,
    whole: (f32, Kind),
}

impl Units {
    /// A length, where 100% is `whole`.
    pub(in crate::svg) fn length(self, value: &str, whole: f32) -> Option<f32> {
        let (length, kind) =
            Evaluator { units: self, whole: (whole, Kind::Length) }.finite(&only(value)?)?;
        let bare = kind == Kind::Number && (self.bare_numbers || length == 0.0);
        (kind == Kind::Length || bare).then_some(length)
    }
}

/// A number, where 100% is 1.
pub(in crate::svg) fn number(value: &str) -> Option<f32> {
    let evaluator = Evaluator { units: Units::default(), whole: (1.0, Kind::Number) };
    evaluator.finite(&only(value)?).filter(|(_, kind)| *kind == Kind::Number).map(|(it, _)| it)
}

pub(in crate::svg) fn degrees(value: &str) -> Option<f32> {
    let evaluator = Evaluator { units: Units::default(), whole: (f32::NAN, Kind::Number) };
    let (angle, kind) = evaluator.finite(&only(value)?)?;
    (kind == Kind::Angle || (angle, kind) == (0.0, Kind::Number)).then_some(angle)
}

impl Evaluator {
    fn finite(&self, part: &Part<'_>) -> Option<(f32, Kind)> {
        self.part(part).filter(|(value, _)| value.is_finite())
    }

    fn part(&self, part: &Part<'_>) -> Option<(f32, Kind)> {
        match &part.token {
            Token::Number { value, .. } => Some((*value, Kind::Number)),
            Token::Percentage { unit_value, .. } => Some((unit_value * self.whole.0, self.whole.1)),
            Token::Dimension { value, unit, .. } => {
                self.unit(&unit.to_ascii_lowercase()).map(|(size, kind)| (value * size, kind))
            }
            Token::Function(name) => self.function(&name.to_ascii_lowercase(), part.inner),
            _ => None,
        }
    }

    fn unit(&self, unit: &str) -> Option<(f32, Kind)> {
        let Units { em, rem, window: [width, height], .. } = self.units;
        let pixels = match unit {
            "deg" => return Some((1.0, Kind::Angle)),
            "rad" => return Some((1.0_f32.to_degrees(), Kind::Angle)),
            "grad" => return Some((0.9, Kind::Angle)),
            "turn" => return Some((360.0, Kind::Angle)),
            "px" => 1.0,
            "pt" => 96.0 / 72.0,
            "pc" => 16.0,
            "in" => 96.0,
            "cm" => 96.0 / 2.54,
            "mm" => 96.0 / 25.4,
            "q" => 96.0 / 101.6,
            "em" | "ic" => em,
            // What CSS Values 4 prescribes where the font is not consulted.
            "ex" | "ch" => em / 2.0,
            "rem" => rem,
            "vw" | "svw" | "lvw" | "dvw" => width / 100.0,
            "vh" | "svh" | "lvh" | "dvh" => height / 100.0,
            "vmin" => width.min(height) / 100.0,
            "vmax" => width.max(height) / 100.0,
            _ => return None,
        };
        Some((pixels, Kind::Length))
    }

    fn function(&self, name: &str, arguments: &str) -> Option<(f32, Kind)> {
        let arguments = parts(arguments);
        let values: Vec<_> = commas(&arguments).map(|sum| self.sum(sum)).collect::<Option<_>>()?;
        let kind = values.first()?.1;
        if values.iter().any(|value| value.1 != kind) {
            return None;
        }
        let numbers: Vec<f32> = values.iter().map(|value| value.0).collect();
        let radians = |angle: f32| if kind == Kind::Angle { angle.to_radians() } else { angle };
        Some(match (name, &numbers[..]) {
            ("calc", &[value]) => (value, kind),
            ("min", _) => (numbers.into_iter().reduce(f32::min)?, kind),
            ("max", _) => (numbers.into_iter().reduce(f32::max)?, kind),
            ("clamp", &[least, value, most]) => (value.min(most).max(least), kind),
            ("abs", &[value]) => (value.abs(), kind),
            ("round", &[value, step]) => ((value / step).round() * step, kind),
            ("sqrt", &[value]) => (value.sqrt(), Kind::Number),
            ("pow", &[base, power]) => (base.powf(power), Kind::Number),
            ("sin", &[angle]) => (radians(angle).sin(), Kind::Number),
            ("cos", &[angle]) => (radians(angle).cos(), Kind::Number),
            ("tan", &[angle]) => (radians(angle).tan(), Kind::Number),
            _ => return None,
        })
    }

    fn sum(&self, parts: &[Part<'_>]) -> Option<(f32, Kind)> {
        let is_sign = |part: &Part<'_>| part.is_delimiter('+') || part.is_delimiter('-');
        let mut terms = parts.split(is_sign).map(|term| self.product(term));
        let (mut total, kind) = terms.next()??;
        for (sign, term) in parts.iter().filter(|part| is_sign(part)).zip(terms) {
            let (value, _) = term.filter(|term| term.1 == kind)?;
            total += if sign.is_delimiter('+') { value } else { -value };
        }
        Some((total, kind))
    }

    fn product(&self, parts: &[Part<'_>]) -> Option<(f32, Kind)> {
        let factor = |part: &Part<'_>| match part.token {
            Token::ParenthesisBlock => self.function("calc", part.inner),
            _ if part.is("pi") => Some((std::f32::consts::PI, Kind::Number)),
            _ => self.part(part),
        };
        let (first, others) = parts.split_first()?;
        others.chunks(2).try_fold(factor(first)?, |(total, kind), pair| {
            let (value, other) = factor(pair.get(1)?)?;
            match pair[0].token {
                Token::Delim('*') if kind == Kind::Number => Some((total * value, other)),
                Token::Delim('*') if other == Kind::Number => Some((total * value, kind)),
                Token::Delim('/') if other == Kind::Number => Some((total / value, kind)),
                Token::Delim('/') if other == kind => Some((total / value, Kind::Number)),
                _ => None,
            }
        })
    }
}
