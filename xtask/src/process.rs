//! Running other programs.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};

/// The root of the checkout.
pub(crate) fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies in the workspace")
}

/// Cargo's target folder.
pub(crate) fn target() -> PathBuf {
    root().join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

/// A program with these arguments, split at spaces, to run in the root of the checkout.
pub(crate) fn command(line: &str) -> Command {
    let mut words = line.split_whitespace();
    let mut command = Command::new(words.next().unwrap_or_default());
    command.args(words).current_dir(root());
    command
}

pub(crate) trait Run {
    /// Runs the program, and fails if it does.
    fn run(&mut self) -> anyhow::Result<()>;
    /// Like `run`, and returns its standard output.
    fn read(&mut self) -> anyhow::Result<String>;
    /// Runs the program silently, and tells whether it exists and succeeds.
    fn works(&mut self) -> bool;
}

impl Run for Command {
    fn run(&mut self) -> anyhow::Result<()> {
        self.stdout(Stdio::inherit()).read().map(drop)
    }

    fn read(&mut self) -> anyhow::Result<String> {
        let output = self.stderr(Stdio::inherit()).output();
        let output = output.with_context(|| format!("cannot start {:?}", self.get_program()))?;
        ensure!(output.status.success(), "{self:?} ended with {}", output.status);
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    fn works(&mut self) -> bool {
        self.output().is_ok_and(|output| output.status.success())
    }
}

/// Whether this is a Unix system's superuser.
pub(crate) fn is_root() -> bool {
    command("id -u").read().is_ok_and(|id| id.trim() == "0")
}
