//! Tests of the public API, on pictures that they draw themselves.

mod captures;
#[cfg(feature = "gpu")]
mod devices;
#[cfg(feature = "files")]
mod files;
mod hazards;
mod lookalikes;
mod matching;
mod overlays;
mod painting;
mod stitching;
mod strip;
mod tracking;
