//! Writes what `twinpass dilate FRAME.exr -o OUT.flo` does.
//!
//!     cargo run --release -p twinpass-dilate --features files --example dilate_exr FRAME.exr OUT.flo

use twinpass_dilate::files::{Channels, Frame, Wanted, write_flo};
use twinpass_dilate::{DepthKind, Options};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, input, output] = &std::env::args_os().collect::<Vec<_>>()[..] else {
        return Err("usage: dilate_exr FRAME.exr OUT.flo".into());
    };
    let frame = Frame::from_exr(&std::fs::read(input)?, &Channels::default())?;
    let dilated = frame.dilate(&Options::new(DepthKind::Linear), Wanted::default())?;
    dilated.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    Ok(write_flo(std::fs::File::create(output)?, &dilated.motion)?)
}
