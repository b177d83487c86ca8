use std::sync::Arc;

use bytemuck::Pod;
#[cfg(not(target_family = "wasm"))]
use rayon::prelude::*;
use wgpu::WriteOnly;

use super::{Buffer, Gpu, Image, Job};
use crate::{Error, Plane};

/// Bytes that one thread moves at a time, to or from staging memory.
pub(super) const TASK_BYTES: usize = 256 << 10;
/// One thread copies this much in less time than it takes to wake the others.
const SERIAL_BYTES: usize = 600 << 10;

/// Writes a piece of staging memory, given its offset.
type Fill<'a> = &'a (dyn Fn(usize, WriteOnly<'_, [u8]>) + Sync);

/// Fails unless `len` elements can be copied into `buffer`.
fn check_room<T: Pod>(buffer: &Buffer<T>, len: usize) -> Result<(), Error> {
    buffer.require("an upload's buffer", wgpu::BufferUsages::COPY_DST)?;
    if len > buffer.len() {
        return Err(Error::SizeMismatch { from: [len as u32, 1], to: [buffer.len() as u32, 1] });
    }
    Ok(())
}

impl Job {
    /// Copies a plane to the device, with the stride of [`Image::padded_stride`].
    pub fn upload<T: Pod + Sync>(&mut self, plane: Plane<'_, T>) -> Result<Image<T>, Error> {
        self.upload_rows(plane.width(), plane.height(), |y, mut row| {
            row.copy_from_slice(bytemuck::cast_slice(plane.row(y)));
        })
    }

    /// Makes an image on the device from rows that `fill` writes in parallel, given each row's
    /// index and its `width` elements as bytes. The padding after a row is undefined.
    pub fn upload_rows<T: Pod>(
        &mut self,
        width: u32,
        height: u32,
        fill: impl Fn(u32, WriteOnly<'_, [u8]>) + Sync,
    ) -> Result<Image<T>, Error> {
        let image = self.image::<T>(width, height)?;
        let (row_bytes, pitch) = (width as usize * size_of::<T>(), image.stride() * size_of::<T>());
        if row_bytes > 0 {
            let task_rows = TASK_BYTES.div_ceil(pitch);
            self.stage(
                image.buffer().raw(),
                pitch * height as usize,
                task_rows * pitch,
                &|start, mut rows| {
                    for offset in (0..rows.len()).step_by(pitch) {
                        fill(
                            ((start + offset) / pitch) as u32,
                            rows.slice(offset..offset + row_bytes),
                        );
                    }
                },
            )?;
        }
        Ok(image)
    }

    /// Copies a slice to the device.
    pub fn upload_slice<T: Pod>(&mut self, data: &[T]) -> Result<Buffer<T>, Error> {
        let buffer = self.buffer(data.len())?;
        self.write(&buffer, data)?;
        Ok(buffer)
    }

    /// Copies `data` over the start of a buffer. Up to three bytes after it become undefined,
    /// since the device copies whole words.
    pub fn write<T: Pod>(&mut self, buffer: &Buffer<T>, data: &[T]) -> Result<(), Error> {
        check_room(buffer, data.len())?;
        let bytes: &[u8] = bytemuck::cast_slice(data);
        self.stage(
            buffer.raw(),
            bytes.len().next_multiple_of(4),
            TASK_BYTES,
            &|start, mut piece| {
                let source = &bytes[start..bytes.len().min(start + piece.len())];
                piece.slice(..source.len()).copy_from_slice(source);
            },
        )
    }

    /// Fills `bytes` of staging memory in pieces, each given with its offset, and records the
    /// copy to `target`.
    fn stage(
        &mut self,
        target: &wgpu::Buffer,
        bytes: usize,
        piece_bytes: usize,
        fill: Fill<'_>,
    ) -> Result<(), Error> {
        if bytes > 0 {
            let staging = self.gpu.staging(bytes, piece_bytes, fill)?;
            self.encoder().copy_buffer_to_buffer(&staging, 0, target, 0, bytes as u64);
            self.uploads.push(staging);
        }
        Ok(())
    }
}

impl Gpu {
    /// Like [`Job::write`], in any encoder, and for data that lies in several slices, which go end
    /// to end. The staging memory is reused once the encoder has run.
    pub fn write_parts<T: Pod + Sync>(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        buffer: &Buffer<T>,
        parts: &[&[T]],
    ) -> Result<(), Error> {
        let mut starts = vec![0];
        parts.iter().for_each(|&part| starts.push(starts[starts.len() - 1] + size_of_val(part)));
        check_room(buffer, starts[parts.len()] / size_of::<T>().max(1))?;
        let bytes = starts[parts.len()].next_multiple_of(4);
        if bytes == 0 {
            return Ok(());
        }
        let piece_bytes = if bytes <= SERIAL_BYTES { bytes } else { TASK_BYTES };
        let staging = self.staging(bytes, piece_bytes, &|start, mut piece| {
            let (first, end) = (starts.partition_point(|&at| at <= start) - 1, start + piece.len());
            for (&at, part) in starts[first..].iter().zip(&parts[first..]) {
                let part: &[u8] = bytemuck::cast_slice(part);
                let (from, to) = (at.max(start), end.min(at + part.len()));
                if from >= end {
                    break;
                }
                piece.slice(from - start..to - start).copy_from_slice(&part[from - at..to - at]);
            }
        })?;
        encoder.copy_buffer_to_buffer(&staging, 0, buffer.raw(), 0, bytes as u64);
        encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Write, .., self.pooler(&staging));
        Ok(())
    }

    /// Unmapped staging memory whose first `bytes` were filled in pieces.
    fn staging(
        &self,
        bytes: usize,
        piece_bytes: usize,
        fill: Fill<'_>,
    ) -> Result<wgpu::Buffer, Error> {
        let staging = self.0.pools.upload.take(self, bytes as u64)?;
        let pieces = 0..bytes.div_ceil(piece_bytes);
        #[cfg(not(target_family = "wasm"))]
        let pieces = pieces.into_par_iter();
        pieces
            .map(|index| index * piece_bytes)
            .try_for_each(|start| {
                // A view cannot be sent to another thread, so each piece maps its own.
                let range = start as u64..bytes.min(start + piece_bytes) as u64;
                staging.get_mapped_range_mut(range).map(|mut view| fill(start, view.slice(..)))
            })
            .map_err(|_| Error::DeviceLost)?;
        self.checked(|| staging.unmap())?;
        Ok(staging)
    }

    /// Maps submitted staging again, and pools it once the device has read it.
    pub(super) fn recycle_upload(&self, staging: wgpu::Buffer) {
        staging.map_async(wgpu::MapMode::Write, .., self.pooler(&staging));
    }

    /// The callback that pools staging memory once it is mapped again.
    fn pooler(
        &self,
        staging: &wgpu::Buffer,
    ) -> impl FnOnce(Result<(), wgpu::BufferAsyncError>) + use<> {
        let (pool, staging) = (Arc::downgrade(&self.0.pools.upload), staging.clone());
        move |mapped| {
            if let (Ok(()), Some(pool)) = (mapped, pool.upgrade()) {
                pool.put(staging);
            }
        }
    }
}
