//! Pairs that users bring, in which the shift with the most in common is not the true one, or in
//! which much of the overlap differs.

use twinpass_align::{Direction, Error, Options, match_pair};

use crate::captures::*;

/// A dark bar with light writing, which shows the lines of `text` from `line` on.
fn bar(x: i32, y: i32, line: i32) -> Rgba {
    if text(x, y + line) == PAPER { [40, 44, 60, 255] } else { PAPER }
}

#[test]
fn a_sidebar_that_sticks_on_the_way_does_not_lead() {
    let shot = |top: i32| {
        Capture::new([600, 400], |x, y| match (x, y - (70 - top).max(0)) {
            (..130, ..0) => PAPER,
            (..130, y) => text(x, y + 7000),
            _ => text(x, y + top),
        })
    };
    for step in [110, 280] {
        assert_eq!(shift(&shot(0), &shot(step)), Ok([0, step]));
    }
    assert!(shift(&shot(0), &shot(450)).is_err());
}

#[test]
fn bars_that_collapse_do_not_lead() {
    let shot = |top: i32, header: i32, footer: i32| {
        Capture::new([WIDTH, 600], |x, y| match y {
            _ if y < header => bar(x, y - header, 9000),
            _ if y >= 600 - footer => bar(x, y + footer, 5000),
            _ => text(x, y - header + top),
        })
    };
    assert_eq!(shift(&shot(0, 100, 110), &shot(170, 60, 50)), Ok([0, 210]));
    for step in [100, 170, 230] {
        assert_eq!(shift(&shot(0, 120, 170), &shot(step, 80, 80)), Ok([0, step + 40]));
    }
}

#[test]
fn a_table_that_jumps_whole_rows_past_its_overlap_is_no_duplicate() {
    let shot = |top| Capture::of(table, [0, top]);
    assert_eq!(shift(&shot(0), &shot(340)), Ok([0, 340]));
    assert!(shift(&shot(0), &shot(HEIGHT)).is_err());
}

#[test]
fn a_small_pane_is_followed_or_refused() {
    let shot = |top: i32| {
        Capture::new([800, 600], |x, y| match (x, y) {
            (600..760, 200..340) => text(x, y + top + 9000),
            (590..770, 190..350) => [140, 140, 150, 255],
            _ => text(x, y),
        })
    };
    assert_eq!(shift(&shot(0), &shot(73)), Ok([0, 73]));
    assert!(shift(&shot(0), &shot(160)).is_err());
}

#[test]
fn doubled_and_tripled_pixels_are_placed() {
    for factor in [2, 3] {
        let shot = |top| {
            let small = screen(text, top);
            Capture::new(small.size.map(|side| side * factor), |x, y| {
                small.at(x / factor, y / factor)
            })
        };
        assert_eq!(shift(&shot(0), &shot(231)), Ok([0, 231 * factor]));
    }
}

#[test]
fn subtitles_do_not_hold_a_pan_back() {
    let shot = |top: i32, line: i32| {
        Capture::new([400, 300], |x, y| match (x, y) {
            (60..340, 260..272) if text(x, y + line) != PAPER => [255; 4],
            _ => photo(x as f32, (y + top) as f32),
        })
    };
    for line in [0, 100] {
        assert_eq!(shift(&shot(0, 0), &shot(130, line)), Ok([0, 130]));
    }
}

#[test]
fn a_picture_that_loads_is_matched_around() {
    let shot = |top: i32, is_loaded: bool| {
        let page = |x: i32, y: i32| match (x, y) {
            (10..250, 280..390) if is_loaded => photo(x as f32, y as f32),
            (10..250, 280..390) => [90, 90, 90, 255],
            _ => text(x, y),
        };
        Capture::of(page, [0, top])
    };
    assert_eq!(shift(&shot(0, false), &shot(220, true)), Ok([0, 220]));
}

#[test]
fn a_fraction_of_a_pixel_is_measured() {
    let shot = |[left, top]: [f32; 2]| {
        Capture::new([300, 240], |x, y| photo(x as f32 + left, y as f32 + top))
    };
    for truth in [[0.0, 0.3], [0.0, 2.4], [0.0, -57.5], [81.25, 30.7], [-1.2, 0.0]] {
        let (first, second) = (shot([100.0; 2]), shot(truth.map(|v| v + 100.0)));
        let found = match_pair(first.plane(), second.plane(), &Options::default()).unwrap();
        let errors = [
            found.x as f32 + found.fraction[0] - truth[0],
            found.y as f32 + found.fraction[1] - truth[1],
        ];
        assert!(errors.iter().all(|error| error.abs() < 0.1), "{truth:?}: {found:?}");
    }
    let (first, second) = (screen(text, 0), screen(text, 99));
    let found = match_pair(first.plane(), second.plane(), &Options::default()).unwrap();
    assert_eq!(found.fraction, [0.0; 2]);
}

#[test]
fn another_scale_is_named() {
    let shot = |scale: f32| {
        Capture::new([480, 400], |x, y| photo(x as f32 / scale / 2.0, y as f32 / scale / 2.0))
    };
    for truth in [0.8, 1.25, 1.5] {
        let result = shift(&shot(1.0), &shot(truth));
        assert!(
            matches!(result, Err(Error::OtherScale { scale, .. }) if (scale / truth - 1.0).abs() < 0.03),
            "{truth}: {result:?}"
        );
    }
}

#[test]
fn a_direction_settles_a_tie() {
    let ring = |x, y: i32| text(x, y.rem_euclid(560));
    let (first, second) = (Capture::of(ring, [0, 0]), Capture::of(ring, [0, 280]));
    for (direction, y) in [(Direction::Down, 280), (Direction::Up, -280)] {
        let mut options = Options::default();
        options.direction = direction;
        assert_eq!(match_pair(first.plane(), second.plane(), &options).unwrap().y, y);
    }
}

#[test]
fn a_table_that_drifts_is_placed_on_the_right_row() {
    let (first, second) = (Capture::of(table, [0, 0]), Capture::of(table, [12, 347]));
    assert_eq!(shift(&first, &second), Ok([12, 347]));
}
