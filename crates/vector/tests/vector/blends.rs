//! Every mix and compose mode, against the formulas of the W3C's Compositing and Blending Level 1.

use twinpass_vector::Scene;
use twinpass_vector::kurbo::{Affine, Rect};
use twinpass_vector::peniko::{BlendMode, Color, Compose, Fill, Mix};

use crate::picture::{fill, pictures};

type Rgb = [f64; 3];

/// Premultiplied, so that the scene stores exactly these: the ends of each range, greys, and ordinary colours.
const COLORS: [[u8; 4]; 10] = [
    [0, 0, 0, 0],
    [0, 0, 0, 255],
    [255, 255, 255, 255],
    [255, 0, 0, 255],
    [90, 90, 90, 180],
    [200, 100, 50, 255],
    [20, 160, 230, 255],
    [100, 30, 0, 100],
    [10, 120, 60, 200],
    [40, 12, 33, 51],
];

#[rustfmt::skip]
const MIXES: [Mix; 15] = {
    use Mix::*;
    [Multiply, Screen, Overlay, Darken, Lighten, ColorDodge, ColorBurn, HardLight, SoftLight, Difference,
     Exclusion, Hue, Saturation, Color, Luminosity]
};

#[rustfmt::skip]
const COMPOSES: [Compose; 14] = {
    use Compose::*;
    [Clear, Copy, Dest, SrcOver, DestOver, SrcIn, DestIn, SrcOut, DestOut, SrcAtop, DestAtop, Xor,
     Plus, PlusLighter]
};

fn luma([r, g, b]: Rgb) -> f64 {
    0.3 * r + 0.59 * g + 0.11 * b
}

fn extremes(color: Rgb) -> (f64, f64) {
    (color.into_iter().fold(f64::MAX, f64::min), color.into_iter().fold(f64::MIN, f64::max))
}

fn set_luma(color: Rgb, wanted: f64) -> Rgb {
    let mut color = color.map(|channel| channel + wanted - luma(color));
    let (low, high) = extremes(color);
    if low < -1e-12 {
        color = color.map(|channel| wanted + (channel - wanted) * wanted / (wanted - low));
    }
    if high > 1.0 + 1e-12 {
        color = color.map(|channel| wanted + (channel - wanted) * (1.0 - wanted) / (high - wanted));
    }
    color
}

fn set_saturation(color: Rgb, model: Rgb) -> Rgb {
    let ((low, high), (model_low, model_high)) = (extremes(color), extremes(model));
    color.map(|channel| {
        if high > low { (channel - low) * (model_high - model_low) / (high - low) } else { 0.0 }
    })
}

fn mix_channel(mode: Mix, b: f64, s: f64) -> f64 {
    match mode {
        Mix::Multiply => b * s,
        Mix::Screen => b + s - b * s,
        Mix::Overlay => mix_channel(Mix::HardLight, s, b),
        Mix::Darken => b.min(s),
        Mix::Lighten => b.max(s),
        Mix::ColorDodge if b == 0.0 => 0.0,
        Mix::ColorDodge => (b / (1.0 - s)).min(1.0),
        Mix::ColorBurn if b == 1.0 => 1.0,
        Mix::ColorBurn => 1.0 - ((1.0 - b) / s).min(1.0),
        Mix::HardLight if s <= 0.5 => b * 2.0 * s,
        Mix::HardLight => mix_channel(Mix::Screen, b, 2.0 * s - 1.0),
        Mix::SoftLight if s <= 0.5 => b - (1.0 - 2.0 * s) * b * (1.0 - b),
        Mix::SoftLight if b <= 0.25 => {
            b + (2.0 * s - 1.0) * (((16.0 * b - 12.0) * b + 4.0) * b - b)
        }
        Mix::SoftLight => b + (2.0 * s - 1.0) * (b.sqrt() - b),
        Mix::Difference => (b - s).abs(),
        Mix::Exclusion => b + s - 2.0 * b * s,
        _ => s,
    }
}

