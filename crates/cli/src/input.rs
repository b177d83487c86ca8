//! Input files, pipes and standard input.

use std::fmt::Display;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, ensure};

/// Whether a path is `-`, which stands for standard input or output.
pub(crate) fn is_dash(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Whether a path can be read or written only once, and has no folder or extension to go by.
pub(crate) fn is_stream(path: &Path) -> bool {
    // These look like ordinary files where the shell has redirected them to one.
    let descriptors = ["/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"];
    is_dash(path)
        || descriptors.iter().any(|descriptor| path.starts_with(descriptor))
        || path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// What messages call an input.
pub(crate) fn name(path: &Path) -> impl Display {
    if is_dash(path) { Path::new("standard input") } else { path }.display()
}

/// The bytes of an input. An error names it, and an empty input is one.
pub(crate) fn read(path: &Path) -> anyhow::Result<Vec<u8>> {
    let bytes = if is_dash(path) {
        let mut bytes = Vec::new();
        io::stdin().read_to_end(&mut bytes).map(|_| bytes)
    } else {
        std::fs::read(path)
    };
    let bytes = bytes.with_context(|| format!("cannot read {}", name(path)))?;
    ensure!(!bytes.is_empty(), "{} is empty", name(path));
    Ok(bytes)
}
