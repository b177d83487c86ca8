//! Extreme and wrong input.

use twinpass_vector::kurbo::{Affine, BezPath, Cap, Circle, Line, Rect, Stroke};
use twinpass_vector::peniko::{
    BlendMode, Color, Fill, Gradient, ImageAlphaType, ImageBrush, ImageData, ImageFormat,
};
use twinpass_vector::{Error, Options, PlaneMut, Scene, SharedPath, render};

use crate::picture::{BLUE, RED, fill, pictures, polyline, stroked};

const SQUARE: Rect = Rect::new(0.0, 0.0, 4.0, 4.0);

#[test]
fn coordinates_of_1e9_draw_the_part_on_screen() {
    let mut scene = Scene::new();
    fill(&mut scene, Color::WHITE, &polyline(&[(-1e9, -1e9), (1e9, 1e9), (-1e9, 1e9)]));
    for picture in pictures(&scene, [40, 40]) {
        picture.expect_all(1.0, |at| Some([(at.y - at.x + 0.5).clamp(0.0, 1.0); 4]));
    }
    let spoke = stroked(
        &Stroke::new(4.0).with_caps(Cap::Butt),
        Affine::IDENTITY,
        &Line::new((10.0, 20.0), (1e9, 20.0)),
    );
    pictures(&spoke, [40, 40]).iter().for_each(|picture| picture.expect_ink(120.0, 0.1));
}

#[test]
fn a_long_line_keeps_its_place_between_far_ends() {
    // No `f32` near 1e9 can hold these ends: the nearest are 64 apart.
    let mut scene = Scene::new();
    fill(&mut scene, Color::WHITE, &polyline(&[(-1e9, -1e9 + 7.0), (1e9, 1e9 + 7.0), (-1e9, 1e9)]));
    for picture in pictures(&scene, [40, 40]) {
        picture.expect_all(1.0, |at| Some([(at.y - at.x - 6.5).clamp(0.0, 1.0); 4]));
    }
}

#[test]
fn far_coordinates_that_a_transform_brings_back_stay_precise() {
    let mut scene = Scene::new();
    let (far, back) =
        (Rect::new(1e9 + 2.0, 1e9 + 2.0, 1e9 + 5.5, 1e9 + 4.0), Affine::translate((-1e9, -1e9)));
    let ramp = Gradient::new_linear((1e9, 0.0), (1e9 + 10.0, 0.0)).with_stops([RED, BLUE]);
    scene.fill(Fill::NonZero, back, &ramp, None, &far).unwrap();
    for picture in pictures(&scene, [8, 8]) {
        picture.expect_ink(7.0, 0.01);
        picture.expect(2, 2, [191, 0, 64, 255]);
    }
}

#[test]
fn numbers_that_are_not_finite_are_errors_and_draw_nothing() {
    for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1e300] {
        let mut scene = Scene::new();
        let (same, pen) = (Affine::IDENTITY, Stroke::new(1.0));
        let ramp = Gradient::new_linear((0.0, 0.0), (bad, 0.0)).with_stops([RED, BLUE]);
        let results = [
            scene.fill(
                Fill::NonZero,
                same,
                RED,
                None,
                &polyline(&[(0.0, 0.0), (4.0, 0.0), (4.0, bad)]),
            ),
            scene.fill(
                Fill::NonZero,
                same,
                Color::TRANSPARENT,
                None,
                &Rect::new(0.0, 0.0, bad, 4.0),
            ),
            scene.fill(Fill::NonZero, same, RED, None, &Circle::new((0.0, 0.0), bad)),
            scene.fill(Fill::NonZero, Affine::scale(bad), RED, None, &SQUARE),
            scene.fill(Fill::NonZero, same, &ramp, None, &SQUARE),
            scene.fill(Fill::NonZero, same, Color::new([bad as f32, 0.0, 0.0, 1.0]), None, &SQUARE),
            scene.stroke(&pen, same, RED, None, &Line::new((bad, 0.0), (4.0, 4.0))),
            scene.stroke(&Stroke::new(bad), same, RED, None, &SQUARE),
            scene.stroke(&pen.clone().with_dashes(bad, [1.0]), same, RED, None, &SQUARE),
            scene.stroke(&pen.clone().with_dashes(0.0, [1.0, bad]), same, RED, None, &SQUARE),
            scene.push_clip(Fill::NonZero, same, &Rect::new(bad, 0.0, 4.0, 4.0)),
            scene.push_layer(BlendMode::default(), bad as f32),
        ];
        for (index, result) in results.iter().enumerate() {
            assert!(
                matches!(result, Err(Error::NotFinite { .. })),
                "call {index} with {bad}: {result:?}"
            );
        }
        fill(&mut scene, RED, &Rect::new(0.0, 0.0, 1.0, 1.0));
        pictures(&scene, [4, 4]).iter().for_each(|picture| picture.expect_ink(1.0, 0.0));
    }
}

