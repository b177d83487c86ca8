//! A limit on something that many tasks make.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::Error;
use crate::error::check_limit;

/// How many there may be, and how many there are so far.
pub(crate) struct Budget {
    what: &'static str,
    limit: usize,
    spent: AtomicUsize,
}

impl Budget {
    pub(crate) fn new(what: &'static str, limit: usize) -> Self {
        Self { what, limit, spent: AtomicUsize::new(0) }
    }

    /// Counts `count` more. Tasks call it in batches, since updates of one counter queue up.
    pub(crate) fn spend(&self, count: usize) -> Result<(), Error> {
        let count = count.min(self.limit + 1);
        let before = self.spent.fetch_add(count, Ordering::Relaxed);
        check_limit(self.what, before.saturating_add(count), self.limit)
    }
}
