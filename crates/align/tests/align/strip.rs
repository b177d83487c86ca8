//! The strip search against its formula.

use proptest::prelude::*;
use twinpass_align::strip::{self, Best, INVALID, Picture, Search};
use twinpass_align::{Error, Feature, Plane};
use twinpass_gpu_core::testing;

fn score(
    first: Plane<'_, u16>,
    second: Plane<'_, u16>,
    window: u32,
    anchor: u32,
    offset: i64,
) -> u64 {
    let row = |y| {
        let (a, b) = (first.row(anchor + y), second.row(y));
        let (a, b) = if offset < 0 { (b, a) } else { (a, b) };
        let shift = offset.unsigned_abs() as usize;
        let margins = a.iter().take(shift).chain(b.iter().rev().take(shift));
        let margins = margins.map(|&v| if v & INVALID == 0 { v & 255 } else { 0 });
        let overlap = a.iter().skip(shift).zip(b);
        let overlap = overlap
            .map(|(&a, &b)| if (a | b) & INVALID == 0 { (a & 255).abs_diff(b & 255) } else { 255 });
        margins.chain(overlap).map(u64::from).sum::<u64>()
    };
    (0..window).map(row).sum()
}

/// The lowest score, its index, its anchor and its offset.
fn reference(
    first: Plane<'_, u16>,
    second: Plane<'_, u16>,
    search: Search,
) -> (u64, u64, u32, i32) {
    let offsets = u64::from(search.offset_count);
    let candidate = |index: u64| {
        let (anchor, offset) =
            ((index / offsets) as u32, i64::from(search.offset_start) + (index % offsets) as i64);
        (score(first, second, search.window, anchor, offset), index, anchor, offset as i32)
    };
    (0..u64::from(search.anchor_count) * offsets).map(candidate).min().unwrap()
}

fn values_of(plane: Plane<'_, [u8; 4]>, feature: Feature) -> Vec<u16> {
    let [width, height] = plane.size().map(|side| side as i32);
    let at = |x: i32, y: i32| {
        plane.row(y.clamp(0, height - 1) as u32)[x.clamp(0, width - 1) as usize].map(i32::from)
    };
    let luma = |x, y| (77 * at(x, y)[0] + 150 * at(x, y)[1] + 29 * at(x, y)[2]) / 256;
    let value = |x, y| {
        let taps = [(-1, 1), (0, 2), (1, 1)].into_iter();
        let across: i32 =
            taps.clone().map(|(d, w)| w * (luma(x + 1, y + d) - luma(x - 1, y + d))).sum();
        let down: i32 = taps.map(|(d, w)| w * (luma(x + d, y + 1) - luma(x + d, y - 1))).sum();
        let [r, g, b, alpha] = at(x, y);
        let value = if feature == Feature::Edges {
            (across.abs() + down.abs()) / 8
        } else {
            (r + g + b) / 3
        };
        value as u16 | if alpha == 0 { INVALID } else { 0 }
    };
    (0..width * height).map(|i| value(i % width, i / width)).collect()
}

/// The twin's result, after checking that every device and both ways of calling it agree.
fn everywhere(first: Picture<'_>, second: Picture<'_>, search: Search) -> (u64, u64, u32, i32) {
    let best = strip::search(first, second, search).unwrap();
    #[cfg(feature = "gpu")]
    for gpu in testing::gpus() {
        let aligner = twinpass_align::Aligner::new(gpu).unwrap();
        assert_eq!(aligner.search(first, second, search).unwrap(), best, "search");
        assert_eq!(crate::devices::encoded(gpu, first, second, search), best, "encode");
    }
    let Best { score, index, anchor, offset, .. } = best;
    (score, index, anchor, offset)
}

fn searches() -> impl Strategy<Value = Search> {
    (1..6u32, 1..40u32, -90..40, 1..130u32).prop_map(
        |(window, anchor_count, offset_start, offset_count)| Search {
            window,
            anchor_count,
            offset_start,
            offset_count,
        },
    )
}

