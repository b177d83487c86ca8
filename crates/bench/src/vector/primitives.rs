//! Simple translucent shapes on one thread. `scripts/vector_blend2d.py` draws the same with Blend2D.

use std::f64::consts::TAU;

use twinpass_gpu_core::PlaneMut;
use twinpass_vector::kurbo::{Affine, BezPath, Circle, PathEl, Point, Rect, Vec2};
use twinpass_vector::peniko::{
    Color, Fill, Gradient, ImageAlphaType, ImageBrush, ImageData, ImageFormat,
};
use twinpass_vector::{Alpha, Options, Scene};

use crate::harness::{Bench, Sample};

const SIDE: u32 = 1024;
const SHAPES: u32 = 1000;
const KINDS: [&str; 5] = ["rectangles", "discs", "polygons", "gradients", "images"];

pub(super) fn run(bench: &Bench) -> anyhow::Result<()> {
    for (kind, size) in KINDS.into_iter().flat_map(|kind| [16, 64, 256].map(|size| (kind, size))) {
        let case = format!("vector/primitives/{kind}/{size}");
        if !bench.wants(&case) || !bench.cpu() {
            continue;
        }
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
        pool.install(|| {
            let sample = time(bench, kind, size)?;
            bench.report(&case, sample, None);
            anyhow::Ok(())
        })?;
    }
    Ok(())
}

fn time(bench: &Bench, kind: &str, size: u32) -> anyhow::Result<Sample> {
    let (side, here) = (f64::from(size), Affine::IDENTITY);
    let count = if bench.args.small { SHAPES / 50 } else { SHAPES };
    // Irrational steps spread the shapes evenly, at fractions of a pixel.
    let corner = |n: u32| {
        let place =
            Vec2::new(f64::from(n) * 0.754_877_666 % 1.0, f64::from(n) * 0.569_840_291 % 1.0);
        (place * (f64::from(SIDE) - side)).to_point()
    };
    let star = |corner: Point| -> BezPath {
        let vertex = |n: u32| {
            let radius = side * [0.5, 0.25][n as usize % 2];
            let at = corner
                + Vec2::splat(side / 2.0)
                + Vec2::from_angle(TAU * f64::from(n) / 10.0) * radius;
            if n == 0 { PathEl::MoveTo(at) } else { PathEl::LineTo(at) }
        };
        (0..10).map(vertex).chain([PathEl::ClosePath]).collect()
    };
    let shapes: Vec<_> = (0..count).map(|n| (corner(n), star(corner(n)))).collect();
    let stops = [
        Color::from_rgba8(255, 0, 0, 128),
        Color::from_rgba8(0, 255, 0, 128),
        Color::from_rgba8(0, 0, 255, 128),
    ];
    let gradient =
        Gradient::new_linear((0.0, 0.0), (f64::from(SIDE), f64::from(SIDE))).with_stops(stops);
    let image = ImageBrush::new(ImageData {
        data: (0..size * size)
            .flat_map(|n| [(n % 128) as u8, (n / size % 128) as u8, 64, 128])
            .collect::<Vec<_>>()
            .into(),
        format: ImageFormat::Rgba8,
        alpha_type: ImageAlphaType::AlphaPremultiplied,
        width: size,
        height: size,
    });

    let (mut scene, mut pixels) = (Scene::new(), vec![[0; 4]; (SIDE * SIDE) as usize]);
    let mut options = Options::default();
    options.alpha = Alpha::Premultiplied;
    bench.time_cpu(|| {
        scene.clear();
        for (n, (corner, star)) in shapes.iter().enumerate() {
            let color = Color::from_rgba8((n * 37) as u8, (n * 91) as u8, (n * 53) as u8, 128);
            let square = Rect::from_origin_size(*corner, (side, side));
            match kind {
                "rectangles" => scene.fill(Fill::NonZero, here, color, None, &square),
                "discs" => scene.fill(
                    Fill::NonZero,
                    here,
                    color,
                    None,
                    &Circle::new(square.center(), side / 2.0),
                ),
                "polygons" => scene.fill(Fill::NonZero, here, color, None, star),
                "gradients" => scene.fill(Fill::NonZero, here, &gradient, None, &square),
                _ => scene.fill(
                    Fill::NonZero,
                    here,
                    &image,
                    Some(Affine::translate(corner.to_vec2())),
                    &square,
                ),
            }?;
        }
        Ok(twinpass_vector::render(&scene, PlaneMut::new(&mut pixels, SIDE, SIDE)?, &options)?)
    })
}
