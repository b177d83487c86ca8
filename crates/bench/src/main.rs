//! Benchmarks of the twinpass kernels, each beside its peer or the copy floor in the same run.

#[cfg(feature = "align")]
mod align;
#[cfg(feature = "demosaic")]
mod demosaic;
#[cfg(feature = "dilate")]
mod dilate;
mod harness;
mod heap;
mod report;
mod transfers;
#[cfg(feature = "vector")]
mod vector;

use clap::Parser;

use harness::{Args, Bench};

type Suite = fn(&Bench) -> anyhow::Result<()>;

const SUITES: &[Suite] = &[
    transfers::run,
    #[cfg(feature = "align")]
    align::run,
    #[cfg(feature = "demosaic")]
    demosaic::run,
    #[cfg(feature = "vector")]
    vector::run,
    #[cfg(feature = "dilate")]
    dilate::run,
];

fn main() -> anyhow::Result<()> {
    let bench = Bench::new(Args::parse());
    // A wrong result in one suite fails the run, but does not cost the others their rows.
    let errors: Vec<_> = SUITES
        .iter()
        .filter_map(|suite| suite(&bench).err())
        .map(|error| format!("{error:#}"))
        .collect();
    anyhow::ensure!(errors.is_empty(), "{}", errors.join("\n"));
    Ok(())
}
