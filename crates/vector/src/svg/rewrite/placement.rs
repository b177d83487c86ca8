//! Transforms and clips, which may refer to an element's own box.

use kurbo::{Affine, Rect};

use super::properties::link;
use super::writer::{Role, Styled, Writer};
use crate::svg::markup::{Matrix, attribute, put};
use crate::svg::style::tokens::{Part, choose, parts};
use crate::svg::style::{Cascaded, Entry, Frame};

/// A box that `transform-box` or `clip-path` can name.
#[derive(Clone, Copy, PartialEq)]
enum Reference {
    Fill,
    Stroke,
    View,
}

fn reference(name: &str) -> Option<Reference> {
    use Reference::{Fill, Stroke, View};
    let table = [
        ("fill-box", Fill),
        ("content-box", Fill),
        ("padding-box", Fill),
        ("stroke-box", Stroke),
        ("border-box", Stroke),
        ("margin-box", Stroke),
        ("view-box", View),
    ];
    choose(name, &table)
}

impl<'a> Writer<'a> {
    pub(super) fn write_placement(&mut self, element: &Styled<'a>) {
        if element.place.role != Role::Probe {
            self.write_transform(element);
            self.write_clip(element);
        }
    }

    fn frame(&mut self, element: &Styled<'a>, reference: Reference) -> Frame {
        let Styled { node, style, parent, place, .. } = element;
        let area = match reference {
            Reference::Fill | Reference::Stroke if place.role != Role::Root => {
                self.boxes(*node, parent, *place)[usize::from(reference == Reference::Stroke)]
            }
            _ => Rect::new(0.0, 0.0, style.viewport[0].into(), style.viewport[1].into()),
        };
        Frame { units: style.units, area }
    }

    fn write_transform(&mut self, element: &Styled<'a>) {
        const SINGLES: [&str; 3] = ["translate", "rotate", "scale"];

        let (specified, tag) = (&element.specified, element.node.tag_name().name());
        let is_css = |it: &Entry<'_>| {
            (it.name == "transform" && !it.is_hint)
                || it.name == "transform-origin"
                || SINGLES.contains(&&*it.name)
        };
        let name = match tag {
            "linearGradient" | "radialGradient" => "gradientTransform",
            "pattern" => "patternTransform",
            _ => "transform",
        };
        if !specified.entries.iter().any(is_css) {
            if let Some(list) = specified.get("transform", Some) {
                attribute(&mut self.out, "transform", list);
            }
            return;
        }
        let moves = ["transform"]
            .iter()
            .chain(&SINGLES)
            .any(|name| specified.get(name, Some).is_some() && !specified.is(name, "none"));
        let reference =
            specified.get("transform-box", reference).filter(|_| moves).unwrap_or(Reference::View);
        let frame = self.frame(element, reference);
        let list = specified.cascade("transform", |entry| {
            let from_attribute = || {
                let svgtypes::Transform { a, b, c, d, e, f } =
                    entry.value.parse().ok().filter(|_| entry.is_hint)?;
                Some(Affine::new([a, b, c, d, e, f]))
            };
            from_attribute().or_else(|| frame.transform(&entry.value))
        });
        let list = if let Cascaded::Value(list) = list { Some(list) } else { None };
        let singles =
            SINGLES.map(|name| specified.get(name, |it| frame.single_transform(name, it)));
        let all = singles.into_iter().chain([list]).flatten().reduce(|a, b| a * b);
        if let Some(all) =
            all.filter(|_| name == "transform" || specified.get("transform", Some).is_some())
        {
            put!(&mut self.out, r#" {name}="{}""#, Matrix(all));
        }
        let origin = specified.get("transform-origin", |it| frame.position(&parts(it)));
        if let Some(origin) = origin.or((reference != Reference::View).then(|| frame.area.origin()))
        {
            put!(&mut self.out, r#" transform-origin="{} {}""#, origin.x, origin.y);
        }
    }

    fn write_clip(&mut self, element: &Styled<'a>) {
        let Styled { node, specified, place, .. } = element;
        let is_valid = |part: &Part<'_>| {
            part.is("none")
                || part.url().is_some()
                || part.function().is_some()
                || reference(part.text).is_some()
        };
        let list = match specified.cascade("clip-path", |it| {
            Some(parts(&it.value)).filter(|list| !list.is_empty() && list.iter().all(is_valid))
        }) {
            Cascaded::Value(list) if !list[0].is("none") => list,
            Cascaded::Inherit => return attribute(&mut self.out, "clip-path", "inherit"),
            _ => return,
        };
        if let Some(link) = link(&list[0]) {
            return attribute(&mut self.out, "clip-path", &link);
        }
        let frame = self.frame(
            element,
            list.iter().find_map(|part| reference(part.text)).unwrap_or(Reference::Stroke),
        );
        let whole = parts("inset(0)");
        let shape =
            list.iter().chain(&whole).find(|part| part.function().is_some()).unwrap_or(&whole[0]);
        let Some((data, is_even_odd)) = frame.shape(shape) else {
            return self.lose(
                &format!("clip-path: {}()", shape.function().unwrap_or_default()),
                *node,
                *place,
            );
        };
        let (id, corner) =
            (self.new_id(), Matrix(Affine::translate(frame.area.origin().to_vec2())));
        let rule = if is_even_odd { "evenodd" } else { "nonzero" };
        put!(
            &mut self.definitions,
            r#"<clipPath id="{id}"><path visibility="visible" transform="{corner}" clip-rule="{rule}""#
        );
        attribute(&mut self.definitions, "d", &data);
        self.definitions.push_str("/></clipPath>");
        put!(&mut self.out, r#" clip-path="url(#{id})""#);
    }
}
