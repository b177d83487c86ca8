//! Waiting for the device, written once for blocking and async callers.
//!
//! Native wgpu runs a mapping's callback only while somebody polls the device. Under `block_on`
//! the calling thread does that. Under any other executor a short-lived thread does, so that the
//! future never blocks. A browser needs neither.

use futures_channel::oneshot;

use super::Gpu;
use crate::Error;

/// The job's end of a [`Download`](super::Download): staging that is mapped once its copy is submitted.
#[derive(Debug)]
pub(super) struct Landing {
    pub(super) staging: wgpu::Buffer,
    pub(super) bytes: u64,
    pub(super) mapping: oneshot::Sender<Mapping>,
}

impl Landing {
    pub(super) fn map(self, submission: wgpu::SubmissionIndex) {
        // Nobody listens if the download was dropped.
        self.mapping.send(Mapping::start(&self.staging, self.bytes, submission)).ok();
    }
}

/// A buffer that is being mapped for reading.
#[derive(Debug)]
pub(super) struct Mapping {
    mapped: oneshot::Receiver<Result<(), wgpu::BufferAsyncError>>,
    #[cfg_attr(target_family = "wasm", allow(dead_code))]
    submission: wgpu::SubmissionIndex,
}

impl Mapping {
    fn start(buffer: &wgpu::Buffer, bytes: u64, submission: wgpu::SubmissionIndex) -> Self {
        let (sender, mapped) = oneshot::channel();
        buffer.map_async(wgpu::MapMode::Read, ..bytes, move |result| drop(sender.send(result)));
        Self { mapped, submission }
    }

    #[cfg_attr(target_family = "wasm", allow(unused_variables, unused_mut))]
    pub(super) async fn wait(mut self, gpu: &Gpu) -> Result<(), Error> {
        #[cfg(not(target_family = "wasm"))]
        if let Some(mapped) = native::spin(gpu, &mut self.mapped) {
            return mapped.map_err(|_| Error::DeviceLost);
        }
        #[cfg(not(target_family = "wasm"))]
        native::poll_until(gpu.device(), self.submission).await?;
        self.mapped.await.ok().and_then(Result::ok).ok_or(Error::DeviceLost)
    }
}

#[cfg(not(target_family = "wasm"))]
pub use native::block_on;

#[cfg(not(target_family = "wasm"))]
mod native {
    use std::cell::Cell;
    use std::panic::{AssertUnwindSafe, catch_unwind};
    use std::time::{Duration, Instant};

    use super::{Error, Gpu, oneshot};

    /// How long a blocking wait polls before it sleeps. Waking from the driver's sleep adds about
    /// 0.2 ms on an H200, which is more than most frames and kernels take.
    const SPIN: Duration = Duration::from_millis(2);

    thread_local!(static MAY_BLOCK: Cell<bool> = const { Cell::new(false) });

    /// Runs one of twinpass's futures to its end on this thread. Not available on wasm.
    pub fn block_on<F: Future>(future: F) -> F::Output {
        struct Restore(bool);
        impl Drop for Restore {
            fn drop(&mut self) {
                MAY_BLOCK.set(self.0);
            }
        }
        let _restore = Restore(MAY_BLOCK.replace(true));
        pollster::block_on(future)
    }

    /// Under `block_on`, polls the device for a short while, in case the answer comes soon.
    pub(super) fn spin<T>(gpu: &Gpu, answer: &mut oneshot::Receiver<T>) -> Option<T> {
        // A software driver needs the core for the work itself.
        let worthwhile = MAY_BLOCK.get() && gpu.info().device_type != wgpu::DeviceType::Cpu;
        let start = Instant::now();
        while worthwhile && start.elapsed() < SPIN {
            // A wait that times out would not do: wgpu panics in one if another thread polls too.
            catch_unwind(AssertUnwindSafe(|| gpu.device().poll(wgpu::PollType::Poll)))
                .ok()?
                .ok()?;
            if let Some(answer) = answer.try_recv().ok()? {
                return Some(answer);
            }
        }
        None
    }

    pub(super) async fn poll_until(
        device: &wgpu::Device,
        submission: wgpu::SubmissionIndex,
    ) -> Result<(), Error> {
        if MAY_BLOCK.get() {
            return poll(device, submission);
        }
        let (sender, polled) = oneshot::channel();
        let device = device.clone();
        std::thread::Builder::new()
            .spawn(move || sender.send(poll(&device, submission)).ok())
            .map_err(|error| Error::Rejected(format!("no thread to wait on: {error}")))?;
        polled.await.unwrap_or(Err(Error::DeviceLost))
    }

    fn poll(device: &wgpu::Device, submission: wgpu::SubmissionIndex) -> Result<(), Error> {
        let wait = wgpu::PollType::Wait { submission_index: Some(submission), timeout: None };
        // wgpu panics when the driver reports a loss here, and errs if the submission was refused.
        match catch_unwind(AssertUnwindSafe(|| device.poll(wait))) {
            Ok(Ok(_)) => Ok(()),
            _ => Err(Error::DeviceLost),
        }
    }
}
