//! Writes each element in the way that its kind needs.

use std::rc::Rc;

use usvg::roxmltree::Node;

use super::animation::{animated, has_unknown_motion, is_endless};
use super::attributes::is_left_out;
use super::node::{href, meets_conditions, svg_tag};
use super::presentation::hints;
use super::writer::{Place, Role, Styled, Writer};
use crate::Error;
use crate::svg::Warning;
use crate::svg::links::name_of;
use crate::svg::markup::{SVG_NAMESPACE, attribute, put};
use crate::svg::style::shorthand::{BORDERS, PADDINGS};
use crate::svg::style::{Hex, Inherited};

pub(super) fn view_box(node: Node<'_, '_>) -> Option<[f32; 2]> {
    let view: svgtypes::ViewBox = node.attribute("viewBox")?.parse().ok()?;
    Some([view.w as f32, view.h as f32])
}

/// A size of zero is a valid way to draw nothing, which usvg would report as a fault.
fn is_empty_shape(tag: &str, Styled { specified, style, .. }: &Styled<'_>) -> bool {
    let is_zero =
        |name| specified.get(name, Some).map(|it| style.units.length(it, 1.0) == Some(0.0));
    let lacks = |name| is_zero(name).unwrap_or(true);
    match tag {
        "rect" => lacks("width") || lacks("height"),
        "circle" => lacks("r"),
        "ellipse" => {
            (lacks("rx") && lacks("ry")) || [is_zero("rx"), is_zero("ry")].contains(&Some(true))
        }
        _ => false,
    }
}

/// Whether a property acts on an element's own box, which `display: contents` takes away.
fn needs_a_box(property: &str) -> bool {
    matches!(
        property,
        "transform"
            | "translate"
            | "rotate"
            | "scale"
            | "opacity"
            | "filter"
            | "mask"
            | "clip-path"
            | "mix-blend-mode"
            | "isolation"
            | "x"
            | "y"
    )
}

fn is_rendered(tag: &str) -> bool {
    matches!(
        tag,
        "a" | "circle"
            | "ellipse"
            | "foreignObject"
            | "g"
            | "image"
            | "line"
            | "path"
            | "polygon"
            | "polyline"
            | "rect"
            | "svg"
            | "switch"
            | "text"
            | "use"
    )
}

