//! What ends up on the page.

use std::sync::atomic::{AtomicUsize, Ordering};

use proptest::prelude::*;
use twinpass_align::{Error, Frame, MarkKind, Options, Stitcher, stitch_unordered};
use twinpass_gpu_core::testing;

use crate::captures::*;

proptest! {
    #![proptest_config(testing::seeded(12))]

    #[test]
    fn bars_appear_once_and_the_button_is_replaced(steps in prop::collection::vec(1..250, 1..5), upwards: bool) {
        let mut tops = vec![0];
        steps.iter().for_each(|step| tops.push(tops[tops.len() - 1] + step));
        let lowest = tops[tops.len() - 1];
        if upwards {
            tops.reverse();
        }
        let page = stitch(&tops.iter().map(|&top| screen(text, top)).collect::<Vec<_>>());
        prop_assert_eq!(page.placements().map(|place| place.y).collect::<Vec<_>>(), tops);
        assert_screens(&page, lowest);
    }
}

#[test]
fn duplicates_and_scrolling_back_add_nothing_twice() {
    let tops = [200, 200, 420, 260, 500, 280, 90, 0, 0];
    assert_screens(&stitch(&tops.map(|top| screen(text, top))), 500);
}

#[test]
fn unordered_frames_keep_their_indices() {
    let tops = [400, 0, 620, 190, 400];
    let load = |index: usize| Ok::<_, Error>(screen(text, tops[index]).frame());
    let page = stitch_unordered(tops.len(), load, &Options::default()).unwrap();
    assert_eq!(page.placements().map(|place| place.y).collect::<Vec<_>>(), tops);
    assert_screens(&page, 620);

    let apart = |index: usize| Ok::<_, Error>(screen(text, [0, 3000, 200][index]).frame());
    assert_eq!(
        stitch_unordered(3, apart, &Options::default()).unwrap_err(),
        Error::NoOverlap { first: 0, second: 1 }
    );
    assert_eq!(stitch_unordered(0, load, &Options::default()).unwrap_err(), Error::NoFrames);
}

#[test]
fn a_page_past_its_limit_is_refused_and_unordered_frames_before_painting() {
    let mut options = Options::default();
    options.max_page_side = 600;
    let (tops, too_large) = ([0, 200, 201], Error::PageTooLarge { width: 260, height: 601 });
    let mut stitcher = Stitcher::new(&options).unwrap();
    let frames = tops.map(|top| screen(text, top).frame());
    assert_eq!(stitcher.push_all(frames.to_vec()), Err(too_large.clone()));
    assert_screens(stitcher.page(), 200);

    let loads = AtomicUsize::new(0);
    let load = |index: usize| {
        loads.fetch_add(1, Ordering::Relaxed);
        Ok::<_, Error>(frames[index].clone())
    };
    assert_eq!(stitch_unordered(3, load, &options).unwrap_err(), too_large);
    assert_eq!(loads.into_inner(), 3);
}

#[test]
fn a_sideways_scroll_keeps_its_frozen_columns_once() {
    let turned = |top| {
        let upright = screen(text, top);
        Capture::new([HEIGHT, WIDTH], |x, y| upright.at(y, x))
    };
    let page = stitch(&[0, 230, 450].map(turned));
    let upright = stitch(&[0, 230, 450].map(|top| screen(text, top))).to_vec();
    assert_page(&page, [HEIGHT + 450, WIDTH], |x, y| Some(upright[(x * WIDTH + y) as usize]));
}

#[test]
fn unequal_padded_frames_leave_the_rest_transparent() {
    let boxes = [[20, 0, 240, 300], [0, 180, 200, 340], [45, 400, 230, 250]];
    let shown = |[left, top, width, height]: [i32; 4], x, y| {
        (left..left + width).contains(&x) && (top..top + height).contains(&y)
    };
    let padded = |area @ [left, top, width, height]: [i32; 4]| {
        let pad = height / 20;
        Capture::new([width + 2 * pad, height + 2 * pad], |x, y| {
            let (x, y) = (x + left - pad, y + top - pad);
            if shown(area, x, y) { text(x, y) } else { [hash(x + y) as u8, 0, 255, 0] }
        })
    };
    let page = stitch(&boxes.map(padded));
    assert_page(&page, [275, 650], |x, y| {
        Some(if boxes.iter().any(|&area| shown(area, x, y)) { text(x, y) } else { [0; 4] })
    });
    assert_eq!(page.placements().map(|place| [place.x, place.y]).next(), Some([5, -15]));
}

