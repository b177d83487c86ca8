//! Scenes that each strain one part of a renderer. `load` multiplies their points, paths or clips.

use std::f64::consts::TAU;
use std::sync::Arc;

use skrifa::instance::{LocationRef, Size as FontSize};
use skrifa::{FontRef, MetadataProvider};
use twinpass_vector::Glyph;
use twinpass_vector::kurbo::{
    Affine, BezPath, Cap, Circle, Join, PathEl, Point, Rect, Shape, Size, Stroke, Vec2,
};
use twinpass_vector::peniko::{
    Color, Fill, FontData, ImageAlphaType, ImageBrush, ImageData, ImageFormat,
};

use super::drawing::{Drawing, Step};

const WIDTH: f64 = 1920.0;
const HEIGHT: f64 = 1080.0;

/// Curves for circles and rounded corners, as an SVG parser would make them: one for each quarter.
const QUARTER_ARCS: f64 = 0.1;

pub(super) type Maker = fn(&mut Sketch, f64);

pub(super) const SCENES: [(&str, Maker); 6] = [
    ("sprites", sprites),
    ("chart", chart),
    ("map", map),
    ("clips", clips),
    ("hairlines", hairlines),
    ("wide", wide),
];

pub(super) fn make(maker: impl FnOnce(&mut Sketch, f64), load: f64) -> Drawing {
    let mut sketch = Sketch { steps: Vec::new(), images: Vec::new(), state: 1 };
    sketch.fill(Color::WHITE, &Rect::new(0.0, 0.0, WIDTH, HEIGHT));
    maker(&mut sketch, load);
    let mut drawing = Drawing::new(Size::new(WIDTH, HEIGHT), sketch.steps);
    drawing.images = sketch.images;
    drawing
}

/// A drawing under way, and its random stream.
pub(super) struct Sketch {
    steps: Vec<(Affine, Step)>,
    images: Vec<ImageBrush>,
    state: u64,
}

impl Sketch {
    /// The high bits of Knuth's MMIX generator.
    fn uniform(&mut self, low: f64, high: f64) -> f64 {
        self.state = self
            .state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        low + (high - low) * (self.state >> 11) as f64 / (1u64 << 53) as f64
    }

    fn integer(&mut self, low: u32, high: u32) -> u32 {
        self.uniform(low.into(), f64::from(high) + 1.0) as u32
    }

    fn gauss(&mut self, deviation: f64) -> f64 {
        deviation * (-2.0 * self.uniform(1.0, 0.0).ln()).sqrt() * self.uniform(0.0, TAU).cos()
    }

    fn color(&mut self, low: u32, high: u32) -> Color {
        let [r, g, b] = [(); 3].map(|()| self.integer(low, high) as u8);
        Color::from_rgb8(r, g, b)
    }

    fn point(&mut self) -> Point {
        Point::new(self.uniform(0.0, WIDTH), self.uniform(0.0, HEIGHT))
    }

    /// A random walk whose heading changes by about `turn` radians at each step.
    fn wander(&mut self, steps: u32, stride: f64, turn: f64) -> BezPath {
        let (mut at, mut heading) = (self.point(), self.uniform(0.0, TAU));
        polyline(std::iter::once(at).chain((0..steps).map(|_| {
            heading += self.gauss(turn);
            at += Vec2::from_angle(heading) * stride;
            // Rounded as in a file. kurbo fills the gap after a dash that ends exactly on a corner.
            ((at.to_vec2() * 1e3).round() / 1e3).to_point()
        })))
    }

    fn add(&mut self, step: Step) {
        self.steps.push((Affine::IDENTITY, step));
    }

    fn fill(&mut self, color: Color, shape: &impl Shape) {
        self.add(Step::Fill(Fill::NonZero, color, shape.to_path(QUARTER_ARCS).into()));
    }

    /// Adds an image of smooth waves, which is opaque or a disc with a soft rim, and returns its index.
    fn image(&mut self, width: u32, height: u32, round: bool) -> usize {
        let phases = [(); 3].map(|()| self.uniform(0.0, TAU));
        let pixel = |index: u32| {
            let at = Vec2::new(f64::from(index % width) + 0.5, f64::from(index / width) + 0.5);
            let [r, g, b] = phases.map(|phase| {
                128.0 + 100.0 * (phase + at.dot(Vec2::from_angle(phase)) / 12.0).sin()
            });
            let radius = f64::from(width) / 2.0;
            let inside = (radius - 1.0 - (at - Vec2::splat(radius)).length()) / 3.0;
            [r, g, b, if round { 255.0 * inside } else { 255.0 }].map(|level| level as u8)
        };
        let data = (0..width * height).flat_map(pixel).collect::<Vec<_>>().into();
        let (format, alpha_type) = (ImageFormat::Rgba8, ImageAlphaType::Alpha);
        self.images.push(ImageBrush::new(ImageData { data, format, alpha_type, width, height }));
        self.images.len() - 1
    }

