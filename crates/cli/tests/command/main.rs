//! Tests that run the built command.

#[cfg(feature = "align")]
mod align;
mod common;
#[cfg(feature = "demosaic")]
mod demosaic;
#[cfg(feature = "dilate")]
mod dilate;
mod harness;
#[cfg(feature = "vector")]
mod vector;
