//! Pushes and pops a tile's clips and layers.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, Simd, f32x16};

use super::{Canvas, Content, Saved, splat};
use crate::blend::blend_tile;
use crate::cpu::coverage::{Cover, Mask};
use crate::lanes::load;
use crate::scene::list::Layer;
use crate::tile::TILE;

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
    /// Opens a clip that covers part of a tile: drawing goes on, and the pop takes back what fell outside.
    #[inline(always)]
    pub(in crate::cpu) fn push_clip<S: Simd>(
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
        self.settle(simd, tile);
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
    pub(in crate::cpu) fn pop_clip<S: Simd>(&mut self, simd: S, tile: usize, draw: u32) {
        let Some(saved) = self.tiles[tile].stack.pop_if(|saved| saved.pop == draw) else { return };
        self.settle(simd, tile);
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
    pub(in crate::cpu) fn push_layer<S: Simd>(&mut self, simd: S, tile: usize, pop: u32) {
        self.settle(simd, tile);
        let tile = &mut self.tiles[tile];
        let content = std::mem::replace(&mut tile.content, Content::Solid([0.0; 4]));
        tile.stack.push(Saved { content, pop, mask: 0, columns: 0..TILE });
    }

    #[inline(always)]
    pub(in crate::cpu) fn pop_layer<S: Simd>(
        &mut self,
        simd: S,
        level: Level,
        tile: usize,
        draw: u32,
        layer: Layer,
    ) {
        let Some(saved) = self.tiles[tile].stack.pop_if(|saved| saved.pop == draw) else { return };
        self.settle(simd, tile);
        let content = std::mem::replace(&mut self.tiles[tile].content, saved.content);
        if let Content::Solid(color) = content
            && layer.blend == peniko::BlendMode::default()
        {
            return self.fill(tile, color.map(|channel| channel * layer.opacity));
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
}
