//! The demo: a made-up chat is captured four times, with its bars and its button, and stitched.

use twinpass_align::{Frame, Options, Stitcher};
use twinpass_picture::{Channels, Format, Rows, Tags};

use crate::backend::Gpu;
use crate::demo::{Report, timed};
use crate::output::Output;

const WIDTH: u32 = 280;
const HEIGHT: u32 = 420;
const HEADER: u32 = 44;
const FOOTER: u32 = 40;
const SCROLLS: [u32; 4] = [0, 170, 360, 510];
/// Pixels around the captures and the page in the picture.
const GAP: u32 = 30;

const INK: [u8; 4] = [40, 48, 62, 255];
const WHITE: [u8; 4] = [255; 4];
const BAR: [u8; 4] = [32, 84, 147, 255];

fn hash(value: u32) -> u32 {
    let mixed = (value ^ 0x5bd1).wrapping_mul(0x9e37_79b1);
    (mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b) >> 8
}

/// Whether a line of made-up 3x5 glyphs, drawn at twice their size, has ink at a pixel.
fn text(seed: u32, x: u32, y: u32) -> bool {
    let (glyph, column) = (hash(seed * 97 + x / 8), x % 8 / 2);
    y < 10
        && column < 3
        && !glyph.is_multiple_of(6)
        && (glyph | 0x1041) >> (y / 2 * 3 + column) & 1 == 1
}

fn chat(x: u32, y: u32) -> [u8; 4] {
    const PITCH: u32 = 58;
    let (message, y) = (y / PITCH, y % PITCH);
    let (width, mine) = (104 + hash(message) % 14 * 8, hash(message + 500) % 5 < 2);
    let x = x.wrapping_sub(if mine { WIDTH - 12 - width } else { 12 });
    if x >= width || y < 10 {
        return [226, 232, 240, 255];
    }
    let written = (8..width - 8).contains(&x) && (20..52).contains(&y);
    match written && text(message * 2 + (y - 20) / 17, x - 8, (y - 20) % 17) {
        true => INK,
        false if mine => [200, 240, 205, 255],
        false => WHITE,
    }
}

fn capture(scroll: u32, x: u32, y: u32) -> [u8; 4] {
    let label = |seed, top: u32| (16..136).contains(&x) && text(seed, x - 16, y.wrapping_sub(top));
    let [dx, dy] = [x.abs_diff(WIDTH - 40), y.abs_diff(HEIGHT - FOOTER - 36)];
    if y < HEADER {
        if label(900, 17) { WHITE } else { BAR }
    } else if y >= HEIGHT - FOOTER {
        if label(901, HEIGHT - 25) { [150, 156, 168, 255] } else { [250, 250, 252, 255] }
    } else if dx * dx + dy * dy < 22 * 22 {
        if dx.min(dy) < 2 && dx.max(dy) < 10 { WHITE } else { [235, 90, 70, 255] }
    } else {
        chat(x, y - HEADER + scroll)
    }
}

pub(crate) fn demo(gpu: Option<&Gpu>, output: &Output) -> anyhow::Result<Report> {
    let captures = SCROLLS.map(|scroll| -> Vec<_> {
        (0..WIDTH * HEIGHT).map(|i| capture(scroll, i % WIDTH, i / WIDTH)).collect()
    });
    let options = Options::default();
    let (page, time) = timed(|| {
        let mut stitcher = match gpu {
            #[cfg(feature = "gpu")]
            Some(gpu) => twinpass_align::Aligner::new(gpu)?.stitcher(&options)?,
            _ => Stitcher::new(&options)?,
        };
        let frames = captures.iter().map(|pixels| Frame::new(pixels.clone(), WIDTH, HEIGHT));
        stitcher.push_all(frames.collect::<Result<_, _>>()?)?;
        Ok(stitcher.finish()?)
    })?;

    // The captures in two columns, and the page beside them.
    let (width, height) = (3 * WIDTH + 5 * GAP, page.height().max(2 * HEIGHT + GAP) + 2 * GAP);
    let rows = Rows::from_fn(width, height, Channels::Rgba, |y, row: &mut [u8]| {
        let row = row.as_chunks_mut().0;
        row.fill([58, 62, 72, 255]);
        for (index, pixels) in (0..).zip(&captures) {
            let (left, top) =
                (GAP + index / 2 * (WIDTH + GAP), GAP + index % 2 * (page.height() - HEIGHT));
            if let Some(line) = pixels.chunks(WIDTH as usize).nth(y.wrapping_sub(top) as usize) {
                row[left as usize..][..line.len()].copy_from_slice(line);
            }
        }
        if (GAP..GAP + page.height()).contains(&y) {
            page.read_row(y - GAP, &mut row[(2 * WIDTH + 4 * GAP) as usize..][..WIDTH as usize]);
        }
    });
    output.write_picture(Format::Png, &rows, &Tags::srgb().into())?;
    Ok(Report { work: format!("{} frames of {WIDTH}x{HEIGHT}", SCROLLS.len()), time })
}
