//! Memory that is kept from one picture to the next.
//!
//! Fresh pages cost a fifth of a frame on one core and more on many, where their faults queue.

use std::any::Any;
use std::fmt;
use std::sync::{Mutex, PoisonError};

/// Each stage's scratch, found by its type, so that whoever holds the workspace need not know the stages.
#[derive(Default)]
pub(crate) struct Workspace(Mutex<Vec<Box<dyn Any + Send>>>);

impl Workspace {
    /// Takes out a value of this type, with whatever it last held.
    pub(crate) fn find<T: Any>(&self) -> Option<T> {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let index = kept.iter().rposition(|value| value.is::<T>())?;
        kept.swap_remove(index).downcast().ok().map(|value| *value)
    }

    /// As `find`, but makes a new value if there is none, or if another thread has it.
    pub(crate) fn take<T: Any + Default>(&self) -> T {
        self.find().unwrap_or_default()
    }

    /// One buffer for each of `count` tasks. The same task of the next frame takes each again, so none grows beyond
    /// what its own share of a scene needs.
    pub(crate) fn take_each<T: Any + Default>(&self, count: usize) -> Vec<T> {
        let mut buffers: Vec<T> = self.take();
        buffers.resize_with(count, T::default);
        buffers
    }

    pub(crate) fn keep<T: Any + Send>(&self, value: T) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(Box::new(value));
    }
}

/// A copy starts empty.
impl Clone for Workspace {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl fmt::Debug for Workspace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Workspace")
    }
}
