//! Paints one row of tiles, draw by draw. `composite.wgsl` does the same for one tile.

use std::cell::Cell;
use std::ops::Range;

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use fearless_simd::{Level, Simd, dispatch};
use twinpass_gpu_core::PlaneMut;

use super::batch::Batch;
use super::canvas::Canvas;
use super::coverage::{Cover, Mask, Shape};
use super::flatten::MARK;
use super::pack::{Packing, pack_solid};
use super::sums::{Carry, Sums};
use super::tiling::{Rows, radius, tiles};
use crate::outline::{Draw, flag};
use crate::over::lay_over;
use crate::paint::Palette;
use crate::scene::list::Item;
use crate::tile::{Pixels, TILE};
use crate::{Alpha, ChannelOrder, Options, Scene};

/// Once open clips and layers hold this much, the row is painted in narrower parts.
const MAX_STACK_BYTES: usize = 32 << 20;
/// Scratch above this size is kept by the scene and freed with it, where smaller scratch stays with its thread.
const MAX_KEPT_BYTES: usize = 8 << 20;

const FULL: Mask = Mask([[1.0; TILE]; TILE]);

/// What every row of a picture is painted from.
pub(super) struct Picture<'a> {
    pub(super) scene: &'a Scene,
    pub(super) items: &'a [Item],
    pub(super) draws: &'a [Draw],
    pub(super) lines: &'a [Rows],
    pub(super) palette: &'a Palette<'a>,
    pub(super) background: [f32; 4],
    pub(super) options: &'a Options,
    pub(super) level: Level,
}

struct Scratch {
    sums: Sums,
    canvas: Canvas,
    mask: Mask,
    shaded: Pixels,
    batch: Batch,
}

thread_local!(static SCRATCH: Cell<Option<Box<Scratch>>> = const { Cell::new(None) });

/// Paints the row of tiles whose first row of pixels is `top`.
pub(super) fn composite(picture: &Picture<'_>, top: u32, mut out: PlaneMut<'_, [u8; 4]>) {
    let mut scratch =
        SCRATCH.take().or_else(|| picture.scene.workspace.find()).unwrap_or_else(|| {
            Box::new(Scratch {
                sums: Sums::default(),
                canvas: Canvas::default(),
                mask: FULL,
                shaded: Pixels::zeroed(),
                batch: Batch::new(),
            })
        });
    let across = (out.width() as usize).div_ceil(TILE);
    scratch.sums.resize(across);
    let (mut start, mut width) = (0, across);
    while start < across {
        let window = start..across.min(start + width);
        scratch.canvas.reset(across, picture.background);
        let mut row = Row { picture, scratch: &mut scratch, top, window: window.clone() };
        if dispatch!(picture.level, simd => row.paint(simd, &mut out)) {
            start = window.end;
            width *= if scratch.canvas.held_bytes() < MAX_STACK_BYTES / 2 { 2 } else { 1 };
        } else {
            width = window.len().div_ceil(2);
        }
    }
    if scratch.canvas.held_bytes() + scratch.sums.held_bytes() <= MAX_KEPT_BYTES {
        SCRATCH.set(Some(scratch));
    } else {
        picture.scene.workspace.keep(scratch);
    }
}

struct Row<'a> {
    picture: &'a Picture<'a>,
    scratch: &'a mut Scratch,
    top: u32,
    /// The tiles to paint.
    window: Range<usize>,
}

