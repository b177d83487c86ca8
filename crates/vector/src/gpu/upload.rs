//! Outlines in the device's memory.

use std::num::NonZeroU64;

use bytemuck::cast_slice;
use twinpass_gpu_core::wgpu::{self, BindingResource};
use twinpass_gpu_core::{Binding, Buffer, Gpu};

use crate::outline::{Edges, Outlines};
use crate::{CoreError, Error};

/// The shaders' variables, and what a user would call them.
const SECTIONS: [(&str, &str); 4] = [
    ("points", "the scene's outlines"),
    ("tags", "the scene's outlines"),
    ("draws", "the scene's list of paths"),
    ("instances", "the scene's list of paths"),
];

/// A binding holds at least one element, and none is larger than this.
const LEAST_BYTES: u64 = 48;
/// WebGPU allows no coarser alignment of a binding than this.
const PADDING: [u8; 256] = [0; 256];

#[derive(Debug)]
pub(super) struct Upload {
    /// Each of [`SECTIONS`]: its buffer, offset and bytes. They share one buffer if they fit, and so take one copy.
    sections: Vec<(Buffer<u8>, u64, u64)>,
    pub(super) draws: u32,
    /// Those of the parts. The shapes' points come after them.
    pub(super) points: u32,
    pub(super) instances: u32,
    pub(super) instanced_points: u32,
    /// Every flag that any draw has.
    pub(super) flags: u32,
}

impl Upload {
    /// Records the copy into buffers from `allocate`, which takes their bytes.
    pub(super) fn new(
        gpu: &Gpu,
        outlines: &Outlines,
        encoder: &mut wgpu::CommandEncoder,
        mut allocate: impl FnMut(usize) -> Result<Buffer<u8>, CoreError>,
    ) -> Result<Self, Error> {
        let _span = tracing::info_span!("upload").entered();
        let Outlines { draws, parts, shapes, .. } = outlines;
        let edges = || parts.iter().chain([shapes]);
        let contents: [Vec<&[u8]>; 4] = [
            edges().map(|part| cast_slice(&part.points)).collect(),
            edges().map(|part| cast_slice(&part.tags)).collect(),
            vec![cast_slice(draws)],
            parts.iter().map(|part| cast_slice(&part.instances)).collect(),
        ];
        let sizes =
            contents.each_ref().map(|slices| slices.iter().map(|bytes| bytes.len() as u64).sum());
        for ((_, what), bytes) in SECTIONS.into_iter().zip(sizes) {
            Gpu::check_limit(
                what,
                "max_storage_buffer_binding_size",
                bytes,
                gpu.max_binding_bytes(),
            )?;
        }
        let padded = |bytes: u64| bytes.max(1).next_multiple_of(PADDING.len() as u64);
        let together = sizes.map(padded).iter().sum::<u64>() <= gpu.max_binding_bytes();
        let per_buffer = if together { SECTIONS.len() } else { 1 };

        let mut sections = Vec::with_capacity(SECTIONS.len());
        for (contents, sizes) in contents.chunks(per_buffer).zip(sizes.chunks(per_buffer)) {
            let buffer = allocate(sizes.iter().copied().map(padded).sum::<u64>() as usize)?;
            let (mut slices, mut offset) = (Vec::new(), 0);
            for (content, &bytes) in contents.iter().zip(sizes) {
                slices.extend(content);
                slices.push(&PADDING[..(padded(bytes) - bytes) as usize]);
                sections.push((buffer.clone(), offset, bytes.max(LEAST_BYTES)));
                offset += padded(bytes);
            }
            gpu.write_parts(encoder, &buffer, &slices)?;
        }
        let total = |count: fn(&Edges) -> usize| parts.iter().map(count).sum::<usize>() as u32;
        Ok(Self {
            sections,
            draws: draws.len() as u32,
            points: total(|part| part.points.len()),
            instances: total(|part| part.instances.len()),
            instanced_points: total(Edges::instanced_points),
            flags: outlines.flags,
        })
    }

    pub(super) fn bindings(&self) -> impl Iterator<Item = Binding<'_, &'static str>> {
        SECTIONS.into_iter().zip(&self.sections).map(|((name, _), (buffer, offset, bytes))| {
            let (buffer, offset, size) = (buffer.raw(), *offset, NonZeroU64::new(*bytes));
            (name, BindingResource::Buffer(wgpu::BufferBinding { buffer, offset, size }))
        })
    }
}
