//! From HTML elements to a tree of boxes, each with the least and the most width that its content can use.

use std::rc::Rc;

use usvg::roxmltree::Node;

use super::boxes::{BoxStyle, Display, Position, across};
use super::defaults::hints;
use super::paragraph::Paragraph;
use super::tracks::{Grid, Slot};
use super::unsupported::unsupported;
use crate::svg::Warning;
use crate::svg::links::Links;
use crate::svg::markup::{HTML_NAMESPACE, SVG_NAMESPACE};
use crate::svg::pictures::Images;
use crate::svg::style::{Cascade, Inherited, WordBreak};
use crate::svg::text::Typesetter;

/// HTML elements inside one another. Work for each piece of text may grow with it.
const MAX_DEPTH: usize = 100;

pub(super) enum Content<'a> {
    Blocks,
    /// The children are its atoms.
    Paragraph(Box<Paragraph>),
    Flex,
    /// The children are its cells.
    Table(Grid),
    /// With its own size.
    Picture(usize, [f32; 2]),
    Svg(Node<'a, 'a>, [f32; 2]),
}

pub(in crate::svg) struct Block<'a> {
    pub(super) style: Rc<Inherited>,
    pub(super) own: BoxStyle,
    pub(super) content: Content<'a>,
    pub(super) children: Vec<Block<'a>>,
    /// Children that are placed by their insets.
    pub(super) positioned: Vec<Block<'a>>,
    /// A list item's number.
    pub(super) marker: Option<Box<Block<'a>>>,
    /// The content's width with every line broken, and with none.
    pub(super) content_widths: [f32; 2],
}

impl<'a> Block<'a> {
    fn new(
        style: &Rc<Inherited>,
        own: BoxStyle,
        content: Content<'a>,
        children: Vec<Self>,
    ) -> Self {
        let widths = |which: usize| children.iter().map(move |child| child.outer_widths()[which]);
        let content_widths = [0, 1].map(|which| match &content {
            Content::Flex if !own.flex.is_column && (which == 1 || !own.flex.wraps) => {
                widths(which).map(|width| width + own.gaps[0]).sum::<f32>() - own.gaps[0]
            }
            Content::Blocks | Content::Flex => widths(which).fold(0.0, f32::max),
            Content::Paragraph(paragraph) => {
                let room = [0.0, f32::INFINITY][which];
                let lines = paragraph.break_lines(
                    &widths(which).collect::<Vec<_>>(),
                    |_| room,
                    WordBreak::Shrink,
                );
                lines.iter().map(|line| line.1).fold(0.0, f32::max) + style.indent.max(0.0)
            }
            Content::Table(grid) => grid.width(which),
            Content::Picture(_, size) | Content::Svg(_, size) => {
                let height = own.size[1].and_then(|height| height.within(None));
                height.map_or(size[0], |height| height * size[0] / size[1])
            }
        });
        Self {
            style: Rc::clone(style),
            own,
            content,
            children,
            positioned: Vec::new(),
            marker: None,
            content_widths,
        }
    }

    /// As `content_widths`, with its own width and margins.
    fn outer_widths(&self) -> [f32; 2] {
        let (own, edges) = (&self.own, across(self.own.edges(0.0), 0));
        let is_tabular = matches!(own.display, Display::Table | Display::Cell);
        self.content_widths.map(|content| {
            let width = own.outer(own.size[0], None, edges).unwrap_or(content + edges);
            let width = if is_tabular { width.max(self.content_widths[0] + edges) } else { width };
            own.bounded(0, width, None, edges) + across(own.margins.map(|it| it.of(0.0)), 0)
        })
    }
}

/// The children of one block, as they are gathered.
struct Flow<'a> {
    is_flex: bool,
    holds_positioned: bool,
    blocks: Vec<Block<'a>>,
    positioned: Vec<Block<'a>>,
    paragraph: Paragraph,
    atoms: Vec<Block<'a>>,
    items: i32,
}

/// What a label draws on.
pub(in crate::svg) struct Builder<'a, 'b> {
    pub(in crate::svg) cascade: &'b Cascade<'a>,
    pub(in crate::svg) initial: &'b Inherited,
    pub(in crate::svg) typesetter: &'b mut Typesetter<'a>,
    pub(in crate::svg) images: &'b mut Images<'a>,
    pub(in crate::svg) links: Links<'a>,
}

