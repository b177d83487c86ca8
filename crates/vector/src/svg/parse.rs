//! From bytes to a usvg tree, within the limits and with no file read that the options do not allow.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;
use usvg::{ImageKind, roxmltree};

use super::fonts::{Fonts, Resolver};
use super::pieces::{self, PIECE_REFERENCES};
use super::{Document, Options, Warning, expansion, stack};
use crate::Error;
use crate::error::check_limit;

/// How many SVG images may lie one inside another.
const MAX_EMBEDDING: usize = 8;

/// What a document and all the images in it share.
struct Parser<'a> {
    options: &'a Options,
    fonts: Resolver,
    tally: Mutex<Tally>,
}

#[derive(Default)]
struct Tally {
    elements: usize,
    expanded_bytes: usize,
    depth: usize,
    warnings: BTreeSet<Warning>,
    linked_files: BTreeSet<PathBuf>,
    /// A limit that an image broke. usvg's resolvers cannot return it.
    refusal: Option<Error>,
}

/// Where in the outermost document another one lies.
#[derive(Clone, Copy, Default)]
struct Nesting {
    documents: usize,
    depth: usize,
}

pub(super) fn parse(data: &[u8], options: &Options) -> Result<Document, Error> {
    let parser = Parser {
        options,
        fonts: Resolver::new(
            options.font_folders.iter().fold(options.fonts.clone(), Fonts::with_folder),
        ),
        tally: Mutex::default(),
    };
    let trees = parser.trees(data, Nesting::default())?;
    let Tally { depth, mut warnings, refusal, linked_files, .. } =
        std::mem::take(&mut *parser.tally());
    warnings.extend(parser.fonts.into_warnings());
    let document = Document {
        trees,
        depth,
        warnings,
        strictness: options.strictness,
        linked_files: linked_files.into_iter().collect(),
    };
    refusal.map_or(Ok(document), Err)
}

fn invalid(reason: impl ToString) -> Error {
    Error::Svg { reason: reason.to_string() }
}

