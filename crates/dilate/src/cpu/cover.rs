//! Rebuilds what covered each pixel of the previous frame: every depth sample goes back along its
//! motion, and the nearest one keeps a cell.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rayon::prelude::*;

use super::gather::Inputs;
use crate::Motion;
use crate::depth::INVALID;
use crate::travel::{CELL, in_cells};

/// Rows in a task, each of which finds the travel of one row more.
const BAND_ROWS: u32 = 16;

const SIGN: u32 = 1 << 31;

/// A cell for each depth pixel, with its nearness as a number of the same order, or 0.
pub(super) struct Cover {
    cells: Vec<AtomicU32>,
    size: [u32; 2],
}

impl Cover {
    pub(super) fn new<M: Motion>(inputs: Inputs<'_, M>) -> Self {
        let _span = tracing::info_span!("cover").entered();
        let size @ [width, height] = inputs.depth.size();
        let cells = (0..width as usize * height as usize).into_par_iter().map(|_| 0.into());
        let cover = Self { cells: cells.collect(), size };
        (0..height.div_ceil(BAND_ROWS)).into_par_iter().for_each(|band| {
            let travels = |y| (0..=width).map(|x| inputs.travel_at([x, y])).collect::<Vec<_>>();
            let mut own = travels(band * BAND_ROWS);
            for y in band * BAND_ROWS..((band + 1) * BAND_ROWS).min(height) {
                let below = travels(y + 1);
                cover.claim_row(inputs, y, &own, &below);
                own = below;
            }
        });
        cover
    }

    fn claim_row<M>(&self, inputs: Inputs<'_, M>, y: u32, own: &[[i32; 2]], below: &[[i32; 2]]) {
        let scale = &inputs.plan.search.scale;
        let samples = inputs.depth.row(y).iter().zip(own.array_windows().zip(below));
        for (x, (&depth, (&[own, right], &below))) in (0..).zip(samples) {
            let nearness = scale.nearness(depth);
            if nearness <= scale.sky_level {
                continue;
            }
            let bits = nearness.to_bits();
            let key = if bits < SIGN { bits | SIGN } else { !bits };
            // A surface that was larger or turned takes more than a cell for each sample. Each
            // reaches all the way to the next, so that no crack opens where the stretch changes. A
            // greater change in travel than a cell is one between two surfaces.
            let change = |to: [i32; 2], axis: usize| {
                Some(to[axis] - own[axis]).filter(|change| change.abs() <= CELL).unwrap_or(0)
            };
            let [columns, rows] = [(0, x, right, below), (1, y as i32, below, right)].map(
                |(axis, at, along, across)| {
                    let stretch = change(along, axis).max(0);
                    let margin = change(across, axis).abs().min(CELL - stretch) / 2;
                    let end = (at + in_cells(own[axis] + stretch + margin) + 1)
                        .min(self.size[axis] as i32);
                    (at + in_cells(own[axis] - margin)).max(0)..end
                },
            );
            for row in rows {
                for column in columns.clone() {
                    self.cell([column as u32, row as u32]).fetch_max(key, Relaxed);
                }
            }
        }
    }

    #[inline]
    fn cell(&self, [x, y]: [u32; 2]) -> &AtomicU32 {
        &self.cells[y as usize * self.size[0] as usize + x as usize]
    }

    /// The nearness of what covered a cell.
    #[inline]
    pub(super) fn nearness(&self, cell: [u32; 2]) -> f32 {
        match self.cell(cell).load(Relaxed) {
            0 => INVALID,
            key => f32::from_bits(if key < SIGN { !key } else { key ^ SIGN }),
        }
    }
}
