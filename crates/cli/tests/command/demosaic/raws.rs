//! Camera raw files.

use std::io::Cursor;

use image::ImageDecoder;
use proptest::prelude::*;
use tiff::tags::Tag;

use super::dng::{Dng, Sensor, gain_map, vignette, warp};
use super::{XTRANS, linear_exr};
use crate::harness::{Folder, backends};

pub(super) const BAYER: Sensor = Sensor::Mosaic("GRBG");
/// Linear sRGB, and its 8-bit codes.
pub(super) const ORANGE: [f32; 3] = [0.6, 0.25, 0.05];
const ORANGE_CODES: [u8; 3] = [203, 137, 63];
pub(super) const BLUE: [f32; 3] = [0.05, 0.1, 0.5];
const BLUE_CODES: [u8; 3] = [63, 89, 188];

pub(super) fn orange(sensor: Sensor) -> Dng {
    Dng::new(sensor, 48, 36, |_, _| ORANGE)
}

#[track_caller]
pub(super) fn assert_orange(dng: &Dng, arguments: &str) {
    let folder = Folder::new();
    folder.write("a.dng", dng.bytes());
    let outcome =
        folder.succeeds(&format!("demosaic a.dng -o a.exr --depth 32 -m bilinear {arguments}"));
    assert!(!outcome.stderr.contains("warning"), "{outcome:?}");
    for pixel in linear_exr(&folder, "a.exr") {
        assert!((0..3).all(|c| (pixel[c] - ORANGE[c]).abs() < 3e-3), "{pixel:?}");
    }
}

#[test]
fn a_raw_is_cropped_turned_and_in_true_colours() {
    let folder = Folder::new();
    for sensor in [BAYER, Sensor::Mosaic(XTRANS), Sensor::Rgb] {
        let mut dng = Dng::new(sensor, 72, 48, |x, _| if x < 36 { ORANGE } else { BLUE });
        // The active area, the default crop within it, and a quarter turn clockwise.
        dng.tags
            .longs(50829, &[6, 6, 48, 72])
            .longs(50719, &[3, 1])
            .longs(50720, &[60, 40])
            .shorts(274, &[6]);
        folder.write("ünï.DNG", dng.bytes());
        for backend in backends() {
            folder
                .succeeds(&format!("demosaic ünï.DNG -o a.png -m edge-aware --backend {backend}"));
            let picture = image::open(folder.path("a.png")).unwrap().into_rgb8();
            assert_eq!(picture.dimensions(), (40, 60));
            assert_eq!([picture[(20, 15)].0, picture[(20, 39)].0], [ORANGE_CODES, BLUE_CODES]);
        }
        folder.succeeds("demosaic ünï.DNG -o a.png --no-crop");
        assert_eq!(image::image_dimensions(folder.path("a.png")).unwrap(), (42, 66));
    }
}

#[test]
fn a_monochrome_raw_is_grey_and_exposure_is_in_stops() {
    let folder = Folder::new();
    folder.write("a.dng", Dng::new(Sensor::Monochrome, 48, 36, |_, _| [0.5; 3]).bytes());
    folder.succeeds("demosaic a.dng -o a.ppm --exposure -1");
    assert!(
        image::open(folder.path("a.ppm"))
            .unwrap()
            .into_rgb8()
            .pixels()
            .all(|pixel| pixel.0 == [137; 3])
    );
}

#[test]
fn black_levels_per_site_and_per_row_are_taken_off() {
    let raised = |offset: &dyn Fn(usize, usize) -> u16| {
        let mut dng = orange(BAYER);
        dng.samples
            .iter_mut()
            .enumerate()
            .for_each(|(i, sample)| *sample += offset(i % 48, i / 48));
        dng
    };
    let mut per_site = raised(&|x, y| [0, 20, 40, 60][y % 2 * 2 + x % 2]);
    per_site.tags.shorts(50713, &[2, 2]).ratios(50714, &[512.0, 532.0, 552.0, 572.0]);
    assert_orange(&per_site, "");
    let mut per_row = raised(&|_, y| 2 * y as u16);
    per_row.tags.ratios(50716, &(0..36).map(|y| 2.0 * y as f32).collect::<Vec<_>>());
    assert_orange(&per_row, "");
}

