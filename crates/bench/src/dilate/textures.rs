//! The pass over `R32Float` and `Rg16Float` textures, as a compute pass and as a render pass.

use twinpass_dilate::Dilator;
use twinpass_dilate::wgpu::util::{DeviceExt, TextureDataOrder};
use twinpass_dilate::wgpu::{self, TextureFormat, TextureUsages};
use twinpass_gpu_core::{Request, block_on};

use super::{Case, time_pass, time_recording};
use crate::harness::{Bench, Sample};

pub(super) fn time(bench: &Bench, case: &Case<'_>, floor: Sample) -> anyhow::Result<()> {
    // `Rg16Float` is a storage format only with this feature.
    let mut request = Request::default();
    request.features |= wgpu::Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES;
    let gpu = &block_on(request.open())?;
    let dilator = Dilator::new(gpu)?;
    let [width, height] = case.frame.size;
    let describe = |format, usage| wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    };
    let input = |format, bytes| {
        let descriptor = describe(format, TextureUsages::TEXTURE_BINDING);
        gpu.device().create_texture_with_data(
            gpu.queue(),
            &descriptor,
            TextureDataOrder::LayerMajor,
            bytes,
        )
    };
    let depth = input(TextureFormat::R32Float, bytemuck::cast_slice(&case.frame.depth));
    let motion = input(TextureFormat::Rg16Float, bytemuck::cast_slice(&case.frame.motion));

    for (name, usage) in [
        ("storage", TextureUsages::STORAGE_BINDING),
        ("attachment", TextureUsages::RENDER_ATTACHMENT),
    ] {
        let name = format!("{}/{name}", case.name);
        let descriptor = describe(TextureFormat::Rg16Float, usage | TextureUsages::COPY_SRC);
        let Ok(out) = gpu.checked(|| gpu.device().create_texture(&descriptor)) else {
            eprintln!("no row for {name}: the adapter has no such texture");
            continue;
        };
        let record = |encoder: &mut _, options: &_| {
            Ok(dilator.encode_textures(encoder, &depth, &motion, &out, options)?)
        };
        bench.report(
            &name,
            time_pass(bench, gpu, |encoder| record(encoder, &case.options))?,
            Some(("copy", floor)),
        );
        time_recording(bench, gpu, (&name, &case.options), record)?;
        let mut job = gpu.job();
        let result = job.download_texture(&out)?;
        job.submit()?;
        case.check(&block_on(result.to_vec())?)?;
    }
    Ok(())
}
