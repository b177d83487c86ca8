//! A DNG's tags as its specification gives them, the options that replace them, and DNG output.

use super::dng::{BLACK, Dng, NEUTRAL, Sensor, WHITE, XYZ_TO_SRGB, vignette, warp};
use super::linear_exr;
use super::raws::{BAYER, BLUE, ORANGE, assert_orange, orange};
use crate::harness::{Folder, backends};

/// Bradford's adaptation from D50 to D65, and linear sRGB to XYZ under D50.
const D50_TO_D65: [f32; 9] =
    [0.95558, -0.02304, 0.06316, -0.02829, 1.00994, 0.02101, 0.0123, -0.02048, 1.32991];
const SRGB_TO_D50: [f32; 9] =
    [0.43607, 0.38506, 0.14308, 0.2225, 0.71688, 0.06062, 0.01393, 0.0971, 0.71417];

fn product(a: [f32; 9], b: [f32; 9]) -> [f32; 9] {
    std::array::from_fn(|i| (0..3).map(|k| a[i / 3 * 3 + k] * b[3 * k + i % 3]).sum())
}

/// The test camera's colour matrix.
fn in_daylight() -> [f32; 9] {
    std::array::from_fn(|i| XYZ_TO_SRGB[i] * NEUTRAL[i / 3])
}

fn developed(dng: &Dng, arguments: &str) -> Vec<[f32; 3]> {
    let folder = Folder::new();
    folder.write("a.dng", dng.bytes());
    folder.succeeds(&format!("demosaic a.dng -o a.exr --depth 32 -m bilinear {arguments}"));
    linear_exr(&folder, "a.exr")
}

fn is_near(a: [f32; 3], b: [f32; 3], tolerance: f32) -> bool {
    (0..3).all(|c| (a[c] - b[c]).abs() < tolerance)
}

/// An orange shot under D50, of a camera that is calibrated under illuminant A and D65.
fn between_two_lights(tags: [[u16; 2]; 2]) -> Dng {
    // 5003 K lies this far from 6504 K towards 2856 K, in inverse temperature.
    const WEIGHT: f32 = 0.2349;
    const DIFFERENCE: [f32; 9] = [0.3, -0.2, 0.1, 0.1, 0.1, -0.1, 0.05, -0.1, 0.2];
    let (mut dng, blend) = (orange(BAYER), product(in_daylight(), D50_TO_D65));
    for ([matrix, light], (code, share)) in
        tags.into_iter().zip([(17, 1.0 - WEIGHT), (21, -WEIGHT)])
    {
        let values: [f32; 9] = std::array::from_fn(|i| blend[i] + share * DIFFERENCE[i]);
        dng.tags.ratios(matrix, &values).shorts(light, &[code]);
    }
    dng
}

#[test]
fn two_matrices_are_blended_for_the_light_in_either_order() {
    assert_orange(&between_two_lights([[50721, 50778], [50722, 50779]]), "");
    assert_orange(&between_two_lights([[50722, 50779], [50721, 50778]]), "");
}

#[test]
fn a_forward_matrix_and_a_units_calibration_count() {
    const MIX: [f32; 9] = [1.0, 0.25, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0];
    const UNMIX: [f32; 9] = [1.0, -0.25, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0];
    let mut mixed = orange(BAYER);
    mixed.tags.ratios(50721, &product(MIX, in_daylight()));
    assert!(!is_near(developed(&mixed, "")[0], ORANGE, 0.05));
    let mut forward = mixed.clone();
    forward.tags.ratios(50964, &SRGB_TO_D50);
    assert_orange(&forward, "");
    mixed.tags.ratios(50723, &UNMIX);
    assert_orange(&mixed, "");

    let mut for_another_profile = orange(BAYER);
    for_another_profile.tags.ratios(50723, &UNMIX).text(50931, "com.example");
    assert_orange(&for_another_profile, "");
}

