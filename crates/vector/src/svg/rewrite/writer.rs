//! The state of the style pass, and what it writes besides the document's own elements.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet, VecDeque};
use std::rc::Rc;

use kurbo::Rect;
use peniko::Color;
use usvg::roxmltree::{self, Node, NodeId};

use super::text_path::Track;
use crate::Error;
use crate::error::check_limit;
use crate::svg::links::Links;
use crate::svg::markup::put;
use crate::svg::pictures::Images;
use crate::svg::style::{Cascade, Inherited, Specified};
use crate::svg::text::Typesetter;
use crate::svg::{Document, Warning};

/// Copies that are made for copies. Only a cycle of `<use>` elements goes on for longer.
const MAX_GENERATIONS: usize = 256;

/// Where an element is written.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    /// Below `display: none`, or in a branch that is not taken.
    pub(super) is_hidden: bool,
    /// In `<defs>` or a `<symbol>`, where only a reference draws it.
    pub(super) is_dormant: bool,
    pub(super) in_clip: bool,
    /// How many references lead to this copy. The original has none.
    pub(super) generation: usize,
    /// The rest holds for one element, and not for its children.
    pub(super) role: Role,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Role {
    #[default]
    Child,
    Root,
    /// A branch of a `<switch>` that is not taken.
    PassedOver,
    /// A copy with this number in its id.
    Copy(usize),
    /// A copy without its own transform, whose box is to be measured.
    Probe,
    /// An `<svg>` in a label, in this box.
    Inline(Rect),
}

/// An element with its style.
pub(super) struct Styled<'a> {
    pub(super) node: Node<'a, 'a>,
    pub(super) specified: Specified<'a>,
    /// The attributes that its SMIL animations set. Those that are properties are in `specified` too.
    pub(super) animated: Vec<(&'a str, Cow<'a, str>)>,
    pub(super) parent: Rc<Inherited>,
    pub(super) style: Rc<Inherited>,
    pub(super) place: Place,
}

pub(super) struct Writer<'a> {
    xml: &'a roxmltree::Document<'a>,
    pub(super) cascade: Cascade<'a>,
    pub(super) initial: Rc<Inherited>,
    pub(super) typesetter: Typesetter<'a>,
    pub(super) images: Images<'a>,
    pub(super) links: Links<'a>,
    pub(super) out: String,
    /// Clips that stand for properties.
    pub(super) definitions: String,
    pub(super) background: Option<Color>,
    pub(super) has_markers: bool,
    pub(super) tracks: HashMap<NodeId, Option<Rc<Track>>>,
    pub(super) ids: HashMap<&'a str, Node<'a, 'a>>,
    /// No id of the document starts with this.
    pub(super) prefix: String,
    pub(super) last_id: usize,
    /// By node: whether what is written for it depends on what it inherits.
    is_contextual: Vec<bool>,
    /// The style is kept so that its address stays its own.
    copies: HashMap<(NodeId, *const Inherited, bool), (usize, Rc<Inherited>)>,
    unwritten: VecDeque<(Node<'a, 'a>, Rc<Inherited>, Place)>,
    /// The fill box and the stroke box, once they are known.
    boxes: Option<HashMap<NodeId, [Rect; 2]>>,
    probes: Vec<(Node<'a, 'a>, Rc<Inherited>)>,
    elements: usize,
}

impl<'a> Writer<'a> {
    pub(super) fn new(
        xml: &'a roxmltree::Document<'a>,
        cascade: Cascade<'a>,
        initial: Inherited,
        typesetter: Typesetter<'a>,
        images: Images<'a>,
        links: Links<'a>,
    ) -> Self {
        let (mut ids, mut tags) = (HashMap::new(), [false; 2]);
        for node in xml.descendants() {
            tags[0] |= node.tag_name().name() == "marker";
            tags[1] |= node.tag_name().name() == "use" || node.tag_name().name() == "feImage";
            if let Some(id) = node.attribute("id") {
                ids.entry(id).or_insert(node);
            }
        }
        let taken: HashSet<&str> =
            ids.keys().filter_map(|id| Some(id.strip_prefix("tw")?.split_once('-')?.0)).collect();
        let free =
            (0_usize..).find(|number| !taken.contains(number.to_string().as_str())).unwrap_or(0);
        let [has_markers, has_references] = tags;
        let is_contextual =
            if has_references { find_contextual(xml, &cascade) } else { Vec::new() };
        Self {
            xml,
            cascade,
            initial: Rc::new(initial),
            typesetter,
            images,
            links,
            out: String::new(),
            definitions: String::new(),
            background: None,
            has_markers,
            tracks: HashMap::new(),
            ids,
            prefix: format!("tw{free}-"),
            last_id: 0,
            is_contextual,
            copies: HashMap::new(),
            unwritten: VecDeque::new(),
            boxes: None,
            probes: Vec::new(),
            elements: 0,
        }
    }

    /// Writes the whole document.
    pub(super) fn document(&mut self) -> Result<String, Error> {
        self.out.reserve(self.xml.input_text().len());
        self.copies.clear();
        (self.elements, self.typesetter.bytes) = (0, 0);
        let initial = Rc::clone(&self.initial);
        self.element(
            self.xml.root_element(),
            &initial,
            Place { role: Role::Root, ..Place::default() },
        )?;
        Ok(std::mem::take(&mut self.out))
    }

