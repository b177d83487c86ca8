//! SVG documents: what is drawn, what is left out, and what is refused.

use std::io::Write;

use proptest::prelude::*;
use twinpass_gpu_core::testing::seeded;
use twinpass_vector::kurbo::Affine;
use twinpass_vector::svg::{Document, Options, Strictness, Warning};
use twinpass_vector::{Error, PlaneMut, Scene};

use crate::picture::{Picture, pictures};

const RED: [u8; 4] = [255, 0, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];
const CLEAR: [u8; 4] = [0; 4];

fn document(body: &str) -> String {
    format!(r#"<svg xmlns="http://www.w3.org/2000/svg" width="32" height="32">{body}</svg>"#)
}

fn load(data: &[u8]) -> Result<(Scene, Vec<Warning>), Error> {
    let mut scene = Scene::new();
    let mut options = Options::default();
    options.strictness = Strictness::Lenient;
    let warnings = Document::parse(data, &options)?.draw(&mut scene, Affine::IDENTITY)?;
    Ok((scene, warnings))
}

fn draw(body: &str) -> Vec<Picture> {
    let (scene, warnings) = load(document(body).as_bytes()).unwrap();
    assert_eq!(warnings, []);
    pictures(&scene, [32, 32])
}

fn gzip(data: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(data).unwrap();
    encoder.finish().unwrap()
}

fn data_url(bytes: &[u8]) -> String {
    bytes.iter().fold("data:,".to_owned(), |url, byte| format!("{url}%{byte:02x}"))
}

/// A red pixel beside a blue one.
fn encoded(format: image::ImageFormat) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::RgbaImage::from_raw(2, 1, [RED, BLUE].concat())
        .unwrap()
        .write_to(&mut bytes, format)
        .unwrap();
    bytes.into_inner()
}

#[track_caller]
fn expect_refusal(data: impl AsRef<[u8]>, words: &str) {
    let message = load(data.as_ref()).map(drop).unwrap_err().to_string();
    assert!(message.contains(words), "no {words:?} in {message:?}");
}

#[test]
fn a_clip_of_several_shapes_is_their_union() {
    // The two overlap with opposite windings, and the second has a clip of its own.
    let body = r##"<clipPath id="top"><rect width="32" height="8"/></clipPath>
        <clipPath id="both"><path d="M0 0H16V16H0Z"/><path d="M8 0V16H24V0Z" clip-path="url(#top)"/></clipPath>
        <rect width="32" height="32" fill="red" clip-path="url(#both)"/>"##;
    draw(body).iter().for_each(|picture| picture.expect_ink(256.0 + 64.0, 0.0));
}

#[test]
fn a_clipped_group_isolates_its_blends() {
    let body = r##"<clipPath id="c"><rect width="16" height="32"/></clipPath><rect width="32" height="32" fill="blue"/>
        <g clip-path="url(#c)"><g><rect width="32" height="32" fill="red" style="mix-blend-mode:multiply"/></g></g>"##;
    draw(body).iter().for_each(|picture| picture.expect(4, 4, RED));
}

#[test]
fn filters_come_in_order_and_before_the_clip_and_the_opacity() {
    let body = r##"<filter id="move" x="-9" y="-9" width="40" height="40"><feOffset dx="16"/></filter>
        <filter id="box" filterUnits="userSpaceOnUse" x="18" y="0" width="9" height="32"><feOffset/></filter>
        <clipPath id="top"><rect x="12" width="20" height="4"/></clipPath>
        <rect width="8" height="8" fill="red" filter="url(#move) url(#box)" clip-path="url(#top)" opacity=".5"/>"##;
    for picture in draw(body) {
        picture.expect(20, 2, [128, 0, 0, 128]);
        picture.expect_ink(6.0 * 4.0 * 0.5, 0.1);
    }
}

