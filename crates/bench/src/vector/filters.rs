//! Filters over a 4K image, each beside the same frame with no filter.
//!
//! A time is that of the whole frame: drawing the image into a surface, filtering that, and painting the result.

use twinpass_gpu_core::PlaneMut;
use twinpass_vector::filter::{self, Filter, FilterFunction, Input, Node, Primitive};
use twinpass_vector::kurbo::{Affine, Rect};
use twinpass_vector::peniko::{Fill, ImageAlphaType, ImageBrush, ImageData, ImageFormat};
use twinpass_vector::{Alpha, Options, Renderer, Scene};

use crate::harness::{Bench, Sample};

fn filters() -> Vec<(&'static str, Filter)> {
    let single = |primitive, inputs: &[Input]| {
        let mut filter = filter::unbounded();
        filter.push(Node::new(primitive, inputs.iter().copied()));
        filter
    };
    let blur = |sigma| filter::css(&[FilterFunction::Blur(sigma)]);
    let shadow =
        FilterFunction::DropShadow { dx: 8.0, dy: 8.0, std_dev: 8.0, color: filter::Color::BLACK };
    let in_light = filter::GaussianBlur { std_dev_x: 4.0, std_dev_y: 4.0, ..Default::default() };
    let noise = filter::Turbulence {
        base_frequency_x: 0.05,
        base_frequency_y: 0.05,
        num_octaves: 3,
        ..Default::default()
    };
    let lamp = filter::LightSource::Point(filter::PointLight { x: 900.0, y: 500.0, z: 400.0 });
    let dilate = filter::Morphology {
        operator: filter::MorphologyOperator::Dilate,
        radius_x: 4.0,
        radius_y: 4.0,
    };
    vec![
        ("blur-2", blur(2.0)),
        ("blur-4", blur(4.0)),
        ("blur-16", blur(16.0)),
        ("blur-100", blur(100.0)),
        ("blur-4-linear", single(Primitive::GaussianBlur(in_light), &[Input::SourceGraphic])),
        ("drop-shadow", filter::css(&[shadow])),
        ("sepia", filter::css(&[FilterFunction::Sepia(1.0)])),
        ("turbulence", single(Primitive::Turbulence(noise), &[])),
        (
            "lighting",
            single(
                Primitive::DiffuseLighting(filter::DiffuseLighting::new(lamp)),
                &[Input::SourceAlpha],
            ),
        ),
        ("dilate-4", single(Primitive::Morphology(dilate), &[Input::SourceGraphic])),
    ]
}

pub(super) fn run(bench: &Bench) -> anyhow::Result<()> {
    let cases =
        filters().into_iter().map(|(name, filter)| (format!("vector/filter/{name}"), filter));
    let cases: Vec<_> = cases.filter(|(case, _)| bench.wants(case)).collect();
    if cases.is_empty() {
        return Ok(());
    }
    let [width, height] = if bench.args.small { [240, 135] } else { [3840, 2160] };
    let texel = |at: u32| (at.wrapping_mul(0x9e37_79b9) | 0xc000_0000).to_le_bytes();
    let data = (0..width * height).flat_map(texel).collect::<Vec<u8>>().into();
    let image = ImageData {
        data,
        format: ImageFormat::Rgba8,
        alpha_type: ImageAlphaType::Alpha,
        width,
        height,
    };
    let image = ImageBrush::new(image);
    let floors = time(bench, "vector/filter/none", &image, None)?;
    for (case, filter) in cases {
        for (ours, floor) in time(bench, &case, &image, Some(&filter))?.into_iter().zip(&floors) {
            bench.report(&case, ours, Some(("no filter", *floor)));
        }
    }
    Ok(())
}

/// On the CPU, and on the GPU by the host's clock and by its own. The scene is recorded anew for each frame.
fn time(
    bench: &Bench,
    case: &str,
    image: &ImageBrush,
    filter: Option<&Filter>,
) -> anyhow::Result<Vec<Sample>> {
    let size @ [width, height] = [image.image.width, image.image.height];
    let record = |scene: &mut Scene| {
        scene.clear();
        filter.map(|filter| scene.push_filter(filter, Affine::IDENTITY)).transpose()?;
        scene.fill(
            Fill::NonZero,
            Affine::IDENTITY,
            image,
            None,
            &Rect::new(0.0, 0.0, width.into(), height.into()),
        )?;
        filter.map(|_| scene.pop()).transpose()
    };
    let (mut scene, mut samples, mut options) = (Scene::new(), Vec::new(), Options::default());
    options.alpha = Alpha::Premultiplied;
    if bench.cpu() {
        let mut pixels = vec![[0; 4]; width as usize * height as usize];
        samples.push(bench.time_cpu(|| {
            record(&mut scene)?;
            Ok(twinpass_vector::render(
                &scene,
                PlaneMut::new(&mut pixels, width, height)?,
                &options,
            )?)
        })?);
    }
    if let Some(gpu) = bench.gpu() {
        let (renderer, target) = (Renderer::new(gpu)?, super::texture(gpu, size));
        samples.push(super::time_awake(bench, gpu, || {
            record(&mut scene)?;
            Ok(renderer.draw_scene(&scene, &target, &options)?)
        })?);
        samples.push(bench.time_kernel(gpu, |encoder| {
            Ok(renderer.encode_scene(encoder, &scene, &target, &options).map(drop)?)
        })?);
        if bench.args.stages {
            super::stages::report(bench, gpu, case, || {
                Ok(renderer.draw_scene(&scene, &target, &options)?)
            })?;
        }
    }
    Ok(samples)
}
