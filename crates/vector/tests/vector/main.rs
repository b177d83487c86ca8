//! Known values, scalar references and the twins, on both backends.

mod aliased;
mod blends;
mod clip_stack;
mod coverage;
mod filtered_layers;
mod filters;
#[cfg(feature = "text")]
mod font;
#[cfg(feature = "text")]
mod glyphs;
mod groups;
mod inputs;
mod instances;
mod paints;
mod picture;
#[cfg(feature = "gpu")]
mod renderer;
mod seams;
mod stroke_tiles;
mod strokes;
mod supersampling;
mod surfaces;
#[cfg(feature = "svg")]
mod svg;
mod targets;
#[cfg(feature = "gpu")]
mod texture;
#[cfg(feature = "gpu")]
mod twins;
mod views;
