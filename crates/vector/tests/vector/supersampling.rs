//! Paths whose edges overlap within a pixel. docs/vector.md quotes these tolerances.

use std::f64::consts::TAU;

use twinpass_vector::Scene;
use twinpass_vector::kurbo::{
    Affine, BezPath, Cap, Circle, Line, ParamCurveNearest, Point, Shape, Stroke, Vec2,
};
use twinpass_vector::peniko::{Color, Fill};

use crate::coverage::supersampled;
use crate::picture::{Picture, fill, pictures, polyline, stroked};

/// Lines that only just touch can each cover half of one subpixel, which then counts as half covered.
const CROWD_LEVELS: f64 = 32.0;

fn path(data: &str) -> BezPath {
    BezPath::from_svg(data).unwrap()
}

/// Holds pictures of a white round-joined stroke to 1,024 samples a pixel, and its ink to 5%.
fn expect_stroke(pictures: &[Picture], points: &[(f64, f64)], width: f64) {
    let want = |(at, _): (Point, _)| {
        let lines = points.windows(2).map(|pair| Line::new(pair[0], pair[1]));
        let within =
            |line: &Line, point, reach: f64| line.nearest(point, 0.0).distance_sq < reach * reach;
        let near: Vec<Line> = lines.filter(|line| within(line, at, width / 2.0 + 0.75)).collect();
        supersampled(at, |point| {
            if near.iter().any(|line| within(line, point, width / 2.0)) { -0.5 } else { 0.5 }
        })
    };
    let want: Vec<f64> = pictures[0].centers().map(want).collect();
    for picture in pictures {
        let index = |at: Point| at.y as usize * picture.width as usize + at.x as usize;
        picture.expect_all(CROWD_LEVELS, |at| Some([want[index(at)]; 4]));
        picture.expect_ink(want.iter().sum(), 0.05 * want.iter().sum::<f64>());
    }
}

#[test]
fn subpaths_that_abut_leave_no_crack() {
    // They wind opposite ways. The seam lies between subpixels, and then through the middle of one.
    for seam in [20.5, 20.375] {
        let halves = path(&format!("M2 2H{seam}V38H2ZM38 2H{seam}V38H38Z"));
        for turn in [Affine::IDENTITY, Affine::new([0.0, 1.0, 1.0, 0.0, 0.0, 0.0])] {
            for rule in [Fill::NonZero, Fill::EvenOdd] {
                let (mut filled, mut clipped) = (Scene::new(), Scene::new());
                filled.fill(rule, turn, Color::WHITE, None, &halves).unwrap();
                clipped.push_clip(rule, turn, &halves).unwrap();
                fill(&mut clipped, Color::WHITE, &Circle::new((20.0, 20.0), 100.0));
                clipped.pop().unwrap();
                for picture in [filled, clipped].iter().flat_map(|scene| pictures(scene, [40, 40]))
                {
                    picture.expect_all(0.5, |at| {
                        Some([f64::from((at.x - 20.0).abs().max((at.y - 20.0).abs()) < 18.0); 4])
                    });
                }
            }
        }
    }
}

/// Holds every pixel that is wholly inside or outside a path to its winding number, and the ink to its area.
fn expect_winding(path: &BezPath, area: f64) {
    expect_shape(path, path, area);
}

/// The same, for a path that should cover what `shape` does.
fn expect_shape(path: &BezPath, shape: &BezPath, area: f64) {
    let mut scene = Scene::new();
    fill(&mut scene, Color::WHITE, path);
    let inside = |at: Point| {
        // No sample lies on a diagonal.
        let offset =
            |index: u32| Vec2::new(f64::from(index % 4) * 0.333, f64::from(index / 4) * 0.3329);
        let sample = |index| shape.winding(at + offset(index) - Vec2::new(0.4997, 0.4992)) != 0;
        (1..16).all(|index| sample(index) == sample(0)).then(|| [f64::from(sample(0)); 4])
    };
    for picture in pictures(&scene, [40, 40]) {
        picture.expect_all(1.0, inside);
        picture.expect_ink(area, 0.3);
    }
}

#[test]
fn any_edge_that_opposite_subpaths_share_leaves_no_crack() {
    for (data, area) in [
        ("M4 4H34V34ZM4 4V34H34Z", 900.0),
        // A curve, and an edge that the other one only runs along.
        ("M4 4C30 10 8 28 34 34V4ZM4 4C30 10 8 28 34 34H4Z", 900.0),
        ("M4 4H20.4V34H4ZM20.4 10V20H34V10Z", 16.4 * 30.0 + 136.0),
        // Each half has a hole, which must stay one.
        ("M4 4H34V34ZM24 8V14H30V8ZM4 4V34H34ZM8 24H14V30H8Z", 900.0 - 72.0),
    ] {
        expect_winding(&path(data), area);
    }
    let cell = |index: u32| {
        let (x, y) = (2.0 + 2.3 * f64::from(index % 15), 2.0 + 2.3 * f64::from(index / 15));
        let (right, bottom) = (x + 2.3, y + 2.3);
        path(&format!("M{x} {y}H{right}V{bottom}ZM{x} {y}V{bottom}H{right}Z"))
    };
    expect_shape(&(0..225).flat_map(cell).collect(), &path("M2 2H36.5V36.5H2Z"), 34.5 * 34.5);
}

