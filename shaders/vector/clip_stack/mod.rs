//! The stages of the clip stack, in the order that they run.

use crate::Shader;

macro_rules! stage {
    ($name:literal $(, $helper:literal)?) => {
        Shader::new(
            concat!("vector/clip_stack/", $name),
            concat!(include_str!("common.wgsl"), $(include_str!($helper),)? include_str!(concat!($name, ".wgsl"))),
        )
    };
}

pub const REDUCE: Shader = stage!("reduce");
pub const SCAN: Shader = stage!("scan");
pub const LINK: Shader = stage!("link", "owner.wgsl");
pub const JUMP: Shader = stage!("jump");
pub const RESOLVE: Shader = stage!("resolve", "owner.wgsl");
