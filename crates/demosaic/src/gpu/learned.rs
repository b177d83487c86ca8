//! The passes of a learned tier: the front, the 3x3 layers, and the head, which also develops.

use half::f16;
use twinpass_gpu_core::wgpu::{CooperativeScalarType, DeviceType};
use twinpass_gpu_core::{Gpu, Tier};
use twinpass_shaders::demosaic::learned::{Form, Matrix, NETWORKS, SHADERS};

use super::program::{Pass, Program, Slot};
use crate::Method;
use crate::cfa::Layout;

/// The cells that a workgroup makes: with one to a thread, and with a column to a thread.
const TILE: [u32; 2] = [32, 8];
const TALL_TILE: [u32; 2] = [32, 16];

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
    let (cell, depth) = (network.cell as u32, network.hidden.len() as u32);
    let pass = |shader, constant: Option<_>, tile: [u32; 2], layers_left, slots, values: Vec<f32>| {
        let weights = if form.is_half() {
            values.into_iter().flat_map(|value| f16::from_f32(value).to_le_bytes()).collect()
        } else {
            values.into_iter().flat_map(f32::to_le_bytes).collect()
        };
        Pass {
            constants: constant.into_iter().collect(),
            margin: layers_left * cell,
            slots,
            weights,
            ..Pass::new(shader, tile.map(|cells| cells * cell))
        }
    };
    let looped = |matrices: &[&Matrix]| {
        matrices.iter().filter(|_| form == Form::Looped).flat_map(|matrix| block_order(matrix)).collect()
    };

    let noise = Some(("NOISY", f64::from(noisy)));
    let mut passes = vec![pass(stages.front, noise, TILE, depth, &[Mosaic, Next], looped(&[&network.front]))];
    for (layer, left) in network.hidden.iter().zip((0..depth).rev()) {
        if !form.fuses(network) {
            let order = if form == Form::Matrices { matrix_order } else { looped_order };
            passes.push(pass(stages.hidden, None, TALL_TILE, left, &[Previous, Next], order(layer)));
        } else if left > 0 {
            let which = Some(("LAYER", f64::from(depth - 1 - left)));
            passes.push(pass(stages.hidden, which, TILE, left, &[Previous, Next], Vec::new()));
        }
    }
    let last = looped(&[&network.bank, &network.gates, &network.mix]);
    passes.push(pass(stages.head, noise, TILE, 0, &[Mosaic, Previous, Picture], last));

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
    in_blocks(layer, 4, |index| (index / 16 * 4 + index % 4, index / 4 % 4))
}

/// A layer's weights as `hidden_matrix.wgsl` reads them.
fn matrix_order(layer: &Matrix) -> Vec<f32> {
    in_blocks(layer, 16, |index| (index / 16, index % 16))
}

/// By up to 16 outputs, column of taps, `inputs` channels and row of taps. `place` gives the output and
/// the channel of each weight within such a block.
fn in_blocks(layer: &Matrix, inputs: usize, place: fn(usize) -> (usize, usize)) -> Vec<f32> {
    let channels = layer.outputs();
    let mut weights = Vec::with_capacity(layer.values.len());
    for first_output in (0..channels).step_by(16) {
        for column in 0..3 {
            for first_input in (0..channels).step_by(inputs) {
                for row in 0..3 {
                    let tap = (3 * row + column) * channels + first_input;
                    let block = (0..channels.min(16) * inputs).map(place);
                    weights.extend(block.map(|(output, input)| layer.get(first_output + output, tap + input)));
                }
            }
        }
    }
    weights
}
