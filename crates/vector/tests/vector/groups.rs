//! Clips, layers and masks whose right picture is known.

use twinpass_vector::kurbo::{Affine, BezPath, Rect, Shape, Stroke};
use twinpass_vector::peniko::{
    BlendMode, Color, Compose, Fill, Gradient, ImageAlphaType, ImageBrush, ImageData, ImageFormat,
    Mix,
};
use twinpass_vector::{Error, Mask, Scene};

use crate::picture::{BLUE, GREEN, RED, fill, pictures};

const PAGE: Rect = Rect::new(0.0, 0.0, 48.0, 48.0);

fn clip(scene: &mut Scene, shape: &impl Shape) {
    scene.push_clip(Fill::NonZero, Affine::IDENTITY, shape).unwrap();
}

fn pop(scene: &mut Scene, count: usize) {
    (0..count).for_each(|_| scene.pop().unwrap());
}

#[test]
fn a_blend_inside_a_clip_sees_what_lies_under_the_clip() {
    let mut scene = Scene::new();
    fill(&mut scene, Color::from_rgb8(200, 100, 50), &PAGE);
    clip(&mut scene, &Rect::new(4.0, 4.0, 40.5, 40.0));
    scene.push_layer(Mix::Multiply, 1.0).unwrap();
    fill(&mut scene, Color::from_rgb8(51, 255, 0), &PAGE);
    pop(&mut scene, 2);
    for picture in pictures(&scene, [48, 48]) {
        picture.expect(5, 5, [40, 100, 0, 255]);
        picture.expect(24, 24, [40, 100, 0, 255]);
        picture.expect(40, 24, [120, 100, 25, 255]);
        picture.expect(44, 24, [200, 100, 50, 255]);
    }
}

#[test]
fn washes_over_whole_tiles_keep_their_order_among_clips_and_layers() {
    let mut scene = Scene::new();
    let wash = |scene: &mut Scene, color: Color| fill(scene, color.with_alpha(0.2), &PAGE);
    let stripe = Rect::new(20.0, 0.0, 24.0, 48.0);
    fill(&mut scene, Color::BLACK, &PAGE);
    fill(&mut scene, Color::WHITE, &stripe);
    wash(&mut scene, RED);
    wash(&mut scene, GREEN);
    clip(&mut scene, &Rect::new(0.0, 0.0, 48.0, 24.0));
    wash(&mut scene, BLUE);
    pop(&mut scene, 1);
    wash(&mut scene, RED);
    scene.push_layer(BlendMode::default(), 0.5).unwrap();
    fill(&mut scene, Color::BLACK, &stripe);
    wash(&mut scene, BLUE);
    pop(&mut scene, 1);
    wash(&mut scene, GREEN);

    let mix = |under: [f64; 3], over: [f64; 3], alpha: f64| {
        [0, 1, 2].map(|at| under[at] + (over[at] - under[at]) * alpha)
    };
    let [red, green, blue] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    for picture in pictures(&scene, [48, 48]) {
        picture.expect_all(1.0, |at| {
            let striped = stripe.contains(at);
            let color = mix(mix([f64::from(striped); 3], red, 0.2), green, 0.2);
            let color = mix(mix(color, blue, if at.y < 24.0 { 0.2 } else { 0.0 }), red, 0.2);
            let (layer, alpha) = if striped { ([0.0, 0.0, 0.2], 0.5) } else { (blue, 0.1) };
            let [r, g, b] = mix(mix(color, layer, alpha), green, 0.2);
            Some([r, g, b, 1.0])
        });
    }
}

#[test]
fn a_layer_isolates_its_blends_and_fades_as_one() {
    let mut scene = Scene::new();
    fill(&mut scene, BLUE, &PAGE);
    scene.push_layer(BlendMode::default(), 0.5).unwrap();
    fill(&mut scene, RED, &Rect::new(0.0, 0.0, 20.0, 48.0));
    scene.push_layer(Mix::Multiply, 1.0).unwrap();
    fill(&mut scene, GREEN, &Rect::new(10.0, 0.0, 30.0, 48.0));
    pop(&mut scene, 2);
    for picture in pictures(&scene, [48, 48]) {
        picture.expect(5, 5, [128, 0, 128, 255]);
        picture.expect(15, 5, [0, 0, 128, 255]);
        picture.expect(25, 5, [0, 128, 128, 255]);
    }
}

