//! The `twinpass` command: arguments, files, progress and messages around the four kernel crates.
//!
//! This library exists for the binary and the Python package, and has no stable API. Programs
//! should use `twinpass-align`, `twinpass-demosaic`, `twinpass-vector` and `twinpass-dilate`.
// Each job uses some of the shared parts, and a build may leave jobs out.
#![cfg_attr(
    not(all(feature = "align", feature = "demosaic", feature = "vector", feature = "dilate")),
    allow(dead_code)
)]

#[cfg(feature = "align")]
mod align;
mod backend;
mod batch;
#[doc(hidden)]
pub mod cost;
mod demo;
#[cfg(feature = "demosaic")]
mod demosaic;
#[cfg(feature = "dilate")]
mod dilate;
mod exit;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod heap;
mod info;
mod input;
mod message;
mod output;
#[cfg(feature = "vector")]
mod vector;

use std::ffi::OsString;
use std::io::{self, Write};

use clap::{CommandFactory, Parser, Subcommand};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::prelude::*;

#[doc(hidden)]
pub use backend::{Backend, Context, Gpu};
#[doc(hidden)]
pub use exit::causes;

/// Stitch screenshots, develop raws, render vectors and dilate motion, on the GPU or the CPU.
#[derive(Parser)]
#[command(
    name = "twinpass",
    version,
    after_help = "\
Example:
  twinpass demo

RUST_LOG=info prints the time of each stage.

Exit status: 0 done, 1 bad input or a failure, 2 bad usage, 3 frames that `align` cannot place."
)]
struct Cli {
    /// Where the work runs
    #[arg(long, global = true, value_enum, default_value_t)]
    backend: Backend,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Stitch scrolling screenshots, a recording or a strip panorama into one picture
    #[cfg(feature = "align")]
    Align(align::Args),
    /// Develop camera raw files, or interpolate a Bayer or X-Trans mosaic
    #[cfg(feature = "demosaic")]
    Demosaic(demosaic::Args),
    /// Render SVG files
    #[cfg(feature = "vector")]
    Vector(vector::Args),
    /// Dilate motion vectors by depth
    #[cfg(feature = "dilate")]
    Dilate(Box<dilate::Args>),
    /// Add motion blur to rendered frames, from their depth and motion
    #[cfg(feature = "dilate")]
    Blur(Box<dilate::blur::Args>),
    /// List the GPU adapters with their features and limits, and the CPU's SIMD level
    #[command(after_help = "Example:\n  twinpass info")]
    Info,
    /// Run the four jobs on inputs of its own making, and write a picture of each
    Demo(demo::Args),
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(twinpass completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// Runs the command, whose own name is the first argument, and gives its exit status.
#[doc(hidden)]
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let cli = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(help_or_error) => {
            let _ = help_or_error.print();
            return if help_or_error.use_stderr() { exit::USAGE } else { 0 };
        }
    };
    log_stages();
    exit::report(run(cli))
}

fn run(cli: Cli) -> anyhow::Result<()> {
    let context = Context::new(cli.backend, |text| message::warn(text));
    match cli.command {
        #[cfg(feature = "align")]
        Command::Align(args) => align::run(&args, &context),
        #[cfg(feature = "demosaic")]
        Command::Demosaic(args) => demosaic::run(&args, &context),
        #[cfg(feature = "vector")]
        Command::Vector(args) => vector::run(&args, &context),
        #[cfg(feature = "dilate")]
        Command::Dilate(args) => dilate::run(&args, &context),
        #[cfg(feature = "dilate")]
        Command::Blur(args) => dilate::blur::run(&args, &context),
        Command::Info => info::run(),
        Command::Demo(args) => demo::run(&args, &context),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "twinpass", &mut script);
            Ok(io::stdout().write_all(&script)?)
        }
    }
}

/// Prints each span with its time as it closes, for the targets that `RUST_LOG` names.
fn log_stages() {
    let Ok(targets) = std::env::var("RUST_LOG") else { return };
    match targets.parse::<Targets>() {
        Ok(targets) => {
            let lines = tracing_subscriber::fmt::layer()
                .with_writer(io::stderr)
                .log_internal_errors(false)
                .with_span_events(FmtSpan::CLOSE)
                .with_timer(tracing_subscriber::fmt::time::uptime());
            tracing_subscriber::registry().with(lines).with(targets).try_init().ok();
        }
        Err(error) => message::warn(format_args!("RUST_LOG is ignored: {error}")),
    }
}
