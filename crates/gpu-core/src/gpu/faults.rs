//! Turns what wgpu would send to the device's error handler into [`Error`]s.

use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use wgpu::ErrorFilter;

use super::Gpu;
use crate::Error;

type Verdict = Pin<Box<dyn Future<Output = Option<wgpu::Error>>>>;

/// Error scopes that a browser has yet to answer.
#[cfg(target_family = "wasm")]
pub(super) type LateErrors = std::cell::RefCell<std::collections::VecDeque<Verdict>>;

/// A caller that only records never collects late errors, so only the newest are kept.
#[cfg(target_family = "wasm")]
const MAX_LATE_ERRORS: usize = 4096;

impl Gpu {
    /// Runs wgpu calls inside error scopes, so that their failure is an [`Error`] and never
    /// reaches the device's error handler, which panics by default.
    ///
    /// Browsers answer later: there, the next [`Download`](super::Download) reports the error.
    pub fn checked<T>(&self, calls: impl FnOnce() -> T) -> Result<T, Error> {
        let [internal, validation, memory] =
            [ErrorFilter::Internal, ErrorFilter::Validation, ErrorFilter::OutOfMemory]
                .map(|filter| self.device().push_error_scope(filter));
        let value = calls();
        let verdicts: [Verdict; 3] =
            [Box::pin(memory.pop()), Box::pin(validation.pop()), Box::pin(internal.pop())];
        for mut verdict in verdicts {
            match verdict.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
                Poll::Ready(Some(error)) => return Err(self.explain(error)),
                #[cfg(target_family = "wasm")]
                Poll::Pending => {
                    let mut late = self.0.late_errors.borrow_mut();
                    if late.len() == MAX_LATE_ERRORS {
                        late.pop_front();
                    }
                    late.push_back(verdict);
                }
                _ => {}
            }
        }
        Ok(value)
    }

    /// The first error among the scopes that were still unanswered when they were closed.
    pub(super) async fn late_error(&self) -> Result<(), Error> {
        #[cfg(target_family = "wasm")]
        for verdict in self.0.late_errors.take() {
            if let Some(error) = verdict.await {
                return Err(self.explain(error));
            }
        }
        Ok(())
    }

    fn explain(&self, error: wgpu::Error) -> Error {
        match error {
            wgpu::Error::OutOfMemory { .. } => Error::OutOfMemory,
            _ if self.is_lost() => Error::DeviceLost,
            error => Error::Rejected(error.to_string()),
        }
    }

    /// wgpu tells of a lost device only through a callback, which belongs to the device's owner.
    /// But such a device cannot map even the smallest new buffer.
    fn is_lost(&self) -> bool {
        let _ignored = self.device().push_error_scope(ErrorFilter::Validation);
        let _also_ignored = self.device().push_error_scope(ErrorFilter::OutOfMemory);
        let probe = self.device().create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: wgpu::COPY_BUFFER_ALIGNMENT,
            usage: wgpu::BufferUsages::MAP_WRITE,
            mapped_at_creation: true,
        });
        probe.get_mapped_range_mut(..).is_err()
    }
}
