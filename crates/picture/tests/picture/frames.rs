//! Files of several frames.

use twinpass_picture::{Picture, Samples, frames, header};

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
