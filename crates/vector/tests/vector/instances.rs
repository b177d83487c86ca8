//! Shared paths and appended scenes.

use std::f64::consts::TAU;

use twinpass_vector::kurbo::{Affine, BezPath, Circle, Rect, Shape, Stroke, Vec2};
use twinpass_vector::peniko::{Color, Fill, Gradient, Mix};
use twinpass_vector::{Error, Geometry, Scene, SharedPath};

use crate::picture::{BLUE, GREEN, RED, fill, pictures, polyline, views};

fn places() -> impl Iterator<Item = Affine> {
    (0..12).map(f64::from).map(|n| {
        Affine::translate((n * 17.3 % 60.0, n * 29.1 % 60.0))
            * Affine::rotate(n)
            * Affine::scale_non_uniform(0.4 + n / 9.0, 1.5 - n / 4.1)
    })
}

fn blob() -> BezPath {
    BezPath::from_svg("M-9 -7C4 -15 15 2 8 9L-3 11Q-14 4 -9 -7ZM-3 -2V4H3V-2Z").unwrap()
}

fn draw_part(scene: &mut Scene, place: Affine, shape: &impl Geometry) {
    let ramp = Gradient::new_linear((-9.0, 0.0), (9.0, 3.0)).with_stops([RED, BLUE]);
    scene.fill(Fill::NonZero, place, &ramp, None, shape).unwrap();
    scene.push_clip(Fill::EvenOdd, place, shape).unwrap();
    scene.push_layer(Mix::Multiply, 0.8).unwrap();
    scene
        .fill(Fill::NonZero, place, GREEN, None, &Circle::new((5.0, 5.0), 8.0).to_path(0.1))
        .unwrap();
    (0..2).for_each(|_| scene.pop().unwrap());
    let style = Stroke::new(1.5).with_dashes(0.0, [4.0, 3.0]);
    scene.stroke(&style, place, Color::WHITE, None, shape).unwrap();
}

#[test]
fn instances_draw_what_copies_do() {
    let (mut part, shared) = (Scene::new(), SharedPath::new(&blob()).unwrap());
    draw_part(&mut part, Affine::IDENTITY, &blob());
    let [mut copied, mut instanced, mut appended, mut nested, mut parallel] =
        [(); 5].map(|()| Scene::new());
    for place in places() {
        draw_part(&mut copied, place, &blob());
        draw_part(&mut instanced, place, &shared);
        appended.append(&part, place).unwrap();
    }
    fill(&mut nested, Color::TRANSPARENT, &blob());
    nested.append(&appended, Affine::IDENTITY).unwrap();
    parallel
        .par_extend(&places().collect::<Vec<_>>(), |scene, &place| scene.append(&part, place))
        .unwrap();

    let view = Affine::rotate(0.1).then_scale(1.2);
    let want = views(&copied, view, [70, 70]);
    for scene in [instanced, appended, nested, parallel] {
        for (got, want) in views(&scene, view, [70, 70]).iter().zip(&want) {
            // Points are rounded before their transform and not after it, and the GPU rounds them again.
            got.expect_all(3.0, |at| {
                Some(want.at(at.x as u32, at.y as u32).map(|level| f64::from(level) / 255.0))
            });
        }
    }
}

#[test]
fn a_scene_that_changed_is_appended_as_it_is_now() {
    let (mut part, mut whole) = (Scene::new(), Scene::new());
    for width in [1.0, 2.0, 3.0] {
        part.clear();
        fill(&mut part, RED, &Rect::new(0.0, 0.0, width, 1.0));
        whole.append(&part, Affine::translate((0.0, width))).unwrap();
    }
    let earlier = whole.clone();
    fill(&mut part, RED, &Rect::new(4.0, 0.0, 8.0, 1.0));
    whole.append(&part, Affine::IDENTITY).unwrap();
    pictures(&earlier, [8, 4]).iter().for_each(|picture| picture.expect_ink(6.0, 0.0));
    pictures(&whole, [8, 4]).iter().for_each(|picture| picture.expect_ink(13.0, 0.0));
}

#[test]
fn a_long_clip_that_is_used_many_times_is_stored_once() {
    let corner = |n: u32| {
        (Vec2::from_angle(TAU * f64::from(n) / 1000.0) * 20.0 + Vec2::new(25.0, 25.0)).into()
    };
    let ring = SharedPath::new(&polyline(&(0..1000).map(corner).collect::<Vec<_>>())).unwrap();
    let mut scene = Scene::new();
    for n in 0..100 {
        let corner = (f64::from(n % 10 * 5), f64::from(n / 10 * 5));
        scene.push_clip(Fill::NonZero, Affine::IDENTITY, &ring).unwrap();
        fill(&mut scene, RED, &Rect::from_origin_size(corner, (5.0, 5.0)));
        scene.pop().unwrap();
    }
    pictures(&scene, [50, 50]).iter().for_each(|picture| picture.expect_ink(TAU * 200.0, 0.5));
    // Copies would take 800 kB, and the device's buffers hold 64.
    #[cfg(feature = "gpu")]
    if let Some(gpu) = twinpass_gpu_core::testing::tiny_gpu() {
        twinpass_vector::Renderer::new(gpu).unwrap().prepare(&scene).unwrap();
    }
    // More than the most points that a scene can store.
    for _ in 0..Scene::MAX_POINTS / 1000 + 1 {
        scene.fill(Fill::NonZero, Affine::IDENTITY, RED, None, &ring).unwrap();
    }
}

#[test]
fn wrong_shared_paths_and_open_scenes_are_errors() {
    for bad in [f64::NAN, f64::INFINITY, 1e300] {
        assert!(matches!(
            SharedPath::new(&Circle::new((0.0, 0.0), bad)),
            Err(Error::NotFinite { .. })
        ));
    }
    let (mut part, mut whole) = (Scene::new(), Scene::new());
    fill(&mut part, RED, &Rect::new(0.0, 0.0, 1e9, 1.0));
    assert!(matches!(whole.append(&part, Affine::scale(1e9)), Err(Error::NotFinite { .. })));
    part.push_layer(Mix::Normal, 1.0).unwrap();
    assert!(matches!(whole.append(&part, Affine::IDENTITY), Err(Error::UnmatchedPush { open: 1 })));
    pictures(&whole, [2, 2]).iter().for_each(|picture| picture.expect_ink(0.0, 0.0));
}
