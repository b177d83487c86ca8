//! The peers: vello on the GPU and vello_cpu.

use anyhow::anyhow;
use rayon::prelude::*;
use twinpass_gpu_core::{Gpu, wgpu};
use twinpass_vector::kurbo::Affine;
use twinpass_vector::peniko::{BlendMode, Color, Fill, ImageBrush};

use super::drawing::{Drawing, Step};
use crate::harness::{Bench, Sample};

/// Draws with vello_cpu, from the parsed scene to pixels, in the fastest of its settings that fit our thread count.
///
/// Returns its time if `timed`, and its picture.
pub(super) fn on_cpu(
    bench: &Bench,
    drawing: &Drawing,
    size: [u32; 2],
    timed: bool,
) -> anyhow::Result<(Option<Sample>, Vec<[u8; 4]>)> {
    // Its workers run beside the calling thread, and on many cores it is often faster with half of them.
    let threads = rayon::current_num_threads() as u16;
    let workers = if threads == 1 { vec![0] } else { vec![threads, threads / 2] };
    let has_clips = drawing.steps.iter().any(|(_, step)| matches!(step, Step::PopClip));
    let (width, height, fit) = (size[0] as u16, size[1] as u16, drawing.fit(size));
    let (mut pixmap, mut resources) =
        (vello_cpu::Pixmap::new(width, height), vello_cpu::Resources::new());
    let mut samples = Vec::new();
    let images = images_for_cpu(drawing);
    // Clip layers come last, for the picture: they clip a group as a whole, as SVG does.
    for clip_layers in [false, true].into_iter().skip(usize::from(!has_clips || !timed)) {
        for &num_threads in workers.iter().take(if timed { 2 } else { 1 }) {
            let settings = vello_cpu::RenderSettings { num_threads, ..Default::default() };
            let mut context = vello_cpu::RenderContext::new_with(width, height, settings);
            let mut draw = || {
                record_on_cpu(&mut context, &mut resources, drawing, &images, fit, clip_layers)?;
                context.render(&mut pixmap, &mut resources);
                Ok(())
            };
            if timed { samples.push(bench.time_cpu(draw)?) } else { draw()? }
        }
    }
    let fastest = samples.into_iter().min_by_key(|sample| sample.median);
    Ok((fastest, pixmap.data_as_u8_slice().as_chunks().0.to_vec()))
}

/// vello_cpu's picture at 15,360 pixels across, averaged down to `size`.
///
/// At the size itself it is too dark where many strokes share a pixel, and it drops parts of the
/// thinnest ones.
pub(super) fn supersampled(drawing: &Drawing, size: [u32; 2]) -> anyhow::Result<Vec<[u8; 4]>> {
    let factor = 15_360_u32.div_ceil(size[0]).min(8);
    let large = size.map(|side| side * factor);
    let (width, height) = (large[0] as u16, large[1] as u16);
    let (mut context, mut pixmap) =
        (vello_cpu::RenderContext::new(width, height), vello_cpu::Pixmap::new(width, height));
    let (mut resources, images) = (vello_cpu::Resources::new(), images_for_cpu(drawing));
    record_on_cpu(&mut context, &mut resources, drawing, &images, drawing.fit(large), true)?;
    context.render(&mut pixmap, &mut resources);
    let samples: &[[u8; 4]] = pixmap.data_as_u8_slice().as_chunks().0;
    let mean = |index: u32| {
        let (left, top, count) =
            (index % size[0] * factor, index / size[0] * factor, factor * factor);
        let sample =
            |at: u32| samples[((top + at / factor) * large[0] + left + at % factor) as usize];
        [0, 1, 2, 3].map(|channel| {
            ((0..count).map(|at| u32::from(sample(at)[channel])).sum::<u32>() + count / 2) / count
        })
    };
    Ok((0..size[0] * size[1])
        .into_par_iter()
        .map(|index| mean(index).map(|level| level as u8))
        .collect())
}

/// The images in vello_cpu's own form, which it too keeps from frame to frame.
fn images_for_cpu(drawing: &Drawing) -> Vec<vello_cpu::Image> {
    let convert = |brush: &ImageBrush| vello_cpu::Image {
        image: vello_cpu::ImageSource::from_peniko_image_data(&brush.image),
        sampler: brush.sampler,
    };
    drawing.images.iter().map(convert).collect()
}

