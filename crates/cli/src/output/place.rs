//! Where an output's path leads.

use std::fs::{self, File};
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};

use crate::exit::Usage;
use crate::input::is_dash;

/// Linux follows no more links than this.
const MAX_LINKS: usize = 40;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Place {
    /// A file to make or to replace, with links resolved so that a link to it stays.
    File(PathBuf),
    StandardOutput,
    /// A pipe, a device or an open descriptor, which is added to and never replaced.
    Stream(PathBuf),
}

impl Place {
    pub(super) fn of(path: &Path) -> anyhow::Result<Self> {
        if is_dash(path) {
            if io::stdout().is_terminal() {
                bail!(Usage("it is a terminal; redirect it to a file or a pipe".into()));
            }
            return Ok(Self::StandardOutput);
        }
        ensure!(!path.is_dir(), "it is a folder");
        let mut path = path.to_owned();
        for _ in 0..MAX_LINKS {
            let name = path.file_name().context("it has no file name")?;
            let given = path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
            let folder =
                fs::canonicalize(given).with_context(|| format!("folder {}", given.display()))?;
            let target = folder.join(name);
            // A descriptor looks like a link to its file, which the shell may have opened to append.
            if folder.ends_with("fd")
                && (folder.starts_with("/proc") || folder == Path::new("/dev/fd"))
            {
                return Ok(if name == "1" { Self::StandardOutput } else { Self::Stream(target) });
            }
            match fs::read_link(&target) {
                Ok(link) => path = folder.join(link),
                Err(_) => return Self::of_target(target),
            }
        }
        bail!("its links form a loop")
    }

    fn of_target(target: PathBuf) -> anyhow::Result<Self> {
        let Ok(existing) = fs::metadata(&target) else { return Ok(Self::File(target)) };
        if !existing.is_file() {
            return Ok(Self::Stream(target));
        }
        // A rename would replace it whatever its permissions are.
        ensure!(!existing.permissions().readonly(), "it is write-protected");
        File::options().write(true).open(&target)?;
        // Where names ignore case, this gives the spelling that inputs are compared in.
        Ok(Self::File(fs::canonicalize(target)?))
    }

    /// The file that a write would change, if there is one.
    pub(super) fn file(&self) -> Option<PathBuf> {
        match self {
            Self::File(target) => Some(target.clone()),
            Self::StandardOutput => real_file(Path::new("/dev/stdout")),
            Self::Stream(path) => real_file(path),
        }
    }
}

/// The one name of an ordinary file.
pub(super) fn real_file(path: &Path) -> Option<PathBuf> {
    fs::canonicalize(path).ok().filter(|path| path.is_file())
}
