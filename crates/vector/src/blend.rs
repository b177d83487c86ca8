//! Blends a layer onto its backdrop, by the W3C's Compositing and Blending Level 1. Colours are premultiplied.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use peniko::{Compose, Mix};

use crate::scene::list::{Layer, LayerSource};
use crate::tile::Pixels;

/// The standard's weights for the luminosity of the modes that mix whole colours.
const LUMA: [f32; 3] = [0.3, 0.59, 0.11];
/// CSS Masking's weights for a luminance mask.
const MASK_LUMA: [f32; 3] = [0.2125, 0.7154, 0.0721];
/// Stands for a divisor of zero. It is far below one 8-bit level, and above the rounding error of a colour.
const TINY: f32 = 1e-5;

type Rgb<S> = [f32x16<S>; 3];

/// An array of the three colour channels. Unlike a closure, it is sure to be compiled with the vector features.
macro_rules! rgb {
    (|$i:ident| $channel:expr) => {
        [
            {
                let $i = 0;
                $channel
            },
            {
                let $i = 1;
                $channel
            },
            {
                let $i = 2;
                $channel
            },
        ]
    };
}

/// Turns `source` into what `layer` says, and blends it onto `backdrop`.
pub(crate) fn blend_tile(level: Level, layer: Layer, source: &Pixels, backdrop: &mut Pixels) {
    dispatch!(level, simd => blend(simd, layer, source, backdrop));
}

#[inline(always)]
fn blend<S: Simd>(simd: S, layer: Layer, source: &Pixels, backdrop: &mut Pixels) {
    let zero = f32x16::splat(simd, 0.0);
    let [for_layer, for_backdrop] = factors(layer.blend.compose);
    for (source, backdrop) in source.0.iter().zip(&mut backdrop.0) {
        let mut color = rgb!(|i| f32x16::load_array(simd, source[i]));
        let mut alpha = f32x16::load_array(simd, source[3]);
        let under = rgb!(|i| f32x16::load_array(simd, backdrop[i]));
        let under_alpha = f32x16::load_array(simd, backdrop[3]);
        if layer.source != LayerSource::Color {
            if layer.source == LayerSource::LinearLuminance {
                let straight = straight(color, alpha);
                color = rgb!(|i| linear_light(straight[i]) * alpha);
            }
            (color, alpha) = ([zero; 3], dot(color, MASK_LUMA));
        }
        if layer.blend.mix != Mix::Normal {
            let mixed = mix(straight(under, under_alpha), straight(color, alpha), layer.blend.mix);
            color = rgb!(|i| color[i] + (mixed[i] * alpha - color[i]) * under_alpha);
        }
        let layer_factor = (under_alpha * for_layer[1] + for_layer[0]) * layer.opacity;
        let backdrop_factor = alpha * (for_backdrop[1] * layer.opacity) + for_backdrop[0];
        for i in 0..3 {
            backdrop[i] = *(color[i] * layer_factor + under[i] * backdrop_factor).min(1.0);
        }
        backdrop[3] = *(alpha * layer_factor + under_alpha * backdrop_factor).min(1.0);
    }
}

/// Porter and Duff's factors for the layer and for the backdrop: each a constant and a multiple of the other's alpha.
fn factors(compose: Compose) -> [[f32; 2]; 2] {
    let (none, all, inside, outside) = ([0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, -1.0]);
    match compose {
        Compose::Clear => [none, none],
        Compose::Copy => [all, none],
        Compose::Dest => [none, all],
        Compose::SrcOver => [all, outside],
        Compose::DestOver => [outside, all],
        Compose::SrcIn => [inside, none],
        Compose::DestIn => [none, inside],
        Compose::SrcOut => [outside, none],
        Compose::DestOut => [none, outside],
        Compose::SrcAtop => [inside, outside],
        Compose::DestAtop => [outside, inside],
        Compose::Xor => [outside, outside],
        Compose::Plus | Compose::PlusLighter => [all, all],
    }
}

#[inline(always)]
fn straight<S: Simd>(color: Rgb<S>, alpha: f32x16<S>) -> Rgb<S> {
    let scale = 1.0 / alpha.max(TINY);
    rgb!(|i| (color[i] * scale).max(0.0).min(1.0))
}

