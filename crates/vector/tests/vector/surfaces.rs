//! Backdrops, patterns, mipmaps and box shadows, and pictures that are drawn in parts.

use proptest::prelude::*;
use twinpass_gpu_core::testing::seeded;
use twinpass_vector::filter::{FilterFunction, css};
use twinpass_vector::kurbo::{Affine, Rect, Vec2};
use twinpass_vector::peniko::{
    Color, Extend, Fill, ImageAlphaType, ImageBrush, ImageData, ImageFormat, ImageQuality, Mix,
};
use twinpass_vector::{BoxShadow, Mask, Pattern, Scene};

use crate::filters::blurred_interval;
use crate::picture::{BLUE, RED, fill, pictures};

const ALL: Rect = Rect::new(0.0, 0.0, 48.0, 32.0);

fn invert_under(scene: &mut Scene, area: Rect) {
    scene
        .draw_backdrop(&css(&[FilterFunction::Invert(1.0)]), Affine::IDENTITY, &area, 1.0)
        .unwrap();
}

#[test]
fn a_backdrop_sees_what_its_layer_holds_so_far() {
    let mut scene = Scene::new();
    fill(&mut scene, RED, &ALL);
    scene.push_clip(Fill::NonZero, Affine::IDENTITY, &Rect::new(0.0, 0.0, 48.0, 16.0)).unwrap();
    invert_under(&mut scene, Rect::new(0.0, 0.0, 16.0, 32.0));
    scene.pop().unwrap();
    // An odd number of them, each of which sees all before it.
    (0..31).for_each(|_| invert_under(&mut scene, Rect::new(8.0, 0.0, 24.0, 32.0)));
    scene.push_layer(Mix::Normal, 1.0).unwrap();
    fill(&mut scene, BLUE, &Rect::new(40.0, 0.0, 48.0, 32.0));
    invert_under(&mut scene, Rect::new(32.0, 0.0, 44.0, 32.0));
    scene.pop().unwrap();
    let (red, cyan) = ([255, 0, 0, 255], [0, 255, 255, 255]);
    for picture in pictures(&scene, [48, 32]) {
        let wanted = [
            (4, cyan),
            (12, red),
            (20, cyan),
            (36, red),
            (42, [255, 255, 0, 255]),
            (46, [0, 0, 255, 255]),
        ];
        wanted.into_iter().for_each(|(x, want)| picture.expect(x, 4, want));
        picture.expect(4, 20, red);
    }
}

#[test]
fn a_blurred_backdrop_takes_in_nothing_from_beyond_its_box() {
    let (mut scene, pane) = (Scene::new(), Rect::new(8.0, 0.0, 40.0, 32.0));
    fill(&mut scene, RED, &ALL);
    fill(&mut scene, Color::BLACK, &pane);
    fill(&mut scene, BLUE, &Rect::new(24.0, 0.0, 40.0, 32.0));
    scene.draw_backdrop(&css(&[FilterFunction::Blur(4.0)]), Affine::IDENTITY, &pane, 1.0).unwrap();
    for picture in pictures(&scene, [48, 32]) {
        picture.expect_all(1.25, |at| {
            pane.contains(at).then(|| [0.0, 0.0, blurred_interval(at.x, 24.0, 56.0, 4.0), 1.0])
        });
    }
}

/// White on the left half of each tile, whose side is 2 units.
fn stripes() -> Pattern {
    let mut tile = Scene::new();
    fill(&mut tile, Color::WHITE, &Rect::new(-5.0, -5.0, 1.0, 5.0));
    Pattern::new(tile, Rect::new(0.0, 0.0, 2.0, 2.0)).unwrap()
}

#[test]
fn a_pattern_is_sharp_at_any_zoom_and_across_the_corner_of_a_large_tile() {
    let mut small = Scene::new();
    small
        .fill(Fill::NonZero, Affine::IDENTITY, &stripes(), None, &Rect::new(-9.0, -9.0, 9.0, 9.0))
        .unwrap();
    for zoom in [8.0, 20_000.0] {
        let mut scene = Scene::new();
        scene.append(&small, Affine::translate((24.0, 16.0)).pre_scale(zoom)).unwrap();
        for picture in pictures(&scene, [48, 32]) {
            picture.expect_all(0.0, |at| {
                Some([f64::from((at.x - 24.0).rem_euclid(2.0 * zoom) < zoom); 4])
            });
        }
    }
}

#[test]
fn a_mask_of_any_size_shows_only_what_it_masks() {
    let mut scene = Scene::new();
    scene.push_layer(Mix::Normal, 1.0).unwrap();
    fill(&mut scene, Color::WHITE, &Rect::new(14.5, 4.0, 20.0, 8.0));
    scene.push_mask(Mask::Alpha).unwrap();
    fill(&mut scene, Color::WHITE.with_alpha(0.4), &Rect::new(-1e6, 5.0, 1e6, 1e6));
    (0..2).for_each(|_| scene.pop().unwrap());
    pictures(&scene, [48, 32]).iter().for_each(|picture| picture.expect_ink(5.5 * 3.0 * 0.4, 0.05));
}

