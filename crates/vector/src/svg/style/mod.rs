//! CSS: style sheets, the cascade, and the values of properties.
//!
//! `cssparser` makes the tokens, `selectors` matches them to elements, and `color` reads colours.

mod animation;
mod cascade;
mod colour;
mod conditions;
pub(super) mod font;
mod geometry;
mod inherited;
mod matching;
mod numbers;
mod selector;
mod sheet;
pub(super) mod shorthand;
mod text;
pub(super) mod tokens;
mod unsupported;
mod variables;

pub(super) use self::cascade::{Cascade, Cascaded, Entry, Specified};
pub(super) use self::colour::Hex;
pub(super) use self::conditions::Screen;
pub(super) use self::geometry::Frame;
pub(super) use self::inherited::Inherited;
pub(super) use self::numbers::{INITIAL_FONT_SIZE, Units, degrees, number};
pub(super) use self::sheet::{FontRule, Sheet};
pub(super) use self::text::{
    Align, Baseline, Case, LineHeight, Shadow, WhiteSpace, WordBreak, declared_lines, shadows,
};
