//! Binds a pipeline's resources, and records its dispatches.

use std::num::NonZeroU64;
use std::sync::Arc;

use wgpu::BindingResource;

use super::Gpu;
use super::buffer::PADDING;
use super::interface::Variable;
use crate::Error;

/// A resource and the [`Slot`] that it goes to.
pub type Binding<'a, S = u32> = (S, BindingResource<'a>);

/// Picks one of a shader's variables: a `&str` by its name, and a `u32` by its `@binding` in group 0.
pub trait Slot {
    /// Whether this is the variable of that name, `@group` and `@binding`.
    fn is(&self, name: &str, group: u32, binding: u32) -> bool;
}

impl Slot for &str {
    fn is(&self, name: &str, _: u32, _: u32) -> bool {
        *self == name
    }
}

impl Slot for u32 {
    fn is(&self, _: &str, group: u32, binding: u32) -> bool {
        (group, binding) == (0, *self)
    }
}

/// A compute pipeline.
#[derive(Clone, Debug)]
pub struct Kernel {
    gpu: Gpu,
    name: &'static str,
    pipeline: Arc<Pipeline>,
}

#[derive(Debug)]
pub(super) struct Pipeline {
    /// The values that it was compiled with, as bits.
    pub(super) overrides: Vec<(String, u64)>,
    pub(super) raw: wgpu::ComputePipeline,
    pub(super) variables: Vec<Variable>,
}

/// A kernel with its bindings and its size, checked and ready to record.
#[derive(Clone, Debug)]
pub struct Dispatch {
    #[cfg_attr(target_family = "wasm", allow(dead_code))]
    pub(super) name: &'static str,
    pipeline: wgpu::ComputePipeline,
    bind_groups: Vec<(u32, wgpu::BindGroup)>,
    groups: [u32; 3],
}

impl Gpu {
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
    pub(super) fn new(gpu: &Gpu, name: &'static str, pipeline: Arc<Pipeline>) -> Self {
        Self { gpu: gpu.clone(), name, pipeline }
    }

    /// Records one dispatch in a pass of its own. See [`Kernel::bind`].
    pub fn dispatch<S: Slot>(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        bindings: &[Binding<'_, S>],
        groups: [u32; 3],
    ) -> Result<(), Error> {
        self.gpu.record(encoder, &[self.bind(bindings, groups)?]);
        Ok(())
    }

    /// Prepares a dispatch of so many workgroups for [`Gpu::record`].
    ///
    /// `bindings` has a resource for each variable that the entry point uses, in any bind group.
    /// Others are ignored, so one list can serve several stages. A buffer that ends inside one of
    /// the shader's elements, such as five `u32` read as `vec4<u32>`, is bound to the end of that
    /// element where it has room.
    ///
    /// # Errors
    /// [`Error::MissingBinding`], [`Error::Aliased`] if what is written is also bound elsewhere,
    /// [`Error::LimitExceeded`], or [`Error::Rejected`] for a resource of the wrong kind.
    pub fn bind<S: Slot>(
        &self,
        bindings: &[Binding<'_, S>],
        groups: [u32; 3],
    ) -> Result<Dispatch, Error> {
        let find = |variable: &Variable| {
            let Variable { name, group, binding, .. } = variable;
            match bindings.iter().find(|(slot, _)| slot.is(name, *group, *binding)) {
                Some((_, resource)) => self.entry(variable, resource.clone()),
                None => Err(Error::MissingBinding { kernel: self.name, variable: name.clone() }),
            }
        };
        let entries = self.pipeline.variables.iter().map(find).collect::<Result<Vec<_>, _>>()?;
        self.bind_entries(&entries, groups)
    }

    fn entry<'a>(
        &self,
        variable: &Variable,
        mut resource: BindingResource<'a>,
    ) -> Result<wgpu::BindGroupEntry<'a>, Error> {
        if let BindingResource::Buffer(part) = &mut resource {
            let room = part.buffer.size().saturating_sub(part.offset);
            let given = part.size.map_or(room, u64::from);
            let tail = given.saturating_sub(variable.fixed_bytes);
            let whole = variable.fixed_bytes + tail.next_multiple_of(variable.element_bytes.max(1));
            let bytes = whole.min(given.next_multiple_of(PADDING)).min(room / 4 * 4).max(given);
            let allowed = self.gpu.limits().max_storage_buffer_binding_size;
            Gpu::check_limit(self.name, "max_storage_buffer_binding_size", bytes, allowed)?;
            part.size = NonZeroU64::new(bytes);
        }
        Ok(wgpu::BindGroupEntry { binding: variable.binding, resource })
    }