proptest! {
    #![proptest_config(testing::seeded(48))]

    /// Few levels give ties, and a second picture cut from the first gives tight bounds.
    #[test]
    fn values_follow_the_formula(
        search in searches(),
        widths in [1..80u32, 1..80u32],
        samples in prop::collection::vec(any::<u16>(), 90 * 50),
        bits in prop::sample::select(&[0u16, 1, 0x80, 0xff, 0xfeff, 0x1ff, 0x101]),
        start in 0..90 * 40usize,
    ) {
        let samples: Vec<u16> = samples.iter().map(|sample| sample & bits).collect();
        let first = Plane::with_stride(&samples, widths[0], 45, 90).unwrap();
        let second = Plane::with_stride(&samples[start..], widths[1], 6, 90).unwrap();
        let found = everywhere(Picture::Values(first), Picture::Values(second), search);
        prop_assert_eq!(found, reference(first, second, search));
    }
}

proptest! {
    #![proptest_config(testing::seeded(16))]

    #[test]
    fn colours_follow_the_formula(
        search in searches(),
        width in 1..70u32,
        pixels in prop::collection::vec(any::<[u8; 4]>(), 70 * 50),
        feature in prop::sample::select(&[Feature::Edges, Feature::Intensity]),
        top in 0..40usize,
    ) {
        let rows = search.anchor_count + search.window - 1;
        let first = Plane::with_stride(&pixels, width, rows, 70).unwrap();
        let second = Plane::with_stride(&pixels[top * 70..], width, 6, 70).unwrap();
        let (a, b) = (values_of(first, feature), values_of(second, feature));
        let expected = reference(Plane::new(&a, width, rows).unwrap(), Plane::new(&b, width, 6).unwrap(), search);
        prop_assert_eq!(everywhere(Picture::Rgba(first, feature), Picture::Rgba(second, feature), search), expected);
    }
}

#[test]
fn wide_pictures_span_several_workgroups_and_runs() {
    let samples: Vec<u16> = (0..1500 * 6).map(|i| crate::captures::hash(i) as u16 & 0x3f).collect();
    let first = Plane::with_stride(&samples, 1100, 5, 1500).unwrap();
    let second = Plane::with_stride(&samples[2 * 1500 + 7..], 1100, 2, 1500).unwrap();
    let search = Search { window: 2, anchor_count: 4, offset_start: -300, offset_count: 620 };
    let found = everywhere(Picture::Values(first), Picture::Values(second), search);
    assert_eq!((found, found.2, found.3), (reference(first, second, search), 2, 7));
}

#[test]
fn a_score_past_32_bits_does_not_wrap() {
    // Offset 4094 costs just under 2^32 and offset 4095 just over, so a wrapped sum would pick it.
    let (width, window) = (4096, 2057);
    let white = vec![255; (width * window) as usize];
    let plane = Plane::new(&white, width, window).unwrap();
    let search = Search { window, anchor_count: 1, offset_start: 4094, offset_count: 3 };
    let cost = |offset: u64| 510 * offset * u64::from(window);
    assert!(cost(4094) < 1 << 32 && cost(4095) > 1 << 32);
    let picture = Picture::Values(plane);
    assert_eq!(everywhere(picture, picture, search), (cost(4094), 0, 0, 4094));
    let beyond = Search { offset_start: 4095, offset_count: 1, ..search };
    assert_eq!(everywhere(picture, picture, beyond), (cost(4095), 0, 0, 4095));
}

#[test]
fn offsets_far_past_both_widths_cost_no_time_and_tie_to_the_first() {
    let (bright, dark) = ([9, 9], [INVALID; 2]);
    let [first, second] =
        [&bright, &dark].map(|values| Picture::Values(Plane::new(values, 2, 1).unwrap()));
    let search =
        Search { window: 1, anchor_count: 1, offset_start: i32::MIN, offset_count: u32::MAX };
    assert_eq!(everywhere(first, second, search), (18, 0, 0, i32::MIN));
}

#[test]
fn a_search_outside_its_pictures_is_an_error() {
    let picture = Picture::Values(Plane::new(&[0; 12], 3, 4).unwrap());
    let fine = Search { window: 2, anchor_count: 3, offset_start: 0, offset_count: 1 };
    let error = |search| strip::search(picture, picture, search).unwrap_err();
    assert_eq!(
        error(Search { anchor_count: 4, ..fine }),
        Error::StripOutside { picture: "first", rows: 5, width: 3, height: 4 }
    );
    assert_eq!(
        error(Search { window: 0, ..fine }),
        Error::NoCandidates { window: 0, anchors: 3, offsets: 1 }
    );
    assert!(matches!(
        error(Search { window: u32::MAX, anchor_count: u32::MAX, ..fine }),
        Error::StripOutside { .. }
    ));
}
