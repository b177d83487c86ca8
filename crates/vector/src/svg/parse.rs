//! From bytes to usvg's trees, within the limits.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Mutex;

use kurbo::Rect;
use peniko::Color;
use rayon::prelude::*;
use usvg::roxmltree;

use super::fonts::Fonts;
use super::links::{Links, Tally};
use super::markup::SVG_NAMESPACE;
use super::pieces::{self, PIECE_REFERENCES};
use super::rewrite::{self, Resources};
use super::source::{self, invalid};
use super::style::INITIAL_FONT_SIZE;
use super::{Document, Options, Warning, expansion, log, stack};
use crate::Error;
use crate::error::check_limit;

/// How many SVG images may lie one inside another.
const MAX_EMBEDDING: usize = 8;
const DEPTH: &str = "levels of nested elements and references";

pub(super) struct Parsed {
    /// The document, or its pieces in paint order.
    pub(super) trees: Vec<usvg::Tree>,
    /// How deep usvg, and so we, recurse over a tree.
    pub(super) depth: usize,
    pub(super) background: Option<Color>,
    pub(super) warnings: BTreeSet<Warning>,
    pub(super) linked_files: Vec<PathBuf>,
}

/// What a document and all the images in it share.
struct Parser<'a> {
    options: &'a Options,
    fonts: Fonts,
    tally: Mutex<Tally>,
}

/// Where in the outermost document another one lies.
#[derive(Clone, Copy, Default)]
struct Nesting {
    documents: usize,
    depth: usize,
}

/// The document is whole even beside an error, so that the caller can drop it on a stack that holds it.
pub(super) fn parse(data: &[u8], options: &Options) -> Result<(Parsed, Option<Error>), Error> {
    let fonts = options.font_folders.iter().fold(options.fonts.clone(), Fonts::with_folder);
    let parser = Parser { options, fonts, tally: Mutex::default() };
    let (trees, background) = parser.trees(data, Nesting::default())?;
    let Tally { depth, warnings, linked_files, refusal, .. } =
        std::mem::take(&mut *parser.links(false).tally());
    Ok((
        Parsed {
            trees,
            depth,
            background,
            warnings,
            linked_files: linked_files.into_iter().collect(),
        },
        refusal,
    ))
}

fn boxes_of_children(tree: &usvg::Tree, id: &str) -> Vec<[Rect; 2]> {
    let Some(usvg::Node::Group(group)) = tree.node_by_id(id) else { return Vec::new() };
    let rect = |it: usvg::Rect| {
        Rect::new(it.left().into(), it.top().into(), it.right().into(), it.bottom().into())
    };
    let boxes = |it: &usvg::Node| {
        [it.bounding_box(), it.stroke_bounding_box()].map(|it| it.map_or(Rect::ZERO, rect))
    };
    group.children().iter().map(boxes).collect()
}

