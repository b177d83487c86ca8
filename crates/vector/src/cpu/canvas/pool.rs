//! The memory of a canvas's pixels and masks.

use bytemuck::Zeroable;

/// Blocks that are reused latest first, while they are still in the cache.
pub(super) struct Pool<T> {
    pub(super) blocks: Vec<T>,
    pub(super) free: Vec<usize>,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self { blocks: Vec::new(), free: Vec::new() }
    }
}

impl<T: Zeroable> Pool<T> {
    pub(super) fn reset(&mut self) {
        self.free.clear();
        self.free.extend((0..self.blocks.len()).rev());
    }

    #[inline]
    pub(super) fn take(&mut self) -> usize {
        self.free.pop().unwrap_or_else(|| self.grow())
    }

    #[cold]
    fn grow(&mut self) -> usize {
        self.blocks.push(T::zeroed());
        self.blocks.len() - 1
    }

    pub(super) fn used_bytes(&self) -> usize {
        (self.blocks.len() - self.free.len()) * size_of::<T>()
    }
}
