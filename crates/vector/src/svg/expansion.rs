//! How large a document becomes once its entities and references are expanded, found without expanding them.
//!
//! A few hundred bytes of `<use>`, markers or masks that refer to one another can stand for billions of elements.

use std::collections::HashMap;

use usvg::roxmltree::{Document, Node};

/// What an element of a pattern counts for each shape that it paints. A tile is drawn once and shared.
const PATTERN_SHARE: f64 = 1.0 / 64.0;

/// Ancestors whose paints and markers are followed. With no bound, deep nesting would take quadratic time.
const MAX_INHERITANCE: usize = 256;

/// What an element amounts to, with all that it holds and refers to. Floats, because they cannot overflow.
#[derive(Clone, Copy, Default)]
pub(super) struct Size {
    pub(super) elements: f64,
    /// Of attributes and text.
    pub(super) bytes: f64,
    pub(super) depth: usize,
    /// Shapes that would take a start or an end marker.
    shapes: f64,
    /// Vertices that would take a middle marker.
    vertices: f64,
}

#[derive(Clone, Copy, PartialEq)]
enum Link {
    /// A child, or the target of an `href`.
    Content,
    /// A clip, a mask or a filter.
    Effect,
    /// A clip of one shape in user space, whose outline usvg and the scene both keep once.
    SharedClip,
    Paint,
    EndMarker,
    MidMarker,
}

/// The size of a document in plain SVG. Its `bytes` are only those that references add.
///
/// `picture` gives the number of elements in the picture that a link names.
pub(super) fn measure(xml: &Document<'_>, picture: &dyn Fn(&str) -> Option<usize>) -> Size {
    let mut graph = Graph { ids: HashMap::new(), has_markers: false };
    let mut node_count = 0;
    for node in xml.descendants() {
        node_count += 1;
        graph.has_markers |= node.tag_name().name() == "marker";
        if let Some(id) = node.attribute("id") {
            graph.ids.entry(id).or_default().push(node);
        }
    }

    // Depth first, with an explicit stack. A link to an element that is still open is a cycle, and counts as nothing.
    let mut sizes: Vec<Option<Size>> = vec![None; node_count];
    let mut own_bytes = 0.0;
    let mut links: Vec<(Node<'_, '_>, Link)> = Vec::new();
    let mut pending = vec![(xml.root_element(), None)];
    while let Some((node, first_link)) = pending.pop() {
        let index = node.id().get_usize();
        if let Some(first_link) = first_link {
            let mut size = graph.own_size(node);
            size.elements += node.attribute("href").and_then(picture).unwrap_or(0) as f64;
            own_bytes += size.bytes;
            for (target, link) in links.drain(first_link..) {
                size.add(sizes[target.id().get_usize()].unwrap_or_default(), link);
            }
            sizes[index] = Some(size);
        } else if sizes[index].is_none() {
            sizes[index] = Some(Size::default());
            let first_link = links.len();
            graph.links(node, &mut links);
            pending.push((node, Some(first_link)));
            pending.extend(links[first_link..].iter().map(|&(target, _)| (target, None)));
        }
    }
    let root = sizes[xml.root_element().id().get_usize()].unwrap_or_default();
    Size { bytes: root.bytes - own_bytes, ..root }
}

impl Size {
    /// Content must be added before markers, which apply to all of it.
    fn add(&mut self, other: Size, link: Link) {
        let copies = match link {
            Link::Content | Link::Effect | Link::SharedClip => 1.0,
            Link::Paint => PATTERN_SHARE * self.shapes.max(1.0),
            Link::EndMarker => self.shapes,
            Link::MidMarker => self.vertices,
        };
        if link == Link::Content {
            self.shapes += other.shapes;
            self.vertices += other.vertices;
        }
        if link != Link::Paint && link != Link::SharedClip {
            self.bytes = (self.bytes + copies * other.bytes).min(1e18);
        }
        self.elements = (self.elements + copies * other.elements).min(1e18);
        self.shapes = self.shapes.min(1e18);
        self.vertices = self.vertices.min(1e18);
        self.depth = self.depth.max(other.depth + 1);
    }
}

struct Graph<'a, 'input> {
    ids: HashMap<&'a str, Vec<Node<'a, 'input>>>,
    has_markers: bool,
}

