//! What is bound in place of an optional image that a call does not use. Each slot has its own,
//! since WebGPU lets no two writable bindings overlap.

use twinpass_gpu_core::{Buffer, Gpu, wgpu};

use super::params::slot;
use crate::Error;

#[derive(Clone, Debug)]
pub(super) struct StandIns {
    buffers: Vec<Buffer<[f32; 2]>>,
    views: Vec<wgpu::TextureView>,
}

impl StandIns {
    pub(super) fn new(gpu: &Gpu) -> Result<Self, Error> {
        let view = |slot| {
            let descriptor = wgpu::TextureDescriptor {
                label: Some("twinpass stand-in"),
                size: wgpu::Extent3d::default(),
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format: match slot {
                    slot::OUT_OFFSET => wgpu::TextureFormat::Rg32Sint,
                    _ => wgpu::TextureFormat::R32Float,
                },
                usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::STORAGE_BINDING,
                view_formats: &[],
            };
            gpu.device().create_texture(&descriptor).create_view(&Default::default())
        };
        Ok(Self {
            buffers: slot::EXTRAS.map(|_| gpu.buffer(1)).collect::<Result<_, _>>()?,
            views: gpu
                .checked(|| (slot::PREVIOUS_DEPTH..slot::OUT_TILE_MAX).map(view).collect())?,
        })
    }

    pub(super) fn buffer(&self, slot: u32) -> wgpu::BindingResource<'_> {
        self.buffers[(slot - slot::PREVIOUS_DEPTH) as usize].binding()
    }

    /// For the texture variants, in which the tile maximum is a buffer still.
    pub(super) fn texture(&self, slot: u32) -> wgpu::BindingResource<'_> {
        let view = self.views.get((slot - slot::PREVIOUS_DEPTH) as usize);
        view.map_or_else(|| self.buffer(slot), wgpu::BindingResource::TextureView)
    }
}
