//! The learned tiers. A stage's source is its WGSL file after a network's shape and weights.

mod network;
mod products;
mod unroll;

pub use network::{
    EXTRAS, FLAT, LEASH, MARGIN, Matrix, NETWORKS, Network, PEDESTAL, REMOVED_VARIANCE, TINY,
};

use super::PRELUDE;
use crate::{Overrides, Shader, Tier};

/// A network's shaders in one [`Form`].
pub struct Stages {
    pub front: Shader,
    pub hidden: Shader,
    pub back: Shader,
}

/// How the shaders hold their weights and features.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// `f32`, with every weight in a buffer. Short to compile, which counts on software drivers.
    Looped,
    /// `f32`, with literal weights except in wide 3x3 layers.
    Single,
    /// The same in `f16`.
    Half,
    /// The same with the 3x3 layers on cooperative matrices.
    Matrices,
}

impl Form {
    pub fn is_half(self) -> bool {
        matches!(self, Self::Half | Self::Matrices)
    }

    /// Whether the 3x3 layers have literal weights, in which case the head does the last of them.
    pub fn fuses(self, network: &Network) -> bool {
        matches!(self, Self::Single | Self::Half) && network.is_narrow()
    }
}

macro_rules! stages {
    ($name:expr, $index:literal, $form:ident, [$($tier:ident),*]) => {{
        const TIERS: &[Tier] = &[$(Tier::$tier),*];
        Stages {
            front: Shader::generated(concat!("demosaic/", $name, "/front"), || front($index, Form::$form))
                .needs(TIERS)
                .with_variants(NOISE[$index / 3]),
            hidden: Shader::generated(concat!("demosaic/", $name, "/hidden"), || hidden($index, Form::$form))
                .needs(TIERS)
                .with_variants(if $index == 2 { DILATIONS } else { &[&[]] }),
            back: Shader::generated(concat!("demosaic/", $name, "/back"), || back($index, Form::$form))
                .needs(TIERS)
                .with_variants(NOISE[$index / 3]),
        }
    }};
}

macro_rules! forms {
    ($name:literal, $index:literal) => {
        [
            stages!(concat!($name, "/looped"), $index, Looped, []),
            stages!(concat!($name, "/single"), $index, Single, []),
            stages!(concat!($name, "/half"), $index, Half, [F16]),
            stages!(
                concat!($name, "/matrices"),
                $index,
                Matrices,
                [F16, Subgroups, CooperativeMatrix]
            ),
        ]
    };
}

/// With and without noise, for Bayer and for X-Trans.
const NOISE: [&[Overrides<'static>]; 2] =
    [&[&[], &[("NOISY", 0.0)]], &[&[("XTRANS", 1.0)], &[("XTRANS", 1.0), ("NOISY", 0.0)]]];

/// Those of Bayer `best`.
const DILATIONS: &[Overrides<'static>] = &[&[], &[("DILATION", 2.0)], &[("DILATION", 4.0)]];

/// In the order of [`NETWORKS`], and of [`Form`].
pub static SHADERS: [[Stages; 4]; 6] = [
    forms!("bayer_fast", 0),
    forms!("bayer_balanced", 1),
    forms!("bayer_best", 2),
    forms!("xtrans_fast", 3),
    forms!("xtrans_balanced", 4),
    forms!("xtrans_best", 5),
];

/// The first network as a single pass, which takes the place of its [`Form::Half`]. The others'
/// rows would fill so many registers that they run faster in passes.
pub static FUSED: Shader = Shader::generated("demosaic/bayer_fast/fused", || fused(0))
    .needs(&[Tier::F16])
    .with_variants(NOISE[0]);

/// Every shader that some device runs.
pub(crate) fn all() -> impl Iterator<Item = &'static Shader> {
    let mut all = vec![&FUSED];
    for (index, (forms, network)) in SHADERS.iter().zip(&NETWORKS).enumerate() {
        for form in [Form::Looped, Form::Single, Form::Half, Form::Matrices] {
            let stages = &forms[form as usize];
            let fused = index == 0 && form == Form::Half;
            if !fused && (form != Form::Matrices || network.suits_matrices()) {
                all.extend([&stages.front, &stages.back]);
                all.extend(
                    (network.hidden.len() > 1 || !form.fuses(network)).then_some(&stages.hidden),
                );
            }
        }
    }
    all.into_iter()
}

const GRID: &str = include_str!("grid.wgsl");
const WINDOW: &str = include_str!("window.wgsl");
const TILE: &str = include_str!("tile.wgsl");
const HEAD: &str = include_str!("head.wgsl");

fn module(network: &Network, form: Form, parts: &[&str]) -> String {
    let start = match form {
        Form::Looped | Form::Single => "alias real = f32;\nconst RUN = 1u;\n",
        Form::Half => "enable f16;\nalias real = f16;\nconst RUN = 1u;\n",
        Form::Matrices => {
            "enable f16;\nenable wgpu_cooperative_matrix;\nalias real = f16;\nconst RUN = 4u;\n"
        }
    };
    let mut counts = products::counts(network).to_vec();
    // Each site's load and store is most of what a software driver has to compile.
    counts.retain(|&(name, _)| form != Form::Looped || name != "SITES");
    let stage = unroll::unroll(&[include_str!("features.wgsl"), &parts.concat()].concat(), &counts);
    [start, &products::shape(network), PRELUDE, &stage].concat()
}

fn products_of(form: Form, matrices: &[(&str, &Matrix)]) -> String {
    match form {
        Form::Looped => products::looped(matrices),
        _ => matrices.iter().map(|(name, matrix)| products::literal(name, matrix)).collect(),
    }
}

fn front(index: usize, form: Form) -> String {
    let network = &NETWORKS[index];
    let product = products_of(form, &[("front", &network.front)]);
    module(network, form, &[&product, GRID, WINDOW, TILE, include_str!("front.wgsl")])
}

fn hidden(index: usize, form: Form) -> String {
    let network = &NETWORKS[index];
    if form.fuses(network) {
        let layers = products::choice("hidden", &network.hidden[..network.hidden.len() - 1]);
        module(network, form, &[&layers, GRID, include_str!("hidden_literal.wgsl")])
    } else if form == Form::Matrices {
        module(network, form, &[GRID, include_str!("hidden_matrix.wgsl")])
    } else {
        module(network, form, &[GRID, include_str!("hidden_looped.wgsl")])
    }
}

fn back(index: usize, form: Form) -> String {
    let network = &NETWORKS[index];
    let mut matrices =
        vec![("bank", &network.bank), ("gates", &network.gates), ("mix", &network.mix)];
    let mut features = "read_features(cell)";
    if form.fuses(network) {
        matrices.extend(network.hidden.last().map(|layer| ("hidden", layer)));
        features = "rectified(times_hidden(read_taps(cell)))";
    }
    let last = format!(
        "fn last_features(cell: vec2<u32>) -> array<Quad, QUADS> {{ return {features}; }}\n"
    );
    let products = products_of(form, &matrices);
    module(network, form, &[&last, &products, GRID, WINDOW, TILE, HEAD, include_str!("back.wgsl")])
}

fn fused(index: usize) -> String {
    let Network { front, hidden, bank, gates, mix, .. } = &*NETWORKS[index];
    let matrices = [("front", front), ("bank", bank), ("gates", gates), ("mix", mix)];
    let products = products_of(Form::Half, &matrices) + &products::choice("hidden", hidden);
    module(&NETWORKS[index], Form::Half, &[&products, WINDOW, HEAD, include_str!("fused.wgsl")])
}