#[test]
fn an_erasing_layer_acts_where_it_is_empty_but_stays_in_its_clip() {
    let mut scene = Scene::new();
    fill(&mut scene, BLUE, &PAGE);
    clip(&mut scene, &Rect::new(0.0, 0.0, 40.0, 48.0));
    scene.push_layer(Compose::SrcIn, 1.0).unwrap();
    fill(&mut scene, RED, &Rect::new(0.0, 0.0, 4.0, 4.0));
    pop(&mut scene, 2);
    for picture in pictures(&scene, [48, 48]) {
        picture.expect(2, 2, [255, 0, 0, 255]);
        picture.expect(24, 40, [0; 4]);
        picture.expect(44, 40, [0, 0, 255, 255]);
    }
}

#[test]
fn layers_nest_100_deep() {
    let mut scene = Scene::new();
    for depth in 0..100 {
        scene.push_layer(BlendMode::default(), 0.99).unwrap();
        // Each level paints one pixel of its own, which passes through all the layers around it.
        fill(
            &mut scene,
            Color::WHITE,
            &Rect::from_origin_size((f64::from(depth % 20), f64::from(depth / 20)), (1.0, 1.0)),
        );
    }
    pop(&mut scene, 100);
    for picture in pictures(&scene, [20, 5]) {
        picture.expect_all(1.0, |at| {
            Some([0.99_f64.powf(1.0 + at.x.floor() + 20.0 * at.y.floor()); 4])
        });
    }
}

#[test]
fn clips_nest_10_000_deep() {
    let mut scene = Scene::new();
    fill(&mut scene, BLUE, &PAGE);
    for depth in 0..10_000 {
        // Only levels 2,500 and 7,500 cut to the left of 6 and below 20.
        let left = if depth == 2500 { 6.0 } else { f64::from(depth % 5) };
        clip(&mut scene, &Rect::new(left, 2.0, 30.0, if depth == 7500 { 20.0 } else { 30.0 }));
    }
    fill(&mut scene, RED, &PAGE);
    pop(&mut scene, 5000);
    fill(&mut scene, GREEN, &Rect::new(0.0, 24.0, 48.0, 48.0));
    pop(&mut scene, 5000);
    for picture in pictures(&scene, [32, 32]) {
        picture.expect_all(0.5, |at| {
            let inside = |top, bottom| Rect::new(6.0, top, 30.0, bottom).contains(at);
            Some(match (inside(2.0, 20.0), inside(24.0, 30.0)) {
                (true, _) => [1.0, 0.0, 0.0, 1.0],
                (_, true) => [0.0, 1.0, 0.0, 1.0],
                _ => [0.0, 0.0, 1.0, 1.0],
            })
        });
    }
}

#[test]
fn a_clip_follows_its_fill_rule_and_an_empty_one_hides_everything() {
    let frame = BezPath::from_svg("M0 0H48V48H0ZM8 8H40V40H8Z").unwrap();
    for (rule, shape, ink) in [
        (Fill::NonZero, &frame, 2304.0),
        (Fill::EvenOdd, &frame, 1280.0),
        (Fill::NonZero, &BezPath::new(), 0.0),
    ] {
        let mut scene = Scene::new();
        scene.push_clip(rule, Affine::IDENTITY, shape).unwrap();
        fill(&mut scene, RED, &PAGE);
        pop(&mut scene, 1);
        pictures(&scene, [48, 48]).iter().for_each(|picture| picture.expect_ink(ink, 0.0));
    }
}

