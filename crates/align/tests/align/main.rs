//! Tests of the public API, on pictures that they draw themselves.

mod captures;
#[cfg(feature = "gpu")]
mod devices;
mod lookalikes;
mod matching;
mod overlays;
mod stitching;
mod strip;
