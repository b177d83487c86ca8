//! The uniform of one region, as `frame.wgsl` declares it.

use twinpass_gpu_core::Placement;

use super::regions::Region;
use crate::plan::Plan;

#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Frame {
    black: [f32; 4],
    gain: [f32; 4],
    ceiling: [f32; 4],
    inverse_ceiling: [f32; 4],
    noise_shot: [f32; 3],
    mosaic_start: u32,
    noise_read: [f32; 3],
    mosaic_stride: u32,
    matrix: [[f32; 4]; 3],
    picture_step: [i32; 2],
    skip: [u32; 2],
    size: [u32; 2],
    origin: [i32; 2],
    window_start: [i32; 2],
    window_size: [u32; 2],
    sensor_size: [u32; 2],
    first_mirror: [i32; 2],
    last_mirror: [i32; 2],
    map_scale: [f32; 2],
    map_offset: [f32; 2],
    map_size: [u32; 2],
    offset: [f32; 3],
    picture_start: u32,
}

impl Frame {
    /// `mosaic` places the region's window, in bytes, and `picture` its output, in pixels.
    pub(crate) fn new(plan: &Plan, region: &Region, mosaic: Placement, picture: Placement) -> Self {
        let finish = &plan.finish;
        let (spans, window) = (region.spans.each_ref(), region.window);
        let before_window = (plan.sensor.format.row_bytes(window.x) as u32)
            .wrapping_add(window.y.wrapping_mul(mosaic.stride));

        let (flips, steps) =
            (finish.orientation.flips(), finish.orientation.axes([1, picture.stride]));
        let mut picture_start = picture.start;
        let picture_step = [0, 1].map(|axis| {
            // The first pixel of the output is the first wanted one or, if flipped, the last.
            let (first, step) = match flips[axis] {
                true => (spans[axis].extent() - 1, steps[axis].wrapping_neg()),
                false => (spans[axis].skip(), steps[axis]),
            };
            picture_start = picture_start.wrapping_sub(first.wrapping_mul(step));
            step as i32
        });

        let map = finish.gain_map.as_ref();
        let grid = [0, 1]
            .map(|axis| map.map_or([0.0; 2], |map| map.placement(axis, plan.sensor.size[axis])));
        let m = finish.matrix;
        Self {
            black: plan.normalisation.black,
            gain: plan.normalisation.gain,
            ceiling: plan.normalisation.ceiling,
            noise_shot: plan.noise.shot,
            mosaic_start: mosaic.start.wrapping_sub(before_window),
            noise_read: plan.noise.read,
            mosaic_stride: mosaic.stride,
            inverse_ceiling: plan.normalisation.ceiling.map(f32::recip),
            offset: finish.offset,
            picture_start,
            matrix: [0, 1, 2].map(|column| [m[0][column], m[1][column], m[2][column], 0.0]),
            picture_step,
            skip: spans.map(|span| span.skip()),
            size: spans.map(|span| span.extent()),
            origin: spans.map(|span| span.origin),
            window_start: window.origin().map(|at| at as i32),
            window_size: window.size(),
            sensor_size: plan.sensor.size,
            first_mirror: finish.axes.each_ref().map(|axis| axis.mirrors[0]),
            last_mirror: finish.axes.each_ref().map(|axis| axis.mirrors[1]),
            map_scale: grid.map(|[scale, _]| scale),
            map_offset: grid.map(|[_, offset]| offset),
            map_size: map.map_or([1; 2], |map| map.size),
        }
    }
}

#[cfg(test)]
#[test]
fn frame_layout_matches_the_shader() {
    twinpass_gpu_core::assert_layout!(
        twinpass_shaders::demosaic::BILINEAR,
        Frame {
            black,
            gain,
            ceiling,
            inverse_ceiling,
            noise_shot,
            mosaic_start,
            noise_read,
            mosaic_stride,
            matrix,
            picture_step,
            skip,
            size,
            origin,
            window_start,
            window_size,
            sensor_size,
            first_mirror,
            last_mirror,
            map_scale,
            map_offset,
            map_size,
            offset,
            picture_start,
        }
    );
}
