//! Shorthand properties as their longhands.

use cssparser::Token;
use peniko::Color;

use super::colour::Palette;
use super::numbers::Units;
use super::tokens::{Part, commas, join, parts};

pub(in crate::svg) const MARGINS: [&str; 4] =
    ["margin-top", "margin-right", "margin-bottom", "margin-left"];
pub(in crate::svg) const PADDINGS: [&str; 4] =
    ["padding-top", "padding-right", "padding-bottom", "padding-left"];
pub(in crate::svg) const INSETS: [&str; 4] = ["top", "right", "bottom", "left"];
/// The width, style and colour of each side.
pub(in crate::svg) const BORDERS: [[&str; 3]; 4] = [
    ["border-top-width", "border-top-style", "border-top-color"],
    ["border-right-width", "border-right-style", "border-right-color"],
    ["border-bottom-width", "border-bottom-style", "border-bottom-color"],
    ["border-left-width", "border-left-style", "border-left-color"],
];
pub(in crate::svg) const RADII: [&str; 4] = [
    "border-top-left-radius",
    "border-top-right-radius",
    "border-bottom-right-radius",
    "border-bottom-left-radius",
];
const BORDER_WIDTHS: [&str; 4] = [BORDERS[0][0], BORDERS[1][0], BORDERS[2][0], BORDERS[3][0]];
const BORDER_STYLES: [&str; 4] = [BORDERS[0][1], BORDERS[1][1], BORDERS[2][1], BORDERS[3][1]];
const BORDER_COLOURS: [&str; 4] = [BORDERS[0][2], BORDERS[1][2], BORDERS[2][2], BORDERS[3][2]];

