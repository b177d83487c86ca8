//! FITS files, dumps and arrays, from their bytes to pictures and back to files.

use proptest::prelude::*;
use twinpass_demosaic::raw::{Backend, Dump, Error, Frames, Packing, RawFile, Settings, Warning};
use twinpass_demosaic::{Cfa, Method, Noise, Plane, Primaries, SampleFormat};

use crate::support::{Frame, Random, scene, worst};

const COLOUR: [u16; 3] = [200, 120, 30];

fn settings(change: impl FnOnce(&mut Settings)) -> Settings {
    let mut settings = Settings::default();
    (settings.method, settings.noise) = (Method::Bilinear, Some(Noise::NONE));
    change(&mut settings);
    settings
}

/// The codes of a 12-wide mosaic of `COLOUR` that grows by 1 from row to row.
fn codes(cfa: Cfa, height: u32) -> Vec<u16> {
    (0..12 * height).map(|i| COLOUR[cfa.colour(i % 12, i / 12)] + (i / 12) as u16).collect()
}

/// A header and its data. Each card is `NAME=value`.
fn unit(cards: &str, data: impl IntoIterator<Item = u8>) -> Vec<u8> {
    let card = |card: &str| match card.split_once('=') {
        Some((name, value)) => format!("{:80}", format!("{name:8}= {value} / a comment")),
        None => format!("{card:80}"),
    };
    let mut file =
        cards.split_whitespace().chain(["END"]).map(card).collect::<String>().into_bytes();
    file.resize(file.len().next_multiple_of(2880), b' ');
    file.extend(data);
    file.resize(file.len().next_multiple_of(2880), 0);
    file
}

fn unsigned(codes: &[u16]) -> Vec<u8> {
    codes.iter().flat_map(|code| (code ^ 0x8000).to_be_bytes()).collect()
}

fn fits(height: u32, cards: &str, codes: &[u16]) -> Vec<u8> {
    unit(
        &format!("SIMPLE=T BITPIX=16 NAXIS=2 NAXIS1=12 NAXIS2={height} BZERO=3.2768D4 {cards}"),
        unsigned(codes),
    )
}

/// Whether pixel (5, 3) of a picture is that of [`codes`], to the rounding of X-Trans's uneven means.
fn is_right(file: &RawFile) -> bool {
    let pixel = file.develop::<[u16; 3]>(Backend::Cpu).unwrap()[3 * 12 + 5];
    (0..3).all(|c| pixel[c].abs_diff(COLOUR[c] + 3) <= 1)
}

#[test]
fn a_fits_pattern_is_that_of_the_upright_picture_moved_by_its_offsets() {
    for stated in [Cfa::GRBG, Cfa::XTRANS] {
        for (height, [x, y]) in (8..14).zip([[0, 0], [1, 0], [0, 1], [1, 1], [2, 5], [4, 2]]) {
            let upright = codes(stated.shifted(x, y), height);
            let flipped: Vec<u16> = upright.chunks(12).rev().flatten().copied().collect();
            for (order, stored) in [
                ("", &upright),
                ("ROWORDER='TOP-DOWN'", &upright),
                ("ROWORDER='BOTTOM-UP'", &flipped),
            ] {
                let cards = format!("BAYERPAT='{stated}' XBAYROFF={x} YBAYROFF={y}. {order}");
                assert!(
                    is_right(
                        &RawFile::decode_with(&fits(height, &cards, stored), &settings(|_| ()))
                            .unwrap()
                    ),
                    "{cards}"
                );
            }
        }
    }
}

