//! Each filter primitive against the formulas of Filter Effects Level 1, in `f64`.

use proptest::prelude::*;
use twinpass_gpu_core::testing::seeded;
use twinpass_vector::Scene;
use twinpass_vector::filter::*;
use twinpass_vector::kurbo::{self, Affine};
use twinpass_vector::peniko::{self, Fill, ImageAlphaType, ImageBrush, ImageData, ImageFormat};

use crate::picture::{Picture, pictures};

pub(crate) const SIZE: [u32; 2] = [41, 23];
pub(crate) const REGION: Rect = Rect::new(0.0, 0.0, SIZE[0] as f32, SIZE[1] as f32);
pub(crate) const WHITE: peniko::Color = peniko::Color::WHITE;

type Rgba = [f64; 4];

/// Premultiplied pixels that fill the picture and the filter's region.
#[derive(Clone)]
struct Source(Vec<[u8; 4]>);

impl std::fmt::Debug for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "pixels from {:?}", self.0[0])
    }
}

fn source() -> impl Strategy<Value = Source> {
    let pixel =
        (any::<[u8; 3]>(), prop_oneof![Just(0_u8), Just(255), 32_u8..]).prop_map(|(rgb, alpha)| {
            let [r, g, b] = rgb.map(|value| (u16::from(value) * u16::from(alpha) / 255) as u8);
            [r, g, b, alpha]
        });
    prop::collection::vec(pixel, (SIZE[0] * SIZE[1]) as usize).prop_map(Source).no_shrink()
}

impl Source {
    fn at(&self, x: i64, y: i64) -> Rgba {
        let [width, height] = SIZE.map(i64::from);
        let inside = (0..width).contains(&x) && (0..height).contains(&y);
        if inside {
            self.0[(y * width + x) as usize].map(|value| f64::from(value) / 255.0)
        } else {
            [0.0; 4]
        }
    }

    /// Checks the filter of these nodes against `want`, to within the rounding of its 8-bit result.
    #[track_caller]
    fn expect(&self, nodes: Vec<Node<Scene>>, want: impl Fn(i64, i64) -> Rgba) {
        let (mut filter, mut scene) = (Filter::new(REGION), Scene::new());
        for node in nodes {
            filter.push(node);
        }
        let (data, [width, height]) = (self.0.concat().into(), SIZE);
        let alpha_type = ImageAlphaType::AlphaPremultiplied;
        let image = ImageBrush::new(ImageData {
            data,
            format: ImageFormat::Rgba8,
            alpha_type,
            width,
            height,
        });
        let area = kurbo::Rect::new(0.0, 0.0, width.into(), height.into());
        scene.push_filter(&filter, Affine::IDENTITY).unwrap();
        scene.fill(Fill::NonZero, Affine::IDENTITY, &image, None, &area).unwrap();
        scene.pop().unwrap();
        for picture in pictures(&scene, SIZE) {
            picture.expect_all(0.75, |at| {
                let color = want(at.x as i64, at.y as i64);
                Some(color.map(|value| value.clamp(0.0, color[3].clamp(0.0, 1.0))))
            });
        }
    }
}

pub(crate) fn srgb<const N: usize>(primitive: Primitive<Scene>, inputs: [Input; N]) -> Node<Scene> {
    Node { color_interpolation: ColorInterpolation::Srgb, ..Node::new(primitive, inputs) }
}

pub(crate) fn of_source(primitive: Primitive<Scene>) -> Node<Scene> {
    srgb(primitive, [Input::SourceGraphic])
}

/// The source three pixels to the right and one up, and then a node that reads the source and that.
fn with_moved(primitive: Primitive<Scene>) -> Vec<Node<Scene>> {
    let moved = of_source(Primitive::Offset(Offset { dx: 3.0, dy: -1.0 }));
    vec![moved, srgb(primitive, [Input::SourceGraphic, Input::Result(0)])]
}

