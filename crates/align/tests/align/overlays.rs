//! Things that lie over the page, or that come and go.

use proptest::prelude::*;
use twinpass_gpu_core::testing;

use crate::captures::*;

const NOTICE: Rgba = [40, 60, 50, 255];

/// A dark panel with a line of writing, over these columns and rows of the screen.
fn with_notice(capture: Capture, [columns, rows]: [std::ops::Range<i32>; 2]) -> Capture {
    capture.with(|x, y| {
        let line = y - rows.start - 14;
        let is_ink = x < columns.start + 110 && (0..12).contains(&line);
        let is_ink = is_ink && x > columns.start + 10 && text(x, line - 4000) != PAPER;
        (columns.contains(&x) && rows.contains(&y)).then_some(if is_ink { PAPER } else { NOTICE })
    })
}

/// A wide window on a page, with these rows of the screen washed in blue.
fn window(page: fn(i32, i32) -> Rgba, top: i32, highlight: std::ops::Range<i32>) -> Capture {
    Capture::new([520, HEIGHT], |x, y| {
        let [r, g, b, a] = page(x, y + top);
        if highlight.contains(&y) { [r - r / 6, g - g / 10, b, a] } else { [r, g, b, a] }
    })
}

proptest! {
    #![proptest_config(testing::seeded(12))]

    #[test]
    fn a_floating_notice_is_matched_around_and_appears_once(top in 0..2000, step in 200..280) {
        let (columns, rows) = (30..490, 320..375);
        let shot = |top| with_notice(window(text, top, 0..0), [columns.clone(), rows.clone()]);
        let page = stitch(&[top, top + step].map(shot));
        assert_page(&page, [520, HEIGHT + step], |x, y| {
            (!columns.contains(&x) || !rows.contains(&(y - step))).then(|| text(x, y + top))
        });
    }

    #[test]
    fn the_row_under_a_resting_pointer_is_highlighted_in_each_frame(
        top in 0..2000,
        step in 150..220,
        row in 260..340,
    ) {
        let shot = |top| window(text, top, row..row + 30);
        prop_assert_eq!(shift(&shot(top), &shot(top + step)), Ok([0, step]));
        let shot = |top| window(table, top, row..row + 30);
        prop_assert_eq!(shift(&shot(top), &shot(top + step)), Ok([0, step]));
    }

    #[test]
    fn a_bar_that_hides_on_scrolling_is_left_out(top in 0..2000, step in 200..280) {
        let first = with_notice(window(text, top, 0..0), [0..520, 345..HEIGHT]);
        let page = stitch(&[first, window(text, top + step, 0..0)]);
        assert_page(&page, [520, HEIGHT + step], |x, y| Some(text(x, y + top)));
    }

    #[test]
    fn a_picture_that_loaded_meanwhile_is_matched_around(step in 200..260) {
        let shot = |top: i32| {
            window(text, top, 0..0).with(|x, y| {
                let level = 30 + (hash(x / 2 * 999 + y / 2) % 150) as u8;
                let pixel = if top == 0 { [221, 221, 221, 255] } else { [level, level, 60, 255] };
                ((100..420).contains(&x) && (290..395).contains(&(y + top))).then_some(pixel)
            })
        };
        prop_assert_eq!(shift(&shot(0), &shot(step)), Ok([0, step]));
    }

    #[test]
    fn a_toast_in_one_frame_is_matched_around(top in 0..2000, step in 220..280) {
        let first = with_notice(window(text, top, 0..0), [60..460, 310..360]);
        prop_assert_eq!(shift(&first, &window(text, top + step, 0..0)), Ok([0, step]));
        prop_assert!(shift(&first, &window(text, top + step + HEIGHT, 0..0)).is_err());
    }
}

#[test]
fn a_section_header_of_any_height_may_cover_the_start_of_a_short_overlap() {
    for height in 18..34 {
        let header = |_, y| (y < height).then_some([200, 220, 240, 255]);
        let shot = |top| Capture::new([520, HEIGHT], |x, y| text(x, y + top));
        for step in [30, 43, 50].map(|visible| HEIGHT - height - visible) {
            assert_eq!(shift(&shot(0), &shot(step).with(header)), Ok([0, step]), "{height}");
        }
    }
}
