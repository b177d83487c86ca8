//! The images that a renderer keeps on its device, and the caller's textures.
//!
//! Images lie one after another in a single buffer, and none is ever overwritten: a frame that has been recorded stays
//! right however late it is submitted. When the buffer is full, a new one starts with the images that are in use.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use peniko::{Blob, ImageAlphaType, ImageData};
use twinpass_gpu_core::wgpu::{TextureFormat, TextureUsages};
use twinpass_gpu_core::{Accepts, Buffer, Gpu, Source, wgpu};

use crate::Error;
use crate::resources::{Texture, registry};

/// The texels in the first buffer, and how many times what it starts with a later one holds.
const MIN_TEXELS: u64 = 1 << 20;
const GROWTH: u64 = 3;

const FORMATS: &[TextureFormat] = &[
    TextureFormat::Rgba8Unorm,
    TextureFormat::Rgba8UnormSrgb,
    TextureFormat::Bgra8Unorm,
    TextureFormat::Bgra8UnormSrgb,
    TextureFormat::Rgb10a2Unorm,
    TextureFormat::Rgba16Float,
];

#[derive(Debug)]
pub(super) struct Images {
    gpu: Gpu,
    /// For a scene that has no images or no shaders.
    pub(super) blank: Buffer<u32>,
    heap: Mutex<Option<Heap>>,
    textures: Mutex<Vec<(Weak<Texture>, wgpu::TextureView)>>,
}

#[derive(Debug)]
struct Heap {
    buffer: Buffer<u32>,
    used: u64,
    /// Where each blob starts, by its id.
    starts: HashMap<u64, u32>,
}

impl Images {
    pub(super) fn new(gpu: &Gpu) -> Result<Self, Error> {
        Ok(Self {
            gpu: gpu.clone(),
            blank: gpu.buffer(4)?,
            heap: Mutex::default(),
            textures: Mutex::default(),
        })
    }

    pub(super) fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// A buffer that holds all these texels, and where each blob starts in it. Only those that are new are uploaded.
    pub(super) fn resident(&self, blobs: &[&Blob<u8>]) -> Result<(Buffer<u32>, Vec<u32>), Error> {
        if blobs.is_empty() {
            return Ok((self.blank.clone(), Vec::new()));
        }
        let texels = |blob: &Blob<u8>| blob.len() as u64 / 4;
        let mut slot = self.heap.lock();
        let has_room = |heap: &mut Heap| {
            let new = blobs.iter().filter(|blob| !heap.starts.contains_key(&blob.id()));
            heap.used + new.map(|blob| texels(blob)).sum::<u64>() <= heap.buffer.len() as u64
        };
        let heap = match slot.take_if(has_room) {
            Some(heap) => heap,
            None => self.heap_for(blobs.iter().map(|blob| texels(blob)).sum())?,
        };
        let Heap { buffer, used, starts } = slot.insert(heap);
        let start = |blob: &&Blob<u8>| {
            if let Some(&start) = starts.get(&blob.id()) {
                return Ok(start);
            }
            let _span = tracing::info_span!("upload image").entered();
            self.gpu
                .checked(|| self.gpu.queue().write_buffer(buffer.raw(), 4 * *used, blob.data()))?;
            let start = std::mem::replace(used, *used + texels(blob)) as u32;
            starts.insert(blob.id(), start);
            Ok(start)
        };
        let starts = blobs.iter().map(start).collect::<Result<_, Error>>()?;
        Ok((buffer.clone(), starts))
    }

    fn heap_for(&self, texels: u64) -> Result<Heap, Error> {
        let allowed = self.gpu.max_binding_bytes().min(u32::MAX.into());
        Gpu::check_limit(
            "the scene's images",
            "max_storage_buffer_binding_size",
            4 * texels,
            allowed,
        )?;
        let room = (GROWTH * texels).max(MIN_TEXELS).min(allowed / 4);
        Ok(Heap { buffer: self.gpu.buffer(room as usize)?, used: 0, starts: HashMap::new() })
    }

    pub(super) fn register(
        &self,
        texture: Source<'_>,
        alpha: ImageAlphaType,
    ) -> Result<ImageData, Error> {
        const WHAT: &str = "a texture to paint with";

        texture.check(WHAT, Accepts::textures(FORMATS, TextureUsages::TEXTURE_BINDING))?;
        let (view, name) = (texture.to_view(&self.gpu, WHAT)?, Arc::new(Texture));
        let mut textures = self.textures.lock();
        textures.retain(|(name, _)| name.strong_count() > 0);
        textures.push((Arc::downgrade(&name), view));
        Ok(registry::stand_in(name, texture.size(), alpha))
    }

    pub(super) fn texture(&self, name: &Arc<Texture>) -> Result<wgpu::TextureView, Error> {
        let textures = self.textures.lock();
        let found = textures.iter().find(|(known, _)| known.as_ptr() == Arc::as_ptr(name));
        found.map(|(_, view)| view.clone()).ok_or(Error::UnknownTexture)
    }
}
