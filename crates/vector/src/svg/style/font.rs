//! The properties that choose a font and its features.

use std::rc::Rc;

use cssparser::Token;

use super::cascade::Specified;
use super::numbers::{INITIAL_FONT_SIZE, Units, number};
use super::tokens::{Part, choose, commas, parts};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::svg) enum Slant {
    Upright,
    Italic,
    Oblique,
}

/// Four letters and a value. The value is the bits of an `f32`, so that a style can be a key.
pub(in crate::svg) type Setting = ([u8; 4], u32);

/// All that decides a text's glyphs, but for its size.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::svg) struct FontStyle {
    /// Generic families are among them, by name.
    pub(in crate::svg) families: Vec<String>,
    pub(in crate::svg) weight: u16,
    /// In percent of the normal width.
    pub(in crate::svg) stretch: u16,
    pub(in crate::svg) slant: Slant,
    pub(in crate::svg) small_caps: bool,
    pub(in crate::svg) kerning: bool,
    pub(in crate::svg) ligatures: bool,
    pub(in crate::svg) tabular: bool,
    pub(in crate::svg) optical_sizing: bool,
    pub(in crate::svg) variations: Vec<Setting>,
    pub(in crate::svg) features: Vec<Setting>,
}

impl Default for FontStyle {
    fn default() -> Self {
        Self {
            families: Vec::new(),
            weight: 400,
            stretch: 100,
            slant: Slant::Upright,
            small_caps: false,
            kerning: true,
            ligatures: true,
            tabular: false,
            optical_sizing: true,
            variations: Vec::new(),
            features: Vec::new(),
        }
    }
}

impl FontStyle {
    pub(super) fn child(self: &Rc<Self>, specified: &Specified<'_>) -> Rc<Self> {
        let chooses =
            |name: &str| (name.starts_with("font") && name != "font-size") || name == "kerning";
        if !specified.entries.iter().any(|entry| chooses(&entry.name)) {
            return Rc::clone(self);
        }
        let (mut own, initial) = (Self::clone(self), Self::default());
        specified.apply("font-family", &mut own.families, &initial.families, families);
        specified
            .apply("font-weight", &mut own.weight, &initial.weight, |it| weight(it, self.weight));
        specified.apply("font-stretch", &mut own.stretch, &initial.stretch, stretch);
        specified.apply("font-style", &mut own.slant, &initial.slant, slant);
        specified.apply("font-variant", &mut own.small_caps, &false, |it| {
            Some(it.contains("small-caps"))
        });
        specified.apply("kerning", &mut own.kerning, &true, |it| {
            Some(Units::default().length(it, 1.0) != Some(0.0))
        });
        specified.apply("font-kerning", &mut own.kerning, &true, |it| Some(it != "none"));
        specified.apply("font-variant-ligatures", &mut own.ligatures, &true, |it| {
            Some(it != "none" && !it.contains("no-common-ligatures"))
        });
        specified.apply("font-variant-numeric", &mut own.tabular, &false, |it| {
            Some(it.contains("tabular-nums"))
        });
        specified
            .apply("font-optical-sizing", &mut own.optical_sizing, &true, |it| Some(it != "none"));
        specified.apply(
            "font-variation-settings",
            &mut own.variations,
            &initial.variations,
            settings,
        );
        specified.apply("font-feature-settings", &mut own.features, &initial.features, settings);
        if own == **self { Rc::clone(self) } else { Rc::new(own) }
    }
}

/// The most families in a list, and settings in one. Each is looked at for each run of text.
const MAX_ITEMS: usize = 64;

pub(in crate::svg) fn families(value: &str) -> Option<Vec<String>> {
    let word = |part: &Part<'_>| {
        if let Token::Ident(word) = &part.token { Some(word.to_string()) } else { None }
    };
    let family = |item: &[Part<'_>]| match item {
        [] => None,
        [quoted] if quoted.string().is_some() => quoted.string().map(str::to_owned),
        words => Some(words.iter().map(word).collect::<Option<Vec<_>>>()?.join(" ")),
    };
    commas(&parts(value)).take(MAX_ITEMS).map(family).collect()
}

/// `bolder` and `lighter` follow the table in CSS Fonts 4, section 2.2.1.
pub(in crate::svg) fn weight(value: &str, inherited: u16) -> Option<u16> {
    let bolder = match inherited {
        ..350 => 400,
        350..550 => 700,
        _ => inherited.max(900),
    };
    let lighter = match inherited {
        ..550 => inherited.min(100),
        550..750 => 400,
        _ => 700,
    };
    choose(value, &[("normal", 400), ("bold", 700), ("bolder", bolder), ("lighter", lighter)])
        .or_else(|| {
            number(value).filter(|it| (1.0..=1000.0).contains(it)).map(|it| it.round() as u16)
        })
}

pub(in crate::svg) fn stretch(value: &str) -> Option<u16> {
    let table = [
        ("ultra-condensed", 50),
        ("extra-condensed", 62),
        ("condensed", 75),
        ("narrower", 75),
        ("semi-condensed", 87),
        ("normal", 100),
        ("semi-expanded", 112),
        ("expanded", 125),
        ("wider", 125),
        ("extra-expanded", 150),
        ("ultra-expanded", 200),
    ];
    choose(value, &table)
        .or_else(|| value.strip_suffix('%')?.parse::<f32>().ok().map(|it| it as u16))
}

pub(in crate::svg) fn slant(value: &str) -> Option<Slant> {
    let table =
        [("normal", Slant::Upright), ("italic", Slant::Italic), ("oblique", Slant::Oblique)];
    choose(value.split_whitespace().next()?, &table)
}

fn settings(value: &str) -> Option<Vec<Setting>> {
    if value.eq_ignore_ascii_case("normal") {
        return Some(Vec::new());
    }
    let setting = |item: &[Part<'_>]| {
        let tag = item.first()?.string()?.as_bytes().try_into().ok()?;
        let value = item.get(1).map_or("on", |part| part.text);
        Some((tag, choose(value, &[("on", 1.0), ("off", 0.0)]).or(number(value))?.to_bits()))
    };
    commas(&parts(value)).take(MAX_ITEMS).map(setting).collect()
}

/// The size, and whether it still follows from `medium`.
pub(super) fn font_size(
    value: &str,
    parent: Units,
    parent_is_default: bool,
) -> Option<(f32, bool)> {
    /// From one keyword to the next, for `larger` and `smaller`.
    const STEP: f32 = 1.2;

    // Browsers' table, for a `medium` of 16 pixels.
    let named = [
        ("xx-small", 9.0),
        ("x-small", 10.0),
        ("small", 13.0),
        ("medium", INITIAL_FONT_SIZE),
        ("large", 18.0),
        ("x-large", 24.0),
        ("xx-large", 32.0),
        ("xxx-large", 48.0),
    ];
    if let Some(size) = choose(value, &named) {
        return Some((size, true));
    }
    let is_relative =
        value.ends_with(['%', 'r']) || (value.ends_with("em") && !value.ends_with("rem"));
    let size = choose(value, &[("larger", parent.em * STEP), ("smaller", parent.em / STEP)])
        .or(parent.length(value, parent.em))?;
    (size >= 0.0 && size.is_finite()).then_some((size, is_relative && parent_is_default))
}
