//! Placing one frame on another, and refusing to.

use proptest::prelude::*;
use twinpass_align::{Direction, Error, Feature, Options, match_pair};
use twinpass_gpu_core::testing;

use crate::captures::*;

const NO_OVERLAP: Result<[i32; 2], Error> = Err(Error::NoOverlap { first: 0, second: 1 });
const BLANK: Result<[i32; 2], Error> = Err(Error::BlankOverlap { first: 0, second: 1 });

proptest! {
    #![proptest_config(testing::seeded(24))]

    #[test]
    fn any_direction_is_found(x in -150..150, y in -300..300, straight in 0..3usize) {
        let truth = [[x, y], [0, y], [x, 0]][straight];
        prop_assert_eq!(shift(&Capture::of(text, [0, 0]), &Capture::of(text, truth)), Ok(truth));
    }

    #[test]
    fn bars_and_a_button_are_left_out(top in 0..5000, step in -270..270) {
        prop_assert_eq!(shift(&screen(text, top), &screen(text, top + step)), Ok([0, step]));
    }

    /// Half of the scrolls are by whole rows, which leaves most of the table in place.
    #[test]
    fn a_table_is_placed_by_its_one_varying_column(rows in 1..12, extra in prop_oneof![Just(0), 1..20]) {
        let step = rows * 20 + extra;
        prop_assert_eq!(shift(&screen(table, 0), &screen(table, step)), Ok([0, step]));
    }

    #[test]
    fn frames_apart_are_refused(top in 0..5000, gap in 0..300) {
        prop_assert_eq!(shift(&screen(text, top), &screen(text, top + HEIGHT + gap)), NO_OVERLAP);
        prop_assert!(shift(&Capture::of(table, [0, top]), &Capture::of(table, [0, top + HEIGHT + gap])).is_err());
    }

    #[test]
    fn tiny_and_odd_frames_never_panic(sizes in [[0..40, 0..40], [0..40, 0..40]], holes in 1..9u32, top in 0..9) {
        let pixel = |x, y| if hash(x * 50 + y).is_multiple_of(holes * holes) { [9, 9, 9, 0] } else { photo(x as f32, y as f32) };
        let (first, second) = (Capture::new(sizes[0], pixel), Capture::new(sizes[1], |x, y| pixel(x, y + top)));
        let mut stitcher = twinpass_align::Stitcher::new(&Options::default()).unwrap();
        if stitcher.push_all(vec![first.frame(), second.frame()]).is_ok() {
            prop_assert!(stitcher.page().width() > 0);
        }
    }
}

#[test]
fn a_true_tie_names_both_shifts() {
    let periodic = |x, y: i32| text(x, y.rem_euclid(60));
    let Err(Error::Ambiguous { shifts, .. }) =
        shift(&Capture::of(periodic, [0, 0]), &Capture::of(periodic, [0, 145]))
    else {
        panic!("a periodic page was placed");
    };
    assert!(
        shifts[0] != shifts[1] && shifts.iter().all(|&[x, y]| x == 0 && y.rem_euclid(60) == 25),
        "{shifts:?}"
    );
}

#[test]
fn one_unique_line_settles_repeated_rows() {
    let page = |x, y: i32| {
        text(x, if (120..280).contains(&y) || (320..480).contains(&y) { y % 60 + 6000 } else { y })
    };
    for step in [205, 180] {
        assert_eq!(shift(&Capture::of(page, [0, 0]), &Capture::of(page, [0, step])), Ok([0, step]));
    }
}

#[test]
fn a_blank_overlap_is_refused_and_one_line_is_enough() {
    let page = |line: bool| {
        move |x, y| {
            if (200..440).contains(&y) && !(line && (300..320).contains(&y)) {
                PAPER
            } else {
                text(x, y)
            }
        }
    };
    assert_eq!(shift(&screen(page(false), 0), &screen(page(false), 190)), NO_OVERLAP);
    assert_eq!(shift(&screen(page(true), 0), &screen(page(true), 190)), Ok([0, 190]));
}

#[test]
fn a_moving_pointer_and_a_clock_are_not_a_scroll() {
    let still = |pointer: i32, time: i32| {
        screen(text, 0).with(|x, y| match (x - pointer, y - pointer) {
            (dx, dy @ 0..22) if (0..dy * 2 / 3).contains(&dx) => Some([0, 0, 0, 255]),
            _ => (x > 220 && y < 12).then(|| text(x, y + 20 * time)),
        })
    };
    assert_eq!(shift(&still(80, 1), &still(150, 2)), Ok([0, 0]));
}

