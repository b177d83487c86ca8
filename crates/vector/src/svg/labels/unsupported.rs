//! Styles that change a label's look, and that are not drawn.

use super::boxes::{BoxStyle, Display};
use crate::svg::style::{Inherited, Specified, shadows};

/// Each with the values that change nothing.
const PROPERTIES: [(&str, &[&str]); 13] = [
    ("float", &["none"]),
    ("background-image", &["none"]),
    ("filter", &["none"]),
    ("backdrop-filter", &["none"]),
    ("clip-path", &["none"]),
    ("mask", &["none"]),
    ("rotate", &["none"]),
    ("line-clamp", &["none"]),
    ("column-count", &["auto", "1"]),
    ("aspect-ratio", &["auto"]),
    ("object-fit", &["fill"]),
    ("-webkit-text-stroke-width", &["0", "0px"]),
    ("-webkit-text-fill-color", &["currentColor"]),
];

/// The name of one that an element has.
pub(super) fn unsupported(
    specified: &Specified<'_>,
    style: &Inherited,
    own: &BoxStyle,
) -> Option<String> {
    let shadow = specified.get("box-shadow", Some);
    let others = [
        (own.display == Display::Unsupported, "the display type"),
        (style.vertical, "writing-mode"),
        (specified.has_generated_content, "::before or ::after"),
        (
            shadow.is_some_and(|it| {
                it.contains("inset") && shadows(it, style.units, style.palette).is_none()
            }),
            "an inset box-shadow",
        ),
    ];
    let name = specified.any_but(&PROPERTIES).or(others.iter().find(|it| it.0).map(|it| it.1));
    name.map(str::to_owned).or_else(|| specified.unsupported())
}