impl Parser<'_> {
    fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn add_bytes(&self, bytes: usize) -> Result<(), Error> {
        let mut tally = self.tally();
        tally.expanded_bytes = tally.expanded_bytes.saturating_add(bytes);
        let what = "bytes once entities, references and images are expanded";
        check_limit(what, tally.expanded_bytes, Document::MAX_EXPANDED_BYTES)
    }

    /// A document's tree. The outermost document may have several, one for each piece.
    fn trees(&self, data: &[u8], outer: Nesting) -> Result<Vec<usvg::Tree>, Error> {
        check_limit("SVG images inside one another", outer.documents, MAX_EMBEDDING)?;
        let data = unpack(data)?;
        if outer.documents > 0 {
            self.add_bytes(data.len())?;
        }
        let text = decode(&data);
        if text.trim().is_empty() {
            return Err(invalid("it is empty"));
        }
        self.add_bytes(expansion::entity_bytes(&text))?;
        // Between two elements there is usually a text node of white space, and often a comment.
        let nodes_limit = 4 * Document::MAX_ELEMENTS as u32;
        let xml_options =
            roxmltree::ParsingOptions { allow_dtd: true, nodes_limit, ..Default::default() };
        let xml =
            roxmltree::Document::parse_with_options(&text, xml_options).map_err(
                |error| match error {
                    roxmltree::Error::NodesLimitReached => {
                        invalid(format!("it has more than {nodes_limit} XML nodes"))
                    }
                    error => invalid(format!("it is not well-formed XML: {error}")),
                },
            )?;
        let root = xml.root_element().tag_name().name();
        if root != "svg" {
            return Err(invalid(format!("its root element is <{root}>, not <svg>")));
        }

        let size = expansion::measure(&xml);
        let inner = Nesting { documents: outer.documents + 1, depth: outer.depth + size.depth };
        check_limit("levels of nested elements and references", inner.depth, Document::MAX_DEPTH)?;
        self.add_bytes(size.bytes as usize)?;
        let mut tally = self.tally();
        tally.depth = tally.depth.max(inner.depth);
        tally.elements = tally.elements.saturating_add(size.elements as usize);
        check_limit(
            "elements once references are expanded",
            tally.elements,
            Document::MAX_ELEMENTS,
        )?;
        let counted = (tally.elements, tally.expanded_bytes);
        drop(tally);
        let unsupported = xml.descendants().filter_map(unsupported);
        self.tally().warnings.extend(unsupported.map(|what| Warning::Unsupported { what }));

        let may_cut = self.options.parallel && outer.documents == 0;
        if let Some(pieces) = may_cut.then(|| pieces::cut(&xml, PIECE_REFERENCES)).flatten() {
            let convert = |piece: String| {
                let xml = roxmltree::Document::parse(&piece).map_err(invalid)?;
                // What a piece only refers to lies one level deeper.
                self.convert(&xml, size.depth + 1, inner)
            };
            let trees: Vec<_> = pieces.into_par_iter().map(convert).collect();
            // Sizes differ if the document takes its own from what it draws. An error is left for the whole to report.
            let size_of = |tree: &Result<usvg::Tree, _>| tree.as_ref().ok().map(usvg::Tree::size);
            if trees.iter().all(|tree| tree.is_ok() && size_of(tree) == size_of(&trees[0])) {
                return trees.into_iter().collect();
            }
            // The whole counts its images again.
            let mut tally = self.tally();
            (tally.elements, tally.expanded_bytes) = counted;
            drop(tally);
            stack::with_depth(size.depth, || {
                drop(trees);
                Ok(())
            })?;
        }
        Ok(vec![self.convert(&xml, size.depth, inner)?])
    }

    /// Runs usvg on XML that is `depth` levels deep, and whose images lie at `inner`.
    fn convert(
        &self,
        xml: &roxmltree::Document<'_>,
        depth: usize,
        inner: Nesting,
    ) -> Result<usvg::Tree, Error> {
        let resolvers = usvg::Resolvers {
            font: &self.fonts,
            image_href: usvg::ImageHrefResolver {
                resolve_data: Box::new(|mime, data, _, _| {
                    self.report(mime, || self.image(data, inner))
                }),
                resolve_string: Box::new(|link, _, _| {
                    // An SVG that is itself an image may not link files, by the standard.
                    let path = self.locate(link).filter(|_| inner.documents == 1)?;
                    self.report(link, || self.image(Arc::new(self.read(&path)?), inner))
                }),
            },
        };
        // usvg counts two levels for a `<use>`, and stops the cycles that it does not detect at this depth.
        let options = usvg::Options {
            max_depth: 2 * depth as u32 + 8,
            font_size: 16.0,
            ..Default::default()
        };
        stack::with_depth(depth, || {
            let (tree, logged) =
                super::log::during(|| usvg::Tree::from_xmltree(xml, &options, &resolvers));
            self.tally().warnings.extend(logged);
            tree.map_err(|error| match error {
                usvg::Error::InvalidSize => {
                    invalid("its width, height or viewBox is zero, negative or too large")
                }
                usvg::Error::ParsingFailed(roxmltree::Error::NodesLimitReached) => {
                    invalid(format!(
                        "its <use> elements form a cycle, or expand past {} nodes",
                        Document::MAX_ELEMENTS
                    ))
                }
                usvg::Error::ParsingFailed(roxmltree::Error::NoRootNode) => {
                    invalid("its <svg> element is not in the namespace http://www.w3.org/2000/svg")
                }
                error => invalid(error),
            })
        })
    }

    /// Loads an image. A broken limit refuses the document, and any other fault leaves only the image out.
    fn report(
        &self,
        name: &str,
        load: impl FnOnce() -> Result<ImageKind, Error>,
    ) -> Option<ImageKind> {
        if self.tally().refusal.is_some() {
            return None;
        }
        match load() {
            Ok(image) => return Some(image),
            Err(Error::Svg { reason }) => {
                self.warn(Warning::Image { name: name.to_owned(), reason })
            }
            Err(error) => self.tally().refusal = Some(error),
        }
        None
    }

    fn warn(&self, warning: Warning) {
        self.tally().warnings.insert(warning);
    }

    /// Goes by content, since media types and extensions are often wrong.
    fn image(&self, data: Arc<Vec<u8>>, nesting: Nesting) -> Result<ImageKind, Error> {
        let kind = match image::guess_format(&data) {
            Ok(image::ImageFormat::Png) => ImageKind::PNG,
            Ok(image::ImageFormat::Jpeg) => ImageKind::JPEG,
            Ok(image::ImageFormat::Gif) => ImageKind::GIF,
            Ok(image::ImageFormat::WebP) => ImageKind::WEBP,
            Ok(format) => {
                return Err(invalid(format!("it is {format:?}, not PNG, JPEG, GIF, WebP or SVG")));
            }
            Err(_) => {
                return self
                    .trees(&data, nesting)
                    .map(|mut trees| ImageKind::SVG(trees.remove(0)))
                    .map_err(|error| match error {
                        Error::Svg { reason } => invalid(format!(
                            "it does not start as PNG, JPEG, GIF or WebP, and as SVG {reason}"
                        )),
                        error => error,
                    });
            }
        };
        super::image::check_header(&data)?;
        Ok(kind(data))
    }

    /// The file that a link names, if it may be read.
    fn locate(&self, link: &str) -> Option<PathBuf> {
        let missing = |reason: String| self.warn(Warning::Image { name: link.to_owned(), reason });
        let name = link.strip_prefix("file://").unwrap_or(link);
        if name.contains("://") {
            missing("nothing is fetched from a network".to_owned());
            return None;
        }
        let name = percent_encoding::percent_decode_str(name).decode_utf8_lossy();
        let folder = self.options.folder.as_deref();
        // Resolving both paths first keeps `..` and symbolic links from leading out of the folder.
        let path = folder.unwrap_or(Path::new("")).join(&*name).canonicalize();
        let path = path.map_err(|error| missing(error.to_string())).ok()?;
        self.tally().linked_files.insert(path.clone());
        let inside = folder
            .and_then(|folder| folder.canonicalize().ok())
            .is_some_and(|folder| path.starts_with(folder));
        if !inside && !self.options.allow_outside_files {
            self.warn(Warning::OutsideFile { link: link.to_owned() });
            return None;
        }
        Some(path)
    }

    fn read(&self, path: &Path) -> Result<Vec<u8>, Error> {
        let metadata = path.metadata().map_err(invalid)?;
        if !metadata.is_file() {
            return Err(invalid("it is not a regular file"));
        }
        self.add_bytes(usize::try_from(metadata.len()).unwrap_or(usize::MAX))?;
        std::fs::read(path).map_err(invalid)
    }
}