#[test]
fn fits_output_keeps_the_units_the_order_of_rows_and_the_other_cards() {
    let cards = "BAYERPAT='GBRG' ROWORDER='BOTTOM-UP' OBJECT='M31' CHECKSUM='x'";
    let input = fits(8, cards, &codes(Cfa::RGGB, 8));
    let file = RawFile::decode_with(&input, &settings(|s| s.black = Some(100.0))).unwrap();
    let [words, floats] = [false, true].map(|floats| file.to_fits(floats, Backend::Cpu).unwrap());
    let header = String::from_utf8(words[..2880].to_vec()).unwrap();
    assert!(
        header.contains("'M31'")
            && header.contains("'BOTTOM-UP'")
            && words.len().is_multiple_of(2880)
    );
    assert!(!header.contains("BAYERPAT") && !header.contains("CHECKSUM"), "{header}");
    for (plane, colour) in COLOUR.into_iter().enumerate() {
        let at = plane * 96 + 3 * 12 + 5;
        assert_eq!(words[2880 + 2 * at..][..2], unsigned(&[colour + 3]));
        assert!(
            (f32::from_be_bytes(floats[2880..].as_chunks().0[at]) - f32::from(colour + 3)).abs()
                < 0.01
        );
    }
    assert!(matches!(RawFile::decode(&words), Err(Error::Colour { channels: 3 })));
}

#[test]
fn planes_and_extensions_are_frames_but_a_mask_is_not() {
    let (frame, image) = (unsigned(&codes(Cfa::RGGB, 8)), "XTENSION='IMAGE' NAXIS1=12 NAXIS2=8");
    let file = [
        unit("SIMPLE=T BITPIX=8 NAXIS=0 BAYERPAT='RGGB'", []),
        unit(&format!("{image} BITPIX=16 BZERO=32768 NAXIS=3 NAXIS3=2"), frame.repeat(2)),
        unit(&format!("{image} BITPIX=8 NAXIS=2"), [0; 96]),
        unit(&format!("{image} BITPIX=16 BZERO=32768 NAXIS=2"), frame),
    ]
    .concat();
    let frames: Vec<_> =
        Frames::new(&file, &settings(|_| ())).unwrap().map(Result::unwrap).collect();
    assert!(frames.len() == 3 && frames.iter().all(is_right));
    assert_eq!(frames[0].warnings(), [Warning::SkippedImages { count: 1 }]);
    assert!(matches!(RawFile::decode(&file), Err(Error::SeveralFrames)));
}

#[test]
fn negative_and_large_values_survive_in_floats() {
    let head = "SIMPLE=T NAXIS=2 NAXIS1=12 NAXIS2=8 BAYERPAT='RGGB'";
    let values = || codes(Cfa::RGGB, 8).into_iter().map(|code| code as i16 - 100);
    let signed = unit(&format!("{head} BITPIX=16"), values().flat_map(i16::to_be_bytes));
    let doubles = unit(
        &format!("{head} BITPIX=-64 BSCALE=2"),
        values().flat_map(|v| f64::from(v).to_be_bytes()),
    );
    for (input, unit) in [(&signed, 65535.0), (&doubles, 0.5)] {
        let file = RawFile::decode_with(input, &settings(|_| ())).unwrap();
        assert_eq!(file.plain_format(), Some(SampleFormat::F32));
        let pixel =
            file.develop::<[f32; 3]>(Backend::Cpu).unwrap()[3 * 12 + 5].map(|value| value * unit);
        assert!(worst(&[pixel], &[[103.0, 23.0, -67.0]]) < 1e-3, "{pixel:?}");
    }
    assert!(matches!(
        RawFile::decode(&doubles).unwrap().develop::<[u8; 3]>(Backend::Cpu),
        Err(Error::FloatRange)
    ));
}

