//! Sorts an element's attributes into those that are properties and those that are passed on.

use usvg::roxmltree::Node;

use super::node::{meets_conditions, svg_tag};
use super::presentation::{is_presentation, property};
use super::writer::{Role, Styled, Writer};
use crate::svg::markup::{attribute, put};
use crate::svg::style::Specified;

/// Whether an element and all that it holds are not drawn, whatever its ancestors are.
pub(super) fn is_left_out(node: Node<'_, '_>, specified: &Specified<'_>, role: Role) -> bool {
    // CSS Display 3, appendix B: `contents` is `none` on all other SVG elements.
    let can_unbox =
        role != Role::Root && matches!(node.tag_name().name(), "g" | "use" | "svg" | "tspan");
    specified.is("display", "none")
        || (specified.is("display", "contents") && !can_unbox && svg_tag(node).is_some())
        || role == Role::PassedOver
        || !meets_conditions(node)
}

impl<'a> Writer<'a> {
    /// Writes the id, and `display` if the element is not drawn.
    pub(super) fn write_identity(&mut self, element: &Styled<'a>) {
        let Styled { node, place, specified, .. } = element;
        match (place.role, node.attribute("id")) {
            (Role::Copy(number), _) => put!(&mut self.out, r#" id="{}{number}""#, self.prefix),
            // A reference finds the first element with an id, and usvg would find the last.
            (_, Some(id)) if place.generation == 0 && self.ids.get(id) == Some(node) => {
                attribute(&mut self.out, "id", id);
            }
            _ => {}
        }
        if is_left_out(*node, specified, place.role) {
            self.out.push_str(r#" display="none""#);
        }
    }

    /// Writes all that is not a property.
    pub(super) fn write_attributes(&mut self, element: &Styled<'a>) {
        self.write_identity(element);
        let tag = element.node.tag_name().name();
        let overridden = |name: &str| {
            name.ends_with("Transform") && element.specified.get("transform", Some).is_some()
        };
        let animated = &element.animated;
        let own = element.node.attributes().filter(|it| {
            it.namespace().is_none() && animated.iter().all(|(name, _)| *name != it.name())
        });
        let own = own.map(|it| (it.name(), it.value()));
        for (name, value) in own.chain(animated.iter().map(|(name, value)| (*name, &**value))) {
            let is_read = !matches!(
                name,
                "id" | "class"
                    | "style"
                    | "href"
                    | "content"
                    | "background-color"
                    | "requiredFeatures"
                    | "requiredExtensions"
                    | "systemLanguage"
            );
            let is_ours =
                is_presentation(tag, name) || property(name).is_some() || overridden(name);
            if is_read && !is_ours && !name.starts_with("data-") {
                attribute(&mut self.out, name, value);
            }
        }
    }
}
