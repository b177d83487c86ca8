//! Demosaic: 14-bit samples in memory to developed 8-bit sRGB.
//!
//! Cases are named `demosaic/KIND/LAYOUT/METHOD`. The kinds are `kernel`, `noisy` (kernel time with
//! noise reduction), `host`, `twin`, and `200mp`.

#[cfg(feature = "peer-flashraw")]
mod flashraw;
mod frame;

use std::cell::LazyCell;
use std::time::Duration;

use anyhow::Result;
use twinpass_demosaic::{Cfa, Demosaicer, Method, MosaicBuffer, Noise, Options, PlaneMut};
use twinpass_gpu_core::{Gpu, Image, Shader, block_on};

use crate::harness::{Bench, Clock, Sample};
use frame::Frame;

/// Reads two bytes and writes four for each pixel, as every method must.
const COPY_FLOOR: Shader = Shader::foreign("bench/demosaic_floor", include_str!("floor.wgsl"));
/// About ISO 1600 on a small sensor.
const NOISE: Noise = Noise::new(4e-4, 4e-6);

/// A peer's name and time.
type Beside = Option<(&'static str, Sample)>;

/// Methods and their cases' names.
type Cases = [(Method, String)];

/// The wanted cases of one kind and layout, if there are any.
fn wanted(bench: &Bench, kind: &str, layout: &str) -> Option<Box<Cases>> {
    let methods = Method::ALL.iter().filter(|&&m| m != Method::Ahd || layout == "bayer");
    let cases = methods.map(|&method| (method, format!("demosaic/{kind}/{layout}/{method}")));
    let cases: Box<Cases> = cases.filter(|(_, name)| bench.wants(name)).collect();
    (!cases.is_empty()).then_some(cases)
}

pub(crate) fn run(bench: &Bench) -> Result<()> {
    // The second is the size of a 200 MP phone sensor.
    let (size, large_size) =
        if bench.args.small { ([300, 200], [816, 614]) } else { ([6000, 4000], [16320, 12288]) };
    for (layout, cfa) in [("bayer", Cfa::RGGB), ("xtrans", Cfa::XTRANS)] {
        let frame = LazyCell::new(|| Frame::new(size, cfa));
        let on_gpu = |kind| Some((wanted(bench, kind, layout)?, bench.gpu()?));
        if let Some((cases, gpu)) = on_gpu("kernel") {
            kernels(bench, gpu, &cases, &frame, Noise::NONE)?;
        }
        if let Some((cases, gpu)) = on_gpu("noisy") {
            kernels(bench, gpu, &cases, &frame, NOISE)?;
        }
        if let Some((cases, gpu)) = on_gpu("host") {
            host_to_host(bench, gpu, &cases, &frame)?;
        }
        if let Some(cases) = wanted(bench, "twin", layout).filter(|_| bench.cpu()) {
            twins(bench, &cases, &frame)?;
        }
        if let Some((cases, gpu)) = on_gpu("200mp") {
            large(bench, gpu, &cases, &frame, &Frame::new(large_size, cfa))?;
        }
    }
    Ok(())
}

/// Measures twice and keeps the second. A card that has idled through a compilation or a check
/// lowers its clock by more than half, and takes tenths of a second to raise it.
fn warm(mut time: impl FnMut() -> Result<Sample>) -> Result<Sample> {
    time()?;
    time()
}

fn kernels(bench: &Bench, gpu: &Gpu, cases: &Cases, frame: &Frame, noise: Noise) -> Result<()> {
    let [width, height] = frame.size;
    let demosaicer = Demosaicer::new(gpu)?;
    let samples = Image::new(gpu.buffer_from(&frame.samples)?, width, height, width as usize)?;
    let mosaic = MosaicBuffer::new(&samples, frame.cfa).with_levels(Frame::levels());
    let picture = gpu.image::<[u8; 4]>(width, height)?;

    let copy = gpu.kernel(&COPY_FLOOR, &[])?;
    let bindings = [(0, samples.binding()), (1, picture.binding())];
    let groups = gpu.spread((width * height).div_ceil(4 * 256));
    let floor =
        warm(|| bench.time_kernel(gpu, |encoder| Ok(copy.dispatch(encoder, &bindings, groups)?)))?;

    for (method, case) in cases {
        let options = Frame::options(*method, noise);
        let sample = warm(|| {
            bench.time_kernel(gpu, |encoder| {
                Ok(demosaicer.encode(encoder, &mosaic, &picture, &options)?)
            })
        })?;
        bench.report(case, sample, Some(("copy floor", floor)));
        let mut job = gpu.job();
        let download = job.download_image(&picture)?;
        job.submit()?;
        frame.check(case, &block_on(download.to_vec())?, &options)?;
    }
    Ok(())
}

fn host_to_host(bench: &Bench, gpu: &Gpu, cases: &Cases, frame: &Frame) -> Result<()> {
    let demosaicer = Demosaicer::new(gpu)?;
    let mut picture = frame.picture();
    #[cfg(feature = "peer-flashraw")]
    let peer: Beside = Some(flashraw::gpu_bilinear(bench, gpu, frame)?);
    #[cfg(not(feature = "peer-flashraw"))]
    let peer: Beside = None;
    for (method, case) in cases {
        let options = Frame::options(*method, Noise::NONE);
        let sample =
            warm(|| bench.time_host(gpu, || develop(&demosaicer, frame, &mut picture, &options)))?;
        bench.report(case, sample, peer);
        frame.check(case, &picture, &options)?;
    }
    Ok(())
}

fn twins(bench: &Bench, cases: &Cases, frame: &Frame) -> Result<()> {
    let [width, height] = frame.size;
    let mut picture = frame.picture();
    for (method, case) in cases {
        let options = Frame::options(*method, Noise::NONE);
        let sample = bench.time_cpu(|| {
            let out = PlaneMut::new(&mut picture, width, height)?;
            Ok(twinpass_demosaic::demosaic(&frame.mosaic()?, out, &options)?)
        })?;
        #[cfg(feature = "peer-flashraw")]
        let peer: Beside = flashraw::cpu(bench, frame, *method)?;
        #[cfg(not(feature = "peer-flashraw"))]
        let peer: Beside = None;
        bench.report(case, sample, peer);
        frame.check(case, &picture, &options)?;
    }
    Ok(())
}

/// A frame that is larger than a binding, beside the ordinary one. Both go from host to host, and
/// their kernel time is the sum over the bands.
fn large(bench: &Bench, gpu: &Gpu, cases: &Cases, ordinary: &Frame, large: &Frame) -> Result<()> {
    let demosaicer = Demosaicer::new(gpu)?;
    let (mut small_picture, mut picture) = (ordinary.picture(), large.picture());
    for (method, case) in cases {
        let options = Frame::options(*method, Noise::NONE);
        let time = |frame: &Frame, picture: &mut [[u8; 4]]| -> Result<[Sample; 2]> {
            let mut call = || develop(&demosaicer, frame, picture, &options);
            let host = warm(|| bench.time_host(gpu, &mut call))?;
            let kernel = bench.time_gpu(gpu, Clock::GpuKernel, || {
                Ok(gpu.profile(&mut call)?.iter().map(|(_, time)| time).sum::<Duration>())
            })?;
            Ok([kernel, host])
        };
        let beside = time(ordinary, &mut small_picture)?;
        for (sample, beside) in time(large, &mut picture)?.into_iter().zip(beside) {
            bench.report(case, sample, Some(("24 MP", beside)));
        }
        large.check(case, &picture, &options)?;
    }
    Ok(())
}

fn develop(
    demosaicer: &Demosaicer,
    frame: &Frame,
    picture: &mut [[u8; 4]],
    options: &Options,
) -> Result<()> {
    let [width, height] = frame.size;
    Ok(demosaicer.run(&frame.mosaic()?, PlaneMut::new(picture, width, height)?, options)?)
}
