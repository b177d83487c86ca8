//! Stroke tiling: a scalar reference, the CPU twin and the GPU.

use proptest::prelude::*;
use twinpass_gpu_core::testing::seeded;
use twinpass_vector::kurbo::{Cap, Join, Stroke};
use twinpass_vector::stroke_tiles::{Lists, Segment, TILE_SIZE, list};

/// Whether a segment meets a tile grown by its reach and by `slack`: some part of it is left after cutting to each side.
fn touches(segment: &Segment, tile: [u32; 2], slack: f64) -> bool {
    let reach = f64::from(segment.reach.abs()) + slack;
    let (mut enters, mut leaves) = (0.0_f64, 1.0_f64);
    for axis in [0, 1] {
        let (start, end) = (f64::from(segment.start[axis]), f64::from(segment.end[axis]));
        let [low, high] = [
            f64::from(tile[axis] * TILE_SIZE) - reach,
            f64::from((tile[axis] + 1) * TILE_SIZE) + reach,
        ];
        if start.max(end) < low || start.min(end) > high {
            return false;
        }
        if start != end {
            let [a, b] = [low, high].map(|side| (side - start) / (end - start));
            (enters, leaves) = (enters.max(a.min(b)), leaves.min(a.max(b)));
        }
    }
    enters <= leaves
}

/// The lists of the twin, once the GPU has given the same.
fn agreed_lists(segments: &[Segment], size: [u32; 2]) -> Lists {
    let lists = list(segments, size).unwrap();
    #[cfg(feature = "gpu")]
    for gpu in
        twinpass_gpu_core::testing::gpu().into_iter().chain(twinpass_gpu_core::testing::tiny_gpu())
    {
        let fits = 4 * lists.starts().len() as u64 <= gpu.max_binding_bytes();
        let on_gpu = twinpass_vector::stroke_tiles::Tiler::new(gpu).unwrap().run(segments, size);
        assert!(on_gpu.ok() == fits.then(|| lists.clone()), "{gpu:?} differs from the twin");
    }
    lists
}

fn check(segments: &[Segment], size: [u32; 2]) {
    let lists = agreed_lists(segments, size);
    let [across, down] = lists.tiles();
    assert_eq!([across, down], size.map(|side| side.div_ceil(TILE_SIZE)));
    for tile in (0..down).flat_map(|y| (0..across).map(move |x| [x, y])) {
        let listed = lists.tile(tile[0], tile[1]);
        assert!(listed.is_sorted_by(|a, b| a < b), "tile {tile:?} is out of order");
        for (index, segment) in (0..).zip(segments) {
            let numbers: [f32; 5] = bytemuck::cast(*segment);
            let finite = numbers.iter().all(|number| number.is_finite());
            let slack = numbers
                .iter()
                .fold(1.0 / 64.0, |slack: f64, number| slack.max(f64::from(number.abs()) / 5e7));
            if listed.binary_search(&index).is_ok() {
                assert!(
                    finite && touches(segment, tile, slack),
                    "{segment:?} is far from {tile:?}"
                );
            } else {
                assert!(
                    !finite || !touches(segment, tile, 0.0),
                    "{segment:?} is lost from {tile:?}"
                );
            }
        }
    }
}

fn coordinate() -> impl Strategy<Value = f32> {
    prop_oneof![
        12 => -40.0..160.0_f32,
        6 => (-2..10).prop_map(|tile| tile as f32 * 16.0),
        1 => -3e6..3e6_f32,
        1 => prop::sample::select(vec![1e9, -1e9, 3e38, -3e38, 1e-40, -0.0, f32::NAN, f32::INFINITY]),
    ]
}

fn segment() -> impl Strategy<Value = Segment> {
    let reach = prop_oneof![4 => 0.0..6.0_f32, 2 => Just(0.0), 1 => coordinate()];
    ([coordinate(), coordinate()], [coordinate(), coordinate()], reach, 0..7).prop_map(
        |(start, end, reach, shape)| {
            let end = match shape {
                0 => start,
                1 => [start[0], end[1]],
                2 => [end[0], start[1]],
                3 => start.map(|value| -value),
                _ => end,
            };
            Segment { start, end, reach }
        },
    )
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn lists_hold_what_touches_and_no_more(segments in prop::collection::vec(segment(), 0..300), size in [0..130_u32, 0..130]) {
        check(&segments, size);
    }
}

#[test]
fn long_lists_stay_in_paint_order() {
    // More segments than one window of the GPU's sort, or one buffer of the tiny device, all in a few tiles.
    let points: Vec<_> =
        (0..70_000).map(|index| [(index * 7 % 40) as f32, (index * 13 % 23) as f32]).collect();
    check(&Segment::polyline(&points, 1.0).collect::<Vec<_>>(), [48, 32]);
}

#[test]
fn one_segment_can_touch_more_tiles_than_a_thread_may_loop_over() {
    let lists =
        agreed_lists(&[Segment { start: [0.0; 2], end: [0.0; 2], reach: 1e4 }], [4200, 4200]);
    assert_eq!(lists.entries(), vec![0; 263 * 263]);
}

#[test]
fn polylines_of_no_and_one_point() {
    assert_eq!(Segment::polyline(&[], 1.0).count(), 0);
    let dot: Vec<_> = Segment::polyline(&[[16.0, 8.0]], 1.0).collect();
    assert_eq!(agreed_lists(&dot, [48, 16]).starts(), [0, 1, 2, 2]);
}

#[test]
fn the_reach_holds_miters_caps_and_antialiasing() {
    assert_eq!(Segment::reach_of(&Stroke::new(4.0)), 2.5);
    assert_eq!(
        Segment::reach_of(&Stroke::new(4.0).with_join(Join::Miter).with_miter_limit(10.0)),
        20.5
    );
    assert!((Segment::reach_of(&Stroke::new(4.0).with_end_cap(Cap::Square)) - 3.328).abs() < 1e-3);
}
