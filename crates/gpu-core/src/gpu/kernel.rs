use std::collections::HashMap;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Mutex;

use super::{Gpu, Overrides, Shader, lock};
use crate::Error;

/// A resource and its `@binding` in group 0.
pub type Binding<'a> = (u32, wgpu::BindingResource<'a>);

/// Pipelines by a hash of their shader's name and overrides, which a lookup need not allocate.
pub(super) type KernelCache = Mutex<HashMap<u64, wgpu::ComputePipeline>>;

/// A compute pipeline.
#[derive(Clone, Debug)]
pub struct Kernel {
    gpu: Gpu,
    name: &'static str,
    pipeline: wgpu::ComputePipeline,
}

/// A kernel with its bindings and its size, checked and ready to record.
#[derive(Clone, Debug)]
pub struct Dispatch {
    #[cfg_attr(target_family = "wasm", allow(dead_code))]
    pub(super) name: &'static str,
    pipeline: wgpu::ComputePipeline,
    bindings: wgpu::BindGroup,
    groups: [u32; 3],
}

impl Gpu {
    /// The pipeline of a shader with these overrides, compiled on first use and kept.
    ///
    /// Workgroup memory is not zeroed: a shader writes it before it reads it.
    pub fn kernel(&self, shader: &Shader, overrides: Overrides<'_>) -> Result<Kernel, Error> {
        let (key, cached) = {
            let cache = lock(&self.0.kernels);
            let mut hasher = cache.hasher().build_hasher();
            shader.name().hash(&mut hasher);
            overrides.iter().for_each(|(name, value)| (name, value.to_bits()).hash(&mut hasher));
            (hasher.finish(), cache.get(&hasher.finish()).cloned())
        };
        let pipeline = match cached {
            Some(pipeline) => pipeline,
            None => {
                // Compiled without the lock, so that threads can build different kernels at once.
                let pipeline = self.compile(shader, overrides)?;
                lock(&self.0.kernels).entry(key).or_insert(pipeline).clone()
            }
        };
        Ok(Kernel { gpu: self.clone(), name: shader.name(), pipeline })
    }

    fn compile(
        &self,
        shader: &Shader,
        constants: Overrides<'_>,
    ) -> Result<wgpu::ComputePipeline, Error> {
        let _span = tracing::info_span!("compile", shader = shader.name()).entered();
        let module = self.shader_module(shader)?;
        self.checked(|| {
            self.device().create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(shader.name()),
                layout: None,
                module: &module,
                entry_point: None,
                compilation_options: wgpu::PipelineCompilationOptions {
                    constants,
                    zero_initialize_workgroup_memory: false,
                },
                cache: None,
            })
        })
    }

    /// A shader's module, to build a render pipeline from.
    #[allow(unsafe_code)]
    pub fn shader_module(&self, shader: &Shader) -> Result<wgpu::ShaderModule, Error> {
        if let Some(tier) = shader.tiers().iter().find(|&&tier| !self.has(tier)) {
            return Err(Error::MissingFeature(format!("{tier:?}")));
        }
        let in_browser = self.info().backend == wgpu::Backend::BrowserWebGpu;
        let source = if in_browser { shader.browser_source() } else { shader.source() };
        let descriptor = wgpu::ShaderModuleDescriptor {
            label: Some(shader.name()),
            source: wgpu::ShaderSource::Wgsl(source),
        };
        // naga's loop counters make looped stencils 2.5 times slower.
        let checks = wgpu::ShaderRuntimeChecks {
            force_loop_bounding: !shader.loops_end(),
            ..wgpu::ShaderRuntimeChecks::checked()
        };
        // SAFETY: only loop bounding is waived, which is sound if every loop ends. `loops_end` is
        // true only for the shaders of `twinpass-shaders`, whose loops count to a finite bound.
        self.checked(|| unsafe { self.device().create_shader_module_trusted(descriptor, checks) })
    }

    /// Lays `count` workgroups out over x and y within the device's limit.
    ///
    /// A shader finds its index as `workgroup_id.y * num_workgroups.x + workgroup_id.x`, and must
    /// ignore indices from `count` on.
    pub fn spread(&self, count: u32) -> [u32; 3] {
        let rows = count.div_ceil(self.limits().max_compute_workgroups_per_dimension.max(1)).max(1);
        [count.div_ceil(rows), rows, 1]
    }

    /// Records dispatches in order, in one pass. Each sees what those before it wrote.
    pub fn record(&self, encoder: &mut wgpu::CommandEncoder, dispatches: &[Dispatch]) {
        #[cfg(not(target_family = "wasm"))]
        if self.record_profiled(encoder, dispatches) {
            return;
        }
        let mut pass = encoder.begin_compute_pass(&Default::default());
        dispatches.iter().for_each(|dispatch| dispatch.record(&mut pass));
    }
}

impl Kernel {
    /// Records one dispatch in a pass of its own. See [`Kernel::bind`].
    pub fn dispatch(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        bindings: &[Binding<'_>],
        groups: [u32; 3],
    ) -> Result<(), Error> {
        self.gpu.record(encoder, &[self.bind(bindings, groups)?]);
        Ok(())
    }

    /// Prepares a dispatch for [`Gpu::record`]. `bindings` are exactly those the shader uses.
    pub fn bind(&self, bindings: &[Binding<'_>], groups: [u32; 3]) -> Result<Dispatch, Error> {
        let allowed = self.gpu.limits().max_compute_workgroups_per_dimension;
        for count in groups {
            Gpu::check_limit(
                self.name,
                "max_compute_workgroups_per_dimension",
                count.into(),
                allowed.into(),
            )?;
        }
        let mut entries = Vec::with_capacity(bindings.len());
        for (binding, resource) in bindings.iter().cloned() {
            if let wgpu::BindingResource::Buffer(part) = &resource {
                let bytes =
                    part.size.map_or(part.buffer.size().saturating_sub(part.offset), u64::from);
                let allowed = self.gpu.limits().max_storage_buffer_binding_size;
                Gpu::check_limit(self.name, "max_storage_buffer_binding_size", bytes, allowed)?;
            }
            entries.push(wgpu::BindGroupEntry { binding, resource });
        }
        let bindings = self.gpu.checked(|| {
            let layout = &self.pipeline.get_bind_group_layout(0);
            self.gpu.device().create_bind_group(&wgpu::BindGroupDescriptor {
                label: Some(self.name),
                layout,
                entries: &entries,
            })
        })?;
        Ok(Dispatch { name: self.name, pipeline: self.pipeline.clone(), bindings, groups })
    }
}

impl Dispatch {
    pub(super) fn record(&self, pass: &mut wgpu::ComputePass<'_>) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bindings, &[]);
        let [x, y, z] = self.groups;
        pass.dispatch_workgroups(x, y, z);
    }
}
