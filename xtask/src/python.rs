//! `cargo xtask python`: tests the Python package, on the build that `cargo xtask test` makes.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::process::{Run, command, root, target};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Filters and options for pytest
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<String>,
}

/// A virtual environment.
pub(crate) struct Environment(PathBuf);

impl Environment {
    /// Makes one in `folder` if there is none, and installs `packages`.
    pub(crate) fn new(folder: PathBuf, packages: &[&str]) -> anyhow::Result<Self> {
        command(if cfg!(windows) { "python -m venv" } else { "python3 -m venv" })
            .arg(&folder)
            .run()?;
        let environment = Self(folder);
        environment.pip("install").args(packages).run()?;
        Ok(environment)
    }

    pub(crate) fn program(&self, name: &str) -> Command {
        Command::new(self.0.join(if cfg!(windows) { "Scripts" } else { "bin" }).join(name))
    }

    pub(crate) fn pip(&self, action: &str) -> Command {
        let mut pip = self.program("python");
        pip.args(["-m", "pip", action, "--quiet", "--disable-pip-version-check"]);
        pip
    }

    pub(crate) fn pytest(&self, tests: &Path) -> Command {
        let mut pytest = self.program("python");
        pytest.args(["-m", "pytest", "--quiet", "-p", "no:cacheprovider"]).arg(tests);
        pytest
    }
}

pub(crate) fn run(args: &Args) -> anyhow::Result<()> {
    let environment =
        Environment::new(target().join("python"), &["numpy", "pytest", "distributed"])?;
    // With the tests selected, dependencies get the same features as under `cargo test`. maturin
    // would build them all again.
    command("cargo build --workspace --lib --tests").run()?;

    let (source, site) = (root().join("crates/python"), target().join("python-package"));
    let package = site.join("twinpass");
    fs::remove_dir_all(&site).ok();
    fs::create_dir_all(&package)?;
    for file in fs::read_dir(source.join("python/twinpass"))? {
        let file = file?;
        if file.path().is_file() {
            fs::copy(file.path(), package.join(file.file_name()))?;
        }
    }
    let library = target().join(format!("debug/{DLL_PREFIX}twinpass_python{DLL_SUFFIX}"));
    fs::copy(library, package.join(if cfg!(windows) { "_native.pyd" } else { "_native.abi3.so" }))?;
    environment.pytest(&source.join("tests")).args(&args.arguments).env("PYTHONPATH", site).run()
}
