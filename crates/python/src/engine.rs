//! What calls share: the devices, the threads, and the choice between them.

use std::ffi::CString;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, OnceLock, PoisonError};

use anyhow::{anyhow, ensure};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use twinpass::{Backend, Context, Gpu};

use crate::errors;

/// Under `auto`, a call that all the cores finish sooner than this stays on the CPU. A trip to a
/// running GPU and back, with its staging, takes a millisecond or two.
const MIN_GPU_CALL_SECONDS: f64 = 0.004;
/// A warning names the line that called the package's function, not that function's own.
const CALLER_STACK_LEVEL: i32 = 2;

/// The process that made the first call. A child of `fork` has its memory, and none of its threads.
static FIRST_PROCESS: OnceLock<u32> = OnceLock::new();
static CHILD_POOL: Mutex<Option<(u32, Arc<ThreadPool>)>> = Mutex::new(None);
/// The process that opened a device.
static GPU_PROCESS: OnceLock<u32> = OnceLock::new();
/// The core seconds of the calls so far that a GPU would have finished sooner.
static GPU_SIZED_WORK: Mutex<f64> = Mutex::new(0.0);
static FALLBACK_WARNING: Mutex<Option<String>> = Mutex::new(None);

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// One call's backend, and the warnings that it gathers.
pub(crate) struct Call {
    backend: Backend,
    warnings: Vec<String>,
}

/// Does `work` without the GIL. Its error or panic becomes an exception, and its warnings Python's.
pub(crate) fn call<T: Send>(
    py: Python<'_>,
    backend: Backend,
    work: impl FnOnce(&mut Call) -> anyhow::Result<T> + Send,
) -> PyResult<T> {
    let mut call = Call { backend, warnings: Vec::new() };
    let outcome = py.detach(|| {
        panic::catch_unwind(AssertUnwindSafe(|| on_live_threads(|| work(&mut call))))
            .unwrap_or_else(|_| Err(anyhow!("twinpass has a fault of its own; see standard error")))
    });
    let value = outcome.map_err(errors::to_python)?;
    call.warnings.extend(lock(&FALLBACK_WARNING).take());
    for warning in call.warnings {
        let category = py.import("twinpass")?.getattr("TwinpassWarning")?;
        PyErr::warn(py, &category, &CString::new(warning.replace('\0', " "))?, CALLER_STACK_LEVEL)?;
    }
    Ok(value)
}

/// Runs on rayon's own threads or, in a child of `fork`, on new ones.
fn on_live_threads<T: Send>(work: impl FnOnce() -> anyhow::Result<T> + Send) -> anyhow::Result<T> {
    let process = std::process::id();
    if *FIRST_PROCESS.get_or_init(|| process) == process {
        return work();
    }
    let mut slot = lock(&CHILD_POOL);
    let pool = match &*slot {
        Some((owner, pool)) if *owner == process => Arc::clone(pool),
        _ => {
            let pool = Arc::new(ThreadPoolBuilder::new().build()?);
            // A parent's pool cannot be shut down from here.
            std::mem::forget(slot.replace((process, Arc::clone(&pool))));
            pool
        }
    };
    drop(slot);
    pool.install(work)
}

impl Call {
    pub(crate) fn warn(&mut self, warnings: impl IntoIterator<Item = impl ToString>) {
        self.warnings.extend(warnings.into_iter().map(|warning| warning.to_string()));
    }

    /// Runs a job as the command would, where `core_seconds` is its cost on the CPU. `auto` starts
    /// the GPU once the calls that it would have sped up have cost as much as starting it does.
    pub(crate) fn run<T>(
        &self,
        core_seconds: f64,
        mut job: impl FnMut(Option<Device<'_>>) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        let process = std::process::id();
        let is_inherited = GPU_PROCESS.get().is_some_and(|&owner| owner != process);
        let is_small = core_seconds / (rayon::current_num_threads() as f64) < MIN_GPU_CALL_SECONDS;
        let (context, so_far) = match self.backend {
            Backend::Gpu => {
                ensure!(
                    !is_inherited,
                    "the GPU was opened before this process was forked, and cannot be used in it; \
                     start processes with the method \"spawn\", or use backend=\"cpu\""
                );
                (&*REQUIRED, 0.0)
            }
            Backend::Auto if !is_small && !is_inherited => {
                let mut so_far = lock(&GPU_SIZED_WORK);
                *so_far += core_seconds;
                (&*AUTO, *so_far)
            }
            Backend::Auto | Backend::Cpu => return job(None),
        };
        context.run(so_far, |gpu| {
            job(gpu.map(|gpu| {
                GPU_PROCESS.get_or_init(|| process);
                Device { context, gpu }
            }))
        })
    }
}

static REQUIRED: LazyLock<Context> = LazyLock::new(|| Context::new(Backend::Gpu, |_| ()));
static AUTO: LazyLock<Context> = LazyLock::new(|| {
    Context::new(Backend::Auto, |text| *lock(&FALLBACK_WARNING) = Some(text.into()))
});

/// An open device.
pub(crate) struct Device<'a> {
    context: &'a Context,
    gpu: &'a Gpu,
}

impl Device<'_> {
    /// A kernel's pipelines, which are kept for later calls.
    pub(crate) fn kernel<T: Send + Sync + 'static, E>(
        &self,
        build: impl FnOnce(&Gpu) -> Result<T, E>,
    ) -> Result<Arc<T>, E> {
        self.context.shared(self.gpu, build)
    }
}
