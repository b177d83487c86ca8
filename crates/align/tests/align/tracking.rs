//! Captures with short steps, and what capture tools ask of the stitcher.

use twinpass_align::{
    Direction, Error, Frame, Layout, MarkKind, Options, PixelOrder, Placement, Rect, Stitcher,
};

use crate::captures::*;

/// A window on the text, `top` rows down, as a scaler draws it between two rows.
pub(crate) fn between_rows(top: f64) -> Capture {
    let (row, share) = (top.floor() as i32, top - top.floor());
    let mixed = |x, y| {
        let [a, b] = [0, 1].map(|next| text(x, y + next));
        [0, 1, 2, 3].map(|c| (f64::from(a[c]) * (1.0 - share) + f64::from(b[c]) * share) as u8)
    };
    screen(mixed, row)
}

fn stitcher() -> Stitcher {
    Stitcher::new(&Options::default()).unwrap()
}

#[test]
fn steps_of_a_fraction_of_a_pixel_add_up() {
    for step in [0.3, 2.4, -12.5] {
        let mut stitcher = stitcher();
        for i in 0..60 {
            let truth = f64::from(i) * step;
            let place = stitcher.push(between_rows(1000.0 + truth).frame()).unwrap();
            let found = f64::from(place.y) + f64::from(place.fraction[1]);
            assert!(place.x == 0 && (found - truth).abs() < 0.25, "{place:?} for {truth}");
        }
    }
}

#[test]
fn a_tracked_scroll_is_exact_and_each_push_says_what_it_added() {
    let tops = [100, 100, 103, 112, 140, 190, 260, 301, 310, 310, 290, 220, 130, 60, 10, 0, 4];
    let (mut stitcher, mut reached) = (stitcher(), [100, 100]);
    for (i, top) in tops.into_iter().enumerate() {
        let place = stitcher.push(screen(text, top).frame()).unwrap();
        let rows = (reached[0] - top).max(top - reached[1]).max(0) as u32;
        reached = [reached[0].min(top), reached[1].max(top)];
        assert_eq!((place.y, place.fraction), (top - 100, [0.0; 2]));
        assert_eq!(place.grown, if i == 0 { [WIDTH as u32, HEIGHT as u32] } else { [0, rows] });
        assert_eq!(stitcher.page().height() as i32, HEIGHT + reached[1] - reached[0]);
    }
    let page = stitcher.finish().unwrap();
    assert!(page.to_vec() == stitch(&tops.map(|top| screen(text, top))).to_vec());
    assert_screens(&page, 310);
}

#[test]
fn a_table_that_jumps_in_a_tracked_scroll_is_refused() {
    let mut stitcher = stitcher();
    for top in [0, 7, 20, 40, 60] {
        assert_eq!(stitcher.push(Capture::of(table, [0, top]).frame()).unwrap().y, top);
    }
    let refusal = stitcher.push(Capture::of(table, [0, 1060]).frame()).unwrap_err();
    assert_eq!(refusal.refused_pair(), Some([4, 5]));
}

#[test]
fn rows_that_come_again_near_the_forecast_do_not_hide_a_long_step() {
    // Below a heading, all but a number repeats every 140 rows.
    let is_unique = |x, y| y < 120 || (70..110).contains(&x);
    let orders = |x, y: i32| text(x, if is_unique(x, y) { y } else { 1400 + y % 140 });
    let mut stitcher = stitcher();
    for top in [220, 180, 0] {
        assert_eq!(stitcher.push(Capture::of(orders, [0, top]).frame()).unwrap().y, top - 220);
    }
}

#[test]
fn a_video_that_pans_in_a_page_at_rest_does_not_move_it() {
    let shot = |top: i32, time: i32| {
        let moment = |x, y| photo(x as f32, (y + 5 * time) as f32);
        screen(
            |x, y| if x < 130 && (130..230).contains(&y) { moment(x, y) } else { text(x, y) },
            top,
        )
    };
    let mut stitcher = stitcher();
    for (time, top) in [(0, 0), (0, 10), (0, 30), (1, 30), (2, 30), (3, 30), (3, 50)] {
        assert_eq!(stitcher.push(shot(top, time).frame()).unwrap().y, top);
    }
}

#[test]
fn capture_buffers_are_taken_in_their_own_order_and_stride() {
    const STRIDE: i32 = WIDTH + 12;
    let orders = [(PixelOrder::Bgrx, 0), (PixelOrder::Bgra, 255)];
    let mut stitcher = stitcher();
    for (top, (order, last)) in [0, 200].into_iter().zip(orders) {
        let rgba = screen(text, top);
        let buffer = Capture::new([STRIDE, HEIGHT], |x, y| {
            let [r, g, b, _] = rgba.at(x % WIDTH, y);
            [b, g, r, last]
        });
        let (bytes, [width, height]) =
            (buffer.pixels.into_flattened(), rgba.size.map(|v| v as u32));
        stitcher
            .push(Frame::from_samples(bytes, width, height, STRIDE as usize, order).unwrap())
            .unwrap();
    }
    assert_screens(&stitcher.finish().unwrap(), 200);
}