/// Opaque red and transparent green in a checkerboard of single texels.
fn checks(width: u32, height: u32) -> ImageData {
    let texel = |at: u32| {
        if (at % width + at / width).is_multiple_of(2) { [255, 0, 0, 255] } else { [0, 255, 0, 0] }
    };
    let data = (0..width * height).flat_map(texel).collect::<Vec<u8>>().into();
    ImageData { data, format: ImageFormat::Rgba8, alpha_type: ImageAlphaType::Alpha, width, height }
}

#[test]
fn a_reduced_image_is_the_mean_of_its_texels() {
    let image = checks(400, 256);
    for quality in [ImageQuality::Medium, ImageQuality::High] {
        for reduce in [
            Affine::scale(0.12),
            Affine::rotate(0.4).pre_scale(0.3),
            Affine::scale_non_uniform(0.05, 1.3),
        ] {
            let brush =
                ImageBrush::new(image.clone()).with_quality(quality).with_extend(Extend::Repeat);
            let mut scene = Scene::new();
            scene.fill(Fill::NonZero, Affine::IDENTITY, &brush, Some(reduce), &ALL).unwrap();
            for picture in pictures(&scene, [48, 32]) {
                picture.expect_all(1.0, |_| Some([0.5, 0.0, 0.0, 0.5]));
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn a_shadow_is_the_blur_of_its_box(
        radii in prop::array::uniform4((0.0..15.0, 0.0..9.0)),
        std_dev in prop_oneof![0.5..2.0, 2.0..9.0],
        angle in prop_oneof![Just(0.0), 0.0..6.0],
        inverted: bool,
    ) {
        let rect = Rect::new(-15.0, -9.0, 15.0, 9.0);
        let mut shadow = BoxShadow::new(rect.to_rounded_rect(0.0), std_dev, Color::WHITE);
        (shadow.radii, shadow.inverted) = (radii.map(Vec2::from), inverted);
        let (mut scene, place) = (Scene::new(), Affine::translate((24.0, 16.0)).pre_rotate(angle));
        scene.draw_shadow_within(place, &shadow, &rect.inflate(30.0, 30.0)).unwrap();

        let sigma = (std_dev * std_dev + 1.0_f64 / 12.0).sqrt();
        let inset = |radius: Vec2, depth: f64| {
            if depth < radius.y { radius.x * (1.0 - (1.0 - (1.0 - depth / radius.y).powi(2)).sqrt()) } else { 0.0 }
        };
        let [a, b, c, d] = shadow.radii;
        let rows: Vec<_> = (0..360).map(|row| {
            let (top, bottom) = ((f64::from(row) + 0.5) / 20.0, 18.0 - (f64::from(row) + 0.5) / 20.0);
            (top - 9.0, -15.0 + inset(a, top) + inset(d, bottom), 15.0 - inset(b, top) - inset(c, bottom))
        }).collect();
        for picture in pictures(&scene, [48, 32]) {
            picture.expect_all(1.5, |at| {
                let sampled = (at.x as u32 + 3 * at.y as u32).is_multiple_of(7);
                let at = place.inverse() * at;
                let near = rows.iter().filter(|row| (row.0 - at.y).abs() < 4.5 * sigma);
                let parts = near.map(|&(y, left, right)| {
                    (-0.5 * ((y - at.y) / sigma).powi(2)).exp() * blurred_interval(at.x, left, right, sigma)
                });
                sampled.then(|| {
                    let covered = parts.sum::<f64>() / 20.0 / sigma / std::f64::consts::TAU.sqrt();
                    [if inverted { 1.0 - covered } else { covered }; 4]
                })
            });
        }
    }
}

#[cfg(feature = "gpu")]
mod on_the_gpu {
    use twinpass_gpu_core::testing;
    use twinpass_vector::{Error, Renderer, render, wgpu};

    use super::*;
    use crate::twins::{assert_near, options, pixels};

    /// Nested filters, a pattern and a backdrop, all with edges that the backends cover alike.
    fn busy() -> Scene {
        let mut scene = Scene::new();
        scene.push_filter(&css(&[FilterFunction::Blur(1.5)]), Affine::IDENTITY).unwrap();
        scene
            .fill(Fill::NonZero, Affine::IDENTITY, &stripes(), Some(Affine::scale(4.0)), &ALL)
            .unwrap();
        scene.push_filter(&css(&[FilterFunction::HueRotate(120.0)]), Affine::rotate(0.3)).unwrap();
        fill(&mut scene, RED, &Rect::new(10.0, 8.0, 30.0, 20.0));
        (0..2).for_each(|_| scene.pop().unwrap());
        let pane = Rect::new(20.0, 4.0, 44.0, 28.0);
        scene
            .draw_backdrop(&css(&[FilterFunction::Blur(2.0)]), Affine::IDENTITY, &pane, 0.8)
            .unwrap();
        scene
    }

    #[test]
    fn a_prepared_scene_draws_its_surfaces_anew_for_each_view() {
        let Some(gpu) = testing::gpu() else { return };
        let (renderer, scene) = (Renderer::new(gpu).unwrap(), busy());
        let prepared = renderer.prepare(&scene).unwrap();
        for view in [
            Affine::IDENTITY,
            Affine::scale(9.0).pre_translate((-18.0, -6.0).into()),
            Affine::rotate(1.0),
        ] {
            let mut options = options(view);
            options.background = BLUE;
            let got = pixels([64, 48], |out| renderer.read(&prepared, out, &options));
            assert_near(&got, &pixels([64, 48], |out| render(&scene, out, &options)), 5);
        }
    }

    #[test]
    fn a_device_with_little_memory_draws_the_same_picture_in_windows() {
        let (Some(gpu), Some(small)) = (testing::gpu(), testing::limited_gpu(512 << 10)) else {
            return;
        };
        let (scene, options) = (busy(), options(Affine::scale(5.0)));
        let [whole, parts] = [gpu, &small]
            .map(|gpu| pixels([240, 160], |out| Renderer::new(gpu)?.run(&scene, out, &options)));
        assert_near(&parts, &whole, 1);
    }

    #[test]
    fn a_texture_paints_as_its_image_does_and_is_read_for_each_frame() {
        let Some(gpu) = testing::gpu() else { return };
        let (renderer, image) = (Renderer::new(gpu).unwrap(), checks(45, 30));
        let size = wgpu::Extent3d { width: 45, height: 30, depth_or_array_layers: 1 };
        let texture = gpu.device().create_texture(&wgpu::TextureDescriptor {
            label: None,
            size,
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba8UnormSrgb,
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        });
        let painted = |image: &ImageData| {
            let (mut scene, disc) =
                (Scene::new(), twinpass_vector::kurbo::Circle::new((20.0, 15.0), 400.0));
            scene
                .fill(Fill::NonZero, Affine::IDENTITY, &ImageBrush::new(image.clone()), None, &disc)
                .unwrap();
            scene
        };
        let scene = painted(&renderer.register_texture(&texture, ImageAlphaType::Alpha).unwrap());
        let prepared = renderer.prepare(&scene).unwrap();
        let read = |zoom| {
            pixels([48, 32], |out| renderer.read(&prepared, out, &options(Affine::scale(zoom))))
        };
        assert!(read(1.0).iter().all(|pixel| *pixel == [0; 4]));

        let bytes: Vec<u8> = (0_u32..)
            .zip(image.data.data())
            .map(|(at, byte)| byte / 2 + (at * 7 % 101) as u8)
            .collect();
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(4 * 45),
            rows_per_image: None,
        };
        gpu.queue().write_texture(texture.as_image_copy(), &bytes, layout, size);
        let twin = painted(&ImageData { data: bytes.into(), ..image });
        for zoom in [1.0, 2.5, 0.3] {
            assert_near(
                &read(zoom),
                &pixels([48, 32], |out| render(&twin, out, &options(Affine::scale(zoom)))),
                2,
            );
        }
        let mut pixel = [[0; 4]];
        let on_cpu = render(
            &scene,
            twinpass_vector::PlaneMut::new(&mut pixel, 1, 1).unwrap(),
            &options(Affine::IDENTITY),
        );
        assert!(matches!(on_cpu, Err(Error::UnknownTexture)));
    }

    #[test]
    fn images_stay_right_when_their_buffer_is_replaced() {
        let Some(gpu) = testing::gpu() else { return };
        let (renderer, kept) = (Renderer::new(gpu).unwrap(), ImageBrush::new(checks(2, 2)));
        for frame in 0..6_u8 {
            let (data, alpha_type) =
                ([frame, 0, 0, 255].repeat(600 * 600).into(), ImageAlphaType::Alpha);
            let video = ImageBrush::new(ImageData {
                data,
                format: ImageFormat::Rgba8,
                alpha_type,
                width: 600,
                height: 600,
            });
            let mut scene = Scene::new();
            [&video, &kept].into_iter().for_each(|brush| {
                scene.fill(Fill::NonZero, Affine::IDENTITY, brush, None, &ALL).unwrap()
            });
            let got = pixels([2, 1], |out| renderer.run(&scene, out, &options(Affine::IDENTITY)));
            assert_eq!(got, [[255, 0, 0, 255], [frame, 0, 0, 255]]);
        }
    }
}
