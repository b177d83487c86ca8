//! What usvg logs, as warnings of the document that it is reading.

use std::cell::RefCell;
use std::collections::BTreeSet;

use super::Warning;

/// Messages kept for one document. A file with one fault in each of its shapes needs no more.
const MAX_MESSAGES: usize = 20;
/// A message can quote a whole attribute.
const MAX_MESSAGE_CHARS: usize = 200;

thread_local! {
    static MESSAGES: RefCell<Option<BTreeSet<Warning>>> = const { RefCell::new(None) };
}

struct Capture;

impl log::Log for Capture {
    fn enabled(&self, metadata: &log::Metadata<'_>) -> bool {
        metadata.level() <= log::Level::Warn && metadata.target().starts_with("usvg")
    }

    fn log(&self, record: &log::Record<'_>) {
        if !self.enabled(record.metadata()) {
            return;
        }
        MESSAGES.with_borrow_mut(|messages| {
            if let Some(messages) = messages.as_mut().filter(|kept| kept.len() < MAX_MESSAGES) {
                let text = record.args().to_string();
                let printable = text.chars().map(|c| if c.is_control() { ' ' } else { c });
                let message = printable.take(MAX_MESSAGE_CHARS).collect();
                messages.insert(Warning::Invalid { message });
            }
        });
    }

    fn flush(&self) {}
}

/// Makes what usvg logs a [`Warning::Invalid`] of the document that caused it, from now on.
///
/// usvg reports faults such as bad path data only to the `log` crate, which has one logger for the whole process. This
/// sets that logger, so it is for a program to call, and not a library. It returns `false` if a logger is already set,
/// which then gets the messages.
pub fn capture_log() -> bool {
    log::set_logger(&Capture).map(|()| log::set_max_level(log::LevelFilter::Warn)).is_ok()
}

/// Runs `job`, and returns what it logged on this thread.
pub(super) fn during<T>(job: impl FnOnce() -> T) -> (T, BTreeSet<Warning>) {
    let outer = MESSAGES.replace(Some(BTreeSet::new()));
    let result = job();
    (result, MESSAGES.replace(outer).unwrap_or_default())
}
