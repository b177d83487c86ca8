//! Stitches scrolling screenshots and strip panoramas exactly, or says why it cannot.
//!
//! Direction and overlap are found without options. Headers, footers, sidebars and floating
//! buttons are left out of the match and appear once in the page.
//!
//! ```
//! use twinpass_align::{Frame, Options, Stitcher};
//!
//! // A 200x150 window on a noisy page, scrolled down by `top` rows.
//! let capture = |top: u32| {
//!     let grey = |i: u32| ((i / 2).wrapping_mul(i / 2 + 7).wrapping_mul(0x9e37_79b1) >> 24) as u8;
//!     let pixels = (top * 200..(top + 150) * 200).map(|i| [grey(i), grey(i), grey(i), 255]);
//!     Frame::new(pixels.collect(), 200, 150)
//! };
//!
//! let mut stitcher = Stitcher::new(&Options::default())?;
//! for top in [0, 90, 170] {
//!     let placement = stitcher.push(capture(top)?)?;
//!     assert_eq!((placement.x, placement.y), (0, top as i32));
//! }
//! let page = stitcher.finish()?;
//! assert_eq!((page.width(), page.height()), (200, 320));
//! let rgba: Vec<[u8; 4]> = page.to_vec();
//! # Ok::<(), twinpass_align::Error>(())
//! ```
//!
//! | Job | CPU | GPU, with the default feature `gpu` |
//! |---|---|---|
//! | Stitch pictures, animations, folders and videos, with the feature `files` | `files::stitch` | `files::stitch_on` |
//! | Stitch frames as they arrive | [`Stitcher::new`] | `Aligner::stitcher` |
//! | Stitch frames in any order | [`stitch_unordered`] | `Aligner::stitch_unordered` |
//! | Paint frames at places that you give or correct | [`Layout::paint`] | |
//! | Place one frame on another | [`match_pair`] | `Aligner::match_pair` |
//! | Exhaustive strip search | [`strip::search`] | `Aligner::search`, or `Aligner::encode` into your encoder |
//!
//! Both backends give the same result, bit for bit. Only translation is modelled: frames that
//! differ by rotation, zoom or perspective are refused.

mod arrange;
mod backend;
mod compose;
mod contest;
mod cpu;
mod easel;
mod error;
mod features;
#[cfg(feature = "files")]
pub mod files;
#[cfg(feature = "fit")]
#[doc(hidden)]
pub mod fit;
mod frame;
mod geometry;
#[cfg(feature = "gpu")]
mod gpu;
mod join;
mod layout;
mod limits;
mod link;
mod mark;
mod model;
mod options;
mod packed;
mod page;
mod pair;
mod patches;
mod placement;
mod propose;
mod refusal;
mod refused;
mod retry;
mod shot;
mod stitcher;
pub mod strip;
mod track;
mod tuning;
mod unordered;

pub use error::Error;
pub use frame::{Frame, PixelOrder, Sample};
#[cfg(feature = "gpu")]
pub use gpu::Aligner;
pub use layout::Layout;
pub use limits::{MAX_FRAME_PIXELS, MAX_FRAME_SIDE, MAX_PAGE_SIDE, MIN_FRAME_SIDE};
pub use mark::{Mark, MarkKind};
pub use options::{Direction, Feature, Options};
pub use page::Page;
pub use pair::{Match, match_pair};
pub use placement::Placement;
pub use stitcher::Stitcher;
#[cfg(feature = "gpu")]
pub use twinpass_gpu_core::{Buffer, Gpu, Image, wgpu};
pub use twinpass_gpu_core::{Error as CoreError, Plane, Rect};
pub use unordered::stitch_unordered;
