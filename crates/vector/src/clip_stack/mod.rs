//! Matches pushes with pops and intersects nested clip boxes, in parallel, at any length and depth.
//!
//! For each element, the *parent* is the position of the innermost push that is open before it, which for a pop is its
//! own push. The *bounds* are the intersection of all boxes that are open after it. Both backends give exactly what a
//! sequential walk with a stack gives.
//!
//! ```
//! use twinpass_vector::clip_stack::{self, Element, NO_PARENT};
//!
//! let elements = [Element::push([0.0, 0.0, 8.0, 8.0]), Element::push([4.0, 2.0, 9.0, 6.0]), Element::POP, Element::POP];
//! let (mut parents, mut bounds) = ([0; 4], [[0.0; 4]; 4]);
//! clip_stack::resolve(&elements, &mut parents, &mut bounds)?;
//! assert_eq!(parents, [NO_PARENT, 0, 1, 0]);
//! assert_eq!(bounds[1], [4.0, 2.0, 8.0, 6.0]);
//! assert_eq!(bounds[3], clip_stack::UNBOUNDED);
//! # Ok::<(), twinpass_vector::Error>(())
//! ```

mod cpu;
#[cfg(feature = "gpu")]
mod gpu;

pub use cpu::resolve;
#[cfg(feature = "gpu")]
pub use gpu::{Balance, Resolver};

use crate::Error;
use crate::error::check_limit;

/// The parent of a push that no other encloses.
pub const NO_PARENT: u32 = u32::MAX;

/// The bounds where no clip is open.
pub const UNBOUNDED: [f32; 4] =
    [f32::NEG_INFINITY, f32::NEG_INFINITY, f32::INFINITY, f32::INFINITY];

/// The most elements in one sequence.
pub const MAX_ELEMENTS: usize = 1 << 30;

/// A push or a pop.
///
/// In a buffer, a push is four `f32` that are not NaN: left, top, right and bottom. A pop has all its bits set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Element([u32; 4]);

impl Element {
    /// Closes the innermost open clip.
    pub const POP: Self = Self([u32::MAX; 4]);

    /// Opens a clip with these left, top, right and bottom edges. A box with a NaN edge holds no point, and is empty.
    ///
    /// Edges are only ever compared, so an empty intersection has `left > right` or `top > bottom`, and -0 is below +0.
    pub fn push(bounds: [f32; 4]) -> Self {
        let bounds = if bounds.iter().any(|edge| edge.is_nan()) {
            UNBOUNDED.map(|edge| -edge)
        } else {
            bounds
        };
        Self(bounds.map(f32::to_bits))
    }

    fn is_push(self) -> bool {
        self.0[0] != u32::MAX
    }
}

fn check_lengths(elements: usize, parents: usize, bounds: usize) -> Result<(), Error> {
    check_limit("clip stack elements", elements, MAX_ELEMENTS)?;
    if parents != elements || bounds != elements {
        return Err(Error::ClipStackLengths { elements, parents, bounds });
    }
    Ok(())
}
