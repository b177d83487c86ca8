//! The demo page's WebAssembly modules: each job, from the bytes of files to PNG files.
#![cfg(target_family = "wasm")]
#![allow(unreachable_pub, reason = "wasm-bindgen exports only functions that are `pub`")]
// A module has one job, and uses only some of the host.
#![cfg_attr(
    not(all(feature = "align", feature = "demosaic", feature = "dilate", feature = "vector")),
    allow(dead_code)
)]

#[cfg(feature = "align")]
mod align;
#[cfg(feature = "checks")]
mod checks;
#[cfg(feature = "demosaic")]
mod demosaic;
#[cfg(feature = "dilate")]
mod dilate;
mod host;
#[cfg(feature = "vector")]
mod vector;
