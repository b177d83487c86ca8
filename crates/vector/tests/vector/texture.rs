//! Textures to draw to.

use twinpass_gpu_core::block_on;
use twinpass_vector::{Gpu, wgpu};

pub(crate) fn texture(
    gpu: &Gpu,
    [width, height]: [u32; 2],
    format: wgpu::TextureFormat,
    usage: wgpu::TextureUsages,
) -> wgpu::Texture {
    gpu.device().create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    })
}

pub(crate) fn target(gpu: &Gpu, size: [u32; 2]) -> wgpu::Texture {
    texture(gpu, size, wgpu::TextureFormat::Rgba8Unorm, wgpu::TextureUsages::STORAGE_BINDING)
}

pub(crate) fn download<T: bytemuck::Pod>(gpu: &Gpu, texture: &wgpu::Texture) -> Vec<T> {
    let mut job = gpu.job();
    let download = job.download_texture(texture).unwrap();
    job.submit().unwrap();
    block_on(download.to_vec()).unwrap()
}
