//! Cuts a document into smaller ones that, drawn in order, give its picture.
//!
//! usvg looks each clip, mask, filter and gradient up in a list of all those before it, so its time grows with the square
//! of their number. In pieces it grows in proportion.

use std::collections::{BTreeSet, HashMap, HashSet};

use usvg::roxmltree::{Document, Node};

/// A piece ends once it makes this many references.
pub(super) const PIECE_REFERENCES: usize = 4096;
/// With fewer pieces' worth than this, the square is a small part of usvg's time.
const LEAST_PIECES: usize = 4;
/// Groups that lie deeper are kept whole.
const MAX_CUT_DEPTH: usize = 16;
/// Definitions are copied into each piece that uses them. If that multiplies the text by more than this, it is kept whole.
const MAX_GROWTH: usize = 2;

/// Attributes that mean the same on each half of a group as on the whole, besides those of the fill and the stroke.
const DIVISIBLE: [&str; 15] = [
    "baseProfile",
    "class",
    "color",
    "font-size",
    "height",
    "id",
    "lang",
    "preserveAspectRatio",
    "space",
    "transform",
    "version",
    "viewBox",
    "width",
    "x",
    "y",
];

/// Elements whose pixels would be made, and counted towards the limit, once for each piece that holds them.
const PICTURES: [&str; 3] = ["feImage", "image", "pattern"];

/// The text of each piece. `None` if the document is better, or must be, kept whole.
pub(super) fn cut(xml: &Document<'_>, piece_references: usize) -> Option<Vec<String>> {
    let (text, root) = (xml.input_text(), xml.root_element());
    let known: HashSet<&str> = root.descendants().flat_map(ids).collect();
    if known.is_empty() {
        return None;
    }
    let links = |node| references(node).filter(|name| known.contains(name));
    let used: Vec<&str> = root.descendants().flat_map(links).collect();
    // usvg resolves a definition's percentages in the viewport of its first user, which may lie in another piece.
    let is_viewport =
        |node: Node<'_, '_>| matches!(node.tag_name().name(), "svg" | "symbol" | "marker");
    if used.len() < LEAST_PIECES * piece_references
        || (text.contains('%') && root.descendants().skip(1).any(is_viewport))
    {
        return None;
    }
    let used: HashSet<&str> = used.into_iter().collect();
    let divisible = |node| {
        is_plain_group(node)
            && links(node).next().is_none()
            && !ids(node).any(|id| used.contains(id))
    };
    if !divisible(root) {
        return None;
    }
    let mut units = Vec::new();
    gather_units(root, &divisible, 0, &mut units);
    let mut holders: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, unit) in units.iter().enumerate() {
        unit.descendants().flat_map(ids).for_each(|id| holders.entry(id).or_default().push(index));
    }

    let is_picture = |node: Node<'_, '_>| PICTURES.contains(&node.tag_name().name());
    let (mut pieces, mut bytes, mut end) = (Vec::new(), 0, 0);
    let mut last_user = HashMap::new();
    while end < units.len() {
        let (start, mut wanted) = (end, Vec::new());
        while end < units.len() && wanted.len() < piece_references {
            wanted.extend(units[end].descendants().flat_map(links));
            end += 1;
        }
        let (mut members, mut found): (BTreeSet<usize>, _) =
            ((start..end).collect(), HashSet::new());
        while let Some(name) = wanted.pop() {
            for &index in holders.get(name).filter(|_| found.insert(name)).into_iter().flatten() {
                if last_user.insert(index, start).is_some_and(|user| user != start)
                    && units[index].descendants().any(is_picture)
                {
                    return None;
                }
                if members.insert(index) {
                    wanted.extend(units[index].descendants().flat_map(links));
                }
            }
        }
        let piece =
            write(members.iter().map(|index| (units[*index], (start..end).contains(index))));
        bytes += piece.len();
        if bytes > MAX_GROWTH * text.len() {
            return None;
        }
        pieces.push(piece);
    }
    (pieces.len() > 1).then_some(pieces)
}

/// An id or a reference, up to where any way of writing one could end it. Names that agree so far count as the same.
fn name(text: &str) -> &str {
    text.split(|c: char| c.is_whitespace() || "\"'#);".contains(c)).next().unwrap_or(text)
}

/// All that could be an element's id, in any namespace.
fn ids<'a>(node: Node<'a, '_>) -> impl Iterator<Item = &'a str> {
    node.attributes().filter(|attribute| attribute.name() == "id").map(|id| name(id.value()))
}

/// All that could be a reference. A colour that is taken for one only copies an element without need.
fn references<'a>(node: Node<'a, '_>) -> impl Iterator<Item = &'a str> {
    node.attributes().flat_map(|attribute| attribute.value().split('#').skip(1).map(name))
}

/// Whether an element only passes its attributes on to each of its children.
fn is_plain_group(node: Node<'_, '_>) -> bool {
    let tag = node.tag_name().name();
    let is_group =
        if node.parent_element().is_none() { tag == "svg" } else { matches!(tag, "g" | "defs") };
    // Under a prefix, the `<defs>` that `write` adds would be in another namespace.
    let source = &node.document().input_text()[node.range()];
    let unprefixed = source.split(|c: char| c.is_whitespace() || c == '>').next();
    is_group
        && unprefixed.is_some_and(|start| &start[1..] == tag)
        && node.has_children()
        && node.attributes().all(|attribute| {
            let name = attribute.name();
            DIVISIBLE.contains(&name)
                || name.starts_with("fill")
                || name.starts_with("stroke")
                || (name != "style"
                    && attribute.namespace().is_some_and(|space| !space.contains("www.w3.org")))
        })
}

