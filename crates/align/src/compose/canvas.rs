//! A picture that grows in any direction, and knows which frame each pixel came from.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use crate::Sample;
use crate::geometry::Point;

/// Rows in one task, and in one piece that a preview shares with the page.
const BAND: i32 = 32;

/// What a frame shows at a pixel. The greater claim wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Claim {
    /// A header, a footer, or a frozen row or column.
    Bar,
    /// The background of a sidebar that another frame already shows.
    Filler,
    /// Something that lies over the page.
    Covered,
    Page,
}

/// Pixels of one row that came from one frame.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Span {
    pub(super) columns: Range<i32>,
    /// The frame, counted in the order of painting.
    pub(super) owner: u32,
    pub(super) claim: Claim,
}

/// One row of the page, which stores only the columns that it has reached.
#[derive(Clone, Debug, Default)]
pub(super) struct Row<T> {
    left: i32,
    pixels: Vec<[T; 4]>,
    /// In order, and apart. Pixels between them are transparent.
    spans: Vec<Span>,
}

impl<T: Sample> Row<T> {
    /// Makes room for these columns.
    pub(super) fn reserve(&mut self, columns: Range<i32>) {
        if self.pixels.is_empty() {
            self.left = columns.start;
        } else if columns.start < self.left {
            // Growing by a share of the length keeps a long scroll to the left linear in time.
            let more = ((self.left - columns.start) as usize).max(self.pixels.len() / 4);
            self.pixels.splice(..0, std::iter::repeat_n([T::default(); 4], more));
            self.left -= more as i32;
        }
        let len = self.pixels.len().max((columns.end - self.left) as usize);
        self.pixels.resize(len, [T::default(); 4]);
    }

    /// Pixels that [`Row::reserve`] has made room for.
    pub(super) fn pixels_mut(&mut self, columns: Range<i32>) -> &mut [[T; 4]] {
        &mut self.pixels[(columns.start - self.left) as usize..][..columns.len()]
    }

    fn touching(&self, columns: &Range<i32>) -> Range<usize> {
        self.spans.partition_point(|span| span.columns.end <= columns.start)
            ..self.spans.partition_point(|span| span.columns.start < columns.end)
    }

    /// The spans that hold any of these columns.
    pub(super) fn spans(&self, columns: &Range<i32>) -> &[Span] {
        &self.spans[self.touching(columns)]
    }

    /// Records where some pixels now come from.
    pub(super) fn assign(&mut self, mut new: Span) {
        let replaced = self.touching(&(new.columns.start - 1..new.columns.end + 1));
        let (mut before, mut after) = (None, None);
        for old in &self.spans[replaced.clone()] {
            let Range { start, end } = old.columns;
            if (old.owner, old.claim) == (new.owner, new.claim) {
                new.columns = start.min(new.columns.start)..end.max(new.columns.end);
                continue;
            }
            if start < new.columns.start {
                before = Some(Span { columns: start..new.columns.start, ..*old });
            }
            if end > new.columns.end {
                after = Some(Span { columns: new.columns.end..end, ..*old });
            }
        }
        self.spans.splice(replaced, [before, Some(new), after].into_iter().flatten());
    }
}

/// Transparent black where nothing was painted. A clone shares its pixels until either is painted.
#[derive(Clone, Debug, Default)]
pub(crate) struct Canvas<T> {
    bands: HashMap<i32, Arc<Vec<Row<T>>>>,
}

impl<T: Sample> Canvas<T> {
    /// Paints these rows in parallel. `painter` gives the function that paints the rows of one band.
    pub(super) fn paint<F: FnMut(i32, &mut Row<T>)>(
        &mut self,
        rows: Range<i32>,
        painter: impl Fn(Range<i32>) -> F + Sync,
    ) {
        let indices = rows.start.div_euclid(BAND)..(rows.end + BAND - 1).div_euclid(BAND);
        let mut bands: Vec<_> =
            indices.map(|index| (index, self.bands.remove(&index).unwrap_or_default())).collect();
        bands.par_iter_mut().for_each(|(index, band)| {
            let (top, band) = (*index * BAND, Arc::make_mut(band));
            band.resize_with(BAND as usize, Row::default);
            let rows = rows.start.max(top)..rows.end.min(top + BAND);
            let mut paint = painter(rows.clone());
            rows.for_each(|y| paint(y, &mut band[(y - top) as usize]));
        });
        self.bands.extend(bands);
    }

    fn row(&self, y: i32) -> Option<&Row<T>> {
        Some(&self.bands.get(&y.div_euclid(BAND))?[y.rem_euclid(BAND) as usize])
    }

    /// Whether some frame has painted each of these pixels.
    pub(crate) fn is_filled(&self, y: i32, columns: Range<i32>) -> bool {
        let spans = self.row(y).map_or(&[][..], |row| row.spans(&columns));
        spans.iter().map(|span| span.columns.len()).sum::<usize>() >= columns.len()
    }

    /// Copies the pixels of one row from `start` on.
    pub(crate) fn read(&self, [x, y]: Point, out: &mut [[T; 4]]) {
        let (left, pixels) = self.row(y).map_or((x, &[][..]), |row| (row.left, &row.pixels));
        let (before, out) = out.split_at_mut(out.len().min((left - x).max(0) as usize));
        let pixels = pixels.get((x - left).max(0) as usize..).unwrap_or_default();
        let (inside, after) = out.split_at_mut(out.len().min(pixels.len()));
        before.fill([T::default(); 4]);
        inside.copy_from_slice(&pixels[..inside.len()]);
        after.fill([T::default(); 4]);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use twinpass_gpu_core::testing;

    use super::*;

    proptest! {
        #![proptest_config(testing::seeded(128))]

        #[test]
        fn spans_say_who_painted_each_pixel_last(
            strokes in prop::collection::vec((0..40i32, 1..20i32, 0..3u32), 1..12),
        ) {
            let (mut row, mut owners) = (Row::<u8>::default(), [None; 60]);
            for (start, len, owner) in strokes {
                row.assign(Span { columns: start..start + len, owner, claim: Claim::Page });
                owners[start as usize..][..len as usize].fill(Some(owner));
            }
            for (x, owner) in (0..).zip(owners) {
                let found: Vec<u32> = row.spans(&(x..x + 1)).iter().map(|span| span.owner).collect();
                prop_assert_eq!(found, Vec::from_iter(owner));
            }
            let runs = owners.chunk_by(|a, b| a == b).filter(|run| run[0].is_some());
            prop_assert_eq!(row.spans.len(), runs.count());
        }
    }
}
