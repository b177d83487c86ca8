//! Draws small documents on the CPU, with the tests' own fonts.

use std::sync::LazyLock;

use twinpass_vector::Error;
use twinpass_vector::peniko::Color;
use twinpass_vector::svg::{Document, Fit, Fonts, Generic, Options, Warning};

use crate::font::TestFont;

pub(crate) const SIDE: usize = 60;

/// `Square` is the default family. `Liberation Sans` has glyphs of half its width, and only `Signs` has a check mark.
pub(crate) fn options() -> Options {
    static FONTS: LazyLock<Fonts> = LazyLock::new(|| {
        let fonts = [
            TestFont::new("Square"),
            TestFont { weight: 700, width: 1500, ..TestFont::new("Square") },
            TestFont { width: 500, ..TestFont::new("Liberation Sans") },
            TestFont { characters: '✓'..='✓', width: 2000, ..TestFont::new("Signs") },
            TestFont { characters: 'א'..='ת', width: 500, ..TestFont::new("Hebrew") },
        ];
        let files = fonts.iter().map(TestFont::true_type);
        files.fold(Fonts::none(), Fonts::with_data).with_generic(Generic::Serif, "Square")
    });
    let mut options = Options::default();
    options.fonts = FONTS.clone();
    options
}

pub(crate) fn document(body: &str) -> String {
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{SIDE}" height="{SIDE}">{body}</svg>"#
    )
}

pub(crate) fn draw_with(
    text: &str,
    options: &Options,
) -> Result<(Vec<[u8; 4]>, Vec<Warning>), Error> {
    let drawing = Document::parse(text.as_bytes(), options)?.fit(Fit::default())?;
    Ok((drawing.render(Color::WHITE)?, drawing.warnings))
}

pub(crate) fn draw(body: &str) -> Result<(Vec<[u8; 4]>, Vec<Warning>), Error> {
    draw_with(&document(body), &options())
}

/// Both draw the same, to within rounding, and the picture is not blank.
#[track_caller]
pub(crate) fn expect_same_with(body: &str, plain: &str, options: &Options) -> Vec<Warning> {
    let (got, warnings) =
        draw_with(&document(body), options).unwrap_or_else(|error| panic!("{body}: {error}"));
    let (want, _) = draw(plain).unwrap();
    assert!(want.iter().any(|pixel| *pixel != [255; 4]), "{plain} is blank");
    for (index, (got, want)) in got.iter().zip(&want).enumerate() {
        let near = got.iter().zip(want).all(|(got, want)| got.abs_diff(*want) <= 2);
        assert!(near, "{body}\nhas {got:?} at ({}, {}), not {want:?}", index % SIDE, index / SIDE);
    }
    warnings
}

#[track_caller]
pub(crate) fn expect_same(body: &str, plain: &str) {
    assert_eq!(expect_same_with(body, plain, &options()), [], "{body}");
}

#[track_caller]
pub(crate) fn expect_refusal(body: &str, words: &str) {
    let message = draw(body).map(drop).unwrap_err().to_string();
    assert!(message.contains(words), "no {words:?} in {message:?}");
}

/// Black boxes, each as x, y, width and height.
pub(crate) fn boxes(list: &[[i32; 4]]) -> String {
    let one = |[x, y, width, height]: &[i32; 4]| {
        format!(r#"<rect x="{x}" y="{y}" width="{width}" height="{height}"/>"#)
    };
    list.iter().map(one).collect()
}

pub(crate) fn data_url(bytes: &[u8]) -> String {
    bytes.iter().fold("data:,".to_owned(), |url, byte| format!("{url}%{byte:02x}"))
}
