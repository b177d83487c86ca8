//! The exhaustive strip search: where do the top rows of one picture fit best in another?
//!
//! A candidate is an *anchor* row of `first` and a horizontal *offset*. It lays the top `window`
//! rows of `second` on the rows of `first` from the anchor on, with column 0 of `second` on column
//! `offset`. Its score is the sum over those rows of:
//!
//! - **Overlap.** Two pixels that lie on one another cost their absolute difference, or 255 if
//!   either is invalid.
//! - **Margins.** For an offset `n >= 0`, the first `n` columns of `first` and the last `n` of
//!   `second` cost their own values, or nothing where invalid. For `-n` it is the last `n` of
//!   `first` and the first `n` of `second`.
//!
//! The lowest score wins, and of equal scores the lowest [`Best::index`]. Scores do not wrap.
//!
//! Some candidate always wins: a sticky header matches itself, blank rows tie, and margins cost
//! their brightness. To place real captures, use [`match_pair`](crate::match_pair).
//!
//! ```
//! use twinpass_align::Plane;
//! use twinpass_align::strip::{self, Picture, Search};
//!
//! let first = [0, 0, 0, 10, 90, 20, 70, 30, 80];
//! let second = [10, 90, 20, 70, 30, 80];
//! let best = strip::search(
//!     Picture::Values(Plane::new(&first, 3, 3)?),
//!     Picture::Values(Plane::new(&second, 3, 2)?),
//!     Search { window: 2, anchor_count: 2, offset_start: -1, offset_count: 3 },
//! )?;
//! assert_eq!((best.anchor, best.offset, best.score), (1, 0, 0));
//! # Ok::<(), twinpass_align::Error>(())
//! ```

pub(crate) mod plan;

use self::plan::Plan;
pub use self::plan::{Best, INVALID, Picture, Search};
use crate::Error;
use crate::cpu::strip_pack::pack;
#[cfg(feature = "gpu")]
pub use crate::gpu::strip::Winner;
#[cfg(feature = "gpu")]
pub use crate::gpu::strip_pack::DevicePicture;

/// Finds the best candidate on the CPU.
///
/// Lower bounds from window sums rule out most candidates unread, so the time depends on the
/// pictures: it is longest where nothing fits.
pub fn search(first: Picture<'_>, second: Picture<'_>, search: Search) -> Result<Best, Error> {
    let plan = Plan::new([first.size(), second.size()], search)?;
    let (score, anchor, offset) = crate::cpu::strip::search(&plan, &pack(search, first, second));
    // The plan's first offset stands for all those before it.
    let offset = if offset == *plan.offsets.start() { search.offset_start } else { offset };
    Ok(Best::new((score, anchor, offset), search))
}
