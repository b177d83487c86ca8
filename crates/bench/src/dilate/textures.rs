//! The pass from `R32Float` and `Rg16Float` textures, as a compute pass and as a render pass.

use bytemuck::Pod;
use twinpass_dilate::wgpu::util::{DeviceExt, TextureDataOrder};
use twinpass_dilate::wgpu::{self, Features, TextureFormat as Format, TextureUsages as Usages};
use twinpass_dilate::{Dilator, Gpu, f16};
use twinpass_gpu_core::{Request, block_on};

use super::{Case, floor, time_pass, time_recording};
use crate::harness::Bench;

/// A row's name, and its output. Only the last needs an optional feature.
const OUTPUTS: [(&str, Format, Usages); 4] = [
    ("rg32float", Format::Rg32Float, Usages::STORAGE_BINDING),
    ("rgba16float", Format::Rgba16Float, Usages::STORAGE_BINDING),
    ("attachment", Format::Rg16Float, Usages::RENDER_ATTACHMENT),
    ("rg16float", Format::Rg16Float, Usages::STORAGE_BINDING),
];

pub(super) fn time(bench: &Bench, case: &Case<'_>) -> anyhow::Result<()> {
    let open = |features| {
        let mut request = Request::default();
        request.features = Features::TIMESTAMP_QUERY | features;
        block_on(request.open())
    };
    let (plain, native) =
        (open(Features::empty())?, open(Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES)?);
    for (name, format, usage) in OUTPUTS {
        let (gpu, size) = (if name == "rg16float" { &native } else { &plain }, case.frame.size);
        let name = format!("{}/{name}", case.name);
        let Ok(out) = output(gpu, size, format, usage) else {
            eprintln!("no row for {name}: the adapter has no such texture");
            continue;
        };
        let (dilator, depth) =
            (Dilator::new(gpu)?, input(gpu, size, Format::R32Float, &case.frame.depth));
        let motion = input(gpu, size, Format::Rg16Float, &case.frame.motion);
        let record = |encoder: &mut _, options: &_| {
            Ok(dilator.encode_textures(encoder, &depth, &motion, &out, options)?)
        };
        let floor =
            floor::time(bench, gpu, size, [2, if format == Format::Rg16Float { 1 } else { 2 }])?;
        bench.report(
            &name,
            time_pass(bench, gpu, |encoder| record(encoder, &case.options))?,
            Some(("copy", floor)),
        );
        time_recording(bench, gpu, (&name, &case.options), record)?;
        case.check(&match format {
            Format::Rg32Float => {
                download(gpu, &out)?.into_iter().map(|xy: [f32; 2]| xy.map(f16::from_f32)).collect()
            }
            Format::Rgba16Float => {
                download(gpu, &out)?.into_iter().map(|[x, y, ..]: [f16; 4]| [x, y]).collect()
            }
            _ => download(gpu, &out)?,
        })?;
    }
    Ok(())
}

fn describe(
    [width, height]: [u32; 2],
    format: Format,
    usage: Usages,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    }
}

pub(super) fn input<T: Pod>(
    gpu: &Gpu,
    size: [u32; 2],
    format: Format,
    texels: &[T],
) -> wgpu::Texture {
    let (descriptor, bytes) =
        (describe(size, format, Usages::TEXTURE_BINDING), bytemuck::cast_slice(texels));
    gpu.device().create_texture_with_data(
        gpu.queue(),
        &descriptor,
        TextureDataOrder::LayerMajor,
        bytes,
    )
}

pub(super) fn output(
    gpu: &Gpu,
    size: [u32; 2],
    format: Format,
    usage: Usages,
) -> anyhow::Result<wgpu::Texture> {
    Ok(gpu.checked(|| {
        gpu.device().create_texture(&describe(size, format, usage | Usages::COPY_SRC))
    })?)
}

pub(super) fn download<T: Pod>(gpu: &Gpu, texture: &wgpu::Texture) -> anyhow::Result<Vec<T>> {
    let mut job = gpu.job();
    let result = job.download_texture(texture)?;
    job.submit()?;
    Ok(block_on(result.to_vec())?)
}
