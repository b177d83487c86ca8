//! A value that is shared with its readers, and copied only if it is changed while one of them still has it.

use std::sync::{Arc, Mutex, PoisonError};

/// Unlike `Arc::make_mut`, editing takes no atomic instruction, which would stall recording at every path.
#[derive(Debug, Default)]
pub(crate) struct Shared<T>(Mutex<Held<T>>);

/// `own` is empty while `shared` holds the value.
#[derive(Debug, Default)]
struct Held<T> {
    own: T,
    shared: Option<Arc<T>>,
}

impl<T: Clone + Default> Shared<T> {
    #[inline]
    pub(crate) fn edit(&mut self) -> &mut T {
        let held = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        if held.shared.is_some() {
            held.take_back(Arc::unwrap_or_clone);
        }
        &mut held.own
    }

    /// As `edit`, for a caller that will empty the value: it is not copied.
    pub(crate) fn reclaim(&mut self) -> &mut T {
        let held = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        held.take_back(|shared| Arc::into_inner(shared).unwrap_or_default());
        &mut held.own
    }

    /// The value as it is now. Until the next edit, every call gives the same `Arc`.
    pub(crate) fn share(&self) -> Arc<T> {
        let Held { own, shared } = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        shared.get_or_insert_with(|| Arc::new(std::mem::take(own))).clone()
    }
}

impl<T> Held<T> {
    #[cold]
    fn take_back(&mut self, unwrap: fn(Arc<T>) -> T) {
        if let Some(shared) = self.shared.take() {
            self.own = unwrap(shared);
        }
    }
}

impl<T: Clone + Default> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(Mutex::new(Held { own: T::default(), shared: Some(self.share()) }))
    }
}
