//! Binds a part of a buffer that may be larger than a binding.

use std::num::NonZeroU64;

use bytemuck::Pod;

use super::buffer::require;
use super::{Gpu, Image};
use crate::{Axis, Demand, Error, Rect};

/// Shaders count a binding's bytes in 32 bits, with room to add an offset.
const MAX_PART_BYTES: u64 = 1 << 31;

/// Rows of elements in a buffer, whatever their type.
#[derive(Clone, Copy, Debug)]
pub struct Rows<'a> {
    /// The buffer, which starts with the first row.
    pub buffer: &'a wgpu::Buffer,
    /// The size of an element.
    pub element_bytes: u32,
    /// From one row to the next: a multiple of `element_bytes`.
    pub stride_bytes: u64,
}

/// Where a rectangle lies in its binding, in elements.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Placement {
    /// The index of its first element.
    pub start: u32,
    /// From one row to the next.
    pub stride: u32,
}

impl<T: Pod> Image<T> {
    /// The same rows without their type.
    pub fn rows(&self) -> Rows<'_> {
        let stride_bytes = (self.stride() as u64).saturating_mul(size_of::<T>() as u64);
        Rows { buffer: self.buffer().raw(), element_bytes: size_of::<T>() as u32, stride_bytes }
    }
}

impl<'a> Rows<'a> {
    pub(super) fn check(&self, what: &'static str) -> Result<(), Error> {
        require(self.buffer, what, wgpu::BufferUsages::STORAGE)
    }

    /// A binding starts on a multiple of this: of both the device's alignment and an element.
    fn alignment(&self, gpu: &Gpu) -> u64 {
        let device = u64::from(gpu.limits().min_storage_buffer_offset_alignment).max(16);
        let element = u64::from(self.element_bytes.max(1));
        // The device's alignment is a power of two.
        device * (element >> element.trailing_zeros().min(device.trailing_zeros()))
    }

    /// What [`Rows::part`] needs of the device for any rectangle of this size, for a
    /// [`Planner`](crate::Planner).
    pub fn demand(&self, gpu: &Gpu, what: &'static str, [width, height]: [u32; 2]) -> Demand {
        let last_row = u64::from(width) * u64::from(self.element_bytes);
        let bytes = (self.stride_bytes.saturating_mul(height.saturating_sub(1).into()))
            .saturating_add(last_row.next_multiple_of(16) + self.alignment(gpu))
            .min(self.buffer.size());
        let allowed = gpu.max_binding_bytes().min(MAX_PART_BYTES);
        let demand = Demand::new(what, "max_storage_buffer_binding_size", bytes, allowed);
        if height > 1 { demand.along(Axis::Y) } else { demand }
    }

    /// The least binding that holds a rectangle, which must lie in the buffer, and its place there.
    pub fn part(&self, gpu: &Gpu, rect: Rect) -> (wgpu::BindingResource<'a>, Placement) {
        let element = u64::from(self.element_bytes.max(1));
        let at = |x: u32, y: u32| u64::from(y) * self.stride_bytes + u64::from(x) * element;
        let first = at(rect.x, rect.y);
        let end = at(rect.columns().end, rect.y + rect.height.saturating_sub(1));
        let offset = first - first % self.alignment(gpu);
        let size = NonZeroU64::new((end - offset).max(1).next_multiple_of(4));
        let [start, stride] = [first - offset, self.stride_bytes].map(|n| (n / element) as u32);
        let binding = wgpu::BufferBinding { buffer: self.buffer, offset, size };
        (wgpu::BindingResource::Buffer(binding), Placement { start, stride })
    }
}
