//! Captures to time on: cut from a real page if one is given, and else from a made-up one.

use image::{Rgba, RgbaImage, imageops};

use crate::harness::Bench;

/// A tall page, as wide as the frames.
pub(super) fn page(bench: &Bench, width: u32, height: u32) -> anyhow::Result<RgbaImage> {
    let Some(path) = bench.data("page.png") else {
        return Ok(RgbaImage::from_fn(width, height, prose));
    };
    let page = image::open(path)?.into_rgba8();
    let rows = (u64::from(height) * u64::from(page.width())).div_ceil(width.into()) as u32;
    anyhow::ensure!(rows <= page.height(), "page.png needs {rows} rows");
    let top = imageops::crop_imm(&page, 0, 0, page.width(), rows).to_image();
    Ok(imageops::resize(&top, width, height, imageops::FilterType::Triangle))
}

/// Lines of soft-edged glyphs from an alphabet of 40, with ragged ends and gaps between paragraphs.
pub(super) fn prose(x: u32, y: u32) -> Rgba<u8> {
    let hash = |value: u32| {
        let mixed = value.wrapping_add(1).wrapping_mul(0x9e37_79b1);
        (mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b) >> 4
    };
    let ink = |x: u32, y: u32| {
        let (line, column) = (y / 42, x / 18);
        let letter = hash(line * 128 + column) % 48;
        let written =
            hash(line) % 7 != 0 && (2..57 - hash(line + 9) % 12).contains(&column) && letter < 40;
        let (dx, dy) = (x % 18 / 3, y % 42 / 4);
        written && dx < 5 && dy < 5 && hash(letter) >> (dy * 5 + dx) & 1 == 1
    };
    let covered =
        [(0, 0), (1, 0), (0, 1), (1, 1)].iter().filter(|&&(dx, dy)| ink(x + dx, y + dy)).count();
    let grey = 250 - 55 * covered as u8;
    Rgba([grey, grey, grey, 255])
}

pub(super) fn cut(page: &RgbaImage, [x, y]: [u32; 2], [width, height]: [u32; 2]) -> RgbaImage {
    imageops::crop_imm(page, x, y, width, height).to_image()
}
