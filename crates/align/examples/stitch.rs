//! Stitches screenshots or a recording into `page.png`, with the pixels that the command gives.
//!
//! `cargo run --release -p twinpass-align --features files --example stitch -- recording.mp4`

use twinpass_align::files::{Format, Input, Settings, stitch};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let inputs: Vec<Input> = std::env::args_os().skip(1).map(Input::path).collect();
    let page = stitch(&inputs, &Settings::default())?;
    page.warnings().iter().for_each(|warning| eprintln!("warning: {warning}"));
    page.write(std::fs::File::create("page.png")?, Format::Png)?;
    Ok(())
}
