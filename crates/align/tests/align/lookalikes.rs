//! Short overlaps and alike rows, where little tells the true shift from another.

use proptest::prelude::*;
use twinpass_align::{Error, Options, Stitcher};
use twinpass_gpu_core::testing;

use crate::captures::*;

const VIEW: i32 = HEIGHT - HEADER - FOOTER;

/// A video in these columns and rows of a page, showing the moment `time`.
fn with_video(
    page: impl Fn(i32, i32) -> Rgba,
    [columns, rows]: [std::ops::Range<i32>; 2],
    time: i32,
) -> impl Fn(i32, i32) -> Rgba {
    move |x, y| match columns.contains(&x) && rows.contains(&y) {
        true => video(x, y, time),
        false => page(x, y),
    }
}

fn with_pointer(capture: Capture, [left, top]: [i32; 2]) -> Capture {
    capture.with(|x, y| {
        let (dx, dy) = (x - left, y - top);
        ((0..22).contains(&dy) && (0..dy * 2 / 3).contains(&dx)).then_some([0, 0, 0, 255])
    })
}

fn with_thumb(capture: &Capture, top: i32) -> Capture {
    capture.with(|x, y| {
        let level = if (top..top + 60).contains(&y) && x < WIDTH - 2 { 120 } else { 235 };
        (x >= WIDTH - 16).then_some([level, level, level, 255])
    })
}

proptest! {
    #![proptest_config(testing::seeded(32))]

    #[test]
    fn a_table_under_a_video_and_a_pointer_is_placed_on_the_right_row(
        top in 0..2000,
        overlap in 40..100,
        pointers in [[0..WIDTH, HEADER..HEIGHT - FOOTER], [0..WIDTH, HEADER..HEIGHT - FOOTER]],
    ) {
        let step = VIEW - overlap;
        let rows = top + step + HEADER + 10..top + step + HEADER + 70;
        let shot = |time: i32| {
            let page = with_video(table, [120..200, rows.clone()], time);
            with_pointer(screen(page, top + time * step), pointers[time as usize])
        };
        prop_assert_eq!(shift(&shot(0), &shot(1)), Ok([0, step]));
    }

    #[test]
    fn a_video_that_fills_most_of_a_short_overlap_is_matched_around(top in 0..2000, overlap in 50..90) {
        let step = VIEW - overlap;
        let rows = top + step..top + HEIGHT;
        let shot = |time| screen(with_video(text, [70..WIDTH, rows.clone()], time), top + time * step);
        prop_assert_eq!(shift(&shot(0), &shot(1)), Ok([0, step]));
    }

    #[test]
    fn half_a_line_between_the_bars_is_enough(line in 20..100, overlap in 9..14) {
        let (step, top) = (VIEW - overlap, line * 20 - (HEIGHT - FOOTER - overlap));
        prop_assert_eq!(shift(&screen(text, top), &screen(text, top + step)), Ok([0, step]));
    }
}

#[test]
fn a_scrollbar_tells_down_from_up() {
    let ring = |x, y: i32| text(x, y.rem_euclid(560));
    let (first, second) = (Capture::of(ring, [0, 0]), Capture::of(ring, [0, 280]));
    assert!(matches!(shift(&first, &second), Err(Error::Ambiguous { .. })));

    assert_eq!(shift(&with_thumb(&first, 100), &with_thumb(&second, 150)), Ok([0, 280]));
    assert_eq!(shift(&with_thumb(&first, 150), &with_thumb(&second, 100)), Ok([0, -280]));
}

#[test]
fn a_plain_button_over_a_table_hides_no_more_than_itself() {
    let shot = |top| {
        Capture::of(table, [0, top])
            .with(|x, y| ((x - 200).pow(2) + (y - 360).pow(2) < 900).then_some([40, 90, 200, 255]))
    };
    for step in [307, 320, 333] {
        assert_eq!(shift(&shot(0), &shot(step)), Ok([0, step]));
    }
}

#[test]
fn a_few_words_that_come_twice_do_not_overrule_a_scrollbar() {
    let page = |x, y: i32| match y {
        0..20 | 1380..1400 if x < 120 => text(x, y % 20),
        0..20 | 1380..1400 => PAPER,
        _ => text(x, y),
    };
    let (first, second) = (Capture::of(page, [0, 0]), Capture::of(page, [0, 1000]));
    assert_eq!(shift(&with_thumb(&first, 150), &with_thumb(&second, 100)), Ok([0, -380]));
    assert!(shift(&with_thumb(&first, 100), &with_thumb(&second, 150)).is_err());
}

#[test]
fn a_column_of_identical_entries_does_not_pass_for_a_sideways_scroll() {
    // The last column of the first frame is also the first column of the second.
    let sheet = |x: i32, y: i32| match x {
        0..50 => text(x, y.rem_euclid(20)),
        250..300 => text(x - 250, y.rem_euclid(20)),
        _ => text(x, y),
    };
    let [first, second] = [[40, 0], [0, 200]].map(|origin| Capture::of(sheet, origin));
    assert_eq!(shift(&first, &second).unwrap(), [-40, 200]);
}

/// The last `rows` rows of the first frame come again at the start of the second, where `misprint`
/// tells which pixels of them hold other writing.
fn repeated_passage(rows: i32, misprint: impl Fn(i32, i32) -> bool) -> [Capture; 2] {
    let first = Capture::of(text, [0, 6]);
    let second = Capture::new([WIDTH, HEIGHT], |x, y| {
        let line = y + 6 + HEIGHT - rows;
        text(x, if y >= rows || misprint(x, y) { line + 4000 } else { line })
    });
    [first, second]
}

