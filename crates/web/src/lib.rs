//! The demo page's WebAssembly module: the four jobs, from the bytes of files to a picture.
#![cfg(target_family = "wasm")]

mod jobs;
mod shaders;

use js_sys::Uint8Array;
use twinpass_gpu_core::Gpu;
use wasm_bindgen::prelude::*;

/// A job's result.
#[wasm_bindgen(getter_with_clone)]
pub struct Picture {
    /// Pixels in a row.
    pub width: u32,
    /// Rows.
    pub height: u32,
    /// sRGB with straight alpha.
    pub rgba: Vec<u8>,
    /// What the picture lacks.
    pub warnings: Vec<String>,
}

/// WebGPU, or the CPU twins.
#[wasm_bindgen]
pub struct Backend(Option<Gpu>);

#[wasm_bindgen]
impl Backend {
    /// The CPU twins.
    pub fn cpu() -> Self {
        Self(None)
    }

    /// A WebGPU device, or an error where the browser has none.
    pub async fn gpu() -> Result<Self, JsError> {
        Ok(Self(Some(Gpu::request_async().await?)))
    }

    /// Stitches pictures, in the order given.
    pub async fn align(&self, frames: Vec<Uint8Array>) -> Result<Picture, JsError> {
        jobs::align(self.0.as_ref(), frames.iter().map(Uint8Array::to_vec)).await.map_err(to_js)
    }

    /// Develops a raw file or, with a filter pattern, interpolates a one-channel picture.
    pub async fn demosaic(
        &self,
        file: Vec<u8>,
        cfa: String,
        method: String,
    ) -> Result<Picture, JsError> {
        jobs::demosaic(self.0.as_ref(), &file, &cfa, &method).await.map_err(to_js)
    }

    /// Renders an SVG or SVGZ file so that its longer side has `side` pixels.
    pub async fn vector(&self, file: Vec<u8>, side: u32) -> Result<Picture, JsError> {
        jobs::vector(self.0.as_ref(), &file, side).await.map_err(to_js)
    }

    /// Shows motion before and after dilation, from an EXR file alone, or from a `.flo` file and
    /// a PFM file of linear depth.
    pub async fn dilate(
        &self,
        motion: Vec<u8>,
        depth: Option<Vec<u8>>,
    ) -> Result<Picture, JsError> {
        jobs::dilate(self.0.as_ref(), &motion, depth.as_deref()).await.map_err(to_js)
    }

    /// For the browser test: compiles a shader and gives the verdict, or nothing past the last.
    #[wasm_bindgen(js_name = compileShader)]
    pub async fn compile_shader(&self, index: usize) -> Option<String> {
        Some(shaders::verdict(self.0.as_ref()?, twinpass_shaders::all().nth(index)?).await)
    }
}

fn to_js(error: anyhow::Error) -> JsError {
    JsError::new(&format!("{error:#}"))
}
