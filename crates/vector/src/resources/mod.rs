//! What is kept from frame to frame: images with their mipmaps, and the memory of surfaces.

mod bitmap;
mod pool;
mod reduce;
pub(crate) mod registry;

pub(crate) use self::bitmap::{Bitmap, Level, Packing, Texels, level_size};
pub(crate) use self::pool::{Floats, Pool};

/// Stands for a caller's texture. The renderer that registered it holds the texture itself.
#[derive(Debug)]
#[cfg_attr(not(feature = "gpu"), allow(dead_code))]
pub(crate) struct Texture;
