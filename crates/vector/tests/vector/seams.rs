//! Opaque shapes that abut.

use twinpass_vector::Scene;
use twinpass_vector::kurbo::{Affine, Circle, Rect};
use twinpass_vector::peniko::{Color, Fill, Mix};

use crate::picture::{BLUE, GREEN, RED, fill, pictures, polyline, views};

#[test]
fn a_mesh_hides_its_background() {
    let corner = |x: u32, y: u32| {
        let (x, y) = (f64::from(x), f64::from(y));
        (3.7 * x - 3.0 + (x * y).sin(), 3.7 * y - 3.0 + (x + 2.0 * y).cos())
    };
    for clipped in [false, true] {
        let mut scene = Scene::new();
        fill(&mut scene, GREEN, &Rect::new(0.0, 0.0, 32.0, 32.0));
        for (x, y) in (0..121).map(|cell| (cell % 11, cell / 11)) {
            // The two triangles wind opposite ways. Plots put each shape in a clip of its own.
            for (third, color) in [(corner(x + 1, y), RED), (corner(x, y + 1), BLUE)] {
                if clipped {
                    scene
                        .push_clip(
                            Fill::NonZero,
                            Affine::IDENTITY,
                            &Rect::new(-9.0, -9.0, 99.0, 99.0),
                        )
                        .unwrap();
                }
                fill(&mut scene, color, &polyline(&[corner(x, y), third, corner(x + 1, y + 1)]));
                scene.pop().ok();
            }
        }
        let most_green = |scene: &Scene| -> Vec<_> {
            let pictures = views(scene, Affine::IDENTITY, [32, 32]).into_iter();
            pictures
                .filter_map(|picture| picture.pixels.iter().map(|pixel| pixel[1]).max())
                .collect()
        };
        assert!(most_green(&scene).iter().all(|&green| green > 60));
        scene.close_seams();
        assert!(most_green(&scene).iter().all(|&green| green <= 1), "{:?}", most_green(&scene));
    }
}

#[test]
fn bars_of_different_heights_mix_exactly_where_they_meet() {
    let mut scene = Scene::new();
    fill(&mut scene, RED, &Rect::new(0.0, 0.0, 1.25, 2.0));
    fill(&mut scene, BLUE, &Rect::new(1.25, 1.0, 2.5, 2.0));
    scene.close_seams();
    scene.close_seams();
    for picture in pictures(&scene, [3, 2]) {
        picture.expect(1, 1, [64, 0, 191, 255]);
        picture.expect(1, 0, [64, 0, 0, 64]);
        picture.expect(2, 1, [0, 0, 128, 128]);
    }
}

#[test]
fn shapes_that_overlap_are_translucent_or_blend_stay_as_they_were() {
    let mut scene = Scene::new();
    let disc = Circle::new((8.0, 8.0), 6.3);
    [RED, BLUE].into_iter().for_each(|color| fill(&mut scene, color, &disc));
    for left in [0.5, 4.5] {
        fill(&mut scene, GREEN.with_alpha(0.5), &Rect::new(left, 0.0, left + 4.0, 4.0));
    }
    for left in [0.5, 4.5] {
        scene.push_layer(Mix::Multiply, 1.0).unwrap();
        fill(&mut scene, Color::from_rgb8(90, 200, 30), &Rect::new(left, 6.0, left + 4.0, 9.0));
        scene.pop().unwrap();
    }
    let before = pictures(&scene, [16, 16]);
    scene.close_seams();
    pictures(&scene, [16, 16])
        .iter()
        .zip(before)
        .for_each(|(after, before)| assert_eq!(after.pixels, before.pixels));
}