#[test]
fn shading_opcodes_even_out_the_frame() {
    let ramp = |x: u32, right: f32| 1.0 + (right - 1.0) * (x as f32 + 0.5) / 480.0;
    let shaded = |gain: &dyn Fn(u32, u32) -> f32| {
        Dng::new(BAYER, 480, 36, |x, y| ORANGE.map(|light| light / gain(x, y)))
    };

    let rights = [1.5, 2.0, 1.8, 1.3];
    let mut per_site = shaded(&|x, y| ramp(x, rights[(y % 2 * 2 + x % 2) as usize]));
    per_site.tags.opcodes(
        51009,
        &[0, 1, 2, 3].map(|i| gain_map([i / 2, i % 2, 36, 480], 2, rights[i as usize])),
    );
    for backend in backends() {
        assert_orange(&per_site, &format!("--backend {backend}"));
    }

    let radius_squared = |x: u32, y: u32| {
        ((x as f32 - 239.5).powi(2) + (y as f32 - 17.5).powi(2)) / (240.0 * 240.0 + 18.0 * 18.0)
    };
    let mut both_lists = shaded(&|x, y| ramp(x, 1.4) * (1.0 + 0.3 * radius_squared(x, y)));
    both_lists
        .tags
        .opcodes(51009, &[gain_map([0, 0, 36, 480], 1, 1.4)])
        .opcodes(51022, &[vignette(0.3)]);
    assert_orange(&both_lists, "");

    // A map over only some rows is not smooth, and is applied before the kernel.
    let mut partial = shaded(&|x, y| if y < 10 { ramp(x, 2.0) } else { 1.0 });
    partial.tags.opcodes(51009, &[gain_map([0, 0, 10, 480], 1, 2.0)]);
    assert_orange(&partial, "");
}

#[test]
fn a_noise_profile_is_used_unless_noise_is_given() {
    let (folder, mut dng) = (Folder::new(), orange(BAYER));
    dng.tags.doubles(51041, &[0.5, 0.5, 0.0625, 0.03125, 0.5, 0.5]);
    folder.write("a.dng", dng.bytes());
    for (noise, logged) in [
        ("auto", "shot=0.0625 read=0.03125"),
        ("off", "shot=0.0 read=0.0"),
        ("0.25,0", "shot=0.25 read=0.0"),
    ] {
        let outcome = folder
            .run_after("export RUST_LOG=info", &format!("demosaic a.dng -o a.png --noise {noise}"));
        assert!(outcome.stderr.contains(logged), "{outcome:?}");
    }
}

#[test]
fn output_has_its_colour_space_and_the_basic_exif() {
    let (folder, mut dng) = (Folder::new(), orange(BAYER));
    dng.tags.shorts(274, &[3]);
    folder.write("a.dng", dng.bytes());
    for name in ["a.png", "a.JPG", "a.tif", "a.exr"] {
        folder.succeeds(&format!("demosaic a.dng -o {name}"));
    }
    let open = |name| image::ImageReader::open(folder.path(name)).unwrap().into_decoder().unwrap();
    let streams = [
        open("a.png").exif_metadata(),
        open("a.JPG").exif_metadata(),
        Ok(Some(folder.read("a.tif"))),
    ];
    for stream in streams {
        let stream = stream.unwrap().unwrap();
        let holds = |bytes: &[u8]| stream.windows(bytes.len()).any(|window| window == bytes);
        let short = |tag: u16, value: u16| {
            [&tag.to_ne_bytes()[..], &3u16.to_ne_bytes(), &1u32.to_ne_bytes(), &value.to_ne_bytes()]
                .concat()
        };
        assert!(
            holds(b"Pinhole 1\0") && holds("Zoë\0".as_bytes()) && holds(b"2024:05:31 14:02:09\0")
        );
        // 1/250 s, ISO 800, upright, sRGB.
        assert!(holds(bytemuck::bytes_of(&[1u32, 250])) && holds(&short(0x8827, 800)));
        assert!(holds(&short(274, 1)) && holds(&short(0xA001, 1)));
    }
    let png = png::Decoder::new(Cursor::new(folder.read("a.png"))).read_info().unwrap();
    assert!(png.info().srgb.is_some() && open("a.JPG").icc_profile().unwrap().is_some());
    let mut tiff = tiff::decoder::Decoder::new(Cursor::new(folder.read("a.tif"))).unwrap();
    assert!(
        tiff.find_tag(Tag::IccProfile).unwrap().is_some()
            && tiff.colortype().unwrap() == tiff::ColorType::RGB(16)
    );
    let exr = exr::meta::MetaData::read_from_file(folder.path("a.exr"), true).unwrap();
    assert!(exr.headers[0].shared_attributes.chromaticities.is_some());
    assert_eq!(exr.headers[0].own_attributes.iso_speed, Some(800.0));
    assert_eq!(exr.headers[0].own_attributes.other.len(), 2, "the camera's make and model");
}

#[test]
fn an_exr_has_the_same_bytes_on_every_run() {
    let folder = Folder::new();
    folder.write("a.dng", orange(BAYER).bytes());
    let run = || {
        folder.succeeds("demosaic a.dng -o a.exr -m bilinear");
        folder.read("a.exr")
    };
    // A hash map's order of two attributes would pass once in 1,024 times.
    let first = run();
    assert!((0..10).all(|_| run() == first));
}

#[test]
fn a_folder_is_developed_and_one_bad_file_does_not_stop_the_rest() {
    for backend in backends() {
        let (folder, good) = (Folder::new(), orange(BAYER).bytes());
        for name in ["a.dng", "c.dng", "c.NEF", "d.e.dng"] {
            folder.write(name, &good);
        }
        folder.write("b.dng", &good[..good.len() - 100]);
        folder.write("._a.dng", "resource fork");
        folder.write("a.xmp", "sidecar");
        let outcome = folder
            .run(&format!("demosaic . -o out/new --format ppm -m bilinear --backend {backend}"));
        assert!(
            outcome.status == Some(1)
                && outcome.stderr.contains("b.dng")
                && outcome.stderr.contains("1 of 5"),
            "{outcome:?}"
        );
        assert_eq!(std::fs::read_dir(folder.path("out/new")).unwrap().count(), 4);
        for name in ["a", "c.dng", "c.NEF", "d.e"] {
            assert!(folder.read(&format!("out/new/{name}.ppm")).ends_with(&ORANGE_CODES));
        }
    }
}

