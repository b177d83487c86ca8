//! Reduces a search's pictures to one byte for each pixel.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;
use twinpass_gpu_core::Plane;

use crate::Feature;
use crate::cpu::colour::{intensity_row, luma_row, visible_row};
use crate::packed::Packed;
use crate::strip::plan::{INVALID, Picture, Search};

/// Rows in one task.
const BAND: usize = 32;

/// The rows of a picture that a search reads.
pub(crate) struct Rows {
    /// Zero where invalid, which is what a margin costs there.
    pub(crate) values: Packed,
    /// 255 where invalid, which is what an overlap costs there. Absent if all are valid.
    pub(crate) invalid: Option<Packed>,
}

/// The rows of both pictures that a search reads.
pub(crate) fn pack(search: Search, first: Picture<'_>, second: Picture<'_>) -> [Rows; 2] {
    let _span = tracing::info_span!("pack").entered();
    let Search { window, anchor_count, .. } = search;
    [Rows::new(first, anchor_count - 1 + window), Rows::new(second, window)]
}

impl Rows {
    pub(crate) fn new(picture: Picture<'_>, rows: u32) -> Self {
        let width = picture.size()[0] as usize;
        let size = [width as i32, rows as i32];
        let mut values = Packed::zeroed(size);
        let bands = values.pixels_mut().par_chunks_mut(BAND * width).enumerate();
        let all_valid = bands
            .map(|(band, out)| {
                dispatch!(Level::new(), _simd => pack_band(picture, (band * BAND) as u32, out, width))
            })
            .reduce(|| true, |a, b| a & b);
        let invalid = (!all_valid).then(|| {
            let mut invalid = Packed::zeroed(size);
            let rows = invalid.pixels_mut().par_chunks_mut(width);
            rows.zip(values.pixels_mut().par_chunks_mut(width))
                .enumerate()
                .with_min_len(BAND)
                .for_each(|(y, (invalid, values))| {
                    mark_invalid(picture, y as u32, invalid);
                    values.iter_mut().zip(invalid).for_each(|(value, invalid)| *value &= !*invalid);
                });
            invalid
        });
        Self { values, invalid }
    }
}

/// Writes the values of the rows from `top` on, and returns whether all are valid.
#[inline(always)]
fn pack_band(picture: Picture<'_>, top: u32, out: &mut [u8], width: usize) -> bool {
    let mut valid = true;
    match picture {
        Picture::Values(plane) => {
            for (y, out) in (top..).zip(out.chunks_mut(width)) {
                let mut bits = 0;
                for (out, &value) in out.iter_mut().zip(plane.row(y)) {
                    *out = value as u8;
                    bits |= value;
                }
                valid &= bits & INVALID == 0;
            }
        }
        Picture::Rgba(plane, Feature::Intensity) => {
            for (y, out) in (top..).zip(out.chunks_mut(width)) {
                intensity_row(plane.row(y), out);
                valid &= visible_row(plane.row(y));
            }
        }
        Picture::Rgba(plane, Feature::Edges) => {
            let [mut above, mut here, mut below] = [(); 3].map(|()| vec![0; width + 2]);
            bordered_luma(plane, top.saturating_sub(1), &mut here);
            bordered_luma(plane, top, &mut below);
            for (y, out) in (top..).zip(out.chunks_mut(width)) {
                (above, here, below) = (here, below, above);
                bordered_luma(plane, (y + 1).min(plane.height() - 1), &mut below);
                sobel(&above, &here, &below, out);
                valid &= visible_row(plane.row(y));
            }
        }
    }
    valid
}

#[inline(always)]
fn bordered_luma(plane: Plane<'_, [u8; 4]>, y: u32, out: &mut [u8]) {
    let width = out.len() - 2;
    luma_row(plane.row(y), &mut out[1..=width]);
    (out[0], out[width + 1]) = (out[1], out[width]);
}

#[inline(always)]
fn sobel(above: &[u8], here: &[u8], below: &[u8], out: &mut [u8]) {
    let n = out.len();
    let (a, h, b) = (&above[..n + 2], &here[..n + 2], &below[..n + 2]);
    // Each sum is at most 1,020. Wrapping arithmetic keeps the loop vectorised with checks on.
    let smooth = |p: u8, q: u8, r: u8| {
        u16::from(p).wrapping_add(u16::from(q) << 1).wrapping_add(u16::from(r))
    };
    for x in 0..n {
        let across = smooth(a[x], h[x], b[x]).abs_diff(smooth(a[x + 2], h[x + 2], b[x + 2]));
        let down = smooth(a[x], a[x + 1], a[x + 2]).abs_diff(smooth(b[x], b[x + 1], b[x + 2]));
        out[x] = (across.wrapping_add(down) >> 3) as u8;
    }
}

fn mark_invalid(picture: Picture<'_>, y: u32, out: &mut [u8]) {
    let mark = |invalid: bool| if invalid { 0xff } else { 0 };
    match picture {
        Picture::Values(plane) => {
            out.iter_mut().zip(plane.row(y)).for_each(|(out, v)| *out = mark(v & INVALID != 0));
        }
        Picture::Rgba(plane, _) => {
            out.iter_mut().zip(plane.row(y)).for_each(|(out, p)| *out = mark(p[3] == 0));
        }
    }
}
