//! What a compute shader asks of its bindings and of the device, read from its WGSL by naga.

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{AddressSpace, ArraySize, ImageClass, Module, StorageAccess, TypeInner};

#[cfg(not(target_family = "wasm"))]
use super::{Gpu, Overrides};
use crate::Error;

/// A resource that the entry point uses.
#[derive(Debug)]
pub(super) struct Variable {
    pub(super) name: String,
    pub(super) group: u32,
    pub(super) binding: u32,
    pub(super) is_written: bool,
    /// A buffer's bytes before its runtime-sized array, or all of them if it has none.
    pub(super) fixed_bytes: u64,
    /// The bytes of an element of that array, or 0.
    pub(super) element_bytes: u64,
}

/// A parsed shader.
pub(super) struct Interface {
    module: Module,
    info: ModuleInfo,
}

impl Interface {
    /// Without `matrices`, a shader that enables cooperative matrices is refused.
    pub(super) fn parse(source: &str, matrices: bool) -> Result<Self, Error> {
        let mut capabilities = Capabilities::all();
        capabilities.set(Capabilities::COOPERATIVE_MATRIX, matrices);
        let options = naga::front::wgsl::Options { capabilities, parse_doc_comments: false };
        let module = naga::front::wgsl::Frontend::new_with_options(options).parse(source);
        let module = module.map_err(|error| Error::Rejected(error.emit_to_string(source)))?;
        // wgpu validates the module in full. This only finds what each entry point uses.
        let info = Validator::new(ValidationFlags::empty(), capabilities).validate(&module);
        let info = info.map_err(|error| Error::Rejected(error.emit_to_string(source)))?;
        Ok(Self { module, info })
    }

    /// The index of the compute entry point.
    fn entry(&self) -> Result<usize, Error> {
        let is_compute = |entry: &naga::EntryPoint| entry.stage == naga::ShaderStage::Compute;
        let found = self.module.entry_points.iter().position(is_compute);
        found.ok_or_else(|| Error::Rejected("the shader has no compute entry point".into()))
    }

    fn used(&self) -> Result<impl Iterator<Item = &naga::GlobalVariable>, Error> {
        let uses = self.info.get_entry_point(self.entry()?);
        let globals = self.module.global_variables.iter();
        Ok(globals.filter(move |&(handle, _)| !uses[handle].is_empty()).map(|(_, global)| global))
    }

    /// The resources that the entry point uses, by group and binding.
    pub(super) fn variables(&self) -> Result<Vec<Variable>, Error> {
        let variable = |global: &naga::GlobalVariable| {
            let (place, ty) = (global.binding?, &self.module.types[global.ty].inner);
            let is_written = match (global.space, ty) {
                (AddressSpace::Storage { access }, _)
                | (_, &TypeInner::Image { class: ImageClass::Storage { access, .. }, .. }) => {
                    access.contains(StorageAccess::STORE)
                }
                _ => false,
            };
            let (offset, last) = match ty {
                TypeInner::Struct { members, .. } => members
                    .last()
                    .map_or((0, ty), |last| (last.offset, &self.module.types[last.ty].inner)),
                _ => (0, ty),
            };
            let (fixed_bytes, element_bytes) = match *last {
                TypeInner::Array { size: ArraySize::Dynamic, stride, .. } => (offset, stride),
                _ => (ty.try_size(self.module.to_ctx()).unwrap_or(0), 0),
            };
            Some(Variable {
                name: global.name.clone().unwrap_or_default(),
                group: place.group,
                binding: place.binding,
                is_written,
                fixed_bytes: fixed_bytes.into(),
                element_bytes: element_bytes.into(),
            })
        };
        let mut variables: Vec<_> = self.used()?.filter_map(variable).collect();
        variables.sort_by_key(|variable| (variable.group, variable.binding));
        Ok(variables)
    }

    /// The same shader with its workgroup's size and memory settled, if overrides set them.
    #[cfg(not(target_family = "wasm"))]
    fn specialised(&self, overrides: Overrides<'_>) -> Result<Option<Self>, Error> {
        let entry = &self.module.entry_points[self.entry()?];
        let is_pending = |(_, ty): (_, &naga::Type)| {
            matches!(ty.inner, TypeInner::Array { size: ArraySize::Pending(_), .. })
        };
        if entry.workgroup_size_overrides.is_none() && !self.module.types.iter().any(is_pending) {
            return Ok(None);
        }
        let constants = overrides.iter().map(|&(name, value)| (name.to_owned(), value)).collect();
        let (module, info) = naga::back::pipeline_constants::process_overrides(
            &self.module,
            &self.info,
            Some((entry.stage, &entry.name)),
            &constants,
        )
        .map_err(|error| Error::Rejected(error.to_string()))?;
        Ok(Some(Self { module: module.into_owned(), info: info.into_owned() }))
    }

    /// Names the limit that the shader exceeds. wgpu would give only text, and does not check
    /// workgroup memory at all. Browsers do, and always have WebGPU's default limits.
    #[cfg(not(target_family = "wasm"))]
    pub(super) fn check_limits(
        &self,
        what: &'static str,
        overrides: Overrides<'_>,
        limits: &wgpu::Limits,
    ) -> Result<(), Error> {
        let specialised = self.specialised(overrides)?;
        let shader = specialised.as_ref().unwrap_or(self);
        let [mut bytes, mut buffers, mut textures] = [0; 3];
        for global in shader.used()? {
            match (global.space, &shader.module.types[global.ty].inner) {
                (AddressSpace::WorkGroup, ty) => {
                    let size = ty.try_size(shader.module.to_ctx()).unwrap_or(u32::MAX);
                    bytes += u64::from(size).next_multiple_of(16);
                }
                (AddressSpace::Storage { .. }, _) => buffers += 1,
                (_, TypeInner::Image { class: ImageClass::Storage { .. }, .. }) => textures += 1,
                _ => {}
            }
        }
        let [x, y, z] = shader.module.entry_points[shader.entry()?].workgroup_size.map(u64::from);
        macro_rules! check {
            ($($limit:ident: $needed:expr),+) => {$(
                Gpu::check_limit(what, stringify!($limit), $needed, limits.$limit.into())?;
            )+};
        }
        check! {
            max_compute_invocations_per_workgroup: (x * y).saturating_mul(z),
            max_compute_workgroup_size_x: x,
            max_compute_workgroup_size_y: y,
            max_compute_workgroup_size_z: z,
            max_compute_workgroup_storage_size: bytes,
            max_storage_buffers_per_shader_stage: buffers,
            max_storage_textures_per_shader_stage: textures
        }
        Ok(())
    }
}