impl Parser<'_> {
    fn links(&self, is_embedded: bool) -> Links<'_> {
        Links { options: self.options, tally: &self.tally, is_embedded }
    }

    /// A document's tree and background. The outermost document may have several trees, one for each piece.
    fn trees(
        &self,
        data: &[u8],
        outer: Nesting,
    ) -> Result<(Vec<usvg::Tree>, Option<Color>), Error> {
        check_limit("SVG images inside one another", outer.documents, MAX_EMBEDDING)?;
        let (links, data) = (self.links(outer.documents > 0), source::unpack(data)?);
        if links.is_embedded {
            links.add_bytes(data.len())?;
        }
        let text = source::decode(&data);
        if text.trim().is_empty() {
            return Err(invalid("it is empty"));
        }
        links.add_bytes(expansion::entity_bytes(&text))?;
        let xml = source::parse_xml(&text)?;
        let root = xml.root_element().tag_name();
        if root.name() != "svg" {
            return Err(invalid(format!("its root element is <{}>, not <svg>", root.name())));
        }
        if root.namespace().is_some_and(|namespace| namespace != SVG_NAMESPACE) {
            return Err(invalid(format!(
                "its <svg> element is not in the namespace {SVG_NAMESPACE}"
            )));
        }
        let depth = source::depth(&xml);
        let inner = Nesting { documents: outer.documents + 1, depth: outer.depth + depth };
        check_limit(DEPTH, inner.depth, Document::MAX_DEPTH)?;

        let read_svg = |data: &[u8]| {
            let before = links.tally().elements;
            let (mut trees, _) = self.trees(data, inner)?;
            // They count for each use instead.
            let elements = std::mem::replace(&mut links.tally().elements, before) - before;
            Ok((trees.remove(0), elements))
        };
        let probe = |text: &str, resources: &Resources, id: &str| {
            let before = links.tally().elements;
            let trees = self.convert(text, resources, outer, false)?;
            links.tally().elements = before;
            let depth = links.tally().depth;
            stack::with_depth(depth, move || Ok(boxes_of_children(&trees[0], id)))
        };
        let plain = stack::with_depth(depth, || {
            rewrite::rewrite(&xml, &self.fonts, links, &read_svg, &probe)
        })?;
        drop(xml);
        if let Some(error) = links.tally().refusal.take() {
            return Err(error);
        }
        let may_cut = self.options.parallel && !links.is_embedded;
        Ok((self.convert(&plain.text, &plain.resources, outer, may_cut)?, plain.background))
    }

    /// Measures plain SVG, and then has usvg read it.
    fn convert(
        &self,
        text: &str,
        resources: &Resources,
        outer: Nesting,
        may_cut: bool,
    ) -> Result<Vec<usvg::Tree>, Error> {
        let (links, xml) = (self.links(false), source::parse_xml(text)?);
        let size = expansion::measure(&xml, &|link| {
            Some(resources.pictures.get(link.parse::<usize>().ok()?)?.elements)
        });
        check_limit(DEPTH, outer.depth + size.depth, Document::MAX_DEPTH)?;
        links.add_bytes(size.bytes as usize)?;
        links.add_elements(size.elements as usize)?;
        // An image's own depth comes on top, wherever a reference takes it.
        let mut tally = links.tally();
        let depth = size.depth + if resources.has_svg_picture() { tally.depth } else { 0 };
        tally.depth = tally.depth.max(depth);
        drop(tally);

        if let Some(pieces) = may_cut.then(|| pieces::cut(&xml, PIECE_REFERENCES)).flatten() {
            // What a piece only refers to lies one level deeper.
            let read =
                |piece: String| self.run_usvg(&source::parse_xml(&piece)?, depth + 1, resources);
            let trees: Vec<_> = pieces.into_par_iter().map(read).collect();
            // Sizes differ if the document takes its own from what it draws. An error is left for the whole to report.
            let size_of = |tree: &Result<usvg::Tree, _>| tree.as_ref().ok().map(usvg::Tree::size);
            if trees.iter().all(|tree| tree.is_ok() && size_of(tree) == size_of(&trees[0])) {
                return trees.into_iter().collect();
            }
            stack::with_depth(depth, || {
                drop(trees);
                Ok(())
            })?;
        }
        Ok(vec![self.run_usvg(&xml, depth, resources)?])
    }

    fn run_usvg(
        &self,
        xml: &roxmltree::Document<'_>,
        depth: usize,
        resources: &Resources,
    ) -> Result<usvg::Tree, Error> {
        let resolvers = usvg::Resolvers {
            font: &resources.fonts,
            image_href: usvg::ImageHrefResolver {
                resolve_data: Box::new(|_, _, _, _| None),
                resolve_string: Box::new(|link, _, _| {
                    Some(resources.pictures.get(link.parse::<usize>().ok()?)?.kind.clone())
                }),
            },
        };
        // usvg counts two levels for a `<use>`, and stops the cycles that it does not detect at this depth.
        let options = usvg::Options {
            max_depth: 2 * depth as u32 + 8,
            font_size: INITIAL_FONT_SIZE,
            ..Default::default()
        };
        stack::with_depth(depth, || {
            let (tree, logged) =
                log::during(|| usvg::Tree::from_xmltree(xml, &options, &resolvers));
            self.links(false).tally().warnings.extend(logged);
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
                error => invalid(error),
            })
        })
    }
}
