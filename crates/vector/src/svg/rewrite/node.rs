//! What an XML node says of itself, before any style applies.

use usvg::roxmltree::Node;

use crate::svg::markup::{HTML_NAMESPACE, SVG_NAMESPACE};

const XLINK_NAMESPACE: &str = "http://www.w3.org/1999/xlink";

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
