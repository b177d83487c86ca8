//! What is written reads back.

use twinpass_picture::{
    Channels, Content, Density, Encoding, Error, Format, Orientation, Picture, Rows, Samples,
    header, read,
};

use crate::files::{encode, encode_with, noise, speckle, tiff};

const CHANNELS: [Channels; 4] =
    [Channels::Grey, Channels::GreyAlpha, Channels::Rgb, Channels::Rgba];

#[test]
fn lossless_formats_keep_every_sample() {
    for channels in CHANNELS {
        let eight = speckle(13, 7, channels);
        let codes = || noise(2).take(13 * 7 * channels.count());
        let deep = Picture::new(13, 7, channels, codes().map(|n| n as u16).collect()).unwrap();
        let float =
            Picture::new(13, 7, channels, codes().map(|n| n as f32 - 9e8).collect()).unwrap();
        let mut cases = vec![(&float, Format::Tiff)];
        for picture in [&eight, &deep] {
            cases.extend([(picture, Format::Png), (picture, Format::Tiff)]);
            cases.extend((!channels.has_alpha()).then_some((picture, Format::Pnm)));
        }
        for (picture, format) in cases {
            assert_eq!(&read(&encode(picture, format)).unwrap(), picture, "{format} {channels:?}");
        }
        assert_eq!(read(&encode(&eight, Format::WebP)).unwrap().into_rgba8(), eight.into_rgba8());
    }
}

#[test]
fn joined_png_bands_have_the_right_checksum() {
    // One pixel, several bands, and rows longer than a band.
    for (width, height) in [(1, 1), (301, 400), (50_000, 3)] {
        let samples: Vec<u16> =
            (0..3 * width * height).map(|i: u32| (i.wrapping_mul(i) >> 7) as u16).collect();
        let picture = Picture::new(width, height, Channels::Rgb, samples.clone()).unwrap();
        for content in [Content::Tones, Content::Text, Content::Drawing] {
            let file =
                encode_with(&picture, Format::Png, &Encoding { content, ..Encoding::default() });
            let mut decoder = png::Decoder::new(std::io::Cursor::new(file));
            decoder.ignore_checksums(false);
            let mut decoded = vec![0; 2 * samples.len()];
            decoder.read_info().unwrap().next_frame(&mut decoded).unwrap();
            assert!(samples.iter().flat_map(|sample| sample.to_be_bytes()).eq(decoded));
        }
    }
}

#[test]
fn a_drawing_keeps_runs_of_every_length_and_repeats_at_every_distance() {
    let drawing = Encoding { content: Content::Drawing, ..Encoding::default() };
    for channels in CHANNELS {
        let (width, height, count) = (700, 300, channels.count());
        let mut samples = vec![0_u8; width * height * count];
        let marks: Vec<u8> = noise(5).take(97 * 3 * count).map(|n| (n >> 8) as u8).collect();
        for (y, row) in samples.chunks_mut(width * count).enumerate().step_by(2) {
            for (x, mark) in [(y, y % 7), (2 * y + 4, y % 97), (697, y % 13)] {
                row[x * count..][..3 * count]
                    .copy_from_slice(&marks[3 * count * mark..][..3 * count]);
            }
        }
        for picture in [
            Picture::new(width as u32, height as u32, channels, samples).unwrap(),
            speckle(301, 250, channels),
            speckle(1, 1, channels),
        ] {
            let file = encode_with(&picture, Format::Png, &drawing);
            assert_eq!(read(&file).unwrap(), picture, "{channels:?}");
        }
    }
}

#[test]
fn the_best_jpeg_is_off_only_by_rounding() {
    let best = Encoding { quality: 100, ..Encoding::default() };
    for (width, height) in [(1, 1), (8, 8), (131, 75)] {
        // A coefficient is rounded, and so is each decoded component. Cb counts 1.8 times in blue.
        for (channels, tolerance) in [(Channels::Grey, 1), (Channels::Rgb, 4)] {
            let picture = speckle(width, height, channels);
            let decoded = read(&encode_with(&picture, Format::Jpeg, &best)).unwrap().into_rgba8();
            let pairs = decoded.into_iter().flatten().zip(picture.into_rgba8().into_flattened());
            let worst = pairs.map(|(a, b)| a.abs_diff(b)).max().unwrap();
            assert!(worst <= tolerance, "{width}x{height} {channels:?} is off by {worst}");
        }
    }
}

#[test]
fn long_runs_of_zeros_survive_in_a_jpeg() {
    let checks = (0..16 * 16).map(|i| if (i + i / 16) % 2 == 0 { 0u8 } else { 255 }).collect();
    let picture = Picture::new(16, 16, Channels::Grey, checks).unwrap();
    let file =
        encode_with(&picture, Format::Jpeg, &Encoding { quality: 20, ..Encoding::default() });
    let bright = |picture: Picture| picture.into_rgba8().into_iter().map(|pixel| pixel[0] > 127);
    assert!(bright(read(&file).unwrap()).eq(bright(picture)));
}

#[test]
fn the_bytes_do_not_depend_on_the_threads() {
    let picture = Picture::new(
        2048,
        1300,
        Channels::Grey,
        (0..2048 * 1300).map(|i| (i / 77) as u8).collect(),
    );
    let picture = picture.unwrap();
    for format in [Format::Png, Format::Jpeg] {
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| encode(&picture, format))
        });
        assert!(one == three, "{format}");
    }
}

#[test]
fn density_and_orientation_are_kept() {
    let mut picture = speckle(5, 4, Channels::Rgb);
    picture.tags.density = Density::from_dpi(144.0, 72.0);
    picture.tags.orientation = Orientation::Rotate90;
    for format in [Format::Png, Format::Jpeg, Format::WebP, Format::Tiff] {
        assert_eq!(header(&encode(&picture, format)).unwrap().tags, picture.tags, "{format}");
    }
}

#[test]
fn a_tiff_takes_over_the_exif() {
    // A block in the other byte order, whose own size must not replace the picture's.
    let exif = Some(tiff(&[(&[(256, &[99]), (274, &[3])], &[])]));
    let file = encode_with(
        &speckle(5, 4, Channels::Rgb),
        Format::Tiff,
        &Encoding { exif, ..Encoding::default() },
    );
    let header = header(&file).unwrap();
    assert_eq!((header.width, header.tags.orientation), (5, Orientation::Rotate180));
}

#[test]
fn a_pnm_is_scaled_to_its_white_and_lies_over_white() {
    let picture = Picture::new(2, 1, Channels::GreyAlpha, vec![0x8000u16, 0xFFFF, 0, 0]).unwrap();
    let encoding = Encoding { white: Some(1000), ..Encoding::default() };
    let back = read(&encode_with(&picture, Format::Pnm, &encoding)).unwrap();
    assert_eq!((back.samples, back.white), (Samples::U16(vec![500, 1000]), Some(1000)));
}

#[test]
fn what_cannot_be_written_is_an_error() {
    let write = |out: &mut [u8], format, width| {
        let rows = Rows::from_fn(width, 1, Channels::Grey, |_, row: &mut [u8]| row.fill(0));
        twinpass_picture::write(out, format, &rows, &Encoding::default()).unwrap_err()
    };
    assert!(matches!(write(&mut [], Format::Jpeg, 70_000), Error::SideTooLong { .. }));
    assert!(matches!(write(&mut [0; 20], Format::Png, 9), Error::Io { .. }));
    assert!(matches!(Rows::new(2, 2, Channels::Rgb, &[0u8; 11]), Err(Error::Length { .. })));
}
