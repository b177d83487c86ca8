//! What an `@font-face` rule says.

use std::ops::RangeInclusive;

use crate::svg::fonts::Traits;
use crate::svg::style::FontRule;
use crate::svg::style::font::{Slant, families, slant, stretch, weight};
use crate::svg::style::tokens::{commas, parts};

pub(super) enum Source {
    Link(String),
    Installed(String),
}

pub(super) struct WebFace {
    pub(super) family: String,
    /// The first that can be read is used.
    pub(super) sources: Vec<Source>,
    pub(super) base: String,
    pub(super) traits: Traits,
    ranges: Vec<RangeInclusive<u32>>,
}

impl WebFace {
    pub(super) fn new(rule: &FontRule) -> Option<Self> {
        let get =
            |name: &str| rule.descriptors.iter().rfind(|it| it.name == name).map(|it| &*it.value);
        let sources = commas(&parts(get("src")?))
            .filter(|item| {
                !item.iter().any(|it| it.inner.contains("embedded-opentype") && it.url().is_none())
            })
            .filter_map(|item| {
                let first = item.first()?;
                let installed = || Some(Source::Installed(families(first.inner)?.pop()?));
                first.url().map(Source::Link).or_else(installed)
            })
            .collect();
        let mut weights =
            get("font-weight").unwrap_or("").split_whitespace().filter_map(|it| weight(it, 400));
        let least = weights.next().unwrap_or(400);
        let traits = Traits {
            weights: [least, weights.next().unwrap_or(least).max(least)].map(f32::from),
            stretch: get("font-stretch").and_then(stretch).unwrap_or(100).into(),
            slanted: get("font-style").and_then(slant).is_some_and(|it| it != Slant::Upright),
        };
        let ranges = get("unicode-range").and_then(|list| {
            cssparser::Parser::new(list)
                .parse_comma_separated(|it| {
                    Ok::<_, cssparser::ParseError<()>>(cssparser::UnicodeRange::parse(it)?)
                })
                .ok()
        });
        let ranges = ranges
            .map_or(vec![0..=u32::MAX], |list| list.iter().map(|it| it.start..=it.end).collect());
        let family = families(get("font-family")?)?.pop()?;
        Some(Self { family, sources, base: rule.base.clone(), traits, ranges })
    }

    pub(super) fn is_for(&self, character: char) -> bool {
        self.ranges.iter().any(|range| range.contains(&character.into()))
    }
}
