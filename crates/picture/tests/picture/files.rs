//! Pictures and files for the tests.

use twinpass_picture::{Channels, Encoding, Format, Picture};

/// A fixed stream of numbers that look random.
pub(crate) fn noise(seed: u64) -> impl Iterator<Item = u32> {
    let step = |state: &u64| Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1));
    std::iter::successors(Some(seed), step).skip(2).map(|state| (state >> 32) as u32)
}

pub(crate) fn speckle(width: u32, height: u32, channels: Channels) -> Picture {
    let samples = noise(1).map(|n| n as u8).take((width * height) as usize * channels.count());
    Picture::new(width, height, channels, samples.collect()).unwrap()
}

pub(crate) fn encode(picture: &Picture, format: Format) -> Vec<u8> {
    encode_with(picture, format, &picture.tags.clone().into())
}

pub(crate) fn encode_with(picture: &Picture, format: Format, encoding: &Encoding) -> Vec<u8> {
    let mut file = Vec::new();
    twinpass_picture::write(&mut file, format, &picture.rows(), encoding).unwrap();
    file
}

/// A page's fields, all of 16-bit numbers, and its one strip or all its tiles.
pub(crate) type TiffPage<'a> = (&'a [(u16, &'a [u16])], &'a [u8]);

/// A big-endian TIFF.
pub(crate) fn tiff(pages: &[TiffPage<'_>]) -> Vec<u8> {
    let (mut file, mut link) = (b"MM\0\x2A\0\0\0\0".to_vec(), 4);
    for &(fields, strip) in pages {
        let place = [[file.len() as u16], [strip.len() as u16]];
        file.extend(strip);
        let has_tiles = fields.iter().any(|&(tag, _)| tag == 324);
        let strips: [(u16, &[u16]); 2] = [(273, &place[0]), (279, &place[1])];
        let mut fields = [fields, if has_tiles { &[] } else { &strips }].concat();
        fields.sort();
        let mut directory = (fields.len() as u16).to_be_bytes().to_vec();
        for (tag, numbers) in fields {
            let mut value: Vec<u8> = numbers.iter().flat_map(|n| n.to_be_bytes()).collect();
            if value.len() > 4 {
                let at = file.len() as u32;
                file.extend(std::mem::replace(&mut value, at.to_be_bytes().into()));
            }
            value.resize(4, 0);
            directory
                .extend([tag, 3, 0, numbers.len() as u16].map(u16::to_be_bytes).as_flattened());
            directory.extend(value);
        }
        let at = file.len() as u32;
        file[link..link + 4].copy_from_slice(&at.to_be_bytes());
        file.extend(directory);
        link = file.len();
        file.extend([0; 4]);
    }
    file
}

pub(crate) fn bmp(picture: &Picture) -> Vec<u8> {
    let (mut file, samples) = (Vec::new(), picture.clone().into_rgba8());
    image::codecs::bmp::BmpEncoder::new(&mut file)
        .encode(
            samples.as_flattened(),
            picture.width,
            picture.height,
            image::ExtendedColorType::Rgba8,
        )
        .unwrap();
    file
}

pub(crate) const CLEAR: [u8; 4] = [0; 4];
pub(crate) const RED: [u8; 4] = [255, 0, 0, 255];
pub(crate) const GREEN: [u8; 4] = [0, 255, 0, 255];
pub(crate) const BLUE: [u8; 4] = [0, 0, 255, 255];

/// What [`gif`] and [`apng`] show. The second frame is cleared after it, and the third undone.
pub(crate) const ANIMATION: [[[u8; 4]; 3]; 4] =
    [[RED, RED, RED], [RED, GREEN, RED], [RED, BLUE, BLUE], [GREEN, CLEAR, RED]];

pub(crate) fn gif() -> Vec<u8> {
    use gif::DisposalMethod::{Background, Keep, Previous};
    let palette = [255, 0, 0, 0, 255, 0, 0, 0, 255, 9, 9, 9];
    let mut encoder = gif::Encoder::new(Vec::new(), 3, 1, &palette).unwrap();
    let patches: [(u16, &[u8], _); 4] = [
        (0, &[0, 0, 0], Keep),
        (1, &[1], Background),
        (1, &[2, 2], Previous),
        (0, &[1, 3, 3], Keep),
    ];
    for (left, codes, dispose) in patches {
        let frame = gif::Frame::from_indexed_pixels(codes.len() as u16, 1, codes, Some(3));
        encoder.write_frame(&gif::Frame { left, dispose, ..frame }).unwrap();
    }
    encoder.into_inner().unwrap()
}

pub(crate) fn apng() -> Vec<u8> {
    use png::DisposeOp::{Background, None, Previous};
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 3, 1);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_animated(4, 0).unwrap();
    let mut writer = encoder.write_header().unwrap();
    let patches: [(u32, &[[u8; 4]], _); 4] = [
        (0, &[RED; 3], None),
        (1, &[GREEN], Background),
        (1, &[BLUE; 2], Previous),
        (0, &[GREEN, CLEAR, CLEAR], None),
    ];
    for (left, pixels, dispose) in patches {
        writer.reset_frame_position().unwrap();
        writer.set_frame_dimension(pixels.len() as u32, 1).unwrap();
        writer.set_frame_position(left, 0).unwrap();
        writer.set_dispose_op(dispose).unwrap();
        writer.set_blend_op(png::BlendOp::Over).unwrap();
        writer.write_image_data(pixels.as_flattened()).unwrap();
    }
    writer.finish().unwrap();
    file
}
