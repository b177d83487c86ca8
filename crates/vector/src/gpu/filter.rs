//! Records the steps of a filter: one dispatch for each, with 16 bits a channel between them.

use std::num::NonZeroU64;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use peniko::{Compose, Extend};
use twinpass_gpu_core::wgpu::{self, BindingResource};
use twinpass_gpu_core::{Buffer, Dispatch, Gpu, Image, Shader};
use twinpass_shaders::vector::filter as shaders;

use crate::Error;
use crate::graph::{
    CONE_SOFTNESS, Curve, Extent, Op, STEP_SLACK, Step, View, extended, last_readers,
};

/// `GROUP` in `step.wgsl`.
const GROUP: [u32; 2] = [32, 4];
/// WebGPU allows no coarser alignment of a binding than this many words.
const BINDING_WORDS: usize = 64;
/// A tile's cell is cut to this many pixels around the first that is read, so that twice its side fits `i32`.
const MAX_CELL_REACH: i64 = 1 << 28;

/// `View` in `step.wgsl`.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
struct Rows {
    start: [i32; 2],
    end: [i32; 2],
    origin: i32,
    stride: i32,
    bytes: u32,
    padding: u32,
}

/// How a step's pixels lie in their buffer.
#[derive(Clone, Copy)]
struct Layout {
    extent: Extent,
    stride: usize,
    /// It has 8 bits a channel.
    bytes: bool,
}

impl Layout {
    fn new(extent: Extent, bytes: bool) -> Self {
        Self { extent, stride: Image::<[u8; 4]>::padded_stride(extent.size()[0]), bytes }
    }

    fn allocate(&self, gpu: &Gpu) -> Result<Buffer<[u8; 4]>, Error> {
        Ok(gpu
            .scratch(self.stride * self.extent.len(1) as usize * if self.bytes { 1 } else { 2 })?)
    }

    fn image(&self, buffer: Buffer<[u8; 4]>) -> Result<Image<[u8; 4]>, Error> {
        let [width, height] = self.extent.size();
        Ok(Image::new(buffer, width, height, self.stride)?)
    }

    /// A view of it, for a shader that counts pixels from `origin`. Indices wrap, as they do there.
    fn rows(&self, view: &View, origin: [i64; 2]) -> Rows {
        if view.extent.is_empty() {
            return Rows::default();
        }
        let from_origin = |at: [i64; 2]| [0, 1].map(|axis| (at[axis] - origin[axis]) as i32);
        let [x, y] = [0, 1].map(|axis| origin[axis] - view.shift[axis] - self.extent.start[axis]);
        Rows {
            start: from_origin(view.extent.start),
            end: from_origin(view.extent.end),
            origin: y.wrapping_mul(self.stride as i64).wrapping_add(x) as i32,
            stride: self.stride as i32,
            bytes: self.bytes.into(),
            padding: 0,
        }
    }

    fn all_rows(&self) -> Rows {
        self.rows(&View { step: 0, shift: [0; 2], extent: self.extent }, self.extent.start)
    }

    fn groups(&self, gpu: &Gpu) -> [u32; 3] {
        let [width, height] = self.extent.size();
        gpu.spread(width.div_ceil(GROUP[0]) * height.div_ceil(GROUP[1]))
    }
}

/// The words after a step's views. Each shader says what they are.
#[derive(Default)]
struct Words(Vec<u32>);

impl Words {
    fn ints(&mut self, values: impl IntoIterator<Item = i64>) -> &mut Self {
        self.0.extend(values.into_iter().map(|value| value as u32));
        self
    }

    fn floats(&mut self, values: &[f32]) -> &mut Self {
        self.0.extend_from_slice(bytemuck::cast_slice(values));
        self
    }
}

