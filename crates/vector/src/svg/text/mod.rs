//! Sets text as a browser does, for `<text>` and for labels alike: a font for each character, shaping, and outlines.
//!
//! usvg gets paths. It is given text only for a glyph in colour, one at a time.

mod choice;
mod face;
mod ink;
mod shape;
mod web_face;

pub(super) use self::choice::Typesetter;
pub(super) use self::face::Metrics;
pub(super) use self::ink::{ColourFonts, Ink};
pub(super) use self::shape::{Cluster, Shaped, push_cased, visual_order};
