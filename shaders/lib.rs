//! The WGSL sources of the twinpass kernels: one module per crate, one file per stage.
//!
//! The kernel crates pin this crate's version, and its contents follow their needs.

pub mod align;
pub mod demosaic;
pub mod dilate;
pub mod vector;
