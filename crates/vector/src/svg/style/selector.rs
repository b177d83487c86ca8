//! Binds the `selectors` crate to the XML tree.

use std::cell::Cell;
use std::collections::HashMap;
use std::fmt;

use cssparser::{ParseError, ToCss};
use selectors::attr::{AttrSelectorOperation, CaseSensitivity, NamespaceConstraint};
use selectors::matching::{ElementSelectorFlags, MatchingContext};
use selectors::parser::SelectorParseErrorKind;
use unicode_bidi::{Direction, get_base_direction_full};
use usvg::roxmltree::Node;

use crate::svg::markup::HTML_NAMESPACE;

#[derive(Clone, Debug)]
pub(super) struct Css;

impl selectors::SelectorImpl for Css {
    type ExtraMatchingData<'a> = ();
    type AttrValue = Name;
    type Identifier = Name;
    type LocalName = Name;
    type NamespaceUrl = Name;
    type NamespacePrefix = Name;
    type BorrowedNamespaceUrl = Name;
    type BorrowedLocalName = Name;
    type NonTSPseudoClass = State;
    type PseudoElement = Pseudo;
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Name(pub(super) String);

impl From<&str> for Name {
    fn from(name: &str) -> Self {
        Self(name.to_owned())
    }
}

impl AsRef<str> for Name {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl ToCss for Name {
    fn to_css<W: fmt::Write>(&self, out: &mut W) -> fmt::Result {
        cssparser::serialize_identifier(&self.0, out)
    }
}

impl precomputed_hash::PrecomputedHash for Name {
    /// For Bloom filters, which the index makes needless.
    fn precomputed_hash(&self) -> u32 {
        0
    }
}

/// A pseudo-class that does not follow from the tree's shape.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum State {
    Link,
    Language(String),
    Direction(String),
    /// Such as `:hover`, which never holds in a picture.
    Interaction,
}

impl ToCss for State {
    fn to_css<W: fmt::Write>(&self, out: &mut W) -> fmt::Result {
        write!(out, ":{self:?}")
    }
}

impl selectors::parser::NonTSPseudoClass for State {
    fn is_active_or_hover(&self) -> bool {
        *self == Self::Interaction
    }

    fn is_user_action_state(&self) -> bool {
        *self == Self::Interaction
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Pseudo {
    /// `::before` or `::after`.
    Generated,
    Other,
}

impl ToCss for Pseudo {
    fn to_css<W: fmt::Write>(&self, out: &mut W) -> fmt::Result {
        write!(out, "::{self:?}")
    }
}

impl selectors::parser::PseudoElement for Pseudo {}

/// A style sheet's `@namespace` rules. The default namespace has the empty prefix.
#[derive(Default)]
pub(super) struct Namespaces(pub(super) HashMap<String, String>);

type Parsed<T> = Result<T, ParseError<SelectorParseErrorKind>>;

fn unknown<T>() -> Parsed<T> {
    Err(ParseError::custom(SelectorParseErrorKind::UnsupportedPseudoClassOrElement))
}

impl<'i> selectors::Parser<'i> for Namespaces {
    type Impl = Css;
    type Error = SelectorParseErrorKind;

    fn parse_nth_child_of(&self) -> bool {
        true
    }

    fn parse_is_and_where(&self) -> bool {
        true
    }

    fn parse_has(&self) -> bool {
        true
    }

    fn parse_parent_selector(&self) -> bool {
        true
    }

    fn parse_host(&self) -> bool {
        true
    }

    fn parse_non_ts_pseudo_class(&self, name: &str) -> Parsed<State> {
        match name.to_ascii_lowercase().as_str() {
            "link" | "any-link" => Ok(State::Link),
            "hover" | "active" | "focus" | "focus-visible" | "focus-within" | "visited"
            | "target" | "checked" | "disabled" | "enabled" | "fullscreen" | "invalid" | "open" => {
                Ok(State::Interaction)
            }
            _ => unknown(),
        }
    }

    fn parse_non_ts_functional_pseudo_class(
        &self,
        name: &str,
        input: &mut cssparser::Parser<'i>,
        _after_part: bool,
    ) -> Parsed<State> {
        match name.to_ascii_lowercase().as_str() {
            "lang" => Ok(State::Language(input.expect_ident_or_string()?.to_ascii_lowercase())),
            "dir" => Ok(State::Direction(input.expect_ident()?.to_ascii_lowercase())),
            _ => unknown(),
        }
    }

    fn parse_pseudo_element(&self, name: &str) -> Parsed<Pseudo> {
        match name.to_ascii_lowercase().as_str() {
            "before" | "after" => Ok(Pseudo::Generated),
            name if name.starts_with("-moz-") || name.starts_with("-ms-") => unknown(),
            _ => Ok(Pseudo::Other),
        }
    }

    fn default_namespace(&self) -> Option<Name> {
        self.namespace_for_prefix(&Name::default())
    }

    fn namespace_for_prefix(&self, prefix: &Name) -> Option<Name> {
        self.0.get(&prefix.0).cloned().map(Name)
    }
}

/// An element, with the count of steps that matching may still take. At zero the tree appears to end.
#[derive(Clone, Copy, Debug)]
pub(super) struct Element<'a> {
    pub(super) node: Node<'a, 'a>,
    pub(super) steps: &'a Cell<usize>,
    /// A byte for each node, whose address identifies it.
    pub(super) identities: &'a [u8],
}

impl<'a> Element<'a> {
    fn step(&self, to: Option<Node<'a, 'a>>) -> Option<Self> {
        self.steps.set(self.steps.get().checked_sub(1)?);
        Some(Self { node: to?, ..*self })
    }

