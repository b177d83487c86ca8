//! `svg_to_png IN.svg OUT.png` gives the pixels of `twinpass vector IN.svg -o OUT.png --width 1024`.

use twinpass_vector::peniko::Color;
use twinpass_vector::svg::{Document, Fit, Options};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let paths: Vec<_> = std::env::args_os().skip(1).collect();
    let [input, output] = &paths[..] else { return Err("usage: svg_to_png IN OUT".into()) };
    let drawing = Document::open(input, &Options::default())?.fit(Fit::Width(1024))?;
    drawing.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    let (pixels, [width, height]) = (drawing.render(Color::TRANSPARENT)?, drawing.size);
    Ok(image::save_buffer(output, pixels.as_flattened(), width, height, image::ColorType::Rgba8)?)
}
