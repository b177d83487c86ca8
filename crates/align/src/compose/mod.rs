//! Turns matched frames into a page: where to cut, what to replace, and the canvas itself.

pub(crate) mod canvas;
pub(crate) mod exposure;
mod floating;
mod overlay;
pub(crate) mod painter;
pub(crate) mod seam;
mod sidebar;
