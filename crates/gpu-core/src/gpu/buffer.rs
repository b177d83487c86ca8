use std::marker::PhantomData;
use std::num::NonZeroU64;
use std::sync::Arc;

use bytemuck::Pod;
use wgpu::BufferUsages as Usages;

use super::Gpu;
use super::pool::{Lease, Pool, STORAGE};
use crate::Error;
use crate::plane::{Layout, layout_accessors};

/// Our own buffers and their rows are padded to this many bytes, so that shaders can use
/// `vec4<u32>` throughout and no binding is empty.
pub(super) const PADDING: u64 = 16;

/// A GPU buffer of `T`. Clones refer to the same memory.
#[derive(Clone, Debug)]
pub struct Buffer<T> {
    raw: wgpu::Buffer,
    len: usize,
    pub(super) lease: Option<Arc<Lease>>,
    element: PhantomData<T>,
}

/// The padded size of `len` elements. It saturates, far above any device's limit.
fn padded_bytes<T>(len: usize) -> u64 {
    (len as u64).saturating_mul(size_of::<T>() as u64).clamp(1, 1 << 62).next_multiple_of(PADDING)
}

impl<T: Pod> Buffer<T> {
    /// Views the caller's buffer, whole, as elements of `T`.
    pub fn wrap(raw: wgpu::Buffer) -> Self {
        let len = (raw.size() / size_of::<T>().max(1) as u64) as usize;
        Self { raw, len, lease: None, element: PhantomData }
    }

    #[cfg_attr(target_family = "wasm", allow(clippy::arc_with_non_send_sync))]
    pub(super) fn leased(gpu: &Gpu, pool: &Arc<Pool>, len: usize) -> Result<Self, Error> {
        let raw = pool.take(gpu, padded_bytes::<T>(len))?;
        let lease = Lease { buffer: raw.clone(), pool: Arc::downgrade(pool) };
        Ok(Self { raw, len, lease: Some(Arc::new(lease)), element: PhantomData })
    }

    /// The wgpu buffer, which may be longer than [`Buffer::len`] elements.
    pub fn raw(&self) -> &wgpu::Buffer {
        &self.raw
    }

    /// The same memory as bytes. A pooled buffer stays out of its pool while either view lives.
    pub fn as_bytes(&self) -> Buffer<u8> {
        let Self { raw, len, lease, .. } = self.clone();
        Buffer { raw, len: len * size_of::<T>(), lease, element: PhantomData }
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The elements, padded to 16 where the buffer has room.
    pub(super) fn bytes(&self) -> u64 {
        padded_bytes::<T>(self.len).min(self.raw.size() / 4 * 4)
    }

    /// The elements as a binding, so that `arrayLength` counts them and no more. A binding is a
    /// whole number of words and is never empty: a buffer without elements binds one word.
    pub fn binding(&self) -> wgpu::BindingResource<'_> {
        let bytes = (self.len as u64 * size_of::<T>() as u64).max(1).next_multiple_of(4);
        let size = NonZeroU64::new(bytes.min(self.bytes()));
        wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer: &self.raw, offset: 0, size })
    }

    /// Records zeroing the elements.
    pub fn clear(&self, encoder: &mut wgpu::CommandEncoder) {
        encoder.clear_buffer(&self.raw, 0, Some(self.bytes()));
    }

    /// Fails with [`Error::MissingUsage`], naming `what`, unless the buffer has all of `usage`.
    pub fn require(&self, what: &'static str, usage: Usages) -> Result<(), Error> {
        require(&self.raw, what, usage)
    }
}

pub(super) fn require(
    buffer: &wgpu::Buffer,
    what: &'static str,
    usage: Usages,
) -> Result<(), Error> {
    let missing = usage - buffer.usage();
    if missing.is_empty() {
        return Ok(());
    }
    let names: Vec<_> = missing.iter_names().map(|(name, _)| name).collect();
    Err(Error::MissingUsage { what, usage: names.join(" | ") })
}

