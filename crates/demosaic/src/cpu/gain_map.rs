//! Interpolates a gain map along the rows of a tile.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use crate::GainMap;

/// The gains of some columns. Many rows lie between two rows of nodes, so those two are
/// interpolated across once, and each row is then one multiply-add for each gain.
#[derive(Default)]
pub(crate) struct GainRows {
    columns: Range<u32>,
    /// The row of nodes that `upper` holds.
    node_row: Option<usize>,
    upper: [Vec<f32>; 4],
    slope: [Vec<f32>; 4],
    gains: [Vec<f32>; 4],
}

/// The two nodes on either side of sample `at`, and how far it is from the first to the second.
fn locate(map: &GainMap, axis: usize, length: u32, at: u32) -> (usize, usize, f32) {
    let [scale, offset] = map.placement(axis, length);
    let last = map.size[axis] as usize - 1;
    let position = (at as f32 * scale + offset).clamp(0.0, last as f32);
    let node = (position as usize).min(last);
    (node, (node + 1).min(last), position - node as f32)
}

impl GainRows {
    pub(crate) fn start(&mut self, columns: Range<u32>) {
        (self.columns, self.node_row) = (columns, None);
    }

    /// The map's four values along row `y` of a mosaic of `size`, padded to whole vectors.
    pub(crate) fn row(
        &mut self,
        level: Level,
        map: &GainMap,
        size: [u32; 2],
        y: u32,
    ) -> &[Vec<f32>; 4] {
        let (above, below, down) = locate(map, 1, size[1], y);
        if self.node_row.replace(above) != Some(above) {
            let length = self.columns.len().next_multiple_of(16);
            for row in self.upper.iter_mut().chain(&mut self.slope).chain(&mut self.gains) {
                row.resize(length, 1.0);
            }
            for (i, x) in self.columns.clone().enumerate() {
                let (left, right, across) = locate(map, 0, size[0], x);
                let [upper, lower] = [above, below].map(|row| {
                    let nodes = &map.nodes[row * map.size[0] as usize..];
                    let (a, b) = (nodes[left], nodes[right]);
                    [0, 1, 2, 3].map(|c| a[c] + across * (b[c] - a[c]))
                });
                for c in 0..4 {
                    (self.upper[c][i], self.slope[c][i]) = (upper[c], lower[c] - upper[c]);
                }
            }
        }
        dispatch!(level, _simd => {
            for ((gains, upper), slope) in self.gains.iter_mut().zip(&self.upper).zip(&self.slope) {
                for ((gain, upper), slope) in gains.iter_mut().zip(upper).zip(slope) {
                    *gain = upper + down * slope;
                }
            }
        });
        &self.gains
    }
}