#[test]
fn the_matrix_and_the_neutral_are_in_the_order_of_the_planes() {
    let (mut dng, order) = (orange(BAYER), [1, 2, 0]);
    let matrix: [f32; 9] = std::array::from_fn(|i| in_daylight()[order[i / 3] * 3 + i % 3]);
    dng.tags
        .bytes(50710, &[1, 2, 0])
        .ratios(50721, &matrix)
        .ratios(50728, &order.map(|c| NEUTRAL[c]));
    assert_orange(&dng, "");
}

#[test]
fn baseline_exposure_adds_to_the_option_and_options_replace_levels() {
    let mut dark = Dng::new(BAYER, 48, 36, |_, _| ORANGE.map(|light| light / 2.0));
    dark.tags.ratios(50730, &[1.5]);
    assert_orange(&dark, "--exposure -0.5");
    let mut wrong = orange(BAYER);
    wrong.tags.ratios(50714, &[0.0]).longs(50717, &[65535]).ratios(50728, &[1.0; 3]);
    assert_orange(&wrong, &format!("--black {BLACK} --white {WHITE} --white-balance 2,1,1.6"));
}

#[test]
fn fields_of_rows_and_columns_are_put_back_in_order() {
    let plain = Dng::new(BAYER, 47, 38, |x, y| [x as f32 / 50.0, y as f32 / 50.0, 0.2]);
    let fields = |length: usize, count: usize| {
        (0..count).flat_map(move |field| (field..length).step_by(count))
    };
    let mut stored = plain.clone();
    stored.samples = fields(38, 3)
        .flat_map(|y| fields(47, 2).map(move |x| 47 * y + x))
        .map(|i| plain.samples[i])
        .collect();
    stored.tags.shorts(50975, &[3]).shorts(52547, &[2]);
    assert_eq!(developed(&stored, ""), developed(&plain, ""));
}

#[test]
fn jpeg_xl_strips_hold_fields_of_the_whole_image() {
    // The even and the odd rows of `orange`, each with its even columns first, compressed by libjxl.
    let strips = [
        b"\xff\x0a\x88\x00\x5e\xe0\x07\x28\x6e\x04\x08\x02\x01\x00\x70\x00\x4b\x18\x8b\x15\x00\x1c\
            \x27\x4e\x8c\xc1\x31\x31\xce\x05\x40\x00\x10\xb8\xd8\x01\x10\xac\x00\x18\x32\x82\x94\x03".to_vec(),
        b"\xff\x0a\x88\x00\x5e\xe0\x07\x28\x6e\x04\x08\x02\x01\x00\x6c\x00\x4b\x18\x8b\x15\x00\xdc\
            \x26\x4e\x8c\xc1\x31\x71\x2e\x00\x02\x80\x60\xc5\x0e\x80\xa0\x05\xf8\x20\x0b\x66\x0e".to_vec(),
    ];
    let (folder, mut dng) = (Folder::new(), orange(BAYER));
    folder.write("plain.dng", dng.bytes());
    dng.tags.shorts(259, &[52546]).longs(278, &[18]).shorts(50975, &[2]).shorts(52547, &[2]);
    folder.write("xl.dng", dng.with_strips(&strips));
    folder.succeeds("demosaic plain.dng xl.dng -o . --format ppm --depth 16 -m bilinear");
    assert_eq!(folder.read("xl.ppm"), folder.read("plain.ppm"));
}

#[test]
fn a_warp_takes_each_plane_from_its_own_place_and_shading_follows_it() {
    // Each colour is magnified by its own factor, and darkens as if after the correction.
    const ZOOMS: [f32; 3] = [0.81, 0.8, 0.79];
    let ramp = |x: f32| 0.3 + x / 500.0;
    let mut dng = Dng::new(BAYER, 201, 41, |x, y| {
        let (x, y) = (x as f32 - 100.0, y as f32 - 20.0);
        let gain = 1.0 + 0.3 * (x * x + y * y) / 0.64 / (100.5 * 100.5 + 20.5 * 20.5);
        ZOOMS.map(|zoom| ramp(x / zoom) / gain)
    });
    dng.tags.opcodes(51022, &[warp(&ZOOMS.map(|zoom| [zoom.into(), 0.0])), vignette(0.3)]);
    for backend in backends() {
        let picture = developed(&dng, &format!("--backend {backend}"));
        for x in 5..196 {
            let pixel = picture[20 * 201 + x];
            assert!(is_near(pixel, [ramp(x as f32 - 100.0); 3], 1e-3), "{pixel:?} at {x}");
        }
    }
}

