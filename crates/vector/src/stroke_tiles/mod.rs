//! Lists, for each tile of a picture, the stroke segments that touch it, in paint order.
//!
//! A segment touches a tile if it meets the tile grown by the segment's reach on every side. None that does is ever
//! lost, be it horizontal, vertical or of no length. One that misses by less than 1/64 of a pixel may be listed too, or
//! by less than a 50,000,000th of its largest coordinate. The test is done in integers, so both backends give the same
//! lists on every run. The renderer finds the tiles of long polylines with the same walk.
//!
//! ```
//! use twinpass_vector::stroke_tiles::{self, Segment};
//!
//! // Three tiles across and two down. The reach is half the width, and half a pixel for antialiasing.
//! let segments: Vec<_> = Segment::polyline(&[[4.0, 8.0], [40.0, 8.0], [40.0, 24.0]], 1.5).collect();
//! let lists = stroke_tiles::list(&segments, [48, 32])?;
//! assert_eq!(lists.tile(0, 0), [0]);
//! assert_eq!(lists.tile(2, 0), [0, 1]);
//! assert!(lists.tile(0, 1).is_empty());
//! # Ok::<(), twinpass_vector::Error>(())
//! ```

mod cpu;
#[cfg(feature = "gpu")]
mod gpu;
mod touch;

pub use cpu::list;
#[cfg(feature = "gpu")]
pub use gpu::Tiler;
use kurbo::{Cap, Join, Stroke};
use rayon::prelude::*;

use crate::error::check_limit;
use crate::tile::TILE;
use crate::{Error, MAX_SIDE};

/// Pixels along a tile's side.
pub const TILE_SIZE: u32 = TILE as u32;

/// The most segments, and the most entries in all lists together.
pub const MAX_ENTRIES: usize = 1 << 28;

/// A straight piece of a stroke, in pixels. One with a NaN or infinite number touches nothing.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Segment {
    /// Where it starts.
    pub start: [f32; 2],
    /// Where it ends.
    pub end: [f32; 2],
    /// How far from it its paint can lie. The sign is ignored.
    pub reach: f32,
}

impl Segment {
    /// The segments of a polyline. A single point gives one of no length, and no points give none.
    pub fn polyline(points: &[[f32; 2]], reach: f32) -> impl Iterator<Item = Self> {
        let ends = &points[usize::from(points.len() > 1)..];
        points.iter().zip(ends).map(move |(&start, &end)| Self { start, end, reach })
    }

    /// A reach that holds a stroke's miters, its square caps and half a pixel of antialiasing.
    pub fn reach_of(stroke: &Stroke) -> f32 {
        let join = if stroke.join == Join::Miter { stroke.miter_limit } else { 1.0 };
        let cap = if [stroke.start_cap, stroke.end_cap].contains(&Cap::Square) {
            std::f64::consts::SQRT_2
        } else {
            1.0
        };
        (stroke.width / 2.0 * join.max(cap) + 0.5) as f32
    }
}

/// The segments of every tile, as indices in ascending order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lists {
    tiles: [u32; 2],
    starts: Vec<u32>,
    entries: Vec<u32>,
}

impl Lists {
    /// The tiles across and down.
    pub fn tiles(&self) -> [u32; 2] {
        self.tiles
    }

    /// The list of one tile. Panics if there is no such tile.
    pub fn tile(&self, x: u32, y: u32) -> &[u32] {
        assert!(
            x < self.tiles[0] && y < self.tiles[1],
            "no tile ({x}, {y}) among {:?}",
            self.tiles
        );
        self.at((y * self.tiles[0] + x) as usize)
    }

    /// Where each tile's list starts in [`entries`](Self::entries), row by row, and then where the last ends.
    pub fn starts(&self) -> &[u32] {
        &self.starts
    }

    /// All lists, end to end.
    pub fn entries(&self) -> &[u32] {
        &self.entries
    }

    fn at(&self, tile: usize) -> &[u32] {
        &self.entries[self.starts[tile] as usize..self.starts[tile + 1] as usize]
    }

    /// Joins the lists of consecutive runs of segments, tile by tile.
    fn join(tiles: [u32; 2], mut parts: Vec<Self>) -> Result<Self, Error> {
        let total =
            parts.iter().fold(0, |total: usize, part| total.saturating_add(part.entries.len()));
        check_entries(total)?;
        if parts.len() == 1 {
            return Ok(parts.remove(0));
        }
        let [across, down] = tiles.map(|count| count as usize);
        let starts: Vec<u32> = (0..=across * down)
            .map(|tile| parts.iter().map(|part| part.starts[tile]).sum())
            .collect();
        let mut entries = vec![0; total];
        let mut rest = &mut entries[..];
        let row_length = |row: usize| (starts[(row + 1) * across] - starts[row * across]) as usize;
        let rows: Vec<_> =
            (0..down).filter_map(|row| rest.split_off_mut(..row_length(row))).collect();
        rows.into_par_iter().enumerate().for_each(|(row, out)| {
            let lists = (row * across..(row + 1) * across)
                .flat_map(|tile| parts.iter().map(move |part| part.at(tile)));
            lists.fold(0, |at, list| {
                out[at..at + list.len()].copy_from_slice(list);
                at + list.len()
            });
        });
        Ok(Self { tiles, starts, entries })
    }
}

fn check_entries(count: usize) -> Result<(), Error> {
    check_limit("entries in the tiles' lists", count, MAX_ENTRIES)
}

/// The tiles of a picture of `size` pixels, once the input is known to be within the limits.
fn checked_tiles(segments: usize, size: [u32; 2]) -> Result<[u32; 2], Error> {
    check_limit("stroke segments", segments, MAX_ENTRIES)?;
    check_limit("pixels along a side", size[0].max(size[1]) as usize, MAX_SIDE as usize)?;
    Ok(size.map(|side| side.div_ceil(TILE_SIZE)))
}
