//! Files of several frames.

use twinpass_picture::{Error, Format, Picture, Samples, frames, header};

use crate::files::{self, ANIMATION, tiff};

fn all(file: &[u8]) -> Vec<Picture> {
    let pictures: Vec<_> = frames(file).unwrap().map(Result::unwrap).collect();
    assert_eq!(header(file).unwrap().frames, pictures.len());
    pictures
}

#[test]
fn animations_are_composited() {
    for file in [files::gif(), files::apng()] {
        let shown: Vec<_> = all(&file).into_iter().map(Picture::into_rgba8).collect();
        assert_eq!(shown, ANIMATION);
    }
}

#[test]
fn a_thumbnail_is_not_a_page() {
    let page: &[(u16, &[u16])] = &[(256, &[2]), (257, &[1]), (258, &[8]), (262, &[1])];
    let thumbnail = &[page, &[(254, &[1])]].concat();
    let file =
        tiff(&[(thumbnail, &[9, 9]), (page, &[1, 2]), (thumbnail, &[9, 9]), (page, &[3, 4])]);
    let samples: Vec<_> = all(&file).into_iter().map(|page| page.samples).collect();
    assert_eq!(samples, [Samples::U8(vec![1, 2]), Samples::U8(vec![3, 4])]);
}

/// A TIFF as ImageJ lays it out: one directory of 2x1 pixels, its description, and then samples.
fn stack(description: &str, samples: &[u8]) -> Vec<u8> {
    let (text, text_len) = (8 + 2 + 7 * 12 + 4, description.len() as u32);
    let numbers = [(256, 2), (257, 1), (258, 8), (262, 1), (273, text + text_len), (279, 2)];
    let mut fields = numbers.map(|(tag, value)| [4 << 16 | tag, 1, value]).to_vec();
    fields.insert(4, [2 << 16 | 270, text_len, text]);
    let fields: Vec<u8> = fields.into_iter().flatten().flat_map(u32::to_le_bytes).collect();
    [b"II*\0\x08\0\0\0\x07\0", &fields[..], &[0; 4], description.as_bytes(), samples].concat()
}

#[test]
fn a_stack_with_one_directory_gives_every_frame() {
    let codes: Vec<u8> = (0..40).collect();
    let expected: Vec<_> = codes.chunks(2).map(|frame| Samples::U8(frame.into())).collect();
    for description in [
        "ImageJ=1.54f\nimages=20\nslices=20\n\0",
        "{\"shape\": [4, 5, 1, 2], \"truncated\": true}\0",
    ] {
        let read = |codes| all(&stack(description, codes)).into_iter().map(|frame| frame.samples);
        assert_eq!(read(&codes).collect::<Vec<_>>(), expected);
        // One frame that was saved with the stack's description.
        assert_eq!(read(&codes[..2]).collect::<Vec<_>>(), expected[..1]);
        let cut = header(&stack(description, &codes[..39]));
        assert_eq!(cut, Err(Error::Truncated { format: Format::Tiff }));
    }
}

#[test]
fn joined_pgms_are_frames() {
    let pictures = all(b"P5 2 1 255\n\x01\x02P2 1 1 4095 4000\nP5 1 1 255\n\x03\n");
    let samples: Vec<_> = pictures.into_iter().map(|frame| (frame.samples, frame.white)).collect();
    let first = (Samples::U8(vec![1, 2]), None);
    assert_eq!(
        samples,
        [first, (Samples::U16(vec![4000]), Some(4095)), (Samples::U8(vec![3]), None)]
    );
}