/// Lists the elements that are not cut, in document order.
fn gather_units<'a, 'input>(
    group: Node<'a, 'input>,
    divisible: &impl Fn(Node<'a, 'input>) -> bool,
    depth: usize,
    units: &mut Vec<Node<'a, 'input>>,
) {
    for child in group.children().filter(Node::is_element) {
        if depth < MAX_CUT_DEPTH && divisible(child) {
            gather_units(child, divisible, depth + 1, units);
        } else {
            units.push(child);
        }
    }
}

/// A document of these units, each within its own ancestors and with whether it is drawn or only referred to.
fn write<'a, 'input: 'a>(units: impl Iterator<Item = (Node<'a, 'input>, bool)>) -> String {
    let (mut out, mut open) = (String::new(), Vec::<Node<'_, '_>>::new());
    let close =
        |out: &mut String, group: Node<'_, '_>| out.extend(["</", group.tag_name().name(), ">"]);
    for (unit, drawn) in units {
        let text = unit.document().input_text();
        if open.last().copied() != unit.parent() {
            let mut groups: Vec<_> = unit.ancestors().skip(1).filter(Node::is_element).collect();
            groups.reverse();
            let shared = groups.iter().zip(&open).take_while(|(a, b)| a == b).count();
            open[shared..].iter().rev().for_each(|&group| close(&mut out, group));
            out.extend(groups[shared..].iter().map(|&group| start_tag(group)));
            open = groups;
        }
        let [before, after] = if drawn { ["", ""] } else { ["<defs>", "</defs>"] };
        out.extend([before, &text[unit.range()], after]);
    }
    open.iter().rev().for_each(|&group| close(&mut out, group));
    out
}

/// An element's text up to the first `>` outside quotes.
fn start_tag<'input>(element: Node<'_, 'input>) -> &'input str {
    let (source, mut quote) = (&element.document().input_text()[element.range()], None);
    let end = source.find(|c| {
        if quote == Some(c) {
            quote = None;
        } else if quote.is_none() && matches!(c, '"' | '\'') {
            quote = Some(c);
        }
        quote.is_none() && c == '>'
    });
    end.map_or(source, |end| &source[..=end])
}

#[cfg(test)]
mod tests {
    use super::*;

    const USES: &str = r##"<use href="#a"/><use href="#a"/><use href="#a"/><use href="#a"/>"##;

    fn pieces(attributes: &str, body: &str) -> Option<Vec<String>> {
        let padding = " ".repeat(1000);
        cut(&Document::parse(&format!("<svg{attributes}>{body}{padding}</svg>")).unwrap(), 1)
    }

    #[test]
    fn a_piece_holds_what_it_refers_to_within_the_same_ancestors() {
        let body = r##"<g fill="a>b"><g id="a" mask="url(#m)"/></g><mask id="m"/>"##;
        let pieces = pieces("", &format!("{body}{USES}")).unwrap();
        let drawn = r##"<svg><g fill="a>b"><g id="a" mask="url(#m)"/></g><defs><mask id="m"/></defs></svg>"##;
        let copied = r##"<svg><g fill="a>b"><defs><g id="a" mask="url(#m)"/></defs></g><defs><mask id="m"/></defs><use href="#a"/></svg>"##;
        assert_eq!([&pieces[0], &pieces[4]], [drawn, copied]);
    }

    #[test]
    fn pixels_that_two_pieces_would_share_keep_the_document_whole() {
        for tag in PICTURES {
            assert_eq!(pieces("", &format!(r#"<g id="a"><{tag}/></g>{USES}"#)), None);
            let once = format!(r##"<path id="a"/><{tag} id="b"/>{USES}<use href="#b"/>"##);
            assert!(pieces("", &once).is_some());
        }
    }

    #[test]
    fn what_acts_on_a_group_as_a_whole_keeps_it_whole() {
        let target = r#"<path id="a"/>"#;
        assert!(pieces("", &format!("<g>{target}{USES}</g>")).is_some());
        for attribute in [r#" opacity="0.5""#, r#" style="""#, r#" id="a""#, r#" fill="url(#a)""#] {
            assert_eq!(pieces("", &format!("<g{attribute}>{target}{USES}</g>")), None);
            assert_eq!(pieces(attribute, &format!("{target}{USES}")), None);
        }
        assert_eq!(pieces("", &format!("<switch>{target}{USES}</switch>")), None);
        assert_eq!(pieces("", &format!(r#"<svg/><mask x="5%"/>{target}{USES}"#)), None);
        let foreign = r#" xmlns:x="urn:x" x:style="opacity:0.5""#;
        assert_eq!(pieces(foreign, &format!("{target}{USES}")), None);
        // Every piece would repeat nearly all of the document.
        assert_eq!(pieces("", &format!(r#"<path id="a" d="{}"/>{USES}"#, " ".repeat(9000))), None);
    }
}
