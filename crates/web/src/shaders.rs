//! Only a browser's own compiler proves a shader portable: it is stricter than naga.

use twinpass_gpu_core::{Error, Gpu, Shader};

/// Compiles every variant, and gives a line that starts with `ok`, `skipped` or `FAILED`.
pub(crate) async fn verdict(gpu: &Gpu, shader: &Shader) -> String {
    let name = shader.name();
    match compile(gpu, shader).await {
        Ok(()) => format!("ok {name} ({} variants)", shader.variants().len()),
        Err(Error::MissingFeature(tier)) => format!("skipped {name}: the device has no {tier}"),
        Err(error) => format!("FAILED {name}: {error}"),
    }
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