fn mix(mode: Mix, b: Rgb, s: Rgb) -> Rgb {
    match mode {
        Mix::Hue => set_luma(set_saturation(s, b), luma(b)),
        Mix::Saturation => set_luma(set_saturation(b, s), luma(b)),
        Mix::Color => set_luma(s, luma(b)),
        Mix::Luminosity => set_luma(b, luma(s)),
        _ => std::array::from_fn(|i| mix_channel(mode, b[i], s[i])),
    }
}

fn straight([r, g, b, a]: [u8; 4]) -> (Rgb, f64) {
    ([r, g, b].map(|channel| f64::from(channel) / f64::from(a.max(1))), f64::from(a) / 255.0)
}

fn blend(mode: BlendMode, opacity: f64, backdrop: [u8; 4], source: [u8; 4]) -> [f64; 4] {
    let ((b, under), (s, over)) = (straight(backdrop), straight(source));
    let (mixed, over) = (mix(mode.mix, b, s), over * opacity);
    let (of_source, of_backdrop) = match mode.compose {
        Compose::Clear => (0.0, 0.0),
        Compose::Copy => (1.0, 0.0),
        Compose::Dest => (0.0, 1.0),
        Compose::SrcOver => (1.0, 1.0 - over),
        Compose::DestOver => (1.0 - under, 1.0),
        Compose::SrcIn => (under, 0.0),
        Compose::DestIn => (0.0, over),
        Compose::SrcOut => (1.0 - under, 0.0),
        Compose::DestOut => (0.0, 1.0 - over),
        Compose::SrcAtop => (under, 1.0 - over),
        Compose::DestAtop => (1.0 - under, over),
        Compose::Xor => (1.0 - under, 1.0 - over),
        Compose::Plus | Compose::PlusLighter => (1.0, 1.0),
    };
    let channel = |i: usize| {
        if i == 3 { (1.0, 1.0) } else { ((1.0 - under) * s[i] + under * mixed[i], b[i]) }
    };
    [0, 1, 2, 3]
        .map(channel)
        .map(|(s, b)| (over * of_source * s + under * of_backdrop * b).min(1.0))
}

#[test]
fn every_mode_matches_the_standard() {
    let mixes = MIXES.into_iter().map(BlendMode::from);
    let composes = COMPOSES
        .into_iter()
        .flat_map(|compose| [Mix::Normal, Mix::Multiply].map(|mix| BlendMode::new(mix, compose)));
    let modes: Vec<(BlendMode, f32)> =
        mixes.chain(composes).flat_map(|mode| [(mode, 1.0), (mode, 0.6)]).collect();

    // Each mode has a square: backdrops in columns, and sources in rows.
    let (mut scene, side) = (Scene::new(), COLORS.len());
    let color = |index: usize| {
        let ([r, g, b], a) = straight(COLORS[index]);
        Color::new([r, g, b, a].map(|channel| channel as f32))
    };
    let bar = |x: usize, y: usize, size: [usize; 2]| {
        Rect::from_origin_size((x as f64, y as f64), (size[0] as f64, size[1] as f64))
    };
    for (index, &(mode, opacity)) in modes.iter().enumerate() {
        let left = index * side;
        scene.push_clip(Fill::NonZero, Affine::IDENTITY, &bar(left, 0, [side, side])).unwrap();
        (0..side)
            .for_each(|column| fill(&mut scene, color(column), &bar(left + column, 0, [1, side])));
        scene.push_layer(mode, opacity).unwrap();
        (0..side).for_each(|row| fill(&mut scene, color(row), &bar(left, row, [side, 1])));
        scene.pop().and_then(|()| scene.pop()).unwrap();
    }
    for picture in pictures(&scene, [(modes.len() * side) as u32, side as u32]) {
        picture.expect_all(1.0, |at| {
            let (mode, opacity) = modes[at.x as usize / side];
            Some(blend(mode, opacity.into(), COLORS[at.x as usize % side], COLORS[at.y as usize]))
        });
    }
}
