//! What edges do not show of a cell: how bright it is, and whether it is shaded like a photograph.

use super::features::CELL;

const SIDE: usize = CELL as usize;
/// Steps of luma up to this are shading, and those from `STROKE` on are text or lines.
const SHADING: u8 = 32;
const STROKE: u8 = 72;
/// More than the other marks of a cell's row can sum to.
const ON_STROKE: u8 = 17;
/// In one row of a cell, the pixels that must slope one way, less those that slope the other. Noise
/// and JPEG ringing slope both ways.
const LEAST_SHADED: u8 = 5;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tone {
    /// The mean luma of a row near the middle.
    pub(crate) level: u8,
    /// Whether the upper or the lower half is shaded throughout. Halves find the sliver of a video
    /// that a bar leaves.
    pub(crate) is_shaded: bool,
}

/// Fills a band of cells from its rows of luma.
pub(super) struct ToneReader<'a> {
    cells: &'a mut [Tone],
    /// For each pixel of a row: 2 if its shading rises, 0 if it falls, 1 if it is flat, and
    /// [`ON_STROKE`] on a stroke.
    marks: Vec<u8>,
    /// For each cell, the sum of the marks of the first pair of rows in this half.
    pending: Vec<u8>,
}

impl<'a> ToneReader<'a> {
    pub(super) fn new(cells: &'a mut [Tone], columns: usize) -> Self {
        Self { cells, marks: vec![0; columns * SIDE], pending: vec![0; columns] }
    }

    /// Takes row `y` of the band, and the one above it. Each pair of rows must be shaded on its
    /// own, since one faint rule would shade a pair.
    #[inline(always)]
    pub(super) fn read(&mut self, y: usize, above: &[u8], row: &[u8]) {
        let columns = self.pending.len();
        let Some(cells) = self.cells.chunks_mut(columns).nth(y / SIDE) else { return };
        if y % SIDE == SIDE / 2 {
            for (cell, run) in cells.iter_mut().zip(row.as_chunks::<SIDE>().0) {
                cell.level = (run.iter().map(|&v| u32::from(v)).sum::<u32>() / SIDE as u32) as u8;
            }
        }
        if y.is_multiple_of(2) {
            return;
        }
        for ((mark, &from), &to) in self.marks.iter_mut().zip(above).zip(&row[1..]) {
            let step = from.abs_diff(to);
            *mark = if step >= STROKE {
                ON_STROKE
            } else if step > SHADING {
                1
            } else {
                1 + u8::from(to > from) - u8::from(to < from)
            };
        }
        // The multiplication sums the bytes into the highest.
        let sum = |&marks| (u64::from_le_bytes(marks).wrapping_mul(u64::MAX / 255) >> 56) as u8;
        let sums = self.marks.as_chunks().0.iter().map(sum);
        for ((cell, pending), sum) in cells.iter_mut().zip(&mut self.pending).zip(sums) {
            let (low, high) = (sum.min(*pending), sum.max(*pending));
            let falls = high <= SIDE as u8 - LEAST_SHADED;
            let rises = (low >= SIDE as u8 + LEAST_SHADED) & (high < ON_STROKE);
            cell.is_shaded |= (y % 4 == 3) & (falls | rises);
            *pending = sum;
        }
    }
}
