//! Holds the matcher's twins to their formulas, and the shaders to the twins.

use proptest::prelude::*;
use twinpass_gpu_core::{block_on, testing};

use super::uploaded::Uploaded;
use crate::cpu::compare::{Moments, Overlap, compare};
use crate::cpu::search::{Candidates, Found, Line, PLACES, Query, SIDE, SPARE_LINES, search};
use crate::geometry::{Point, Rect, add};
use crate::link::CELL;
use crate::packed::Packed;

fn hash(value: usize) -> u8 {
    let value = value as u32;
    (value.wrapping_mul(value.wrapping_add(7)).wrapping_mul(0x9e37_79b1) >> 24) as u8
}

/// Noise, which is black and white alone for an odd seed: that gives the largest sums.
fn picture(size: Point, seed: usize) -> Packed {
    let mut picture = Packed::zeroed(size);
    for (i, pixel) in picture.pixels_mut().iter_mut().enumerate() {
        *pixel = if seed % 2 == 1 { hash(i + seed) / 128 * 255 } else { hash(i + seed) };
    }
    picture
}

fn moments(frames: [&Packed; 2], corners: [Point; 2]) -> Moments {
    let rows = (frames[0].size[1] - corners[0][1]).min(frames[1].size[1] - corners[1][1]);
    let points = || Rect::of_size([CELL; 2]).points();
    let [a, b] = [0, 1].map(|side| {
        let pair = |p| {
            (i64::from(frames[side].at(p)) + i64::from(frames[side].at(add(p, [1, 0]))) + 1) / 2
        };
        let last = corners[side][1] + rows - 1;
        let mean = |[x, y]: Point| (pair([x, y]) + pair([x, last.min(y + 1)]) + 1) / 2;
        points().map(|p| mean(add(corners[side], p))).collect::<Vec<_>>()
    });
    let difference: Vec<i64> = a.iter().zip(&b).map(|(a, b)| a - b).collect();
    let sum = |values: &[i64]| values.iter().sum::<i64>();
    let scatter = |v: &[i64]| v.len() as i64 * v.iter().map(|v| v * v).sum::<i64>() - sum(v).pow(2);
    Moments {
        sums: [&a, &b].map(|values| sum(values) as u16),
        scatters: [&a, &b, &difference].map(|values| scatter(values) as u32),
    }
}

fn found(lines: [&[Line]; 2], query: &Query) -> Found {
    let distances =
        [(lines[0], query.searched), (lines[1], query.own)].map(|(lines, candidates)| {
            let distance = |i| {
                let patch = candidates.patch(lines, i);
                let pairs = patch.as_flattened().iter().zip(query.samples.as_flattened());
                pairs.map(|(a, &b)| u32::from(a.abs_diff(b))).sum()
            };
            (0..candidates.count as usize).map(distance).collect::<Vec<u32>>()
        });
    let least = distances[0].iter().copied().fold(query.limit, u32::min);
    let places = distances.map(|d| {
        let is_lowest =
            |i: usize| (i == 0 || d[i] < d[i - 1]) && (i + 1 == d.len() || d[i] <= d[i + 1]);
        let is_near =
            |i: usize| least < query.limit && d[i] <= least * query.spread / 16 + query.slack;
        (0..d.len())
            .filter(|&i| is_near(i) && (query.sliding == 0 || is_lowest(i)))
            .collect::<Vec<_>>()
    });
    Found {
        least,
        counts: places.each_ref().map(|places| places.len() as u32),
        places: std::array::from_fn::<_, PLACES, _>(|slot| {
            places[0].get(slot).map_or(0, |&i| i as u32)
        }),
    }
}

proptest! {
    #![proptest_config(testing::seeded(48))]

    #[test]
    fn comparisons_equal_their_formula_on_both_backends(
        sizes in [[8..120, 8..90], [8..120, 8..90]],
        seed in 0..1000usize,
        origins in prop::collection::vec([[-100..100, -70..70], [-9..9, -9..9]], 1..4),
    ) {
        let pictures = [picture(sizes[0], seed), picture(sizes[1], seed * 3)];
        let frames = pictures.each_ref();
        let overlaps: Vec<_> = origins.into_iter().map(|origins| Overlap::new(sizes, origins)).collect();
        let twin: Vec<_> = overlaps.iter().map(|overlap| compare(frames, overlap)).collect();
        for (overlap, cells) in overlaps.iter().zip(&twin) {
            for cell in Rect::new([-30; 2], [60; 2]).points() {
                let corners = overlap.corners(cell);
                let is_inside = |side: usize| {
                    let square = Rect::new(corners[side], [CELL + 1, CELL]);
                    Rect::of_size(sizes[side]).intersect(square) == square
                };
                prop_assert_eq!(cells.rect.contains(cell), is_inside(0) && is_inside(1));
                if cells.rect.contains(cell) {
                    prop_assert_eq!(cells[cell], moments(frames, corners));
                }
            }
        }
        for gpu in testing::gpus() {
            let found = block_on(Uploaded::new(gpu, frames).unwrap().compare(&overlaps)).unwrap();
            prop_assert_eq!(&found, &twin);
        }
    }

    #[test]
    fn searches_equal_their_formula_on_both_backends(
        period in 1..400usize,
        asked in prop::collection::vec(
            ([0..50u32, 0..50u32], [0..600u32, 0..600u32], 0..300u32, [0..9000u32, 16..40u32, 0..3000u32], any::<bool>()),
            1..6,
        ),
    ) {
        // Lines that repeat, with a little noise of their own.
        let lines = [0, 1].map(|side| {
            let sample = |i: usize| hash(i % (period * SIDE)) / 2 + hash(i + side * 77) / 64;
            (0..950 + SPARE_LINES).map(|i| std::array::from_fn(|j| sample(i * SIDE + j))).collect::<Vec<Line>>()
        });
        let lines = [&lines[0][..], &lines[1][..]];
        let queries: Vec<_> = asked.into_iter().map(|(starts, counts, span, [limit, spread, slack], sliding)| {
            let [searched, own] = [0, 1].map(|side| Candidates { start: starts[side], count: counts[side], span });
            let samples = own.patch(lines[1], own.count as usize / 2);
            Query { samples, searched, own, limit, spread, slack, sliding: sliding.into() }
        }).collect();
        let twin = search(lines, &queries);
        prop_assert_eq!(&twin, &queries.iter().map(|query| found(lines, query)).collect::<Vec<_>>());
        let blank = Packed::zeroed([8, 8]);
        for gpu in testing::gpus() {
            let mut uploaded = Uploaded::new(gpu, [&blank; 2]).unwrap();
            prop_assert_eq!(&block_on(uploaded.search(lines, &queries)).unwrap(), &twin);
        }
    }
}
