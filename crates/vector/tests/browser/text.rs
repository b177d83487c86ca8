//! Fonts and `<text>`. At a size of 10, a glyph of `Square` is a box of 10 x 10 whose top is 8 above the baseline.

use twinpass_vector::svg::{Fonts, Generic, Strictness, Warning};

use crate::common::*;
use crate::font::TestFont;

fn text(attributes: &str, content: &str) -> String {
    format!(r#"<text x="10" y="18" font-size="10" {attributes}>{content}</text>"#)
}

/// Boxes on the line, each as its x and its width.
fn line(list: &[[i32; 2]]) -> String {
    boxes(&list.iter().map(|&[x, width]| [x, 10, width, 10]).collect::<Vec<_>>())
}

#[test]
fn families_are_found_in_any_case_and_by_their_metrics() {
    for (family, width) in [
        ("sQuArE", 10),
        ("Helvetica", 5),
        ("Gone, arial, serif", 5),
        ("sans-serif", 5),
        ("serif", 10),
    ] {
        expect_same(&text(&format!(r#"font-family="{family}""#), "a"), &line(&[[10, width]]));
    }
    expect_same(&text(r#"font-weight="600""#, "a"), &line(&[[10, 15]]));
    let mut options = options();
    options.fonts = options.fonts.with_generic(Generic::SansSerif, "Square");
    expect_same_with(&text(r#"font-family="sans-serif""#, "a"), &line(&[[10, 10]]), &options);
}

#[test]
fn only_the_character_that_a_font_lacks_falls_back() {
    expect_same(&text(r#"font-family="Arial""#, "a ✓ a"), &line(&[[10, 5], [20, 20], [45, 5]]));
}

#[test]
fn what_is_replaced_is_a_warning_and_what_is_lost_an_error() {
    let (body, mut options) = (text(r#"font-family="Gone, serif""#, "a☃").repeat(2), options());
    let warnings = expect_same_with(&body, &line(&[[10, 10]]), &options);
    assert_eq!(warnings, [Warning::MissingFont { family: "Gone".into() }, Warning::NoGlyph('☃')]);
    options.strictness = Strictness::Strict;
    assert!(draw_with(&document(&body), &options).is_err());
    (options.fonts, options.strictness) = (Fonts::none(), Strictness::Normal);
    assert!(draw_with(&document(&body), &options).unwrap_err().to_string().contains("no font"));
    options.strictness = Strictness::Lenient;
    assert!(draw_with(&document(&body), &options).unwrap().1.contains(&Warning::NoFont));
}

#[test]
fn embedded_fonts_are_read_in_every_format_and_by_their_ranges() {
    let font = TestFont { width: 700, ..TestFont::new("Other name") };
    for file in [font.true_type(), font.woff(), font.woff2()] {
        let rule = format!(
            "@font-face{{font-family:Mine;unicode-range:U+61;src:local(Gone),url({})}}",
            data_url(&file)
        );
        let body = format!("<style>{rule}</style>{}", text(r#"font-family="mine""#, "ab"));
        expect_same(&body, &line(&[[10, 17]]));
    }
    let cut = format!(
        "<style>@font-face{{font-family:Mine;src:url({})}}</style>",
        data_url(&font.woff2()[..99])
    );
    let warnings = expect_same_with(
        &(cut + &text(r#"font-family="Mine""#, "a")),
        &line(&[[10, 10]]),
        &options(),
    );
    assert!(
        matches!(&warnings[..], [Warning::Skipped { what, .. }] if what.contains("Mine")),
        "{warnings:?}"
    );
}

#[test]
fn a_missing_italic_leans_and_a_missing_bold_is_thicker() {
    expect_same(&text(r#"font-style="italic""#, "a"), r#"<path d="M9.5 20l2.5-10h10l-2.5 10z"/>"#);
    let bold =
        r#"<text x="10" y="50" font-size="56" font-family="Arial" font-weight="bold">a</text>"#;
    expect_same(bold, r#"<rect x="9" y="4.2" width="30" height="58"/>"#);
}

#[test]
fn white_space_spacing_and_anchors_place_the_glyphs() {
    for (attributes, content, want) in [
        ("", "\n a  <tspan> b </tspan> ", &[[10, 10], [30, 10]][..]),
        (r#"style="white-space:pre""#, " a  b", &[[20, 10], [50, 10]]),
        (r#"xml:space="preserve""#, " a", &[[20, 10]]),
        (r#"letter-spacing="2" word-spacing="-9""#, "ab c", &[[10, 10], [22, 10], [37, 10]]),
        (r#"text-anchor="middle""#, "a", &[[5, 10]]),
        (r#"direction="rtl""#, "a", &[[0, 10]]),
        (r#"textLength="40""#, "a<tspan>b</tspan>", &[[10, 10], [40, 10]]),
        (r#"textLength="40" lengthAdjust="spacingAndGlyphs""#, "ab", &[[10, 40]]),
        (r#"dx="1 2""#, r#"ab<tspan x="45">c</tspan>"#, &[[11, 10], [23, 10], [45, 10]]),
        (r#"style="text-transform:uppercase""#, "ß", &[[10, 20]]),
        ("", r#"a<tspan visibility="hidden">א</tspan>ב"#, &[[10, 15]]),
    ] {
        expect_same(&text(attributes, content), &line(want));
    }
}

#[test]
fn later_glyphs_cover_earlier_ones() {
    let body = text(r#"dx="0 5 -10""#, r#"a<tspan fill="red">b</tspan>c"#);
    expect_same(&body, &line(&[[10, 10], [25, 10]]));
}

#[test]
fn baselines_shift_the_glyphs() {
    for (attributes, top) in [
        (r#"baseline-shift="-4""#, 14),
        (r#"dominant-baseline="central""#, 13),
        (r#"dominant-baseline="text-before-edge""#, 18),
    ] {
        expect_same(&text(attributes, "a"), &boxes(&[[10, top, 10, 10]]));
    }
}

#[test]
fn text_follows_a_path_and_stops_at_its_end() {
    let body = r##"<path id="p" d="M20 5V40"/><text font-size="10"><textPath href="#p" startOffset="5">a bc</textPath></text>"##;
    let (got, want) =
        (draw(body).unwrap().0, draw(&boxes(&[[18, 10, 10, 10], [18, 30, 10, 10]])).unwrap().0);
    // Along a path, a glyph is placed to within 1/32 em, which is 10/32 of a pixel here.
    assert!(got.iter().zip(want).all(|(got, want)| got[0].abs_diff(want[0]) <= 80));
}

#[test]
fn text_takes_its_font_from_a_use_and_serves_as_a_clip() {
    let defined = r#"<defs><text id="t" x="10" y="18">a</text></defs>"#;
    expect_same(
        &format!(r##"{defined}<use href="#t" font-size="10" font-family="Arial"/>"##),
        &line(&[[10, 5]]),
    );
    let clip = r##"<clipPath id="c"><use href="#t" font-size="10"/></clipPath><path d="M0 0H60V60H0" clip-path="url(#c)"/>"##;
    expect_same(&format!("{defined}{clip}"), &line(&[[10, 10]]));
}

#[test]
fn a_gradient_spans_the_whole_text() {
    let gradient = r#"<linearGradient id="g"><stop stop-color="red"/><stop offset="1" stop-color="blue"/></linearGradient>"#;
    let plain = format!(r#"{gradient}<rect x="10" y="10" width="30" height="10" fill="url(#g)"/>"#);
    expect_same(&(gradient.to_owned() + &text(r#"fill="url(#g)""#, "a<tspan>bc</tspan>")), &plain);
}

#[test]
fn text_that_copies_itself_without_end_is_refused() {
    let level = |n| format!(r##"<g id="n{n}"><use href="#n{0}"/><use href="#n{0}"/></g>"##, n - 1);
    expect_refusal(
        &format!(
            r#"<defs><text id="n0">a</text>{}</defs><use href='#n39'/>"#,
            (1..40).map(level).collect::<String>()
        ),
        "expanded",
    );
}
