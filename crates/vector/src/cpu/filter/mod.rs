//! Runs the steps of a filter on the CPU. Each kind of step has a shader of its file's name.

mod blend;
mod color_matrix;
mod color_space;
mod composite;
mod convolve;
mod displace;
mod inputs;
mod lighting;
mod morphology;
mod reader;
mod resample;
mod stored;
mod tile;
mod transfer;
mod turbulence;

use bytemuck::Zeroable;
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;
use twinpass_gpu_core::PlaneMut;

use self::inputs::RUN;
use self::reader::Reader;
pub(crate) use self::stored::Stored;
use self::stored::{Format, write};
use crate::Error;
use crate::graph::{Op, Step};
use crate::lanes::LANES;
use crate::resources::Pool;
use crate::tile::Pixels;

/// The most steps that one run passes through. Each takes a few kilobytes of stack.
const MAX_CHAIN: u32 = 12;
/// A chain of up to this many cheap steps is worked out again for each reader, which is quicker than storing it.
const MAX_REPEATED: u32 = 2;
/// About how many pixels one task makes.
const TASK_PIXELS: usize = 1 << 14;

/// Runs steps, of which the last is not empty, and returns its pixels as bytes. `draw` paints a drawing by its index.
pub(crate) fn run<'a>(
    steps: &[Step],
    pool: &'a Pool,
    draw: impl Fn(usize, PlaneMut<'_, [u8; 4]>) -> Result<(), Error>,
) -> Result<Option<Stored<'a>>, Error> {
    let (level, lifetimes) = (Level::new(), lifetimes(steps));
    let lattice = |step: &Step| match &step.op {
        Op::Turbulence(noise) if !step.extent.is_empty() => Some(noise.lattice()),
        _ => None,
    };
    let lattices: Vec<_> = steps.iter().map(lattice).collect();
    let mut stored: Vec<Option<Stored<'a>>> = steps.iter().map(|_| None).collect();
    let mut alive = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        let Some(last_reader) = lifetimes[index] else { continue };
        let format = match step.op {
            Op::Draw(_) => Format::Bytes,
            _ if index + 1 == steps.len() => Format::Bytes,
            _ if step.black => Format::Alpha,
            _ => Format::Planes,
        };
        let mut out = Stored::new(pool, step.extent, format);
        let reader = Reader { level, steps, stored: &stored, lattices: &lattices, step: index };
        match &step.op {
            &Op::Draw(drawing) => {
                let [width, height] = step.extent.size();
                draw(
                    drawing,
                    PlaneMut::new(bytemuck::cast_slice_mut(out.rows_mut()), width, height)?,
                )?;
            }
            Op::Resample(pass) if !resample::makes_runs(pass) => {
                resample::fill(level, pass, &reader, pool, &mut out);
            }
            _ => fill(&reader, &mut out),
        }
        stored[index] = Some(out);
        for (_, done) in alive.extract_if(.., |&mut (reader, _)| reader <= index) {
            stored[done] = None;
        }
        alive.push((last_reader, index));
    }
    Ok(stored.pop().flatten())
}

/// For each step that must be stored, the last stored step that needs it.
fn lifetimes(steps: &[Step]) -> Vec<Option<usize>> {
    let (mut readers, mut stored) = (vec![0_u32; steps.len()], vec![false; steps.len()]);
    for step in steps {
        step.sources().for_each(|source| readers[source] += 1);
        let reads_around = match &step.op {
            Op::Convolve(_) | Op::Displace { .. } | Op::Lighting(_) | Op::Tile { .. } => true,
            Op::Resample(pass) => resample::makes_runs(pass),
            _ => false,
        };
        stored[step.inputs[0].step] |= reads_around && !step.inputs[0].extent.is_empty();
    }
    // How many steps a run of each passes through. Any but a cheap one counts as more than may be repeated.
    let mut chains = vec![0; steps.len()];
    for (index, step) in steps.iter().enumerate() {
        let cheap = matches!(step.op, Op::ColorMatrix(_) | Op::Composite(_));
        let chain = step.sources().map(|source| chains[source]).sum::<u32>()
            + if cheap { 1 } else { MAX_REPEATED + 1 };
        stored[index] |= index + 1 == steps.len()
            || chain > if readers[index] > 1 { MAX_REPEATED } else { MAX_CHAIN }
            || matches!(&step.op, Op::Draw(_))
            || matches!(&step.op, Op::Resample(pass) if !resample::makes_runs(pass));
        chains[index] = if stored[index] { 0 } else { chain };
    }
    let mut last = vec![0; steps.len()];
    for (index, step) in steps.iter().enumerate().rev() {
        let runs_at = if stored[index] { index } else { last[index] };
        step.sources().for_each(|source| last[source] = last[source].max(runs_at));
    }
    let needed = |index: usize| stored[index] && !steps[index].extent.is_empty();
    (0..steps.len()).map(|index| needed(index).then_some(last[index])).collect()
}

/// Stores all of a step, run by run.
fn fill(reader: &Reader<'_>, out: &mut Stored<'_>) {
    let (extent, format, stride, pitch) = (out.extent, out.format, out.stride, out.pitch());
    let band = TASK_PIXELS.div_ceil(stride);
    out.rows_mut().par_chunks_mut(band * pitch).enumerate().for_each(|(index, rows)| {
        let mut run = Pixels::zeroed();
        for (y, row) in (extent.start[1] + (index * band) as i64..).zip(rows.chunks_mut(pitch)) {
            for x in (0..stride).step_by(RUN) {
                let run = &mut run.0[..RUN.min(stride - x).div_ceil(LANES)];
                reader.evaluate([extent.start[0] + x as i64, y], run);
                dispatch!(reader.level, simd => write(simd, run, format, stride, &mut row[x..]));
            }
        }
    });
}
