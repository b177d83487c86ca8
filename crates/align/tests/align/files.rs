//! From files to the page.

use std::io::Write;
use std::ops::ControlFlow;
use std::process::{Command, Stdio};

use twinpass_align::files::{
    self, Error, Format, Input, Pixels, Progress, Settings, Stitched, Tags, Warning,
};
use twinpass_picture::{Channels, Colour, Conversion, Encoding, Primaries, Rows, Transfer};

use crate::captures::*;
use crate::tracking::between_rows;

fn encoded(capture: &Capture, format: Format, tags: Tags) -> Vec<u8> {
    let ([width, height], mut file) = (capture.size.map(|side| side as u32), Vec::new());
    let rows = Rows::new(width, height, Channels::Rgba, capture.pixels.as_flattened()).unwrap();
    twinpass_picture::write(&mut file, format, &rows, &Encoding::from(tags)).unwrap();
    file
}

fn png(name: &str, capture: &Capture) -> Input {
    Input::bytes(name, encoded(capture, Format::Png, Tags::default()))
}

/// One file that holds all the frames.
fn joined(frames: &[Capture]) -> Vec<u8> {
    frames.iter().flat_map(|frame| encoded(frame, Format::Pnm, Tags::default())).collect()
}

/// The frames as ffmpeg encodes them with these options.
fn ffmpeg(frames: &[Capture], options: &str) -> Vec<u8> {
    let arguments = format!("-v error -f ppm_pipe -i - -threads 1 {options} -");
    let mut command = Command::new("ffmpeg");
    command.args(arguments.split(' ')).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().expect("the tests of video need ffmpeg");
    let (mut pipe, bytes) = (child.stdin.take().unwrap(), joined(frames));
    std::thread::spawn(move || pipe.write_all(&bytes));
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    output.stdout
}

fn stitched(inputs: &[Input]) -> Stitched {
    files::stitch(inputs, &Settings::default()).unwrap()
}

fn tops(page: &Stitched) -> Vec<Option<i32>> {
    page.frames().map(|(_, place)| place.map(|place| place.y)).collect()
}

fn eight(page: &Stitched) -> &twinpass_align::Page {
    let Pixels::Eight(page) = page.pixels() else { panic!("the page has 16 bits") };
    page
}

fn written(page: &Stitched, format: Format) -> twinpass_picture::Picture {
    let mut file = Vec::new();
    page.write(&mut file, format).unwrap();
    twinpass_picture::read(&file).unwrap()
}

/// A system's controls over a dark screen.
fn controls() -> Capture {
    let is_button = |x, y| x % 80 > 30 && y % 90 > 40;
    Capture::of(|x, y| if is_button(x, y) { [60, 90, 200, 255] } else { [50, 50, 50, 255] }, [0, 0])
}

#[test]
fn screenshots_give_the_reference_picture_in_each_lossless_format() {
    let window = |top| {
        let page = screen(text, top);
        let menu = |x, y| if y < 140 && x < 50 { text(x, y + 7000) } else { [225, 230, 240, 255] };
        Capture::new(
            [WIDTH + 60, HEIGHT],
            |x, y| if x < 60 { menu(x, y) } else { page.at(x - 60, y) },
        )
    };
    let page = stitched(&[0, 210, 400].map(|top| png("shot.png", &window(top))));
    let reference = twinpass_picture::read(include_bytes!("reference.png")).unwrap();
    for format in [Format::Png, Format::Tiff, Format::WebP] {
        let picture = written(&page, format);
        assert_eq!(picture.channels, Channels::Rgb);
        assert!(picture.samples == reference.samples, "{format}");
    }
}

#[test]
fn junk_frames_of_a_recording_are_left_out_and_reported() {
    let blank = |level| Capture::of(|_, _| [level, level, level, 255], [0, 0]);
    let page = |top| screen(text, top);
    let frames = [
        blank(0),
        controls(),
        page(0),
        controls(),
        page(30),
        blank(255),
        page(200),
        page(410),
        controls(),
    ];
    let page = stitched(&[Input::bytes("scroll.ppm", joined(&frames))]);
    assert_eq!(
        tops(&page),
        [None, None, Some(0), None, Some(30), None, Some(200), Some(410), None]
    );
    assert_screens(eight(&page), 410);
    let warnings = page.warnings();
    assert!(
        matches!(&warnings[..], [Warning::LeftOut { frames, .. }, _, _, _] if *frames == (0..2))
    );
    assert!(warnings[0].to_string().starts_with("frames 0 to 1 of scroll.ppm"));

    let mut settings = Settings::default();
    settings.layout = Some(page.layout());
    let again = files::stitch(&[Input::bytes("scroll.ppm", joined(&frames))], &settings).unwrap();
    assert!(tops(&again) == tops(&page) && again.to_rgba8() == page.to_rgba8());
}

