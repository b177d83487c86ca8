//! The `twinpass` command: file formats, progress and messages around the four kernel crates.

#[cfg(feature = "align")]
mod align;
mod backend;
mod batch;
mod demo;
#[cfg(feature = "demosaic")]
mod demosaic;
#[cfg(feature = "dilate")]
mod dilate;
mod exit;
mod info;
mod output;
mod picture;
mod png_writer;
#[cfg(feature = "vector")]
mod vector;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::prelude::*;

use backend::{Backend, Context};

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
    /// Stitch scrolling screenshots or a strip panorama into one picture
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

fn main() -> ExitCode {
    let cli = Cli::parse();
    log_stages();
    exit::report(run(cli))
}

fn run(cli: Cli) -> anyhow::Result<()> {
    let context = Context::new(cli.backend);
    match cli.command {
        #[cfg(feature = "align")]
        Command::Align(args) => align::run(&args, &context),
        #[cfg(feature = "demosaic")]
        Command::Demosaic(args) => demosaic::run(&args, &context),
        #[cfg(feature = "vector")]
        Command::Vector(args) => vector::run(&args, &context),
        #[cfg(feature = "dilate")]
        Command::Dilate(args) => dilate::run(&args, &context),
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
                .with_span_events(FmtSpan::CLOSE)
                .with_timer(tracing_subscriber::fmt::time::uptime());
            tracing_subscriber::registry().with(lines).with(targets).init();
        }
        Err(error) => eprintln!("warning: RUST_LOG is ignored: {error}"),
    }
}
