//! Lines on standard error. `eprintln!` would panic where that is closed or full, and stop a batch.

use std::fmt::Display;
use std::io::{self, Write};

pub(crate) fn line(text: impl Display) {
    // One write, so that the lines of several threads do not mix.
    let _ = io::stderr().write_all(format!("{text}\n").as_bytes());
}

pub(crate) fn warn(text: impl Display) {
    line(format_args!("warning: {text}"));
}
