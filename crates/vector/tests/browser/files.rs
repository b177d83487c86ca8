//! Pictures, and what a document may read.

use std::fs;

use twinpass_picture::{Channels, Colour, Encoding, Format, Primaries, Rows, Tags, Transfer};
use twinpass_vector::svg::{Document, Warning, capture_log};

use crate::common::*;
use crate::font::TestFont;

fn encoded(format: Format, [width, height]: [u32; 2], grey: &[u8], encoding: &Encoding) -> Vec<u8> {
    let mut file = Vec::new();
    let rows = Rows::new(width, height, Channels::Grey, grey).unwrap();
    twinpass_picture::write(&mut file, format, &rows, encoding).unwrap();
    file
}

fn image(file: &[u8]) -> String {
    format!(r#"<image id="i" href="{}"/>"#, data_url(file))
}

#[test]
fn a_picture_follows_its_orientation_and_its_colour_tags() {
    let linear = Tags::from(Colour::new(Primaries::Srgb, Transfer::Linear));
    let file = encoded(Format::Png, [4, 2], &[64; 8], &linear.into());
    expect_same(&image(&file), r##"<rect width="4" height="2" fill="#898989"/>"##);

    // One EXIF entry: turn a quarter to the right.
    let exif = b"Exif\0\0MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let plain = encoded(Format::Jpeg, [16, 8], &[0; 128], &Encoding::default());
    let turned = [&plain[..2], &[0xff, 0xe1, 0, exif.len() as u8 + 2], exif, &plain[2..]].concat();
    expect_same(&image(&turned), &boxes(&[[0, 0, 8, 16]]));
}

#[test]
fn a_damaged_picture_is_an_error_and_a_missing_one_a_warning() {
    let noise: Vec<u8> = (0..4096_u32).map(|n| (n * n / 7) as u8).collect();
    let file = encoded(Format::Jpeg, [64, 64], &noise, &Encoding::default());
    expect_refusal(&image(&file[..file.len() * 3 / 4]), "JPEG");
    let (_, warnings) = draw(r#"<image href="gone.png"/><image href="gone.png"/>"#).unwrap();
    assert!(matches!(&warnings[..], [Warning::Image { name, .. }] if name == "gone.png"));
}

#[test]
fn a_picture_that_is_used_many_times_counts_once() {
    // Each use counted, the link alone would be more than the limit of 250 MB.
    let mut file = encoded(Format::Png, [2, 2], &[0; 4], &Encoding::default());
    file.resize(30_000, 0);
    let url: String = file.iter().map(|byte| format!("%{byte:02x}")).collect();
    let body = format!(
        r#"<defs><image id="i" href="data:,{url}"/></defs>{}"#,
        r##"<use href="#i"/>"##.repeat(3000)
    );
    expect_same(&body, &boxes(&[[0, 0, 2, 2]]));
}

#[test]
fn style_sheets_and_fonts_are_read_only_from_the_documents_folder() {
    let root = tempfile::tempdir().unwrap();
    let path = |name: &str| root.path().join(name);
    fs::create_dir_all(path("art/css")).unwrap();
    let font = TestFont { width: 500, ..TestFont::new("Narrow") }.true_type();
    for folder in ["art/css/", ""] {
        fs::write(
            path(&format!("{folder}a.css")),
            "@import 'a.css'; @font-face{font-family:F;src:url(f.ttf)} text{font-family:F}",
        )
        .unwrap();
        fs::write(path(&format!("{folder}f.ttf")), &font).unwrap();
    }
    let mut options = options();
    options.folder = Some(path("art"));
    let body = |rule: &str| format!(r#"<style>{rule}</style><text y="8" font-size="10">a</text>"#);
    let (narrow, square) = (boxes(&[[0, 0, 5, 10]]), boxes(&[[0, 0, 10, 10]]));
    assert_eq!(expect_same_with(&body("@import url(css/a.css);"), &narrow, &options), []);
    for rule in
        ["@import '../a.css';", "@font-face{font-family:F;src:url(../f.ttf)} text{font-family:F}"]
    {
        options.allow_outside_files = false;
        let warnings = expect_same_with(&body(rule), &square, &options);
        assert!(matches!(warnings[0], Warning::OutsideFile { .. }), "{warnings:?}");
        options.allow_outside_files = true;
        expect_same_with(&body(rule), &narrow, &options);
    }

    fs::write(path("art/in.svg"), document(r#"<image display="none" href="css/f.ttf"/>"#)).unwrap();
    let opened = Document::open(path("art/in.svg"), &Default::default()).unwrap();
    assert_eq!(opened.linked_files(), [path("art/css/f.ttf").canonicalize().unwrap()]);
}

#[test]
fn what_usvg_logs_is_a_warning() {
    assert!(capture_log());
    assert_eq!(draw(r#"<rect/><circle r="0"/><ellipse rx="0" ry="1"/>"#).unwrap().1, []);
    let (_, warnings) = draw(r#"<path d="M0 0H9V9 oops"/>"#).unwrap();
    assert!(
        matches!(&warnings[..], [Warning::Invalid { message }] if message.contains("path")),
        "{warnings:?}"
    );
}