    /// `entries` are in the order of the pipeline's variables.
    fn bind_entries(
        &self,
        entries: &[wgpu::BindGroupEntry<'_>],
        groups: [u32; 3],
    ) -> Result<Dispatch, Error> {
        let (gpu, Pipeline { raw, variables, .. }) = (&self.gpu, &*self.pipeline);
        let (most, allowed) = (
            groups.into_iter().fold(0, u32::max),
            gpu.limits().max_compute_workgroups_per_dimension,
        );
        let limit = "max_compute_workgroups_per_dimension";
        Gpu::check_limit(self.name, limit, most.into(), allowed.into())?;
        let suspects = shared_memory(variables, entries)?;

        let mut rest = entries;
        let bind_group = |group: &[Variable]| {
            let (index, entries) = (group[0].group, rest.split_off(..group.len()));
            let descriptor = wgpu::BindGroupDescriptor {
                label: Some(self.name),
                layout: &raw.get_bind_group_layout(index),
                entries: entries.unwrap_or_default(),
            };
            (index, gpu.device().create_bind_group(&descriptor))
        };
        let by_group = variables.chunk_by(|a, b| a.group == b.group);
        let bind_groups = gpu.checked(|| by_group.map(bind_group).collect())?;
        let dispatch = Dispatch { name: self.name, pipeline: raw.clone(), bind_groups, groups };

        // Only wgpu knows which levels and layers a view has, so it judges a dispatch that is
        // never submitted.
        if let Some(aliased) = suspects {
            let trial = gpu.checked(|| {
                let mut encoder = gpu.device().create_command_encoder(&Default::default());
                dispatch.record(&mut encoder.begin_compute_pass(&Default::default()));
                encoder.finish()
            });
            trial.map_err(
                |error| if matches!(error, Error::Rejected(_)) { aliased } else { error },
            )?;
        }
        Ok(dispatch)
    }
}

/// Fails if a written buffer is bound again in a way that WebGPU forbids. If a written view shares
/// its texture with another, returns the error for the case that they overlap.
fn shared_memory(
    variables: &[Variable],
    entries: &[wgpu::BindGroupEntry<'_>],
) -> Result<Option<Error>, Error> {
    let (bound, mut suspects) = (variables.iter().zip(entries), None);
    for (written, entry) in bound.clone().filter(|(variable, _)| variable.is_written) {
        for (other, other_entry) in
            bound.clone().filter(|(other, _)| !std::ptr::eq(*other, written))
        {
            let aliased =
                || Error::Aliased { first: written.name.clone(), second: other.name.clone() };
            match (&entry.resource, &other_entry.resource) {
                (BindingResource::Buffer(a), BindingResource::Buffer(b))
                    if a.buffer == b.buffer =>
                {
                    let end = |part: &wgpu::BufferBinding<'_>| {
                        part.offset.saturating_add(part.size.map_or(0, u64::from))
                    };
                    if !other.is_written || a.offset < end(b) && b.offset < end(a) {
                        return Err(aliased());
                    }
                }
                (BindingResource::TextureView(a), BindingResource::TextureView(b))
                    if a.texture() == b.texture() =>
                {
                    suspects.get_or_insert_with(aliased);
                }
                _ => {}
            }
        }
    }
    Ok(suspects)
}

impl Dispatch {
    pub(super) fn record(&self, pass: &mut wgpu::ComputePass<'_>) {
        pass.set_pipeline(&self.pipeline);
        self.bind_groups.iter().for_each(|(index, group)| pass.set_bind_group(*index, group, &[]));
        let [x, y, z] = self.groups;
        pass.dispatch_workgroups(x, y, z);
    }
}
