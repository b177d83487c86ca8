//! Renders 2D paths, on the GPU or the CPU: fills, strokes, gradients, images, clips, layers and masks.
//!
//! Record a [`Scene`] from [`kurbo`] shapes and [`peniko`] brushes, and draw it with either backend.
//!
//! ```
//! use twinpass_vector::kurbo::{Affine, Circle, Stroke};
//! use twinpass_vector::peniko::{Color, Fill};
//! use twinpass_vector::{Options, PlaneMut, Scene};
//!
//! let disc = Circle::new((32.0, 32.0), 20.0);
//! let mut scene = Scene::new();
//! scene.fill(Fill::NonZero, Affine::IDENTITY, Color::from_rgb8(255, 128, 0), None, &disc)?;
//! scene.stroke(&Stroke::new(3.0).with_dashes(0.0, [6.0, 6.0]), Affine::IDENTITY, Color::BLACK, None, &disc)?;
//!
//! let mut pixels = vec![[0; 4]; 64 * 64];
//! twinpass_vector::render(&scene, PlaneMut::new(&mut pixels, 64, 64)?, &Options::default())?;
//! assert_eq!(pixels[32 * 64 + 32], [255, 128, 0, 255]);
//!
//! # #[cfg(feature = "gpu")] {
//! use twinpass_vector::{Gpu, Renderer};
//!
//! let renderer = Renderer::new(&Gpu::request()?)?; // or Gpu::new(device, queue)
//! renderer.run(&scene, PlaneMut::new(&mut pixels, 64, 64)?, &Options::default())?;
//! assert_eq!(pixels[32 * 64 + 32], [255, 128, 0, 255]);
//! # }
//! # Ok::<(), twinpass_vector::Error>(())
//! ```
//!
//! | Call | From | To | Waits |
//! |---|---|---|---|
//! | [`render`] | a scene | memory | runs on the CPU |
//! | `Renderer::run` | a scene | memory | for the whole picture |
//! | `Renderer::read` | a prepared scene | memory | for the whole picture |
//! | `Renderer::draw`, `draw_scene` | a prepared scene, a scene | your texture | for the whole picture |
//! | `Renderer::encode`, `encode_scene` | a prepared scene, a scene | your texture | no |
//!
//! `Renderer::prepare` uploads a scene once, to be drawn again under any transform. The calls that wait for the GPU have
//! `_async` forms. Two of the stages are kernels in their own right: [`clip_stack`] and [`stroke_tiles`].
//!
//! The default feature `gpu` brings wgpu and the `Renderer`, `text` brings `Scene::draw_glyphs`, and `svg` brings the
//! module of that name.

mod blend;
mod budget;
pub mod clip_stack;
mod cpu;
mod error;
pub mod filter;
#[cfg(feature = "gpu")]
mod gpu;
mod graph;
mod id_map;
mod lanes;
mod options;
mod outline;
mod over;
mod overlap;
mod paint;
mod resources;
mod scene;
pub mod stroke_tiles;
#[cfg(feature = "svg")]
pub mod svg;
mod tile;
mod tolerance;
mod workspace;

pub use cpu::render;
pub use error::Error;
#[cfg(feature = "gpu")]
pub use gpu::{Frame, PreparedScene, Renderer, Status};
pub use options::{Alpha, ChannelOrder, MAX_SIDE, Options};
pub use scene::{BoxShadow, Geometry, Mask, Pattern, Scene, SharedPath};
#[cfg(feature = "text")]
pub use scene::{Glyph, GlyphRun};
#[cfg(feature = "gpu")]
pub use twinpass_gpu_core::{Buffer, Gpu, Target, wgpu};
pub use twinpass_gpu_core::{Error as CoreError, PlaneMut, Rect as PixelRect};
pub use {kurbo, peniko};