fn record_on_cpu(
    context: &mut vello_cpu::RenderContext,
    resources: &mut vello_cpu::Resources,
    drawing: &Drawing,
    images: &[vello_cpu::Image],
    fit: Affine,
    clip_layers: bool,
) -> anyhow::Result<()> {
    context.reset();
    for (transform, step) in &drawing.steps {
        context.set_transform(fit * *transform);
        match step {
            Step::Fill(rule, color, path) => {
                context.set_fill_rule(*rule);
                context.set_paint(*color);
                context.fill_path(path);
            }
            Step::Stroke(style, color, path) => {
                context.set_stroke(style.clone());
                context.set_paint(*color);
                context.stroke_path(path);
            }
            Step::Glyphs(font, size, color, glyphs) => {
                context.set_paint(*color);
                let glyphs = glyphs.iter().map(|glyph| vello_cpu::Glyph {
                    id: glyph.id,
                    x: glyph.x,
                    y: glyph.y,
                });
                let run = context.glyph_run(resources, font).font_size(*size).hint(false);
                run.fill_glyphs(glyphs).map_err(|error| anyhow!("vello_cpu: {error:?}"))?;
            }
            Step::Shadow(shape, std_dev, color) => {
                context.set_paint(*color);
                context.fill_blurred_rounded_rect(
                    &shape.rect(),
                    shape.radii().top_left as f32,
                    *std_dev as f32,
                );
            }
            Step::Image(index) => {
                context.set_paint(images[*index].clone());
                context.fill_rect(&drawing.area_of(*index));
            }
            Step::PushClip(rule, path) => {
                context.set_fill_rule(*rule);
                if clip_layers {
                    context.push_clip_layer(path)
                } else {
                    context.push_clip_path(path)
                }
            }
            Step::PushOpacity(opacity) => context.push_opacity_layer(*opacity),
            Step::PopClip if !clip_layers => context.pop_clip(),
            Step::PopClip | Step::PopOpacity => context.pop_layer(),
        }
    }
    context.flush();
    Ok(())
}

/// vello with area antialiasing, its fastest.
pub(super) struct Vello {
    gpu: Gpu,
    renderer: vello::Renderer,
    scene: vello::Scene,
}

impl Vello {
    pub(super) fn new(gpu: &Gpu) -> anyhow::Result<Self> {
        let options = vello::RendererOptions {
            antialiasing_support: vello::AaSupport::area_only(),
            ..Default::default()
        };
        let renderer = vello::Renderer::new(gpu.device(), options)
            .map_err(|error| anyhow!("vello: {error}"))?;
        Ok(Self { gpu: gpu.clone(), renderer, scene: vello::Scene::new() })
    }

    pub(super) fn record(&mut self, drawing: &Drawing, fit: Affine) {
        let (scene, page) = (&mut self.scene, drawing.size.to_rect());
        scene.reset();
        for (transform, step) in &drawing.steps {
            match step {
                Step::Fill(rule, color, path) => {
                    scene.fill(*rule, fit * *transform, color, None, &**path)
                }
                Step::Stroke(style, color, path) => {
                    scene.stroke(style, fit * *transform, color, None, &**path)
                }
                Step::Glyphs(font, size, color, glyphs) => {
                    let glyphs = glyphs.iter().map(|glyph| vello::Glyph {
                        id: glyph.id,
                        x: glyph.x,
                        y: glyph.y,
                    });
                    let run = scene.draw_glyphs(font).font_size(*size).transform(fit * *transform);
                    run.brush(color).draw(Fill::NonZero, glyphs);
                }
                Step::Shadow(shape, std_dev, color) => {
                    let (rect, radius) = (shape.rect(), shape.radii().top_left);
                    scene.draw_blurred_rounded_rect(
                        fit * *transform,
                        rect,
                        *color,
                        radius,
                        *std_dev,
                    );
                }
                Step::Image(index) => scene.draw_image(&drawing.images[*index], fit * *transform),
                Step::PushClip(rule, path) => scene.push_clip_layer(*rule, fit * *transform, path),
                Step::PushOpacity(opacity) => {
                    scene.push_layer(Fill::NonZero, BlendMode::default(), *opacity, fit, &page)
                }
                Step::PopClip | Step::PopOpacity => scene.pop_layer(),
            }
        }
    }

    /// Renders what was recorded, and waits.
    pub(super) fn draw(&mut self, target: &wgpu::TextureView) -> anyhow::Result<()> {
        let (width, height) = (target.texture().width(), target.texture().height());
        let antialiasing_method = vello::AaConfig::Area;
        let params = vello::RenderParams {
            base_color: Color::TRANSPARENT,
            width,
            height,
            antialiasing_method,
        };
        let (device, queue) = (self.gpu.device(), self.gpu.queue());
        self.renderer
            .render_to_texture(device, queue, &self.scene, target, &params)
            .map_err(|error| anyhow!("vello: {error}"))?;
        super::wait(&self.gpu)
    }
}
