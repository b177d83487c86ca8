//! `cargo xtask package`: proves the crates and the Python package as their users get them.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, ensure};

use crate::process::{Run, command, root, target};
use crate::python::Environment;

const KERNELS: [&str; 4] = ["align", "demosaic", "dilate", "vector"];
const LIBRARIES: [&str; 9] = [
    "align",
    "demosaic",
    "dilate",
    "vector",
    "picture",
    "gpu-core",
    "shaders",
    "weights",
    "anyrender",
];
const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Package uncommitted changes too. The git half still sees only commits
    #[arg(long)]
    allow_dirty: bool,
}

pub(crate) fn run(args: &Args) -> anyhow::Result<()> {
    let outside = tempfile::tempdir()?;
    let outside = outside.path();
    let libraries = LIBRARIES.map(|name| format!("twinpass-{name}"));

    // `cargo install --git` takes what it built from an earlier commit for fresh.
    let mut clean = cargo(root(), "clean --package twinpass");
    clean.args(libraries.iter().flat_map(|name| ["--package", name])).run()?;

    let mut package = command("cargo package --no-verify --package twinpass");
    package.args(libraries.iter().flat_map(|name| ["--package", name]));
    package.args(args.allow_dirty.then_some("--allow-dirty")).run()?;
    for name in libraries.iter().map(String::as_str).chain(["twinpass"]) {
        let archive = target().join(format!("package/{name}-{VERSION}.crate"));
        command("tar -xzf").arg(archive).current_dir(outside).run()?;
    }

    // The unpacked crates stand in for the registry, for every project below this folder.
    let patches = libraries.map(|name| format!("{name} = {{ path = \"{name}-{VERSION}\" }}\n"));
    let config = outside.join(".cargo/config.toml");
    write(&config, &format!("[patch.crates-io]\n{}", patches.concat()))?;
    use_all(
        outside,
        &format!("version = \"{VERSION}\""),
        &["--path", &format!("twinpass-{VERSION}")],
    )?;
    fs::remove_file(config)?;

    let url = format!("file://{}", root().display()).replace('\\', "/");
    use_all(outside, &format!("git = {url:?}"), &["--git", &url, "twinpass"])?;
    use_python(outside, &url)
}

/// Installs the Python package into fresh environments, from a wheel and from `url`, and runs each
/// job and the command.
fn use_python(outside: &Path, url: &str) -> anyhow::Result<()> {
    let (wheels, tests) = (outside.join("wheels"), root().join("crates/python/tests/test_jobs.py"));
    let pip = |environment: &Environment, action| {
        let mut pip = environment.pip(action);
        pip.current_dir(outside).env("CARGO_TARGET_DIR", target().join("consumers"));
        pip.env("MATURIN_PEP517_ARGS", "--profile dev");
        pip
    };
    for from_wheel in [true, false] {
        let folder = outside.join(if from_wheel { "wheel-user" } else { "git-user" });
        let environment = Environment::new(folder, &["pytest"])?;
        let source = if from_wheel {
            let project = root().join("crates/python");
            pip(&environment, "wheel")
                .args(["--no-deps", "--wheel-dir"])
                .args([&wheels, &project])
                .run()?;
            let wheel = fs::read_dir(&wheels)?.next().context("no wheel was built")??;
            wheel.path().into_os_string()
        } else {
            format!("git+{url}#subdirectory=crates/python").into()
        };
        pip(&environment, "install").arg(source).run()?;
        environment.pytest(&tests).current_dir(outside).run()?;
        environment.program("twinpass").arg("demo").current_dir(outside).run()?;
    }
    Ok(())
}

/// Builds and runs a consumer of each kernel crate, then installs the command and runs its demo.
fn use_all(outside: &Path, dependency: &str, install_source: &[&str]) -> anyhow::Result<()> {
    for kernel in KERNELS {
        let project = outside.join(format!("consumer-{kernel}"));
        write(&project.join("Cargo.toml"), &consumer_manifest(kernel, dependency))?;
        write(
            &project.join("src/main.rs"),
            &fs::read_to_string(root().join(format!("xtask/consumers/{kernel}.rs")))?,
        )?;
        cargo(&project, "run").run()?;
        let tree = cargo(&project, "tree --prefix none").read()?;
        ensure!(!tree.contains("wgpu"), "twinpass-{kernel} needs wgpu without its `gpu` feature");
        cargo(&project, "run --features gpu").run()?;
    }
    // Unoptimised, the demo's network runs for many minutes.
    let profile = "--debug --config profile.dev.package.twinpass-demosaic.opt-level=2";
    let install = format!("install {profile} --force --root installed");
    cargo(outside, &install).args(install_source).run()?;
    Command::new(outside.join("installed/bin/twinpass")).arg("demo").current_dir(outside).run()
}

fn consumer_manifest(kernel: &str, dependency: &str) -> String {
    format!(
        r#"[package]
name = "consumer-{kernel}"
edition = "2024"

[features]
gpu = ["twinpass-{kernel}/default"]

[dependencies]
twinpass-{kernel} = {{ {dependency}, default-features = false }}
"#
    )
}

/// Cargo in `folder`. All the projects share one target folder, so that wgpu is seldom rebuilt.
fn cargo(folder: &Path, arguments: &str) -> Command {
    let mut cargo = command(&format!("cargo {arguments}"));
    cargo.current_dir(folder).env("CARGO_TARGET_DIR", target().join("consumers"));
    cargo.env("CARGO_PROFILE_DEV_DEBUG", "false");
    cargo
}

fn write(path: &Path, text: &str) -> std::io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    fs::write(path, text)
}