impl<'a, 'input> Graph<'a, 'input> {
    fn own_size(&self, node: Node<'_, '_>) -> Size {
        let name = node.tag_name().name();
        let bytes =
            node.attributes().map(|attribute| attribute.value().len()).sum::<usize>() as f64;
        let is_shape = matches!(
            name,
            "path" | "polyline" | "polygon" | "line" | "rect" | "circle" | "ellipse"
        );
        let mut vertices = 0;
        if is_shape && self.has_markers {
            let data = node.attribute("d").or(node.attribute("points")).unwrap_or("");
            vertices = 4 + data
                .split(|c: char| !c.is_ascii_digit() && c != '.')
                .filter(|s| !s.is_empty())
                .count()
                / 2;
        }
        Size {
            elements: 1.0,
            bytes,
            depth: 1,
            shapes: f64::from(u8::from(is_shape)),
            vertices: vertices as f64,
        }
    }

    fn links(&self, node: Node<'a, 'input>, links: &mut Vec<(Node<'a, 'input>, Link)>) {
        links.extend(node.children().filter(Node::is_element).map(|child| (child, Link::Content)));
        if self.ids.is_empty() {
            return;
        }
        let name = node.tag_name().name();
        for attribute in
            node.attributes().filter(|attribute| attribute.name() == "href" && name != "a")
        {
            let link = if name.ends_with("Gradient") { Link::Paint } else { Link::Content };
            self.follow(attribute.value().trim().trim_start_matches('#'), link, links);
        }
        self.property_links(node, links);
        if matches!(name, "marker" | "pattern" | "mask") {
            // What these hold inherits from their ancestors, wherever it is drawn.
            let own = links.len();
            let ancestors = node.ancestors().skip(1).take(MAX_INHERITANCE).filter(Node::is_element);
            ancestors.for_each(|ancestor| self.property_links(ancestor, links));
            links
                .extract_if(own.., |(_, link)| matches!(link, Link::Effect | Link::SharedClip))
                .for_each(drop);
        }
    }

    fn property_links(&self, node: Node<'a, 'input>, links: &mut Vec<(Node<'a, 'input>, Link)>) {
        let mut property = |name: &str, value: &str| {
            let kinds: &[Link] = match name {
                "clip-path" | "mask" | "filter" => &[Link::Effect],
                "fill" | "stroke" => &[Link::Paint],
                "marker-start" | "marker-end" => &[Link::EndMarker],
                "marker-mid" | "marker" => &[Link::MidMarker],
                _ => return,
            };
            for url in value.split('#').skip(1).filter(|_| value.contains("url(")) {
                let id = url.split([')', '"', '\'']).next().unwrap_or(url).trim();
                kinds.iter().for_each(|&link| self.follow(id, link, links));
            }
        };
        node.attributes().for_each(|attribute| property(attribute.name(), attribute.value()));
    }

    /// Where an id repeats, usvg takes the first element for a `<use>` and the last for a property.
    fn follow(&self, id: &str, link: Link, links: &mut Vec<(Node<'a, 'input>, Link)>) {
        let nodes = self.ids.get(id).map_or(&[][..], Vec::as_slice);
        let Some(&node) = (if link == Link::Content { nodes.first() } else { nodes.last() }) else {
            return;
        };
        let is_shared = link == Link::Effect
            && node.tag_name().name() == "clipPath"
            && node.attribute("clipPathUnits") != Some("objectBoundingBox")
            && !node.has_attribute("clip-path")
            && node.first_child() == node.last_child()
            && node.first_child().is_some_and(|shape| !shape.has_attribute("clip-path"));
        links.push((node, if is_shared { Link::SharedClip } else { link }));
    }
}

/// The bytes that a document's entity references expand to.
pub(super) fn entity_bytes(text: &str) -> usize {
    /// The XML parser refuses entities nested deeper.
    const MAX_NESTING: usize = 10;

    let declarations: Vec<(&str, &str)> = text
        .split("<!ENTITY")
        .skip(1)
        .filter_map(|rest| {
            let (name, rest) = rest.split_at(rest.find(['"', '\''])?);
            Some((name.split_whitespace().last()?, rest[1..].split(&rest[..1]).next()?))
        })
        .collect();
    if declarations.is_empty() {
        return 0;
    }
    let expanded = |text: &str, sizes: &HashMap<&str, usize>| {
        let names = text.split('&').skip(1).filter_map(|rest| Some(rest.split_once(';')?.0));
        names
            .filter_map(|name| sizes.get(name))
            .fold(0, |sum: usize, &size| sum.saturating_add(size))
    };
    let mut sizes = HashMap::new();
    for _ in 0..MAX_NESTING {
        for &(name, value) in &declarations {
            let size = expanded(value, &sizes).saturating_add(value.len());
            sizes.entry(name).and_modify(|known| *known = size.max(*known)).or_insert(size);
        }
    }
    expanded(text, &sizes)
}