    /// What an HTML element's `dir` attribute says. `:dir()` does not look at the property `direction`.
    fn direction(&self) -> Option<&'static str> {
        let is_html = self.node.tag_name().namespace() == Some(HTML_NAMESPACE);
        let value = self.node.attribute("dir").filter(|_| is_html)?;
        if !value.eq_ignore_ascii_case("auto") {
            return ["ltr", "rtl"].into_iter().find(|it| it.eq_ignore_ascii_case(value));
        }
        let nodes = self.node.descendants().take_while(|&node| self.step(Some(node)).is_some());
        let mut texts = nodes.filter(Node::is_text).filter_map(|node| node.text());
        let strong = texts.find_map(|text| {
            self.steps.set(self.steps.get().saturating_sub(text.len()));
            Some(get_base_direction_full(text)).filter(|it| *it != Direction::Mixed)
        });
        Some(if strong == Some(Direction::Rtl) { "rtl" } else { "ltr" })
    }
}

impl selectors::Element for Element<'_> {
    type Impl = Css;

    fn opaque(&self) -> selectors::OpaqueElement {
        selectors::OpaqueElement::new(&self.identities[self.node.id().get_usize()])
    }

    fn parent_element(&self) -> Option<Self> {
        self.step(self.node.parent_element())
    }

    fn prev_sibling_element(&self) -> Option<Self> {
        self.step(self.node.prev_sibling_element())
    }

    fn next_sibling_element(&self) -> Option<Self> {
        self.step(self.node.next_sibling_element())
    }

    fn first_element_child(&self) -> Option<Self> {
        self.step(self.node.first_element_child())
    }

    fn has_local_name(&self, name: &Name) -> bool {
        self.node.tag_name().name() == name.0
    }

    fn has_namespace(&self, namespace: &Name) -> bool {
        self.node.tag_name().namespace().unwrap_or("") == namespace.0
    }

    fn is_same_type(&self, other: &Self) -> bool {
        self.node.tag_name() == other.node.tag_name()
    }

    fn attr_matches(
        &self,
        namespace: &NamespaceConstraint<&Name>,
        name: &Name,
        operation: &AttrSelectorOperation<&Name>,
    ) -> bool {
        self.node.attributes().any(|attribute| {
            let in_namespace = match namespace {
                NamespaceConstraint::Any => true,
                NamespaceConstraint::Specific(it) => attribute.namespace().unwrap_or("") == it.0,
            };
            attribute.name() == name.0 && in_namespace && operation.eval_str(attribute.value())
        })
    }

    fn match_non_ts_pseudo_class(&self, state: &State, _: &mut MatchingContext<'_, Css>) -> bool {
        match state {
            State::Link => self.is_link(),
            State::Language(wanted) => {
                let mut line = std::iter::successors(Some(*self), Self::parent_element);
                line.find_map(|element| element.node.attribute("lang")).is_some_and(|language| {
                    format!("{language}-").to_ascii_lowercase().starts_with(&format!("{wanted}-"))
                })
            }
            State::Direction(wanted) => {
                let mut line = std::iter::successors(Some(*self), Self::parent_element);
                line.find_map(|element| element.direction()).unwrap_or("ltr") == wanted
            }
            State::Interaction => false,
        }
    }

    fn is_link(&self) -> bool {
        self.node.tag_name().name() == "a" && self.node.attribute("href").is_some()
    }

    fn has_id(&self, id: &Name, _: CaseSensitivity) -> bool {
        self.node.attribute("id") == Some(&id.0)
    }

    fn has_class(&self, name: &Name, _: CaseSensitivity) -> bool {
        let classes = self.node.attribute("class").unwrap_or("");
        classes.split_ascii_whitespace().any(|class| class == name.0)
    }

    fn is_empty(&self) -> bool {
        !self.node.children().any(|child| child.is_element() || child.is_text())
    }

    fn is_root(&self) -> bool {
        self.node.parent_element().is_none()
    }

    // The rest serves HTML documents, shadow trees and restyling.

    fn match_pseudo_element(&self, _: &Pseudo, _: &mut MatchingContext<'_, Css>) -> bool {
        false
    }

    fn parent_node_is_shadow_root(&self) -> bool {
        false
    }

    fn containing_shadow_host(&self) -> Option<Self> {
        None
    }

    fn is_pseudo_element(&self) -> bool {
        false
    }

    fn is_html_element_in_html_document(&self) -> bool {
        false
    }

    fn apply_selector_flags(&self, _: ElementSelectorFlags) {}

    fn is_html_slot_element(&self) -> bool {
        false
    }

    fn has_custom_state(&self, _: &Name) -> bool {
        false
    }

    fn imported_part(&self, _: &Name) -> Option<Name> {
        None
    }

    fn is_part(&self, _: &Name) -> bool {
        false
    }

    fn add_element_unique_hashes(&self, _: &mut selectors::bloom::BloomFilter) -> bool {
        false
    }
}
