//! Cuts the picture into tiles, runs them on rayon, and puts each in place the right way up.

use fearless_simd::Level;
use rayon::prelude::*;

use super::develop::develop_row;
use super::gain_map::GainRows;
use super::load;
use super::tile::{OVERRUN, Rgb, aligned};
use crate::PixelFormat;
use crate::pixel::Canvas;
use crate::plan::{Finish, Span};

/// The memory for making a tile's RGB.
#[derive(Default)]
pub(crate) struct Workspace {
    pub(crate) load: load::Scratch,
    pub(crate) samples: Vec<f32>,
    pub(crate) method: Vec<f32>,
}

#[derive(Default)]
struct Scratch {
    workspace: Workspace,
    rgb: Vec<f32>,
    pixels: Vec<f32>,
    gains: GainRows,
}

thread_local! {
    /// A few tiles' worth of memory for each thread, so that a stream of frames allocates none.
    static SCRATCH: std::cell::Cell<Scratch> = std::cell::Cell::default();
}

/// Makes the RGB of the tile at these spans, of this width and height.
type Fill<'a> = dyn Fn([&Span; 2], [usize; 2], &mut Workspace, &mut Rgb<'_>) + Sync + 'a;

/// Fills `canvas` from tiles of at most `tile`, each rounded up to a multiple of `step`.
pub(crate) fn store_tiles(
    finish: &Finish,
    [tile, step]: [[usize; 2]; 2],
    canvas: Canvas<'_>,
    fill: &Fill<'_>,
) {
    let Canvas { mut rows, format, pixel_bytes, .. } = canvas;
    let spans = [0, 1].map(|axis| finish.axes[axis].spans(tile[axis] as u32));
    let [across, down] = finish.orientation.axes(spans);
    let mut rest = &mut rows[..];
    let strips: Vec<_> =
        down.iter().map(|span| (span, take(&mut rest, span.placed.len()))).collect();

    strips.into_par_iter().with_max_len(1).for_each(|(strip, rows)| {
        // Each tile borrows its own piece of each of the strip's rows.
        let mut pieces = Vec::with_capacity(across.len() * rows.len());
        for span in &across {
            pieces.extend(rows.iter_mut().map(|row| take(row, span.placed.len() * pixel_bytes)));
        }
        pieces.par_chunks_mut(rows.len()).zip(&across).for_each(|(pieces, span)| {
            let spans = finish.orientation.axes([span, strip]);
            let size = [0, 1].map(|i| (spans[i].extent() as usize).next_multiple_of(step[i]));
            let stride = size[0].next_multiple_of(16) + OVERRUN;
            let mut scratch = SCRATCH.take();
            let (red, rest) =
                aligned(&mut scratch.rgb, 3 * stride * size[1]).split_at_mut(stride * size[1]);
            let (green, blue) = rest.split_at_mut(stride * size[1]);
            let mut rgb = Rgb { planes: [red, green, blue], stride };
            fill(spans, size, &mut scratch.workspace, &mut rgb);
            let out = Destination { pieces, format, pixel_bytes };
            store(finish, spans, &mut rgb, out, &mut scratch.pixels, &mut scratch.gains);
            SCRATCH.set(scratch);
        });
    });
}

/// Splits the first `count` items off `slice`.
fn take<'a, T>(slice: &mut &'a mut [T], count: usize) -> &'a mut [T] {
    let (front, rest) = std::mem::take(slice).split_at_mut(count);
    *slice = rest;
    front
}

/// A tile's part of the picture's rows.
struct Destination<'a, 'b> {
    pieces: &'a mut [&'b mut [u8]],
    format: PixelFormat,
    pixel_bytes: usize,
}

fn store(
    finish: &Finish,
    [across, down]: [&Span; 2],
    rgb: &mut Rgb<'_>,
    Destination { pieces, format, pixel_bytes }: Destination<'_, '_>,
    pixels: &mut Vec<f32>,
    gain_rows: &mut GainRows,
) {
    let level = Level::new();
    let (width, height) = (across.wanted.len(), down.wanted.len());
    let (transposes, flips) = (finish.orientation.transposes(), finish.orientation.flips());
    let has_alpha = pixel_bytes == format.bytes() as usize;
    let row_bytes = width * pixel_bytes;
    // A tile whose rows stay rows, left to right, needs no turning and so no staging.
    let staged = transposes || flips[0];
    let staging_floats = if staged { (row_bytes * height).div_ceil(4) } else { 0 };
    let staging: &mut [u8] = bytemuck::cast_slice_mut(aligned(pixels, staging_floats));
    let frame = [finish.axes[0].length, finish.axes[1].length];
    gain_rows.start(across.wanted.clone());

    for (i, y) in down.wanted.clone().enumerate() {
        let start = (i + down.skip() as usize) * rgb.stride + across.skip() as usize;
        let mut rows =
            rgb.planes.each_mut().map(|plane| &mut plane[start..][..width.next_multiple_of(16)]);
        let gains = finish.gain_map.as_ref().map(|map| gain_rows.row(level, map, frame, y));
        let place = if flips[1] { height - 1 - i } else { i };
        let out = if staged {
            &mut staging[place * row_bytes..][..row_bytes]
        } else {
            &mut *pieces[place]
        };
        develop_row(level, finish, gains, &mut rows, format, has_alpha, out);
    }
    if staged {
        let turn = match pixel_bytes {
            3 => turn::<3>,
            4 => turn::<4>,
            6 => turn::<6>,
            8 => turn::<8>,
            12 => turn::<12>,
            _ => turn::<16>,
        };
        turn(&staging[..row_bytes * height], width, transposes, flips[0], pieces);
    }
}

/// Copies rows of `width` pixels to `pieces`, as columns if `transposes` and otherwise reversed.
fn turn<const BYTES: usize>(
    staging: &[u8],
    width: usize,
    transposes: bool,
    flips_columns: bool,
    pieces: &mut [&mut [u8]],
) {
    let rows = staging.as_chunks::<BYTES>().0.chunks_exact(width);
    if transposes {
        for (i, piece) in pieces.iter_mut().enumerate() {
            let x = if flips_columns { width - 1 - i } else { i };
            for (pixel, row) in piece.as_chunks_mut().0.iter_mut().zip(rows.clone()) {
                *pixel = row[x];
            }
        }
    } else {
        for (piece, row) in pieces.iter_mut().zip(rows) {
            for (pixel, source) in piece.as_chunks_mut().0.iter_mut().zip(row.iter().rev()) {
                *pixel = *source;
            }
        }
    }
}
