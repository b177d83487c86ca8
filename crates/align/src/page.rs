use rayon::prelude::*;

use crate::Sample;
use crate::compose::painter::Painter;
use crate::geometry::{X, Y, add, sub};

/// The longest side of a page, in pixels.
pub const MAX_PAGE_SIDE: u32 = 1 << 24;

/// Where a frame's top-left pixel lies, such that its scrolling content lines up.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Placement {
    /// Pixels to the right.
    pub x: i32,
    /// Pixels down.
    pub y: i32,
    /// That of the [`Match`](crate::Match) that placed it, and 1 for the first frame. For
    /// unordered frames it is the lowest of the matches that join this one to the page.
    pub confidence: f32,
}

/// What happened in a part of the page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MarkKind {
    /// One frame gives way to the next.
    Seam,
    /// A frame had a header, a footer, a sidebar or a scrollbar here, which was left out.
    Fixed,
    /// Something floated over the page in one frame, so the other frame was used.
    Floating,
    /// The frames disagreed, as they do over an animation.
    Changing,
}

/// A rectangle of the page, for explaining a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mark {
    /// What happened there.
    pub kind: MarkKind,
    /// Its left edge.
    pub x: u32,
    /// Its top edge.
    pub y: u32,
    /// Its width.
    pub width: u32,
    /// Its height.
    pub height: u32,
}

/// The stitched picture, as RGBA with straight alpha. What no frame shows is transparent.
///
/// It is stored in tiles. To encode a long page without a second copy, use [`Page::read_row`].
#[derive(Clone, Debug)]
pub struct Page<T = u8> {
    pub(crate) painter: Painter<T>,
    /// Relative to the first frame that was painted.
    pub(crate) placements: Vec<Placement>,
}

impl<T: Sample> Page<T> {
    /// Its width in pixels.
    pub fn width(&self) -> u32 {
        self.painter.bounds.len(X) as u32
    }

    /// Its height in pixels.
    pub fn height(&self) -> u32 {
        self.painter.bounds.len(Y) as u32
    }

    /// Each frame's place in this picture, in the order given. A position is negative where the
    /// frame's border was cropped away.
    pub fn placements(&self) -> impl ExactSizeIterator<Item = Placement> {
        let [left, top] = self.painter.bounds.min;
        self.placements.iter().map(move |&p| Placement { x: p.x - left, y: p.y - top, ..p })
    }

    /// The seams, and the regions that were ignored or replaced.
    pub fn marks(&self) -> impl Iterator<Item = Mark> {
        let bounds = self.painter.bounds;
        self.painter.marks.iter().filter_map(move |&(kind, rect)| {
            let rect = rect.intersect(bounds);
            let ([x, y], [width, height]) =
                (sub(rect.min, bounds.min).map(|v| v as u32), rect.size().map(|v| v as u32));
            (!rect.is_empty()).then_some(Mark { kind, x, y, width, height })
        })
    }

    /// Copies row `y` from its left end until `out` is full. Pixels outside are transparent.
    pub fn read_row(&self, y: u32, out: &mut [[T; 4]]) {
        let start = add(self.painter.bounds.min, [0, y.min(self.height()) as i32]);
        self.painter.canvas.read(start, out);
    }

    /// All pixels, in rows without padding.
    pub fn to_vec(&self) -> Vec<[T; 4]> {
        let width = self.width() as usize;
        let mut pixels = bytemuck::zeroed_vec(width * self.height() as usize);
        let rows = pixels.par_chunks_mut(width.max(1)).enumerate().with_min_len(64);
        rows.for_each(|(y, row)| self.read_row(y as u32, row));
        pixels
    }
}
