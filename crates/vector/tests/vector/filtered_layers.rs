//! Filters as layers of a scene: their space, their regions, their limits and their errors.

use twinpass_vector::filter::*;
use twinpass_vector::kurbo::{self, Affine};
use twinpass_vector::peniko::{self, Fill};
use twinpass_vector::{Error, Scene};

use crate::filters::{REGION, SIZE, WHITE, blurred_interval, filtered, of_source, srgb};
use crate::picture::{RED, fill, pictures};

#[test]
fn an_offset_follows_the_filters_own_axes() {
    let mut filter = unbounded();
    filter.push(of_source(Primitive::Offset(Offset { dx: 10.0, dy: 0.0 })));
    let area = kurbo::Rect::new(-4.0, -4.0, 4.0, 4.0);
    let turned =
        |turn: Affine| filtered(&filter, Affine::translate((32.0, 32.0)) * turn, area, [64, 64]);
    for picture in turned(Affine::rotate(std::f64::consts::FRAC_PI_2).pre_scale(2.0)) {
        // A right angle resamples nothing, so the edges stay sharp.
        picture.expect_all(0.0, |at| {
            Some([f64::from((24.0..40.0).contains(&at.x) && (44.0..60.0).contains(&at.y)); 4])
        });
    }
    for picture in turned(Affine::rotate(0.5).pre_scale_non_uniform(-2.0, 1.0)) {
        picture.expect(32 - 18, 32 - 10, [255; 4]);
        picture.expect_ink(128.0, 1.0);
    }
}

#[test]
fn a_region_cuts_the_source_and_a_clip_cuts_only_the_result() {
    let mut filter = Filter::new(Rect::new(0.0, 0.0, 30.0, 8.0));
    filter.push(of_source(Primitive::Offset(Offset { dx: 10.0, dy: 0.0 })));
    let mut scene = Scene::new();
    scene
        .push_clip(Fill::NonZero, Affine::IDENTITY, &kurbo::Rect::new(5.0, 2.0, 40.0, 20.0))
        .unwrap();
    scene.push_filter(&filter, Affine::IDENTITY).unwrap();
    fill(&mut scene, WHITE, &kurbo::Rect::new(-8.0, 0.0, 4.0, 20.0));
    (0..2).for_each(|_| scene.pop().unwrap());
    for picture in pictures(&scene, [40, 20]) {
        picture.expect_all(0.0, |at| {
            Some([f64::from((10.0..14.0).contains(&at.x) && (2.0..8.0).contains(&at.y)); 4])
        });
    }
}

#[test]
fn values_at_and_past_the_edge_of_what_is_valid() {
    let nine = || ConvolveMatrix { kernel: vec![1.0; 9], ..Default::default() };
    let dilate = Morphology { operator: MorphologyOperator::Dilate, radius_x: 2.0, radius_y: 0.0 };
    for (primitive, ink) in [
        (Primitive::ConvolveMatrix(nine()), 16.0),
        (Primitive::ConvolveMatrix(ConvolveMatrix { order_x: 2, ..nine() }), 0.0),
        (Primitive::ConvolveMatrix(ConvolveMatrix { target_x: Some(-1), ..nine() }), 0.0),
        (Primitive::Morphology(dilate), 32.0),
        (Primitive::Morphology(Morphology { radius_y: -1.0, ..dilate }), 16.0),
    ] {
        let mut filter = Filter::new(REGION);
        filter.push(of_source(primitive));
        let pictures =
            filtered(&filter, Affine::IDENTITY, kurbo::Rect::new(8.0, 8.0, 12.0, 12.0), SIZE);
        pictures.iter().for_each(|picture| picture.expect_ink(ink, 0.1));
    }
}

#[test]
fn css_functions_apply_in_order() {
    let color = Color::new(0.0, 0.0, 1.0, 1.0);
    let shadow = FilterFunction::DropShadow { dx: 20.0, dy: 0.0, std_dev: 0.0, color };
    let filter = css(&[shadow, FilterFunction::Invert(1.0), FilterFunction::Opacity(0.5)]);
    for picture in
        filtered(&filter, Affine::IDENTITY, kurbo::Rect::new(0.0, 0.0, 2.0, 2.0), [24, 2])
    {
        picture.expect(1, 1, [0, 0, 0, 128]);
        picture.expect(10, 1, [0; 4]);
        picture.expect(21, 1, [128, 128, 0, 128]);
    }
    let unchanged =
        filtered(&css(&[]), Affine::IDENTITY, kurbo::Rect::new(0.0, 0.0, 2.0, 2.0), [4, 2]);
    unchanged.iter().for_each(|picture| picture.expect_ink(4.0, 0.0));
}

