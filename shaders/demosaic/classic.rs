//! AHD and the edge-aware method.

use crate::{Overrides, Shader};

macro_rules! edge_aware {
    ($layout:literal) => {
        concat!(
            prelude!(),
            include_str!("cells.wgsl"),
            include_str!("edge_aware_tables.wgsl"),
            include_str!("edge_aware.wgsl"),
            include_str!($layout),
        )
    };
}

const BAYER: &[Overrides<'static>] = &[&[], &[("SMOOTH", 1.0), ("DEVELOP", 1.0)]];
const XTRANS: &[Overrides<'static>] =
    &[&[("XTRANS", 1.0)], &[("XTRANS", 1.0), ("SMOOTH", 1.0), ("DEVELOP", 1.0)]];

pub const AHD: Shader = Shader::new(
    "demosaic/ahd",
    concat!(prelude!(), include_str!("cells.wgsl"), include_str!("ahd.wgsl")),
);

pub const EDGE_AWARE_BAYER: Shader =
    Shader::new("demosaic/edge_aware_bayer", edge_aware!("edge_aware_bayer.wgsl"))
        .with_variants(BAYER);

pub const EDGE_AWARE_XTRANS: Shader =
    Shader::new("demosaic/edge_aware_xtrans", edge_aware!("edge_aware_xtrans.wgsl"))
        .with_variants(XTRANS);
