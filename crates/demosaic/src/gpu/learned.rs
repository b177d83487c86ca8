//! The passes of a learned tier: the front, the 3x3 layers, and the head, which also develops.

use half::f16;
use twinpass_gpu_core::wgpu::{CooperativeScalarType, DeviceType};
use twinpass_gpu_core::{Gpu, Tier};
use twinpass_shaders::demosaic::learned::{FUSED, Form, Matrix, NETWORKS, SHADERS};

use super::program::{Pass, Program, Slot};
use crate::Method;
use crate::cfa::Layout;

/// The cells that a workgroup makes: in most passes, in `hidden_looped.wgsl`, and in
/// `hidden_matrix.wgsl` at a dilation of 4.
const TILE: [u32; 2] = [32, 8];
const TALL_TILE: [u32; 2] = [32, 16];
const NARROW_TILE: [u32; 2] = [16, 16];
/// The columns that a workgroup of the single pass reads, and the rows that it makes.
const STRIP: [u32; 2] = [128, 32];

pub(super) fn program(gpu: &Gpu, method: Method, layout: Layout, noisy: bool) -> Program {
    let index = method.network(layout);
    let form = if gpu.info().device_type == DeviceType::Cpu {
        Form::Looped
    } else if !gpu.has(Tier::F16) {
        Form::Single
    } else if NETWORKS[index].suits_matrices() && has_matrices(gpu) {
        Form::Matrices
    } else {
        Form::Half
    };
    program_in(form, index, noisy)
}

fn program_in(form: Form, index: usize, noisy: bool) -> Program {
    use Slot::{Mosaic, Next, Picture, Previous};
    let (network, stages) = (&NETWORKS[index], &SHADERS[index][form as usize]);
    let (cell, depth) = (network.cell as u32, network.spread() as u32);
    let noise = Some(("NOISY", f64::from(noisy || form == Form::Looped)));
    if index == 0 && form == Form::Half {
        let strip = [STRIP[0] - 2 * (depth + 1), STRIP[1]].map(|cells| cells * cell);
        let pass = Pass { constants: noise.into_iter().collect(), ..Pass::new(FUSED, strip) };
        return Program::single(network.halo() as u32, pass);
    }
    let pass =
        |shader, constant: Option<_>, tile: [u32; 2], cells_left, slots, values: Vec<f32>| {
            let weights = if form.is_half() {
                values.into_iter().flat_map(|value| f16::from_f32(value).to_le_bytes()).collect()
            } else {
                values.into_iter().flat_map(f32::to_le_bytes).collect()
            };
            Pass {
                constants: constant.into_iter().collect(),
                margin: cells_left * cell,
                slots,
                weights,
                ..Pass::new(shader, tile.map(|cells| cells * cell))
            }
        };
    let looped = |matrices: &[&Matrix]| {
        matrices
            .iter()
            .filter(|_| form == Form::Looped)
            .flat_map(|matrix| block_order(matrix))
            .collect()
    };

    let mut passes =
        vec![pass(stages.front, noise, TILE, depth, &[Mosaic, Next], looped(&[&network.front]))];
    for (index, (layer, dilation, left)) in network.layers().enumerate() {
        let dilated = Some(("DILATION", dilation as f64));
        let (constant, tile, weights) = if form == Form::Matrices {
            (dilated, if dilation > 2 { NARROW_TILE } else { TILE }, matrix_order(layer))
        } else if !form.fuses(network) {
            (dilated, TALL_TILE, looped_order(layer))
        } else if left > 0 {
            (Some(("LAYER", index as f64)), TILE, Vec::new())
        } else {
            break;
        };
        passes.push(pass(stages.hidden, constant, tile, left as u32, &[Previous, Next], weights));
    }
    let last = looped(&[&network.bank, &network.gates, &network.mix]);
    passes.push(pass(stages.back, noise, TILE, 0, &[Mosaic, Previous, Picture], last));

    let cell_bytes = network.channels() as u32 * if form.is_half() { 2 } else { 4 };
    let scratch_bytes_per_pixel = cell_bytes.div_ceil(cell * cell);
    Program { halo: network.halo() as u32, passes, scratch_bytes_per_pixel }
}

/// Whether the device has what `hidden_matrix.wgsl` is written for.
fn has_matrices(gpu: &Gpu) -> bool {
    let info = gpu.info();
    gpu.has(Tier::Subgroups)
        && [info.subgroup_min_size, info.subgroup_max_size] == [32; 2]
        && gpu.cooperative_matrices().iter().any(|shape| {
            [shape.m_size, shape.n_size, shape.k_size] == [16; 3]
                && [shape.ab_type, shape.cr_type] == [CooperativeScalarType::F16; 2]
        })
}

