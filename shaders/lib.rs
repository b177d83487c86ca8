//! The WGSL sources of the twinpass kernels: one module per crate, one file per stage.
//!
//! The modules are the kernel crates' internals and change with them. Only [`Shader`], [`Tier`]
//! and [`all`] are stable.
//!
//! ```
//! for shader in twinpass_shaders::all() {
//!     println!("{}: {} lines", shader.name(), shader.source().lines().count());
//! }
//! ```

#[doc(hidden)]
pub mod align;
#[doc(hidden)]
pub mod demosaic;
#[doc(hidden)]
pub mod dilate;
#[doc(hidden)]
pub mod gpu_core;
mod shader;
#[doc(hidden)]
pub mod vector;

pub use shader::{Address, Overrides, Shader, Tier};

/// Every shader of every crate. The learned demosaic tiers' need the default feature `learned`.
pub fn all() -> impl Iterator<Item = &'static Shader> {
    let all =
        [gpu_core::ALL, align::ALL, demosaic::ALL, dilate::ALL, vector::ALL].into_iter().flatten();
    #[cfg(feature = "learned")]
    let all = all.chain(demosaic::learned::all());
    all
}
