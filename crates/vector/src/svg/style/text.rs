//! The values of the properties of text.

use cssparser::Token;
use peniko::Color;

use super::cascade::Specified;
use super::colour::Palette;
use super::numbers::Units;
use super::tokens::{Part, choose, commas, parts};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::svg) enum WhiteSpace {
    Normal,
    NoWrap,
    Pre,
    PreWrap,
    PreLine,
    BreakSpaces,
}

impl WhiteSpace {
    pub(in crate::svg) fn keeps_spaces(self) -> bool {
        matches!(self, Self::Pre | Self::PreWrap | Self::BreakSpaces)
    }

    pub(in crate::svg) fn keeps_newlines(self) -> bool {
        !matches!(self, Self::Normal | Self::NoWrap)
    }

    pub(in crate::svg) fn wraps(self) -> bool {
        !matches!(self, Self::Pre | Self::NoWrap)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::svg) enum Case {
    Kept,
    Upper,
    Lower,
    Capitalized,
}

/// `text-align` or `text-anchor`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::svg) enum Align {
    Start,
    Middle,
    End,
    Left,
    Right,
    Justify,
}

impl Align {
    /// The share of the free space that lies to the left.
    pub(in crate::svg) fn share(self, right_to_left: bool) -> f32 {
        match self {
            Self::Left => 0.0,
            Self::Middle => 0.5,
            Self::Right => 1.0,
            Self::Start | Self::Justify => f32::from(right_to_left),
            Self::End => f32::from(!right_to_left),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::svg) enum Baseline {
    Alphabetic,
    Top,
    Bottom,
    Central,
    Middle,
    Hanging,
    Mathematical,
}

impl Baseline {
    pub(in crate::svg) fn parse(value: &str) -> Option<Self> {
        let table = [
            ("alphabetic", Self::Alphabetic),
            ("before-edge", Self::Top),
            ("text-before-edge", Self::Top),
            ("after-edge", Self::Bottom),
            ("text-after-edge", Self::Bottom),
            ("ideographic", Self::Bottom),
            ("central", Self::Central),
            ("middle", Self::Middle),
            ("hanging", Self::Hanging),
            ("mathematical", Self::Mathematical),
        ];
        choose(value, &table)
    }
}

#[derive(Clone, Copy, Debug)]
pub(in crate::svg) enum LineHeight {
    Normal,
    Factor(f32),
    Pixels(f32),
}

/// Where a word may be broken.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(in crate::svg) enum WordBreak {
    Never,
    /// If it would overflow its line.
    Overflow,
    /// So too, and a box may shrink on that account.
    Shrink,
    Anywhere,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::svg) struct Shadow {
    pub(in crate::svg) offset: [f32; 2],
    /// A radius, of two standard deviations.
    pub(in crate::svg) blur: f32,
    pub(in crate::svg) spread: f32,
    pub(in crate::svg) colour: Color,
}

/// Shadows in one list. Each is a copy of the text.
const MAX_SHADOWS: usize = 32;

/// Whether an element itself declares an underline, an overline and a line-through.
pub(in crate::svg) fn declared_lines(specified: &Specified<'_>) -> [bool; 3] {
    let lines = specified.get("text-decoration-line", Some).unwrap_or("");
    ["underline", "overline", "line-through"].map(|line| lines.contains(line))
}

/// A `text-shadow` or a `box-shadow`, topmost first.
pub(in crate::svg) fn shadows(value: &str, units: Units, palette: Palette) -> Option<Vec<Shadow>> {
    if value.eq_ignore_ascii_case("none") {
        return Some(Vec::new());
    }
    let shadow = |item: &[Part<'_>]| {
        let (mut lengths, mut colour) = (Vec::new(), palette.current);
        for part in item {
            match units
                .length(part.text, f32::NAN)
                .filter(|_| !matches!(part.token, Token::Percentage { .. }))
            {
                Some(length) => lengths.push(length),
                None => colour = palette.colour(part.text)?,
            }
        }
        let optional = |index: usize| lengths.get(index).copied().unwrap_or(0.0);
        Some(Shadow {
            offset: *lengths.first_chunk()?,
            blur: optional(2),
            spread: optional(3),
            colour,
        })
    };
    commas(&parts(value)).take(MAX_SHADOWS).map(shadow).collect()
}