#[test]
fn bad_fits_files_are_refused_with_their_cause() {
    let good = fits(8, "BAYERPAT='RGGB'", &codes(Cfa::RGGB, 8));
    let head = |cards: &str| unit(&format!("SIMPLE=T {cards} BAYERPAT='RGGB'"), []);
    for (file, cause) in [
        (good[..2900].to_vec(), "its data needs 3072 bytes, and the file has 2900"),
        (good[..300].to_vec(), "END"),
        (head("BITPIX=16 NAXIS=2 NAXIS1=30000 NAXIS2=30000"), "truncated"),
        (head("BITPIX=16 NAXIS=2 NAXIS1=1E19 NAXIS2=5"), "over the limit"),
        (head("BITPIX=16 NAXIS=3 NAXIS1=8 NAXIS2=8 NAXIS3=1E30"), "truncated"),
        (head("BITPIX=12 NAXIS=2"), "BITPIX is 12"),
        (head("BITPIX=8 NAXIS=2 NAXIS1=-4"), "NAXIS1 is -4"),
        (head("BITPIX=8 NAXIS=0"), "no image"),
        (head("BITPIX=8 NAXIS=0 ZIMAGE=T"), "tile-compressed"),
        (fits(8, "", &[0; 96]), "no filter pattern"),
        (fits(8, "BAYERPAT='CYGM'", &[0; 96]), "CYGM"),
    ] {
        let message = RawFile::decode(&file).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

proptest! {
    #![proptest_config(twinpass_gpu_core::testing::seeded(400))]

    #[test]
    fn a_damaged_fits_header_gives_an_error_or_a_whole_file(
        damage in prop::collection::vec((0..10usize, 8..16usize, prop::sample::select(b"0123456789-.E' =".to_vec())), 1..4),
    ) {
        let mut file = fits(8, "BAYERPAT='RGGB' XBAYROFF=1 BSCALE=1 BLANK=5", &codes(Cfa::RGGB, 8));
        damage.into_iter().for_each(|(card, column, byte)| file[80 * card + column] = byte);
        let written = RawFile::decode_with(&file, &settings(|s| s.hot_pixels = Some(true)))
            .and_then(|frame| frame.to_fits(false, Backend::Cpu));
        if let Ok(written) = written {
            prop_assert!(RawFile::decode(&written).unwrap_err().to_string().contains("colour picture"));
        }
    }
}

#[test]
fn every_packing_of_a_dump_gives_its_own_codes() {
    let codes = codes(Cfa::BGGR, 8);
    let mipi = |row: &[u16], low: usize| {
        let group = |group: &[u16]| {
            let rest = group.iter().rev().fold(0, |rest, code| (rest << low) | (code % (1 << low)));
            group
                .iter()
                .map(|code| code >> low)
                .chain([rest])
                .map(|byte| byte as u8)
                .collect::<Vec<_>>()
        };
        row.chunks(8 / low).flat_map(group).collect::<Vec<_>>()
    };
    for (packing, white) in [
        (Packing::U8, 255.0),
        (Packing::U16Le, 65535.0),
        (Packing::U16Be, 65535.0),
        (Packing::Raw10, 1023.0),
        (Packing::Raw12, 4095.0),
    ] {
        let row = |row: &[u16]| {
            let mut bytes = match packing {
                Packing::U8 => row.iter().map(|&code| code as u8).collect(),
                Packing::U16Le => row.iter().flat_map(|code| code.to_le_bytes()).collect(),
                Packing::U16Be => row.iter().flat_map(|code| code.to_be_bytes()).collect(),
                Packing::Raw10 => mipi(row, 2),
                _ => mipi(row, 4),
            };
            bytes.resize(32, 0xFF);
            bytes
        };
        // The last of the twelve columns is left out, which splits a packed group.
        let mut layout = Dump::new(11, 8, packing);
        layout.stride_bytes = Some(32);
        let bytes: Vec<u8> = codes.chunks(12).flat_map(row).collect();
        let file = RawFile::decode_with(
            &bytes,
            &settings(|s| (s.cfa, s.dump) = (Some(Cfa::BGGR), Some(layout))),
        );
        let pixel = file.unwrap().develop::<[f32; 3]>(Backend::Cpu).unwrap()[4 * 11 - 1];
        assert!(
            worst(&[pixel.map(|value| value * white)], &[[203.0, 123.0, 33.0]]) < 1e-3,
            "{packing:?}: {pixel:?}"
        );
    }
}

#[test]
fn a_stream_gives_its_frames_as_they_come_and_a_cut_one_is_an_error() {
    let (layout, settings) = (Dump::new(4, 4, Packing::U8), settings(|s| s.cfa = Some(Cfa::RGGB)));
    let endless = Frames::of_stream(std::io::repeat(9), layout, &settings).unwrap();
    assert_eq!(endless.take(5).filter(Result::is_ok).count(), 5);
    let mut cut = Frames::of_stream(&[0; 40][..], layout, &settings).unwrap().skip(2);
    assert!(
        matches!(cut.next(), Some(Err(Error::Ragged { length: 40, frame_bytes: 16 })))
            && cut.next().is_none()
    );
    let mut huge =
        Frames::of_stream(&[0; 40][..], Dump::new(30_000, 30_000, Packing::U16Le), &settings)
            .unwrap();
    assert!(matches!(huge.next(), Some(Err(Error::Ragged { .. }))));
    assert!(matches!(
        Dump::new(99_999, 99_999, Packing::U8).count_frames(1),
        Err(Error::TooLarge { .. })
    ));
}

#[test]
fn a_length_names_no_camera() {
    // FlashRaw knows a camera for each of these.
    for length in [1024 * 768, 2 * 640 * 480, 1_138_688, 5_869_568] {
        assert!(matches!(RawFile::decode(&vec![1; length]), Err(Error::Unknown)), "{length}");
    }
}

#[test]
fn levels_keep_or_stretch_the_scale_and_a_white_balance_develops() {
    let codes: Vec<u16> = (0..16).map(|i| [200, 300, 50][Cfa::RGGB.colour(i % 4, i / 4)]).collect();
    let pixel = |change: fn(&mut Settings)| {
        let mut settings = settings(change);
        (settings.cfa, settings.black) = (Some(Cfa::RGGB), Some(100.0));
        let file = RawFile::from_samples(Plane::new(&codes, 4, 4).unwrap(), &settings).unwrap();
        file.develop::<[u16; 3]>(Backend::Cpu).unwrap()[5]
    };
    assert_eq!(pixel(|_| ()), [200, 300, 50]);
    assert_eq!(pixel(|s| s.white = Some(600.0)), [13107, 26214, 0]);
    // 0.4 under the sRGB curve.
    assert_eq!(
        pixel(|s| (s.white, s.white_balance) = (Some(600.0), Some([2.0, 1.0, 1.0]))),
        [43593, 43593, 0]
    );
}

#[test]
fn wider_primaries_hold_srgbs_red_where_their_standards_put_it() {
    let red = Frame::new(Cfa::RGGB, 4, 4, |_, _| [0.5, 0.0, 0.0]);
    for (primaries, expected) in [
        (Primaries::DisplayP3, [0.8225, 0.0332, 0.0171]),
        (Primaries::Rec2020, [0.6274, 0.0691, 0.0164]),
    ] {
        let settings = settings(|s| {
            (s.cfa, s.white_balance, s.exposure, s.primaries) =
                (Some(red.cfa), Some([1.0; 3]), 1.0, primaries);
        });
        let file =
            RawFile::from_samples(Plane::new(&red.samples, 4, 4).unwrap(), &settings).unwrap();
        assert!(
            worst(&file.develop(Backend::Cpu).unwrap()[..1], &[expected]) < 2e-4,
            "{primaries:?}"
        );
    }
}

#[test]
fn a_linear_dng_reads_back_as_the_same_picture() {
    // Several tiles, with differences of every size.
    let mut random = Random(8);
    let frame = Frame::new(Cfa::GBRG, 300, 270, |x, y| match y {
        0..20 => [0.0; 3],
        20..40 => [0.9 * random.unit(); 3],
        _ => scene(x, y).map(|light| 0.9 * light),
    });
    let settings = settings(|s| {
        (s.cfa, s.white_balance, s.exposure) = (Some(frame.cfa), Some([2.0, 1.0, 1.5]), -1.0)
    });
    let file =
        RawFile::from_samples(Plane::new(&frame.samples, 300, 270).unwrap(), &settings).unwrap();
    let linear = RawFile::decode(&file.to_dng(Backend::Cpu).unwrap()).unwrap();
    assert!(linear.mosaic().is_none() && linear.warnings().is_empty());
    let [before, after] = [file, linear].map(|file| file.develop(Backend::Cpu).unwrap());
    assert!(worst(&before, &after) < 3e-5);
}
