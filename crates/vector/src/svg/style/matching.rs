//! Finds the rules that apply to each element, through an index.
//!
//! A rule is filed under something that its element must have, or else one of its ancestors. An element is then tried
//! against a few rules, however many there are.

use std::cell::Cell;
use std::collections::HashMap;
use std::ops::Range;

use selectors::attr::{AttrSelectorOperator, ParsedCaseSensitivity};
use selectors::context::{MatchingForInvalidation, NeedsSelectorFlags, QuirksMode, SelectorCaches};
use selectors::matching::{MatchingContext, MatchingMode, matches_selector};
use selectors::parser::{Combinator, Component, Selector};
use usvg::roxmltree::{Document, Node};

use super::selector::{Css, Element, Pseudo};
use super::sheet::Sheet;
use crate::Error;

/// Rules tried and elements visited, in a document and for each of its nodes. A step takes some nanoseconds.
const MAX_STEPS: usize = 50_000_000;
const MAX_STEPS_PER_NODE: usize = 1000;
/// What a declaration that applies counts as. It is kept and read, where a step only looks.
const STEPS_PER_DECLARATION: usize = 4;

/// From the least to the most telling.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Key<'a> {
    Any,
    Tag(&'a str),
    Attribute(&'a str),
    Class(&'a str),
    Value(&'a str, &'a str),
}

impl<'a> Key<'a> {
    fn of(component: &'a Component<Css>) -> Self {
        match component {
            Component::LocalName(tag) => Self::Tag(&tag.name.0),
            Component::Class(class) => Self::Class(&class.0),
            Component::ID(id) => Self::Value("id", &id.0),
            Component::AttributeInNoNamespace {
                local_name,
                operator: AttrSelectorOperator::Equal,
                value,
                case_sensitivity,
            } if *case_sensitivity != ParsedCaseSensitivity::AsciiCaseInsensitive => {
                Self::Value(&local_name.0, &value.0)
            }
            Component::AttributeInNoNamespace { local_name, .. }
            | Component::AttributeInNoNamespaceExists { local_name, .. } => {
                Self::Attribute(&local_name.0)
            }
            _ => Self::Any,
        }
    }

    /// The best key of a selector's subject, and that of the nearest ancestor with a class or a value.
    fn of_selector(selector: &'a Selector<Css>) -> (Self, Option<Self>) {
        let mut compounds = selector.iter();
        let own = compounds.by_ref().map(Self::of).max().unwrap_or(Self::Any);
        while let Some(combinator) = compounds.next_sequence() {
            let key = compounds.by_ref().map(Self::of).max().filter(|key| key.is_rare());
            if key.is_some() && matches!(combinator, Combinator::Child | Combinator::Descendant) {
                return (own, key);
            }
        }
        (own, None)
    }

    fn is_rare(self) -> bool {
        matches!(self, Self::Class(_) | Self::Value(..))
    }
}

/// The blocks that apply to each node, from the weakest to the strongest.
#[derive(Default)]
pub(super) struct Matches {
    /// By node. It is empty if there are no rules.
    ranges: Vec<Range<u32>>,
    rules: Vec<u32>,
}

#[derive(Default)]
struct Index<'a> {
    own: HashMap<Key<'a>, Vec<u32>>,
    /// Rules that apply only below an element with the key, each with its subject's key.
    below: HashMap<Key<'a>, Vec<(Key<'a>, u32)>>,
    /// Attributes that some rule is filed under.
    attributes: std::collections::HashSet<&'a str>,
}

impl<'a> Index<'a> {
    fn new(sheet: &'a Sheet) -> Self {
        let mut index = Self::default();
        let keys: Vec<_> =
            sheet.rules.iter().map(|rule| Key::of_selector(&rule.selector)).collect();
        let mut uses = HashMap::<Key<'_>, usize>::new();
        for key in keys.iter().flat_map(|&(own, above)| [Some(own), above]).flatten() {
            *uses.entry(key).or_default() += 1;
            if let Key::Attribute(name) | Key::Value(name, _) = key {
                index.attributes.insert(name);
            }
        }
        for (number, (own, above)) in (0..).zip(keys) {
            match above.filter(|above| !own.is_rare() || uses[above] < uses[&own]) {
                Some(above) => index.below.entry(above).or_default().push((own, number)),
                None => index.own.entry(own).or_default().push(number),
            }
        }
        index
    }