impl<'a> Builder<'a, '_> {
    /// The boxes in a `<foreignObject>`.
    pub(in crate::svg) fn label(&mut self, node: Node<'a, 'a>, style: &Inherited) -> Block<'a> {
        let mut style = style.clone();
        style.units.bare_numbers = false;
        let own = BoxStyle { position: Position::Relative, ..BoxStyle::default() };
        self.container(node, &Rc::new(style), own, 0)
    }

    fn lose(&self, node: Node<'_, '_>, cause: &str) {
        let what = format!("{cause}<{}> in <foreignObject>", node.tag_name().name());
        self.links.warn(Warning::Unsupported { what });
    }

    fn styles(&self, node: Node<'a, 'a>, parent: &Rc<Inherited>) -> (Rc<Inherited>, BoxStyle) {
        let specified = self.cascade.specified(node, hints(node), &parent.variables);
        let style = parent.child(&specified, self.initial);
        let own = BoxStyle::new(&specified, &style);
        if let Some(property) =
            unsupported(&specified, &style, &own).filter(|_| own.display != Display::None)
        {
            self.lose(node, &format!("{property} on "));
        }
        (style, own)
    }

    fn container(
        &mut self,
        node: Node<'a, 'a>,
        style: &Rc<Inherited>,
        own: BoxStyle,
        depth: usize,
    ) -> Block<'a> {
        let mut flow = Flow {
            is_flex: own.display == Display::Flex,
            holds_positioned: own.position != Position::Static || own.transform.is_some(),
            blocks: Vec::new(),
            positioned: Vec::new(),
            paragraph: Paragraph::new(style),
            atoms: Vec::new(),
            items: node
                .attribute("start")
                .and_then(|it| it.parse::<i16>().ok())
                .map_or(0, |it| i32::from(it) - 1),
        };
        self.gather(node, style, &mut flow, depth);
        self.end_paragraph(&mut flow);
        flow.positioned.sort_by_key(|block| block.own.z_index);
        if flow.is_flex {
            flow.blocks.sort_by_key(|block| block.own.order);
        }
        let content = if flow.is_flex { Content::Flex } else { Content::Blocks };
        Block { positioned: flow.positioned, ..Block::new(style, own, content, flow.blocks) }
    }

    fn end_paragraph(&mut self, flow: &mut Flow<'a>) {
        if !flow.paragraph.text.is_empty() {
            let next = flow.paragraph.continuation();
            let mut paragraph = std::mem::replace(&mut flow.paragraph, next);
            paragraph.finish(self.typesetter);
            let (style, mut own) = (Rc::clone(&paragraph.spans[0].style), BoxStyle::default());
            own.flex.shrink = 1.0;
            let atoms = std::mem::take(&mut flow.atoms);
            flow.blocks.push(Block::new(
                &style,
                own,
                Content::Paragraph(Box::new(paragraph)),
                atoms,
            ));
        }
    }

    fn gather(
        &mut self,
        parent: Node<'a, 'a>,
        style: &Rc<Inherited>,
        flow: &mut Flow<'a>,
        depth: usize,
    ) {
        for node in parent.children() {
            if node.is_text() {
                flow.paragraph.push_text(node.text().unwrap_or(""));
            } else if node.is_element() && depth >= MAX_DEPTH {
                self.lose(node, &format!("more than {MAX_DEPTH} levels deep, "));
            } else if node.is_element() {
                self.element(node, style, flow, depth + 1);
            }
        }
    }

    fn element(
        &mut self,
        node: Node<'a, 'a>,
        parent: &Rc<Inherited>,
        flow: &mut Flow<'a>,
        depth: usize,
    ) {
        let tag = node.tag_name().name();
        match (node.tag_name().namespace(), tag) {
            (Some(HTML_NAMESPACE), _) | (Some(SVG_NAMESPACE), "svg") => {}
            (_, "math") => return self.lose(node, ""),
            // A browser knows no such element, and draws nothing for it.
            _ => {
                let (what, reason) =
                    (format!("<{tag}> in <foreignObject>"), "it is not in the XHTML namespace");
                return self.links.warn(Warning::Skipped { what, reason: reason.to_owned() });
            }
        }
        let (style, own) = self.styles(node, parent);
        let is_inline =
            own.display == Display::Inline && !flow.is_flex && own.position != Position::Absolute;
        let block = match tag {
            _ if own.display == Display::None => return,
            "br" => return flow.paragraph.push_newline(),
            "input" | "button" | "select" | "textarea" | "progress" | "meter" | "details" | "q"
            | "ruby" => {
                return self.lose(node, "");
            }
            "iframe" | "video" | "audio" | "canvas" | "object" | "embed" => {
                let (what, reason) =
                    (format!("<{tag}> in <foreignObject>"), "an image runs and loads nothing");
                return self.links.warn(Warning::Skipped { what, reason: reason.to_owned() });
            }
            "img" => match node.attribute("src").and_then(|link| self.images.get(link)) {
                Some((index, size)) => {
                    Block::new(&style, own, Content::Picture(index, size), Vec::new())
                }
                None => return,
            },
            "svg" => {
                let view =
                    node.attribute("viewBox").and_then(|it| it.parse::<svgtypes::ViewBox>().ok());
                let size = view.map_or([300.0, 150.0], |view| [view.w as f32, view.h as f32]);
                // Its style is worked out again when it is written.
                Block::new(parent, own, Content::Svg(node, size), Vec::new())
            }
            _ if is_inline => {
                flow.paragraph.open(&style, Rc::new(own));
                self.gather(node, &style, flow, depth);
                return flow.paragraph.close();
            }
            _ if own.display == Display::Table => self.table(node, &style, own, depth),
            _ => self.container(node, &style, own, depth),
        };
        self.place(node, block, is_inline, flow);
    }

    fn place(
        &mut self,
        node: Node<'_, '_>,
        mut block: Block<'a>,
        is_inline: bool,
        flow: &mut Flow<'a>,
    ) {
        if block.own.display == Display::ListItem {
            let is_reversed = node.parent().is_some_and(|list| list.has_attribute("reversed"));
            if is_reversed || (block.style.right_to_left && &*block.style.list_style != "none") {
                self.lose(node, "the marker of a reversed or right-to-left ");
            }
            let value = node.attribute("value").and_then(|it| it.parse::<i16>().ok());
            flow.items = value.map_or(flow.items + 1, i32::from);
            block.marker = self.marker(&block.style, flow.items);
        }
        if block.own.position == Position::Absolute {
            if !flow.holds_positioned && block.own.insets.iter().any(Option::is_some) {
                self.lose(node, "position: absolute, within an element that has no position, on ");
            }
            flow.positioned.push(block);
        } else if is_inline || (block.own.is_atom && !flow.is_flex) {
            flow.paragraph.push_atom();
            flow.atoms.push(block);
        } else {
            self.end_paragraph(flow);
            flow.blocks.push(block);
        }
    }

    /// Bullets are shapes, which `paint` draws.
    fn marker(&mut self, style: &Rc<Inherited>, number: i32) -> Option<Box<Block<'a>>> {
        let letter = |first: u8| char::from(first + (number - 1).rem_euclid(26) as u8).to_string();
        let text = match &*style.list_style {
            "none" | "disc" | "circle" | "square" => return None,
            "lower-alpha" | "lower-latin" => letter(b'a'),
            "upper-alpha" | "upper-latin" => letter(b'A'),
            other => {
                if other != "decimal" {
                    self.links.warn(Warning::Unsupported {
                        what: format!("list-style-type: {other} in <foreignObject>"),
                    });
                }
                number.to_string()
            }
        };
        let mut paragraph = Paragraph::new(style);
        paragraph.push_text(&format!("{text}.\u{a0}"));
        paragraph.finish(self.typesetter);
        Some(Box::new(Block::new(
            style,
            BoxStyle::default(),
            Content::Paragraph(Box::new(paragraph)),
            Vec::new(),
        )))
    }

    fn table(
        &mut self,
        node: Node<'a, 'a>,
        style: &Rc<Inherited>,
        own: BoxStyle,
        depth: usize,
    ) -> Block<'a> {
        let (mut grid, mut cells) = (Grid::default(), Vec::new());
        let mut strays = Vec::new();
        self.rows(node, style, None, (&mut grid, &mut cells, &mut strays), depth);
        if cells.is_empty() {
            return self.container(node, style, own, depth);
        }
        strays.iter().for_each(|&stray| self.lose(stray, "outside its table's cells, "));
        let widest = |cell: &Block<'_>| cell.own.border_widths().into_iter().fold(0.0, f32::max);
        // Collapsed borders are drawn by both neighbours, one over the other.
        let shared = cells.iter().map(widest).fold(0.0, f32::max);
        let frame = own.border_widths()[0].min(shared);
        (grid.gaps, grid.rim) =
            if own.collapses_borders { ([-shared; 2], [-frame; 2]) } else { (own.gaps, own.gaps) };
        grid.measure(cells.iter().map(|cell| (cell.outer_widths(), cell.own.size[0])));
        Block::new(style, own, Content::Table(grid), cells)
    }

    fn rows(
        &mut self,
        parent: Node<'a, 'a>,
        style: &Rc<Inherited>,
        background: Option<peniko::Color>,
        (grid, cells, strays): (&mut Grid, &mut Vec<Block<'a>>, &mut Vec<Node<'a, 'a>>),
        depth: usize,
    ) {
        for node in parent.children().filter(|node| node.is_element() && depth < MAX_DEPTH) {
            let (style, mut own) = self.styles(node, style);
            own.background = own.background.or(background);
            match own.display {
                Display::None => {}
                Display::Row | Display::RowGroup => {
                    if own.display == Display::Row {
                        grid.start_row(own.size[1].map_or(0.0, |height| height.of(0.0)));
                    }
                    self.rows(node, &style, own.background, (grid, cells, strays), depth + 1);
                }
                Display::Cell => {
                    let span =
                        |name| node.attribute(name).and_then(|it| it.parse().ok()).unwrap_or(1);
                    if grid.add(Slot::spanning(span("colspan"), span("rowspan"))) {
                        own.margins = Default::default();
                        cells.push(self.container(node, &style, own, depth + 1));
                    } else {
                        self.lose(node, "beyond a table's last possible column, ");
                    }
                }
                _ => strays.push(node),
            }
        }
    }
}
