//! Writes a `<foreignObject>` as a group.

use kurbo::Rect;

use super::writer::{Place, Role, Styled, Writer};
use crate::Error;
use crate::svg::labels::{Builder, Output, paint};
use crate::svg::markup::{Outline, put};
use crate::svg::style::Hex;

/// HTML takes none of SVG's paint from its ancestors.
const PLAIN_PAINT: &str = r#"stroke="none" fill-opacity="1" stroke-opacity="1" fill-rule="nonzero" visibility="visible" stroke-linecap="butt" shape-rendering="auto" marker-start="none" marker-mid="none" marker-end="none""#;

impl<'a> Writer<'a> {
    #[inline(never)]
    pub(super) fn foreign_object(&mut self, element: &Styled<'a>) -> Result<(), Error> {
        let Styled { node, specified, style, place, .. } = element;
        let length = |name, axis: usize| {
            f64::from(
                specified
                    .get(name, |it| style.units.length(it, style.viewport[axis]))
                    .unwrap_or(0.0),
            )
        };
        let size = (length("width", 0).max(0.0), length("height", 1).max(0.0));
        let area = Rect::from_origin_size((length("x", 0), length("y", 1)), size);
        let clips = !matches!(specified.get("overflow", Some), Some("visible"));
        if clips && area.is_zero_area() {
            return Ok(());
        }
        let Self { cascade, initial, typesetter, images, links, prefix, last_id, .. } = self;
        let label =
            Builder { cascade, initial, typesetter, images, links: *links }.label(*node, style);
        let Output { markup, drawings } = paint(&label, area, typesetter, &mut || {
            *last_id += 1;
            format!("{prefix}{last_id}")
        });
        drop(label);

        self.out.push_str("<g");
        self.write_identity(element);
        self.write_style(element);
        let outline = Outline(area);
        if clips {
            let id = self.new_id();
            put!(
                &mut self.out,
                r#"><clipPath id="{id}"><path visibility="visible" d="{outline}"/></clipPath><g clip-path="url(#{id})""#
            );
        } else {
            self.out.push_str("><g");
        }
        put!(&mut self.out, " {PLAIN_PAINT}>");
        if let Some(colour) = specified
            .get("background-color", |it| style.palette.colour(it))
            .filter(|_| style.visible)
        {
            put!(&mut self.out, r#"<path fill="{}" d="{outline}"/>"#, Hex(colour));
        }
        let mut written = 0;
        for (end, node, parent, area) in drawings {
            self.out.push_str(&markup[std::mem::replace(&mut written, end)..end]);
            let mut parent = parent;
            std::rc::Rc::make_mut(&mut parent).units.bare_numbers = true;
            put!(&mut self.out, r#"<g color="{}">"#, Hex(parent.palette.current));
            self.element(node, &parent, Place { role: Role::Inline(area), ..*place })?;
            self.out.push_str("</g>");
        }
        self.out.extend([&markup[written..], "</g></g>"]);
        self.count()
    }
}