#[test]
fn bad_raws_are_refused_with_their_cause() {
    let (folder, good) = (Folder::new(), orange(BAYER).bytes());
    folder.write("good.dng", &good);
    folder.write("short.dng", &good[..good.len() - 2]);
    folder.write("empty.dng", "");
    folder.write("text.dng", "This is no picture.");
    folder.write("quad.dng", orange(Sensor::Mosaic("RRGGRRGGGGBBGGBB")).bytes());
    folder.write("xtrans.dng", orange(Sensor::Mosaic(XTRANS)).bytes());
    folder.fails("demosaic missing.dng -o a.png", 1, &["missing.dng"]);
    folder.fails("demosaic short.dng -o a.png", 1, &["short.dng", "truncated"]);
    folder.fails("demosaic empty.dng -o a.png", 1, &["empty.dng is empty"]);
    folder.fails("demosaic text.dng -o a.png", 1, &["text.dng", "not a camera raw"]);
    folder.fails("demosaic quad.dng -o a.png", 1, &["Quad Bayer", "RRGGRRGGGGBBGGBB"]);
    folder.fails("demosaic xtrans.dng -o a.png -m ahd", 1, &["xtrans.dng", "ahd needs a Bayer"]);
    folder.fails("demosaic good.dng -o a.png --cfa RGGB", 1, &["leave out --cfa"]);
    folder.fails("demosaic good.dng xtrans.dng -o a.png", 2, &["must be a folder"]);
    folder.fails("demosaic good.dng -o a.png --primaries camera", 2, &["linear output"]);
    for side in [100_000, 60_000, 30_000] {
        let mut huge = orange(BAYER);
        huge.tags.longs(256, &[side]).longs(257, &[side]).longs(278, &[side]);
        folder.write("huge.dng", huge.bytes());
        let outcome =
            folder.run_after("ulimit -v 1000000", "demosaic huge.dng -o a.png --backend cpu");
        assert!(outcome.status == Some(1) && outcome.stderr.contains("huge.dng"), "{outcome:?}");
    }
}

proptest! {
    #![proptest_config(twinpass_gpu_core::testing::seeded(150))]

    #[test]
    fn a_damaged_raw_never_crashes_the_command(
        sensor in 0..4usize,
        damage in prop::collection::vec((0..1100usize, any::<u8>()), 1..4),
        length in prop_oneof![4 => Just(usize::MAX), 1 => 0..5000usize],
    ) {
        let mut dng = orange([BAYER, Sensor::Mosaic(XTRANS), Sensor::Monochrome, Sensor::Rgb][sensor]);
        dng.tags.longs(50829, &[0, 0, 36, 48]).longs(50719, &[2, 2]).longs(50720, &[40, 30]);
        dng.tags.opcodes(51009, &[gain_map([0, 0, 36, 48], 1, 1.5)]).opcodes(51022, &[warp(&[[1.0, -0.1]]), vignette(0.2)]);
        dng.tags.ratios(50718, &[1.0, 1.5]).shorts(50975, &[2]).ratios(50730, &[0.5]);
        let mut bytes = dng.bytes();
        damage.into_iter().for_each(|(at, value)| bytes[at] = value);
        bytes.truncate(length);
        super::assert_survives(&bytes, "")?;
    }
}

#[test]
fn the_cameras_own_files_are_never_overwritten() {
    let folder = Folder::new();
    folder.write("a.dng", orange(BAYER).bytes());
    folder.write("a.jpg", "the camera's");
    folder.write("b.dng", "another raw");
    folder.succeeds("demosaic a.dng -o . --format jpeg");
    folder.fails("demosaic a.dng --format png -o b.dng", 2, &["b.dng"]);
    assert_eq!(folder.names(), ["a.dng", "a.dng.jpg", "a.jpg", "b.dng"]);
    assert_eq!(folder.read("a.jpg"), b"the camera's");
    assert_eq!(folder.read("b.dng"), b"another raw");
}

#[test]
fn a_staggered_sensor_is_refused_and_unused_noise_is_reported() {
    let (folder, mut staggered) = (Folder::new(), orange(BAYER));
    staggered.tags.shorts(50711, &[2]);
    folder.write("a.dng", staggered.bytes());
    folder.fails("demosaic a.dng -o a.png", 1, &["a.dng", "staggered"]);
    folder.write("b.dng", orange(Sensor::Rgb).bytes());
    assert!(
        folder
            .succeeds("demosaic b.dng -o b.png --noise 1e-3,1e-5")
            .stderr
            .contains("no noise is removed")
    );
}
