//! `cargo xtask shaders`: what can be checked of a shader without a device.

use anyhow::{Context, anyhow, ensure};
use naga::back::{hlsl, msl, pipeline_constants, spv};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{AddressSpace, ImageClass, Module, TypeInner};
use twinpass_shaders::{Overrides, Shader, Tier};

use crate::process::{Run, command, target};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Check only the shaders whose name contains this, and no struct layouts
    filter: Option<String>,
}

pub(crate) fn run(args: &Args) -> anyhow::Result<()> {
    check_all(args.filter.as_deref().unwrap_or_default())?;
    if args.filter.is_none() {
        // The structs that shaders share with Rust are private, so their crates compare them.
        command("cargo test --workspace --lib layout").run()?;
    }
    Ok(())
}

fn check_all(filter: &str) -> anyhow::Result<()> {
    let spirv_val = command("spirv-val --version").works();
    if !spirv_val {
        eprintln!("spirv-val is not installed, so the SPIR-V is not validated");
    }
    let (mut names, mut failed) = (std::collections::HashSet::new(), 0);
    for shader in twinpass_shaders::all().filter(|shader| shader.name().contains(filter)) {
        ensure!(names.insert(shader.name()), "two shaders are named {}", shader.name());
        match check(shader, spirv_val) {
            Ok(()) => println!("ok      {} ({} variants)", shader.name(), shader.variants().len()),
            Err(error) => {
                println!("FAILED  {}: {error:#}", shader.name());
                failed += 1;
            }
        }
    }
    ensure!(!names.is_empty(), "no shader's name contains {filter:?}");
    ensure!(failed == 0, "{failed} of {} shaders failed", names.len());
    Ok(())
}

fn check(shader: &Shader, spirv_val: bool) -> anyhow::Result<()> {
    let source = shader.source();
    let module = naga::front::wgsl::parse_str(&source)
        .map_err(|error| anyhow!(error.emit_to_string(&source)))?;
    let info = Validator::new(ValidationFlags::all(), capabilities(shader)).validate(&module);
    let info = info.map_err(|error| anyhow!(error.emit_to_string(&source)))?;
    ensure!(!shader.variants().is_empty(), "it lists no variant");
    for &overrides in shader.variants() {
        for entry in &module.entry_points {
            let entry = (entry.stage, entry.name.as_str());
            check_variant(shader, (&module, &info), entry, overrides, spirv_val)
                .with_context(|| format!("{} with {overrides:?}", entry.1))?;
        }
    }
    Ok(())
}

/// Core WebGPU, and the tiers that the shader states.
fn capabilities(shader: &Shader) -> Capabilities {
    let core = Capabilities::default() | Capabilities::SHADER_FLOAT16_IN_FLOAT32;
    shader.tiers().iter().fold(core, |all, tier| match tier {
        Tier::F16 => all | Capabilities::SHADER_FLOAT16,
        Tier::Subgroups => all | Capabilities::SUBGROUP,
        Tier::CooperativeMatrix => all | Capabilities::COOPERATIVE_MATRIX,
        _ => all,
    })
}

fn check_variant(
    shader: &Shader,
    (module, info): (&Module, &ModuleInfo),
    entry: (naga::ShaderStage, &str),
    overrides: Overrides<'_>,
    spirv_val: bool,
) -> anyhow::Result<()> {
    let constants = overrides.iter().map(|&(name, value)| (name.to_owned(), value)).collect();
    let (module, info) =
        pipeline_constants::process_overrides(module, info, Some(entry), &constants)?;
    check_limits(&module, &info)?;

    let options = spv::Options { lang_version: (1, 3), ..Default::default() };
    let words = spv::write_vec(&module, &info, &options, None).context("SPIR-V")?;
    let has_matrices = shader.tiers().contains(&Tier::CooperativeMatrix);
    if spirv_val && (!has_matrices || spirv_val_knows_matrices()?) {
        let path = target().join(format!("shader-{}.spv", std::process::id()));
        std::fs::write(
            &path,
            words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>(),
        )?;
        let valid = command("spirv-val --target-env vulkan1.2").arg(&path).run();
        std::fs::remove_file(path)?;
        valid?;
    }
    let options = msl::Options { lang_version: (2, 4), ..Default::default() };
    msl::write_string(&module, &info, &options, &Default::default()).context("MSL")?;
    // Direct3D devices do not offer cooperative matrices.
    if !has_matrices {
        let options = hlsl::Options { shader_model: hlsl::ShaderModel::V6_2, ..Default::default() };
        hlsl::Writer::new(String::new(), &options, &Default::default())
            .write(&module, &info, None)
            .context("HLSL")?;
    }
    Ok(())
}

/// `SPV_KHR_cooperative_matrix` dates from mid-2023, so older validators cannot parse it.
fn spirv_val_knows_matrices() -> anyhow::Result<bool> {
    Ok(command("spirv-val --version").read()?.as_str() >= "SPIRV-Tools v2024")
}

/// Checks the module's one entry point against WebGPU's default limits.
fn check_limits(module: &Module, info: &ModuleInfo) -> anyhow::Result<()> {
    let uses = info.get_entry_point(0);
    let globals = module.global_variables.iter().filter(|&(handle, _)| !uses[handle].is_empty());
    let [mut workgroup_bytes, mut storage, mut uniforms, mut textures, mut storage_textures] =
        [0; 5];
    for (_, global) in globals {
        match (global.space, &module.types[global.ty].inner) {
            (AddressSpace::WorkGroup, ty) => {
                workgroup_bytes += ty.size(module.to_ctx()).next_multiple_of(16)
            }
            (AddressSpace::Storage { .. }, _) => storage += 1,
            (AddressSpace::Uniform, _) => uniforms += 1,
            (_, TypeInner::Image { class: ImageClass::Storage { .. }, .. }) => {
                storage_textures += 1
            }
            (_, TypeInner::Image { .. }) => textures += 1,
            _ => {}
        }
    }
    let size = module.entry_points[0].workgroup_size;
    for (what, used, limit) in [
        ("bytes of workgroup memory", workgroup_bytes, 16384),
        ("threads", size.iter().product(), 256),
        ("threads along z", size[2], 64),
        ("storage buffers", storage, 8),
        ("uniform buffers", uniforms, 12),
        ("sampled textures", textures, 16),
        ("storage textures", storage_textures, 4),
    ] {
        ensure!(used <= limit, "{used} {what}, over WebGPU's default limit of {limit}");
    }
    Ok(())
}

#[test]
fn every_shader_validates_and_translates() {
    check_all("").unwrap();
}

#[test]
fn a_shader_over_a_default_limit_fails() {
    let source = "var<workgroup> sh: array<u32, 4097>; @compute @workgroup_size(1) fn main() { sh[0] = 1u; }";
    let error = check(&Shader::foreign("test/large", source), false).unwrap_err();
    assert!(format!("{error:#}").contains("16400 bytes of workgroup memory"), "{error:#}");
}
