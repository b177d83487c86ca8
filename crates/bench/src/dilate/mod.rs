//! Each rule and motion blur at 4K, beside a copy that moves the same bytes.

mod blur;
mod extras;
mod floor;
mod inputs;
mod textures;

use std::time::Instant;

use anyhow::ensure;
use rayon::prelude::*;
use twinpass_dilate::{
    DepthKind, Dilator, Gpu, Image, Options, PlaneMut, Rect, Rule, SkyFill, dilate, f16,
};
use twinpass_gpu_core::{block_on, wgpu};

use self::inputs::Frame;
use crate::harness::{Bench, Clock, Sample};

/// Passes between two timestamps, which alone cost a fifth of a pass.
const REPEATS: u32 = 16;

/// Pixels that one task of the parallel copy moves.
const COPY_TASK: usize = 1 << 16;

const INPUTS: [&str; 4] = ["no-sky", "rendered", "parallax", "worst-case"];

/// A row's name, its rule, and how its options differ from that rule's preset.
type Setting = (&'static str, Rule, fn(&mut Options, [u32; 2]));

const RULES: &[Setting] = &[
    ("default", Rule::Default, |_, _| ()),
    ("d4r", Rule::D4r, |_, _| ()),
    ("d4r-thin", Rule::D4r, |options, _| options.sky_fill = SkyFill::Thin),
    ("fsr2", Rule::Fsr2, |_, _| ()),
    ("bevy", Rule::Bevy, |_, _| ()),
];

/// These are timed on the rendered input only.
const OTHER_OPTIONS: &[Setting] = &[
    ("default-clip-planes", Rule::Default, |options, _| options.clip_planes = Some([0.1, 1000.0])),
    ("default-threshold", Rule::Default, |options, _| options.threshold = 0.1),
    ("default-radius-2", Rule::Default, |options, _| options.radius = 2),
    ("d4r-radius-2", Rule::D4r, |options, _| options.radius = 2),
    ("d4r-padded", Rule::D4r, |options, [width, height]| {
        options.viewport = Some(Rect { x: 0, y: 0, width: width - 3, height });
    }),
    ("default-upscaled", Rule::Default, |options, [width, height]| {
        options.depth_viewport = Some(Rect { x: 0, y: 0, width: width / 2, height: height / 2 });
        options.upscale_jitter = Some([0.3, -0.1]);
    }),
];

/// A rule on an input, and the twin's result.
struct Case<'a> {
    name: String,
    frame: &'a Frame,
    options: Options,
    expected: Vec<[f16; 2]>,
}

impl Case<'_> {
    fn check(&self, result: &[[f16; 2]]) -> anyhow::Result<()> {
        let [result, expected] = [result, &self.expected].map(bytemuck::cast_slice::<_, u8>);
        ensure!(result == expected, "{}: the result differs from the twin's", self.name);
        Ok(())
    }

    /// Whether to time the ways of calling too, which hardly depend on the rule or the input.
    fn is_headline(&self) -> bool {
        self.name == "dilate/default/rendered"
    }
}

pub(crate) fn run(bench: &Bench) -> anyhow::Result<()> {
    let size = if bench.args.small { [256, 144] } else { [3840, 2160] };
    for input in INPUTS {
        let name = |rule| format!("dilate/{rule}/{input}");
        let settings = RULES.iter().chain(OTHER_OPTIONS.iter().filter(|_| input == "rendered"));
        let settings: Vec<_> = settings.filter(|(rule, ..)| bench.wants(&name(rule))).collect();
        if settings.is_empty() {
            continue;
        }
        let frame = &match input {
            "no-sky" => Frame::no_sky(size),
            "rendered" => Frame::rendered(size, bench.data("depth.pfm").as_deref())?,
            "parallax" => {
                Frame::rendered(size, bench.data("depth.pfm").as_deref())?.with_parallax()
            }
            _ => Frame::worst_case(size),
        };
        let resident = bench.gpu().map(|gpu| Resident::new(bench, gpu, frame)).transpose()?;
        for (rule_name, rule, adjust) in settings {
            let mut options = Options::preset(*rule, DepthKind::Reversed);
            adjust(&mut options, size);
            let mut case =
                Case { name: name(rule_name), frame, options, expected: frame.motion.clone() };
            let (depth, motion) = frame.planes()?;
            dilate(
                depth,
                motion,
                PlaneMut::new(&mut case.expected, size[0], size[1])?,
                &case.options,
            )?;
            if let Some(resident) = &resident {
                resident.time(bench, &case)?;
            }
            if bench.cpu() {
                time_twin(bench, &case)?;
            }
        }
    }
    blur::run(bench, size)
}

fn time_twin(bench: &Bench, case: &Case<'_>) -> anyhow::Result<()> {
    let Frame { size: [width, height], depth, motion } = case.frame;
    let mut out = motion.clone();
    let floor = bench.time_cpu(|| {
        let inputs = depth.par_chunks(COPY_TASK).zip(motion.par_chunks(COPY_TASK));
        out.par_chunks_mut(COPY_TASK).zip(inputs).for_each(|(out, (depth, motion))| {
            for (out, (depth, &motion)) in out.iter_mut().zip(depth.iter().zip(motion)) {
                *out = bytemuck::cast(bytemuck::cast::<_, u32>(motion) ^ depth.to_bits());
            }
        });
        Ok(())
    })?;
    let (depth, motion) = case.frame.planes()?;
    let twin = bench.time_cpu(|| {
        Ok(dilate(depth, motion, PlaneMut::new(&mut out, *width, *height)?, &case.options)?)
    })?;
    bench.report(&case.name, twin, Some(("parallel copy", floor)));
    case.check(&out)
}

