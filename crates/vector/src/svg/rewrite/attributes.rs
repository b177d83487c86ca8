//! Sorts an element's attributes into those that are properties and those that are passed on.

use std::borrow::Cow;

use usvg::roxmltree::Node;

use super::animation::animated;
use super::properties::{is_geometry, property};
use super::writer::{Role, Styled, Writer};
use crate::svg::markup::{HTML_NAMESPACE, SVG_NAMESPACE, attribute, put};

const XLINK_NAMESPACE: &str = "http://www.w3.org/1999/xlink";
const XML_NAMESPACE: &str = "http://www.w3.org/XML/1998/namespace";

/// The language that `systemLanguage` is tested against.
const LANGUAGE: &str = "en";

/// Browsers no longer look at `requiredFeatures`.
pub(super) fn meets_conditions(node: Node<'_, '_>) -> bool {
    let speaks =
        |list: &str| list.split(',').any(|it| it.trim().split('-').next() == Some(LANGUAGE));
    let extends =
        |list: &str| list.trim() == HTML_NAMESPACE || list.trim().ends_with("/1998/Math/MathML");
    node.attribute("systemLanguage").is_none_or(speaks)
        && node.attribute("requiredExtensions").is_none_or(extends)
}

/// The name of an SVG element. One without a namespace is taken for SVG.
pub(super) fn svg_tag<'a>(node: Node<'a, 'a>) -> Option<&'a str> {
    let name = node.tag_name();
    (node.is_element() && name.namespace().is_none_or(|it| it == SVG_NAMESPACE))
        .then(|| name.name())
}

/// An attribute of no namespace.
pub(super) fn plain<'a>(node: Node<'a, 'a>, name: &str) -> Option<&'a str> {
    node.attributes().find(|it| it.name() == name && it.namespace().is_none()).map(|it| it.value())
}

pub(super) fn href<'a>(node: Node<'a, 'a>) -> Option<&'a str> {
    plain(node, "href").or_else(|| node.attribute((XLINK_NAMESPACE, "href")))
}

fn is_presentation(tag: &str, name: &str) -> bool {
    match name {
        "mix-blend-mode" | "isolation" | "font-kerning" => false,
        "font-family"
        | "font-size"
        | "font-style"
        | "font-weight"
        | "font-stretch"
        | "font-variant"
        | "font-variation-settings"
        | "font-optical-sizing"
        | "kerning"
        | "letter-spacing"
        | "word-spacing"
        | "text-anchor"
        | "text-decoration"
        | "text-rendering"
        | "direction"
        | "writing-mode"
        | "dominant-baseline"
        | "alignment-baseline"
        | "baseline-shift"
        | "display"
        | "transform"
        | "transform-origin"
        | "clip-path"
        | "vector-effect"
        | "stroke-miterlimit" => true,
        _ => is_geometry(tag, name) || property(name).is_some(),
    }
}

/// The presentation attributes, as the weakest declarations.
pub(super) fn hints<'a>(node: Node<'a, 'a>) -> impl Iterator<Item = (&'a str, Cow<'a, str>)> {
    let tag = node.tag_name().name();
    let own = node.attributes().filter(move |it| {
        it.namespace().is_none_or(|namespace| namespace == SVG_NAMESPACE)
            && is_presentation(tag, it.name())
    });
    let space = |node: Node<'a, 'a>| node.attribute((XML_NAMESPACE, "space"));
    let space = match tag {
        "text" => node.ancestors().find_map(space),
        "tspan" | "textPath" | "tref" => space(node),
        _ => None,
    };
    let white_space =
        space.map(|it| ("white-space", if it == "preserve" { "pre" } else { "nowrap" }.into()));
    own.map(|it| (it.name(), it.value().trim().into())).chain(white_space)
}

impl<'a> Writer<'a> {
    /// Writes the id, and `display` if the element is not drawn.
    pub(super) fn write_identity(&mut self, element: &Styled<'a>) {
        let Styled { node, place, specified, .. } = element;
        match (place.role, node.attribute("id")) {
            (Role::Copy(number), _) => put!(&mut self.out, r#" id="{}{number}""#, self.prefix),
            // A reference finds the first element with an id, and usvg would find the last.
            (_, Some(id)) if place.generation == 0 && self.ids.get(id) == Some(node) => {
                attribute(&mut self.out, "id", id);
            }
            _ => {}
        }
        let is_none =
            specified.get("display", Some).is_some_and(|it| it.eq_ignore_ascii_case("none"));
        if is_none || place.role == Role::PassedOver || !meets_conditions(*node) {
            self.out.push_str(r#" display="none""#);
        }
    }

    /// Writes all that is not a property.
    pub(super) fn write_attributes(&mut self, element: &Styled<'a>) {
        self.write_identity(element);
        let tag = element.node.tag_name().name();
        let overridden = |name: &str| {
            name.ends_with("Transform") && element.specified.get("transform", Some).is_some()
        };
        let animated = animated(element.node);
        let own = element.node.attributes().filter(|it| {
            it.namespace().is_none() && animated.iter().all(|(name, _)| *name != it.name())
        });
        let own = own.map(|it| (it.name(), it.value()));
        for (name, value) in own.chain(animated.iter().map(|(name, value)| (*name, &**value))) {
            let is_read = !matches!(
                name,
                "id" | "class"
                    | "style"
                    | "href"
                    | "content"
                    | "background-color"
                    | "requiredFeatures"
                    | "requiredExtensions"
                    | "systemLanguage"
            );
            let is_ours =
                is_presentation(tag, name) || property(name).is_some() || overridden(name);
            if is_read && !is_ours && !name.starts_with("data-") {
                attribute(&mut self.out, name, value);
            }
        }
    }
}
