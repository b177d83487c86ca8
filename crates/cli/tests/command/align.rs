//! `twinpass align`.

use std::io::Cursor;

use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, GrayImage, ImageEncoder, ImageFormat, Luma};
use serde_json::Value;

use crate::harness::{Folder, backends};

/// Rows of a page of made-up glyphs.
fn rows(width: u32, top: u32, height: u32) -> DynamicImage {
    DynamicImage::ImageLuma8(GrayImage::from_fn(width, height, |x, y| {
        let mixed = ((y + top) / 16 * 100 + x / 10 + 1).wrapping_mul(0x9e37_79b1);
        let glyph = (mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b) >> 4;
        let (column, row) = (x % 10 / 2, (y + top) % 16 / 2);
        Luma([if column < 4 && row < 6 && glyph >> (row * 4 + column) & 1 == 1 { 30 } else { 245 }])
    }))
}

fn encoded(picture: &DynamicImage, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    picture.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// A folder with a.png, b.png and c.png, 120 rows apart, and far.png.
fn captures() -> Folder {
    let folder = Folder::new();
    for (name, top) in [("a.png", 0), ("b.png", 120), ("c.png", 240), ("far.png", 2000)] {
        folder.write(name, encoded(&rows(160, top, 200), ImageFormat::Png));
    }
    folder
}

fn tops(stdout: &str) -> Vec<i64> {
    let report: Value = serde_json::from_str(stdout).unwrap();
    report["frames"].as_array().unwrap().iter().map(|frame| frame["y"].as_i64().unwrap()).collect()
}

fn picture(folder: &Folder, name: &str) -> DynamicImage {
    image::load_from_memory(&folder.read(name)).unwrap()
}

#[test]
fn stitches_exactly_and_reports_in_argument_order() {
    let folder = captures();
    for backend in backends() {
        let outcome = folder.succeeds(&format!("align c.png a.png b.png --unordered -o page.png --json --explain why.png --backend {backend}"));
        assert_eq!(tops(&outcome.stdout), [240, 0, 120]);
        let report: Value = serde_json::from_str(&outcome.stdout).unwrap();
        assert_eq!(
            (&report["height"], &report["frames"][0]["path"]),
            (&440.into(), &"c.png".into())
        );
        assert_eq!(picture(&folder, "page.png").to_luma8(), rows(160, 0, 440).to_luma8());
        assert!(
            picture(&folder, "why.png").to_rgb8().pixels().any(|pixel| pixel.0 == [230, 30, 40])
        );
    }
}

#[test]
fn every_option_is_accepted_and_checked() {
    let folder = captures();
    let options =
        "--direction vertical --window 6 --match intensity --input-crop 4 --output-crop 5";
    assert_eq!(
        tops(&folder.succeeds(&format!("align a.png b.png -o page.jpg --json {options}")).stdout),
        [-5, 115]
    );
    assert_eq!(picture(&folder, "page.jpg").height(), 310);
    folder.fails("align a.png b.png -o out.png --direction horizontal", 3, &["a.png", "b.png"]);
    folder.fails("align a.png b.png -o out.png --window 0", 2, &["--window"]);
    folder.fails("align a.png b.png -o out.bmp", 2, &["out.bmp"]);
    folder.fails("align a.png b.png -o a.png", 2, &["also an input"]);
    folder.fails("align a.png b.png -o out.png --input-crop 90", 1, &["a.png", "visible"]);
}

#[test]
fn a_refusal_names_the_pair() {
    let folder = captures();
    folder.fails("align a.png b.png far.png -o out.png", 3, &["b.png and far.png do not overlap"]);
    folder.fails("align a.png far.png b.png --unordered -o out.png", 3, &["a.png and far.png"]);
    let line = rows(160, 0, 48).into_luma8();
    for (name, top) in [("p.png", 0), ("q.png", 70)] {
        let periodic = GrayImage::from_fn(160, 300, |x, y| line[(x, (y + top) % 48)]);
        folder.write(name, encoded(&periodic.into(), ImageFormat::Png));
    }
    folder.fails("align p.png q.png -o out.png", 3, &["p.png and q.png is ambiguous"]);
}

#[test]
fn a_bad_frame_is_named_and_never_skipped() {
    let folder = captures();
    let (png, jpeg) = (folder.read("b.png"), encoded(&rows(160, 120, 200), ImageFormat::Jpeg));
    folder.write("empty.png", []);
    folder.write("cut.png", &png[..png.len() / 2]);
    folder.write("cut.jpg", &jpeg[..jpeg.len() / 2]);
    folder.write("text.png", "not a picture");
    folder.write("huge.pgm", "P5 100000 100000 255 ");
    let causes = [
        ("missing.png", "cannot read"),
        ("empty.png", "empty"),
        ("cut.png", "truncated"),
        ("cut.jpg", "truncated"),
        ("text.png", "not a PNG"),
        ("huge.pgm", "100000x100000"),
    ];
    for (name, cause) in causes {
        folder.fails(&format!("align a.png {name} b.png -o out.png"), 1, &[name, cause]);
        folder.fails(&format!("align a.png far.png {name} -o out.png"), 1, &[name, cause]);
    }
}

#[test]
fn mutated_files_end_in_a_status_and_never_a_panic() {
    let folder = captures();
    let mut state = 1u32;
    let mut random = |below: usize| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (state >> 8) as usize % below
    };
    for format in [
        ImageFormat::Png,
        ImageFormat::Jpeg,
        ImageFormat::Gif,
        ImageFormat::Tiff,
        ImageFormat::WebP,
    ] {
        let whole = encoded(&rows(160, 120, 200).to_rgb8().into(), format);
        for round in 0..6 {
            let mut bytes = whole.clone();
            let at = random(if round % 3 == 0 { 60 } else { bytes.len() });
            if round % 3 == 2 {
                bytes.truncate(at)
            } else {
                bytes[at] = random(256) as u8
            }
            folder.write("mutant", bytes);
            let outcome = folder.run("align a.png mutant -o out.png");
            assert!(matches!(outcome.status, Some(0 | 1 | 3)), "{format:?} at {at}: {outcome:?}");
        }
    }
}

