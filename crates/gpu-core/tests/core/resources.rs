use twinpass_gpu_core::testing::gpu;
use twinpass_gpu_core::wgpu::{self, TextureFormat as Format, TextureUsages as Usages};
use twinpass_gpu_core::{Accepts, Error, Gpu, Image, Rect, Source, Target};

/// 9x6 pixels, with two mip levels and two layers.
pub(crate) fn texture(gpu: &Gpu, format: Format, usage: Usages) -> wgpu::Texture {
    gpu.device().create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: 9, height: 6, depth_or_array_layers: 2 },
        mip_level_count: 2,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    })
}

#[test]
fn a_texture_of_the_wrong_kind_is_named() {
    let Some(gpu) = gpu() else { return };
    let texture = texture(gpu, Format::R32Float, Usages::COPY_DST | Usages::TEXTURE_BINDING);
    let view = Target::from(&texture).to_view(gpu, "out").unwrap();
    let says = |target: Target<'_>, format: Format, usages: Usages| {
        target.check("out", Accepts::textures(&[format], usages)).map_err(|error| error.to_string())
    };
    assert_eq!(says((&texture).into(), Format::R32Float, Usages::COPY_DST), Ok(()));
    for (target, format, usages, words) in [
        (
            (&texture).into(),
            Format::R8Unorm,
            Usages::COPY_DST,
            "out is R32Float, but must be R8Unorm",
        ),
        ((&texture).into(), Format::R32Float, Usages::STORAGE_BINDING, "usage STORAGE_BINDING"),
        ((&view).into(), Format::R32Float, Usages::COPY_DST, "a view"),
        (Target::subresource(&texture, 40, 0), Format::R32Float, Usages::COPY_DST, "level 40"),
        (Target::subresource(&texture, 0, 2), Format::R32Float, Usages::COPY_DST, "layer 2"),
    ] {
        let said = says(target, format, usages).unwrap_err();
        assert!(said.contains(words), "{said}");
    }
}

#[test]
fn levels_and_layers_are_apart() {
    let Some(gpu) = gpu() else { return };
    let texture = texture(gpu, Format::R32Float, Usages::TEXTURE_BINDING);
    let (whole, small) = (Source::from(&texture), Target::subresource(&texture, 1, 0));
    let layers: Vec<_> = whole.layers().collect();
    assert_eq!((whole.size(), small.size(), layers.len()), ([9, 6], [4, 3], 2));
    assert_eq!(layers[0].check_apart("a", &layers[1], "b"), Ok(()));
    assert_eq!(whole.check_apart("a", &small, "b"), Ok(()));
    assert!(matches!(whole.check_apart("a", &layers[1], "b"), Err(Error::Aliased { .. })));
}

#[test]
fn a_part_of_an_image_starts_on_an_element_and_holds_its_rectangle() {
    let Some(gpu) = gpu() else { return };
    let image = Image::new(gpu.buffer::<[f32; 3]>(101 * 50).unwrap(), 100, 50, 101).unwrap();
    let source = Source::from(&image);
    assert!(source.holds::<[f32; 3]>() && !source.holds::<[u32; 3]>());
    let (binding, place) = source.rows().unwrap().part(gpu, Rect::new(7, 20, 30, 10));
    let wgpu::BindingResource::Buffer(part) = binding else { panic!("{binding:?}") };
    assert!(part.offset.is_multiple_of(gpu.limits().min_storage_buffer_offset_alignment.into()));
    assert_eq!(
        (part.offset + 12 * u64::from(place.start), place.stride),
        (12 * (20 * 101 + 7), 101)
    );
    assert_eq!(part.offset + part.size.unwrap().get(), 12 * (29 * 101 + 37));
}
