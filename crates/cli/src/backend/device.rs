//! The device that a context's jobs share.

use std::any::Any;
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Once, OnceLock, PoisonError};

use anyhow::{Context as _, anyhow};
use twinpass_gpu_core::{Error, Gpu, Request, block_on};

use crate::exit::{self, NoMatch, Usage};

/// Starting a device and compiling a job's pipelines take about this long.
const START_SECONDS: f64 = 0.4;

pub(super) fn pays_for_its_start(core_seconds: f64) -> bool {
    core_seconds / rayon::current_num_threads() as f64 > START_SECONDS
}

pub(super) struct Device {
    /// Whether the user asked for it, so that a slow one will do.
    is_required: bool,
    warn: fn(&str),
    gpu: OnceLock<Result<Gpu, Error>>,
    has_failed: AtomicBool,
    shared: Mutex<Vec<Arc<dyn Any + Send + Sync>>>,
}

impl Device {
    pub(super) fn new(is_required: bool, warn: fn(&str)) -> Self {
        let (gpu, has_failed, shared) = Default::default();
        Self { is_required, warn, gpu, has_failed, shared }
    }

    fn open(&self) -> Result<&Gpu, Error> {
        let open = || {
            // SAFETY: the front ends make no shaders of their own.
            #[allow(unsafe_code)]
            let mut request = unsafe { Request::default().with_cooperative_matrices() };
            request.allow_fxc = self.is_required;
            request.allow_software = self.is_required;
            block_on(request.open())
        };
        self.gpu.get_or_init(open).as_ref().map_err(Error::clone)
    }

    pub(super) fn run<T>(
        &self,
        mut job: impl FnMut(Option<&Gpu>) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        catching(|| job(Some(self.open().context("--backend gpu")?)))
    }

    pub(super) fn run_or_fall_back<T>(
        &self,
        mut job: impl FnMut(Option<&Gpu>) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        if self.has_failed.load(Ordering::Relaxed) {
            return job(None);
        }
        let attempt = catching(|| match self.open() {
            // Having no GPU is no failure.
            Err(Error::NoAdapter(_)) => Ok(None),
            gpu => job(Some(gpu?)).map(Some),
        });
        let fault = match attempt {
            Ok(Some(value)) => return Ok(value),
            Ok(None) => return job(None),
            Err(error) if error.is::<Usage>() || error.is::<NoMatch>() => return Err(error),
            Err(fault) => fault,
        };
        // Bad input fails here too, and is then reported as that.
        let value = job(None)?;
        if !self.has_failed.swap(true, Ordering::Relaxed) {
            let cause = exit::causes(&fault);
            let cause: Vec<&str> = cause.split_whitespace().collect();
            (self.warn)(&format!("the GPU failed, so the CPU does the work: {}", cause.join(" ")));
        }
        Ok(value)
    }

    pub(super) fn shared<T: Send + Sync + 'static, E>(
        &self,
        build: impl FnOnce() -> Result<T, E>,
    ) -> Result<Arc<T>, E> {
        let lock = || self.shared.lock().unwrap_or_else(PoisonError::into_inner);
        let first = || lock().iter().find_map(|value| Arc::clone(value).downcast().ok());
        if let Some(value) = first() {
            return Ok(value);
        }
        // Built without the lock, since rayon may run another job on this thread meanwhile.
        let value = Arc::new(build()?);
        lock().push(value.clone());
        Ok(first().unwrap_or(value))
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // wgpu waits for a device as it closes it, and may panic if the driver has failed.
        let parts = (std::mem::take(&mut self.shared), self.gpu.take());
        let _ = catching(|| {
            drop(parts);
            Ok(())
        });
    }
}

thread_local! {
    static IS_CATCHING: Cell<bool> = const { Cell::new(false) };
}

/// wgpu panics on some failures of a driver. This makes that an error, and prints nothing.
fn catching<T>(work: impl FnOnce() -> anyhow::Result<T>) -> anyhow::Result<T> {
    static QUIET_HOOK: Once = Once::new();
    QUIET_HOOK.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_CATCHING.get() {
                print(panic);
            }
        }));
    });
    let was_catching = IS_CATCHING.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    IS_CATCHING.set(was_catching);
    outcome.unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        Err(anyhow!("{}", text.or(panic.downcast_ref().copied()).unwrap_or("a panic")))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    thread_local! {
        static WARNINGS: std::cell::RefCell<Vec<String>> = Default::default();
    }

    #[test]
    fn only_the_gpus_own_faults_turn_it_off() {
        let Some(gpu) = twinpass_gpu_core::testing::gpu() else { return };
        let device =
            Device::new(false, |text| WARNINGS.with_borrow_mut(|all| all.push(text.into())));
        device.gpu.get_or_init(|| Ok(gpu.clone()));
        let is_on_gpu = || device.run_or_fall_back(|gpu| Ok(gpu.is_some())).unwrap();

        assert!(device.run_or_fall_back::<()>(|_| Err(anyhow!("bad input"))).is_err());
        assert!(is_on_gpu() && WARNINGS.take().is_empty());

        let job = |gpu: Option<&Gpu>| if gpu.is_some() { panic!("device\nlost") } else { Ok(7) };
        assert_eq!(device.run_or_fall_back(job).unwrap(), 7);
        assert!(!is_on_gpu());
        assert_eq!(WARNINGS.take(), ["the GPU failed, so the CPU does the work: device lost"]);
        assert!(device.run(job).is_err());
    }
}
