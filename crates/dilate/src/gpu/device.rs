//! What both passes keep of a device, and the commands that they record on it.

use std::collections::HashMap;
use std::hash::Hash;

use bytemuck::{Pod, bytes_of};
use parking_lot::Mutex;
use twinpass_gpu_core::{Buffer, Dispatch, Gpu, Kernel, Overrides, wgpu};
use twinpass_shaders::dilate::Recipe;

use super::fragment::{self, Draw};
use crate::Error;

/// A recipe, and the bits of its overrides.
type Key = (Recipe, Vec<u64>);

/// Uniforms that are kept: enough for the dispatches of one call on a stereo pair.
const KEPT_UNIFORMS: usize = 8;

#[derive(Debug)]
pub(super) struct Device {
    pub gpu: Gpu,
    kernels: Mutex<HashMap<Key, Kernel>>,
    pipelines: Mutex<HashMap<(Key, wgpu::TextureFormat), wgpu::RenderPipeline>>,
    uniforms: Mutex<Vec<(Vec<u8>, Buffer<u8>)>>,
}

/// A command that is checked and ready to record.
pub(super) enum Step {
    Clear(Buffer<u32>),
    Compute(Vec<Dispatch>),
    Draw(Draw),
}

impl Device {
    #[allow(unsafe_code)]
    pub(super) fn new(gpu: &Gpu) -> Self {
        // SAFETY: the handle stays private. This crate's shaders end their loops on any input and
        // write workgroup memory before they read it.
        let gpu = unsafe { gpu.unchecked() };
        Self {
            gpu,
            kernels: Mutex::default(),
            pipelines: Mutex::default(),
            uniforms: Mutex::default(),
        }
    }

    pub(super) fn kernel(&self, recipe: Recipe, overrides: Overrides<'_>) -> Result<Kernel, Error> {
        cached(&self.kernels, key(recipe, overrides), || {
            Ok(self.gpu.kernel_from_source(
                recipe.stage.name(),
                &recipe.source(),
                &[],
                overrides,
            )?)
        })
    }

    pub(super) fn pipeline(
        &self,
        recipe: Recipe,
        overrides: Overrides<'_>,
        format: wgpu::TextureFormat,
    ) -> Result<wgpu::RenderPipeline, Error> {
        cached(&self.pipelines, (key(recipe, overrides), format), || {
            fragment::compile(&self.gpu, recipe, overrides, format)
        })
    }

    /// Uniforms are never written again, so a call with the last one's values can share them.
    /// Making one is half the cost of recording.
    pub(super) fn uniform<T: Pod>(&self, params: &T) -> Result<Buffer<u8>, Error> {
        let mut kept = self.uniforms.lock();
        if let Some((_, uniform)) = kept.iter().find(|(bytes, _)| bytes == bytes_of(params)) {
            return Ok(uniform.clone());
        }
        let uniform = self.gpu.uniform(params)?.as_bytes();
        kept.truncate(KEPT_UNIFORMS - 1);
        kept.insert(0, (bytes_of(params).to_vec(), uniform.clone()));
        Ok(uniform)
    }

    pub(super) fn record(&self, encoder: &mut wgpu::CommandEncoder, steps: &[Step]) {
        for step in steps {
            match step {
                Step::Clear(buffer) => buffer.clear(encoder),
                Step::Compute(dispatches) => self.gpu.record(encoder, dispatches),
                Step::Draw(draw) => draw.record(encoder),
            }
        }
    }
}

fn key(recipe: Recipe, overrides: Overrides<'_>) -> Key {
    (recipe, overrides.iter().map(|(_, value)| value.to_bits()).collect())
}

/// Compiles without the lock, so that threads can build different pipelines at once.
fn cached<K: Eq + Hash, V: Clone>(
    cache: &Mutex<HashMap<K, V>>,
    key: K,
    compile: impl FnOnce() -> Result<V, Error>,
) -> Result<V, Error> {
    if let Some(value) = cache.lock().get(&key) {
        return Ok(value.clone());
    }
    let value = compile()?;
    Ok(cache.lock().entry(key).or_insert(value).clone())
}