#[test]
fn the_default_scale_and_a_trim_set_the_size() {
    let (folder, mut dng) = (Folder::new(), orange(BAYER));
    let trim = (6, [2u32, 4, 32, 44].into_iter().flat_map(u32::to_be_bytes).collect());
    dng.tags.ratios(50718, &[1.5, 1.0]).shorts(274, &[6]).opcodes(51022, &[trim]);
    folder.write("a.dng", dng.bytes());
    folder.succeeds("demosaic a.dng -o a.png");
    assert_eq!(image::image_dimensions(folder.path("a.png")).unwrap(), (30, 60));
}

#[test]
fn what_is_required_and_unknown_is_refused_by_name() {
    let folder = Folder::new();
    for (list, version, opcode, name) in [
        (51022, 0x0103_0000, (2, vec![0; 52]), "WarpFisheye"),
        (51022, 0x0106_0000, (14, vec![]), "WarpRectilinear2"),
        (51008, 0x0103_0000, (99, vec![]), "number 99"),
        (51009, 0x0200_0000, vignette(0.1), "FixVignetteRadial of version 2.0.0.0"),
    ] {
        for optional in [0, 1] {
            let mut dng = orange(BAYER);
            dng.tags.opcodes_with(list, [version, optional], std::slice::from_ref(&opcode));
            folder.write("a.dng", dng.bytes());
            match optional {
                0 => folder.fails("demosaic a.dng -o refused.png", 1, &["a.dng", name]),
                _ => assert!(folder.succeeds("demosaic a.dng -o a.png").stderr.contains(name)),
            }
        }
    }
    let mut dng = orange(BAYER);
    dng.tags.bytes(50707, &[1, 8, 0, 0]);
    folder.write("a.dng", dng.bytes());
    folder.fails("demosaic a.dng -o refused.png", 1, &["version 1.8.0.0"]);
}

#[test]
fn hot_pixels_are_repaired_unless_that_is_turned_off() {
    let mut dng = orange(BAYER);
    dng.samples[48 * 20 + 21] = 15000;
    assert_orange(&dng, "");
    assert!(developed(&dng, "--no-hot-pixels")[48 * 20 + 21][0] > 1.5);
}

#[test]
fn wider_primaries_are_tagged() {
    let folder = Folder::new();
    folder.write("a.dng", orange(BAYER).bytes());
    for name in ["display-p3", "rec2020"] {
        for output in ["a.png", "a.jpg", "a.tiff"] {
            folder
                .succeeds(&format!("demosaic a.dng -o {output} --primaries {name} --quality 100"));
            let picture = twinpass_picture::read(&folder.read(output)).unwrap();
            let stored = picture.clone().into_rgba8()[0];
            let shown = picture.into_srgb8()[0];
            assert!(stored[2] > 70, "{name} in {output}: {stored:?}");
            assert!(
                (0..3).all(|c| shown[c].abs_diff([203, 137, 63][c]) <= 3),
                "{name} in {output}: {shown:?}"
            );
        }
    }
}