#[test]
fn parts_recorded_in_parallel_give_the_picture_of_a_loop() {
    let images = [[255, 0, 0, 255], [0, 255, 0, 128]].map(|texel| {
        let (format, alpha_type) = (ImageFormat::Rgba8, ImageAlphaType::Alpha);
        ImageBrush::new(ImageData {
            data: texel.to_vec().into(),
            format,
            alpha_type,
            width: 1,
            height: 1,
        })
    });
    let record = |scene: &mut Scene, &part: &u8| {
        let place = Affine::translate((f64::from(part % 8) * 5.0, f64::from(part / 8) * 5.0));
        let (cell, color) = (Rect::new(0.0, 0.0, 8.0, 8.0), Color::from_rgb8(4 * part, 90, 200));
        let dashed = Stroke::new(1.5).with_dashes(0.0, [f64::from(part % 3), 3.0]);
        scene.push_clip(Fill::NonZero, place, &cell.to_rounded_rect(3.0))?;
        scene.push_layer(BlendMode::default(), 0.9)?;
        scene.fill(
            Fill::NonZero,
            place,
            &Gradient::new_radial((4.0, 4.0), 5.0).with_stops([color, RED]),
            None,
            &cell,
        )?;
        scene.stroke(
            &dashed,
            place,
            &images[usize::from(part % 7 / 4)],
            None,
            &cell.inset(-2.0),
        )?;
        scene.pop().and_then(|()| scene.pop())
    };
    let parts: Vec<u8> = (0..64).collect();
    let (mut looped, mut joined) = (Scene::new(), Scene::new());
    parts.iter().try_for_each(|part| record(&mut looped, part)).unwrap();
    for half in parts.chunks(32) {
        joined.par_extend(half, record).unwrap();
    }
    let unbalanced = joined.par_extend(&parts, |scene, _| scene.push_layer(Mix::Multiply, 1.0));
    assert!(matches!(unbalanced, Err(Error::UnmatchedPush { open: 1 })));
    for (looped, joined) in pictures(&looped, [48, 48]).iter().zip(pictures(&joined, [48, 48])) {
        assert!(looped.ink() > 1000.0 && looped.pixels == joined.pixels, "{}", looped.backend);
    }
}

#[test]
fn a_large_scene_recorded_on_many_threads_is_that_of_a_loop() {
    // One pixel for each part, and long runs of parts that draw nothing.
    let parts: Vec<u32> = (0..160 * 160).collect();
    let level = |part: u32| if part / 3200 == 3 { 0 } else { (part % 251) as u8 };
    let record = |scene: &mut Scene, &part: &u32| {
        let place = Affine::translate((f64::from(part % 160), f64::from(part / 160)));
        let color = Color::from_rgba8(255, 255, 255, level(part));
        scene.fill(Fill::NonZero, place, color, None, &Rect::new(0.0, 0.0, 1.0, 1.0))
    };
    let mut scene = Scene::new();
    record(&mut scene, &parts[1]).unwrap();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(5).build().unwrap();
    pool.install(|| scene.par_extend(&parts[2..], record)).unwrap();
    for picture in pictures(&scene, [160, 160]) {
        parts.iter().for_each(|&part| picture.expect(part % 160, part / 160, [level(part); 4]));
    }
}

#[test]
fn masks_take_alpha_or_luminance() {
    // The mask is 80% of (255, 128, 0). In linear light, 128 is 0.216.
    for (mask, kept) in [(Mask::Alpha, 204), (Mask::Luminance, 117), (Mask::LinearLuminance, 75)] {
        let mut scene = Scene::new();
        fill(&mut scene, BLUE, &PAGE);
        scene.push_layer(BlendMode::default(), 1.0).unwrap();
        fill(&mut scene, RED, &PAGE);
        scene.push_mask(mask).unwrap();
        fill(&mut scene, Color::from_rgba8(255, 128, 0, 204), &Rect::new(0.0, 0.0, 20.0, 20.0));
        pop(&mut scene, 2);
        for picture in pictures(&scene, [48, 48]) {
            picture.expect(18, 18, [kept, 0, 255 - kept, 255]);
            picture.expect(40, 40, [0, 0, 255, 255]);
        }
    }
}
