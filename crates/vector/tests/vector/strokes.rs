//! Strokes whose right picture is known, most of them ones that other renderers get wrong.

use std::f64::consts::PI;

use twinpass_vector::Scene;
use twinpass_vector::kurbo::{Affine, BezPath, Cap, Circle, Join, Line, Rect, Stroke};
use twinpass_vector::peniko::Color;

use crate::picture::{pictures, polyline, stroked};

const WHITE: [u8; 4] = [255; 4];
const CLEAR: [u8; 4] = [0; 4];

fn butt(width: f64) -> Stroke {
    Stroke::new(width).with_caps(Cap::Butt).with_join(Join::Miter)
}

#[track_caller]
fn expect_ink(style: &Stroke, path: &BezPath, ink: f64, tolerance: f64) {
    for picture in pictures(&stroked(style, Affine::IDENTITY, path), [64, 64]) {
        picture.expect_ink(ink, tolerance);
    }
}

#[test]
fn a_subpath_of_no_length_is_its_caps() {
    for data in ["M32 32L32 32", "M32 32Z", "M32 32C32 32 32 32 32 32", "M32 32L32 32L32 32Z"] {
        let path = BezPath::from_svg(data).unwrap();
        expect_ink(&butt(20.0).with_caps(Cap::Round), &path, PI * 100.0, 1.0);
        expect_ink(&butt(20.0).with_caps(Cap::Square), &path, 400.0, 0.01);
        expect_ink(&butt(20.0), &path, 0.0, 0.0);
    }
    expect_ink(&Stroke::new(20.0), &polyline(&[(32.0, 32.0)]), 0.0, 0.0);
}

#[test]
fn a_wide_butt_stroke_on_a_short_segment_is_a_thin_bar() {
    for picture in pictures(
        &stroked(&butt(40.0), Affine::IDENTITY, &Line::new((32.0, 32.0), (32.25, 32.0))),
        [64, 64],
    ) {
        picture.expect_ink(10.0, 0.1);
        picture.expect(32, 12, [64; 4]);
        picture.expect(31, 32, CLEAR);
    }
    expect_ink(&butt(40.0), &polyline(&[(32.0, 32.0), (32.3, 32.4)]), 20.0, 0.2);
}

#[test]
fn each_join_adds_its_own_corner() {
    // Two arms of 30 x 10 share a 5 x 5 square inside the corner, and leave one open outside it.
    let corner = polyline(&[(10.0, 40.0), (40.0, 40.0), (40.0, 10.0)]);
    expect_ink(&butt(10.0), &corner, 575.0 + 25.0, 0.01);
    expect_ink(&butt(10.0).with_join(Join::Bevel), &corner, 575.0 + 12.5, 0.05);
    expect_ink(&butt(10.0).with_join(Join::Round), &corner, 575.0 + 25.0 * PI / 4.0, 0.2);
    // A right angle's miter is 1.414 times the width.
    expect_ink(&butt(10.0).with_miter_limit(1.42), &corner, 600.0, 0.01);
    expect_ink(&butt(10.0).with_miter_limit(1.41), &corner, 587.5, 0.05);
}

#[test]
fn the_two_ends_take_their_own_caps() {
    let style = butt(8.0).with_start_cap(Cap::Square).with_end_cap(Cap::Butt);
    for picture in pictures(
        &stroked(&style, Affine::IDENTITY, &Line::new((10.0, 10.0), (30.0, 10.0))),
        [48, 20],
    ) {
        picture.expect_ink(24.0 * 8.0, 0.01);
        picture.expect(6, 6, WHITE);
        picture.expect(30, 10, CLEAR);
    }
}

#[test]
fn a_dash_across_a_corner_keeps_the_miter() {
    let corner = polyline(&[(10.0, 40.0), (40.0, 40.0), (40.0, 10.0)]);
    for picture in pictures(
        &stroked(&butt(10.0).with_dashes(20.0, [20.0, 20.0]), Affine::IDENTITY, &corner),
        [64, 64],
    ) {
        picture.expect_ink(200.0, 0.01);
        picture.expect(44, 44, WHITE);
        picture.expect(29, 40, CLEAR);
        picture.expect(40, 29, CLEAR);
    }
}

#[test]
fn a_closed_path_joins_its_last_dash_to_its_first() {
    let style = butt(6.0).with_dashes(10.0, [20.0, 20.0]);
    for picture in
        pictures(&stroked(&style, Affine::IDENTITY, &Rect::new(10.0, 10.0, 50.0, 50.0)), [64, 64])
    {
        picture.expect_ink(4.0 * 20.0 * 6.0, 0.01);
        picture.expect(7, 7, WHITE);
    }
}

#[test]
fn a_repeated_point_does_not_disturb_the_dashes() {
    let repeated = polyline(&[(2.0, 8.0), (14.0, 8.0), (14.0, 8.0), (14.0, 8.0), (62.0, 8.0)]);
    for picture in pictures(
        &stroked(&butt(4.0).with_dashes(0.0, [6.0, 4.0]), Affine::IDENTITY, &repeated),
        [64, 16],
    ) {
        picture.expect_all(1.0, |at| {
            let inked = (at.y - 8.0).abs() < 2.0
                && (2.0..62.0).contains(&at.x)
                && (at.x - 2.0) % 10.0 < 6.0;
            Some([f64::from(u8::from(inked)); 4])
        });
    }
}

