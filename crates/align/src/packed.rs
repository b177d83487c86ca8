//! The one-byte pictures that every kernel reads, on either backend.

use crate::geometry::{Point, X, Y};

/// Spare bytes before and after the rows, so that a 32-byte load that touches any pixel stays in
/// the allocation. `packed.wgsl` has the same constant.
pub(crate) const SLACK: usize = 64;

/// One byte for each pixel, in rows without padding.
#[derive(Clone, Debug)]
pub(crate) struct Packed {
    pub(crate) size: Point,
    pub(crate) bytes: Vec<u8>,
}

impl Packed {
    pub(crate) fn zeroed(size: Point) -> Self {
        Self { size, bytes: vec![0; size[X] as usize * size[Y] as usize + 2 * SLACK] }
    }

    #[inline(always)]
    pub(crate) fn width(&self) -> usize {
        self.size[X] as usize
    }

    /// The place in `bytes` of a pixel, which may lie up to [`SLACK`] columns outside its row.
    #[inline(always)]
    pub(crate) fn position(&self, [x, y]: Point) -> usize {
        (SLACK as i32 + y * self.size[X] + x) as usize
    }

    #[inline(always)]
    pub(crate) fn at(&self, p: Point) -> u8 {
        self.bytes[self.position(p)]
    }

    #[inline(always)]
    pub(crate) fn row(&self, y: i32) -> &[u8] {
        &self.bytes[self.position([0, y])..][..self.width()]
    }

    pub(crate) fn pixels_mut(&mut self) -> &mut [u8] {
        let end = self.bytes.len() - SLACK;
        &mut self.bytes[SLACK..end]
    }
}
