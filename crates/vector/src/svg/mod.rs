//! SVG and SVGZ documents, read by [usvg] and drawn into a [`Scene`].
//!
//! ```
//! use twinpass_vector::kurbo::Affine;
//! use twinpass_vector::{Scene, svg};
//!
//! let text = r#"<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20"><circle r="9"/></svg>"#;
//! let document = svg::Document::parse(text.as_bytes(), &svg::Options::default())?;
//! let mut scene = Scene::new();
//! let warnings = document.draw(&mut scene, Affine::scale(2.0))?;
//! assert_eq!(document.size().width, 40.0);
//! assert!(warnings.is_empty());
//! # Ok::<(), twinpass_vector::Error>(())
//! ```

mod brush;
mod draw;
mod expansion;
mod fonts;
mod image;
mod parse;
mod pieces;
mod stack;

use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;

use kurbo::{Affine, Size};
#[doc(hidden)]
pub use usvg;

use crate::{Error, Scene};

/// Which files a document may read. By default it reads none but the system's fonts.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The folder that holds the document. Images in it and below it can be linked.
    pub folder: Option<PathBuf>,
    /// Also reads linked images that lie outside `folder`.
    pub allow_outside_files: bool,
    /// Folders of fonts, besides the system's. Fonts are loaded only if the document has text.
    pub font_folders: Vec<PathBuf>,
    /// Reads a document with 16,384 references or more in pieces, on rayon's pool, if it has no style sheet. Read whole,
    /// its time grows with the square of the number of its clips, masks and gradients. The picture is the same, unless
    /// one gradient in percentages of user space is shared by nested `<svg>` elements of different sizes.
    pub parallel: bool,
}

/// A part of a document that is left out of the picture.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[non_exhaustive]
pub enum Warning {
    /// Filters are not drawn. What they apply to is drawn without them.
    #[error("filter {name:?} is not drawn")]
    Filter {
        /// The filter's `id`, or a CSS filter function such as `blur()`.
        name: String,
    },
    /// An image cannot be read or decoded.
    #[error("image {name:?} is not drawn: {reason}")]
    Image {
        /// Its link, or its type if it is embedded.
        name: String,
        /// Why.
        reason: String,
    },
    /// A linked image lies outside [`Options::folder`], and was not read.
    #[error("image {link:?} is not drawn: it lies outside the document's folder")]
    OutsideFile {
        /// The link.
        link: String,
    },
    /// An element is of a kind that is not read.
    #[error("{what} is not drawn")]
    Unsupported {
        /// The element, such as `<foreignObject>`.
        what: String,
    },
    /// No font is installed.
    #[error("text is not drawn: no font was found")]
    NoFont,
    /// No installed font has a character.
    #[error("no font has the character {0:?}")]
    NoGlyph(char),
}

/// A parsed SVG document.
pub struct Document {
    /// The document, or its pieces in paint order. Only `drop` empties it.
    trees: Vec<usvg::Tree>,
    /// How deep usvg, and so we, recurse over the tree.
    depth: usize,
    warnings: BTreeSet<Warning>,
}

impl Document {
    /// The most bytes that an SVGZ file may unpack to, and that entities or references may add to a document.
    pub const MAX_EXPANDED_BYTES: usize = 250_000_000;
    /// The most elements, counting each copy that a `<use>`, marker, clip or mask makes.
    pub const MAX_ELEMENTS: usize = 1_000_000;
    /// The deepest nesting of elements and references. On wasm32, where the stack cannot grow, it is 400.
    pub const MAX_DEPTH: usize = if cfg!(target_family = "wasm") { 400 } else { 20_000 };

    /// Parses SVG or SVGZ, in the encoding that its byte-order mark or XML declaration names, or else UTF-8.
    pub fn parse(data: &[u8], options: &Options) -> Result<Self, Error> {
        let _span = tracing::info_span!("parse svg").entered();
        parse::parse(data, options)
    }

    /// The document's size in CSS pixels.
    pub fn size(&self) -> Size {
        let size = self.tree().size();
        Size::new(size.width().into(), size.height().into())
    }

    /// Appends the document to `scene`, and returns a warning for each part known to be left out.
    ///
    /// Patterns are drawn to images here, at the resolution that `transform` gives them. After an error, `scene` holds
    /// part of the document.
    pub fn draw(&self, scene: &mut Scene, transform: Affine) -> Result<Vec<Warning>, Error> {
        let mut warnings =
            stack::with_depth(self.depth, || draw_trees(&self.trees, scene, transform))?;
        if self.warnings.iter().any(|warning| matches!(warning, Warning::Filter { .. })) {
            // The parser saw the document's own names, where the tree has made-up ones.
            warnings.retain(|warning| !matches!(warning, Warning::Filter { .. }));
        }
        warnings.extend(self.warnings.iter().cloned());
        warnings.sort();
        warnings.dedup();
        Ok(warnings)
    }

    /// The tree that usvg made, for the benchmarks. It changes with usvg's version. With
    /// [`Options::parallel`] it may be only the first piece.
    #[doc(hidden)]
    pub fn tree(&self) -> &usvg::Tree {
        &self.trees[0]
    }
}

impl Drop for Document {
    fn drop(&mut self) {
        let dropped = stack::with_depth(self.depth, || {
            self.trees.clear();
            Ok(())
        });
        if dropped.is_err() {
            // With no thread to be had, a leak is better than an overflow of this one's stack.
            std::mem::forget(std::mem::take(&mut self.trees));
        }
    }
}

impl fmt::Debug for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Document").field("size", &self.size()).finish_non_exhaustive()
    }
}

fn draw_trees(
    trees: &[usvg::Tree],
    scene: &mut Scene,
    transform: Affine,
) -> Result<Vec<Warning>, Error> {
    let _span = tracing::info_span!("build scene").entered();
    let mut drawer = draw::Drawer::default();
    let drawn = drawer.document(scene, trees, transform);
    scene.set_antialias(true);
    drawn.map(|()| drawer.warnings.into_iter().collect())
}
