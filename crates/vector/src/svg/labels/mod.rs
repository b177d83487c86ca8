//! The HTML in a `<foreignObject>`, as diagram tools write their labels.
//!
//! `build` makes a tree of boxes, `layout` places them, and `paint` writes them as SVG.

mod boxes;
mod build;
mod defaults;
mod layout;
mod lines;
mod paint;
mod paragraph;
mod tracks;
mod unsupported;

pub(super) use self::build::Builder;
pub(super) use self::paint::{Output, paint};
