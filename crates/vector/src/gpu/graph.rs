//! Records the surfaces that a window of a picture shows, innermost first.

use peniko::Color;
use twinpass_gpu_core::{Buffer, Gpu, Image, wgpu};

use super::context::Context;
use super::filter;
use super::geometry::Placed;
use super::palette::Palette;
use super::stages::{Output, Surface};
use super::surface::Pending;
use crate::graph::plan::{Budget, Drawing, Window};
use crate::{Alpha, CoreError, Error, Options};

/// However much a device allows, no buffer of a filter is larger. It bounds the memory, and the time of a dispatch.
const MAX_BYTES: u64 = 256 << 20;

pub(super) fn budget(gpu: &Gpu) -> Budget {
    // A quarter is left for the padding of rows, and for the records beside the results.
    let bytes = gpu.max_binding_bytes().min(MAX_BYTES) / 4 * 3;
    Budget { step: bytes / 8, results: bytes / 4 }
}

/// Returns the paints of the window's own scene, in a buffer from `allocate`. Each scene within it adds to `pending`.
pub(super) fn record(
    context: &Context,
    encoder: &mut wgpu::CommandEncoder,
    window: &Window<'_>,
    background: Color,
    allocate: impl FnOnce(usize) -> Result<Buffer<u8>, CoreError>,
    pending: &mut Vec<Pending>,
) -> Result<Palette, Error> {
    let mut results = vec![None; window.surfaces.len()];
    for (index, surface) in window.surfaces.iter().enumerate().rev() {
        let draw = |encoder: &mut wgpu::CommandEncoder, drawing: usize, out: &Image<[u8; 4]>| {
            let drawing = &surface.drawings[drawing];
            let background = if drawing.on_background { background } else { Color::TRANSPARENT };
            pending.push(draw(context, encoder, drawing, background, &results, out)?);
            Ok(())
        };
        results[index] = filter::record(&context.gpu, encoder, &surface.steps, draw)?;
    }
    Palette::new(&context.images, encoder, &window.root, &results, allocate)
}

fn draw(
    context: &Context,
    encoder: &mut wgpu::CommandEncoder,
    drawing: &Drawing<'_>,
    background: Color,
    results: &[Option<Image<[u8; 4]>>],
    out: &Image<[u8; 4]>,
) -> Result<Pending, Error> {
    let (scratch, transform) = (|bytes| context.gpu.scratch(bytes), drawing.view);
    let palette = Palette::new(&context.images, encoder, drawing, results, scratch)?;
    let placed = Placed::once(
        context,
        &drawing.scene.list.share(),
        transform,
        out.size(),
        encoder,
        scratch,
    )?;
    let options =
        &Options { transform, background, alpha: Alpha::Premultiplied, ..Options::default() };
    Surface { context, placed: &placed, paints: &palette.bindings(), options }
        .record(encoder, Output::Image(out, [0; 2]))
}
