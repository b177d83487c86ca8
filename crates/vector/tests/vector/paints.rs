//! Gradients and images, against scalar references.

use std::f64::consts::TAU;

use proptest::prelude::*;
use twinpass_gpu_core::testing::seeded;
use twinpass_vector::Scene;
use twinpass_vector::kurbo::{Affine, Point, Rect, Vec2};
use twinpass_vector::peniko::color::ColorSpaceTag;
use twinpass_vector::peniko::{
    BrushRef, Color, Extend, Fill, Gradient, GradientKind, ImageAlphaType, ImageBrush, ImageData,
    ImageFormat, ImageQuality, InterpolationAlphaSpace,
};

use crate::picture::{BLUE, GREEN, Picture, RED, pictures};

type Rgba = [f64; 4];

fn painted<'a>(brush: impl Into<BrushRef<'a>>, placement: Affine) -> Vec<Picture> {
    let mut scene = Scene::new();
    scene
        .fill(
            Fill::NonZero,
            Affine::IDENTITY,
            brush,
            Some(placement),
            &Rect::new(0.0, 0.0, 40.0, 24.0),
        )
        .unwrap();
    pictures(&scene, [40, 24])
}

/// A reference's colour at `at`, unless it changes so fast there that rounding the point would show.
fn steady(at: Point, reference: impl Fn(Point) -> Rgba) -> Option<Rgba> {
    let color = reference(at);
    let nudges = [(1.0, 0.3), (-1.0, -0.3), (0.3, -1.0), (-0.3, 1.0)]
        .map(|nudge| reference(at + Vec2::from(nudge) * 2e-3));
    nudges
        .iter()
        .all(|near| near.iter().zip(color).all(|(near, own)| (near - own).abs() < 0.5 / 255.0))
        .then_some(color)
}

fn position(kind: GradientKind, at: Point) -> Option<f64> {
    match kind {
        GradientKind::Linear(line) => {
            Some((at - line.start).dot(line.end - line.start) / (line.end - line.start).hypot2())
        }
        GradientKind::Sweep(sweep) => {
            let (start, end) = (f64::from(sweep.start_angle), f64::from(sweep.end_angle));
            Some(((at - sweep.center).atan2().rem_euclid(TAU) - start) / (end - start))
        }
        GradientKind::Radial(circles) => {
            let (shift, from) =
                (circles.end_center - circles.start_center, at - circles.start_center);
            let (radius, growth) = (
                f64::from(circles.start_radius),
                f64::from(circles.end_radius - circles.start_radius),
            );
            let (a, b, c) = (
                shift.hypot2() - growth * growth,
                from.dot(shift) + radius * growth,
                from.hypot2() - radius * radius,
            );
            let roots = if a == 0.0 {
                [c / (2.0 * b); 2]
            } else {
                [-1.0, 1.0].map(|sign| (b + sign * (b * b - a * c).sqrt()) / a)
            };
            roots.into_iter().filter(|t| radius + t * growth >= 0.0).reduce(f64::max)
        }
    }
}

fn gradient_color(gradient: &Gradient, at: Point) -> Rgba {
    let Some(t) = position(gradient.kind, at) else { return [0.0; 4] };
    let t = match gradient.extend {
        Extend::Pad => t,
        Extend::Repeat => t.rem_euclid(1.0),
        Extend::Reflect => 1.0 - (t.rem_euclid(2.0) - 1.0).abs(),
    };
    let premultiply = |[r, g, b, a]: Rgba| [r * a, g * a, b * a, a];
    let stops = &gradient.stops;
    let next = stops.iter().position(|stop| f64::from(stop.offset) > t).unwrap_or(stops.len());
    let (from, to) = (stops[next.saturating_sub(1)], stops[next.min(stops.len() - 1)]);
    let along = if from.offset == to.offset {
        0.0
    } else {
        (t - f64::from(from.offset)) / f64::from(to.offset - from.offset)
    };
    let mix = |from: Rgba, to: Rgba| std::array::from_fn(|i| from[i] + (to[i] - from[i]) * along);
    let [from, to] = [from, to].map(|stop| stop.color.components.map(f64::from));
    match gradient.interpolation_alpha_space {
        InterpolationAlphaSpace::Premultiplied => mix(premultiply(from), premultiply(to)),
        InterpolationAlphaSpace::Unpremultiplied => premultiply(mix(from, to)),
    }
}

