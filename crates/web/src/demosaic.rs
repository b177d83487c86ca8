//! Developing a raw file.

use anyhow::{Context, anyhow};
use twinpass_demosaic::raw::{Backend, Error, RawFile, Settings};
use twinpass_demosaic::{Demosaicer, PlaneMut};
use twinpass_picture::Tags;
use wasm_bindgen::prelude::*;

use crate::host::{self, Input};

/// Develops a raw file or, with a filter pattern, interpolates a one-channel picture.
#[wasm_bindgen]
pub async fn demosaic(
    file: Input,
    cfa: String,
    method: String,
    on_gpu: bool,
) -> Result<(), JsError> {
    run(&file, &cfa, &method, on_gpu).await.with_context(|| file.name()).map_err(host::to_js)
}

async fn run(input: &Input, cfa: &str, method: &str, on_gpu: bool) -> anyhow::Result<()> {
    let mut settings = Settings::default();
    settings.method = method.parse()?;
    settings.cfa = (!cfa.is_empty()).then(|| cfa.parse()).transpose().context("the Pattern box")?;
    host::progress("Decoding", None);
    let file = RawFile::decode_with(&input.bytes(), &settings).map_err(|error| match error {
        Error::NeedsPattern => anyhow!("{error}; type one, such as RGGB, in the Pattern box"),
        Error::HasPattern => anyhow!("{error}; empty the Pattern box"),
        error => error.into(),
    })?;
    file.warnings().iter().for_each(|warning| host::warn(&warning.to_string()));

    host::progress("Developing", None);
    let [width, height] = file.size();
    let pixels: Vec<[u8; 3]> = match host::gpu(on_gpu && file.mosaic().is_some()).await? {
        Some(gpu) => {
            let mut pixels = vec![[0; 3]; width as usize * height as usize];
            file.develop_async(PlaneMut::new(&mut pixels, width, height)?, &Demosaicer::new(&gpu)?)
                .await?;
            pixels
        }
        None => file.develop(Backend::Cpu)?,
    };
    let tags = if file.plain_format().is_some() { Tags::default() } else { Tags::srgb() };
    host::show("Developed", [width, height], &pixels, tags)
}
