use std::ops::Range;

use rayon::prelude::*;

use crate::Error;

/// The size of a strided grid, in elements.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    pub(crate) width: u32,
    pub(crate) height: u32,
    pub(crate) stride: usize,
}

impl Layout {
    /// Checks that the grid fits in `len` elements. The last row needs no padding.
    pub(crate) fn new(width: u32, height: u32, stride: usize, len: u64) -> Result<Self, Error> {
        if stride < width as usize {
            return Err(Error::StrideTooSmall { stride, width });
        }
        let needed =
            height.checked_sub(1).map_or(0, |y| y as u128 * stride as u128 + width as u128);
        if needed > len.into() {
            return Err(Error::TooShort { width, height, stride, len });
        }
        Ok(Self { width, height, stride })
    }

    #[inline]
    fn row(self, y: u32) -> Range<usize> {
        assert!(y < self.height, "row {y} of a plane with {} rows", self.height);
        let start = y as usize * self.stride;
        start..start + self.width as usize
    }

    /// The layout of a rectangle, and the elements from its first to its last.
    fn crop(self, x: Range<u32>, y: Range<u32>) -> (Self, Range<usize>) {
        assert!(x.start <= x.end && x.end <= self.width, "columns {x:?} of {}", self.width);
        assert!(y.start <= y.end && y.end <= self.height, "rows {y:?} of {}", self.height);
        let layout = Self { width: x.end - x.start, height: y.end - y.start, ..self };
        if y.is_empty() {
            return (layout, 0..0);
        }
        let start = self.row(y.start).start + x.start as usize;
        (layout, start..self.row(y.end - 1).start + x.end as usize)
    }
}

/// A borrowed grid of `T`, row by row from the top, with optional padding after each row.
///
/// Sizes and strides count elements, not bytes. A pixel of several channels is one element, such
/// as `[u8; 4]`.
#[derive(Debug)]
pub struct Plane<'a, T> {
    data: &'a [T],
    layout: Layout,
}

impl<T> Clone for Plane<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Plane<'_, T> {}

/// A [`Plane`] that can be written.
#[derive(Debug)]
pub struct PlaneMut<'a, T> {
    data: &'a mut [T],
    layout: Layout,
}

/// The size accessors of every type with a `layout` field.
macro_rules! layout_accessors {
    () => {
        /// Elements in a row.
        pub fn width(&self) -> u32 {
            self.layout.width
        }

        /// Rows.
        pub fn height(&self) -> u32 {
            self.layout.height
        }

        /// Width and height.
        pub fn size(&self) -> [u32; 2] {
            [self.layout.width, self.layout.height]
        }

        /// Elements from the start of one row to the start of the next.
        pub fn stride(&self) -> usize {
            self.layout.stride
        }
    };
}
#[cfg(feature = "gpu")]
pub(crate) use layout_accessors;

impl<'a, T> Plane<'a, T> {
    /// A plane whose rows follow one another without padding.
    pub fn new(data: &'a [T], width: u32, height: u32) -> Result<Self, Error> {
        Self::with_stride(data, width, height, width as usize)
    }

    /// A plane whose rows start `stride` elements apart. The last row needs no padding.
    pub fn with_stride(
        data: &'a [T],
        width: u32,
        height: u32,
        stride: usize,
    ) -> Result<Self, Error> {
        Ok(Self { layout: Layout::new(width, height, stride, data.len() as u64)?, data })
    }

    layout_accessors!();

    /// The whole slice that the plane was made from, padding included.
    pub fn data(&self) -> &'a [T] {
        self.data
    }

    /// Row `y`, without its padding. Panics if there is no such row.
    #[inline]
    pub fn row(&self, y: u32) -> &'a [T] {
        &self.data[self.layout.row(y)]
    }

    /// The rows, from the top.
    pub fn rows(self) -> impl ExactSizeIterator<Item = &'a [T]> + DoubleEndedIterator {
        (0..self.height()).map(move |y| self.row(y))
    }

    /// The rectangle of columns `x` and rows `y`. Panics if it leaves the plane.
    #[must_use]
    pub fn crop(self, x: Range<u32>, y: Range<u32>) -> Self {
        let (layout, span) = self.layout.crop(x, y);
        Self { data: &self.data[span], layout }
    }
}

impl<'a, T> PlaneMut<'a, T> {
    /// A plane whose rows follow one another without padding.
    pub fn new(data: &'a mut [T], width: u32, height: u32) -> Result<Self, Error> {
        Self::with_stride(data, width, height, width as usize)
    }

    /// A plane whose rows start `stride` elements apart. The last row needs no padding.
    pub fn with_stride(
        data: &'a mut [T],
        width: u32,
        height: u32,
        stride: usize,
    ) -> Result<Self, Error> {
        Ok(Self { layout: Layout::new(width, height, stride, data.len() as u64)?, data })
    }

    layout_accessors!();

    /// The same plane for a shorter time, to pass by value and use again afterwards.
    pub fn reborrow(&mut self) -> PlaneMut<'_, T> {
        PlaneMut { data: self.data, layout: self.layout }
    }

    /// The whole slice that the plane was made from, padding included.
    pub fn data_mut(&mut self) -> &mut [T] {
        self.data
    }

    /// Row `y`, without its padding. Panics if there is no such row.
    #[inline]
    pub fn row_mut(&mut self, y: u32) -> &mut [T] {
        &mut self.data[self.layout.row(y)]
    }

    /// The rectangle of columns `x` and rows `y`. Panics if it leaves the plane.
    #[must_use]
    pub fn crop(self, x: Range<u32>, y: Range<u32>) -> Self {
        let (layout, span) = self.layout.crop(x, y);
        Self { data: &mut self.data[span], layout }
    }

    /// Splits the plane for rayon into bands of `rows` rows, each with the index of its first row.
    ///
    /// A plane without elements has no bands.
    pub fn par_bands(self, rows: u32) -> impl IndexedParallelIterator<Item = (u32, Self)>
    where
        T: Send,
    {
        let Layout { width, height, stride } = self.layout;
        let rows = rows.clamp(1, height.max(1));
        let used = self.crop(0..width, 0..if width == 0 { 0 } else { height }).data;
        let chunk = stride.saturating_mul(rows as usize).max(1);
        used.par_chunks_mut(chunk).enumerate().map(move |(index, data)| {
            let top = index as u32 * rows;
            (top, Self { data, layout: Layout { width, height: rows.min(height - top), stride } })
        })
    }
}
