//! Rendering an SVG.

use anyhow::Context;
use twinpass_picture::Tags;
use twinpass_vector::Renderer;
use twinpass_vector::peniko::Color;
use twinpass_vector::svg::{self, Document, Fit, Fonts, Strictness, Warning};
use wasm_bindgen::prelude::*;

use crate::host::{self, Input};

/// Renders an SVG or SVGZ file so that its longer side has `side` pixels.
#[wasm_bindgen]
pub async fn vector(
    file: Input,
    fonts: Vec<Input>,
    side: u32,
    on_gpu: bool,
) -> Result<(), JsError> {
    run(&file, &fonts, side, on_gpu).await.with_context(|| file.name()).map_err(host::to_js)
}

async fn run(file: &Input, fonts: &[Input], side: u32, on_gpu: bool) -> anyhow::Result<()> {
    svg::capture_log();
    // A page cannot read the system's fonts.
    let bundled = [
        dejavu::sans::regular(),
        dejavu::sans::bold(),
        dejavu::serif::regular(),
        dejavu::sans_mono::regular(),
    ];
    let fonts = bundled.map(Vec::from).into_iter().chain(fonts.iter().map(Input::bytes));
    let mut options = svg::Options::default();
    options.fonts = fonts.fold(Fonts::none(), Fonts::with_data);
    // What is missing is listed beside the picture.
    options.strictness = Strictness::Lenient;

    host::progress("Parsing", None);
    let document = Document::parse(&file.bytes(), &options)?;
    let is_wide = document.size().width >= document.size().height;
    let drawing = document.fit(if is_wide { Fit::Width(side) } else { Fit::Height(side) })?;
    for warning in &drawing.warnings {
        host::warn(&match warning {
            Warning::MissingFont { family } => {
                format!("the page lacks the font {family:?}, and uses another; drop its file here")
            }
            Warning::NoGlyph(_) => format!("{warning}; drop a font that has it here"),
            _ => warning.to_string(),
        });
    }

    host::progress("Drawing", None);
    let pixels = match host::gpu(on_gpu).await? {
        Some(gpu) => drawing.render_on_async(&Renderer::new(&gpu)?, Color::TRANSPARENT).await?,
        None => drawing.render(Color::TRANSPARENT)?,
    };
    host::show("Drawing", drawing.size, &pixels, Tags::srgb())
}
