//! An element's declarations, in the order in which they win.

use std::borrow::Cow;
use std::collections::HashMap;
use std::rc::Rc;

use usvg::roxmltree::{Document, Node};

use super::animation::Animation;
use super::matching::Matches;
use super::sheet::{Declaration, Sheet, declarations};
use super::shorthand::{expand, is_wide_keyword};
use super::variables::{Variables, has_var};
use crate::Error;

/// A longhand's value, with its variables substituted.
pub(in crate::svg) struct Entry<'a> {
    pub(in crate::svg) name: Cow<'a, str>,
    pub(in crate::svg) value: Cow<'a, str>,
    /// Whether it comes from an attribute of that name, or from a browser's defaults.
    pub(in crate::svg) is_hint: bool,
    /// If so and it is invalid, it still hides the weaker ones.
    had_variable: bool,
}

/// What wins for a property.
pub(in crate::svg) enum Cascaded<T> {
    Value(T),
    Inherit,
    Initial,
    /// Nothing valid is declared, or `unset` is.
    Unset,
}

/// All that is declared for an element, strongest first. Nothing is parsed until it is asked for, and an invalid value
/// gives way to the next.
pub(in crate::svg) struct Specified<'a> {
    pub(in crate::svg) entries: Vec<Entry<'a>>,
    pub(super) variables: Rc<Variables>,
    /// Whether `::before` or `::after` adds something to it.
    pub(in crate::svg) has_generated_content: bool,
}

impl<'a> Specified<'a> {
    pub(in crate::svg) fn cascade<'s, T>(
        &'s self,
        name: &str,
        parse: impl Fn(&'s Entry<'a>) -> Option<T>,
    ) -> Cascaded<T> {
        for entry in self.entries.iter().filter(|entry| entry.name == name) {
            if is_wide_keyword(&entry.value) {
                return match entry.value.to_ascii_lowercase().as_str() {
                    "inherit" => Cascaded::Inherit,
                    "initial" => Cascaded::Initial,
                    _ => Cascaded::Unset,
                };
            }
            match parse(entry) {
                Some(value) => return Cascaded::Value(value),
                None if entry.had_variable => break,
                None => {}
            }
        }
        Cascaded::Unset
    }

    /// A property that is not inherited. `None` stands for its initial value.
    pub(in crate::svg) fn get<'s, T>(
        &'s self,
        name: &str,
        parse: impl Fn(&'s str) -> Option<T>,
    ) -> Option<T> {
        match self.cascade(name, |entry| parse(&entry.value)) {
            Cascaded::Value(value) => Some(value),
            _ => None,
        }
    }

    /// Updates an inherited property.
    pub(super) fn apply<T: Clone>(
        &self,
        name: &str,
        field: &mut T,
        initial: &T,
        parse: impl Fn(&str) -> Option<T>,
    ) {
        match self.cascade(name, |entry| parse(&entry.value)) {
            Cascaded::Value(value) => *field = value,
            Cascaded::Initial => field.clone_from(initial),
            Cascaded::Inherit | Cascaded::Unset => {}
        }
    }

    /// Whether a property that is not inherited has a keyword as its value.
    pub(in crate::svg) fn is(&self, name: &str, keyword: &str) -> bool {
        self.get(name, Some).is_some_and(|value| value.eq_ignore_ascii_case(keyword))
    }

    /// The lists of the other properties repeat to the length of the names'.
    pub(in crate::svg) fn animations(&self) -> impl Iterator<Item = Animation<'_>> {
        /// Real elements have a few.
        const MAX_ANIMATIONS: usize = 16;

        let names = self.get("animation-name", Some).into_iter().flat_map(|list| list.split(','));
        let animation = |(index, name)| {
            let setting = |property| {
                let list = self.get(property, Some).unwrap_or("");
                list.split(',').cycle().nth(index).unwrap_or("").trim()
            };
            Animation {
                name: str::trim(name).trim_matches(['"', '\'']),
                fill: setting("animation-fill-mode"),
                direction: setting("animation-direction"),
                count: setting("animation-iteration-count"),
                is_paused: setting("animation-play-state") == "paused",
                delay: setting("animation-delay")
                    .trim_end_matches(['m', 's'])
                    .parse()
                    .unwrap_or(0.0),
            }
        };
        names.take(MAX_ANIMATIONS).enumerate().map(animation)
    }

    /// Adds values that win over all others, as those of SMIL animations do.
    pub(in crate::svg) fn override_with(&mut self, values: &[(&'a str, Cow<'a, str>)]) {
        let count = self.entries.len();
        values.iter().for_each(|(name, value)| self.push((*name).into(), value.clone(), true));
        let added = self.entries.len() - count;
        self.entries.rotate_right(added);
    }

    fn push(&mut self, name: Cow<'a, str>, value: Cow<'a, str>, is_hint: bool) {
        // Geometry is long, and cannot hold a variable where it is an attribute.
        let had_variable = !(is_hint && name == "d") && has_var(&value);
        let value = match had_variable.then(|| self.variables.substitute(&value)) {
            Some(substituted) => substituted.map_or("unset".into(), Cow::Owned),
            None => value,
        };
        match expand(&name, &value) {
            Some(longhands) => self.entries.extend(longhands.into_iter().map(|(name, value)| {
                Entry { name: name.into(), value: value.into(), is_hint, had_variable }
            })),
            None => self.entries.push(Entry { name, value, is_hint, had_variable }),
        }
    }
}

