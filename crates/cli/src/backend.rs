//! The choice between the GPU and the CPU twins.

use std::sync::OnceLock;

use anyhow::Context as _;
use twinpass_gpu_core::{Error, Gpu, Request, block_on};

/// Starting a device and compiling a job's pipelines take about this long.
const GPU_START_SECONDS: f64 = 0.4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Backend {
    /// Whichever finishes this job sooner; never a software driver
    #[default]
    Auto,
    /// The CPU twin, which needs no driver
    Cpu,
    /// The GPU, or a software driver; an error if there is neither
    Gpu,
}

/// The user's choice of backend, and the device once a job has asked for it.
pub(crate) struct Context {
    backend: Backend,
    gpu: OnceLock<Result<Gpu, Error>>,
}

impl Context {
    pub(crate) fn new(backend: Backend) -> Self {
        Self { backend, gpu: OnceLock::new() }
    }

    /// The device for a job, or `None` for the CPU twin.
    ///
    /// `core_seconds` estimates the time that one CPU core would spend on the work which the GPU
    /// would take over, summed over all the files of the command.
    pub(crate) fn gpu(&self, core_seconds: f64) -> anyhow::Result<Option<&Gpu>> {
        let cpu_seconds = core_seconds / rayon::current_num_threads() as f64;
        match self.backend {
            Backend::Gpu => {
                self.open().as_ref().map(Some).map_err(Error::clone).context("--backend gpu")
            }
            Backend::Auto if cpu_seconds > GPU_START_SECONDS => Ok(self.open().as_ref().ok()),
            Backend::Auto | Backend::Cpu => Ok(None),
        }
    }

    fn open(&self) -> &Result<Gpu, Error> {
        self.gpu.get_or_init(|| {
            // SAFETY: the command makes no shaders of its own.
            #[allow(unsafe_code)]
            let mut request = unsafe { Request::default().with_cooperative_matrices() };
            request.allow_fxc = self.backend == Backend::Gpu;
            request.allow_software = self.backend == Backend::Gpu;
            block_on(request.open())
        })
    }
}
