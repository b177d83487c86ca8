//! For the browser test: what the page itself does not run on WebGPU. Only a browser's own compiler
//! proves a shader portable, since it is stricter than naga.

use anyhow::Context;
use twinpass_align::{Aligner, Frame, Options};
use twinpass_gpu_core::{Error, Gpu, Shader};
use wasm_bindgen::prelude::*;

use crate::host::{self, Input};

async fn gpu() -> anyhow::Result<Gpu> {
    host::gpu(true).await?.context("there is no device")
}

/// Compiles every variant of a shader, and gives a line that starts with `ok`, `skipped` or
/// `FAILED`, or nothing past the last shader.
#[wasm_bindgen(js_name = compileShader)]
pub async fn compile_shader(index: usize) -> Result<Option<String>, JsError> {
    let Some(shader) = twinpass_shaders::all().nth(index) else { return Ok(None) };
    let name = shader.name();
    Ok(Some(match compile(&gpu().await.map_err(host::to_js)?, shader).await {
        Ok(()) => format!("ok {name} ({} variants)", shader.variants().len()),
        Err(Error::MissingFeature(tier)) => format!("skipped {name}: the device has no {tier}"),
        Err(error) => format!("FAILED {name}: {error}"),
    }))
}

async fn compile(gpu: &Gpu, shader: &Shader) -> Result<(), Error> {
    if shader.source().contains("@compute") {
        shader
            .variants()
            .iter()
            .try_for_each(|overrides| gpu.kernel(shader, overrides).map(drop))?;
    } else {
        gpu.shader_module(shader)?;
    }
    // The browser's verdicts arrive with the next readback.
    gpu.job().finish().await
}

/// How far down WebGPU places each frame.
#[wasm_bindgen(js_name = placeOnGpu)]
pub async fn place_on_gpu(frames: Vec<Input>) -> Result<Vec<i32>, JsError> {
    let place = async {
        let mut stitcher = Aligner::new(&gpu().await?)?.stitcher(&Options::default())?;
        let mut tops = Vec::new();
        for file in frames {
            let picture = twinpass_picture::read(&file.bytes())?;
            let (width, height) = (picture.width, picture.height);
            tops.push(
                stitcher.push_async(Frame::new(picture.into_rgba8(), width, height)?).await?.y,
            );
        }
        Ok(tops)
    };
    place.await.map_err(host::to_js)
}
