//! The colours of one row of tiles, with each tile's stack of open clips and layers.
//!
//! A tile of one colour has no pixels until an edge crosses it, and gives them back when opaque paint covers it.

use std::ops::Range;

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use fearless_simd::{Level, Simd, f32x16, i32x16};

use super::coverage::{Cover, Mask};
use super::pack::{Packing, pack};
use crate::blend::blend_tile;
use crate::scene::list::Layer;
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
    /// Draws before this index lie in a clip that leaves nothing of the tile.
    hidden_until: u32,
    stack: Vec<Saved>,
}

/// Blocks that are reused latest first, while they are still in the cache.
struct Pool<T> {
    blocks: Vec<T>,
    free: Vec<usize>,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self { blocks: Vec::new(), free: Vec::new() }
    }
}

impl<T: Zeroable> Pool<T> {
    fn reset(&mut self) {
        self.free.clear();
        self.free.extend((0..self.blocks.len()).rev());
    }

    #[inline]
    fn take(&mut self) -> usize {
        self.free.pop().unwrap_or_else(|| self.grow())
    }

    #[cold]
    fn grow(&mut self) -> usize {
        self.blocks.push(T::zeroed());
        self.blocks.len() - 1
    }

    fn used_bytes(&self) -> usize {
        (self.blocks.len() - self.free.len()) * size_of::<T>()
    }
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

#[inline(always)]
fn load<S: Simd>(simd: S, [r, g, b, a]: &[[f32; TILE]; 4]) -> [f32x16<S>; 4] {
    [
        f32x16::from_slice(simd, r),
        f32x16::from_slice(simd, g),
        f32x16::from_slice(simd, b),
        f32x16::from_slice(simd, a),
    ]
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

/// Puts `outside` back in a column, as far as a clip's `coverage` leaves it out.
#[inline(always)]
fn restore<S: Simd>(
    simd: S,
    outside: [f32x16<S>; 4],
    coverage: &[f32; TILE],
    column: &mut [[f32; TILE]; 4],
) {
    let coverage = f32x16::from_slice(simd, coverage);
    for (channel, outside) in column.iter_mut().zip(outside) {
        (f32x16::from_slice(simd, channel) - outside)
            .mul_add(coverage, outside)
            .store_slice(channel);
    }
}

#[inline(always)]
fn is_whole<S: Simd>(simd: S, coverage: &[f32; TILE]) -> bool {
    matches!(Cover::of(f32x16::from_slice(simd, coverage)), Cover::Full)
}

impl Canvas {
    pub(super) fn reset(&mut self, tiles: usize, background: [f32; 4]) {
        let content = Content::Solid(background);
        self.tiles.resize_with(tiles, || Tile { content, hidden_until: 0, stack: Vec::new() });
        for tile in &mut self.tiles {
            (tile.content, tile.hidden_until) = (content, 0);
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
        let index = self.expand(simd, self.tiles[tile].content);
        self.tiles[tile].content = Content::Pixels(index);
        &mut self.pixels.blocks[index]
    }

    /// Paints a colour over a whole tile.
    #[inline(always)]
    pub(super) fn fill<S: Simd>(&mut self, simd: S, tile: usize, color: [f32; 4]) {
        let (content, kept) = (&mut self.tiles[tile].content, 1.0 - color[3]);
        match *content {
            Content::Solid(under) => {
                *content = Content::Solid(std::array::from_fn(|at| under[at] * kept + color[at]))
            }
            Content::Pixels(index) if kept == 0.0 => {
                self.pixels.free.push(index);
                *content = Content::Solid(color);
            }
            Content::Pixels(index) => {
                let color = splat(simd, color);
                for column in &mut self.pixels.blocks[index].0 {
                    for (channel, source) in column.iter_mut().zip(color) {
                        f32x16::from_slice(simd, channel)
                            .mul_add(kept, source)
                            .store_slice(channel);
                    }
                }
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

    /// Opens a clip that covers part of a tile: drawing goes on, and the pop takes back what fell outside.
    #[inline(always)]
    pub(super) fn push_clip<S: Simd>(
        &mut self,
        simd: S,
        tile: usize,
        pop: u32,
        coverage: &Mask,
        covered: Range<usize>,
    ) {
        let mut columns = 0..TILE;
        // Deep stacks outgrow the cache, so columns that the clip leaves whole are not saved.
        while covered.contains(&columns.start) && is_whole(simd, &coverage.0[columns.start]) {
            columns.start += 1;
        }
        while !columns.is_empty()
            && covered.contains(&(columns.end - 1))
            && is_whole(simd, &coverage.0[columns.end - 1])
        {
            columns.end -= 1;
        }
        if columns.is_empty() {
            return;
        }
        let mask = self.masks.take();
        for x in columns.clone() {
            self.masks.blocks[mask].0[x] =
                if covered.contains(&x) { coverage.0[x] } else { [0.0; TILE] };
        }
        let mut content = self.tiles[tile].content;
        if let Content::Pixels(index) = content {
            let copy = self.pixels.take();
            if let Ok([from, to]) = self.pixels.blocks.get_disjoint_mut([index, copy]) {
                // A column at a time stays in vector registers, where `memcpy` is slow to start.
                for x in (0..TILE).filter(|x| columns.contains(x)) {
                    to.0[x] = from.0[x];
                }
            }
            content = Content::Pixels(copy);
        }
        self.tiles[tile].stack.push(Saved { content, pop, mask, columns });
    }

    #[inline(always)]
    pub(super) fn pop_clip<S: Simd>(&mut self, simd: S, tile: usize, draw: u32) {
        let Some(saved) = self.tiles[tile].stack.pop_if(|saved| saved.pop == draw) else { return };
        self.masks.free.push(saved.mask);
        if let (Content::Solid(outside), Content::Solid(inside)) =
            (saved.content, self.tiles[tile].content)
            && outside == inside
        {
            return;
        }
        let inside = self.expand(simd, self.tiles[tile].content);
        self.tiles[tile].content = Content::Pixels(inside);
        let coverage = &self.masks.blocks[saved.mask].0;
        match saved.content {
            Content::Solid(color) => {
                let (outside, inside) = (splat(simd, color), &mut self.pixels.blocks[inside]);
                for x in saved.columns {
                    restore(simd, outside, &coverage[x], &mut inside.0[x]);
                }
            }
            Content::Pixels(outside) => {
                self.pixels.free.push(outside);
                let Ok([outside, inside]) = self.pixels.blocks.get_disjoint_mut([outside, inside])
                else {
                    return;
                };
                for x in saved.columns {
                    restore(simd, load(simd, &outside.0[x]), &coverage[x], &mut inside.0[x]);
                }
            }
        }
    }

    #[inline(always)]
    pub(super) fn push_layer(&mut self, tile: usize, pop: u32) {
        let tile = &mut self.tiles[tile];
        let content = std::mem::replace(&mut tile.content, Content::Solid([0.0; 4]));
        tile.stack.push(Saved { content, pop, mask: 0, columns: 0..TILE });
    }

    #[inline(always)]
    pub(super) fn pop_layer<S: Simd>(
        &mut self,
        simd: S,
        level: Level,
        tile: usize,
        draw: u32,
        layer: Layer,
    ) {
        let Some(saved) = self.tiles[tile].stack.pop_if(|saved| saved.pop == draw) else { return };
        let content = std::mem::replace(&mut self.tiles[tile].content, saved.content);
        if let Content::Solid(color) = content
            && layer.blend == peniko::BlendMode::default()
        {
            return self.fill(simd, tile, color.map(|channel| channel * layer.opacity));
        }
        let (backdrop, source) = (self.expand(simd, saved.content), self.expand(simd, content));
        self.pixels.free.push(source);
        let Ok([result, source]) = self.pixels.blocks.get_disjoint_mut([backdrop, source]) else {
            return;
        };
        blend_tile(level, layer, source, result);
        self.tiles[tile].content =
            if let (Content::Solid(_), Content::Solid(_)) = (content, saved.content) {
                self.pixels.free.push(backdrop);
                Content::Solid(result.0[0].map(|channel| channel[0]))
            } else {
                Content::Pixels(backdrop)
            };
    }

    /// The colour of a tile that has only one.
    #[inline(always)]
    pub(super) fn solid(&self, tile: usize) -> Option<[f32; 4]> {
        match self.tiles[tile].content {
            Content::Solid(color) => Some(color),
            Content::Pixels(_) => None,
        }
    }

    /// A tile's rows as 8-bit pixels.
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
        // Four perfect shuffles transpose 16 by 16.
        for _ in 0..4 {
            let before = vectors;
            for index in 0..TILE / 2 {
                (vectors[2 * index], vectors[2 * index + 1]) =
                    before[index].interleave(before[index + TILE / 2]);
            }
        }
        vectors
    }
}
