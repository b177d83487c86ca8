//! Choosing cases and timing them.

use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use twinpass_gpu_core::{Gpu, wgpu};

use crate::heap;

const MIN_RUNS: usize = 3;
const MAX_RUNS: usize = 1000;

/// Times the twinpass kernels beside their peers. Every timed result is checked against the twin.
#[derive(clap::Parser)]
pub(crate) struct Args {
    /// Run the cases whose name contains one of these, such as `dilate` or `vector/map`
    filters: Vec<String>,
    /// Print a JSON object per row
    #[arg(long)]
    pub(crate) json: bool,
    /// Time one backend only
    #[arg(long, value_parser = ["cpu", "gpu"])]
    backend: Option<String>,
    /// A folder of real inputs, for the cases that take them
    #[arg(long, value_name = "FOLDER")]
    data: Option<PathBuf>,
    /// Seconds to spend on each measurement
    #[arg(long, default_value_t = 0.25)]
    seconds: f64,
    /// Use small inputs, to prove a run on a software driver
    #[arg(long)]
    pub(crate) small: bool,
    /// Also time each stage of vector's frames
    #[arg(long)]
    pub(crate) stages: bool,
}

pub(crate) struct Bench {
    pub(crate) args: Args,
    gpu: OnceLock<Option<Gpu>>,
}

/// What a time covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Clock {
    /// Wall time on the CPU twin or a CPU peer.
    Cpu,
    /// Wall time of a call that waits for the device.
    GpuHost,
    /// Device time, from timestamp queries.
    GpuKernel,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Sample {
    pub(crate) clock: Clock,
    pub(crate) median: Duration,
    /// The first call's peak heap growth on the CPU; scratch, buffers and staging on the GPU.
    pub(crate) peak_bytes: u64,
}

impl Bench {
    pub(crate) fn new(args: Args) -> Self {
        Self { args, gpu: OnceLock::new() }
    }

    /// Whether to run a case, named like `dilate/d4r/rendered`. Ask before making its input.
    pub(crate) fn wants(&self, case: &str) -> bool {
        let filters = &self.args.filters;
        filters.is_empty() || filters.iter().any(|filter| case.contains(filter))
    }

    /// Whether to time the CPU twins.
    pub(crate) fn cpu(&self) -> bool {
        self.args.backend.as_deref() != Some("gpu")
    }

    /// The device to time on, if there is one and it is wanted.
    pub(crate) fn gpu(&self) -> Option<&Gpu> {
        let open = || match self.args.backend.as_deref() {
            Some("cpu") => None,
            _ => open_gpu().inspect_err(|error| eprintln!("no GPU rows: {error}")).ok(),
        };
        self.gpu.get_or_init(open).as_ref()
    }

    /// A file in the `--data` folder, if it is there.
    pub(crate) fn data(&self, name: &str) -> Option<PathBuf> {
        self.args.data.as_ref().map(|folder| folder.join(name)).filter(|path| path.exists())
    }

    /// Times a call on the CPU.
    pub(crate) fn time_cpu(
        &self,
        mut call: impl FnMut() -> anyhow::Result<()>,
    ) -> anyhow::Result<Sample> {
        let (warm_up, peak_bytes) = heap::peak(&mut call);
        warm_up?;
        Ok(Sample { clock: Clock::Cpu, median: self.median(|| wall_time(&mut call))?, peak_bytes })
    }

    /// Times a call that waits for the device, by the host's clock.
    pub(crate) fn time_host(
        &self,
        gpu: &Gpu,
        mut call: impl FnMut() -> anyhow::Result<()>,
    ) -> anyhow::Result<Sample> {
        self.time_gpu(gpu, Clock::GpuHost, || wall_time(&mut call))
    }

    /// Times what `record` records, by the device's clock.
    pub(crate) fn time_kernel(
        &self,
        gpu: &Gpu,
        mut record: impl FnMut(&mut wgpu::CommandEncoder) -> anyhow::Result<()>,
    ) -> anyhow::Result<Sample> {
        self.time_gpu(gpu, Clock::GpuKernel, || gpu.time(&mut record))
    }

    /// The median of the times that `measure` returns, after one call to warm up.
    pub(crate) fn time_gpu(
        &self,
        gpu: &Gpu,
        clock: Clock,
        mut measure: impl FnMut() -> anyhow::Result<Duration>,
    ) -> anyhow::Result<Sample> {
        gpu.trim();
        measure()?;
        Ok(Sample { clock, median: self.median(measure)?, peak_bytes: gpu.pooled_bytes() })
    }

    fn median(
        &self,
        mut measure: impl FnMut() -> anyhow::Result<Duration>,
    ) -> anyhow::Result<Duration> {
        let (start, mut times) = (Instant::now(), Vec::new());
        while times.len() < MIN_RUNS
            || times.len() < MAX_RUNS && start.elapsed().as_secs_f64() < self.args.seconds
        {
            times.push(measure()?);
        }
        times.sort();
        Ok(times[times.len() / 2])
    }
}

fn wall_time(call: impl FnOnce() -> anyhow::Result<()>) -> anyhow::Result<Duration> {
    let start = Instant::now();
    call()?;
    Ok(start.elapsed())
}

/// The device that the command would open.
#[allow(unsafe_code)]
fn open_gpu() -> Result<Gpu, twinpass_gpu_core::Error> {
    // SAFETY: neither the benchmark's own shaders nor its peers' use cooperative matrices.
    let request = unsafe { twinpass_gpu_core::Request::default().with_cooperative_matrices() };
    twinpass_gpu_core::block_on(request.open())
}
