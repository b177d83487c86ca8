//! Draws a scene on every backend, and asks questions of the result.

use twinpass_vector::kurbo::{Affine, BezPath, PathEl, Point, Shape, Stroke};
use twinpass_vector::peniko::{Color, Fill};
use twinpass_vector::{Alpha, Options, PlaneMut, Scene};

pub(crate) const RED: Color = Color::from_rgb8(255, 0, 0);
pub(crate) const GREEN: Color = Color::from_rgb8(0, 255, 0);
pub(crate) const BLUE: Color = Color::from_rgb8(0, 0, 255);

/// Premultiplied pixels.
#[derive(Debug)]
pub(crate) struct Picture {
    pub(crate) backend: &'static str,
    pub(crate) width: u32,
    pub(crate) pixels: Vec<[u8; 4]>,
}

/// The scene's picture under a view: on the CPU and, where there is a GPU, drawn once and as a prepared scene.
pub(crate) fn views(scene: &Scene, view: Affine, size: [u32; 2]) -> Vec<Picture> {
    pictures_by(&WAYS, scene, view, size)
}

fn pictures_by(
    ways: &[&'static str],
    scene: &Scene,
    view: Affine,
    [width, height]: [u32; 2],
) -> Vec<Picture> {
    let mut options = Options::default();
    (options.transform, options.alpha) = (view, Alpha::Premultiplied);
    let picture = |backend| {
        let mut pixels = vec![[7; 4]; (width * height) as usize];
        let out = PlaneMut::new(&mut pixels, width, height).unwrap();
        draw_by(backend, scene, out, &options).map(|()| Picture { backend, width, pixels })
    };
    ways.iter().copied().filter_map(picture).collect()
}

pub(crate) const WAYS: [&str; 3] = ["cpu", "gpu", "prepared"];

/// Draws in one of the [`WAYS`]. `None` if there is no GPU for it.
pub(crate) fn draw_by(
    way: &str,
    scene: &Scene,
    out: PlaneMut<'_, [u8; 4]>,
    options: &Options,
) -> Option<()> {
    #[cfg(feature = "gpu")]
    if way != "cpu" {
        let renderer = twinpass_vector::Renderer::new(twinpass_gpu_core::testing::gpu()?).unwrap();
        match way {
            "gpu" => renderer.run(scene, out, options).unwrap(),
            _ => renderer.read(&renderer.prepare(scene).unwrap(), out, options).unwrap(),
        }
        return Some(());
    }
    (way == "cpu").then(|| twinpass_vector::render(scene, out, options).unwrap())
}

/// The scene's picture on the CPU and, where there is one, on the GPU.
pub(crate) fn pictures(scene: &Scene, size: [u32; 2]) -> Vec<Picture> {
    pictures_by(&WAYS[..2], scene, Affine::IDENTITY, size)
}

impl Picture {
    pub(crate) fn at(&self, x: u32, y: u32) -> [u8; 4] {
        self.pixels[(y * self.width + x) as usize]
    }

    /// The area that is painted, in pixels.
    pub(crate) fn ink(&self) -> f64 {
        self.pixels.iter().map(|pixel| f64::from(pixel[3]) / 255.0).sum()
    }

    /// Every pixel with the point at its centre.
    pub(crate) fn centers(&self) -> impl Iterator<Item = (Point, [u8; 4])> {
        let center = |index: u32| {
            Point::new(f64::from(index % self.width) + 0.5, f64::from(index / self.width) + 0.5)
        };
        (0..).zip(&self.pixels).map(move |(index, &pixel)| (center(index), pixel))
    }

    /// Asserts a pixel to within one level.
    #[track_caller]
    pub(crate) fn expect(&self, x: u32, y: u32, want: [u8; 4]) {
        let got = self.at(x, y);
        let near = got.iter().zip(want).all(|(got, want)| got.abs_diff(want) <= 1);
        assert!(near, "{}: ({x}, {y}) is {got:?}, not {want:?}", self.backend);
    }

    #[track_caller]
    pub(crate) fn expect_ink(&self, want: f64, tolerance: f64) {
        let ink = self.ink();
        assert!(
            (ink - want).abs() <= tolerance,
            "{}: {ink} pixels are painted, not {want}",
            self.backend
        );
    }

    /// Asserts every pixel for which `want` gives a colour, from its centre, to within `levels`.
    #[track_caller]
    pub(crate) fn expect_all(&self, levels: f64, want: impl Fn(Point) -> Option<[f64; 4]>) {
        let mut checked = 0;
        for (center, got) in self.centers() {
            let Some(want) = want(center).map(|want| want.map(|channel| channel * 255.0)) else {
                continue;
            };
            let near =
                got.iter().zip(want).all(|(&got, want)| (f64::from(got) - want).abs() <= levels);
            assert!(near, "{}: {center:?} is {got:?}, not {want:.1?}", self.backend);
            checked += 1;
        }
        assert!(checked > 0, "no pixel was checked");
    }
}

pub(crate) fn polyline(points: &[(f64, f64)]) -> BezPath {
    let element = |(index, &point): (usize, &(f64, f64))| {
        if index == 0 { PathEl::MoveTo(point.into()) } else { PathEl::LineTo(point.into()) }
    };
    points.iter().enumerate().map(element).collect()
}

pub(crate) fn fill(scene: &mut Scene, color: Color, shape: &impl Shape) {
    scene.fill(Fill::NonZero, Affine::IDENTITY, color, None, shape).unwrap();
}

/// A scene of one white stroke.
pub(crate) fn stroked(style: &Stroke, transform: Affine, shape: &impl Shape) -> Scene {
    let mut scene = Scene::new();
    scene.stroke(style, transform, Color::WHITE, None, shape).unwrap();
    scene
}
