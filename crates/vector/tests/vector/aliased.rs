//! Drawing without antialiasing.

use proptest::prelude::*;
use twinpass_gpu_core::testing::seeded;
use twinpass_vector::Scene;
use twinpass_vector::kurbo::{Affine, Cap, Line, Point, Rect, Shape, Stroke, Vec2};
use twinpass_vector::peniko::{Color, Fill};

use crate::picture::{fill, pictures, polyline, views};

fn aliased() -> Scene {
    let mut scene = Scene::new();
    scene.set_antialias(false);
    scene
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_fill_covers_the_centres_that_it_holds(corners in prop::collection::vec((-9.0..49.0, -9.0..49.0), 3..9), even_odd: bool) {
        let (mut scene, mut path) = (aliased(), polyline(&corners));
        path.close_path();
        let rule = if even_odd { Fill::EvenOdd } else { Fill::NonZero };
        scene.fill(rule, Affine::IDENTITY, Color::WHITE, None, &path).unwrap();
        let inside = |at: Point| path.winding(at) & if even_odd { 1 } else { -1 } != 0;
        for picture in pictures(&scene, [40, 40]) {
            assert!(picture.pixels.iter().all(|pixel| matches!(pixel[3], 0 | 255)));
            // The GPU rounds lines to 1/256 of a pixel.
            let near = [(0.01, 0.0), (-0.01, 0.0), (0.0, 0.01), (0.0, -0.01)].map(Vec2::from);
            picture.expect_all(0.0, |at| near.iter().all(|&step| inside(at + step) == inside(at)).then(|| [f64::from(inside(at)); 4]));
        }
    }
}

#[test]
fn slivers_that_tile_an_area_cover_each_pixel_once() {
    // Some of their edges pass through centres.
    for turn in [Affine::IDENTITY, Affine::new([0.0, 1.0, 1.0, 0.0, 0.0, 0.0])] {
        let mut scene = aliased();
        for left in (0..80).map(|index| 0.25 * f64::from(index)) {
            fill(
                &mut scene,
                Color::WHITE.with_alpha(0.5),
                &Rect::new(left, 0.0, left + 0.25, 20.0),
            );
        }
        views(&scene, turn, [20, 20])
            .iter()
            .for_each(|picture| picture.expect_all(1.0, |_| Some([0.5; 4])));
    }
}

#[test]
fn a_thin_stroke_is_one_pixel_wide_under_any_view() {
    let style = Stroke::new(0.3).with_caps(Cap::Butt);
    for (across, down) in [(1.0, 1.0), (0.01, 0.01), (0.5, 0.002), (20.0, 1.0)] {
        for y in [5.0, 5.2, 5.5, 5.8] {
            let line = Line::new((2.0 / across, y / down), (22.0 / across, y / down));
            let mut scene = aliased();
            scene.stroke(&style, Affine::IDENTITY, Color::WHITE, None, &line).unwrap();
            for picture in views(&scene, Affine::scale_non_uniform(across, down), [24, 10]) {
                picture.expect_ink(20.0, 0.0);
            }
        }
    }
}