fn straight([r, g, b, a]: Rgba) -> Rgba {
    if a == 0.0 { [0.0; 4] } else { [r / a, g / a, b / a, a] }
}

fn premultiplied(color: Rgba) -> Rgba {
    let [r, g, b, a] = color.map(|value| value.clamp(0.0, 1.0));
    [r * a, g * a, b * a, a]
}

fn each(channel: impl Fn(usize) -> f64) -> Rgba {
    [0, 1, 2, 3].map(channel)
}

fn curved(color: Rgba, curve: fn(f64) -> f64) -> Rgba {
    let [r, g, b, a] = straight(color);
    premultiplied([curve(r), curve(g), curve(b), a])
}

fn to_linear(c: f64) -> f64 {
    if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) }
}

fn to_srgb(c: f64) -> f64 {
    if c <= 0.0031308 { c * 12.92 } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 }
}

fn unit(vector: [f64; 3]) -> [f64; 3] {
    vector.map(|part| part / dot(vector, vector).sqrt())
}

fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

proptest! {
    #![proptest_config(seeded(4))]

    #[test]
    fn color_matrices(source in source(), matrix in prop::array::uniform20(-0.6_f32..1.0)) {
        source.expect(vec![of_source(Primitive::ColorMatrix(ColorMatrix::Matrix(matrix)))], |x, y| {
            let color = straight(source.at(x, y));
            let row = |row: &[f32]| color.iter().chain(&[1.0]).zip(row).map(|(c, m)| c * f64::from(*m)).sum();
            premultiplied(each(|i| row(&matrix[5 * i..])))
        });
    }

    #[test]
    fn transfer_functions(source in source(), values in prop::array::uniform5(0.0_f32..1.0)) {
        let transfer = ComponentTransfer {
            red: TransferFunction::Table(values.to_vec()),
            green: TransferFunction::Gamma { amplitude: 0.9, exponent: 0.45, offset: 0.05 },
            blue: TransferFunction::Linear { slope: -1.5, intercept: 1.2 },
            alpha: TransferFunction::Discrete(values.to_vec()),
        };
        let values = values.map(f64::from);
        source.expect(vec![of_source(Primitive::ComponentTransfer(transfer))], |x, y| {
            let [r, g, b, a] = straight(source.at(x, y));
            let step = (r * 4.0).min(3.0) as usize;
            let red = values[step] + (r * 4.0 - step as f64) * (values[step + 1] - values[step]);
            premultiplied([red, 0.9 * g.powf(0.45) + 0.05, 1.2 - 1.5 * b, values[(a * 5.0 + 1e-9).min(4.0) as usize]])
        });
    }

    #[test]
    fn composites_and_blends(source in source(), k in prop::array::uniform4(-0.7_f32..1.0)) {
        type Formula<'a> = &'a dyn Fn(f64, f64, f64, f64) -> f64;
        let composite = |operator| Primitive::Composite(Composite { operator });
        let ([k1, k2, k3, k4], k) = (k, k.map(f64::from));
        let multiply = Primitive::Blend(Blend { mode: BlendMode::Multiply, no_composite: false });
        let cases: [(_, Formula<'_>); 7] = [
            (composite(CompositeOperator::Over), &|a, b, top, _| a + b * (1.0 - top)),
            (composite(CompositeOperator::In), &|a, _, _, under| a * under),
            (composite(CompositeOperator::Out), &|a, _, _, under| a * (1.0 - under)),
            (composite(CompositeOperator::Atop), &|a, b, top, under| a * under + b * (1.0 - top)),
            (composite(CompositeOperator::Xor), &|a, b, top, under| a * (1.0 - under) + b * (1.0 - top)),
            (composite(CompositeOperator::Arithmetic { k1, k2, k3, k4 }), &|a, b, _, _| k[0] * a * b + k[1] * a + k[2] * b + k[3]),
            (multiply, &|a, b, top, under| a * (1.0 - under) + b * (1.0 - top) + a * b),
        ];
        for (primitive, formula) in cases {
            source.expect(with_moved(primitive), |x, y| {
                let (a, b) = (source.at(x, y), source.at(x - 3, y + 1));
                each(|i| formula(a[i], b[i], a[3], b[3]))
            });
        }
    }

    #[test]
    fn a_merge_in_linear_light(source in source()) {
        let mut nodes = with_moved(Primitive::Merge(Merge));
        nodes[1].color_interpolation = ColorInterpolation::LinearRgb;
        source.expect(nodes, |x, y| {
            let (under, top) = (curved(source.at(x, y), to_linear), curved(source.at(x - 3, y + 1), to_linear));
            curved(each(|i| top[i] + under[i] * (1.0 - top[3])), to_srgb)
        });
    }

    #[test]
    fn morphology(source in source(), across in 1_i64..7, down in 1_i64..4, dilate: bool) {
        let operator = if dilate { MorphologyOperator::Dilate } else { MorphologyOperator::Erode };
        // Noise would dilate to white and erode to nothing.
        let smooth = Source((0..).zip(&source.0).map(|(at, pixel)| {
            let level = (at % SIZE[0] * 3 + at / SIZE[0] * 4) as u8;
            [level + pixel[0] / 16, level / 2, pixel[2] / 4, 230 + pixel[3] / 16]
        }).collect());
        let shape = Morphology { operator, radius_x: across as f32, radius_y: down as f32 };
        smooth.expect(vec![of_source(Primitive::Morphology(shape))], |x, y| each(|i| {
            let window = (-across..=across).flat_map(|dx| (-down..=down).map(move |dy| (dx, dy)));
            window.map(|(dx, dy)| smooth.at(x + dx, y + dy)[i]).reduce(if dilate { f64::max } else { f64::min }).unwrap()
        }));
    }

    #[test]
    fn convolutions(source in source(), kernel in prop::array::uniform6(-0.3_f32..0.8), preserve_alpha: bool) {
        for edge_mode in [EdgeMode::None, EdgeMode::Duplicate, EdgeMode::Wrap, EdgeMode::Mirror] {
            let matrix = ConvolveMatrix {
                order_x: 3,
                order_y: 2,
                kernel: kernel.to_vec(),
                divisor: Some(2.0),
                target_x: Some(2),
                target_y: Some(0),
                edge_mode,
                preserve_alpha,
                ..ConvolveMatrix::default()
            };
            let edged = |at: i64, len: u32| match (edge_mode, i64::from(len)) {
                (EdgeMode::None, _) => at,
                (EdgeMode::Duplicate, len) => at.clamp(0, len - 1),
                (EdgeMode::Wrap, len) => at.rem_euclid(len),
                (EdgeMode::Mirror, len) => at.max(-1 - at).min(2 * len - 1 - at),
            };
            source.expect(vec![of_source(Primitive::ConvolveMatrix(matrix))], |x, y| {
                let tap = |tap: i64| {
                    let color = source.at(edged(x - 2 + tap % 3, SIZE[0]), edged(y + tap / 3, SIZE[1]));
                    if preserve_alpha { straight(color) } else { color }
                };
                let sum = each(|i| (0..6).map(|at| tap(at)[i] * f64::from(kernel[5 - at as usize]) / 2.0).sum());
                if preserve_alpha { premultiplied([sum[0], sum[1], sum[2], source.at(x, y)[3]]) } else { sum }
            });
        }
    }

    #[test]
    fn displacement(source in source()) {
        let map = DisplacementMap { scale: 9.01, x_channel: ColorChannel::G, y_channel: ColorChannel::A };
        source.expect(with_moved(Primitive::DisplacementMap(map)), |x, y| {
            let [_, across, _, down] = straight(source.at(x - 3, y + 1)).map(|value| (9.01 * (value - 0.5)).round() as i64);
            source.at(x + across, y + down)
        });
    }

    #[test]
    fn tiles_of_a_subregion(source in source(), left in 0_i64..20, width in 1_i64..21) {
        let cut = Node {
            subregion: Rect::new(left as f32, 4.0, width as f32, 7.0).into(),
            ..of_source(Primitive::Offset(Offset::default()))
        };
        source.expect(vec![cut, srgb(Primitive::Tile(Tile), [Input::Result(0)])], |x, y| {
            source.at(left + (x - left).rem_euclid(width), 4 + (y - 4).rem_euclid(7))
        });
    }

    #[test]
    fn lighting(source in source(), specular: bool) {
        let (position, height) = ([10.0, 30.0, 25.0], 1.5);
        let spot = SpotLight { x: 10.0, y: 30.0, z: 25.0, points_at_x: 20.0, specular_exponent: 3.0, ..SpotLight::default() };
        let (light, color) = (LightSource::Spot(spot), Color::new(1.0, 0.5, 0.25, 1.0));
        let primitive = if specular {
            let lit = SpecularLighting::new(light);
            Primitive::SpecularLighting(SpecularLighting { surface_scale: 1.5, specular_exponent: 4.0, lighting_color: color, ..lit })
        } else {
            Primitive::DiffuseLighting(DiffuseLighting { surface_scale: 1.5, lighting_color: color, ..DiffuseLighting::new(light) })
        };
        source.expect(vec![of_source(primitive)], |x, y| {
            // The specification's nine pairs of kernels, by which neighbours there are.
            let sides = |at: i64, len: u32| [(at - 1).max(0), (at + 1).min(i64::from(len) - 1)];
            let slope = |[before, after]: [i64; 2], [first, last]: [i64; 2], own: i64, alpha: &dyn Fn(i64, i64) -> f64| {
                let weight = |at: i64| if at == own { 2.0 } else { 1.0 };
                let sum: f64 = (first..=last).map(|at| weight(at) * (alpha(after, at) - alpha(before, at))).sum();
                -height * 2.0 * sum / ((first..=last).map(weight).sum::<f64>() * (after - before) as f64)
            };
            let (columns, rows) = (sides(x, SIZE[0]), sides(y, SIZE[1]));
            let normal = unit([
                slope(columns, rows, y, &|x, y| source.at(x, y)[3]),
                slope(rows, columns, x, &|y, x| source.at(x, y)[3]),
                1.0,
            ]);
            let light = unit([position[0] - x as f64 - 0.5, position[1] - y as f64 - 0.5, position[2] - height * source.at(x, y)[3]]);
            let aim = (-dot(light, unit([10.0, -30.0, -25.0]))).max(0.0).powi(3);
            let halfway = unit([light[0], light[1], light[2] + 1.0]);
            let strength = aim * if specular { dot(normal, halfway).max(0.0).powi(4) } else { dot(normal, light) };
            [strength, strength / 2.0, strength / 4.0, if specular { strength } else { 1.0 }]
        });
    }
}

pub(crate) fn filtered(
    filter: &Filter,
    transform: Affine,
    area: kurbo::Rect,
    size: [u32; 2],
) -> Vec<Picture> {
    let mut scene = Scene::new();
    scene.push_filter(filter, transform).unwrap();
    scene.fill(Fill::NonZero, transform, WHITE, None, &area).unwrap();
    scene.pop().unwrap();
    pictures(&scene, size)
}

/// The share of a Gaussian about `at` that lies in an interval.
pub(crate) fn blurred_interval(at: f64, start: f64, end: f64, sigma: f64) -> f64 {
    let (from, to) =
        (((start - at) / sigma).clamp(-6.0, 6.0), ((end - at) / sigma).clamp(-6.0, 6.0));
    let density =
        |step: u32| (-0.5 * (from + (to - from) * (f64::from(step) + 0.5) / 100.0).powi(2)).exp();
    (0..100).map(density).sum::<f64>() * (to - from) / 100.0 / std::f64::consts::TAU.sqrt()
}

#[test]
fn a_blur_is_a_gaussian_at_every_radius() {
    // Each kind of chain of passes, with odd and even strides. A thin line shows aliasing that an edge hides.
    for (across, down) in
        [(2.0, 2.6), (4.0, 2.4), (6.3, 7.6), (12.0, 0.0), (0.0, 31.0), (70.0, 9.0)]
    {
        for area in
            [kurbo::Rect::new(-300.0, 21.0, 47.0, 300.0), kurbo::Rect::new(33.0, 7.0, 36.0, 58.0)]
        {
            let mut filter = unbounded();
            let blur =
                GaussianBlur { std_dev_x: across, std_dev_y: down, edge_mode: EdgeMode::None };
            filter.push(of_source(Primitive::GaussianBlur(blur)));
            // Sampling at pixel centres takes a pixel's variance off that of the area under it.
            let [across, down] = [across, down]
                .map(|sigma| (f64::from(sigma).powi(2) - 1.0 / 12.0).max(1e-6).sqrt());
            for picture in filtered(&filter, Affine::IDENTITY, area, [90, 70]) {
                // Half a level of rounding, and a third where the blur is cut off along each axis.
                picture.expect_all(1.25, |at| {
                    Some(
                        [blurred_interval(at.x, area.x0, area.x1, across)
                            * blurred_interval(at.y, area.y0, area.y1, down);
                            4],
                    )
                });
            }
        }
    }
}

#[test]
fn turbulence_has_the_values_of_the_specifications_program() {
    // Schrage's form of the generator, as the specification has it.
    fn reference(seed: i64, [x, y]: [f64; 2], octaves: u32) -> Rgba {
        let mut state = seed;
        let mut random = move || {
            state = 16_807 * (state % 127_773) - 2836 * (state / 127_773);
            state += if state <= 0 { 2_147_483_647 } else { 0 };
            state
        };
        let gradients: Vec<_> = (0..1024)
            .map(|_| {
                kurbo::Vec2::new((random() % 512 - 256) as f64, (random() % 512 - 256) as f64)
                    .normalize()
            })
            .collect();
        let mut order: Vec<_> = (0..256).collect();
        (1..256).rev().for_each(|at| order.swap(at, random() as usize % 256));
        each(|channel| {
            let octave = |octave: u32| {
                let at = kurbo::Vec2::new(x, y) * f64::from(1 << octave);
                let corner = |dx: f64, dy: f64| {
                    let cell = at.floor() + kurbo::Vec2::new(dx, dy);
                    let ease = |t: f64| 1.0 - t * t * (3.0 - 2.0 * t.abs());
                    let gradient = gradients[256 * channel
                        + order[(order[cell.x as usize % 256] + cell.y as usize) % 256]];
                    gradient.dot(at - cell) * ease(at.x - cell.x) * ease(at.y - cell.y)
                };
                (corner(0.0, 0.0) + corner(1.0, 0.0) + corner(0.0, 1.0) + corner(1.0, 1.0))
                    / f64::from(1 << octave)
            };
            (0..octaves).map(octave).sum::<f64>() / 2.0 + 0.5
        })
    }

    let noise = Turbulence {
        base_frequency_x: 0.125,
        base_frequency_y: 0.375,
        num_octaves: 3,
        seed: 7.0,
        stitch_tiles: false,
        kind: TurbulenceType::FractalNoise,
    };
    let source = Source(vec![[0; 4]; (SIZE[0] * SIZE[1]) as usize]);
    source.expect(vec![srgb(Primitive::Turbulence(noise), [])], |x, y| {
        premultiplied(reference(7, [(x as f64 + 0.5) * 0.125, (y as f64 + 0.5) * 0.375], 3))
    });
}
