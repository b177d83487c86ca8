//! `cargo xtask bench`.

use crate::process::{Run, command};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Leave out the peer crates, which take minutes to build
    #[arg(long)]
    no_peers: bool,
    /// Filters and options for `twinpass-bench`, such as `dilate --json`; `-- --help` lists them
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<String>,
}

pub(crate) fn run(args: &Args) -> anyhow::Result<()> {
    let features = if args.no_peers { "" } else { "--features peers" };
    command(&format!("cargo run --release --package twinpass-bench {features} --"))
        .args(&args.arguments)
        .run()
}