#[test]
fn a_section_header_that_swaps_does_not_reach_the_page() {
    let sticky = |top: i32| {
        screen(text, top).with(|x, y| {
            let title =
                (y - HEADER) < 20 && x < 100 && text(x, y - HEADER + top * 20 + 40_000) != PAPER;
            (top > 0 && (HEADER..HEADER + 30).contains(&y)).then_some(if title {
                [0, 0, 0, 255]
            } else {
                [210, 215, 230, 255]
            })
        })
    };
    assert_screens(&stitch(&[0, 200, 410].map(sticky)), 410);
}

#[test]
fn a_sidebar_appears_once_and_the_pointer_not_at_all() {
    const PANEL: [u8; 4] = [225, 230, 240, 255];
    let menu =
        |x, y| if y < 200 && x < 70 && text(x, y + 7000) != PAPER { [0, 0, 0, 255] } else { PANEL };
    let window = |(top, pointer): (i32, i32)| {
        Capture::new([360, 400], |x, y| match (x - 200, y - pointer) {
            (dx, dy @ 0..22) if (0..dy * 2 / 3).contains(&dx) => [200, 0, 0, 255],
            _ if x < 100 => menu(x, y),
            _ => text(x, y + top),
        })
    };
    let page = stitch(&[(0, 260), (250, 110), (500, 100)].map(window));
    assert_page(&page, [360, 900], |x, y| Some(if x < 100 { menu(x, y) } else { text(x, y) }));
    for kind in [MarkKind::Seam, MarkKind::Fixed, MarkKind::Floating] {
        assert!(page.marks().any(|mark| mark.kind == kind), "no {kind:?}");
    }
}

#[test]
fn a_list_s_icons_draw_no_streak_down_its_sidebar() {
    const PANEL: [u8; 4] = [225, 230, 240, 255];
    let is_ink = |x, y: i32| {
        ((4..10).contains(&x) && y % 20 < 16) || ((12..70).contains(&x) && text(x, y) != PAPER)
    };
    let window = |top| {
        Capture::new([360, 400], |x, y| match x {
            100.. => text(x, y + top),
            _ if is_ink(x, y + 7000) => [0, 0, 0, 255],
            _ => PANEL,
        })
    };
    let page = stitch(&[0, 250, 500].map(window));
    assert_page(&page, [360, 900], |x, y| (x < 100 && (400..850).contains(&y)).then_some(PANEL));
}

#[test]
fn a_column_of_identical_entries_is_no_part_of_the_sidebar_beside_it() {
    let page = |x, y: i32| match x {
        ..200 => text(x, y),
        220..260 if y % 20 < 12 => text(x, y % 20),
        _ => PAPER,
    };
    let menu =
        |x, y| if text(x, y + 7000) == PAPER { [225, 230, 240, 255] } else { [0, 0, 0, 255] };
    let is_pane = |x, y| x < 280 && (100..300).contains(&y);
    let window = |top| {
        Capture::new([480, 400], |x, y| if is_pane(x, y) { page(x, y + top) } else { menu(x, y) })
    };
    let stitched = stitch(&[0, 100, 220].map(window));
    assert_page(&stitched, [480, 620], |x, y| {
        (x < 280 && (100..520).contains(&y)).then(|| page(x, y))
    });
}

#[test]
fn rules_that_reach_a_sidebar_stay_part_of_the_page() {
    let page = |x, y: i32| match x {
        _ if y % 20 == 16 => [170, 170, 170, 255],
        ..110 => PAPER,
        _ => text(x, y),
    };
    let menu =
        |x, y| if text(x, y + 7000) == PAPER { [225, 230, 240, 255] } else { [0, 0, 0, 255] };
    let window =
        |top| Capture::new([360, 400], |x, y| if x < 100 { menu(x, y) } else { page(x, y + top) });
    let stitched = stitch(&[0, 240, 460].map(window));
    assert_page(&stitched, [360, 860], |x, y| (x >= 100).then(|| page(x, y)));
}