/// Records steps, and returns the last one's pixels in a scratch buffer. `draw` records a drawing by its index.
pub(super) fn record(
    gpu: &Gpu,
    encoder: &mut wgpu::CommandEncoder,
    steps: &[Step],
    mut draw: impl FnMut(&mut wgpu::CommandEncoder, usize, &Image<[u8; 4]>) -> Result<(), Error>,
) -> Result<Option<Image<[u8; 4]>>, Error> {
    let is_bytes =
        |index: usize| index + 1 == steps.len() || matches!(steps[index].op, Op::Draw(_));
    let layouts: Vec<_> =
        (0..steps.len()).map(|index| Layout::new(steps[index].extent, is_bytes(index))).collect();
    let mut all_words = Vec::new();
    let mut task = |(step, layout): (&Step, &Layout)| {
        let (mut words, mut origin) = (Words::default(), step.extent.start);
        let op = (!step.extent.is_empty()).then_some(&step.op)?;
        let shader = encode(op, &mut words, &mut origin)?;
        let [first, second] = step.inputs.map(|view| layouts[view.step].rows(&view, origin));
        Some((shader, add_task(&mut all_words, [first, second, layout.all_rows()], &words)))
    };
    let tasks: Vec<_> = steps.iter().zip(&layouts).map(&mut task).collect();
    let all_tasks = upload(gpu, encoder, &all_words)?;

    let (last_readers, mut buffers, mut dispatches) =
        (last_readers(steps), vec![None; steps.len()], Vec::new());
    for (index, step) in steps.iter().enumerate().filter(|(_, step)| !step.extent.is_empty()) {
        let out = layouts[index].allocate(gpu)?;
        if let Op::Draw(drawing) = step.op {
            // The drawing may be given scratch that these still read.
            flush(gpu, encoder, &mut dispatches);
            draw(encoder, drawing, &layouts[index].image(out.clone())?)?;
        } else if let Some((shader, words)) = &tasks[index] {
            let (offset, size) = (4 * words.start as u64, NonZeroU64::new(4 * words.len() as u64));
            let task = BindingResource::Buffer(wgpu::BufferBinding {
                buffer: all_tasks.raw(),
                offset,
                size,
            });
            // An input that is transparent is never read, so any buffer will do.
            let input = |view: View| {
                buffers[view.step].as_ref().map_or_else(|| task.clone(), Buffer::binding)
            };
            let [first, second] = step.inputs.map(input);
            let bindings =
                [("task", task), ("first", first), ("second", second), ("output", out.binding())];
            dispatches.push(gpu.kernel(shader, &[])?.bind(&bindings, layouts[index].groups(gpu))?);
        }
        buffers[index] = Some(out);
        step.sources()
            .filter(|&source| last_readers[source] == index)
            .for_each(|source| buffers[source] = None);
    }
    flush(gpu, encoder, &mut dispatches);
    buffers
        .pop()
        .flatten()
        .zip(layouts.last())
        .map(|(buffer, layout)| layout.image(buffer))
        .transpose()
}

fn flush(gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, dispatches: &mut Vec<Dispatch>) {
    if !dispatches.is_empty() {
        gpu.record(encoder, dispatches);
        dispatches.clear();
    }
}

/// Adds a `Step` of `step.wgsl` where it can be bound, and returns its place.
fn add_task(all: &mut Vec<u32>, rows: [Rows; 3], words: &Words) -> Range<usize> {
    let start = all.len();
    all.extend_from_slice(bytemuck::cast_slice(&rows));
    all.extend(&words.0);
    all.resize(all.len().next_multiple_of(BINDING_WORDS), 0);
    start..all.len()
}

fn upload(
    gpu: &Gpu,
    encoder: &mut wgpu::CommandEncoder,
    words: &[u32],
) -> Result<Buffer<u32>, Error> {
    let buffer = gpu.scratch(words.len())?;
    gpu.write_parts(encoder, &buffer, &[words])?;
    Ok(buffer)
}

/// Records reading a texture at `size`, which is no larger than its own, into premultiplied bytes.
pub(super) fn reduce(
    gpu: &Gpu,
    encoder: &mut wgpu::CommandEncoder,
    texture: &wgpu::TextureView,
    straight: bool,
    size: [u32; 2],
) -> Result<Image<[u8; 4]>, Error> {
    let (layout, mut words, mut task) =
        (Layout::new(Extent::of_size(size), true), Words::default(), Vec::new());
    words.ints([straight.into(), texture.texture().format().is_srgb().into()]);
    add_task(&mut task, [Rows::default(), Rows::default(), layout.all_rows()], &words);
    let (task, out) = (upload(gpu, encoder, &task)?, layout.allocate(gpu)?);
    let bindings = [
        ("task", task.binding()),
        ("image", BindingResource::TextureView(texture)),
        ("output", out.binding()),
    ];
    gpu.kernel(&shaders::REDUCE, &[])?.dispatch(encoder, &bindings, layout.groups(gpu))?;
    layout.image(out)
}

