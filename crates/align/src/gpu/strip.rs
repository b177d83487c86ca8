use std::ops::Range;

use twinpass_gpu_core::{Buffer, Demand, Gpu, Planner};
use twinpass_shaders::align::{STRIP, STRIP_BEST, STRIP_SUMS};

use super::recorder::Recorder;
use super::strip_pack::{Input, THREADS};
use crate::Error;
use crate::packed::SLACK;
use crate::strip::plan::{Best, Plan, Search};

/// Pixels that one thread may read. lavapipe ends a shader's loops after 65,535 iterations, and
/// each reads eight.
const THREAD_PIXELS: u64 = 300_000;
/// Pixel pairs that one submission may compare if nothing is pruned: about 15 ms on an H100.
const SUBMISSION_PIXELS: u64 = 1 << 35;
/// Winners that one workgroup reduces.
const MOST_WINNERS: u64 = 1 << 20;

#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Params {
    widths: [u32; 2],
    window: u32,
    first_anchor: u32,
    first_offset: i32,
    last_offset: i32,
    group_offsets: u32,
    prune: u32,
    masked: [u32; 2],
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct SumParams {
    width: u32,
    window: u32,
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct BestParams {
    count: u32,
    top: u32,
    is_first: u32,
    first_offset: i32,
    offset_start: i32,
}

/// The result of a strip search as the device writes it: four words that a shader can read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Winner {
    /// The low half of the score.
    pub low: u32,
    /// The high half of the score.
    pub high: u32,
    /// Its row in the first picture.
    pub anchor: u32,
    /// Its column in the first picture.
    pub offset: i32,
}

impl Winner {
    /// The same result in full, given the search that was recorded.
    pub fn best(self, search: Search) -> Best {
        Best::new(
            (u64::from(self.high) << 32 | u64::from(self.low), self.anchor, self.offset),
            search,
        )
    }
}

/// Some rows of a picture on the device, with the running sums of each window in them.
struct Band {
    values: Buffer<u8>,
    invalid: Option<Buffer<u8>>,
    sums: Buffer<u32>,
}