/// The weight of each of an image's texels along one axis, at `position`, where a pixel spans `step` texels.
fn texel_weights(
    size: u32,
    extend: Extend,
    quality: ImageQuality,
    position: f64,
    step: f64,
) -> Vec<f64> {
    // The tests' images are never reduced to less than half.
    let halved = quality == ImageQuality::Medium && step >= 1.5;
    let count = i64::from(if halved { size.div_ceil(2) } else { size });
    let (position, width) =
        (position * count as f64 / f64::from(size), f64::from(size) / count as f64);
    let tent = |at: i64| (step - (at as f64 + 0.5 - position).abs()).max(0.0);
    let taps = || (-3..=3).map(|tap| position.floor() as i64 + tap);
    let kernel = |at: i64| match (quality, (at as f64 + 0.5 - position).abs()) {
        (ImageQuality::Low, d) => f64::from(u8::from(d < 0.5)),
        (ImageQuality::Medium, d) => (1.0 - d).max(0.0),
        (ImageQuality::High, _) if step > 1.25 => tent(at) / taps().map(tent).sum::<f64>(),
        (ImageQuality::High, d @ ..1.0) => (7.0 * d.powi(3) - 12.0 * d * d + 16.0 / 3.0) / 6.0,
        (ImageQuality::High, d @ ..2.0) => {
            (-7.0 / 3.0 * d.powi(3) + 12.0 * d * d - 20.0 * d + 32.0 / 3.0) / 6.0
        }
        (ImageQuality::High, _) => 0.0,
    };
    let mut weights = vec![0.0; size as usize];
    for at in taps() {
        let start = width
            * match extend {
                Extend::Pad => at.clamp(0, count - 1),
                Extend::Repeat => at.rem_euclid(count),
                Extend::Reflect => {
                    at.rem_euclid(2 * count).min(2 * count - 1 - at.rem_euclid(2 * count))
                }
            } as f64;
        for (left, weight) in (0..).map(f64::from).zip(&mut weights) {
            *weight +=
                kernel(at) * ((start + width).min(left + 1.0) - start.max(left)).max(0.0) / width;
        }
    }
    weights
}

fn image_color(brush: &ImageBrush, to_image: Affine, at: Point) -> Rgba {
    let (image, sampler, at, [a, b, c, d, ..]) =
        (&brush.image, brush.sampler, to_image * at, to_image.as_coeffs());
    let across = texel_weights(image.width, sampler.x_extend, sampler.quality, at.x, a.hypot(c));
    let down = texel_weights(image.height, sampler.y_extend, sampler.quality, at.y, b.hypot(d));
    let mut sum = [0.0; 4];
    for (index, texel) in image.data.data().as_chunks().0.iter().enumerate() {
        let [r, g, b, a] = texel.map(f64::from);
        let weight = across[index % across.len()] * down[index / across.len()] * a / 255.0;
        let texel =
            if image.format == ImageFormat::Bgra8 { [b, g, r, 255.0] } else { [r, g, b, 255.0] };
        sum = std::array::from_fn(|i| sum[i] + weight * texel[i] / 255.0);
    }
    sum.map(|channel| channel.clamp(0.0, sum[3].clamp(0.0, 1.0)) * f64::from(sampler.alpha))
}

fn extend() -> impl Strategy<Value = Extend> {
    prop::sample::select(&[Extend::Pad, Extend::Repeat, Extend::Reflect][..])
}

fn placement() -> impl Strategy<Value = Affine> {
    let parts = (0.0..TAU, 0.6..3.0, 0.6..3.0, -9.0..9.0, -9.0..9.0);
    parts.prop_map(|(angle, across, down, x, y)| {
        Affine::translate((x + 20.0, y + 12.0))
            .pre_rotate(angle)
            .pre_scale_non_uniform(across, down)
    })
}

fn gradient() -> impl Strategy<Value = Gradient> {
    let point = || (-6.0..6.0, -6.0..6.0);
    let shape = prop_oneof![
        (point(), 4.0..20.0).prop_map(|(from, length): ((f64, f64), f64)| Gradient::new_linear(
            from,
            (from.0 + length, 3.0)
        )),
        (point(), 4.0f32..20.0).prop_map(|(center, radius)| Gradient::new_radial(center, radius)),
        (point(), 0.0f32..14.0, point(), 0.0f32..14.0)
            .prop_map(|(from, a, to, b)| Gradient::new_two_point_radial(from, a, to, b)),
        // The focus lies on the outer circle.
        Just(Gradient::new_two_point_radial((-8.0, 0.0), 0.0, (0.0, 0.0), 8.0)),
        (point(), 0.0f32..3.0, 3.5f32..7.0)
            .prop_map(|(center, start, end)| Gradient::new_sweep(center, start, end)),
    ];
    // Offsets on a coarse grid often coincide.
    let stop = (0u8..=16, any::<[u8; 4]>())
        .prop_map(|(at, [r, g, b, a])| (f32::from(at) / 16.0, Color::from_rgba8(r, g, b, a)));
    let stops =
        prop_oneof![prop::collection::vec(stop.clone(), 1..5), prop::collection::vec(stop, 20..40)];
    (shape, stops, extend(), any::<bool>()).prop_map(|(shape, mut stops, extend, straight)| {
        stops.sort_by(|a, b| a.0.total_cmp(&b.0));
        let space = if straight {
            InterpolationAlphaSpace::Unpremultiplied
        } else {
            InterpolationAlphaSpace::Premultiplied
        };
        shape.with_stops(&stops[..]).with_extend(extend).with_interpolation_alpha_space(space)
    })
}

