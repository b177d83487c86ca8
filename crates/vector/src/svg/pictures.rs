//! The pictures that a document links or embeds. Each is read once, however often it is used.

use std::collections::HashMap;
use std::sync::Arc;

use twinpass_picture::Format;
use usvg::ImageKind;

use super::links::{Links, Unread, name_of};
use super::{Warning, stack};
use crate::error::check_limit;
use crate::{Error, Scene};

/// usvg takes a picture's size from its bytes, and knows neither EXIF's orientation nor every format. It is therefore
/// given a wrapper that starts as a PNG of the right size does. The picture's name and its file follow.
const WRAPPER: &[u8; 16] = b"\x89PNG\r\n\x1a\ntwinpass";

/// Parses an SVG that is used as a picture, and gives its count of elements too.
pub(super) type ReadSvg<'a> = dyn Fn(&[u8]) -> Result<(usvg::Tree, usize), Error> + Sync + 'a;

pub(super) struct Loaded {
    pub(super) kind: ImageKind,
    /// What each use adds to the document.
    pub(super) elements: usize,
    size: [f32; 2],
    /// How deep its tree may be.
    depth: usize,
}

impl Drop for Loaded {
    fn drop(&mut self) {
        let kind = std::mem::replace(&mut self.kind, ImageKind::PNG(Arc::default()));
        _ = stack::with_depth(self.depth, || {
            drop(kind);
            Ok(())
        });
    }
}

pub(super) struct Images<'a> {
    links: Links<'a>,
    read_svg: &'a ReadSvg<'a>,
    known: HashMap<&'a str, Option<usize>>,
    /// usvg is given a picture's place here as its link.
    pub(super) loaded: Vec<Loaded>,
}

impl<'a> Images<'a> {
    pub(super) fn new(links: Links<'a>, read_svg: &'a ReadSvg<'a>) -> Self {
        Self { links, read_svg, known: HashMap::new(), loaded: Vec::new() }
    }

    /// A picture's place and size. If there is none, a warning says why.
    pub(super) fn get(&mut self, link: &'a str) -> Option<(usize, [f32; 2])> {
        let index = match self.known.get(link) {
            Some(&index) => index,
            None if link.trim().is_empty() || self.links.tally().refusal.is_some() => None,
            None => {
                let loaded = self.load(link).map_err(|warning| self.links.warn(warning)).ok();
                let index = loaded.is_some().then_some(self.loaded.len());
                self.loaded.extend(loaded);
                self.known.insert(link, index);
                index
            }
        }?;
        Some((index, self.loaded[index].size))
    }

    /// Goes by content, since media types and extensions are often wrong.
    fn load(&self, link: &str) -> Result<Loaded, Warning> {
        let name = name_of(link);
        let skipped = |reason| Warning::Image { name: name.clone(), reason };
        let data = self.links.read(link, "").map_err(|unread| match unread {
            Unread::Outside => Warning::OutsideFile { link: name.clone() },
            Unread::Failed(reason) => skipped(reason),
        })?;
        if data.get(4..11) == Some(b"ftypavi") || data.starts_with(&[0, 0, 1, 0]) {
            return Err(Warning::Unsupported { what: format!("the AVIF or ICO image {name:?}") });
        }
        if Format::detect(&data).is_none() {
            let (tree, elements) = (self.read_svg)(&data).map_err(|error| match error {
                Error::Svg { reason } => {
                    skipped(format!("it does not start as any picture, and as SVG {reason}"))
                }
                error => skipped(self.links.refuse(error)),
            })?;
            let size = [tree.size().width(), tree.size().height()];
            return Ok(Loaded {
                kind: ImageKind::SVG(tree),
                elements,
                size,
                depth: self.links.tally().depth,
            });
        }
        let (width, height) = match twinpass_picture::header(&data) {
            Ok(header) => (header.width, header.height),
            Err(twinpass_picture::Error::TooLarge { width, height, .. }) => (width, height),
            Err(error) => return Err(Warning::DamagedImage { name, reason: error.to_string() }),
        };
        check_limit(
            "pixels in an image",
            (width as usize).saturating_mul(height as usize),
            Scene::MAX_IMAGE_PIXELS,
        )
        .map_err(|error| skipped(self.links.refuse(error)))?;
        let numbers = [width, height, name.len() as u32].map(u32::to_be_bytes);
        let wrapped = [WRAPPER, numbers.as_flattened(), name.as_bytes(), &data].concat();
        Ok(Loaded {
            kind: ImageKind::PNG(Arc::new(wrapped)),
            elements: 0,
            depth: 0,
            size: [width as f32, height as f32],
        })
    }
}

/// The name and the file in a wrapper. The bitmaps of a font come without one.
fn unwrap(data: &[u8]) -> (&[u8], &[u8]) {
    let wrapped = || {
        let (length, rest) = data.strip_prefix(WRAPPER)?.get(8..)?.split_first_chunk()?;
        rest.split_at_checked(u32::from_be_bytes(*length) as usize)
    };
    wrapped().unwrap_or((b"of a glyph", data))
}

/// The warning for a picture in usvg's tree that cannot be decoded.
pub(super) fn damaged(data: &[u8], reason: String) -> Warning {
    Warning::DamagedImage { name: String::from_utf8_lossy(unwrap(data).0).into_owned(), reason }
}

/// The size and the pixels of a picture in usvg's tree: its first frame, upright, in sRGB with straight alpha.
pub(super) fn decode(data: &[u8]) -> Result<([u32; 2], Vec<[u8; 4]>), Error> {
    let picture = twinpass_picture::read(unwrap(data).1)
        .map_err(|error| Error::Svg { reason: error.to_string() })?;
    Ok(([picture.width, picture.height], picture.into_srgb8()))
}