/// Gives a value for each longhand, where the empty text is the initial one. Longhands beyond its end repeat it.
type Split = fn(&[Part<'_>]) -> Option<Vec<String>>;

fn shorthand(name: &str) -> Option<(&'static [&'static str], Split)> {
    Some(match name {
        "marker" => (&["marker-start", "marker-mid", "marker-end"], same),
        "font" => (
            &[
                "font-style",
                "font-variant",
                "font-weight",
                "font-stretch",
                "font-size",
                "line-height",
                "font-family",
                "font-kerning",
            ],
            font,
        ),
        "margin" => (&MARGINS, sides),
        "padding" => (&PADDINGS, sides),
        "inset" => (&INSETS, sides),
        "border-radius" => (&RADII, |parts| sides(parts.split(|it| it.is_delimiter('/')).next()?)),
        "border-width" => (&BORDER_WIDTHS, sides),
        "border-style" => (&BORDER_STYLES, sides),
        "border-color" => (&BORDER_COLOURS, sides),
        "border" => (BORDERS.as_flattened(), border),
        "border-top" => (&BORDERS[0], border),
        "border-right" => (&BORDERS[1], border),
        "border-bottom" => (&BORDERS[2], border),
        "border-left" => (&BORDERS[3], border),
        "outline" => (&["outline-width", "outline-style", "outline-color"], border),
        "margin-inline" => (&["margin-left", "margin-right"], sides),
        "margin-block" => (&["margin-top", "margin-bottom"], sides),
        "padding-inline" => (&["padding-left", "padding-right"], sides),
        "padding-block" => (&["padding-top", "padding-bottom"], sides),
        "place-content" => (&["align-content", "justify-content"], sides),
        "background" => (&["background-color", "background-image"], background),
        "text-decoration" => (
            &["text-decoration-line", "text-decoration-color", "text-decoration-style"],
            decoration,
        ),
        "list-style" => (&["list-style-type"], |parts| {
            let kind = parts.iter().find(|part| !part.is("inside") && !part.is("outside"));
            Some(vec![kind.map_or("", |part| part.text).to_owned()])
        }),
        "flex" => (&["flex-grow", "flex-shrink", "flex-basis"], flex),
        "flex-flow" => (&["flex-direction", "flex-wrap"], |parts| {
            Some(sorted(parts, 2, |part| Some(usize::from(part.text.contains("wrap")))))
        }),
        "gap" => (&["row-gap", "column-gap"], sides),
        "place-items" => (&["align-items", "justify-items"], sides),
        "animation" | "-webkit-animation" => (
            &[
                "animation-name",
                "animation-fill-mode",
                "animation-direction",
                "animation-iteration-count",
                "animation-play-state",
                "animation-delay",
            ],
            animation,
        ),
        // Other names of one property.
        "word-wrap" => (&["overflow-wrap"], same),
        "font-variant-caps" => (&["font-variant"], same),
        "font-width" => (&["font-stretch"], same),
        "overflow-x" | "overflow-y" => (&["overflow"], same),
        "margin-inline-start" => (&["margin-left"], same),
        "margin-inline-end" => (&["margin-right"], same),
        "margin-block-start" => (&["margin-top"], same),
        "margin-block-end" => (&["margin-bottom"], same),
        "padding-inline-start" => (&["padding-left"], same),
        "padding-inline-end" => (&["padding-right"], same),
        "padding-block-start" => (&["padding-top"], same),
        "padding-block-end" => (&["padding-bottom"], same),
        "inline-size" => (&["width"], same),
        "block-size" => (&["height"], same),
        "-webkit-line-clamp" => (&["line-clamp"], same),
        "-webkit-text-stroke" => (&["-webkit-text-stroke-width"], border),
        "-webkit-transform" => (&["transform"], same),
        "-webkit-transform-origin" => (&["transform-origin"], same),
        "-webkit-filter" => (&["filter"], same),
        "-webkit-clip-path" => (&["clip-path"], same),
        "mask-image" | "-webkit-mask" | "-webkit-mask-image" => (&["mask"], same),
        _ => return None,
    })
}

/// The keywords that every property takes.
pub(super) fn is_wide_keyword(value: &str) -> bool {
    ["inherit", "initial", "unset", "revert", "revert-layer"]
        .iter()
        .any(|it| it.eq_ignore_ascii_case(value))
}

/// `None` if `name` is no shorthand. An invalid value has no longhands.
pub(super) fn expand(name: &str, value: &str) -> Option<Vec<(&'static str, String)>> {
    let (longhands, split) = shorthand(name)?;
    let values =
        if is_wide_keyword(value) { Some(vec![value.to_owned()]) } else { split(&parts(value)) };
    let or_initial =
        |value: &String| if value.is_empty() { "initial".to_owned() } else { value.clone() };
    Some(
        longhands
            .iter()
            .copied()
            .zip(values.unwrap_or_default().iter().cycle().map(or_initial))
            .collect(),
    )
}

fn same(parts: &[Part<'_>]) -> Option<Vec<String>> {
    (!parts.is_empty()).then(|| vec![join(parts)])
}

/// One to four values, clockwise from the top.
pub(super) fn sides(parts: &[Part<'_>]) -> Option<Vec<String>> {
    let order = [[0, 0, 0, 0], [0, 1, 0, 1], [0, 1, 2, 1], [0, 1, 2, 3]]
        .get(parts.len().checked_sub(1)?)?;
    Some(order.iter().map(|&index| parts[index].text.to_owned()).collect())
}

/// Hands each part to the longhand that `place` gives, if any.
fn sorted(
    parts: &[Part<'_>],
    count: usize,
    place: impl Fn(&Part<'_>) -> Option<usize>,
) -> Vec<String> {
    let of =
        |index| parts.iter().filter(|part| place(part) == Some(index)).cloned().collect::<Vec<_>>();
    (0..count).map(|index| join(&of(index))).collect()
}

fn is_colour(part: &Part<'_>) -> bool {
    Palette { current: Color::BLACK, dark: false }.colour(part.text).is_some()
}

fn is_length(part: &Part<'_>) -> bool {
    Units::default().length(part.text, 1.0).is_some()
}

fn is_among(part: &Part<'_>, keywords: &[&str]) -> bool {
    keywords.iter().any(|keyword| part.is(keyword))
}

fn border(parts: &[Part<'_>]) -> Option<Vec<String>> {
    let is_width =
        |part: &Part<'_>| is_length(part) || is_among(part, &["thin", "medium", "thick"]);
    Some(sorted(parts, 3, |part| {
        Some(if is_width(part) { 0 } else { 1 + usize::from(is_colour(part)) })
    }))
}

fn background(parts: &[Part<'_>]) -> Option<Vec<String>> {
    let is_image = |part: &Part<'_>| {
        part.url().is_some() || part.function().is_some_and(|it| it.ends_with("gradient"))
    };
    Some(sorted(
        parts,
        2,
        |part| if is_image(part) { Some(1) } else { is_colour(part).then_some(0) },
    ))
}

fn decoration(parts: &[Part<'_>]) -> Option<Vec<String>> {
    if parts.iter().any(|part| part.token == Token::Comma) {
        return None;
    }
    let is_line = |part: &Part<'_>| is_among(part, &["underline", "overline", "line-through"]);
    let is_style = |part: &Part<'_>| is_among(part, &["double", "dotted", "dashed", "wavy"]);
    Some(sorted(parts, 3, |part| {
        [is_line(part), is_colour(part), is_style(part)].iter().position(|&is| is)
    }))
}

fn flex(parts: &[Part<'_>]) -> Option<Vec<String>> {
    let is_number = |part: &&Part<'_>| matches!(part.token, Token::Number { .. });
    let (factors, basis): (Vec<_>, Vec<_>) = parts.iter().partition(is_number);
    let values = if parts.first()?.is("none") {
        ["0", "0", "auto"]
    } else {
        let factor = |index: usize| factors.get(index).map_or("1", |part| part.text);
        [factor(0), factor(1), basis.first().map_or("0", |part| part.text)]
    };
    Some(values.map(str::to_owned).into())
}

fn font(parts: &[Part<'_>]) -> Option<Vec<String>> {
    let place = |part: &Part<'_>| match &part.token {
        Token::Number { value, .. } if (100.0..=1000.0).contains(value) => Some(2),
        _ => match part.keyword()?.as_str() {
            "italic" | "oblique" => Some(0),
            "small-caps" => Some(1),
            "bold" | "bolder" | "lighter" => Some(2),
            word if word.ends_with("condensed") || word.ends_with("expanded") => Some(3),
            "normal" => Some(4),
            _ => None,
        },
    };
    let (front, back) = parts.split_at(parts.iter().position(|part| place(part).is_none())?);
    let (size, height, family) = match back {
        [size, slash, height, family @ ..] if slash.is_delimiter('/') => {
            (size, height.text, family)
        }
        [size, family @ ..] => (size, "", family),
        [] => return None,
    };
    let is_named =
        |word: String| word == "medium" || word.contains("small") || word.contains("large");
    if family.is_empty() || !(is_length(size) || size.keyword().is_some_and(is_named)) {
        return None;
    }
    let mut values = sorted(front, 4, place);
    values.extend([size.text.to_owned(), height.to_owned(), join(family), String::new()]);
    Some(values)
}

fn animation(parts: &[Part<'_>]) -> Option<Vec<String>> {
    let place = |part: &Part<'_>| match &part.token {
        Token::Number { .. } => Some(3),
        Token::QuotedString(_) => Some(0),
        _ => match part.keyword()?.as_str() {
            "forwards" | "backwards" | "both" | "none" => Some(1),
            "normal" | "reverse" | "alternate" | "alternate-reverse" => Some(2),
            "infinite" => Some(3),
            "linear" | "ease" | "ease-in" | "ease-out" | "ease-in-out" | "step-start"
            | "step-end" => None,
            "running" | "paused" => Some(4),
            _ => Some(0),
        },
    };
    let longhands = |item: &[Part<'_>]| {
        // The first time is the duration.
        let delay = item.iter().filter(|it| matches!(it.token, Token::Dimension { .. })).nth(1);
        [sorted(item, 5, place), vec![delay.map_or("", |it| it.text).to_owned()]].concat()
    };
    let items: Vec<_> = commas(parts).map(longhands).collect();
    let list =
        |index: usize| items.iter().map(|item| item[index].as_str()).collect::<Vec<_>>().join(",");
    Some((0..6).map(list).collect())
}
