//! A small font with an em of 100 units, written table by table from the OpenType specification.

use twinpass_picture::{Channels, Encoding, Format, Rows};
use twinpass_vector::peniko::FontData;

/// Has no outline.
pub(crate) const SPACE: u32 = 0;
/// A box from (10, 0) to (50, 70). At `wght` 900 its right side is 30 further out than at the default, 400.
pub(crate) const BOX: u32 = 1;
/// A box from (0, 0) to (100, 20).
pub(crate) const BAR: u32 = 2;
/// COLR version 0: `BOX` in red, and over it `BAR` in the text's colour.
pub(crate) const LAYERS: u32 = 3;
/// COLR version 1: `BAR`, moved up by 40, with a gradient from red at x = 0 to blue at x = 100.
pub(crate) const RAMP: u32 = 4;
/// sbix at 10 pixels to the em: 4x6 pixels, red above and blue below, whose bottom left corner is at (2, -1).
pub(crate) const PICTURE: u32 = 5;
const GLYPHS: i32 = 6;

/// Big-endian 16-bit words. A 32-bit value is two of them.
fn words(values: &[i32]) -> Vec<u8> {
    values.iter().flat_map(|&value| (value as u16).to_be_bytes()).collect()
}

fn outline([left, bottom, right, top]: [i32; 4]) -> Vec<u8> {
    let steps = [left, 0, right - left, 0, bottom, top - bottom, 0, bottom - top];
    [words(&[1, left, bottom, right, top, 3, 0]), vec![1; 4], words(&steps)].concat()
}

fn variations() -> [Vec<u8>; 2] {
    let axis = [b"wght".to_vec(), words(&[400, 0, 400, 0, 900, 0, 0, 256])].concat();
    // One tuple with its own peak and points, then: all points, 8 bytes along x, 8 zeros along y.
    let deltas =
        [words(&[1, 10, 11, 0xa000, 0x4000]), vec![0, 7, 0, 0, 30, 30, 0, 0, 0, 0, 0x87, 0]];
    let header = words(&[1, 0, 1, 0, 0, 34, GLYPHS, 0, 0, 34, 0, 0, 11, 11, 11, 11, 11]);
    [[words(&[1, 0, 16, 2, 1, 20, 0, 8]), axis].concat(), [header, deltas.concat()].concat()]
}

fn layers() -> Vec<u8> {
    let header = words(&[1, 1, 0, 34, 0, 40, 2, 0, 48, 0, 0, 0, 0, 0, 0, 0, 0]);
    let version_0 = words(&[LAYERS as i32, 0, 2, BOX as i32, 0, BAR as i32, 0xffff]);
    let version_1 = [
        words(&[0, 1, RAMP as i32, 0, 10]),
        // PaintTranslate, PaintGlyph and PaintLinearGradient, each with the 24-bit offset of what follows it.
        [vec![14, 0, 0, 8], words(&[0, 40])].concat(),
        [vec![10, 0, 0, 6], words(&[BAR as i32])].concat(),
        [vec![4, 0, 0, 16], words(&[0, 0, 100, 0, 0, 100])].concat(),
        [vec![0], words(&[2, 0, 0, 0x4000, 0x4000, 1, 0x4000])].concat(),
    ];
    [header, version_0, version_1.concat()].concat()
}

fn pictures() -> Vec<u8> {
    let pixels = [[255_u8, 0, 0].repeat(12), [0, 0, 255].repeat(12)].concat();
    let (mut png, rows) = (Vec::new(), Rows::new(4, 6, Channels::Rgb, &pixels).unwrap());
    twinpass_picture::write(&mut png, Format::Png, &rows, &Encoding::default()).unwrap();
    let starts = [[0, 32].repeat(GLYPHS as usize), vec![0, 40 + png.len() as i32]].concat();
    [words(&[1, 1, 0, 1, 0, 12, 10, 72]), words(&starts), words(&[2, -1]), b"png ".to_vec(), png]
        .concat()
}

pub(crate) fn bytes() -> Vec<u8> {
    let head = [1, 0, 1, 0, 0, 0, 0x5f0f, 0x3cf5, 0, 100];
    let [fvar, gvar] = variations();
    let tables = [
        (b"COLR", layers()),
        (b"CPAL", [words(&[0, 2, 1, 2, 0, 14, 0]), vec![0, 0, 255, 255, 255, 0, 0, 255]].concat()),
        (b"fvar", fvar),
        (b"glyf", [outline([10, 0, 50, 70]), outline([0, 0, 100, 20])].concat()),
        (b"gvar", gvar),
        (b"head", words(&[&head[..], &[0; 17]].concat())),
        (b"hhea", words(&[&[1][..], &[0; 16], &[GLYPHS]].concat())),
        (b"hmtx", words(&[100, 0, 100, 10, 100, 0, 100, 0, 100, 0, 100, 0])),
        (b"loca", words(&[0, 0, 17, 34, 34, 34, 34])),
        (b"maxp", words(&[&[1, 0, GLYPHS, 4, 1][..], &[0; 11]].concat())),
        (b"sbix", pictures()),
    ];
    let (mut directory, mut data) = (words(&[1, 0, tables.len() as i32, 0, 0, 0]), Vec::new());
    for (tag, table) in &tables {
        let offset = 12 + 16 * tables.len() + data.len();
        directory.extend(tag.iter().chain(&words(&[
            0,
            0,
            0,
            offset as i32,
            0,
            table.len() as i32,
        ])));
        data.extend(table);
        data.resize(data.len().next_multiple_of(4), 0);
    }
    [directory, data].concat()
}

pub(crate) fn font() -> FontData {
    FontData::new(bytes().into(), 0)
}
