//! The example tables of ITU-T T.81, annex K, which nearly every encoder uses.

/// The index, row by row, of each coefficient in the order that they are coded.
pub(super) const ZIGZAG: [usize; 64] = {
    let (mut order, mut next, mut diagonal) = ([0; 64], 0, 0);
    while diagonal < 15 {
        let mut step = 0;
        while step <= diagonal {
            let row = if diagonal % 2 == 1 { step } else { diagonal - step };
            if row < 8 && diagonal - row < 8 {
                order[next] = 8 * row + diagonal - row;
                next += 1;
            }
            step += 1;
        }
        diagonal += 1;
    }
    order
};

/// Quantiser steps at quality 50, for luma and for chroma.
#[rustfmt::skip]
const STEPS: [[u8; 64]; 2] = [
    [
        16, 11, 10, 16, 24, 40, 51, 61,      12, 12, 14, 19, 26, 58, 60, 55,
        14, 13, 16, 24, 40, 57, 69, 56,      14, 17, 22, 29, 51, 87, 80, 62,
        18, 22, 37, 56, 68, 109, 103, 77,    24, 35, 55, 64, 81, 104, 113, 92,
        49, 64, 78, 87, 103, 121, 120, 101,  72, 92, 95, 98, 112, 100, 103, 99,
    ],
    [
        17, 18, 24, 47, 99, 99, 99, 99,      18, 21, 26, 66, 99, 99, 99, 99,
        24, 26, 56, 99, 99, 99, 99, 99,      47, 66, 99, 99, 99, 99, 99, 99,
        99, 99, 99, 99, 99, 99, 99, 99,      99, 99, 99, 99, 99, 99, 99, 99,
        99, 99, 99, 99, 99, 99, 99, 99,      99, 99, 99, 99, 99, 99, 99, 99,
    ],
];

/// The steps for luma and for chroma in zigzag order, scaled as libjpeg does.
pub(super) fn steps(quality: u8) -> [[u8; 64]; 2] {
    let quality = u32::from(quality.clamp(1, 100));
    let percent = if quality < 50 { 5000 / quality } else { 200 - 2 * quality };
    STEPS.map(|steps| {
        ZIGZAG.map(|i| ((u32::from(steps[i]) * percent + 50) / 100).clamp(1, 255) as u8)
    })
}

/// A Huffman table, as a file states it.
pub(super) struct Huffman {
    /// How many codes have each length from 1 to 16.
    pub(super) counts: [u8; 16],
    /// The symbols in the order of their codes. An AC table's others follow in rising order.
    first_symbols: &'static [u8],
}

const DC_SYMBOLS: &[u8] = &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11];

/// The DC and AC tables for luma, and those for chroma.
#[rustfmt::skip]
pub(super) const HUFFMAN: [[Huffman; 2]; 2] = [
    [
        Huffman { counts: [0, 1, 5, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0], first_symbols: DC_SYMBOLS },
        Huffman {
            counts: [0, 2, 1, 3, 3, 2, 4, 3, 5, 5, 4, 4, 0, 0, 1, 125],
            first_symbols: &[
                0x01, 0x02, 0x03, 0x00, 0x04, 0x11, 0x05, 0x12, 0x21, 0x31, 0x41, 0x06, 0x13, 0x51,
                0x61, 0x07, 0x22, 0x71, 0x14, 0x32, 0x81, 0x91, 0xA1, 0x08, 0x23, 0x42, 0xB1, 0xC1,
                0x15, 0x52, 0xD1, 0xF0, 0x24, 0x33, 0x62, 0x72, 0x82,
            ],
        },
    ],
    [
        Huffman { counts: [0, 3, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0], first_symbols: DC_SYMBOLS },
        Huffman {
            counts: [0, 2, 1, 2, 4, 4, 3, 4, 7, 5, 4, 4, 0, 1, 2, 119],
            first_symbols: &[
                0x00, 0x01, 0x02, 0x03, 0x11, 0x04, 0x05, 0x21, 0x31, 0x06, 0x12, 0x41, 0x51, 0x07,
                0x61, 0x71, 0x13, 0x22, 0x32, 0x81, 0x08, 0x14, 0x42, 0x91, 0xA1, 0xB1, 0xC1, 0x09,
                0x23, 0x33, 0x52, 0xF0, 0x15, 0x62, 0x72, 0xD1, 0x0A, 0x16, 0x24, 0x34, 0xE1, 0x25,
                0xF1,
            ],
        },
    ],
];

impl Huffman {
    /// Each symbol is a run of zeros in its high four bits, and the size of a value in the others.
    pub(super) fn symbols(&self) -> impl Iterator<Item = u8> {
        let is_left =
            |symbol: &u8| (1..=10).contains(&(symbol & 15)) && !self.first_symbols.contains(symbol);
        let total = self.counts.iter().map(|&count| usize::from(count)).sum();
        self.first_symbols.iter().copied().chain((0..=u8::MAX).filter(is_left)).take(total)
    }
}