    /// Opens a rounded clip and floods it with a colour.
    fn card(&mut self, rect: Rect, radius: f64) {
        self.add(Step::PushClip(Fill::NonZero, rect.to_rounded_rect(radius).to_path(QUARTER_ARCS)));
        let color = self.color(60, 255);
        self.fill(color, &rect.inflate(4.0, 4.0));
    }
}

fn polyline(points: impl IntoIterator<Item = Point>) -> BezPath {
    let element =
        |(index, point)| if index == 0 { PathEl::MoveTo(point) } else { PathEl::LineTo(point) };
    points.into_iter().enumerate().map(element).collect()
}

/// A stroke with SVG's defaults.
fn plain(width: f64) -> Stroke {
    Stroke::new(width).with_join(Join::Miter).with_caps(Cap::Butt)
}

fn scaled(count: u32, load: f64) -> u32 {
    (f64::from(count) * load).max(2.0) as u32
}

/// 10,000 turned and scaled sprites of 32x32 pixels with soft rims, from 8 images.
fn sprites(sketch: &mut Sketch, load: f64) {
    let images = [(); 8].map(|()| sketch.image(32, 32, true));
    for _ in 0..scaled(10_000, load) {
        let place = Affine::translate((-16.0, -16.0))
            .then_scale(sketch.uniform(1.0, 1.25))
            .then_rotate(sketch.uniform(0.0, TAU))
            .then_translate(sketch.point().to_vec2());
        let image = images[sketch.integer(0, 7) as usize];
        sketch.steps.push((place, Step::Image(image)));
    }
}

/// A dashboard: 200 rounded cards with shadows, of which 20 show an image, and the others 10,000 glyphs in all.
pub(super) fn page(sketch: &mut Sketch, load: f64, font: &FontData, face: &FontRef<'_>) {
    const TEXT: &str =
        "Sphinx of black quartz, judge my vow: 1,234 lazy dogs (67.5%) & the Quick Brown Fox. ";
    const SIZE: f32 = 11.0;

    let (letters, metrics) =
        (face.charmap(), face.glyph_metrics(FontSize::new(SIZE), LocationRef::default()));
    let (mut text, mut glyphs_left) = (TEXT.chars().cycle(), 10_000);
    for card in 0..scaled(200, load) {
        let corner =
            Point::new(f64::from(card % 20) * 96.0 + 5.0, f64::from(card / 20 % 10) * 108.0 + 5.0);
        let shape = Rect::from_origin_size(corner, (86.0, 96.0)).to_rounded_rect(8.0);
        sketch.add(Step::Shadow(shape + Vec2::new(0.0, 2.0), 4.0, Color::BLACK.with_alpha(0.3)));
        let (paper, ink) = (sketch.color(235, 255), sketch.color(0, 70));
        sketch.fill(paper, &shape);
        if card % 10 == card / 20 % 10 {
            let image = sketch.image(76, 86, false);
            sketch
                .steps
                .push((Affine::translate(corner.to_vec2() + Vec2::splat(5.0)), Step::Image(image)));
            continue;
        }
        for line in 0..6 {
            let (mut x, y) = (corner.x as f32 + 6.0, corner.y as f32 + 18.0 + 14.0 * line as f32);
            let mut glyphs = Vec::new();
            while glyphs.len() < glyphs_left.min(10) {
                let letter = text.next().unwrap_or(' ');
                let id = letters.map(letter).unwrap_or_default();
                glyphs.extend((letter != ' ').then_some(Glyph { id: id.to_u32(), x, y }));
                x += metrics.advance_width(id).unwrap_or(0.0);
            }
            glyphs_left -= glyphs.len();
            sketch.add(Step::Glyphs(font.clone(), SIZE, ink, glyphs));
        }
    }
}

/// Ten noisy series of 100,000 points each.
fn chart(sketch: &mut Sketch, load: f64) {
    let count = scaled(100_000, load);
    for series in 0..10 {
        let mut drift = 0.0;
        let path = polyline((0..count).map(|index| {
            drift = drift * 0.9995 + sketch.gauss(0.6);
            let spike = if sketch.uniform(0.0, 1.0) < 0.0005 { sketch.gauss(25.0) } else { 0.0 };
            let level = 72.0 + 104.0 * f64::from(series);
            Point::new(
                20.0 + 1880.0 * f64::from(index) / f64::from(count - 1),
                level + drift + sketch.gauss(1.0) + spike,
            )
        }));
        let color = sketch.color(0, 190);
        sketch.add(Step::Stroke(plain(1.0).with_join(Join::Round), color, path.into()));
    }
}

