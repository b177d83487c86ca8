//! SVG as browsers read it. Most tests compare a document with the same drawing in plain SVG 1.1.

mod common;
mod css;
mod files;
mod font;
mod labels;
mod mutations;
mod text;