/// Writes a step's words and returns its shader, unless it is a drawing. `origin` is the step's first pixel, and becomes the pixel that its
/// inputs count from.
fn encode(op: &Op, words: &mut Words, origin: &mut [i64; 2]) -> Option<&'static Shader> {
    let (shader, _) = match op {
        Op::Blend(mix) => {
            (&shaders::BLEND, words.ints([*mix as i64 | (Compose::SrcOver as i64) << 8]))
        }
        Op::ColorMatrix(matrix) => (&shaders::COLOR_MATRIX, words.floats(matrix)),
        Op::ColorSpace { to_linear } => (&shaders::COLOR_SPACE, words.ints([(*to_linear).into()])),
        Op::Composite(how) => {
            words.floats(&how.first).floats(&how.second).floats(&[how.product]);
            (&shaders::COMPOSITE, words.floats(&how.constant))
        }
        Op::Convolve(kernel) => {
            words.ints(kernel.size.map(i64::from)).ints(kernel.target).floats(&[kernel.bias]);
            (&shaders::CONVOLVE, words.ints([kernel.preserve_alpha.into()]).floats(&kernel.weights))
        }
        Op::Displace { scale, channels } => {
            (&shaders::DISPLACE, words.floats(scale).ints(channels.map(|channel| channel as i64)))
        }
        Op::Lighting(lit) => {
            let from_origin = |at: [i64; 2], less: i64| {
                [0, 1].map(|axis| {
                    (at[axis] - less - origin[axis]).clamp(i32::MIN.into(), i32::MAX.into())
                })
            };
            words.ints(from_origin(lit.edges.start, 0)).ints(from_origin(lit.edges.end, 1));
            words.floats(&lit.pitch.map(|pitch| lit.height / pitch)).floats(&lit.color);
            words.floats(&[lit.shininess.unwrap_or(0.0)]).floats(lit.ray(*origin).as_flattened());
            match lit.spot() {
                Some(spot) => words
                    .floats(&[CONE_SOFTNESS])
                    .floats(&spot.axis)
                    .floats(&[spot.exponent, spot.cone]),
                None => words.floats(&[0.0]),
            };
            (&shaders::LIGHTING, words)
        }
        Op::Morphology { dilate } => (&shaders::MORPHOLOGY, words.ints([(*dilate).into()])),
        Op::Resample(pass) => {
            let phase = pass.phase(origin[pass.axis]) as i64;
            origin[pass.axis] = pass.first(origin[pass.axis]);
            words.ints([pass.axis as i64, pass.stride, pass.phases, phase, pass.taps as i64]);
            (&shaders::RESAMPLE, words.floats(&pass.weights))
        }
        Op::Tile { cell, extend } => {
            let [across, down] =
                [0, 1].map(|axis| near_cell(cell, axis, *extend, &mut origin[axis]));
            (&shaders::TILE, words.ints([*extend as i64, across[0], down[0], across[1], down[1]]))
        }
        Op::Transfer(curves) => (&shaders::TRANSFER, encode_curves(curves, words)),
        Op::Turbulence(noise) => {
            let lattice = noise.lattice();
            words.ints([noise.octaves.into(), noise.fractal.into()]);
            words.floats(&noise.frequency.map(|frequency| frequency as f32));
            words.floats(noise.place(*origin).as_flattened()).ints(lattice.order.map(i64::from));
            (&shaders::TURBULENCE, words.floats(lattice.gradients.as_flattened()))
        }
        Op::Draw(_) => return None,
    };
    Some(shader)
}

/// Along one axis, the size of the part of a cell that a step can read, and where the step's first pixel lies from
/// that part's start. `origin` goes from that pixel to that start.
fn near_cell(cell: &Extent, axis: usize, extend: Extend, origin: &mut i64) -> [i64; 2] {
    let (at, len) = (*origin - cell.start[axis], cell.len(axis));
    let first = extended(at, len, extend);
    let (start, end) = ((first - MAX_CELL_REACH).max(0), (first + MAX_CELL_REACH).min(len));
    *origin = cell.start[axis] + start;
    let at = match extend {
        Extend::Pad => (at - start).clamp(-MAX_CELL_REACH, 3 * MAX_CELL_REACH),
        Extend::Reflect if at.div_euclid(len) % 2 != 0 => 2 * (end - start) - 1 - (first - start),
        Extend::Repeat | Extend::Reflect => first - start,
    };
    [end - start, at]
}

fn encode_curves<'a>(curves: &[Curve; 4], words: &'a mut Words) -> &'a mut Words {
    const FIRST_TABLE: usize = 17;

    let mut tables = Vec::new();
    words.floats(&[STEP_SLACK]);
    for curve in curves {
        let (kind, values) = match curve {
            &Curve::Power { amplitude, exponent, offset } => {
                words.ints([0]).floats(&[amplitude, exponent, offset]);
                continue;
            }
            Curve::Table(values) => (1, values),
            Curve::Discrete(values) => (2, values),
        };
        words.ints([kind, (FIRST_TABLE + tables.len()) as i64, values.len() as i64, 0]);
        tables.extend(values);
    }
    words.floats(&tables)
}

#[cfg(test)]
mod tests {
    use twinpass_gpu_core::testing::wgsl_layout;

    use super::*;

    #[test]
    fn a_view_has_the_layout_of_the_shaders() {
        assert_eq!(wgsl_layout(&shaders::COMPOSITE, "View").0 as usize, size_of::<Rows>());
    }
}
