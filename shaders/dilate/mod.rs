//! Shaders of `twinpass-dilate`.
//!
//! A stage reads and writes through functions such as `load_depth` and `store_motion`. A [`Recipe`]
//! joins it to those that suit the caller's buffers and textures.

mod io;

pub use self::io::{Io, Slot};
use crate::{Overrides, Shader};

/// The text of these files, one after the other.
macro_rules! join {
    ($($file:literal)+) => { concat!($(include_str!(concat!($file, ".wgsl"))),+) };
}

/// The rule for users' shaders. It lacks the constants that `twinpass_dilate::wgsl` writes.
pub const EXPORT: &str = join!("depth" "scan" "sky_search" "export");

/// An entry point, named after its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stage {
    Block,
    Tile,
    Fragment,
    MaskFragment,
    Cover,
    BlurTiles,
    BlurNeighbours,
    BlurGather,
    BlurFragment,
}

impl Stage {
    pub const fn name(self) -> &'static str {
        match self {
            Self::Block => "dilate/block",
            Self::Tile => "dilate/tile",
            Self::Fragment => "dilate/fragment",
            Self::MaskFragment => "dilate/mask_fragment",
            Self::Cover => "dilate/cover",
            Self::BlurTiles => "dilate/blur/tiles",
            Self::BlurNeighbours => "dilate/blur/neighbours",
            Self::BlurGather => "dilate/blur/gather",
            Self::BlurFragment => "dilate/blur/fragment",
        }
    }

    fn texts(self) -> [&'static str; 2] {
        const RULE: &str = join!("depth" "place" "scan" "sky_search" "params" "resolution" "sky_motion" "gather" "travel");
        const BLUR: &str = join!("depth" "place" "blur/params");
        match self {
            Self::Block => [RULE, join!("window" "sky_fill" "block")],
            Self::Tile => [RULE, join!("window" "sky_fill" "column" "mask" "extras" "tile")],
            Self::Fragment => [RULE, join!("triangle" "fragment")],
            Self::MaskFragment => [RULE, join!("mask" "triangle" "mask_fragment")],
            Self::Cover => [RULE, join!("cover")],
            Self::BlurTiles => [BLUR, join!("blur/tiles")],
            Self::BlurNeighbours => [BLUR, join!("blur/neighbours")],
            Self::BlurGather => [BLUR, join!("blur/gather" "blur/compute")],
            Self::BlurFragment => [BLUR, join!("blur/gather" "triangle" "blur/fragment")],
        }
    }

    /// The images that the stage may use.
    const fn slots(self) -> &'static [Slot] {
        use Slot::*;
        match self {
            Self::Block | Self::Fragment | Self::Cover | Self::BlurTiles => &[Depth, Motion],
            Self::Tile => &[
                Depth,
                Motion,
                Out,
                PreviousDepth,
                Cover,
                OutDepth,
                OutOffset,
                OutMask,
                OutTileMax,
            ],
            Self::MaskFragment => &[Depth, Motion, PreviousDepth, Cover],
            Self::BlurNeighbours => &[],
            Self::BlurGather => &[Colour, OutColour],
            Self::BlurFragment => &[Colour],
        }
    }
}

/// A stage, and what each of its images is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Recipe {
    pub stage: Stage,
    images: [Io; Slot::COUNT],
}

impl Recipe {
    /// Images that the stage does not use are left out, so that they make no second pipeline.
    pub fn new(stage: Stage, images: impl IntoIterator<Item = (Slot, Io)>) -> Self {
        let mut recipe = Self { stage, images: [Io::Absent; Slot::COUNT] };
        for (slot, io) in images.into_iter().filter(|(slot, _)| stage.slots().contains(slot)) {
            recipe.images[slot as usize] = io;
        }
        recipe
    }

    pub fn source(&self) -> String {
        let access = self.stage.slots().iter().map(|&slot| io::access(slot, &self.images));
        self.stage.texts().map(String::from).into_iter().chain(access).collect()
    }
}

/// Between them, these take every branch on an override.
const VARIANTS: &[Overrides<'static>] = &[
    &[],
    &[("DILATE_BY_SLOPE", 0.0)],
    &[("DILATE_RULE", 1.0), ("DILATE_BY_SLOPE", 0.0), ("DILATE_SKY", 2.0), ("COPY_PADDING", 1.0)],
    &[("DILATE_RADIUS", 2.0), ("DILATE_SKY", 1.0), ("UPSCALED", 1.0), ("SKY_MOTION", 1.0)],
];

macro_rules! recipe {
    ($name:literal, $stage:ident, $($slot:ident: $io:expr),*) => {
        Shader::generated(concat!("dilate/", $name), || {
            Recipe::new(Stage::$stage, [$((Slot::$slot, $io)),*]).source()
        })
    };
}

const WORD: Io = Io::Buffer { bytes: 4 };
const PAIR: Io = Io::Buffer { bytes: 8 };
const FOUR: Io = Io::Buffer { bytes: 16 };
const TEXTURE: Io = Io::Texture { is_wide: false, is_multisampled: false };
const SAMPLES: Io = Io::Texture { is_wide: true, is_multisampled: true };

pub const FRAGMENT: Shader =
    recipe!("fragment", Fragment, Depth: TEXTURE, Motion: TEXTURE).with_variants(VARIANTS);
pub const BLUR_NEIGHBOURS: Shader = recipe!("blur/neighbours", BlurNeighbours,);

/// Recipes that use every stage and every kind of image between them, with core WebGPU's formats.
pub const ALL: &[Shader] = &[
    recipe!("block_f16", Block, Depth: WORD, Motion: WORD).with_variants(VARIANTS),
    recipe!("block_f32", Block, Depth: WORD, Motion: PAIR),
    recipe!("tile_buffers", Tile, Depth: WORD, Motion: WORD, Out: WORD, Cover: WORD, OutDepth: WORD,
        OutOffset: WORD, OutMask: WORD, OutTileMax: PAIR)
    .with_variants(VARIANTS),
    recipe!("tile_textures", Tile, Depth: TEXTURE, Motion: TEXTURE, Out: Io::Storage("rg32float"),
        PreviousDepth: TEXTURE, OutDepth: Io::Storage("r32float"), OutOffset: Io::Storage("rg32sint"),
        OutMask: Io::Storage("r32float")),
    recipe!("tile_multisampled", Tile, Depth: SAMPLES, Motion: SAMPLES, Out: Io::Storage("rgba16float")),
    FRAGMENT,
    recipe!("mask_fragment", MaskFragment, Depth: TEXTURE, Motion: TEXTURE, Cover: WORD),
    recipe!("cover", Cover, Depth: WORD, Motion: PAIR),
    recipe!("blur/tiles", BlurTiles, Depth: TEXTURE, Motion: TEXTURE),
    BLUR_NEIGHBOURS,
    recipe!("blur/gather_f16", BlurGather, Colour: PAIR, OutColour: PAIR),
    recipe!("blur/gather_f32", BlurGather, Colour: FOUR, OutColour: FOUR),
    recipe!("blur/gather_textures", BlurGather, Colour: TEXTURE, OutColour: Io::Storage("rgba16float")),
    recipe!("blur/fragment", BlurFragment, Colour: TEXTURE),
];
