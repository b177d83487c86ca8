//! Gathers one draw's lines in a row of tiles, by pixels or by subpixels, and resolves them tile by tile.

use std::ops::Range;

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use fearless_simd::{Simd, f32x16};

use super::batch::Batch;
use super::coverage::{Cover, Mask, Shape, add_line, add_steps, fill_rule};
use super::overlaps::Overlaps;
use super::subpixels::Subpixels;
use crate::outline::flag;
use crate::tile::TILE;

/// The sums of one draw's lines. They are all zero again once every tile of [`Shape::extent`] has been resolved.
#[derive(Default)]
pub(super) struct Sums {
    tiles: Vec<Mask>,
    /// 1 for each column that is not zero.
    touched: Vec<[u8; TILE]>,
    /// In place of the two above, for a draw that is shaded in subpixels.
    subpixels: Subpixels,
    /// The tiles in which the subpixels hold a draw too, and overrule the sums.
    overlaps: Overlaps,
}

impl Sums {
    pub(super) fn resize(&mut self, tiles: usize) {
        // Lines past the last column that matters fall in the tile after it.
        self.tiles.resize(tiles + 1, Mask::zeroed());
        self.touched.resize(tiles + 1, [0; TILE]);
    }

    pub(super) fn held_bytes(&self) -> usize {
        size_of_val(&self.tiles[..]) + self.subpixels.held_bytes()
    }

    /// Adds `lines`, all that a draw has in the row, to the subpixels of the tiles where it overlaps itself.
    /// Returns false, with nothing added, if subpixels everywhere take less time than finding those tiles would.
    #[inline(always)]
    pub(super) fn add_overlaps<S: Simd>(
        &mut self,
        simd: S,
        shape: &Shape,
        batch: &Batch,
        lines: Range<usize>,
    ) -> bool {
        let tiles = shape.columns.start / TILE..shape.columns.end / TILE;
        let found = self.overlaps.find(simd, batch, lines.clone(), tiles);
        for run in &self.overlaps.runs {
            self.subpixels.add_within(simd, batch, lines.clone(), run.clone());
        }
        found
    }

    /// Adds the batch's next lines, as far as they are tagged `draw`.
    #[inline(always)]
    pub(super) fn add_lines<S: Simd>(
        &mut self,
        simd: S,
        shape: &mut Shape,
        draw: u32,
        batch: &mut Batch,
    ) {
        if shape.in_subpixels() {
            return self.subpixels.add_lines(simd, shape, draw, batch);
        }
        let mut touched = shape.touched;
        let limits = [shape.columns.start as i32, shape.columns.end as i32];
        let sums: &mut [[f32; TILE]] = bytemuck::cast_slice_mut(&mut self.tiles);
        let marks = self.touched.as_flattened_mut();
        let aliased = shape.flags & flag::ALIASED != 0;
        batch.take(
            draw,
            #[inline(always)]
            |batch, at| {
                let [first, last] = if aliased {
                    add_steps(simd, batch.crossing(at), limits, sums, marks)
                } else {
                    add_line(simd, batch.crossing(at), limits, sums, marks)
                };
                touched = [touched[0].min(first), touched[1].max(last)];
            },
        );
        shape.touched = touched;
    }

    /// Turns a tile's sums into coverage and clears them. Tiles are taken from left to right, with one `carry`.
    #[inline(always)]
    pub(super) fn resolve<S: Simd>(
        &mut self,
        shape: &Shape,
        tile: usize,
        carry: &mut Carry<S>,
        mask: &mut Mask,
    ) -> Cover {
        let simd = carry.simd;
        if shape.in_subpixels() {
            return self.subpixels.resolve(simd, shape, tile, mask);
        }
        let cover = self.resolve_sums(shape, tile, carry, mask);
        if self.overlaps.runs.last().is_none_or(|run| tile < run.start) {
            return cover;
        }
        let cover = self.subpixels.resolve(simd, shape, tile, mask);
        if self.overlaps.runs.pop_if(|run| tile + 1 == run.end).is_some() {
            self.subpixels.clear_winding();
        }
        cover
    }

    #[inline(always)]
    fn resolve_sums<S: Simd>(
        &mut self,
        shape: &Shape,
        tile: usize,
        carry: &mut Carry<S>,
        mask: &mut Mask,
    ) -> Cover {
        let simd = carry.simd;
        let touched = u128::from_le_bytes(self.touched[tile]);
        if touched == 0 {
            if let Cover::Partial(_) = carry.cover {
                mask.0.fill(fill_rule(carry.winding, shape.flags).to_array());
            }
            return carry.cover.clone();
        }
        self.touched[tile] = [0; TILE];
        let (sums, zero) = (&mut self.tiles[tile].0, f32x16::splat(simd, 0.0));
        let first =
            if let Cover::Empty = carry.cover { touched.trailing_zeros() as usize / 8 } else { 0 };
        let end = TILE - touched.leading_zeros() as usize / 8;
        for (sum, out) in sums[first..end].iter_mut().zip(&mut mask.0[first..end]) {
            carry.winding += f32x16::from_slice(simd, sum);
            fill_rule(carry.winding, shape.flags).store_slice(out);
            zero.store_slice(sum);
        }
        let last = fill_rule(carry.winding, shape.flags);
        carry.cover = Cover::of(last);
        if let Cover::Empty = carry.cover {
            // The last column that was touched is the one where the coverage ended.
            return if first + 1 < end { Cover::Partial(first..end - 1) } else { Cover::Empty };
        }
        if let (Cover::Full, 1) = (&carry.cover, end) {
            return Cover::Full;
        }
        mask.0[end..].fill(last.to_array());
        Cover::Partial(first..TILE)
    }

    /// Clears what fell past the columns that matter.
    #[inline(always)]
    pub(super) fn clear_overflow(&mut self, shape: &Shape) {
        if shape.in_subpixels() {
            self.subpixels.end_draw(shape);
        } else if shape.touched[1] >= shape.columns.end {
            let tile = shape.columns.end / TILE;
            self.tiles[tile].0[..2].fill([0.0; TILE]);
            self.touched[tile] = [0; TILE];
        }
    }
}

/// The winding numbers at the right of the tiles resolved so far.
pub(super) struct Carry<S: Simd> {
    simd: S,
    winding: f32x16<S>,
    /// How they cover a tile that no line touches.
    cover: Cover,
}

impl<S: Simd> Carry<S> {
    #[inline(always)]
    pub(super) fn new(simd: S) -> Self {
        Self { simd, winding: f32x16::splat(simd, 0.0), cover: Cover::Empty }
    }
}
