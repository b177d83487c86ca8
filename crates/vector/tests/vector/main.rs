//! Known values, scalar references and the twins, on both backends.

mod blends;
mod clip_stack;
mod coverage;
mod groups;
mod inputs;
mod paints;
mod picture;
mod strokes;
#[cfg(feature = "svg")]
mod svg;
