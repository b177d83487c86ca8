//! A kernel of one's own: a box blur as a shader and a CPU twin, on a picture of any size.
//!
//! It needs `twinpass-gpu-core`, `bytemuck` and `rayon`.

use rayon::prelude::*;
use twinpass_gpu_core::{Download, Image, Job, Kernel};
use twinpass_gpu_core::{Error, Gpu, Plane, PlaneMut, Planner, Region, Shader, block_on};

const SOFTEN: Shader = Shader::foreign("soften", include_str!("soften.wgsl"));
/// The shader's `@workgroup_size`.
const TILE: [u32; 2] = [16, 8];

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Params {
    input_size: [u32; 2],
    output_size: [u32; 2],
    corner: [u32; 2],
    input_stride: u32,
    output_stride: u32,
}

/// The CPU twin.
fn soften(input: Plane<'_, u32>, output: PlaneMut<'_, u32>, radius: u32) {
    let taps = |centre: u32, side: u32| {
        (centre..=centre + 2 * radius).map(move |at| at.saturating_sub(radius).min(side - 1))
    };
    output.par_bands(16).for_each(|(top, mut band)| {
        for y in 0..band.height() {
            for (x, mean) in (0..).zip(band.row_mut(y)) {
                let row_sum = |y| taps(x, input.width()).map(move |x| input.row(y)[x as usize]);
                let sum: u32 = taps(top + y, input.height()).flat_map(row_sum).sum();
                *mean = sum / (2 * radius + 1).pow(2);
            }
        }
    });
}

/// The same on the device, from host memory to host memory.
async fn run(
    gpu: &Gpu,
    input: Plane<'_, u32>,
    mut output: PlaneMut<'_, u32>,
    radius: u32,
) -> Result<(), Error> {
    let kernel = gpu.kernel(&SOFTEN, &[("RADIUS", radius.into())])?;
    let regions = Planner::new(input.size()).halo([radius; 2]).tile(TILE).regions(|extent| {
        let [width, height] = extent.window;
        let bytes = 4 * Image::<u32>::padded_stride(width) as u64 * u64::from(height);
        let [across, down] = gpu.dispatch_demands("a region", extent.area, TILE);
        [gpu.binding_demand("a region's input", bytes), across, down]
    })?;
    let mut runner = gpu.runner(regions);
    while let Some((Region { area, .. }, download)) =
        runner.advance(|job, region| record(gpu, job, &kernel, input, region))?
    {
        download.read_into(output.reborrow().crop(area.columns(), area.rows())).await?;
    }
    Ok(())
}

fn record(
    gpu: &Gpu,
    job: &mut Job,
    kernel: &Kernel,
    input: Plane<'_, u32>,
    &Region { area, window, .. }: &Region,
) -> Result<Download<u32>, Error> {
    let input = job.upload(input.crop(window.columns(), window.rows()))?;
    let output = job.image::<u32>(area.width, area.height)?;
    let params = gpu.uniform(&Params {
        input_size: window.size(),
        output_size: area.size(),
        corner: [area.x - window.x, area.y - window.y],
        input_stride: input.stride() as u32,
        output_stride: output.stride() as u32,
    })?;
    let bindings =
        [("params", params.binding()), ("input", input.binding()), ("output", output.binding())];
    let groups = [area.width.div_ceil(TILE[0]), area.height.div_ceil(TILE[1]), 1];
    kernel.dispatch(job.encoder(), &bindings, groups)?;
    job.download_image(&output)
}

fn compare(gpu: &Gpu) -> Result<(), Error> {
    let (width, height, radius) = (301, 203, 2);
    let samples: Vec<u32> = (0..width * height).map(|index| index * 7919 % 251).collect();
    let input = Plane::new(&samples, width, height)?;
    let (mut twin, mut device) = (vec![0; samples.len()], vec![0; samples.len()]);
    soften(input, PlaneMut::new(&mut twin, width, height)?, radius);
    block_on(run(gpu, input, PlaneMut::new(&mut device, width, height)?, radius))?;
    assert!(twin == device, "the shader and its twin differ");
    println!("{} agrees with the twin", gpu.info().name);
    Ok(())
}

fn main() -> Result<(), Error> {
    compare(&Gpu::request()?)
}

#[test]
fn the_shader_matches_its_twin_whole_and_in_regions() {
    use twinpass_gpu_core::testing::{gpu, limited_gpu};

    gpu().into_iter().chain(&limited_gpu(16 << 10)).try_for_each(compare).unwrap();
}