#[test]
fn a_button_that_touches_an_animation_is_replaced() {
    let is_video = |x, y| (20..WIDTH - 76).contains(&x) && (300..350).contains(&y);
    let shot = |top: i32| {
        let moment = move |x, y| photo((x + 9 * top) as f32, y as f32);
        screen(move |x, y| if is_video(x, y) { moment(x, y) } else { text(x, y) }, top)
    };
    for top in [150, 170, 190, 210] {
        assert_page(&stitch(&[0, top].map(shot)), [WIDTH, HEIGHT + top], |x, y| {
            ((HEADER..HEIGHT).contains(&y) && !is_video(x, y)).then(|| text(x, y))
        });
    }
}

#[test]
fn a_button_beside_a_wide_animation_is_replaced_in_a_short_overlap() {
    let is_video = |x, y| (20..WIDTH - 76).contains(&x) && (336..400).contains(&y);
    let shot = |top: i32| {
        screen(move |x, y| if is_video(x, y) { video(x, y, top) } else { text(x, y) }, top)
    };
    for top in (230..256).step_by(5) {
        assert_page(&stitch(&[0, top].map(shot)), [WIDTH, HEIGHT + top], |x, y| {
            ((HEADER..HEIGHT).contains(&y) && !is_video(x, y)).then(|| text(x, y))
        });
    }
}

#[test]
fn a_header_of_nearly_the_page_s_colour_leaves_no_stripe() {
    for top in 270..290 {
        // The video drives the cut to the start of the overlap.
        let is_video = |x, y| x >= 160 && (top + HEADER + 8..HEIGHT + 20).contains(&y);
        let shot = |top: i32| {
            let tint = |[r, g, b, a]: Rgba| [r, g, b - 6, a];
            let label = |x, y| if y < 20 { text(x, y - 2000) } else { PAPER };
            Capture::of(|x, y| if is_video(x, y) { video(x, y, top) } else { text(x, y) }, [0, top])
                .with(|x, y| (y < HEADER).then(|| tint(label(x, y))))
        };
        assert_page(&stitch(&[0, top].map(shot)), [WIDTH, HEIGHT + top], |x, y| {
            (y >= HEADER && !is_video(x, y)).then(|| text(x, y))
        });
    }
}

#[test]
fn a_video_over_the_changing_columns_of_a_table_is_no_header() {
    let is_video = |x, y| (60..125).contains(&x) && (290..325).contains(&y);
    let shot = |top: i32| {
        let entry =
            |x, y| if x >= 140 && (330..350).contains(&y) { text(x, y) } else { table(x, y) };
        screen(move |x, y| if is_video(x, y) { video(x, y, top) } else { entry(x, y) }, top)
    };
    for top in [220, 240] {
        let page = shot(top);
        assert_page(&stitch(&[shot(0), page.clone()]), [WIDTH, HEIGHT + top], |x, y| {
            ((top + HEADER..HEIGHT).contains(&y) && !is_video(x, y)).then(|| page.at(x, y - top))
        });
    }
}

#[test]
fn a_batch_keeps_the_frames_before_the_one_that_fails() {
    let frames = |tops: &[i32]| tops.iter().map(|&top| screen(text, top).frame()).collect();
    let mut stitcher = Stitcher::new(&Options::default()).unwrap();
    let refusal = |first| Err(Error::NoOverlap { first, second: first + 1 });
    assert_eq!(stitcher.push_all(frames(&[0, 200, 3000, 3200])), refusal(1));
    assert_eq!(stitcher.push_all(frames(&[3000])), refusal(1));
    stitcher.push_all(frames(&[410])).unwrap();
    assert_screens(stitcher.page(), 410);
}

