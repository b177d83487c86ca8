//! Patterns, and requests that must be refused.

use proptest::prelude::*;
use twinpass_demosaic::*;
use twinpass_gpu_core::testing::seeded;

use crate::support::{Backend, Frame, scene, with_method};

#[test]
fn every_phase_parses_back_to_itself() {
    for canonical in [Cfa::RGGB, Cfa::XTRANS] {
        for (x, y) in (0..36).map(|i| (i % 6, i / 6)) {
            let cfa = canonical.shifted(x, y);
            assert!(
                (0..36).all(|i| cfa.colour(i % 6, i / 6) == canonical.colour(x + i % 6, y + i / 6))
            );
            assert_eq!(cfa.to_string().to_lowercase().parse(), Ok(cfa));
        }
    }
    assert_eq!("GGRGGB/GGBGGR/BRGRBG/GGBGGR/GGRGGB/RBGBRG".parse(), Ok(Cfa::XTRANS));
    assert_eq!("GBGBGBRGRGRG".repeat(3).parse(), Ok(Cfa::GBRG));
}

#[test]
fn other_patterns_are_refused_by_name() {
    let quad_bayer = "RRGGRRGGGGBBGGBB";
    for (letters, cause) in
        [("RGBG", "neither Bayer"), ("RGBW", "'W'"), (quad_bayer, "16 letters"), ("", "0 letters")]
    {
        let message = letters.parse::<Cfa>().unwrap_err().to_string();
        assert!(message.contains(letters) && message.contains(cause), "{message}");
    }
}

#[test]
fn bad_requests_name_their_cause_and_write_nothing() {
    type Change = fn(&mut Options);
    let changes: [(Change, &str); 8] = [
        (|o| o.orientation = Orientation::Rotate90, "12x8 but the picture is 8x12"),
        (|o| o.crop = Some(Rect { x: 1, y: 0, width: 12, height: 8 }), "12x8 at (1, 0)"),
        (|o| o.crop = Some(Rect { x: u32::MAX, y: 0, width: 12, height: 8 }), "leaves the 12x8"),
        (|o| o.method = Method::Ahd, "ahd needs a Bayer mosaic"),
        (|o| o.noise = Noise::new(-1.0, 0.0), "noise"),
        (|o| o.development.get_or_insert_default().white_balance[1] = 0.0, "white balance"),
        (|o| o.development.get_or_insert_default().matrix[2][0] = f32::NAN, "matrix"),
        (|o| o.development.get_or_insert_default().exposure = f32::INFINITY, "exposure"),
    ];
    let (frame, small) =
        (Frame::new(Cfa::XTRANS, 12, 8, scene), Frame::new(Cfa::XTRANS, 12, 5, scene));
    for backend in Backend::all() {
        let refuse = |mosaic: Mosaic<'_>, change: Change, cause: &str| {
            let (mut options, mut pixels) = (with_method(Method::Bilinear), [[7u8; 3]; 96]);
            change(&mut options);
            let result =
                backend.run_into(&mosaic, PlaneMut::new(&mut pixels, 12, 8).unwrap(), &options);
            let message = result.unwrap_err().to_string();
            assert!(message.contains(cause) && pixels == [[7; 3]; 96], "{message}");
        };
        changes.iter().for_each(|&(change, cause)| refuse(frame.mosaic(), change, cause));
        refuse(small.mosaic(), |_| (), "12x5, less than one 6x6 cell");
        refuse(Mosaic::new(Plane::<u8>::new(&[], 0, 0).unwrap(), Cfa::RGGB), |_| (), "0x0");
        refuse(frame.mosaic().with_levels(Levels::uniform(9.0, 9.0)), |_| (), "white above black");
    }
    assert!(
        GainMap::new(2, 2, &[[1.0; 4]; 3]).is_err() && GainMap::new(1, 1, &[[0.0; 4]]).is_err()
    );
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn packed_bytes_are_taken_exactly_when_they_hold_every_row(
        bytes in prop::collection::vec(any::<u8>(), 0..200),
        (width, height, stride) in (2..14u32, 2..9u32, 0..26usize),
        twelve in any::<bool>(),
    ) {
        let (read, row) = match twelve {
            true => (Mosaic::raw12(&bytes, width, height, stride, Cfa::RGGB), width.div_ceil(2) as usize * 3),
            false => (Mosaic::raw10(&bytes, width, height, stride, Cfa::RGGB), width.div_ceil(4) as usize * 5),
        };
        prop_assert_eq!(read.is_ok(), stride >= row && bytes.len() >= stride * (height as usize - 1) + row);
        if let Ok(mosaic) = read {
            let pixels: Vec<[u8; 3]> = Backend::Cpu.run(&mosaic, &with_method(Method::Bilinear));
            prop_assert!(pixels[0][0].abs_diff(bytes[0]) <= 1);
        }
    }
}

#[test]
fn patterns_parse_from_the_names_of_camera_interfaces() {
    for (name, cfa) in [
        ("BayerRG8", Cfa::RGGB),
        ("BayerGB12Packed", Cfa::GBRG),
        ("SBGGR10_CSI2P", Cfa::BGGR),
        ("V4L2_PIX_FMT_SGRBG12P", Cfa::GRBG),
        ("bayer_gbrg16", Cfa::GBRG),
        ("X-Trans", Cfa::XTRANS),
    ] {
        assert_eq!(name.parse(), Ok(cfa), "{name}");
    }
    assert!("BayerRGB8".parse::<Cfa>().is_err());
}
