//! The choice between the GPU and the CPU twins, and the fall back from one to the other.

#[cfg(feature = "gpu")]
mod device;

#[cfg(feature = "gpu")]
pub use twinpass_gpu_core::Gpu;

/// A build without the feature `gpu` has no device.
#[cfg(not(feature = "gpu"))]
pub enum Gpu {}

/// Where a job runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Backend {
    /// Whichever finishes this job sooner, and the CPU if the GPU fails; never a software driver
    #[default]
    Auto,
    /// The CPU twin, which needs no driver
    Cpu,
    /// The GPU, or a software driver; an error if there is neither
    Gpu,
}

/// The user's choice of backend, and the device once a job has asked for it.
pub struct Context {
    backend: Backend,
    #[cfg(feature = "gpu")]
    device: device::Device,
}

impl Context {
    /// `warn` is called once if `auto` gives up on the GPU.
    #[cfg_attr(not(feature = "gpu"), expect(unused_variables))]
    pub fn new(backend: Backend, warn: fn(&str)) -> Self {
        Self {
            backend,
            #[cfg(feature = "gpu")]
            device: device::Device::new(backend == Backend::Gpu, warn),
        }
    }

    /// Fails if the user asked for the GPU and there is none, so that a batch fails only once.
    pub fn check(&self) -> anyhow::Result<()> {
        self.run(0.0, |_| Ok(()))
    }

    /// Runs `job` on the device, or with `None` for the CPU twin.
    ///
    /// `core_seconds` estimates the time that one CPU core would spend on the work which the GPU
    /// would take over, summed over all the files of the command.
    ///
    /// Under `auto`, a job that fails on the GPU is run again on the CPU, so it should neither
    /// print nor write. If that works the GPU was at fault, and later jobs stay on the CPU.
    #[cfg_attr(not(feature = "gpu"), expect(unused_variables))]
    pub fn run<T>(
        &self,
        core_seconds: f64,
        mut job: impl FnMut(Option<&Gpu>) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        match self.backend {
            #[cfg(feature = "gpu")]
            Backend::Gpu => self.device.run(job),
            #[cfg(not(feature = "gpu"))]
            Backend::Gpu => anyhow::bail!("--backend gpu: this twinpass was built without the GPU"),
            #[cfg(feature = "gpu")]
            Backend::Auto if device::pays_for_its_start(core_seconds) => {
                self.device.run_or_fall_back(job)
            }
            Backend::Auto | Backend::Cpu => job(None),
        }
    }

    /// The context's one value of a type, such as a kernel's pipelines. `build` makes it at first.
    #[cfg(feature = "gpu")]
    pub fn shared<T: Send + Sync + 'static, E>(
        &self,
        gpu: &Gpu,
        build: impl FnOnce(&Gpu) -> Result<T, E>,
    ) -> Result<std::sync::Arc<T>, E> {
        self.device.shared(|| build(gpu))
    }
}
