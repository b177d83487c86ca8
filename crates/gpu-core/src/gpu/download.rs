use std::marker::PhantomData;

use bytemuck::Pod;
use futures_channel::oneshot;
use rayon::prelude::*;

use super::upload::TASK_BYTES;
use super::wait::{Landing, Mapping};
use super::{Buffer, Gpu, Image, Job};
use crate::{Error, Plane, PlaneMut};

/// Data on its way to the host. Submit its [`Job`], then read it.
#[derive(Debug)]
#[must_use]
pub struct Download<T> {
    gpu: Gpu,
    staging: wgpu::Buffer,
    mapping: oneshot::Receiver<Mapping>,
    len: usize,
    size: [u32; 2],
    stride: usize,
    element: PhantomData<T>,
}

fn staged_bytes<T>(len: usize) -> u64 {
    (len as u64 * size_of::<T>() as u64).max(1).next_multiple_of(wgpu::COPY_BUFFER_ALIGNMENT)
}

impl Job {
    /// Records a copy of a buffer to the host.
    pub fn download<T: Pod>(&mut self, buffer: &Buffer<T>) -> Result<Download<T>, Error> {
        self.download_first(buffer, buffer.len())
    }

    /// Records a copy of at most the first `len` elements of a buffer to the host.
    pub fn download_first<T: Pod>(
        &mut self,
        buffer: &Buffer<T>,
        len: usize,
    ) -> Result<Download<T>, Error> {
        buffer.require("a download's buffer", wgpu::BufferUsages::COPY_SRC)?;
        let len = len.min(buffer.len());
        self.download_with(len, |encoder, staging| {
            encoder.copy_buffer_to_buffer(buffer.raw(), 0, staging, 0, staged_bytes::<T>(len));
        })
    }

    /// Records a copy of an image to the host.
    pub fn download_image<T: Pod>(&mut self, image: &Image<T>) -> Result<Download<T>, Error> {
        let download =
            self.download_first(image.buffer(), image.stride() * image.height() as usize)?;
        Ok(Download { size: image.size(), stride: image.stride(), ..download })
    }

    /// Records a copy of a texture's first level and layer to the host. `T` is one texel.
    pub fn download_texture<T: Pod>(
        &mut self,
        texture: &wgpu::Texture,
    ) -> Result<Download<T>, Error> {
        let size = [texture.width(), texture.height()];
        let pitch =
            (size[0] * size_of::<T>() as u32).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let stride = pitch as usize / size_of::<T>();
        let download = self.download_with(stride * size[1] as usize, |encoder, buffer| {
            let layout = wgpu::TexelCopyBufferLayout {
                offset: 0,
                bytes_per_row: Some(pitch),
                rows_per_image: None,
            };
            let extent = wgpu::Extent3d { depth_or_array_layers: 1, ..texture.size() };
            encoder.copy_texture_to_buffer(
                texture.as_image_copy(),
                wgpu::TexelCopyBufferInfo { buffer, layout },
                extent,
            );
        })?;
        Ok(Download { size, stride, ..download })
    }

    pub(super) fn download_with<T>(
        &mut self,
        len: usize,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Result<Download<T>, Error> {
        let bytes = staged_bytes::<T>(len);
        let staging = self.gpu.0.pools.download.take(&self.gpu, bytes)?;
        copy(self.encoder(), &staging);
        let (sender, mapping) = oneshot::channel();
        self.downloads.push(Landing { staging: staging.clone(), bytes, mapping: sender });
        let gpu = self.gpu.clone();
        Ok(Download {
            gpu,
            staging,
            mapping,
            len,
            size: [len as u32, 1],
            stride: len,
            element: PhantomData,
        })
    }
}

impl<T: Pod> Download<T> {
    /// Waits for the data and lends it to `reader`, with any padding between rows.
    pub async fn read<R>(mut self, reader: impl FnOnce(&[T]) -> R) -> Result<R, Error> {
        let mapping = self.mapping.try_recv().ok().flatten().ok_or(Error::NotSubmitted)?;
        let mapped = mapping.wait(&self.gpu).await;
        self.gpu.late_error().await.and(mapped)?;
        let view = self.staging.get_mapped_range(..staged_bytes::<T>(self.len));
        let view = view.map_err(|_| Error::DeviceLost)?;
        let bytes = &view[..self.len * size_of::<T>()];
        let result = match bytemuck::try_cast_slice(bytes) {
            Ok(elements) => reader(elements),
            // A browser's mapping is a copy in a byte vector, which promises no alignment.
            Err(_) => reader(&bytemuck::pod_collect_to_vec(bytes)),
        };
        drop(view);
        self.gpu.checked(|| self.staging.unmap())?;
        self.gpu.0.pools.download.put(self.staging);
        Ok(result)
    }

    /// Waits for the data and lends it to `reader` as a plane. A buffer is one row.
    pub async fn read_plane<R>(self, reader: impl FnOnce(Plane<'_, T>) -> R) -> Result<R, Error> {
        let ([width, height], stride) = (self.size, self.stride);
        self.read(|data| Plane::with_stride(data, width, height, stride).map(reader)).await?
    }

    /// Waits for the data and copies it, in parallel, into a plane of the same size.
    pub async fn read_into(self, out: PlaneMut<'_, T>) -> Result<(), Error>
    where
        T: Send + Sync,
    {
        if out.size() != self.size {
            return Err(Error::SizeMismatch { from: self.size, to: out.size() });
        }
        let task_rows = TASK_BYTES.div_ceil((self.stride * size_of::<T>()).max(1)) as u32;
        self.read_plane(|plane| {
            out.par_bands(task_rows).for_each(|(top, mut band)| {
                (0..band.height())
                    .for_each(|y| band.row_mut(y).copy_from_slice(plane.row(top + y)));
            });
        })
        .await
    }

    /// Waits for the data and returns it without padding.
    pub async fn to_vec(self) -> Result<Vec<T>, Error> {
        self.read_plane(|plane| plane.rows().collect::<Vec<_>>().concat()).await
    }
}
