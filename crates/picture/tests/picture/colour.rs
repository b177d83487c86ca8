//! Colour tags, and conversion between them.

use twinpass_picture::{
    Channels, Colour, Conversion, Format, LinearToSrgb, Picture, Primaries, Transfer, read,
};

use crate::files::{encode, speckle};

fn grey_png(gamma: u32) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 1, 1);
    encoder.set_source_gamma(png::ScaledFloat::from_scaled(gamma));
    encoder.write_header().unwrap().write_image_data(&[64]).unwrap();
    file
}

#[test]
fn gamma_is_applied_unless_it_stands_for_srgb() {
    assert_eq!(read(&grey_png(100_000)).unwrap().into_srgb8(), [[137, 137, 137, 255]]);
    assert_eq!(read(&grey_png(45_455)).unwrap().into_srgb8(), [[64, 64, 64, 255]]);
}

#[test]
fn every_format_keeps_the_space() {
    let colours = [
        Colour::srgb(),
        Colour::from_cicp([12, 13, 0, 1]),
        Colour::new(Primaries::Rec2020, Transfer::Linear),
        Colour::new(Primaries::ProPhoto, Transfer::Gamma(1.8)),
        read(&grey_png(100_000)).unwrap().tags.colour,
    ];
    for colour in colours {
        let picture = Picture { tags: colour.clone().into(), ..speckle(3, 2, Channels::Rgb) };
        assert_eq!(read(&encode(&picture, Format::Png)).unwrap().tags.colour, colour);
        for format in [Format::Jpeg, Format::Tiff, Format::WebP] {
            let back = read(&encode(&picture, format)).unwrap().tags.colour;
            assert!(!back.is_untagged() && Conversion::new(&back, &colour).is_none(), "{format}");
        }
    }
}

#[test]
fn a_grey_picture_gets_a_grey_profile() {
    let mut picture = Picture::new(1, 1, Channels::Grey, vec![64u8]).unwrap();
    picture.tags.colour = Colour::new(Primaries::Srgb, Transfer::Linear);
    let file = encode(&picture, Format::Tiff);
    assert!(file.windows(4).any(|word| word == b"GRAY"));
    assert_eq!(read(&file).unwrap().into_srgb8(), [[137, 137, 137, 255]]);
}

#[test]
fn srgb_red_in_display_p3() {
    // CSS Color 4 gives `color(display-p3 0.9175 0.2003 0.1386)`.
    let p3 = Colour::new(Primaries::DisplayP3, Transfer::Srgb);
    for p3 in [Colour::from_icc(p3.icc_profile().unwrap()), p3] {
        let conversion = Conversion::new(&Colour::default(), &p3).unwrap();
        let (mut eight, mut sixteen) = ([[255u8, 0, 0, 9]], [[u16::MAX, 0, 0, 9]]);
        conversion.apply(&mut eight);
        conversion.apply(&mut sixteen);
        assert_eq!(eight, [[234, 51, 35, 9]]);
        for (&code, expected) in sixteen[0].iter().zip([0.9175, 0.2003, 0.1386]) {
            assert!((f32::from(code) / 65535.0 - expected).abs() < 1e-3, "{sixteen:?}");
        }
    }
}

#[test]
fn linear_light_is_converted_before_it_is_clipped() {
    let codes = |points, light| LinearToSrgb::new(points).map(|shown| shown.codes(light));
    assert_eq!(codes(None, [0.215_86, -1.0, 7.0]), Some([128, 0, 255]));
    // 3 times sRGB's red and 0.21586 of its green, by the matrix of ITU-R BT.2087.
    let rec2020 = Some(Primaries::Rec2020.chromaticities());
    let [red, green, _] = codes(rec2020, [1.953_28, 0.405_78, 0.068_20]).unwrap();
    assert_eq!([red, green], [255, 128]);
    // OpenEXR's way to say XYZ, whose white is then adapted.
    let xyz = [[1.0, 0.0], [0.0, 1.0], [0.0, 0.0], [1.0 / 3.0; 2]];
    assert_eq!(codes(Some(xyz), [0.215_86; 3]), Some([128; 3]));
    assert_eq!(codes(Some([[0.3; 2]; 4]), [0.5; 3]), None);
}

#[test]
fn a_profile_holds_no_time() {
    assert_eq!(
        Colour::srgb().icc_profile().unwrap()[24..36],
        [7, 234, 0, 1, 0, 1, 0, 0, 0, 0, 0, 0]
    );
}
