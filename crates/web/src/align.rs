//! Stitching.

use std::ops::ControlFlow;

use anyhow::bail;
use twinpass_align::files::{self, Error, Format, Progress, Settings};
use wasm_bindgen::prelude::*;

use crate::host::{self, Input};

/// The CPU matches a pair in less time than it takes to send it to a GPU, so this stays there.
#[wasm_bindgen]
pub fn align(frames: Vec<Input>, unordered: bool) -> Result<(), JsError> {
    run(&frames, unordered).map_err(host::to_js)
}

fn run(frames: &[Input], unordered: bool) -> anyhow::Result<()> {
    let inputs: Vec<_> =
        frames.iter().map(|file| files::Input::bytes(file.name(), file.bytes())).collect();
    let mut settings = Settings::default();
    settings.unordered = unordered;
    settings.progress = Some(Progress::new(|done, total| {
        host::progress("Matching", total.map(|total| done as f64 / total as f64));
        ControlFlow::Continue(())
    }));
    let page = match files::stitch(&inputs, &settings) {
        Err(Error::NoFfmpeg { path, .. }) => {
            bail!(
                "{} is not a picture; this page reads no video, but the command does",
                path.display()
            )
        }
        page => page?,
    };
    page.warnings().iter().for_each(|warning| host::warn(&warning.to_string()));

    host::progress("Compressing", None);
    let mut png = Vec::new();
    page.write(&mut png, Format::Png)?;
    host::picture("Page", page.width(), page.height(), &png);
    png.clear();
    page.write_explanation(&mut png)?;
    host::picture("Seams and bars", page.width(), page.height(), &png);
    Ok(())
}
