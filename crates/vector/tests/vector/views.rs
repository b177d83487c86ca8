//! Views that are far from the scene's origin or much enlarged. Every right value is an area.

use twinpass_vector::Scene;
use twinpass_vector::kurbo::{Affine, Cap, Circle, Line, Point, Rect, Stroke};
use twinpass_vector::peniko::Color;

use crate::picture::{fill, polyline, stroked, views};

fn pen(width: f64) -> Stroke {
    Stroke::new(width).with_caps(Cap::Butt)
}

#[track_caller]
fn expect_ink(scene: &Scene, view: Affine, want: f64) {
    views(scene, view, [64, 64]).iter().for_each(|picture| picture.expect_ink(want, 0.004 * want));
}

#[test]
fn dashes_are_exact_far_along_a_line_and_when_they_are_enlarged() {
    let dashed = |dash: f64, width, end| {
        let line = Line::new((0.0, 2.5 * width), (end, 2.5 * width));
        stroked(&pen(width).with_dashes(0.0, [dash, dash]), Affine::IDENTITY, &line)
    };
    for (scene, view) in [
        (dashed(2.0, 2.0, 3e5), Affine::translate((-1e5, 0.0))),
        (dashed(0.2, 0.2, 3e9), Affine::scale(10.0).pre_translate((-1e9, 0.0).into())),
        (dashed(0.02, 0.02, 6e3), Affine::scale(100.0)),
    ] {
        for picture in views(&scene, view, [64, 8]) {
            let is_dash = |x: f64, y: f64| x % 4.0 < 2.0 && (4.0..6.0).contains(&y);
            picture.expect_all(1.0, |at| Some([f64::from(is_dash(at.x, at.y)); 4]));
        }
    }
}

#[test]
fn map_metres_and_degrees_keep_their_digits() {
    for (x, y, scale) in [(13_500_000.3, 4_500_000.3, 10.0), (121.473_701, 31.230_416, 1e7)] {
        let (view, pixel) = (Affine::scale(scale).pre_translate((-x, -y).into()), 1.0 / scale);
        let at = |across: f64, down: f64| (x + across * pixel, y + down * pixel);
        let mut scene = Scene::new();
        fill(&mut scene, Color::WHITE, &Rect::from_points(at(2.0, 2.0), at(32.4, 42.7)));
        expect_ink(&scene, view, 30.4 * 40.7);
        let line = Line::new(at(5.0, 5.0), at(35.0, 45.0));
        expect_ink(&stroked(&pen(4.0 * pixel), Affine::IDENTITY, &line), view, 200.0);
    }
}

#[test]
fn a_minute_of_a_series_that_spans_a_year_is_exact() {
    let (start, minute) = (1.8e9, 1.8e9 + 2e7);
    let steps = [(start, 0.0), (minute + 3.0, 0.0), (minute + 3.0, 50.0), (minute + 8.3, 50.0)];
    let series = polyline(&[&steps[..], &[(minute + 8.3, 0.0), (start + 3e7, 0.0)]].concat());
    let mut scene = Scene::new();
    fill(&mut scene, Color::WHITE, &series);
    let view = Affine::scale_non_uniform(4.0, 1.0).pre_translate((-minute, 0.0).into());
    expect_ink(&scene, view, 4.0 * 5.3 * 50.0);
}

#[test]
fn a_round_cap_stays_round_when_it_is_much_enlarged() {
    let scene = stroked(&Stroke::new(100.0), Affine::IDENTITY, &Line::new((-9.0, 0.0), (0.0, 0.0)));
    // A cubic strays furthest from a quarter circle about here.
    let (zoom, on_cap) = (200.0, Affine::rotate(0.34) * Point::new(50.0, 0.0));
    let view =
        Affine::scale(zoom).pre_translate(-on_cap.to_vec2()).then_translate((8.0, 8.0).into());
    let cap = Circle::new(view * Point::ZERO, 50.0 * zoom);
    for picture in views(&scene, view, [16, 16]) {
        picture.expect_all(1.0, |at| {
            let outside = at.distance(cap.center) - cap.radius;
            (outside.abs() > 0.8).then(|| [f64::from(outside < 0.0); 4])
        });
    }
}