#[test]
fn a_gap_is_refused_even_before_the_last_frame_and_has_its_pieces() {
    for (frames, heights) in
        [(&[0, 200, 3000, 3150][..], [600, 550]), (&[0, 200, 3000], [600, 400])]
    {
        let frames: Vec<_> = frames.iter().map(|&top| screen(text, top)).collect();
        let mut settings = Settings::default();
        settings.partial = true;
        let error =
            files::stitch(&[Input::bytes("gap.ppm", joined(&frames))], &settings).unwrap_err();
        assert!(error.to_string().contains("frame 1 of gap.ppm and frame 2 of gap.ppm"), "{error}");
        let Error::Refused(refusal) = error else { panic!("{error}") };
        assert_eq!(refusal.pieces.iter().map(Stitched::height).collect::<Vec<_>>(), heights);
        assert_eq!(tops(&refusal.pieces[1])[..3], [None, None, Some(0)]);
        assert!(refusal.pair.is_some());
    }
}

#[test]
fn a_shell_s_order_is_placed_and_reported_as_given() {
    let shot = |number: i32| png(&format!("shot{number}.png"), &screen(text, 200 * (number - 8)));
    let page = stitched(&[10, 11, 8, 9].map(shot));
    assert_eq!(tops(&page), [400, 600, 0, 200].map(Some));
    assert_screens(eight(&page), 600);
}

#[test]
fn tags_are_kept_and_other_colour_spaces_converted() {
    let wide = Colour::new(Primaries::DisplayP3, Transfer::Srgb);
    let conversion = Conversion::new(&Colour::srgb(), &wide).unwrap();
    let striped = |x, y| if x < 30 { [224, 40, 40, 255] } else { text(x, y) };
    let in_wide = |mut capture: Capture| {
        conversion.apply(&mut capture.pixels);
        capture
    };
    let mut tags = Tags::from(wide);
    tags.density = twinpass_picture::Density::from_dpi(144.0, 144.0);
    let first = encoded(&in_wide(Capture::of(striped, [0, 0])), Format::Png, tags.clone());
    let page =
        stitched(&[Input::bytes("a.png", first), png("b.png", &Capture::of(striped, [0, 250]))]);
    let picture = written(&page, Format::Png);
    assert_eq!(picture.tags, tags);
    assert!(picture.into_rgba8() == in_wide(Capture::new([WIDTH, HEIGHT + 250], striped)).pixels);
}

#[test]
fn a_compressed_video_with_a_varying_rate_is_tracked_without_drift() {
    let truth: Vec<f64> = (0..40).map(|i| 190.0 * (1.0 - (f64::from(i) / 13.0).cos())).collect();
    let mut frames: Vec<_> = truth.iter().map(|&top| between_rows(top)).collect();
    frames.push(controls());
    let video = ffmpeg(&frames, "-vf setpts=N*N+N -r 1000 -c:v mpeg4 -q:v 6 -f matroska");
    let found = tops(&stitched(&[Input::bytes("scroll.mkv", video.clone())]));
    assert_eq!((found.len(), found[40]), (41, None));
    for (found, truth) in found.into_iter().zip(truth) {
        assert!((f64::from(found.unwrap()) - truth).abs() < 0.9, "{found:?} for {truth}");
    }

    let cut = Input::bytes("cut.mkv", video[..video.len() / 2].to_vec());
    assert!(matches!(files::stitch(&[cut], &Settings::default()), Err(Error::Video { .. })));
}

#[test]
fn a_video_may_start_on_a_dark_screen_with_little_detail() {
    let is_button = |x, y| (100..160).contains(&x) && (8..30).contains(&y);
    let dark = Capture::of(|x, y| if is_button(x, y) { PAPER } else { [50, 50, 50, 255] }, [0, 0]);
    let scroll = [0, 0, 10, 40, 90].map(|top| Capture::of(text, [0, top]));
    let video = ffmpeg(&[&[dark], &scroll[..]].concat(), "-c:v mpeg4 -q:v 4 -f matroska");
    let found = tops(&stitched(&[Input::bytes("scroll.mkv", video)]));
    assert_eq!(found, [None, Some(0), Some(0), Some(10), Some(40), Some(90)]);
}

#[test]
fn a_playlist_is_not_followed() {
    let list = Input::bytes("list.mp4", b"ffconcat version 1.0\nfile other.mp4\n".to_vec());
    assert!(matches!(files::stitch(&[list], &Settings::default()), Err(Error::Picture { .. })));
}

#[test]
fn a_job_can_be_cancelled() {
    let mut settings = Settings::default();
    settings.progress = Some(Progress::new(|_, _| ControlFlow::Break(())));
    let outcome = files::stitch(&[png("a.png", &screen(text, 0))], &settings);
    assert!(matches!(outcome, Err(Error::Cancelled)));
}

