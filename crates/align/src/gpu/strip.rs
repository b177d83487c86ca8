use std::ops::Range;

use twinpass_gpu_core::{Buffer, Gpu, Job};
use twinpass_shaders::align::{STRIP, STRIP_SUMS};

use crate::Error;
use crate::geometry::X;
use crate::packed::{Packed, SLACK};
use crate::strip::{Candidate, Plan};

/// Threads in a workgroup of either shader.
const THREADS: u32 = 256;
/// Pixels that one thread may read. lavapipe ends a shader's loops after 65,535 iterations, and
/// each reads eight.
const THREAD_PIXELS: u64 = 300_000;
/// Pixel pairs that one submission may compare if nothing is pruned: about 15 ms on an H100.
const SUBMISSION_PIXELS: u64 = 1 << 35;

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
struct Winner {
    low: u32,
    high: u32,
    anchor: u32,
    offset: i32,
}

/// Some rows of a picture on the device, with the running sums of each window in them.
struct Band {
    values: Buffer<u8>,
    invalid: Buffer<u8>,
    sums: Buffer<u32>,
}

pub(super) async fn search(gpu: &Gpu, plan: &Plan) -> Result<Candidate, Error> {
    let widths = [&plan.first, &plan.second].map(|rows| rows.values.size[X] as u32);
    let (window, anchors) = (plan.search.window, plan.search.anchor_count);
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
        masked: [&plan.first, &plan.second].map(|rows| rows.invalid.is_some().into()),
        ..Params::default()
    };
    let straight =
        Params { first_offset: plan.straight_offset(), last_offset: plan.straight_offset(), ..all };
    let offsets = plan.offsets.clone().count() as u32;

    // A band of anchors must fit its rows, its sums and its winners in a binding each.
    let limit = gpu.max_binding_bytes();
    let most_groups = gpu.limits().max_compute_workgroups_per_dimension;
    let anchor_bytes = 4 * u64::from(widths[0] + 1)
        .max(4 * u64::from(offsets.div_ceil(group_offsets).min(most_groups)));
    let rows = (limit.saturating_sub(2 * SLACK as u64) / u64::from(widths[0]))
        .saturating_sub(u64::from(window) - 1);
    let band_anchors = (limit / anchor_bytes).min(rows).clamp(1, most_groups.into()) as u32;

    let kernel = gpu.kernel(&STRIP, &[])?;
    let mut job = gpu.job();
    let second = Band::upload(gpu, &mut job, &plan.second, 0..1, window)?;
    let bound = job.buffer::<u32>(1)?;
    bound.clear(job.encoder());
    let mut best = (u64::MAX, 0, 0);
    for top in (0..anchors).step_by(band_anchors as usize) {
        let count = band_anchors.min(anchors - top);
        let first = Band::upload(gpu, &mut job, &plan.first, top..top + count, window)?;
        let (mut downloads, mut unsubmitted) = (Vec::new(), 0);
        for (part, anchors) in [straight, all]
            .into_iter()
            .take(offsets.min(2) as usize)
            .flat_map(|pass| split(pass, count, pixels, most_groups))
        {
            let offsets = part.last_offset.abs_diff(part.first_offset) + 1;
            let groups = [offsets.div_ceil(group_offsets), anchors, 1];
            let (params, winners) =
                (gpu.uniform(&part)?, job.buffer::<Winner>((groups[0] * anchors) as usize)?);
            let bindings = [
                (0, params.binding()),
                (1, first.values.binding()),
                (2, second.values.binding()),
                (3, first.invalid.binding()),
                (4, second.invalid.binding()),
                (5, first.sums.binding()),
                (6, second.sums.binding()),
                (7, bound.binding()),
                (8, winners.binding()),
            ];
            kernel.dispatch(job.encoder(), &bindings, groups)?;
            downloads.push(job.download(&winners)?);
            unsubmitted += u64::from(offsets) * u64::from(anchors) * pixels;
            if unsubmitted > SUBMISSION_PIXELS / 2 {
                job.submit()?;
                unsubmitted = 0;
            }
        }
        job.submit()?;
        for download in downloads {
            let candidate =
                |w: &Winner| (u64::from(w.high) << 32 | u64::from(w.low), top + w.anchor, w.offset);
            best = download
                .read(|winners| winners.iter().map(candidate).fold(best, Candidate::min))
                .await?;
        }
    }
    Ok(best)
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
    fn upload(
        gpu: &Gpu,
        job: &mut Job,
        rows: &crate::strip::Rows,
        anchors: Range<u32>,
        window: u32,
    ) -> Result<Self, Error> {
        let mut upload = |picture: &Packed| {
            let [start, end] =
                [anchors.start, anchors.end + window - 1].map(|y| picture.position([0, y as i32]));
            job.upload_slice(&picture.bytes[start - SLACK..end + SLACK])
        };
        let values = upload(&rows.values)?;
        let invalid = rows.invalid.as_ref().map_or_else(|| Ok(values.clone()), upload)?;
        let width = rows.values.size[X] as u32;
        let sums = job.buffer(anchors.len() * (width as usize + 1))?;
        let params = gpu.uniform(&SumParams { width, window })?;
        let bindings = [(0, params.binding()), (1, values.binding()), (2, sums.binding())];
        gpu.kernel(&STRIP_SUMS, &[])?.dispatch(
            job.encoder(),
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
    assert_layout!(STRIP_SUMS, SumParams { width, window });
}