#[test]
fn files_as_they_are_saved_give_the_same_page() {
    let folder = captures();
    let frame = rows(160, 120, 200);
    folder.write("deep.png", encoded(&frame.to_rgb16().into(), ImageFormat::Png));
    folder.write("palette.gif", encoded(&frame.to_rgb8().into(), ImageFormat::Gif));
    folder.write("misnamed.jpg", encoded(&frame.to_luma_alpha8().into(), ImageFormat::Png));
    for name in ["deep.png", "palette.gif", "misnamed.jpg"] {
        folder.succeeds(&format!("align a.png {name} c.png -o page.png"));
        let page = picture(&folder, "page.png");
        assert_eq!(page.to_rgb8(), rows(160, 0, 440).to_rgb8(), "{name}");
        assert_eq!(page.color() == image::ColorType::Rgb16, name == "deep.png");
    }

    // Stored on its side, with EXIF orientation 6: turn a quarter clockwise to view.
    let mut turned = Vec::new();
    let mut encoder = JpegEncoder::new_with_quality(&mut turned, 85);
    let exif = b"MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    encoder.set_exif_metadata(exif.to_vec()).unwrap();
    frame.rotate270().write_with_encoder(encoder).unwrap();
    folder.write("turned.jpg", turned);
    assert_eq!(
        tops(&folder.succeeds("align a.png turned.jpg c.png -o page.png --json").stdout),
        [0, 120, 240]
    );
}

#[test]
fn a_page_200_000_rows_tall_is_a_png_and_no_jpeg() {
    let folder = Folder::new();
    let names: Vec<String> = (0..22).map(|index| format!("{index}.pgm")).collect();
    for (index, name) in (0..).zip(&names) {
        folder.write(name, encoded(&rows(64, index * 9100, 10_000), ImageFormat::Pnm));
    }
    let frames = names.join(" ");
    folder.fails(&format!("align {frames} -o page.jpg"), 1, &["JPEG", "65500"]);
    let unordered = format!("align --unordered {} -o page.jpg", names[..8].join(" "));
    folder.fails(&unordered, 1, &["JPEG", "65500", "64x73700"]);
    folder.succeeds(&format!("align {frames} -o page.png"));
    assert!(picture(&folder, "page.png").to_luma8() == rows(64, 0, 201_100).to_luma8());
}

#[test]
fn a_folder_is_a_recording_in_natural_order_and_none_of_it_is_overwritten() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("shots")).unwrap();
    for (name, top) in [("9", 0), ("10", 120), ("11", 240)] {
        folder.write(&format!("shots/{name}.png"), encoded(&rows(160, top, 200), ImageFormat::Png));
    }
    folder.write("shots/12.png", encoded(&GrayImage::new(160, 200).into(), ImageFormat::Png));
    folder.write("shots/notes.txt", "not a frame");
    for name in ["page.png", "page.tif", "page.webp"] {
        let outcome = folder.succeeds(&format!("align shots -o {name} --json"));
        let report: Value = serde_json::from_str(&outcome.stdout).unwrap();
        assert_eq!(
            (&report["frames"][2]["y"], &report["frames"][3]["y"]),
            (&240.into(), &Value::Null)
        );
        assert!(outcome.stderr.contains("12.png does not show the page"), "{outcome:?}");
        assert_eq!(picture(&folder, name).to_luma8(), rows(160, 0, 440).to_luma8());
    }
    assert_eq!(picture(&folder, "page.png").color(), image::ColorType::L8);
    folder.fails("align shots -o shots/10.png", 2, &["also an input"]);
}

#[test]
fn a_gap_is_explained_written_in_pieces_and_closed_by_a_layout() {
    let folder = captures();
    let outcome =
        folder.run("align a.png b.png far.png -o out.png --partial --json --explain why.png");
    assert_eq!((outcome.status, tops(&outcome.stdout)), (Some(3), vec![0, 120, 0]));
    assert!(!folder.path("out.png").exists());
    assert_eq!(picture(&folder, "out-1.png"), rows(160, 0, 320));
    assert_eq!(picture(&folder, "out-2.png"), rows(160, 2000, 200));
    assert!(picture(&folder, "why.png").width() >= 160);

    let mut report: Value = serde_json::from_str(&outcome.stdout).unwrap();
    report["frames"][2]["y"] = 320.into();
    folder.write("layout.json", report.to_string());
    folder.succeeds("align a.png b.png far.png -o out.png --layout layout.json");
    assert_eq!(picture(&folder, "out.png").crop_imm(0, 320, 160, 200), rows(160, 2000, 200));
    folder.fails("align a.png b.png -o other.png --layout layout.json", 1, &["3 frames"]);
}

#[cfg(unix)]
#[test]
fn a_video_without_ffmpeg_says_so() {
    let folder = Folder::new();
    folder.write("scroll.mp4", b"\0\0\0\x18ftypisom");
    let outcome = folder.run_after("PATH=.", "align scroll.mp4 -o page.png");
    assert_eq!(outcome.status, Some(1));
    assert!(outcome.stderr.contains("scroll.mp4 is a video, which needs ffmpeg"), "{outcome:?}");
}