#[test]
fn a_linear_dng_keeps_the_cameras_colour_data_and_exif() {
    let (folder, mut dng) = (Folder::new(), between_two_lights([[50721, 50778], [50722, 50779]]));
    dng.tags.ratios(50730, &[-0.5]).text(50936, "Acme Standard");
    folder.write("a.dng", dng.bytes());
    for backend in backends() {
        folder.succeeds(&format!(
            "demosaic a.dng -o linear.dng --exposure 0.5 -m bilinear --backend {backend}"
        ));
        let linear = folder.read("linear.dng");
        for text in ["Acme Standard", "Acme Pinhole 1", "Zoë", "2024:05:31 14:02:09"] {
            assert!(linear.windows(text.len()).any(|window| window == text.as_bytes()), "{text}");
        }
        // Under another white balance too, it develops as its source does.
        for (options, more) in [
            ("", "--exposure 0.5"),
            ("--white-balance 1.2,1,2.5", "--white-balance 1.2,1,2.5 --exposure 0.5"),
        ] {
            folder.succeeds(&format!("demosaic linear.dng -o b.exr --depth 32 {options}"));
            assert!(is_near(linear_exr(&folder, "b.exr")[100], developed(&dng, more)[100], 2e-4));
        }
    }
    folder.fails("demosaic a.dng -o b.dng --primaries rec2020", 2, &["--primaries"]);
    folder.succeeds("demosaic a.dng -o . --format dng");
    assert!(folder.path("a.dng.dng").exists() && folder.read("a.dng") == dng.bytes());
}

/// Two discs and a blown lamp on stripes, through a lens, on a sensor that saturates at 85% of its
/// stated white and has a hot pixel.
fn reference_shot() -> Dng {
    let mut dng = Dng::new(Sensor::Mosaic("RGGB"), 96, 64, |x, y| {
        let (x, y) = (x as f32, y as f32);
        let lamp = 6.0 * (-((x - 72.0).powi(2) + (y - 20.0).powi(2)) / 80.0).exp();
        let disc = |cx: f32| (12.5 - (x - cx).hypot(y - 40.0)).clamp(0.0, 6.0) / 6.0;
        let grey = 0.2 + 0.12 * (0.5 * x + 0.2 * y).sin() * (y / 32.0 - 0.5).clamp(0.0, 1.0);
        [0, 1, 2]
            .map(|c| lamp + grey + disc(20.0) * (ORANGE[c] - grey) + disc(46.0) * (BLUE[c] - grey))
    });
    dng.samples.iter_mut().for_each(|sample| *sample = (*sample).min(14000));
    dng.samples[96 * 8 + 15] = 12000;
    dng.tags.opcodes(51022, &[warp(&[[1.0, -0.08]])]).ratios(50730, &[0.3]);
    dng
}

#[test]
fn the_whole_job_gives_the_reference_picture_and_the_same_bytes_twice() {
    let reference = image::load_from_memory(include_bytes!("reference.png")).unwrap().into_rgb8();
    let folder = Folder::new();
    folder.write("a.dng", reference_shot().bytes());
    let differences = |method: &str, backend: &str| -> Vec<f32> {
        folder.succeeds(&format!("demosaic a.dng -o a.png -m {method} --backend {backend}"));
        let picture = image::open(folder.path("a.png")).unwrap().into_rgb8();
        assert_eq!(picture.dimensions(), reference.dimensions());
        picture.iter().zip(reference.iter()).map(|(a, b)| a.abs_diff(*b).into()).collect()
    };
    for backend in backends() {
        assert!(differences("edge-aware", backend).iter().all(|&levels| levels <= 1.0));
        // A network places edges a little otherwise: 40 dB.
        let squares: f32 =
            differences("balanced", backend).iter().map(|levels| levels * levels).sum();
        assert!((squares / reference.len() as f32).sqrt() < 2.55);
        folder.succeeds(&format!("demosaic a.dng -o again.png --backend {backend}"));
        assert_eq!(folder.read("again.png"), folder.read("a.png"));
    }
    folder.succeeds("demosaic a.dng -o a.png --backend cpu");
    let file = twinpass_demosaic::raw::RawFile::decode(&folder.read("a.dng")).unwrap();
    let pixels: Vec<[u8; 3]> = file.develop(twinpass_demosaic::raw::Backend::Cpu).unwrap();
    assert_eq!(pixels.as_flattened(), image::open(folder.path("a.png")).unwrap().as_bytes());
}