#[test]
fn an_animation_is_ignored() {
    let playing = |seed: f32| {
        move |x, y| {
            if (20..140).contains(&x) && (250..320).contains(&y) {
                photo(x as f32 + seed, y as f32)
            } else {
                text(x, y)
            }
        }
    };
    assert_eq!(shift(&screen(playing(0.0), 0), &screen(playing(900.0), 170)), Ok([0, 170]));
}

#[test]
fn an_animation_is_ignored_around_something_that_floats_over_it() {
    let playing = |seed: f32, top| {
        let page = move |x, y| {
            if (20..240).contains(&x) && (250..330).contains(&y) {
                photo(x as f32 + seed, y as f32)
            } else {
                text(x, y)
            }
        };
        screen(page, top).with(|x, y| {
            ((120..140).contains(&x) && (110..130).contains(&y)).then(|| text(x, y + 5000))
        })
    };
    assert_eq!(shift(&playing(0.0, 0), &playing(900.0, 170)), Ok([0, 170]));
}

#[test]
fn an_inner_pane_is_followed_and_not_mistaken_for_a_duplicate() {
    let pane = |top: i32| {
        Capture::new([480, 400], |x, y| {
            if (130..370).contains(&x) && (100..320).contains(&y) {
                text(x, y + top + 9000)
            } else {
                text(x, y)
            }
        })
    };
    assert_eq!(shift(&pane(0), &pane(133)), Ok([0, 133]));
    assert_eq!(shift(&pane(0), &pane(333)), NO_OVERLAP);
}

#[test]
fn noise_and_exposure_do_not_move_a_photograph() {
    let shot = |[left, top]: [i32; 2], gain: f32| {
        Capture::new([WIDTH, 200], |x, y| {
            let noise = (hash(x * 777 + y + left) % 9) as f32;
            let [r, g, b, _] = photo((x + left) as f32, (y + top) as f32)
                .map(|v| (f32::from(v) * gain + noise) as u8);
            [r, g, b, 255]
        })
    };
    assert_eq!(shift(&shot([0, 0], 1.0), &shot([170, 6], 0.85)), Ok([170, 6]));
}

#[test]
fn rotation_and_zoom_are_refused() {
    let first = Capture::new([400, 300], |x, y| photo(x as f32, y as f32));
    for (degrees, zoom) in [(0.8f32, 1.0), (2.0, 1.0), (10.0, 1.0), (0.0, 1.02)] {
        let (sin, cos) = degrees.to_radians().sin_cos();
        let second = Capture::new([400, 300], |x, y| {
            let (x, y) = (x as f32 * zoom, y as f32 * zoom);
            photo(cos * x - sin * y, sin * x + cos * y + 140.0)
        });
        let result = shift(&first, &second);
        assert!(
            matches!(result, Err(Error::Distorted { .. } | Error::NoOverlap { .. })),
            "{degrees} {zoom}: {result:?}"
        );
    }
}

#[test]
fn options_limit_and_steer_the_search() {
    let (first, second) = (Capture::of(text, [0, 0]), Capture::of(text, [30, 150]));
    let found = |change: &dyn Fn(&mut Options)| {
        let mut options = Options::default();
        change(&mut options);
        match_pair(first.plane(), second.plane(), &options).map(|found| [found.x, found.y])
    };
    for direction in [Direction::Vertical, Direction::Horizontal, Direction::Leftwards] {
        assert_eq!(found(&|options| options.direction = direction), NO_OVERLAP);
    }
    assert_eq!(found(&|options| options.direction = Direction::Rightwards), Ok([30, 150]));
    assert_eq!(found(&|options| options.feature = Feature::Intensity), Ok([30, 150]));
    for rows in [1, 64, Options::MAX_WINDOW_ROWS] {
        assert_eq!(found(&|options| options.window_rows = rows), Ok([30, 150]), "{rows} rows");
    }
    assert_eq!(
        found(&|options| options.window_rows = 0),
        Err(Error::BadWindow { rows: 0, max: 256 })
    );
    assert_eq!(found(&|options| options.input_crop = 40), Ok([30, 150]));
    assert_eq!(found(&|options| options.input_crop = 120), NO_OVERLAP);
    assert!(matches!(
        found(&|options| options.input_crop = u32::MAX),
        Err(Error::FrameTooSmall { frame: 0, .. })
    ));
}

#[test]
fn frames_without_edges_are_duplicates_only_if_their_colours_are() {
    let gradient = |top| Capture::of(|_, y| [(y / 4) as u8, 90, 200, 255], [0, top]);
    assert_eq!(shift(&gradient(0), &gradient(0)), Ok([0, 0]));
    assert_eq!(shift(&gradient(0), &gradient(150)), BLANK);
    assert_eq!(
        shift(&Capture::of(|_, _| PAPER, [0, 0]), &Capture::of(|_, _| [9, 9, 9, 255], [0, 0])),
        BLANK
    );
}
