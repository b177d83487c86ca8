use rayon::prelude::*;

use crate::compose::painter::Painter;
use crate::geometry::{X, Y, add, sub};
use crate::{Mark, Placement, Sample};

/// The stitched picture, as RGBA with straight alpha. What no frame shows is transparent.
///
/// It is stored row by row. To encode a long page without a second copy, use [`Page::read_row`].
#[derive(Clone, Debug)]
pub struct Page<T = u8> {
    pub(crate) painter: Painter<T>,
    /// In the painter's coordinates.
    pub(crate) placements: Vec<Placement>,
}

impl<T: Sample> Page<T> {
    pub(crate) fn empty() -> Self {
        Self { painter: Painter::default(), placements: Vec::new() }
    }

    /// Its width in pixels.
    pub fn width(&self) -> u32 {
        self.painter.bounds.len(X) as u32
    }

    /// Its height in pixels.
    pub fn height(&self) -> u32 {
        self.painter.bounds.len(Y) as u32
    }

    /// Each frame's place in this picture, in the order given. A position is negative where the
    /// frame's border was cropped away. Collect them into a [`Layout`](crate::Layout) to correct
    /// them and paint the page again.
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

    /// Whether some frame shows each pixel, so that opaque frames have made an opaque page.
    pub fn is_filled(&self) -> bool {
        let bounds = self.painter.bounds;
        bounds.range(Y).all(|y| self.painter.canvas.is_filled(y, bounds.range(X)))
    }

    /// Copies row `y` from its left end until `out` is full. Pixels outside are transparent.
    pub fn read_row(&self, y: u32, out: &mut [[T; 4]]) {
        let start = add(self.painter.bounds.min, [0, y.min(self.height()) as i32]);
        self.painter.canvas.read(start, out);
    }

    #[cfg(feature = "files")]
    pub(crate) fn row(&self, y: u32) -> Vec<[T; 4]> {
        let mut row = bytemuck::zeroed_vec(self.width() as usize);
        self.read_row(y, &mut row);
        row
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