/// A document's style sheets, matched to its elements.
pub(in crate::svg) struct Cascade<'a> {
    sheet: &'a Sheet,
    matches: Matches,
}

fn borrowed<'a>(it: &'a Declaration<'_>) -> Declaration<'a> {
    Declaration {
        name: Cow::Borrowed(&it.name),
        value: Cow::Borrowed(&it.value),
        important: it.important,
    }
}

impl<'a> Cascade<'a> {
    pub(in crate::svg) fn new(xml: &'a Document<'a>, sheet: &'a Sheet) -> Result<Self, Error> {
        Ok(Self { sheet, matches: Matches::find(xml, sheet)? })
    }

    /// Every value in the style sheets.
    pub(in crate::svg) fn values(&self) -> impl Iterator<Item = &str> {
        self.sheet.blocks.iter().flatten().map(|declaration| &*declaration.value)
    }

    /// `hints` are weaker than any rule, and come strongest first.
    pub(in crate::svg) fn specified(
        &self,
        node: Node<'a, 'a>,
        hints: impl IntoIterator<Item = (&'a str, Cow<'a, str>)>,
        inherited: &Rc<Variables>,
    ) -> Specified<'a> {
        let mut specified = Specified {
            entries: Vec::new(),
            variables: Rc::clone(inherited),
            has_generated_content: false,
        };
        let mut list = Vec::new();
        for rule in self.matches.of(node).iter().map(|&rule| &self.sheet.rules[rule as usize]) {
            let block = &self.sheet.blocks[rule.block];
            if !rule.selector.has_pseudo_element() {
                list.extend(block.iter().map(borrowed));
            } else if let Some(content) = block.iter().rfind(|it| it.name == "content") {
                specified.has_generated_content =
                    !matches!(&*content.value, "none" | "normal" | "''" | "\"\"");
            }
        }
        list.extend(node.attribute("style").map(declarations).unwrap_or_default());
        list.sort_by_key(|it| it.important);

        let custom = list.iter().filter(|it| it.name.starts_with("--"));
        let custom: HashMap<&str, &str> = custom.map(|it| (&*it.name, &*it.value)).collect();
        if !custom.is_empty() {
            specified.variables = Rc::new(Variables::new(custom, inherited));
        }
        // Animations lie between the important declarations and the others.
        let mut below_important = 0;
        for it in list.into_iter().rev().filter(|it| !it.name.starts_with("--")) {
            specified.push(it.name, it.value, false);
            if it.important {
                below_important = specified.entries.len();
            }
        }
        if !self.sheet.keyframes.is_empty() {
            let held = |animation: Animation<'_>| {
                Some(&self.sheet.keyframes.get(animation.name)?[animation.held_end()?])
            };
            let frames: Vec<_> = specified.animations().filter_map(held).collect();
            let weaker = specified.entries.split_off(below_important);
            for it in frames.into_iter().flatten().rev().map(borrowed) {
                specified.push(it.name, it.value, false);
            }
            specified.entries.extend(weaker);
        }
        hints.into_iter().for_each(|(name, value)| specified.push(name.into(), value, true));
        specified
    }
}
