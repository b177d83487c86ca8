//! `twinpass demo`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Context as _;

use crate::backend::{Context, Gpu};
use crate::output::Output;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  twinpass demo -o pictures --backend cpu")]
pub(crate) struct Args {
    /// The folder for the four pictures
    #[arg(short, long, value_name = "FOLDER", default_value = "twinpass-demo")]
    output: PathBuf,
}

/// What a job's demo did, as in "5 frames of 1080x2400", and the time of its kernels.
pub(crate) struct Report {
    pub(crate) work: String,
    pub(crate) time: Duration,
}

/// Makes an input, runs the job on the device or else on the CPU twin, and writes a PNG.
type Demo = fn(Option<&Gpu>, &Output) -> anyhow::Result<Report>;

const DEMOS: &[(&str, Demo)] = &[
    #[cfg(feature = "align")]
    ("align", crate::align::demo),
    #[cfg(feature = "demosaic")]
    ("demosaic", crate::demosaic::demo),
    #[cfg(feature = "vector")]
    ("vector", crate::vector::demo),
    #[cfg(feature = "dilate")]
    ("dilate", crate::dilate::demo),
];

/// Runs `job` twice and times the second run, which finds its pipelines and memory ready.
pub(crate) fn timed<T>(
    mut job: impl FnMut() -> anyhow::Result<T>,
) -> anyhow::Result<(T, Duration)> {
    job()?;
    let start = Instant::now();
    Ok((job()?, start.elapsed()))
}

fn device_name(gpu: Option<&Gpu>) -> String {
    match gpu {
        #[cfg(feature = "gpu")]
        Some(gpu) => gpu.info().name.clone(),
        _ => format!("the CPU twins, {} threads", rayon::current_num_threads()),
    }
}

pub(crate) fn run(args: &Args, context: &Context) -> anyhow::Result<()> {
    // The demo is there to show a GPU, however small its jobs are.
    const WORTH_A_GPU: f64 = f64::INFINITY;
    let mut shown = context.run(WORTH_A_GPU, |gpu| Ok(device_name(gpu)))?;
    std::fs::create_dir_all(&args.output)
        .with_context(|| format!("cannot create {}", args.output.display()))?;
    let mut out = io::stdout();
    writeln!(out, "Running on {shown}")?;
    for &(name, demo) in DEMOS {
        let output = Output::alone(&args.output.join(name).with_extension("png"))?;
        let run = |gpu: Option<&Gpu>| Ok((demo(gpu, &output)?, device_name(gpu)));
        let (Report { work, time }, device) = context.run(WORTH_A_GPU, run).context(name)?;
        if device != shown {
            writeln!(out, "Running on {device}")?;
            shown = device;
        }
        let milliseconds = time.as_secs_f64() * 1e3;
        writeln!(out, "{name:<9}{milliseconds:>8.2} ms  {}  ({work})", output.path().display())?;
    }
    Ok(())
}
