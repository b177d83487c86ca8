//! Compresses tiles of 16-bit RGB as lossless JPEG (ITU-T T.81, annex H), which every DNG reader has.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rayon::prelude::*;

use crate::Plane;

/// The side of a tile. Those at the picture's edge repeat its last pixels.
pub(super) const TILE: usize = 256;
/// A difference is coded by its number of bits, from 0 to 16, and then those bits.
const CATEGORIES: usize = 17;
const MAX_CODE_BITS: usize = 16;
/// Predictor 7, the mean of the samples to the left and above, halves the noise of the prediction.
const PREDICTOR: u8 = 7;

/// The tiles of `pixels`, row by row.
pub(super) fn tiles(pixels: Plane<'_, [u16; 3]>) -> Vec<Vec<u8>> {
    let [across, down] = pixels.size().map(|length| (length as usize).div_ceil(TILE));
    let tile = |i: usize| encode(&differences(pixels, [i % across * TILE, i / across * TILE]));
    (0..across * down).into_par_iter().map(tile).collect()
}

/// Each sample less its prediction, modulo 2^16.
fn differences(pixels: Plane<'_, [u16; 3]>, [left, top]: [usize; 2]) -> Vec<i16> {
    let (mut differences, mut above) = (Vec::with_capacity(3 * TILE * TILE), [[1 << 15; 3]; TILE]);
    for y in 0..TILE {
        let stored = &pixels.row(((top + y) as u32).min(pixels.height() - 1))[left..];
        let row: [[u16; 3]; TILE] = std::array::from_fn(|x| stored[x.min(stored.len() - 1)]);
        differences.extend([0, 1, 2].map(|c| row[0][c].wrapping_sub(above[0][c]) as i16));
        let samples = row.as_flattened();
        // The first row is predicted from the left alone.
        let upper = if y == 0 { samples } else { &above.as_flattened()[3..] };
        differences.extend(samples[3..].iter().zip(samples).zip(upper).map(
            |((&sample, &before), &upper)| {
                sample.wrapping_sub(((u32::from(before) + u32::from(upper)) / 2) as u16) as i16
            },
        ));
        above = row;
    }
    differences
}

fn category(difference: i16) -> usize {
    (u16::BITS - difference.unsigned_abs().leading_zeros()) as usize
}

/// The length of each category's Huffman code, or 0 if it has none.
fn code_lengths(mut counts: [u32; CATEGORIES]) -> [usize; CATEGORIES] {
    loop {
        // Each tree is its weight and its set of leaves. One more leaf, the rarest, takes the code of
        // all ones, which JPEG reserves.
        let leaves = (0..CATEGORIES).filter(|&i| counts[i] > 0).map(|i| (counts[i], 1u32 << i));
        let mut trees: BinaryHeap<_> = leaves.chain([(0, 0)]).map(Reverse).collect();
        let mut lengths = [0; CATEGORIES];
        while let (Some(Reverse(a)), Some(Reverse(b))) = (trees.pop(), trees.pop()) {
            (0..CATEGORIES).for_each(|i| lengths[i] += ((a.1 | b.1) >> i & 1) as usize);
            trees.push(Reverse((a.0 + b.0, a.1 | b.1)));
        }
        if lengths.iter().all(|&length| length <= MAX_CODE_BITS) {
            return lengths;
        }
        counts = counts.map(|count| count.div_ceil(2));
    }
}

fn encode(differences: &[i16]) -> Vec<u8> {
    let mut counts = [0; CATEGORIES];
    differences.iter().for_each(|&difference| counts[category(difference)] += 1);
    let lengths = code_lengths(counts);
    let (mut codes, mut next) = ([0u64; CATEGORIES], 0);
    // The table's class and number, the count of codes of each length, and then their categories.
    let mut table = vec![0; 1 + MAX_CODE_BITS];
    for length in 1..=MAX_CODE_BITS {
        for i in (0..CATEGORIES).filter(|&i| lengths[i] == length) {
            (codes[i], next) = (next, next + 1);
            table[length] += 1;
            table.push(i as u8);
        }
        next *= 2;
    }

    let mut file = Vec::with_capacity(2 * differences.len());
    file.extend([0xFF, 0xD8]);
    let [high, low] = (TILE as u16).to_be_bytes();
    let frame = [16, high, low, high, low, 3, 0, 0x11, 0, 1, 0x11, 0, 2, 0x11, 0];
    let scan = [3, 0, 0, 1, 0, 2, 0, PREDICTOR, 0, 0];
    for (marker, body) in [(0xC3, &frame[..]), (0xC4, &table), (0xDA, &scan)] {
        file.extend([0xFF, marker, 0, body.len() as u8 + 2]);
        file.extend(body);
    }
    let (mut bits, mut count) = (0u64, 0);
    for &difference in differences {
        let category = category(difference);
        // The one difference of 16 bits needs none of them.
        let extra = category % 16;
        let value = difference.wrapping_sub(i16::from(difference < 0)) as u64 & ((1 << extra) - 1);
        bits = (bits << lengths[category] | codes[category]) << extra | value;
        count += lengths[category] + extra;
        if count >= 32 {
            count -= 32;
            stuff(&mut file, &((bits >> count) as u32).to_be_bytes());
        }
    }
    let padding = count.next_multiple_of(8) - count;
    let last = (bits << padding | ((1 << padding) - 1)).to_be_bytes();
    stuff(&mut file, &last[8 - (count + padding) / 8..]);
    file.extend([0xFF, 0xD9]);
    file.shrink_to_fit();
    file
}

/// Appends coded bytes, with a zero after each that would start a marker.
#[inline]
fn stuff(file: &mut Vec<u8>, bytes: &[u8]) {
    if bytes.iter().all(|&byte| byte != 0xFF) {
        return file.extend_from_slice(bytes);
    }
    for &byte in bytes {
        file.push(byte);
        file.extend((byte == 0xFF).then_some(0));
    }
}
