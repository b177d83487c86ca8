//! The colours of one row of tiles, with each tile's stack of open clips and layers.
//!
//! A tile of one colour has no pixels until an edge crosses it, and gives them back when opaque paint covers it.

mod pool;
mod stack;

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Simd, f32x16, i32x16};

use self::pool::Pool;
use super::coverage::Mask;
use super::pack::{Packing, pack};
use crate::lanes::{load, transposed};
use crate::tile::{Pixels, TILE};

#[derive(Clone, Copy)]
enum Content {
    Solid([f32; 4]),
    /// An index into the pool of pixels.
    Pixels(usize),
}

/// What a push set aside.
struct Saved {
    content: Content,
    /// The index of the draw that pops it.
    pop: u32,
    /// For a clip, its coverage in the pool of masks.
    mask: usize,
    /// The columns of `content` and of the mask that were saved. The pop leaves the others as they are.
    columns: Range<usize>,
}

struct Tile {
    content: Content,
    /// The colours that have covered all of its pixels since those last changed, as one. `over` is associative, so
    /// they cost one pass however many they are.
    veil: Option<[f32; 4]>,
    /// Draws before this index lie in a clip that leaves nothing of the tile.
    hidden_until: u32,
    stack: Vec<Saved>,
}

#[derive(Default)]
pub(super) struct Canvas {
    tiles: Vec<Tile>,
    pixels: Pool<Pixels>,
    masks: Pool<Mask>,
}

#[inline(always)]
fn splat<S: Simd>(simd: S, [r, g, b, a]: [f32; 4]) -> [f32x16<S>; 4] {
    [f32x16::splat(simd, r), f32x16::splat(simd, g), f32x16::splat(simd, b), f32x16::splat(simd, a)]
}

/// Paints `source`, scaled by `coverage`, over a column.
#[inline(always)]
fn over<S: Simd>(
    simd: S,
    source: [f32x16<S>; 4],
    coverage: f32x16<S>,
    column: &mut [[f32; TILE]; 4],
) {
    let kept = -coverage.mul_sub(source[3], 1.0);
    for (channel, source) in column.iter_mut().zip(source) {
        f32x16::from_slice(simd, channel).mul_add(kept, source * coverage).store_slice(channel);
    }
}

impl Canvas {
    pub(super) fn reset(&mut self, tiles: usize, background: [f32; 4]) {
        let content = Content::Solid(background);
        self.tiles.resize_with(tiles, || Tile {
            content,
            veil: None,
            hidden_until: 0,
            stack: Vec::new(),
        });
        for tile in &mut self.tiles {
            (tile.content, tile.veil, tile.hidden_until) = (content, None, 0);
            tile.stack.clear();
        }
        self.pixels.reset();
        self.masks.reset();
    }

    pub(super) fn used_bytes(&self) -> usize {
        self.pixels.used_bytes() + self.masks.used_bytes()
    }

    pub(super) fn held_bytes(&self) -> usize {
        size_of_val(&self.pixels.blocks[..]) + size_of_val(&self.masks.blocks[..])
    }

    #[inline(always)]
    pub(super) fn shows(&self, tile: usize, draw: u32) -> bool {
        draw >= self.tiles[tile].hidden_until
    }

    /// Hides a tile from the draws up to and including `pop`.
    pub(super) fn hide(&mut self, tile: usize, pop: u32) {
        self.tiles[tile].hidden_until = pop + 1;
    }

    /// The index of pixels that hold `content`.
    #[inline(always)]
    fn expand<S: Simd>(&mut self, simd: S, content: Content) -> usize {
        match content {
            Content::Pixels(index) => index,
            Content::Solid(color) => {
                let (index, color) = (self.pixels.take(), splat(simd, color));
                for column in &mut self.pixels.blocks[index].0 {
                    for (channel, value) in column.iter_mut().zip(color) {
                        value.store_slice(channel);
                    }
                }
                index
            }
        }
    }

    #[inline(always)]
    fn pixels_mut<S: Simd>(&mut self, simd: S, tile: usize) -> &mut Pixels {
        self.settle(simd, tile);
        let index = self.expand(simd, self.tiles[tile].content);
        self.tiles[tile].content = Content::Pixels(index);
        &mut self.pixels.blocks[index]
    }

