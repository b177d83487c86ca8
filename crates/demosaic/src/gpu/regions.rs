//! Cuts a frame into regions that each fit the device's limits.

use twinpass_gpu_core::{self as core, Demand, Error, Gpu, Planner, Rect, Rows};

use super::program::Program;
use crate::PixelFormat;
use crate::plan::{Axis, Finish, Plan, Span};

/// The most in each of a method's scratch buffers, and in a region that is staged.
const MAX_SCRATCH_BYTES: u64 = 32 << 20;
/// The same for a method with at least [`DEEP_HALO`]. In the smaller regions, Bayer `best` spends a
/// quarter of its time on their overlap and on starting its many passes.
const MAX_DEEP_SCRATCH_BYTES: u64 = 128 << 20;
const DEEP_HALO: u32 = 32;

/// A rectangle of the picture that one set of dispatches makes.
#[derive(Clone, Debug)]
pub(crate) struct Region {
    /// Along the mosaic's columns and rows.
    pub(crate) spans: [Span; 2],
    /// The samples that it reads.
    pub(crate) window: Rect,
    /// The pixels that it fills.
    pub(crate) placed: Rect,
}

impl Region {
    pub(crate) fn new(finish: &Finish, spans: [Span; 2], halo: u32) -> Self {
        let [columns, rows] = [0, 1].map(|axis| finish.axes[axis].window(&spans[axis], halo));
        let [across, down] =
            finish.orientation.axes(spans.each_ref().map(|span| span.placed.clone()));
        Self {
            spans,
            window: Rect::from_ranges(columns, rows),
            placed: Rect::from_ranges(across, down),
        }
    }
}

/// The spans of each region of `step`, in the picture's reading order.
pub(crate) fn cut(finish: &Finish, step: [u32; 2]) -> Vec<[Span; 2]> {
    let [across, down] =
        finish.orientation.axes([0, 1].map(|axis| finish.axes[axis].spans(step[axis])));
    let pair = |column: &Span, row: &Span| finish.orientation.axes([column.clone(), row.clone()]);
    down.iter().flat_map(|row| across.iter().map(move |column| pair(column, row))).collect()
}

/// Where a frame's samples and pixels are.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Memory<'a> {
    /// The caller's bytes, or `None` if each window is uploaded.
    pub(crate) mosaic: Option<Rows<'a>>,
    /// The caller's pixels, or `None` if each region is staged.
    pub(crate) picture: Option<Rows<'a>>,
    pub(crate) format: PixelFormat,
    pub(crate) max_pixels: u64,
}

/// What a region needs of a device. Its sizes are along the mosaic's axes, and a planner's along the picture's.
pub(crate) struct Budget<'a> {
    pub(crate) gpu: &'a Gpu,
    pub(crate) plan: &'a Plan,
    pub(crate) program: &'a Program,
    pub(crate) memory: Memory<'a>,
}

impl Budget<'_> {
    /// The largest step between regions of `finish` at which `demands` are met. Regions are a whole
    /// number of `period`s, and large ones of `tile`s.
    pub(crate) fn step(
        finish: &Finish,
        period: u32,
        tile: [u32; 2],
        demands: impl Fn([u32; 2]) -> Vec<Demand>,
    ) -> Result<[u32; 2], Error> {
        let turned = |pair: [u32; 2]| finish.orientation.axes(pair);
        let whole = |size: [u32; 2]| turned(size).map(|length| length.next_multiple_of(period));
        let planner = Planner::new(turned(finish.axes.each_ref().map(Axis::extent)));
        planner
            .period([period; 2])
            .tile(turned(tile))
            .step(|extent| demands(whole(extent.area)))
            .map(turned)
    }

    pub(crate) fn scratch(&self, what: &'static str, bytes: u64) -> Demand {
        let deep = self.program.halo >= DEEP_HALO;
        let most = if deep { MAX_DEEP_SCRATCH_BYTES } else { MAX_SCRATCH_BYTES };
        let allowed = self.gpu.max_binding_bytes().min(most);
        Demand::new(what, "max_storage_buffer_binding_size", bytes, allowed)
    }

    /// For interpolating `size` pixels, in a picture whose rows are the mosaic's columns if `transposes`.
    pub(crate) fn method(&self, size: [u32; 2], transposes: bool) -> Vec<Demand> {
        const WINDOW: &str = "a band of the mosaic";
        let (gpu, program, sensor) = (self.gpu, self.program, &self.plan.sensor);
        let [columns, rows] =
            [0, 1].map(|i| (size[i] + Axis::window_margin(program.halo)).min(sensor.size[i]));
        let row_bytes = sensor.format.row_bytes(columns);
        let window = match self.memory.mosaic {
            Some(bytes) => {
                let down = if transposes { core::Axis::X } else { core::Axis::Y };
                bytes.demand(gpu, WINDOW, [row_bytes as u32, rows]).along(down)
            }
            None => gpu.binding_demand(WINDOW, row_bytes.next_multiple_of(16) * u64::from(rows)),
        };
        let pixels = u64::from(size[0]) * u64::from(size[1]);
        let mut demands = vec![
            window,
            self.scratch("the method's scratch", program.scratch_bytes(size)),
            Demand::new("a band", "pixel budget", pixels, self.memory.max_pixels),
        ];
        for pass in &program.passes {
            demands.extend(self.dispatch(
                size.map(|length| length + 2 * pass.margin),
                pass.tile,
                transposes,
            ));
        }
        demands
    }

    pub(crate) fn dispatch(&self, size: [u32; 2], tile: [u32; 2], transposes: bool) -> [Demand; 2] {
        let [size, tile] = [size, tile].map(|[x, y]| if transposes { [y, x] } else { [x, y] });
        self.gpu.dispatch_demands("a band", size, tile)
    }

    /// For storing `size` pixels.
    pub(crate) fn picture(&self, size: [u32; 2], transposes: bool) -> Demand {
        const PIXELS: &str = "a band of the picture";
        let [width, height] = if transposes { [size[1], size[0]] } else { size };
        match self.memory.picture {
            Some(pixels) => pixels.demand(self.gpu, PIXELS, [width, height]),
            None => {
                let row_bytes = u64::from(width) * u64::from(self.memory.format.bytes());
                self.scratch(PIXELS, row_bytes.next_multiple_of(256) * u64::from(height))
            }
        }
    }

    /// The regions of a frame that is made in one stage, and the size of the largest.
    pub(crate) fn regions(&self) -> Result<(Vec<Region>, [u32; 2]), Error> {
        let (finish, program) = (&self.plan.finish, self.program);
        let transposes = finish.orientation.transposes();
        let step = Self::step(
            finish,
            self.plan.sensor.cfa.period(),
            [program.tile(0), program.tile(1)],
            |size| [self.method(size, transposes), vec![self.picture(size, transposes)]].concat(),
        )?;
        let regions =
            cut(finish, step).into_iter().map(|spans| Region::new(finish, spans, program.halo));
        Ok((regions.collect(), step))
    }
}
