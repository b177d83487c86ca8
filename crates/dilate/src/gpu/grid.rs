//! An image in a buffer, of which a dispatch binds some rows.

use std::ops::Range;

use bytemuck::Pod;
use twinpass_gpu_core::{Binding, Gpu, Image, wgpu};

use super::params::{Params, Place, slot};
use crate::{Error, Rect};

#[derive(Clone, Copy, Debug)]
pub(super) struct Grid<'a> {
    pub slot: u32,
    pub buffer: &'a wgpu::Buffer,
    element_bytes: u64,
    len: u64,
    stride: u64,
    /// The column and row of the viewport's corner, which is above a buffer that holds one band.
    origin: [i64; 2],
}

impl<'a> Grid<'a> {
    /// A caller's whole image.
    pub(super) fn new<T: Pod>(
        slot: u32,
        image: &'a Image<T>,
        viewport: Rect,
    ) -> Result<Self, Error> {
        image.buffer().require(slot::name(slot), wgpu::BufferUsages::STORAGE)?;
        Ok(Self { origin: [viewport.x.into(), viewport.y.into()], ..Self::band(slot, image, 0) })
    }

    /// An image that holds the viewport's rows from `first_row` on.
    pub(super) fn band<T: Pod>(slot: u32, image: &'a Image<T>, first_row: i32) -> Self {
        Self {
            slot,
            buffer: image.buffer().raw(),
            element_bytes: size_of::<T>() as u64,
            len: image.buffer().len() as u64,
            stride: image.stride() as u64,
            origin: [0, -i64::from(first_row)],
        }
    }

    /// Whether the viewport's rows, `size` in all, can be read and written in aligned fours.
    pub(super) fn is_in_fours(&self, [width, height]: [u32; 2]) -> bool {
        let last_row = (self.origin[1] + i64::from(height) - 1) as u64;
        let row_end = self.origin[0] as u64 + u64::from(width.next_multiple_of(4));
        self.origin[0] % 4 == 0
            && self.stride.is_multiple_of(4)
            && last_row * self.stride + row_end <= self.len
    }

    /// Rows that one binding can hold, wherever they start.
    pub(super) fn capacity(&self, gpu: &Gpu) -> u32 {
        if self.len * self.element_bytes <= gpu.max_binding_bytes() {
            return u32::MAX;
        }
        let elements = gpu.max_binding_bytes().saturating_sub(alignment(gpu)) / self.element_bytes;
        (elements / self.stride).try_into().unwrap_or(u32::MAX)
    }

    /// Binds these rows of the viewport, and notes in `params` where they are.
    pub(super) fn bind(&self, gpu: &Gpu, rows: &Range<i32>, params: &mut Params) -> Binding<'a> {
        let row_start =
            |row: i32| (self.origin[1] + i64::from(row)).wrapping_mul(self.stride as i64);
        let step = alignment(gpu) / self.element_bytes;
        let first = row_start(rows.start) as u64 / step * step;
        let len = (row_start(rows.end) as u64).min(self.len) - first;
        // The shader's sum wraps in the same way.
        let origin = (row_start(0) + self.origin[0] - first as i64) as u32;
        params.place(
            self.slot,
            Place { origin: [origin, 0], stride: self.stride as u32, len: len as u32 },
        );
        let binding = wgpu::BufferBinding {
            buffer: self.buffer,
            offset: first * self.element_bytes,
            size: wgpu::BufferSize::new(len * self.element_bytes),
        };
        (self.slot, wgpu::BindingResource::Buffer(binding))
    }
}

/// Bytes to which a binding's start is aligned, which is a whole number of fours of any element.
fn alignment(gpu: &Gpu) -> u64 {
    u64::from(gpu.limits().min_storage_buffer_offset_alignment)
        .max(size_of::<[[f32; 2]; 4]>() as u64)
}
