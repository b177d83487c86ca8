//! Tests that run the built command.

mod align;
mod common;
mod demosaic;
mod dilate;
mod harness;
mod vector;
