//! Gathers the characters of a `<text>`, with their spans and the positions that attributes give them.

use std::ops::Range;
use std::rc::Rc;

use usvg::roxmltree::Node;

use super::node::{href, plain, svg_tag};
use super::presentation::hints;
use super::text_path::Track;
use super::writer::{Place, Role, Styled, Writer};
use crate::Error;
use crate::svg::style::tokens::{choose, parts};
use crate::svg::style::{Baseline, Cascaded, Inherited, declared_lines};
use crate::svg::text::{Metrics, push_cased};

/// The `<text>`, an element in it, or the text after such an element. They are painted in their order.
#[derive(Clone)]
pub(super) struct Span<'a> {
    pub(super) node: Node<'a, 'a>,
    pub(super) style: Rc<Inherited>,
    pub(super) parent: usize,
    /// Its paint, as attributes.
    pub(super) attributes: String,
    pub(super) characters: Range<usize>,
    pub(super) metrics: Metrics,
    /// The sum of `baseline-shift` so far, upwards.
    pub(super) rise: f32,
    /// How far down the baseline that it is aligned by moves it.
    pub(super) drop: f32,
    /// The spans whose paint its underline, overline and line-through have.
    pub(super) lines: [Option<usize>; 3],
    /// The `<textPath>` that it lies in, with the track and the distance at which the text starts.
    pub(super) track: Option<(usize, Rc<Track>, f64)>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Character {
    pub(super) byte: usize,
    pub(super) span: usize,
    pub(super) position: [Option<f32>; 2],
    pub(super) offset: [f32; 2],
    pub(super) degrees: f32,
}

#[derive(Default)]
pub(super) struct Content<'a> {
    pub(super) text: String,
    pub(super) characters: Vec<Character>,
    pub(super) spans: Vec<Span<'a>>,
    /// Whether the last character is a space that collapses.
    after_space: bool,
}

impl<'a> Content<'a> {
    /// Adds the text of `node`, in a span of its own if it follows an element.
    fn push_after_children(&mut self, text: &str, node: Node<'a, 'a>, parent: usize) {
        if parent + 1 < self.spans.len() {
            let characters = self.characters.len()..self.characters.len();
            self.spans.push(Span {
                node,
                parent,
                attributes: String::new(),
                characters,
                ..self.spans[parent].clone()
            });
        }
        let span = self.spans.len() - 1;
        self.push(text, span);
        self.spans[span].characters.end = self.characters.len();
    }

    fn push(&mut self, text: &str, span: usize) {
        let Inherited { white_space, case, .. } = *self.spans[span].style;
        for character in text.chars() {
            let (is_space, start) = (character.is_ascii_whitespace(), self.text.len());
            let collapses = is_space && !white_space.keeps_spaces();
            if !(collapses && (self.text.is_empty() || self.text.ends_with(' '))) {
                push_cased(&mut self.text, if is_space { ' ' } else { character }, case);
                let added = self.text[start..].char_indices();
                self.characters.extend(added.map(|(at, _)| Character {
                    byte: start + at,
                    span,
                    ..Character::default()
                }));
                self.after_space = collapses;
            }
        }
    }

    /// Outer elements come first, and inner ones override them.
    fn apply_positions(&mut self) {
        for span in self.spans.iter().filter(|span| span.node.tag_name().name() != "textPath") {
            let (characters, style) = (&mut self.characters[span.characters.clone()], &span.style);
            let list = |name: &str, whole: f32| {
                let values = plain(span.node, name).map(parts).unwrap_or_default();
                let lengths = values
                    .iter()
                    .filter(|it| it.text != ",")
                    .map(|it| style.units.length(it.text, whole));
                lengths.collect::<Option<Vec<f32>>>().unwrap_or_default()
            };
            for (axis, [absolute, relative]) in [["x", "dx"], ["y", "dy"]].into_iter().enumerate() {
                let whole = style.viewport[axis];
                characters
                    .iter_mut()
                    .zip(list(absolute, whole))
                    .for_each(|(it, value)| it.position[axis] = Some(value));
                characters
                    .iter_mut()
                    .zip(list(relative, whole))
                    .for_each(|(it, value)| it.offset[axis] = value);
            }
            let angles = plain(span.node, "rotate").map(svgtypes::NumberListParser::from);
            let angles: Vec<f64> =
                angles.and_then(|list| list.collect::<Result<_, _>>().ok()).unwrap_or_default();
            let endless = angles.iter().chain(angles.last().into_iter().cycle());
            characters.iter_mut().zip(endless).for_each(|(it, angle)| it.degrees = *angle as f32);
        }
    }
}

