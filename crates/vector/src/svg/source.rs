//! From a file's bytes to its XML.

use std::borrow::Cow;
use std::io::Read;

use usvg::roxmltree;

use super::Document;
use crate::Error;
use crate::error::check_limit;

pub(super) fn invalid(reason: impl ToString) -> Error {
    Error::Svg { reason: reason.to_string() }
}

pub(super) fn parse_xml(text: &str) -> Result<roxmltree::Document<'_>, Error> {
    // Between two elements there is usually a text node of white space, and often a comment.
    let nodes_limit = 4 * Document::MAX_ELEMENTS as u32;
    let options = roxmltree::ParsingOptions { allow_dtd: true, nodes_limit, ..Default::default() };
    roxmltree::Document::parse_with_options(text, options).map_err(|error| match error {
        roxmltree::Error::NodesLimitReached => {
            invalid(format!("it has more than {nodes_limit} XML nodes"))
        }
        error => invalid(format!("it is not well-formed XML: {error}")),
    })
}

/// How deep the elements nest.
pub(super) fn depth(xml: &roxmltree::Document<'_>) -> usize {
    let (mut ancestors, mut deepest) = (Vec::new(), 0);
    for node in xml.descendants().filter(roxmltree::Node::is_element) {
        while ancestors.pop_if(|open| Some(*open) != node.parent()).is_some() {}
        ancestors.push(node);
        deepest = deepest.max(ancestors.len());
    }
    deepest
}

pub(super) fn unpack(data: &[u8]) -> Result<Cow<'_, [u8]>, Error> {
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

pub(super) fn decode(data: &[u8]) -> Cow<'_, str> {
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