impl Row<'_> {
    /// Returns false, with nothing written, if the window needs too much memory.
    #[inline(always)]
    fn paint<S: Simd>(&mut self, simd: S, out: &mut PlaneMut<'_, [u8; 4]>) -> bool {
        let parts = self.picture.lines;
        self.scratch.batch.start(self.top as usize / TILE);
        while let Some(first) = self.scratch.batch.peek(simd, parts) {
            let index = first & !MARK;
            let draw = &self.picture.draws[index as usize];
            let across = tiles(draw.bounds[0], draw.bounds[2], self.window.end as u32);
            let across = self.window.start.max(across.start as usize)..across.end as usize;
            let mut shape = Shape {
                columns: across.start * TILE..across.end * TILE,
                top: self.top as f32,
                flags: draw.flags,
                radius: radius(draw),
                touched: [usize::MAX, 0],
            };
            let Scratch { sums, batch, .. } = &mut *self.scratch;
            if draw.flags & flag::CROWDED != 0
                && shape.radius.is_none()
                && !across.is_empty()
                && let Some(lines) = batch.gather(simd, parts, index)
                && sums.add_overlaps(simd, &shape, batch, lines)
            {
                shape.flags &= !flag::CROWDED;
            }
            while let Some(next) = batch.peek(simd, parts).filter(|next| next & !MARK == index) {
                if next == index && !across.is_empty() {
                    sums.add_lines(simd, &mut shape, index, batch);
                } else {
                    batch.skip();
                }
            }
            if across.is_empty() {
                continue;
            }
            if draw.flags & (flag::CLIP | flag::LAYER) == 0 {
                self.fill(simd, index, draw, &shape);
            } else {
                self.group(simd, index, draw, &shape, across);
                if self.window.len() > 1 && self.scratch.canvas.used_bytes() > MAX_STACK_BYTES {
                    return false;
                }
            }
        }
        self.write(simd, out);
        true
    }

    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, index: u32, draw: &Draw, shape: &Shape) {
        let Scratch { sums, canvas, mask, shaded, .. } = &mut *self.scratch;
        let color =
            draw.paint.to_le_bytes().map(|channel| f32::from(channel) / 255.0 * draw.opacity);
        let mut carry = Carry::new(simd);
        for tile in shape.extent() {
            let (mask, columns) = match sums.resolve(shape, tile, &mut carry, mask) {
                Cover::Empty => continue,
                _ if !canvas.shows(tile, index) => continue,
                Cover::Full if draw.flags & flag::SHADER == 0 => {
                    canvas.fill(tile, color);
                    continue;
                }
                Cover::Full => (&FULL, 0..TILE),
                Cover::Partial(columns) => (&*mask, columns),
            };
            if draw.flags & flag::DISJOINT != 0 {
                canvas.fill_beside(simd, tile, color, mask, columns);
            } else if draw.flags & flag::SHADER == 0 {
                canvas.fill_masked(simd, tile, color, mask, columns);
            } else {
                let (Picture { palette, level, .. }, corner) =
                    (self.picture, [(tile * TILE) as u32, self.top]);
                if palette.shade_tile(*level, draw.paint, corner, columns.clone(), shaded) {
                    canvas.draw(simd, tile, shaded, draw.opacity, mask, columns);
                }
            }
        }
        sums.clear_overflow(shape);
    }

    /// Pushes or pops a clip or a layer.
    #[inline(always)]
    fn group<S: Simd>(
        &mut self,
        simd: S,
        index: u32,
        draw: &Draw,
        shape: &Shape,
        across: Range<usize>,
    ) {
        let Scratch { sums, canvas, mask, .. } = &mut *self.scratch;
        let mut carry = Carry::new(simd);
        for tile in across {
            match self.picture.items[index as usize] {
                Item::PopClip => canvas.pop_clip(simd, tile, index),
                Item::PopLayer(layer) => {
                    canvas.pop_layer(simd, self.picture.level, tile, index, layer)
                }
                Item::PushLayer if canvas.shows(tile, index) => {
                    canvas.push_layer(simd, tile, draw.pop)
                }
                _ => match sums.resolve(shape, tile, &mut carry, mask) {
                    _ if !canvas.shows(tile, index) => {}
                    Cover::Empty => canvas.hide(tile, draw.pop),
                    Cover::Full => {}
                    Cover::Partial(columns) => {
                        canvas.push_clip(simd, tile, draw.pop, mask, columns)
                    }
                },
            }
        }
        sums.clear_overflow(shape);
    }

    #[inline(always)]
    fn write<S: Simd>(&mut self, simd: S, out: &mut PlaneMut<'_, [u8; 4]>) {
        let (width, height, stride) = (out.width() as usize, out.height() as usize, out.stride());
        let out = out.data_mut();
        let (canvas, &Options { alpha, order, over, .. }) =
            (&mut self.scratch.canvas, self.picture.options);
        let packing = Packing {
            straight: alpha == Alpha::Straight && !over,
            swapped: order == ChannelOrder::Bgra,
        };
        let mut tiles = self.window.clone().peekable();
        while let Some(tile) = tiles.next() {
            let (left, columns) = (tile * TILE, TILE.min(width - tile * TILE));
            canvas.settle(simd, tile);
            let solid = canvas.solid(tile);
            if over && solid.is_none_or(|color| color[3] < 1.0) {
                if solid != Some([0.0; 4]) {
                    for (y, row) in canvas.rows(simd, tile, packing)[..height].iter().enumerate() {
                        let target = &mut out[y * stride + left..][..columns];
                        lay_over(&row.to_array().map(i32::to_le_bytes), target, alpha);
                    }
                }
                continue;
            }
            if let Some(color) = solid {
                // Tiles of one colour are written together, in long runs of memory.
                let mut end = tile + 1;
                while tiles.next_if(|&next| canvas.solid(next) == Some(color)).is_some() {
                    end += 1;
                }
                let pixel = pack_solid(simd, color, packing);
                for y in 0..height {
                    out[y * stride..][left..width.min(end * TILE)].fill(pixel);
                }
                continue;
            }
            let rows = canvas.rows(simd, tile, packing);
            let rows = rows[..height].iter().map(|row| row.to_array().map(i32::to_le_bytes));
            // In one loop, whole rows too would be copied by a call to `memcpy`.
            if columns == TILE {
                for (y, pixels) in rows.enumerate() {
                    out[y * stride + left..][..TILE].copy_from_slice(&pixels);
                }
            } else {
                for (y, pixels) in rows.enumerate() {
                    out[y * stride + left..][..columns].copy_from_slice(&pixels[..columns]);
                }
            }
        }
    }
}