#[test]
fn dash_patterns_follow_svg() {
    let line = polyline(&[(2.0, 8.0), (62.0, 8.0)]);
    // An odd pattern is repeated, zeros are solid, and a negative offset delays the pattern.
    expect_ink(
        &butt(2.0).with_dashes(0.0, [10.0, 5.0, 5.0]),
        &line,
        2.0 * (10.0 + 5.0 + 5.0 + 10.0 + 5.0),
        0.01,
    );
    expect_ink(&butt(2.0).with_dashes(0.0, [0.0, 0.0]), &line, 120.0, 0.01);
    expect_ink(&butt(2.0).with_dashes(-45.0, [20.0, 80.0]), &line, 30.0, 0.01);
    // Dashes of no length are their caps.
    expect_ink(
        &butt(4.0).with_caps(Cap::Square).with_dashes(0.0, [0.0, 11.0]),
        &line,
        6.0 * 16.0,
        0.01,
    );
}

#[test]
fn dashes_far_below_a_pixel_fade() {
    // Cut one by one, these would be 6e10 dashes.
    let style = butt(4.0).with_dashes(0.0, [0.25e-9, 0.75e-9]);
    for picture in
        pictures(&stroked(&style, Affine::IDENTITY, &Line::new((2.0, 8.0), (62.0, 8.0))), [64, 16])
    {
        picture.expect(30, 8, [64; 4]);
        picture.expect_ink(60.0, 0.5);
    }
}

#[test]
fn dashes_on_a_huge_line_are_cut_only_where_they_show() {
    let line = Line::new((-1e9, 8.0), (1e9, 8.0));
    for picture in pictures(
        &stroked(&butt(4.0).with_dashes(0.0, [4.0, 4.0]), Affine::IDENTITY, &line),
        [64, 16],
    ) {
        picture.expect_all(2.0, |at| {
            Some([f64::from(u8::from((at.y - 8.0).abs() < 2.0 && at.x % 8.0 < 4.0)); 4])
        });
    }
}

#[test]
fn a_translucent_stroke_that_crosses_itself_is_painted_once() {
    for join in [Join::Miter, Join::Round, Join::Bevel] {
        let mut scene = Scene::new();
        let knot = polyline(&[
            (4.0, 32.0),
            (50.0, 32.0),
            (50.0, 12.0),
            (32.0, 12.0),
            (32.0, 60.0),
            (32.0, 20.0),
        ]);
        scene
            .stroke(
                &butt(10.0).with_join(join),
                Affine::IDENTITY,
                Color::WHITE.with_alpha(0.5),
                None,
                &knot,
            )
            .unwrap();
        for picture in pictures(&scene, [64, 64]) {
            picture.expect(32, 32, [128; 4]);
            picture.expect(32, 50, [128; 4]);
            assert_eq!(picture.pixels.iter().map(|pixel| pixel[3]).max(), Some(128));
        }
    }
}

#[test]
fn a_pen_wider_than_its_curve_leaves_no_hole() {
    for picture in
        pictures(&stroked(&butt(40.0), Affine::IDENTITY, &Circle::new((32.0, 32.0), 4.0)), [64, 64])
    {
        picture.expect_ink(PI * 24.0 * 24.0, 6.0);
        picture.expect_all(1.0, |at| (at.distance((32.0, 32.0).into()) < 23.0).then_some([1.0; 4]));
    }
}

#[test]
fn a_control_point_a_hair_from_its_end_does_not_turn_the_cap() {
    let nearly_straight = BezPath::from_svg("M32 8C32.05 8 32 56 32.05 56").unwrap();
    expect_ink(&butt(12.0), &nearly_straight, 48.0 * 12.0, 1.0);
}

#[test]
fn dense_thin_lines_cover_what_they_cover_together() {
    // Lines one pixel wide and one apart, none through the centre of a pixel.
    let comb: Vec<_> = (0..120)
        .map(|step| (f64::from(step / 2), if (step + 1) & 2 == 0 { -9.0 } else { 30.0 }))
        .collect();
    for picture in
        pictures(&stroked(&Stroke::new(1.0), Affine::IDENTITY, &polyline(&comb)), [48, 16])
    {
        picture.expect_all(1.0, |_| Some([1.0; 4]));
    }
}

#[test]
fn the_pen_is_transformed_with_the_path() {
    let ring = Circle::new((0.0, 0.0), 10.0);
    for matrix in [[2.0, 0.0, 0.0, 0.5], [1.0, 0.7, -0.2, 1.3], [-1.5, 0.3, 0.4, 1.0]] {
        let transform = Affine::new([matrix[0], matrix[1], matrix[2], matrix[3], 32.0, 32.0]);
        for picture in pictures(&stroked(&butt(4.0), transform, &ring), [64, 64]) {
            picture.expect_ink(2.0 * PI * 10.0 * 4.0 * transform.determinant().abs(), 2.0);
        }
    }
}
