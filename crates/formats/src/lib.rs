//! Readers from bytes, shared by the `twinpass` command, the demo page and the fuzz targets.
//!
//! This crate is internal to them, and has no stable API.
#![doc(hidden)]
#![allow(missing_docs)]

pub mod picture;
