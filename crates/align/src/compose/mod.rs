//! Paints placed frames into a page.
//!
//! A [`seam::Seam`] takes the model's labels for one pair and settles them to the pixel: the bars,
//! the sidebars and whatever covers the page in one frame. The [`painter::Painter`] then gives each
//! pixel of the page to the frame with the best claim on it, and among equals to the nearest.

mod bars;
mod canvas;
mod covers;
mod exposure;
mod overlay;
pub(crate) mod painter;
pub(crate) mod seam;
mod sidebar;
mod stroke;