/// A strided grid of `T` in a GPU buffer: the device's counterpart of a [`Plane`](crate::Plane).
#[derive(Clone, Debug)]
pub struct Image<T> {
    buffer: Buffer<T>,
    layout: Layout,
}

impl<T: Pod> Image<T> {
    /// Views a buffer as rows that start `stride` elements apart. The last needs no padding.
    pub fn new(buffer: Buffer<T>, width: u32, height: u32, stride: usize) -> Result<Self, Error> {
        Ok(Self { layout: Layout::new(width, height, stride, buffer.len() as u64)?, buffer })
    }

    /// The stride of images that twinpass allocates: the least that pads rows to 16 bytes.
    pub fn padded_stride(width: u32) -> usize {
        let elements = PADDING as usize >> size_of::<T>().trailing_zeros().min(PADDING.ilog2());
        (width as usize).next_multiple_of(elements)
    }

    pub(super) fn allocate(
        width: u32,
        height: u32,
        buffer: impl FnOnce(usize) -> Result<Buffer<T>, Error>,
    ) -> Result<Self, Error> {
        let stride = Self::padded_stride(width);
        Self::new(buffer(stride.saturating_mul(height as usize))?, width, height, stride)
    }

    layout_accessors!();

    /// The buffer that holds the rows.
    pub fn buffer(&self) -> &Buffer<T> {
        &self.buffer
    }

    /// The same as `self.buffer().binding()`.
    pub fn binding(&self) -> wgpu::BindingResource<'_> {
        self.buffer.binding()
    }
}

impl Gpu {
    /// A new, zeroed storage buffer, to keep.
    pub fn buffer<T: Pod>(&self, len: usize) -> Result<Buffer<T>, Error> {
        let raw = self.allocate("twinpass buffer", padded_bytes::<T>(len), STORAGE, false)?;
        Ok(Buffer { len, ..Buffer::wrap(raw) })
    }

    /// A new storage buffer that holds `data`, to keep. For data that changes from call to call,
    /// [`Job::upload_slice`](super::Job::upload_slice) is several times faster.
    pub fn buffer_from<T: Pod>(&self, data: &[T]) -> Result<Buffer<T>, Error> {
        self.filled("twinpass buffer", data, STORAGE)
    }

    /// A new, zeroed image, to keep.
    pub fn image<T: Pod>(&self, width: u32, height: u32) -> Result<Image<T>, Error> {
        Image::allocate(width, height, |len| self.buffer(len))
    }

    /// A new uniform buffer. Each dispatch with other values takes its own, since a write through
    /// the queue would reach every dispatch in the encoder.
    pub fn uniform<T: Pod>(&self, value: &T) -> Result<Buffer<T>, Error> {
        self.filled("twinpass uniform", std::slice::from_ref(value), Usages::UNIFORM)
    }

    /// A reused storage buffer whose contents start undefined and last for one encoder only.
    ///
    /// Drop it once its last dispatch is recorded. Never write it through the queue.
    pub fn scratch<T: Pod>(&self, len: usize) -> Result<Buffer<T>, Error> {
        Buffer::leased(self, &self.0.pools.scratch, len)
    }

    fn filled<T: Pod>(
        &self,
        label: &'static str,
        data: &[T],
        usage: Usages,
    ) -> Result<Buffer<T>, Error> {
        let raw = self.allocate(label, padded_bytes::<T>(data.len()), usage, true)?;
        let bytes: &[u8] = bytemuck::cast_slice(data);
        let mut view = raw.get_mapped_range_mut(..).map_err(|_| Error::DeviceLost)?;
        view.slice(..bytes.len()).copy_from_slice(bytes);
        drop(view);
        self.checked(|| raw.unmap())?;
        Ok(Buffer { len: data.len(), ..Buffer::wrap(raw) })
    }
}