/// The device time of one of [`REPEATS`] passes in a row.
fn time_pass(
    bench: &Bench,
    gpu: &Gpu,
    record: impl Fn(&mut wgpu::CommandEncoder) -> anyhow::Result<()>,
) -> anyhow::Result<Sample> {
    let sample =
        bench.time_kernel(gpu, |encoder| (0..REPEATS).try_for_each(|_| record(encoder)))?;
    Ok(Sample { median: sample.median / REPEATS, ..sample })
}

/// Reports the device time of each dispatch of a pass. Each includes the cost of its timestamps.
fn report_stages(
    bench: &Bench,
    gpu: &Gpu,
    name: &str,
    record: impl Fn(&mut wgpu::CommandEncoder) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let mut times = gpu.profile(|| {
        let mut job = gpu.job();
        (0..REPEATS).try_for_each(|_| record(job.encoder()))?;
        anyhow::Ok(job.submit()?)
    })?;
    times.sort();
    for stage in times.chunk_by(|a, b| a.0 == b.0) {
        let (shader, median) = stage[stage.len() / 2];
        let sample = Sample { clock: Clock::GpuKernel, median, peak_bytes: 0 };
        bench.report(
            &format!("{name}/stage-{}", shader.rsplit('/').next().unwrap_or(shader)),
            sample,
            None,
        );
    }
    Ok(())
}

/// Reports the host time of recording one pass: just after waiting for the device, as in a frame
/// loop, and as one of [`REPEATS`] whose options all differ.
fn time_recording(
    bench: &Bench,
    gpu: &Gpu,
    (name, options): (&str, &Options),
    record: impl Fn(&mut wgpu::CommandEncoder, &Options) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    for (row, passes) in [("encode", 1), ("encode-changing", REPEATS)] {
        let mut options = options.clone();
        let sample = bench.time_gpu(gpu, Clock::GpuHost, || {
            let mut job = gpu.job();
            let encoder = job.encoder();
            let start = Instant::now();
            for pass in 0..passes {
                options.disocclusion_threshold = pass as f32;
                record(encoder, &options)?;
            }
            let elapsed = start.elapsed();
            block_on(job.finish())?;
            Ok(elapsed / passes)
        })?;
        bench.report(&format!("{name}/{row}"), sample, None);
    }
    Ok(())
}

/// Reads an image back and clears it, so that the next case cannot pass on this one's result.
fn download<T: bytemuck::Pod>(gpu: &Gpu, image: &Image<T>) -> anyhow::Result<Vec<T>> {
    let mut job = gpu.job();
    let result = job.download_image(image)?;
    image.buffer().clear(job.encoder());
    job.submit()?;
    Ok(block_on(result.to_vec())?)
}

/// A frame in buffers on the device, and the time of copying it.
struct Resident<'a> {
    gpu: &'a Gpu,
    dilator: Dilator,
    depth: Image<f32>,
    motion: Image<[f16; 2]>,
    out: Image<[f16; 2]>,
    floor: Sample,
}

impl<'a> Resident<'a> {
    fn new(bench: &Bench, gpu: &'a Gpu, frame: &Frame) -> anyhow::Result<Self> {
        let [width, height] = frame.size;
        let depth = Image::new(gpu.buffer_from(&frame.depth)?, width, height, width as usize)?;
        let motion = Image::new(gpu.buffer_from(&frame.motion)?, width, height, width as usize)?;
        let out = gpu.image(width, height)?;
        let floor = floor::time(bench, gpu, frame.size, [2, 1])?;
        Ok(Self { gpu, dilator: Dilator::new(gpu)?, depth, motion, out, floor })
    }

    fn time(&self, bench: &Bench, case: &Case<'_>) -> anyhow::Result<()> {
        let Self { gpu, dilator, depth, motion, out, floor } = self;
        let record = |encoder: &mut _, options: &_| {
            Ok(dilator.encode(encoder, depth, motion, out, options)?)
        };
        bench.report(
            &case.name,
            time_pass(bench, gpu, |encoder| record(encoder, &case.options))?,
            Some(("copy", *floor)),
        );
        case.check(&download(gpu, out)?)?;
        // The mask's time depends on how much the motion covers and uncovers.
        if case.is_headline() || case.name == "dilate/default/parallax" {
            extras::time(bench, case, self)?;
        }
        if !case.is_headline() {
            return Ok(());
        }
        time_recording(bench, gpu, (&case.name, &case.options), record)?;

        let ((depth, motion), [width, height]) = (case.frame.planes()?, case.frame.size);
        let mut out = case.frame.motion.clone();
        let run = || {
            Ok(dilator.run(
                depth,
                motion,
                PlaneMut::new(&mut out, width, height)?,
                &case.options,
            )?)
        };
        bench.report(&format!("{}/run", case.name), bench.time_host(gpu, run)?, None);
        case.check(&out)?;
        textures::time(bench, case)
    }
}