/// A matrix as rows of 4x4 blocks, each column by column.
fn block_order(matrix: &Matrix) -> impl Iterator<Item = f32> {
    let inputs = matrix.inputs.next_multiple_of(4);
    (0..matrix.outputs().next_multiple_of(4) * inputs)
        .map(move |index| matrix.get(index / (4 * inputs) * 4 + index % 4, index / 4 % inputs))
}

/// A layer's weights as `hidden_looped.wgsl` reads them.
fn looped_order(layer: &Matrix) -> Vec<f32> {
    let (channels, batch) = (layer.outputs(), layer.outputs().min(16));
    let weight = |index| {
        let [first, column, quad, row, group, turn, output] =
            digits(index, [channels / batch, 3, channels / 4, 3, batch / 4, 4, 4]);
        layer.get(
            first * batch + 4 * group + output,
            (3 * row + column) * channels + 4 * quad + (output ^ turn),
        )
    };
    (0..layer.values.len()).map(weight).collect()
}

/// A layer's weights as `hidden_matrix.wgsl` reads them.
fn matrix_order(layer: &Matrix) -> Vec<f32> {
    let channels = layer.outputs();
    let weight = |index| {
        let [inputs, column, outputs, row, output, input] =
            digits(index, [channels / 16, 3, channels / 16, 3, 16, 16]);
        layer.get(16 * outputs + output, (3 * row + column) * channels + 16 * inputs + input)
    };
    (0..layer.values.len()).map(weight).collect()
}

/// The coordinates of element `index` of an array of this shape, whose last axis varies fastest.
fn digits<const N: usize>(mut index: usize, mut shape: [usize; N]) -> [usize; N] {
    for length in shape.iter_mut().rev() {
        (index, *length) = (index / *length, index % *length);
    }
    shape
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use twinpass_gpu_core::testing;

    use super::*;
    use crate::gpu::pipeline::Loaded;
    use crate::{Cfa, Demosaicer, Mosaic, Noise, Options, Plane, PlaneMut, demosaic};

    /// A device picks one form, so the others are forced here. A software driver, which takes
    /// seconds to compile literal weights, tries Bayer `fast` and the default method.
    #[test]
    fn every_form_that_the_device_can_run_matches_the_twin() {
        let Some(gpu) = testing::gpu() else { return };
        let software = gpu.info().device_type == DeviceType::Cpu;
        let (width, height) = (203, 117);
        let sample = |i: u32| {
            let (x, y) = ((i % width) as f32, (i / width) as f32);
            0.4 + 0.3 * ((x * x + y * y) * 0.004).sin()
                + (i.wrapping_mul(2_654_435_761) >> 24) as f32 / 4e3
        };
        let samples: Vec<f32> = (0..width * height).map(sample).collect();
        for (index, network) in NETWORKS.iter().enumerate() {
            if software && ![0, 1, 4].contains(&index) {
                continue;
            }
            let cfa = [Cfa::RGGB, Cfa::XTRANS][index / 3];
            let method = [Method::Fast, Method::Balanced, Method::Best][index % 3];
            let noisy = index % 2 == 0;
            let noise = if noisy { Noise::new(1e-3, 1e-5) } else { Noise::default() };
            let options = Options { method, noise, ..Options::default() };
            let mosaic = Mosaic::new(Plane::new(&samples, width, height).unwrap(), cfa);
            let mut wanted = vec![[0f32; 3]; samples.len()];
            demosaic(&mosaic, PlaneMut::new(&mut wanted, width, height).unwrap(), &options)
                .unwrap();

            // f16 has 11 bits, and its roundings add up over the layers.
            let forms = [
                (Form::Looped, true, 1e-4),
                (Form::Single, true, 1e-4),
                (Form::Half, gpu.has(Tier::F16), 0.015),
                (Form::Matrices, has_matrices(gpu) && network.suits_matrices(), 0.015),
            ];
            for (form, _, tolerance) in forms.into_iter().filter(|&(_, runs, _)| runs) {
                let demosaicer = Demosaicer::new(gpu).unwrap();
                let loaded = Arc::new(Loaded::new(gpu, program_in(form, index, noisy)).unwrap());
                demosaicer.programs.lock().insert((method, cfa.layout, noisy), loaded);
                let mut got = vec![[0f32; 3]; samples.len()];
                demosaicer
                    .run(&mosaic, PlaneMut::new(&mut got, width, height).unwrap(), &options)
                    .unwrap();
                for (got, wanted) in got.as_flattened().iter().zip(wanted.as_flattened()) {
                    assert!(
                        (got - wanted).abs() < tolerance,
                        "{method} on {cfa} as {form:?}: {got} for {wanted}"
                    );
                }
            }
        }
    }
}