    fn keys(&self, node: Node<'a, 'a>, keys: &mut Vec<Key<'a>>) {
        keys.clear();
        keys.extend([Key::Any, Key::Tag(node.tag_name().name())]);
        keys.extend(node.attribute("class").unwrap_or("").split_ascii_whitespace().map(Key::Class));
        for attribute in node.attributes().filter(|it| self.attributes.contains(it.name())) {
            keys.extend([
                Key::Attribute(attribute.name()),
                Key::Value(attribute.name(), attribute.value()),
            ]);
        }
        keys.sort_unstable();
        keys.dedup();
    }
}

impl Matches {
    pub(super) fn find<'a>(xml: &'a Document<'a>, sheet: &'a Sheet) -> Result<Self, Error> {
        let mut matches = Self::default();
        if sheet.rules.is_empty() {
            return Ok(matches);
        }
        let identities = vec![0; xml.descendants().count()];
        matches.ranges.resize(identities.len(), 0..0);
        let limit = MAX_STEPS.max(identities.len().saturating_mul(MAX_STEPS_PER_NODE));
        let (steps, mut caches) = (Cell::new(limit), SelectorCaches::default());
        let spend = |count: usize| steps.set(steps.get().saturating_sub(count));

        let mut index = Index::new(sheet);
        let (mut keys, mut ancestors, mut opened) = (Vec::new(), Vec::new(), Vec::new());
        for node in xml.descendants().filter(Node::is_element) {
            // An ancestor's rules are in `own` only while we are below it.
            while let Some((_, kept)) = ancestors.pop_if(|(open, _)| Some(*open) != node.parent()) {
                for (key, rules) in opened.drain(kept..).rev() {
                    for (own, _) in &rules as &Vec<_> {
                        index.own.get_mut(own).and_then(Vec::pop);
                    }
                    index.below.insert(key, rules);
                }
            }
            index.keys(node, &mut keys);
            let (start, element) =
                (matches.rules.len(), Element { node, steps: &steps, identities: &identities });
            for &number in keys.iter().filter_map(|key| index.own.get(key)).flatten() {
                let rule = &sheet.rules[number as usize];
                spend(1);
                if applies(&rule.selector, element, &mut caches) {
                    spend(STEPS_PER_DECLARATION * sheet.blocks[rule.block].len());
                    matches.rules.push(number);
                }
            }
            if steps.get() == 0 {
                let (what, limit) = ("steps to match CSS selectors", limit as u64);
                return Err(Error::TooMany { what, count: limit + 1, limit });
            }
            matches.rules[start..].sort_unstable_by_key(|&number| {
                let rule = &sheet.rules[number as usize];
                (rule.layer, rule.selector.specificity(), rule.block)
            });
            matches.ranges[node.id().get_usize()] = start as u32..matches.rules.len() as u32;

            ancestors.push((node, opened.len()));
            for key in keys.iter().filter(|_| node.has_children()) {
                let Some(rules) = index.below.remove(key) else { continue };
                spend(rules.len());
                rules
                    .iter()
                    .for_each(|&(own, number)| index.own.entry(own).or_default().push(number));
                opened.push((*key, rules));
            }
        }
        Ok(matches)
    }

    /// Places in [`Sheet::rules`]. Those for `::before` and `::after` are among them.
    pub(super) fn of(&self, node: Node<'_, '_>) -> &[u32] {
        let range = self.ranges.get(node.id().get_usize());
        range.map_or(&[], |range| &self.rules[range.start as usize..range.end as usize])
    }
}

fn applies(selector: &Selector<Css>, element: Element<'_>, caches: &mut SelectorCaches) -> bool {
    let mode = match selector.pseudo_element() {
        None => MatchingMode::Normal,
        Some(Pseudo::Generated) => MatchingMode::ForStatelessPseudoElement,
        Some(Pseudo::Other) => return false,
    };
    let (flags, invalidation) = (NeedsSelectorFlags::No, MatchingForInvalidation::No);
    let mut context =
        MatchingContext::new(mode, None, caches, QuirksMode::NoQuirks, flags, invalidation);
    matches_selector(selector, 0, None, element, &mut context)
}