    /// Paints a colour over a whole tile.
    #[inline(always)]
    pub(super) fn fill(&mut self, tile: usize, color: [f32; 4]) {
        let (Tile { content, veil, .. }, kept) = (&mut self.tiles[tile], 1.0 - color[3]);
        let over = |under: [f32; 4]| std::array::from_fn(|at| under[at] * kept + color[at]);
        match *content {
            Content::Solid(under) => *content = Content::Solid(over(under)),
            Content::Pixels(index) if kept == 0.0 => {
                self.pixels.free.push(index);
                (*content, *veil) = (Content::Solid(color), None);
            }
            Content::Pixels(_) => *veil = Some(veil.map_or(color, over)),
        }
    }

    /// Paints a tile's veil into its pixels. All that reads or saves them must do so first.
    #[inline(always)]
    pub(super) fn settle<S: Simd>(&mut self, simd: S, tile: usize) {
        let tile = &mut self.tiles[tile];
        let (Some(color), Content::Pixels(index)) = (tile.veil.take(), tile.content) else {
            return;
        };
        let (kept, color) = (1.0 - color[3], splat(simd, color));
        for column in &mut self.pixels.blocks[index].0 {
            for (channel, source) in column.iter_mut().zip(color) {
                f32x16::from_slice(simd, channel).mul_add(kept, source).store_slice(channel);
            }
        }
    }

    /// Paints a colour through some columns of a mask.
    #[inline(always)]
    pub(super) fn fill_masked<S: Simd>(
        &mut self,
        simd: S,
        tile: usize,
        color: [f32; 4],
        mask: &Mask,
        columns: Range<usize>,
    ) {
        let color = splat(simd, color);
        for (column, coverage) in
            self.pixels_mut(simd, tile).0[columns.clone()].iter_mut().zip(&mask.0[columns])
        {
            over(simd, color, f32x16::from_slice(simd, coverage), column);
        }
    }

    /// As `fill_masked`, for a draw that is [`DISJOINT`](crate::outline::flag::DISJOINT).
    #[inline(always)]
    pub(super) fn fill_beside<S: Simd>(
        &mut self,
        simd: S,
        tile: usize,
        color: [f32; 4],
        mask: &Mask,
        columns: Range<usize>,
    ) {
        let pixels = self.pixels_mut(simd, tile);
        for x in columns {
            let coverage = f32x16::from_slice(simd, &mask.0[x]);
            let kept =
                ((1.0 - coverage) / f32x16::from_slice(simd, &pixels.0[x][3]).max(1e-6)).min(1.0);
            for (channel, source) in pixels.0[x].iter_mut().zip(color) {
                f32x16::from_slice(simd, channel)
                    .mul_add(kept, coverage * source)
                    .store_slice(channel);
            }
        }
    }

    /// Paints pixels through some columns of a mask.
    #[inline(always)]
    pub(super) fn draw<S: Simd>(
        &mut self,
        simd: S,
        tile: usize,
        source: &Pixels,
        opacity: f32,
        mask: &Mask,
        columns: Range<usize>,
    ) {
        let pixels = self.pixels_mut(simd, tile);
        for x in columns {
            over(
                simd,
                load(simd, &source.0[x]),
                f32x16::from_slice(simd, &mask.0[x]) * opacity,
                &mut pixels.0[x],
            );
        }
    }

    /// The colour of a tile that has only one.
    #[inline(always)]
    pub(super) fn solid(&self, tile: usize) -> Option<[f32; 4]> {
        match self.tiles[tile].content {
            Content::Solid(color) => Some(color),
            Content::Pixels(_) => None,
        }
    }

    /// A settled tile's rows as 8-bit pixels.
    #[inline(always)]
    pub(super) fn rows<S: Simd>(
        &self,
        simd: S,
        tile: usize,
        packing: Packing,
    ) -> [i32x16<S>; TILE] {
        let pixels = match self.tiles[tile].content {
            Content::Solid(color) => return [pack(simd, splat(simd, color), packing); TILE],
            Content::Pixels(index) => &self.pixels.blocks[index],
        };
        let mut vectors = [i32x16::splat(simd, 0); TILE];
        for (vector, column) in vectors.iter_mut().zip(&pixels.0) {
            *vector = pack(simd, load(simd, column), packing);
        }
        transposed(vectors)
    }
}
