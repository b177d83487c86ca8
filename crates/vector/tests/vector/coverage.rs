//! Antialiasing, against exact areas and heavy supersampling. docs/vector.md quotes these tolerances.

use std::f64::consts::TAU;

use proptest::prelude::*;
use twinpass_gpu_core::testing::seeded;
use twinpass_vector::Scene;
use twinpass_vector::kurbo::{
    Affine, BezPath, Cap, Circle, Line, ParamCurveNearest, Point, Stroke, Vec2,
};
use twinpass_vector::peniko::{Color, Fill};

use crate::picture::{fill, pictures, polyline, stroked};

const SIZE: [u32; 2] = [40, 40];

/// Straight edges are exact, but for rounding to 8 bits and, on the GPU, to its fixed-point coordinates.
const EDGE_LEVELS: f64 = 1.5;
/// A curve's chords stray up to 1/15 of a pixel from it, over a pixel's diagonal at worst.
const CURVE_LEVELS: f64 = 24.0;
/// The side of a stroke strays further, since the turning of its pen is cut into chords too.
const STROKED_CURVE_LEVELS: f64 = 32.0;
/// Long thin polylines are shaded by distance to the centre line, which only approximates an area.
const DISTANCE_LEVELS: f64 = 24.0;

/// The area of a polygon that does not cross itself within the pixel around `center`, by Sutherland and Hodgman's
/// clipping.
fn exact_area(polygon: &[Point], center: Point) -> f64 {
    let mut corners: Vec<Vec2> = polygon.iter().map(|&corner| corner - center).collect();
    for side in
        [Vec2::new(1.0, 0.0), Vec2::new(-1.0, 0.0), Vec2::new(0.0, 1.0), Vec2::new(0.0, -1.0)]
    {
        let mut kept = Vec::new();
        for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            let (from_past, to_past) = (from.dot(side) - 0.5, to.dot(side) - 0.5);
            kept.extend((from_past <= 0.0).then_some(from));
            kept.extend(
                (from_past * to_past < 0.0)
                    .then(|| from.lerp(to, from_past / (from_past - to_past))),
            );
        }
        corners = kept;
    }
    corners
        .iter()
        .zip(corners.iter().cycle().skip(1))
        .map(|(from, &to)| from.cross(to))
        .sum::<f64>()
        .abs()
        / 2.0
}

/// The share of 32 x 32 points of a pixel where `distance` is negative. It changes by at most 1 for each unit.
pub(crate) fn supersampled(center: Point, distance: impl Fn(Point) -> f64) -> f64 {
    if distance(center).abs() > 0.75 {
        return f64::from(u8::from(distance(center) < 0.0));
    }
    // A sheared grid, so that no two points share a row or a column.
    let offset = |index: u32| {
        Vec2::new(f64::from(index) + 0.5, f64::from(index * 633 % 1024) + 0.5) / 1024.0
    };
    (0..1024).filter(|&index| distance(center + offset(index) - Vec2::new(0.5, 0.5)) < 0.0).count()
        as f64
        / 1024.0
}

