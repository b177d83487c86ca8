//! The steps of a filter. Each has a twin of its name in `twinpass-vector`.

use crate::Shader;

/// A step's source: what all share, these files, and then its own.
macro_rules! step {
    ($name:literal $(, $file:literal)*) => {
        Shader::new(
            concat!("vector/filter/", $name),
            concat!(include_str!("step.wgsl"), $(include_str!($file),)* include_str!(concat!($name, ".wgsl"))),
        )
    };
}

/// Mixes two inputs by a blend mode.
pub const BLEND: Shader = step!("blend", "../blend.wgsl");
/// Multiplies straight colours by a matrix.
pub const COLOR_MATRIX: Shader = step!("color_matrix");
/// Converts between sRGB and linear light.
pub const COLOR_SPACE: Shader = step!("color_space", "srgb.wgsl");
/// Sums two inputs, their product and a constant.
pub const COMPOSITE: Shader = step!("composite");
/// Applies a kernel of weights.
pub const CONVOLVE: Shader = step!("convolve");
/// Moves the pixels of one input by the colours of the other.
pub const DISPLACE: Shader = step!("displace");
/// Lights alpha as a height map.
pub const LIGHTING: Shader = step!("lighting");
/// Takes the greater or the lesser of two inputs.
pub const MORPHOLOGY: Shader = step!("morphology");
/// Reads a texture at a smaller size.
pub const REDUCE: Shader = step!("reduce", "srgb.wgsl");
/// One pass of a blur.
pub const RESAMPLE: Shader = step!("resample");
/// Continues a rectangle beyond its edges.
pub const TILE: Shader = step!("tile");
/// Puts each channel through a curve.
pub const TRANSFER: Shader = step!("transfer");
/// Makes Perlin noise.
pub const TURBULENCE: Shader = step!("turbulence");
