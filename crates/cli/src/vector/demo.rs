//! A scene that shows what the renderer draws: gradients, clips, blends, dashes and many thin curves.

use std::f64::consts::TAU;

use twinpass_gpu_core::PlaneMut;
use twinpass_vector::kurbo::{Affine, BezPath, Cap, Circle, Point, Rect, Stroke, Vec2};
use twinpass_vector::peniko::{Color, Fill, Gradient, Mix};
use twinpass_vector::{Error, Options, Scene};

use crate::backend::Gpu;
use crate::demo::{Report, timed};
use crate::output::Output;

const SIZE: [u32; 2] = [1080, 600];
const NIGHT: Color = Color::from_rgb8(16, 22, 44);
const CORAL: Color = Color::from_rgb8(255, 111, 97);
const GOLD: Color = Color::from_rgb8(255, 200, 87);
const TEAL: Color = Color::from_rgb8(46, 196, 182);
const VIOLET: Color = Color::from_rgb8(131, 103, 240);

pub(crate) fn demo(gpu: Option<&Gpu>, output: &Output) -> anyhow::Result<Report> {
    let mut scene = Scene::new();
    landscape(&mut scene, Affine::translate((300.0, 300.0)))?;
    rosette(&mut scene, Affine::translate((820.0, 205.0)))?;
    blends(&mut scene, Affine::translate((700.0, 475.0)))?;
    dashes(&mut scene, Affine::translate((930.0, 475.0)))?;
    let mut options = Options::default();
    options.background = NIGHT;
    let mut pixels = vec![[0; 4]; (SIZE[0] * SIZE[1]) as usize];
    let ((), time) = timed(|| {
        let out = PlaneMut::new(&mut pixels, SIZE[0], SIZE[1])?;
        match gpu {
            #[cfg(feature = "gpu")]
            Some(gpu) => Ok(twinpass_vector::Renderer::new(gpu)?.run(&scene, out, &options)?),
            _ => Ok(twinpass_vector::render(&scene, out, &options)?),
        }
    })?;
    super::write_png(output, SIZE, &pixels)?;
    Ok(Report {
        work: format!("gradients, clips, blends and dashes at {}x{}", SIZE[0], SIZE[1]),
        time,
    })
}

/// A polyline through `at(t)` for `steps` steps of `t` from 0 to 1.
fn curve(steps: u32, at: impl Fn(f64) -> Point) -> BezPath {
    let mut path = BezPath::new();
    path.move_to(at(0.0));
    (1..=steps).for_each(|step| path.line_to(at(f64::from(step) / f64::from(steps))));
    path
}

/// Ridges under a setting sun, clipped to a disc.
fn landscape(scene: &mut Scene, place: Affine) -> Result<(), Error> {
    let disc = Circle::new(Point::ZERO, 260.0);
    scene.push_clip(Fill::NonZero, place, &disc)?;
    let sky = Gradient::new_linear((0.0, -260.0), (0.0, 40.0)).with_stops([VIOLET, CORAL, GOLD]);
    scene.fill(Fill::NonZero, place, &sky, None, &Rect::new(-260.0, -260.0, 260.0, 260.0))?;
    scene.fill(
        Fill::NonZero,
        place,
        Color::from_rgb8(255, 246, 214),
        None,
        &Circle::new((70.0, -50.0), 62.0),
    )?;
    for ridge in 0..9 {
        let near = f64::from(ridge);
        let mut outline = curve(200, |t| {
            let waves = [(1.3, 22.0), (3.1, 10.0), (7.7, 4.0)];
            let height: f64 = waves
                .iter()
                .map(|(count, size)| size * (count * (TAU * t + near * 1.7)).sin())
                .sum();
            Point::new(540.0 * t - 270.0, 27.0 * near + height * (1.0 - near / 16.0))
        });
        outline.line_to((270.0, 270.0));
        outline.line_to((-270.0, 270.0));
        let color = Color::from_rgb8(196, 92, 128).lerp_rect(NIGHT, (ridge as f32 / 9.0).sqrt());
        scene.fill(Fill::NonZero, place, color, None, &outline)?;
        scene.stroke(&Stroke::new(1.0), place, GOLD.with_alpha(0.5), None, &outline)?;
    }
    scene.pop()?;
    scene.stroke(&Stroke::new(5.0), place, GOLD, None, &disc)
}

/// A hypotrochoid, drawn as one hairline with a sweep gradient.
fn rosette(scene: &mut Scene, place: Affine) -> Result<(), Error> {
    let line = curve(8000, |t| {
        (Vec2::from_angle(TAU * 17.0 * t) * 105.0 + Vec2::from_angle(-TAU * 31.0 * t) * 62.0)
            .to_point()
    });
    let wheel = Gradient::new_sweep(Point::ZERO, 0.0, TAU as f32)
        .with_stops([TEAL, VIOLET, CORAL, GOLD, TEAL]);
    scene.stroke(&Stroke::new(0.9), place, &wheel, None, &line)
}

fn blends(scene: &mut Scene, place: Affine) -> Result<(), Error> {
    for (turns, color) in [(-0.25, CORAL), (1.0 / 12.0, TEAL), (5.0 / 12.0, VIOLET)] {
        scene.push_layer(Mix::Screen, 1.0)?;
        scene.fill(
            Fill::NonZero,
            place,
            color,
            None,
            &Circle::new((Vec2::from_angle(TAU * turns) * 34.0).to_point(), 54.0),
        )?;
        scene.pop()?;
    }
    Ok(())
}

fn dashes(scene: &mut Scene, place: Affine) -> Result<(), Error> {
    let rings = [
        (80.0, Cap::Round, [0.0, 14.0], GOLD),
        (60.0, Cap::Butt, [22.0, 9.4], TEAL),
        (40.0, Cap::Round, [26.0, 15.9], CORAL),
    ];
    for (radius, cap, pattern, color) in rings {
        let style = Stroke::new(9.0).with_caps(cap).with_dashes(0.0, pattern);
        scene.stroke(&style, place, color, None, &Circle::new(Point::ZERO, radius))?;
    }
    Ok(())
}