#[test]
fn negative_lengths_and_short_images_are_errors() {
    let mut scene = Scene::new();
    for style in [Stroke::new(-1.0), Stroke::new(1.0).with_dashes(0.0, [2.0, -1.0])] {
        let result = scene.stroke(&style, Affine::IDENTITY, RED, None, &SQUARE);
        assert!(matches!(result, Err(Error::Negative { value: -1.0, .. })), "{result:?}");
    }
    let (format, alpha_type) = (ImageFormat::Rgba8, ImageAlphaType::Alpha);
    let image = ImageBrush::new(ImageData {
        data: vec![0; 15].into(),
        format,
        alpha_type,
        width: 2,
        height: 2,
    });
    let result = scene.fill(Fill::NonZero, Affine::IDENTITY, &image, None, &SQUARE);
    assert!(
        matches!(result, Err(Error::ImageSize { width: 2, height: 2, bytes: 15 })),
        "{result:?}"
    );
}

#[test]
fn unbalanced_and_too_deep_scenes_are_errors() {
    let mut scene = Scene::new();
    assert!(matches!(scene.pop(), Err(Error::UnmatchedPop { position: 0 })));
    (0..Scene::MAX_LAYER_DEPTH).for_each(|_| scene.push_layer(BlendMode::default(), 1.0).unwrap());
    assert!(matches!(scene.push_layer(BlendMode::default(), 1.0), Err(Error::TooMany { .. })));
    let result = render(&scene, PlaneMut::new(&mut [[0; 4]], 1, 1).unwrap(), &Options::default());
    assert!(
        matches!(result, Err(Error::UnmatchedPush { open: Scene::MAX_LAYER_DEPTH })),
        "{result:?}"
    );
    scene.clear();
    pictures(&scene, [3, 3]).iter().for_each(|picture| picture.expect_ink(0.0, 0.0));
}

#[test]
fn a_small_scene_cannot_ask_for_endless_outlines_or_lines() {
    let refusal = |scene: &Scene| {
        let mut pixels = vec![[0; 4]; 4096 * 16];
        match render(scene, PlaneMut::new(&mut pixels, 4096, 16).unwrap(), &Options::default()) {
            Err(Error::TooMany { what, .. }) => what,
            other => panic!("{other:?}"),
        }
    };
    // Each round cap of a pen this wide takes 8 curves.
    let style = Stroke::new(5e4).with_dashes(0.0, [0.07, 0.07]);
    let dashes = stroked(&style, Affine::IDENTITY, &Line::new((-2e3, 8.0), (5e3, 8.0)));
    let mut scene = Scene::new();
    (0..40).for_each(|_| scene.append(&dashes, Affine::IDENTITY).unwrap());
    assert_eq!(refusal(&scene), "outline points");

    // Each curve takes some 300 lines.
    let mut loops = BezPath::new();
    loops.move_to((2048.0, 0.0));
    (0..500).for_each(|_| loops.curve_to((6e3, 5.0), (-2e3, 10.0), (2048.0, 0.0)));
    let loops = SharedPath::new(&loops).unwrap();
    scene.clear();
    (0..1000).for_each(|_| scene.fill(Fill::EvenOdd, Affine::IDENTITY, RED, None, &loops).unwrap());
    assert_eq!(refusal(&scene), "lines in the picture");
}
