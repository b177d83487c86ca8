//! Compiles shaders, and keeps their pipelines.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use twinpass_shaders::Address;

use super::interface::Interface;
use super::kernel::Pipeline;
use super::{Gpu, Kernel, Overrides, Shader, Tier};
use crate::Error;

/// The programs that were compiled with one choice of checks.
#[derive(Default)]
pub(super) struct Programs {
    by_source: HashMap<Box<str>, Arc<Program>>,
    /// Spares a [`Shader`] the writing and hashing of its text on every look-up.
    by_address: HashMap<Address, Arc<Program>>,
}

/// A shader's module, and its pipeline for each set of overrides so far.
struct Program {
    module: wgpu::ShaderModule,
    interface: Interface,
    pipelines: Mutex<Vec<Arc<Pipeline>>>,
}

impl Gpu {
    /// The pipeline of a shader with these overrides, compiled on first use and kept.
    ///
    /// A shader is known by its source, not by its name. It has all of WGSL's guarantees: its
    /// workgroup memory starts at zero, and no index or loop of it can harm the process. Those do
    /// not extend to cooperative matrices, which only an [unchecked](Gpu::unchecked) handle compiles.
    pub fn kernel(&self, shader: &Shader, overrides: Overrides<'_>) -> Result<Kernel, Error> {
        let known = self.programs().lock().by_address.get(&shader.address()).cloned();
        let program = match known {
            Some(program) => program,
            None => {
                let program = self.program(shader.name(), &shader.source(), shader.tiers())?;
                self.programs().lock().by_address.insert(shader.address(), program.clone());
                program
            }
        };
        self.specialise(shader.name(), &program, overrides)
    }

    /// [`Gpu::kernel`] for WGSL that is made at run time and needs these `tiers`. It hashes the
    /// text on every call, so keep the kernel.
    pub fn kernel_from_source(
        &self,
        name: &'static str,
        source: &str,
        tiers: &[Tier],
        overrides: Overrides<'_>,
    ) -> Result<Kernel, Error> {
        self.specialise(name, &*self.program(name, source, tiers)?, overrides)
    }

    /// A shader's module, to build a render pipeline from.
    pub fn shader_module(&self, shader: &Shader) -> Result<wgpu::ShaderModule, Error> {
        Ok(self.program(shader.name(), &shader.source(), shader.tiers())?.module.clone())
    }

    fn programs(&self) -> &Mutex<Programs> {
        &self.0.programs[usize::from(self.is_unchecked())]
    }

    fn program(&self, name: &str, source: &str, tiers: &[Tier]) -> Result<Arc<Program>, Error> {
        if let Some(tier) = tiers.iter().find(|&&tier| !self.has(tier)) {
            return Err(Error::MissingFeature(format!("{tier:?}")));
        }
        if let Some(program) = self.programs().lock().by_source.get(source) {
            return Ok(program.clone());
        }
        // Compiled without the lock, so that threads can build different kernels at once.
        let _span = tracing::info_span!("parse", shader = name).entered();
        let interface = Interface::parse(source, self.is_unchecked())?;
        let in_browser = self.info().backend == wgpu::Backend::BrowserWebGpu;
        let module = self.module(
            name,
            if in_browser { Tier::for_browsers(tiers, source.into()) } else { source.into() },
        )?;
        let program = Arc::new(Program { module, interface, pipelines: Mutex::default() });
        Ok(self.programs().lock().by_source.entry(source.into()).or_insert(program).clone())
    }

    #[allow(unsafe_code)]
    fn module(&self, name: &str, source: Cow<'_, str>) -> Result<wgpu::ShaderModule, Error> {
        let source = wgpu::ShaderSource::Wgsl(source);
        let descriptor = wgpu::ShaderModuleDescriptor { label: Some(name), source };
        let checks = wgpu::ShaderRuntimeChecks {
            force_loop_bounding: !self.is_unchecked(),
            ..wgpu::ShaderRuntimeChecks::checked()
        };
        // SAFETY: only loop bounding is ever waived, and only where the caller of `Gpu::unchecked`
        // has promised that every loop ends.
        self.checked(|| unsafe { self.device().create_shader_module_trusted(descriptor, checks) })
    }

    fn specialise(
        &self,
        name: &'static str,
        program: &Program,
        constants: Overrides<'_>,
    ) -> Result<Kernel, Error> {
        let wanted = || constants.iter().map(|&(name, value)| (name, value.to_bits()));
        let matches = |pipeline: &&Arc<Pipeline>| {
            pipeline.overrides.len() == constants.len()
                && wanted().zip(&pipeline.overrides).all(|(a, b)| a.0 == b.0 && a.1 == b.1)
        };
        if let Some(pipeline) = program.pipelines.lock().iter().find(matches) {
            return Ok(Kernel::new(self, name, pipeline.clone()));
        }
        let _span = tracing::info_span!("compile", shader = name).entered();
        #[cfg(not(target_family = "wasm"))]
        program.interface.check_limits(name, constants, self.limits())?;
        let variables = program.interface.variables()?;
        let raw = self.checked(|| {
            self.device().create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(name),
                layout: None,
                module: &program.module,
                entry_point: None,
                compilation_options: wgpu::PipelineCompilationOptions {
                    constants,
                    zero_initialize_workgroup_memory: !self.is_unchecked(),
                },
                cache: None,
            })
        })?;
        let overrides = wanted().map(|(name, bits)| (name.to_owned(), bits)).collect();
        let pipeline = Arc::new(Pipeline { overrides, raw, variables });
        program.pipelines.lock().push(pipeline.clone());
        Ok(Kernel::new(self, name, pipeline))
    }
}
