//! SVG and SVGZ documents, drawn as a browser draws them.
//!
//! ```
//! use twinpass_vector::peniko::Color;
//! use twinpass_vector::svg::{Document, Fit, Options};
//!
//! let text = r#"<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20"><circle r="9"/></svg>"#;
//! let document = Document::parse(text.as_bytes(), &Options::default())?;
//! let drawing = document.fit(Fit::Width(80))?;
//! assert_eq!(drawing.size, [80, 40]);
//! assert!(drawing.warnings.is_empty());
//! assert_eq!(drawing.render(Color::WHITE)?[0], [0, 0, 0, 255]);
//! # Ok::<(), twinpass_vector::Error>(())
//! ```
//!
//! [`Document::draw`] adds a document to a [`Scene`] of your own instead.

mod brush;
mod convert;
mod draw;
mod expansion;
mod filter;
mod fit;
mod fonts;
mod image;
mod labels;
mod links;
mod log;
mod marks;
mod markup;
mod options;
mod parse;
mod pictures;
mod pieces;
mod rewrite;
mod source;
mod stack;
mod style;
mod text;
mod warning;

use std::fmt;
use std::path::{Path, PathBuf};

use kurbo::{Affine, Size};
use peniko::Fill;
#[doc(hidden)]
pub use usvg;

pub use self::fit::{Drawing, Fit};
pub use self::fonts::{Fonts, Generic};
pub use self::log::capture_log;
pub use self::options::{ColorScheme, Options, Strictness};
pub use self::warning::Warning;
use crate::{Error, Scene};

/// A parsed SVG document.
pub struct Document {
    /// Only `drop` takes its trees away.
    parsed: parse::Parsed,
    strictness: Strictness,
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
        let (parsed, refusal) = parse::parse(data, options)?;
        let document = Self { parsed, strictness: options.strictness };
        refusal.map_or(Ok(document), Err)
    }

    /// Reads and parses a file. Its links start from its own folder, unless [`Options::folder`] names another.
    pub fn open(path: impl AsRef<Path>, options: &Options) -> Result<Self, Error> {
        let path = path.as_ref();
        let data = std::fs::read(path).map_err(|error| Error::Svg {
            reason: format!("cannot read {}: {error}", path.display()),
        })?;
        let own = || path.parent().map(|folder| Path::new(".").join(folder));
        Self::parse(
            &data,
            &Options { folder: options.folder.clone().or_else(own), ..options.clone() },
        )
    }

    /// The files that the document links and that exist, read or not. A program should not write over them.
    pub fn linked_files(&self) -> &[PathBuf] {
        &self.parsed.linked_files
    }

    /// Makes the scene for a picture of a chosen size.
    pub fn fit(&self, fit: Fit) -> Result<Drawing, Error> {
        let (size, transform) = fit.place(self.size())?;
        let mut scene = Scene::new();
        // Margins stay empty, whatever the document draws beyond its own edges.
        let area = transform.transform_rect_bbox(self.size().to_rect()).round();
        let has_margins = area.width() < f64::from(size[0]) || area.height() < f64::from(size[1]);
        if has_margins {
            scene.push_clip(Fill::NonZero, Affine::IDENTITY, &area)?;
        }
        // As in a browser, a `non-scaling-stroke` grows when the page is zoomed, and not when the image is given a size.
        let page = if matches!(fit, Fit::Zoom(_)) { transform } else { Affine::IDENTITY };
        let warnings = self.record(&mut scene, transform, page)?;
        if has_margins {
            scene.pop()?;
        }
        scene.close_seams();
        Ok(Drawing { scene, size, warnings })
    }

    /// The document's size in CSS pixels.
    pub fn size(&self) -> Size {
        let size = self.tree().size();
        Size::new(size.width().into(), size.height().into())
    }

    /// Appends the document to `scene`, and returns a warning for each part that is left out or replaced.
    /// [`Options::strictness`] says which of them are an [`Error::Incomplete`] instead.
    ///
    /// Nothing is drawn outside the box of the document's [`size`](Self::size), and the scene's settings stay as they
    /// were. After an error, `scene` holds part of the document.
    pub fn draw(&self, scene: &mut Scene, transform: Affine) -> Result<Vec<Warning>, Error> {
        let area = self.size().to_rect();
        // A clip that cuts nothing would still antialias the edge of a background a second time.
        let overflows = || Ok(self.parsed.trees.iter().any(|tree| draw::overflows(tree, area)));
        if !stack::with_depth(self.parsed.depth, overflows)? {
            return self.record(scene, transform, transform);
        }
        scene.push_clip(Fill::NonZero, transform, &area)?;
        let warnings = self.record(scene, transform, transform);
        scene.pop().and(warnings)
    }

    /// Draws all of the document, also what lies outside its box.
    fn record(
        &self,
        scene: &mut Scene,
        transform: Affine,
        page: Affine,
    ) -> Result<Vec<Warning>, Error> {
        let parse::Parsed { trees, depth, background, .. } = &self.parsed;
        if let Some(colour) = background {
            scene.fill(Fill::NonZero, transform, *colour, None, &self.size().to_rect())?;
        }
        let mut warnings = stack::with_depth(*depth, || draw_trees(trees, scene, transform, page))?;
        warnings.extend(self.parsed.warnings.iter().cloned());
        warnings.sort();
        warnings.dedup();
        self.strictness.check(warnings)
    }

    /// The tree that usvg made, for the benchmarks. It changes with usvg's version. With
    /// [`Options::parallel`] it may be only the first piece.
    #[doc(hidden)]
    pub fn tree(&self) -> &usvg::Tree {
        &self.parsed.trees[0]
    }
}

impl Drop for Document {
    fn drop(&mut self) {
        let dropped = stack::with_depth(self.parsed.depth, || {
            self.parsed.trees.clear();
            Ok(())
        });
        if dropped.is_err() {
            // With no thread to be had, a leak is better than an overflow of this one's stack.
            std::mem::forget(std::mem::take(&mut self.parsed.trees));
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
    page: Affine,
) -> Result<Vec<Warning>, Error> {
    let _span = tracing::info_span!("build scene").entered();
    let (mut drawer, settings) = (draw::Drawer::default(), scene.settings);
    drawer.page = page;
    let drawn = drawer.document(scene, trees, transform);
    scene.settings = settings;
    drawn.map(|()| drawer.warnings.into_iter().collect())
}
