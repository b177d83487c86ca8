//! Filters for [`Scene::push_filter`] and [`Scene::draw_backdrop`]: SVG's primitives and CSS's filter functions.
//!
//! The vocabulary is that of the crate [filtra_types], which usvg also speaks. A filter is a list of nodes, each of
//! which may read the layer or any earlier node:
//!
//! ```
//! use twinpass_vector::filter::{Composite, CompositeOperator, GaussianBlur, Input, Node, Primitive};
//!
//! // An inner glow: the layer, except where its own blurred alpha is.
//! let mut glow = twinpass_vector::filter::unbounded();
//! let blur = GaussianBlur { std_dev_x: 4.0, std_dev_y: 4.0, ..GaussianBlur::default() };
//! let blurred = glow.push(Node::new(Primitive::GaussianBlur(blur), [Input::SourceAlpha]));
//! let outside = Composite { operator: CompositeOperator::Out };
//! glow.push(Node::new(Primitive::Composite(outside), [Input::SourceGraphic, blurred]));
//! ```

pub use filtra_types::*;

use crate::Scene;

/// A filter whose `Primitive::Image` nodes hold scenes, drawn in the filter's user space.
pub type Filter = filtra_types::Filter<Scene>;

/// A region that cuts nothing off.
const EVERYWHERE: Rect = Rect::new(-1e30, -1e30, 2e30, 2e30);

/// A filter with no nodes yet, and no region: its result reaches as far as its nodes take it.
pub fn unbounded() -> Filter {
    Filter::new(EVERYWHERE)
}

/// The filter of a list of CSS functions, such as `blur()` and `drop-shadow()`.
pub fn css(functions: &[FilterFunction]) -> Filter {
    // A filter with no nodes is transparent, where an empty list changes nothing.
    let unchanged = [FilterFunction::Blur(0.0)];
    let mut filter = Filter::from_functions(
        if functions.is_empty() { &unchanged } else { functions },
        EVERYWHERE,
    );
    filter.region = EVERYWHERE;
    filter
}
