//! The second stage of a frame that is warped or scaled, as `resample.wgsl` makes it.

use twinpass_gpu_core::{Buffer, Dispatch, Gpu, Kernel, Placement, Rect};
use twinpass_shaders::demosaic::RESAMPLE;

use super::frame::Frame;
use super::pipeline::{Bound, Pipeline, store_overrides};
use super::regions::{Budget, Region, cut};
use crate::Error;
use crate::plan::{Plan, Span};
use crate::resampling::{MAX_WARPS, Resampling};

/// The pixels of a workgroup.
const TILE: [u32; 2] = [16, 8];

#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Lenses {
    radial: [[f32; 4]; 3 * MAX_WARPS],
    tangential: [[f32; 4]; 3 * MAX_WARPS],
    circles: [[f32; 4]; MAX_WARPS],
    start: [f32; 2],
    step: [f32; 2],
    corner: [f32; 2],
    size: [u32; 2],
    count: u32,
    padding: [u32; 3],
}

impl Lenses {
    fn new(resampling: &Resampling, bounds: Rect) -> Self {
        let mut lenses = Self {
            start: resampling.start,
            step: resampling.step,
            corner: bounds.origin().map(|at| at as f32),
            size: bounds.size(),
            count: resampling.lenses.len() as u32,
            ..bytemuck::Zeroable::zeroed()
        };
        for (i, lens) in resampling.lenses.iter().enumerate() {
            lenses.circles[i] =
                [lens.centre_px[0], lens.centre_px[1], lens.radius_px, lens.radius_px.recip()];
            for (plane, [r0, r1, r2, r3, t0, t1]) in (3 * i..).zip(lens.planes) {
                (lenses.radial[plane], lenses.tangential[plane]) =
                    ([r0, r1, r2, r3], [t0, t1, 0.0, 0.0]);
            }
        }
        lenses
    }
}

/// Makes each region from one rectangle of the first stage, which it keeps in scratch.
pub(crate) struct Resampler {
    resampling: Resampling,
    kernel: Kernel,
    camera: Buffer<[f32; 4]>,
    halo: u32,
}

fn bounds(resampling: &Resampling, spans: &[Span; 2]) -> Rect {
    resampling.bounds(spans.each_ref().map(|span| &span.wanted))
}

impl Resampler {
    /// Also gives the regions, and the largest size that the first stage has in them. The plan of
    /// `budget` is for any part of that stage.
    pub(crate) fn new(
        budget: &Budget<'_>,
        resampling: Resampling,
    ) -> Result<(Self, Vec<Region>, [u32; 2]), Error> {
        let (gpu, finish, period) =
            (budget.gpu, &resampling.finish, budget.plan.sensor.cfa.period());
        let transposes = finish.orientation.transposes();
        let largest_source = |step: [u32; 2]| {
            let sizes =
                cut(finish, step).into_iter().map(|spans| bounds(&resampling, &spans).size());
            sizes.fold([0; 2], |a, b| [a[0].max(b[0]), a[1].max(b[1])])
        };
        // The first stage starts and ends on whole cells.
        let in_cells =
            |size: [u32; 2]| size.map(|length| (length + period - 1).next_multiple_of(period));
        let pixels = |[width, height]: [u32; 2]| u64::from(width) * u64::from(height);
        let step = Budget::step(finish, 2, TILE, |size| {
            let source = largest_source(size);
            let mut demands = budget.method(in_cells(source), transposes);
            demands.push(budget.scratch(
                "a band before it is warped",
                size_of::<[f32; 4]>() as u64 * pixels(source),
            ));
            demands.push(budget.picture(size, transposes));
            demands.extend(budget.dispatch(size, TILE, transposes));
            demands
        })?;
        let (source, all_spans) = (largest_source(step), cut(finish, step));

        let mut overrides = store_overrides(Some((finish, budget.memory.format))).to_vec();
        overrides.push(("BY_PLANE", f64::from(resampling.by_plane)));
        let (kernel, camera) =
            (gpu.kernel(&RESAMPLE, &overrides)?, gpu.scratch(pixels(source) as usize)?);
        let resampler = Self { resampling, kernel, camera, halo: budget.program.halo };
        let region = |spans: [Span; 2]| {
            let (_, first) =
                resampler.first_stage(budget.plan, bounds(&resampler.resampling, &spans))?;
            Ok(Region {
                window: first.window,
                ..Region::new(&resampler.resampling.finish, spans, 0)
            })
        };
        let regions = all_spans.into_iter().map(region).collect::<Result<_, Error>>()?;
        Ok((resampler, regions, in_cells(source)))
    }

    fn first_stage(&self, plan: &Plan, bounds: Rect) -> Result<(Plan, Region), Error> {
        let plan = Plan::new(plan.sensor, &self.resampling.first_stage(bounds), bounds.size())?;
        let spans =
            plan.finish.axes.each_ref().map(|axis| axis.spans(axis.extent()).swap_remove(0));
        let region = Region::new(&plan.finish, spans, self.halo);
        Ok((plan, region))
    }

    /// The dispatches of both stages that make `region`.
    pub(crate) fn bind(
        &self,
        gpu: &Gpu,
        (pipeline, plan): (&Pipeline, &Plan),
        region: &Region,
        [mosaic, picture]: [Bound<'_>; 2],
    ) -> Result<Vec<Dispatch>, Error> {
        let bounds = bounds(&self.resampling, &region.spans);
        let (first_plan, first_region) = self.first_stage(plan, bounds)?;
        let camera = (self.camera.binding(), Placement { start: 0, stride: bounds.width });
        let mut dispatches = pipeline.bind(gpu, &first_plan, &first_region, [mosaic, camera])?;

        let plan = Plan { finish: self.resampling.finish.clone(), ..first_plan };
        let frame = gpu.uniform(&Frame::new(&plan, region, Placement::default(), picture.1))?;
        let lenses = gpu.uniform(&Lenses::new(&self.resampling, bounds))?;
        let bindings = [
            ("frame", frame.binding()),
            ("lenses", lenses.binding()),
            ("camera", self.camera.binding()),
            ("gain_map", pipeline.gain_map.binding()),
            ("picture", picture.0),
        ];
        let [x, y] = [0, 1].map(|axis| region.spans[axis].extent().div_ceil(TILE[axis]));
        dispatches.push(self.kernel.bind(&bindings, [x, y, 1])?);
        Ok(dispatches)
    }
}

#[cfg(test)]
#[test]
fn lenses_layout_matches_the_shader() {
    twinpass_gpu_core::assert_layout!(
        RESAMPLE,
        Lenses { radial, tangential, circles, start, step, corner, size, count }
    );
}
