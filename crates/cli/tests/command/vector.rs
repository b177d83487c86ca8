//! `twinpass vector`.

use std::io::Write;

use image::RgbaImage;

use crate::harness::{Folder, backends};

const RED: [u8; 4] = [255, 0, 0, 255];

/// A document of 40 x 20.
fn svg(body: &str) -> String {
    format!(r#"<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20">{body}</svg>"#)
}

/// A folder with `in.svg`, whose left half is half-transparent red.
fn half_red() -> Folder {
    let folder = Folder::new();
    folder.write(
        "in.svg",
        svg(r#"<rect x="-9" y="-99" width="29" height="200" fill="red" fill-opacity=".5"/>"#),
    );
    folder
}

fn picture(folder: &Folder, name: &str) -> RgbaImage {
    image::load_from_memory(&folder.read(name)).unwrap().into_rgba8()
}

fn gzip(chunk: &[u8], repeats: usize) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    (0..repeats).for_each(|_| encoder.write_all(chunk).unwrap());
    encoder.finish().unwrap()
}

#[test]
fn writes_straight_alpha_on_nothing_or_on_a_background() {
    let folder = half_red();
    for backend in backends() {
        folder.succeeds(&format!("vector in.svg -o out.png --backend {backend}"));
        let out = picture(&folder, "out.png");
        assert_eq!(
            (out.dimensions(), out[(19, 5)].0, out[(20, 5)].0),
            ((40, 20), [255, 0, 0, 128], [0; 4])
        );
        folder.succeeds(&format!("vector in.svg -o out.png --background #00f --backend {backend}"));
        let out = picture(&folder, "out.png");
        assert_eq!((out[(19, 5)].0, out[(20, 5)].0), ([128, 0, 127, 255], [0, 0, 255, 255]));
    }
}

#[test]
fn subpaths_that_wind_opposite_ways_leave_no_crack() {
    let folder = Folder::new();
    folder.write("in.svg", svg(r#"<path d="M0 0H20.5V20H0ZM40 0H20.5V20H40Z" fill="red"/>"#));
    for backend in backends() {
        folder.succeeds(&format!("vector in.svg -o out.png --backend {backend}"));
        assert!(picture(&folder, "out.png").pixels().all(|pixel| pixel.0 == RED));
    }
}

#[test]
fn the_size_follows_the_aspect_ratio() {
    let folder = half_red();
    for (options, size) in [
        ("--width 100", (100, 50)),
        ("--height 100", (200, 100)),
        ("--zoom 0.5", (20, 10)),
        ("--zoom 0.001", (1, 1)),
    ] {
        folder.succeeds(&format!("vector in.svg -o out.png {options}"));
        assert_eq!(picture(&folder, "out.png").dimensions(), size, "{options}");
    }
    folder.succeeds("vector in.svg -o out.png --width 80 --height 80");
    let out = picture(&folder, "out.png");
    assert_eq!(out.dimensions(), (80, 80));
    assert_eq!([19, 20, 59, 60].map(|y| out[(39, y)][3]), [0, 128, 128, 0]);
}

#[test]
fn a_side_that_is_rounded_has_no_translucent_edge() {
    let folder = Folder::new();
    folder.write("flag.svg", r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 3 2"><rect width="3" height="2" fill="red"/></svg>"#);
    for (width, height) in [(100, 67), (101, 67)] {
        folder.succeeds(&format!("vector flag.svg -o out.png --width {width}"));
        assert_eq!(picture(&folder, "out.png"), RgbaImage::from_pixel(width, height, RED.into()));
    }
}

#[test]
fn blends_do_not_reach_the_background() {
    let folder = Folder::new();
    folder.write(
        "in.svg",
        svg(r#"<rect width="40" height="20" fill="red" style="mix-blend-mode:difference"/>"#),
    );
    folder.succeeds("vector in.svg -o out.png --background white");
    assert_eq!(picture(&folder, "out.png")[(4, 4)].0, RED);
}

#[test]
fn several_files_go_to_a_folder_and_one_bad_file_stops_no_other() {
    let folder = half_red();
    folder.write("größe.v2.SVGZ", gzip(&folder.read("in.svg"), 1));
    folder.write("bad.svg", "<svg");
    let outcome = folder.run("vector in.svg bad.svg größe.v2.SVGZ -o pngs");
    assert_eq!(outcome.status, Some(1), "{outcome:?}");
    assert!(outcome.stderr.contains("bad.svg") && outcome.stderr.contains("1 of 3"), "{outcome:?}");
    assert_eq!(folder.read("pngs/in.png"), folder.read("pngs/größe.v2.png"));
    assert!(!folder.path("pngs/bad.png").exists());
}

#[test]
fn text_is_drawn_or_its_absence_is_reported() {
    let folder = Folder::new();
    folder.write(
        "in.svg",
        svg(r#"<text y="16" font-size="16" font-family="No Such Family">HH</text>"#),
    );
    let outcome = folder.succeeds("vector in.svg -o out.png --lenient");
    let inked = picture(&folder, "out.png").pixels().filter(|pixel| pixel[3] > 128).count();
    assert_eq!(inked > 20, !outcome.stderr.contains("no font"), "{inked} pixels, {outcome:?}");
}

#[test]
fn a_filter_past_the_limits_is_an_error_or_with_lenient_a_warning() {
    let folder = Folder::new();
    let too_many = "<feOffset/>".repeat(5000);
    folder.write("in.svg", svg(&format!(r##"<filter id="glow">{too_many}</filter><rect width="9" height="9" fill="red" filter="url(#glow)"/>"##)));
    folder.fails("vector in.svg -o out.png", 1, &["in.svg", "filter \"glow\""]);
    assert!(
        folder
            .succeeds("vector in.svg -o out.png --lenient")
            .stderr
            .contains("warning: in.svg: filter \"glow\"")
    );
    assert_eq!(picture(&folder, "out.png")[(4, 4)].0, RED);
}

#[test]
fn files_outside_the_documents_folder_need_the_flag() {
    let folder = Folder::new();
    std::fs::create_dir_all(folder.path("art/parts")).unwrap();
    for name in ["outside.png", "art/parts/in side.png"] {
        RgbaImage::from_pixel(1, 1, RED.into()).save(folder.path(name)).unwrap();
    }
    let mut links =
        vec![("parts/in%20side.png".to_owned(), true), ("../outside.png".to_owned(), false)];
    links.push((folder.path("outside.png").display().to_string(), false));
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../outside.png", folder.path("art/link.png")).unwrap();
        links.push(("link.png".to_owned(), false));
    }
    for (link, inside) in links {
        folder
            .write("art/in.svg", svg(&format!(r#"<image width="20" height="20" href="{link}"/>"#)));
        let outcome = folder.succeeds("vector art/in.svg -o out.png");
        assert_eq!(picture(&folder, "out.png")[(5, 5)].0 == RED, inside, "{link}");
        assert_eq!(
            outcome.stderr.contains("--allow-outside-files"),
            !inside,
            "{link}: {outcome:?}"
        );
        folder.succeeds("vector art/in.svg -o out.png --allow-outside-files --strict");
        assert_eq!(picture(&folder, "out.png")[(5, 5)].0, RED, "{link}");
    }
}

#[test]
fn bad_input_and_bad_usage_are_named() {
    let folder = half_red();
    folder.write("empty.svg", "");
    folder.write("cut.svg", &folder.read("in.svg")[..80]);
    folder.write("photo.svg", b"\x89PNG\r\n\x1a\n");
    folder
        .write("huge.svg", svg("").replace("\"40\"", "\"100000\"").replace("\"20\"", "\"100000\""));
    for (name, cause) in [
        ("missing.svg", "cannot read"),
        ("empty.svg", "empty"),
        ("cut.svg", "XML"),
        ("photo.svg", "XML"),
        ("huge.svg", "100000x100000"),
    ] {
        folder.fails(&format!("vector {name} -o out.png"), 1, &[name, cause]);
    }
    folder.succeeds("vector huge.svg -o out.png --width 10");
    for (options, word) in [
        ("--width 0", "--width"),
        ("--zoom -1", "-1"),
        ("--zoom 2 --width 9", "--zoom"),
        ("--background mud", "colour"),
        ("cut.svg", "folder"),
    ] {
        folder.fails(&format!("vector in.svg {options} -o new.png"), 2, &[word]);
    }
    folder.fails("vector in.svg -o out.jpg", 2, &["PNG"]);
    folder.fails("vector in.svg -o in.svg", 2, &["also an input"]);
}

#[test]
#[cfg(target_os = "linux")]
fn bombs_are_refused_within_a_gigabyte() {
    let folder = Folder::new();
    folder.write("gzip.svgz", gzip(&[b' '; 1 << 20], 260));
    let uses: String = (1..60)
        .map(|n| format!(r##"<g id="n{n}"><use href="#n{0}"/><use href="#n{0}"/></g>"##, n - 1))
        .collect();
    folder.write("use.svg", svg(&format!(r#"<rect id="n0" width="1" height="1"/>{uses}"#)));
    for name in ["gzip.svgz", "use.svg"] {
        let outcome = folder.run_after("ulimit -v 1000000", &format!("vector {name} -o out.png"));
        assert!(outcome.status == Some(1) && outcome.stderr.contains("limit"), "{outcome:?}");
    }
}
