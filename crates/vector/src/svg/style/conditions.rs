//! `@media` and `@supports`, for a colour screen that has the document's size.

use cssparser::Token;
use peniko::Color;

use super::colour::Palette;
use super::numbers::{Units, number};
use super::tokens::{Part, commas, join, parts};

/// What media queries ask about.
#[derive(Clone, Copy)]
pub(in crate::svg) struct Screen {
    pub(in crate::svg) size: [f32; 2],
    pub(in crate::svg) dark: bool,
}

/// `not`, `and` and `or` over what `test` says of each bracket. `None` is unknown, which `not` leaves so.
fn condition(terms: &[Part<'_>], test: &dyn Fn(&[Part<'_>]) -> Option<bool>) -> Option<bool> {
    match terms {
        [not, term] if not.is("not") => condition(std::slice::from_ref(term), test).map(|it| !it),
        [term] if term.token == Token::ParenthesisBlock => {
            let inner = parts(term.inner);
            let first = inner.first()?;
            let nested = first.is("not") || first.token == Token::ParenthesisBlock;
            if nested { condition(&inner, test) } else { test(&inner) }
        }
        [term] => (term.function()? == "selector").then_some(true),
        [_, word, ..] if word.is("and") || word.is("or") => {
            let decisive = word.is("or");
            let values: Vec<_> = terms
                .split(|part| part.is(word.text))
                .map(|term| condition(&term[..term.len().min(1)], test))
                .collect();
            if values.contains(&Some(decisive)) {
                return Some(decisive);
            }
            (!values.contains(&None)).then_some(!decisive)
        }
        _ => None,
    }
}

impl Screen {
    /// Whether a media query list holds. An empty one does.
    pub(super) fn matches(self, queries: &[Part<'_>]) -> bool {
        queries.is_empty() || commas(queries).any(|query| self.query(query) == Some(true))
    }

    fn query(self, query: &[Part<'_>]) -> Option<bool> {
        let test = |feature: &[Part<'_>]| self.feature(feature);
        let first = query.first()?;
        let typed = &query[usize::from(first.is("not") || first.is("only"))..];
        let Some(medium) = typed.first()?.keyword() else { return condition(query, &test) };
        let holds = matches!(medium.as_str(), "all" | "screen")
            && (typed.len() == 1 || condition(typed.get(2..)?, &test)?);
        Some(holds != first.is("not"))
    }

    fn feature(self, feature: &[Part<'_>]) -> Option<bool> {
        match feature {
            [name] => {
                let name = name.keyword()?;
                let word = self.word(&name).map(|word| !matches!(word, "none" | "no-preference"));
                word.or(self.measure(&name).map(|value| value != 0.0))
            }
            [name, colon, value @ ..] if colon.token == Token::Colon => {
                let name = name.keyword()?;
                if let Some(word) = self.word(&name) {
                    return Some(value.first()?.is(word));
                }
                let (name, value) = (name.trim_start_matches("-webkit-"), self.operand(value)?);
                Some(match name.split_at_checked(4) {
                    Some(("min-", name)) => self.measure(name)? >= value,
                    Some(("max-", name)) => self.measure(name)? <= value,
                    _ => self.measure(name)? == value,
                })
            }
            _ => self.range(feature),
        }
    }

    /// Such as `400px <= width < 700px`.
    fn range(self, feature: &[Part<'_>]) -> Option<bool> {
        let is_sign = |part: &Part<'_>| matches!(part.token, Token::Delim('<' | '>' | '='));
        let groups: Vec<_> = feature.chunk_by(|a, b| is_sign(a) == is_sign(b)).collect();
        let compare = |three: &[&[Part<'_>]]| {
            let order = self.operand(three[0])?.partial_cmp(&self.operand(three[2])?)?;
            let sign = ['<', '=', '>'][(order as i8 + 1) as usize];
            Some(three[1].iter().any(|part| part.is_delimiter(sign)))
        };
        let holds: Option<Vec<bool>> = groups.windows(3).step_by(2).map(compare).collect();
        holds?.into_iter().reduce(|a, b| a && b)
    }

    fn operand(self, value: &[Part<'_>]) -> Option<f32> {
        match value {
            [above, _, below] => Some(number(above.text)? / number(below.text)?),
            [part] => match &part.token {
                Token::Ident(_) => self.measure(&part.keyword()?),
                Token::Dimension { value, unit, .. } if *unit == "dpi" => Some(value / 96.0),
                Token::Dimension { value, unit, .. } if *unit == "dppx" || *unit == "x" => {
                    Some(*value)
                }
                _ => Units::default().length(part.text, f32::NAN),
            },
            _ => None,
        }
    }

    fn measure(self, feature: &str) -> Option<f32> {
        Some(match feature {
            "width" | "device-width" => self.size[0],
            "height" | "device-height" => self.size[1],
            "aspect-ratio" => self.size[0] / self.size[1],
            "resolution" | "device-pixel-ratio" => 1.0,
            "color" => 8.0,
            "monochrome" | "grid" => 0.0,
            _ => return None,
        })
    }

    fn word(self, feature: &str) -> Option<&'static str> {
        Some(match feature {
            "prefers-color-scheme" => ["light", "dark"][usize::from(self.dark)],
            "orientation" => ["portrait", "landscape"][usize::from(self.size[0] > self.size[1])],
            "prefers-reduced-motion" | "prefers-contrast" | "prefers-reduced-transparency" => {
                "no-preference"
            }
            "forced-colors" | "inverted-colors" | "hover" | "pointer" | "scripting" => "none",
            "color-gamut" => "srgb",
            _ => return None,
        })
    }
}

/// Whether an `@supports` condition holds. Colours are read to find out. Other standard properties count as supported,
/// as they are in a browser.
pub(super) fn supports(terms: &[Part<'_>]) -> bool {
    let test = |declaration: &[Part<'_>]| {
        let (name, value) = (declaration.first()?.keyword()?, join(declaration.get(2..)?));
        let is_colour = name.ends_with("color") || name == "fill" || name == "stroke";
        if is_colour && declaration.get(2)?.function().is_some_and(|it| it != "var" && it != "url")
        {
            return Some(Palette { current: Color::BLACK, dark: false }.colour(&value).is_some());
        }
        Some(!["-moz-", "-ms-", "-o-"].iter().any(|vendor| name.starts_with(vendor)))
    };
    condition(terms, &test) == Some(true)
}
