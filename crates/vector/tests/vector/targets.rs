//! Viewports, drawing over what is there, and the formats of targets.

use twinpass_vector::kurbo::Rect;
use twinpass_vector::peniko::Color;
use twinpass_vector::{Alpha, ChannelOrder, Error, Options, PixelRect, PlaneMut, Scene, render};

use crate::picture::{WAYS, draw_by, fill};

const SIZE: [u32; 2] = [64, 40];
const VIEWPORT: PixelRect = PixelRect::new(5, 3, 41, 35);

/// Opaque paint on the left, translucent paint in the middle, and none from x = 38 on. Both reach above and below.
fn scene() -> Scene {
    let mut scene = Scene::new();
    fill(&mut scene, Color::from_rgb8(200, 100, 20), &Rect::new(-9.0, -9.0, 18.0, 99.0));
    fill(&mut scene, Color::from_rgba8(255, 0, 120, 102), &Rect::new(18.0, -9.0, 38.0, 99.0));
    scene
}

/// Holds each pixel, with red first, to the formula for straight colours. `under` is as the target stored it.
fn expect(
    got: &[[f64; 4]],
    under: [u8; 4],
    options: &Options,
    to_light: fn(f64) -> f64,
    what: &str,
) {
    let straight = options.alpha == Alpha::Straight;
    for (index, got) in (0..).zip(got) {
        let (x, y) = (index % SIZE[0], index / SIZE[0]);
        let under = under.map(|level| f64::from(level) / 255.0);
        let source = match x.wrapping_sub(VIEWPORT.x) {
            0..18 => [200.0, 100.0, 20.0, 255.0],
            18..38 => [255.0, 0.0, 120.0, 102.0],
            _ => [0.0; 4],
        };
        let source = source.map(|level| level / 255.0);
        let kept = if options.over { 1.0 - source[3] } else { 0.0 };
        let alpha = source[3] + under[3] * kept;
        let color = |at: usize| {
            let under = to_light(under[at]) * if straight { under[3] } else { 1.0 };
            (to_light(source[at]) * source[3] + under * kept)
                / if straight { alpha.max(1e-9) } else { 1.0 }
        };
        let want = match VIEWPORT.columns().contains(&x) && VIEWPORT.rows().contains(&y) {
            true => [color(0), color(1), color(2), alpha],
            false => [to_light(under[0]), to_light(under[1]), to_light(under[2]), under[3]],
        };
        let near = got.iter().zip(want).all(|(got, want)| (got - want).abs() <= 1.5 / 255.0);
        assert!(near, "{what}, {options:?}: ({x}, {y}) is {got:.3?}, not {want:.3?}");
    }
}

fn options(alpha: Alpha, over: bool) -> Options {
    let mut options = Options::default();
    (options.viewport, options.alpha, options.over) = (Some(VIEWPORT), alpha, over);
    options
}

#[test]
fn memory_takes_a_viewport_either_order_and_drawing_over() {
    for (way, case) in WAYS.into_iter().flat_map(|way| (0..16).map(move |case| (way, case))) {
        let mut options = options([Alpha::Straight, Alpha::Premultiplied][case & 1], case & 2 != 0);
        options.order = [ChannelOrder::Rgba, ChannelOrder::Bgra][case >> 2 & 1];
        let ordered =
            |[r, g, b, a]: [u8; 4]| if case & 4 == 0 { [r, g, b, a] } else { [b, g, r, a] };
        let under = [10, 90, 140, [255, 150][case >> 3]];
        let mut pixels = vec![ordered(under); (SIZE[0] * SIZE[1]) as usize];
        let out = PlaneMut::new(&mut pixels, SIZE[0], SIZE[1]).unwrap();
        if draw_by(way, &scene(), out, &options).is_some() {
            let got = pixels
                .into_iter()
                .map(|pixel| ordered(pixel).map(|level| f64::from(level) / 255.0));
            expect(&got.collect::<Vec<_>>(), under, &options, |value| value, way);
        }
    }
}

#[test]
fn a_viewport_outside_the_target_is_an_error() {
    let mut pixels = [[0; 4]; 45 * 40];
    let result = render(
        &scene(),
        PlaneMut::new(&mut pixels, 45, 40).unwrap(),
        &options(Alpha::Straight, false),
    );
    assert!(
        matches!(result, Err(Error::Viewport { viewport: VIEWPORT, size: [45, 40] })),
        "{result:?}"
    );
}

#[cfg(feature = "gpu")]
#[test]
fn every_texture_format_takes_a_viewport_and_drawing_over() {
    use twinpass_gpu_core::testing;
    use twinpass_vector::Renderer;
    use twinpass_vector::wgpu::{TextureFormat as Format, TextureUsages as Usages};

    use crate::texture::{download, texture};

    let decode: fn(f64) -> f64 =
        |v| if v <= 0.04045 { v / 12.92 } else { ((v + 0.055) / 1.055).powf(2.4) };
    // Positive halves only.
    let half = |bits: u16| f64::from(f32::from_bits(u32::from(bits) << 13)) * 2_f64.powi(112);
    let Some(gpu) = testing::gpu() else { return };
    let renderer = Renderer::new(gpu).unwrap();
    for (format, usage) in [
        (Format::Rgba8Unorm, Usages::STORAGE_BINDING),
        (Format::Rgba8Unorm, Usages::empty()),
        (Format::Bgra8Unorm, Usages::empty()),
        (Format::Rgba8UnormSrgb, Usages::empty()),
        (Format::Bgra8UnormSrgb, Usages::empty()),
        (Format::Rgba16Float, Usages::empty()),
    ] {
        let target = texture(gpu, SIZE, format, usage | Usages::RENDER_ATTACHMENT);
        let view = target.create_view(&Default::default());
        for options in
            [(Alpha::Straight, false), (Alpha::Premultiplied, false), (Alpha::Premultiplied, true)]
                .map(|(alpha, over)| options(alpha, over))
        {
            let mut clear = Options::default();
            clear.background = Color::from_rgb8(10, 90, 140);
            renderer.draw_scene(&Scene::new(), &target, &clear).unwrap();
            renderer.draw_scene(&scene(), &view, &options).unwrap();

            let in_light = format == Format::Rgba16Float || (format.is_srgb() && options.over);
            let to_light = if in_light { decode } else { |value| value };
            let got: Vec<[f64; 4]> = if format == Format::Rgba16Float {
                download::<[u16; 4]>(gpu, &target)
                    .into_iter()
                    .map(|pixel| pixel.map(half))
                    .collect()
            } else {
                let swapped = format.remove_srgb_suffix() == Format::Bgra8Unorm;
                let read = |pixel: [u8; 4]| {
                    let [r, g, b, a] = pixel.map(|level| f64::from(level) / 255.0);
                    let [r, g, b] = (if swapped { [b, g, r] } else { [r, g, b] }).map(to_light);
                    [r, g, b, a]
                };
                download(gpu, &target).into_iter().map(read).collect()
            };
            expect(&got, [10, 90, 140, 255], &options, to_light, &format!("{format:?}"));
        }
        let refused = renderer.draw_scene(&scene(), &target, &options(Alpha::Straight, true));
        assert!(matches!(refused, Err(Error::Target { .. })), "{refused:?}");
    }
}