#[test]
fn hints_choose_between_two_panes_and_between_up_and_down() {
    let panes = |top: i32| {
        Capture::new([520, HEIGHT], |x, y| text(x, y + if x < 260 { top } else { -top }))
    };
    let place = |options: Options, ignored: Rect| -> Result<i32, Error> {
        let mut stitcher = Stitcher::new(&options).unwrap();
        stitcher.push(panes(0).frame().ignore(ignored)).unwrap();
        stitcher.push(panes(150).frame().ignore(ignored)).map(|place| place.y)
    };
    let (plain, left) = (Options::default(), Rect::new(0, 0, 260, 400));
    let (mut region, mut down, mut up) = (plain, plain, plain);
    (region.region, down.direction, up.direction) = (Some(left), Direction::Down, Direction::Up);
    assert_eq!(place(region, Rect::default()), Ok(150));
    assert_eq!(place(plain, left), Ok(-150));
    assert!(place(down, left).is_err());
    assert_eq!(place(up, left), Ok(-150));
}

#[test]
fn an_ignored_rectangle_gives_way_to_another_frame() {
    let marked = |top, row: i32| {
        let is_marked = |x, y| x < 200 && (row..row + 30).contains(&y);
        let frame =
            Capture::of(text, [0, top]).with(|x, y| is_marked(x, y).then(|| video(x, y, top)));
        frame.frame().ignore(Rect::new(0, row as u32, 200, 30))
    };
    let mut stitcher = stitcher();
    stitcher.push_all(vec![marked(0, 200), marked(200, 170)]).unwrap();
    assert_page(&stitcher.finish().unwrap(), [WIDTH, HEIGHT + 200], |x, y| Some(text(x, y)));
}

#[test]
fn a_layout_can_be_corrected_and_painted_again() {
    let tops = [0, 180, 5000, 390];
    let load = |index: usize| Ok::<_, Error>(screen(text, tops[index]).frame());
    let first_two = stitch(&[screen(text, 0), screen(text, 180)]);
    let mut layout: Layout = first_two.placements().collect();
    assert!(layout.paint(load, &Options::default()).unwrap().to_vec() == first_two.to_vec());

    layout.frames.extend([None, Some(Placement::new(0, 390))]);
    let page = layout.paint(load, &Options::default()).unwrap();
    assert_eq!(page.placements().map(|place| place.y).collect::<Vec<_>>(), [0, 180, 390]);
    assert_screens(&page, 390);

    layout.frames[0] = Some(Placement::new(i32::MIN, i32::MAX));
    assert!(matches!(layout.paint(load, &Options::default()), Err(Error::PageTooLarge { .. })));
    assert_eq!(Layout::default().paint(load, &Options::default()).unwrap_err(), Error::NoFrames);
}

#[test]
fn a_refused_pair_is_drawn_side_by_side() {
    let mut stitcher = stitcher();
    stitcher.push(screen(text, 0).frame()).unwrap();
    assert!(stitcher.refused_pair().is_none());
    stitcher.push(screen(text, 3000).frame()).unwrap_err();
    let pair = stitcher.refused_pair().unwrap();
    assert!(pair.width() > 2 * WIDTH as u32 || pair.height() > 2 * HEIGHT as u32);
    assert!(pair.marks().any(|mark| mark.kind == MarkKind::Changing));
}

#[test]
fn twelve_bits_in_sixteen_are_matched_and_kept() {
    // The first frame is dim enough to fit in 10 bits.
    let deep = |x, y| {
        let [r, g, b, _] = text(x, y).map(|v| u16::from(v) * if y < 230 { 4 } else { 16 });
        [r, g, b, u16::MAX]
    };
    let rows = |top: i32, count: i32| -> Vec<_> {
        (0..200 * count).map(|i| deep(i % 200, i / 200 + top)).collect()
    };
    let load = |index: usize| Frame::new(rows(110 * index as i32, 200), 200, 200);
    let mut stitcher = Stitcher::new(&Options::default()).unwrap();
    stitcher.push_all((0..3).map(|index| load(index).unwrap()).collect()).unwrap();
    assert!(stitcher.finish().unwrap().to_vec() == rows(0, 420));
    let unordered = twinpass_align::stitch_unordered(3, load, &Options::default()).unwrap();
    assert!(unordered.to_vec() == rows(0, 420));
}