/// 30,000 paths: curved areas, outlined buildings, roads and dashed tracks.
fn map(sketch: &mut Sketch, load: f64) {
    for (count, size, curved) in [(500, 60.0, true), (21_500, 6.0, false)] {
        for _ in 0..scaled(count, load) {
            let (center, radius, phase) =
                (sketch.point(), size * sketch.uniform(0.4, 1.3), sketch.uniform(0.0, TAU));
            let corners = if curved { 24 } else { sketch.integer(4, 9) };
            let angles =
                (0..corners).map(|corner| phase + TAU * f64::from(corner) / f64::from(corners));
            let ring: Vec<_> = angles
                .map(|angle| center + Vec2::from_angle(angle) * radius * sketch.uniform(0.7, 1.0))
                .collect();
            let mut path =
                polyline(ring[if curved { ring.len() - 1 } else { 0 }..].iter().copied());
            if curved {
                path.extend(ring.as_chunks().0.iter().map(|&[a, b, to]| PathEl::CurveTo(a, b, to)));
            }
            path.close_path();
            let color = sketch.color(150, 240);
            let path = Arc::new(path);
            sketch.add(Step::Fill(Fill::NonZero, color, path.clone()));
            sketch.add(Step::Stroke(plain(0.5), Color::from_rgb8(119, 119, 102), path));
        }
    }
    for road in 0..scaled(8000, load) {
        let width = [0.6, 1.0, 1.0, 1.5, 3.0][sketch.integer(0, 4) as usize];
        let style = match road % 4 {
            0 => plain(width).with_dashes(sketch.integer(0, 5).into(), [4.0, 2.0]),
            _ => Stroke::new(width),
        };
        let (steps, color) = (sketch.integer(4, 20), sketch.color(40, 200));
        let path = sketch.wander(steps, 5.0, 0.3);
        sketch.add(Step::Stroke(style, color, path.into()));
    }
}

/// 10,000 rounded clips: cards nested 4 deep, then two stacks nested 300 deep.
fn clips(sketch: &mut Sketch, load: f64) {
    let cards = scaled(2350, load);
    let columns = f64::from(cards).sqrt().ceil() as u32;
    let (width, height) =
        (1500.0 / f64::from(columns), HEIGHT / f64::from(cards.div_ceil(columns)));
    for card in 0..cards {
        let corner = Point::new(
            f64::from(card % columns) * width + 1.0,
            f64::from(card / columns) * height + 1.0,
        );
        for level in [0.0, 1.0, 2.0, 3.0] {
            let origin = corner + Vec2::new(width / 6.0, height / 11.0) * level;
            let size = (width * (0.9 - level / 12.0), height * (0.9 - level / 6.0));
            sketch.card(Rect::from_origin_size(origin, size), height / 6.0);
        }
        sketch.fill(
            Color::from_rgb8(17, 34, 51),
            &Circle::new(corner + Vec2::new(width * 0.8, height / 2.0), height / 4.0),
        );
        (0..4).for_each(|_| sketch.add(Step::PopClip));
    }
    for top in [10.0, 550.0] {
        for level in 0..300 {
            let inset = f64::from(level) * 0.6;
            let origin =
                (1510.0 + inset + sketch.uniform(0.0, 3.0), top + inset + sketch.uniform(0.0, 3.0));
            sketch.card(
                Rect::from_origin_size(origin, (396.0 - 2.0 * inset, 516.0 - 2.0 * inset)),
                14.0,
            );
        }
        (0..300).for_each(|_| sketch.add(Step::PopClip));
    }
}

/// 5,000 thin lines from edge to edge: huge boxes and few pixels.
fn hairlines(sketch: &mut Sketch, load: f64) {
    for line in 0..scaled(5000, load) {
        let (a, b) = (sketch.point(), sketch.point());
        let ends =
            if line % 2 == 1 { [(0.0, a.y), (WIDTH, b.y)] } else { [(a.x, 0.0), (b.x, HEIGHT)] };
        let (width, color) =
            ([0.1, 0.25, 0.5][sketch.integer(0, 2) as usize], sketch.color(0, 200));
        sketch.add(Step::Stroke(plain(width), color, polyline(ends.map(Point::from)).into()));
    }
}

/// 500 translucent strokes that cross themselves, 20 to 80 wide, with round joins and caps.
fn wide(sketch: &mut Sketch, load: f64) {
    for _ in 0..scaled(500, load) {
        let (path, color, width) =
            (sketch.wander(40, 30.0, 0.9), sketch.color(0, 255), sketch.integer(20, 80));
        sketch.add(Step::Stroke(Stroke::new(width.into()), color.with_alpha(0.35), path.into()));
    }
}
