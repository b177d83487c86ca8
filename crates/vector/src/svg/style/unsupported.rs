//! Valid CSS that a browser draws and that is not followed here, so that it can be reported.

use cssparser::Token;

use super::cascade::Specified;
use super::tokens::{Part, parts};

/// Functions whose values are not worked out, besides those that `@function` defines.
const FUNCTIONS: [&str; 4] = ["if", "attr", "sibling-index", "sibling-count"];
/// Units that are not.
const UNITS: [&str; 8] = ["lh", "rlh", "cqw", "cqh", "cqi", "cqb", "cqmin", "cqmax"];

/// Properties of any element, and the values with which they draw nothing.
const PROPERTIES: [(&str, &[&str]); 4] = [
    ("offset-path", &["none"]),
    ("outline-style", &["none", "hidden"]),
    ("font-size-adjust", &["none"]),
    ("text-decoration-style", &["solid"]),
];

impl Specified<'_> {
    /// The first of `properties` that has another value than its harmless ones.
    pub(in crate::svg) fn any_but(
        &self,
        properties: &[(&'static str, &[&str])],
    ) -> Option<&'static str> {
        let differs = |(name, harmless): &&(&str, &[&str])| {
            let value = self.get(name, Some);
            value.is_some_and(|value| !harmless.iter().any(|it| it.eq_ignore_ascii_case(value)))
        };
        properties.iter().find(differs).map(|(name, _)| *name)
    }

    /// The name of a rule, a property, a function or a unit that would change how the element looks.
    pub(in crate::svg) fn unsupported(&self) -> Option<String> {
        let mut declared = self.entries.iter().filter(|entry| !entry.is_hint).peekable();
        declared.peek()?;
        let in_entries = declared.find_map(|entry| match &*entry.name {
            name if name.starts_with('@') || name == "all" => Some(name.to_owned()),
            // Few values can hold one, and the rest are not worth splitting.
            _ if entry.value.contains(['(', 'q']) || entry.value.contains("lh") => {
                unknown(&parts(&entry.value))
            }
            _ => None,
        });
        in_entries.or_else(|| self.any_but(&PROPERTIES).map(str::to_owned))
    }
}

fn unknown(list: &[Part<'_>]) -> Option<String> {
    list.iter().find_map(|part| match (&part.token, part.function()) {
        (Token::Dimension { unit, .. }, _) if UNITS.contains(&&**unit) => {
            Some(format!("the unit {unit}"))
        }
        (_, Some(name)) if name.starts_with("--") || FUNCTIONS.contains(&&*name) => {
            Some(format!("{name}()"))
        }
        _ => unknown(&parts(part.inner)),
    })
}