#[test]
fn a_darker_photograph_is_brought_to_the_first_one_s_exposure() {
    let scene = |x: i32, y: i32| photo(x as f32, y as f32);
    let shot = |(left, gain): (i32, f32)| {
        Capture::new([260, 160], |x, y| {
            let [r, g, b, _] = scene(x + left, y).map(|v| (f32::from(v) * gain).round() as u8);
            [r, g, b, 255]
        })
    };
    let page = stitch(&[(0, 1.0), (170, 0.8), (330, 1.1)].map(shot));
    assert_eq!(page.width(), 590);
    for (i, pixel) in (0..).zip(page.to_vec()) {
        let truth = scene(i % 590, i / 590);
        assert!((0..4).all(|c| pixel[c].abs_diff(truth[c]) <= 2), "{pixel:?} for {truth:?} at {i}");
    }
}

#[test]
fn sixteen_bits_survive() {
    let deep = |x, y| {
        let [r, g, b, _] = text(x, y).map(|v| u16::from(v) << 8 | hash(x * 999 + y) as u16 & 255);
        [r, g, b, u16::MAX]
    };
    let rows = |top: i32, count: i32| {
        (0..200 * count).map(|i| deep(i % 200, i / 200 + top)).collect::<Vec<_>>()
    };
    let mut stitcher = Stitcher::new(&Options::default()).unwrap();
    stitcher
        .push_all([0, 120].map(|top| Frame::new(rows(top, 200), 200, 200).unwrap()).into())
        .unwrap();
    assert!(stitcher.finish().unwrap().to_vec() == rows(0, 320));
}

#[test]
fn a_refused_frame_changes_nothing() {
    let mut stitcher = Stitcher::new(&Options::default()).unwrap();
    assert_eq!(stitcher.push(screen(text, 150).frame()).unwrap().y, 0);
    assert_eq!(
        stitcher.push(screen(text, 9000).frame()),
        Err(Error::NoOverlap { first: 0, second: 1 })
    );
    let empty = Frame::new(vec![[0; 4]; 400], 20, 20).unwrap();
    assert_eq!(stitcher.push(empty), Err(Error::FrameTooSmall { frame: 1, width: 0, height: 0 }));
    let placement = stitcher.push(screen(text, 0).frame()).unwrap();
    assert!(placement.y == -150 && placement.confidence > 0.9, "{placement:?}");
    assert_screens(&stitcher.finish().unwrap(), 150);
}

#[test]
fn the_output_crop_trims_each_frame() {
    let mut options = Options::default();
    options.output_crop = 10;
    let mut stitcher = Stitcher::new(&options).unwrap();
    stitcher.push_all([0, 200].map(|top| Capture::of(text, [0, top]).frame()).into()).unwrap();
    let page = stitcher.finish().unwrap();
    assert_page(&page, [WIDTH - 20, HEIGHT + 180], |x, y| Some(text(x + 10, y + 10)));
    assert_eq!(
        page.placements().map(|place| [place.x, place.y]).collect::<Vec<_>>(),
        [[-10, -10], [-10, 190]]
    );
}

#[test]
fn bad_frames_are_typed_errors() {
    assert!(matches!(Frame::<u8>::new(vec![[0; 4]; 5], 3, 2), Err(Error::Core(_))));
    assert!(matches!(
        Frame::<u8>::new(Vec::new(), 100_000, 100_000),
        Err(Error::FrameTooLarge { .. })
    ));
    assert_eq!(
        Stitcher::<u8>::new(&Options::default()).unwrap().finish().unwrap_err(),
        Error::NoFrames
    );
}

#[test]
fn a_crop_past_the_overlap_is_an_error_that_names_the_pair() {
    let mut options = Options::default();
    options.output_crop = 60;
    let load = |index: usize| Ok::<_, Error>(Capture::of(text, [0, [300, 0][index]]).frame());
    assert_eq!(
        stitch_unordered(2, load, &options).unwrap_err(),
        Error::CropLeavesGap { first: 1, second: 0 }
    );
}

#[test]
fn a_selection_in_one_frame_does_not_recolour_the_page() {
    let selected = Capture::of(text, [0, 0]).with(|x, y| {
        (y >= 260).then(|| text(x, y)).map(|[r, g, b, a]| [r - r / 8, g - g / 12, b, a])
    });
    let page = stitch(&[selected, Capture::of(text, [0, 200])]);
    assert_page(&page, [WIDTH, HEIGHT + 200], |x, y| (y >= HEIGHT).then(|| text(x, y)));
}
