//! Tests that run the built command.
#![allow(dead_code)]

#[cfg(feature = "align")]
mod align;
#[cfg(feature = "demosaic")]
mod demosaic;
#[cfg(feature = "dilate")]
mod dilate;
mod harness;
#[cfg(feature = "vector")]
mod vector;
