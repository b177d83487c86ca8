//! Develops a camera raw to the pixels that `twinpass demosaic IN -o OUT.png` writes.

use twinpass_demosaic::raw::{Backend, RawFile};
use twinpass_picture::{Channels, Encoding, Format, Rows};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, input, output] =
        std::env::args_os().collect::<Vec<_>>().try_into().map_err(|_| "give IN and OUT.png")?;
    let file = RawFile::decode(&std::fs::read(input)?)?;
    let ([width, height], pixels) = (file.size(), file.develop::<[u8; 3]>(Backend::Cpu)?);
    let rows = Rows::new(width, height, Channels::Rgb, pixels.as_flattened())?;
    Ok(twinpass_picture::write(
        std::fs::File::create(output)?,
        Format::Png,
        &rows,
        &Encoding::default(),
    )?)
}