    /// Writes what goes at the end of the root.
    pub(super) fn appendix(&mut self) -> Result<(), Error> {
        self.write_copies()?;
        if self.has_probes() {
            // What the probes themselves ask for has been asked before.
            let probes = std::mem::take(&mut self.probes);
            put!(&mut self.out, r#"<g id="{}probes">"#, self.prefix);
            for (node, parent) in &probes {
                self.out.push_str("<g>");
                self.element(
                    *node,
                    parent,
                    Place { generation: 1, role: Role::Probe, ..Place::default() },
                )?;
                self.out.push_str("</g>");
            }
            self.out.push_str("</g>");
            self.write_copies()?;
            self.probes = probes;
        }
        self.out.push_str(&std::mem::take(&mut self.definitions));
        Ok(())
    }

    fn write_copies(&mut self) -> Result<(), Error> {
        while let Some((node, parent, place)) = self.unwritten.pop_front() {
            self.out.push_str("<defs>");
            self.element(node, &parent, place)?;
            self.out.push_str("</defs>");
        }
        Ok(())
    }

    /// Counts an element, and refuses a document that has grown past a limit.
    pub(super) fn count(&mut self) -> Result<(), Error> {
        self.elements += 1;
        check_limit(
            "elements once references are expanded",
            self.elements,
            2 * Document::MAX_ELEMENTS,
        )?;
        let added =
            (self.out.len() + self.definitions.len()).saturating_sub(self.xml.input_text().len());
        let what = "bytes once styles and text are expanded";
        check_limit(what, added.max(self.typesetter.bytes), Document::MAX_EXPANDED_BYTES)
    }

    pub(super) fn new_id(&mut self) -> String {
        self.last_id += 1;
        format!("{}{}", self.prefix, self.last_id)
    }

    /// The element that a link such as `#a` names.
    pub(super) fn target(&self, link: &str) -> Option<Node<'a, 'a>> {
        let id = link.trim().strip_prefix('#')?;
        let decoded =
            || self.ids.get(&*percent_encoding::percent_decode_str(id).decode_utf8_lossy());
        self.ids.get(id).or_else(decoded).copied()
    }

    /// The id to which a `<use>` of `target` should link. If what it inherits matters, that of a copy which has it.
    pub(super) fn instance(
        &mut self,
        target: Node<'a, 'a>,
        style: &Rc<Inherited>,
        place: Place,
    ) -> String {
        let is_contextual = self.is_contextual.get(target.id().get_usize()).is_some_and(|it| *it);
        if !is_contextual
            || place.is_hidden
            || place.is_dormant
            || place.generation >= MAX_GENERATIONS
        {
            return target.attribute("id").unwrap_or("").to_owned();
        }
        let key = (target.id(), Rc::as_ptr(style), place.in_clip);
        let (number, _) = self.copies.entry(key).or_insert_with(|| {
            self.last_id += 1;
            let place =
                Place { generation: place.generation + 1, role: Role::Copy(self.last_id), ..place };
            self.unwritten.push_back((target, Rc::clone(style), place));
            (self.last_id, Rc::clone(style))
        });
        format!("{}{number}", self.prefix)
    }

    /// An element's fill box and stroke box. The first pass only notes that they are needed.
    pub(super) fn boxes(
        &mut self,
        node: Node<'a, 'a>,
        parent: &Rc<Inherited>,
        place: Place,
    ) -> [Rect; 2] {
        if self.boxes.is_none()
            && place.generation == 0
            && self.probes.last().is_none_or(|last| last.0 != node)
        {
            self.probes.push((node, Rc::clone(parent)));
        }
        self.boxes.as_ref().and_then(|boxes| boxes.get(&node.id())).copied().unwrap_or_default()
    }

    pub(super) fn has_probes(&self) -> bool {
        !self.probes.is_empty()
    }

    pub(super) fn learn_boxes(&mut self, boxes: Vec<[Rect; 2]>) {
        self.boxes = Some(self.probes.drain(..).map(|(node, _)| node.id()).zip(boxes).collect());
    }

    /// Reports something that a browser draws on an element.
    pub(super) fn lose(&self, cause: &str, node: Node<'_, '_>, place: Place) {
        if !place.is_hidden {
            self.links.warn(Warning::Unsupported {
                what: format!("{cause} on <{}>", node.tag_name().name()),
            });
        }
    }
}

/// usvg inherits paints through a `<use>`, but not fonts, variables or schemes, and it is not given what is never drawn.
fn find_contextual(xml: &roxmltree::Document<'_>, cascade: &Cascade<'_>) -> Vec<bool> {
    let is_computed = |value: &str| {
        ["var(", "light-dark(", "color-mix(", "(from "].iter().any(|it| value.contains(it))
    };
    let sheet_computes = cascade.values().any(is_computed);
    let is_own = |node: Node<'_, '_>| {
        matches!(node.tag_name().name(), "text" | "foreignObject" | "image")
            || node
                .attributes()
                .any(|it| it.name() != "d" && it.value().contains('(') && is_computed(it.value()))
    };
    let mut contextual: Vec<bool> =
        xml.descendants().map(|node| sheet_computes || is_own(node)).collect();
    let any = contextual.contains(&true);
    for node in xml.descendants().rev() {
        let index = node.id().get_usize();
        contextual[index] |= any && node.tag_name().name() == "use";
        if let Some(parent) = node.parent() {
            contextual[parent.id().get_usize()] |= contextual[index];
        }
    }
    contextual
}
