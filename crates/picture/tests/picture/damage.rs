//! A damaged file is an error, or else the whole picture.

use std::io::Write;

use twinpass_picture::{
    Channels, Colour, Encoding, Error, Format, Picture, Primaries, Transfer, frames, read,
};

use crate::files::{self, encode, encode_with, noise, speckle, tiff};

fn samples() -> Vec<Vec<u8>> {
    let mut picture = speckle(19, 17, Channels::Rgb);
    picture.tags.colour = Colour::new(Primaries::AdobeRgb, Transfer::Gamma(2.2));
    let formats = [Format::Png, Format::Jpeg, Format::WebP, Format::Pnm, Format::Tiff];
    let others = [files::bmp(&picture), files::gif(), files::apng(), deflated_tiff()];
    formats.map(|format| encode(&picture, format)).into_iter().chain(others).collect()
}

fn deflated_tiff() -> Vec<u8> {
    let mut strip = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::none());
    strip.write_all(&[7; 64]).unwrap();
    tiff(&[(
        &[(256, &[8]), (257, &[8]), (258, &[8]), (259, &[8]), (262, &[1])],
        &strip.finish().unwrap(),
    )])
}

fn all(file: &[u8]) -> Result<Vec<Picture>, Error> {
    frames(file)?.collect()
}

#[test]
fn every_cut_is_noticed() {
    for file in samples() {
        let whole = all(&file).unwrap();
        for len in 0..file.len() {
            let format = Format::detect(&file);
            assert!(
                all(&file[..len]).ok().is_none_or(|cut| cut == whole),
                "{format:?} cut at {len}"
            );
        }
    }
}

#[test]
fn holes_are_noticed() {
    let picture = speckle(64, 96, Channels::Rgb);
    for format in [Format::Png, Format::Jpeg, Format::WebP, Format::Pnm, Format::Tiff] {
        let file = encode(&picture, format);
        for len in [200, 1000, file.len() / 4] {
            let holed = [&file[..file.len() / 2], &file[file.len() / 2 + len..]].concat();
            assert!(read(&holed).is_err(), "{format} without {len} bytes");
        }
    }
}

#[test]
fn an_overwritten_stretch_of_a_jpeg_is_noticed() {
    // Zeros stand for more blocks than they replace at the best quality, and for fewer at a low one.
    let picture = speckle(400, 8, Channels::Grey);
    for quality in [100, 10] {
        let mut file =
            encode_with(&picture, Format::Jpeg, &Encoding { quality, ..Encoding::default() });
        assert!(read(&file).is_ok());
        let end = file.len() - 60;
        file[end - 200..end].fill(0);
        assert!(read(&file).is_err(), "quality {quality}");
    }
}

#[test]
fn a_deflated_tiff_is_held_to_its_checksum() {
    let mut file = deflated_tiff();
    file[40] ^= 1;
    assert!(matches!(read(&file), Err(Error::Damaged { .. })));
}

#[test]
fn a_pgm_agrees_with_its_header() {
    let too_long = read(b"P5 2 1 255\n\x01\x02\x03\x04").unwrap_err().to_string();
    assert_eq!(too_long, "the PNM is damaged: it has 2 more bytes than 2x1 pixels need");
    let little_endian = read(b"P5 1 1 4095\n\x87\x0C").unwrap_err().to_string();
    assert_eq!(little_endian, "the PNM is damaged: a sample is 34572, over its white of 4095");
    // Written as text on Windows, which put a carriage return before the sample 10.
    assert!(read(b"P5\r\n2 1\r\n255\r\n\x01\r\n").is_err());
}

#[test]
fn changed_bytes_never_panic() {
    let mut noise = noise(7).map(|n| n as usize);
    let mut next = || noise.next().unwrap();
    for file in samples() {
        for _ in 0..150 {
            let mut file = file.clone();
            for _ in 0..1 + next() % 3 {
                let at = next() % if next() % 2 == 0 { file.len() } else { file.len().min(64) };
                file[at] = [0, 1, 255, next() as u8][next() % 4];
            }
            let Ok(frames) = frames(&file) else { continue };
            if frames.header().width.max(frames.header().height) < 300 {
                for picture in frames.take(4).flatten() {
                    let pixels = (picture.width * picture.height) as usize;
                    assert_eq!(picture.upright().into_srgb8().len(), pixels);
                }
            }
        }
    }
}
