//! Dumps, FITS files, and inputs of several frames.

use std::io::Cursor;

use tiff::encoder::{TiffEncoder, colortype};
use tiff::tags::Tag;

use super::{mosaic, pgm};
use crate::harness::Folder;

const DUMP: &str = "--cfa bayer_bggr8 --size 11x9 --packing u8";

/// Three frames, of which number `n` has the colour `[n, 20, 30]`.
fn dump() -> Vec<u8> {
    (1..=3).flat_map(|n| mosaic([n, 20u8, 30]).into_raw()).collect()
}

/// The red of each picture in a folder, with its name.
fn reds(folder: &Folder, name: &str) -> Vec<(String, u16)> {
    let red = |path: std::path::PathBuf| {
        let picture = image::open(&path).unwrap();
        let red =
            picture.as_rgb16().map_or(picture.as_bytes()[0].into(), |picture| picture[(0, 0)][0]);
        (path.file_name().unwrap().to_str().unwrap().to_owned(), red)
    };
    let mut reds: Vec<_> = std::fs::read_dir(folder.path(name))
        .unwrap()
        .map(|entry| red(entry.unwrap().path()))
        .collect();
    reds.sort();
    reds
}

#[test]
fn each_frame_gets_a_file_and_none_is_lost() {
    let (folder, mut pages) = (Folder::new(), Cursor::new(Vec::new()));
    let mut encoder = TiffEncoder::new(&mut pages).unwrap();
    for n in 1..=3 {
        let mut page = encoder.new_image::<colortype::Gray16>(11, 9).unwrap();
        page.encoder().write_tag(Tag::Make, "NIKON CORPORATION").unwrap();
        page.write_data(&mosaic([n, 20u16, 30])).unwrap();
    }
    folder.write("a.tif", pages.into_inner());
    folder.write("a.pgm", (1..=3).flat_map(|n| pgm(65535, [n, 20, 30])).collect::<Vec<_>>());
    folder.write("a.raw", dump());
    for (input, options) in [("a.tif", "--cfa BGGR"), ("a.pgm", "--cfa SBGGR16"), ("a.raw", DUMP)] {
        folder.succeeds(&format!("demosaic {input} {options} -o of-{input}/"));
        assert_eq!(
            reds(&folder, &format!("of-{input}")),
            [1, 2, 3].map(|n| (format!("a_000{n}.png"), n))
        );
        folder.fails(
            &format!("demosaic {input} {options} -o one.png"),
            1,
            &[input, "several frames", "####"],
        );
    }
    std::fs::create_dir(folder.path("all")).unwrap();
    folder.succeeds("demosaic a.tif a.pgm --cfa BGGR -o all/f###.ppm");
    assert_eq!(
        reds(&folder, "all"),
        [0, 1, 2, 3, 4, 5].map(|i| (format!("f00{}.ppm", i + 1), i % 3 + 1))
    );
}

#[test]
fn a_stream_of_frames_goes_from_standard_input_to_standard_output() {
    let folder = Folder::new();
    folder.write("a.raw", dump());
    let outcome =
        folder.run_after("exec <a.raw >joined", &format!("demosaic - {DUMP} -o - --format ppm"));
    let frame = |n| [b"P6\n11 9\n255\n".to_vec(), [n, 20, 30].repeat(99)].concat();
    assert!(folder.read("joined") == [1, 2, 3].map(frame).concat(), "{outcome:?}");

    folder.write("cut.raw", &dump()[..150]);
    for (input, cause) in [("a.raw", "several frames"), ("cut.raw", "150 bytes")] {
        let outcome =
            folder.run_after(&format!("exec <{input}"), &format!("demosaic - {DUMP} -o one.png"));
        assert!(outcome.status == Some(1) && outcome.stderr.contains(cause), "{outcome:?}");
        assert!(!folder.path("one.png").exists());
    }
}

#[test]
fn bad_dumps_are_refused_with_their_cause() {
    let folder = Folder::new();
    folder.write("a.raw", vec![7; 1024 * 768]);
    for (options, status, cause) in [
        ("", 1, "--size"),
        ("--cfa RGGB --packing u8", 1, "--size"),
        (
            "--cfa RGGB --packing u8 --size 1000x768",
            1,
            "not a whole number of frames of 768000 bytes",
        ),
        ("--cfa RGGB --packing raw10 --size 1024x768 --stride 1024", 1, "a row has 1280"),
        ("--cfa RGGB --packing u8 --size 99999x99999", 1, "over the limit"),
        ("--cfa RGGB --size 1024x768", 2, "--packing"),
        ("--cfa RGGB --packing u8 --size 1024x768 --exposure 1", 2, "--white-balance"),
    ] {
        folder.fails(&format!("demosaic a.raw -o a.png {options}"), status, &[cause]);
    }
}

#[test]
fn a_fits_file_needs_no_options() {
    let cards = [
        "SIMPLE  = T",
        "BITPIX  = 8",
        "NAXIS   = 2",
        "NAXIS1  = 11",
        "NAXIS2  = 9",
        "BAYERPAT= 'BGGR'",
        "END",
    ];
    let header = format!("{:2880}", cards.map(|card| format!("{card:80}")).concat());
    let folder = Folder::new();
    folder.write("a.fit", [header.as_bytes(), &mosaic([10u8, 20, 30])].concat());
    folder.succeeds("demosaic . -o . --format fits");
    assert_eq!(folder.read("a.fit.fits")[2880..][..297], [[10; 99], [20; 99], [30; 99]].concat());
}