pub(super) fn record(
    gpu: &Gpu,
    recorder: &mut Recorder<'_>,
    plan: &Plan,
    sources: [Input<'_>; 2],
    winner: &Buffer<Winner>,
) -> Result<(), Error> {
    let _span = tracing::info_span!("record strip search").entered();
    let (widths, Search { window, anchor_count, offset_start, .. }) = (plan.widths, plan.search);
    let pixels = u64::from(window) * u64::from(widths[0].max(widths[1]));
    let group_offsets =
        (THREAD_PIXELS * u64::from(window.min(THREADS)) / pixels).clamp(1, THREADS.into()) as u32;
    let all = Params {
        widths,
        window,
        first_offset: *plan.offsets.start(),
        last_offset: *plan.offsets.end(),
        group_offsets,
        // Bounds are 32-bit sums, and a column can cost 510 a row.
        prune: u32::from(pixels * 510 < u32::MAX.into()),
        ..Params::default()
    };
    let straight =
        Params { first_offset: plan.straight_offset(), last_offset: plan.straight_offset(), ..all };
    let offsets = plan.offsets.clone().count() as u32;
    let passes = &[straight, all][..offsets.min(2) as usize];

    let most_groups = gpu.limits().max_compute_workgroups_per_dimension;
    let groups_per_anchor = u64::from(offsets.div_ceil(group_offsets).min(most_groups));
    let bands = Planner::new([1, anchor_count]).whole_rows().regions(|extent| {
        let (anchors, width) = (u64::from(extent.area[1]), u64::from(widths[0]));
        let (rows, winners) = (anchors + u64::from(window) - 1, anchors * groups_per_anchor);
        let [_, groups] = gpu.dispatch_demands("a band's anchors", extent.area, [1, 1]);
        [
            gpu.binding_demand("a band's rows", rows * width + 2 * SLACK as u64),
            gpu.binding_demand("a band's sums", anchors * (width + 1) * size_of::<u32>() as u64),
            gpu.binding_demand("a band's winners", winners * size_of::<Winner>() as u64),
            Demand::new("a band's winners", "what one workgroup reduces", winners, MOST_WINNERS),
            groups,
        ]
    })?;

    let (search, reduce) = (gpu.kernel(&STRIP, &[])?, gpu.kernel(&STRIP_BEST, &[])?);
    let second = Band::new(gpu, recorder, sources[1], widths[1], 0..1, window)?;
    let bound = recorder.buffer::<u32>(1)?;
    bound.clear(recorder.encoder());
    let (mut is_first, mut unsubmitted) = (1, 0);
    for band in bands {
        let (top, count) = (band.area.y, band.area.height);
        let first = Band::new(gpu, recorder, sources[0], widths[0], top..top + count, window)?;
        let masked = [&first, &second].map(|band| band.invalid.is_some().into());
        let invalid = [&first, &second].map(|band| band.invalid.as_ref().unwrap_or(&band.values));
        for (part, anchors) in
            passes.iter().flat_map(|&pass| split(pass, count, pixels, most_groups))
        {
            let offsets = part.last_offset.abs_diff(part.first_offset) + 1;
            let groups = [offsets.div_ceil(group_offsets), anchors, 1];
            let count = groups[0] * anchors;
            let (params, winners) = (
                gpu.uniform(&Params { masked, ..part })?,
                recorder.buffer::<Winner>(count as usize)?,
            );
            let bindings = [
                ("params", params.binding()),
                ("first", first.values.binding()),
                ("second", second.values.binding()),
                ("first_invalid", invalid[0].binding()),
                ("second_invalid", invalid[1].binding()),
                ("first_sums", first.sums.binding()),
                ("second_sums", second.sums.binding()),
                ("bound", bound.binding()),
                ("winners", winners.binding()),
            ];
            let searching = search.bind(&bindings, groups)?;
            let params = gpu.uniform(&BestParams {
                count,
                top,
                is_first,
                first_offset: all.first_offset,
                offset_start,
            })?;
            let bindings = [
                ("params", params.binding()),
                ("winners", winners.binding()),
                ("result", winner.binding()),
            ];
            gpu.record(recorder.encoder(), &[searching, reduce.bind(&bindings, [1; 3])?]);
            is_first = 0;
            unsubmitted += u64::from(offsets) * u64::from(anchors) * pixels;
            if unsubmitted > SUBMISSION_PIXELS / 2 {
                recorder.flush()?;
                unsubmitted = 0;
            }
        }
    }
    Ok(())
}

/// Cuts a pass into dispatches of bounded work, each with its number of anchors.
fn split(
    pass: Params,
    anchors: u32,
    pixels: u64,
    most_groups: u32,
) -> impl Iterator<Item = (Params, u32)> {
    let candidates = (SUBMISSION_PIXELS / pixels).max(1);
    let offsets = u64::from(pass.last_offset.abs_diff(pass.first_offset) + 1);
    let offsets =
        offsets.min(candidates).min(u64::from(most_groups) * u64::from(pass.group_offsets));
    let step = (candidates / offsets).min(anchors.into()) as u32;
    (0..anchors).step_by(step as usize).flat_map(move |first_anchor| {
        (pass.first_offset..=pass.last_offset).step_by(offsets as usize).map(move |first_offset| {
            let last_offset = pass.last_offset.min(first_offset + offsets as i32 - 1);
            (
                Params { first_anchor, first_offset, last_offset, ..pass },
                step.min(anchors - first_anchor),
            )
        })
    })
}

impl Band {
    fn new(
        gpu: &Gpu,
        recorder: &mut Recorder<'_>,
        source: Input<'_>,
        width: u32,
        anchors: Range<u32>,
        window: u32,
    ) -> Result<Self, Error> {
        let (values, invalid) =
            source.rows(gpu, recorder, anchors.start..anchors.end + window - 1)?;
        let sums = recorder.buffer(anchors.len() * (width as usize + 1))?;
        let params = gpu.uniform(&SumParams { width, window })?;
        let bindings =
            [("params", params.binding()), ("values", values.binding()), ("sums", sums.binding())];
        gpu.kernel(&STRIP_SUMS, &[])?.dispatch(
            recorder.encoder(),
            &bindings,
            [anchors.len() as u32, 1, 1],
        )?;
        Ok(Self { values, invalid, sums })
    }
}

#[test]
fn layouts_match_the_shaders() {
    use twinpass_gpu_core::assert_layout;
    assert_layout!(
        STRIP,
        Params {
            widths,
            window,
            first_anchor,
            first_offset,
            last_offset,
            group_offsets,
            prune,
            masked
        }
    );
    assert_layout!(STRIP, Winner { low, high, anchor, offset });
    assert_layout!(STRIP_BEST, Winner { low, high, anchor, offset });
    assert_layout!(STRIP_BEST, BestParams { count, top, is_first, first_offset, offset_start });
    assert_layout!(STRIP_SUMS, SumParams { width, window });
}