/// Names an element that has something to show, and that usvg drops without a word.
fn unsupported(node: roxmltree::Node<'_, '_>) -> Option<String> {
    let name = node.tag_name().name();
    let has_content = match name {
        "foreignObject" => node.first_element_child().is_some(),
        "flowRoot" => node.descendants().any(|inner| {
            inner.is_text() && inner.text().is_some_and(|text| !text.trim().is_empty())
        }),
        "use" => {
            let link =
                node.attributes().find(|attribute| attribute.name() == "href")?.value().trim();
            return (!link.is_empty() && !link.starts_with('#'))
                .then(|| format!("<use> of another file ({link:?})"));
        }
        _ => false,
    };
    // In a `<switch>`, the next child stands in for it.
    (has_content && node.parent_element()?.tag_name().name() != "switch")
        .then(|| format!("<{name}>"))
}

fn unpack(data: &[u8]) -> Result<Cow<'_, [u8]>, Error> {
    if !data.starts_with(&[0x1f, 0x8b]) {
        return Ok(data.into());
    }
    let unpack_into = |out: &mut dyn std::io::Write| {
        let decoder = flate2::read::GzDecoder::new(data);
        std::io::copy(&mut decoder.take(Document::MAX_EXPANDED_BYTES as u64 + 1), out)
            .map_err(|error| invalid(format!("its gzip data is damaged or cut short: {error}")))
    };
    // Measured first, so that a file past the limit takes no memory.
    let len = unpack_into(&mut std::io::sink())? as usize;
    check_limit("bytes in the unpacked SVGZ", len, Document::MAX_EXPANDED_BYTES)?;
    let mut unpacked = Vec::with_capacity(len);
    unpack_into(&mut unpacked)?;
    Ok(unpacked.into())
}

fn decode(data: &[u8]) -> Cow<'_, str> {
    let declared = || {
        let declaration = data.strip_prefix(b"<?xml")?.split(|&byte| byte == b'>').next()?;
        let label = str::from_utf8(declaration)
            .ok()?
            .split_once("encoding")?
            .1
            .split(['"', '\''])
            .nth(1)?;
        // A declaration that reads as ASCII is not UTF-16, whatever it says.
        Some(encoding_rs::Encoding::for_label(label.as_bytes())?.output_encoding())
    };
    declared().unwrap_or(encoding_rs::UTF_8).decode(data).0
}