/// Undoes sRGB's curve. The power 2.4 is a square times a fifth root of that square, which Newton's method finds.
#[inline(always)]
fn linear_light<S: Simd>(c: f32x16<S>) -> f32x16<S> {
    let base = (c + 0.055) * (1.0 / 1.055);
    let square = base * base;
    let mut root = (base * base.sqrt()).sqrt().sqrt();
    for _ in 0..2 {
        root = 0.8 * root + 0.2 * square / (root * root * root * root);
    }
    c.simd_le(0.04045).select(c * (1.0 / 12.92), square * root)
}

/// Mixes straight colours: `b` is the backdrop's and `s` the layer's.
#[inline(always)]
fn mix<S: Simd>(b: Rgb<S>, s: Rgb<S>, mode: Mix) -> Rgb<S> {
    match mode {
        Mix::Normal => s,
        Mix::Multiply => rgb!(|i| b[i] * s[i]),
        Mix::Screen => rgb!(|i| b[i] + s[i] - b[i] * s[i]),
        Mix::Overlay => rgb!(|i| hard_light(s[i], b[i])),
        Mix::Darken => rgb!(|i| b[i].min(s[i])),
        Mix::Lighten => rgb!(|i| b[i].max(s[i])),
        Mix::ColorDodge => rgb!(|i| dodge(b[i], s[i])),
        Mix::ColorBurn => rgb!(|i| 1.0 - dodge(1.0 - b[i], 1.0 - s[i])),
        Mix::HardLight => rgb!(|i| hard_light(b[i], s[i])),
        Mix::SoftLight => rgb!(|i| soft_light(b[i], s[i])),
        Mix::Difference => rgb!(|i| (b[i] - s[i]).abs()),
        Mix::Exclusion => rgb!(|i| b[i] + s[i] - 2.0 * b[i] * s[i]),
        Mix::Hue => with_luma(with_chroma(s, b), b),
        Mix::Saturation => with_luma(with_chroma(b, s), b),
        Mix::Color => with_luma(s, b),
        Mix::Luminosity => with_luma(b, s),
    }
}

#[inline(always)]
fn hard_light<S: Simd>(b: f32x16<S>, s: f32x16<S>) -> f32x16<S> {
    s.simd_le(0.5).select(2.0 * b * s, 1.0 - 2.0 * (1.0 - b) * (1.0 - s))
}

#[inline(always)]
fn soft_light<S: Simd>(b: f32x16<S>, s: f32x16<S>) -> f32x16<S> {
    let lifted = b.simd_le(0.25).select(((16.0 * b - 12.0) * b + 4.0) * b, b.sqrt());
    b + (2.0 * s - 1.0) * s.simd_le(0.5).select(b * (1.0 - b), lifted - b)
}

#[inline(always)]
fn dodge<S: Simd>(b: f32x16<S>, s: f32x16<S>) -> f32x16<S> {
    b.simd_lt(TINY).select(b * 0.0, (b / (1.0 - s).max(TINY)).min(1.0))
}

#[inline(always)]
fn dot<S: Simd>(c: Rgb<S>, weights: [f32; 3]) -> f32x16<S> {
    c[0] * weights[0] + c[1] * weights[1] + c[2] * weights[2]
}

/// The least and the greatest channel.
#[inline(always)]
fn range<S: Simd>(c: Rgb<S>) -> (f32x16<S>, f32x16<S>) {
    (c[0].min(c[1]).min(c[2]), c[0].max(c[1]).max(c[2]))
}

/// `c` with the distance between its least and greatest channel that `model` has.
#[inline(always)]
fn with_chroma<S: Simd>(c: Rgb<S>, model: Rgb<S>) -> Rgb<S> {
    let ((low, high), (model_low, model_high)) = (range(c), range(model));
    let scale =
        (high - low).simd_lt(TINY).select(low * 0.0, (model_high - model_low) / (high - low));
    rgb!(|i| (c[i] - low) * scale)
}

/// `c` with the luminosity of `model`, drawn towards grey as far as it takes to stay in range.
#[inline(always)]
fn with_luma<S: Simd>(c: Rgb<S>, model: Rgb<S>) -> Rgb<S> {
    let (luma, own_luma) = (dot(model, LUMA), dot(c, LUMA));
    let chroma = rgb!(|i| c[i] - own_luma);
    let (low, high) = range(chroma);
    let room = (luma / (-low).max(TINY)).min((1.0 - luma) / high.max(TINY)).min(1.0);
    rgb!(|i| luma + chroma[i] * room)
}