impl<'a> Writer<'a> {
    pub(super) fn gather_text(&mut self, element: &Styled<'a>) -> Result<Content<'a>, Error> {
        let mut content = Content::default();
        if element.node.descendants().any(|it| it.is_text() || it.tag_name().name() == "tref") {
            self.gather(element, None, &mut content)?;
        }
        if content.after_space {
            content.text.pop();
            content.characters.pop();
        }
        let count = content.characters.len();
        for span in &mut content.spans {
            span.characters = span.characters.start.min(count)..span.characters.end.min(count);
        }
        content.apply_positions();
        Ok(content)
    }

    fn gather(
        &mut self,
        element: &Styled<'a>,
        parent: Option<usize>,
        content: &mut Content<'a>,
    ) -> Result<(), Error> {
        self.count()?;
        let (node, index) = (element.node, content.spans.len());
        let Some(span) = self.span(element, parent, content) else { return Ok(()) };
        content.spans.push(span);
        if node.tag_name().name() == "tref" {
            let target =
                href(node).and_then(|link| self.target(link)).filter(|it| svg_tag(*it).is_some());
            for text in target
                .iter()
                .flat_map(Node::descendants)
                .filter(Node::is_text)
                .filter_map(|it| it.text())
            {
                self.typesetter.bytes += size_of::<Character>() * text.len();
                self.count()?;
                content.push(text, index);
            }
        }
        for child in node.children().filter(|_| node.tag_name().name() != "tref") {
            match svg_tag(child) {
                None if child.is_text() => {
                    let text = child.text().unwrap_or("");
                    self.typesetter.bytes += size_of::<Character>() * text.len();
                    self.count()?;
                    content.push_after_children(text, child, index);
                }
                Some("textPath") if !matches!(node.tag_name().name(), "text" | "a") => {}
                Some("tspan" | "tref" | "a" | "textPath") => {
                    let child = Box::new(self.styled(
                        child,
                        &element.style,
                        Place { role: Role::Child, ..element.place },
                    ));
                    if !child.place.is_hidden {
                        self.gather(&child, Some(index), content)?;
                    }
                }
                _ => {}
            }
        }
        content.spans[index].characters.end = content.characters.len();
        Ok(())
    }

    /// `None` for a `<textPath>` that has no path.
    #[inline(never)]
    fn span(
        &mut self,
        element: &Styled<'a>,
        parent: Option<usize>,
        content: &Content<'a>,
    ) -> Option<Span<'a>> {
        let Styled { node, specified, style, .. } = element;
        let (index, outer) = (content.spans.len(), parent.map(|parent| &content.spans[parent]));
        let track = match node.tag_name().name() {
            "textPath" => {
                let track = self.track(*node, style)?;
                let offset = plain(*node, "startOffset").unwrap_or("0");
                let scale = if offset.contains('%') { 1.0 } else { track.scale };
                let start =
                    f64::from(style.units.length(offset, track.length() as f32).unwrap_or(0.0))
                        * scale;
                Some((index, track, start))
            }
            _ => outer.and_then(|outer| outer.track.clone()),
        };
        let metrics = self.typesetter.metrics(style);
        let named = [
            ("baseline", 0.0),
            ("sub", -metrics.subscript_drop),
            ("super", metrics.superscript_rise),
        ];
        let shift = specified.get("baseline-shift", |it| {
            choose(it, &named).or(style.units.length(it, style.font_size()))
        });
        let aligned = match specified.cascade("alignment-baseline", |it| Baseline::parse(&it.value))
        {
            Cascaded::Value(baseline) => Some(baseline),
            Cascaded::Inherit => node.parent_element().and_then(|it| {
                self.cascade
                    .specified(it, hints(it), &style.variables)
                    .get("alignment-baseline", Baseline::parse)
            }),
            Cascaded::Initial | Cascaded::Unset => None,
        };
        let aligned = aligned.map(|it| drop_of(it, metrics));
        let is_own = specified.get("dominant-baseline", Baseline::parse).is_some();
        let inherited = outer
            .filter(|outer| !is_own && outer.drop != drop_of(outer.style.baseline, outer.metrics));
        let declared = declared_lines(specified);
        let line = |line: usize| match outer {
            Some(outer) => declared[line].then_some(index).or(outer.lines[line]),
            None => style.lines[line].map(|_| 0),
        };

        let document = std::mem::take(&mut self.out);
        if parent.is_some() {
            let is_paint = |name: &str| {
                name.starts_with("fill")
                    || name.starts_with("stroke")
                    || matches!(name, "color" | "opacity" | "paint-order" | "visibility")
            };
            self.write_properties(element, is_paint);
        }
        Some(Span {
            node: *node,
            style: Rc::clone(style),
            parent: parent.unwrap_or(0),
            attributes: std::mem::replace(&mut self.out, document),
            characters: content.characters.len()..content.characters.len(),
            metrics,
            rise: outer.map_or(0.0, |outer| outer.rise) + shift.unwrap_or(0.0),
            drop: aligned
                .or(inherited.map(|outer| outer.drop))
                .unwrap_or(drop_of(style.baseline, metrics)),
            lines: std::array::from_fn(line),
            track,
        })
    }

    fn track(&mut self, node: Node<'a, 'a>, style: &Inherited) -> Option<Rc<Track>> {
        let sources =
            [plain(node, "path").map(|_| node), href(node).and_then(|link| self.target(link))];
        sources.into_iter().flatten().find_map(|source| {
            self.tracks
                .entry(source.id())
                .or_insert_with(|| Track::new(source, style.viewport).map(Rc::new))
                .clone()
        })
    }
}

/// Chromium's baselines, which it makes up from the ascent and does not read from the font.
fn drop_of(baseline: Baseline, metrics: Metrics) -> f32 {
    match baseline {
        Baseline::Alphabetic => 0.0,
        Baseline::Top => metrics.ascent,
        Baseline::Bottom => -metrics.descent,
        Baseline::Central => (metrics.ascent - metrics.descent) / 2.0,
        Baseline::Middle => metrics.x_height / 2.0,
        Baseline::Hanging => 0.8 * metrics.ascent,
        Baseline::Mathematical => 0.5 * metrics.ascent,
    }
}
