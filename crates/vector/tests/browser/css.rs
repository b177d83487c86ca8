//! The cascade, and the values of properties.

use twinpass_vector::peniko::Color;
use twinpass_vector::svg::{ColorScheme, Document, Fit};

use crate::common::*;

const SHAPE: &str = r#"x="10" y="10" width="40" height="20""#;

fn filled(colour: &str) -> String {
    format!(r#"<rect {SHAPE} fill="{colour}"/>"#)
}

fn styled(sheet: &str) -> String {
    format!(
        r#"<style>{sheet}</style><g id="g" class="a b"><path/><rect id="m-end" data-k="v" {SHAPE} fill="red"/></g>"#
    )
}

#[test]
fn the_strongest_valid_declaration_wins() {
    for sheet in [
        "rect{fill:blue}",
        "#m-end{fill:blue} g.a.b rect{fill:lime}",
        "rect{fill:blue!important} #m-end{fill:lime}",
        "rect{fill:blue;fill:unheard-of(1)} rect{fill:12px}",
        "rect{FILL:/* c */BLUE} rect,a:nonsense{fill:lime} rect:hover{fill:lime}",
        r#"[id$="-end"]{fill:blue} [data-k=w]{fill:lime}"#,
        ":root>g>path+rect:not(.x):nth-child(2):is(a,[data-k=v]){fill:blue}",
        "g:has(>path){fill:blue} rect{fill:inherit}",
        ".a{rect{fill:lime} &amp;>#m-end{fill:blue}}",
        "@layer a,b; @layer b{rect{fill:blue}} @layer a{#m-end{fill:lime}}",
        "@media screen and (50px &lt; width){rect{fill:blue}} @media print,(min-width:61px){rect{fill:lime}}",
        "@supports (color:light-dark(red,red)){rect{fill:blue}} @supports not (fill:red){rect{fill:lime}}",
        "svg{--a:0 0 255} g{--b:rgb(var(--a))} rect{fill:var(--b)}",
        "rect{--a:var(--b);--b:var(--a);fill:var(--a,blue)}",
        "g{fill:blue} rect{fill:lime;fill:var(--none)}",
        "g{color:blue} rect{fill:currentcolor}",
        "@keyframes k{from{fill:lime}to{fill:blue}} rect{animation:k 1s ease both}",
        "rect:dir(ltr){fill:blue} rect{direction:rtl} rect:dir(rtl){fill:lime}",
    ] {
        expect_same(&styled(sheet), &filled("#00f"));
    }
}

#[test]
fn colours_of_css_4_and_5_are_srgb() {
    for (colour, plain) in [
        ("rgb(255 128 0 / 50%)", "#ffbf7f"),
        ("oklch(51.975% 0.17686 142.495deg)", "#008000"),
        ("color(display-p3 0.9175 0.2003 0.1386)", "#f00"),
        ("LightGrey", "#d3d3d3"),
        ("hsl(120, 200%, 25%)", "#008000"),
        ("rgb(0, 50%, 0)", "#000"),
        ("hwb(120 0% 50%)", "#008000"),
        ("light-dark(#123,#fff)", "#123"),
        ("color-mix(in srgb, red 25%, blue)", "#4000bf"),
        ("rgb(from #102030 b g calc(r * 2))", "#302020"),
        ("hsl(calc(60deg * 4) 100% 50%)", "#00f"),
    ] {
        expect_same(&filled(colour), &filled(plain));
    }
}

#[test]
fn a_dark_scheme_reaches_media_queries_and_documents_that_accept_it() {
    let mut dark = options();
    dark.color_scheme = ColorScheme::Dark;
    for (sheet, colour) in [
        ("@media (prefers-color-scheme:dark){rect{fill:blue}}", "blue"),
        ("svg{color-scheme:light dark} rect{fill:light-dark(red,blue)}", "blue"),
        ("rect{fill:light-dark(red,blue)}", "red"),
    ] {
        expect_same_with(&styled(sheet), &filled(colour), &dark);
        expect_same(&styled(sheet), &filled("red"));
    }
}

#[test]
fn lengths_transforms_and_clips_take_css_forms() {
    for (sheet, area) in [
        ("rect{width:2em;height:calc(1rem + 10%)}", [10, 10, 32, 22]),
        ("svg{font-size:5px} g{font-size:50px} rect{x:1rem;y:25vh}", [5, 15, 40, 20]),
        ("rect{transform:translate(5px,10%)}", [15, 16, 40, 20]),
        ("rect{transform:rotate(.25turn);transform-origin:center}", [30, 10, 20, 40]),
        ("rect{scale:.5;transform-box:fill-box;transform-origin:right bottom}", [30, 20, 20, 10]),
        ("g{transform:translateX(10%);transform-box:fill-box}", [14, 10, 40, 20]),
        ("rect{clip-path:inset(5px 25%)}", [20, 15, 20, 10]),
        ("g{clip-path:polygon(0 0,50% 0,50% 100%,0 100%) view-box}", [10, 10, 20, 20]),
        ("rect{display:none} path{d:path('M1 2h3v4H1z')}", [1, 2, 3, 4]),
    ] {
        expect_same(&styled(&format!("rect{{fill:#000}} {sheet}")), &boxes(&[area]));
    }
}

#[test]
fn variables_are_inherited_through_use() {
    let body = r##"<symbol id="s"><rect width="9" height="9" fill="var(--c)"/></symbol><defs><use id="u" href="#s"/></defs>
        <use href="#s" style="--c:red"/><use href="#u" x="20" style="--c:blue"/>"##;
    expect_same(
        body,
        r#"<rect width="9" height="9" fill="red"/><rect x="20" width="9" height="9" fill="blue"/>"#,
    );
}

#[test]
fn an_animation_that_ends_leaves_its_last_value() {
    let rect = |animation: &str| {
        format!(
            r#"<rect {SHAPE} fill="red"><animate attributeName="fill" values="lime;blue" dur="1s" {animation}/></rect>"#
        )
    };
    expect_same(&rect(r#"fill="freeze""#), &filled("blue"));
    expect_same(&rect(r#"fill="freeze" begin="click""#), &filled("red"));
    expect_same(&rect(""), &filled("red"));
}

#[test]
fn frozen_transforms_motions_and_plain_attributes_hold() {
    let square = |animation: &str| {
        format!(
            r#"<rect width="4" height="4" transform="scale(2)"><{animation} dur="1s" fill="freeze"/></rect>"#
        )
    };
    let transform =
        r#"animateTransform attributeName="transform" type="translate" values="0 0;5 10""#;
    expect_same(&square(transform), &boxes(&[[5, 10, 4, 4]]));
    expect_same(&square(&format!(r#"{transform} additive="sum""#)), &boxes(&[[10, 20, 8, 8]]));
    expect_same(&square(r#"animateMotion path="M0 0h9v20""#), &boxes(&[[9, 20, 8, 8]]));
    expect_refusal(&square(r#"animateMotion path="M0 0h9v20" rotate="auto""#), "<animateMotion>");
    let line = r#"<line y1="5" y2="5" x2="1" stroke="black" stroke-width="2"><set attributeName="x2" to="30"/></line>"#;
    expect_same(line, &boxes(&[[0, 4, 30, 2]]));
}

#[test]
fn an_endless_animation_is_drawn_at_its_start_with_a_warning() {
    let smil = r#"<rect height="9"><animate attributeName="width" values="20;30" dur="1s" repeatCount="indefinite"/></rect>"#;
    let css = r#"<style>@keyframes k{0%,90%{opacity:1}}</style><rect width="20" height="9" style="opacity:0;animation:k 1s infinite"/>"#;
    for body in [smil, css] {
        let warnings = expect_same_with(body, &boxes(&[[0, 0, 20, 9]]), &options());
        assert!(
            warnings.len() == 1 && warnings[0].to_string().contains("animation"),
            "{warnings:?}"
        );
    }
}

#[test]
fn a_paused_animation_stays_at_its_start() {
    let paused = |rule: &str| {
        styled(&format!(
            "@keyframes k{{from{{fill:lime}}to{{fill:blue}}}} rect{{animation:k 1s {rule}}}"
        ))
    };
    for (rule, colour) in [
        ("forwards paused", "lime"),
        ("infinite reverse;animation-play-state:paused", "blue"),
        ("2s paused", "red"),
        ("2s paused backwards", "lime"),
    ] {
        expect_same(&paused(rule), &filled(colour));
    }
    expect_refusal(&paused("-.5s paused"), "negative delay");
}

#[test]
fn display_contents_takes_away_a_container_and_hides_a_shape() {
    let square = r#"<rect id="r" width="9" height="9"/>"#;
    for (body, tag) in [
        (format!(r#"<g fill="blue" opacity=".3" transform="scale(2)">{square}</g>"#), "g"),
        (format!(r##"<defs>{square}</defs><use href="#r" x="20" fill="blue"/>"##), "use"),
        (format!(r#"<svg x="20" viewBox="0 0 5 5" fill="blue">{square}</svg>"#), "svg svg"),
        (format!(r#"<g fill="blue">{square}</g><circle r="30"/>"#), "circle"),
    ] {
        expect_same(
            &format!("<style>{tag}{{display:contents}}</style>{body}"),
            r#"<rect width="9" height="9" fill="blue"/>"#,
        );
    }
}

#[test]
fn a_reference_finds_the_first_element_with_its_id() {
    let clips = r#"<clipPath id="a"><rect width="9" height="9"/></clipPath><clipPath id="a"><rect x="20" width="9" height="9"/></clipPath>"#;
    let body = format!(r#"{clips}<rect width="60" height="60" clip-path="url(#a)"/>"#);
    expect_same(&body, &boxes(&[[0, 0, 9, 9]]));
}

#[test]
fn a_missing_filter_leaves_its_element_unfiltered() {
    let body = r#"<rect width="9" height="9" filter="blur(2px) url(#gone)"/>"#;
    let warnings = expect_same_with(body, &boxes(&[[0, 0, 9, 9]]), &options());
    assert!(warnings[0].to_string().contains("#gone"), "{warnings:?}");
}

#[test]
fn registered_variables_and_env_have_their_defaults() {
    let property = "@property --c{syntax:'*';inherits:true;initial-value:blue} rect{fill:var(--c)}";
    expect_same(&styled(property), &filled("blue"));
    expect_same(&styled(&format!(":root{{--c:lime}} {property}")), &filled("lime"));
    expect_same(&styled("rect{fill:env(unknown,blue)}"), &filled("blue"));
}

#[test]
fn css_that_is_not_followed_is_an_error_only_where_it_applies() {
    for (rule, cause) in [
        ("@scope(g){SUBJECT{fill:blue}}", "@scope"),
        ("@container (width > 1px){SUBJECT{fill:blue}}", "@container"),
        ("SUBJECT{fill:if(media(screen):blue)}", "if()"),
        ("SUBJECT{width:calc(1px + 2lh)}", "lh"),
        ("SUBJECT{outline:2px solid red}", "outline"),
    ] {
        expect_refusal(&styled(&rule.replace("SUBJECT", "rect")), cause);
        expect_same(&styled(&rule.replace("SUBJECT", "circle")), &styled(""));
    }
    expect_same(&styled("rect{outline:none} svg{padding:0;border:0}"), &styled(""));
    expect_refusal(&styled("svg{padding:4px}"), "padding");
    let masked = |kind: &str| {
        format!(
            r#"<mask id="m" mask-type="{kind}"><rect width="9" height="9"/></mask><rect width="60" height="60" style="mask:url(#m) alpha"/>"#
        )
    };
    expect_same(&masked("alpha"), &boxes(&[[0, 0, 9, 9]]));
    expect_refusal(&masked("luminance"), "mask-mode");
}

#[test]
fn a_non_scaling_stroke_keeps_its_width_in_the_document() {
    let body = r#"<path transform="scale(10 4)" d="M1 2H5V9" fill="none" stroke="red" stroke-width="2" vector-effect="non-scaling-stroke"/>"#;
    expect_same(body, r#"<path d="M10 8H50V36" fill="none" stroke="red" stroke-width="2"/>"#);
}

#[test]
fn a_non_scaling_stroke_grows_with_the_zoom_and_not_with_the_size() {
    let text = document(
        r#"<path d="M0 9H60" stroke="red" stroke-width="2" vector-effect="non-scaling-stroke"/>"#,
    );
    let document = Document::parse(text.as_bytes(), &options()).unwrap();
    for (fit, rows) in [(Fit::Zoom(2.0), 4), (Fit::Width(120), 2)] {
        let pixels = document.fit(fit).unwrap().render(Color::WHITE).unwrap();
        assert_eq!(pixels.iter().filter(|pixel| pixel[1] == 0).count(), 120 * rows);
    }
}

#[test]
fn a_clip_that_is_used_many_times_counts_once() {
    // Each use counted, it would be more than the limit of 250 MB.
    let clip =
        format!(r#"<clipPath id="c"><path d="M0 0H9V9H0{}z"/></clipPath>"#, " ".repeat(300_000));
    let shapes = r##"<rect width="20" height="20" clip-path="url(#c)"/>"##.repeat(1000);
    expect_same(&(clip + &shapes), &boxes(&[[0, 0, 9, 9]]));
}

#[test]
fn the_roots_background_fills_the_picture_beyond_the_view_box() {
    let text = r#"<svg width="9" height="3" viewBox="0 0 1 1" style="background:#00f"/>"#;
    assert_eq!(draw_with(text, &options()).unwrap().0, [[0, 0, 255, 255]; 27]);
}

#[test]
fn what_a_browser_draws_and_we_do_not_is_an_error() {
    expect_refusal(
        &styled("rect{mask-image:linear-gradient(red,#0000)}"),
        "mask: linear-gradient on <rect>",
    );
    expect_same(&styled("path{display:none;offset-path:ray(0deg)}"), &filled("red"));
}

#[test]
fn many_rules_and_hard_selectors_stay_within_the_step_limit() {
    // Tried one by one, these would take twice the limit of 50 million steps.
    let count = 7000;
    let rules: String =
        (0..count).map(|n| format!(".c{n}{{fill:red}} #g{n} path{{fill:red}}")).collect();
    let shapes: String =
        (0..count).map(|n| format!(r#"<g id="g{n}"><path class="c{n}"/></g>"#)).collect();
    expect_same(&format!("<style>{rules}</style>{shapes}{}", filled("blue")), &filled("blue"));

    let nested = format!("{}{}{}", "<g>".repeat(60), filled("blue"), "</g>".repeat(60));
    expect_same(
        &format!("<style>x g g g g g g g g rect{{fill:red}}</style>{nested}"),
        &filled("blue"),
    );
    let doubling: String =
        (1..60).map(|n| format!("--v{n}:var(--v{0}) var(--v{0});", n - 1)).collect();
    expect_same(
        &styled(&format!("rect{{--v0:x;{doubling}fill:var(--v59,blue)}}")),
        &filled("blue"),
    );
    expect_refusal(&styled(&format!("g{{{}fill:red", "&amp;,&amp;{".repeat(20))), "selector");
}

/// `reference.png` is Chromium's drawing of `reference.svg`.
#[test]
fn the_reference_picture_is_a_browsers() {
    /// In 8-bit levels, for the mean of 3x3 pixels. Two renderers antialias a curve differently by about this much, and
    /// an edge that is a third of a pixel out of place exceeds it.
    const LIMIT: i32 = 24;

    let document = Document::parse(include_bytes!("reference.svg"), &options()).unwrap();
    let drawing = document.fit(Fit::Zoom(2.0)).unwrap();
    let want = twinpass_picture::read(include_bytes!("reference.png")).unwrap();
    assert_eq!(drawing.size, [want.width, want.height]);
    let (width, got, want) =
        (want.width as usize, drawing.render(Color::WHITE).unwrap(), want.into_rgba8());
    for corner in 0..got.len() - 2 * width - 2 {
        for channel in 0..3 {
            let window = (0..9).map(|it| corner + it / 3 * width + it % 3);
            let sum: i32 =
                window.map(|it| i32::from(got[it][channel]) - i32::from(want[it][channel])).sum();
            assert!(
                sum.abs() <= 9 * LIMIT,
                "off by {} at ({}, {})",
                sum / 9,
                corner % width,
                corner / width
            );
        }
    }
}
