//! `twinpass info`.

use std::io::{self, Write};

pub(crate) fn run() -> anyhow::Result<()> {
    let mut out = io::stdout().lock();
    let level = format!("{:?}", fearless_simd::Level::new());
    let level = level.split('(').next().unwrap_or_default();
    writeln!(out, "CPU: {} threads, SIMD level {level}", rayon::current_num_threads())?;
    Ok(list_adapters(&mut out)?)
}

#[cfg(not(feature = "gpu"))]
fn list_adapters(out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "GPU: left out of this build")
}

#[cfg(feature = "gpu")]
fn list_adapters(out: &mut impl Write) -> io::Result<()> {
    use twinpass_gpu_core::{Gpu, Request, block_on, wgpu};

    let adapters = block_on(Request::instance().enumerate_adapters(wgpu::Backends::all()));
    if adapters.is_empty() {
        writeln!(out, "GPU: no adapter")?;
    }
    for adapter in adapters {
        let (info, limits) = (adapter.get_info(), adapter.limits());
        writeln!(out, "GPU: {} ({:?}, {})", info.name, info.device_type, info.backend)?;
        writeln!(out, "  driver: {} {}", info.driver, info.driver_info)?;
        for (name, feature) in Gpu::USEFUL_FEATURES.iter_names() {
            writeln!(
                out,
                "  {}: {}",
                name.to_lowercase(),
                if adapter.features().contains(feature) { "yes" } else { "no" }
            )?;
        }
        writeln!(out, "  subgroup size: {} to {}", info.subgroup_min_size, info.subgroup_max_size)?;
        for (name, value) in [
            ("max_buffer_size", limits.max_buffer_size),
            ("max_storage_buffer_binding_size", limits.max_storage_buffer_binding_size),
            ("max_texture_dimension_2d", limits.max_texture_dimension_2d.into()),
            (
                "max_compute_workgroup_storage_size",
                limits.max_compute_workgroup_storage_size.into(),
            ),
            (
                "max_compute_invocations_per_workgroup",
                limits.max_compute_invocations_per_workgroup.into(),
            ),
        ] {
            writeln!(out, "  {name}: {value}")?;
        }
    }
    Ok(())
}
