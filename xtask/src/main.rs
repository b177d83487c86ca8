//! Development tasks, run as `cargo xtask COMMAND`.

mod bench;
mod fit;
mod package;
mod process;
mod python;
mod shaders;
mod test;
mod web;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Run every test, after installing a software Vulkan driver if there is no other
    Test(test::Args),
    /// Run the Python package's tests
    Python(python::Args),
    /// Validate every shader variant, and translate it to SPIR-V, MSL and HLSL
    Shaders(shaders::Args),
    /// Build and run the benchmarks
    Bench(bench::Args),
    /// Fit the filter tables of the edge-aware demosaic
    Fit(fit::Args),
    /// Build every .crate and the wheel, and use each from outside the checkout
    Package(package::Args),
    /// Build the demo page
    Web(web::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Test(args) => test::run(&args),
        Task::Python(args) => python::run(&args),
        Task::Shaders(args) => shaders::run(&args),
        Task::Bench(args) => bench::run(&args),
        Task::Fit(args) => fit::run(&args),
        Task::Package(args) => package::run(&args),
        Task::Web(args) => web::run(&args),
    }
}
