//! Kinds of file that the crate reads and does not write.

use twinpass_picture::{Channels, Error, Format, Orientation, Picture, Samples, header, read};

use crate::files::{self, BLUE, RED, encode, speckle, tiff};

/// A TIFF of 2x1 pixels.
fn two_pixels(fields: &[(u16, &[u16])], strip: &[u8]) -> Picture {
    let file = tiff(&[(&[fields, &[(256, &[2]), (257, &[1])]].concat(), strip)]);
    let (picture, header) = (read(&file).unwrap(), header(&file).unwrap());
    assert_eq!((header.channels, header.deep), (picture.channels, picture.is_deep()));
    picture
}

#[test]
fn tiff_colour_models() {
    let palette = [0, 0xFFFF, 0, 0, 0, 0, 0, 0, 0, 0, 0xFFFF, 0];
    let picture = two_pixels(&[(258, &[2]), (262, &[3]), (320, &palette)], &[0b0110_0000]);
    assert_eq!(picture.into_rgba8(), [RED, BLUE]);
    let inks = [0, 255, 255, 0, 255, 255, 0, 0];
    assert_eq!(
        two_pixels(&[(258, &[8]), (262, &[5]), (277, &[4])], &inks).into_rgba8(),
        [RED, BLUE]
    );
    let premultiplied = [(258, &[8][..]), (262, &[1]), (277, &[2]), (338, &[1])];
    assert_eq!(
        two_pixels(&premultiplied, &[51, 51, 7, 255]).samples,
        Samples::U8(vec![255, 51, 7, 255])
    );
    assert_eq!(two_pixels(&[(262, &[0])], &[0b1000_0000]).samples, Samples::U8(vec![0, 255]));
}

#[test]
fn tiff_sensor_samples_keep_their_codes() {
    let packed = two_pixels(&[(258, &[12]), (262, &[32803])], &[0xAB, 0xC1, 0x23]);
    assert_eq!((packed.samples, packed.white), (Samples::U16(vec![0xABC, 0x123]), Some(4095)));
    let signed = two_pixels(&[(258, &[16]), (262, &[1]), (339, &[2])], &[0xFF, 0xFE, 1, 0]);
    assert_eq!(signed.samples, Samples::I16(vec![-2, 256]));
    let doubles = [-0.5f64, 900.0].map(f64::to_be_bytes);
    let floats = two_pixels(&[(258, &[64]), (262, &[1]), (339, &[3])], doubles.as_flattened());
    assert_eq!(floats.samples, Samples::F32(vec![-0.5, 900.0]));
}

#[test]
fn a_tiff_of_tiled_planes() {
    let mut tiles = [[0; 16 * 16]; 3];
    (tiles[0][0], tiles[2][1]) = (255, 255);
    let layout =
        [(258, &[8][..]), (262, &[2]), (277, &[3]), (284, &[2]), (322, &[16]), (323, &[16])];
    let fields = [&layout[..], &[(324, &[8, 264, 520]), (325, &[256; 3])]].concat();
    assert_eq!(two_pixels(&fields, tiles.as_flattened()).into_rgba8(), [RED, BLUE]);
}

#[test]
fn a_jpeg_may_pad_its_header() {
    let file = encode(&speckle(9, 9, Channels::Rgb), Format::Jpeg);
    // The JFIF segment ends here.
    let padded = [&file[..20], &[0; 8], &file[20..]].concat();
    assert_eq!(read(&padded).unwrap(), read(&file).unwrap());
}

#[test]
fn bitmaps() {
    let picture = speckle(5, 3, Channels::Rgba);
    assert_eq!(read(&files::bmp(&picture)).unwrap().samples, picture.samples);
}

#[test]
fn pnm_spellings() {
    let files: [&[u8]; 7] = [
        b"P1 2 1 10",
        b"P2 # comment\n2 1 255 0 255\n",
        b"P4 2 1\n\x80",
        b"P5\r\n2 1\r\n255\r\n\x00\xFF",
        b"P5\n2 1\n1000\n\x00\x00\x03\xE8\n",
        b"P6 2 1 255 \x00\x00\x00\xFF\xFF\xFF",
        b"P7\nWIDTH 2\nHEIGHT 1\nDEPTH 1\nMAXVAL 255\nTUPLTYPE GRAYSCALE\nENDHDR\n\x00\xFF",
    ];
    for file in files {
        assert_eq!(read(file).unwrap().into_rgba8(), [[0, 0, 0, 255], [255; 4]], "{file:?}");
    }
}

#[test]
fn orientations() {
    let upright: [(u32, [u8; 6]); 8] = [
        (3, [1, 2, 3, 4, 5, 6]),
        (3, [3, 2, 1, 6, 5, 4]),
        (3, [6, 5, 4, 3, 2, 1]),
        (3, [4, 5, 6, 1, 2, 3]),
        (2, [1, 4, 2, 5, 3, 6]),
        (2, [4, 1, 5, 2, 6, 3]),
        (2, [6, 3, 5, 2, 4, 1]),
        (2, [3, 6, 2, 5, 1, 4]),
    ];
    for (number, (width, samples)) in (1..).zip(upright) {
        let mut stored = Picture::new(3, 2, Channels::Grey, vec![1u8, 2, 3, 4, 5, 6]).unwrap();
        stored.tags.orientation = Orientation::from_exif(number).unwrap();
        let file = encode(&stored, Format::Png);
        let expected = Picture::new(width, 6 / width, Channels::Grey, samples.into()).unwrap();
        assert_eq!((read(&file).unwrap(), header(&file).unwrap().width), (expected, width));
    }
}

#[test]
fn grey_saved_as_colour_is_grey() {
    let picture = |blue| Picture::new(1, 1, Channels::Rgba, vec![7u16, 7, blue, 1]).unwrap();
    assert_eq!(picture(7).into_grey().unwrap().samples, Samples::U16(vec![7]));
    assert_eq!(picture(8).into_grey(), None);
}

#[test]
fn vast_and_unknown_files_are_refused_at_the_header() {
    assert!(matches!(header(b"P5 70000 70000 255 "), Err(Error::TooLarge { .. })));
    assert_eq!(header(b"P5 0 7 255 "), Err(Error::Empty));
    assert_eq!(header(b"BMW and other cars"), Err(Error::Unknown));
}
