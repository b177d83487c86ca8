//! The page with its marks drawn on it.

use twinpass_picture::{Channels, Rows};

use crate::link::CELL;
use crate::{Mark, MarkKind, Page, Sample};

/// Rows that share a list of marks, so that a row does not look through all of a long page's.
const BAND: u32 = 512;

pub(super) fn rows<T: Sample>(page: &Page<T>) -> Rows<'_> {
    let mut bands = vec![Vec::new(); page.height().div_ceil(BAND) as usize];
    for mark in page.marks() {
        for band in mark.y / BAND..=(mark.y + mark.height - 1) / BAND {
            bands[band as usize].push(mark);
        }
    }
    Rows::from_fn(page.width(), page.height(), Channels::Rgb, move |y, out: &mut [u8]| {
        let out = out.as_chunks_mut().0;
        let pixels = out.iter_mut().zip(page.row(y));
        pixels.for_each(|(out, pixel)| *out = over_white(pixel, page.painter.depth));
        let marks = bands[(y / BAND) as usize].iter();
        for mark in marks.filter(|mark| (mark.y..mark.y + mark.height).contains(&y)) {
            tint(mark, y, &mut out[mark.x as usize..][..mark.width as usize]);
        }
    })
}

/// `depth` is the bits that the colours use, so that 12-bit data is not drawn black.
fn over_white<T: Sample>(pixel: [T; 4], depth: u32) -> [u8; 3] {
    let alpha = pixel[3].to_u32() * 255 / T::MAX.to_u32();
    let level = |c: usize| (pixel[c].to_u32() >> (depth - 8)).min(255);
    [0, 1, 2].map(|c| ((level(c) * alpha + 255 * (255 - alpha) + 127) / 255) as u8)
}

/// Washes a row of a mark in its colour, and draws the outline of all but a run of cells solid.
fn tint(mark: &Mark, y: u32, row: &mut [[u8; 3]]) {
    let colour: [u8; 3] = match mark.kind {
        MarkKind::Seam => [230, 30, 40],
        MarkKind::Fixed => [30, 110, 240],
        MarkKind::Floating => [20, 170, 70],
        MarkKind::Changing => [240, 160, 0],
        MarkKind::Matching => [160, 60, 220],
    };
    for pixel in row.iter_mut() {
        *pixel = [0, 1, 2].map(|c| pixel[c] - pixel[c] / 4 + colour[c] / 4);
    }
    if mark.kind == MarkKind::Seam || mark.height > CELL as u32 {
        (row[0], row[row.len() - 1]) = (colour, colour);
        if y == mark.y || y == mark.y + mark.height - 1 {
            row.fill(colour);
        }
    }
}
