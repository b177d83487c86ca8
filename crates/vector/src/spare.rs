//! Memory that a scene keeps from one picture to the next.
//!
//! Fresh pages cost a fifth of a frame on one core and more on many, where their faults queue.

use std::fmt;
use std::sync::{Mutex, PoisonError};

/// One stage's buffers, most often one for each task. The same task of the next frame takes each again, so none
/// grows beyond what its own share of a scene needs.
pub(crate) struct Spare<T>(Mutex<Vec<T>>);

impl<T: Default> Spare<T> {
    /// `count` buffers, with whatever they last held. They are new if another thread has the spares.
    pub(crate) fn take(&self, count: usize) -> Vec<T> {
        let mut buffers =
            std::mem::take(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner));
        buffers.resize_with(count, T::default);
        buffers
    }

    pub(crate) fn keep(&self, buffers: Vec<T>) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = buffers;
    }
}

impl<T> Spare<T> {
    /// One buffer, for tasks that need not get the same one again.
    pub(crate) fn pop(&self) -> Option<T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).pop()
    }

    pub(crate) fn push(&self, buffer: T) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(buffer);
    }
}

impl<T> Default for Spare<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

/// A copy of a scene starts with none.
impl<T> Clone for Spare<T> {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl<T> fmt::Debug for Spare<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Spare")
    }
}