#[test]
fn subpaths_that_cancel_where_they_overlap_still_do() {
    expect_winding(&path("M4 4H24V24H4ZM14 14V34H34V14Z"), 600.0);
    // The second abuts the first, and is a hole in the third.
    expect_winding(&path("M8 8H20V30H8ZM20 8V30H30V8ZM4 4H36V36H4Z"), 1024.0 - 220.0);
}

#[test]
fn a_doubled_edge_counts_once_or_under_even_odd_not_at_all() {
    for (rule, level) in [(Fill::NonZero, 128), (Fill::EvenOdd, 0)] {
        let mut scene = Scene::new();
        scene
            .fill(rule, Affine::IDENTITY, Color::WHITE, None, &path("M0 0H1.5V1H0ZM0 0H1.5V1H0Z"))
            .unwrap();
        pictures(&scene, [2, 1]).iter().for_each(|picture| picture.expect(1, 0, [level; 4]));
    }
}

#[test]
fn a_doubled_level_edge_counts_once_far_from_its_ends() {
    // The bar beside it does not overlap, and the last path overlaps only past the picture's right side.
    let mut scene = Scene::new();
    fill(&mut scene, Color::WHITE, &path("M2 2H90V5.5H2ZM4 3H88V5.5H4ZM100.5 0H104V8H100.5Z"));
    fill(&mut scene, Color::WHITE, &path("M120 0H130V20H120ZM120 0H130V20H120ZM0 18H9V20H0Z"));
    fill(&mut scene, Color::WHITE, &path("M96 9H112V12.5H96ZM96 9H112V12.5H96Z"));
    for picture in pictures(&scene, [112, 20]) {
        for (x, y) in [(45, 5), (100, 4), (105, 12)] {
            picture.expect(x, y, [128; 4]);
        }
        picture.expect_ink(88.0 * 3.5 + 3.5 * 8.0 + 18.0 + 16.0 * 3.5, 0.5);
    }
}

#[test]
fn a_line_that_is_stroked_twice_is_no_darker() {
    for data in ["M-4 8H44Z", "M-4 8H44H-4", "M-4 8H44M-4 8H44"] {
        let mut scene = Scene::new();
        scene.stroke(&Stroke::new(1.0), Affine::IDENTITY, Color::WHITE, None, &path(data)).unwrap();
        for picture in pictures(&scene, [40, 16]) {
            picture
                .expect_all(1.0, |at| Some([if (at.y - 8.0).abs() < 1.0 { 0.5 } else { 0.0 }; 4]));
        }
    }
}

#[test]
fn a_pen_that_goes_over_part_of_its_track_again_adds_nothing() {
    let solid = |width| Stroke::new(width).with_caps(Cap::Butt);
    let dashed = Stroke::new(1.0).with_caps(Cap::Square).with_dashes(0.0, [0.5, 0.1]);
    // Each gives the coverage of the pixel at (20, 8).
    for (data, style, want) in [
        ("M0 15H20V2V15H60", solid(1.0), 0.5),
        ("M0 15H23V2V15H60", solid(5.0), 0.5),
        ("M-60 8.5H36H8", solid(0.5), 0.5),
        ("M2 8H30H38Z", solid(1.0), 0.5),
        ("M2 8H38V8.25H2Z", solid(1.0), 0.75),
        ("M2 5.5H38V30H2V5.5H38V30H2Z", solid(6.0), 0.5),
        ("M2 8H38", dashed, 0.5),
    ] {
        let mut scene = Scene::new();
        scene.stroke(&style, Affine::IDENTITY, Color::WHITE, None, &path(data)).unwrap();
        for picture in pictures(&scene, [40, 16]) {
            picture.expect_all(1.0, |at| (at == Point::new(20.5, 8.5)).then_some([want; 4]));
        }
    }
}

#[test]
fn a_star_of_hairlines_covers_their_union() {
    let corner = |index: u32| Vec2::from_angle(TAU * f64::from(index * 17 % 47) / 47.0) * 26.0;
    let points: Vec<_> =
        (0..=47).map(|index| (Point::new(20.0, 20.0) + corner(index)).into()).collect();
    let mut scene = Scene::new();
    scene
        .stroke(&Stroke::new(0.3), Affine::IDENTITY, Color::WHITE, None, &polyline(&points))
        .unwrap();
    expect_stroke(&pictures(&scene, [32, 24]), &points, 0.3);
}

/// Long polylines are shaded in subpixels whatever the scene's setting.
#[test]
fn a_dense_chart_covers_the_union_of_its_segments() {
    // A band of noise, under spikes that are about a line's width apart.
    let point = |index: u32| {
        let noise = f64::from(index * 7919 % 101) / 30.0;
        (
            f64::from(index) / 40.0 - 2.0,
            if index % 41 == 7 { 4.0 * noise - 20.0 } else { 14.0 + noise },
        )
    };
    let points: Vec<_> = (0..1100).map(point).collect();
    let scene = stroked(&Stroke::new(1.0), Affine::IDENTITY, &polyline(&points));
    expect_stroke(&pictures(&scene, [22, 20]), &points, 1.0);
}