#[test]
fn an_image_is_a_scene_in_user_space() {
    let (mut image, mut filter) = (Scene::new(), unbounded());
    fill(&mut image, RED, &kurbo::Rect::new(1.0, 1.0, 3.0, 2.0));
    filter.push(srgb(Primitive::Image(image), []));
    for picture in filtered(&filter, Affine::scale(4.0), kurbo::Rect::ZERO, [16, 16]) {
        picture.expect(4, 4, [255, 0, 0, 255]);
        picture.expect_ink(32.0, 0.0);
    }
}

#[test]
fn huge_numbers_cost_no_more_than_the_picture() {
    let everywhere = kurbo::Rect::new(-1e9, -1e9, 1e9, 1e9);
    for picture in
        filtered(&css(&[FilterFunction::Blur(1e5)]), Affine::IDENTITY, everywhere, [8, 8])
    {
        picture.expect_ink(64.0, 0.0);
    }
    let mut filter = unbounded();
    filter.push(of_source(Primitive::Offset(Offset { dx: 3e38, dy: -3e38 })));
    filtered(&filter, Affine::IDENTITY, everywhere, [8, 8])
        .iter()
        .for_each(|picture| picture.expect_ink(0.0, 0.0));
}

#[test]
fn the_reaches_of_nested_blurs_do_not_add_up_without_bound() {
    let mut scene = Scene::new();
    (0..4).for_each(|_| {
        scene.push_filter(&css(&[FilterFunction::Blur(150.0)]), Affine::IDENTITY).unwrap()
    });
    fill(&mut scene, WHITE, &kurbo::Rect::new(-1e5, -1e5, 0.0, 1e5));
    (0..4).for_each(|_| scene.pop().unwrap());
    let mut row = [[0; 4]; 16];
    let out = twinpass_vector::PlaneMut::new(&mut row, 16, 1).unwrap();
    twinpass_vector::render(&scene, out, &Default::default()).unwrap();
    let want = 255.0 * blurred_interval(15.5, -1e5, 0.0, 300.0);
    assert!((f64::from(row[15][3]) - want).abs() <= 2.0, "{:?} is not {want}", row[15]);
}

#[test]
fn a_filter_that_would_take_hours_is_refused() {
    let (mut filter, mut scene) = (unbounded(), Scene::new());
    let kernel =
        ConvolveMatrix { order_x: 64, order_y: 64, kernel: vec![1.0; 4096], ..Default::default() };
    filter.region = Rect::new(0.0, 0.0, 512.0, 512.0);
    (0..500).fold(Input::SourceGraphic, |input, _| {
        filter.push(srgb(Primitive::ConvolveMatrix(kernel.clone()), [input]))
    });
    scene.push_filter(&filter, Affine::IDENTITY).unwrap();
    fill(&mut scene, WHITE, &kurbo::Rect::new(0.0, 0.0, 9.0, 9.0));
    scene.pop().unwrap();
    let mut pixel = [[0; 4]];
    let drawn = twinpass_vector::render(
        &scene,
        twinpass_vector::PlaneMut::new(&mut pixel, 1, 1).unwrap(),
        &Default::default(),
    );
    assert!(matches!(drawn, Err(Error::TooMany { .. })));
}

#[test]
fn bad_filters_and_open_ones_are_errors() {
    let mut scene = Scene::new();
    let refused = scene.push_filter(&css(&[FilterFunction::Blur(f32::NAN)]), Affine::IDENTITY);
    assert!(matches!(refused, Err(Error::NotFinite { .. })));
    scene.push_layer(peniko::Mix::Normal, 1.0).unwrap();
    scene.push_filter(&css(&[]), Affine::IDENTITY).unwrap();
    assert!(matches!(
        Scene::new().append(&scene, Affine::IDENTITY),
        Err(Error::UnmatchedPush { open: 2 })
    ));
    scene.clear();
    assert!(matches!(scene.pop(), Err(Error::UnmatchedPop { .. })));
    (0..Scene::MAX_NESTING).for_each(|_| scene.push_filter(&css(&[]), Affine::IDENTITY).unwrap());
    assert!(matches!(scene.push_filter(&css(&[]), Affine::IDENTITY), Err(Error::TooMany { .. })));
}