#[test]
fn passages_that_differ_in_one_glyph_are_not_joined() {
    for rows in [30, 50, 70] {
        let [first, second] = repeated_passage(rows, |_, _| false);
        assert_eq!(shift(&first, &second), Ok([0, HEIGHT - rows]));

        let [first, second] =
            repeated_passage(rows, |x, y| (120..130).contains(&x) && (4..16).contains(&y));
        assert!(matches!(shift(&first, &second), Err(Error::ContentDiffers { .. })), "{rows}");
    }
}

#[test]
fn passages_that_differ_where_the_frame_cuts_a_line_are_not_joined() {
    for rows in [36, 56, 76] {
        let [first, second] = repeated_passage(rows, |x, y| y < 2 && x % 100 < 50);
        assert!(
            matches!(
                shift(&first, &second),
                Err(Error::ContentDiffers { .. } | Error::NoOverlap { .. })
            ),
            "{rows}"
        );
    }
}

#[test]
fn a_thin_window_border_does_not_count_against_a_short_overlap() {
    let shot = |top| {
        let is_border = |y| !(4..HEIGHT - 4).contains(&y);
        Capture::of(text, [0, top]).with(|_, y| is_border(y).then_some([90, 90, 90, 255]))
    };
    for overlap in 30..50 {
        assert_eq!(shift(&shot(0), &shot(HEIGHT - overlap)), Ok([0, HEIGHT - overlap]));
    }
}

#[test]
fn a_band_that_comes_once_settles_rows_that_fit_flawlessly_at_a_longer_step() {
    let page = |x, y: i32| {
        text(x, if (200..240).contains(&y) || !(100..480).contains(&y) { y } else { 6000 + y % 80 })
    };
    assert_eq!(shift(&Capture::of(page, [0, 0]), &Capture::of(page, [0, 170])), Ok([0, 170]));
}

#[test]
fn a_drifting_table_without_a_rare_entry_is_placed_by_its_whole_rows() {
    let sheet = |x: i32, y: i32| {
        let entry = hash(y / 20 * 16 + x / 60) % 2;
        if x % 60 < 40 { text(x, y % 20 + 20 * entry as i32) } else { PAPER }
    };
    let first = Capture::new([600, 700], sheet);
    let second = Capture::new([560, 640], |x, y| sheet(x + 12, y + 513));
    assert_eq!(shift(&first, &second), Ok([12, 513]));
}

#[test]
fn the_last_letters_of_two_lines_are_no_scrollbar() {
    // Two long lines, one in each frame, end in a stem that seems to move up the screen.
    let page = |x: i32, y: i32| match (x, y) {
        (230..234, 140..160 | 460..480) => [20, 24, 40, 255],
        (..228, 140..160 | 460..480) | (..180, _) => text(x, y),
        _ => PAPER,
    };
    let shots = [0, 361].map(|top| Capture::of(page, [0, top]));
    assert_page(&stitch(&shots), [WIDTH, HEIGHT + 361], |x, y| Some(page(x, y)));
}

#[test]
fn the_gaps_in_a_border_are_no_scrollbar() {
    let page = |x: i32, y: i32| match (x, y) {
        (250..256, 150..180 | 320..330 | 420..450) | (..250 | 256.., _) if x >= 220 => PAPER,
        (250..256, _) => [170, 170, 170, 255],
        _ => text(x, y),
    };
    assert_eq!(shift(&Capture::of(page, [0, 0]), &Capture::of(page, [0, 310])), Ok([0, 310]));
}

#[test]
fn a_step_over_identical_cards_is_not_taken_for_a_turn() {
    let page = |x, y: i32| match y {
        ..300 => text(x, y),
        300..340 => PAPER,
        _ if (y - 340) % 280 >= 255 => PAPER,
        _ => text(x, 5000 + (y - 340) % 280),
    };
    let mut stitcher = Stitcher::new(&Options::default()).unwrap();
    let mut push = |top| stitcher.push(Capture::of(page, [0, top]).frame()).map(|place| place.y);
    assert_eq!([push(100), push(300)], [Ok(0), Ok(200)]);
    let tie = Error::Ambiguous { first: 1, second: 2, shifts: [[0, -50], [0, 230]] };
    assert_eq!(push(530), Err(tie));
}

#[test]
fn a_step_over_identical_cards_is_not_taken_for_a_far_shorter_one() {
    let page = |x, y: i32| text(x, if y < 240 { y } else { 5000 + (y - 240) % 220 });
    let mut stitcher = Stitcher::new(&Options::default()).unwrap();
    let mut push = |top| stitcher.push(Capture::of(page, [0, top]).frame()).map(|place| place.y);
    assert_eq!([push(0), push(200)], [Ok(0), Ok(200)]);
    assert!(matches!(push(460), Err(Error::Ambiguous { .. }) | Ok(460)));
}

#[test]
fn an_outlined_arrow_over_print_is_no_misprint() {
    let is_inside = |dx: i32, dy: i32| (0..24).contains(&dy) && (0..=dy.min(16)).contains(&dx);
    for left in (10..230).step_by(11) {
        let (first, second) = (Capture::of(text, [0, 0]), Capture::of(text, [0, 240]));
        let arrow = |x: i32, y: i32| {
            let (dx, dy) = (x - left, y - 40 - left % 20);
            let is_rim =
                [[-1, 0], [1, 0], [0, 1]].iter().any(|by| !is_inside(dx + by[0], dy + by[1]));
            is_inside(dx, dy).then_some(if is_rim { [20, 24, 40, 255] } else { PAPER })
        };
        assert_eq!(shift(&first, &second.with(arrow)), Ok([0, 240]), "{left}");
    }
}