impl<'a> Writer<'a> {
    pub(super) fn styled(
        &self,
        node: Node<'a, 'a>,
        parent: &Rc<Inherited>,
        mut place: Place,
    ) -> Styled<'a> {
        let mut specified = self.cascade.specified(node, hints(node), &parent.variables);
        let animated = animated(node);
        specified.override_with(&animated);
        if specified.is("display", "contents") {
            specified.entries.retain(|entry| !needs_a_box(&entry.name));
        }
        let mut style = parent.child(&specified, &self.initial);
        if place.role == Role::Root {
            Rc::make_mut(&mut style).units.rem = style.units.em;
        }
        place.is_hidden |= is_left_out(node, &specified, place.role);
        Styled { node, specified, animated, parent: Rc::clone(parent), style, place }
    }

    pub(super) fn element(
        &mut self,
        node: Node<'a, 'a>,
        parent: &Rc<Inherited>,
        place: Place,
    ) -> Result<(), Error> {
        let Some(tag) = svg_tag(node) else { return Ok(()) };
        if matches!(tag, "style" | "title" | "desc" | "metadata" | "script" | "set" | "view")
            || tag.starts_with("animate")
        {
            return Ok(());
        }
        self.count()?;
        let element = Box::new(self.styled(node, parent, place));
        let is_drawn = !element.place.is_hidden && !element.place.is_dormant;
        self.report(&element);
        match tag {
            "text" if is_drawn => self.text(&element),
            "foreignObject" if is_drawn && !place.in_clip => self.foreign_object(&element),
            "text" | "foreignObject" => Ok(()),
            "flowRoot" => {
                if is_drawn
                    && node
                        .descendants()
                        .any(|it| it.is_text() && !it.text().unwrap_or("").trim().is_empty())
                {
                    let reason = "no browser draws this Inkscape element".to_owned();
                    self.links.warn(Warning::Skipped { what: "<flowRoot>".to_owned(), reason });
                }
                Ok(())
            }
            _ if is_empty_shape(tag, &element) => Ok(()),
            _ => self.container(tag, &element),
        }
    }

    /// Warns of what a browser does with an element and we do not.
    fn report(&self, &Styled { node, ref specified, place, .. }: &Styled<'a>) {
        if let Some(cause) = specified.unsupported() {
            self.lose(&cause, node, place);
        }
        if has_unknown_motion(node) {
            self.lose("<animateMotion>", node, place);
        }
        if specified.animations().any(|it| it.is_paused_midway()) {
            self.lose("a paused animation with a negative delay", node, place);
        }
        let loops =
            specified.animations().any(|it| it.is_endless()) || node.children().any(is_endless);
        if loops && !place.is_hidden {
            let reason = "a picture shows only its start".to_owned();
            self.links.warn(Warning::Skipped { what: "an endless animation".to_owned(), reason });
        }
    }

    fn container(&mut self, tag: &str, element: &Styled<'a>) -> Result<(), Error> {
        let Styled { node, place, .. } = *element;
        let is_group = tag == "switch"
            || (tag == "svg"
                && place.role != Role::Root
                && element.specified.is("display", "contents"));
        let name = if is_group { "g" } else { tag };
        let Some(style) = self.start_tag(name, element) else { return Ok(()) };
        if !node.has_children() && place.role != Role::Root {
            self.out.push_str("/>");
            return Ok(());
        }
        self.out.push('>');
        let mut inner = Place { role: Role::Child, ..place };
        match tag {
            "clipPath" | "mask" | "pattern" | "marker" | "filter" => {
                (inner.is_hidden, inner.is_dormant, inner.in_clip) =
                    (false, false, tag == "clipPath");
            }
            "symbol" if matches!(place.role, Role::Copy(_)) => inner.is_hidden = false,
            _ => inner.is_dormant |= !is_rendered(tag) && !tag.starts_with("fe"),
        }
        let is_taken = |child: &Node<'_, '_>| {
            svg_tag(*child).is_some_and(is_rendered) && meets_conditions(*child)
        };
        let taken = (tag == "switch").then(|| node.children().find(is_taken));
        for child in node.children() {
            let role = if taken.is_some_and(|taken| taken != Some(child)) {
                Role::PassedOver
            } else {
                Role::Child
            };
            // A reference finds the original of what has an id.
            let is_resource = || {
                matches!(
                    child.tag_name().name(),
                    "defs" | "clipPath" | "mask" | "pattern" | "marker" | "filter"
                )
            };
            if place.generation == 0 || !is_resource() {
                self.element(child, &style, Place { role, ..inner })?;
            }
        }
        if place.role == Role::Root {
            self.appendix()?;
        }
        self.out.extend(["</", name, ">"]);
        Ok(())
    }

    /// Writes a start tag but for its `>`, and returns what the children inherit. `None` leaves the element out.
    #[inline(never)]
    fn start_tag(&mut self, name: &str, element: &Styled<'a>) -> Option<Rc<Inherited>> {
        let Styled { node, specified, place, .. } = element;
        let link = href(*node).and_then(|link| self.link(name, link, element));
        if link.is_none() && (name == "image" || name == "use") {
            return None;
        }
        self.out.extend(["<", name]);
        if let Some(link) = link {
            attribute(&mut self.out, "href", &link);
        }
        self.write_attributes(element);
        self.write_style(element);
        if place.role == Role::Root {
            attribute(&mut self.out, "xmlns", SVG_NAMESPACE);
            let colour = specified.get("background-color", |it| element.style.palette.colour(it));
            match colour.filter(|colour| colour.components[3] > 0.0) {
                Some(colour) if self.links.is_embedded => {
                    put!(&mut self.out, r#" background-color="{}""#, Hex(colour))
                }
                colour => self.background = colour,
            }
            let frame = BORDERS.map(|[_, style, _]| (style, &["none", "hidden"][..]));
            let paddings = PADDINGS.map(|side| (side, &["0", "0px"][..]));
            let image = [("background-image", &["none"][..])];
            if let Some(property) = specified.any_but(&[&image[..], &frame, &paddings].concat()) {
                self.lose(property, *node, *place);
            }
        }
        let mut style = Rc::clone(&element.style);
        if name == "svg" || name == "symbol" {
            let side = |name, axis: usize| {
                let whole = style.viewport[axis];
                specified
                    .get(name, |it| style.units.length(it, whole))
                    .filter(|_| place.role != Role::Root)
                    .unwrap_or(whole)
            };
            let viewport = view_box(*node).unwrap_or([side("width", 0), side("height", 1)]);
            if viewport != style.viewport {
                Rc::make_mut(&mut style).viewport = viewport;
            }
        }
        Some(style)
    }

    /// What usvg is given for an `href`.
    fn link(&mut self, tag: &str, link: &'a str, element: &Styled<'a>) -> Option<String> {
        let (place, is_local) = (element.place, link.trim_start().starts_with('#'));
        let is_drawn = !place.is_hidden && !place.is_dormant;
        match tag {
            "a" => None,
            "use" | "feImage" if is_local => {
                let target = self.target(link)?;
                // A `<use>` of its own ancestor draws nothing, and its copies would never end.
                let is_cycle = tag == "use"
                    && target.range().contains(&element.node.range().start)
                    && element.node.ancestors().any(|it| it == target);
                (!is_cycle).then(|| format!("#{}", self.instance(target, &element.style, place)))
            }
            "image" | "feImage" if is_drawn => Some(self.images.get(link)?.0.to_string()),
            "image" | "feImage" => {
                // It is still the user's file.
                _ = (!link.starts_with("data:")).then(|| self.links.locate(link, ""));
                None
            }
            "use" => {
                if is_drawn && !link.trim().is_empty() {
                    let reason = "an image cannot use the elements of another file".to_owned();
                    self.links.warn(Warning::Skipped {
                        what: format!("<use> of {:?}", name_of(link)),
                        reason,
                    });
                }
                None
            }
            _ => is_local.then(|| link.to_owned()),
        }
    }
}
