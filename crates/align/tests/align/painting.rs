//! Things that stay on the screen, and where they end up on the page.

use twinpass_align::{Options, Stitcher};

use crate::captures::*;

const PANEL: Rgba = [225, 230, 240, 255];

fn menu(x: i32, y: i32) -> Rgba {
    if x < 80 && text(x, y + 7000) != PAPER { [0, 0, 0, 255] } else { PANEL }
}

#[test]
fn a_sticky_sidebar_that_starts_below_the_top_stands_once_and_whole() {
    let window = |top: i32| {
        let start = (70 - top).max(0);
        Capture::new([360, 400], |x, y| match x {
            100.. => text(x, y + top),
            _ if y < start => PAPER,
            _ => menu(x, y - start),
        })
    };
    for tops in [[0, 150, 300], [300, 150, 0], [150, 300, 0]] {
        assert_page(&stitch(&tops.map(window)), [360, 700], |x, y| match (x, y) {
            (100.., _) => Some(text(x, y)),
            (_, 70..400) => Some(menu(x, y - 70)),
            (_, 400..) => Some(PANEL),
            _ => None,
        });
    }
}

#[test]
fn a_page_that_reaches_under_its_sidebar_keeps_that_part() {
    let is_footer = |y| y >= 520;
    let window = |top: i32| {
        Capture::new([360, 400], |x, y| match x {
            ..100 if !is_footer(y + top) => {
                if y < 200 {
                    menu(x, y)
                } else {
                    PANEL
                }
            }
            _ => text(x, y + top),
        })
    };
    assert_page(&stitch(&[0, 200].map(window)), [360, 600], |x, y| match (x, y) {
        (..100, ..200) => Some(menu(x, y)),
        (..100, _) if !is_footer(y) => Some(PANEL),
        _ => Some(text(x, y)),
    });
}

#[test]
fn frozen_rows_and_columns_never_cover_data() {
    let sheet = |x: i32, y: i32| {
        let [r, g, b, a] = text(x, y);
        [if y < 20 { r / 2 } else { r }, if x < 40 { g / 2 } else { g }, b, a]
    };
    let window = |[left, top]: [i32; 2]| {
        let scrolled = |at, frozen, by| if at < frozen { at } else { at + by };
        Capture::new([300, 240], |x, y| sheet(scrolled(x, 40, left), scrolled(y, 20, top)))
    };
    let page = stitch(&[[0, 0], [170, 0], [170, 140], [0, 140]].map(window));
    assert_page(&page, [470, 380], |x, y| Some(sheet(x, y)));
}

#[test]
fn a_pointer_that_rests_in_the_middle_of_a_slow_scroll_leaves_no_trail() {
    let is_pointer = |x, y| (190..212).contains(&y) && (120..120 + (y - 190) * 2 / 3).contains(&x);
    let shot =
        |i| Capture::of(text, [0, 7 * i]).with(|x, y| is_pointer(x, y).then_some([200, 0, 0, 255]));
    let page = stitch(&(0..50).map(shot).collect::<Vec<_>>());
    assert_page(&page, [WIDTH, HEIGHT + 343], |x, y| Some(text(x, y)));
}

#[test]
fn a_picture_that_loaded_replaces_its_placeholder() {
    let picture =
        |x, y| ((20..240).contains(&x) && (230..300).contains(&y)).then(|| video(x, y, 0));
    let loaded = |x, y| picture(x, y).unwrap_or(text(x, y));
    let waiting = |x, y| picture(x, y).map_or(text(x, y), |_| [221, 221, 221, 255]);
    let page = stitch(&[Capture::of(waiting, [0, 0]), Capture::of(loaded, [0, 140])]);
    assert_page(&page, [WIDTH, HEIGHT + 140], |x, y| Some(loaded(x, y)));
}

#[test]
fn exposure_matching_can_be_turned_off() {
    let dimmed = |x: i32, y: i32| {
        let [r, g, b, _] = photo(x as f32, y as f32).map(|v| v - v / 6);
        [r, g, b, 255]
    };
    let mut options = Options::default();
    options.match_exposure = false;
    let mut stitcher = Stitcher::new(&options).unwrap();
    stitcher.push(Capture::of(|x, y| photo(x as f32, y as f32), [0, 0]).frame()).unwrap();
    stitcher.push(Capture::of(dimmed, [0, 250]).frame()).unwrap();
    let page = stitcher.finish().unwrap();
    assert_page(&page, [WIDTH, HEIGHT + 250], |x, y| (y >= HEIGHT).then(|| dimmed(x, y)));
}

#[test]
fn print_on_a_transparent_background_is_placed_and_stays_so() {
    for ink in [0, 255] {
        let cutout = |x, y| if text(x, y) == PAPER { [0; 4] } else { [ink, ink, ink, 255] };
        let line = |y, top| if y < 40 { y + 9000 } else { y + top };
        let shot = |top| Capture::new([WIDTH, HEIGHT], |x, y| cutout(x, line(y, top)));
        assert_eq!(shift(&shot(0), &shot(207)), Ok([0, 207]));
        let page = stitch(&[0, 207, 390].map(shot));
        assert_page(&page, [WIDTH, HEIGHT + 390], |x, y| Some(cutout(x, line(y, 0))));
    }
}

#[test]
fn the_page_does_not_keep_what_shows_through_a_translucent_header() {
    let page = |x, y| if (200..400).contains(&x) { text(x, y) } else { PAPER };
    let shot = |top: i32| {
        Capture::new([600, HEIGHT], |x, y| match page(x, y + top) {
            colour if y < 63 && colour != PAPER => [228, 228, 228, 255],
            colour => colour,
        })
    };
    for tops in [[0, 178, 420], [420, 178, 0]] {
        assert_page(&stitch(&tops.map(shot)), [600, HEIGHT + 420], |x, y| {
            (y >= 63).then(|| page(x, y))
        });
    }
}

#[test]
fn a_header_that_comes_with_a_turn_back_stays_out_of_the_page() {
    let page = |x, y| if y < 330 { text(x, y) } else { PAPER };
    let header = |_, y| (y < 90).then_some([30, 80, 140, 255]);
    let [first, second, back] = [0, 250, 100].map(|top| Capture::of(page, [0, top]));
    let stitched = stitch(&[first, second, back.with(header)]);
    assert_page(&stitched, [WIDTH, HEIGHT + 250], |x, y| Some(page(x, y)));
}

#[test]
fn a_thumb_that_only_one_frame_has_gives_way_to_the_other() {
    let page = |x, y| if x < WIDTH - 30 { text(x, y) } else { PAPER };
    let thumb = |x, y| (x >= WIDTH - 8 && (50..210).contains(&y)).then_some([150, 150, 150, 255]);
    let shots = [Capture::of(page, [0, 0]), Capture::of(page, [0, 100]).with(thumb)];
    assert_page(&stitch(&shots), [WIDTH, HEIGHT + 100], |x, y| Some(page(x, y)));
}
