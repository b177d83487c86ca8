//! Cuts a frame into regions that each fit the device's limits.

use std::ops::Range;

use twinpass_gpu_core::{Error, Gpu};

use super::program::Program;
use crate::PixelFormat;
use crate::plan::{Axis, Plan, Span};

/// The most in each of a method's two scratch buffers, and in the staging of a texture.
const MAX_SCRATCH_BYTES: u64 = 32 << 20;

/// Regions are whole rows of the picture until they would be thinner than this, or than their width
/// over `MAX_ASPECT`. After that they are cut the other way too, or halos would be much of the work.
const THIN: u32 = 192;
const MAX_ASPECT: u32 = 16;

/// A rectangle of the picture that one set of dispatches makes.
#[derive(Clone, Debug)]
pub(crate) struct Region {
    /// Along the mosaic's columns and rows.
    pub(crate) spans: [Span; 2],
    /// The samples that it reads.
    pub(crate) window: [Range<u32>; 2],
    /// The columns and rows of the picture that it fills.
    pub(crate) placed: [Range<u32>; 2],
}

/// Where a frame's samples and pixels are.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Memory {
    /// The bytes from row to row of the caller's buffer, or `None` if each window is uploaded.
    pub(crate) mosaic_stride: Option<u64>,
    /// The same for the picture, or `None` if each region is staged.
    pub(crate) picture_stride: Option<u64>,
    pub(crate) format: PixelFormat,
    pub(crate) max_pixels: u64,
}

/// A quantity that grows with a region, and how large it may be.
struct Demand {
    what: &'static str,
    limit: &'static str,
    needed: u64,
    allowed: u64,
    /// The only axis along which a cut helps, if there is just one.
    axis: Option<usize>,
}

/// The first demand of a region of `size` that cannot be met.
fn excess(
    gpu: &Gpu,
    plan: &Plan,
    program: &Program,
    memory: Memory,
    size: [u32; 2],
) -> Option<Demand> {
    const BINDING: &str = "max_storage_buffer_binding_size";
    // Shaders count bytes in 32 bits.
    let binding = gpu.max_binding_bytes().min(1 << 31);
    let scratch = binding.min(MAX_SCRATCH_BYTES);
    // A binding in the caller's buffer starts this much before the first byte that it needs.
    let lead = u64::from(gpu.limits().min_storage_buffer_offset_alignment);
    let orientation = plan.finish.orientation;

    let window =
        [0, 1].map(|i| (size[i] + Axis::window_margin(program.halo)).min(plan.sensor.size[i]));
    let (row, rows) = (plan.sensor.format.row_bytes(window[0]), u64::from(window[1]));
    let mosaic = match memory.mosaic_stride {
        Some(stride) => {
            (stride.saturating_mul(rows - 1).saturating_add(row + lead + 4), binding, Some(1))
        }
        None => (row.next_multiple_of(16) * rows, binding, None),
    };
    let [width, height] = orientation.axes(size).map(u64::from);
    let row = width * u64::from(memory.format.bytes());
    let picture = match memory.picture_stride {
        Some(stride) => {
            let rows_axis = orientation.axes([0, 1])[1];
            (stride.saturating_mul(height - 1).saturating_add(row + lead), binding, Some(rows_axis))
        }
        None => (row.next_multiple_of(256) * height, scratch, None),
    };
    let groups = |axis: usize| {
        let counts = program
            .passes
            .iter()
            .map(|pass| (size[axis] + 2 * pass.margin).div_ceil(pass.tile[axis]));
        let allowed = gpu.limits().max_compute_workgroups_per_dimension;
        (counts.max().unwrap_or(0).into(), allowed.into(), Some(axis))
    };
    [
        ("a band of the mosaic", BINDING, mosaic),
        ("a band of the picture", BINDING, picture),
        ("the method's scratch", BINDING, (program.scratch_bytes(size), scratch, None)),
        ("a band", "pixel budget", (width * height, memory.max_pixels, None)),
        ("a band's width", "max_compute_workgroups_per_dimension", groups(0)),
        ("a band's height", "max_compute_workgroups_per_dimension", groups(1)),
    ]
    .into_iter()
    .map(|(what, limit, (needed, allowed, axis))| Demand { what, limit, needed, allowed, axis })
    .find(|demand| demand.needed > demand.allowed)
}

/// The regions of a frame in the picture's reading order, and the size of the largest.
pub(crate) fn regions(
    gpu: &Gpu,
    plan: &Plan,
    program: &Program,
    memory: Memory,
) -> Result<(Vec<Region>, [u32; 2]), Error> {
    let (axes, orientation) = (&plan.finish.axes, plan.finish.orientation);
    let period = plan.sensor.cfa.period();
    let [columns_axis, rows_axis] = orientation.axes([0, 1]);
    let mut parts = [1, 1];
    let size = loop {
        let size = [0, 1].map(|axis| {
            let (share, tile) = (axes[axis].extent().div_ceil(parts[axis]), program.tile(axis));
            // Whole tiles waste no work at a cut.
            share.next_multiple_of(if parts[axis] > 1 && share > 2 * tile { tile } else { period })
        });
        let Some(Demand { what, limit, needed, allowed, axis }) =
            excess(gpu, plan, program, memory, size)
        else {
            break size;
        };
        let thin =
            size[rows_axis] <= THIN.min(size[columns_axis]).max(size[columns_axis] / MAX_ASPECT);
        let axis = axis.unwrap_or(if thin { columns_axis } else { rows_axis });
        if size[axis] == period {
            return Err(Error::LimitExceeded { what, limit, needed, allowed });
        }
        parts[axis] += parts[axis].div_ceil(8);
    };

    let [across, down] = orientation.axes([0, 1].map(|axis| axes[axis].spans(size[axis])));
    let region = |column: &Span, row: &Span| {
        let spans = orientation.axes([column.clone(), row.clone()]);
        let window = [0, 1].map(|axis| axes[axis].window(&spans[axis], program.halo));
        Region { spans, window, placed: [column.placed.clone(), row.placed.clone()] }
    };
    let regions = down.iter().flat_map(|row| across.iter().map(move |column| region(column, row)));
    Ok((regions.collect(), size))
}
