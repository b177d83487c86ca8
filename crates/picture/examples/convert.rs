//! Converts a picture to the format of the output's extension, and keeps its tags:
//! `cargo run -p twinpass-picture --example convert IN OUT`.

use twinpass_picture::{Encoding, Format};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, input, output] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("expected IN OUT".into());
    };
    let format = output.rsplit('.').next().and_then(Format::from_extension).ok_or("no format")?;
    let picture = twinpass_picture::read(&std::fs::read(input)?)?;
    let mut file = Vec::new();
    twinpass_picture::write(
        &mut file,
        format,
        &picture.rows(),
        &Encoding::from(picture.tags.clone()),
    )?;
    Ok(std::fs::write(output, file)?)
}
