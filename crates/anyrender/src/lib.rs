//! [twinpass_vector] as a backend of the [anyrender] traits.
//!
//! ```
//! use anyrender::{AntiAliasing, PaintScene};
//! use twinpass_anyrender::CpuImageRenderer;
//! use twinpass_vector::kurbo::{Affine, Circle};
//! use twinpass_vector::peniko::{Color, Fill};
//!
//! let disc = Circle::new((8.0, 8.0), 6.0);
//! let pixels = anyrender::render_to_buffer::<CpuImageRenderer, _>(
//!     |scene| scene.fill(Fill::NonZero, Affine::IDENTITY, Color::WHITE, None, &disc, AntiAliasing::Enabled),
//!     16,
//!     16,
//! );
//! assert_eq!(pixels[4 * (8 * 16 + 8)..][..4], [255; 4]);
//! ```
//!
//! | Type | Trait | Draws |
//! |---|---|---|
//! | [`Painter`] | `PaintScene` | Into a twinpass [`Scene`](twinpass_vector::Scene), to draw as you like |
//! | [`CpuImageRenderer`] | `ImageRenderer` | Into memory, on the CPU |
//! | `GpuImageRenderer` | `ImageRenderer` | Into memory, on the GPU |
//! | `GpuWindowRenderer` | `WindowRenderer` | Into a window. It is not built for the web. |
//!
//! Pixels in memory are premultiplied. The traits cannot return errors, so a call that fails draws nothing, is logged
//! through `tracing`, and leaves its error for `take_error`.

mod error;
mod filter;
mod image;
mod painter;
#[cfg(all(feature = "gpu", not(target_family = "wasm")))]
mod window;

pub use error::Error;
pub use image::CpuImageRenderer;
#[cfg(all(feature = "gpu", not(target_family = "wasm")))]
pub use image::GpuImageRenderer;
pub use painter::Painter;
#[cfg(all(feature = "gpu", not(target_family = "wasm")))]
pub use window::GpuWindowRenderer;
pub use {anyrender, twinpass_vector};