#[test]
fn a_fade_does_not_dim_the_page() {
    let first = screen(text, 0);
    let faded = |eighths: u8| first.with(|x, y| Some(first.at(x, y).map(|v| v / 8 * eighths)));
    let scroll = [0, 0, 0, 40, 80, 120, 160, 200, 200].map(|top| screen(text, top));
    let frames: Vec<_> = (4..8).map(faded).chain(scroll).collect();
    let video = ffmpeg(&frames, "-c:v png -f mov -movflags frag_keyframe+empty_moov");
    assert_screens(eight(&stitched(&[Input::bytes("scroll.mov", video)])), 200);
}

#[test]
fn a_compressed_table_is_tracked_by_the_few_cells_that_differ() {
    let truth = [0, 0, 72, 72, 132, 132, 172, 250];
    let video = ffmpeg(&truth.map(|top| screen(table, top)), "-c:v mpeg4 -q:v 8 -f matroska");
    assert_eq!(tops(&stitched(&[Input::bytes("table.mkv", video)])), truth.map(Some));
}

#[test]
fn a_video_s_pixels_are_made_square() {
    let frames = [0, 30, 90].map(|top| screen(text, top));
    let video = ffmpeg(&frames, "-vf scale=iw/2:ih,setsar=2 -c:v mpeg4 -q:v 2 -f matroska");
    let page = stitched(&[Input::bytes("narrow.mkv", video)]);
    assert_eq!([page.width(), page.height()], [WIDTH as u32, HEIGHT as u32 + 90]);
}

/// A dark panel, pulled down by `depth` rows over the page at `top`.
fn under_a_panel([top, depth]: [i32; 2]) -> Capture {
    let panel = |x, y| if text(x, y + 9000) == PAPER { [30, 30, 40, 255] } else { PAPER };
    Capture::of(text, [0, top]).with(|x, y| (y < depth).then(|| panel(x, y - depth)))
}

#[test]
fn a_panel_that_slides_over_a_recording_is_no_scroll() {
    let opening = [6, 20, 45, 80, 125, 175, 225, 275, 320, 355, 380, 394, 400, 400, 400];
    let open = |top: i32| opening.map(|depth| [top, depth]).to_vec();
    let close = |top: i32| open(top).into_iter().rev().chain([[top, 0]; 2]).collect::<Vec<_>>();
    let scroll = |from: i32| (0..=8).chain([8]).map(|i| [from + 60 * i, 0]).collect::<Vec<_>>();
    // A panel that comes and goes may leave the page in two pieces, or a piece of two frames.
    for (steps, travel, may_refuse) in [
        ([scroll(0), open(480)].concat(), 480, false),
        ([close(0), scroll(0)].concat(), 480, false),
        ([scroll(0), open(480), close(480), scroll(480)].concat(), 960, true),
        ([vec![[0, 0]; 2], open(0), close(0), scroll(0)].concat(), 480, true),
    ] {
        let frames: Vec<_> = steps.iter().copied().map(under_a_panel).collect();
        let video = ffmpeg(&frames, "-c:v png -f mov -movflags frag_keyframe+empty_moov");
        let page = match files::stitch(&[Input::bytes("scroll.mov", video)], &Settings::default()) {
            Ok(page) => page,
            Err(Error::Refused(_)) if may_refuse => continue,
            Err(error) => panic!("{error}"),
        };
        for (found, [top, depth]) in tops(&page).into_iter().zip(&steps) {
            let may_be_left_out = *depth > 0 || may_refuse;
            assert!(found.map_or(may_be_left_out, |y| y == *top), "{:?}", tops(&page));
        }
        assert_page(eight(&page), [WIDTH, HEIGHT + travel], |x, y| Some(text(x, y)));
    }
}

#[test]
fn a_scroll_goes_on_after_a_sidebar_has_come_to_its_end() {
    let steps: Vec<i32> = (0..=12).map(|i| 60 * i).chain([750, 765, 770, 770]).collect();
    for end in [180, 540] {
        let shot = |&top: &i32| {
            let sidebar = |x, y| (x < 100).then(|| text(x, 9000 + y + top.min(end)));
            Capture::of(text, [0, top]).with(sidebar)
        };
        let frames: Vec<_> = steps.iter().map(shot).collect();
        let video = ffmpeg(&frames, "-c:v png -f mov -movflags frag_keyframe+empty_moov");
        let page =
            files::stitch(&[Input::bytes("scroll.mov", video)], &Settings::default()).unwrap();
        assert_eq!(tops(&page), steps.iter().copied().map(Some).collect::<Vec<_>>(), "{end}");
    }
}