fn point() -> impl Strategy<Value = Point> {
    // Whole and half coordinates fall on the edges of pixels and tiles.
    let coordinate = || prop_oneof![-10.0..50.0, (-4..90).prop_map(|half| f64::from(half) / 2.0)];
    (coordinate(), coordinate()).prop_map(Point::from)
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn triangles_have_their_exact_area(corners in [point(), point(), point()], even_odd: bool) {
        let (mut scene, rule) = (Scene::new(), if even_odd { Fill::EvenOdd } else { Fill::NonZero });
        scene.fill(rule, Affine::IDENTITY, Color::WHITE, None, &polyline(&corners.map(Into::into))).unwrap();
        for picture in pictures(&scene, SIZE) {
            picture.expect_all(EDGE_LEVELS, |at| Some([exact_area(&corners, at); 4]));
        }
    }

    #[test]
    fn clips_have_their_exact_area(corners in [point(), point(), point()]) {
        let mut scene = Scene::new();
        scene.push_clip(Fill::NonZero, Affine::IDENTITY, &polyline(&corners.map(Into::into))).unwrap();
        fill(&mut scene, Color::WHITE, &Circle::new((20.0, 20.0), 100.0));
        scene.pop().unwrap();
        for picture in pictures(&scene, SIZE) {
            picture.expect_all(EDGE_LEVELS, |at| Some([exact_area(&corners, at); 4]));
        }
    }

    #[test]
    fn hairlines_have_their_exact_area(from in point(), to in point(), width in prop_oneof![0.02..0.3, 0.3..3.0]) {
        prop_assume!(from != to);
        let side = (to - from).normalize().turn_90() * width / 2.0;
        let scene = stroked(&Stroke::new(width).with_caps(Cap::Butt), Affine::IDENTITY, &Line::new(from, to));
        for picture in pictures(&scene, SIZE) {
            picture.expect_all(EDGE_LEVELS, |at| Some([exact_area(&[from + side, to + side, to - side, from - side], at); 4]));
        }
    }

    #[test]
    fn discs_match_supersampling(center in point(), radius in prop_oneof![0.2..3.0, 3.0..40.0]) {
        let mut scene = Scene::new();
        fill(&mut scene, Color::WHITE, &Circle::new(center, radius));
        for picture in pictures(&scene, SIZE) {
            picture.expect_all(CURVE_LEVELS, |at| Some([supersampled(at, |point| point.distance(center) - radius); 4]));
        }
    }

    #[test]
    fn stroked_curves_match_supersampling(center in point(), radius in 4.0..30.0, width in prop_oneof![0.05..1.0, 1.0..6.0]) {
        let scene = stroked(&Stroke::new(width), Affine::IDENTITY, &Circle::new(center, radius));
        let distance = |point: Point| (point.distance(center) - radius).abs() - width / 2.0;
        for picture in pictures(&scene, SIZE) {
            picture.expect_all(STROKED_CURVE_LEVELS, |at| Some([supersampled(at, distance); 4]));
        }
    }

    #[test]
    fn long_polylines_match_supersampling(phase in 0.0..TAU, width in 0.2..5.0) {
        let wave = |step: i32| (f64::from(step) * 0.5 - 2.0, 20.0 + 12.0 * (f64::from(step) * 0.09 + phase).sin());
        let points: Vec<_> = (0..90).map(wave).collect();
        let scene = stroked(&Stroke::new(width), Affine::IDENTITY, &polyline(&points));
        let want: Vec<f64> = (0..1600).map(|index| {
            let at = Point::new(f64::from(index % 40) + 0.5, f64::from(index / 40) + 0.5);
            let lines = points.windows(2).map(|pair| Line::new(pair[0], pair[1]));
            let near: Vec<Line> = lines.filter(|line| line.p0.distance(at) < width / 2.0 + 2.0).collect();
            let square = |point| near.iter().map(|line| line.nearest(point, 0.0).distance_sq).fold(1e9, f64::min);
            supersampled(at, |point| square(point).sqrt() - width / 2.0)
        }).collect();
        for picture in pictures(&scene, SIZE) {
            picture.expect_all(DISTANCE_LEVELS, |at| Some([want[at.y as usize * 40 + at.x as usize]; 4]));
            picture.expect_ink(want.iter().sum(), 0.02 * want.iter().sum::<f64>());
        }
    }
}

/// The smallest are flattened to octagons, and all of a dot's error falls in one pixel.
#[test]
fn dots_within_a_pixel_keep_their_ink() {
    let radius = |x: f64| 0.01 * (x + 0.5);
    let mut scene = Scene::new();
    for x in (0..50).map(|x| f64::from(x) + 0.5) {
        fill(&mut scene, Color::WHITE, &Circle::new((x, 0.5), radius(x)));
    }
    for picture in pictures(&scene, [50, 1]) {
        let ink = |x| [std::f64::consts::PI * radius(x).powi(2); 4];
        picture.expect_all(12.0, |at| Some(ink(at.x)));
        picture.expect_all(3.0, |at| (radius(at.x) <= 0.2).then(|| ink(at.x)));
    }
}

#[test]
fn thin_lenses_keep_their_area() {
    for half_height in [0.01, 0.03, 0.06, 0.1, 0.2] {
        let mut lens = BezPath::new();
        lens.move_to((2.0, 1.5));
        lens.quad_to((52.0, 1.5 + 2.0 * half_height), (102.0, 1.5));
        lens.quad_to((52.0, 1.5 - 2.0 * half_height), (2.0, 1.5));
        let mut scene = Scene::new();
        fill(&mut scene, Color::WHITE, &lens);
        // Each of two ends is rounded to 1/256 of a pixel on the GPU, and moves a triangle 100 pixels long.
        let (want, rounding) = (4.0 / 3.0 * 100.0 * half_height, 100.0 / 512.0);
        for picture in pictures(&scene, [104, 3]) {
            picture.expect_ink(want, 0.02 * want + rounding);
        }
    }
}

/// The worst case without supersampling: coverage is the mean winding number of a pixel, in which opposite windings
/// cancel and equal ones add.
#[test]
fn edges_of_one_path_that_share_a_pixel_add_their_areas() {
    let mut doubled = polyline(&[(0.0, 0.0), (1.5, 0.0), (1.5, 1.0), (0.0, 1.0)]);
    doubled.extend(doubled.clone());
    let mut scene = Scene::new();
    scene.set_supersampling(false);
    fill(&mut scene, Color::WHITE, &doubled);
    pictures(&scene, [2, 1]).iter().for_each(|picture| picture.expect(1, 0, [255; 4]));
}