#[test]
fn a_filter_function_has_no_region() {
    let body = r#"<rect width="2" height="2" style="filter: drop-shadow(20px 0 red) drop-shadow(0 20px red)"/>"#;
    for picture in draw(body) {
        picture.expect(21, 21, RED);
        picture.expect_ink(16.0, 0.0);
    }
}

#[test]
fn a_filters_image_lies_in_its_subregion() {
    let body = r##"<defs><rect id="a" width="2" height="1" fill="red"/></defs>
        <filter id="f" filterUnits="userSpaceOnUse"><feImage href="#a" x="3" y="2"/></filter>
        <g transform="scale(4)"><rect width="1" height="1" filter="url(#f)"/></g>"##;
    for picture in draw(body) {
        picture.expect(12, 8, RED);
        picture.expect_ink(32.0, 0.0);
    }
}

#[test]
fn a_gradient_whose_transform_overflows_is_its_last_colour() {
    let body = r##"<radialGradient id="g" gradientTransform="skewY(90)"><stop/><stop offset="1" stop-color="red"/></radialGradient>
        <rect width="8" height="8" fill="url(#g)"/>"##;
    draw(body).iter().for_each(|picture| picture.expect(4, 4, RED));
}

#[test]
fn a_document_stays_in_its_box_and_leaves_the_scenes_settings() {
    let text = document(r#"<rect x="-9" width="99" height="99"/>"#);
    let mut scene = Scene::new();
    scene.set_antialias(false);
    Document::parse(text.as_bytes(), &Options::default())
        .unwrap()
        .draw(&mut scene, Affine::translate((4.0, 4.0)))
        .unwrap();
    let sliver = twinpass_vector::kurbo::Rect::new(0.0, 0.0, 0.75, 1.0);
    crate::picture::fill(&mut scene, crate::picture::RED, &sliver);
    pictures(&scene, [48, 48])
        .iter()
        .for_each(|picture| picture.expect_ink(32.0 * 32.0 + 1.0, 0.0));
}

#[test]
fn opacity_applies_to_fill_and_stroke_together() {
    for picture in draw(
        r#"<rect x="8" y="8" width="16" height="16" fill="red" stroke="blue" stroke-width="4" opacity=".5"/>"#,
    ) {
        picture.expect(9, 16, [0, 0, 128, 128]);
        picture.expect(16, 16, [128, 0, 0, 128]);
    }
}

#[test]
fn masks_keep_to_their_region_and_nest() {
    let body = r##"<mask id="a" maskUnits="userSpaceOnUse" x="0" y="0" width="16" height="32"><rect width="32" height="32" fill="#808080"/></mask>
        <mask id="b" mask="url(#a)" mask-type="alpha"><rect width="32" height="16"/></mask>
        <rect width="32" height="32" fill="red" mask="url(#b)"/>"##;
    for picture in draw(body) {
        picture.expect(4, 4, [128, 0, 0, 128]);
        picture.expect(20, 4, CLEAR);
        picture.expect(4, 20, CLEAR);
    }
}

#[test]
fn patterns_repeat_at_the_pictures_resolution() {
    let body = r##"<pattern id="p" width="2" height="2" patternUnits="userSpaceOnUse"><rect width="1" height="2" fill="red"/></pattern>
        <rect width="8" height="8" transform="scale(4)" fill="url(#p)"/>"##;
    for picture in draw(body) {
        picture.expect_all(0.5, |at| {
            Some(if at.x % 8.0 < 4.0 { [1.0, 0.0, 0.0, 1.0] } else { [0.0; 4] })
        });
    }
}

#[test]
fn a_clipped_miter_is_cut_and_not_bevelled() {
    let corner = |join| {
        format!(
            r#"<path d="M0 20H20V0" fill="none" stroke="red" stroke-width="16" stroke-miterlimit="1" stroke-linejoin="{join}"/>"#
        )
    };
    // The bevel passes 5.7 from the corner, and the cut 8.
    draw(&corner("miter")).iter().for_each(|picture| picture.expect(24, 25, CLEAR));
    for picture in draw(&corner("miter-clip")) {
        picture.expect(24, 24, RED);
        picture.expect(27, 27, CLEAR);
    }
}

#[test]
fn embedded_images_are_drawn_whatever_their_stated_type() {
    let inner = r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 1"><path d="M0 0H1V1H0" fill="red"/><path d="M1 0H2V9H1" fill="blue"/></svg>"#;
    let rasters =
        [image::ImageFormat::Png, image::ImageFormat::Gif, image::ImageFormat::WebP].map(encoded);
    for bytes in rasters.into_iter().chain([inner.into(), gzip(inner.as_bytes())]) {
        for picture in draw(&format!(
            r#"<image width="32" height="16" image-rendering="optimizeSpeed" href="{}"/>"#,
            data_url(&bytes)
        )) {
            picture.expect(15, 8, RED);
            picture.expect(16, 8, BLUE);
            picture.expect(20, 20, CLEAR);
        }
    }
}

#[test]
fn what_is_left_out_is_named_once() {
    let cut_short = data_url(&encoded(image::ImageFormat::Png)[..50]);
    let too_many = "<feOffset/>".repeat(5000);
    let body = format!(
        r##"<filter id="glow">{too_many}</filter><image href="{cut_short}"/><image href="https://example.invalid/a.png"/>
        <rect width="8" height="8" fill="red" filter="url(#glow)"/><rect x="9" width="8" height="8" filter="url(#glow)"/>"##
    );
    let (scene, warnings) = load(document(&body).as_bytes()).unwrap();
    assert!(
        matches!(&warnings[..], [Warning::Filter { name }, Warning::Image { .. }, Warning::DamagedImage { .. }] if name == "glow"),
        "{warnings:?}"
    );
    pictures(&scene, [32, 32]).iter().for_each(|picture| picture.expect_ink(128.0, 0.0));
}

#[test]
fn elements_that_are_not_read_are_named_unless_something_stands_in() {
    let warnings = |body: &str| -> Vec<String> {
        load(document(body).as_bytes()).unwrap().1.iter().map(Warning::to_string).collect()
    };
    let foreign = r#"<foreignObject width="9" height="9"><p>text</p></foreignObject>"#;
    assert!(warnings(foreign)[0].contains("XHTML namespace"));
    assert!(warnings("<flowRoot><flowPara>text</flowPara></flowRoot>")[0].contains("<flowRoot>"));
    assert!(warnings(r#"<use href="sprites.svg#a"/>"#)[0].contains("sprites.svg#a"));
    assert!(
        warnings(&format!("<switch><g/>{foreign}</switch><flowRoot><flowPara/></flowRoot>"))
            .is_empty()
    );
}

#[test]
fn deep_documents_with_patterns_load_while_every_rayon_thread_is_loading_one() {
    let tiled = r##"<pattern id="p" width="1" height="1"><rect width="9" height="9"/></pattern><rect width="9" height="9" fill="url(#p)"/>"##;
    let deep = document(&format!("{}{tiled}{}", "<g>".repeat(70), "</g>".repeat(70)));
    for scene in rayon::broadcast(|_| load(deep.as_bytes()).unwrap().0) {
        pictures(&scene, [32, 32])[0].expect_ink(81.0, 0.0);
    }
}

#[test]
fn every_way_of_saving_a_file_gives_the_same_picture() {
    let clean = document(
        "\n<title>caf\u{e9}</title>\n<circle cx=\"16\" cy=\"16\"\n r=\"9\" fill=\"red\"/>\n",
    );
    let latin = format!("<?xml version='1.0' encoding='ISO-8859-1'?>{clean}");
    let variants: [Vec<u8>; 7] = [
        format!("\u{feff}<?xml version=\"1.0\"?>{clean}").into(),
        clean.replace('\n', "\r\n").into(),
        format!("<!DOCTYPE svg [<!ENTITY c \"red\">]>{}", clean.replace("\"red\"", "\"&c;\""))
            .into(),
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        latin.chars().map(|character| character as u8).collect(),
        clean.replace(" xmlns=\"http://www.w3.org/2000/svg\"", "").into(),
        gzip(clean.as_bytes()),
    ];
    let picture = |data: &[u8]| pictures(&load(data).unwrap().0, [32, 32]).remove(0);
    picture(clean.as_bytes()).expect(16, 16, RED);
    variants
        .iter()
        .for_each(|data| assert_eq!(picture(data).pixels, picture(clean.as_bytes()).pixels));
}

#[test]
fn what_is_not_svg_is_refused_with_the_cause() {
    expect_refusal(" \n", "empty");
    expect_refusal("<html/>", "<html>");
    expect_refusal(&document("<g>")[..60], "XML");
    expect_refusal(&gzip(document("").as_bytes())[..30], "gzip");
    expect_refusal(document("").replace("32", "0"), "width");
}

#[test]
fn documents_that_expand_without_end_are_refused() {
    let chain = |level: &dyn Fn(u32) -> String| (1..40).map(level).collect::<String>();
    let uses =
        chain(&|n| format!(r##"<g id="n{n}"><use href="#n{0}"/><use href="#n{0}"/></g>"##, n - 1));
    expect_refusal(document(&format!(r#"<rect id="n0" width="1" height="1"/>{uses}"#)), "expanded");

    let shapes = r#"<path d="M0 0 1 1 2 0 3 1 4 0" class="cCLASS"/>"#.repeat(2);
    for (element, property) in
        [("marker", "marker-mid"), ("mask", "mask"), ("clipPath", "clip-path")]
    {
        let level = |n| {
            let shapes = shapes.replace("CLASS", &format!("{n}"));
            format!(
                r#"<style>.c{n}{{{property}:url(#n{})}}</style><{element} id="n{n}">{shapes}</{element}>"#,
                n - 1
            )
        };
        expect_refusal(
            document(&format!("{}{}", chain(&level), shapes.replace("CLASS", "39"))),
            "expanded",
        );
    }

    let entities = format!(
        r#"<!DOCTYPE svg [<!ENTITY a "{}"><!ENTITY b "{}">]>"#,
        "x".repeat(9000),
        "&a;".repeat(200)
    );
    expect_refusal(
        entities + &document(&format!("<desc>{}</desc>", "&b;".repeat(900))),
        "entities",
    );

    // A GIF's size is its bytes 6 to 9.
    let mut huge = encoded(image::ImageFormat::Gif);
    huge[6..10].fill(255);
    expect_refusal(
        document(&format!(r#"<image href="{}"/>"#, data_url(&huge))),
        "pixels in an image",
    );
}

#[test]
fn deep_nesting_needs_no_deep_stack_from_the_caller() {
    let nested = |depth: usize| {
        let open = r##"<g clip-path="url(#c)">"##.repeat(depth);
        document(&format!(
            r#"<clipPath id="c"><rect width="8" height="8"/></clipPath>{open}<rect width="32" height="32"/>{}"#,
            "</g>".repeat(depth)
        ))
    };
    for depth in [40, 3000] {
        let small_stack = std::thread::Builder::new().stack_size(1 << 20);
        let (scene, _) = small_stack
            .spawn(move || load(nested(depth).as_bytes()).unwrap())
            .unwrap()
            .join()
            .unwrap();
        pictures(&scene, [32, 32]).iter().for_each(|picture| picture.expect_ink(64.0, 0.0));
    }
    expect_refusal(nested(Document::MAX_DEPTH), "nested");
}

/// One of everything that is read.
fn sampler() -> Vec<u8> {
    let body = format!(
        r##"<style>.s{{stroke:url(#g);stroke-dasharray:3 1.5;marker-mid:url(#k)}}</style>
        <radialGradient id="g" fx="0.2" spreadMethod="reflect"><stop offset="0.1"/><stop offset="0.9" stop-color="red"/></radialGradient>
        <pattern id="p" width="0.25" height="0.5"><circle r="3"/></pattern><marker id="k"><rect width="1.5" height="2"/></marker>
        <mask id="m"><rect width="20" height="20" fill="#fff"/></mask><clipPath id="c"><circle r="30"/><rect width="5" height="5"/></clipPath>
        <path id="a" class="s" d="M2 2C30 4 10 30 28 28A5 6 10 1 0 4 20z" fill="url(#p)" stroke-width="2.5" mask="url(#m)"/>
        <use href="#a" transform="matrix(1 0.5 0.25 1 3 4)" opacity="0.5" clip-path="url(#c)"/><image width="10" href="{}"/>"##,
        data_url(&encoded(image::ImageFormat::Png))
    );
    document(&body).into()
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn a_damaged_file_gives_a_picture_or_an_error(
        edits in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..6),
        numbers_only: bool,
        cut in prop::option::weighted(0.1, any::<prop::sample::Index>()),
        packed in prop::bool::weighted(0.2),
    ) {
        let mut data = if packed { gzip(&sampler()) } else { sampler() };
        // Most other changes only break the XML, and these reach the geometry.
        let places: Vec<_> = (0..data.len()).filter(|&at| packed || !numbers_only || b"0123456789.".contains(&data[at])).collect();
        for (place, byte) in edits {
            data[*place.get(&places)] = if numbers_only { b"0189e-. "[usize::from(byte % 8)] } else { byte };
        }
        data.truncate(cut.map_or(data.len(), |cut| cut.index(data.len())));
        let mut pixels = [[1, 2, 3, 0]; 32 * 32];
        let out = PlaneMut::new(&mut pixels, 32, 32).unwrap();
        match load(&data).and_then(|(scene, _)| twinpass_vector::render(&scene, out, &Default::default())) {
            Ok(()) => prop_assert!(!pixels.contains(&[1, 2, 3, 0])),
            Err(error) => prop_assert!(matches!(error, Error::Svg { .. } | Error::NotFinite { .. } | Error::TooMany { .. }), "{error}"),
        }
    }
}

#[test]
fn a_document_read_in_pieces_has_the_same_picture_and_size() {
    // Each pixel is drawn nine times through its own clip, and the last time decides its colour.
    let pixel = |index: u32| format!(r#"x="{}" y="{}""#, index % 32, index / 32 % 32);
    let clips: String = (0..1024)
        .map(|index| {
            format!(
                r#"<clipPath id="c{index}"><rect {} width="1" height="1"/></clipPath>"#,
                pixel(index)
            )
        })
        .collect();
    let draws: String = (0..9 * 1024)
        .map(|index| {
            let fill = if index % 7 == 0 { "blue" } else { "red" };
            format!(r##"<use href="#all" fill="{fill}" clip-path="url(#c{})"/>"##, index % 1024)
        })
        .collect();
    let body = format!(
        r#"<rect id="all" width="32" height="32"/><defs>{clips}</defs><g fill="lime">{draws}</g>"#
    );
    let mut options = Options::default();
    options.parallel = true;
    let read = Document::parse(document(&body).as_bytes(), &options).unwrap();
    let mut scene = Scene::new();
    assert_eq!(read.draw(&mut scene, Affine::IDENTITY).unwrap(), []);
    for picture in pictures(&scene, [32, 32]) {
        for index in 8 * 1024..9 * 1024 {
            picture.expect(index % 32, index / 32 % 32, if index % 7 == 0 { BLUE } else { RED });
        }
    }

    // With no size of its own, it is as large as what its last piece draws.
    let text = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg">{body}<rect width="50" height="40"/></svg>"#
    );
    assert_eq!(Document::parse(text.as_bytes(), &options).unwrap().size(), (50.0, 40.0).into());
}
