//! Shaders of `twinpass-demosaic`. Each method's source follows the prelude, which loads samples
//! and develops and stores pixels.

macro_rules! prelude {
    () => {
        concat!(
            include_str!("frame.wgsl"),
            include_str!("load.wgsl"),
            include_str!("highlights.wgsl"),
            include_str!("develop.wgsl")
        )
    };
}

pub mod classic;
#[cfg(feature = "learned")]
pub mod learned;

use crate::{Overrides, Shader};

/// The prelude, for sources that are written at run time.
pub const PRELUDE: &str = prelude!();

/// Between them, every sample format, pixel format and step of development on both layouts.
const FORMATS: &[Overrides<'static>] = &[
    &[("SAMPLE_FORMAT", 0.0), ("PIXEL_FORMAT", 0.0), ("HIGHLIGHTS", 1.0), ("GAIN_MAP", 1.0)],
    &[("SAMPLE_FORMAT", 1.0), ("PIXEL_FORMAT", 1.0), ("DEVELOP", 1.0), ("XTRANS", 1.0)],
    &[("SAMPLE_FORMAT", 2.0), ("PIXEL_FORMAT", 2.0), ("DEVELOP", 1.0)],
    &[("SAMPLE_FORMAT", 3.0), ("PIXEL_FORMAT", 3.0), ("HIGHLIGHTS", 1.0), ("XTRANS", 1.0)],
    &[("SAMPLE_FORMAT", 4.0), ("PIXEL_FORMAT", 0.0), ("DEVELOP", 1.0), ("GAIN_MAP", 1.0)],
];

pub const BILINEAR: Shader =
    Shader::new("demosaic/bilinear", concat!(prelude!(), include_str!("bilinear.wgsl")))
        .with_variants(FORMATS);

/// The second stage of a frame that is warped or scaled.
pub const RESAMPLE: Shader =
    Shader::new("demosaic/resample", concat!(prelude!(), include_str!("resample.wgsl")))
        .with_variants(&[&[("DEVELOP", 1.0)], &[("BY_PLANE", 1.0), ("PIXEL_FORMAT", 3.0)]]);

pub const ALL: &[Shader] =
    &[BILINEAR, RESAMPLE, classic::AHD, classic::EDGE_AWARE_BAYER, classic::EDGE_AWARE_XTRANS];
