//! `gpu-core`: what every job pays for a dispatch, an upload and a readback.

use anyhow::ensure;
use twinpass_gpu_core::{Gpu, Plane, PlaneMut, block_on};
use twinpass_shaders::gpu_core::COPY;

use crate::harness::Bench;

pub(crate) fn run(bench: &Bench) -> anyhow::Result<()> {
    match bench.wants("gpu-core/transfers").then(|| bench.gpu()).flatten() {
        Some(gpu) => time_transfers(bench, gpu),
        None => Ok(()),
    }
}

fn time_transfers(bench: &Bench, gpu: &Gpu) -> anyhow::Result<()> {
    // 96 MiB, as a 24 MP picture of four bytes a pixel.
    let (width, height) = (6144, if bench.args.small { 64 } else { 4096 });
    let words: Vec<u32> = (0..width * height).collect();
    let plane = Plane::new(&words, width, height)?;
    let wait = bench.time_host(gpu, || Ok(block_on(gpu.job().finish())?))?;
    bench.report("gpu-core/transfers/submit-and-wait", wait, None);

    let source = gpu.image::<u32>(width, height)?;
    let unstaged = bench.time_host(gpu, || {
        gpu.queue().write_buffer(source.buffer().raw(), 0, bytemuck::cast_slice(&words));
        Ok(block_on(gpu.job().finish())?)
    })?;
    let upload = bench.time_host(gpu, || {
        let mut job = gpu.job();
        job.upload(plane)?;
        Ok(block_on(job.finish())?)
    })?;
    bench.report("gpu-core/transfers/upload", upload, Some(("write_buffer", unstaged)));

    let destination = gpu.image::<u32>(width, height)?;
    let kernel = gpu.kernel(&COPY, &[])?;
    let bindings = [(0, source.binding()), (1, destination.binding())];
    let groups = gpu.spread((width * height).div_ceil(4 * 256));
    let copy =
        bench.time_kernel(gpu, |encoder| Ok(kernel.dispatch(encoder, &bindings, groups)?))?;
    bench.report("gpu-core/transfers/copy", copy, None);

    let mut back = vec![0; words.len()];
    let readback = bench.time_host(gpu, || {
        let mut job = gpu.job();
        let download = job.download_image(&destination)?;
        job.submit()?;
        Ok(block_on(download.read_into(PlaneMut::new(&mut back, width, height)?))?)
    })?;
    ensure!(back == words, "the words came back changed");
    bench.report("gpu-core/transfers/readback", readback, None);
    Ok(())
}