fn image() -> impl Strategy<Value = ImageBrush> {
    let quality =
        prop::sample::select(&[ImageQuality::Low, ImageQuality::Medium, ImageQuality::High][..]);
    let parts = (
        1u32..6,
        1u32..6,
        prop::collection::vec(any::<u8>(), 100),
        any::<bool>(),
        extend(),
        extend(),
        quality,
        0.5f32..=1.0,
    );
    parts.prop_map(|(width, height, mut bytes, swapped, across, down, quality, alpha)| {
        bytes.truncate((4 * width * height) as usize);
        let format = if swapped { ImageFormat::Bgra8 } else { ImageFormat::Rgba8 };
        let image = ImageData {
            data: bytes.into(),
            format,
            alpha_type: ImageAlphaType::Alpha,
            width,
            height,
        };
        ImageBrush::new(image)
            .with_x_extend(across)
            .with_y_extend(down)
            .with_quality(quality)
            .with_alpha(alpha)
    })
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn gradients_match_the_formula(gradient in gradient(), placement in placement()) {
        for picture in painted(&gradient, placement) {
            picture.expect_all(1.0, |at| steady(at, |at| gradient_color(&gradient, placement.inverse() * at)));
        }
    }

    #[test]
    fn images_match_the_formula(brush in image(), placement in placement()) {
        // Half a level more, for a mipmap's 8-bit texels.
        for picture in painted(&brush, placement) {
            picture.expect_all(1.5, |at| steady(at, |at| image_color(&brush, placement.inverse(), at)));
        }
    }
}

#[test]
fn an_image_larger_than_a_tile_is_interpolated_inside_and_at_its_edges() {
    let (width, height) = (35, 21);
    let bytes = (0..4 * width * height).map(|n: u32| (n.wrapping_mul(2_654_435_761) >> 13) as u8);
    let (data, alpha_type) = (bytes.collect::<Vec<_>>().into(), ImageAlphaType::Alpha);
    let image = ImageData { data, format: ImageFormat::Bgra8, alpha_type, width, height };
    for extend in [Extend::Pad, Extend::Repeat, Extend::Reflect] {
        let brush = ImageBrush::new(image.clone()).with_extend(extend).with_alpha(0.8);
        for placement in [
            Affine::translate((-1.25, -2.5)),
            Affine::translate((3.7, 4.0)),
            Affine::translate((-90.5, 70.25)),
            Affine::translate((-3.0, -5.0)).pre_rotate(0.1).pre_scale(1.3),
        ] {
            for picture in painted(&brush, placement) {
                picture.expect_all(1.5, |at| Some(image_color(&brush, placement.inverse(), at)));
            }
        }
    }
}

#[test]
fn stops_at_equal_offsets_make_a_sharp_step_however_long_the_gradient() {
    // In a table of 4,096 colours, one entry would span 24 pixels.
    let ramp = Gradient::new_linear((-49_980.0, 0.0), (50_020.0, 0.0)).with_stops([
        (0.5, RED),
        (0.5, GREEN),
        (0.5, BLUE),
    ]);
    for picture in painted(&ramp, Affine::IDENTITY) {
        picture.expect(19, 3, [255, 0, 0, 255]);
        picture.expect(20, 3, [0, 0, 255, 255]);
    }
}

#[test]
fn equal_stops_at_the_ends_pad_with_the_outer_colours() {
    let ramp = Gradient::new_linear((10.0, 0.0), (30.0, 0.0)).with_stops([
        (0.0, RED),
        (0.0, GREEN),
        (1.0, GREEN),
        (1.0, BLUE),
    ]);
    for picture in painted(&ramp, Affine::IDENTITY) {
        picture.expect(9, 3, [255, 0, 0, 255]);
        picture.expect(10, 3, [0, 255, 0, 255]);
        picture.expect(30, 3, [0, 0, 255, 255]);
    }
}

#[test]
fn a_gradient_with_no_extent_is_its_last_colour() {
    for shape in
        [Gradient::new_linear((5.0, 5.0), (5.0, 5.0)), Gradient::new_radial((5.0, 5.0), 0.0)]
    {
        painted(&shape.with_stops([RED, BLUE]), Affine::IDENTITY)
            .iter()
            .for_each(|picture| picture.expect(3, 3, [0, 0, 255, 255]));
    }
}

#[test]
fn stops_interpolate_in_the_colour_space_asked_for() {
    let ramp =
        Gradient::new_linear((0.0, 0.0), (40.0, 0.0)).with_stops([Color::BLACK, Color::WHITE]);
    for picture in painted(&ramp.with_interpolation_cs(ColorSpaceTag::LinearSrgb), Affine::IDENTITY)
    {
        picture.expect_all(1.5, |at| {
            let grey = 1.055 * (at.x / 40.0).powf(1.0 / 2.4) - 0.055;
            Some([grey, grey, grey, 1.0])
        });
    }
}
