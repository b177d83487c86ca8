//! Progress and failures of a command that takes many files.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use indicatif::{ProgressBar, ProgressStyle};

use crate::{exit, message};

/// A bar on standard error. It is hidden for a single item, and where that is not a terminal.
pub(crate) fn progress_bar(items: usize) -> ProgressBar {
    if items < 2 {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len}, {eta} left");
    ProgressBar::new(items as u64).with_style(style.expect("the template is valid"))
}

/// Independent files: one that fails is reported, and the rest finish.
pub(crate) struct Batch {
    files: usize,
    bar: ProgressBar,
    failed: AtomicUsize,
    only_error: Mutex<Option<anyhow::Error>>,
}

impl Batch {
    pub(crate) fn new(files: usize) -> Self {
        Self { files, bar: progress_bar(files), failed: 0.into(), only_error: None.into() }
    }

    /// Prints a warning above the bar.
    pub(crate) fn warn(&self, text: impl std::fmt::Display) {
        self.bar.suspend(|| message::warn(text));
    }

    /// Counts a file as done. Its error should name it.
    pub(crate) fn done(&self, result: anyhow::Result<()>) {
        self.bar.inc(1);
        let Err(error) = result else { return };
        if self.files == 1 {
            *self.only_error.lock().expect("no holder panics") = Some(error);
        } else {
            self.failed.fetch_add(1, Ordering::Relaxed);
            self.bar.suspend(|| message::line(exit::describe(&error)));
        }
    }

    /// Like [`Batch::finish`], after a last step. If both failed, both are reported.
    pub(crate) fn finish_with(self, last_step: anyhow::Result<()>) -> anyhow::Result<()> {
        match (self.finish(), last_step) {
            (Err(earlier), Err(last)) => {
                message::line(exit::describe(&earlier));
                Err(last)
            }
            (files, last_step) => files.and(last_step),
        }
    }

    /// Fails if any file did.
    pub(crate) fn finish(self) -> anyhow::Result<()> {
        self.bar.finish_and_clear();
        let failed = self.failed.into_inner();
        anyhow::ensure!(failed == 0, "{failed} of {} files failed", self.files);
        self.only_error.into_inner().expect("no holder panics").map_or(Ok(()), Err)
    }
}
