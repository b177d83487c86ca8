use std::ops::Range;

/// A rectangle of pixels or samples.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rect {
    /// The first column.
    pub x: u32,
    /// The first row.
    pub y: u32,
    /// The number of columns.
    pub width: u32,
    /// The number of rows.
    pub height: u32,
}

impl Rect {
    /// A rectangle from its corner and its sides.
    pub const fn new(x: u32, y: u32, width: u32, height: u32) -> Self {
        Self { x, y, width, height }
    }

    /// All of a picture of this width and height.
    pub const fn of_size([width, height]: [u32; 2]) -> Self {
        Self::new(0, 0, width, height)
    }

    /// The rectangle of these columns and rows.
    pub fn from_ranges(columns: Range<u32>, rows: Range<u32>) -> Self {
        Self::new(columns.start, rows.start, columns.len() as u32, rows.len() as u32)
    }

    /// The first column and row.
    pub const fn origin(self) -> [u32; 2] {
        [self.x, self.y]
    }

    /// The width and height.
    pub const fn size(self) -> [u32; 2] {
        [self.width, self.height]
    }

    /// Its columns, as far as `u32` reaches.
    pub const fn columns(self) -> Range<u32> {
        self.x..self.x.saturating_add(self.width)
    }

    /// Its rows, as far as `u32` reaches.
    pub const fn rows(self) -> Range<u32> {
        self.y..self.y.saturating_add(self.height)
    }

    /// Whether it has no pixels.
    pub const fn is_empty(self) -> bool {
        self.width == 0 || self.height == 0
    }

    /// Whether it lies inside a picture of this width and height.
    pub const fn fits(self, [width, height]: [u32; 2]) -> bool {
        self.x as u64 + self.width as u64 <= width as u64
            && self.y as u64 + self.height as u64 <= height as u64
    }

    /// The pixels that both rectangles have, which may be none.
    #[must_use]
    pub fn intersect(self, other: Self) -> Self {
        let common = |a: Range<u32>, b: Range<u32>| a.start.max(b.start)..a.end.min(b.end);
        Self::from_ranges(
            common(self.columns(), other.columns()),
            common(self.rows(), other.rows()),
        )
    }

    /// With this many more columns and rows on each side, as far as they lie in a picture of `size`.
    #[must_use]
    pub fn grown(self, margin: [u32; 2], size: [u32; 2]) -> Self {
        let grow = |span: Range<u32>, axis: usize| {
            span.start.saturating_sub(margin[axis])
                ..span.end.saturating_add(margin[axis]).min(size[axis])
        };
        Self::from_ranges(grow(self.columns(), 0), grow(self.rows(), 1))
    }
}
