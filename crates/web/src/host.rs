//! What a job gets from the worker that runs it, in `worker.js`, and how it answers.

use std::cell::RefCell;

use twinpass_gpu_core::Gpu;
use twinpass_picture::{Channels, Format, Rows, Tags};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// A file that the user gave.
    pub(crate) type Input;
    #[wasm_bindgen(method, getter)]
    pub(crate) fn name(this: &Input) -> String;
    #[wasm_bindgen(method, getter)]
    pub(crate) fn bytes(this: &Input) -> Vec<u8>;

    /// Says what the job is doing, and which part of that is done if it knows.
    #[wasm_bindgen(js_namespace = host)]
    pub(crate) fn progress(stage: &str, fraction: Option<f64>);
    #[wasm_bindgen(js_namespace = host)]
    pub(crate) fn warn(text: &str);
    /// Adds a picture to the result.
    #[wasm_bindgen(js_namespace = host)]
    pub(crate) fn picture(label: &str, width: u32, height: u32, png: &[u8]);
    #[wasm_bindgen(js_namespace = host, js_name = usesGpu)]
    fn uses_gpu();
    #[wasm_bindgen(js_namespace = host)]
    fn panicked(text: &str);
}

/// A panic would otherwise reach the page as the word "unreachable".
#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| panicked(&panic.to_string())));
}

/// The worker's device, if `wanted`. From here on, a failure may be the GPU's.
pub(crate) async fn gpu(wanted: bool) -> anyhow::Result<Option<Gpu>> {
    thread_local! {
        static GPU: RefCell<Option<Gpu>> = const { RefCell::new(None) };
    }
    if !wanted {
        return Ok(None);
    }
    uses_gpu();
    if GPU.with_borrow(Option::is_none) {
        let refused = |_| anyhow::anyhow!("the browser gave no WebGPU device");
        GPU.set(Some(Gpu::request_async().await.map_err(refused)?));
    }
    Ok(GPU.with_borrow(Clone::clone))
}

/// Adds 8-bit pixels to the result, as the PNG that the command would write.
pub(crate) fn show<const N: usize>(
    label: &str,
    [width, height]: [u32; 2],
    pixels: &[[u8; N]],
    tags: Tags,
) -> anyhow::Result<()> {
    progress("Compressing", None);
    let channels = Channels::from_count(N).expect("a pixel has 1 to 4 channels");
    let (rows, mut png) = (Rows::new(width, height, channels, pixels.as_flattened())?, Vec::new());
    twinpass_picture::write(&mut png, Format::Png, &rows, &tags.into())?;
    picture(label, width, height, &png);
    Ok(())
}

/// The error and its causes, less those that the text already has.
pub(crate) fn to_js(error: anyhow::Error) -> JsError {
    JsError::new(&error.chain().skip(1).fold(error.to_string(), |text, cause| {
        let cause = cause.to_string();
        if text.ends_with(&cause) { text } else { format!("{text}: {cause}") }
    }))
}
