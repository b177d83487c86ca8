//! Which attributes are properties, and what kind of value each has.

use std::borrow::Cow;

use usvg::roxmltree::Node;

use crate::svg::markup::SVG_NAMESPACE;

const XML_NAMESPACE: &str = "http://www.w3.org/XML/1998/namespace";

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Paint,
    Colour,
    /// Percentages are of the viewport's width, its height, or else its diagonal.
    Length(Option<usize>),
    Dashes,
    Opacity,
    Keyword(&'static [&'static str]),
    Link,
    Filter,
    PaintOrder,
    PathData,
}

const BLEND_MODES: [&str; 17] = [
    "normal",
    "multiply",
    "screen",
    "overlay",
    "darken",
    "lighten",
    "color-dodge",
    "color-burn",
    "hard-light",
    "soft-light",
    "difference",
    "exclusion",
    "hue",
    "saturation",
    "color",
    "luminosity",
    "plus-lighter",
];

/// A property's kind and its initial value.
pub(super) fn property(name: &str) -> Option<(Kind, &'static str)> {
    let keywords = |list: &'static [&'static str]| (Kind::Keyword(list), list[0]);
    Some(match name {
        "fill" => (Kind::Paint, "black"),
        "stroke" => (Kind::Paint, "none"),
        "color" | "stop-color" | "flood-color" => (Kind::Colour, "black"),
        "lighting-color" => (Kind::Colour, "white"),
        "opacity" | "fill-opacity" | "stroke-opacity" | "stop-opacity" | "flood-opacity" => {
            (Kind::Opacity, "1")
        }
        "stroke-width" => (Kind::Length(None), "1"),
        "stroke-dashoffset" => (Kind::Length(None), "0"),
        "stroke-dasharray" => (Kind::Dashes, "none"),
        "mask" | "marker-start" | "marker-mid" | "marker-end" => (Kind::Link, "none"),
        "filter" => (Kind::Filter, "none"),
        "paint-order" => (Kind::PaintOrder, "normal"),
        "fill-rule" | "clip-rule" => keywords(&["nonzero", "evenodd"]),
        "stroke-linecap" => keywords(&["butt", "round", "square"]),
        "stroke-linejoin" => keywords(&["miter", "round", "bevel", "miter-clip"]),
        "visibility" => keywords(&["visible", "hidden", "collapse"]),
        "overflow" => keywords(&["visible", "hidden", "auto", "scroll", "clip"]),
        "mask-type" => keywords(&["luminance", "alpha"]),
        "color-interpolation" => keywords(&["sRGB", "linearRGB", "auto"]),
        "color-interpolation-filters" => keywords(&["linearRGB", "sRGB", "auto"]),
        "shape-rendering" => {
            keywords(&["auto", "optimizeSpeed", "crispEdges", "geometricPrecision"])
        }
        "image-rendering" => keywords(&[
            "auto",
            "optimizeSpeed",
            "optimizeQuality",
            "smooth",
            "high-quality",
            "crisp-edges",
            "pixelated",
        ]),
        "mix-blend-mode" => keywords(&BLEND_MODES),
        "isolation" => keywords(&["auto", "isolate"]),
        _ => return None,
    })
}

/// Whether an element's attribute is also a CSS property.
pub(super) fn is_geometry(tag: &str, name: &str) -> bool {
    match name {
        "x" | "y" | "width" | "height" => {
            matches!(tag, "rect" | "image" | "use" | "svg" | "symbol" | "foreignObject")
        }
        "rx" | "ry" => tag == "rect" || tag == "ellipse",
        "cx" | "cy" => tag == "circle" || tag == "ellipse",
        "r" => tag == "circle",
        "d" => tag == "path",
        _ => false,
    }
}

pub(super) fn geometry(name: &str) -> Kind {
    match name {
        "d" => Kind::PathData,
        "r" => Kind::Length(None),
        "x" | "cx" | "rx" | "width" => Kind::Length(Some(0)),
        _ => Kind::Length(Some(1)),
    }
}

pub(super) fn is_presentation(tag: &str, name: &str) -> bool {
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
