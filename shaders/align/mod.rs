//! Shaders of `twinpass-align`.

use crate::Shader;

/// A stage that compares two packed pictures.
macro_rules! pair_stage {
    ($stage:literal) => {
        Shader::new(
            concat!("align/", $stage),
            concat!(
                include_str!("packed.wgsl"),
                include_str!("pair.wgsl"),
                include_str!(concat!($stage, ".wgsl"))
            ),
        )
    };
}

pub const COMPARE: Shader = pair_stage!("compare");
pub const SEARCH: Shader =
    Shader::new("align/search", concat!(include_str!("packed.wgsl"), include_str!("search.wgsl")));
pub const STRIP: Shader = pair_stage!("strip");
pub const STRIP_SUMS: Shader = Shader::new(
    "align/strip_sums",
    concat!(include_str!("packed.wgsl"), include_str!("strip_sums.wgsl")),
);

pub const STRIP_PACK: Shader = Shader::new(
    "align/strip_pack",
    concat!(include_str!("packed.wgsl"), include_str!("strip_pack.wgsl")),
);
pub const STRIP_BEST: Shader = Shader::new("align/strip_best", include_str!("strip_best.wgsl"));

pub const ALL: &[Shader] = &[COMPARE, SEARCH, STRIP_PACK, STRIP_SUMS, STRIP, STRIP_BEST];
